// Calls the runtime API as CUDA programs do. It passes with NVIDIA's own nvcc and runtime too.
#include <cuda_runtime.h>
#include <cooperative_groups.h>
// NVIDIA's toolkit on PyPI comes without it.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name)
#define nvtxRangePop()
#endif
#include <cstdio>
#include <cstring>
#include <vector>

static int failures;
#define CHECK(truth) \
  if (!(truth)) failures += 1, printf("line %d: %s\n", __LINE__, #truth)
#define OK(call) CHECK((call) == cudaSuccess)
#define FAILS(call, error) CHECK((call) == error && cudaGetLastError() == error)

__constant__ int weights[4];
__device__ int total = 5;
__managed__ int shared_with_host = 7;

template <class T, int Step> __global__ void count(T* out, T start) {
  out[threadIdx.x] = start + Step * threadIdx.x;
}
static __global__ void weigh() {
  atomicAdd(&total, weights[threadIdx.x]), atomicAdd(&shared_with_host, 1);
}
__global__ void apply(int* out, void (*)(), int n) { out[0] = n; }
template <class F> __global__ void each(int* out, F function) {
  out[threadIdx.x] = function(threadIdx.x);
}
__global__ void reverse(int* values) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}
__global__ void meet(int* out) {
  out[blockIdx.x] = blockIdx.x + 1;
  cooperative_groups::this_grid().sync();
  out[2 + blockIdx.x] = out[1 - blockIdx.x];
}
__global__ void paint(cudaSurfaceObject_t surface) {
  surf2Dwrite(float(threadIdx.x + 10 * threadIdx.y), surface, 4 * threadIdx.x, threadIdx.y);
}
__global__ void sample(cudaTextureObject_t texture, float* out) {
  *out = tex2D<float>(texture, 2.0f, 1.5f);
}
__global__ void stop() { __trap(); }

template <class T> static T fetch(const T* place) {
  T value{};
  OK(cudaMemcpy(&value, place, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

static void devices() {
  int count = 0, lanes = 0;
  cudaDeviceProp properties;
  OK(cudaGetDeviceCount(&count));
  OK(cudaGetDeviceProperties(&properties, 0));
  OK(cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0));
  CHECK(count > 0 && lanes == 32 && properties.warpSize == 32 &&
        properties.maxThreadsPerBlock == 1024);
  CHECK(properties.multiProcessorCount > 0 && properties.sharedMemPerBlock >= 48 << 10 &&
        strlen(properties.name));
  FAILS(cudaSetDevice(count), cudaErrorInvalidDevice);
}

static void launches(int* memory) {
  count<int, 3><<<1, 8>>>(memory, 10);
  reverse<<<1, 8, 32>>>(memory);
  CHECK(fetch(memory) == 31);
  int factor = 6;
  each<<<1, 8>>>(memory, [=] __device__(int index) { return factor * index; });
  CHECK(fetch(memory + 7) == 42);
  void (*nothing)() = nullptr;
  int n = 9;
  void* arguments[] = {&memory, &nothing, &n};
  OK(cudaLaunchKernel((void*)apply, 1, 1, arguments, 0, nullptr));
  CHECK(fetch(memory) == 9);
  OK(cudaLaunchCooperativeKernel((void*)meet, 2, 1, arguments, 0, nullptr));
  CHECK(fetch(memory + 2) == 2 && fetch(memory + 3) == 1);

  count<int, 1><<<1, 2048>>>(memory, 0);
  CHECK(cudaPeekAtLastError() != cudaSuccess && cudaGetLastError() != cudaSuccess);
  OK(cudaGetLastError());

  cudaFuncAttributes attributes;
  int blocks = 0, threads = 0;
  OK(cudaFuncGetAttributes(&attributes, reverse));
  OK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 60 << 10));
  FAILS(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 30),
        cudaErrorInvalidValue);
  OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, reverse));
  CHECK(blocks > 0 && threads % 32 == 0 && threads <= attributes.maxThreadsPerBlock);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 64, 0));
  CHECK(blocks > 0);
}

static void symbols() {
  const int values[] = {1, 2, 3, 4};
  int sum = 0;
  size_t size = 0;
  OK(cudaMemcpyToSymbol(weights, values, sizeof values));
  shared_with_host += 1;
  weigh<<<1, 4>>>();
  OK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  OK(cudaDeviceSynchronize());
  OK(cudaGetSymbolSize(&size, weights));
  CHECK(sum == 15 && size == 16 && shared_with_host == 12);
  FAILS(cudaMemcpyToSymbol(weights, values, 8, 12), cudaErrorInvalidValue);
  FAILS(cudaGetSymbolSize(&size, failures), cudaErrorInvalidSymbol);
}

static void memory_kinds() {
  int *pinned, *managed, *huge;
  OK(cudaMallocHost(&pinned, 64));
  OK(cudaMallocManaged(&managed, 64));
  count<int, 2><<<1, 16>>>(managed, 1);
  OK(cudaMemcpy(pinned, managed, 64, cudaMemcpyDefault));
  OK(cudaDeviceSynchronize());
  CHECK(managed[15] == 31 && pinned[15] == 31);
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, managed + 1));
  CHECK(attributes.type == cudaMemoryTypeManaged);

  char *rows, back[3][5];
  size_t pitch;
  OK(cudaMallocPitch(&rows, &pitch, 5, 3));
  OK(cudaMemset2D(rows, pitch, 'x', 5, 3));
  OK(cudaMemcpy2D(rows + pitch, pitch, "abcd", 2, 2, 2, cudaMemcpyHostToDevice));
  OK(cudaMemcpy2D(back, 5, rows, pitch, 5, 3, cudaMemcpyDeviceToHost));
  CHECK(pitch >= 5 && !memcmp(back, "xxxxxabxxxcdxxx", 15));

  FAILS(cudaMalloc(&huge, size_t(1) << 60), cudaErrorMemoryAllocation);
  OK(cudaFree(nullptr));
  OK(cudaFree(rows));
  OK(cudaFree(managed));
  OK(cudaFreeHost(pinned));
  FAILS(cudaFree(&pitch), cudaErrorInvalidValue);
}

static void streams() {
  cudaStream_t first, second;
  cudaEvent_t start, filled;
  int *values, seen[2] = {};
  OK(cudaStreamCreate(&first));
  OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&filled));
  OK(cudaMallocAsync(&values, 256, first));
  OK(cudaEventRecord(start, first));
  count<int, 5><<<1, 64, 0, first>>>(values, 0);
  OK(cudaEventRecord(filled, first));
  OK(cudaStreamWaitEvent(second, filled, 0));
  OK(cudaMemcpyAsync(seen, values + 63, 4, cudaMemcpyDeviceToHost, second));
  OK(cudaLaunchHostFunc(second, [](void* pair) { ((int*)pair)[1] = ((int*)pair)[0] + 1; }, seen));
  OK(cudaFreeAsync(values, second));
  OK(cudaStreamSynchronize(second));
  float milliseconds = -1;
  OK(cudaEventElapsedTime(&milliseconds, start, filled));
  OK(cudaEventQuery(filled));
  CHECK(seen[1] == 316 && milliseconds >= 0);
  OK(cudaEventDestroy(start));
  OK(cudaEventDestroy(filled));
  OK(cudaStreamDestroy(first));
  OK(cudaStreamDestroy(second));
}

static void arrays(float* out) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  OK(cudaMallocArray(&resource.res.array.array, &format, 4, 3, cudaArraySurfaceLoadStore));
  cudaTextureDesc sampling = {};
  sampling.filterMode = cudaFilterModeLinear;
  cudaSurfaceObject_t surface;
  cudaTextureObject_t texture;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  paint<<<1, dim3(4, 3)>>>(surface);
  sample<<<1, 1>>>(texture, out);
  float texels[3][4];
  OK(cudaMemcpy2DFromArray(texels, 16, resource.res.array.array, 0, 0, 16, 3,
                           cudaMemcpyDeviceToHost));
  CHECK(fetch(out) == 11.5f && texels[2][3] == 23);
  OK(cudaDestroyTextureObject(texture));
  OK(cudaDestroySurfaceObject(surface));
  OK(cudaFreeArray(resource.res.array.array));
}

// A fault stays, unlike the errors above.
static void fault(int* memory) {
  stop<<<1, 1>>>();
  const cudaError_t error = cudaDeviceSynchronize();
  CHECK(error != cudaSuccess && cudaGetLastError() == error);
  CHECK(cudaMalloc(&memory, 4) == error && cudaDeviceSynchronize() == error);
}

int main(int count, char** arguments) {
  nvtxRangePushA("all");
  int* memory;
  OK(cudaMalloc(&memory, 256));
  devices();
  launches(memory);
  symbols();
  memory_kinds();
  streams();
  arrays((float*)memory);
  // On an AMD GPU, a trap ends the process.
  if (count > 1 && !strcmp(arguments[1], "fault")) fault(memory);
  nvtxRangePop();
  printf("%d failures\n", failures);
  return failures;
}
