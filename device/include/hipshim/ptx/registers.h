// PTX's types and modifiers, and the registers that hold their bits.
#pragma once

/// Starts an instruction with modifiers `M` and one type `T`, or two.
#define HIPSHIM_INSTRUCTION template <class M, class T = void, class U = T> HIPSHIM_DEVICE_INLINE

namespace hipshim {
namespace ptx {

using detail::bit_cast, detail::Rounding;

template <class Format> struct Float16 {
  uint16_t bits;
};
template <bool IsE4m3> struct Float8 {
  uint8_t bits;
};
template <class T, int N> struct Vector {
  T parts[N];
};
/// The two results of `d|p`.
template <class T> struct Flagged {
  T value;
  bool flag;
};
struct tf32 {
  uint32_t bits;
};

using pred = bool;
using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = unsigned long long;
using s8 = int8_t;
using s16 = int16_t;
using s32 = int32_t;
using s64 = long long;
using b8 = u8;
using b16 = u16;
using b32 = u32;
using b64 = u64;
using b128 = unsigned __int128;
using f16 = Float16<detail::Half>;
using bf16 = Float16<detail::Bfloat>;
using f32 = float;
using f64 = double;
using f16x2 = Vector<f16, 2>;
using bf16x2 = Vector<bf16, 2>;
using e4m3x2 = Vector<Float8<true>, 2>;
using e5m2x2 = Vector<Float8<false>, 2>;

template <class A, class B> constexpr bool SAME = std::is_same<A, B>::value;
template <class T> constexpr bool IS_INTEGER = std::is_integral<T>::value || SAME<T, b128>;
template <class T> constexpr bool IS_SIGNED = std::is_signed<T>::value;
template <class T> constexpr bool IS_NARROW = SAME<T, f16> || SAME<T, bf16>;
template <class T> constexpr unsigned WIDTH = 8 * sizeof(T);

template <unsigned Bytes>
using Bits = std::conditional_t<Bytes == 16, b128,
                                std::conditional_t<Bytes == 8, u64, detail::Unsigned<Bytes>>>;
template <class T> using Raw = std::conditional_t<SAME<T, bool>, bool, Bits<sizeof(T)>>;
template <class T, int N> using Part = Bits<sizeof(T) / N>;
template <class T>
using Wide = std::conditional_t<
    !IS_SIGNED<T>, Bits<2 * sizeof(T)>,
    std::conditional_t<sizeof(T) == 8, __int128, std::conditional_t<sizeof(T) == 4, s64, s32>>>;

constexpr u64 word(const char* text) {
  return *text && *text != '.' ? *text + 131 * word(text + 1) : 0;
}

/// The word after this many dots, in the text of a `"C"` operand. It is zero past the last.
constexpr u64 spliced_word(const char* text, int dots) {
  return !*text ? 0 : dots == 0 ? word(text) : spliced_word(text + 1, dots - (*text == '.'));
}

/// Whether that text is up to `most` modifiers from the list, which has a dot before each.
constexpr bool is_spliceable(const char* text, const char* list, int most) {
  if (*text && *text != '.') return false;
  for (int dots = 1; spliced_word(text, dots); ++dots) {
    int place = 1;
    while (spliced_word(list, place) && spliced_word(list, place) != spliced_word(text, dots))
      ++place;
    if (!spliced_word(list, place) || dots > most) return false;
  }
  return true;
}

template <u64... Words> struct Modifiers {
  /// Whether any of these is among them.
  template <class... Texts> static constexpr bool has(const char* text, Texts... others) {
    return ((Words == word(text)) || ...) || (has(others) || ...);
  }
};
#define HIPSHIM_HAS(...) std::integral_constant<bool, M::has(__VA_ARGS__)>::value

template <class T, class Register> HIPSHIM_DEVICE_INLINE T read(Register bits) {
  return bit_cast<T>(Raw<T>(bits));
}

/// A signed integer fills a wider register with its sign.
template <class Register, class T> HIPSHIM_DEVICE_INLINE void write(Register& bits, T value) {
  if constexpr (IS_INTEGER<T>)
    bits = Register(value);
  else
    bits = bit_cast<Raw<T>>(value);
}

template <class T> HIPSHIM_DEVICE_INLINE auto immediate(T value) {
  if constexpr (std::is_floating_point<T>::value)
    return value;
  else
    return s64(value);
}

template <class T, class Literal> HIPSHIM_DEVICE_INLINE T constant(Literal value) {
  if constexpr (std::is_floating_point<T>::value)
    return T(value);
  else if constexpr (std::is_floating_point<Literal>::value)
    return read<T>(bit_cast<Raw<Literal>>(value));
  else
    return read<T>(value);
}

/// The register of an `asm` operand.
template <class T, class Value> HIPSHIM_DEVICE_INLINE Raw<T> enter(Value value) {
  if constexpr (std::is_floating_point<T>::value && std::is_arithmetic<Value>::value)
    return bit_cast<Raw<T>>(T(value));
  else if constexpr (IS_INTEGER<Value> || std::is_enum<Value>::value ||
                     std::is_pointer<Value>::value)
    return Raw<T>(b128(value));
  else
    return bit_cast<Raw<Value>>(value);
}

template <class Place, class Register>
HIPSHIM_DEVICE_INLINE void leave(Place& place, Register bits) {
  using T = std::remove_cv_t<Place>;
  if constexpr (std::is_pointer<T>::value)
    place = T(u64(bits));
  else
    place = read<T>(bits);
}

HIPSHIM_DEVICE unsigned thread_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

/// A register that outlasts its statement, even across calls. Each thread has its own, which it
/// reads from memory only where the optimiser cannot follow the value.
template <class T, int Number> static HIPSHIM_DEVICE_INLINE T& lasting() {
  __shared__ T slots[1024];
  return slots[thread_in_block()];
}

template <class T, class... Rest>
HIPSHIM_DEVICE_INLINE Vector<T, 1 + sizeof...(Rest)> vector(T first, Rest... rest) {
  return {{first, rest...}};
}

/// The results of an instruction that has a vector of them, unlike one whose type is a pair.
template <class T, int N> struct Results : Vector<T, N> {};

template <int N, class T> HIPSHIM_DEVICE_INLINE auto unpack(T value) {
  return bit_cast<Results<Part<T, N>, N>>(value);
}
template <int N, class T, int Have>
HIPSHIM_DEVICE_INLINE void expect_parts(const Results<T, Have>&) {
  static_assert(N == Have, "the PTX instruction has another number of results");
}
template <int Index, class T> HIPSHIM_DEVICE_INLINE T part(T value) {
  static_assert(Index == 0, "the PTX instruction has one result");
  return value;
}
template <int Index, class T, int N> HIPSHIM_DEVICE_INLINE T part(Results<T, N> all) {
  return all.parts[Index];
}
template <int Index, class T> HIPSHIM_DEVICE_INLINE auto part(Flagged<T> both) {
  if constexpr (Index == 0)
    return both.value;
  else
    return both.flag;
}

template <class Operation, class... Pairs>
HIPSHIM_DEVICE_INLINE auto pairwise(Operation operation, Pairs... pairs) {
  return vector(operation(pairs.parts[0]...), operation(pairs.parts[1]...));
}

HIPSHIM_INSTRUCTION T do_mov(T value) { return value; }

} // namespace ptx
} // namespace hipshim
