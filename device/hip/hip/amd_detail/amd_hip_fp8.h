// HIP's header includes its neighbour by a relative name, which would pass hipshim's by.
#pragma once
#pragma clang system_header
#include <hip/amd_detail/amd_hip_fp16.h>
#include_next <hip/amd_detail/amd_hip_fp8.h>
