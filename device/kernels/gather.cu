// The built-in read-only loads. They move words of one width, and know nothing of types.
#include <hipshim/config.h>

struct Job {
  uint64_t table_len, first_position, start, stride;
  struct Report* report;
  uint64_t ticket;
  uint32_t count, words_per_element, divider, divider_shift;
};

/// The first bad index of the first launch that had one.
struct Report {
  unsigned long long ticket, first_position, len, halves[2];
};

struct Bytes {
  unsigned char all[256];
};

/// Stands for a list of indices that are evenly spaced.
struct Strided;

/// Indices and results pass by once, so they leave the caches to the table.
template <class Index>
__device__ Index index_at(const Index* indices, const Job&, size_t position) {
  return __ldcs(indices + position);
}

__device__ inline uint64_t index_at(const Strided*, const Job& job, size_t position) {
  return job.start + position * job.stride;
}

/// Each half of the index lies below the inverted position, so the lowest position wins in both.
__device__ inline void report(const Job& job, unsigned position, uint64_t index) {
  const unsigned long long owner = atomicCAS(&job.report->ticket, 0ull, job.ticket);
  if (owner == 0) job.report->first_position = job.first_position, job.report->len = job.table_len;
  if (owner != 0 && owner != job.ticket) return;
  atomicMax(&job.report->halves[0], uint64_t(~position) << 32 | uint32_t(index));
  atomicMax(&job.report->halves[1], uint64_t(~position) << 32 | index >> 32);
}

#if HIPSHIM_TARGET_CPU

/// A processor looks ahead by itself, so one thread walks a run of elements and copies each whole.
constexpr unsigned THREADS = 1, RUN = 4096;

template <class Word, class Index>
__device__ void gather(const Word* table, const Index* indices, Word* output, const Job& job) {
  const auto walk = [=](size_t words) __attribute__((always_inline)) {
    const size_t end = min(job.count, (blockIdx.x + 1) * RUN);
    for (size_t position = blockIdx.x * RUN; position < end; ++position) {
      const uint64_t index = index_at(indices, job, position);
      if (index < job.table_len)
        memcpy(output + position * words, table + index * words, words * sizeof(Word));
      else
        report(job, position, index);
    }
  };
  switch (job.words_per_element) {
  case 1: return walk(1);
  case 2: return walk(2);
  case 3: return walk(3);
  default: return walk(job.words_per_element);
  }
}

#else

constexpr unsigned THREADS = 128;
/// The loads that a thread starts before it waits for one.
constexpr unsigned IN_FLIGHT = 8;

/// Neighbouring threads write neighbouring words, whatever the size of an element.
template <bool IsWhole, class Word, class Index>
__device__ void move(const Word* table, const Index* indices, Word* output, const Job& job) {
  const unsigned words = IsWhole ? 1 : job.words_per_element, total = job.count * words;
  const unsigned first = blockIdx.x * (THREADS * IN_FLIGHT) + threadIdx.x;
  const auto position_of = [&](unsigned word) {
    return IsWhole ? word : __umulhi(word, job.divider) >> job.divider_shift;
  };
  decltype(index_at(indices, job, 0)) index[IN_FLIGHT];
  Word value[IN_FLIGHT];
  bool is_good = first + (IN_FLIGHT - 1) * THREADS < total;
  if (is_good) {
#pragma unroll
    for (unsigned i = 0; i < IN_FLIGHT; ++i)
      index[i] = index_at(indices, job, position_of(first + i * THREADS));
#pragma unroll
    for (unsigned i = 0; i < IN_FLIGHT; ++i) is_good &= index[i] < job.table_len;
  }
  const auto load = [&](unsigned word, uint64_t element) {
    return __ldg(table + element * words + (word - position_of(word) * words));
  };
  if (is_good) {
#pragma unroll
    for (unsigned i = 0; i < IN_FLIGHT; ++i) value[i] = load(first + i * THREADS, index[i]);
#pragma unroll
    for (unsigned i = 0; i < IN_FLIGHT; ++i) __stcs(output + first + i * THREADS, value[i]);
    return;
  }
#pragma unroll 1
  for (unsigned word = first; word < min(total, first + IN_FLIGHT * THREADS); word += THREADS) {
    const uint64_t element = index_at(indices, job, position_of(word));
    if (element < job.table_len)
      output[word] = load(word, element);
    else
      report(job, position_of(word), element);
  }
}

template <class Word, class Index>
__device__ void gather(const Word* table, const Index* indices, Word* output, const Job& job) {
  if (job.words_per_element == 1) return move<true>(table, indices, output, job);
  if (job.words_per_element > 1) return move<false>(table, indices, output, job);
  // Elements without bytes have only their indices to check.
  for (unsigned i = 0, position = blockIdx.x * (THREADS * IN_FLIGHT) + threadIdx.x; i < IN_FLIGHT;
       ++i, position += THREADS)
    if (position < job.count && index_at(indices, job, position) >= job.table_len)
      report(job, position, index_at(indices, job, position));
}

#endif

#define GATHER(name, Index, Word) \
  extern "C" __global__ void __launch_bounds__(THREADS) \
      name(const Word* table, const Index* indices, Word* output, Job job) { \
    gather(table, indices, output, job); \
  }
#define EACH_WIDTH(name, Index) \
  GATHER(name##_1, Index, uint8_t) \
  GATHER(name##_2, Index, uint16_t) \
  GATHER(name##_4, Index, uint32_t) \
  GATHER(name##_8, Index, uint64_t) \
  GATHER(name##_16, Index, uint4)

EACH_WIDTH(gather_u32, uint32_t)
EACH_WIDTH(gather_u64, uint64_t)
EACH_WIDTH(gather_strided, Strided)

extern "C" __global__ void put(unsigned char* output, Bytes bytes) {
  output[threadIdx.x] = bytes.all[threadIdx.x];
}
