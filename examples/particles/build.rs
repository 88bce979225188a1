//! Compiles the kernels.

fn main() {
    hipshim_build::Build::new().file("src/particles.cu").compile("particles");
}
