// Comparisons and selections.
#pragma once

namespace hipshim {
namespace ptx {

HIPSHIM_INSTRUCTION bool compare(T a, T b) {
  const auto x = number<M>(a), y = number<M>(b);
  return (HIPSHIM_HAS("ne", "lt", "le", "lo", "ls", "neu", "ltu", "leu", "num") && x < y) ||
         (HIPSHIM_HAS("eq", "le", "ge", "ls", "hs", "equ", "leu", "geu", "num") && x == y) ||
         (HIPSHIM_HAS("ne", "gt", "ge", "hi", "hs", "neu", "gtu", "geu", "num") && x > y) ||
         (HIPSHIM_HAS("equ", "neu", "ltu", "leu", "gtu", "geu", "nan") && (x != x || y != y));
}

HIPSHIM_INSTRUCTION Flagged<bool> do_setp(T a, T b, bool other = false) {
  const auto combine = [=](bool truth) {
    return HIPSHIM_HAS("and")  ? truth && other
           : HIPSHIM_HAS("or") ? truth || other
                               : truth != other;
  };
  return {combine(compare<M>(a, b)), combine(!compare<M>(a, b))};
}

HIPSHIM_INSTRUCTION T do_set(U a, U b, bool other = false) {
  return do_setp<M>(a, b, other).value ? T(IS_INTEGER<T> ? -1 : 1) : 0;
}
HIPSHIM_INSTRUCTION T do_selp(T a, T b, bool takes_a) { return takes_a ? a : b; }
HIPSHIM_INSTRUCTION T do_slct(T a, T b, U sign) { return number<M>(sign) >= 0 ? a : b; }

} // namespace ptx
} // namespace hipshim
