// How host code binds a reference: it makes an object, and writes that to the variable.
#pragma once

namespace hipshim {
namespace detail {

template <class Reference, class Destroy>
cudaError_t replace_object(Reference& reference, unsigned long long object, Destroy destroy) {
  const cudaError_t status = cudaMemcpyToSymbol(reference, &object, sizeof object);
  const unsigned long long unused =
      status == cudaSuccess ? std::exchange(reference.object, object) : object;
  if (unused) destroy(unused);
  return status;
}

template <class T, int Type, cudaTextureReadMode Mode, int Filter>
cudaError_t bind(texture<T, Type, Mode, Filter>& reference, const cudaResourceDesc& resource) {
  cudaTextureDesc description{};
  for (int axis = 0; axis < 3; ++axis) description.addressMode[axis] = reference.addressMode[axis];
  description.filterMode = Filter < 0 ? reference.filterMode : cudaTextureFilterMode(Filter);
  description.readMode = Mode;
  description.normalizedCoords = reference.normalized;
  cudaTextureObject_t object;
  const cudaError_t status = cudaCreateTextureObject(&object, &resource, &description, nullptr);
  return status != cudaSuccess ? status
                               : replace_object(reference, object, cudaDestroyTextureObject);
}

inline cudaResourceDesc array_resource(cudaArray_const_t array) {
  cudaResourceDesc resource{};
  resource.res.array.array = const_cast<cudaArray_t>(array);
  return resource;
}

} // namespace detail
} // namespace hipshim

#define HIPSHIM_BINDS template <class T, int Type, cudaTextureReadMode Mode, int Filter> cudaError_t
#define HIPSHIM_REFERENCE texture<T, Type, Mode, Filter>& reference

/// The memory must be aligned, so the offset is always zero.
HIPSHIM_BINDS cudaBindTexture(size_t* offset, HIPSHIM_REFERENCE, const void* texels,
                              const cudaChannelFormatDesc& format, size_t bytes) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {const_cast<void*>(texels), format, bytes};
  if (offset) *offset = 0;
  return hipshim::detail::bind(reference, resource);
}

HIPSHIM_BINDS cudaBindTexture(size_t* offset, HIPSHIM_REFERENCE, const void* texels,
                              size_t bytes = sizeof(T) << 27) {
  return cudaBindTexture(offset, reference, texels, cudaCreateChannelDesc<T>(), bytes);
}

HIPSHIM_BINDS cudaBindTexture2D(size_t* offset, HIPSHIM_REFERENCE, const void* texels,
                                const cudaChannelFormatDesc& format, size_t width, size_t height,
                                size_t pitch) {
  cudaResourceDesc resource{cudaResourceTypePitch2D};
  resource.res.pitch2D = {const_cast<void*>(texels), format, width, height, pitch};
  if (offset) *offset = 0;
  return hipshim::detail::bind(reference, resource);
}

HIPSHIM_BINDS cudaBindTexture2D(size_t* offset, HIPSHIM_REFERENCE, const void* texels, size_t width,
                                size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, reference, texels, cudaCreateChannelDesc<T>(), width, height,
                           pitch);
}

HIPSHIM_BINDS cudaBindTextureToArray(HIPSHIM_REFERENCE, cudaArray_const_t array,
                                     const cudaChannelFormatDesc& = {}) {
  return hipshim::detail::bind(reference, hipshim::detail::array_resource(array));
}

HIPSHIM_BINDS cudaUnbindTexture(HIPSHIM_REFERENCE) {
  return hipshim::detail::replace_object(reference, 0, cudaDestroyTextureObject);
}

#undef HIPSHIM_REFERENCE
#undef HIPSHIM_BINDS

template <class T, int Type>
cudaError_t cudaBindSurfaceToArray(surface<T, Type>& reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc& = {}) {
  const cudaResourceDesc resource = hipshim::detail::array_resource(array);
  cudaSurfaceObject_t object;
  const cudaError_t status = cudaCreateSurfaceObject(&object, &resource);
  if (status != cudaSuccess) return status;
  return hipshim::detail::replace_object(reference, object, cudaDestroySurfaceObject);
}
