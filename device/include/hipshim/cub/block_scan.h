// CUB's block scans. Every algorithm scans each warp, then adds the earlier warps in order.
#pragma once
#include "warp.h"

namespace cub {

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

template <class T, int Width, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Height = 1, int Depth = 1,
          int = 0>
class BlockScan {
  static constexpr int THREADS = Width * Height * Depth, WARPS = (THREADS + 31) / 32;

public:
  /// Each warp's total, then the block's prefix.
  struct TempStorage : Uninitialized<T[WARPS + 1]> {};

private:
  TempStorage& storage;

  static __device__ TempStorage& own_storage() {
    __shared__ TempStorage shared;
    return shared;
  }

  /// What comes before a thread's first item. The block's first thread may have nothing there.
  struct Prefix {
    T value;
    bool exists;

    template <class Operator> __device__ void prepend(const T& earlier, Operator combine) {
      value = exists ? combine(earlier, value) : earlier, exists = true;
    }
  };

  template <class Operator> __device__ Prefix scan(T value, Operator combine, T& total) {
    const int thread = RowMajorTid(Width, Height, Depth);
    typename WarpScan<T>::TempStorage none;
    Prefix prefix{value, thread % 32 != 0};
    WarpScan<T>(none).Scan(value, value, prefix.value, combine);
    if (thread % 32 == 31 || thread == THREADS - 1) storage.Alias()[thread / 32] = value;
    __syncthreads();
    total = storage.Alias()[0];
#pragma unroll
    for (int warp = 1; warp < WARPS; ++warp) {
      if (warp == thread / 32) prefix.prepend(total, combine);
      total = combine(total, storage.Alias()[warp]);
    }
    return prefix;
  }

  /// The first warp asks `callback` for the block's prefix, and its first lane's answer counts.
  template <class Operator, class Callback>
  __device__ Prefix scan(T value, Operator combine, Callback& callback) {
    const int thread = RowMajorTid(Width, Height, Depth);
    Prefix prefix = scan(value, combine, value);
    if (thread < 32) value = callback(value);
    if (thread == 0) storage.Alias()[WARPS] = value;
    __syncthreads();
    prefix.prepend(storage.Alias()[WARPS], combine);
    return prefix;
  }

  template <class Operator> __device__ Prefix scan(T value, Operator combine) {
    return scan(value, combine, value);
  }

  /// `last` is nothing, the place for the block's total, or a callback.
  template <bool IsInclusive, int Count, class Operator, class... Last>
  __device__ void run(T (&items)[Count], T (&results)[Count], const T* initial, Operator combine,
                      Last&... last) {
    Prefix prefix = scan(detail::combine_items(items, combine), combine, last...);
    if (initial) prefix.prepend(*initial, combine);
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const T inclusive = prefix.exists ? combine(prefix.value, items[i]) : items[i];
      results[i] = IsInclusive ? inclusive : prefix.value;
      prefix = {inclusive, true};
    }
  }

  template <bool IsInclusive, class... Rest>
  __device__ void run(T value, T& result, const T* initial, Rest&&... rest) {
    T items[] = {value};
    run<IsInclusive>(items, items, initial, rest...);
    result = items[0];
  }

  /// The arguments may start with an initial value.
  template <bool IsInclusive, class Input, class Output, class First, class... Rest>
  __device__ void choose(Input& input, Output& output, First& first, Rest&... rest) {
    if constexpr (!::std::is_same<const First, const T>::value &&
                  !::std::is_arithmetic<First>::value) {
      run<IsInclusive>(input, output, nullptr, first, rest...);
    } else {
      const T initial = first;
      run<IsInclusive>(input, output, &initial, rest...);
    }
  }

public:
  __device__ BlockScan(TempStorage& storage = own_storage()) : storage(storage) {}

  template <class Input, class Output, class... Rest>
  __device__ void InclusiveScan(Input&& input, Output& output, Rest&&... rest) {
    choose<true>(input, output, rest...);
  }
  template <class Input, class Output, class... Rest>
  __device__ void ExclusiveScan(Input&& input, Output& output, Rest&&... rest) {
    choose<false>(input, output, rest...);
  }
  template <class Input, class Output, class... Last>
  __device__ void InclusiveSum(Input&& input, Output& output, Last&... last) {
    InclusiveScan(input, output, cub::Sum(), last...);
  }
  template <class Input, class Output, class... Last>
  __device__ void ExclusiveSum(Input&& input, Output& output, Last&... last) {
    if constexpr ((::std::is_same<Last, T>::value && ...))
      ExclusiveScan(input, output, T{}, cub::Sum(), last...);
    else
      ExclusiveScan(input, output, cub::Sum(), last...);
  }
};

} // namespace cub
