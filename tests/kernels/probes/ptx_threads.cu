#include "ptx.h"

__device__ ulonglong2 ptx_cells[256], ptx_table[256];

#define LOAD(opcode, t, address) PTX(opcode " %0, [%1+8];", t, address)
#define STORE(opcode, t, address, cell) \
  asm volatile(opcode "." #t " [%0 + %1], %2;" ::address, "n"(8), IN(__COUNTER__ % 8 + 2, t) \
               : "memory"); \
  record(rows++, opcode "." #t, 0, 0, cell.y);
#define ATOMIC(opcode, t) \
  PTX("atom." opcode "." #t " %0, [%1], %2;", t, GLOBAL, IN(1, t)) \
  PTX("ld.volatile.b64 %0, [%1];", b64, GENERIC)
#define REDUCE(opcode, t) \
  asm volatile("red." opcode "." #t " [%0], %1;" ::SHARED, IN(2, t) : "memory"); \
  record(rows++, "red." opcode "." #t, 0, 0, shared.x);
#define FLOAT_ATOMIC(opcode, t, first, step) \
  cell.x = first; \
  asm volatile("red." opcode "." #t " [%0], %1;" ::GLOBAL, step : "memory"); \
  PTX("atom." opcode "." #t " %0, [%1], %2;", t, GLOBAL, step)
#define GLOBAL "l"(__cvta_generic_to_global(&cell))
#define GENERIC "l"(&cell)
#define SHARED "r"(unsigned(__cvta_generic_to_shared(&shared)))
#define COPY(text, ...) \
  shared = {~0ull, ~0ull}; \
  asm volatile(text " cp.async.commit_group; cp.async.wait_group 0; cp.async.wait_all;" ::SHARED, \
               GLOBAL, __VA_ARGS__ \
               : "memory"); \
  record(rows++, text, 0, 0, shared.x + 3 * shared.y);

PROBE(ptx_memory) {
  __shared__ ulonglong2 staged[128];
  ulonglong2 &cell = ptx_cells[thread()], &shared = staged[threadIdx.x];
  cell = shared = {noise(0), noise(1)};
  asm volatile(
      "membar.cta; membar.gl; membar.sys; fence.sc.gpu; fence.acq_rel.cta; nanosleep.u32 1;" ::
          : "memory");
  asm volatile("prefetch.global.L2 [%0]; prefetchu.L1 [%1];" ::GLOBAL, GENERIC);
  LOAD("ld.u8", u32, GENERIC)
  LOAD("ld.global.s8", u32, GLOBAL)
  LOAD("ld.shared.s16", u64, SHARED)
  LOAD("ld.shared::cta.f32", f32, SHARED)
  LOAD("ld.global.ca.u32", u32, GLOBAL)
  LOAD("ld.global.cg.u64", u64, GLOBAL)
  LOAD("ld.global.cs.f64", f64, GLOBAL)
  LOAD("ld.global.lu.u16", u16, GLOBAL)
  LOAD("ld.global.cv.b32", u32, GLOBAL)
  LOAD("ld.volatile.shared.u32", u32, SHARED)
  LOAD("ld.relaxed.gpu.u32", u32, GENERIC)
  LOAD("ld.acquire.sys.global.u64", u64, GLOBAL)
  LOAD("ld.global.L1::evict_last.L2::128B.u32", u32, GLOBAL)
  PTX("ld.global.nc.v2.u64 {_, %0}, [%1];", u64, "l"(ptx_table + thread()))
  PTX("ldu.global.u32 %0, [%1];", u32, "l"(ptx_table))
  PTX("{ .reg .b32 w<4>; ld.global.v4.b32 {w0, w1, w2, w3}, [%1]; st.shared.v4.b32 [%2], {w3, w2, "
      "w1, 7}; ld.shared.v2.b32 {w0, w1}, [%2+8]; sub.u32 %0, w0, w1; }",
      u32, GLOBAL, SHARED)
  STORE("st", u8, GENERIC, cell)
  STORE("st.global.wb", u16, GLOBAL, cell)
  STORE("st.global.cg", u32, GLOBAL, cell)
  STORE("st.global.cs", u64, GLOBAL, cell)
  STORE("st.global.wt", u32, GLOBAL, cell)
  STORE("st.volatile.shared", u32, SHARED, shared)
  STORE("st.release.gpu", u64, GENERIC, cell)
  STORE("st.relaxed.cta.shared", u16, SHARED, shared)
  PTX("{ .reg .u64 a; cvta.to.shared.u64 a, %1; ld.shared.u32 %0, [a]; }", u32, "l"(&shared))
  PTX("{ .reg .u64 a; cvt.u64.u32 a, %1; cvta.shared.u64 a, a; ld.u32 %0, [a+4]; }", u32, SHARED)
  PTX("{ .reg .u64 a; cvta.to.global.u64 a, %1; cvta.global.u64 a, a; ld.u32 %0, [a]; }", u32,
      GENERIC)
  TRUTH("isspacep.shared p, %1;", "l"(&shared))
  TRUTH("isspacep.global p, %1;", "l"(&shared))
  TRUTH("isspacep.local p, %1;", GENERIC)
  ATOMIC("global.add", u32)
  ATOMIC("relaxed.sys.global.add", u64)
  ATOMIC("acq_rel.gpu.min", s32)
  ATOMIC("cta.max", u64)
  ATOMIC("xor", b64)
  ATOMIC("or", b32)
  ATOMIC("and", b32)
  ATOMIC("inc", u32)
  ATOMIC("dec", u32)
  ATOMIC("exch", b64)
  PTX("atom.cas.b64 %0, [%1], %2, 5; atom.cas.b64 %0, [%1], 6, 7;", b64, GENERIC, IN(1, b64))
  PTX("atom.global.cas.b16 %0, [%1], 5, %2; ld.volatile.b16 %0, [%1];", b16, GLOBAL, IN(1, b16))
  REDUCE("shared.add", u32)
  REDUCE("release.cta.shared.max", s32)
  REDUCE("shared.min", u32)
  REDUCE("shared.xor", b32)
  REDUCE("shared.or", b32)
  REDUCE("shared.and", b32)
  REDUCE("shared.inc", u32)
  REDUCE("shared.dec", u32)
  FLOAT_ATOMIC("global.add", f32, 0x3f800000, "f"(angle(0)))
  FLOAT_ATOMIC("global.add", f64, 0, "d"(double(angle(0))))
  FLOAT_ATOMIC("global.add.noftz", f16, 0x3c00, IN(0, f16))
  FLOAT_ATOMIC("global.add.noftz", f16x2, 0x3c004000, IN(0, f16x2))
  cell = {noise(2), noise(3)};
  COPY("cp.async.ca.shared.global [%0], [%1], %2;", "n"(4))
  COPY("cp.async.cg.shared.global.L2::128B [%0], [%1], %2;", "n"(16))
  COPY("cp.async.ca.shared.global [%0], [%1], 16, %2;", "r"(thread() % 17))
  COPY("{ .reg .pred p; setp.ne.u32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], 8, p; }",
       "r"(thread() % 2))
}

#define SPECIAL(name) PTX("mov.u32 %0, %%" name ";", u32, "n"(0))
#define SHUFFLE(mode, bounds) \
  PTX("{ .reg .pred p; shfl.sync." mode ".b32 %0|p, %1, %2, " bounds \
      ", -1; @!p not.b32 %0, %0; }", \
      b32, IN(0, b32), "r"(thread() / 32 * 3 + 1))
#define VOTE(text) TRUTH("setp.lt.u32 q, %1, 70; " text, "r"(thread()))

PROBE(ptx_warps) {
  SPECIAL("laneid")
  SPECIAL("tid.x")
  SPECIAL("tid.y")
  SPECIAL("ntid.x")
  SPECIAL("ctaid.x")
  SPECIAL("nctaid.x")
  SPECIAL("lanemask_eq")
  SPECIAL("lanemask_lt")
  SPECIAL("lanemask_le")
  SPECIAL("lanemask_gt")
  SPECIAL("lanemask_ge")
  TRUTH("{ .reg .u64 a, b; mov.u64 a, %%clock64; mov.u64 b, %%clock64; setp.le.u64 p, a, b; }",
        "n"(0))
  SHUFFLE("up", "0")
  SHUFFLE("up", "0x1800")
  SHUFFLE("down", "31")
  SHUFFLE("down", "0x101f")
  SHUFFLE("down", "20")
  SHUFFLE("bfly", "31")
  SHUFFLE("bfly", "0x181f")
  SHUFFLE("idx", "31")
  SHUFFLE("idx", "0x1c1f")
  VOTE("vote.sync.all.pred p, q, -1;")
  VOTE("vote.sync.any.pred p, !q, -1;")
  VOTE("vote.sync.uni.pred p, q, 0xffffffff;")
  VOTE("bar.red.and.pred p, 0, q;")
  VOTE("barrier.red.or.aligned.pred p, 1, q;")
  PTX("{ .reg .pred p; setp.lt.u32 p, %1, 99; vote.sync.ballot.b32 %0, p, -1; }", b32, IN(0, u32))
  PTX("{ .reg .pred p; setp.lt.u32 p, %1, 99; bar.red.popc.u32 %0, 0, p; }", b32, IN(0, u32))
  PTX("bar.warp.sync -1; barrier.sync 2; activemask.b32 %0;", b32, "n"(0))
  PTX("match.any.sync.b64 %0, %1, -1;", b32, IN(0, b64))
  TRUTH("match.all.sync.b32 %0|p, %1, -1;", "r"(thread() / 80))
  PTX("redux.sync.add.u32 %0, %1, -1;", u32, IN(0, u32))
  PTX("redux.sync.min.s32 %0, %1, -1;", u32, IN(0, u32))
  PTX("redux.sync.max.u32 %0, %1, -1;", u32, IN(0, u32))
  PTX("redux.sync.and.b32 %0, %1, -1;", u32, IN(0, u32))
  PTX("redux.sync.or.b32 %0, %1, -1;", u32, IN(0, u32))
  PTX("redux.sync.xor.b32 %0, %1, -1;", u32, IN(0, u32))
}

template <bool IsUpward> struct Mode {
  static constexpr char TEXT[] = ".rz.ftz";
};
template <> struct Mode<true> {
  static constexpr char TEXT[] = ".rp";
};

PROBE(ptx_splices) {
  PTX("add%1.f32 %0, %2, %3;", f32, "C"(Mode<false>::TEXT), IN(0, f32), IN(1, f32))
  PTX("mul%1.f32 %0, %2, %3;", f32, "C"(Mode<true>::TEXT), IN(0, f32), IN(1, f32))
}
