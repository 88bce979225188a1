// Barriers with a thread count. They have a file of their own, since they change all its kernels.
#include "ptx.h"

PROBE(ptx_barriers) {
  __shared__ unsigned box[128];
  const unsigned half = threadIdx.x / 64;

  // Each half of the block meets alone, and the second more often.
  unsigned sum = 0;
  for (unsigned round = 0; round < 3 + 4 * half; ++round) {
    box[threadIdx.x] = noise(0) + round;
    asm volatile("bar.sync %0, 64;" ::"r"(1 + half) : "memory");
    sum += box[threadIdx.x ^ 37];
    asm volatile("barrier.sync.aligned %0, %1;" ::"r"(1 + half), "n"(64) : "memory");
  }
  EXACT(sum)
  __syncthreads();

  // The second half hands values to the first.
  for (unsigned round = 0; round < 4; ++round) {
    if (half) {
      box[threadIdx.x] = noise(1) * round;
      asm volatile("bar.arrive 3, 128; bar.sync 4, 128;" ::: "memory");
    } else {
      asm volatile("bar.sync 3, 128;" ::: "memory");
      sum += box[127 - threadIdx.x];
      asm volatile("barrier.arrive 4, 128;" ::: "memory");
    }
  }
  EXACT(sum)

  PTX("{ .reg .pred p; setp.lt.u32 p, %1, 99; bar.red.popc.u32 %0, %2, 64, p; }", u32,
      "r"(thread()), "r"(5 + half))
  TRUTH("setp.lt.u32 q, %1, 99; bar.red.and.pred p, %2, 64, q;", "r"(thread()), "r"(5 + half))
  TRUTH("setp.lt.u32 q, %1, 99; barrier.red.or.pred p, %2, 64, q;", "r"(thread()), "r"(5 + half))
}
