//! Code that was compiled elsewhere: whole, cut short, and for another GPU.

use crate::assert_error;
use crate::bindings::kernels::IMAGE;
use hipshim::{Device, DeviceKind, LaunchConfig, Result};

crate::tests! {
    All: code_that_is_cut_short_is_refused;
    Gpu: whole_code_runs code_for_another_gpu_names_both_targets;
    Cpu: gpu_code_is_refused;
}

fn bundle(target: &str) -> Vec<u8> {
    let (mut build, scratch) = (hipshim_build::Build::new(), tempfile::tempdir().unwrap());
    build
        .file("kernels/more_bindings.cu")
        .targets([target])
        .out_dir(scratch.path())
        .try_bundle()
        .unwrap()
}

/// Each form that the device's compiler writes. The CPU device is given AMD's.
fn own_codes(device: &Device) -> Vec<Vec<u8>> {
    let info = device.info();
    let processor = info.target.split(":s").next().unwrap();
    let embedded = IMAGE.code(processor).last().map(|(_, code)| code.to_vec());
    let bundle = match info.kind {
        DeviceKind::Cuda => None,
        DeviceKind::Rocm => Some(bundle(&info.target)),
        DeviceKind::Cpu => Some(bundle("gfx90a")),
    };
    embedded.into_iter().chain(bundle).collect()
}

fn load(device: &Device, code: &[u8]) -> Result<hipshim::Module> {
    // SAFETY: these tests pass only a compiler's output, whole or cut short.
    unsafe { device.load_code_object(code) }
}

fn whole_code_runs(device: &Device) -> Result<()> {
    let (stream, codes) = (device.default_stream(), own_codes(device));
    assert!(!codes.is_empty());
    for code in codes {
        let (origin, mut out) =
            (load(device, &code)?.load_function("origin")?, stream.alloc_zeros::<i32>(1)?);
        // SAFETY: the kernel writes one element.
        unsafe { stream.launch_builder(&origin).arg(&mut out).launch(LaunchConfig::new(1, 1)) }?;
        assert_eq!(stream.ldg(&out, 0)?, 2);
    }
    Ok(())
}

fn code_that_is_cut_short_is_refused(device: &Device) -> Result<()> {
    for code in own_codes(device) {
        for len in (0..100).chain([code.len() / 2, code.len() - 1]) {
            assert_error(load(device, &code[..len]), &["cut short"]);
        }
    }
    Ok(())
}

fn code_for_another_gpu_names_both_targets(device: &Device) -> Result<()> {
    let info = device.info();
    let (code, other) = match info.kind {
        DeviceKind::Cuda => {
            (b".version 8.0\n.target sm_999\n.address_size 64\n".to_vec(), "sm_999")
        }
        _ => (bundle("gfx803"), "gfx803"),
    };
    assert_error(load(device, &code), &[other, &info.target]);
    Ok(())
}

fn gpu_code_is_refused(device: &Device) -> Result<()> {
    assert_error(load(device, &bundle("gfx90a")), &["runs no GPU code objects"]);
    Ok(())
}
