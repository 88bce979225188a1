// Host code that Rust calls.
#include <cuda_fp16.h>

struct Scaling {
  float factor;
  int offset;
};

template <class T> __global__ void scale(T* values, Scaling scaling, int len) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < len) values[index] = T(float(values[index]) * scaling.factor + scaling.offset);
}

/// Scales `len` values in place, with `threads` in a block.
extern "C" void scale_halves(__half* values, Scaling scaling, int len, int threads,
                             cudaStream_t stream) {
  scale<<<(len + threads - 1) / threads, threads, 0, stream>>>(values, scaling, len);
}

extern "C" float last_of(const __half* values, size_t len) {
  __half last;
  cudaMemcpy(&last, values + len - 1, sizeof last, cudaMemcpyDeviceToHost);
  return last;
}
