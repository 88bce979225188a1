#include <hipshim/kernel.h>

struct Particle {
  float3 position, velocity;
  /// How often it has hit the floor.
  unsigned bounces;
};

/// The acceleration in each of four layers of height, as `float4`s.
HIPSHIM_STORAGE_SIZE(winds, 64);

/// Puts the particles on a lattice.
HIPSHIM_FREE_KERNEL_2D(2, place, (unsigned width, unsigned height, Particle* particles)) {
  const size_t x = hipshim::index_x(), y = hipshim::index_y();
  if (x < width && y < height) particles[y * width + x] = {{float(x), float(y), 0}, {0, 0, 1}, 0};
}

/// Moves each particle on by `time`.
HIPSHIM_BOUND_KERNEL(4, advance, (size_t count, float time, Particle* particles)) {
  for (size_t i : hipshim::grid_stride(count)) {
    auto& [position, velocity, bounces] = particles[i];
    const float4 wind = reinterpret_cast<const float4*>(winds)[min(int(position.y) / 2, 3)];
    velocity = {velocity.x + wind.x * time, velocity.y + wind.y * time, velocity.z + wind.z * time};
    position = {position.x + velocity.x * time, position.y + velocity.y * time,
                position.z + velocity.z * time};
    if (position.y < 0) position.y = -position.y, velocity.y = -velocity.y, ++bounces;
  }
}

/// Finds the leftmost particle, then shifts all so that it stands at zero.
HIPSHIM_SYNC_KERNEL(2, align_left, (size_t count, int* leftmost, Particle* particles)) {
  for (size_t i : hipshim::grid_stride(count))
    atomicMin(leftmost, int(floorf(particles[i].position.x)));
  hipshim::sync_grid();
  for (size_t i : hipshim::grid_stride(count)) particles[i].position.x -= *leftmost;
}
