// Sends what AMD's device library asks of the host to the CPU device instead.
#pragma once
#pragma clang system_header

// The CPU device reads this call's arguments, which the optimiser would else fold into its body.
extern "C" __attribute__((device, used)) void __assert_fail(const char*, const char*, unsigned,
                                                            const char*);

namespace hipshim {
namespace cpu {

using Word = unsigned long;

// The numbers of `Service` in the CPU device's ABI.
enum Service : Word { BEGIN_MESSAGE, APPEND_TEXT, APPEND_VALUE, END_MESSAGE, ALLOCATE, FREE };

extern "C" __attribute__((device)) Word hipshim_cpu_service(Word service, Word first, Word second);

// The label gives each its library name, whatever types a header declares that name with. Where
// a definition exists, the library's own is not linked.
#define HIPSHIM_REPLACE(result, name, parameters) \
  __attribute__((device, used)) inline result name parameters __asm__("__ockl_" #name); \
  __attribute__((device, used)) inline result name parameters

__attribute__((device, always_inline)) inline Word finish(Word message, int is_last) {
  return is_last ? hipshim_cpu_service(END_MESSAGE, message, 0) : message;
}

HIPSHIM_REPLACE(Word, printf_begin, (Word)) { return hipshim_cpu_service(BEGIN_MESSAGE, 1, 0); }
HIPSHIM_REPLACE(Word, fprintf_stdout_begin, ()) { return printf_begin(0); }
HIPSHIM_REPLACE(Word, fprintf_stderr_begin, ()) { return hipshim_cpu_service(BEGIN_MESSAGE, 2, 0); }

HIPSHIM_REPLACE(Word, printf_append_string_n, (Word message, const char* text, Word, int is_last)) {
  return finish(hipshim_cpu_service(APPEND_TEXT, message, Word(text)), is_last);
}

HIPSHIM_REPLACE(Word, fprintf_append_string_n,
                (Word message, const char* text, Word, int is_last)) {
  return printf_append_string_n(message, text, 0, is_last);
}

HIPSHIM_REPLACE(Word, printf_append_args,
                (Word message, int count, Word a, Word b, Word c, Word d, Word e, Word f, Word g,
                 int is_last)) {
  const Word values[] = {a, b, c, d, e, f, g};
  for (int i = 0; i < count; ++i) message = hipshim_cpu_service(APPEND_VALUE, message, values[i]);
  return finish(message, is_last);
}

HIPSHIM_REPLACE(Word, fprintf_append_args,
                (Word message, int count, Word a, Word b, Word c, Word d, Word e, Word f, Word g,
                 int is_last)) {
  return printf_append_args(message, count, a, b, c, d, e, f, g, is_last);
}

HIPSHIM_REPLACE(Word, dm_alloc, (Word bytes)) { return hipshim_cpu_service(ALLOCATE, bytes, 0); }
HIPSHIM_REPLACE(void, dm_dealloc, (Word address)) { hipshim_cpu_service(FREE, address, 0); }

#undef HIPSHIM_REPLACE

} // namespace cpu
} // namespace hipshim
