#include <hip/hip_runtime.h>

#include "language.h"

/// HIP's warps are the hardware's waves.
KERNEL(native_wave) {
  unsigned sum = in_block();
  for (int bits = warpSize / 2; bits > 0; bits /= 2) sum += __shfl_xor(sum, bits);
  out[in_grid()] = sum << 16 | __popcll(__ballot(in_block() % 2)) << 8 | HIPSHIM_WAVE_SIZE;
}

KERNEL(amd_assembly) {
  unsigned copy;
  asm("v_mov_b32 %0, %1" : "=v"(copy) : "v"(in_block()));
  out[in_grid()] = copy;
}
