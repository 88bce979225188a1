// The ranges and marks of NVTX's C++ interface, which do nothing.
#pragma once
#include <nvtx3/nvToolsExt.h>

#define NVTX3_FUNC_RANGE()
#define NVTX3_FUNC_RANGE_IN(domain)

namespace nvtx3 {

template <class Domain = void> struct scoped_range_in {
  template <class... Attributes> explicit scoped_range_in(const Attributes&...) {}
};
using scoped_range = scoped_range_in<>;

template <class... Attributes> void mark(const Attributes&...) {}

} // namespace nvtx3
