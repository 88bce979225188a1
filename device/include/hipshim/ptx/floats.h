// Floating-point arithmetic. Integers share some opcodes, so integers.h has those.
#pragma once

namespace hipshim {
namespace ptx {

template <class M>
constexpr Rounding MODE = M::has("rz", "rzi")   ? detail::TowardZero
                          : M::has("rp", "rpi") ? detail::Up
                          : M::has("rm", "rmi") ? detail::Down
                                                : detail::Nearest;

template <class T> struct FormatOf;
template <class Format> struct FormatOf<Float16<Format>> : Format {};

template <class M, class T> HIPSHIM_DEVICE_INLINE T flush(T x) {
  if constexpr (!HIPSHIM_HAS("ftz") || IS_INTEGER<T> || SAME<T, f64>)
    return x;
  else if constexpr (IS_NARROW<T>)
    return {u16(x.bits & FormatOf<T>::INFINITE ? x.bits : x.bits & 0x8000)};
  else
    return __builtin_fabsf(x) < 0x1p-126f ? __builtin_copysignf(0, x) : x;
}

/// An operand as a number that C++ can compute with.
template <class M, class T> HIPSHIM_DEVICE_INLINE auto number(T x) {
  if constexpr (IS_NARROW<T>)
    return FormatOf<T>::value(flush<M>(x).bits);
  else
    return flush<M>(x);
}

template <class M, class T, class Number> HIPSHIM_DEVICE_INLINE T finish(Number x) {
  if (HIPSHIM_HAS("sat")) x = x > 0 ? (x < 1 ? x : 1) : 0;
  if (HIPSHIM_HAS("relu")) x = x <= 0 ? 0 : x;
  if constexpr (IS_NARROW<T>)
    return flush<M>(T{FormatOf<T>::nearest(x)});
  else
    return flush<M>(T(x));
}

/// Without a rounding modifier, a sum and a product may be fused.
template <class M> constexpr bool IS_ROUNDED = M::has("rn", "rz", "rm", "rp");

HIPSHIM_INSTRUCTION T float_add(T a, T b, bool subtracts) {
  const auto x = number<M>(a), y = subtracts ? -number<M>(b) : number<M>(b);
  return finish<M, T>(IS_ROUNDED<M> ? detail::add(MODE<M>, x, y) : x + y);
}

HIPSHIM_INSTRUCTION T float_multiply(T a, T b) {
  const auto x = number<M>(a), y = number<M>(b);
  return finish<M, T>(IS_ROUNDED<M> ? detail::multiply(MODE<M>, x, y) : x * y);
}

HIPSHIM_INSTRUCTION T do_fma(T a, T b, T c) {
  if constexpr (IS_NARROW<T>)
    return finish<M, T>(FormatOf<T>::value(
        FormatOf<T>::fuse(flush<M>(a).bits, flush<M>(b).bits, flush<M>(c).bits)));
  else
    return finish<M, T>(detail::fuse(MODE<M>, number<M>(a), number<M>(b), number<M>(c)));
}

HIPSHIM_INSTRUCTION T float_divide(T a, T b) {
  if constexpr (HIPSHIM_HAS("approx"))
    return finish<M, T>(__fdividef(number<M>(a), number<M>(b)));
  else
    return finish<M, T>(detail::divide(MODE<M>, number<M>(a), number<M>(b)));
}

/// Negative zero is the smaller zero, and a NaN counts only if the instruction says so.
HIPSHIM_INSTRUCTION T float_extreme(T a, T b, bool is_max) {
  const auto x = number<M>(a), y = number<M>(b);
  if (x != x || y != y) return flush<M>((x != x) == HIPSHIM_HAS("NaN") ? a : b);
  return flush<M>((x == y ? bool(signbit(x)) : x < y) == is_max ? b : a);
}

#define HIPSHIM_FUNCTION(name, result) \
  HIPSHIM_INSTRUCTION T do_##name(T a) { \
    const auto x = number<M>(a); \
    return finish<M, T>(result); \
  }
HIPSHIM_FUNCTION(rcp, detail::divide(MODE<M>, T(1), x))
HIPSHIM_FUNCTION(sqrt, HIPSHIM_HAS("approx") ? ::sqrt(x) : detail::root(MODE<M>, x))
HIPSHIM_FUNCTION(rsqrt, ::rsqrt(x))
HIPSHIM_FUNCTION(sin, __sinf(x))
HIPSHIM_FUNCTION(cos, __cosf(x))
HIPSHIM_FUNCTION(lg2, ::log2f(x))
HIPSHIM_FUNCTION(ex2, ::exp2f(x))
HIPSHIM_FUNCTION(tanh, ::tanhf(x))
#undef HIPSHIM_FUNCTION

HIPSHIM_INSTRUCTION T do_copysign(T sign, T size) { return ::copysign(size, sign); }

/// PTX counts zero as normal.
HIPSHIM_INSTRUCTION bool do_testp(T x) {
  const bool is_finite = __builtin_isfinite(x), is_normal = __builtin_isnormal(x) || x == 0;
  return HIPSHIM_HAS("finite")       ? is_finite
         : HIPSHIM_HAS("infinite")   ? !is_finite && x == x
         : HIPSHIM_HAS("number")     ? x == x
         : HIPSHIM_HAS("notanumber") ? x != x
         : HIPSHIM_HAS("normal")     ? is_normal
                                     : is_finite && !is_normal;
}

} // namespace ptx
} // namespace hipshim
