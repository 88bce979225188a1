#include <hipshim/cub/block_scan.h>
