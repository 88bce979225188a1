#include <hip/hip_runtime.h>

#include <cassert>

extern "C" __global__ void asserts_in_hip(const int* in, int* out, int zero) {
  assert(blockIdx.x != 1 || threadIdx.x != 5 || zero); // asserts_in_hip
}

extern "C" __global__ void aborts_in_hip(const int* in, int* out, int zero) {
  if (blockIdx.x == 1 && threadIdx.x == 5) abort(); // aborts_in_hip
}
