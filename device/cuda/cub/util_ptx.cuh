#include <hipshim/cub/utilities.h>
