#include "probe.h"
#include <cuda_fp8.h>

template <__nv_saturation_t saturation, __nv_fp8_interpretation_t format>
__device__ void conversions(Row*& rows) {
  const float x = sample<float>(), near_limit = between(400, 500);
  const __half2 halves(sample<__half>(), real<__half>(1));
  const __nv_bfloat162 bfloats(sample<__nv_bfloat16>(), real<__nv_bfloat16>(1));
  EXACT(__nv_cvt_float_to_fp8(x, saturation, format))
  EXACT(__nv_cvt_float2_to_fp8x2(float2{near_limit, near_limit * 128}, saturation, format))
  EXACT(__nv_cvt_double_to_fp8((thread() + 1) * 0x1.0000000001p-6, saturation, format))
  EXACT(__nv_cvt_double2_to_fp8x2(double2{sample<double>(), x * 0x1p-12}, saturation, format))
  EXACT(__nv_cvt_halfraw_to_fp8(halves.x, saturation, format))
  EXACT(__nv_cvt_halfraw2_to_fp8x2(halves, saturation, format))
  EXACT(__nv_cvt_bfloat16raw_to_fp8(bfloats.x, saturation, format))
  EXACT(__nv_cvt_bfloat16raw2_to_fp8x2(bfloats, saturation, format))
  EXACT(__nv_cvt_fp8_to_halfraw(thread(), format))
  EXACT(__nv_cvt_fp8x2_to_halfraw2(noise(0), format))
}

template <class One, class Two, class Four> __device__ void types(Row*& rows) {
  const One each = as<One>(thread());
  const float x = sample<float>();
  const __half2 halves(sample<__half>(), real<__half>(1));
  EXACT(One(x))
  EXACT(One(448.f))
  EXACT(One(sample<double>()))
  EXACT(One(halves.x))
  EXACT(One(sample<__nv_bfloat16>()))
  EXACT(One(integer<int>(0)))
  EXACT(One(integer<uint64_t>(0)))
  EXACT(float(each))
  EXACT(double(each))
  EXACT(__half(each))
  EXACT(__nv_bfloat16(each))
  EXACT(int(each))
  EXACT((unsigned char)each)
  EXACT((signed char)each)
  EXACT((unsigned short)each)
  EXACT((long long)each)
  EXACT(bool(each))
  EXACT(Two(float2{x, -x}))
  EXACT(Two(halves))
  EXACT(float2(as<Two>(noise(0))))
  EXACT(__half2(as<Two>(noise(0))))
  EXACT(Four(float4{x, 1, -x, 2}))
  EXACT(Four(halves, -halves))
  EXACT(float4(as<Four>(noise(0))).w)
  EXACT(sizeof(Four) << 8 | alignof(Two))
}

template <__nv_saturation_t saturation, cudaRoundMode rounding> __device__ void scales(Row*& rows) {
  const float x = sample<float>();
  const __nv_bfloat162 bfloats(sample<__nv_bfloat16>(), real<__nv_bfloat16>(1));
  EXACT(__nv_cvt_float_to_e8m0(x, saturation, rounding))
  EXACT(__nv_cvt_float2_to_e8m0x2(float2{x * 0x1p-126f, x * 0x1p125f}, saturation, rounding))
  EXACT(__nv_cvt_double_to_e8m0(sample<double>(), saturation, rounding))
  EXACT(__nv_cvt_double2_to_e8m0x2(double2{x * 0x1p-126, x * 0x1p125}, saturation, rounding))
  EXACT(__nv_cvt_bfloat16raw_to_e8m0(bfloats.x, saturation, rounding))
  EXACT(__nv_cvt_bfloat162raw_to_e8m0x2(bfloats, saturation, rounding))
}

PROBE(fp8) {
  scales<__NV_SATFINITE, cudaRoundZero>(rows);
  scales<__NV_SATFINITE, cudaRoundPosInf>(rows);
  scales<__NV_NOSAT, cudaRoundZero>(rows);
  scales<__NV_NOSAT, cudaRoundPosInf>(rows);
  EXACT(__nv_bfloat16(__nv_cvt_e8m0_to_bf16raw(thread())))
  EXACT(__nv_bfloat162(__nv_cvt_e8m0x2_to_bf162raw(noise(0))))
  types<__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0>(rows);
  conversions<__NV_SATFINITE, __NV_E4M3>(rows);
  conversions<__NV_NOSAT, __NV_E4M3>(rows);
  conversions<__NV_SATFINITE, __NV_E5M2>(rows);
  conversions<__NV_NOSAT, __NV_E5M2>(rows);
  types<__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3>(rows);
  types<__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2>(rows);
}
