//! Traps, assertions and checked mode on the CPU device.

use hipshim::{Device, Error, KernelFault, LaunchConfig, Result};

mod kernels {
    hipshim::include_kernels!("faults");
}

crate::tests! {
    Cpu: each_fault_is_named_with_its_place endless_recursion_is_an_error loads_and_writes_apart_are_allowed
        later_work_does_not_run_until_the_fault_is_reported;
}

const CONFIG: LaunchConfig = LaunchConfig::new(2, 32).with_shared_mem(40);

/// Launches on the middle 64 of 192 words, and checks that the rest and the input stay as they were.
fn launch(device: &Device, name: &str) -> Result<Option<KernelFault>> {
    let (stream, function) =
        (device.default_stream(), device.load_module(&kernels::IMAGE)?.load_function(name)?);
    let (input, mut output) = (stream.clone_htod(&[7; 64])?, stream.clone_htod(&[7; 192])?);
    // SAFETY: checked mode stops each kernel before its bad access.
    unsafe {
        stream
            .launch_builder(&function)
            .arg(&input)
            .arg(output.slice_mut(64..128))
            .arg(&0)
            .launch(CONFIG)
    }?;
    let fault = match stream.synchronize() {
        Err(Error::Kernel(fault)) => Some(*fault),
        other => other.map(|()| None)?,
    };
    for untouched in [input.as_view(), output.slice(..64), output.slice(128..)] {
        assert_eq!(stream.clone_dtoh(&untouched)?, [7; 64], "{name}");
    }
    Ok(fault)
}

fn each_fault_is_named_with_its_place(device: &Device) -> Result<()> {
    let faults = [
        ("traps", "it trapped"),
        ("asserts", "the assertion `!is_culprit() || zero` failed"),
        ("asserts_in_hip", "the assertion `blockIdx.x != 1"),
        ("aborts_in_hip", "it trapped"),
        (
            "reads_past_the_end",
            "a read of 4 bytes at offset 256 is outside the buffer in argument 1, which has 256 bytes",
        ),
        (
            "writes_before_the_start",
            "a write of 4 bytes at offset -4 is outside the buffer in argument 2, which has 256 bytes",
        ),
        ("reads_null", "a read of 4 bytes at address 0x0 is outside every buffer"),
        (
            "overruns_shared",
            "at offset 128 is outside the shared array `tile`, which has 128 bytes",
        ),
        (
            "overruns_dynamic_shared",
            "at offset 40 is outside the shared array `sized`, which has 40 bytes",
        ),
        ("overruns_private", "at offset 400 is outside a private array, which has 400 bytes"),
        (
            "overruns_variable",
            "at offset 24 is outside the variable `counters`, which has 24 bytes",
        ),
        ("overruns_a_chosen_buffer", "at offset 256 is outside the buffer in argument 1"),
        (
            "overruns_by_copy",
            "a write of 20 bytes at offset 240 is outside the buffer in argument 2",
        ),
        ("misaligns", "at offset 4 is not aligned to 16 bytes"),
        (
            "writes_through_const",
            "at offset 12 goes to what was passed by `&`: the buffer in argument 1, which has 256 bytes",
        ),
        (
            "writes_what_it_loaded",
            "at offset 8 meets memory that this launch both writes and reads through a read-only load",
        ),
        ("frees_a_buffer", "not a live block from `malloc`"),
        ("calls_no_function", "not a function"),
    ];
    let sources = [
        ("faults.cu", include_str!("../kernels/faults.cu")),
        ("faults.hip", include_str!("../kernels/faults.hip")),
    ];
    for (name, problem) in faults {
        let fault = launch(device, name)?.unwrap_or_else(|| panic!("{name} did not fail"));
        let (file, text) = sources[usize::from(name.ends_with("in_hip"))];
        let line =
            1 + text.lines().position(|line| line.ends_with(&format!("// {name}"))).unwrap() as u32;
        assert!(fault.problem.contains(problem) && fault.file.ends_with(file), "{fault}");
        assert_eq!(
            (&*fault.kernel, fault.block, fault.thread, fault.line),
            (name, (1, 0, 0), (5, 0, 0), line),
            "{fault}"
        );
    }
    Ok(())
}

fn endless_recursion_is_an_error(device: &Device) -> Result<()> {
    let fault = launch(device, "recurses_for_ever")?.unwrap();
    assert_eq!((&*fault.problem, fault.thread), ("its calls overflowed the stack", (5, 0, 0)));
    Ok(())
}

fn loads_and_writes_apart_are_allowed(device: &Device) -> Result<()> {
    assert_eq!(launch(device, "keeps_loads_and_writes_apart")?, None);
    Ok(())
}

fn later_work_does_not_run_until_the_fault_is_reported(device: &Device) -> Result<()> {
    let (kernels, stream) = (kernels::Kernels::load(device)?, device.default_stream());
    let (input, mut output) = (stream.alloc_zeros(64)?, stream.alloc_zeros(64)?);
    // SAFETY: neither kernel makes a bad access.
    unsafe {
        kernels.traps.launch(&stream, CONFIG, (&input, &mut output, 0))?;
        kernels.keeps_loads_and_writes_apart.launch(&stream, CONFIG, (&input, &mut output, 0))?;
    }
    crate::assert_error(
        stream.clone_dtoh(&output),
        &["kernel `traps`, block (1, 0, 0), thread (5, 0, 0): it trapped"],
    );
    assert_eq!(stream.clone_dtoh(&output)?, [0; 64]);
    Ok(())
}
