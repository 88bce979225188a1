// What a texture or surface object points to where there is no hardware for it, and its texels.
#pragma once
#if defined(__NVCC__)
#include <cuda_fp16.h>
#endif
#include <hipshim/ldg.h>
#include <type_traits>

namespace hipshim {
namespace software {

struct alignas(4) Format {
  unsigned char channel_bytes, channels, kind, is_normalized;
};

/// `Image` in src/texture/software.rs. The border's texel follows it.
struct alignas(16) Image {
  const char* texels;
  unsigned row_bytes;
  Format format;
  /// The height is zero for linear memory.
  int size[3];
  unsigned char address_modes, is_filtered;
  unsigned short coordinate_bits;
};

template <class T> __device__ __forceinline__ T read_only(const void* address) {
  detail::Storage<T> value;
  detail::copy_read_only(value, static_cast<const T*>(address));
  return *reinterpret_cast<const T*>(&value);
}

/// Also the offset of a layer.
__device__ __forceinline__ const char* row_of(const Image& image, unsigned y, unsigned z) {
  return image.texels + size_t(z * image.size[1] + y) * image.row_bytes;
}

/// The channels of a scalar or a vector.
template <class T, class = void> struct Channels {
  using Type = T;
  static constexpr int COUNT = 1;
};
template <class T> struct Channels<T, decltype(void(T::x))> {
  using Type = decltype(T::x);
  static constexpr int COUNT = sizeof(T) / sizeof(Type);
};

/// A texel's bytes, followed by zeros.
__device__ __forceinline__ uint4 load_texel(const char* address, Format format) {
  const int bytes = format.channel_bytes * format.channels;
  if (bytes == 16) return read_only<uint4>(address);
  if (bytes == 8) {
    const uint2 pair = read_only<uint2>(address);
    return {pair.x, pair.y, 0, 0};
  }
  if (bytes == 4) return {read_only<unsigned>(address), 0, 0, 0};
  if (bytes == 2) return {read_only<unsigned short>(address), 0, 0, 0};
  return {read_only<unsigned char>(address), 0, 0, 0};
}

__device__ __forceinline__ float half_value(unsigned short bits) {
#if defined(__NVCC__)
  return __half2float(__ushort_as_half(bits));
#else
  return __builtin_bit_cast(_Float16, bits);
#endif
}

/// A channel as a 32-bit integer or float.
__device__ __forceinline__ unsigned widen(uint4 texel, int channel, Format format) {
  if (format.channel_bytes == 4)
    return channel == 0 ? texel.x : channel == 1 ? texel.y : channel == 2 ? texel.z : texel.w;
  const int bits = 8 * format.channel_bytes, offset = bits * channel;
  const unsigned top = (offset < 32 ? texel.x : texel.y) << (32 - bits - offset % 32);
  if (format.kind == cudaChannelFormatKindFloat) return __float_as_uint(half_value(top >> 16));
  return format.kind == cudaChannelFormatKindSigned ? int(top) >> (32 - bits) : top >> (32 - bits);
}

/// `value / largest`, correctly rounded whatever the build says about division.
__device__ __forceinline__ float normalize(int value, int bits, Format format) {
  const int largest = (1 << (bits - (format.kind == cudaChannelFormatKindSigned))) - 1;
  const float inverse = 1.f / largest, x = value < -largest ? -largest : value, near = x * inverse;
  return fmaf(fmaf(-near, largest, x), inverse, near);
}

/// A channel as an unfiltered read gives it.
__device__ __forceinline__ unsigned read_channel(uint4 texel, int channel, Format format) {
  const unsigned value = widen(texel, channel, format);
  if (!format.is_normalized) return value;
  return __float_as_uint(normalize(value, 8 * format.channel_bytes, format));
}

/// Makes a `T` of the 32 bits that `channel` gives for each of its own.
template <class T, class Channel> __device__ __forceinline__ T assemble(Channel channel) {
  using Part = typename Channels<T>::Type;
  static_assert(sizeof(Part) <= 4 && Channels<T>::COUNT != 3,
                "a texel has 1, 2 or 4 channels of up to 32 bits; the fp_ functions read doubles");
  T result;
#pragma unroll
  for (int i = 0; i < Channels<T>::COUNT; ++i) {
    const unsigned bits = channel(i);
    reinterpret_cast<Part*>(&result)[i] =
        std::is_same<Part, float>::value ? Part(__uint_as_float(bits)) : Part(bits);
  }
  return result;
}

template <class Part>
constexpr cudaChannelFormatKind KIND =
    std::is_same<Part, float>::value ? cudaChannelFormatKindFloat
    : std::is_signed<Part>::value    ? cudaChannelFormatKindSigned
                                     : cudaChannelFormatKindUnsigned;

/// The format that needs no conversion to become a `T`.
template <class T> __device__ __forceinline__ Format format_of() {
  using Part = typename Channels<T>::Type;
  return {sizeof(Part), Channels<T>::COUNT, KIND<Part>, 0};
}

__device__ __forceinline__ unsigned as_word(Format format) {
  unsigned word;
  memcpy(&word, &format, sizeof word);
  return word;
}

} // namespace software
} // namespace hipshim
