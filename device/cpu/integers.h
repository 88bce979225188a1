// Bit fields, short multiplications and dot products.
#pragma once
#include "common.h"

INSTRUCTION(u32, uinc_wrap_i32)(u32 old, u32 limit) { return pick(old >= limit, 0u, old + 1); }
INSTRUCTION(u64, uinc_wrap_i64)(u64 old, u64 limit) { return pick(old >= limit, 0ul, old + 1); }
INSTRUCTION(u32, udec_wrap_i32)(u32 old, u32 limit) {
  return pick(old - 1 >= limit, limit, old - 1);
}
INSTRUCTION(u64, udec_wrap_i64)(u64 old, u64 limit) {
  return pick(old - 1 >= limit, limit, old - 1);
}

HELPER u64 pair(u32 high, u32 low) { return u64(high) << 32 | low; }

/// A field of `width` bits, with the sign of `T`.
template <class T> HELPER T field(u32 value, u32 start, u32 width) {
  return T(u32(T(value) >> start) << (-width & 31)) >> (-width & 31);
}

INSTRUCTION(u32, amdgcn_ubfe)(u32 value, u32 start, u32 width) {
  return pick(width & 31, field<u32>(value, start & 31, width & 31), 0u);
}

INSTRUCTION(int, amdgcn_sbfe)(u32 value, u32 start, u32 width) {
  return pick(width & 31, field<int>(value, start & 31, width & 31), 0);
}

INSTRUCTION(u32, amdgcn_alignbyte)(u32 high, u32 low, u32 bytes) {
  return pair(high, low) >> (bytes & 3) * 8;
}
INSTRUCTION(u32, amdgcn_mul_u24)(u32 a, u32 b) {
  return field<u32>(a, 0, 24) * field<u32>(b, 0, 24);
}
INSTRUCTION(u32, amdgcn_mul_i24)(u32 a, u32 b) {
  return u32(field<int>(a, 0, 24)) * field<int>(b, 0, 24);
}

/// Selectors 0 to 7 take a byte, 8 to 11 spread a sign, 12 is zero and the rest are all ones.
INSTRUCTION(u32, amdgcn_perm)(u32 high, u32 low, u32 selectors) {
  u32 result = 0;
#pragma unroll
  for (u32 shift = 0; shift < 32; shift += 8) {
    const u32 selector = selectors >> shift & 0xff;
    const u32 byte = pair(high, low) >> (selector & 7) * 8;
    const u32 sign = -u32(pair(high, low) >> ((selector & 3) * 16 + 15) & 1);
    result |= (pick(selector < 8, byte, pick(selector < 12, sign, -u32(selector > 12))) & 0xff)
              << shift;
  }
  return result;
}

template <class A, class B, u32 Width> HELPER long dot(u32 a, u32 b) {
  long sum = 0;
#pragma unroll
  for (u32 start = 0; start < 32; start += Width)
    sum += long(field<A>(a, start, Width)) * field<B>(b, start, Width);
  return sum;
}

HELPER int signed_sum(long sum, int saturates) {
  return pick(saturates, clamp(sum, -0x80000000l, 0x7fffffffl), sum);
}
HELPER u32 unsigned_sum(long sum, int saturates) {
  return pick(saturates, clamp(sum, 0l, 0xffffffffl), sum);
}

INSTRUCTION(int, amdgcn_sdot4)(u32 a, u32 b, int sum, int saturates) {
  return signed_sum(dot<int, int, 8>(a, b) + sum, saturates);
}
INSTRUCTION(int, amdgcn_sdot8)(u32 a, u32 b, int sum, int saturates) {
  return signed_sum(dot<int, int, 4>(a, b) + sum, saturates);
}
INSTRUCTION(u32, amdgcn_udot4)(u32 a, u32 b, u32 sum, int saturates) {
  return unsigned_sum(dot<u32, u32, 8>(a, b) + sum, saturates);
}
INSTRUCTION(u32, amdgcn_udot8)(u32 a, u32 b, u32 sum, int saturates) {
  return unsigned_sum(dot<u32, u32, 4>(a, b) + sum, saturates);
}

INSTRUCTION(int, amdgcn_sdot2)(short a0, short a1, short b0, short b1, int sum, int saturates) {
  return signed_sum(long(a0) * b0 + long(a1) * b1 + sum, saturates);
}

INSTRUCTION(u32, amdgcn_udot2)(u16 a0, u16 a1, u16 b0, u16 b1, u32 sum, int saturates) {
  return unsigned_sum(long(a0) * b0 + long(a1) * b1 + sum, saturates);
}
