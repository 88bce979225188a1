//! The order of queued work, after the borrows that it was made with have ended.

use crate::bindings::kernels::Kernels;
use hipshim::{Buffer, Device, DeviceKind, LaunchConfig, Result, Stream};

crate::tests! {
    All: a_reader_waits_for_a_writer_on_another_stream a_writer_waits_for_a_reader_on_another_stream
        a_dropped_buffer_lasts_for_its_queued_work a_pinned_source_waits_for_its_copy events_keep_order_and_time
       ;
}

const LEN: u32 = 64;

pub fn counting() -> Vec<u32> {
    (0..LEN).collect()
}

/// Queues a copy that reads its source only after some milliseconds.
pub fn slow_copy(kernels: &Kernels, stream: &Stream, from: &Buffer<u32>) -> Result<Buffer<u32>> {
    let is_small = crate::is_small() || stream.device_info().kind == DeviceKind::Cpu;
    let mut to = stream.alloc_zeros(LEN as usize)?;
    // SAFETY: each thread copies one element.
    unsafe {
        kernels.slowly_copy.launch(
            stream,
            LaunchConfig::new(1, LEN),
            (from, &mut to, if is_small { 2000 } else { 5_000_000 }),
        )
    }?;
    Ok(to)
}

fn a_reader_waits_for_a_writer_on_another_stream(device: &Device) -> Result<()> {
    let (kernels, writer, reader) =
        (Kernels::load(device)?, device.new_stream()?, device.new_stream()?);
    let from = writer.clone_htod(&counting())?;
    assert_eq!(reader.clone_dtoh(&slow_copy(&kernels, &writer, &from)?)?, counting());
    Ok(())
}

fn a_writer_waits_for_a_reader_on_another_stream(device: &Device) -> Result<()> {
    let (kernels, writer, reader) =
        (Kernels::load(device)?, device.new_stream()?, device.new_stream()?);
    let mut from = writer.clone_htod(&counting())?;
    let copy = slow_copy(&kernels, &reader, &from)?;
    writer.memset_zeros(&mut from)?;
    assert_eq!(
        (writer.clone_dtoh(&from)?, reader.clone_dtoh(&copy)?),
        (vec![0; LEN as usize], counting())
    );
    Ok(())
}

fn a_dropped_buffer_lasts_for_its_queued_work(device: &Device) -> Result<()> {
    let (kernels, owner, reader) =
        (Kernels::load(device)?, device.new_stream()?, device.new_stream()?);
    let from = owner.clone_htod(&counting())?;
    let copy = slow_copy(&kernels, &reader, &from)?;
    drop((from, kernels));
    let _may_reuse_it = owner.clone_htod(&[7u32; LEN as usize])?;
    assert_eq!(reader.clone_dtoh(&copy)?, counting());
    Ok(())
}

fn a_pinned_source_waits_for_its_copy(device: &Device) -> Result<()> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let mut pinned = device.alloc_pinned(LEN as usize)?;
    pinned.as_mut_slice()?.copy_from_slice(&counting());
    let zeros = stream.alloc_zeros(LEN as usize)?;
    let mut copy = slow_copy(&kernels, &stream, &zeros)?;
    stream.memcpy_htod(&pinned, &mut copy)?;
    pinned.as_mut_slice()?.fill(9);
    stream.memcpy_dtoh(&slow_copy(&kernels, &stream, &copy)?, &mut pinned)?;
    assert_eq!(pinned.as_slice()?, counting());
    Ok(())
}

fn events_keep_order_and_time(device: &Device) -> Result<()> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let from = stream.clone_htod(&counting())?;
    let start = stream.record_event()?;
    let _copy = slow_copy(&kernels, &stream, &from)?;
    let end = stream.record_event()?;
    stream.fork()?.synchronize()?;
    assert!(end.is_complete()?);
    assert!(start.elapsed_ms(&end)? > 0.);
    Ok(())
}
