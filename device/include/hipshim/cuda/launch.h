// What clang needs to parse `<<<>>>` in a file's host code.
#pragma once

typedef struct CUstream_st* cudaStream_t;

extern "C" int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                          cudaStream_t stream = nullptr);
extern "C" int hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream);
