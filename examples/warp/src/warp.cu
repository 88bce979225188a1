#include <hipshim/kernel.h>

/// Twists the image about its centre and zooms out, so that the address mode shows at the edges.
HIPSHIM_FREE_KERNEL_2D(4, swirl, (cudaTextureObject_t image, cudaSurfaceObject_t out, int size)) {
  const int column = hipshim::index_x(), row = hipshim::index_y();
  const float x = (column + .5f) / size - .5f, y = (row + .5f) / size - .5f;
  float sine, cosine;
  sincosf(3 * expf(-20 * (x * x + y * y)), &sine, &cosine);
  const float4 colour = tex2D<float4>(image, .5f + 1.5f * (x * cosine - y * sine),
                                      .5f + 1.5f * (x * sine + y * cosine));
  const auto level = [](float share) { return (unsigned char)(share * 255 + .5f); };
  const uchar4 pixel{level(colour.x), level(colour.y), level(colour.z), 255};
  surf2Dwrite(pixel, out, column * sizeof pixel, row, cudaBoundaryModeZero);
}
