// The built-in variables.
#pragma once

extern "C" __device__ __attribute__((const)) size_t __ockl_get_num_groups(unsigned axis);

// They are objects, not macros, since host code gives its own variables the same names.
#define HIPSHIM_AXIS(axis, value) \
  static HIPSHIM_DEVICE_INLINE unsigned get_##axis() { return value; } \
  __declspec(property(get = get_##axis)) unsigned axis;
#define HIPSHIM_BUILT_IN(name, x_value, y_value, z_value) \
  struct hipshim_##name { \
    HIPSHIM_AXIS(x, x_value) \
    HIPSHIM_AXIS(y, y_value) \
    HIPSHIM_AXIS(z, z_value) \
    HIPSHIM_DEVICE_INLINE operator uint3() const { return {x, y, z}; } \
    HIPSHIM_DEVICE_INLINE operator dim3() const { return {x, y, z}; } \
  }; \
  static constexpr hipshim_##name name{};

HIPSHIM_BUILT_IN(threadIdx, __builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(),
                 __builtin_amdgcn_workitem_id_z())
HIPSHIM_BUILT_IN(blockIdx, __builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(),
                 __builtin_amdgcn_workgroup_id_z())
HIPSHIM_BUILT_IN(blockDim, __builtin_amdgcn_workgroup_size_x(), __builtin_amdgcn_workgroup_size_y(),
                 __builtin_amdgcn_workgroup_size_z())
HIPSHIM_BUILT_IN(gridDim, __ockl_get_num_groups(0), __ockl_get_num_groups(1),
                 __ockl_get_num_groups(2))

#undef HIPSHIM_BUILT_IN
#undef HIPSHIM_AXIS

/// A 64-lane wave holds two warps.
static constexpr int warpSize = 32;
