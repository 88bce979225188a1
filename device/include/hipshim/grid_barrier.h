// A barrier for all threads of a grid, which needs only that all blocks are resident.
#pragma once
#include <hipshim/config.h>
#if HIPSHIM_LANGUAGE_HIP
#include <hip/hip_runtime.h>
#endif

// The barriers passed so far, above the 32 bits that count the blocks at the next one.
extern "C" {
__attribute__((weak)) __device__ unsigned long long hipshim_grid_barrier;
}

namespace hipshim {

/// Waits for every thread of the grid, and makes their writes visible.
__device__ inline void sync_grid() {
  __syncthreads();
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
    const unsigned long long blocks = 1ull * gridDim.x * gridDim.y * gridDim.z;
    __threadfence();
    const unsigned long long before = atomicAdd(&hipshim_grid_barrier, 1ull);
    if (unsigned(before) + 1 == blocks) atomicAdd(&hipshim_grid_barrier, (1ull << 32) - blocks);
#if HIPSHIM_COMPILER_NVCC
    while (*static_cast<volatile unsigned long long*>(&hipshim_grid_barrier) >> 32 ==
           before >> 32) {
    }
#else
    while (__atomic_load_n(&hipshim_grid_barrier, __ATOMIC_RELAXED) >> 32 == before >> 32)
      __builtin_amdgcn_s_sleep(1);
#endif
    __threadfence();
  }
  __syncthreads();
}

} // namespace hipshim
