//! Launch shapes, and the limits of a launch.

use crate::assert_error;
use hipshim::{Device, DeviceKind, LaunchConfig, Result, Uint2, Uint3};
use kernels::Kernels;

mod kernels {
    hipshim::include_kernels!("shapes");
}

crate::tests! {
    All: free_kernels_cover_their_extent plain_kernels_take_an_extent a_bounded_kernel_strides a_synchronised_grid_meets
        limits_are_refused_before_the_launch;
    Large: a_bounded_grid_fits_the_device the_largest_synchronised_grid_meets;
}

fn free_kernels_cover_their_extent(device: &Device) -> Result<()> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let mut out = stream.alloc_zeros(35 * 6 + 1)?;
    // SAFETY: each kernel stays within its size.
    unsafe {
        kernels.line.launch(&stream, 210, (210, &mut out))?;
        kernels.plane.launch(&stream, (35, 6), (Uint2::new(35, 6), &mut out))?;
        kernels.volume.launch(&stream, (35, 3, 2), (Uint3::new(35, 3, 2), &mut out))?;
        kernels.line.launch(&stream, 0, (210, &mut out))?;
        kernels.plane.launch(&stream, (usize::MAX, 0), (Uint2::new(35, 6), &mut out))?;
        assert_error(
            kernels.line.launch(&stream, usize::MAX, (0, &mut out)),
            &["past the limit of"],
        );
    }
    assert_eq!(stream.clone_dtoh(&out)?, [&[64 + 128 + 32; 210][..], &[0]].concat());
    Ok(())
}

fn plain_kernels_take_an_extent(device: &Device) -> Result<()> {
    let (kernels, stream) =
        (crate::bindings::kernels::Kernels::load(device)?, device.default_stream());
    let (mut marks, mut size) = (stream.alloc_zeros(330)?, stream.alloc_zeros(1)?);
    // SAFETY: `mark` stays within its size, and all threads of `bounded_size` write the same word.
    unsafe {
        kernels.mark.launch_extent(&stream, 330, (330, 1, &mut marks))?;
        kernels.mark.launch_extent(&stream, (33, 10), (33, 10, &mut marks))?;
        kernels.bounded_size.launch_extent(&stream, 1, (&mut size,))?;
    }
    assert_eq!((stream.clone_dtoh(&marks)?, stream.ldg(&size, 0)?), (vec![2; 330], 96));
    Ok(())
}

/// Returns the blocks that ran, and how many the device holds.
fn stride_over(device: &Device, len: usize) -> Result<(u32, u32)> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let (mut out, mut blocks) = (stream.alloc_zeros(len)?, stream.alloc_zeros(1)?);
    kernels.storage.write_as(&stream, &Vec::from_iter(100u32..116))?;
    // SAFETY: the kernel stays below `n`.
    unsafe { kernels.strided.launch(&stream, len, (len, &mut out, &mut blocks)) }?;
    assert!(stream.clone_dtoh(&out)?.into_iter().eq((100..116).cycle().take(len)));
    Ok((stream.ldg(&blocks, 0)?, kernels.strided.function()?.resident_blocks(64, 0)?))
}

fn a_bounded_kernel_strides(device: &Device) -> Result<()> {
    assert_eq!(stride_over(device, 130)?.0, 3);
    Ok(())
}

fn a_bounded_grid_fits_the_device(device: &Device) -> Result<()> {
    let (blocks, resident) = stride_over(device, 3_000_001)?;
    assert_eq!(blocks, resident);
    Ok(())
}

fn rotate(device: &Device, len: impl Fn(usize) -> usize) -> Result<()> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let most = kernels.rotate.max_threads()?;
    let len = len(most);
    let mut values = stream.clone_htod(&Vec::from_iter(0..len as u32))?;
    // SAFETY: the kernel stays below `n`.
    unsafe {
        kernels.rotate.launch(&stream, len, (len as u32, 2, &mut values))?;
        kernels.rotate.launch(&device.new_stream()?, len, (len as u32, 1, &mut values))?;
        assert_error(
            kernels.rotate.launch(&stream, most + 1, (0, 1, &mut values)),
            &["must all be resident", &format!("limit is {}", most / 64)],
        );
    }
    assert!(
        stream.clone_dtoh(&values)?.into_iter().eq((0..len as u32).cycle().skip(3 * 65).take(len))
    );
    Ok(())
}

fn a_synchronised_grid_meets(device: &Device) -> Result<()> {
    rotate(device, |_| 200)
}

fn the_largest_synchronised_grid_meets(device: &Device) -> Result<()> {
    rotate(device, |most| most)
}

fn limits_are_refused_before_the_launch(device: &Device) -> Result<()> {
    let (kernels, stream, info) =
        (crate::bindings::kernels::Kernels::load(device)?, device.default_stream(), device.info());
    let mut out = stream.alloc_zeros(1)?;
    // SAFETY: none of these runs.
    let mut launch = |config| unsafe { kernels.bounded_size.launch(&stream, config, (&mut out,)) };
    assert_error(launch(LaunchConfig::new(1, 97)), &["97 threads", "1 to 96"]);
    assert_error(launch(LaunchConfig::new(1, 0)), &["0 threads"]);
    assert_error(launch(LaunchConfig::new(u32::MAX, 2)), &["past the limit of"]);
    assert_error(
        launch(LaunchConfig::new(1, 1).with_shared_mem(1 << 20)),
        &[&format!("limit of {}", info.max_shared_bytes)],
    );
    if info.kind != DeviceKind::Cuda {
        assert_error(
            launch(LaunchConfig::new(1 << 26, 64)),
            &["past the limit of 4294967295 threads"],
        );
    }
    launch(LaunchConfig::new(0, 1))?;
    assert_eq!(stream.ldg(&out, 0)?, 0);
    Ok(())
}
