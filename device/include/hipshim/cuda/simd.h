// Intrinsics on the bytes or the halves of a word, and those for dynamic programming.
#pragma once

namespace hipshim {
namespace detail {

/// Applies `operation` to each `Part` of the words, as `int`s, and packs the low bits of its
/// results.
template <class Part, class Operation, class... Words>
HIPSHIM_ANYWHERE_INLINE unsigned each_part(Operation operation, Words... words) {
  unsigned result = 0;
#pragma unroll
  for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Part))
    result |= unsigned(std::make_unsigned_t<Part>(operation(Part(words >> shift)...))) << shift;
  return result;
}

template <class Part> HIPSHIM_ANYWHERE_INLINE int saturate(int value) {
  constexpr int count = 1 << 8 * sizeof(Part),
                lowest = std::is_signed<Part>::value ? -count / 2 : 0;
  return min(max(value, lowest), lowest + count - 1);
}

template <class Part> HIPSHIM_ANYWHERE_INLINE unsigned sum_of_parts(unsigned word) {
  unsigned sum = 0;
#pragma unroll
  for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Part)) sum += Part(word >> shift);
  return sum;
}

} // namespace detail
} // namespace hipshim

#define HIPSHIM_OF_PARTS(name, Type, result, parameters, operands, ...) \
  HIPSHIM_ANYWHERE unsigned name parameters { \
    using namespace hipshim::detail; \
    using Part = Type; \
    return each_part<Part>([] operands { return result; }, __VA_ARGS__); \
  }
// Each defines a function for halves and one for bytes.
#define HIPSHIM_UNARY(name, result) \
  HIPSHIM_OF_PARTS(name##2, short, result, (unsigned x), (int a), x) \
  HIPSHIM_OF_PARTS(name##4, signed char, result, (unsigned x), (int a), x)
#define HIPSHIM_BINARY(name, sign, result) \
  HIPSHIM_OF_PARTS(name##2, sign short, result, (unsigned x, unsigned y), (int a, int b), x, y) \
  HIPSHIM_OF_PARTS(name##4, sign char, result, (unsigned x, unsigned y), (int a, int b), x, y)
#define HIPSHIM_BOTH_SIGNS(name, result) \
  HIPSHIM_BINARY(name##s, signed, result) \
  HIPSHIM_BINARY(name##u, unsigned, result)
#define HIPSHIM_ORDER(name, operator) \
  HIPSHIM_BOTH_SIGNS(__vcmp##name, -(a operator b)) \
  HIPSHIM_BOTH_SIGNS(__vset##name, a operator b)
#define HIPSHIM_DISTANCE(suffix, Part) \
  HIPSHIM_ANYWHERE unsigned __vsad##suffix(unsigned a, unsigned b) { \
    return hipshim::detail::sum_of_parts<Part>(__vabsdiff##suffix(a, b)); \
  }

HIPSHIM_UNARY(__vabs, max(a, -a))
HIPSHIM_UNARY(__vabsss, saturate<Part>(max(a, -a)))
HIPSHIM_UNARY(__vneg, -a)
HIPSHIM_UNARY(__vnegss, saturate<Part>(-a))
HIPSHIM_BINARY(__vadd, unsigned, a + b)
HIPSHIM_BINARY(__vsub, unsigned, a - b)
HIPSHIM_BINARY(__vaddss, signed, saturate<Part>(a + b))
HIPSHIM_BINARY(__vaddus, unsigned, saturate<Part>(a + b))
HIPSHIM_BINARY(__vsubss, signed, saturate<Part>(a - b))
HIPSHIM_BINARY(__vsubus, unsigned, saturate<Part>(a - b))
HIPSHIM_BINARY(__vhaddu, unsigned, (a + b) >> 1)
HIPSHIM_BINARY(__vcmpeq, unsigned, -(a == b))
HIPSHIM_BINARY(__vcmpne, unsigned, -(a != b))
HIPSHIM_BINARY(__vseteq, unsigned, a == b)
HIPSHIM_BINARY(__vsetne, unsigned, a != b)
HIPSHIM_BOTH_SIGNS(__vabsdiff, max(a - b, b - a))
HIPSHIM_BOTH_SIGNS(__vavg, (a + b + (a + b >= 0)) >> 1)
HIPSHIM_BOTH_SIGNS(__vmax, max(a, b))
HIPSHIM_BOTH_SIGNS(__vmin, min(a, b))
HIPSHIM_ORDER(ge, >=)
HIPSHIM_ORDER(gt, >)
HIPSHIM_ORDER(le, <=)
HIPSHIM_ORDER(lt, <)
HIPSHIM_DISTANCE(s2, unsigned short)
HIPSHIM_DISTANCE(u2, unsigned short)
HIPSHIM_DISTANCE(s4, unsigned char)
HIPSHIM_DISTANCE(u4, unsigned char)

// `pick` is `min` or `max`, `T` a whole word, and `halves` the same choice on each half.
#define HIPSHIM_CHOICES(pick, sign, T, halves, keeps_first) \
  HIPSHIM_ANYWHERE T __vi##pick##3_##sign##32(T a, T b, T c) { return pick(pick(a, b), c); } \
  HIPSHIM_ANYWHERE T __viadd##pick##_##sign##32(T a, T b, T c) { \
    return pick(T(unsigned(a) + b), c); \
  } \
  HIPSHIM_ANYWHERE T __vib##pick##_##sign##32(T a, T b, bool* is_first) { \
    *is_first = pick(a, b) == a; \
    return pick(a, b); \
  } \
  HIPSHIM_ANYWHERE unsigned __vi##pick##3_##sign##16x2(unsigned a, unsigned b, unsigned c) { \
    return halves(halves(a, b), c); \
  } \
  HIPSHIM_ANYWHERE unsigned __viadd##pick##_##sign##16x2(unsigned a, unsigned b, unsigned c) { \
    return halves(__vadd2(a, b), c); \
  } \
  HIPSHIM_ANYWHERE unsigned __vib##pick##_##sign##16x2(unsigned a, unsigned b, \
                                                       bool* is_high_first, bool* is_low_first) { \
    const unsigned flags = keeps_first(a, b); \
    *is_high_first = flags >> 16, *is_low_first = flags & 1; \
    return halves(a, b); \
  }
#define HIPSHIM_NOT_NEGATIVE(pick, suffix, T, plain, floor) \
  HIPSHIM_ANYWHERE T __vi##pick##suffix##_relu(T a, T b) { return floor(plain(a, b), 0); } \
  HIPSHIM_ANYWHERE T __vi##pick##3##suffix##_relu(T a, T b, T c) { \
    return floor(__vi##pick##3##suffix(a, b, c), 0); \
  } \
  HIPSHIM_ANYWHERE T __viadd##pick##suffix##_relu(T a, T b, T c) { \
    return floor(__viadd##pick##suffix(a, b, c), 0); \
  }

HIPSHIM_CHOICES(max, s, int, __vmaxs2, __vsetges2)
HIPSHIM_CHOICES(min, s, int, __vmins2, __vsetles2)
HIPSHIM_CHOICES(max, u, unsigned, __vmaxu2, __vsetgeu2)
HIPSHIM_CHOICES(min, u, unsigned, __vminu2, __vsetleu2)
HIPSHIM_NOT_NEGATIVE(max, _s32, int, max, max)
HIPSHIM_NOT_NEGATIVE(min, _s32, int, min, max)
HIPSHIM_NOT_NEGATIVE(max, _s16x2, unsigned, __vmaxs2, __vmaxs2)
HIPSHIM_NOT_NEGATIVE(min, _s16x2, unsigned, __vmins2, __vmaxs2)

#undef HIPSHIM_NOT_NEGATIVE
#undef HIPSHIM_CHOICES
#undef HIPSHIM_DISTANCE
#undef HIPSHIM_ORDER
#undef HIPSHIM_BOTH_SIGNS
#undef HIPSHIM_BINARY
#undef HIPSHIM_UNARY
#undef HIPSHIM_OF_PARTS
