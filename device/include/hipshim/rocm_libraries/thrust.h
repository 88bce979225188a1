// Thrust is rocThrust, whose HIP system answers to CUDA's name.
#pragma once
#if !__has_include(<thrust/system/hip/detail/par.h>)
#error \
    "Thrust needs rocThrust, which is not installed (Debian 13 and Ubuntu 24.04: apt install librocthrust-dev)"
#else
#include "enter.h"
#include <thrust/detail/config.h>
#include "leave.h"

THRUST_NAMESPACE_BEGIN
namespace hip {}
namespace cuda = hip;
THRUST_NAMESPACE_END
#endif
