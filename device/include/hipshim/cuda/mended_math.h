// The functions for which ROCm's library lacks CUDA's accuracy, or its special cases.
#pragma once

namespace hipshim {
namespace detail {

/// Out of range gives the nearest integer, and NaN the lowest.
HIPSHIM_DEVICE long whole_to_long(double x) {
  return x >= 0x1p63 ? LONG_MAX : x > -0x1p63 ? long(x) : LONG_MIN;
}

/// The sum of squares, each scaled by 2 to the power of `-exponent` so that none overflows.
template <class T>
HIPSHIM_DEVICE_INLINE double scaled_squares(int count, const T* values, int& exponent) {
  double largest = 0, sum = 0;
  for (int i = 0; i < count; ++i) largest = __builtin_fmax(largest, __builtin_fabs(values[i]));
  exponent = 0;
  if (__builtin_isinf(largest)) return largest;
  ::frexp(largest, &exponent);
  for (int i = 0; i < count; ++i) {
    const double scaled = ::ldexp(double(values[i]), -exponent);
    sum = __builtin_fma(scaled, scaled, sum);
  }
  return sum;
}

/// The recurrence is stable upward only while the order is below x. Past that it runs down, as
/// ratios.
HIPSHIM_DEVICE double bessel_j(int order, double x) {
  if (order < 0) return __builtin_nan("");
  const int stable = __builtin_fmin(order, __builtin_fabs(x));
  double value = ::j0(x), next = ::j1(x), ratio = 0;
  for (int n = 1; n <= stable; ++n) {
    const double after = 2 * n / x * next - value;
    value = next, next = after;
  }
  if (stable == order) return value;
  for (long n = order + 20 + long(::sqrt(40. * order)); n > stable; --n) {
    ratio = x / (2 * n - x * ratio);
    if (n <= order) value *= ratio;
  }
  return value;
}

} // namespace detail
} // namespace hipshim

// C's own functions were declared before <cmath>, and so cannot be templates.
#define HIPSHIM_FOR_TYPE(T, f) \
  static HIPSHIM_DEVICE_INLINE int ilogb##f(T x) { \
    return x != x ? INT_MIN : hipshim_clang_ilogb##f(x); \
  } \
  static HIPSHIM_DEVICE_INLINE long lrint##f(T x) { \
    return hipshim::detail::whole_to_long(rint##f(x)); \
  } \
  static HIPSHIM_DEVICE_INLINE long lround##f(T x) { \
    return hipshim::detail::whole_to_long(round##f(x)); \
  } \
  static HIPSHIM_DEVICE_INLINE long long llrint##f(T x) { return lrint##f(x); } \
  static HIPSHIM_DEVICE_INLINE long long llround##f(T x) { return lround##f(x); } \
  static HIPSHIM_DEVICE_INLINE T jn##f(int order, T x) { \
    return hipshim::detail::bessel_j(order, x); \
  } \
  HIPSHIM_DEVICE T norm##f(int count, const T* values) { \
    int exponent; \
    const double sum = hipshim::detail::scaled_squares(count, values, exponent); \
    return ldexp(sqrt(sum), exponent); \
  } \
  HIPSHIM_DEVICE T rnorm##f(int count, const T* values) { \
    int exponent; \
    const double sum = hipshim::detail::scaled_squares(count, values, exponent); \
    return ldexp(rsqrt(sum), -exponent); \
  }
HIPSHIM_FOR_TYPE(float, f)
HIPSHIM_FOR_TYPE(double, )
#undef HIPSHIM_FOR_TYPE

static HIPSHIM_DEVICE_INLINE float tgammaf(float x) { return tgamma(double(x)); }
HIPSHIM_DEVICE double cyl_bessel_i1(double x) {
  return copysign(hipshim_clang_cyl_bessel_i1(fabs(x)), x);
}
