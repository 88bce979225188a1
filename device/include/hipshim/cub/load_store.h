// CUB's loads and stores. An algorithm chooses only which items a thread gets, and each is direct.
#pragma once
#include "utilities.h"

namespace cub {

enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};
enum WarpLoadAlgorithm {
  WARP_LOAD_DIRECT,
  WARP_LOAD_STRIPED,
  WARP_LOAD_VECTORIZE,
  WARP_LOAD_TRANSPOSE
};
enum WarpStoreAlgorithm {
  WARP_STORE_DIRECT,
  WARP_STORE_STRIPED,
  WARP_STORE_VECTORIZE,
  WARP_STORE_TRANSPOSE
};

namespace detail {

/// A thread's items lie `step` apart from `first` on.
struct Arrangement {
  int first, step;

  template <class Input, class T, int Count>
  __device__ void load(Input from, T (&items)[Count], int valid = INT_MAX) const {
#pragma unroll
    for (int i = 0; i < Count; ++i)
      if (valid == INT_MAX || first + i * step < valid) items[i] = from[first + i * step];
  }

  template <class Input, class T, int Count, class Default>
  __device__ void load(Input from, T (&items)[Count], int valid, Default otherwise) const {
#pragma unroll
    for (T& item : items) item = otherwise;
    load(from, items, valid);
  }

  template <class Output, class T, int Count>
  __device__ void store(Output to, T (&items)[Count], int valid = INT_MAX) const {
#pragma unroll
    for (int i = 0; i < Count; ++i)
      if (valid == INT_MAX || first + i * step < valid) to[first + i * step] = items[i];
  }
};

/// CUB's transposing algorithms have a barrier, on which a caller may rely.
template <int Count, int Algorithm, bool IsBlock, int Width, int Height = 1, int Depth = 1>
class Transfer {
  static __device__ Arrangement arrangement() {
    const int thread = IsBlock ? RowMajorTid(Width, Height, Depth) : LaneId() % Width;
    return Algorithm == BLOCK_LOAD_STRIPED ? Arrangement{thread, Width * Height * Depth}
                                           : Arrangement{thread * Count, 1};
  }

  static __device__ void meet() {
    if (Algorithm >= BLOCK_LOAD_TRANSPOSE)
      IsBlock&& Algorithm == BLOCK_LOAD_TRANSPOSE ? __syncthreads() : __syncwarp();
  }

public:
  struct TempStorage {};

  Transfer() = default;
  __device__ Transfer(TempStorage&) {}

  template <class Input, class T, class... Rest>
  __device__ void Load(Input from, T (&items)[Count], Rest... rest) {
    arrangement().load(from, items, rest...);
    meet();
  }

  template <class Output, class T, class... Rest>
  __device__ void Store(Output to, T (&items)[Count], Rest... rest) {
    meet();
    arrangement().store(to, items, rest...);
  }
};

} // namespace detail

template <class T, int Width, int Count, BlockLoadAlgorithm Algorithm = BLOCK_LOAD_DIRECT,
          int Height = 1, int Depth = 1, int = 0>
using BlockLoad = detail::Transfer<Count, Algorithm, true, Width, Height, Depth>;
template <class T, int Width, int Count, BlockStoreAlgorithm Algorithm = BLOCK_STORE_DIRECT,
          int Height = 1, int Depth = 1, int = 0>
using BlockStore = detail::Transfer<Count, Algorithm, true, Width, Height, Depth>;
template <class T, int Count, WarpLoadAlgorithm Algorithm = WARP_LOAD_DIRECT, int Lanes = 32,
          int = 0>
using WarpLoad = detail::Transfer<Count, Algorithm, false, Lanes>;
template <class T, int Count, WarpStoreAlgorithm Algorithm = WARP_STORE_DIRECT, int Lanes = 32,
          int = 0>
using WarpStore = detail::Transfer<Count, Algorithm, false, Lanes>;

#define HIPSHIM_DIRECT(name, first, step, ...) \
  template <__VA_ARGS__ class Input, class T, int Count, class... Rest> \
  __device__ void LoadDirect##name(int thread, Input from, T(&items)[Count], Rest... rest) { \
    detail::Arrangement{first, step}.load(from, items, rest...); \
  } \
  template <__VA_ARGS__ class Output, class T, int Count, class... Rest> \
  __device__ void StoreDirect##name(int thread, Output to, T(&items)[Count], Rest... rest) { \
    detail::Arrangement{first, step}.store(to, items, rest...); \
  }
HIPSHIM_DIRECT(Blocked, thread* Count, 1, )
HIPSHIM_DIRECT(BlockedVectorized, thread* Count, 1, )
HIPSHIM_DIRECT(Striped, thread, Threads, int Threads, )
HIPSHIM_DIRECT(WarpStriped, thread / 32 * 32 * Count + thread % 32, 32, )
#undef HIPSHIM_DIRECT

} // namespace cub
