#include "probe.h"
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cub/warp/warp_store.cuh>

// Each row has storage of its own. CUB defines some results only where `is_defined`.
#define WITH(Collective, is_defined, result, ...) \
  { \
    __shared__ typename Collective::TempStorage storage[128]; \
    Collective it(storage[Collective##_SLOT]); \
    const auto value = (__VA_ARGS__, result); \
    record(rows++, #__VA_ARGS__, 0, 0, is_defined ? value : 0); \
  }

struct Larger {
  __device__ unsigned operator()(unsigned a, unsigned b) const { return max(a, b); }
};

struct RunningPrefix {
  unsigned total;
  __device__ unsigned operator()(unsigned added) { return (total += added) - added; }
};

template <int Lanes> __device__ void warps(Row*& rows) {
  using Reduce = cub::WarpReduce<float, Lanes>;
  using Scan = cub::WarpScan<unsigned, Lanes>;
  const unsigned Reduce_SLOT = threadIdx.x / Lanes, Scan_SLOT = Reduce_SLOT, v = noise(0);
  const bool is_first = threadIdx.x % Lanes == 0, is_head = is_first || v % 5 == 0;
  const float x = between(-9, 9) / 7;
  float sum;
  unsigned out, total;
  WITH(Reduce, is_first, sum, sum = it.Sum(x))
  WITH(Reduce, is_first, sum, sum = it.Sum(x, 5))
  WITH(Reduce, is_first, sum, sum = it.Reduce(x, [](float a, float b) { return fminf(a, b); }))
  WITH(Reduce, is_head, sum, sum = it.HeadSegmentedSum(x, is_head))
  WITH(Reduce, is_first, sum, sum = it.TailSegmentedSum(x, v % 5 == 0))
  WITH(Scan, true, out, it.InclusiveSum(v, out))
  WITH(Scan, true, out ^ total, it.ExclusiveSum(v, out, total))
  WITH(Scan, true, out ^ total, it.InclusiveScan(v, out, Larger(), total))
  WITH(Scan, true, out, it.ExclusiveScan(v, out, 1u << 31, Larger()))
  WITH(Scan, true, out + total, it.Scan(v, out, total, 1u << 30, Larger()))
  WITH(Scan, true, out, out = it.Broadcast(v, 3))
}

#undef WITH
#define WITH(Collective, is_defined, result, ...) \
  { \
    __shared__ typename Collective::TempStorage storage; \
    Collective it(storage); \
    const auto value = (__VA_ARGS__, result); \
    record(rows++, #__VA_ARGS__, 0, 0, is_defined ? value : 0); \
    __syncthreads(); \
  }

template <cub::BlockLoadAlgorithm load, cub::BlockStoreAlgorithm store>
__device__ void transfers(Row*& rows, const unsigned* from) {
  using Load = cub::BlockLoad<unsigned, 128, 2, load>;
  using Store = cub::BlockStore<unsigned, 128, 2, store>;
  __shared__ unsigned to[256];
  unsigned items[2];
  WITH(Load, true, items[0] - 3 * items[1], it.Load(from, items))
  WITH(Store, true, (__syncthreads(), to[threadIdx.x]), it.Store(to, items))
  WITH(Load, true, items[0] - 3 * items[1], it.Load(from + 2, items, 151, 7u))
  WITH(Store, true, (__syncthreads(), to[threadIdx.x]), it.Store(to, items, 77))
}

PROBE(collectives) {
  EXACT(noise(0))
  const unsigned* const from =
      reinterpret_cast<const unsigned*>(rows[-1].values + blockIdx.x * 128);
  warps<32>(rows);
  warps<8>(rows);

  using Reduce = cub::BlockReduce<float, 128>;
  using Scan = cub::BlockScan<unsigned, 128>;
  const unsigned v = noise(0);
  const bool is_first = threadIdx.x == 0;
  float sum, pair[] = {between(-9, 9) / 7, 1 / float(v | 1)};
  unsigned out, total, items[] = {v, v / 3, v * 5}, results[3];
  RunningPrefix prefix{100};
  WITH(Reduce, is_first, sum, sum = it.Sum(pair[0]))
  WITH(Reduce, is_first, sum, sum = it.Sum(pair[0], 70))
  WITH(Reduce, is_first, sum, sum = it.Sum(pair))
  WITH(Reduce, is_first, sum,
       sum = it.Reduce(pair[0], [](float a, float b) { return fmaxf(a, b); }))
  WITH(Scan, true, out, it.InclusiveSum(v, out))
  WITH(Scan, true, out, it.ExclusiveSum(v, out))
  WITH(Scan, true, out ^ total, it.ExclusiveSum(v, out, total))
  WITH(Scan, true, out, it.ExclusiveSum(v, out, prefix))
  WITH(Scan, true, out, it.InclusiveSum(v, out, prefix))
  WITH(Scan, true, out ^ total, it.ExclusiveScan(v, out, 1u << 31, Larger(), total))
  WITH(Scan, true, results[0] ^ results[2], it.InclusiveScan(items, results, Larger()))
  WITH(Scan, true, items[0] ^ items[2] ^ total, it.ExclusiveSum(items, items, total))

  transfers<cub::BLOCK_LOAD_DIRECT, cub::BLOCK_STORE_STRIPED>(rows, from);
  transfers<cub::BLOCK_LOAD_STRIPED, cub::BLOCK_STORE_TRANSPOSE>(rows, from);
  transfers<cub::BLOCK_LOAD_WARP_TRANSPOSE, cub::BLOCK_STORE_VECTORIZE>(rows, from);
  using Load = cub::WarpLoad<unsigned, 3, cub::WARP_LOAD_STRIPED, 16>;
  using Store = cub::WarpStore<unsigned, 3, cub::WARP_STORE_DIRECT, 16>;
  __shared__ unsigned to[3 * 128];
  WITH(Load, true, items[0] ^ items[2], it.Load(from + threadIdx.x / 16 * 8, items))
  WITH(Store, true, (__syncthreads(), to[threadIdx.x]), it.Store(to + threadIdx.x / 16 * 48, items))
}
