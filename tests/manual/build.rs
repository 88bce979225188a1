//! Compiles the kernels of the examples.

fn main() {
    hipshim_build::Build::new().file("kernels.cu").host_code(true).compile("kernels");
    // An example does not name this crate, so it would not get its libraries.
    println!("cargo::rustc-link-arg=-lhipshim-kernels\ncargo::rustc-link-arg=-lstdc++");
}
