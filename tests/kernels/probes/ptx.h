// Macros that probe one instruction each. They assemble its text, as real projects do.
#pragma once
#include "probe.h"

/// Each PTX type's register, constraint, recorded type, and an operand's value.
#define TYPE_u8 uint16_t, "h", uint8_t, integer<uint16_t>
#define TYPE_s8 TYPE_u8
#define TYPE_u16 uint16_t, "h", uint16_t, integer<uint16_t>
#define TYPE_s16 TYPE_u16
#define TYPE_b16 TYPE_u16
#define TYPE_u32 uint32_t, "r", uint32_t, integer<uint32_t>
#define TYPE_s32 TYPE_u32
#define TYPE_b32 TYPE_u32
#define TYPE_u64 uint64_t, "l", uint64_t, integer<uint64_t>
#define TYPE_s64 TYPE_u64
#define TYPE_b64 TYPE_u64
#define TYPE_f32 float, "f", float, real<float>
#define TYPE_f64 double, "d", double, real<double>
#define TYPE_f16 uint16_t, "h", __half, narrow<__half>
#define TYPE_bf16 uint16_t, "h", __nv_bfloat16, narrow<__nv_bfloat16>
#define TYPE_f16x2 uint32_t, "r", __half2, pair<__half>
#define TYPE_bf16x2 uint32_t, "r", __nv_bfloat162, pair<__nv_bfloat16>
#define TYPE_tf32 uint32_t, "r", float, integer<uint32_t>
/// Not PTX's types, but other values for them.
#define TYPE_count uint32_t, "r", uint32_t, count
#define TYPE_sample float, "f", float, sampled<float>
#define TYPE_sample64 double, "d", double, sampled<double>
#define TYPE_angle float, "f", float, angle

template <class T> __device__ uint16_t narrow(unsigned operand) {
  return as<uint16_t>(real<T>(operand));
}
template <class T> __device__ uint32_t pair(unsigned operand) {
  return narrow<T>(operand) | narrow<T>(operand + 2) << 16;
}
template <class T> __device__ T sampled(unsigned) { return sample<T>(); }
__device__ inline uint32_t count(unsigned operand) { return noise(operand) % 72; }
__device__ inline float angle(unsigned) { return (int(thread()) - 128) / 41.f; }

#define APPLY(macro, ...) macro(__VA_ARGS__)
#define INPUT(operand, Register, constraint, Value, make) constraint(make(operand))
#define IN(operand, type) APPLY(INPUT, operand, TYPE_##type)
#define RUN(ulps, absolute, text, Register, constraint, Value, make, ...) \
  { \
    Register result; \
    asm volatile(text : "=" constraint(result) : __VA_ARGS__); \
    record(rows++, text, ulps, absolute, as<Value>(result)); \
  }
#define APPROXIMATE(ulps, absolute, text, type, ...) \
  APPLY(RUN, ulps, absolute, text, TYPE_##type, __VA_ARGS__)
#define PTX(text, type, ...) APPLY(RUN, 0, 0, text, TYPE_##type, __VA_ARGS__)
#define UNARY(opcode, t) PTX(opcode "." #t " %0, %1;", t, IN(0, t))
#define BINARY(opcode, t) PTX(opcode "." #t " %0, %1, %2;", t, IN(0, t), IN(1, t))
#define TERNARY(opcode, t) PTX(opcode "." #t " %0, %1, %2, %3;", t, IN(0, t), IN(1, t), IN(2, t))
/// `text` sets the predicate `p`.
#define TRUTH(text, ...) \
  PTX("{ .reg .pred p, q; " text " selp.u32 %0, 1, 0, p; }", u32, __VA_ARGS__)
