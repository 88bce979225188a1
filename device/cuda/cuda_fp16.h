#pragma once
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

struct __nv_bfloat16;

#define __ONE __half
#define __TWO __half2
#define __RAW_ONE __half_raw
#define __RAW_TWO __half2_raw
#define __OTHER __nv_bfloat16
#define __FORMAT hipshim::detail::Half
#define __NAMED(before, after) before##half##after
#define __ONE_TO_TWO __half2half2
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define __HAS_CONVERSIONS 0
#else
#define __HAS_CONVERSIONS 1
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define __HAS_OPERATORS 0
#else
#define __HAS_OPERATORS 1
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define __HAS_PAIR_OPERATORS 0
#else
#define __HAS_PAIR_OPERATORS 1
#endif
#include <hipshim/cuda/narrow.inc>

using half = __half;
using half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using __nv_half_raw = __half_raw;
using __nv_half2_raw = __half2_raw;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
