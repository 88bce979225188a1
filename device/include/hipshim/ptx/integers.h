// Integer arithmetic and carry chains, and the opcodes that floats share with them.
#pragma once

namespace hipshim {
namespace ptx {

/// As in NVIDIA's hardware, a subtraction sets the flag where it does not borrow.
HIPSHIM_DEVICE bool& carry() {
  __shared__ bool flags[1024];
  return flags[thread_in_block()];
}

template <class To, class From> HIPSHIM_DEVICE_INLINE To saturate(From x) {
  constexpr __int128 most = Raw<To>(~0ull) >> IS_SIGNED<To>, least = IS_SIGNED<To> ? -most - 1 : 0;
  return To(x > most ? most : x < least ? least : x);
}

HIPSHIM_INSTRUCTION T chain(T a, T b, bool carries, bool subtracts) {
  Raw<T> result;
  bool overflows;
  if (subtracts) {
    overflows = __builtin_sub_overflow(Raw<T>(a), Raw<T>(b), &result);
    overflows |= __builtin_sub_overflow(result, Raw<T>(!carries), &result);
  } else {
    overflows = __builtin_add_overflow(Raw<T>(a), Raw<T>(b), &result);
    overflows |= __builtin_add_overflow(result, Raw<T>(carries), &result);
  }
  if constexpr (HIPSHIM_HAS("cc")) carry() = overflows != subtracts;
  return result;
}

HIPSHIM_INSTRUCTION T sum(T a, T b, bool subtracts) {
  if constexpr (!IS_INTEGER<T>)
    return float_add<M>(a, b, subtracts);
  else if constexpr (HIPSHIM_HAS("sat"))
    return saturate<T>(subtracts ? s64(a) - b : s64(a) + b);
  else
    return chain<M>(a, b, subtracts, subtracts);
}

HIPSHIM_INSTRUCTION T do_add(T a, T b) { return sum<M>(a, b, false); }
HIPSHIM_INSTRUCTION T do_sub(T a, T b) { return sum<M>(a, b, true); }
HIPSHIM_INSTRUCTION T do_addc(T a, T b) { return chain<M>(a, b, carry(), false); }
HIPSHIM_INSTRUCTION T do_subc(T a, T b) { return chain<M>(a, b, carry(), true); }

HIPSHIM_INSTRUCTION auto do_mul(T a, T b) {
  if constexpr (!IS_INTEGER<T>)
    return float_multiply<M>(a, b);
  else if constexpr (HIPSHIM_HAS("wide"))
    return Wide<T>(Wide<T>(a) * b);
  else
    return T(Wide<T>(a) * b >> (HIPSHIM_HAS("hi") ? WIDTH<T> : 0));
}

template <class M, class T, class Addend> HIPSHIM_DEVICE_INLINE Addend do_mad(T a, T b, Addend c) {
  if constexpr (IS_INTEGER<T>)
    return do_add<M>(do_mul<M>(a, b), c);
  else
    return do_fma<M>(a, b, c);
}
HIPSHIM_INSTRUCTION T do_madc(T a, T b, T c) { return do_addc<M>(do_mul<M>(a, b), c); }

HIPSHIM_INSTRUCTION T do_mul24(T a, T b) {
  return T(s64(T(u32(a) << 8) >> 8) * (T(u32(b) << 8) >> 8) >> (HIPSHIM_HAS("hi") ? 16 : 0));
}
HIPSHIM_INSTRUCTION T do_mad24(T a, T b, T c) { return u32(do_mul24<M>(a, b)) + c; }
HIPSHIM_INSTRUCTION T do_sad(T a, T b, T c) { return (a < b ? Raw<T>(b) - a : Raw<T>(a) - b) + c; }

HIPSHIM_INSTRUCTION T do_neg(T a) {
  if constexpr (IS_INTEGER<T>)
    return -Raw<T>(a);
  else
    return finish<M, T>(-number<M>(a));
}
HIPSHIM_INSTRUCTION T do_abs(T a) {
  if constexpr (IS_INTEGER<T>)
    return a < 0 ? do_neg<M>(a) : a;
  else
    return finish<M, T>(::fabs(number<M>(a)));
}

// Division by zero gives all ones, and no division traps.
HIPSHIM_INSTRUCTION T do_div(T a, T b) {
  if constexpr (!IS_INTEGER<T>)
    return float_divide<M>(a, b);
  else
    return b == 0 ? T(-1) : IS_SIGNED<T> && b == T(-1) ? do_neg<M>(a) : T(a / b);
}
HIPSHIM_INSTRUCTION T do_rem(T a, T b) {
  return b == 0 ? T(-1) : IS_SIGNED<T> && b == T(-1) ? T(0) : T(a % b);
}

HIPSHIM_INSTRUCTION T do_min(T a, T b) {
  if constexpr (IS_INTEGER<T>)
    return a < b ? a : b;
  else
    return float_extreme<M>(a, b, false);
}
HIPSHIM_INSTRUCTION T do_max(T a, T b) {
  if constexpr (IS_INTEGER<T>)
    return a < b ? b : a;
  else
    return float_extreme<M>(a, b, true);
}

template <class T> using ByteOf = std::conditional_t<IS_SIGNED<T>, s8, u8>;
HIPSHIM_INSTRUCTION u32 do_dp4a(u32 a, u32 b, u32 c) {
  return detail::dot<ByteOf<T>, ByteOf<U>>(a, b, c);
}
HIPSHIM_INSTRUCTION u32 do_dp2a(u32 a, u32 b, u32 c) {
  return detail::dot<std::conditional_t<IS_SIGNED<T>, s16, u16>, ByteOf<U>>(
      a, HIPSHIM_HAS("hi") ? b >> 16 : b, c);
}

} // namespace ptx
} // namespace hipshim
