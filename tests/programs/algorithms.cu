// Calls Thrust and CUB's device-wide algorithms beside a kernel that needs 32-lane warps.
#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <cstdio>

__global__ void scatter(int* out) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  out[index] = index * 37 % 1024 + __shfl_sync(~0u, threadIdx.x % warpSize, 0);
}

int main() {
  thrust::device_vector<int> values(1024), sums(1024), largest(1);
  int* raw = thrust::raw_pointer_cast(values.data());
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  scatter<<<8, 128>>>(raw);
  thrust::sort(values.begin(), values.end());
  thrust::inclusive_scan(thrust::cuda::par.on(stream), values.begin(), values.end(), sums.begin());

  void* scratch = nullptr;
  size_t bytes = 0;
  cub::DeviceReduce::Max(scratch, bytes, raw, thrust::raw_pointer_cast(largest.data()), 1024);
  cudaMalloc(&scratch, bytes);
  cub::DeviceReduce::Max(scratch, bytes, raw, thrust::raw_pointer_cast(largest.data()), 1024);

  const thrust::host_vector<int> seen = sums;
  int wrong = thrust::reduce(values.begin(), values.end()) != 523776 || largest[0] != 1023;
  for (int i = 0; i < 1024; ++i) wrong += seen[i] != i * (i + 1) / 2;
  printf("%d failures\n", wrong);
  return wrong != 0;
}
