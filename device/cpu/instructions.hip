// AMD's instructions, and the LLVM intrinsics that only AMD's back end expands, in plain C++.
//
// The lowering inlines these where the IR names them. Each must compile to a single block, and may
// name no variable. A function is named for its intrinsic, then for its first operand's type where
// that varies. A half arrives as its bits.
#include "floats.h"
#include "integers.h"
#include "transcendental.h"
#include "waves.h"
