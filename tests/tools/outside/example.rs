//! A new user's program, beside a library that brings kernels and launchers of the same names.

use hipshim::{Device, Float3, LaunchConfig};
mod kernels {
    hipshim::include_kernels!("kernels");
}
mod launchers {
    hipshim::include_kernels!("launchers");
}

fn main() -> hipshim::Result<()> {
    let device = Device::best()?;
    let stream = device.default_stream();

    let points = stream.clone_htod(&[Float3::new(1., 2., 3.), Float3::new(4., 5., 6.)])?;
    let indices = stream.clone_htod(&[1u32, 0, 1])?;
    let second: Float3 = stream.ldg(&points, 1)?;
    let picked: Vec<Float3> = stream.clone_dtoh(&stream.gather(&points, &indices)?)?;

    let kernels = kernels::Kernels::load(&device)?;
    let x = stream.clone_htod(&[1f32, 2., 3.])?;
    let mut y = stream.alloc_zeros::<f32>(3)?;
    let config = LaunchConfig::for_num_elems(3);
    // SAFETY: the kernel stays below `n`.
    unsafe { kernels.saxpy.launch(&stream, config, (3, 2.0, &x, &mut y))? };
    println!("{} {} {:?}", second.y, picked[1].z, stream.clone_dtoh(&y)?);

    // SAFETY: as above. The library's kernel subtracts.
    unsafe {
        library::Kernels::load(&device)?.saxpy.launch(&stream, config, (3, 3.0, &x, &mut y))?
    };
    let (from, to) = (x.device_ptr().as_ptr(), y.device_ptr().as_ptr());
    // SAFETY: each launcher uses three elements.
    stream.with_raw((&x, &mut y), |_| unsafe {
        launchers::host::add(10., from, to);
        library::launchers::host::subtract(100., from, to);
    })?;
    println!("{:?}", stream.clone_dtoh(&y)?);

    #[cfg(wrong_type)]
    unsafe {
        kernels.saxpy.launch(&stream, config, (3, 2.0, &indices, &mut y))?
    };
    #[cfg(swapped)]
    unsafe {
        kernels.saxpy.launch(&stream, config, (&x, 2.0, 3, &mut y))?
    };
    #[cfg(wrong_count)]
    unsafe {
        kernels.saxpy.launch(&stream, config, (3, 2.0, &x))?
    };
    #[cfg(shared_view)]
    unsafe {
        kernels.saxpy.launch(&stream, config, (3, 2.0, &x, &y))?
    };
    #[cfg(same_buffer)]
    unsafe {
        kernels.saxpy.launch(&stream, config, (3, 2.0, &y, &mut y))?
    };
    Ok(())
}
