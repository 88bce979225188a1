/* Preloaded, this hides HIP from a program. As HIP, it has only an error that ROCm 5.4 did not. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

#ifdef HIDES_HIP
void* dlopen(const char* name, int flags) {
  void* (*real)(const char*, int) = dlsym(RTLD_NEXT, "dlopen");
  return real(name && strstr(name, "amdhip") ? "/absent" : name, flags);
}
#else
int hipGetDeviceCount(int* count) { return 914; }
int hipGetLastError(void) { return 914; }
const char* hipGetErrorName(int code) { return "hipErrorInvalidTexture"; }
const char* hipGetErrorString(int code) { return 0; }
#endif
