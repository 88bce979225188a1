//! Compiles the kernels of the examples.

fn main() {
    hipshim_build::Build::new().file("kernels.cu").host_code(true).compile("kernels");
}
