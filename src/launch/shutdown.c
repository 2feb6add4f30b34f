#include "src/launch/shutdown.h"

#include "src/base/modules.h"
#include "src/compile/tanto/cache.h"
#include "src/launch/open_device.h"
#include "src/reports/process_recording.h"

void (*host_shut_down_lua_kernels)(void);

tanto_status tanto_shutdown(void) {
  size_t states = host_open_callers();
  if (states > 0)
    return host_fail(TANTO_BAD_ARGUMENT,
                     "tanto is still open in %zu Lua state%s: call lua_close first", states,
                     sim_plural(states));
  host_devices_shut_down();
  tanto_status recorded = host_process_recording_finish();
  host_shut_down_lua_kernels();
  host_compile_cache_clear();
  host_compilers_shut_down();
  host_forget_lpeg();
  return recorded;
}
