// Each kernel fails in thread 5 of block 1, at the line that names it.
#include <cassert>

#define KERNEL(name) extern "C" __global__ void name(const int* in, int* out, int zero)

__constant__ int settings[4];
__device__ int counters[6];

__device__ bool is_culprit() { return blockIdx.x == 1 && threadIdx.x == 5; }
__device__ int culprit_gets(int index) { return is_culprit() ? index : 0; }

KERNEL(traps) {
  if (is_culprit()) __trap(); // traps
}

KERNEL(asserts) {
  __syncthreads();
  assert(!is_culprit() || zero); // asserts
  __syncthreads();
}

KERNEL(reads_past_the_end) {
  out[threadIdx.x] = in[threadIdx.x + blockIdx.x * 59]; // reads_past_the_end
}

KERNEL(writes_before_the_start) {
  if (is_culprit()) out[zero - 1] = 1; // writes_before_the_start
}

KERNEL(reads_null) {
  if (is_culprit()) *out = *reinterpret_cast<const int*>(size_t(zero)); // reads_null
}

KERNEL(overruns_shared) {
  __shared__ int tile[32], neighbour[32];
  neighbour[threadIdx.x] = 1;
  tile[threadIdx.x + culprit_gets(27)] = 2; // overruns_shared
  __syncthreads();
  out[threadIdx.x] = tile[zero] + neighbour[zero];
}

KERNEL(overruns_dynamic_shared) {
  extern __shared__ int sized[];
  sized[culprit_gets(10)] = 2; // overruns_dynamic_shared
}

KERNEL(overruns_private) {
  int own[100];
  for (int i = 0; i < 100; ++i) own[i] = in[i % 64];
  out[threadIdx.x] = own[zero + culprit_gets(100)]; // overruns_private
}

KERNEL(overruns_variable) {
  atomicAdd(counters + zero + culprit_gets(6), 1); // overruns_variable
}

KERNEL(overruns_a_chosen_buffer) {
  const int* const chosen = threadIdx.x % 2 ? in : out + 32;
  out[threadIdx.x] = chosen[culprit_gets(64)]; // overruns_a_chosen_buffer
}

KERNEL(overruns_by_copy) {
  if (is_culprit()) memcpy(out + 60, in, 20 + zero); // overruns_by_copy
}

KERNEL(misaligns) {
  const int4 four = *reinterpret_cast<const int4*>(in + culprit_gets(1)); // misaligns
  out[threadIdx.x] = four.x + four.y + four.z + four.w;
}

KERNEL(writes_through_const) {
  if (is_culprit()) const_cast<int*>(in)[3] = 1; // writes_through_const
}

KERNEL(writes_what_it_loaded) {
  if (!is_culprit()) return;
  const int old = __ldg(static_cast<const int*>(out) + 2);
  out[zero + 2] = old + 1; // writes_what_it_loaded
}

KERNEL(frees_a_buffer) {
  if (is_culprit()) free(out); // frees_a_buffer
}

KERNEL(calls_no_function) {
  if (is_culprit()) *out = reinterpret_cast<int (*)(int)>(size_t(zero))(1); // calls_no_function
}

__device__ __attribute__((noinline)) int descend(const int* in, int depth) {
  return in[0] == 0 ? 0 : (descend(in, depth + 1) + depth) / in[depth % 64];
}

KERNEL(recurses_for_ever) {
  if (is_culprit()) *out = descend(in, zero);
}

/// Loads one half of a buffer and writes the other, which is allowed.
KERNEL(keeps_loads_and_writes_apart) {
  if (blockIdx.x == 0)
    out[threadIdx.x] = __ldg(static_cast<const int*>(out) + 32 + threadIdx.x) + settings[zero] + 1;
}
