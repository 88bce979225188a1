// Allocations, copies, fills and symbols.
#pragma once

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaMemoryType {
  cudaMemoryTypeUnregistered,
  cudaMemoryTypeHost,
  cudaMemoryTypeDevice,
  cudaMemoryTypeManaged
};
enum cudaMemoryAdvise {
  cudaMemAdviseSetReadMostly = 1,
  cudaMemAdviseUnsetReadMostly,
  cudaMemAdviseSetPreferredLocation,
  cudaMemAdviseUnsetPreferredLocation,
  cudaMemAdviseSetAccessedBy,
  cudaMemAdviseUnsetAccessedBy
};

#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2

struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  void *devicePointer, *hostPointer;
};
struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPos {
  size_t x, y, z;
};
struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  return {width, height, depth};
}
inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void* start, size_t pitch, size_t width, size_t height) {
  return {start, pitch, width, height};
}

namespace hipshim {
namespace runtime {

struct Rows {
  const void* start;
  size_t pitch;
};

HIPSHIM_CALL(allocate, void**, size_t bytes, cudaMemoryType)
HIPSHIM_CALL(free, void*, bool is_pinned)
HIPSHIM_CALL(memory_kind, cudaMemoryType*, int* device, const void*)
HIPSHIM_CALL(copy, Rows to, Rows from, const size_t (&size)[2], cudaMemcpyKind, cudaStream_t,
             bool waits)
HIPSHIM_CALL(fill, Rows to, int byte, const size_t (&size)[2], cudaStream_t, bool waits)
HIPSHIM_CALL(symbol_place, void**, size_t* bytes, const void* symbol)

/// A symbol is named by its variable, or by that variable's address.
template <class T> const void* symbol_of(const T& variable) { return (const void*)&variable; }
inline const void* symbol_of(const void* const& address) { return address; }

inline cudaError_t copy_symbol(const void* symbol, size_t offset, const void* other, size_t bytes,
                               bool is_written, cudaMemcpyKind kind, cudaStream_t stream,
                               bool waits) {
  void* start;
  size_t size;
  HIPSHIM_TRY(symbol_place(&start, &size, symbol));
  if (offset > size || bytes > size - offset) return fail(cudaErrorInvalidValue);
  const Rows own{static_cast<char*>(start) + offset, bytes}, others{other, bytes};
  return copy(is_written ? own : others, is_written ? others : own, {bytes, 1}, kind, stream,
              waits);
}

} // namespace runtime
} // namespace hipshim

HIPSHIM_CALL(cudaMallocAsync, void**, size_t bytes, cudaStream_t)
HIPSHIM_CALL(cudaFreeAsync, void*, cudaStream_t)

HIPSHIM_HOST cudaMalloc(void** start, size_t bytes) {
  return hipshim::runtime::allocate(start, bytes, cudaMemoryTypeDevice);
}
HIPSHIM_HOST cudaMallocHost(void** start, size_t bytes, unsigned = 0) {
  return hipshim::runtime::allocate(start, bytes, cudaMemoryTypeHost);
}
HIPSHIM_HOST cudaHostAlloc(void** start, size_t bytes, unsigned) {
  return cudaMallocHost(start, bytes);
}
HIPSHIM_HOST cudaMallocManaged(void** start, size_t bytes, unsigned = cudaMemAttachGlobal) {
  return hipshim::runtime::allocate(start, bytes, cudaMemoryTypeManaged);
}
HIPSHIM_HOST cudaMallocPitch(void** start, size_t* pitch, size_t width, size_t height) {
  size_t bytes;
  *pitch = (width + 511) / 512 * 512;
  return cudaMalloc(
      start, *pitch < width || __builtin_mul_overflow(*pitch, height, &bytes) ? SIZE_MAX : bytes);
}
HIPSHIM_HOST cudaMalloc3D(cudaPitchedPtr* memory, cudaExtent extent) {
  size_t rows;
  memory->xsize = extent.width, memory->ysize = extent.height;
  return cudaMallocPitch(&memory->ptr, &memory->pitch, extent.width,
                         __builtin_mul_overflow(extent.height, extent.depth, &rows) ? SIZE_MAX
                                                                                    : rows);
}
HIPSHIM_HOST cudaFree(void* start) { return hipshim::runtime::free(start, false); }
HIPSHIM_HOST cudaFreeHost(void* start) { return hipshim::runtime::free(start, true); }

HIPSHIM_HOST cudaPointerGetAttributes(cudaPointerAttributes* found, const void* address) {
  HIPSHIM_TRY(hipshim::runtime::memory_kind(&found->type, &found->device, address));
  found->devicePointer =
      found->type == cudaMemoryTypeUnregistered ? nullptr : const_cast<void*>(address);
  found->hostPointer = found->type == cudaMemoryTypeDevice ? nullptr : const_cast<void*>(address);
  return cudaSuccess;
}

HIPSHIM_HOST cudaHostGetDevicePointer(void** mapped, void* address, unsigned) {
  cudaPointerAttributes found;
  HIPSHIM_TRY(cudaPointerGetAttributes(&found, address));
  if (found.type != cudaMemoryTypeHost) return hipshim::runtime::fail(cudaErrorInvalidValue);
  return *mapped = address, cudaSuccess;
}

#define HIPSHIM_TYPED(name, parameters, ...) \
  template <class T> cudaError_t name(T** start, HIPSHIM_LIST parameters) { \
    return name((void**)start, __VA_ARGS__); \
  }
HIPSHIM_TYPED(cudaMalloc, (size_t bytes), bytes)
HIPSHIM_TYPED(cudaMallocAsync, (size_t bytes, cudaStream_t stream), bytes, stream)
HIPSHIM_TYPED(cudaMallocHost, (size_t bytes, unsigned flags = 0), bytes, flags)
HIPSHIM_TYPED(cudaHostAlloc, (size_t bytes, unsigned flags), bytes, flags)
HIPSHIM_TYPED(cudaMallocManaged, (size_t bytes, unsigned flags = cudaMemAttachGlobal), bytes, flags)
HIPSHIM_TYPED(cudaMallocPitch, (size_t* pitch, size_t width, size_t height), pitch, width, height)
HIPSHIM_TYPED(cudaHostGetDevicePointer, (void* address, unsigned flags), address, flags)
#undef HIPSHIM_TYPED

// These change only the speed. Registered memory stays ordinary, and so cannot be mapped.
HIPSHIM_HOST cudaHostRegister(void*, size_t, unsigned) { return cudaSuccess; }
HIPSHIM_HOST cudaHostUnregister(void*) { return cudaSuccess; }
HIPSHIM_HOST cudaMemPrefetchAsync(const void*, size_t, int, cudaStream_t = nullptr) {
  return cudaSuccess;
}
HIPSHIM_HOST cudaMemAdvise(const void*, size_t, cudaMemoryAdvise, int) { return cudaSuccess; }

/// Defines a function and its `Async` twin. `call` uses `stream` and `waits`.
#define HIPSHIM_AND_ASYNC(start, name, parameters, ...) \
  start name##Async(HIPSHIM_LIST parameters, cudaStream_t stream = nullptr) { \
    constexpr bool waits = false; \
    return __VA_ARGS__; \
  } \
  start name(HIPSHIM_LIST parameters) { \
    constexpr bool waits = true; \
    constexpr cudaStream_t stream = nullptr; \
    return __VA_ARGS__; \
  }

HIPSHIM_AND_ASYNC(HIPSHIM_HOST, cudaMemcpy,
                  (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
                  hipshim::runtime::copy({to, bytes}, {from, bytes}, {bytes, 1}, kind, stream,
                                         waits))
HIPSHIM_AND_ASYNC(HIPSHIM_HOST, cudaMemcpyPeer,
                  (void* to, int, const void* from, int, size_t bytes),
                  hipshim::runtime::copy({to, bytes}, {from, bytes}, {bytes, 1}, cudaMemcpyDefault,
                                         stream, waits))
HIPSHIM_AND_ASYNC(HIPSHIM_HOST, cudaMemcpy2D,
                  (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                   size_t height, cudaMemcpyKind kind),
                  hipshim::runtime::copy({to, to_pitch}, {from, from_pitch}, {width, height}, kind,
                                         stream, waits))
HIPSHIM_AND_ASYNC(HIPSHIM_HOST, cudaMemset, (void* to, int byte, size_t bytes),
                  hipshim::runtime::fill({to, bytes}, byte, {bytes, 1}, stream, waits))
HIPSHIM_AND_ASYNC(HIPSHIM_HOST, cudaMemset2D,
                  (void* to, size_t pitch, int byte, size_t width, size_t height),
                  hipshim::runtime::fill({to, pitch}, byte, {width, height}, stream, waits))
HIPSHIM_AND_ASYNC(template <class T> cudaError_t, cudaMemcpyToSymbol,
                  (const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                   cudaMemcpyKind kind = cudaMemcpyHostToDevice),
                  hipshim::runtime::copy_symbol(hipshim::runtime::symbol_of(symbol), offset, from,
                                                bytes, true, kind, stream, waits))
HIPSHIM_AND_ASYNC(template <class T> cudaError_t, cudaMemcpyFromSymbol,
                  (void* to, const T& symbol, size_t bytes, size_t offset = 0,
                   cudaMemcpyKind kind = cudaMemcpyDeviceToHost),
                  hipshim::runtime::copy_symbol(hipshim::runtime::symbol_of(symbol), offset, to,
                                                bytes, false, kind, stream, waits))

template <class T> cudaError_t cudaGetSymbolAddress(void** start, const T& symbol) {
  size_t bytes;
  return hipshim::runtime::symbol_place(start, &bytes, hipshim::runtime::symbol_of(symbol));
}

template <class T> cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol) {
  void* start;
  return hipshim::runtime::symbol_place(&start, bytes, hipshim::runtime::symbol_of(symbol));
}
