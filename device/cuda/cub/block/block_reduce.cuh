#include <hipshim/cub/block_reduce.h>
