#include "probe.h"

/// The thread's word of a row that is not yet written, as global memory to work in.
template <class T> __device__ T* cell(Row* rows, T value) {
  T* const place = reinterpret_cast<T*>(rows[2].values + thread());
  *place = value;
  return place;
}

// Each gives two rows: what the function returned, and what it left.
#define UPDATE(name, ...) \
  { \
    T* const at = cell(rows, a); \
    EXACT(name(at, __VA_ARGS__)) \
    EXACT(*at) \
    *at = T(); \
  }
#define SCOPES(name, ...) \
  UPDATE(name, __VA_ARGS__) \
  UPDATE(name##_block, __VA_ARGS__) \
  UPDATE(name##_system, __VA_ARGS__)
#define WITH(Type, input, rows) \
  { \
    using T = Type; \
    const T a = input<T>(0), b = input<T>(1); \
    rows \
  }
#define ORDER \
  SCOPES(atomicMin, b) \
  SCOPES(atomicMax, b)
#define INTEGER \
  ORDER \
  SCOPES(atomicAdd, b) \
  SCOPES(atomicExch, b) \
  SCOPES(atomicAnd, b) \
  SCOPES(atomicOr, b) \
  SCOPES(atomicXor, b) \
  SCOPES(atomicCAS, b, T(5))

/// NVIDIA's atomic addition flushes subnormal floats in global memory, but not in shared.
template <class T> __device__ T normal(unsigned operand) {
  return fabs(real<T>(operand)) < T(0x1p-100) ? 0 : real<T>(operand);
}

PROBE(atomics) {
  WITH(int, integer, INTEGER SCOPES(atomicSub, b))
  WITH(unsigned, integer, INTEGER SCOPES(atomicSub, b) SCOPES(atomicInc, b) SCOPES(atomicDec, b))
  WITH(unsigned long long, integer, INTEGER)
  WITH(long long, integer, ORDER)
  WITH(unsigned short, integer, UPDATE(atomicCAS, b, T(5)))
  WITH(float, normal, SCOPES(atomicAdd, b) SCOPES(atomicExch, b))
  WITH(double, real, SCOPES(atomicAdd, b))
  WITH(__half, real, UPDATE(atomicAdd, b))
  WITH(__nv_bfloat16, real, UPDATE(atomicAdd, b))
}

#define HINTED(store, load) \
  { \
    T* const at = cell(rows, T()); \
    EXACT((store(at, value), load(at))) \
    *at = T(); \
  }

template <class T> __device__ void hints(Row*& rows) {
  const T value = as<T>(noise(0));
  HINTED(__stwb, __ldca)
  HINTED(__stcg, __ldcg)
  HINTED(__stcs, __ldcs)
  HINTED(__stwb, __ldlu)
  HINTED(__stwt, __ldcv)
}

__device__ int table[256];
__device__ const int powers[4] = {1, 10, 100, 1000};
__constant__ int constants[2] = {3, 4};

PROBE(memory) {
  hints<char>(rows);
  hints<unsigned short>(rows);
  hints<int>(rows);
  hints<long long>(rows);
  hints<float>(rows);
  hints<double>(rows);
  hints<char4>(rows);
  hints<short2>(rows);
  hints<float2>(rows);
  hints<__half>(rows);
  hints<__nv_bfloat162>(rows);

  __shared__ int shared[128];
  int own[2] = {5, 6};
  int* const places[] = {table + thread(), shared + threadIdx.x, own};
  int* const any = places[noise(1) % 3];
  *any = thread();
  __syncthreads();
  EXACT(__isGlobal(any))
  EXACT(__isShared(any))
  EXACT(__isLocal(any))
  EXACT(__ldg(powers + thread() % 4))
  EXACT(__cvta_generic_to_shared(shared + threadIdx.x) - __cvta_generic_to_shared(shared))
  EXACT(__cvta_shared_to_generic(__cvta_generic_to_shared(shared)) == shared)
  EXACT(__cvta_global_to_generic(__cvta_generic_to_global(table)) == table)
  EXACT(*static_cast<int*>(__cvta_local_to_generic(__cvta_generic_to_local(own + 1))))
  EXACT(*static_cast<int*>(__cvta_constant_to_generic(__cvta_generic_to_constant(constants + 1))))
}
