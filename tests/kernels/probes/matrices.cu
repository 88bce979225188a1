// The factors are small whole numbers, so that no order of adding them rounds.
#include "ptx.h"
#include <mma.h>

using namespace nvcuda::wmma;

__device__ inline int small(unsigned salt) { return int(noise(salt) % 13) - 6; }

template <class T> __device__ uint32_t small_word(unsigned salt) {
  T parts[4 / sizeof(T)];
  for (unsigned i = 0; i < 4 / sizeof(T); ++i)
    parts[i] = sizeof(T) == 1 ? T(int(noise(4 * salt + i))) : T(float(small(4 * salt + i)));
  uint32_t word;
  memcpy(&word, parts, 4);
  return word;
}

#define ONE(first) "{%" #first "}"
#define TWO(first, second) "{%" #first ", %" #second "}"
#define SUMS4 "{%0, %1, %2, %3}"
#define SUMS2 TWO(0, 1)
#define A4 "{%4, %5, %6, %7}"
#define MMA(opcode, Factor, Sum, constraint, first, sums, a, b) \
  { \
    Sum d[] = {first(8), first(9), first(10), first(11)}; \
    asm("mma.sync.aligned." opcode " " sums ", " a ", " b ", " sums ";" \
        : "+" constraint(d[0]), "+" constraint(d[1]), "+" constraint(d[2]), "+" constraint(d[3]) \
        : "r"(small_word<Factor>(0)), "r"(small_word<Factor>(1)), "r"(small_word<Factor>(2)), \
          "r"(small_word<Factor>(3)), "r"(small_word<Factor>(4)), "r"(small_word<Factor>(5))); \
    for (Sum sum : d) record(rows++, opcode, 0, 0, sum + 0); \
  }
#define FLOATS(opcode, Factor, a, b) MMA(opcode, Factor, float, "f", float_sum, SUMS4, a, b)
#define INTEGERS(opcode, sums, a, b) MMA(opcode, int8_t, int, "r", large_sum, sums, a, b)
#define LOAD(opcode, targets, address) \
  { \
    uint32_t d[4] = {}; \
    asm volatile("ldmatrix.sync.aligned.m8n8." opcode ".b16 " targets ", [%4];" \
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) \
                 : address); \
    for (uint32_t word : d) record(rows++, opcode, 0, 0, word); \
  }

__device__ inline float float_sum(unsigned salt) { return small(salt); }
__device__ inline int large_sum(unsigned salt) { return 0x7fffffff - noise(salt) % 30000; }

PROBE(ptx_matrices) {
  __shared__ uint4 lines[128];
  lines[threadIdx.x] = make_uint4(noise(0), noise(1), noise(2), noise(3));
  __syncthreads();
  const uint4* line = &lines[threadIdx.x * 37 % 128];
  const unsigned offset = __cvta_generic_to_shared(line);
  LOAD("x1.shared", ONE(0), "r"(offset))
  LOAD("x2", SUMS2, "l"(line))
  LOAD("x4.shared", SUMS4, "r"(offset))
  LOAD("x2.trans.shared", SUMS2, "r"(offset))
  LOAD("x4.trans", SUMS4, "l"(line))
  PTX("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;", b32, IN(0, b32))
  FLOATS("m16n8k8.row.col.f32.f16.f16.f32", __half, TWO(4, 5), ONE(8))
  FLOATS("m16n8k16.row.col.f32.f16.f16.f32", __half, A4, TWO(8, 9))
  FLOATS("m16n8k8.row.col.f32.bf16.bf16.f32", __nv_bfloat16, TWO(4, 5), ONE(8))
  FLOATS("m16n8k16.row.col.f32.bf16.bf16.f32", __nv_bfloat16, A4, TWO(8, 9))
  FLOATS("m16n8k4.row.col.f32.tf32.tf32.f32", float, TWO(4, 5), ONE(8))
  FLOATS("m16n8k8.row.col.f32.tf32.tf32.f32", float, A4, TWO(8, 9))
  MMA("m16n8k8.row.col.f16.f16.f16.f16", __half, uint32_t, "r", small_word<__half>, SUMS2,
      TWO(4, 5), ONE(8))
  MMA("m16n8k16.row.col.f16.f16.f16.f16", __half, uint32_t, "r", small_word<__half>, SUMS2, A4,
      TWO(8, 9))
  INTEGERS("m8n8k16.row.col.s32.s8.s8.s32", SUMS2, ONE(4), ONE(8))
  INTEGERS("m16n8k16.row.col.s32.u8.s8.s32", SUMS4, TWO(4, 5), ONE(8))
  INTEGERS("m16n8k32.row.col.s32.s8.s8.s32", SUMS4, A4, TWO(8, 9))
  INTEGERS("m16n8k16.row.col.satfinite.s32.s8.u8.s32", SUMS4, TWO(4, 5), ONE(8))
}

/// Each working warp multiplies, and each thread returns a digest of its part of the stored result.
template <int M, int N, int K, class T, class Sum, class A, class B, class Stored = T>
__device__ double product(void* memory, layout_t layout, unsigned working_warps = 15) {
  const unsigned warp = threadIdx.x / 32;
  Stored* factors = static_cast<Stored*>(memory);
  Sum* sums = reinterpret_cast<Sum*>(factors + 1024) + 256 * warp;
  __syncthreads();
  for (unsigned i = 0; i < 8; ++i)
    factors[128 * i + threadIdx.x] =
        sizeof(Stored) == 1 ? Stored(int(noise(i))) : Stored(float(small(i)));
  for (unsigned i = 0; i < 8; ++i) sums[32 * i + threadIdx.x % 32] = Sum(float(small(8 + i)));
  __syncthreads();
  if (working_warps >> warp & 1) {
    fragment<matrix_a, M, N, K, T, A> a;
    fragment<matrix_b, M, N, K, T, B> b;
    fragment<accumulator, M, N, K, Sum> c, d;
    load_matrix_sync(a, factors + 32 * warp,
                     M == 32 && std::is_same<A, col_major>::value ? 32 : 16);
    load_matrix_sync(b, factors + 512 - 64 * warp,
                     N == 32 && std::is_same<B, row_major>::value ? 32 : 16);
    load_matrix_sync(c, sums, M, mem_col_major);
    fill_fragment(d, Sum(2.f));
    mma_sync(d, a, b, d);
    for (int i = 0; i < d.num_elements; ++i) c.x[i] += d.x[i];
    mma_sync(d, a, b, c);
    __syncwarp();
    store_matrix_sync(sums, d, layout == mem_row_major ? N : M, layout);
  }
  __syncthreads();
  double digest = 0;
  for (unsigned i = 0; i < 8; ++i) digest = 7 * digest + float(sums[32 * i + threadIdx.x % 32]);
  return digest;
}

#define SHAPES(T, Sum) \
  EXACT(product<16, 16, 16, T, Sum, row_major, col_major>(memory, mem_row_major)) \
  EXACT(product<16, 16, 16, T, Sum, col_major, row_major>(memory, mem_col_major, 11)) \
  EXACT(product<32, 8, 16, T, Sum, row_major, row_major>(memory, mem_row_major)) \
  EXACT(product<8, 32, 16, T, Sum, col_major, col_major>(memory, mem_row_major))

PROBE(fragments) {
  __shared__ __align__(32) double memory[2048];
  SHAPES(__half, float)
  SHAPES(__half, __half)
  SHAPES(__nv_bfloat16, float)
  SHAPES(signed char, int)
  SHAPES(unsigned char, int)
  EXACT(product<16, 16, 8, precision::tf32, float, row_major, col_major, float>(memory,
                                                                                mem_row_major))
  EXACT(product<8, 8, 4, double, double, row_major, col_major>(memory, mem_col_major))
  EXACT(nvcuda::wmma::__float_to_tf32(sample<float>()))
}
