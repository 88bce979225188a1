// e8m0: a power of two without a sign. cuda_fp8.h includes this while its macros are defined.

namespace hipshim {
namespace detail {

/// It rounds toward zero, unless it is told to round up.
template <class T>
HIPSHIM_ANYWHERE_INLINE uint8_t to_scale(T exact, __nv_saturation_t saturation = __NV_SATFINITE,
                                         cudaRoundMode rounding = cudaRoundPosInf) {
  const unsigned bits = bit_cast<unsigned>(sticky(exact)) & 0x7fffffff, smallest = 1 << 22;
  if (bits > 0x7f800000) return 0xff;
  const bool goes_up = rounding == cudaRoundPosInf && bits > smallest && bits % (1 << 23) != 0;
  return min((bits >> 23) + goes_up, saturation == __NV_SATFINITE ? 0xfeu : 0xffu);
}

template <class Pair, class... Modes>
HIPSHIM_ANYWHERE_INLINE uint16_t to_scales(Pair pair, Modes... modes) {
  return to_scale(pair.x, modes...) | to_scale(pair.y, modes...) << 8;
}

} // namespace detail
} // namespace hipshim

#define HIPSHIM_TO_SCALE(one, two, One, Two, AsOne, AsTwo) \
  HIPSHIM_ANYWHERE __nv_fp8_storage_t __nv_cvt_##one##_to_e8m0( \
      One x, __nv_saturation_t saturation, cudaRoundMode rounding) { \
    return hipshim::detail::to_scale(AsOne(x), saturation, rounding); \
  } \
  HIPSHIM_ANYWHERE __nv_fp8x2_storage_t __nv_cvt_##two##_to_e8m0x2( \
      Two x, __nv_saturation_t saturation, cudaRoundMode rounding) { \
    return hipshim::detail::to_scales(AsTwo(x), saturation, rounding); \
  }
HIPSHIM_TO_SCALE(double, double2, double, double2, double, double2)
HIPSHIM_TO_SCALE(float, float2, float, float2, float, float2)
HIPSHIM_TO_SCALE(bfloat16raw, bfloat162raw, __nv_bfloat16_raw, __nv_bfloat162_raw, __nv_bfloat16,
                 __nv_bfloat162)
#undef HIPSHIM_TO_SCALE

HIPSHIM_ANYWHERE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return __float2bfloat16(hipshim::detail::from_fp8(x, hipshim::detail::Scale{}));
}

HIPSHIM_ANYWHERE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return {__nv_cvt_e8m0_to_bf16raw(x).x, __nv_cvt_e8m0_to_bf16raw(x >> 8).x};
}

#undef HIPSHIM_FROM
#undef HIPSHIM_FROM_PAIR
#define HIPSHIM_FROM(Own, format, T) \
  HIPSHIM_EXPLICIT Own(T x) : __x(hipshim::detail::to_scale(x)) {}
#define HIPSHIM_FROM_PAIR(Own, format, Pair) \
  HIPSHIM_EXPLICIT Own(Pair x) : __x(hipshim::detail::to_scales(x)) {}
HIPSHIM_FP8(__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0, hipshim::detail::Scale{})
