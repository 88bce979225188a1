// A barrier for all threads of a grid, which needs only that all blocks are resident.
#pragma once
#include <hipshim/config.h>
#if HIPSHIM_LANGUAGE_HIP
#include <hip/hip_runtime.h>
#endif

// How many times a block has arrived. The host clears it before a cooperative launch.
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
    const unsigned long long goal = (atomicAdd(&hipshim_grid_barrier, 1ull) / blocks + 1) * blocks;
#if HIPSHIM_COMPILER_NVCC
    while (*static_cast<volatile unsigned long long*>(&hipshim_grid_barrier) < goal) {
    }
#else
    while (__atomic_load_n(&hipshim_grid_barrier, __ATOMIC_RELAXED) < goal)
      __builtin_amdgcn_s_sleep(1);
#endif
    __threadfence();
  }
  __syncthreads();
}

} // namespace hipshim
