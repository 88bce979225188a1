#include <hipshim/config.h>

extern __device__ int offset;
__device__ int transform(int x);

static __device__ int helper(int x) { return x + 1; }

extern "C" __global__ void use_library(int* out) {
  out[threadIdx.x] = transform(helper(threadIdx.x)) + offset;
}

extern "C" __global__ void child(int* out) { *out = HIPSHIM_CDP_VERSION; }

HIPSHIM_RUNTIME_FUNCTION void start_child(int* out) { child<<<1, 1>>>(out); }

extern "C" __global__ void parent(int* out) {
#ifdef CUB_RDC_ENABLED
  start_child(out);
#else
  *out = -HIPSHIM_RELOCATABLE;
#endif
}
