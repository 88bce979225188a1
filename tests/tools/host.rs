//! The narrow float types in host code, where they are software.

use crate::{Project, repository, succeed};
use hipshim::{bf16, f16};
use hipshim_build::Hipcc;
use std::process::Command;

const PROGRAM: &str = r#"
#include <cuda_fp8.h>
int main() {
  for (unsigned i = 0; i < 65536; ++i) {
    const float x = hipshim::detail::bit_cast<float>(i * 0x10000 + i % 16 * 0x1000);
    if (x != x) continue;
    const __half half = x;
    printf("%x %x %x\n", __half_as_ushort(half), __bfloat16_as_ushort(x), __half_as_ushort(half * __half(3)));
  }
  printf("%d %d %x %g\n", __half2int_rn(2.75), __half2int_rd(-2.75), __nv_fp8_e4m3(448.f).__x, float(__nv_fp8_e5m2(.3)));
}
"#;

#[test]
fn halves_round_as_the_half_crate_does() {
    let (project, device) = (Project::new(), repository().join("device"));
    let mut clang = Command::new(Hipcc::find().unwrap().clang());
    clang.current_dir(project.path("")).args([
        "-x",
        "hip",
        "--offload-arch=gfx90a",
        "--cuda-host-only",
        "-nogpuinc",
        "-nogpulib",
        "-std=c++17",
        "-c",
    ]);
    clang
        .arg("-I")
        .arg(device.join("include"))
        .arg("-I")
        .arg(device.join("cuda"))
        .args(["-include", "hipshim/cuda/prelude.h"]);
    succeed(clang.arg(project.write("main.cu", PROGRAM)));
    succeed(
        Command::new("c++").current_dir(project.path("")).args(["main.o", "-no-pie", "-o", "main"]),
    );

    let floats = (0..65536u32)
        .map(|it| f32::from_bits(it * 0x10000 + it % 16 * 0x1000))
        .filter(|it| !it.is_nan());
    let line = |it: f32| {
        let (half, bfloat) = (f16::from_f32(it), bf16::from_f32(it));
        format!(
            "{:x} {:x} {:x}\n",
            half.to_bits(),
            bfloat.to_bits(),
            (half * f16::from_f32(3.)).to_bits()
        )
    };
    assert!(
        succeed(&mut Command::new(project.path("main")))
            == floats.map(line).collect::<String>() + "3 -3 7e 0.3125\n"
    );
}
