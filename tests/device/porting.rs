//! What a ported crate uses: C launchers, run-time compilation, and raw handles.

use crate::assert_error;
use hipshim::{Device, LaunchConfig, Result, f16};

mod kernels {
    hipshim::include_kernels!("launchers");
}
use kernels::{Scaling, host};

crate::tests! {
    All: launchers_share_streams_and_memory a_launchers_error_is_returned raw_handles_go_out_and_in text_compiles_while_the_program_runs;

}

const SCALING: Scaling = Scaling { factor: 2., offset: 1 };

fn launchers_share_streams_and_memory(device: &Device) -> Result<()> {
    let (first, second) = (device.new_stream()?, device.new_stream()?);
    let mut values = first.clone_htod(&(0..100u8).map(f16::from).collect::<Vec<_>>())?;
    let start = values.device_ptr().as_ptr();
    // SAFETY: the buffer has 100 values.
    let last = second.with_raw((&mut values,), |stream| unsafe {
        host::scale_halves(start, SCALING, 100, 32, stream);
        host::last_of(start, 100)
    })?;
    assert_eq!(last, 199.);
    assert_eq!(
        first.clone_dtoh(&values)?,
        (0..100u8).map(|it| f16::from(2 * it + 1)).collect::<Vec<_>>()
    );
    Ok(())
}

fn a_launchers_error_is_returned(device: &Device) -> Result<()> {
    let stream = device.new_stream()?;
    let mut values = stream.alloc_zeros::<f16>(1)?;
    let start = values.device_ptr().as_ptr();
    let mut scale = |threads| {
        // SAFETY: the buffer has one value.
        stream.with_raw((&mut values,), |raw| unsafe {
            host::scale_halves(start, SCALING, 1, threads, raw)
        })
    };
    assert_error(scale(2048), &["2048"]);
    scale(1)?;
    assert_eq!(stream.clone_dtoh(&values)?, [f16::ONE]);
    Ok(())
}

fn raw_handles_go_out_and_in(device: &Device) -> Result<()> {
    let stream = device.new_stream()?;
    let owner = stream.clone_htod(&[1u32, 2, 3])?;
    {
        // SAFETY: the stream and the buffer outlive this block, and all work is on that one stream.
        let (same, mut part) = unsafe {
            (
                device.stream_from_raw(stream.raw()),
                device.buffer_from_raw(owner.device_ptr().as_ptr(), 2),
            )
        };
        same.memcpy_htod(&[7, 8], &mut part)?;
        same.synchronize()?;
    }
    assert_eq!(stream.clone_dtoh(&owner)?, [7, 8, 3]);
    Ok(())
}

fn text_compiles_while_the_program_runs(device: &Device) -> Result<()> {
    let source = "\u{feff}extern \"C\" __global__ void put(int* out) {\r\n*out = VALUE; }";
    let (stream, function) =
        (device.default_stream(), device.compile(source, &["-DVALUE=42"])?.load_function("put")?);
    let mut out = stream.alloc_zeros::<i32>(1)?;
    // SAFETY: one thread writes one value.
    unsafe { stream.launch_builder(&function).arg(&mut out).launch(LaunchConfig::new(1, 1)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [42]);
    assert_error(device.compile(source, &[]), &["source.cu", "2", "VALUE"]);
    Ok(())
}
