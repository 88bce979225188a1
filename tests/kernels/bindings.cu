#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <stdint.h>

enum class Mode : uint8_t { Add, Multiply = 7 };

/// A struct with padding, an array, a vector and an enum.
struct Settings {
  Mode mode;
  double scale;
  float3 shift;
  short taps[3];
  bool is_on;
};

struct Mapped {
  int low, high;
};

struct Span {
  const float* values;
  unsigned len;
};

template <class T, int N> struct Pack {
  T all[N];
};

__constant__ float weights[4] = {1, 2, 3, 4};
__constant__ Settings never_read;
__device__ unsigned launches = 40;

/// Computes `y = a * x + y`.
extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

extern "C" __global__ void by_value(char tag, Settings settings, bool flag, Mapped range,
                                    float4 vector, __half half, __nv_bfloat162 pair,
                                    Pack<short, 3> pack, size_t count, double* out) {
  const double all[] = {double(tag),        double(settings.mode),    settings.scale,
                        settings.shift.z,   double(settings.taps[2]), double(settings.is_on),
                        double(flag),       double(range.high),       vector.w,
                        __half2float(half), __high2float(pair),       double(pack.all[1]),
                        double(count)};
  out[threadIdx.x] = all[threadIdx.x];
}

extern "C" __global__ void pointers(const int* maybe, const void* anything, void* out) {
  *static_cast<int*>(out) = (maybe ? *maybe : -1) + *static_cast<const unsigned char*>(anything);
}

extern "C" __global__ void through_a_struct(Span span, float* sum) {
  for (unsigned i = 0; i < span.len; ++i) *sum += span.values[i];
}

extern "C" __global__ void weigh(float* out) {
  out[threadIdx.x] = weights[threadIdx.x];
  if (threadIdx.x == 0) ++launches;
}

#define NEGATE(T) \
  extern "C" __global__ void negate_##T(T* value) { *value = -*value; }
NEGATE(int)
NEGATE(double)

namespace math {
template <class T, int Factor> __global__ void scale(T* value) { *value *= Factor; }
template __global__ void scale<float, 3>(float*);
template __global__ void scale<long, -2>(long*);
} // namespace math

__global__ void set(int* out) { *out = 1; }
__global__ void set(float2* out, float value) { *out = {value, value}; }

#ifdef HIPSHIM_TARGET_CPU
#if HIPSHIM_TARGET_CPU && HIPSHIM_WAVE_SIZE == 32
extern "C" __global__ void only_on_wave32(int* out) { *out = 32; }
#endif
#endif

extern "C" __global__ void __launch_bounds__(96) bounded_size(unsigned* out) { *out = blockDim.x; }

extern "C" __global__ void mark(unsigned width, unsigned height, unsigned* out) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x,
                 y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[y * width + x] += 1;
}

extern "C" __global__ void origin(int* out) { *out = 1; }

/// Takes long enough that later work would overtake it, if nothing held that back.
extern "C" __global__ void slowly_copy(const unsigned* from, unsigned* to, unsigned rounds) {
  unsigned noise = 1;
  for (unsigned round = 0; round < rounds; ++round) noise = (noise * noise + round) | 1;
  to[threadIdx.x] = from[threadIdx.x * (noise & 1)];
}

extern "C" __global__ void trap(int*) { __trap(); }
