// Every .cu file has what this header gives device code.
#include <hipshim/cuda/prelude.h>
