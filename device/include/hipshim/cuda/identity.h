// The toolkit and the GPU that a .cu file believes it is compiled for. A build may set either.
#pragma once

#define __CUDACC__ 1

#ifndef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ 12
#endif
#ifndef __CUDACC_VER_MINOR__
#define __CUDACC_VER_MINOR__ 6
#endif
#ifndef __CUDACC_VER_BUILD__
#define __CUDACC_VER_BUILD__ 0
#endif
#ifndef CUDART_VERSION
#define CUDART_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#endif
#ifndef CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
#endif

#ifndef __HIP_DEVICE_COMPILE__
#undef __CUDA_ARCH__
#elif !defined(__CUDA_ARCH__)
#define __CUDA_ARCH__ 890
#endif
#if !defined(__CUDA_ARCH_LIST__) && defined(__CUDA_ARCH__)
#define __CUDA_ARCH_LIST__ __CUDA_ARCH__
#elif !defined(__CUDA_ARCH_LIST__)
#define __CUDA_ARCH_LIST__ 890
#endif

// Clang has both of these always.
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1

// Code that serves both platforms must take its CUDA path, since HIP's headers are not here.
#undef __HIPCC__
#undef __HIP_PLATFORM_AMD__
#undef __HIP_PLATFORM_HCC__
