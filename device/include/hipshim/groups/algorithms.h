// Reductions and scans of a tile or a coalesced group.
#pragma once
#include "block_groups.h"

namespace cooperative_groups {

#define HIPSHIM_OPERATOR(name, result) \
  template <class T> struct name { \
    __device__ T operator()(T a, T b) const { return result; } \
  };
HIPSHIM_OPERATOR(plus, a + b)
HIPSHIM_OPERATOR(less, b < a ? b : a)
HIPSHIM_OPERATOR(greater, a < b ? b : a)
HIPSHIM_OPERATOR(bit_and, a& b)
HIPSHIM_OPERATOR(bit_or, a | b)
HIPSHIM_OPERATOR(bit_xor, a ^ b)
#undef HIPSHIM_OPERATOR

template <class Group, class T, class Operator = plus<T>>
__device__ T inclusive_scan(const Group& group, T value, Operator combine = {}) {
#pragma unroll
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    if (distance >= group.num_threads()) break;
    const T earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(value, earlier);
  }
  return value;
}

template <unsigned Size, class Parent, class T, class Operator = plus<T>>
__device__ T inclusive_scan(const thread_block_tile<Size, Parent, true>& tile, T value,
                            Operator combine = {}) {
  const thread_block_tile<32> warp(0, 1);
  value = inclusive_scan(warp, value, combine);
  const T totals = inclusive_scan(tile.warps(), tile.exchange(value, 31), combine);
  const T earlier = warp.shfl(totals, tile.thread_rank() / 32 - 1);
  return tile.thread_rank() < 32 ? value : combine(value, earlier);
}

template <unsigned Size, class Parent, class T, class Operator = plus<T>>
__device__ T exclusive_scan(const thread_block_tile<Size, Parent, true>& tile, T value,
                            Operator combine = {}) {
  const thread_block_tile<32> warp(0, 1);
  value = inclusive_scan(tile, value, combine);
  const T neighbour = warp.shfl_up(value, 1),
          last = warp.shfl(tile.exchange(value, 31), tile.thread_rank() / 32 - 1);
  return tile.thread_rank() == 0 ? T{} : warp.thread_rank() == 0 ? last : neighbour;
}

template <class Group, class T, class Operator = plus<T>>
__device__ T exclusive_scan(const Group& group, T value, Operator combine = {}) {
  const T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? T{} : earlier;
}

/// The same order of operations as NVIDIA's, and so the same rounding.
template <unsigned Size, class Parent, class T, class Operator>
__device__ T reduce(const thread_block_tile<Size, Parent, false>& tile, T value, Operator combine) {
#pragma unroll
  for (unsigned bits = Size / 2; bits > 0; bits /= 2)
    value = combine(value, tile.shfl_xor(value, bits));
  return value;
}

template <unsigned Size, class Parent, class T, class Operator>
__device__ T reduce(const thread_block_tile<Size, Parent, true>& tile, T value, Operator combine) {
  value = reduce(thread_block_tile<32>(0, 1), value, combine);
  return reduce(tile.warps(), tile.exchange(value, 0), combine);
}

template <class T, class Operator>
__device__ T reduce(const coalesced_group& group, T value, Operator combine) {
  if (group.num_threads() == 32) return reduce(thread_block_tile<32>(0, 1), value, combine);
  return group.shfl(inclusive_scan(group, value, combine), group.num_threads() - 1);
}

} // namespace cooperative_groups
