//! Takes the place of candle-kernels' build script.

use hipshim_build::Build;

const MODULES: &str = "affine binary cast conv fill indexing quantized reduce sort ternary unary";

fn main() -> std::io::Result<()> {
    let mut build = Build::new();
    build
        .flags(["--expt-relaxed-constexpr", "-std=c++17", "-O3", "-Xcompiler", "-fPIC"])
        .bindings(false)
        .checked(false);
    build.clone().files(MODULES.split(' ').map(|name| format!("src/{name}.cu"))).compile("modules");
    build
        .dir("src/moe")
        .dir("src/mmq_gguf")
        .file("src/mmvq_gguf.cu")
        .host_code(true)
        .compile("launchers");

    let module =
        |name: &str| format!("pub const {}: &hipshim::Image = &IMAGE;\n", name.to_uppercase());
    let text = format!(
        "hipshim::include_kernels!(\"modules\");\n{}",
        String::from_iter(MODULES.split(' ').map(module))
    );
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/ptx.rs", text)
}
