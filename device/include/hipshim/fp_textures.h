// The `fp_` functions of PyCUDA's kernels: doubles and complex numbers in textures and surfaces.
//
// A read of an object names its result, as in `fp_tex2D<double>(object, x, y)`. A surface's x
// counts elements.
#pragma once
#include <hipshim/complex.h>
#include <hipshim/textures/signatures.h>

typedef float fp_tex_float;
/// The low word comes first.
typedef int2 fp_tex_double;
typedef uint2 fp_tex_cfloat;
typedef int4 fp_tex_cdouble;

namespace hipshim {
namespace detail {

template <class T> struct FpStored {
  using Type = T;
};
template <class T> struct FpValue {
  using Type = T;
};
#define HIPSHIM_STORED_AS(Value, Stored) \
  template <> struct FpStored<Value> { \
    using Type = Stored; \
  }; \
  template <> struct FpValue<Stored> { \
    using Type = Value; \
  };
HIPSHIM_STORED_AS(double, fp_tex_double)
HIPSHIM_STORED_AS(complex<float>, fp_tex_cfloat)
HIPSHIM_STORED_AS(complex<double>, fp_tex_cdouble)
#undef HIPSHIM_STORED_AS

template <class T> using StoredOf = typename FpStored<T>::Type;

template <class To, class From> __device__ __forceinline__ To same_bits(From value) {
  To result;
  memcpy(&result, &value, sizeof(To));
  return result;
}

} // namespace detail
} // namespace hipshim

#define HIPSHIM_READ(name, type, parameters, arguments) \
  template <class T> \
  __device__ __forceinline__ T fp_##name(cudaTextureObject_t object, HIPSHIM_LIST parameters) { \
    return hipshim::detail::same_bits<T>( \
        name<hipshim::detail::StoredOf<T>>(object, HIPSHIM_LIST arguments)); \
  } \
  template <class Reference, class = decltype(Reference::object)> \
  __device__ __forceinline__ auto fp_##name(const Reference& reference, HIPSHIM_LIST parameters) { \
    auto stored = name(reference, HIPSHIM_LIST arguments); \
    return hipshim::detail::same_bits<typename hipshim::detail::FpValue<decltype(stored)>::Type>( \
        stored); \
  }
HIPSHIM_EACH_TEXTURE_READ(HIPSHIM_READ)
#undef HIPSHIM_READ

#define HIPSHIM_ACCESS(name, type, parameters, arguments, place) \
  template <class T, class Surface> \
  __device__ __forceinline__ void fp_##name##read( \
      T* result, const Surface& from, HIPSHIM_LIST parameters, \
      cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    x = max(min(x, 1 << 24), -1) * int(sizeof(T)); \
    *result = hipshim::detail::same_bits<T>( \
        name##read<hipshim::detail::StoredOf<T>>(from, HIPSHIM_LIST arguments, mode)); \
  } \
  template <class T, class Surface> \
  __device__ __forceinline__ void fp_##name##write( \
      T value, const Surface& to, HIPSHIM_LIST parameters, \
      cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    x = max(min(x, 1 << 24), -1) * int(sizeof(T)); \
    name##write(hipshim::detail::same_bits<hipshim::detail::StoredOf<T>>(value), to, \
                HIPSHIM_LIST arguments, mode); \
  }
HIPSHIM_EACH_SURFACE(HIPSHIM_ACCESS)
#undef HIPSHIM_ACCESS
