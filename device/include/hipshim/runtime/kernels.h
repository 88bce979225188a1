// Launches, occupancy and the attributes of kernels.
#pragma once

enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout = 9
};
enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1 = 0,
  cudaSharedmemCarveoutMaxShared = 100
};
#define cudaOccupancyDefault 0

struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA,
      maxDynamicSharedSizeBytes, preferredShmemCarveout;
};

// Clang turns `<<<>>>` into these two, and hipshim-build renames them.
extern "C" {
int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                               cudaStream_t = nullptr);
cudaError_t hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                            size_t shared_bytes, cudaStream_t);
}

namespace hipshim {
namespace runtime {

struct KernelLimits {
  int threads, static_shared, dynamic_shared, constant, registers, local;
};

HIPSHIM_CALL(kernel_limits, KernelLimits*, const void* kernel)
HIPSHIM_CALL(fullest_launch, int* blocks, int* threads, const void* kernel, int limit,
             size_t (*shared_bytes)(void* state, int threads), void* state)
HIPSHIM_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int*, const void* kernel, int threads,
             size_t shared_bytes)
HIPSHIM_CALL(cudaLaunchCooperativeKernel, const void* kernel, dim3 grid, dim3 block,
             void** arguments, size_t shared_bytes, cudaStream_t)

} // namespace runtime
} // namespace hipshim

template <class T>
cudaError_t cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return hipLaunchKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}

template <class T>
cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return hipshim::runtime::cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments,
                                                       shared_bytes, stream);
}

template <class T> static cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* found, T* kernel) {
  hipshim::runtime::KernelLimits limits;
  int device, major, minor;
  HIPSHIM_TRY(hipshim::runtime::kernel_limits(&limits, (const void*)kernel));
  HIPSHIM_TRY(cudaGetDevice(&device));
  HIPSHIM_TRY(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  HIPSHIM_TRY(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
  *found = {size_t(limits.static_shared),
            size_t(limits.constant),
            size_t(limits.local),
            limits.threads,
            limits.registers,
            10 * major + minor,
            10 * major + minor,
            0,
            limits.dynamic_shared,
            cudaSharedmemCarveoutDefault};
  return cudaSuccess;
}

/// A launch may always have all the shared memory there is, so this only checks that it suffices.
template <class T>
cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
  hipshim::runtime::KernelLimits limits;
  HIPSHIM_TRY(hipshim::runtime::kernel_limits(&limits, (const void*)kernel));
  const int most =
      attribute == cudaFuncAttributeMaxDynamicSharedMemorySize ? limits.dynamic_shared : 100;
  return value <= most ? cudaSuccess : hipshim::runtime::fail(cudaErrorInvalidValue);
}

template <class T> cudaError_t cudaFuncSetCacheConfig(T* kernel, cudaFuncCache) {
  return cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, -1);
}

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int threads,
                                                          size_t shared_bytes) {
  return hipshim::runtime::cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      blocks, (const void*)kernel, threads, shared_bytes);
}

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, T kernel,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}

template <class SharedBytes, class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* blocks, int* threads, T kernel,
                                                           SharedBytes shared_bytes,
                                                           int limit = 0) {
  const auto ask = [](void* state, int threads) -> size_t {
    return (*static_cast<SharedBytes*>(state))(threads);
  };
  return hipshim::runtime::fullest_launch(blocks, threads, (const void*)kernel, limit, ask,
                                          &shared_bytes);
}

template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, T kernel,
                                               size_t shared_bytes = 0, int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
      blocks, threads, kernel, [=](int) { return shared_bytes; }, limit);
}
