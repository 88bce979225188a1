// Ordinary kernels that read through `__ldg`. RESTRICT is `__restrict__`, or nothing.
#define KERNEL(name) \
  extern "C" __global__ void name(const float* RESTRICT x, const float* RESTRICT c, \
                                  float* RESTRICT y, int n)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(scale_and_shift) {
  y[THREAD] = __ldg(c) * __ldg(x + THREAD);
  y[THREAD + n] = __ldg(c + 1) + __ldg(x + THREAD);
}

KERNEL(polynomial) {
  for (int i = THREAD; i < n; i += blockDim.x * gridDim.x) {
    const float at = __ldg(x + i);
    y[i] = ((__ldg(c + 3) * at + __ldg(c + 2)) * at + __ldg(c + 1)) * at + __ldg(c);
  }
}

KERNEL(convolution) {
  for (int i = THREAD; i < n; i += blockDim.x * gridDim.x) {
    float sum = 0;
    for (int tap = 0; tap < 8; ++tap) sum += __ldg(c + tap) * __ldg(x + i + tap);
    y[i] = sum;
  }
}

KERNEL(split_channels) {
  for (int channel = 0; channel < 4; ++channel)
    y[channel * n + THREAD] = __ldg(x + 4l * THREAD + channel);
}

KERNEL(transform_points) {
  const float* const point = x + 3l * THREAD;
  for (int row = 0; row < 3; ++row)
    y[3l * THREAD + row] = __ldg(c + 3 * row) * __ldg(point) +
                           __ldg(c + 3 * row + 1) * __ldg(point + 1) +
                           __ldg(c + 3 * row + 2) * __ldg(point + 2);
}

KERNEL(add_row_bias) {
  for (int column = threadIdx.x; column < n; column += blockDim.x)
    y[blockIdx.x * n + column] = __ldg(x + blockIdx.x * n + column) + __ldg(c + blockIdx.x);
}

KERNEL(copy) { y[THREAD] = __ldg(x + THREAD); }
