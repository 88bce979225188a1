//! What candle-core takes for cudarc: hipshim's layer, with cuBLAS and cuRAND done on the host.
#![allow(nonstandard_style)]

pub use hipshim::cudarc::{driver, nvrtc};

pub mod cublas {
    use crate::driver::{CudaStream, DevicePtr, DevicePtrMut, DeviceRepr};
    use result::CublasError;
    use std::sync::Arc;
    use sys::{cublasOperation_t, cudaDataType_t};

    pub mod sys {
        #[derive(Clone, Copy, PartialEq)]
        pub enum cublasOperation_t {
            CUBLAS_OP_N,
            CUBLAS_OP_T,
        }
        #[derive(Clone, Copy, PartialEq)]
        pub enum cublasComputeType_t {
            CUBLAS_COMPUTE_16F,
            CUBLAS_COMPUTE_32F,
            CUBLAS_COMPUTE_32F_FAST_16BF,
            CUBLAS_COMPUTE_32F_FAST_TF32,
        }
        pub enum cublasGemmAlgo_t {
            CUBLAS_GEMM_DEFAULT_TENSOR_OP,
        }
        pub enum cudaDataType_t {
            CUDA_R_16BF,
            CUDA_R_16F,
            CUDA_R_32F,
        }
    }

    pub struct GemmConfig<T> {
        pub transa: cublasOperation_t,
        pub transb: cublasOperation_t,
        pub m: i32,
        pub n: i32,
        pub k: i32,
        pub alpha: T,
        pub lda: i32,
        pub ldb: i32,
        pub beta: T,
        pub ldc: i32,
    }

    pub struct StridedBatchedConfig<T> {
        pub gemm: GemmConfig<T>,
        pub batch_size: i32,
        pub stride_a: i64,
        pub stride_b: i64,
        pub stride_c: i64,
    }

    #[derive(Debug)]
    pub struct CudaBlas(Arc<CudaStream>, ());

    impl CudaBlas {
        pub fn new(stream: Arc<CudaStream>) -> Result<Self, CublasError> {
            Ok(Self(stream, ()))
        }
        pub fn handle(&self) -> &() {
            &self.1
        }
    }

    /// The CPU device's memory is the host's, and its work is done when a launch returns. candle's
    /// `alpha` is 1 and its `beta` 0.
    unsafe fn multiply<T: Copy, S>(
        config: StridedBatchedConfig<S>,
        [a, b, c]: [u64; 3],
        widen: fn(T) -> f64,
        narrow: fn(f64) -> T,
    ) {
        let StridedBatchedConfig { gemm, batch_size, stride_a, stride_b, stride_c } = config;
        let at = |start: u64, offset: i64| (start as *mut T).wrapping_offset(offset as isize);
        let place = |turn, row: i32, column: i32, pitch: i32| {
            i64::from(if turn == cublasOperation_t::CUBLAS_OP_N {
                column * pitch + row
            } else {
                row * pitch + column
            })
        };
        for batch in 0..i64::from(batch_size) {
            for (row, column) in
                (0..gemm.m).flat_map(|row| (0..gemm.n).map(move |column| (row, column)))
            {
                let term = |k| {
                    widen(*at(a, batch * stride_a + place(gemm.transa, row, k, gemm.lda)))
                        * widen(*at(b, batch * stride_b + place(gemm.transb, k, column, gemm.ldb)))
                };
                *at(c, batch * stride_c + i64::from(column * gemm.ldc + row)) =
                    narrow((0..gemm.k).map(term).sum());
            }
        }
    }

    pub trait Gemm<T: DeviceRepr> {
        unsafe fn gemm_strided_batched(
            &self,
            config: StridedBatchedConfig<T>,
            a: &impl DevicePtr<T>,
            b: &impl DevicePtr<T>,
            c: &mut impl DevicePtrMut<T>,
        ) -> Result<(), CublasError>;
    }

    impl Gemm<f64> for CudaBlas {
        unsafe fn gemm_strided_batched(
            &self,
            config: StridedBatchedConfig<f64>,
            a: &impl DevicePtr<f64>,
            b: &impl DevicePtr<f64>,
            c: &mut impl DevicePtrMut<f64>,
        ) -> Result<(), CublasError> {
            let all =
                [a.device_ptr(&self.0).0, b.device_ptr(&self.0).0, c.device_ptr_mut(&self.0).0];
            multiply(config, all, |x: f64| x, |x| x);
            Ok(())
        }
    }

    pub mod result {
        use super::sys::{cublasComputeType_t, cublasGemmAlgo_t};
        use super::*;
        use hipshim::{bf16, f16};
        use std::ffi::c_void;

        pub type CublasError = std::convert::Infallible;

        #[rustfmt::skip]
        pub unsafe fn gemm_strided_batched_ex(
            _: (), transa: cublasOperation_t, transb: cublasOperation_t, m: i32, n: i32, k: i32, _: *const c_void,
            a: *const c_void, element: cudaDataType_t, lda: i32, stride_a: i64,
            b: *const c_void, _: cudaDataType_t, ldb: i32, stride_b: i64, _: *const c_void,
            c: *mut c_void, _: cudaDataType_t, ldc: i32, stride_c: i64,
            batch_size: i32, _: cublasComputeType_t, _: cublasGemmAlgo_t,
        ) -> Result<(), CublasError> {
            let gemm = GemmConfig { transa, transb, m, n, k, alpha: (), lda, ldb, beta: (), ldc };
            let config = StridedBatchedConfig { gemm, batch_size, stride_a, stride_b, stride_c };
            let all = [a as u64, b as u64, c as u64];
            match element {
                cudaDataType_t::CUDA_R_16BF => multiply(config, all, bf16::to_f64, bf16::from_f64),
                cudaDataType_t::CUDA_R_16F => multiply(config, all, f16::to_f64, f16::from_f64),
                cudaDataType_t::CUDA_R_32F => multiply(config, all, f32::into, |x| x as f32),
            }
            Ok(())
        }
    }
}

pub mod curand {
    use crate::driver::{CudaSlice, CudaStream, DeviceRepr};
    use result::CurandError;
    use std::cell::RefCell;
    use std::sync::Arc;

    pub mod result {
        pub type CurandError = std::fmt::Error;
    }

    pub trait Real: DeviceRepr + Copy + Into<f64> {
        fn of(value: f64) -> Self;
    }
    impl Real for f32 {
        fn of(value: f64) -> Self {
            value as f32
        }
    }
    impl Real for f64 {
        fn of(value: f64) -> Self {
            value
        }
    }

    pub struct CudaRng(RefCell<fastrand::Rng>, Arc<CudaStream>);

    impl CudaRng {
        pub fn new(seed: u64, stream: Arc<CudaStream>) -> Result<Self, CurandError> {
            Ok(Self(fastrand::Rng::with_seed(seed).into(), stream))
        }

        fn fill<T: Real>(
            &self,
            slice: &mut CudaSlice<T>,
            of_two: impl Fn(f64, f64) -> f64,
        ) -> Result<(), CurandError> {
            let draw = || 1. - self.0.borrow_mut().f64();
            let values = Vec::from_iter((0..slice.len()).map(|_| T::of(of_two(draw(), draw()))));
            self.1.memcpy_htod(&values, slice).map_err(|_| std::fmt::Error)
        }

        pub fn fill_with_uniform<T: Real>(
            &self,
            slice: &mut CudaSlice<T>,
        ) -> Result<(), CurandError> {
            self.fill(slice, |x, _| x)
        }

        pub fn fill_with_normal<T: Real>(
            &self,
            slice: &mut CudaSlice<T>,
            mean: T,
            deviation: T,
        ) -> Result<(), CurandError> {
            self.fill(slice, |x, y| {
                mean.into()
                    + deviation.into() * (-2. * x.ln()).sqrt() * (std::f64::consts::TAU * y).cos()
            })
        }
    }
}
