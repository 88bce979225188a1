// Calls of the documented functions whose results cannot be recorded.

__global__ void unprobed(long long* out, int count) {
  assert(count > 0);
  __builtin_assume(count < 100);
  if (__builtin_expect(count == 1, 0)) __trap();
  if (count == 2) __brkpt();
  if (count == 3) __builtin_unreachable();
  char* const block = static_cast<char*>(__builtin_assume_aligned(malloc(count), 8));
  memset(block, 1, count);
  memcpy(out, block, count);
  free(block);
  *out = clock() + clock64() + printf("%d\n", count);
}
