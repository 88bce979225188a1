// A second file, with a name that the first has too.
extern "C" __global__ void origin(int* out) { *out = 2; }
