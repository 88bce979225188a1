//! Compiles the kernels.

fn main() {
    hipshim_build::Build::new().file("src/warp.cu").compile("warp");
}
