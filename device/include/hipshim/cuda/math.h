// The math library: clang's, over ROCm's, but for the functions whose meaning differs from CUDA's.
#pragma once

#include <__clang_hip_libdevice_declares.h>

#define min hipshim_unused_min
#define max hipshim_unused_max
#define __saturatef hipshim_unused_saturatef
#define __fdividef hipshim_unused_fdividef
#define __fadd_rn hipshim_unused_fadd_rn
#define __fsub_rn hipshim_unused_fsub_rn
#define __fmul_rn hipshim_unused_fmul_rn
#define __fdiv_rn hipshim_unused_fdiv_rn
#define __frcp_rn hipshim_unused_frcp_rn
#define __fsqrt_rn hipshim_unused_fsqrt_rn
#define __fmaf_rn hipshim_unused_fmaf_rn
#define __dadd_rn hipshim_unused_dadd_rn
#define __dsub_rn hipshim_unused_dsub_rn
#define __dmul_rn hipshim_unused_dmul_rn
#define __ddiv_rn hipshim_unused_ddiv_rn
#define __drcp_rn hipshim_unused_drcp_rn
#define __dsqrt_rn hipshim_unused_dsqrt_rn
#define __fma_rn hipshim_unused_fma_rn
#include <__clang_hip_math.h>
#undef min
#undef max
#undef __saturatef
#undef __fdividef
#undef __fadd_rn
#undef __fsub_rn
#undef __fmul_rn
#undef __fdiv_rn
#undef __frcp_rn
#undef __fsqrt_rn
#undef __fmaf_rn
#undef __dadd_rn
#undef __dsub_rn
#undef __dmul_rn
#undef __ddiv_rn
#undef __drcp_rn
#undef __dsqrt_rn
#undef __fma_rn

#include <__clang_hip_cmath.h>

HIPSHIM_DEVICE float __saturatef(float x) { return x > 0 ? fminf(x, 1) : 0; }
HIPSHIM_DEVICE float __fdividef(float x, float y) { return x * __builtin_amdgcn_rcpf(y); }
HIPSHIM_DEVICE float __tanhf(float x) { return tanhf(x); }

#define HIPSHIM_ORDERED(low, high, Result, A, B) \
  HIPSHIM_ANYWHERE Result low(A a, B b) { return (Result)a < (Result)b ? a : b; } \
  HIPSHIM_ANYWHERE Result high(A a, B b) { return (Result)a > (Result)b ? a : b; }
// Mixed signs compare as unsigned.
#define HIPSHIM_INTEGERS(T) \
  HIPSHIM_ORDERED(min, max, T, T, T) \
  HIPSHIM_ORDERED(min, max, unsigned T, unsigned T, unsigned T) \
  HIPSHIM_ORDERED(min, max, unsigned T, T, unsigned T) \
  HIPSHIM_ORDERED(min, max, unsigned T, unsigned T, T)
#define HIPSHIM_FLOATS(Result, suffix, A, B) \
  HIPSHIM_ANYWHERE Result min(A a, B b) { return __builtin_fmin##suffix(a, b); } \
  HIPSHIM_ANYWHERE Result max(A a, B b) { return __builtin_fmax##suffix(a, b); }

HIPSHIM_INTEGERS(int)
HIPSHIM_INTEGERS(long)
HIPSHIM_INTEGERS(long long)
HIPSHIM_ORDERED(umin, umax, unsigned, unsigned, unsigned)
HIPSHIM_ORDERED(llmin, llmax, long long, long long, long long)
HIPSHIM_ORDERED(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)
HIPSHIM_FLOATS(float, f, float, float)
HIPSHIM_FLOATS(double, , double, double)
HIPSHIM_FLOATS(double, , float, double)
HIPSHIM_FLOATS(double, , double, float)

#undef HIPSHIM_FLOATS
#undef HIPSHIM_INTEGERS
#undef HIPSHIM_ORDERED

// CUDA's functions that C++ lacks have `float` overloads too.
#define HIPSHIM_OVERLOAD(name) HIPSHIM_DEVICE float name(float x) { return name##f(x); }
HIPSHIM_OVERLOAD(rsqrt)
HIPSHIM_OVERLOAD(rcbrt)
HIPSHIM_OVERLOAD(exp10)
HIPSHIM_OVERLOAD(sinpi)
HIPSHIM_OVERLOAD(cospi)
HIPSHIM_OVERLOAD(erfinv)
HIPSHIM_OVERLOAD(erfcinv)
HIPSHIM_OVERLOAD(erfcx)
HIPSHIM_OVERLOAD(normcdf)
HIPSHIM_OVERLOAD(normcdfinv)
HIPSHIM_OVERLOAD(j0)
HIPSHIM_OVERLOAD(j1)
HIPSHIM_OVERLOAD(y0)
HIPSHIM_OVERLOAD(y1)
HIPSHIM_OVERLOAD(cyl_bessel_i0)
HIPSHIM_OVERLOAD(cyl_bessel_i1)
#undef HIPSHIM_OVERLOAD

#include <__clang_cuda_complex_builtins.h>

HIPSHIM_DEVICE float jn(int order, float x) { return jnf(order, x); }
HIPSHIM_DEVICE float yn(int order, float x) { return ynf(order, x); }
HIPSHIM_DEVICE void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
HIPSHIM_DEVICE void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }
