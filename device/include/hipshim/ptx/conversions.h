// `cvt`, from type U to type T.
#pragma once

namespace hipshim {
namespace ptx {

template <class T> constexpr bool IS_PAIR = false;
template <class T> constexpr bool IS_PAIR<Vector<T, 2>> = true;
template <class T> constexpr bool IS_FP8 = SAME<T, Float8<true>> || SAME<T, Float8<false>>;

/// Here `ftz` applies to `float` alone.
template <class M, class T> HIPSHIM_DEVICE_INLINE auto source_number(T x) {
  if constexpr (IS_FP8<T>)
    return detail::fp8_value(x.bits, SAME<T, Float8<true>>);
  else
    return number<std::conditional_t<SAME<T, f32>, M, Modifiers<>>>(x);
}

template <class M> HIPSHIM_DEVICE_INLINE tf32 nearest_tf32(float x) {
  const u32 odd = bit_cast<u32>(x) >> 13 & 1;
  return {detail::round_to_tf32(x, HIPSHIM_HAS("rna")  ? 0x1000
                                   : HIPSHIM_HAS("rn") ? 0xfff + odd
                                                       : 0)};
}

template <class M, class T, class Number> HIPSHIM_DEVICE_INLINE T to_float(Number x) {
  if constexpr (HIPSHIM_HAS("rni", "rzi", "rmi", "rpi")) x = detail::whole(MODE<M>, x);
  if (HIPSHIM_HAS("sat")) x = x > 0 ? (x < 1 ? x : 1) : 0;
  if (HIPSHIM_HAS("relu")) x = x <= 0 ? 0 : x;
  if constexpr (IS_FP8<T>) {
    return {detail::nearest_fp8(x, true, SAME<T, Float8<true>>)};
  } else if constexpr (IS_NARROW<T>) {
    const u16 bits = FormatOf<T>::from(x, MODE<M>);
    return {u16(bits - (HIPSHIM_HAS("satfinite") && (bits & 0x7fff) == FormatOf<T>::INFINITE))};
  } else if constexpr (SAME<T, tf32>) {
    return nearest_tf32<M>(x);
  } else if constexpr (IS_INTEGER<Number>) {
    return detail::from_integer<T>(MODE<M>, x);
  } else {
    return flush<M>(sizeof(T) < sizeof(Number) ? detail::narrow<T>(MODE<M>, x) : T(x));
  }
}

HIPSHIM_INSTRUCTION T do_cvt(U a) {
  if constexpr (IS_PAIR<T>)
    return pairwise(
        [](auto x) {
          return to_float<M, std::remove_extent_t<decltype(T::parts)>>(source_number<M>(x));
        },
        a);
  else if constexpr (!IS_INTEGER<T>)
    return to_float<M, T>(source_number<M>(a));
  else if constexpr (!IS_INTEGER<U>)
    return detail::to_integer<T>(MODE<M>, source_number<M>(a));
  else
    return HIPSHIM_HAS("sat") ? saturate<T>(a) : T(a);
}

HIPSHIM_INSTRUCTION T do_cvt(U high, U low) {
  return do_cvt<M, T, Vector<U, 2>>(vector(low, high));
}

} // namespace ptx
} // namespace hipshim
