// In a build for NVIDIA alone, host code has NVIDIA's runtime. This lets Rust see its errors.
#pragma once

extern "C" __attribute__((weak)) void hipshim_use_nvidias_runtime(cudaError_t (*take_last_error)());

__attribute__((constructor)) static void hipshim_announce_runtime() {
  if (hipshim_use_nvidias_runtime) hipshim_use_nvidias_runtime(cudaGetLastError);
}
