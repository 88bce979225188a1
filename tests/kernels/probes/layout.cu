#include "probe.h"

#define LAYOUT(T) EXACT(sizeof(T) << 8 | alignof(T))
#define FAMILY(name) \
  LAYOUT(name##1) \
  LAYOUT(name##2) \
  LAYOUT(name##3) \
  LAYOUT(name##4) \
  EXACT(make_##name##1(n).x) \
  EXACT(make_##name##2(1, n).y) \
  EXACT(make_##name##3(1, 2, n).z) \
  EXACT(make_##name##4(1, 2, 3, n).w)

struct Particle {
  char tag;
  float3 position;
  double2 spin;
  short3 cell;
  uchar4 colour;
};

// CUDA's vectors have no operators, so programs bring their own.
__device__ float3 operator+(float3 a, float3 b) {
  return make_float3(a.x + b.x, a.y + b.y, a.z + b.z);
}
__device__ void operator*=(float3& a, float scale) { a = {a.x * scale, a.y * scale, a.z * scale}; }

PROBE(layout) {
  const unsigned char n = thread() % 100;
  FAMILY(char)
  FAMILY(uchar)
  FAMILY(short)
  FAMILY(ushort)
  FAMILY(int)
  FAMILY(uint)
  FAMILY(long)
  FAMILY(ulong)
  FAMILY(longlong)
  FAMILY(ulonglong)
  FAMILY(float)
  FAMILY(double)
  LAYOUT(Particle)
  LAYOUT(dim3)
  LAYOUT(__half)
  LAYOUT(__half2)
  LAYOUT(__nv_bfloat16)
  LAYOUT(__nv_bfloat162)

  float3 sum = make_float3(n, 1, 2) + float3{3, 4};
  sum *= 2;
  EXACT(sum.x + (&sum.x)[2])
  const uint3 index = threadIdx;
  const dim3 size = blockDim;
  EXACT(index.x + size.x * 1000 + dim3(7).z + gridDim.x * warpSize)
}
