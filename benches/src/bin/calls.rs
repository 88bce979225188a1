//! Times copies, allocations and launches through each interface and, on NVIDIA, through cudarc.

use hipshim::{Device, LaunchConfig};
use hipshim_benches::{Result, race_all};

mod kernels {
    hipshim::include_kernels!("calls");
}
use kernels::host;

const LAUNCHES: usize = 1000;
const CONFIG: LaunchConfig = LaunchConfig::new(1, 32);

#[derive(Clone, Copy, Debug)]
enum Path {
    Upload(usize),
    Download(usize),
    NewVec(usize),
    Allocate(usize),
    Launches,
}

impl Path {
    fn bytes(self) -> usize {
        match self {
            Self::Upload(bytes) | Self::Download(bytes) | Self::NewVec(bytes) => bytes,
            _ => 4,
        }
    }
}

type Job = Box<dyn FnMut() -> Result<()>>;

/// The same code serves every interface that has cudarc's names.
macro_rules! job {
    ($path:expr, $stream:expr, $function:expr, $config:expr) => {{
        let (path, stream, function) = ($path, $stream, $function);
        let mut host = vec![1u8; path.bytes()];
        let (mut memory, input) = (stream.clone_htod(&host)?, stream.alloc_zeros::<f32>(1)?);
        Ok(Box::new(move || {
            match path {
                Path::Upload(_) => stream.memcpy_htod(&host, &mut memory)?,
                Path::Download(_) => stream.memcpy_dtoh(&memory, &mut host)?,
                Path::NewVec(_) => drop(stream.clone_dtoh(&memory)?),
                // SAFETY: nothing reads the memory.
                Path::Allocate(bytes) => drop(unsafe { stream.alloc::<u8>(bytes) }?),
                Path::Launches => {
                    for _ in 0..LAUNCHES {
                        // SAFETY: the kernel does nothing.
                        unsafe {
                            stream
                                .launch_builder(&function)
                                .arg(&input)
                                .arg(&input)
                                .arg(&mut memory)
                                .arg(&0)
                                .launch($config)
                        }?;
                    }
                }
            }
            Ok(stream.synchronize()?)
        }))
    }};
}

fn safe_api(device: &Device, path: Path) -> Result<Job> {
    job!(
        path,
        device.new_stream()?,
        device.load_module(&kernels::IMAGE)?.load_function("empty")?,
        CONFIG
    )
}

fn cudarcs_names(path: Path) -> Result<Job> {
    use hipshim::cudarc::driver::{CudaContext, PushKernelArg};
    let context = CudaContext::new(0)?;
    job!(
        path,
        context.new_stream()?,
        context.load_module((&kernels::IMAGE).into())?.load_function("empty")?,
        CONFIG
    )
}

#[cfg(feature = "cuda")]
fn cudarc(device: &Device, path: Path) -> Result<Job> {
    use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
    let context = CudaContext::new(0)?;
    // SAFETY: there is one stream.
    unsafe { context.disable_event_tracking() };
    let targets = [&*device.info().target, "compute_75"];
    let (_, code) = targets
        .iter()
        .flat_map(|it| kernels::IMAGE.code(it))
        .next()
        .ok_or("no code for this GPU")?;
    let module = context.load_module(cudarc::nvrtc::Ptx::from_binary([code, &[0]].concat()))?;
    let config = LaunchConfig {
        grid_dim: CONFIG.grid_dim,
        block_dim: CONFIG.block_dim,
        shared_mem_bytes: 0,
    };
    job!(path, context.new_stream()?, module.load_function("empty")?, config)
}

fn c_runtime(device: &Device, path: Path) -> Result<Job> {
    let (stream, mut values) = (device.new_stream()?, vec![1u8; path.bytes()]);
    let mut memory = stream.clone_htod(&values)?;
    Ok(Box::new(move || {
        let (far, near) = (memory.device_ptr().as_ptr().cast(), values.as_mut_ptr().cast());
        // SAFETY: both sides of a copy have its size.
        let status = stream.with_raw((&mut memory,), |_| unsafe {
            match path {
                Path::Upload(bytes) => host::copy_and_wait(far, near, bytes, true),
                Path::Download(bytes) => host::copy_and_wait(near, far, bytes, false),
                Path::NewVec(bytes) => {
                    host::copy_and_wait(vec![0u8; bytes].as_mut_ptr().cast(), far, bytes, false)
                }
                Path::Allocate(bytes) => host::allocate_and_free(bytes),
                Path::Launches => host::launch_and_wait(LAUNCHES),
            }
        })?;
        if status == 0 { Ok(()) } else { Err(format!("CUDA error {status}").into()) }
    }))
}

fn typed_launches(device: &Device, is_captured: bool) -> Result<Job> {
    let (stream, kernels) = (device.new_stream()?, kernels::Kernels::load(device)?);
    let (input, mut output) = (stream.alloc_zeros::<f32>(1)?, stream.alloc_zeros::<f32>(1)?);
    let mut queue = move |stream: &hipshim::Stream| {
        // SAFETY: the kernel does nothing.
        (0..LAUNCHES).try_for_each(|_| unsafe {
            kernels.empty.launch(stream, CONFIG, (&input, &input, &mut output, 0))
        })
    };
    let graph = is_captured.then(|| stream.capture(&mut queue)).transpose()?;
    Ok(Box::new(move || {
        graph.as_ref().map_or_else(|| queue(&stream), |graph| graph.launch(&stream))?;
        Ok(stream.synchronize()?)
    }))
}

fn main() -> Result<()> {
    let device = Device::best()?;
    println!("{device}: microseconds, and in brackets the speed beside cudarc's");
    let sizes = [4, 3000, 70_000, 1 << 20, 5_000_000, 16 << 20, 256 << 20];
    let copies =
        [Path::Upload, Path::Download, Path::NewVec].into_iter().flat_map(|path| sizes.map(path));
    for path in copies.chain([Path::Allocate(1000), Path::Allocate(64 << 20), Path::Launches]) {
        let mut all = vec![
            ("safe API", safe_api(&device, path)?),
            ("hipshim::cudarc", cudarcs_names(path)?),
            ("C runtime", c_runtime(&device, path)?),
        ];
        if let Path::Launches = path {
            all.extend([
                ("typed", typed_launches(&device, false)?),
                ("graph", typed_launches(&device, true)?),
            ]);
        }
        #[cfg(feature = "cuda")]
        if device.info().kind == hipshim::DeviceKind::Cuda {
            all.push(("cudarc", cudarc(&device, path)?));
        }
        let (names, mut jobs): (Vec<_>, Vec<_>) = all.into_iter().unzip();
        let times = race_all(&mut jobs)?;
        let peer = times.last().filter(|_| names.last() == Some(&"cudarc"));
        let cell = |(name, time): (&&str, &f64)| {
            format!(
                "{name} {:.1}{}",
                time * 1e6,
                peer.map(|peer| format!(" ({:.2})", peer / time)).unwrap_or_default()
            )
        };
        println!("{path:?}: {}", names.iter().zip(&times).map(cell).collect::<Vec<_>>().join(", "));
    }
    Ok(())
}
