// Arithmetic in each rounding mode.
//
// A directed result is the nearest one, moved by a step if the sign of its exact error says so.
#pragma once

/// Calls `define(suffix, mode, ...)` for each of CUDA's rounding suffixes.
#define HIPSHIM_EACH_ROUNDING(define, ...) \
  define(_rn, hipshim::detail::Nearest, __VA_ARGS__) \
  define(_rz, hipshim::detail::TowardZero, __VA_ARGS__) \
  define(_ru, hipshim::detail::Up, __VA_ARGS__) \
  define(_rd, hipshim::detail::Down, __VA_ARGS__)

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

namespace hipshim {
namespace detail {

enum Rounding { Nearest, TowardZero, Up, Down };

template <unsigned Bytes>
using Unsigned = std::conditional_t<
    Bytes == 1, uint8_t,
    std::conditional_t<Bytes == 2, uint16_t, std::conditional_t<Bytes == 4, uint32_t, uint64_t>>>;

/// `error` has the sign of the exact value minus `nearest`. A NaN counts as none.
template <class T, class Error>
HIPSHIM_ANYWHERE_INLINE T direct(Rounding mode, T nearest, Error error) {
  using Bits = Unsigned<sizeof(T)>;
  const Bits bits = bit_cast<Bits>(nearest);
  const bool is_negative = bits >> (8 * sizeof(T) - 1);
  const bool goes_up = mode == Up || (mode == TowardZero && is_negative);
  if (mode == Nearest || !(goes_up ? error > 0 : error < 0)) return nearest;
  return bit_cast<T>(Bits(goes_up == is_negative ? bits - 1 : bits + 1));
}

/// The error of `a + b`, exactly, unless the sum overflows.
template <class T> HIPSHIM_ANYWHERE_INLINE T sum_error(T a, T b) {
#pragma clang fp contract(off) reassociate(off)
  const bool is_larger = __builtin_fabs(a) >= __builtin_fabs(b);
  const T large = is_larger ? a : b, small = is_larger ? b : a;
  return small - ((a + b) - large);
}

/// A sum that is exactly zero is negative when rounding down, unless both terms are positive.
template <class T>
HIPSHIM_DEVICE_INLINE T direct_sum(Rounding mode, T nearest, T error, bool has_negative_term) {
  if (mode == Down && nearest == 0 && error == 0 && has_negative_term) return T(-0.);
  return direct(mode, nearest, error);
}

template <class T> HIPSHIM_DEVICE_INLINE T add(Rounding mode, T a, T b) {
#pragma clang fp contract(off) reassociate(off)
  return direct_sum(mode, a + b, sum_error(a, b), signbit(a) || signbit(b));
}

// The errors below are those of the fractions, which can neither overflow nor underflow.

template <class T> HIPSHIM_DEVICE_INLINE T multiply(Rounding mode, T a, T b) {
#pragma clang fp contract(off) reassociate(off)
  int a_exponent, b_exponent;
  const T nearest = a * b, x = frexp(a, &a_exponent), y = frexp(b, &b_exponent);
  return direct(mode, nearest, fma(x, y, -ldexp(nearest, -a_exponent - b_exponent)));
}

template <class T> HIPSHIM_DEVICE_INLINE T divide(Rounding mode, T a, T b) {
#pragma clang fp contract(off) reassociate(off)
  int a_exponent, b_exponent;
  const T nearest = a / b, x = frexp(a, &a_exponent), y = frexp(b, &b_exponent);
  return direct(mode, nearest, fma(-ldexp(nearest, b_exponent - a_exponent), y, x) * y);
}

template <class T> HIPSHIM_DEVICE_INLINE T root(Rounding mode, T a) {
  int exponent;
  // A `double`'s root rounds to the nearest `float`, whatever the library does for `sqrtf`.
  const T nearest = T(__builtin_sqrt(double(a))), x = frexp(nearest, &exponent);
  return direct(mode, nearest, fma(-x, x, ldexp(a, -2 * exponent)));
}

/// Boldo and Muller's exact error of a fused multiply-add.
template <class T> HIPSHIM_DEVICE_INLINE T fuse(Rounding mode, T a, T b, T c) {
#pragma clang fp contract(off) reassociate(off)
  constexpr int far = 16 * sizeof(T);
  int a_exponent, b_exponent, c_exponent;
  const T nearest = fma(a, b, c), x = frexp(a, &a_exponent), y = frexp(b, &b_exponent),
          z = frexp(c, &c_exponent);
  const int scale = a_exponent + b_exponent, gap = c_exponent - scale;
  const T product = x * y, low = fma(x, y, -product), addend = ldexp(z, max(gap, -far));
  const T middle = addend + low, high = product + middle;
  T error = ((high - ldexp(nearest, -scale)) + sum_error(product, middle)) + sum_error(addend, low);
  if (product == 0 || (gap > far && c != 0)) error = isfinite(c) && isfinite(product) ? product : 0;
  return direct_sum(mode, nearest, error, signbit(product) || signbit(c));
}

} // namespace detail
} // namespace hipshim

#define HIPSHIM_ARITHMETIC(suffix, mode, T, prefix, fused) \
  HIPSHIM_DEVICE T prefix##add##suffix(T a, T b) { return hipshim::detail::add(mode, a, b); } \
  HIPSHIM_DEVICE T prefix##sub##suffix(T a, T b) { return hipshim::detail::add(mode, a, -b); } \
  HIPSHIM_DEVICE T prefix##mul##suffix(T a, T b) { return hipshim::detail::multiply(mode, a, b); } \
  HIPSHIM_DEVICE T prefix##div##suffix(T a, T b) { return hipshim::detail::divide(mode, a, b); } \
  HIPSHIM_DEVICE T prefix##rcp##suffix(T a) { return hipshim::detail::divide(mode, T(1), a); } \
  HIPSHIM_DEVICE T prefix##sqrt##suffix(T a) { return hipshim::detail::root(mode, a); } \
  HIPSHIM_DEVICE T fused##suffix(T a, T b, T c) { return hipshim::detail::fuse(mode, a, b, c); }
#define HIPSHIM_IEEE_FUSED(suffix, mode, T) \
  HIPSHIM_DEVICE T __fmaf_ieee##suffix(T a, T b, T c) { return __fmaf##suffix(a, b, c); }

HIPSHIM_EACH_ROUNDING(HIPSHIM_ARITHMETIC, float, __f, __fmaf)
HIPSHIM_EACH_ROUNDING(HIPSHIM_ARITHMETIC, double, __d, __fma)
HIPSHIM_EACH_ROUNDING(HIPSHIM_IEEE_FUSED, float)
HIPSHIM_DEVICE float __frsqrt_rn(float x) { return 1 / __builtin_sqrt(double(x)); }

#undef HIPSHIM_IEEE_FUSED
#undef HIPSHIM_ARITHMETIC
