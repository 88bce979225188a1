// Arrays, copies in three dimensions, and texture and surface objects.
#pragma once

struct cudaMemcpy3DParms {
  cudaArray_t srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  cudaArray_t dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

HIPSHIM_CALL(cudaFreeArray, cudaArray_t)
HIPSHIM_CALL(cudaArrayGetInfo, cudaChannelFormatDesc*, cudaExtent*, unsigned* flags,
             cudaArray_const_t)
HIPSHIM_CALL(cudaCreateTextureObject, cudaTextureObject_t*, const cudaResourceDesc*,
             const cudaTextureDesc*, const struct cudaResourceViewDesc*)
HIPSHIM_CALL(cudaCreateSurfaceObject, cudaSurfaceObject_t*, const cudaResourceDesc*)

namespace hipshim {
namespace runtime {

/// A box within an array, and the memory on the other side of its copy. x counts bytes.
struct Region {
  cudaPos start;
  cudaExtent size;
  Rows rows;
  size_t plane_rows;
};

HIPSHIM_CALL(allocate_array, cudaArray_t*, const cudaChannelFormatDesc*, const cudaExtent&,
             unsigned flags)
HIPSHIM_CALL(copy_array, cudaArray_const_t, const Region&, bool is_to_array, cudaStream_t,
             bool waits)
HIPSHIM_CALL(destroy_object, unsigned long long, bool is_surface)

inline Rows rows_at(cudaPitchedPtr memory, cudaPos at, size_t plane = 0) {
  return {static_cast<char*>(memory.ptr) + ((at.z + plane) * memory.ysize + at.y) * memory.pitch +
              at.x,
          memory.pitch};
}

inline cudaError_t copy_3d(cudaMemcpy3DParms job, cudaStream_t stream, bool waits) {
  const cudaArray_t array = job.dstArray ? job.dstArray : job.srcArray;
  cudaExtent size = job.extent;
  if (!array) {
    for (size_t z = 0; z < size.depth; ++z)
      HIPSHIM_TRY(copy(rows_at(job.dstPtr, job.dstPos, z), rows_at(job.srcPtr, job.srcPos, z),
                       {size.width, size.height}, job.kind, stream, waits && z + 1 == size.depth));
    return cudaSuccess;
  }
  // With an array on either side, the width and the array's x count texels.
  cudaChannelFormatDesc format;
  HIPSHIM_TRY(cudaArrayGetInfo(&format, nullptr, nullptr, array));
  const size_t texel = (format.x + format.y + format.z + format.w) / 8;
  size.width *= texel;
  const auto between = [&](cudaArray_t array, cudaPos at, cudaPitchedPtr memory, cudaPos from,
                           bool is_to_array) {
    const Region region{{at.x * texel, at.y, at.z},
                        size,
                        rows_at(memory, from),
                        size.depth > 1 ? memory.ysize : size.height};
    return copy_array(array, region, is_to_array, stream, waits);
  };
  if (!job.srcArray) return between(job.dstArray, job.dstPos, job.srcPtr, job.srcPos, true);
  if (!job.dstArray) return between(job.srcArray, job.srcPos, job.dstPtr, job.dstPos, false);
  cudaPitchedPtr relay;
  HIPSHIM_TRY(cudaMalloc3D(&relay, size));
  cudaError_t status = between(job.srcArray, job.srcPos, relay, {}, false);
  if (status == cudaSuccess) status = between(job.dstArray, job.dstPos, relay, {}, true);
  return cudaFreeAsync(relay.ptr, stream), status;
}

/// Copies bytes that run on from row to row.
inline cudaError_t copy_run(cudaArray_const_t array, size_t x, size_t y, const void* other,
                            size_t bytes, bool is_to_array, cudaStream_t stream, bool waits) {
  cudaChannelFormatDesc format;
  cudaExtent size;
  HIPSHIM_TRY(cudaArrayGetInfo(&format, &size, nullptr, array));
  const size_t row = size.width * (format.x + format.y + format.z + format.w) / 8;
  if (x >= row) return fail(cudaErrorInvalidValue);
  for (const char* next = static_cast<const char*>(other); bytes != 0; x = 0) {
    const size_t width = bytes < row - x ? bytes : row - x, height = width == row ? bytes / row : 1;
    HIPSHIM_TRY(copy_array(array, {{x, y, 0}, {width, height, 1}, {next, row}, height}, is_to_array,
                           stream, waits));
    next += width * height, bytes -= width * height, y += height;
  }
  return cudaSuccess;
}

} // namespace runtime
} // namespace hipshim

inline cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

template <class T> cudaChannelFormatDesc cudaCreateChannelDesc() {
  using Part = typename hipshim::software::Channels<T>::Type;
  constexpr int bits = 8 * sizeof(Part), count = hipshim::software::Channels<T>::COUNT;
  if (!std::is_arithmetic<Part>::value || bits > 32 || count == 3)
    return {0, 0, 0, 0, cudaChannelFormatKindNone};
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0,
          hipshim::software::KIND<Part>};
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
  return {16, 0, 0, 0, cudaChannelFormatKindFloat};
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
  return {16, 16, 0, 0, cudaChannelFormatKindFloat};
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
  return {16, 16, 16, 16, cudaChannelFormatKindFloat};
}

HIPSHIM_HOST cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                               cudaExtent extent, unsigned flags = 0) {
  return hipshim::runtime::allocate_array(array, format, extent, flags);
}
HIPSHIM_HOST cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                             size_t height = 0, unsigned flags = 0) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}
HIPSHIM_HOST cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return cudaArrayGetInfo(format, nullptr, nullptr, array);
}
HIPSHIM_HOST cudaDestroyTextureObject(cudaTextureObject_t object) {
  return hipshim::runtime::destroy_object(object, false);
}
HIPSHIM_HOST cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
  return hipshim::runtime::destroy_object(object, true);
}

HIPSHIM_AND_ASYNC(HIPSHIM_HOST, cudaMemcpy3D, (const cudaMemcpy3DParms* job),
                  hipshim::runtime::copy_3d(*job, stream, waits))
HIPSHIM_AND_ASYNC(
    HIPSHIM_HOST, cudaMemcpy2DToArray,
    (cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
     size_t height, cudaMemcpyKind),
    hipshim::runtime::copy_array(to, {{x, y, 0}, {width, height, 1}, {from, pitch}, height}, true,
                                 stream, waits))
HIPSHIM_AND_ASYNC(HIPSHIM_HOST, cudaMemcpy2DFromArray,
                  (void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                   size_t height, cudaMemcpyKind),
                  hipshim::runtime::copy_array(from,
                                               {{x, y, 0}, {width, height, 1}, {to, pitch}, height},
                                               false, stream, waits))
HIPSHIM_AND_ASYNC(HIPSHIM_HOST, cudaMemcpyToArray,
                  (cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                   cudaMemcpyKind),
                  hipshim::runtime::copy_run(to, x, y, from, bytes, true, stream, waits))
HIPSHIM_AND_ASYNC(HIPSHIM_HOST, cudaMemcpyFromArray,
                  (void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                   cudaMemcpyKind),
                  hipshim::runtime::copy_run(from, x, y, to, bytes, false, stream, waits))
