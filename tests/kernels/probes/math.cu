#include "probe.h"

#define PAIR(ulps, name) FUNCTION_WITHOUT_RESULT(ulps, name) CLOSE(ulps, second)

PROBE(float_math) {
  using T = float;
#define FUNCTION(ulps, double_ulps, name, ...) CLOSE(ulps, name##f(__VA_ARGS__))
#define FUNCTION_WITHOUT_RESULT(ulps, name) CLOSE(ulps, (name##f(x, &first, &second), first))
#define BESSEL(name, ...) NEAR(9, 2.2e-6, name##f(__VA_ARGS__))
#include "math.inc"
#undef FUNCTION
#undef FUNCTION_WITHOUT_RESULT
#undef BESSEL
}

PROBE(double_math) {
  using T = double;
#define FUNCTION(float_ulps, ulps, name, ...) CLOSE(ulps, name(__VA_ARGS__))
#define FUNCTION_WITHOUT_RESULT(ulps, name) CLOSE(ulps, (name(x, &first, &second), first))
#define BESSEL(name, ...) NEAR(9, 5e-12, name(__VA_ARGS__))
#include "math.inc"
}

PROBE(fast_math) {
  const float angle = between(-3, 3), small = between(0, 8), a = real<float>(0), b = real<float>(1);
  float sine, cosine;
  NEAR(0, 4e-7, __sinf(angle))
  NEAR(0, 5e-7, __cosf(angle))
  NEAR(0, 4e-7, (__sincosf(angle, &sine, &cosine), sine))
  NEAR(0, 5e-7, cosine)
  NEAR(0, 3e-6, __tanf(angle / 3))
  NEAR(0, 5e-4, __tanhf(angle))
  CLOSE(6, __expf(angle))
  CLOSE(11, __exp10f(angle))
  NEAR(3, 4e-7, __logf(small))
  NEAR(2, 2.4e-7, __log2f(small))
  NEAR(3, 6e-8, __log10f(small))
  CLOSE(24, __powf(small, angle))
  CLOSE(2, __fdividef(a, b))
  CLOSE(2, fdividef(a, b))
}
