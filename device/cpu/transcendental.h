// The hardware's approximate functions, to within a unit in the last place.
#pragma once
#include "common.h"
#include "floats.h"

/// Horner's rule, from the constant term up.
template <class T, class... Rest> HELPER T polynomial(T x, T first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0)
    return first;
  else if constexpr (sizeof(T) == 4)
    return __builtin_fmaf(polynomial(x, rest...), x, first);
  else
    return __builtin_fma(polynomial(x, rest...), x, first);
}

/// e to the power of `rest`, which is at most half of ln 2, times 2 to the power of `whole`.
HELPER float scaled_exp(float rest, float whole) {
  const float power =
      polynomial(rest, 1.f, 1.f, 1 / 2.f, 1 / 6.f, 1 / 24.f, 1 / 120.f, 1 / 720.f, 1 / 5040.f);
  // Adding this constant leaves a small integer in the low bits.
  const int exponent = int(bits_of(whole + 0x1.8p23f) - bits_of(0x1.8p23f)), half = exponent >> 1;
  return power * float_of(u32(half + 127) << 23) * float_of(u32(exponent - half + 127) << 23);
}

INSTRUCTION(float, exp2_f32)(float x) {
  x = clamp(x, -160.f, 160.f);
  const float whole = __builtin_rintf(x);
  return scaled_exp((x - whole) * 0x1.62e43p-1f, whole);
}

INSTRUCTION(float, exp_f32)(float x) {
  x = clamp(x, -110.f, 110.f);
  const float whole = __builtin_rintf(x * 0x1.715476p0f);
  return scaled_exp(__builtin_fmaf(whole, 0x1.05c61p-29f, __builtin_fmaf(whole, -0x1.62e43p-1f, x)),
                    whole);
}

INSTRUCTION(float, exp10_f32)(float x) {
  const double exponent = clamp(x, -48.f, 48.f) * 0x1.a934f0979a371p1,
               whole = __builtin_rint(exponent);
  return scaled_exp(float((exponent - whole) * 0x1.62e42fefa39efp-1), float(whole));
}

HELPER float scaled_log2(float x, double factor) {
  // The fraction lies within a factor of the root of 2 from 1.
  const long exponent = long(bits_of(double(x)) - bits_of(0x1.6a09e667f3bcdp-1)) >> 52;
  const double fraction = float_of(bits_of(double(x)) - (u64(exponent) << 52));
  const double ratio = (fraction - 1) / (fraction + 1);
  const double series =
      polynomial(ratio * ratio, 1., 1 / 3., 1 / 5., 1 / 7., 1 / 9., 1 / 11., 1 / 13.);
  const float result = float((int(exponent) + ratio * series * 0x1.71547652b82fep1) * factor);
  const float special = pick(x == 0, -__builtin_inff(), pick(x < 0, __builtin_nanf(""), x));
  return pick((x > 0) & (x < __builtin_inff()), result, special);
}

INSTRUCTION(float, log2_f32)(float x) { return scaled_log2(x, 1); }
INSTRUCTION(float, log_f32)(float x) { return scaled_log2(x, 0x1.62e42fefa39efp-1); }
INSTRUCTION(float, log10_f32)(float x) { return scaled_log2(x, 0x1.34413509f79ffp-2); }

HELPER float sine_of_turns(double turns) {
  const double near = turns - __builtin_rint(turns);
  const double folded = pick(__builtin_fabs(near) > .25, __builtin_copysign(.5, near) - near, near);
  const double angle = pick(turns == 0, turns, folded) * 0x1.921fb54442d18p2;
  return float(angle * polynomial(-angle * angle, 1., 1 / 6., 1 / 120., 1 / 5040., 1 / 362880.,
                                  1 / 39916800., 1 / 6227020800.));
}

INSTRUCTION(float, amdgcn_sin_f32)(float turns) { return sine_of_turns(turns); }
INSTRUCTION(float, amdgcn_cos_f32)(float turns) { return sine_of_turns(turns + .25); }
INSTRUCTION(float, sin_f32)(float x) { return sine_of_turns(x * 0x1.45f306dc9c883p-3); }
INSTRUCTION(float, cos_f32)(float x) { return sine_of_turns(x * 0x1.45f306dc9c883p-3 + .25); }

/// The argument at `index`, or zero past the last.
HELPER u64 word_at(u32) { return 0; }
template <class... Rest> HELPER u64 word_at(u32 index, u64 first, Rest... rest) {
  return (first & -u64(index == 0)) | word_at(index - 1, rest...);
}

HELPER u64 two_over_pi(u32 word) {
  return word_at(word, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
                 0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
                 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
                 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
                 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab);
}

/// 53 bits of 2/pi, from where they matter for an angle of this size.
INSTRUCTION(double, amdgcn_trig_preop_f64)(double angle, u32 segment) {
  const int exponent = bits_of(angle) >> 52 & 0x7ff;
  const u32 shift = (segment & 31) * 53 + pick(exponent > 1077, exponent - 1077, 0);
  const u64 bits =
      two_over_pi(shift / 64) << shift % 64 | two_over_pi(shift / 64 + 1) >> 1 >> (63 - shift % 64);
  return hipshim_cpu_ldexp_f64(double(bits >> 11),
                               pick(exponent >= 1968, 128, 0) - 53 - int(shift));
}
