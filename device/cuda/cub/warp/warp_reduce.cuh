#include <hipshim/cub/warp.h>
