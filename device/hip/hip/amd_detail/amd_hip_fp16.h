// HIP's header, without the two overloads of `__ldg` that would win over hipshim's template.
#pragma once
#pragma clang system_header
#include <hipshim/ldg.h>

#define __ldg hipshim_plain_ldg
#include_next <hip/amd_detail/amd_hip_fp16.h>
#undef __ldg
