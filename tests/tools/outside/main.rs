//! A user's program. Each `cfg` adds one wrong launch.

use hipshim::{Device, LaunchConfig};

mod kernels {
    hipshim::include_kernels!("kernels");
}

fn main() -> hipshim::Result<()> {
    let device = Device::best()?;
    let (kernels, stream) = (kernels::Kernels::load(&device)?, device.default_stream());
    let (input, mut output) = (stream.clone_htod(&[1f32, 2., 3.])?, stream.alloc_zeros::<f32>(3)?);
    let config = LaunchConfig::for_num_elems(3);
    unsafe {
        kernels.sin_kernel.launch(&stream, config, (&mut output, &input, 3))?;
        #[cfg(wrong_type)]
        kernels.sin_kernel.launch(&stream, config, (&mut output, &stream.clone_htod(&[1f64])?, 3))?;
        #[cfg(swapped)]
        kernels.sin_kernel.launch(&stream, config, (&mut output, 3, &input))?;
        #[cfg(wrong_count)]
        kernels.sin_kernel.launch(&stream, config, (&mut output, &input))?;
        #[cfg(shared_view)]
        kernels.sin_kernel.launch(&stream, config, (&output, &input, 3))?;
        #[cfg(same_buffer)]
        kernels.sin_kernel.launch(&stream, config, (&mut output, &output, 3))?;
    }
    println!("{:.4?}", stream.clone_dtoh(&output)?);
    Ok(())
}
