#include "ptx.h"

#define INTEGER(t) \
  BINARY("add", t) \
  BINARY("sub", t) \
  BINARY("mul.lo", t) \
  BINARY("mul.hi", t) \
  TERNARY("mad.lo", t) \
  TERNARY("mad.hi", t) \
  TERNARY("sad", t) \
  BINARY("min", t) \
  BINARY("max", t) \
  PTX("div." #t " %0, %1, 7;", t, IN(0, t)) \
  PTX("rem." #t " %0, %1, 7;", t, IN(0, t)) \
  PTX("shr." #t " %0, %1, %2;", t, IN(0, t), IN(1, count))
#define WIDENING(t, wide) \
  PTX("mul.wide." #t " %0, %1, %2;", wide, IN(0, t), IN(1, t)) \
  PTX("mad.wide." #t " %0, %1, %2, %3;", wide, IN(0, t), IN(1, t), IN(2, wide))
#define WORD(t) \
  PTX("bfind." #t " %0, %1;", u32, IN(0, t)) \
  PTX("bfind.shiftamt." #t " %0, %1;", u32, IN(0, t)) \
  PTX("bfe." #t " %0, %1, %2, %3;", t, IN(0, t), IN(1, count), IN(2, count))
#define LOGIC(t) \
  BINARY("and", t) \
  BINARY("or", t) \
  BINARY("xor", t) \
  UNARY("not", t) \
  UNARY("cnot", t) \
  UNARY("mov", t) \
  PTX("shl." #t " %0, %1, %2;", t, IN(0, t), IN(1, count))
#define FIELDS(t) \
  PTX("popc." #t " %0, %1;", u32, IN(0, t)) \
  PTX("clz." #t " %0, %1;", u32, IN(0, t)) \
  UNARY("brev", t) \
  PTX("bfi." #t " %0, %1, %2, %3, %4;", t, IN(0, t), IN(1, t), IN(2, count), IN(3, count))
#define SHORT(t) \
  BINARY("mul24.lo", t) \
  BINARY("mul24.hi", t) \
  TERNARY("mad24.lo", t) \
  TERNARY("mad24.hi", t) \
  TERNARY("dp4a.u32", t) \
  TERNARY("dp4a.s32", t) \
  TERNARY("dp2a.lo.s32", t) \
  TERNARY("dp2a.hi.u32", t)
#define PERMUTE(mode) \
  PTX("prmt.b32." mode " %0, %1, %2, %3;", b32, IN(0, b32), IN(1, b32), IN(2, b32))

template <int Table> __device__ unsigned lookup(unsigned a, unsigned b, unsigned c) {
  asm("lop3.b32 %0, %0, %1, %2, %3;" : "+r"(a) : "r"(b), "r"(c), "n"(Table));
  return a;
}

PROBE(ptx_integers) {
  INTEGER(u16)
  INTEGER(s16)
  INTEGER(u32)
  INTEGER(s32)
  INTEGER(u64)
  INTEGER(s64)
  WIDENING(u16, u32)
  WIDENING(s16, u32)
  WIDENING(u32, u64)
  WIDENING(s32, u64)
  WORD(u32)
  WORD(s32)
  WORD(u64)
  WORD(s64)
  LOGIC(b16)
  LOGIC(b32)
  LOGIC(b64)
  FIELDS(b32)
  FIELDS(b64)
  SHORT(u32)
  SHORT(s32)
  BINARY("add.sat", s32)
  BINARY("sub.sat", s32)
  UNARY("abs", s16)
  UNARY("abs", s32)
  UNARY("neg", s32)
  UNARY("neg", s64)
  TERNARY("shf.l.wrap", b32)
  TERNARY("shf.l.clamp", b32)
  TERNARY("shf.r.wrap", b32)
  TERNARY("shf.r.clamp", b32)
  TERNARY("prmt", b32)
  PERMUTE("f4e")
  PERMUTE("b4e")
  PERMUTE("rc8")
  PERMUTE("ecl")
  PERMUTE("ecr")
  PERMUTE("rc16")
  EXACT(lookup<0xea>(noise(0), noise(1), noise(2)))
  EXACT(lookup<0x1b>(noise(0), noise(1), noise(2)))
  PTX("lop3.b32 %0, %1, %2, 0x0f0f0f0f, (0xf0 & 0xcc) | 0xaa;", b32, IN(0, b32), IN(1, b32))
  PTX("add.s32 %0, %1, -017 + 0b101 * WARP_SZ;", s32, IN(0, s32))
  PTX("mov.b64 %0, {%1, %2};", b64, IN(0, b32), IN(1, b32))
  PTX("mov.b64 {_, %0}, %1;", b32, IN(0, b64))
  PTX("{ .reg .b16 h<4>; mov.b64 {h0, h1, h2, h3}, %1; mov.b32 %0, {h3, h0}; }", b32, IN(0, b64))
  PTX("mov.b128 {_, %0}, %1;", b64, "q"((unsigned __int128)noise(0) * noise(1)))
}

#define COMPARE(test, t) TRUTH("setp." test "." #t " p, %1, %2;", IN(0, t), IN(1, t))
#define ORDER(t) \
  COMPARE("eq", t) \
  COMPARE("ne", t) \
  COMPARE("lt", t) \
  COMPARE("le", t) \
  COMPARE("gt", t) \
  COMPARE("ge", t)
#define UNORDERED(t) \
  ORDER(t) \
  COMPARE("equ", t) \
  COMPARE("neu", t) \
  COMPARE("ltu", t) \
  COMPARE("leu", t) \
  COMPARE("gtu", t) \
  COMPARE("geu", t) \
  COMPARE("num", t) \
  COMPARE("nan", t)
#define CLASS(name) TRUTH("testp." name ".f32 p, %1;", IN(0, f32))
#define CARRIED(first, second, t) \
  PTX(first "." #t " %0, %1, %2; " second "." #t " %0, %0, %3; addc." #t " %0, %0, 0;", t, \
      IN(0, t), IN(1, t), IN(2, t))
#define CHAINS(t) \
  CARRIED("add.cc", "addc.cc", t) \
  CARRIED("sub.cc", "subc.cc", t) \
  CARRIED("add.cc", "subc.cc", t) \
  CARRIED("sub.cc", "addc", t) \
  PTX("mad.lo.cc." #t " %0, %1, %2, %3; madc.hi.cc." #t " %0, %1, %2, %0; madc.lo." #t \
      " %0, %1, %3, %0;", \
      t, IN(0, t), IN(1, t), IN(2, t)) \
  PTX("mad.hi.cc." #t " %0, %1, %2, %3; subc." #t " %0, %0, 0;", t, IN(0, t), IN(1, t), IN(2, t))

PROBE(ptx_flags) {
  ORDER(s16)
  ORDER(u32)
  ORDER(s32)
  ORDER(s64)
  UNORDERED(f32)
  UNORDERED(f64)
  UNORDERED(f16)
  COMPARE("lo", u64)
  COMPARE("ls", u64)
  COMPARE("hi", u32)
  COMPARE("hs", u32)
  COMPARE("eq", b32)
  COMPARE("gt.ftz", f32)
  CLASS("finite")
  CLASS("infinite")
  CLASS("number")
  CLASS("notanumber")
  CLASS("normal")
  CLASS("subnormal")
  TRUTH("setp.lt.s32 q, %1, 0; setp.gt.and.u32 p, %1, %2, !q;", IN(0, u32), IN(1, u32))
  TRUTH("setp.lt.s32 q, %1, 0; setp.gt.or.u32 q|p, %1, %2, q;", IN(0, u32), IN(1, u32))
  TRUTH("setp.lt.s32 q, %1, 0; setp.gt.xor.u32 p, %1, %2, q; not.pred q, q; and.pred p, p, q;",
        IN(0, u32), IN(1, u32))
  PTX("set.lt.u32.f32 %0, %1, %2;", u32, IN(0, f32), IN(1, f32))
  PTX("set.ge.f32.s32 %0, %1, %2;", f32, IN(0, s32), IN(1, s32))
  PTX("slct.u32.f32 %0, %1, 5, %2;", u32, IN(0, u32), IN(1, f32))
  PTX("{ .reg .pred p; setp.gt.u32 p, %1, 9; @p mov.u32 %0, 1; @!p mov.u32 %0, 2; }", u32,
      IN(0, u32))
  PTX("{ .reg .u32 t; mov.u32 t, 3; { .reg .u32 t; mov.u32 t, 4; } add.u32 %0, t, %1; }", u32,
      IN(0, u32))
  CHAINS(u32)
  CHAINS(u64)
  CHAINS(s32)

  unsigned value = integer<unsigned>(0), carry;
  asm volatile(
      "{ .reg .pred odd; .reg .b32 kept; and.b32 kept, %0, 1; setp.ne.u32 odd, kept, 0;" ::"r"(
          value));
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(value) : "r"(integer<unsigned>(1)));
  asm volatile("bar.sync 0;" ::: "memory");
  asm volatile("addc.u32 %0, 0, 0;" : "=r"(carry));
  asm volatile("@odd add.u32 %0, %0, kept; }" : "+r"(value));
  asm volatile(".reg .f32 unscoped;");
  asm volatile("cvt.rn.f32.u32 unscoped, %0;" ::"r"(carry));
  asm volatile("" : "+r"(value));
  EXACT(value)
  PTX("add.f32 %0, unscoped, 1.5e-1;", f32, "n"(0))
}

#define ROUNDED(macro, opcode, t) \
  macro(opcode ".rn", t) macro(opcode ".rz", t) macro(opcode ".rm", t) macro(opcode ".rp", t)
#define SIGNS(t) \
  UNARY("abs", t) \
  UNARY("neg", t) \
  BINARY("min", t) \
  BINARY("max", t)
#define FLOAT(t) \
  ROUNDED(BINARY, "add", t) \
  ROUNDED(BINARY, "sub", t) \
  ROUNDED(BINARY, "mul", t) \
  ROUNDED(BINARY, "div", t) \
  ROUNDED(TERNARY, "fma", t) \
  ROUNDED(UNARY, "rcp", t) \
  ROUNDED(UNARY, "sqrt", t) \
  TERNARY("mad.rn", t) \
  BINARY("add", t) \
  BINARY("copysign", t) \
  SIGNS(t)
#define NARROW(t) \
  TERNARY("fma.rn", t) \
  TERNARY("fma.rn.relu", t) \
  SIGNS(t) \
  BINARY("max.NaN", t) \
  APPROXIMATE(2, 0, "tanh.approx." #t " %0, %1;", t, IN(0, t))
#define HALF(t) \
  NARROW(t) \
  BINARY("add", t) \
  BINARY("sub.rn", t) \
  BINARY("mul.rn", t) \
  BINARY("add.sat", t) \
  BINARY("mul.ftz", t) \
  APPROXIMATE(2, 0, "ex2.approx." #t " %0, %1;", t, IN(0, t))
#define FAST(ulps, absolute, opcode, values) \
  APPROXIMATE(ulps, absolute, opcode ".f32 %0, %1;", f32, IN(0, values))

PROBE(ptx_floats) {
  FLOAT(f32)
  FLOAT(f64)
  HALF(f16)
  HALF(f16x2)
  NARROW(bf16)
  NARROW(bf16x2)
  BINARY("add.ftz", f32)
  BINARY("mul.rn.sat", f32)
  TERNARY("fma.rn.ftz.sat", f32)
  BINARY("min.ftz", f32)
  BINARY("min.NaN", f32)
  UNARY("neg.ftz", f32)
  FAST(2, 0, "rcp.approx", sample)
  FAST(2, 0, "rcp.approx.ftz", sample)
  FAST(2, 0, "sqrt.approx", sample)
  FAST(3, 0, "rsqrt.approx.ftz", sample)
  FAST(3, 0, "ex2.approx", sample)
  FAST(3, 0, "ex2.approx.ftz", sample)
  FAST(3, 3e-7, "lg2.approx", sample)
  FAST(8192, 0, "tanh.approx", sample)
  FAST(0, 1e-6, "sin.approx", angle)
  FAST(0, 1e-6, "cos.approx", angle)
  APPROXIMATE(2, 0, "div.full.f32 %0, %1, 0f40400000;", f32, IN(0, sample))
  APPROXIMATE(2, 0, "div.approx.ftz.f32 %0, %1, -7.0;", f32, IN(0, sample))
  APPROXIMATE(2, 0, "rsqrt.approx.f64 %0, %1;", f64, IN(0, sample64))
  PTX("mul.rn.f64 %0, %1, 0d4008000000000000;", f64, IN(0, f64))
}

#define CONVERT(modifiers, to, from, values) \
  PTX("cvt" modifiers "." #to "." #from " %0, %1;", to, IN(0, values))
#define EACH_MODE(suffix, ...) \
  CONVERT(".rn" suffix, __VA_ARGS__) \
  CONVERT(".rz" suffix, __VA_ARGS__) \
  CONVERT(".rm" suffix, __VA_ARGS__) \
  CONVERT(".rp" suffix, __VA_ARGS__)
#define WITH_FLOATS(t) \
  EACH_MODE("i", t, f32, sample) \
  EACH_MODE("i", t, f64, sample64) \
  CONVERT(".rni", t, f16, f16) \
  EACH_MODE("", f32, t, t) \
  CONVERT(".rz", f64, t, t) \
  CONVERT(".rn", f16, t, t)
#define PACK(opcode, result) \
  PTX("cvt." opcode ".f32 %0, %1, %2;", result, IN(0, sample), IN(1, f32))

PROBE(ptx_conversions) {
  WITH_FLOATS(u8)
  WITH_FLOATS(s8)
  WITH_FLOATS(u16)
  WITH_FLOATS(s16)
  WITH_FLOATS(u32)
  WITH_FLOATS(s32)
  WITH_FLOATS(u64)
  WITH_FLOATS(s64)
  CONVERT("", s64, s8, s8)
  CONVERT("", u64, s32, s32)
  CONVERT("", s32, u16, u16)
  CONVERT("", u16, u64, u64)
  CONVERT(".sat", u8, s32, s32)
  CONVERT(".sat", s16, u64, u64)
  CONVERT(".sat", u32, s64, s64)
  CONVERT(".sat", s32, s64, s64)
  EACH_MODE("", f32, f64, sample64)
  EACH_MODE("", f16, f32, sample)
  EACH_MODE("", f16, f64, sample64)
  EACH_MODE("i", f32, f32, sample)
  EACH_MODE("i", f64, f64, sample64)
  EACH_MODE("i", f16, f16, f16)
  CONVERT("", f64, f32, sample)
  CONVERT("", f32, f16, f16)
  CONVERT("", f32, bf16, bf16)
  CONVERT(".ftz", f64, f32, f32)
  CONVERT(".sat", f32, f32, sample)
  CONVERT(".rn", bf16, f32, sample)
  CONVERT(".rz", bf16, f32, sample)
  CONVERT(".rn.relu", f16, f32, sample)
  CONVERT(".rn.satfinite", f16, f32, sample)
  CONVERT(".rna", tf32, f32, sample)
  PACK("rn.f16x2", f16x2)
  PACK("rz.relu.f16x2", f16x2)
  PACK("rn.bf16x2", bf16x2)
  PACK("rn.satfinite.e4m3x2", u16)
  PACK("rn.satfinite.e5m2x2", u16)
  PACK("rn.satfinite.relu.e4m3x2", u16)
  PTX("cvt.rn.satfinite.e4m3x2.f16x2 %0, %1;", u16, IN(0, f16x2))
  PTX("cvt.rn.f16x2.e4m3x2 %0, %1;", f16x2, "h"(uint16_t(thread() * 259)))
  PTX("cvt.rn.f16x2.e5m2x2 %0, %1;", f16x2, "h"(uint16_t(thread() * 259)))
}
