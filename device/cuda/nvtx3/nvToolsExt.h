// As with NVIDIA's header when no profiler is attached, each call does nothing.
#pragma once
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE uint16_t(sizeof(nvtxEventAttributes_t))
#define NVTX_NO_PUSH_POP_TRACKING (-2)

using nvtxRangeId_t = uint64_t;
typedef struct nvtxDomainRegistration* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration* nvtxStringHandle_t;
enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
};
enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE
};

struct nvtxEventAttributes_t {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
  } payload;
  int32_t messageType;
  union {
    const char* ascii;
    const wchar_t* unicode;
    nvtxStringHandle_t registered;
  } message;
};

#define HIPSHIM_IGNORED(name, ...) \
  template <class... Arguments> auto nvtx##name(Arguments...) { return __VA_ARGS__; }
#define HIPSHIM_EACH_TEXT(name, ...) \
  HIPSHIM_IGNORED(name##A, __VA_ARGS__) \
  HIPSHIM_IGNORED(name##W, __VA_ARGS__)
#define HIPSHIM_EACH_FORM(name, ...) \
  HIPSHIM_EACH_TEXT(name, __VA_ARGS__) \
  HIPSHIM_IGNORED(name##Ex, __VA_ARGS__) \
  HIPSHIM_IGNORED(Domain##name##Ex, __VA_ARGS__)
HIPSHIM_EACH_FORM(Mark, )
HIPSHIM_EACH_FORM(RangePush, NVTX_NO_PUSH_POP_TRACKING)
HIPSHIM_EACH_FORM(RangeStart, nvtxRangeId_t())
HIPSHIM_IGNORED(RangePop, NVTX_NO_PUSH_POP_TRACKING)
HIPSHIM_IGNORED(DomainRangePop, NVTX_NO_PUSH_POP_TRACKING)
HIPSHIM_IGNORED(RangeEnd, )
HIPSHIM_IGNORED(DomainRangeEnd, )
HIPSHIM_IGNORED(DomainDestroy, )
HIPSHIM_IGNORED(Initialize, )
HIPSHIM_EACH_TEXT(DomainCreate, nvtxDomainHandle_t())
HIPSHIM_EACH_TEXT(DomainRegisterString, nvtxStringHandle_t())
HIPSHIM_EACH_TEXT(NameCategory, )
HIPSHIM_EACH_TEXT(NameOsThread, )
HIPSHIM_EACH_TEXT(NameCudaDevice, )
HIPSHIM_EACH_TEXT(NameCudaStream, )
HIPSHIM_EACH_TEXT(NameCudaEvent, )
#undef HIPSHIM_EACH_FORM
#undef HIPSHIM_EACH_TEXT
#undef HIPSHIM_IGNORED

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameOsThread nvtxNameOsThreadA
