// CUB's device-wide algorithms are hipCUB's.
#pragma once
#if !__has_include(<hipcub/hipcub.hpp>)
#error \
    "CUB's device-wide algorithms need hipCUB, which is not installed beside rocThrust (Debian 13 and Ubuntu 24.04: apt install libhipcub-dev)"
#else
#include <hipshim/rocm_libraries/enter.h>
#include <hipcub/hipcub.hpp>
#include <hipshim/rocm_libraries/leave.h>

namespace cub {
using hipcub::CachingDeviceAllocator, hipcub::DoubleBuffer;
using hipcub::ConstantInputIterator, hipcub::CountingInputIterator, hipcub::TransformInputIterator;
using hipcub::DeviceHistogram, hipcub::DeviceMergeSort, hipcub::DevicePartition,
    hipcub::DeviceRadixSort, hipcub::DeviceReduce;
using hipcub::DeviceRunLengthEncode, hipcub::DeviceScan, hipcub::DeviceSegmentedRadixSort,
    hipcub::DeviceSegmentedReduce;
using hipcub::DeviceSegmentedSort, hipcub::DeviceSelect, hipcub::DeviceAdjacentDifference;
} // namespace cub
#endif
