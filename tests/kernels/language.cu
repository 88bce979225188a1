#include <cstdio>

#include "language.h"

/// Only the first warp does the second stage.
KERNEL(block_sum) {
  __shared__ unsigned partial[32];
  unsigned sum = in_block();
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (in_block() % 32 == 0) partial[in_block() / 32] = out[in_grid()] = sum;
  __syncthreads();
  if (in_block() >= 32) return;
  sum = in_block() < block_size() / 32 ? partial[in_block()] : 0;
  for (int bits = 16; bits > 0; bits /= 2) sum += __shfl_xor_sync(~0u, sum, bits, 32);
  if (in_block() == 1) out[in_grid()] = sum;
}

/// NVIDIA schedules a warp's threads apart, so each can take a lock in turn.
KERNEL(spin_lock) {
  for (bool is_done = false; !is_done;) {
    if (atomicCAS(out, 0u, 1u) != 0) continue;
    __threadfence();
    static_cast<volatile unsigned*>(out)[1] += in_grid();
    __threadfence();
    is_done = atomicExch(out, 0u);
  }
}
