//! Takes the place of candle-kernels' module loading.

pub mod ffi;

hipshim::include_kernels!("modules");
