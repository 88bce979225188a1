// One source for hipshim and for PoCL. Every kernel has the same parameters.
// A loop is unrolled where that makes PoCL faster.
#ifdef __OPENCL_VERSION__
#define KERNEL(name, In, Out) \
  kernel void name(global const In* a, global const In* b, global Out* out, int n)
#define SHARED local
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define X ((int)get_local_id(0))
#define Y ((int)get_local_id(1))
#define BLOCK_X ((int)get_group_id(0))
#define BLOCK_Y ((int)get_group_id(1))
#define GLOBAL_X ((int)get_global_id(0))
#define GLOBAL_Y ((int)get_global_id(1))
#define atomicAdd atomic_add
#else
#define KERNEL(name, In, Out) \
  extern "C" __global__ void name(const In* a, const In* b, Out* out, int n)
#define SHARED __shared__
#define SYNC() __syncthreads()
#define X int(threadIdx.x)
#define Y int(threadIdx.y)
#define BLOCK_X int(blockIdx.x)
#define BLOCK_Y int(blockIdx.y)
#define GLOBAL_X int(blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_Y int(blockIdx.y * blockDim.y + threadIdx.y)
#endif

KERNEL(empty, float, float) {}

KERNEL(saxpy, float, float) {
  const int i = GLOBAL_X;
  if (i < n) out[i] = 2.5f * a[i] + b[i];
}

KERNEL(gather, int, int) {
  const int i = GLOBAL_X;
  if (i < n) out[i] = a[b[i] & (n - 1)];
}

KERNEL(stencil, float, float) {
  const int x = GLOBAL_X, y = GLOBAL_Y, i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[i] = .2f * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
}

KERNEL(tree_sum, float, float) {
  SHARED float sums[256];
  sums[X] = a[GLOBAL_X];
  SYNC();
#pragma unroll
  for (int distance = 128; distance > 0; distance /= 2) {
    if (X < distance) sums[X] += sums[X + distance];
    SYNC();
  }
  if (X == 0) out[BLOCK_X] = sums[0];
}

// OpenCL has no shuffles, so PoCL runs its tree.
#ifndef __OPENCL_VERSION__
KERNEL(shuffle_sum, float, float) {
  SHARED float sums[8];
  float sum = a[GLOBAL_X];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (X % 32 == 0) sums[X / 32] = sum;
  SYNC();
  if (X >= 32) return;
  sum = X < 8 ? sums[X] : 0;
  for (int distance = 4; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (X == 0) out[BLOCK_X] = sum;
}
#endif

KERNEL(matmul, float, float) {
  SHARED float left[16][16], right[16][16];
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    left[Y][X] = a[GLOBAL_Y * n + start + X];
    right[Y][X] = b[(start + Y) * n + GLOBAL_X];
    SYNC();
#pragma unroll
    for (int k = 0; k < 16; ++k) sum += left[Y][k] * right[k][X];
    SYNC();
  }
  out[GLOBAL_Y * n + GLOBAL_X] = sum;
}

KERNEL(scan, int, int) {
  SHARED int sums[256];
  sums[X] = a[GLOBAL_X] & 0xffff;
  SYNC();
  for (int distance = 1; distance < 256; distance *= 2) {
    const int earlier = X >= distance ? sums[X - distance] : 0;
    SYNC();
    sums[X] += earlier;
    SYNC();
  }
  out[GLOBAL_X] = sums[X];
}

KERNEL(histogram, int, int) {
  SHARED int bins[256];
  bins[X] = 0;
  SYNC();
  for (int i = X; i < n; i += 256) atomicAdd(&bins[a[BLOCK_X * n + i] & 255], 1);
  SYNC();
  atomicAdd(&out[X], bins[X]);
}

KERNEL(transpose, float, float) {
  SHARED float tile[32][33];
#pragma unroll
  for (int row = Y; row < 32; row += 8)
    tile[row][X] = a[(BLOCK_Y * 32 + row) * n + BLOCK_X * 32 + X];
  SYNC();
#pragma unroll
  for (int row = Y; row < 32; row += 8)
    out[(BLOCK_X * 32 + row) * n + BLOCK_Y * 32 + X] = tile[X][row];
}

KERNEL(softmax, float, float) {
  SHARED float partial[256];
  const int row = BLOCK_X * n;
  float largest = -1e30f, sum = 0;
  for (int i = X; i < n; i += 256) largest = fmax(largest, a[row + i]);
  partial[X] = largest;
  SYNC();
#pragma unroll
  for (int distance = 128; distance > 0; distance /= 2) {
    if (X < distance) partial[X] = fmax(partial[X], partial[X + distance]);
    SYNC();
  }
  largest = partial[0];
  SYNC();
  for (int i = X; i < n; i += 256) sum += exp(a[row + i] - largest);
  partial[X] = sum;
  SYNC();
#pragma unroll
  for (int distance = 128; distance > 0; distance /= 2) {
    if (X < distance) partial[X] += partial[X + distance];
    SYNC();
  }
  for (int i = X; i < n; i += 256) out[row + i] = exp(a[row + i] - largest) / partial[0];
}

KERNEL(bitonic_sort, int, int) {
  SHARED int keys[256];
  keys[X] = a[GLOBAL_X];
  SYNC();
  for (int size = 2; size <= 256; size *= 2)
    for (int distance = size / 2; distance > 0; distance /= 2) {
      const int other = X ^ distance;
      if (other > X) {
        const int own = keys[X], theirs = keys[other];
        if ((own > theirs) == ((X & size) == 0)) keys[X] = theirs, keys[other] = own;
      }
      SYNC();
    }
  out[GLOBAL_X] = keys[X];
}

KERNEL(n_body, float4, float4) {
  SHARED float4 tile[256];
  const float4 own = a[GLOBAL_X];
  float4 force = {0, 0, 0, 0};
  for (int start = 0; start < n; start += 256) {
    tile[X] = a[start + X];
    SYNC();
#pragma unroll 8
    for (int i = 0; i < 256; ++i) {
      const float x = tile[i].x - own.x, y = tile[i].y - own.y, z = tile[i].z - own.z;
      const float inverse = rsqrt(x * x + y * y + z * z + .01f),
                  pull = tile[i].w * inverse * inverse * inverse;
      force.x += x * pull, force.y += y * pull, force.z += z * pull;
    }
    SYNC();
  }
  out[GLOBAL_X] = force;
}
