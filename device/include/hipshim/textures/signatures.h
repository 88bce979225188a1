// The texture and surface functions, each with its parameters after the object and its arguments.
#pragma once

#define HIPSHIM_LIST(...) __VA_ARGS__

/// Calls `define(name, type of reference, parameters, arguments)`.
#define HIPSHIM_EACH_TEXTURE_READ(define) \
  define(tex1Dfetch, cudaTextureType1D, (int index), (index)) \
  define(tex1D, cudaTextureType1D, (float x), (x)) \
  define(tex2D, cudaTextureType2D, (float x, float y), (x, y)) \
  define(tex3D, cudaTextureType3D, (float x, float y, float z), (x, y, z)) \
  define(tex1DLayered, cudaTextureType1DLayered, (float x, int layer), (x, layer)) \
  define(tex2DLayered, cudaTextureType2DLayered, (float x, float y, int layer), (x, y, layer))

/// Calls `define(name, type of reference, parameters, arguments, x and y and z)`.
#define HIPSHIM_EACH_SURFACE(define) \
  define(surf1D, cudaSurfaceType1D, (int x), (x), (x, 0, 0)) \
  define(surf2D, cudaSurfaceType2D, (int x, int y), (x, y), (x, y, 0)) \
  define(surf3D, cudaSurfaceType3D, (int x, int y, int z), (x, y, z), (x, y, z)) \
  define(surf1DLayered, cudaSurfaceType1DLayered, (int x, int layer), (x, layer), (x, 0, layer)) \
  define(surf2DLayered, cudaSurfaceType2DLayered, (int x, int y, int layer), (x, y, layer), \
         (x, y, layer))
