/* A host's own rounding mode does not reach the kernels, and is left as it was. */
#include <fenv.h>

#include "spec/support/script.h"

int main(void) {
  lua_State *L = open_state(NULL);
  CHECK_EQUAL(fesetround(FE_DOWNWARD), 0);
  /* The float nearest a third lies above it. */
  CHECK_OK(run_script(
      L, "local count = 1 << 18\n"
         "local threes = ('\\0\\0\\x40\\x40'):rep(count)\n"
         "local x = tanto.from_bytes(threes, { 512, 512 }, 'float32')\n"
         "assert(tanto.ops.recip(x):to_bytes() == ('\\xAB\\xAA\\xAA\\x3E'):rep(count))"));
  CHECK_EQUAL(fegetround(), FE_DOWNWARD);
  lua_close(L);
  return 0;
}
