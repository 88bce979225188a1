// What rocThrust, hipCUB and rocPRIM use of HIP, on hipshim's own runtime. Their warp is a whole
// wave.
#pragma once
#pragma clang system_header
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <hip/hip_version.h>
#include <chrono>
#include <thread>
#include <tuple>
#include <utility>

#define hipChannelFormatDesc cudaChannelFormatDesc
#define hipCreateChannelDesc cudaCreateChannelDesc
#define hipCreateTextureObject cudaCreateTextureObject
#define hipDestroyTextureObject cudaDestroyTextureObject
#define hipDeviceGetAttribute cudaDeviceGetAttribute
#define hipDeviceSynchronize cudaDeviceSynchronize
#define hipErrorApiFailureBase cudaErrorApiFailureBase
#define hipErrorAssert cudaErrorAssert
#define hipErrorHostMemoryAlreadyRegistered cudaErrorHostMemoryAlreadyRegistered
#define hipErrorHostMemoryNotRegistered cudaErrorHostMemoryNotRegistered
#define hipErrorInitializationError cudaErrorInitializationError
#define hipErrorInvalidConfiguration cudaErrorInvalidConfiguration
#define hipErrorInvalidDevice cudaErrorInvalidDevice
#define hipErrorInvalidDeviceFunction cudaErrorInvalidDeviceFunction
#define hipErrorInvalidDevicePointer cudaErrorInvalidDevicePointer
#define hipErrorInvalidMemcpyDirection cudaErrorInvalidMemcpyDirection
#define hipErrorInvalidResourceHandle cudaErrorInvalidResourceHandle
#define hipErrorInvalidSymbol cudaErrorInvalidSymbol
#define hipErrorInvalidValue cudaErrorInvalidValue
#define hipErrorLaunchFailure cudaErrorLaunchFailure
#define hipErrorLaunchOutOfResources cudaErrorLaunchOutOfResources
#define hipErrorMapBufferObjectFailed cudaErrorMapBufferObjectFailed
#define hipErrorMemoryAllocation cudaErrorMemoryAllocation
#define hipErrorMissingConfiguration cudaErrorMissingConfiguration
#define hipErrorNoDevice cudaErrorNoDevice
#define hipErrorNotReady cudaErrorNotReady
#define hipErrorPeerAccessAlreadyEnabled cudaErrorPeerAccessAlreadyEnabled
#define hipErrorPeerAccessNotEnabled cudaErrorPeerAccessNotEnabled
#define hipErrorSetOnActiveProcess cudaErrorSetOnActiveProcess
#define hipErrorSharedObjectInitFailed cudaErrorSharedObjectInitFailed
#define hipErrorSharedObjectSymbolNotFound cudaErrorSharedObjectSymbolNotFound
#define hipErrorUnknown cudaErrorUnknown
#define hipErrorUnsupportedLimit cudaErrorUnsupportedLimit
#define hipError_t cudaError_t
#define hipEventCreateWithFlags cudaEventCreateWithFlags
#define hipEventDestroy cudaEventDestroy
#define hipEventDisableTiming cudaEventDisableTiming
#define hipEventQuery cudaEventQuery
#define hipEventRecord cudaEventRecord
#define hipEventSynchronize cudaEventSynchronize
#define hipEvent_t cudaEvent_t
#define hipFree cudaFree
#define hipGetDevice cudaGetDevice
#define hipGetErrorName cudaGetErrorName
#define hipGetErrorString cudaGetErrorString
#define hipGetLastError cudaGetLastError
#define hipMalloc cudaMalloc
#define hipMallocHost cudaMallocHost
#define hipMallocManaged cudaMallocManaged
#define hipMemAttachGlobal cudaMemAttachGlobal
#define hipMemcpy cudaMemcpy
#define hipMemcpyAsync cudaMemcpyAsync
#define hipMemcpyDeviceToDevice cudaMemcpyDeviceToDevice
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemcpyKind cudaMemcpyKind
#define hipMemset cudaMemset
#define hipMemsetAsync cudaMemsetAsync
#define hipOccupancyMaxActiveBlocksPerMultiprocessor cudaOccupancyMaxActiveBlocksPerMultiprocessor
#define hipOccupancyMaxPotentialBlockSize cudaOccupancyMaxPotentialBlockSize
#define hipPeekAtLastError cudaPeekAtLastError
#define hipPointerGetAttributes cudaPointerGetAttributes
#define hipReadModeElementType cudaReadModeElementType
#define hipResourceDesc cudaResourceDesc
#define hipResourceTypeLinear cudaResourceTypeLinear
#define hipSetDevice cudaSetDevice
#define hipSharedMemBankSizeFourByte cudaSharedMemBankSizeFourByte
#define hipSharedMemConfig cudaSharedMemConfig
#define hipStreamCreateWithFlags cudaStreamCreateWithFlags
#define hipStreamDefault cudaStreamDefault
#define hipStreamDestroy cudaStreamDestroy
#define hipStreamLegacy cudaStreamLegacy
#define hipStreamNonBlocking cudaStreamNonBlocking
#define hipStreamPerThread cudaStreamPerThread
#define hipStreamQuery cudaStreamQuery
#define hipStreamSynchronize cudaStreamSynchronize
#define hipStreamWaitEvent cudaStreamWaitEvent
#define hipStream_t cudaStream_t
#define hipSuccess cudaSuccess
#define hipTextureDesc cudaTextureDesc
#define hipTextureObject_t cudaTextureObject_t
#define hipDeviceAttributeMultiprocessorCount cudaDevAttrMultiProcessorCount
#define hipErrorInvalidHandle cudaErrorInvalidResourceHandle
#define hipErrorLaunchTimeOut cudaErrorLaunchTimeout
#define hipErrorTbd cudaErrorUnknown
#define hipHostFree cudaFreeHost
#define hipHostMalloc cudaMallocHost
#define hipHostMallocMapped cudaHostAllocMapped
#define hipPointerAttribute_t cudaPointerAttributes
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
// Without this guard of HIP's, rocThrust removes its own qualifiers.
#define HIP_INCLUDE_HIP_AMD_DETAIL_HOST_DEFINES_H
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(T, name) extern __shared__ T name[];
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...) \
  (kernel)<<<grid, block, shared_bytes, stream>>>(__VA_ARGS__)

using hip_bfloat16 = __nv_bfloat16;

template <class T, unsigned N> struct HIP_vector_type;
template <class T> struct HIP_vector_type<T, 1> {
  T x;
};
template <class T> struct alignas(2 * sizeof(T)) HIP_vector_type<T, 2> {
  T x, y;
};
template <class T> struct HIP_vector_type<T, 3> {
  T x, y, z;
};
template <class T> struct alignas(4 * sizeof(T)) HIP_vector_type<T, 4> {
  T x, y, z, w;
};

// HIP has atomics of `unsigned long` too.
#define HIPSHIM_LONG_ATOMIC(name) \
  template <class... Values> \
  __device__ unsigned long name(unsigned long* place, Values... values) { \
    return name(reinterpret_cast<unsigned long long*>(place), \
                static_cast<unsigned long long>(values)...); \
  }
HIPSHIM_LONG_ATOMIC(atomicAdd)
HIPSHIM_LONG_ATOMIC(atomicCAS)
HIPSHIM_LONG_ATOMIC(atomicExch)
HIPSHIM_LONG_ATOMIC(atomicMax)
HIPSHIM_LONG_ATOMIC(atomicMin)
#undef HIPSHIM_LONG_ATOMIC

struct hipDeviceProp_t : cudaDeviceProp {
  char gcnArchName[256];
  int hipshim_wave_size, asicRevision = 0;
};

static inline cudaError_t hipGetDeviceProperties(hipDeviceProp_t* all, int device) {
  HIPSHIM_TRY(cudaGetDeviceProperties(all, device));
  HIPSHIM_TRY(cudaDeviceGetAttribute(&all->hipshim_wave_size, hipshimDevAttrWaveSize, device));
  HIPSHIM_TRY(hipshim::runtime::device_identity(all->name, all->gcnArchName, device));
  // Host code tunes for the processor that the kernels were compiled for, also where the CPU stands
  // in for it.
  if (strncmp(all->gcnArchName, "cpu", 3) == 0)
    strcpy(all->gcnArchName, all->hipshim_wave_size == 64 ? "gfx90a" : "gfx1030");
  return cudaSuccess;
}

/// The algorithms ask only about streams that they launch on, which are the current device's.
inline int hipGetStreamDeviceId(cudaStream_t) {
  int device = -1;
  return cudaGetDevice(&device), device;
}

inline cudaError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes,
                                       cudaMemcpyKind kind, cudaStream_t stream) {
  HIPSHIM_TRY(cudaMemcpyAsync(to, from, bytes, kind, stream));
  return cudaStreamSynchronize(stream);
}

constexpr int hipshim_wave_size = HIPSHIM_WAVE_SIZE;

__device__ inline unsigned __bitinsert_u32(unsigned into, unsigned bits, unsigned start,
                                           unsigned length) {
  const unsigned field = ((1u << (length & 31)) - 1) << (start & 31);
  return (into & ~field) | (bits << (start & 31) & field);
}

__device__ inline unsigned __lane_id() { return hipshim::detail::wave_lane(); }
__device__ inline unsigned long long hipshim_wave_ballot(int truth) {
  return hipshim::detail::wave_ballot(truth != 0);
}
__device__ inline int hipshim_wave_any(int truth) { return hipshim_wave_ballot(truth) != 0; }
__device__ inline int hipshim_wave_all(int truth) { return hipshim_wave_ballot(!truth) == 0; }

__device__ inline int hipshim_wave_shuffle(int value, int lane, int width = hipshim_wave_size) {
  return __builtin_amdgcn_ds_bpermute(4 * ((lane & (width - 1)) | (__lane_id() & -width)), value);
}
__device__ inline int hipshim_wave_shuffle_up(int value, unsigned delta,
                                              int width = hipshim_wave_size) {
  const unsigned own = __lane_id() & (width - 1);
  return hipshim_wave_shuffle(value, own >= delta ? own - delta : own, width);
}
__device__ inline int hipshim_wave_shuffle_down(int value, unsigned delta,
                                                int width = hipshim_wave_size) {
  const unsigned own = __lane_id() & (width - 1);
  return hipshim_wave_shuffle(value, own + delta < unsigned(width) ? own + delta : own, width);
}
__device__ inline int hipshim_wave_shuffle_xor(int value, int bits, int width = hipshim_wave_size) {
  const int own = __lane_id(), other = own ^ bits;
  return hipshim_wave_shuffle(value, other < ((own + width) & -width) ? other : own);
}
