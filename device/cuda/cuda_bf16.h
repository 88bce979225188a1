#pragma once
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__
#include <cuda_fp16.h>

struct __half;

#define __ONE __nv_bfloat16
#define __TWO __nv_bfloat162
#define __RAW_ONE __nv_bfloat16_raw
#define __RAW_TWO __nv_bfloat162_raw
#define __OTHER __half
#define __FORMAT hipshim::detail::Bfloat
#define __NAMED(before, after) before##bfloat16##after
#define __ONE_TO_TWO __bfloat162bfloat162
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __HAS_CONVERSIONS 0
#else
#define __HAS_CONVERSIONS 1
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define __HAS_OPERATORS 0
#else
#define __HAS_OPERATORS 1
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define __HAS_PAIR_OPERATORS 0
#else
#define __HAS_PAIR_OPERATORS 1
#endif
#include <hipshim/cuda/narrow.inc>

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

#ifndef __CUDA_NO_HALF_CONVERSIONS__
HIPSHIM_ANYWHERE_INLINE __half::__half(__nv_bfloat16 other) : __half(__bfloat162float(other)) {}
#endif
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
HIPSHIM_ANYWHERE_INLINE __nv_bfloat16::__nv_bfloat16(__half other)
    : __nv_bfloat16(__half2float(other)) {}
#endif

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
