//! Buffers, views, pinned memory, copies and fills.

use crate::{assert_error, random};
use hipshim::{Device, Double3, Result};

crate::tests! {
    All: copies_keep_their_bytes views_count_elements fills_take_any_value short_destinations_are_refused
        an_impossible_allocation_is_an_error memory_stays_on_its_device;
}

fn copies_keep_their_bytes(device: &Device) -> Result<()> {
    let stream = device.default_stream();
    for len in [0, 1, 1000, 20_001] {
        let values = random::<u16>(len, 5);
        let mut pinned = device.alloc_pinned::<u16>(len)?;
        assert!(pinned.as_slice()?.iter().all(|&it| it == 0));
        stream.memcpy_dtoh(&stream.clone_dtod(&stream.clone_htod(&values)?)?, &mut pinned)?;
        let mut back = vec![0; len];
        stream.memcpy_dtoh(&stream.clone_htod(&pinned)?, &mut back)?;
        assert_eq!((pinned.as_slice()?, &back), (&values[..], &values));
    }
    Ok(())
}

fn views_count_elements(device: &Device) -> Result<()> {
    let stream = device.default_stream();
    let mut buffer = stream.clone_htod(&[0u64, 1, 2, 3, 4, 5])?;
    let (front, mut back) = buffer.split_at_mut(2);
    stream.memcpy_dtod(&front, &mut back.slice_mut(1..=2))?;
    assert_eq!(stream.clone_dtoh(&buffer.slice(1..).slice(1..))?, [2, 0, 1, 5]);
    assert!(
        buffer.try_slice(6..).is_some()
            && buffer.try_slice(..7).is_none()
            && buffer.try_slice(..=usize::MAX).is_none()
    );
    Ok(())
}

fn fills_take_any_value(device: &Device) -> Result<()> {
    let stream = device.default_stream();
    let (mut vectors, value) = (stream.alloc_zeros(5)?, Double3::new(1., 2., 3.));
    stream.fill(&mut vectors.slice_mut(1..), value)?;
    stream.memset_zeros(&mut vectors.slice_mut(4..))?;
    stream.fill(&mut vectors.slice_mut(..0), value)?;
    assert_eq!(
        stream.clone_dtoh(&vectors)?,
        [Double3::default(), value, value, value, Double3::default()]
    );

    let (mut large, value) = (stream.alloc_zeros(3)?, random::<[u8; 601]>(1, 6)[0]);
    stream.fill(&mut large, value)?;
    assert_eq!(stream.clone_dtoh(&large)?, [value; 3]);
    Ok(())
}

fn short_destinations_are_refused(device: &Device) -> Result<()> {
    let stream = device.default_stream();
    let (long, mut short) = (stream.clone_htod(&[1, 2, 3])?, stream.clone_htod(&[8, 9])?);
    assert_error(stream.memcpy_htod(&[1, 2, 3], &mut short), &["3 elements do not fit in 2"]);
    assert_error(stream.memcpy_dtod(&long, &mut short), &["3 elements do not fit in 2"]);
    assert_error(stream.memcpy_dtoh(&long, &mut [0; 2]), &["3 elements do not fit in 2"]);
    assert_eq!(stream.clone_dtoh(&short)?, [8, 9]);
    Ok(())
}

fn an_impossible_allocation_is_an_error(device: &Device) -> Result<()> {
    let stream = device.default_stream();
    for len in [usize::MAX, 1 << 50] {
        assert_error(stream.alloc_zeros::<f32>(len), &["there is no memory", &len.to_string()]);
    }
    assert_eq!(stream.clone_dtoh(&stream.alloc_zeros::<f32>(2)?)?, [0.; 2]);
    Ok(())
}

fn memory_stays_on_its_device(device: &Device) -> Result<()> {
    let other =
        Device::cpu_with_wave_size(if device.info().target == "cpu:wave64" { 32 } else { 64 })?;
    let foreign = other.default_stream().clone_htod(&[1u32])?;
    assert_error(device.default_stream().clone_dtoh(&foreign), &["belongs to CPU"]);
    assert_error(device.default_stream().ldg(&foreign, 0), &["belongs to CPU"]);
    Ok(())
}
