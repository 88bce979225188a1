#pragma once
#define CU_COMPLEX_H_

using cuFloatComplex = float2;
using cuDoubleComplex = double2;
using cuComplex = cuFloatComplex;

// Division and the magnitude scale their parts first, so that no square overflows.
#define HIPSHIM_COMPLEX(Complex, T, f) \
  HIPSHIM_ANYWHERE Complex make_##Complex(T real, T imaginary) { return {real, imaginary}; } \
  HIPSHIM_ANYWHERE T cuCreal##f(Complex a) { return a.x; } \
  HIPSHIM_ANYWHERE T cuCimag##f(Complex a) { return a.y; } \
  HIPSHIM_ANYWHERE Complex cuConj##f(Complex a) { return {a.x, -a.y}; } \
  HIPSHIM_ANYWHERE Complex cuCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; } \
  HIPSHIM_ANYWHERE Complex cuCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; } \
  HIPSHIM_ANYWHERE Complex cuCmul##f(Complex a, Complex b) { \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; \
  } \
  HIPSHIM_ANYWHERE Complex cuCfma##f(Complex a, Complex b, Complex c) { \
    return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x}; \
  } \
  HIPSHIM_ANYWHERE Complex cuCdiv##f(Complex a, Complex b) { \
    const T scale = 1 / (fabs##f(b.x) + fabs##f(b.y)); \
    a = {a.x * scale, a.y * scale}, b = {b.x * scale, b.y * scale}; \
    const Complex product = cuCmul##f(a, cuConj##f(b)); \
    const T inverse = 1 / (b.x * b.x + b.y * b.y); \
    return {product.x * inverse, product.y * inverse}; \
  } \
  HIPSHIM_ANYWHERE T cuCabs##f(Complex a) { return hypot##f(a.x, a.y); }
HIPSHIM_COMPLEX(cuFloatComplex, float, f)
HIPSHIM_COMPLEX(cuDoubleComplex, double, )
#undef HIPSHIM_COMPLEX

HIPSHIM_ANYWHERE cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
HIPSHIM_ANYWHERE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return {a.x, a.y}; }
HIPSHIM_ANYWHERE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return {float(a.x), float(a.y)};
}
