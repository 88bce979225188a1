// Declares a kernel together with its launch shape, which its typed binding then offers alone.
//
//   HIPSHIM_FREE_KERNEL(4, scale, (float* x, unsigned n)) { ... }
//
// A block has `warps` warps: of 32 lanes in a .cu file, and of the target's wave size in a .hip
// file.
#pragma once
#include <hipshim/config.h>
#include <hipshim/grid_barrier.h>

/// At least one thread for each element of a 1D, 2D or 3D extent.
#define HIPSHIM_FREE_KERNEL(warps, name, ...) HIPSHIM_KERNEL_OF(free1, warps, name, __VA_ARGS__)
#define HIPSHIM_FREE_KERNEL_2D(warps, name, ...) HIPSHIM_KERNEL_OF(free2, warps, name, __VA_ARGS__)
#define HIPSHIM_FREE_KERNEL_3D(warps, name, ...) HIPSHIM_KERNEL_OF(free3, warps, name, __VA_ARGS__)
/// No more blocks than the device holds at once. Loop with `hipshim::grid_stride`.
#define HIPSHIM_BOUND_KERNEL(warps, name, ...) HIPSHIM_KERNEL_OF(bound, warps, name, __VA_ARGS__)
/// All blocks resident, so that they can meet at `hipshim::sync_grid`.
#define HIPSHIM_SYNC_KERNEL(warps, name, ...) HIPSHIM_KERNEL_OF(sync, warps, name, __VA_ARGS__)

/// A block of constant memory that the host fills, aligned for any vector.
#define HIPSHIM_STORAGE_SIZE(name, size) \
  __constant__ __attribute__((aligned(16))) unsigned char name[size]

// The marker's name and size tell hipshim-build the shape and the warps. It follows the kernel's
// first declaration, so that a comment above the macro is the kernel's.
#define HIPSHIM_KERNEL_OF(shape, warps, name, ...) \
  extern "C" __global__ void name(HIPSHIM_UNWRAP(__VA_ARGS__)); \
  extern "C" { \
  __device__ __attribute__((used)) char hipshim_##shape##_##name[warps]; \
  } \
  static_assert((warps) * HIPSHIM_WARP_SIZE <= 1024, "a block has at most 1024 threads"); \
  extern "C" \
      __global__ void __launch_bounds__((warps) * (HIPSHIM_WARP_SIZE ? HIPSHIM_WARP_SIZE : 1)) \
          name(HIPSHIM_UNWRAP(__VA_ARGS__))

// Takes the parentheses off a parameter list, if it has them.
#define HIPSHIM_UNWRAP(...) HIPSHIM_EXPAND_AND_DROP(HIPSHIM_MARK __VA_ARGS__)
#define HIPSHIM_MARK(...) HIPSHIM_MARK __VA_ARGS__
#define HIPSHIM_EXPAND_AND_DROP(...) HIPSHIM_DROP(__VA_ARGS__)
#define HIPSHIM_DROP(...) HIPSHIM_DROPPED_##__VA_ARGS__
#define HIPSHIM_DROPPED_HIPSHIM_MARK

namespace hipshim {

/// The thread's place in the grid along x, y and z. It may lie past the extent.
__device__ inline size_t index_x() { return size_t(blockIdx.x) * blockDim.x + threadIdx.x; }
__device__ inline size_t index_y() { return size_t(blockIdx.y) * blockDim.y + threadIdx.y; }
__device__ inline size_t index_z() { return size_t(blockIdx.z) * blockDim.z + threadIdx.z; }

/// `for (size_t i : grid_stride(n))` visits each index below `n` in exactly one thread of a 1D
/// grid.
class grid_stride {
  size_t count;

public:
  struct Position {
    size_t index;
    __device__ size_t operator*() const { return index; }
    __device__ void operator++() { index += size_t(gridDim.x) * blockDim.x; }
    __device__ bool operator!=(Position end) const { return index < end.index; }
  };

  __device__ explicit grid_stride(size_t count) : count(count) {}
  __device__ Position begin() const { return {index_x()}; }
  __device__ Position end() const { return {count}; }
};

} // namespace hipshim
