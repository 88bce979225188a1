// The linear filter, with the roundings of NVIDIA's hardware.
#pragma once
#include "image.h"

namespace hipshim {
namespace software {

/// Four texels of one plane, x first, and their weights in 256ths.
struct Quad {
  uint4 texels[4];
  int weights[4];

  /// Splits the plane's share by the fraction of x, and then by that of y.
  __device__ __forceinline__ void weigh(int share, int x, int y) {
    const int right = (share * x + 128) >> 8, left = share - right;
    weights[3] = (right * y + 128) >> 8;
    weights[1] = right - weights[3];
    weights[0] = (left * (256 - y) + 128) >> 8;
    weights[2] = left - weights[0];
  }

  /// A texel without weight counts for nothing, even if it is infinite.
  __device__ __forceinline__ float value(int corner, int channel, Format format) const {
    return weights[corner] ? __uint_as_float(widen(texels[corner], channel, format)) : 0;
  }
};

__device__ __forceinline__ int exponent_of(float x) {
  return (__float_as_uint(x) >> 23 & 255) - 126;
}
__device__ __forceinline__ float power_of_two(int exponent) {
  return __uint_as_float((exponent + 127) << 23);
}

/// Halves are summed in fixed point, and the result is a half again.
template <int Planes>
__device__ __forceinline__ float filter_halves(const Quad (&quads)[Planes], int channel) {
  constexpr Format format{2, 4, cudaChannelFormatKindFloat, 0};
  int sums[Planes], exponents[Planes], highest = -24;
  float plain = 0;
#pragma unroll
  for (int z = 0; z < Planes; ++z) {
    float values[4];
    sums[z] = 0, exponents[z] = -24;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      plain += values[i] = quads[z].value(i, channel, format);
      exponents[z] = max(exponents[z], min(exponent_of(values[i]), 16));
    }
    // A plane's texels keep 15 bits of the largest among them.
#pragma unroll
    for (int i = 0; i < 4; ++i)
      sums[z] += quads[z].weights[i] * __float2int_rz(values[i] * power_of_two(15 - exponents[z]) *
                                                      (fabsf(values[i]) < 65536));
    highest = max(highest, exponents[z]);
  }
  if (!(fabsf(plain) < 1e9f)) return plain;
  // Planes meet at an exponent that moves in steps of four.
  const int common = ((highest + 6) & -4) - 3;
  int total = 0;
#pragma unroll
  for (int z = 0; z < Planes; ++z) total += sums[z] * 8 >> min(common - exponents[z], 31);
  // It counts 2 to the power of `common - 26`. A tie rounds away from zero.
  const int size = abs(total), dropped = min(max(max(21 - __clz(size), 2 - common), 0), 30);
  const int rounded = (size + (1 << dropped >> 1)) >> dropped << dropped;
  return (total < 0 ? -rounded : rounded) * power_of_two(common - 26);
}

/// A sum of weighed integers as a float, which has 16 bits.
__device__ __forceinline__ float normalize_sum(int sum, Format format) {
  if (format.channel_bytes == 1)
    sum = format.kind == cudaChannelFormatKindSigned ? sum * 258 + (sum >> 7) : sum * 257;
  return normalize((sum + 128) >> 8, 16, format);
}
template <int Planes>
__device__ __forceinline__ float filter_integers(const Quad (&quads)[Planes], int channel,
                                                 Format format) {
  int sum = 0;
#pragma unroll
  for (int i = 0; i < 4 * Planes; ++i)
    sum += quads[i / 4].weights[i % 4] * int(widen(quads[i / 4].texels[i % 4], channel, format));
  return normalize_sum(sum, format);
}

template <int Planes>
__device__ __forceinline__ float filter(const Quad (&quads)[Planes], int channel, Format format) {
  if (format.kind != cudaChannelFormatKindFloat) return filter_integers(quads, channel, format);
  if (format.channel_bytes == 2) return filter_halves(quads, channel);
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 4 * Planes; ++i)
    sum = fmaf(quads[i / 4].value(i % 4, channel, format), quads[i / 4].weights[i % 4] * 0x1p-8f,
               sum);
  return sum;
}

} // namespace software
} // namespace hipshim
