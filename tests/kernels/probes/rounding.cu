#include "probe.h"

#define ARITHMETIC(T, prefix, fused) \
  const T a = real<T>(0), b = real<T>(1), c = real<T>(2), x = sample<T>(), \
          product = prefix##mul_rn(a, b); \
  EACH_ROUNDING(prefix##add, a, b) \
  EACH_ROUNDING(prefix##sub, a, b) \
  EACH_ROUNDING(prefix##mul, a, b) \
  EACH_ROUNDING(prefix##div, a, b) \
  EACH_ROUNDING(prefix##rcp, x) \
  EACH_ROUNDING(prefix##sqrt, x) \
  EACH_ROUNDING(fused, a, b, c) \
  EACH_ROUNDING(fused, a, b, -product) \
  EXACT(prefix##add_rn(prefix##mul_rn(a, c), b)) \
  EXACT(a / b) \
  EXACT(b* c + x)
#define TO_INTEGERS(T) \
  EACH_ROUNDING(__##T##2int, x) \
  EACH_ROUNDING(__##T##2uint, x) \
  EACH_ROUNDING(__##T##2ll, x) \
  EACH_ROUNDING(__##T##2ull, x) \
  EACH_ROUNDING(__ll2##T, integer<int64_t>(0)) \
  EACH_ROUNDING(__ull2##T, integer<uint64_t>(0))

PROBE(float_rounding) {
  ARITHMETIC(float, __f, __fmaf)
  TO_INTEGERS(float)
  EACH_ROUNDING(__fmaf_ieee, a, b, c)
  EACH_ROUNDING(__int2float, integer<int>(0))
  EACH_ROUNDING(__uint2float, integer<unsigned>(0))
  EXACT(__saturatef(x))
  EXACT(__frsqrt_rn(x))
  EXACT(__float_as_int(x))
  EXACT(__float_as_uint(x))
  EXACT(__int_as_float(integer<int>(0)))
  EXACT(__uint_as_float(integer<unsigned>(0)))
}

PROBE(double_rounding) {
  ARITHMETIC(double, __d, __fma)
  TO_INTEGERS(double)
  EACH_ROUNDING(__double2float, x)
  EXACT(__int2double_rn(integer<int>(0)))
  EXACT(__uint2double_rn(integer<unsigned>(0)))
  EXACT(__double_as_longlong(x))
  EXACT(__longlong_as_double(integer<int64_t>(0)))
  EXACT(__double2hiint(x))
  EXACT(__double2loint(x))
  EXACT(__hiloint2double(integer<int>(0), integer<int>(1)))
}
