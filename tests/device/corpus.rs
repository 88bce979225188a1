//! candle's kernels, unedited, against the same sums in Rust. `ci/fetch-corpus` unpacks them.

use hipshim::{Buffer, Device, Element, LaunchConfig, Result, Stream, bf16, f16};

mod kernels {
    hipshim::include_kernels!("corpus");
}

crate::tests! {
    Corpus: softmax rms_norm rope sum argsort convolution index_select casts quantised_products;
}

const ROWS: usize = 3;
const COLUMNS: usize = 96;

/// Launches by name. Each test gives its kernel the sizes of its buffers.
macro_rules! launch {
    ($device:expr, $name:expr, $config:expr, $($argument:expr),*) => {{
        let (stream, function) = ($device.default_stream(), $device.load_module(&kernels::IMAGE)?.load_function(&$name)?);
        let mut builder = stream.launch_builder(&function);
        $(builder.arg($argument);)*
        let config = $config;
        // SAFETY: the kernel stays within those sizes.
        unsafe { builder.launch(config) }?;
    }};
}

trait Real: Element {
    const NAME: &str;
    /// A few units in the last place.
    const ERROR: f64;
    fn of(value: f64) -> Self;
    fn value(self) -> f64;
}

macro_rules! reals {
    ($($ty:ident $error:literal $of:expr;)*) => {$(
        impl Real for $ty {
            const NAME: &str = stringify!($ty);
            const ERROR: f64 = $error;
            fn of(value: f64) -> Self { $of(value) }
            fn value(self) -> f64 { self.into() }
        }
    )*};
}
reals! { f16 4e-3 f16::from_f64; bf16 3e-2 bf16::from_f64; f32 1e-5 |it| it as f32; f64 1e-6 |it| it; }

macro_rules! for_each_real {
    ($($name:ident $check:ident)*) => {$(
        fn $name(device: &Device) -> Result<()> {
            $check::<f16>(device).and($check::<bf16>(device)).and($check::<f32>(device)).and($check::<f64>(device))
        }
    )*};
}
for_each_real!(softmax softmax_of rms_norm rms_norm_of rope rope_of sum sum_of argsort argsort_of convolution convolution_of index_select index_select_of);

/// Multiples of 1/64 from -2 to 2, which every type holds. No row of `COLUMNS` has one twice.
fn numbers(len: usize, salt: usize) -> Vec<f64> {
    (0..len).map(|index| ((index * 97 + salt * 31) % 256) as f64 / 64. - 2.).collect()
}

fn upload<T: Real>(stream: &Stream, values: &[f64]) -> Result<Buffer<T>> {
    stream.clone_htod(&Vec::from_iter(values.iter().map(|&it| T::of(it))))
}

#[track_caller]
fn assert_near<T: Real>(stream: &Stream, found: &Buffer<T>, expected: &[f64]) -> Result<()> {
    let (found, largest) =
        (stream.clone_dtoh(found)?, expected.iter().fold(0f64, |most, it| most.max(it.abs())));
    let worst = found
        .iter()
        .zip(expected)
        .map(|(found, expected)| (found.value() - expected).abs())
        .max_by(f64::total_cmp);
    assert!(
        found.len() == expected.len() && worst <= Some(T::ERROR * largest),
        "{} is off by {worst:?} of {largest}",
        T::NAME
    );
    Ok(())
}

/// A stream, a matrix on the host and on the device, and room for a result.
type Operands<T> = (Stream, Vec<f64>, Buffer<T>, Buffer<T>);

fn matrix<T: Real>(device: &Device, len: usize) -> Result<Operands<T>> {
    let (stream, values) = (device.default_stream(), numbers(ROWS * COLUMNS, 0));
    let (input, output) = (upload(&stream, &values)?, stream.alloc_zeros(len)?);
    Ok((stream, values, input, output))
}

fn softmax_of<T: Real>(device: &Device) -> Result<()> {
    let (stream, values, input, mut output) = matrix::<T>(device, ROWS * COLUMNS)?;
    let config = LaunchConfig { block_dim: (1, 32, 1), ..LaunchConfig::new(ROWS as u32, 1) };
    launch!(device, format!("softmax_{}", T::NAME), config, &input, &mut output, &(COLUMNS as i32));
    let row = |row: &[f64]| {
        Vec::from_iter(row.iter().map(|it| it.exp() / row.iter().map(|it| it.exp()).sum::<f64>()))
    };
    assert_near(&stream, &output, &Vec::from_iter(values.chunks(COLUMNS).flat_map(row)))
}

fn rms_norm_of<T: Real>(device: &Device) -> Result<()> {
    let ((stream, values, input, mut output), weights) =
        (matrix::<T>(device, ROWS * COLUMNS)?, numbers(COLUMNS, 1));
    let alpha = upload::<T>(&stream, &weights)?;
    launch!(
        device,
        format!("rmsnorm_{}", T::NAME),
        LaunchConfig::new(ROWS as u32, 1024),
        &input,
        &mut output,
        &alpha,
        &(COLUMNS as i32),
        &1024,
        &0.25f32
    );
    let size =
        |row: &[f64]| (row.iter().map(|it| it * it).sum::<f64>() / COLUMNS as f64 + 0.25).sqrt();
    let row = |row: &[f64]| {
        Vec::from_iter(row.iter().zip(&weights).map(|(it, weight)| it * weight / size(row)))
    };
    assert_near(&stream, &output, &Vec::from_iter(values.chunks(COLUMNS).flat_map(row)))
}

fn rope_of<T: Real>(device: &Device) -> Result<()> {
    const HALF: usize = COLUMNS / 2;
    let ((stream, values, input, mut output), cos, sin) =
        (matrix::<T>(device, ROWS * COLUMNS)?, numbers(HALF, 2), numbers(HALF, 3));
    let (tables, columns) = ([upload::<T>(&stream, &cos)?, upload(&stream, &sin)?], COLUMNS as u32);
    launch!(
        device,
        format!("rope_{}", T::NAME),
        LaunchConfig::new(3, 64),
        &input,
        &tables[0],
        &tables[1],
        &mut output,
        &(ROWS as u32),
        &columns,
        &columns,
        &0u32
    );
    let turned = |(index, value): (usize, &f64)| {
        let other =
            if index % COLUMNS < HALF { -values[index + HALF] } else { values[index - HALF] };
        value * cos[index % HALF] + other * sin[index % HALF]
    };
    assert_near(&stream, &output, &Vec::from_iter(values.iter().enumerate().map(turned)))
}

fn sum_of<T: Real>(device: &Device) -> Result<()> {
    const GROUP: usize = 8;
    let groups = ROWS * COLUMNS / GROUP;
    let (stream, values, input, mut output) = matrix::<T>(device, groups)?;
    let (layout, config) =
        (stream.clone_htod(&[groups, GROUP, GROUP, 1])?, LaunchConfig::new(groups as u32, 64));
    launch!(
        device,
        format!("fast_sum_{}", T::NAME),
        config,
        &values.len(),
        &GROUP,
        &2usize,
        &layout,
        &input,
        &mut output
    );
    assert_near(
        &stream,
        &output,
        &Vec::from_iter(values.chunks(GROUP).map(|group| group.iter().sum())),
    )
}

fn argsort_of<T: Real>(device: &Device) -> Result<()> {
    let (stream, values, input, _) = matrix::<T>(device, 0)?;
    let mut order = stream.alloc_zeros::<u32>(values.len())?;
    launch!(
        device,
        format!("asort_asc_{}", T::NAME),
        LaunchConfig::new(ROWS as u32, 128).with_shared_mem(512),
        &input,
        &mut order,
        &(COLUMNS as i32),
        &128
    );
    for (order, row) in stream.clone_dtoh(&order)?.chunks(COLUMNS).zip(values.chunks(COLUMNS)) {
        assert!(
            order.is_sorted_by(|&a, &b| row[a as usize] < row[b as usize]),
            "{}: {order:?}",
            T::NAME
        );
    }
    Ok(())
}

/// The rows are channels. Two filters of three taps run over them, with one of padding.
fn convolution_of<T: Real>(device: &Device) -> Result<()> {
    let ((stream, values, input, mut output), taps) =
        (matrix::<T>(device, 2 * COLUMNS)?, numbers(2 * ROWS * 3, 4));
    let (filters, layout) = (
        upload::<T>(&stream, &taps)?,
        stream.clone_htod(&[
            1,
            ROWS,
            COLUMNS,
            values.len(),
            COLUMNS,
            1,
            2,
            ROWS,
            3,
            ROWS * 3,
            3,
            1,
        ])?,
    );
    launch!(
        device,
        format!("conv1d_{}", T::NAME),
        LaunchConfig::new(2, 128),
        &values.len(),
        &COLUMNS,
        &1usize,
        &1usize,
        &1usize,
        &layout,
        &input,
        &filters,
        &mut output
    );
    let at = |index: usize| {
        let inside =
            (0..ROWS * 3).filter(|tap| (1..=COLUMNS).contains(&(index % COLUMNS + tap % 3)));
        inside
            .map(|tap| {
                taps[index / COLUMNS * ROWS * 3 + tap]
                    * values[tap / 3 * COLUMNS + index % COLUMNS + tap % 3 - 1]
            })
            .sum()
    };
    assert_near(&stream, &output, &Vec::from_iter((0..2 * COLUMNS).map(at)))
}

fn index_select_of<T: Real>(device: &Device) -> Result<()> {
    let (stream, values, input, mut output) = matrix::<T>(device, 2 * COLUMNS)?;
    let (layout, rows) =
        (stream.clone_htod(&[ROWS, COLUMNS, COLUMNS, 1])?, stream.clone_htod(&[2u32, 0])?);
    launch!(
        device,
        format!("is_u32_{}", T::NAME),
        LaunchConfig::new(1, 64),
        &(2 * COLUMNS),
        &2usize,
        &layout,
        &rows,
        &input,
        &mut output,
        &1usize,
        &ROWS,
        &2usize,
        &COLUMNS
    );
    assert_near(&stream, &output, &[&values[2 * COLUMNS..], &values[..COLUMNS]].concat())
}

fn cast<From: Element, To: Element>(
    device: &Device,
    name: &str,
    values: &[From],
) -> Result<Vec<To>> {
    let stream = device.default_stream();
    let (layout, input, mut output) = (
        stream.clone_htod(&[values.len(), 1])?,
        stream.clone_htod(values)?,
        stream.alloc_zeros(values.len())?,
    );
    launch!(
        device,
        name,
        LaunchConfig::new(1, 32),
        &values.len(),
        &1usize,
        &layout,
        &input,
        &mut output
    );
    stream.clone_dtoh(&output)
}

fn casts(device: &Device) -> Result<()> {
    let floats = [1f32, 448., -1e9, 0.3, 1.0625, 2e-3];
    assert_eq!(cast::<_, bf16>(device, "cast_f32_bf16", &floats)?, floats.map(bf16::from_f32));
    assert_eq!(cast::<_, f32>(device, "cast_bf16_f32", &[bf16::PI])?, [bf16::PI.to_f32()]);
    assert_eq!(
        cast::<_, u8>(device, "cast_f32_f8_e4m3", &floats)?,
        [0x38, 0x7e, 0xfe, 0x2a, 0x38, 0x01]
    );
    assert_eq!(
        cast::<_, f32>(device, "cast_f8_e4m3_f32", &[0x38u8, 0xfe, 0x01])?,
        [1., -448., 1. / 512.]
    );
    Ok(())
}

/// Weights come in blocks of 32 with a half as their scale: q8_0 has bytes, and q4_0 nibbles above 8.
fn quantised_products(device: &Device) -> Result<()> {
    const WIDTH: usize = 512;
    let (stream, bytes) = (device.default_stream(), crate::random::<u8>(ROWS * WIDTH, 7));
    // Each block's largest value is 127/64, so that quantising it loses nothing.
    let vector = Vec::from_iter(
        numbers(WIDTH, 5)
            .into_iter()
            .enumerate()
            .map(|(index, it)| if index % 32 == 0 || it == -2. { 127. / 64. } else { it }),
    );
    let (floats, mut quantised, width) = (
        upload::<f32>(&stream, &vector)?,
        stream.alloc_zeros::<u32>(WIDTH / 32 * 9)?,
        WIDTH as i32,
    );
    launch!(
        device,
        "quantize_q8_1",
        LaunchConfig::new(2, 256),
        &floats,
        &mut quantised,
        &width,
        &width
    );

    let as_bytes = Vec::from_iter(bytes.iter().map(|&byte| f64::from(byte as i8)));
    let nibbles = |block: &[u8]| {
        Vec::from_iter([0, 4].into_iter().flat_map(|shift| {
            block[..16].iter().map(move |byte| f64::from(byte >> shift & 15) - 8.)
        }))
    };
    for (format, stored, weights) in
        [("q8_0", 32, as_bytes), ("q4_0", 16, bytes.chunks(32).flat_map(nibbles).collect())]
    {
        let blocks = Vec::from_iter(
            bytes
                .chunks(32)
                .flat_map(|block| [&f16::from_f32(0.5).to_le_bytes(), &block[..stored]].concat()),
        );
        let (matrix, mut output, rows) =
            (stream.clone_htod(&blocks)?, stream.alloc_zeros::<f32>(ROWS)?, ROWS as i32);
        let config = LaunchConfig { block_dim: (32, 4, 1), ..LaunchConfig::new(ROWS as u32, 1) };
        launch!(
            device,
            format!("mul_mat_vec_{format}_q8_1_cuda1"),
            config,
            &matrix,
            &quantised,
            &mut output,
            &width,
            &rows,
            &width,
            &rows
        );
        assert_near(
            &stream,
            &output,
            &Vec::from_iter(
                weights
                    .chunks(WIDTH)
                    .map(|row| row.iter().zip(&vector).map(|(a, b)| 0.5 * a * b).sum()),
            ),
        )?;
    }
    Ok(())
}
