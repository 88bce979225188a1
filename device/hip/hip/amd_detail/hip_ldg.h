#pragma once
#include <hipshim/ldg.h>
