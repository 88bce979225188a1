// NVIDIA's e4m3 and e5m2, in software: AMD's own 8-bit formats have another bias and no -0.
#pragma once
#include "narrow_formats.h"

namespace hipshim {
namespace detail {

/// What follows the largest finite value is NaN in e4m3, and infinity in e5m2.
HIPSHIM_ANYWHERE uint8_t nearest_fp8(float x, bool saturates, bool is_e4m3) {
  const unsigned size = is_e4m3 ? Magnitude<4, 3>::nearest(x) : Magnitude<5, 2>::nearest(x);
  const unsigned largest = (is_e4m3 ? 0x7e : 0x7b) + !saturates;
  return x != x ? 0x7f : (bit_cast<unsigned>(x) >> 31 << 7) | min(size, largest);
}

HIPSHIM_ANYWHERE float fp8_value(uint8_t bits, bool is_e4m3) {
  if (!is_e4m3) return Half::value(bits << 8);
  const float size =
      (bits & 0x7f) == 0x7f ? __builtin_nanf("") : Magnitude<4, 3>::value(bits & 0x7f);
  return bits >> 7 ? -size : size;
}

} // namespace detail
} // namespace hipshim
