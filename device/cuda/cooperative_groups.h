#pragma once
#define _COOPERATIVE_GROUPS_H_
#include <hipshim/groups/block_groups.h>
