#include "probe.h"

// What a project defines for older GPUs must compile beside hipshim's own, and be what it calls.
#if !defined(__NVCC__)
__device__ double atomicAdd(double*, double) { return 1; }
__device__ __half __hmax_nan(__half, __half) { return 2; }
__device__ __nv_bfloat16 atomicAdd(__nv_bfloat16*, __nv_bfloat16) { return 3; }
__device__ int __dp4a(int, int, int) { return 4; }
#define OWN(expected, call) float(call)
#else
#define OWN(expected, call) float(expected)
#endif

// CUDA has no such overloads.
__device__ __half atomicMax(__half*, __half) { return 5; }
__device__ float2 max(float2 a, float2) { return a; }

PROBE(polyfills) {
  EXACT(OWN(1, atomicAdd(static_cast<double*>(nullptr), 0.)))
  EXACT(OWN(2, __hmax_nan(__half(), __half())))
  EXACT(OWN(3, atomicAdd(static_cast<__nv_bfloat16*>(nullptr), __nv_bfloat16())))
  EXACT(OWN(4, __dp4a(0, 0, 0)))
  EXACT(atomicMax(static_cast<__half*>(nullptr), __half()))
  EXACT(max(float2{6, 7}, float2{8, 9}))
}
