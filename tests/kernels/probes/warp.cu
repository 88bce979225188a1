#include "probe.h"

constexpr unsigned ALL = ~0u;

template <class T> __device__ void shuffles(Row*& rows) {
  const T value = as<T>(noise(0));
  EXACT(__shfl_sync(ALL, value, 3))
  EXACT(__shfl_up_sync(ALL, value, 2))
  EXACT(__shfl_down_sync(ALL, value, 2))
  EXACT(__shfl_xor_sync(ALL, value, 4))
}

PROBE(shuffle) {
  const unsigned lane = threadIdx.x % 32, v = noise(0);
  const int any = noise(1) % 100 - 20, width = 1 << (blockIdx.x * 4 + threadIdx.x / 32) % 6;
  EXACT(__shfl_xor_sync(ALL, lane, 1))
  EXACT(__shfl_xor_sync(ALL, lane, 1, 32))
  EXACT(__shfl_xor_sync(ALL, v, 2))
  EXACT(__shfl_xor_sync(ALL, v, 8))
  EXACT(__shfl_xor_sync(ALL, v, 16))
  EXACT(__shfl_xor_sync(ALL, v, 21))
  EXACT(__shfl_xor_sync(ALL, v, 8, 8))
  EXACT(__shfl_xor_sync(ALL, v, 4, 16))
  EXACT(__shfl_xor_sync(ALL, v, 33))
  EXACT(__shfl_sync(ALL, v, 0))
  EXACT(__shfl_sync(ALL, v, 35))
  EXACT(__shfl_sync(ALL, v, -1))
  EXACT(__shfl_sync(ALL, v, 5, 4))
  EXACT(__shfl_up_sync(ALL, v, 3, 8))
  EXACT(__shfl_down_sync(ALL, v, 5))
  EXACT(__shfl_down_sync(ALL, v, 34))
  EXACT(__shfl_sync(ALL, v, any, width))
  EXACT(__shfl_up_sync(ALL, v, any, width))
  EXACT(__shfl_down_sync(ALL, v, any, width))
  EXACT(__shfl_xor_sync(ALL, v, any, width))
  EXACT(lane < 12 ? __shfl_sync(0xfff, v, 11 - lane) : 0)
  EXACT(lane % 2 ? __shfl_xor_sync(0xaaaaaaaa, v, 2) : __shfl_xor_sync(0x55555555, v + 1, 4))
  EXACT(__shfl_sync(ALL, short(v), 7))
  shuffles<int>(rows);
  shuffles<unsigned>(rows);
  shuffles<long>(rows);
  shuffles<unsigned long>(rows);
  shuffles<long long>(rows);
  shuffles<unsigned long long>(rows);
  shuffles<float>(rows);
  shuffles<double>(rows);
  shuffles<__half>(rows);
  shuffles<__half2>(rows);
  shuffles<__nv_bfloat16>(rows);
  shuffles<__nv_bfloat162>(rows);
}

PROBE(vote) {
  const unsigned lane = threadIdx.x % 32, v = noise(0), few = v % 5,
                 half = lane < 16 ? 0xffff : 0xffff0000;
  const unsigned peers = __match_any_sync(ALL, few);
  int are_alike;
  EXACT(__ballot_sync(ALL, v & 1))
  EXACT(__any_sync(ALL, thread() == 40))
  EXACT(__all_sync(ALL, thread() != 70))
  EXACT(__uni_sync(ALL, thread() > 100))
  EXACT(__ballot_sync(half, v & 2))
  EXACT(__ballot_sync(peers, v & 4))
  EXACT(lane % 3 ? 0 : __all_sync(0x49249249, lane % 3 == 0))
  EXACT((__syncwarp(), __activemask()))
  EXACT(__match_any_sync(ALL, few))
  EXACT(__match_any_sync(half, few * .5f))
  EXACT(__match_any_sync(ALL, uint64_t(few) << 40))
  EXACT(__match_any_sync(ALL, few - 2.))
  EXACT(__match_all_sync(ALL, thread() / 48, &are_alike))
  EXACT(are_alike)
  EXACT(__match_all_sync(half, long(thread() / 24), &are_alike))
  EXACT(are_alike)
  EXACT(__reduce_add_sync(ALL, v))
  EXACT(__reduce_add_sync(peers, int(v)))
  EXACT(__reduce_min_sync(ALL, v))
  EXACT(__reduce_min_sync(half, int(v)))
  EXACT(__reduce_max_sync(peers, v))
  EXACT(__reduce_max_sync(ALL, int(v)))
  EXACT(__reduce_and_sync(peers, v))
  EXACT(__reduce_or_sync(peers, v))
  EXACT(__reduce_xor_sync(ALL, v))
  EXACT(__syncthreads_count(v & 4))
  EXACT(__syncthreads_and(thread() != 200))
  EXACT(__syncthreads_or(thread() == 200))
  EXACT((__syncthreads(), __threadfence_block(), __threadfence(), __threadfence_system(),
         __nanosleep(100), v))
}
