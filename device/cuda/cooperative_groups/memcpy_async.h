// Each copy is done at once, so a wait is only the group's barrier.
#pragma once
#include <cooperative_groups.h>

namespace cooperative_groups {

template <class Group, class T, class Size>
__device__ void memcpy_async(const Group& group, T* to, const T* from, const Size& bytes) {
  using Word = hipshim::detail::Unsigned<(alignof(T) < 8 ? alignof(T) : 8)>;
  const size_t words = size_t(bytes) / sizeof(Word);
  for (size_t i = group.thread_rank(); i < words; i += group.num_threads())
    __builtin_memcpy(reinterpret_cast<Word*>(to) + i, reinterpret_cast<const Word*>(from) + i,
                     sizeof(Word));
  if (group.thread_rank() == 0)
    __builtin_memcpy(reinterpret_cast<Word*>(to) + words,
                     reinterpret_cast<const Word*>(from) + words, size_t(bytes) % sizeof(Word));
}

template <class Group, class T>
__device__ void memcpy_async(const Group& group, T* to, size_t room, const T* from, size_t count) {
  memcpy_async(group, to, from, min(room, count) * sizeof(T));
}

template <class Group> __device__ void wait(const Group& group) { group.sync(); }
template <unsigned Stages, class Group> __device__ void wait_prior(const Group& group) {
  group.sync();
}

} // namespace cooperative_groups
