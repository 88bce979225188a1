// The 8-bit floats.
#pragma once
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__
#include <cuda_bf16.h>
#include <hipshim/cuda/fp8_formats.h>

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

namespace hipshim {
namespace detail {

HIPSHIM_ANYWHERE_INLINE float sticky(__half x) { return value_of(x); }
HIPSHIM_ANYWHERE_INLINE float sticky(__nv_bfloat16 x) { return value_of(x); }

template <class T>
HIPSHIM_ANYWHERE_INLINE uint8_t to_fp8(T exact, __nv_saturation_t saturation,
                                       __nv_fp8_interpretation_t format) {
  const float x = sticky(exact);
  if (x != x && format == __NV_E5M2 && std::is_same<T, double>::value) return 0x7e;
  return nearest_fp8(x, saturation == __NV_SATFINITE, format == __NV_E4M3);
}

template <class Pair>
HIPSHIM_ANYWHERE_INLINE uint16_t to_fp8x2(Pair pair, __nv_saturation_t saturation,
                                          __nv_fp8_interpretation_t format) {
  return to_fp8(pair.x, saturation, format) | to_fp8(pair.y, saturation, format) << 8;
}

HIPSHIM_ANYWHERE_INLINE float from_fp8(uint8_t bits, __nv_fp8_interpretation_t format) {
  return fp8_value(bits, format == __NV_E4M3);
}

/// The format e8m0, which CUDA's enum lacks.
struct Scale {};

HIPSHIM_ANYWHERE_INLINE float from_fp8(uint8_t bits, Scale) {
  return Bfloat::value(bits == 0xff ? 0x7fff : bits == 0 ? 0x40 : bits << 7);
}

} // namespace detail
} // namespace hipshim

#define HIPSHIM_TO_FP8(name, One, Two, AsOne, AsTwo) \
  HIPSHIM_ANYWHERE __nv_fp8_storage_t __nv_cvt_##name##_to_fp8( \
      One x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    return hipshim::detail::to_fp8(AsOne(x), saturation, format); \
  } \
  HIPSHIM_ANYWHERE __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2( \
      Two x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    return hipshim::detail::to_fp8x2(AsTwo(x), saturation, format); \
  }
HIPSHIM_TO_FP8(double, double, double2, double, double2)
HIPSHIM_TO_FP8(float, float, float2, float, float2)
HIPSHIM_TO_FP8(halfraw, __half_raw, __half2_raw, __half, __half2)
HIPSHIM_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw, __nv_bfloat16, __nv_bfloat162)
#undef HIPSHIM_TO_FP8

HIPSHIM_ANYWHERE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x,
                                                    __nv_fp8_interpretation_t format) {
  return __float2half(hipshim::detail::from_fp8(x, format));
}

HIPSHIM_ANYWHERE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                                        __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(x, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}

#define HIPSHIM_EXPLICIT HIPSHIM_ANYWHERE_INLINE explicit
#define HIPSHIM_FROM(Own, format, T) \
  HIPSHIM_EXPLICIT Own(T x) : __x(hipshim::detail::to_fp8(x, __NV_SATFINITE, format)) {}
#define HIPSHIM_TO(T) \
  HIPSHIM_EXPLICIT operator T() const { \
    return hipshim::detail::to_integer<T>(hipshim::detail::TowardZero, float(*this)); \
  }
#define HIPSHIM_BOTH_WAYS(Own, format, T) \
  HIPSHIM_FROM(Own, format, T) \
  HIPSHIM_FROM(Own, format, unsigned T) \
  HIPSHIM_TO(T) \
  HIPSHIM_TO(unsigned T)
#define HIPSHIM_FROM_PAIR(Own, format, Pair) \
  HIPSHIM_EXPLICIT Own(Pair x) : __x(hipshim::detail::to_fp8x2(x, __NV_SATFINITE, format)) {}
#define HIPSHIM_FROM_PAIRS(Own, Half, Pair) \
  HIPSHIM_EXPLICIT Own(Pair low, Pair high) : __x(Half(low).__x | unsigned(Half(high).__x) << 16) {}

#define HIPSHIM_FP8(One, Two, Four, format) \
  struct __align__(1) One { \
    __nv_fp8_storage_t __x; \
    One() = default; \
    HIPSHIM_FROM(One, format, __half) \
    HIPSHIM_FROM(One, format, __nv_bfloat16) \
    HIPSHIM_FROM(One, format, float) \
    HIPSHIM_FROM(One, format, double) \
    HIPSHIM_BOTH_WAYS(One, format, short) \
    HIPSHIM_BOTH_WAYS(One, format, int) \
    HIPSHIM_BOTH_WAYS(One, format, long) \
    HIPSHIM_BOTH_WAYS(One, format, long long) \
    HIPSHIM_TO(char) \
    HIPSHIM_TO(signed char) \
    HIPSHIM_TO(unsigned char) \
    HIPSHIM_EXPLICIT operator float() const { return hipshim::detail::from_fp8(__x, format); } \
    HIPSHIM_EXPLICIT operator double() const { return float(*this); } \
    HIPSHIM_EXPLICIT operator __half() const { return __float2half(float(*this)); } \
    HIPSHIM_EXPLICIT operator __nv_bfloat16() const { return __float2bfloat16(float(*this)); } \
    HIPSHIM_EXPLICIT operator bool() const { return float(*this) != 0; } \
  }; \
  struct __align__(2) Two { \
    __nv_fp8x2_storage_t __x; \
    Two() = default; \
    HIPSHIM_FROM_PAIR(Two, format, __half2) \
    HIPSHIM_FROM_PAIR(Two, format, __nv_bfloat162) \
    HIPSHIM_FROM_PAIR(Two, format, float2) \
    HIPSHIM_FROM_PAIR(Two, format, double2) \
    HIPSHIM_EXPLICIT operator float2() const { \
      return {hipshim::detail::from_fp8(__x, format), \
              hipshim::detail::from_fp8(__x >> 8, format)}; \
    } \
    HIPSHIM_EXPLICIT operator __half2() const { return __float22half2_rn(operator float2()); } \
    HIPSHIM_EXPLICIT operator __nv_bfloat162() const { \
      return __float22bfloat162_rn(operator float2()); \
    } \
  }; \
  struct __align__(4) Four { \
    __nv_fp8x4_storage_t __x; \
    Four() = default; \
    HIPSHIM_FROM_PAIRS(Four, Two, __half2) \
    HIPSHIM_FROM_PAIRS(Four, Two, __nv_bfloat162) \
    HIPSHIM_EXPLICIT Four(float4 x) \
        : __x(Two(float2{x.x, x.y}).__x | unsigned(Two(float2{x.z, x.w}).__x) << 16) {} \
    HIPSHIM_EXPLICIT Four(double4 x) \
        : __x(Two(double2{x.x, x.y}).__x | unsigned(Two(double2{x.z, x.w}).__x) << 16) {} \
    HIPSHIM_EXPLICIT operator float4() const { \
      using hipshim::detail::from_fp8; \
      return {from_fp8(__x, format), from_fp8(__x >> 8, format), from_fp8(__x >> 16, format), \
              from_fp8(__x >> 24, format)}; \
    } \
  };

HIPSHIM_FP8(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
HIPSHIM_FP8(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)

#include <hipshim/cuda/fp8_scales.inc>

#undef HIPSHIM_FP8
#undef HIPSHIM_FROM_PAIRS
#undef HIPSHIM_FROM_PAIR
#undef HIPSHIM_BOTH_WAYS
#undef HIPSHIM_TO
#undef HIPSHIM_FROM
#undef HIPSHIM_EXPLICIT
