//! Times the software sampler beside the device's own texture reads, which are hardware on NVIDIA.

use hipshim::texture::{D2, D3, Dimensions, Filter, Sampler, Texture};
use hipshim::{Buffer, Device, LaunchConfig, Module, Stream};
use hipshim_benches::{Result, race};

mod kernels {
    hipshim::include_kernels!("textures");
}

const SIZE: usize = 8192;
const LAUNCHES: usize = 5;

fn run<D>(
    stream: &Stream,
    module: &Module,
    name: &str,
    texture: &Texture<f32, D>,
    out: &mut Buffer<f32>,
) -> Result<()> {
    let function = module.load_function(name)?;
    let config = LaunchConfig {
        grid_dim: (SIZE as u32 / 16, SIZE as u32 / 16, 1),
        block_dim: (16, 16, 1),
        shared_mem_bytes: 0,
    };
    for _ in 0..LAUNCHES {
        // SAFETY: each thread writes one element of `out`.
        unsafe {
            stream
                .launch_builder(&function)
                .arg(texture)
                .arg(&(SIZE as i32))
                .arg(&mut *out)
                .launch(config)
        }?;
    }
    Ok(stream.synchronize()?)
}

fn compare(device: &Device, name: &str, dimensions: impl Dimensions) -> Result<()> {
    let (stream, module) = (device.default_stream(), device.load_module(&kernels::IMAGE)?);
    let texels =
        Vec::from_iter((0..dimensions.size().iter().product()).map(|_: usize| fastrand::f32()));
    let (own, plain) = (
        stream.clone_htoa(dimensions, &texels)?,
        stream.clone_htoa_for_software(dimensions, &texels)?,
    );
    let (mut first, mut second) =
        (stream.alloc_zeros(SIZE * SIZE)?, stream.alloc_zeros(SIZE * SIZE)?);
    for filter in [Filter::Point, Filter::Linear] {
        let sampler = Sampler { filter, ..Sampler::default() };
        let (own, plain) = (stream.texture(&own, sampler)?, stream.texture(&plain, sampler)?);
        let [hardware, software] =
            race([&mut || run(&stream, &module, name, &own, &mut first), &mut || {
                run(&stream, &module, &format!("software_{name}"), &plain, &mut second)
            }])?
            .map(|seconds| seconds * 1e6 / LAUNCHES as f64);
        let pairs = stream.clone_dtoh(&first)?.into_iter().zip(stream.clone_dtoh(&second)?);
        let worst = pairs.map(|(a, b)| (a - b).abs()).fold(0., f32::max);
        println!(
            "{name}, {filter:?}: {hardware:.0} µs, in software {software:.0} µs, ratio {:.2}; they differ by {worst:.1e}",
            software / hardware
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let device = Device::best()?;
    println!("{device}");
    compare(&device, "rotation", D2(SIZE, SIZE))?;
    compare(&device, "volume", D3(512, 512, 512))?;
    compare(&device, "random_access", D2(SIZE, SIZE))
}
