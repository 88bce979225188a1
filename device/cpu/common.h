#pragma once

#define INSTRUCTION(result, name) extern "C" __attribute__((device, used)) result hipshim_cpu_##name
#define HELPER __attribute__((device, always_inline)) inline

using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;

/// Both values are computed first, which leaves the optimiser no reason to branch.
template <class T> HELPER T pick(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

template <class T> HELPER T clamp(T value, T low, T high) {
  return pick(value < low, low, pick(value > high, high, value));
}

HELPER u32 bits_of(float value) { return __builtin_bit_cast(u32, value); }
HELPER u64 bits_of(double value) { return __builtin_bit_cast(u64, value); }
HELPER float float_of(u32 bits) { return __builtin_bit_cast(float, bits); }
HELPER double float_of(u64 bits) { return __builtin_bit_cast(double, bits); }
HELPER float float_of(u16 bits) { return __builtin_bit_cast(_Float16, bits); }

/// For exponents of normal numbers.
HELPER double power_of_two(int exponent) { return float_of(u64(exponent + 1023) << 52); }
