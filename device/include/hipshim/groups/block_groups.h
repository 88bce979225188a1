// The block and the grid.
#pragma once
#include "large_tiles.h"
#include <hipshim/grid_barrier.h>

namespace cooperative_groups {

class thread_block : public thread_group {
public:
  struct arrival_token {};

  __device__ thread_block() : thread_group(0) {}

  static __device__ void sync() { __syncthreads(); }
  static __device__ arrival_token barrier_arrive() { return {}; }
  static __device__ void barrier_wait(arrival_token&&) { sync(); }
  static __device__ unsigned thread_rank() { return thread_group(0).thread_rank(); }
  static __device__ unsigned num_threads() { return thread_group(0).num_threads(); }
  static __device__ unsigned size() { return num_threads(); }
  static __device__ dim3 group_index() { return blockIdx; }
  static __device__ dim3 thread_index() { return threadIdx; }
  static __device__ dim3 dim_threads() { return blockDim; }
  static __device__ dim3 group_dim() { return blockDim; }
};

class grid_group {
  using Count = unsigned long long;

public:
  struct arrival_token {};

  static __device__ bool is_valid() { return true; }
  static __device__ void sync() { hipshim::sync_grid(); }
  static __device__ arrival_token barrier_arrive() { return {}; }
  static __device__ void barrier_wait(arrival_token&&) { sync(); }
  static __device__ Count block_rank() {
    return (Count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static __device__ Count num_blocks() { return Count(gridDim.x) * gridDim.y * gridDim.z; }
  static __device__ Count thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static __device__ Count num_threads() { return num_blocks() * thread_block::size(); }
  static __device__ Count size() { return num_threads(); }
  static __device__ dim3 block_index() { return blockIdx; }
  static __device__ dim3 dim_blocks() { return gridDim; }
  static __device__ dim3 group_dim() { return gridDim; }
  static __device__ dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static __device__ dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
};

__device__ inline thread_block this_thread_block() { return {}; }
template <unsigned Threads> __device__ thread_block this_thread_block(block_tile_memory<Threads>&) {
  return {};
}
__device__ inline grid_group this_grid() { return {}; }

template <class Group> __device__ void sync(const Group& group) { group.sync(); }
template <class Group> __device__ void synchronize(const Group& group) { group.sync(); }
template <class Group> __device__ auto thread_rank(const Group& group) {
  return group.thread_rank();
}
template <class Group> __device__ auto group_size(const Group& group) {
  return group.num_threads();
}

template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(std::forward<Arguments>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__device__ auto invoke_one_broadcast(const Group& group, Function&& function,
                                     Arguments&&... arguments) {
  std::decay_t<decltype(function(std::forward<Arguments>(arguments)...))> result{};
  if (group.thread_rank() == 0) result = function(std::forward<Arguments>(arguments)...);
  return group.shfl(result, 0);
}

} // namespace cooperative_groups
