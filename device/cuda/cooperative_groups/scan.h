#include <hipshim/groups/algorithms.h>
