//! Texture and surface objects, against what an NVIDIA GPU gave.

use crate::recordings::recorded;
use crate::{assert_error, random};
use hipshim::texture::{
    AddressMode::*, Array, D1, D2, D3, Dimensions, Filter, Layered1, Layered2, Sampler, Texel,
    Texture,
};
use hipshim::{Buffer, Complex, Device, Int4, LaunchConfig, Result, Stream, Uint4, f16};
use kernels::{Kernels, Point};

mod kernels {
    hipshim::include_kernels!("textures");
}

crate::tests! {
    All: texels_i8 texels_u8 texels_i16 texels_u16 texels_i32 texels_u32 texels_f16 texels_f32 wide_textures
        surfaces arrays_keep_their_texels what_cuda_refuses_is_refused a_filter_lies_between_its_texels;
    Cpu: a_surface_traps_outside_its_array;
}

const POINTS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Read {
    Fetch,
    Row,
    Image,
    Volume,
    Rows,
    Images,
    Gather,
}

/// Odd values, edges of texels and of filter steps with their neighbours, and then any.
fn points(rng: &mut fastrand::Rng, size: [usize; 3], is_normalized: bool) -> Vec<Point> {
    let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e38, -1e20, -1e-40, -1e-30, 8388609.];
    let mut coordinate = |number: usize, axis: usize| {
        let (texels, unit) =
            (size[axis] as i32, if is_normalized { size[axis] as f32 } else { 1. });
        let steps = rng.i32(-512 * texels..1024 * texels);
        let beside =
            |edge: f32, ulps: i32| f32::from_bits(edge.to_bits().saturating_add_signed(ulps));
        match number {
            0..12 if number % 3 == axis => odd[rng.usize(..odd.len())],
            12..20 => beside((steps / 512) as f32 / unit, rng.i32(-2..=2)),
            20..28 => beside(steps as f32 / 512. / unit, rng.i32(-2..=2)),
            28..32 => (rng.f32() - 0.5) * 5000.,
            _ => (rng.f32() * 1.4 - 0.2) * texels as f32 / unit,
        }
    };
    let point = |number| {
        let index = [0, 1, 2, 3, -1, 6, 7, i32::MAX, i32::MIN][number % 9];
        Point {
            x: coordinate(number, 0),
            y: coordinate(number, 1),
            z: coordinate(number, 2),
            index,
        }
    };
    (0..POINTS).map(point).collect()
}

/// One test's reads, which all go to one buffer.
struct Reads {
    kernels: Kernels,
    stream: Stream,
    rng: fastrand::Rng,
    /// Each with what it was, its points, and how far its floats may be off.
    all: Vec<(String, Vec<Point>, f32, Buffer<Uint4>)>,
    /// The span of the texels as floats, and whether they are stored as such.
    range: f32,
    is_float: bool,
}

impl Reads {
    fn new(device: &Device, range: f32, is_float: bool) -> Result<Self> {
        let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
        Ok(Self {
            kernels,
            stream,
            rng: fastrand::Rng::with_seed(1),
            all: Vec::new(),
            range,
            is_float,
        })
    }

    fn add<T, D>(
        &mut self,
        texture: &Texture<T, D>,
        sampler: Sampler,
        read: Read,
        size: [usize; 3],
    ) -> Result<()> {
        let (is_float, texel) =
            (self.is_float || sampler.normalized_reads, std::any::type_name::<T>());
        let points = points(&mut self.rng, size, sampler.normalized_coordinates);
        let (input, mut out) = (self.stream.clone_htod(&points)?, self.stream.alloc_zeros(POINTS)?);
        // A result type that is the texel's own takes a shorter path.
        let result = match texel {
            "i32" => "int",
            "[i16; 2]" if !is_float => "short2",
            "[u8; 4]" if !is_float => "uchar4",
            _ if !is_float => "uint4",
            _ if texel.starts_with('[') => "float4",
            _ => "float",
        };
        let config = LaunchConfig::new(1, POINTS as u32);
        // SAFETY: each thread reads one point and writes one result.
        unsafe {
            if read == Read::Gather {
                self.kernels.gather.launch(
                    &self.stream,
                    config,
                    (texture, is_float, &input, &mut out),
                )?;
            } else {
                let sample = self.kernels.module().load_function(&format!("sample<{result}>"))?;
                self.stream
                    .launch_builder(&sample)
                    .arg(texture)
                    .arg(&(read as i32))
                    .arg(&input)
                    .arg(&mut out)
                    .launch(config)?;
            }
        }
        let is_filtered = sampler.filter == Filter::Linear && read != Read::Gather;
        let tolerance = if is_filtered { self.range / 32768. } else { 0. };
        self.all.push((
            format!("{read:?} of {texel}, {size:?}, {sampler:?}"),
            points,
            tolerance,
            out,
        ));
        Ok(())
    }

    fn of_array<T: Texel, D: Dimensions>(
        &mut self,
        array: &Array<T, D>,
        sampler: Sampler,
        read: Read,
    ) -> Result<()> {
        self.add(&self.stream.texture(array, sampler)?, sampler, read, array.dimensions().size())
    }

    /// Every shape, address mode, filter and kind of coordinate and of read.
    fn of_texels<T: Texel>(&mut self, texels: &[T], can_normalize: bool) -> Result<()> {
        let stream = self.stream.clone();
        let (row, image) =
            (stream.clone_htoa(D1(7), &texels[..7])?, stream.clone_htoa(D2(5, 3), &texels[..15])?);
        let (volume, buffer) =
            (stream.clone_htoa(D3(3, 4, 5), &texels[..60])?, stream.clone_htod(texels)?);
        let rows = stream.clone_htoa(Layered1(6, 3), &texels[..18])?;
        let images = stream.clone_htoa(Layered2(4, 1, 3), &texels[..12])?;
        let mixed = [Mirror, Border, Wrap];
        for choice in 0..8 {
            let [normalized_reads, is_filtered, normalized_coordinates] =
                [1, 2, 4].map(|bit| choice & bit != 0);
            if (normalized_reads && !can_normalize)
                || (is_filtered && !self.is_float && !normalized_reads)
            {
                continue;
            }
            let filter = if is_filtered { Filter::Linear } else { Filter::Point };
            let border = if self.is_float || normalized_reads {
                [0.3, -0.62, 0.9, 2.7]
            } else {
                [5., 300., -7., 7e4]
            };
            let plain = Sampler {
                filter,
                normalized_coordinates,
                normalized_reads,
                border,
                ..Sampler::default()
            };
            self.add(
                &stream.texture_linear(&buffer.slice(..7), plain)?,
                Sampler { filter: Filter::Point, ..plain },
                Read::Fetch,
                [7; 3],
            )?;
            for address in [[Wrap; 3], [Clamp; 3], [Mirror; 3], [Border; 3], mixed] {
                let sampler = Sampler { address, ..plain };
                self.of_array(&volume, sampler, Read::Volume)?;
                if address != mixed {
                    self.of_array(&row, sampler, Read::Row)?;
                    self.of_array(&image, sampler, Read::Image)?;
                    self.of_array(&image, sampler, Read::Gather)?;
                    self.of_array(&rows, sampler, Read::Rows)?;
                    self.of_array(&images, sampler, Read::Images)?;
                    self.add(
                        &stream.texture_pitched(&buffer, D2(6, 2), 32, sampler)?,
                        sampler,
                        Read::Image,
                        [6, 2, 1],
                    )?;
                }
            }
        }
        Ok(())
    }

    fn compare(&self, device: &Device, name: &str) -> Result<()> {
        let results = self.all.iter().map(|(.., out)| self.stream.clone_dtoh(out));
        let found = results.collect::<Result<Vec<_>>>()?.concat();
        let expected = recorded(device, &format!("textures/{name}"), &found);
        assert_eq!(found.len(), expected.len(), "the reads have changed; record them again");
        let cases = self.all.iter().flat_map(|(what, points, tolerance, _)| {
            points.iter().map(move |it| (what, it, tolerance))
        });
        let wrong = cases.zip(found.iter().zip(&expected)).filter_map(
            |((what, point, &tolerance), (found, expected))| {
                let is_near = |(a, b): (u32, u32)| {
                    a == b || (f32::from_bits(a) - f32::from_bits(b)).abs() < tolerance
                };
                let is_right = found.to_array().into_iter().zip(expected.to_array()).all(is_near);
                (!is_right)
                    .then(|| format!("{what}\n  at {point:?}: {found:x?}, not {expected:x?}\n"))
            },
        );
        let wrong: Vec<String> = wrong.collect();
        assert!(
            wrong.is_empty(),
            "{} of {} differ\n{}",
            wrong.len(),
            found.len(),
            wrong[..wrong.len().min(6)].concat()
        );
        Ok(())
    }
}

/// From -4 to 4, of many sizes.
fn floats() -> impl Iterator<Item = f32> {
    random::<[i16; 2]>(256, 3)
        .into_iter()
        .map(|[value, size]| f32::from(value) / 8192. / f32::from(1i16 << (size & 7)))
}

macro_rules! formats {
    ($($name:ident $channel:ty, $range:literal $is_float:literal $texels:expr;)*) => {$(
        fn $name(device: &Device) -> Result<()> {
            let (mut reads, texels): (_, Vec<$channel>) = (Reads::new(device, $range, $is_float)?, $texels);
            let can_normalize = !$is_float && size_of::<$channel>() < 4;
            reads.of_texels(&texels, can_normalize)?;
            reads.of_texels::<[$channel; 2]>(bytemuck::cast_slice(&texels), can_normalize)?;
            reads.of_texels::<[$channel; 4]>(bytemuck::cast_slice(&texels), can_normalize)?;
            reads.compare(device, stringify!($name))
        }
    )*};
}

formats! {
    texels_i8 i8, 2. false [vec![i8::MIN, i8::MAX], random(254, 2)].concat();
    texels_u8 u8, 1. false random(256, 2);
    texels_i16 i16, 2. false [vec![i16::MIN, i16::MAX], random(254, 2)].concat();
    texels_u16 u16, 1. false random(256, 2);
    texels_i32 i32, 0. false random(256, 2);
    texels_u32 u32, 0. false random(256, 2);
    texels_f16 f16, 8. true floats().map(f16::from_f32).collect();
    texels_f32 f32, 8. true floats().collect();
}

/// A normalised coordinate keeps more of its bits in a larger texture.
fn wide_textures(device: &Device) -> Result<()> {
    let mut reads = Reads::new(device, 8., true)?;
    for width in [8192, 8193, 65536, 65537, 131072] {
        let array = reads.stream.clone_htoa(
            D2(width, 2),
            &Vec::from_iter(floats().collect::<Vec<_>>().into_iter().cycle().take(2 * width)),
        )?;
        for (filter, mode) in
            [(Filter::Point, Wrap), (Filter::Linear, Mirror), (Filter::Linear, Border)]
        {
            for normalized_coordinates in [false, true] {
                let sampler = Sampler {
                    address: [mode; 3],
                    filter,
                    normalized_coordinates,
                    ..Sampler::default()
                };
                reads.of_array(&array, sampler, Read::Image)?;
            }
        }
    }
    reads.compare(device, "wide_textures")
}

/// What each access read, and then the array.
fn exchanges<D: Dimensions>(device: &Device, dimensions: D, shape: Read) -> Result<Vec<u32>> {
    let (kernels, stream, mut rng) =
        (Kernels::load(device)?, device.default_stream(), fastrand::Rng::with_seed(4));
    let mut array =
        stream.clone_htoa(dimensions, &random::<u32>(dimensions.size().iter().product(), 5))?;
    let (mut surface, mut out) = (stream.surface(&mut array)?, stream.alloc_zeros::<Uint4>(90)?);
    for number in 0..90 {
        let (bytes, mode) = ([1, 4, 16][number % 3], number as i32 / 3 % 3);
        // The trap mode stays inside.
        let mut within = |size: i32| if mode == 2 { rng.i32(0..size) } else { rng.i32(-1..=size) };
        let at = Int4::new(within(36 / bytes), within(3), within(2), number as i32);
        let arguments = (&mut surface, shape as i32, bytes, mode, at, out.slice_mut(number..));
        // SAFETY: one thread writes one result.
        unsafe { kernels.exchange.launch(&stream, LaunchConfig::new(1, 1), arguments) }?;
    }
    Ok([bytemuck::cast_slice(&stream.clone_dtoh(&out)?), &stream.clone_atoh(&array)?[..]].concat())
}

fn surfaces(device: &Device) -> Result<()> {
    let found = [
        exchanges(device, D1(9), Read::Row)?,
        exchanges(device, D2(9, 3), Read::Image)?,
        exchanges(device, D3(9, 3, 2), Read::Volume)?,
        exchanges(device, Layered1(9, 2), Read::Rows)?,
        exchanges(device, Layered2(9, 3, 2), Read::Images)?,
    ]
    .concat();
    let expected = recorded(device, "textures/surfaces", &found);
    assert_eq!(
        (found.len(), found.iter().zip(&expected).position(|(a, b)| a != b)),
        (expected.len(), None)
    );
    Ok(())
}

fn a_surface_traps_outside_its_array(device: &Device) -> Result<()> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let (mut array, mut out) = (stream.alloc_array::<u32, _>(D1(4))?, stream.alloc_zeros(1)?);
    let arguments =
        (&mut stream.surface(&mut array)?, Read::Row as i32, 4, 2, Int4::splat(4), &mut out);
    // SAFETY: the kernel traps before it writes.
    unsafe { kernels.exchange.launch(&stream, LaunchConfig::new(1, 1), arguments) }?;
    assert_error(stream.synchronize(), &["trapped"]);
    Ok(())
}

fn a_filter_lies_between_its_texels(device: &Device) -> Result<()> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let array = stream.clone_htoa(D1(3), &[0., 1., f32::INFINITY])?;
    let texture =
        stream.texture(&array, Sampler { filter: Filter::Linear, ..Sampler::default() })?;
    let points = stream.clone_htod(&[1., 1.5, 2.].map(|x| Point { x, ..Point::default() }))?;
    let (sample, mut out) =
        (kernels.module().load_function("sample<float>")?, stream.alloc_zeros::<[f32; 4]>(3)?);
    let mut launch = stream.launch_builder(&sample);
    // SAFETY: each thread reads one point and writes one result.
    unsafe {
        launch
            .arg(&texture)
            .arg(&(Read::Row as i32))
            .arg(&points)
            .arg(&mut out)
            .launch(LaunchConfig::new(1, 3))
    }?;
    drop(launch);
    drop(array);
    assert_eq!(
        Vec::from_iter(stream.clone_dtoh(&out)?.iter().map(|it| it[0])),
        [0.5, 1., f32::INFINITY]
    );
    Ok(())
}

fn arrays_keep_their_texels(device: &Device) -> Result<()> {
    let (stream, values) = (
        device.default_stream(),
        Vec::from_iter((0..30).map(|it| Complex::new(f64::from(it) / 7., -1e300))),
    );
    let mut array = stream.alloc_array(Layered2(5, 3, 2))?;
    assert_eq!(stream.clone_atoh(&array)?, [Complex::ZERO; 30]);
    stream.memcpy_dtoa(&stream.clone_htod(&values)?, &mut array)?;
    let mut back = vec![Complex::ZERO; 31];
    device.new_stream()?.memcpy_atoh(&array, &mut back)?;
    assert_eq!(back[..30], values);
    assert_error(stream.memcpy_htoa(&back, &mut array), &["takes 30 texels, not 31"]);
    assert_error(stream.memcpy_atoh(&array, &mut back[..29]), &["30 elements do not fit in 29"]);
    Ok(())
}

fn what_cuda_refuses_is_refused(device: &Device) -> Result<()> {
    let (stream, plain) = (device.default_stream(), Sampler::default());
    let (linear, normalized) =
        (Sampler { filter: Filter::Linear, ..plain }, Sampler { normalized_reads: true, ..plain });
    assert_error(
        stream.texture(&stream.alloc_array::<u8, _>(D1(2))?, linear),
        &["linear filter", "integers"],
    );
    assert_error(
        stream.texture(&stream.alloc_array::<f64, _>(D1(2))?, linear),
        &["linear filter", "doubles"],
    );
    assert_error(
        stream.texture(&stream.alloc_array::<i32, _>(D1(2))?, normalized),
        &["8- and 16-bit"],
    );
    for size in [D3(0, 1, 1), D3(1, 1, 16385), D3(usize::MAX, usize::MAX, 2)] {
        assert_error(stream.alloc_array::<u8, _>(size), &["from 1 to [16384, 16384, 16384]"]);
    }
    assert_error(stream.surface(&mut stream.alloc_array::<u8, _>(D1(32769))?), &["at most 32768"]);
    let buffer = stream.alloc_zeros::<f32>(256)?;
    assert_error(stream.texture_linear(&buffer.slice(1..), plain), &["multiple of 512 bytes"]);
    stream.texture_linear(&buffer.slice(128..), plain)?;
    assert_error(stream.texture_pitched(&buffer, D2(5, 2), 5, plain), &["multiple of 32 bytes"]);
    assert_error(stream.texture_pitched(&buffer, D2(9, 2), 8, plain), &["holds a row"]);
    assert_error(
        stream.texture_pitched(&buffer, D2(8, 33), 8, plain),
        &["264 elements do not fit in 256"],
    );
    Ok(())
}
