//! Compiles the benchmarks' kernels, with and without checked mode.

fn main() {
    hipshim_build::Build::new().file("kernels/textures.cu").checked(false).compile("textures");
    hipshim_build::Build::new()
        .file("kernels/calls.cu")
        .checked(false)
        .host_code(true)
        .compile("calls");
    for (name, is_checked) in [("plain", false), ("checked", true)] {
        hipshim_build::Build::new().file("kernels/suite.cu").checked(is_checked).compile(name);
    }
}
