// The kernels that the manual's examples call.

extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

extern "C" void double_all(float* values, int n, cudaStream_t stream) {
  saxpy<<<(n + 255) / 256, 256, 0, stream>>>(n, 1, values, values);
}

texture<float, 2> image;

extern "C" __global__ void sample(float* out) { *out = tex2D(image, 1, 1); }
