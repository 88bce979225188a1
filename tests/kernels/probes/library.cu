#include "probe.h"
#include <cuComplex.h>
#include <cuda/atomic>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#include <cuda_pipeline.h>
#include <math_constants.h>

PROBE(constants) {
  EXACT(CUDART_INF_F)
  EXACT(CUDART_NAN_F)
  EXACT(CUDART_MIN_DENORM_F)
  EXACT(CUDART_MAX_NORMAL_F)
  EXACT(CUDART_NEG_ZERO_F)
  EXACT(CUDART_ZERO_F)
  EXACT(CUDART_ONE_F)
  EXACT(CUDART_SQRT_HALF_F)
  EXACT(CUDART_SQRT_HALF_HI_F)
  EXACT(CUDART_SQRT_HALF_LO_F)
  EXACT(CUDART_SQRT_TWO_F)
  EXACT(CUDART_THIRD_F)
  EXACT(CUDART_PIO4_F)
  EXACT(CUDART_PIO2_F)
  EXACT(CUDART_3PIO4_F)
  EXACT(CUDART_2_OVER_PI_F)
  EXACT(CUDART_SQRT_2_OVER_PI_F)
  EXACT(CUDART_PI_F)
  EXACT(CUDART_L2E_F)
  EXACT(CUDART_L2T_F)
  EXACT(CUDART_LG2_F)
  EXACT(CUDART_LGE_F)
  EXACT(CUDART_LN2_F)
  EXACT(CUDART_LNT_F)
  EXACT(CUDART_LNPI_F)
  EXACT(CUDART_TWO_TO_M126_F)
  EXACT(CUDART_TWO_TO_126_F)
  EXACT(CUDART_NORM_HUGE_F)
  EXACT(CUDART_TWO_TO_23_F)
  EXACT(CUDART_TWO_TO_24_F)
  EXACT(CUDART_TWO_TO_31_F)
  EXACT(CUDART_TWO_TO_32_F)
  EXACT(CUDART_REMQUO_BITS_F)
  EXACT(CUDART_REMQUO_MASK_F)
  EXACT(CUDART_TRIG_PLOSS_F)
  EXACT(CUDART_INF)
  EXACT(CUDART_NAN)
  EXACT(CUDART_NEG_ZERO)
  EXACT(CUDART_MIN_DENORM)
  EXACT(CUDART_ZERO)
  EXACT(CUDART_ONE)
  EXACT(CUDART_SQRT_TWO)
  EXACT(CUDART_SQRT_HALF)
  EXACT(CUDART_SQRT_HALF_HI)
  EXACT(CUDART_SQRT_HALF_LO)
  EXACT(CUDART_THIRD)
  EXACT(CUDART_TWOTHIRD)
  EXACT(CUDART_PIO4)
  EXACT(CUDART_PIO4_HI)
  EXACT(CUDART_PIO4_LO)
  EXACT(CUDART_PIO2)
  EXACT(CUDART_PIO2_HI)
  EXACT(CUDART_PIO2_LO)
  EXACT(CUDART_3PIO4)
  EXACT(CUDART_2_OVER_PI)
  EXACT(CUDART_PI)
  EXACT(CUDART_PI_HI)
  EXACT(CUDART_PI_LO)
  EXACT(CUDART_SQRT_2PI)
  EXACT(CUDART_SQRT_2PI_HI)
  EXACT(CUDART_SQRT_2PI_LO)
  EXACT(CUDART_SQRT_PIO2)
  EXACT(CUDART_SQRT_PIO2_HI)
  EXACT(CUDART_SQRT_PIO2_LO)
  EXACT(CUDART_SQRT_2OPI)
  EXACT(CUDART_L2E)
  EXACT(CUDART_L2E_HI)
  EXACT(CUDART_L2E_LO)
  EXACT(CUDART_L2T)
  EXACT(CUDART_LG2)
  EXACT(CUDART_LG2_HI)
  EXACT(CUDART_LG2_LO)
  EXACT(CUDART_LGE)
  EXACT(CUDART_LGE_HI)
  EXACT(CUDART_LGE_LO)
  EXACT(CUDART_LN2)
  EXACT(CUDART_LN2_HI)
  EXACT(CUDART_LN2_LO)
  EXACT(CUDART_LNT)
  EXACT(CUDART_LNT_HI)
  EXACT(CUDART_LNT_LO)
  EXACT(CUDART_LNPI)
  EXACT(CUDART_LN2_X_1024)
  EXACT(CUDART_LN2_X_1025)
  EXACT(CUDART_LN2_X_1075)
  EXACT(CUDART_LG2_X_1024)
  EXACT(CUDART_LG2_X_1075)
  EXACT(CUDART_TWO_TO_23)
  EXACT(CUDART_TWO_TO_52)
  EXACT(CUDART_TWO_TO_53)
  EXACT(CUDART_TWO_TO_54)
  EXACT(CUDART_TWO_TO_M54)
  EXACT(CUDART_TWO_TO_M1022)
  EXACT(CUDART_TRIG_PLOSS)
  EXACT(CUDART_DBL2INT_CVT)
  EXACT(CUDART_INF_FP16)
  EXACT(CUDART_NAN_FP16)
  EXACT(CUDART_MIN_DENORM_FP16)
  EXACT(CUDART_MAX_NORMAL_FP16)
  EXACT(CUDART_NEG_ZERO_FP16)
  EXACT(CUDART_ZERO_FP16)
  EXACT(CUDART_ONE_FP16)
  EXACT(CUDART_INF_BF16)
  EXACT(CUDART_NAN_BF16)
  EXACT(CUDART_MIN_DENORM_BF16)
  EXACT(CUDART_MAX_NORMAL_BF16)
  EXACT(CUDART_NEG_ZERO_BF16)
  EXACT(CUDART_ZERO_BF16)
  EXACT(CUDART_ONE_BF16)
}

#define COMPLEX(Complex, f, error) \
  { \
    const Complex a = make_##Complex(between(-4, 4), 1.5), b = make_##Complex(-2, between(1, 3)); \
    EXACT(make_##Complex(1, thread()).y) \
    EXACT(cuCreal##f(a)) \
    EXACT(cuCimag##f(b)) \
    EXACT(cuConj##f(b).y) \
    EXACT(cuCadd##f(a, b).x) \
    EXACT(cuCsub##f(a, b).y) \
    NEAR(1, error, cuCmul##f(a, b).x) \
    NEAR(1, error, cuCmul##f(a, b).y) \
    NEAR(1, error, cuCfma##f(a, b, a).x) \
    NEAR(1, error, cuCfma##f(a, b, a).y) \
    NEAR(1, error, cuCdiv##f(a, b).x) \
    NEAR(1, error, cuCdiv##f(a, b).y) \
    CLOSE(2, cuCabs##f(a)) \
  }
#define LIMIT(name) EXACT(cuda::std::numeric_limits<T>::name)

template <class T> __device__ void limits(Row*& rows) {
  LIMIT(min())
  LIMIT(max())
  LIMIT(lowest())
  LIMIT(epsilon())
  LIMIT(round_error())
  LIMIT(infinity())
  LIMIT(quiet_NaN())
  LIMIT(denorm_min())
  LIMIT(digits)
  LIMIT(digits10)
  LIMIT(max_digits10)
  LIMIT(min_exponent)
  LIMIT(max_exponent)
  LIMIT(min_exponent10)
  LIMIT(max_exponent10)
}

PROBE(library) {
  COMPLEX(cuFloatComplex, f, 2e-6)
  COMPLEX(cuDoubleComplex, , 4e-15)
  EXACT(cuComplexDoubleToFloat(cuComplexFloatToDouble(make_cuComplex(1, thread()))))
  limits<float>(rows), limits<int>(rows), limits<__half>(rows), limits<__nv_bfloat16>(rows);

  namespace lib = cuda::std;
  unsigned a = integer<unsigned>(0), b = integer<unsigned>(1);
  lib::array<unsigned, 3> array;
  array.fill(a);
  lib::swap(array[1], b);
  lib::tie(a, b) = lib::make_tuple(array[1], lib::make_pair(a, b).second + 1);
  EXACT(a ^ b)
  EXACT(lib::is_same<lib::remove_const_t<const int>, int>::value)
  EXACT(lib::popcount(a))
  EXACT(lib::countl_zero(a))
  EXACT(lib::countr_zero(a))
  EXACT(lib::countl_one(a))
  EXACT(lib::bit_width(a))
  EXACT(lib::bit_floor(a))
  EXACT(lib::bit_ceil(a / 4))
  EXACT(lib::rotl(a, 5))
  EXACT(lib::rotr(a, 37))
  EXACT(lib::bit_cast<float>(a))

  __shared__ __align__(16) uint64_t staged[2 * 128];
  __shared__ float total;
  const cuda::atomic_ref<uint64_t, cuda::thread_scope_block> own(staged[2 * threadIdx.x]);
  own = a;
  EXACT(own.fetch_add(b, cuda::memory_order_relaxed))
  EXACT(own.fetch_sub(7))
  EXACT(own.fetch_max(b))
  EXACT(own.fetch_xor(a))
  EXACT(own.exchange(b))
  EXACT(++own)
  EXACT(own.load(cuda::memory_order_acquire))
  total = 0;
  __syncthreads();
  cuda::atomic_ref<float, cuda::thread_scope_device>(total).fetch_add(.5f);
  __syncthreads();
  EXACT(total)
  const uint64_t* const pair = rows[-2].values + thread() / 2 * 2;
  EXACT((__pipeline_memcpy_async(staged + 2 * threadIdx.x, pair, 16, 4), __pipeline_commit(),
         __pipeline_wait_prior(0), staged[2 * threadIdx.x + 1]))
}
