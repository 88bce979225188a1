#include <hipshim/cub/block_reduce.h>
#include <hipshim/cub/block_scan.h>
#include <hipshim/cub/load_store.h>
