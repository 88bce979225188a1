//! Times the CPU device beside PoCL, and in checked mode. Arguments choose kernels.

use hipshim::{Device, LaunchConfig};
use hipshim_benches::{Result, checked, plain, race};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_CPU, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::program::Program;

struct Case {
    name: &'static str,
    is_float: bool,
    /// The words of each buffer.
    len: usize,
    n: i32,
    grid: (u32, u32),
    block: (u32, u32),
}

const fn line(name: &'static str, is_float: bool, len: u32, n: u32, blocks: u32) -> Case {
    Case { name, is_float, len: len as usize, n: n as i32, grid: (blocks, 1), block: (256, 1) }
}

const fn square(name: &'static str, n: u32, tile: u32, block: (u32, u32)) -> Case {
    Case {
        name,
        is_float: true,
        len: (n * n) as usize,
        n: n as i32,
        grid: (n / tile, n / tile),
        block,
    }
}

const CASES: [Case; 13] = [
    line("saxpy", true, 1 << 24, 1 << 24, 1 << 16),
    line("gather", false, 1 << 24, 1 << 24, 1 << 16),
    square("stencil", 2048, 16, (16, 16)),
    line("tree_sum", true, 1 << 22, 0, 1 << 14),
    line("shuffle_sum", true, 1 << 22, 0, 1 << 14),
    square("matmul", 512, 16, (16, 16)),
    line("scan", false, 1 << 22, 0, 1 << 14),
    line("histogram", false, 1 << 24, 1 << 14, 1 << 10),
    square("transpose", 2048, 32, (32, 8)),
    line("softmax", true, 1 << 22, 1 << 12, 1 << 10),
    line("bitonic_sort", false, 1 << 20, 0, 1 << 12),
    line("n_body", true, 1 << 15, 1 << 13, 1 << 5),
    Case { name: "empty", is_float: true, len: 1, n: 0, grid: (1, 1), block: (1, 1) },
];

struct Pocl {
    context: Context,
    queue: CommandQueue,
    program: Program,
}

impl Pocl {
    fn open() -> Result<Self> {
        let device = opencl3::device::Device::new(
            *get_all_devices(CL_DEVICE_TYPE_CPU)?.first().ok_or("OpenCL has no CPU device")?,
        );
        println!(
            "PoCL: {}, {}, {} threads",
            device.driver_version()?,
            device.name()?,
            device.max_compute_units()?
        );
        let context = Context::from_device(&device)?;
        let program = Program::create_and_build_from_source(
            &context,
            include_str!("../../kernels/suite.cu"),
            "",
        )?;
        Ok(Self { queue: CommandQueue::create_default(&context, 0)?, context, program })
    }
}

fn agree(case: &Case, ours: &[u32], theirs: &[u32]) -> bool {
    let is_near = |(&a, &b): (&u32, &u32)| {
        (f32::from_bits(a) - f32::from_bits(b)).abs()
            <= 1e-3 * f32::from_bits(b).abs().max(case.n as f32 / 4e3)
    };
    ours == theirs || (case.is_float && ours.iter().zip(theirs).all(is_near))
}

/// The seconds of hipshim, of PoCL and of checked mode.
fn time(case: &Case, device: &Device, pocl: &Pocl) -> Result<[f64; 3]> {
    let word = |_| if case.is_float { fastrand::f32().to_bits() } else { fastrand::u32(..) };
    let mut data: [Vec<u32>; 3] =
        [(0..case.len).map(word).collect(), (0..case.len).map(word).collect(), vec![0; case.len]];
    let (&Case { grid, block, n, .. }, stream) = (case, device.default_stream());
    let config = LaunchConfig {
        grid_dim: (grid.0, grid.1, 1),
        block_dim: (block.0, block.1, 1),
        shared_mem_bytes: 0,
    };
    let (a, b) = (stream.clone_htod(&data[0])?, stream.clone_htod(&data[1])?);
    let (mut out, mut checked_out) = (stream.clone_htod(&data[2])?, stream.clone_htod(&data[2])?);
    let [function, checked_function] = [&plain::IMAGE, &checked::IMAGE]
        .map(|image| device.load_module(image)?.load_function(case.name));
    let (function, checked_function) = (function?, checked_function?);
    let launch = |function, out: &mut hipshim::Buffer<u32>| {
        // SAFETY: each case's buffers are as long as its kernel needs.
        unsafe { stream.launch_builder(function).arg(&a).arg(&b).arg(out).arg(&n).launch(config) }?;
        Ok(stream.synchronize()?)
    };

    let kernel = Kernel::create(&pocl.program, &case.name.replace("shuffle", "tree"))?;
    // SAFETY: each vector has this length.
    let buffers = data.iter_mut().map(|it| unsafe {
        Buffer::<u32>::create(&pocl.context, CL_MEM_COPY_HOST_PTR, it.len(), it.as_mut_ptr().cast())
    });
    let buffers = buffers.collect::<std::result::Result<Vec<_>, _>>()?;
    let (global, local) = (
        [(grid.0 * block.0) as usize, (grid.1 * block.1) as usize],
        [block.0 as usize, block.1 as usize],
    );
    let mut launch_pocl = || {
        let mut launch = ExecuteKernel::new(&kernel);
        // SAFETY: as for hipshim's launch.
        unsafe {
            launch.set_arg(&buffers[0]).set_arg(&buffers[1]).set_arg(&buffers[2]).set_arg(&n);
            launch
                .set_global_work_sizes(&global)
                .set_local_work_sizes(&local)
                .enqueue_nd_range(&pocl.queue)?;
        }
        Ok(pocl.queue.finish()?)
    };

    let times = race([&mut || launch(&function, &mut out), &mut launch_pocl, &mut || {
        launch(&checked_function, &mut checked_out)
    }])?;
    // SAFETY: the read blocks, and the vector has the buffer's length.
    unsafe { pocl.queue.enqueue_read_buffer(&buffers[2], 1, 0, &mut data[2], &[]) }?;
    assert!(
        agree(case, &stream.clone_dtoh(&out)?, &data[2])
            && agree(case, &stream.clone_dtoh(&checked_out)?, &data[2]),
        "{} differs",
        case.name
    );
    Ok(times)
}

fn main() -> Result<()> {
    let (device, pocl, chosen) =
        (Device::cpu()?, Pocl::open()?, Vec::from_iter(std::env::args().skip(1)));
    println!("hipshim: {device}, {} threads\n", device.info().multiprocessors);
    println!(
        "| Kernel | hipshim, ms | PoCL, ms | Of PoCL's time | Checked mode's cost |\n|---|---|---|---|---|"
    );
    let mut ratios = Vec::new();
    for case in
        CASES.iter().filter(|case| chosen.is_empty() || chosen.iter().any(|name| name == case.name))
    {
        let [ours, theirs, checked] = time(case, &device, &pocl)?.map(|seconds| seconds * 1e3);
        let digits = if ours < 0.1 { 4 } else { 1 };
        println!(
            "| {} | {ours:.digits$} | {theirs:.digits$} | {:.2} | {:.1} |",
            case.name,
            ours / theirs,
            checked / ours
        );
        ratios.extend((case.name != "empty").then_some(ours / theirs));
    }
    println!(
        "\nGeometric mean of the ratios, without `empty`: {:.2}",
        ratios.iter().product::<f64>().powf(1. / ratios.len() as f64)
    );
    Ok(())
}
