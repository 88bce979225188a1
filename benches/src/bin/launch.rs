//! Times the host's side of a launch: typed, by name and, on NVIDIA, through cudarc.

use hipshim::{Device, LaunchConfig};
use hipshim_benches::{Result, plain, race};

const LAUNCHES: usize = 500;
const CONFIG: LaunchConfig = LaunchConfig::new(1, 32);

fn batch(
    mut launch: impl FnMut() -> Result<()>,
    wait: impl Fn() -> Result<()>,
) -> impl FnMut() -> Result<()> {
    move || (0..LAUNCHES).try_for_each(|_| launch()).and_then(|()| wait())
}

#[cfg(feature = "cuda")]
fn through_cudarc() -> Result<impl FnMut() -> Result<()>> {
    use cudarc::driver::{CudaContext, PushKernelArg};
    let context = CudaContext::new(0)?;
    // SAFETY: there is one stream.
    unsafe { context.disable_event_tracking() };
    let (_, code) = plain::IMAGE
        .targets()
        .iter()
        .filter(|it| it.contains('_'))
        .flat_map(|it| plain::IMAGE.code(it))
        .next()
        .ok_or("no NVIDIA code")?;
    let function = context
        .load_module(cudarc::nvrtc::Ptx::from_binary([code, &[0]].concat()))?
        .load_function("empty")?;
    let stream = context.new_stream()?;
    let (input, mut output, waiter) =
        (stream.alloc_zeros::<f32>(1)?, stream.alloc_zeros::<f32>(1)?, stream.clone());
    let config = cudarc::driver::LaunchConfig {
        grid_dim: CONFIG.grid_dim,
        block_dim: CONFIG.block_dim,
        shared_mem_bytes: 0,
    };
    let launch = move || {
        // SAFETY: the kernel does nothing.
        Ok(unsafe {
            stream
                .launch_builder(&function)
                .arg(&input)
                .arg(&input)
                .arg(&mut output)
                .arg(&0)
                .launch(config)
        }
        .map(drop)?)
    };
    Ok(batch(launch, move || Ok(waiter.synchronize()?)))
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let (kernels, stream) = (plain::Kernels::load(&device)?, device.default_stream());
    let function = kernels.module().load_function("empty")?;
    let (input, mut first, mut second) = (
        stream.alloc_zeros::<f32>(1)?,
        stream.alloc_zeros::<f32>(1)?,
        stream.alloc_zeros::<f32>(1)?,
    );
    let wait = || Ok(stream.synchronize()?);
    // SAFETY: the kernel does nothing.
    let mut typed = batch(
        || Ok(unsafe { kernels.empty.launch(&stream, CONFIG, (&input, &input, &mut first, 0)) }?),
        wait,
    );
    let mut by_name = batch(
        || {
            // SAFETY: as above.
            Ok(unsafe {
                stream
                    .launch_builder(&function)
                    .arg(&input)
                    .arg(&input)
                    .arg(&mut second)
                    .arg(&0)
                    .launch(CONFIG)
            }?)
        },
        wait,
    );
    let each = |seconds: f64| seconds * 1e6 / LAUNCHES as f64;
    #[cfg(feature = "cuda")]
    if device.info().kind == hipshim::DeviceKind::Cuda {
        let [typed, by_name, cudarc] =
            race([&mut typed, &mut by_name, &mut through_cudarc()?])?.map(each);
        println!(
            "{device}: typed {typed:.2} µs, by name {by_name:.2} µs, cudarc without tracking {cudarc:.2} µs"
        );
        return Ok(());
    }
    let [typed, by_name] = race([&mut typed, &mut by_name])?.map(each);
    println!("{device}: typed {typed:.2} µs, by name {by_name:.2} µs");
    Ok(())
}
