// Texture and surface references, which CUDA 12 removed. Each is a variable that holds an object.
//
// hipshim-build includes this where a source names one, and makes each declaration `__device__`.
#pragma once
#include "image.h"
#include "signatures.h"
#include <utility>

namespace hipshim {
namespace detail {

/// What the bindings learn of a declaration. A filter of -1 is any.
template <int Type, int IsNormalized, int Filter> struct Declared {};

/// Zero stands for clamping, since a reference starts as zeros.
struct AddressMode {
  int flipped;
  void operator=(cudaTextureAddressMode mode) { flipped = mode ^ cudaAddressModeClamp; }
  operator cudaTextureAddressMode() const {
    return cudaTextureAddressMode(flipped ^ cudaAddressModeClamp);
  }
};

template <class Part> struct Vectors;
#define HIPSHIM_VECTORS(Part, name) \
  template <> struct Vectors<Part> { \
    using Four = name##4; \
  };
HIPSHIM_VECTORS(char, char)
HIPSHIM_VECTORS(signed char, char)
HIPSHIM_VECTORS(unsigned char, uchar)
HIPSHIM_VECTORS(short, short)
HIPSHIM_VECTORS(unsigned short, ushort)
HIPSHIM_VECTORS(int, int)
HIPSHIM_VECTORS(unsigned, uint)
HIPSHIM_VECTORS(float, float)
#undef HIPSHIM_VECTORS

template <class T> using PartOf = typename software::Channels<T>::Type;
template <class T, int Count = software::Channels<T>::COUNT>
using FloatsOf = std::conditional_t<
    std::is_arithmetic<T>::value, float,
    std::conditional_t<Count == 1, float1, std::conditional_t<Count == 2, float2, float4>>>;
template <class T, cudaTextureReadMode Mode>
using ReadOf = std::conditional_t<Mode == cudaReadModeElementType, T, FloatsOf<T>>;

} // namespace detail
} // namespace hipshim

struct textureReference {
  cudaTextureObject_t object;
  // Host code sets these before it binds the reference.
  int normalized;
  cudaTextureFilterMode filterMode;
  hipshim::detail::AddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
};

template <class T, int Type = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType,
          int Filter = -1>
struct texture : textureReference {
  hipshim::detail::Declared<Type, Mode, Filter> declared;
};

template <class T, int Type = cudaSurfaceType1D> struct surface {
  cudaSurfaceObject_t object;
  hipshim::detail::Declared<Type, 0, -1> declared;
};

#define HIPSHIM_READ(name, type, parameters, arguments) \
  template <class T, cudaTextureReadMode Mode, int Filter> \
  __device__ __forceinline__ auto name(const texture<T, type, Mode, Filter>& reference, \
                                       HIPSHIM_LIST parameters) { \
    return name<hipshim::detail::ReadOf<T, Mode>>(reference.object, HIPSHIM_LIST arguments); \
  }
HIPSHIM_EACH_TEXTURE_READ(HIPSHIM_READ)
#undef HIPSHIM_READ

template <class T, cudaTextureReadMode Mode, int Filter>
__device__ __forceinline__ auto
tex2Dgather(const texture<T, cudaTextureType2D, Mode, Filter>& reference, float x, float y,
            int channel = 0) {
  using Part = hipshim::detail::PartOf<hipshim::detail::ReadOf<T, Mode>>;
  return tex2Dgather<typename hipshim::detail::Vectors<Part>::Four>(reference.object, x, y,
                                                                    channel);
}

#define HIPSHIM_ACCESS(name, type, parameters, arguments, place) \
  template <class T, class Format> \
  __device__ __forceinline__ T name##read(const surface<Format, type>& reference, \
                                          HIPSHIM_LIST parameters, \
                                          cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    return name##read<T>(reference.object, HIPSHIM_LIST arguments, mode); \
  } \
  template <class T, class Format> \
  __device__ __forceinline__ void name##read( \
      T* result, const surface<Format, type>& reference, HIPSHIM_LIST parameters, \
      cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    *result = name##read<T>(reference.object, HIPSHIM_LIST arguments, mode); \
  } \
  template <class T, class Format> \
  __device__ __forceinline__ void name##write( \
      T value, const surface<Format, type>& reference, HIPSHIM_LIST parameters, \
      cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    name##write(value, reference.object, HIPSHIM_LIST arguments, mode); \
  }
HIPSHIM_EACH_SURFACE(HIPSHIM_ACCESS)
#undef HIPSHIM_ACCESS

namespace hipshim {
namespace detail {

/// A linear filter reads 8- and 16-bit integers as normalised floats.
template <class T, int Type, int Filter = -1> struct DeclaredTexture {
  static constexpr bool IS_NORMALIZED =
      Filter == cudaFilterModeLinear && std::is_integral<PartOf<T>>::value;
  static_assert(!IS_NORMALIZED || sizeof(PartOf<T>) < 4,
                "32-bit integers cannot have a linear filter");
  using Reference = texture<T, Type, cudaTextureReadMode(IS_NORMALIZED), Filter>;
};

template <class T, int Type, int Filter = -1>
using hipshim_texture = typename DeclaredTexture<T, Type, Filter>::Reference;

} // namespace detail
} // namespace hipshim
using hipshim::detail::hipshim_texture;

/// Each declares a reference to texels of the type `format`. A filter after that is checked at each
/// launch.
#define HIPSHIM_TEXTURE_1D(name, format, ...) hipshim_texture<format, 1, ##__VA_ARGS__> name
#define HIPSHIM_TEXTURE_2D(name, format, ...) hipshim_texture<format, 2, ##__VA_ARGS__> name
#define HIPSHIM_TEXTURE_3D(name, format, ...) hipshim_texture<format, 3, ##__VA_ARGS__> name
#define HIPSHIM_TEXTURE_3D_FILTER(name, format, filter) HIPSHIM_TEXTURE_3D(name, format, filter)
#define HIPSHIM_SURFACE_1D(name, format) surface<format, 1> name
#define HIPSHIM_SURFACE_2D(name, format) surface<format, 2> name
#define HIPSHIM_SURFACE_3D(name, format) surface<format, 3> name

#include "binding.h"
