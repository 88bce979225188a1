//! The safe read-only loads: sizes, bad indices and where their errors arrive.

use crate::{assert_error, random};
use bytemuck::Pod;
use hipshim::{Device, Error, Result, Stream};

crate::tests! {
    All: many_elements_of_each_size empty_inputs_work the_first_bad_index_is_named
        a_queued_gather_reports_at_the_next_wait a_spoiled_result_is_an_error_on_every_stream
        strided_ranges_are_checked_first;
    Large: more_than_four_billion_elements;
}

fn many<const BYTES: usize>(stream: &Stream) -> Result<()>
where
    [u8; BYTES]: Pod,
{
    let (values, count) = (random::<[u8; BYTES]>(301, 3), 9000 / BYTES.min(4) + 3);
    let indices: Vec<u32> = random::<u32>(count, 4).iter().map(|index| index % 300).collect();
    let (table, mut output) = (stream.clone_htod(&values)?, stream.alloc_zeros(count + 2)?);
    // Views that start an element in have the least alignment.
    for start in [0, 1] {
        stream.memset_zeros(&mut output)?;
        stream.gather_into(
            &table.slice(start..),
            &stream.clone_htod(&indices)?,
            &mut output.slice_mut(start..),
        )?;
        let mut expected = vec![[0; BYTES]; count + 2];
        expected.splice(
            start..start + count,
            indices.iter().map(|&index| values[start + index as usize]),
        );
        assert!(stream.clone_dtoh(&output)? == expected, "elements of {BYTES} bytes, from {start}");
    }
    Ok(())
}

fn many_elements_of_each_size(device: &Device) -> Result<()> {
    let sizes = [
        many::<1>, many::<2>, many::<3>, many::<4>, many::<5>, many::<6>, many::<8>, many::<12>,
        many::<16>, many::<24>, many::<32>, many::<80>,
    ];
    sizes.iter().try_for_each(|check| check(&device.default_stream()))
}

fn empty_inputs_work(device: &Device) -> Result<()> {
    let stream = device.default_stream();
    let (table, none) = (stream.alloc_zeros::<f32>(0)?, stream.alloc_zeros::<u32>(0)?);
    assert!(
        stream.gather(&table, &none)?.is_empty() && stream.ldg_strided(&table, 9, 9, 0)?.is_empty()
    );
    assert_eq!(
        stream.gather(&table, &stream.clone_htod(&[0u32])?).err(),
        Some(Error::IndexOutOfRange { position: 0, index: 0, len: 0 })
    );

    let units = stream.alloc_zeros::<()>(3)?;
    assert_eq!(
        stream.clone_dtoh(&stream.gather(&units, &stream.clone_htod(&[2u32, 0])?)?)?,
        [(), ()]
    );
    assert_error(
        stream.gather(&units, &stream.clone_htod(&[2u32, 3])?),
        &["index 3 at position 1"],
    );
    Ok(())
}

fn the_first_bad_index_is_named(device: &Device) -> Result<()> {
    let stream = device.default_stream();
    let table = stream.clone_htod(&[[1u16, 2, 3]; 10])?;
    let indices: Vec<u64> =
        (0..5000).map(|position| if position < 1234 { 9 } else { (1 << 32) + position }).collect();
    let error = stream.gather(&table, &stream.clone_htod(&indices)?).err();
    assert_eq!(
        error,
        Some(Error::IndexOutOfRange { position: 1234, index: (1 << 32) + 1234, len: 10 })
    );
    assert_eq!(stream.gather(&table, &stream.clone_htod(&[9u32])?)?.len(), 1);
    Ok(())
}

fn a_queued_gather_reports_at_the_next_wait(device: &Device) -> Result<()> {
    let stream = device.default_stream();
    let (table, mut output) =
        (stream.clone_htod(&[10u8, 11, 12])?, stream.clone_htod(&vec![7u8; 9000])?);
    let mut indices = vec![2u32; 9000];
    indices[4097] = 3;
    let (indices, later) = (stream.clone_htod(&indices)?, stream.clone_htod(&[99u32])?);
    stream.gather_into(&table, &indices, &mut output)?;
    stream.gather_into(&table, &later, &mut output)?;
    assert_eq!(
        stream.synchronize(),
        Err(Error::IndexOutOfRange { position: 4097, index: 3, len: 3 })
    );
    assert!(
        stream.clone_dtoh(&output)?.into_iter().eq((0..9000).map(|position| if position == 4097 {
            7
        } else {
            12
        }))
    );
    assert_error(
        stream.gather_into(&table, &indices, &mut output.slice_mut(1..)),
        &["9000 elements do not fit in 8999"],
    );
    Ok(())
}

fn a_spoiled_result_is_an_error_on_every_stream(device: &Device) -> Result<()> {
    let (stream, other) = (device.default_stream(), device.new_stream()?);
    let (table, indices, mut output) =
        (stream.clone_htod(&[1u8])?, stream.clone_htod(&[4u32])?, stream.alloc_zeros(1)?);
    stream.gather_into(&table, &indices, &mut output)?;
    assert_error(other.clone_dtoh(&output), &["index 4 at position 0"]);
    assert_error(stream.synchronize(), &["index 4 at position 0"]);
    stream.synchronize().and(other.synchronize())
}

fn strided_ranges_are_checked_first(device: &Device) -> Result<()> {
    let stream = device.default_stream();
    let table = stream.clone_htod(&[1i32, 2, 3, 4, 5])?;
    assert_eq!(
        stream.ldg(&table, 5),
        Err(Error::IndexOutOfRange { position: 0, index: 5, len: 5 })
    );
    assert_error(stream.ldg_strided(&table, 1, 2, 3), &["index 5 at position 2"]);
    assert_error(stream.ldg_strided(&table, 1, usize::MAX, usize::MAX), &["at position 1"]);
    assert_eq!(stream.clone_dtoh(&stream.ldg_strided(&table, 4, 0, 3)?)?, [5; 3]);
    Ok(())
}

fn more_than_four_billion_elements(device: &Device) -> Result<()> {
    static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    const LEN: usize = (1 << 32) + 5;
    let stream = device.default_stream();
    let mut table = stream.alloc_zeros::<u8>(LEN)?;
    stream.fill(&mut table, 3)?;
    stream.memcpy_htod(&[9], &mut table.slice_mut(LEN - 2..))?;
    let last = LEN as u64 - 1;
    assert_eq!(
        stream.clone_dtoh(&stream.gather(&table, &stream.clone_htod(&[last, last - 1, 3])?)?)?,
        [3, 9, 3]
    );
    assert_eq!(stream.clone_dtoh(&stream.ldg_strided(&table, 3, 1 << 30, 5)?)?, [3, 3, 3, 3, 9]);
    assert_error(stream.gather(&table, &stream.clone_htod(&[last + 1])?), &["index 4294967301"]);
    if device.info().kind == hipshim::DeviceKind::Cpu {
        return Ok(());
    }
    // The indices take 16 GiB, which only a GPU is asked to have.
    let mut indices = stream.alloc_zeros::<u32>(LEN)?;
    stream.memcpy_htod(&[1, 2], &mut indices.slice_mut(LEN - 2..))?;
    stream.gather_into(&stream.clone_htod(&[20, 21])?, &indices, &mut table)?;
    assert_eq!(
        stream.synchronize(),
        Err(Error::IndexOutOfRange { position: LEN - 1, index: 2, len: 2 })
    );
    assert_eq!(stream.clone_dtoh(&table.slice(LEN - 3..))?, [20, 21, 3]);
    Ok(())
}
