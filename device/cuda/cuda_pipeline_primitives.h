// Each copy is done at once, so there is never one to wait for.
#pragma once

/// Copies `bytes`, of which the last `zeros` are zero instead. Both pointers are aligned to
/// `bytes`.
HIPSHIM_DEVICE void __pipeline_memcpy_async(void* __restrict__ shared,
                                            const void* __restrict__ global, size_t bytes,
                                            size_t zeros = 0) {
  char* const to = static_cast<char*>(__builtin_assume_aligned(shared, 4));
  __builtin_memcpy(to, __builtin_assume_aligned(global, 4), bytes - zeros);
  __builtin_memset(to + bytes - zeros, 0, zeros);
}

HIPSHIM_DEVICE void __pipeline_commit() {}
HIPSHIM_DEVICE void __pipeline_wait_prior(size_t) {}
