// `cuda::std` is the host's library, whose `constexpr` functions clang gives to the device too.
#pragma once

namespace cuda {
namespace std {
using namespace ::std;
}
} // namespace cuda
