// `__ldg` of every type, in whichever dialect includes this.

struct Odd {
  unsigned char bytes[7];
};

struct Padded {
  char tag;
  double weight;
  short count;
};

struct Large {
  float values[67];
};

#define LDG(name, T) \
  extern "C" __global__ void ldg_##name(const T* from, T* to, unsigned* layout) { \
    to[threadIdx.x] = __ldg(from + threadIdx.x); \
    if (threadIdx.x == 0) layout[0] = sizeof(T), layout[1] = alignof(T); \
  }
#define FAMILY(name) \
  LDG(name##1, name##1) \
  LDG(name##2, name##2) \
  LDG(name##3, name##3) \
  LDG(name##4, name##4)
#define INTEGER(name, T) \
  LDG(name, signed T) \
  LDG(u##name, unsigned T) \
  FAMILY(name) \
  FAMILY(u##name)

INTEGER(char, char)
INTEGER(short, short)
INTEGER(int, int)
INTEGER(long, long)
INTEGER(longlong, long long)
FAMILY(float)
FAMILY(double)
LDG(bool, bool)
LDG(plain_char, char)
LDG(float, float)
LDG(double, double)
LDG(half, __half)
LDG(half2, __half2)
LDG(bf16, Bfloat)
LDG(bf162, BfloatPair)
LDG(odd, Odd)
LDG(padded, Padded)
LDG(large, Large)

/// A read-only load could sink below the store.
extern "C" __global__ void swap_in_place(float4* values) {
  const float4 old = __ldg(values + threadIdx.x);
  values[threadIdx.x] = make_float4(0, 0, 0, 0);
  __syncthreads();
  values[blockDim.x - 1 - threadIdx.x] = old;
}

extern "C" __global__ void shared_and_local(const int* from, int* to) {
  __shared__ int tile[64];
  int own[8];
  tile[threadIdx.x] = from[threadIdx.x];
  for (int i = 0; i < 8; ++i) own[i] = from[i];
  __syncthreads();
  const int *constant_tile = tile, *constant_own = own;
  to[threadIdx.x] = __ldg(constant_tile + 63 - threadIdx.x) + __ldg(constant_own + threadIdx.x % 8);
}
