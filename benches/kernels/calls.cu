// The `calls` benchmark's kernel, and its paths through the CUDA runtime API.

extern "C" __global__ void empty(const float*, const float*, float*, int) {}

extern "C" int copy_and_wait(void* to, const void* from, size_t bytes, bool is_upload) {
  cudaMemcpy(to, from, bytes, is_upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
  return cudaStreamSynchronize(nullptr);
}

extern "C" int allocate_and_free(size_t bytes) {
  void* memory;
  cudaMallocAsync(&memory, bytes, nullptr);
  cudaFreeAsync(memory, nullptr);
  return cudaStreamSynchronize(nullptr);
}

extern "C" int launch_and_wait(size_t count) {
  while (count--) empty<<<1, 32>>>(nullptr, nullptr, nullptr, 0);
  return cudaStreamSynchronize(nullptr);
}
