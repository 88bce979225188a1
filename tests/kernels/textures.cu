// Every read of a texture object, and every access to a surface object.

/// `Read` in device/textures.rs.
enum Read { FETCH, ROW, IMAGE, VOLUME, ROWS, IMAGES, GATHER };

struct Point {
  float x, y, z;
  int index;
};

__device__ uint4 widened(float v) { return {__float_as_uint(v), 0, 0, 0}; }
__device__ uint4 widened(int v) { return {unsigned(v), 0, 0, 0}; }
__device__ uint4 widened(short2 v) { return {unsigned(v.x), unsigned(v.y), 0, 0}; }
__device__ uint4 widened(uchar4 v) { return {v.x, v.y, v.z, v.w}; }
__device__ uint4 widened(uint4 v) { return v; }
__device__ uint4 widened(float4 v) {
  return {__float_as_uint(v.x), __float_as_uint(v.y), __float_as_uint(v.z), __float_as_uint(v.w)};
}

template <class T>
__global__ void sample(cudaTextureObject_t texture, int read, const Point* points, uint4* out) {
  const Point p = points[threadIdx.x];
  T value;
  switch (read) {
  case FETCH: value = tex1Dfetch<T>(texture, p.index); break;
  case ROW: tex1D(&value, texture, p.x); break;
  case IMAGE: value = tex2D<T>(texture, p.x, p.y); break;
  case VOLUME: value = tex3D<T>(texture, p.x, p.y, p.z); break;
  case ROWS: value = tex1DLayered<T>(texture, p.x, p.index); break;
  default: value = tex2DLayered<T>(texture, p.x, p.y, p.index);
  }
  out[threadIdx.x] = widened(value);
}
template __global__ void sample<float>(cudaTextureObject_t, int, const Point*, uint4*);
template __global__ void sample<float4>(cudaTextureObject_t, int, const Point*, uint4*);
template __global__ void sample<int>(cudaTextureObject_t, int, const Point*, uint4*);
template __global__ void sample<short2>(cudaTextureObject_t, int, const Point*, uint4*);
template __global__ void sample<uchar4>(cudaTextureObject_t, int, const Point*, uint4*);
template __global__ void sample<uint4>(cudaTextureObject_t, int, const Point*, uint4*);

extern "C" __global__ void gather(cudaTextureObject_t texture, bool is_float, const Point* points,
                                  uint4* out) {
  const Point p = points[threadIdx.x];
  const int channel = threadIdx.x % 4;
  out[threadIdx.x] = is_float ? widened(tex2Dgather<float4>(texture, p.x, p.y, channel))
                              : tex2Dgather<uint4>(texture, p.x, p.y, channel);
}

/// Reads a `T`, and then writes one in its place.
template <class T>
__device__ void exchange(cudaSurfaceObject_t surface, int shape, cudaSurfaceBoundaryMode mode,
                         int4 at, uint4& out) {
  const int x = at.x * int(sizeof(T));
  T value;
  memset(&value, at.w, sizeof(T));
  T old;
  switch (shape) {
  case ROW: old = surf1Dread<T>(surface, x, mode), surf1Dwrite(value, surface, x, mode); break;
  case IMAGE:
    surf2Dread(&old, surface, x, at.y, mode), surf2Dwrite(value, surface, x, at.y, mode);
    break;
  case VOLUME:
    old = surf3Dread<T>(surface, x, at.y, at.z, mode),
    surf3Dwrite(value, surface, x, at.y, at.z, mode);
    break;
  case ROWS:
    old = surf1DLayeredread<T>(surface, x, at.z, mode),
    surf1DLayeredwrite(value, surface, x, at.z, mode);
    break;
  default:
    old = surf2DLayeredread<T>(surface, x, at.y, at.z, mode),
    surf2DLayeredwrite(value, surface, x, at.y, at.z, mode);
  }
  memcpy(&out, &old, sizeof(T));
}

extern "C" __global__ void exchange(cudaSurfaceObject_t surface, int shape, int bytes, int boundary,
                                    int4 at, uint4* out) {
  const auto mode = cudaSurfaceBoundaryMode(boundary);
  if (bytes == 1) exchange<unsigned char>(surface, shape, mode, at, *out);
  if (bytes == 4) exchange<short2>(surface, shape, mode, at, *out);
  if (bytes == 16) exchange<float4>(surface, shape, mode, at, *out);
}
