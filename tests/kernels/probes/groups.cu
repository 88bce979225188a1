#include "probe.h"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

template <class Group> __device__ void collectives(Row*& rows, const Group& group) {
  const unsigned v = noise(0);
  const float x = between(-9, 9) / 7;
  int are_alike;
  EXACT(unsigned(group.thread_rank()))
  EXACT(unsigned(group.num_threads()))
  EXACT(unsigned(group.meta_group_rank()))
  EXACT(unsigned(group.meta_group_size()))
  EXACT((group.sync(), group.shfl(v, group.size() - 1)))
  EXACT(group.shfl_up(v, 1))
  EXACT(group.shfl_down(v, 3))
  EXACT(group.any(v % 9 == 0))
  EXACT(group.all(v % 9 != 0))
  EXACT(group.ballot(v & 1))
  EXACT(group.match_any(v % 3))
  EXACT(group.match_all(thread() / 40, are_alike))
  EXACT(cg::reduce(group, x, cg::plus<float>()))
  EXACT(cg::reduce(group, v, cg::less<unsigned>()))
  EXACT(cg::reduce(group, v, cg::greater<unsigned>()))
  EXACT(cg::reduce(group, v, cg::bit_xor<unsigned>()))
  EXACT(cg::reduce(group, v, cg::bit_and<unsigned>()))
  EXACT(cg::reduce(group, v, cg::bit_or<unsigned>()))
  EXACT(cg::inclusive_scan(group, x))
  EXACT(cg::exclusive_scan(group, v))
  EXACT(cg::inclusive_scan(group, v, cg::greater<unsigned>()))
}

template <class Tile> __device__ void across_warps(Row*& rows, const Tile& tile) {
  const unsigned v = noise(0);
  EXACT(unsigned(tile.thread_rank()))
  EXACT(unsigned(tile.num_threads()))
  EXACT(unsigned(tile.meta_group_rank()))
  EXACT(unsigned(tile.meta_group_size()))
  EXACT((tile.sync(), tile.shfl(v, 37)))
  EXACT(tile.any(thread() == 70))
  EXACT(tile.all(thread() != 200))
  EXACT(cg::reduce(tile, between(-9, 9) / 7, cg::plus<float>()))
  EXACT(cg::reduce(tile, v, cg::less<unsigned>()))
  EXACT(cg::inclusive_scan(tile, v))
  EXACT(cg::exclusive_scan(tile, v))
  EXACT(tile.meta_group_rank() == 0 ? cg::reduce(tile, v, cg::plus<unsigned>()) : 0)
  EXACT(unsigned(cg::tiled_partition<16>(tile).meta_group_rank()))
}

PROBE(large_tiles) {
  __shared__ cg::block_tile_memory<128> memory;
  const cg::thread_block block = cg::this_thread_block(memory);
  const auto whole = cg::tiled_partition<128>(block);
  across_warps(rows, whole);
  across_warps(rows, cg::tiled_partition<64>(block));
  across_warps(rows, cg::tiled_partition<64>(whole));
}

PROBE(groups) {
  const cg::thread_block block = cg::this_thread_block();
  const cg::grid_group grid = cg::this_grid();
  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  EXACT(block.thread_rank())
  EXACT(block.size())
  EXACT(block.group_index().x)
  EXACT(block.thread_index().x)
  EXACT(block.dim_threads().x)
  EXACT(grid.thread_rank())
  EXACT(grid.size())
  EXACT(grid.block_rank())
  EXACT(grid.num_blocks())
  EXACT(grid.dim_blocks().x)
  EXACT(unsigned(cg::this_thread().size()))
  EXACT(unsigned(cg::tiled_partition(block, 4).thread_rank()))
  EXACT(warp.shfl_xor(thread(), 5))
  EXACT(cg::invoke_one_broadcast(warp, [] { return blockIdx.x; }))
  collectives(rows, warp);
  collectives(rows, cg::tiled_partition<8>(warp));
  collectives(rows, cg::coalesced_threads());
  collectives(rows, cg::labeled_partition(warp, int(noise(1) % 3)));
  collectives(rows, cg::binary_partition(warp, thread() > 40 && noise(1) % 2));

  __shared__ uint64_t staged[128];
  const uint64_t* const earlier = rows[-1].values + blockIdx.x * 128;
  cg::sync(block);
  EXACT((cg::memcpy_async(block, staged, earlier, sizeof staged), cg::wait(block),
         staged[127 - threadIdx.x]))
}
