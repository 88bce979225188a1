// The types of one 16-bit format. narrow.inc says what the macros stand for.

struct __align__(2) __RAW_ONE {
  unsigned short x;
};
struct __align__(4) __RAW_TWO {
  unsigned short x, y;
};

struct __align__(2) __ONE {
  __ONE() = default;
  constexpr __ONE(const __RAW_ONE& raw) : __x(raw.x) {}
  HIPSHIM_ANYWHERE_INLINE __ONE& operator=(const __RAW_ONE& raw) { return __x = raw.x, *this; }
  HIPSHIM_ANYWHERE_INLINE volatile __ONE& operator=(const __RAW_ONE& raw) volatile {
    return __x = raw.x, *this;
  }
  HIPSHIM_ANYWHERE_INLINE volatile __ONE& operator=(const volatile __RAW_ONE& raw) volatile {
    return __x = raw.x, *this;
  }
  HIPSHIM_ANYWHERE_INLINE operator __RAW_ONE() const { return {__x}; }
  HIPSHIM_ANYWHERE_INLINE operator __RAW_ONE() const volatile { return {__x}; }

#if __HAS_CONVERSIONS
#define __FROM(T) \
  HIPSHIM_ANYWHERE_INLINE __ONE(T value) : __x(__FORMAT::from(value)) {} \
  HIPSHIM_ANYWHERE_INLINE __ONE& operator=(T value) { return __x = __FORMAT::from(value), *this; }
#define __TO(T) \
  HIPSHIM_ANYWHERE_INLINE operator T() const { \
    return hipshim::detail::to_integer<T>(hipshim::detail::TowardZero, __FORMAT::value(__x)); \
  }
#define __BOTH_WAYS(T) \
  __FROM(T) \
  __TO(T) \
  __FROM(unsigned T) \
  __TO(unsigned T)
  __FROM(float)
  __FROM(double)
  __BOTH_WAYS(short)
  __BOTH_WAYS(int)
  __BOTH_WAYS(long)
  __BOTH_WAYS(long long)
  __TO(char)
  __TO(signed char)
  __TO(unsigned char)
#undef __BOTH_WAYS
#undef __TO
#undef __FROM

  HIPSHIM_ANYWHERE_INLINE explicit __ONE(__OTHER other);
  HIPSHIM_ANYWHERE_INLINE operator float() const { return __FORMAT::value(__x); }
  constexpr operator bool() const { return (__x & 0x7fff) != 0; }
#endif

protected:
  unsigned short __x;
};

namespace hipshim {
namespace detail {

HIPSHIM_ANYWHERE_INLINE uint16_t bits_of(__ONE x) { return bit_cast<uint16_t>(x); }
HIPSHIM_ANYWHERE_INLINE float value_of(__ONE x) { return __FORMAT::value(bits_of(x)); }

} // namespace detail
} // namespace hipshim

struct __align__(4) __TWO {
  __ONE x, y;

  __TWO() = default;
  constexpr __TWO(const __ONE& low, const __ONE& high) : x(low), y(high) {}
  constexpr __TWO(const __RAW_TWO& raw) : x(__RAW_ONE{raw.x}), y(__RAW_ONE{raw.y}) {}
  HIPSHIM_ANYWHERE_INLINE operator __RAW_TWO() const {
    return {hipshim::detail::bits_of(x), hipshim::detail::bits_of(y)};
  }
};
