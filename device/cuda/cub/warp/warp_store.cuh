#include <hipshim/cub/load_store.h>
