// A probe runs as 2 blocks of 128 threads. Each row holds one expression's value in every thread.
#pragma once
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <stdint.h>
#include <string.h>

#pragma nv_diag_suppress 177, 550, 1444

/// Any NaN matches any other. Else values match within `ulps`, or within `absolute`.
struct Row {
  char text[112];
  /// A float's bits of exponent and of fraction, or zero for plain bits.
  uint16_t exponent_bits, fraction_bits;
  uint32_t ulps;
  double absolute;
  uint64_t values[256];
};

#define PROBE(name) extern "C" __global__ void name(Row* rows)
#define EXACT(...) record(rows++, #__VA_ARGS__, 0, 0, __VA_ARGS__);
#define CLOSE(ulps, ...) record(rows++, #__VA_ARGS__, ulps, 0, __VA_ARGS__);
#define NEAR(ulps, absolute, ...) record(rows++, #__VA_ARGS__, ulps, absolute, __VA_ARGS__);
#define EACH_ROUNDING(name, ...) \
  EXACT(name##_rn(__VA_ARGS__)) \
  EXACT(name##_rz(__VA_ARGS__)) \
  EXACT(name##_ru(__VA_ARGS__)) \
  EXACT(name##_rd(__VA_ARGS__))

__device__ inline unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

static __device__ __attribute__((noinline)) void write_row(Row* row, const char* text,
                                                           unsigned format, unsigned ulps,
                                                           double absolute, uint64_t bits) {
  row->values[thread()] = bits;
  if (thread() != 0) return;
  for (unsigned i = 0; text[i] && i < sizeof row->text; ++i) row->text[i] = text[i];
  row->exponent_bits = format >> 8, row->fraction_bits = format & 0xff, row->ulps = ulps,
  row->absolute = absolute;
}

template <class T> constexpr unsigned FORMAT = 0;
template <> constexpr unsigned FORMAT<__half> = 5 << 8 | 10;
template <> constexpr unsigned FORMAT<__half2> = FORMAT<__half>;
template <> constexpr unsigned FORMAT<__half_raw> = FORMAT<__half>;
template <> constexpr unsigned FORMAT<__half2_raw> = FORMAT<__half>;
template <> constexpr unsigned FORMAT<__nv_bfloat16> = 8 << 8 | 7;
template <> constexpr unsigned FORMAT<__nv_bfloat162> = FORMAT<__nv_bfloat16>;
template <> constexpr unsigned FORMAT<float> = 8 << 8 | 23;
template <> constexpr unsigned FORMAT<float2> = FORMAT<float>;
template <> constexpr unsigned FORMAT<double> = 11 << 8 | 52;

template <class To, class From> __device__ To as(From value) {
  To result{};
  memcpy(static_cast<void*>(&result), &value,
         sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return result;
}

template <class T>
__device__ void record(Row* row, const char* text, unsigned ulps, double absolute, T value) {
  static_assert(sizeof(T) <= 8, "a row holds 8 bytes a thread");
  write_row(row, text, FORMAT<T>, ulps, absolute, as<uint64_t>(value));
}

/// Bits that differ for each thread and each `salt`.
__device__ inline uint64_t noise(unsigned salt) {
  uint64_t x = (thread() * 64 + salt + 1) * 0x9e3779b97f4a7c15ull;
  x = (x ^ x >> 31) * 0xbf58476d1ce4e5b9ull;
  return x ^ x >> 29;
}

/// Which of 12 edge values an operand takes, so that the first 144 threads have every pair.
__device__ inline unsigned edge_number(unsigned operand) {
  return operand == 0 ? thread() % 12 : operand == 1 ? thread() / 12 : noise(operand) % 12;
}

template <class T> __device__ T integer(unsigned operand) {
  constexpr uint64_t top = 1ull << (8 * sizeof(T) - 1);
  const uint64_t edges[] = {0,       1,          2,          ~0ull,    top,       top - 1,
                            top + 1, 0x80808080, 0x7fff8000, 0xff7f01, 0x1000001, 33};
  return T(thread() < 144 ? edges[edge_number(operand)]
                          : noise(operand) >> (noise(operand + 8) % 3 * 21));
}

/// Edge values, then ordinary sizes, then any bits.
template <class T> __device__ T real(unsigned operand) {
  constexpr uint64_t fraction = FORMAT<T> & 0xff, exponent = FORMAT<T> >> 8,
                     unit = 1ull << fraction;
  constexpr uint64_t sign = unit << exponent, infinity = sign - unit, one = (sign >> 1) - unit;
  const uint64_t edges[] = {0,
                            sign,
                            one,
                            sign | one,
                            one + 1,
                            1,
                            sign | (unit - 1),
                            infinity - 1,
                            infinity,
                            sign | infinity,
                            infinity | unit / 2,
                            one + unit + unit / 4};
  const uint64_t ordinary =
      (noise(operand) & (sign | (unit - 1))) | (one + (noise(operand + 8) % 12 - 5) * unit);
  return as<T>(thread() < 144   ? edges[edge_number(operand)]
               : thread() < 224 ? ordinary
                                : noise(operand));
}

/// For functions of one value: edge values, quarters, ordinary sizes, powers of two, then any bits.
template <class T> __device__ T sample() {
  constexpr uint64_t unit = 1ull << (FORMAT<T> & 0xff), sign = unit << (FORMAT<T> >> 8),
                     one = (sign >> 1) - unit;
  const unsigned t = thread();
  const uint64_t ordinary = (noise(0) & (sign | (unit - 1))) | (one + (noise(8) % 14 - 7) * unit);
  const uint64_t powers[] = {7, 8, 15, 16, 24, 31, 32, 63, 64, uint64_t(-14), uint64_t(-25)};
  const uint64_t large =
      ((one + powers[t % 11] * unit - t / 11 % 2) & (sign - 1)) | (t / 22 % 2 * sign);
  return t < 12 || t >= 224 ? real<T>(0)
         : t < 44           ? T((int(t) - 28) * .25f)
                            : as<T>(t < 180 ? ordinary : large);
}

/// Evenly spread between two bounds, with few enough bits to be exact.
__device__ inline float between(int low, int high) {
  return low + int(noise(3) % 65536) * (high - low) / 65536.f;
}
