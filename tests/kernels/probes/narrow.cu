#include "probe.h"

// These expand a name before a row spells it.
#define CALL(name, ...) EXACT(name(__VA_ARGS__))
#define ROUNDED(name, ...) EACH_ROUNDING(name, __VA_ARGS__)

#define BINARY(name, suffix) \
  EXACT(name##suffix(a, b)) \
  EXACT(name##2##suffix(p, q))
#define FUSED(suffix) \
  EXACT(__hfma##suffix(a, b, c)) \
  EXACT(__hfma2##suffix(p, q, r))
#define COMPARISON(name) \
  EXACT(__h##name(a, b)) \
  EXACT(__h##name##2(p, q)) \
  EXACT(__hb##name##2(p, q)) \
  EXACT(__h##name##2_mask(p, q))
#define MATH(ulps, name) \
  CLOSE(ulps, h##name(x)) \
  CLOSE(ulps, h2##name(p))

PROBE(fp16) {
  using One = __half;
  using Two = __half2;
#define NAMED(before, after) before##half##after
#define ONE_TO_TWO __half2half2
#include "narrow.inc"
#undef NAMED
#undef ONE_TO_TWO
}

PROBE(bf16) {
  using One = __nv_bfloat16;
  using Two = __nv_bfloat162;
#define NAMED(before, after) before##bfloat16##after
#define ONE_TO_TWO __bfloat162bfloat162
#include "narrow.inc"
  EXACT(__half(x))
  EXACT(One(sample<__half>()))
}
