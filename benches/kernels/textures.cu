// Each kernel reads through the device's own texture functions, or through the software sampler.
#include <hipshim/textures/sampler.h>

enum Pattern { ROTATION, VOLUME, RANDOM };

/// An image has `size` by `size` texels. A volume has 512 each way, and each thread writes one
/// float.
template <Pattern pattern, bool IsSoftware>
__device__ void read(cudaTextureObject_t texture, int size, float* out) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x,
                 row = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned index = row * size + column;
  const float centre = pattern == VOLUME ? 256 : size / 2;
  const float u = (pattern == VOLUME ? column % 512 : column) - centre,
              v = (pattern == VOLUME ? row % 512 : row) - centre;
  float x = u * .8f - v * .6f + centre, y = u * .6f + v * .8f + centre;
  if (pattern == RANDOM) {
    unsigned noise = index * 0x9e3779b9u;
    noise = (noise ^ noise >> 15) * 0x85ebca6bu;
    x = (noise >> 16) * (size / 65536.f), y = ((noise ^ noise >> 13) & 0xffff) * (size / 65536.f);
  }
  if (pattern == VOLUME) {
    const float z = (row / 512 * 16 + column / 512) * 1.9f + u * .05f;
    out[index] = IsSoftware ? hipshim::software::tex3D<float>(texture, x, y, z)
                            : tex3D<float>(texture, x, y, z);
  } else {
    out[index] =
        IsSoftware ? hipshim::software::tex2D<float>(texture, x, y) : tex2D<float>(texture, x, y);
  }
}

#define READ(name, pattern) \
  extern "C" __global__ void name(cudaTextureObject_t texture, int size, float* out) { \
    read<pattern, false>(texture, size, out); \
  } \
  extern "C" __global__ void software_##name(cudaTextureObject_t texture, int size, float* out) { \
    read<pattern, true>(texture, size, out); \
  }
READ(rotation, ROTATION)
READ(volume, VOLUME)
READ(random_access, RANDOM)
