// CUB's block reduction. Every algorithm reduces each warp, then the warps in order.
#pragma once
#include "warp.h"

namespace cub {

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS,
  BLOCK_REDUCE_WARP_REDUCTIONS_NONDETERMINISTIC,
};

template <class T, int Width, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Height = 1,
          int Depth = 1, int = 0>
class BlockReduce {
  static constexpr int THREADS = Width * Height * Depth, WARPS = (THREADS + 31) / 32;

public:
  struct TempStorage : Uninitialized<T[WARPS]> {};

private:
  TempStorage& storage;

  static __device__ TempStorage& own_storage() {
    __shared__ TempStorage shared;
    return shared;
  }

public:
  __device__ BlockReduce(TempStorage& storage = own_storage()) : storage(storage) {}

  /// Only the first thread's result counts.
  template <class Operator> __device__ T Reduce(T value, Operator combine, int valid = THREADS) {
    const int thread = RowMajorTid(Width, Height, Depth);
    typename WarpReduce<T>::TempStorage none;
    valid = min(valid, THREADS);
    value = WarpReduce<T>(none).Reduce(value, combine, valid - thread / 32 * 32);
    if (thread % 32 == 0) storage.Alias()[thread / 32] = value;
    __syncthreads();
    if (thread == 0)
      for (int warp = 1; warp * 32 < valid; ++warp) value = combine(value, storage.Alias()[warp]);
    return value;
  }

  template <int Count, class Operator> __device__ T Reduce(T (&items)[Count], Operator combine) {
    return Reduce(detail::combine_items(items, combine), combine);
  }
  __device__ T Sum(T value, int valid = THREADS) { return Reduce(value, cub::Sum(), valid); }
  template <int Count> __device__ T Sum(T (&items)[Count]) { return Reduce(items, cub::Sum()); }
};

} // namespace cub
