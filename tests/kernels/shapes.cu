#include <hipshim/kernel.h>

HIPSHIM_STORAGE_SIZE(storage, 64);

HIPSHIM_FREE_KERNEL(2, line, (size_t n, unsigned* out)) {
  if (hipshim::index_x() < n) out[hipshim::index_x()] += blockDim.x;
}

HIPSHIM_FREE_KERNEL_2D(4, plane, (uint2 size, unsigned* out)) {
  const size_t x = hipshim::index_x(), y = hipshim::index_y();
  if (x < size.x && y < size.y) out[y * size.x + x] += blockDim.x * blockDim.y;
}

HIPSHIM_FREE_KERNEL_3D(1, volume, uint3 size, unsigned* out) {
  const size_t x = hipshim::index_x(), y = hipshim::index_y(), z = hipshim::index_z();
  if (x < size.x && y < size.y && z < size.z) out[(z * size.y + y) * size.x + x] += blockDim.x;
}

HIPSHIM_BOUND_KERNEL(2, strided, (size_t n, unsigned* out, unsigned* blocks)) {
  for (size_t i : hipshim::grid_stride(n))
    out[i] += reinterpret_cast<const unsigned*>(storage)[i % 16];
  if (hipshim::index_x() == 0) *blocks = gridDim.x;
}

/// Each round reads what another block wrote in the round before.
HIPSHIM_SYNC_KERNEL(2, rotate, (unsigned n, unsigned rounds, unsigned* values)) {
  const size_t i = hipshim::index_x();
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned taken = i < n ? values[(i + 65) % n] : 0;
    hipshim::sync_grid();
    if (i < n) values[i] = taken;
    hipshim::sync_grid();
  }
}
