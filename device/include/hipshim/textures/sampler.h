// Texture reads over read-only loads. Where NVIDIA's hardware rounds, this rounds alike.
//
// A read in the result's own format is inlined, if it lies inside or clamps. All else is a call.
#pragma once
#include "filter.h"

namespace hipshim {
namespace software {

/// The two texels around a coordinate, and the second one's share of 256. -1 is the border.
struct Pair {
  int index[2], fraction;
};

class Sampler {
  /// The bits of fraction of a position, and so of a coordinate that is not normalised.
  static constexpr int TEXEL_BITS = 9;
  const char* border;
  Image image;

  __device__ __forceinline__ explicit Sampler(cudaTextureObject_t texture)
      : border(reinterpret_cast<const char*>(texture) + sizeof(Image)),
        image(read_only<Image>(reinterpret_cast<const void*>(texture))) {}

  __device__ __forceinline__ int mode(int axis) const {
    return image.address_modes >> 2 * axis & 3;
  }

  /// A coordinate in fixed point. The conversion saturates.
  __device__ __forceinline__ int fixed(float x) const {
    return __float2int_rd(x * power_of_two(image.coordinate_bits));
  }

  /// In 512ths of a texel.
  __device__ __forceinline__ int position(int axis, int fixed) const {
    const int bits = image.coordinate_bits;
    if (bits == TEXEL_BITS) return fixed;
    return (long long)max(min(fixed, 2 << bits), -2 * (1 << bits)) * image.size[axis] >>
           (bits - TEXEL_BITS);
  }

  /// A filter's position stops at the centres of the outer texels.
  __device__ __forceinline__ int clamp(int axis, int position, bool is_filtered) const {
    return max(min(position, image.size[axis] * 512 - (is_filtered ? 256 : 1)),
               is_filtered ? 256 : 0);
  }

  __device__ __forceinline__ Pair around(int position, bool is_filtered) const {
    if (!is_filtered) return {{position >> 9, position >> 9}, 0};
    const int centred = (position - 255) >> 1;
    return {{centred >> 8, (centred + 255) >> 8}, centred & 255};
  }

  __device__ __forceinline__ int resolve(int axis, int index) const {
    const int size = image.size[axis];
    if (unsigned(index) < unsigned(size)) return index;
    if (mode(axis) == cudaAddressModeBorder) return -1;
    if (mode(axis) == cudaAddressModeWrap) return index < 0 ? size - 1 : 0;
    return index < 0                            ? 0
           : mode(axis) == cudaAddressModeClamp ? size - 1
                                                : max(2 * size - 1 - index, 0);
  }

  /// The position of any coordinate, as near as the address mode allows.
  __device__ __forceinline__ int reduce(int axis, float x) const {
    const bool repeats = mode(axis) == cudaAddressModeWrap || mode(axis) == cudaAddressModeMirror;
    const float far = image.coordinate_bits == TEXEL_BITS ? 0x1p18f : 2;
    // NaN and subnormals count as zero.
    x = fabsf(x) >= 0x1p-126f ? x : 0;
    x = !repeats ? fminf(fmaxf(x, -2), far) : fabsf(x) < 0x1p24f ? x - 2 * truncf(x * .5f) : 0;
    const int period = (mode(axis) == cudaAddressModeWrap ? 1 : 2) << image.coordinate_bits;
    return position(axis, repeats ? fixed(x) & (period - 1) : fixed(x));
  }

  __device__ __forceinline__ Pair locate(int axis, float x, bool is_filtered) const {
    const int at = reduce(axis, x);
    const Pair pair =
        around(mode(axis) == cudaAddressModeClamp ? clamp(axis, at, is_filtered) : at, is_filtered);
    return {{resolve(axis, pair.index[0]), resolve(axis, pair.index[1])}, pair.fraction};
  }

  /// Both neighbours, also where the second has no weight or the coordinate is clamped.
  __device__ __forceinline__ Pair neighbours(int axis, float x) const {
    const int first = around(reduce(axis, x), true).index[0];
    return {{resolve(axis, first), resolve(axis, first + 1)}, 0};
  }

  /// Returns whether clamping, which this does, left the position as it was.
  __device__ __forceinline__ bool locate_inside(int axis, float x, bool is_filtered,
                                                Pair& pair) const {
    const int at = position(axis, fixed(x)), inside = clamp(axis, at, is_filtered);
    pair = around(inside, is_filtered);
    return at == inside;
  }

  template <bool MayBeBorder>
  __device__ __forceinline__ uint4 texel(Format format, int x, int y, int z) const {
    const char* const inside =
        row_of(image, y, z) + unsigned(x) * (format.channel_bytes * format.channels);
    return load_texel(MayBeBorder && (x | y | z) < 0 ? border : inside, format);
  }

  template <bool MayBeBorder>
  __device__ __forceinline__ void load(Quad& quad, Format format, Pair x, Pair y, int z) const {
#pragma unroll
    for (int i = 0; i < 4; ++i)
      quad.texels[i] = texel<MayBeBorder>(format, x.index[i % 2], y.index[i / 2], z);
  }

  template <class T> static __device__ __forceinline__ T unfiltered(uint4 texel, Format format) {
    return assemble<T>([&](int channel) { return read_channel(texel, channel, format); });
  }

  template <class T, int Planes, bool MayBeBorder>
  __device__ __forceinline__ T read(Format format, bool is_filtered, Pair x, Pair y, Pair z) const {
    if (!is_filtered)
      return unfiltered<T>(texel<MayBeBorder>(format, x.index[0], y.index[0], z.index[0]), format);
    Quad quads[Planes];
#pragma unroll
    for (int i = 0; i < Planes; ++i) {
      load<MayBeBorder>(quads[i], format, x, y, z.index[i]);
      quads[i].weigh(i ? z.fraction : 256 - z.fraction, x.fraction, y.fraction);
    }
    return assemble<T>(
        [&](int channel) { return __float_as_uint(filter(quads, channel, format)); });
  }

  __device__ __forceinline__ Pair of_layer(unsigned layer) const {
    return {{int(min(layer, unsigned(image.size[2] - 1))), 0}, 0};
  }

  /// Only floats can be filtered.
  template <class T> __device__ __forceinline__ bool filters() const {
    return std::is_same<typename Channels<T>::Type, float>::value && image.is_filtered;
  }

  template <class T, int Planes>
  static __device__ __attribute__((noinline)) T sample_any(cudaTextureObject_t texture, float x,
                                                           float y, float z, int layer) {
    const Sampler self(texture);
    const bool is_filtered = self.filters<T>();
    const Pair planes = Planes > 1 ? self.locate(2, z, is_filtered) : self.of_layer(layer);
    return self.read<T, Planes, true>(self.image.format, is_filtered,
                                      self.locate(0, x, is_filtered),
                                      self.locate(1, y, is_filtered), planes);
  }

  template <class T, int Axes, bool IsFiltered>
  __device__ __forceinline__ bool sample_inside(float x, float y, float z, int layer,
                                                T& result) const {
    Pair columns, rows{}, planes = of_layer(layer);
    constexpr int all_clamp = 0b010101;
    const bool is_unchanged =
        locate_inside(0, x, IsFiltered, columns) &
        (Axes > 1 ? locate_inside(1, y, IsFiltered, rows) : mode(1) == cudaAddressModeClamp) &
        (Axes < 3 || locate_inside(2, z, IsFiltered, planes));
    const bool is_inside = is_unchanged || image.address_modes == all_clamp;
    if (is_inside)
      result = read<T, 1 + Axes / 3, false>(format_of<T>(), IsFiltered, columns, rows, planes);
    return is_inside;
  }

public:
  template <class T>
  static __device__ __forceinline__ T fetch(cudaTextureObject_t texture, int index) {
    const Sampler self(texture);
    const Format format = self.image.format, own = format_of<T>();
    if (self.image.size[1] != 0 || unsigned(index) >= unsigned(self.image.size[0])) return {};
    if (as_word(format) == as_word(own))
      return unfiltered<T>(self.texel<false>(own, index, 0, 0), own);
    return unfiltered<T>(self.texel<false>(format, index, 0, 0), format);
  }

  /// A volume takes `z`, and anything else `layer`. A row is an image at y = 0, as on NVIDIA.
  template <class T, int Axes>
  static __device__ __forceinline__ T sample(cudaTextureObject_t texture, float x, float y, float z,
                                             int layer) {
    const Sampler self(texture);
    T result;
    if (as_word(self.image.format) == as_word(format_of<T>()) &&
        (self.filters<T>() ? self.sample_inside<T, Axes, true>(x, y, z, layer, result)
                           : self.sample_inside<T, Axes, false>(x, y, z, layer, result)))
      return result;
    return sample_any<T, 1 + Axes / 3>(texture, x, y, z, layer);
  }

  /// One channel of the four texels that a filter would weigh, counter-clockwise from the lower
  /// left.
  template <class T>
  static __device__ __attribute__((noinline)) T gather(cudaTextureObject_t texture, float x,
                                                       float y, int channel) {
    const Sampler self(texture);
    Quad quad;
    self.load<true>(quad, self.image.format, self.neighbours(0, x), self.neighbours(1, y), 0);
    return assemble<T>([&](int corner) {
      const Format format = self.image.format;
      const unsigned value =
          widen(quad.texels[corner < 2 ? corner + 2 : 3 - corner], channel & 3, format);
      return format.is_normalized ? __float_as_uint(normalize_sum(value * 256, format)) : value;
    });
  }
};

#define HIPSHIM_READ(name, parameters, ...) \
  template <class T> __device__ __forceinline__ T name parameters { return Sampler::__VA_ARGS__; }
HIPSHIM_READ(tex1Dfetch, (cudaTextureObject_t t, int index), fetch<T>(t, index))
HIPSHIM_READ(tex1D, (cudaTextureObject_t t, float x), sample<T, 1>(t, x, 0, 0, 0))
HIPSHIM_READ(tex2D, (cudaTextureObject_t t, float x, float y), sample<T, 2>(t, x, y, 0, 0))
HIPSHIM_READ(tex3D, (cudaTextureObject_t t, float x, float y, float z), sample<T, 3>(t, x, y, z, 0))
HIPSHIM_READ(tex1DLayered, (cudaTextureObject_t t, float x, int layer),
             sample<T, 1>(t, x, 0, 0, layer))
HIPSHIM_READ(tex2DLayered, (cudaTextureObject_t t, float x, float y, int layer),
             sample<T, 2>(t, x, y, 0, layer))
HIPSHIM_READ(tex2Dgather, (cudaTextureObject_t t, float x, float y, int channel = 0),
             gather<T>(t, x, y, channel))
#undef HIPSHIM_READ

} // namespace software
} // namespace hipshim
