// CUDA's functions on texture and surface objects.
#pragma once
#include "texture_types.h"
#include <hipshim/textures/sampler.h>
#include <hipshim/textures/signatures.h>

namespace hipshim {
namespace software {

/// Where a `T` of a surface lies, or null if it is outside and reads as zero. x counts bytes.
/// Rows are dense, so the place may have less than a `T`'s alignment.
template <class T>
HIPSHIM_DEVICE_INLINE char* surface_place(cudaSurfaceObject_t surface, int x, int y, int z,
                                          cudaSurfaceBoundaryMode mode) {
  static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                "a surface access has 1, 2, 4, 8 or 16 bytes");
  const Image image = read_only<Image>(reinterpret_cast<const void*>(surface));
  const int last = (image.row_bytes / sizeof(T) - 1) * sizeof(T);
  if (x % int(sizeof(T)) != 0) __builtin_trap();
  if (mode == cudaBoundaryModeClamp) {
    x = max(min(x, last), 0);
    y = max(min(y, image.size[1] - 1), 0);
    z = max(min(z, image.size[2] - 1), 0);
  }
  if ((x | y | z) >= 0 && x <= last && y < image.size[1] && z < image.size[2])
    return const_cast<char*>(row_of(image, y, z)) + x;
  if (mode == cudaBoundaryModeTrap) __builtin_trap();
  return nullptr;
}

/// A layer below zero counts as one past the last.
HIPSHIM_DEVICE int plane_of(int type, int, int, int z) { return type > 3 && z < 0 ? INT_MAX : z; }

} // namespace software
} // namespace hipshim

#define HIPSHIM_READ(name, type, parameters, arguments) \
  using hipshim::software::name; \
  template <class T> \
  HIPSHIM_DEVICE_INLINE void name(T* result, cudaTextureObject_t object, \
                                  HIPSHIM_LIST parameters) { \
    *result = name<T>(object, HIPSHIM_LIST arguments); \
  }
HIPSHIM_EACH_TEXTURE_READ(HIPSHIM_READ)
HIPSHIM_READ(tex2Dgather, , (float x, float y, int channel = 0), (x, y, channel))
#undef HIPSHIM_READ

#define HIPSHIM_PLACE(type, x, y, z) \
  hipshim::software::surface_place<T>(object, x, y, hipshim::software::plane_of(type, x, y, z), \
                                      mode)
#define HIPSHIM_PLACE_OF(...) HIPSHIM_PLACE(__VA_ARGS__)
#define HIPSHIM_ACCESS(name, type, parameters, arguments, place) \
  template <class T> \
  HIPSHIM_DEVICE_INLINE T name##read(cudaSurfaceObject_t object, HIPSHIM_LIST parameters, \
                                     cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    T value{}; \
    if (const char* const from = HIPSHIM_PLACE_OF(type, HIPSHIM_LIST place)) \
      __builtin_memcpy(&value, from, sizeof(T)); \
    return value; \
  } \
  template <class T> \
  HIPSHIM_DEVICE_INLINE void name##read(T* result, cudaSurfaceObject_t object, \
                                        HIPSHIM_LIST parameters, \
                                        cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    *result = name##read<T>(object, HIPSHIM_LIST arguments, mode); \
  } \
  template <class T> \
  HIPSHIM_DEVICE_INLINE void name##write(T value, cudaSurfaceObject_t object, \
                                         HIPSHIM_LIST parameters, \
                                         cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    if (char* const to = HIPSHIM_PLACE_OF(type, HIPSHIM_LIST place)) \
      __builtin_memcpy(to, &value, sizeof(T)); \
  }
HIPSHIM_EACH_SURFACE(HIPSHIM_ACCESS)
#undef HIPSHIM_ACCESS
#undef HIPSHIM_PLACE_OF
#undef HIPSHIM_PLACE

#define HIPSHIM_MISSING(name) \
  template <class T = float, class... Arguments> __device__ T name(Arguments...) { \
    static_assert(sizeof...(Arguments) < 0, \
                  "`" #name \
                  "` needs mipmaps or cubemaps, which hipshim does not have on AMD and the CPU"); \
    return {}; \
  }
#define HIPSHIM_LEVELS(name) \
  HIPSHIM_MISSING(name##Lod) \
  HIPSHIM_MISSING(name##Grad)
HIPSHIM_LEVELS(tex1D)
HIPSHIM_LEVELS(tex2D)
HIPSHIM_LEVELS(tex3D)
HIPSHIM_LEVELS(tex1DLayered)
HIPSHIM_LEVELS(tex2DLayered)
HIPSHIM_LEVELS(texCubemap)
HIPSHIM_LEVELS(texCubemapLayered)
HIPSHIM_MISSING(texCubemap)
HIPSHIM_MISSING(texCubemapLayered)
HIPSHIM_MISSING(surfCubemapread)
HIPSHIM_MISSING(surfCubemapwrite)
HIPSHIM_MISSING(surfCubemapLayeredread)
HIPSHIM_MISSING(surfCubemapLayeredwrite)
#undef HIPSHIM_LEVELS
#undef HIPSHIM_MISSING
