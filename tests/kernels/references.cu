// Texture and surface references, and the fp_ functions.
#ifdef WITH_PYCUDA
#include <pycuda-helpers.hpp>
using pycuda::complex;
#else
#include <hipshim/fp_textures.h>
using hipshim::complex;
#endif

texture<fp_tex_double, 1, cudaReadModeElementType> doubles;
extern "C" {
texture<fp_tex_cfloat, 2> small_image;
}
static texture<fp_tex_cdouble, cudaTextureType2DLayered> large_layers;
typedef texture<short, 3> Shorts;
Shorts shorts;
surface<void, 3> volume;
surface<void, cudaSurfaceType2DLayered> layers;

__device__ __noinline__ double by_value(texture<fp_tex_double, 1> from, int index) {
  return fp_tex1Dfetch(from, index);
}

/// Each thread stands for one texel of 3 by 2 by 2.
extern "C" __global__ void combine(complex<double>* out) {
  const int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z, index = (z * 2 + y) * 3 + x;
  const complex<float> small = fp_tex2D(small_image, x, y);
  const complex<double> large = fp_tex2DLayered(large_layers, x, y, z);
  double old;
  fp_surf3Dread(&old, volume, x, y, z, cudaBoundaryModeTrap);
  fp_surf3Dwrite(old + by_value(doubles, index) * fp_tex3D(shorts, x, y, z), volume, x, y, z,
                 cudaBoundaryModeTrap);
  fp_surf2DLayeredread(out + index, layers, x, y, z, cudaBoundaryModeTrap);
  fp_surf2DLayeredwrite(large * complex<double>(small.real(), small.imag()), layers, x, y, z,
                        cudaBoundaryModeTrap);
}

#ifndef WITH_PYCUDA
HIPSHIM_TEXTURE_1D(row, float);
HIPSHIM_TEXTURE_2D(image, int2);
HIPSHIM_TEXTURE_3D_FILTER(density, unsigned char, cudaFilterModeLinear);
HIPSHIM_SURFACE_2D(canvas, float4);

extern "C" __global__ void declared() {
  const float4 value{tex1D(row, 1), float(tex2Dgather(image, 1, 1, 1).x),
                     tex3D(density, 1, .5f, .5f), 0};
  surf2Dwrite(value, canvas, 0, 0);
}

template <class T> __device__ void copy(cudaTextureObject_t from, cudaSurfaceObject_t to) {
  fp_surf3Dwrite(fp_tex3D<T>(from, threadIdx.x, 0, 0), to, threadIdx.x, 0, 0);
}

#define COPY(name, T) \
  extern "C" __global__ void copy_##name(cudaTextureObject_t from, cudaSurfaceObject_t to) { \
    copy<T>(from, to); \
  }
COPY(f32, float)
COPY(f64, double)
COPY(c32, complex<float>)
COPY(c64, complex<double>)
COPY(i32, int)
COPY(u32, unsigned)
COPY(i16, short)
COPY(u16, unsigned short)
COPY(i8, char)
COPY(u8, unsigned char)

extern "C" __global__ void divide(const complex<double>* pair, complex<double>* out) {
  *out = __ldg(pair) / __ldg(pair + 1);
}
#endif
