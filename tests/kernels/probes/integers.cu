#include "probe.h"

PROBE(integers) {
  const unsigned a = integer<unsigned>(0), b = integer<unsigned>(1), c = integer<unsigned>(2);
  const int i = a, j = b, k = c;
  const unsigned long long x = integer<uint64_t>(0), y = integer<uint64_t>(1);
  const long long p = x, q = y;
  EXACT(__brev(a))
  EXACT(__brevll(x))
  EXACT(__clz(i))
  EXACT(__clzll(p))
  EXACT(__ffs(i))
  EXACT(__ffsll(p))
  EXACT(__popc(a))
  EXACT(__popcll(x))
  EXACT(__byte_perm(a, b, c))
  EXACT(__byte_perm(a, b, unsigned(noise(5))))
  EXACT(__fns(a, b % 32, int(noise(5) % 13) - 6))
  EXACT(__funnelshift_l(a, b, c))
  EXACT(__funnelshift_lc(a, b, c))
  EXACT(__funnelshift_r(a, b, c))
  EXACT(__funnelshift_rc(a, b, c))
  EXACT(__rhadd(i, j))
  EXACT(__uhadd(a, b))
  EXACT(__urhadd(a, b))
  EXACT(__sad(i, j, c))
  EXACT(__usad(a, b, c))
  EXACT(__mul24(i, j))
  EXACT(__umul24(a, b))
  EXACT(__mulhi(i, j))
  EXACT(__umulhi(a, b))
  EXACT(__mul64hi(p, q))
  EXACT(__umul64hi(x, y))
  EXACT(__nv_bswap16(a))
  EXACT(__nv_bswap32(a))
  EXACT(__nv_bswap64(x))
  EXACT(abs(i | 1))
  EXACT(labs(p | 1))
  EXACT(llabs(p | 1))
  EXACT(min(i, j))
  EXACT(max(a, b))
  EXACT(min(i, b))
  EXACT(max(a, j))
  EXACT(min(p, y))
  EXACT(max(x, q))
  EXACT(max(p, q))
  EXACT(min(long(p), long(q)))
  EXACT(max(short(i), char(j)))
  EXACT(umin(a, b))
  EXACT(umax(a, b))
  EXACT(llmin(p, q))
  EXACT(llmax(p, q))
  EXACT(ullmin(x, y))
  EXACT(ullmax(x, y))
  EXACT(__dp4a(i, j, k))
  EXACT(__dp4a(a, b, c))
  EXACT(__dp4a(as<char4>(a), as<char4>(b), k))
  EXACT(__dp4a(as<uchar4>(a), as<uchar4>(b), c))
  EXACT(__dp2a_lo(i, j, k))
  EXACT(__dp2a_lo(a, b, c))
  EXACT(__dp2a_lo(as<short2>(a), as<char4>(b), k))
  EXACT(__dp2a_lo(as<ushort2>(a), as<uchar4>(b), c))
  EXACT(__dp2a_hi(i, j, k))
  EXACT(__dp2a_hi(a, b, c))
  EXACT(__dp2a_hi(as<short2>(a), as<char4>(b), k))
  EXACT(__dp2a_hi(as<ushort2>(a), as<uchar4>(b), c))
}

#define UNARY(name) \
  EXACT(name##2(a)) \
  EXACT(name##4(a))
#define BINARY(name) \
  EXACT(name##2(a, b)) \
  EXACT(name##4(a, b))
#define BOTH_SIGNS(name) \
  BINARY(name##s) \
  BINARY(name##u)
#define CHOICES(pick, sign, a, b, c) \
  EXACT(__vi##pick##3_##sign##32(a, b, c)) \
  EXACT(__viadd##pick##_##sign##32(a, b, c)) \
  EXACT(__vi##pick##3_##sign##16x2(a, b, c)) \
  EXACT(__viadd##pick##_##sign##16x2(a, b, c)) \
  EXACT(__vib##pick##_##sign##32(a, b, &low)) \
  EXACT(low) \
  EXACT(__vib##pick##_##sign##16x2(a, b, &high, &low)) \
  EXACT(2 * high + low)
#define NOT_NEGATIVE(pick, suffix) \
  EXACT(__vi##pick##suffix##_relu(i, j)) \
  EXACT(__vi##pick##3##suffix##_relu(i, j, k)) \
  EXACT(__viadd##pick##suffix##_relu(i, j, k))

PROBE(simd) {
  const unsigned a = integer<unsigned>(0), b = integer<unsigned>(1), c = integer<unsigned>(2);
  const int i = a, j = b, k = c;
  bool high, low;
  UNARY(__vabs)
  UNARY(__vabsss)
  UNARY(__vneg)
  UNARY(__vnegss)
  BINARY(__vadd)
  BINARY(__vsub)
  BINARY(__vaddss)
  BINARY(__vaddus)
  BINARY(__vsubss)
  BINARY(__vsubus)
  BINARY(__vhaddu)
  BINARY(__vcmpeq)
  BINARY(__vcmpne)
  BINARY(__vseteq)
  BINARY(__vsetne)
  BOTH_SIGNS(__vabsdiff)
  BOTH_SIGNS(__vavg)
  BOTH_SIGNS(__vmax)
  BOTH_SIGNS(__vmin)
  BOTH_SIGNS(__vsad)
  BOTH_SIGNS(__vcmpge)
  BOTH_SIGNS(__vcmpgt)
  BOTH_SIGNS(__vcmple)
  BOTH_SIGNS(__vcmplt)
  BOTH_SIGNS(__vsetge)
  BOTH_SIGNS(__vsetgt)
  BOTH_SIGNS(__vsetle)
  BOTH_SIGNS(__vsetlt)
  CHOICES(max, s, i, j, k)
  CHOICES(min, s, i, j, k)
  CHOICES(max, u, a, b, c)
  CHOICES(min, u, a, b, c)
  NOT_NEGATIVE(max, _s32)
  NOT_NEGATIVE(min, _s32)
  NOT_NEGATIVE(max, _s16x2)
  NOT_NEGATIVE(min, _s16x2)
}
