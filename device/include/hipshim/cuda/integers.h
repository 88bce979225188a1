// Integer intrinsics.
#pragma once

HIPSHIM_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
HIPSHIM_DEVICE unsigned long long __brevll(unsigned long long x) {
  return __builtin_bitreverse64(x);
}
HIPSHIM_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
HIPSHIM_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
HIPSHIM_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
HIPSHIM_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
HIPSHIM_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
HIPSHIM_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
HIPSHIM_ANYWHERE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
HIPSHIM_ANYWHERE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
HIPSHIM_ANYWHERE unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}

HIPSHIM_DEVICE int __hadd(int a, int b) { return (long(a) + b) >> 1; }
HIPSHIM_DEVICE int __rhadd(int a, int b) { return (long(a) + b + 1) >> 1; }
HIPSHIM_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (long(a) + b) >> 1; }
HIPSHIM_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (long(a) + b + 1) >> 1; }
HIPSHIM_DEVICE unsigned __sad(int a, int b, unsigned sum) {
  return unsigned(max(a, b)) - min(a, b) + sum;
}
HIPSHIM_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned sum) {
  return max(a, b) - min(a, b) + sum;
}

HIPSHIM_DEVICE int __mul24(int a, int b) {
  return unsigned(int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8);
}
HIPSHIM_DEVICE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
HIPSHIM_DEVICE int __mulhi(int a, int b) { return long(a) * b >> 32; }
HIPSHIM_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }
HIPSHIM_DEVICE long long __mul64hi(long long a, long long b) { return __int128(a) * b >> 64; }
HIPSHIM_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}

HIPSHIM_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return (uint64_t(high) << 32 | low) << min(shift, 32u) >> 32;
}
HIPSHIM_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return (uint64_t(high) << 32 | low) >> min(shift, 32u);
}
HIPSHIM_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
HIPSHIM_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_amdgcn_alignbit(high, low, shift);
}

/// AMD's instruction takes a byte for each of CUDA's three-bit selectors.
HIPSHIM_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const unsigned pairs = (selectors & 0x77) | (selectors & 0x7700) << 8;
  return __builtin_amdgcn_perm(high, low, (pairs | pairs << 4) & 0x07070707);
}

/// The position of the `offset`-th set bit from `base`: upward if it is positive, else downward.
HIPSHIM_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  const int step = offset > 0 ? 1 : -1;
  for (unsigned position = base; position < 32; position += step)
    if ((mask >> position & 1) && (offset -= step) == 0) return position;
  return ~0u;
}

namespace hipshim {
namespace detail {

/// The sum of products of the first parts of `a` and `b`. AMD's back end finds its dot
/// instructions.
template <class A, class B>
HIPSHIM_DEVICE_INLINE unsigned dot(unsigned a, unsigned b, unsigned sum) {
#pragma unroll
  for (unsigned i = 0; i < 4 / sizeof(A); ++i) sum += A(a >> 8 * sizeof(A) * i) * B(b >> 8 * i);
  return sum;
}

} // namespace detail
} // namespace hipshim

#define HIPSHIM_DOT(name, A, shift, Signed, Unsigned) \
  HIPSHIM_DEVICE int name(int a, int b, int sum) { \
    return hipshim::detail::dot<signed A, signed char>(a, b >> shift, sum); \
  } \
  HIPSHIM_DEVICE unsigned name(unsigned a, unsigned b, unsigned sum) { \
    return hipshim::detail::dot<unsigned A, unsigned char>(a, b >> shift, sum); \
  } \
  HIPSHIM_DEVICE int name(Signed a, char4 b, int sum) { \
    return name(__builtin_bit_cast(int, a), __builtin_bit_cast(int, b), sum); \
  } \
  HIPSHIM_DEVICE unsigned name(Unsigned a, uchar4 b, unsigned sum) { \
    return name(__builtin_bit_cast(unsigned, a), __builtin_bit_cast(unsigned, b), sum); \
  }

HIPSHIM_DOT(__dp4a, char, 0, char4, uchar4)
HIPSHIM_DOT(__dp2a_lo, short, 0, short2, ushort2)
HIPSHIM_DOT(__dp2a_hi, short, 16, short2, ushort2)
#undef HIPSHIM_DOT
