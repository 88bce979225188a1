// Montgomery multiplication of 256-bit numbers, with PTX's carry chains and in plain C++.
#include <stdint.h>

constexpr int LIMBS = 8;

struct Number {
  uint32_t limbs[LIMBS];
};

#define CHAINED(name, opcode) \
  __device__ __forceinline__ uint32_t name(uint32_t a, uint32_t b) { \
    asm volatile(opcode ".u32 %0, %0, %1;" : "+r"(a) : "r"(b)); \
    return a; \
  }
#define FUSED(name, opcode) \
  __device__ __forceinline__ uint32_t name(uint32_t a, uint32_t b, uint32_t c) { \
    asm volatile(opcode ".u32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b)); \
    return c; \
  }
CHAINED(addc_cc, "addc.cc")
CHAINED(addc, "addc")
CHAINED(sub_cc, "sub.cc")
CHAINED(subc_cc, "subc.cc")
CHAINED(subc, "subc")
FUSED(mad_lo_cc, "mad.lo.cc")
FUSED(mad_hi_cc, "mad.hi.cc")
FUSED(madc_lo_cc, "madc.lo.cc")
FUSED(madc_hi_cc, "madc.hi.cc")

struct Ptx {
  static __device__ __forceinline__ void add_product(uint32_t* sum, const Number& a, uint32_t b) {
    sum[0] = mad_lo_cc(a.limbs[0], b, sum[0]);
#pragma unroll
    for (int i = 1; i < LIMBS; ++i) sum[i] = madc_lo_cc(a.limbs[i], b, sum[i]);
    sum[LIMBS] = addc_cc(sum[LIMBS], 0);
    sum[LIMBS + 1] = addc(sum[LIMBS + 1], 0);
    sum[1] = mad_hi_cc(a.limbs[0], b, sum[1]);
#pragma unroll
    for (int i = 1; i < LIMBS; ++i) sum[i + 1] = madc_hi_cc(a.limbs[i], b, sum[i + 1]);
    sum[LIMBS + 1] = addc(sum[LIMBS + 1], 0);
  }

  static __device__ __forceinline__ bool borrows(Number& out, const uint32_t* a, const Number& b) {
    out.limbs[0] = sub_cc(a[0], b.limbs[0]);
#pragma unroll
    for (int i = 1; i < LIMBS; ++i) out.limbs[i] = subc_cc(a[i], b.limbs[i]);
    return int(subc(a[LIMBS], 0)) < 0;
  }
};

struct Plain {
  static __device__ __forceinline__ void add_product(uint32_t* sum, const Number& a, uint32_t b) {
    uint64_t wide = 0;
#pragma unroll
    for (int i = 0; i < LIMBS; ++i)
      sum[i] = wide = uint64_t(a.limbs[i]) * b + sum[i] + (wide >> 32);
    sum[LIMBS] = wide = sum[LIMBS] + (wide >> 32);
    sum[LIMBS + 1] += wide >> 32;
  }

  static __device__ __forceinline__ bool borrows(Number& out, const uint32_t* a, const Number& b) {
    int64_t wide = 0;
#pragma unroll
    for (int i = 0; i < LIMBS; ++i) out.limbs[i] = wide = int64_t(a[i]) - b.limbs[i] + (wide >> 32);
    return a[LIMBS] + (wide >> 32) < 0;
  }
};

template <class Steps>
__device__ __forceinline__ Number multiply(Number a, Number b, Number modulus, uint32_t inverse) {
  uint32_t sum[2 * LIMBS + 1] = {};
#pragma unroll LIMBS
  for (int i = 0; i < LIMBS; ++i) {
    Steps::add_product(sum + i, a, b.limbs[i]);
    Steps::add_product(sum + i, modulus, sum[i] * inverse);
  }
  const bool is_reduced = Steps::borrows(a, sum + LIMBS, modulus);
#pragma unroll
  for (int i = 0; i < LIMBS; ++i) a.limbs[i] = is_reduced ? sum[LIMBS + i] : a.limbs[i];
  return a;
}

/// `inverse` is minus the modulus's inverse, to 32 bits.
extern "C" __global__ void with_ptx(Number* a, const Number* b, Number modulus, uint32_t inverse) {
  a[threadIdx.x] = multiply<Ptx>(a[threadIdx.x], b[threadIdx.x], modulus, inverse);
}

extern "C" __global__ void plain(Number* a, const Number* b, Number modulus, uint32_t inverse) {
  a[threadIdx.x] = multiply<Plain>(a[threadIdx.x], b[threadIdx.x], modulus, inverse);
}
