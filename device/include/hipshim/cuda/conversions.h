// Conversions in each rounding mode, with CUDA's saturation, and casts of bits.
#pragma once

namespace hipshim {
namespace detail {

template <class T> HIPSHIM_ANYWHERE_INLINE T whole(Rounding mode, T x) {
  return mode == Nearest ? __builtin_rint(x)
         : mode == Up    ? __builtin_ceil(x)
         : mode == Down  ? __builtin_floor(x)
                         : __builtin_trunc(x);
}

/// The first value past an integer type's largest.
template <class Integer>
constexpr double limit_of =
    double(1ull << (8 * sizeof(Integer) - 1)) * (std::is_signed<Integer>::value ? 1 : 2);

/// Out of range gives the nearest integer. NaN gives zero, or the top bit where either side has 64.
template <class Integer, class T> HIPSHIM_ANYWHERE_INLINE Integer to_integer(Rounding mode, T x) {
  constexpr Integer top = Integer(1ull << (8 * sizeof(Integer) - 1));
  constexpr Integer lowest = std::is_signed<Integer>::value ? top : 0;
  if (x != x) return sizeof(Integer) == 8 || sizeof(T) == 8 ? top : 0;
  x = whole(mode, x);
  return x >= T(limit_of<Integer>) ? Integer(~lowest) : x <= T(lowest) ? lowest : Integer(x);
}

/// The sign of `value` minus the float nearest to it.
template <class T, class Integer>
HIPSHIM_ANYWHERE_INLINE int integer_error(T nearest, Integer value) {
  return nearest >= T(limit_of<Integer>) ? -1
                                         : (value > Integer(nearest)) - (value < Integer(nearest));
}

template <class T, class Integer>
HIPSHIM_ANYWHERE_INLINE T from_integer(Rounding mode, Integer value) {
  return direct(mode, T(value), integer_error(T(value), value));
}

template <class T> HIPSHIM_ANYWHERE_INLINE T narrow(Rounding mode, double x) {
  return direct(mode, T(x), x - double(T(x)));
}

} // namespace detail
} // namespace hipshim

#define HIPSHIM_CONVERT(suffix, mode, name, function, To, From) \
  HIPSHIM_DEVICE To name##suffix(From x) { return hipshim::detail::function<To>(mode, x); }
#define HIPSHIM_TO_INTEGERS(T) \
  HIPSHIM_EACH_ROUNDING(HIPSHIM_CONVERT, __##T##2int, to_integer, int, T) \
  HIPSHIM_EACH_ROUNDING(HIPSHIM_CONVERT, __##T##2uint, to_integer, unsigned, T) \
  HIPSHIM_EACH_ROUNDING(HIPSHIM_CONVERT, __##T##2ll, to_integer, long long, T) \
  HIPSHIM_EACH_ROUNDING(HIPSHIM_CONVERT, __##T##2ull, to_integer, unsigned long long, T) \
  HIPSHIM_EACH_ROUNDING(HIPSHIM_CONVERT, __ll2##T, from_integer, T, long long) \
  HIPSHIM_EACH_ROUNDING(HIPSHIM_CONVERT, __ull2##T, from_integer, T, unsigned long long)

HIPSHIM_TO_INTEGERS(float)
HIPSHIM_TO_INTEGERS(double)
HIPSHIM_EACH_ROUNDING(HIPSHIM_CONVERT, __int2float, from_integer, float, int)
HIPSHIM_EACH_ROUNDING(HIPSHIM_CONVERT, __uint2float, from_integer, float, unsigned)
HIPSHIM_EACH_ROUNDING(HIPSHIM_CONVERT, __double2float, narrow, float, double)
#undef HIPSHIM_TO_INTEGERS
#undef HIPSHIM_CONVERT

HIPSHIM_DEVICE double __int2double_rn(int x) { return x; }
HIPSHIM_DEVICE double __uint2double_rn(unsigned x) { return x; }

HIPSHIM_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
HIPSHIM_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
HIPSHIM_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
HIPSHIM_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
HIPSHIM_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
HIPSHIM_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
HIPSHIM_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
HIPSHIM_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }
HIPSHIM_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double(uint64_t(high) << 32 | unsigned(low));
}
