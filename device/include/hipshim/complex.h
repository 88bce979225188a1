// A complex number with the layout of Rust's `Complex`.
#pragma once

namespace hipshim {

template <class T> struct complex {
  T re, im;

  complex() = default;
  __host__ __device__ constexpr complex(T re, T im = 0) : re(re), im(im) {}

  __host__ __device__ constexpr T real() const { return re; }
  __host__ __device__ constexpr T imag() const { return im; }

  friend __host__ __device__ constexpr complex conj(complex a) { return {a.re, -a.im}; }
  /// The square of the magnitude.
  friend __host__ __device__ constexpr T norm(complex a) { return a.re * a.re + a.im * a.im; }
  friend __host__ __device__ T abs(complex a) { return hypot(a.re, a.im); }

  friend __host__ __device__ constexpr complex operator-(complex a) { return {-a.re, -a.im}; }
  friend __host__ __device__ constexpr complex operator+(complex a, complex b) {
    return {a.re + b.re, a.im + b.im};
  }
  friend __host__ __device__ constexpr complex operator-(complex a, complex b) { return a + -b; }
  friend __host__ __device__ constexpr complex operator*(complex a, complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  /// The divisor is scaled first, so that its square cannot overflow.
  friend __host__ __device__ complex operator/(complex a, complex b) {
    const T scale = fmax(fabs(b.re), fabs(b.im));
    const complex unit(b.re / scale, b.im / scale), product = a * conj(unit);
    return {product.re / norm(unit) / scale, product.im / norm(unit) / scale};
  }
  friend __host__ __device__ constexpr bool operator==(complex a, complex b) {
    return a.re == b.re && a.im == b.im;
  }
  friend __host__ __device__ constexpr bool operator!=(complex a, complex b) { return !(a == b); }

  __host__ __device__ complex& operator+=(complex b) { return *this = *this + b; }
  __host__ __device__ complex& operator-=(complex b) { return *this = *this - b; }
  __host__ __device__ complex& operator*=(complex b) { return *this = *this * b; }
  __host__ __device__ complex& operator/=(complex b) { return *this = *this / b; }
};

} // namespace hipshim
