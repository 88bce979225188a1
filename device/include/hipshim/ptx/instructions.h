// What translated PTX calls: `do_` and the opcode, with its modifiers and types as template
// arguments.
#pragma once
#pragma clang system_header
#include "../cuda/narrow_formats.h"
#include "../cuda/fp8_formats.h"
#include "registers.h"
#include "floats.h"
#include "integers.h"
#include "bits.h"
#include "comparisons.h"
#include "conversions.h"
#include "memory.h"
#include "warps.h"
#include "barriers.h"
#include "matrices.h"
