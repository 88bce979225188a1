#include <cuda_bf16.h>
#include <cuda_fp16.h>

#pragma nv_diag_suppress 1444
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

using Bfloat = __nv_bfloat16;
using BfloatPair = __nv_bfloat162;
#include "ldg.h"
