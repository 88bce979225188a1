// The CUDA runtime API. hipshim's Rust library has the functions that HIPSHIM_CALL declares, and
// the rest are made of those.
#pragma once
#include "errors.h"
#include "devices.h"
#include "streams.h"
#include "memory.h"
#include "arrays.h"
#include "kernels.h"

// Code tests NVIDIA's include guards to learn that it has this API.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
