// Features of the language that both dialects have. Each kernel writes one word a thread.
#include <hipshim/kernel.h>

#define KERNEL(name) extern "C" __global__ void name(unsigned* out)

__device__ inline unsigned in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ inline unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline unsigned in_grid() {
  return ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * block_size() +
         in_block();
}

KERNEL(indices) {
  out[in_grid()] = threadIdx.x | threadIdx.y << 6 | threadIdx.z << 10 | blockIdx.x << 14 |
                   blockIdx.y << 18 | blockIdx.z << 22 | gridDim.z << 26;
}

KERNEL(static_and_dynamic_shared) {
  __shared__ unsigned fixed[128];
  extern __shared__ unsigned sized[];
  fixed[in_block()] = in_grid();
  sized[in_block()] = 1000 * in_block();
  __syncthreads();
  out[in_grid()] = fixed[block_size() - 1 - in_block()] + sized[(in_block() + 1) % block_size()];
}

KERNEL(barrier_forms) {
  const unsigned count = __syncthreads_count(in_block() % 3 == 0);
  const bool all = __syncthreads_and(in_block() < 1000),
             not_all = __syncthreads_and(in_block() != 70);
  const bool any = __syncthreads_or(in_block() == 70),
             not_any = __syncthreads_or(in_block() == 1000);
  out[in_grid()] = count << 4 | all << 3 | not_all << 2 | any << 1 | not_any;
}

struct Mixed {
  char tag;
  double3 position;
  short steps[3];
};

KERNEL(aggregates_across_barriers) {
  __shared__ Mixed all[128];
  const unsigned me = in_block();
  Mixed own = {char(me), make_double3(me, 2. * me, .5), {1, 2, short(me)}};
  float4 vector = make_float4(me, 1, 2, 3);
  for (unsigned round = 0; round < out[in_grid()] + 3; ++round) {
    all[me] = own;
    __syncthreads();
    own = all[(me + 1) % block_size()];
    vector.y += own.position.y;
    __syncthreads();
  }
  out[in_grid()] =
      own.tag + own.steps[2] + unsigned(vector.x + vector.y + vector.w + 2 * own.position.z);
}

KERNEL(private_array) {
  unsigned counts[37] = {};
  for (unsigned i = 0; i < in_grid(); ++i) counts[i * i % 37] += i;
  __syncthreads();
  out[in_grid()] = counts[in_block() % 37];
}

__device__ __attribute__((noinline)) unsigned fibonacci(unsigned n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

KERNEL(recursion) { out[in_grid()] = fibonacci(in_block() % 7); }

static __device__ unsigned twice(unsigned x) { return 2 * x; }
static __device__ unsigned square(unsigned x) { return x * x; }
static __device__ unsigned successor(unsigned x) { return x + 1; }
__device__ unsigned (*operations[3])(unsigned) = {twice, square, successor};

KERNEL(function_pointers) { out[in_grid()] = operations[in_block() % 3](in_block()); }

struct Shape {
  __device__ virtual unsigned area() const = 0;
};

template <unsigned Sides> struct Polygon : Shape {
  unsigned size;
  __device__ Polygon(unsigned size) : size(size) {}
  __device__ unsigned area() const override { return Sides * size; }
};

__device__ __attribute__((noinline)) unsigned area_of(const Shape& shape) { return shape.area(); }

KERNEL(virtual_calls) {
  const Polygon<3> triangle(in_block());
  const Polygon<5> pentagon(in_block());
  out[in_grid()] = area_of(in_block() % 2 ? static_cast<const Shape&>(triangle) : pentagon);
}

/// The pointer may be to shared, private or global memory, and the barrier is inside the call.
__device__ __attribute__((noinline)) Mixed bump(unsigned* anywhere, Mixed mixed) {
  *anywhere += mixed.steps[mixed.tag];
  __syncthreads();
  mixed.tag = 0;
  return mixed;
}

KERNEL(generic_pointers) {
  __shared__ unsigned shared[128];
  unsigned own = 100;
  shared[in_block()] = 200;
  unsigned* const places[] = {&own, shared + in_block(), out + in_grid()};
  const Mixed returned = bump(places[in_block() % 3], {2, make_double3(0, 0, 4), {0, 0, 7}});
  out[in_grid()] +=
      own * 1000 + shared[in_block()] * 1000000 + returned.tag + unsigned(returned.position.z) * 10;
}

/// A loop with two entries.
KERNEL(jumps) {
  unsigned x = in_block(), steps = 0;
  if (x % 2) goto odd;
even:
  if (x <= 1) goto done;
  x /= 2, ++steps;
  if (x % 2 == 0) goto even;
odd:
  if (x == 1) goto done;
  x = 3 * x + 1, ++steps;
  goto even;
done:
  out[in_grid()] = steps;
}

KERNEL(wide_integers) {
  const unsigned __int128 big =
      (unsigned __int128)(0x123456789abcdef1ull + in_grid()) * 0xfedcba9876543211ull;
  out[in_grid()] = unsigned(big >> (in_block() % 97)) +
                   unsigned((0xffffffffffffull + in_grid()) / (in_block() + 1));
}

KERNEL(atomics) {
  __shared__ unsigned local;
  if (in_block() == 0) local = 0;
  __syncthreads();
  atomicAdd(out + 5, atomicAdd(&local, 1u));
  atomicAdd(out, in_grid());
  atomicMax(out + 1, in_grid());
  atomicOr(out + 2, 1u << in_block() % 20);
  atomicAdd(reinterpret_cast<float*>(out + 3), .5f);
  atomicInc(out + 4, 99u);
}

/// The last block to finish adds up what the others wrote.
KERNEL(last_block_sums) {
  if (in_block() != 0) return;
  out[2 + blockIdx.x] = blockIdx.x + 1;
  __threadfence();
  if (atomicAdd(out + 1, 1u) != gridDim.x - 1) return;
  __threadfence();
  for (unsigned block = 0; block < gridDim.x; ++block)
    out[0] += static_cast<volatile unsigned*>(out)[2 + block];
}

/// Each block waits for the one that took the ticket before its own.
KERNEL(chained_blocks) {
  if (in_block() != 0) return;
  const unsigned ticket = atomicAdd(out, 1u);
  while (atomicAdd(out + 1, 0u) != ticket) {
  }
  out[2 + ticket] = ticket * ticket;
  __threadfence();
  atomicAdd(out + 1, 1u);
}

/// The first thread waits for the last, which runs in another wave.
KERNEL(waiting_within_a_block) {
  __shared__ unsigned flag;
  if (in_block() == 0) flag = 0;
  __syncthreads();
  if (in_block() == block_size() - 1) atomicExch(&flag, 42u);
  if (in_block() == 0)
    while (atomicAdd(&flag, 0u) == 0) {
    }
  __syncthreads();
  out[in_grid()] = flag;
}

KERNEL(lockstep_through_volatile) {
  __shared__ unsigned sums[128];
  volatile unsigned* const all = sums;
  const unsigned me = in_block();
  all[me] = me;
  __syncthreads();
  if (me < 16)
    for (unsigned distance = 16; distance > 0; distance /= 2)
      all[me] = all[me] + all[me + distance];
  __syncthreads();
  out[in_grid()] = all[0];
}

KERNEL(greet) {
  if (in_grid() == 1)
    printf("thread %u says %s: %5.2f %lld%%\n", in_grid(), "hello", 2.5, -(1ll << 40));
}

KERNEL(heap) {
  unsigned* const block = static_cast<unsigned*>(malloc(8 * sizeof(unsigned)));
  if (block == nullptr) return;
  for (unsigned i = 0; i < 8; ++i) block[i] = i * in_block();
  out[in_grid()] = block[in_block() % 8];
  free(block);
}
