// Devices and their properties, as a .cu kernel finds them.
#pragma once

enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock = 1,
  cudaDevAttrMaxBlockDimX,
  cudaDevAttrMaxBlockDimY,
  cudaDevAttrMaxBlockDimZ,
  cudaDevAttrMaxGridDimX,
  cudaDevAttrMaxGridDimY,
  cudaDevAttrMaxGridDimZ,
  cudaDevAttrMaxSharedMemoryPerBlock,
  cudaDevAttrTotalConstantMemory,
  cudaDevAttrWarpSize,
  cudaDevAttrMaxPitch,
  cudaDevAttrMaxRegistersPerBlock,
  cudaDevAttrClockRate,
  cudaDevAttrTextureAlignment,
  cudaDevAttrGpuOverlap,
  cudaDevAttrMultiProcessorCount,
  cudaDevAttrKernelExecTimeout,
  cudaDevAttrIntegrated,
  cudaDevAttrCanMapHostMemory,
  cudaDevAttrComputeMode,
  cudaDevAttrMaxTexture1DWidth,
  cudaDevAttrMaxTexture2DWidth,
  cudaDevAttrMaxTexture2DHeight,
  cudaDevAttrMaxTexture3DWidth,
  cudaDevAttrMaxTexture3DHeight,
  cudaDevAttrMaxTexture3DDepth,
  cudaDevAttrSurfaceAlignment = 30,
  cudaDevAttrConcurrentKernels,
  cudaDevAttrEccEnabled,
  cudaDevAttrPciBusId,
  cudaDevAttrPciDeviceId,
  cudaDevAttrTccDriver,
  cudaDevAttrMemoryClockRate,
  cudaDevAttrGlobalMemoryBusWidth,
  cudaDevAttrL2CacheSize,
  cudaDevAttrMaxThreadsPerMultiProcessor,
  cudaDevAttrAsyncEngineCount,
  cudaDevAttrUnifiedAddressing,
  cudaDevAttrPciDomainId = 50,
  cudaDevAttrTexturePitchAlignment,
  cudaDevAttrComputeCapabilityMajor = 75,
  cudaDevAttrComputeCapabilityMinor,
  cudaDevAttrStreamPrioritiesSupported = 78,
  cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81,
  cudaDevAttrMaxRegistersPerMultiprocessor,
  cudaDevAttrManagedMemory,
  cudaDevAttrIsMultiGpuBoard,
  cudaDevAttrPageableMemoryAccess = 88,
  cudaDevAttrConcurrentManagedAccess,
  cudaDevAttrCooperativeLaunch = 95,
  cudaDevAttrCooperativeMultiDeviceLaunch,
  cudaDevAttrMaxSharedMemoryPerBlockOptin,
  cudaDevAttrMaxBlocksPerMultiprocessor = 106,
  cudaDevAttrMaxPersistingL2CacheSize = 108,
  cudaDevAttrReservedSharedMemoryPerBlock = 111,
  cudaDevAttrMemoryPoolsSupported = 115,
  cudaDevAttrClusterLaunch = 120,
  /// The lanes of a hardware wave.
  hipshimDevAttrWaveSize = 10000
};
enum cudaLimit {
  cudaLimitStackSize,
  cudaLimitPrintfFifoSize,
  cudaLimitMallocHeapSize,
  cudaLimitDevRuntimeSyncDepth,
  cudaLimitDevRuntimePendingLaunchCount
};
enum cudaComputeMode {
  cudaComputeModeDefault,
  cudaComputeModeExclusive,
  cudaComputeModeProhibited,
  cudaComputeModeExclusiveProcess
};
enum cudaFuncCache {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual
};
enum cudaSharedMemConfig {
  cudaSharedMemBankSizeDefault,
  cudaSharedMemBankSizeFourByte,
  cudaSharedMemBankSizeEightByte
};

#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceMapHost 8
#define cudaCpuDeviceId (-1)

/// Calls `define(type, field, its length, its first attribute)`.
#define HIPSHIM_EACH_PROPERTY(define) \
  define(int, maxThreadsPerBlock, , MaxThreadsPerBlock) \
  define(int, maxThreadsDim, [3], MaxBlockDimX) \
  define(int, maxGridSize, [3], MaxGridDimX) \
  define(size_t, sharedMemPerBlock, , MaxSharedMemoryPerBlock) \
  define(size_t, sharedMemPerBlockOptin, , MaxSharedMemoryPerBlockOptin) \
  define(size_t, sharedMemPerMultiprocessor, , MaxSharedMemoryPerMultiprocessor) \
  define(size_t, reservedSharedMemPerBlock, , ReservedSharedMemoryPerBlock) \
  define(size_t, totalConstMem, , TotalConstantMemory) \
  define(size_t, memPitch, , MaxPitch) \
  define(size_t, textureAlignment, , TextureAlignment) \
  define(size_t, texturePitchAlignment, , TexturePitchAlignment) \
  define(size_t, surfaceAlignment, , SurfaceAlignment) \
  define(int, warpSize, , WarpSize) \
  define(int, regsPerBlock, , MaxRegistersPerBlock) \
  define(int, regsPerMultiprocessor, , MaxRegistersPerMultiprocessor) \
  define(int, clockRate, , ClockRate) \
  define(int, memoryClockRate, , MemoryClockRate) \
  define(int, memoryBusWidth, , GlobalMemoryBusWidth) \
  define(int, l2CacheSize, , L2CacheSize) \
  define(int, persistingL2CacheMaxSize, , MaxPersistingL2CacheSize) \
  define(int, major, , ComputeCapabilityMajor) \
  define(int, minor, , ComputeCapabilityMinor) \
  define(int, multiProcessorCount, , MultiProcessorCount) \
  define(int, maxThreadsPerMultiProcessor, , MaxThreadsPerMultiProcessor) \
  define(int, maxBlocksPerMultiProcessor, , MaxBlocksPerMultiprocessor) \
  define(int, maxTexture1D, , MaxTexture1DWidth) \
  define(int, maxTexture2D, [2], MaxTexture2DWidth) \
  define(int, maxTexture3D, [3], MaxTexture3DWidth) \
  define(int, deviceOverlap, , GpuOverlap) \
  define(int, asyncEngineCount, , AsyncEngineCount) \
  define(int, concurrentKernels, , ConcurrentKernels) \
  define(int, kernelExecTimeoutEnabled, , KernelExecTimeout) \
  define(int, integrated, , Integrated) \
  define(int, canMapHostMemory, , CanMapHostMemory) \
  define(int, computeMode, , ComputeMode) \
  define(int, ECCEnabled, , EccEnabled) \
  define(int, pciBusID, , PciBusId) \
  define(int, pciDeviceID, , PciDeviceId) \
  define(int, pciDomainID, , PciDomainId) \
  define(int, tccDriver, , TccDriver) \
  define(int, isMultiGpuBoard, , IsMultiGpuBoard) \
  define(int, unifiedAddressing, , UnifiedAddressing) \
  define(int, managedMemory, , ManagedMemory) \
  define(int, pageableMemoryAccess, , PageableMemoryAccess) \
  define(int, concurrentManagedAccess, , ConcurrentManagedAccess) \
  define(int, streamPrioritiesSupported, , StreamPrioritiesSupported) \
  define(int, cooperativeLaunch, , CooperativeLaunch) \
  define(int, cooperativeMultiDeviceLaunch, , CooperativeMultiDeviceLaunch) \
  define(int, memoryPoolsSupported, , MemoryPoolsSupported)

#define HIPSHIM_FIELD(T, field, length, attribute) T field length;
struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem;
  HIPSHIM_EACH_PROPERTY(HIPSHIM_FIELD)
};
#undef HIPSHIM_FIELD

HIPSHIM_CALL(cudaGetDeviceCount, int*)
HIPSHIM_CALL(cudaGetDevice, int*)
HIPSHIM_CALL(cudaSetDevice, int)
HIPSHIM_CALL(cudaDeviceSynchronize)
HIPSHIM_CALL(cudaDeviceReset)
HIPSHIM_CALL(cudaDeviceGetLimit, size_t*, cudaLimit)
HIPSHIM_CALL(cudaDeviceSetLimit, cudaLimit, size_t)

namespace hipshim {
namespace runtime {
HIPSHIM_CALL(device_attribute, int*, cudaDeviceAttr, int device)
HIPSHIM_CALL(device_identity, char name[256], char target[256], int device)
HIPSHIM_CALL(device_memory, size_t* free, size_t* total, int device)
} // namespace runtime
} // namespace hipshim

// These depend on the architecture that a file claims, so each file has its own.

static HIPSHIM_HOST cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  HIPSHIM_TRY(hipshim::runtime::device_attribute(value, attribute, device));
  const bool is_major = attribute == cudaDevAttrComputeCapabilityMajor;
  if (!is_major && attribute != cudaDevAttrComputeCapabilityMinor) return cudaSuccess;
  char name[256], target[256];
  HIPSHIM_TRY(hipshim::runtime::device_identity(name, target, device));
  constexpr int claimed[] = {__CUDA_ARCH_LIST__};
  if (strncmp(target, "sm_", 3) != 0) *value = is_major ? *claimed / 100 : *claimed / 10 % 10;
  return cudaSuccess;
}

static HIPSHIM_HOST cudaGetDeviceProperties(cudaDeviceProp* all, int device) {
  if (!all) return hipshim::runtime::fail(cudaErrorInvalidValue);
  char target[256];
  size_t free;
  int value;
  HIPSHIM_TRY(hipshim::runtime::device_identity(all->name, target, device));
  HIPSHIM_TRY(hipshim::runtime::device_memory(&free, &all->totalGlobalMem, device));
#define HIPSHIM_FIELD(T, field, length, attribute) \
  for (size_t i = 0; i * sizeof(T) < sizeof all->field; ++i) { \
    HIPSHIM_TRY( \
        cudaDeviceGetAttribute(&value, cudaDeviceAttr(cudaDevAttr##attribute + i), device)); \
    reinterpret_cast<T*>(&all->field)[i] = value; \
  }
  HIPSHIM_EACH_PROPERTY(HIPSHIM_FIELD)
#undef HIPSHIM_FIELD
  return cudaSuccess;
}

static HIPSHIM_HOST cudaRuntimeGetVersion(int* version) {
  return *version = CUDART_VERSION, cudaSuccess;
}
static HIPSHIM_HOST cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

HIPSHIM_HOST cudaMemGetInfo(size_t* free, size_t* total) {
  int device;
  HIPSHIM_TRY(cudaGetDevice(&device));
  return hipshim::runtime::device_memory(free, total, device);
}

HIPSHIM_HOST cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
HIPSHIM_HOST cudaDeviceCanAccessPeer(int* can, int, int) { return *can = 0, cudaSuccess; }
HIPSHIM_HOST cudaDeviceEnablePeerAccess(int, unsigned) {
  return hipshim::runtime::fail(cudaErrorPeerAccessUnsupported);
}

// These are preferences, which CUDA too is free to pass over.
HIPSHIM_HOST cudaSetDeviceFlags(unsigned) { return cudaSuccess; }
HIPSHIM_HOST cudaDeviceSetCacheConfig(cudaFuncCache) { return cudaSuccess; }
HIPSHIM_HOST cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cudaSuccess; }
