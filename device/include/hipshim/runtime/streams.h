// Streams and events.
#pragma once

typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
using CUstream = cudaStream_t;
using cudaHostFn_t = void (*)(void*);
using cudaStreamCallback_t = void (*)(cudaStream_t, cudaError_t, void*);
enum cudaStreamCaptureStatus {
  cudaStreamCaptureStatusNone,
  cudaStreamCaptureStatusActive,
  cudaStreamCaptureStatusInvalidated
};

#define CUDART_CB
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy (cudaStream_t(1))
#define cudaStreamPerThread (cudaStream_t(2))
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2

HIPSHIM_CALL(cudaStreamCreateWithFlags, cudaStream_t*, unsigned flags)
HIPSHIM_CALL(cudaStreamDestroy, cudaStream_t)
HIPSHIM_CALL(cudaStreamSynchronize, cudaStream_t)
HIPSHIM_CALL(cudaStreamQuery, cudaStream_t)
HIPSHIM_CALL(cudaStreamIsCapturing, cudaStream_t, cudaStreamCaptureStatus*)
HIPSHIM_CALL(cudaStreamWaitEvent, cudaStream_t, cudaEvent_t, unsigned flags = 0)
HIPSHIM_CALL(cudaEventCreateWithFlags, cudaEvent_t*, unsigned flags)
HIPSHIM_CALL(cudaEventDestroy, cudaEvent_t)
HIPSHIM_CALL(cudaEventRecord, cudaEvent_t, cudaStream_t = nullptr)
HIPSHIM_CALL(cudaEventSynchronize, cudaEvent_t)
HIPSHIM_CALL(cudaEventQuery, cudaEvent_t)
HIPSHIM_CALL(cudaEventElapsedTime, float*, cudaEvent_t start, cudaEvent_t end)

HIPSHIM_HOST cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }
HIPSHIM_HOST cudaEventCreate(cudaEvent_t* event, unsigned flags = 0) {
  return cudaEventCreateWithFlags(event, flags);
}

/// There is one priority.
HIPSHIM_HOST cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = 0;
  return cudaSuccess;
}
HIPSHIM_HOST cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int) {
  return cudaStreamCreateWithFlags(stream, flags);
}

// The calling thread waits for the stream, and then runs the function itself.

HIPSHIM_HOST cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* state) {
  HIPSHIM_TRY(cudaStreamSynchronize(stream));
  return function(state), cudaSuccess;
}

HIPSHIM_HOST cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* state,
                                   unsigned) {
  return function(stream, cudaStreamSynchronize(stream), state), cudaSuccess;
}
