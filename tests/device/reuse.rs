//! What makes calls fast without changing their meaning: kept blocks, staged copies and graphs.

use crate::{assert_error, random};
use hipshim::{Device, Result};

crate::tests! {
    All: a_kept_block_waits_for_its_last_work copies_of_every_size_are_whole an_upload_is_done_with_its_slice
        a_graph_keeps_its_buffers_and_its_order a_capture_refuses_host_memory buffers_cross_devices
        small_uploads_need_no_wait_between_them;
}

fn a_kept_block_waits_for_its_last_work(device: &Device) -> Result<()> {
    let (first, second) = (device.new_stream()?, device.new_stream()?);
    for round in 1..20u32 {
        let mut old = first.alloc_zeros::<u32>(5000)?;
        first.fill(&mut old, round)?;
        let copy = first.clone_dtod(&old)?;
        drop(old);
        let new = second.alloc_zeros::<u32>(5000)?;
        assert_eq!(
            (second.clone_dtoh(&copy)?, second.clone_dtoh(&new)?),
            (vec![round; 5000], vec![0; 5000])
        );
    }
    Ok(())
}

fn copies_of_every_size_are_whole(device: &Device) -> Result<()> {
    let stream = device.new_stream()?;
    let most = if crate::is_small() { 22 } else { 27 };
    for len in (0..most).step_by(2).map(|bits| (1 << bits) + bits) {
        let values = random::<u8>(len, len as u64);
        let (buffer, mut back) = (stream.clone_htod(&values)?, vec![0; len]);
        stream.memcpy_dtoh(&buffer, &mut back)?;
        assert!(back == values && stream.clone_dtoh(&buffer)? == values, "{len} bytes");
    }
    Ok(())
}

fn an_upload_is_done_with_its_slice(device: &Device) -> Result<()> {
    let (stream, mut values) = (device.new_stream()?, vec![0u8; 100_000]);
    let upload = |round| {
        values.fill(round);
        stream.clone_htod(&values)
    };
    for (round, buffer) in (0..50).zip((0..50).map(upload).collect::<Result<Vec<_>>>()?) {
        assert!(stream.clone_dtoh(&buffer)?.iter().all(|&it| it == round));
    }
    Ok(())
}

fn a_graph_keeps_its_buffers_and_its_order(device: &Device) -> Result<()> {
    let (first, second) = (device.new_stream()?, device.new_stream()?);
    let (table, mut indices) = (first.clone_htod(&[10u32, 20, 30])?, first.clone_htod(&[0u32, 0])?);
    let (mut between, mut out) = (first.alloc_zeros::<u32>(2)?, first.alloc_zeros::<u32>(2)?);
    let graph = first.capture(|stream| {
        stream.gather_into(&table, &indices, &mut between)?;
        stream.memcpy_dtod(&between, &mut out)
    })?;
    drop((table, between));
    let _others = (first.alloc_zeros::<u32>(3)?, first.alloc_zeros::<u32>(3)?);
    assert_eq!(first.clone_dtoh(&out)?, [0, 0]);
    for index in [2, 0, 1] {
        first.memcpy_htod(&[index, 1], &mut indices)?;
        graph.launch(&second)?;
        assert_eq!(first.clone_dtoh(&out)?, [10 * index + 10, 20]);
    }
    Ok(())
}

fn a_capture_refuses_host_memory(device: &Device) -> Result<()> {
    let stream = device.new_stream()?;
    let mut buffer = stream.clone_htod(&[1u8])?;
    assert_error(stream.capture(|stream| stream.memcpy_htod(&[2], &mut buffer)), &["captur"]);
    assert_error(stream.capture(|stream| stream.clone_dtoh(&buffer).map(drop)), &["captur"]);
    assert_eq!(stream.clone_dtoh(&buffer)?, [1]);
    Ok(())
}

fn buffers_cross_devices(device: &Device) -> Result<()> {
    let (here, there) = (device.new_stream()?, Device::cpu()?.new_stream()?);
    let values = random::<u16>(70_001, 1);
    let far = there.clone_dtod(&here.clone_htod(&values)?)?;
    assert!(here.clone_dtoh(&here.clone_dtod(&far)?)? == values);
    Ok(())
}

fn small_uploads_need_no_wait_between_them(device: &Device) -> Result<()> {
    let (streams, count) =
        ([device.new_stream()?, device.new_stream()?], if crate::is_small() { 30 } else { 300 });
    // One stream fills the pinned memory for such copies, and then two do.
    let upload = |round: usize| {
        streams[usize::from(round > count / 2) * (round % 2)].clone_htod(&vec![round; 40_000])
    };
    for (round, buffer) in (0..count).map(upload).collect::<Result<Vec<_>>>()?.iter().enumerate() {
        assert!(streams[0].clone_dtoh(buffer)?.iter().all(|&it| it == round), "{round}");
    }
    Ok(())
}
