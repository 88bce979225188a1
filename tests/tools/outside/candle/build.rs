//! Takes the place of candle-kernels' build script.

use hipshim_build::Build;

fn main() {
    let mut build = Build::new();
    build
        .flags(["--expt-relaxed-constexpr", "-std=c++17", "-O3", "-Xcompiler", "-fPIC"])
        .bindings(false)
        .checked(false);
    let sources = |variable| {
        std::env::var(variable)
            .unwrap()
            .split_whitespace()
            .map(|name| format!("src/{name}.cu"))
            .collect::<Vec<_>>()
    };
    println!(
        "cargo::rerun-if-env-changed=CANDLE_MODULES\ncargo::rerun-if-env-changed=CANDLE_LAUNCHERS"
    );
    build.clone().files(sources("CANDLE_MODULES")).compile("modules");
    build.files(sources("CANDLE_LAUNCHERS")).host_code(true).compile("launchers");
}
