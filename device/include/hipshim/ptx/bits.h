// Logic, shifts and fields of bits.
#pragma once

namespace hipshim {
namespace ptx {

HIPSHIM_INSTRUCTION T do_and(T a, T b) { return a & b; }
HIPSHIM_INSTRUCTION T do_or(T a, T b) { return a | b; }
HIPSHIM_INSTRUCTION T do_xor(T a, T b) { return a ^ b; }
HIPSHIM_INSTRUCTION T do_not(T a) { return a ^ T(~0ull); }
HIPSHIM_INSTRUCTION T do_cnot(T a) { return !a; }

HIPSHIM_INSTRUCTION T do_lop3(T a, T b, T c, u32 table) {
  const auto choose = [](T which, T one, T zero) { return zero ^ (which & (one ^ zero)); };
  const auto row = [=](int first) {
    return choose(c, -(table >> (first + 1) & 1), -(table >> first & 1));
  };
  return choose(a, choose(b, row(6), row(4)), choose(b, row(2), row(0)));
}

HIPSHIM_INSTRUCTION T do_shl(T a, u32 count) { return count < WIDTH<T> ? T(a << count) : 0; }
HIPSHIM_INSTRUCTION T do_shr(T a, u32 count) {
  return count < WIDTH<T> ? a >> count : a < 0 ? T(-1) : T(0);
}

HIPSHIM_INSTRUCTION T do_shf(T low, T high, u32 count) {
  if (HIPSHIM_HAS("l"))
    return HIPSHIM_HAS("clamp") ? __funnelshift_lc(low, high, count)
                                : __funnelshift_l(low, high, count);
  return HIPSHIM_HAS("clamp") ? __funnelshift_rc(low, high, count)
                              : __funnelshift_r(low, high, count);
}

HIPSHIM_INSTRUCTION u32 do_popc(T a) { return __popcll(a); }
HIPSHIM_INSTRUCTION u32 do_clz(T a) { return sizeof(T) == 4 ? __clz(a) : __clzll(a); }
HIPSHIM_INSTRUCTION T do_brev(T a) { return sizeof(T) == 4 ? __brev(a) : __brevll(a); }

HIPSHIM_INSTRUCTION u32 do_bfind(T a) {
  const u32 zeros = do_clz<M>(Raw<T>(a < 0 ? ~a : a));
  return zeros == WIDTH<T> ? ~0u : HIPSHIM_HAS("shiftamt") ? zeros : WIDTH<T> - 1 - zeros;
}

/// Only the 32-bit instructions cut a field's start and length to a byte.
template <class T> HIPSHIM_DEVICE_INLINE u32 field_bound(u32 given) {
  return sizeof(T) == 4 ? given & 255 : given;
}

HIPSHIM_INSTRUCTION T do_bfe(T a, u32 start, u32 length) {
  length = field_bound<T>(length);
  const u32 unused = length < WIDTH<T> ? WIDTH<T> - length : 0;
  return do_shr<M>(T(do_shl<M>(Raw<T>(do_shr<M>(a, field_bound<T>(start))), unused)), unused);
}

HIPSHIM_INSTRUCTION T do_bfi(T bits, T into, u32 start, u32 length) {
  const T field = do_shl<M>(T(~do_shl<M>(T(-1), field_bound<T>(length))), field_bound<T>(start));
  return (into & ~field) | (do_shl<M>(bits, field_bound<T>(start)) & field);
}

/// A selector's top bit spreads the byte's sign. Each mode has four patterns of selectors.
HIPSHIM_INSTRUCTION T do_prmt(T a, T b, u32 selectors) {
  constexpr u64 patterns = M::has("f4e")    ? 0x6543543243213210
                           : M::has("b4e")  ? 0x0123701267015670
                           : M::has("rc8")  ? 0x3333222211110000
                           : M::has("ecl")  ? 0x3333322232113210
                           : M::has("ecr")  ? 0x3210221011100000
                           : M::has("rc16") ? 0x3232101032321010
                                            : 0;
  if (patterns != 0) return __byte_perm(a, b, patterns >> 16 * (selectors & 3));
  const u32 bytes = __byte_perm(a, b, selectors), signs = (bytes >> 7 & 0x01010101) * 255;
  const u32 is_spread = __byte_perm(0xff00, 0, selectors >> 3 & 0x1111);
  return (bytes & ~is_spread) | (signs & is_spread);
}

} // namespace ptx
} // namespace hipshim
