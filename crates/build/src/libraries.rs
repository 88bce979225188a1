//! The headers that lead Thrust and CUB's device-wide algorithms to ROCm's ports of them.

use crate::{Result, files};
use std::path::Path;

/// What those ports include of HIP.
const HIP_HEADERS: [&str; 7] = [
    "hip_runtime",
    "hip_runtime_api",
    "hip_fp16",
    "hip_bfloat16",
    "hip_vector_types",
    "amd_detail/host_defines",
    "amd_detail/amd_hip_runtime",
];

fn stand_in(name: &str) -> String {
    if name.starts_with("cub/") {
        return "#include <hipshim/cub/device.h>\n".into();
    }
    // rocThrust has NVIDIA's system too, which does not build.
    let include = match name.strip_prefix("thrust/system/cuda/") {
        Some(rest) => format!("#include <thrust/system/hip/{rest}>"),
        None => format!("#include_next <{name}>"),
    };
    let step = |header| format!("#include <hipshim/rocm_libraries/{header}.h>\n");
    format!(
        "#pragma clang system_header\n{}{}{include}\n{}",
        step("thrust"),
        step("enter"),
        step("leave")
    )
}

/// Writes one header in `folder` for each of these that a source includes.
pub fn write_stand_ins<'a>(
    folder: &Path,
    names: impl IntoIterator<Item = &'a String>,
) -> Result<()> {
    for name in HIP_HEADERS {
        files::write(
            &folder.join(format!("hip/{name}.h")),
            "#include <hipshim/rocm_libraries/names.h>\n",
        )?;
    }
    names.into_iter().try_for_each(|name| files::write(&folder.join(name), stand_in(name)))
}
