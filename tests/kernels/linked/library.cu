__device__ int offset = 100;
__constant__ int factor = 3;

static __device__ int helper(int x) { return x * factor; }
__device__ int transform(int x) { return helper(x) + offset; }
