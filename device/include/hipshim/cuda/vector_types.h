// CUDA's vector types: plain aggregates without operators.
#pragma once

#define HIPSHIM_VECTOR(name, align, fields, parameters, ...) \
  struct __align__(align) name { \
    fields; \
  }; \
  static HIPSHIM_ANYWHERE_INLINE name make_##name parameters { return {__VA_ARGS__}; }
#define HIPSHIM_QUAD(name, T, align) \
  HIPSHIM_VECTOR(name, align, T x; T y; T z; T w, (T x, T y, T z, T w), x, y, z, w)

// Three elements have their element's alignment; the others have their size, up to 16.
#define HIPSHIM_FAMILY(name, T) \
  HIPSHIM_VECTOR(name##1, sizeof(T), T x, (T x), x) \
  HIPSHIM_VECTOR(name##2, 2 * sizeof(T), T x; T y, (T x, T y), x, y) \
  HIPSHIM_VECTOR(name##3, sizeof(T), T x; T y; T z, (T x, T y, T z), x, y, z) \
  HIPSHIM_QUAD(name##4, T, (sizeof(T) < 4 ? 4 * sizeof(T) : 16))

HIPSHIM_FAMILY(char, signed char)
HIPSHIM_FAMILY(uchar, unsigned char)
HIPSHIM_FAMILY(short, short)
HIPSHIM_FAMILY(ushort, unsigned short)
HIPSHIM_FAMILY(int, int)
HIPSHIM_FAMILY(uint, unsigned)
HIPSHIM_FAMILY(long, long)
HIPSHIM_FAMILY(ulong, unsigned long)
HIPSHIM_FAMILY(longlong, long long)
HIPSHIM_FAMILY(ulonglong, unsigned long long)
HIPSHIM_FAMILY(float, float)
HIPSHIM_FAMILY(double, double)

// CUDA 13 has the widest vectors with a stated alignment too.
#if __CUDACC_VER_MAJOR__ >= 13
#define HIPSHIM_STATED(name, T) \
  HIPSHIM_QUAD(name##_16a, T, 16) \
  HIPSHIM_QUAD(name##_32a, T, 32)
HIPSHIM_STATED(long4, long)
HIPSHIM_STATED(ulong4, unsigned long)
HIPSHIM_STATED(longlong4, long long)
HIPSHIM_STATED(ulonglong4, unsigned long long)
HIPSHIM_STATED(double4, double)
#undef HIPSHIM_STATED
#endif

#undef HIPSHIM_FAMILY
#undef HIPSHIM_QUAD
#undef HIPSHIM_VECTOR

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

// Code tests NVIDIA's include guards to learn that it has these types.
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__
