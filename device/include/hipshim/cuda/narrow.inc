// One 16-bit format. cuda_fp16.h and cuda_bf16.h each include this, after defining:
//
// __ONE, __TWO              the type, and a pair of it
// __RAW_ONE, __RAW_TWO      their bits
// __OTHER                 the other format's type
// __FORMAT                its struct in narrow_formats.h
// __NAMED(before, after)  a function's name, with the format's own in the middle
// __ONE_TO_TWO            the function that repeats a value in a pair
// __HAS_CONVERSIONS, __HAS_OPERATORS, __HAS_PAIR_OPERATORS  whether the user left those on
#include "narrow_formats.h"

#define __BITS(x) hipshim::detail::bits_of(x)
#define __VALUE(x) hipshim::detail::value_of(x)
#define __NUMBER(x) __FORMAT::number(__BITS(x))
#define __OF_BITS(x) __ONE(__RAW_ONE{uint16_t(x)})
#define __NEAREST(x) __OF_BITS(__FORMAT::nearest(x))

#include "narrow_types.inc"
#include "narrow_conversions.inc"
#include "narrow_arithmetic.inc"

#undef __BITS
#undef __VALUE
#undef __NUMBER
#undef __OF_BITS
#undef __NEAREST
#undef __ONE
#undef __TWO
#undef __RAW_ONE
#undef __RAW_TWO
#undef __OTHER
#undef __FORMAT
#undef __NAMED
#undef __ONE_TO_TWO
#undef __HAS_CONVERSIONS
#undef __HAS_OPERATORS
#undef __HAS_PAIR_OPERATORS
