#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "bindings/lua/bounded/bounded.h"
#include "bindings/lua/host/sandbox.h"
#include "bindings/lua/script_error.h"

enum { REPORT_BYTES = 256 << 10, LEAST_TRIMMED = 4 << 20, RESERVE_SHARE = 4, HURRY_SHARE = 8 };

/* Outside a call, a refusal would be a panic in the host's own code. */
static bool is_running(const bind_sandbox *sandbox) {
  return sandbox_has_call_on(sandbox->main) || sandbox_has_call_on(sandbox->entry) ||
         sandbox_has_call_on(sandbox->running);
}

static bool is_excused(const bind_sandbox *sandbox, size_t more) {
  const host_caller *caller = sandbox->caller;
  bool is_ending = sandbox->is_reporting || atomic_load(&caller->call) > HOST_IN_CALL;
  uint64_t most = atomic_load(&caller->memory_limit) + REPORT_BYTES;
  return !is_running(sandbox) || (is_ending && atomic_load(&caller->charged) + more <= most);
}

static bool charge(bind_sandbox *sandbox, size_t more) {
  if (host_try_charge(sandbox->caller, more, &sandbox->meter.charge)) return true;
  if (!is_excused(sandbox, more)) return false;
  host_overdraw(sandbox->caller, more, &sandbox->meter.charge);
  return true;
}

/* Hurrying the hook takes a step for each frame of the stack. So it is done only when the heap has
   grown by a share, or a collection is due. */
static void note_growth(bind_sandbox *sandbox, size_t used, size_t more) {
  sandbox->has_grown = true;
  if (!sandbox->running) return;
  bool is_much = used > sandbox->hurried_at + sandbox->hurried_at / HURRY_SHARE;
  if (!is_much && !bind_lacks_headroom(sandbox->context, more)) return;
  sandbox->hurried_at = used;
  bind_hurry_hook(sandbox->running);
}

static void note_longest_string(bind_sandbox *sandbox, size_t bytes) {
  int steps = bounded_steps_between_hooks(sandbox->longest_string);
  sandbox->longest_string = bytes;
  if (sandbox->running && bounded_steps_between_hooks(bytes) < steps)
    bind_hurry_hook(sandbox->running);
}

/* malloc keeps what is freed, where it would add to the buffers that take its place. */
static void give_back(bind_sandbox *sandbox) {
  uint64_t much = sim_max(sandbox->caller->limits.memory_bytes / RESERVE_SHARE, LEAST_TRIMMED);
  if (sandbox->peak - sandbox->meter.used < much) return;
  malloc_trim(0);
  sandbox->peak = sandbox->meter.used;
}

static void release(bind_sandbox *sandbox, void *old, size_t used) {
  if (sandbox->running && old == lua_getextraspace(sandbox->running)) sandbox->running = NULL;
  if (sandbox->entry && old == lua_getextraspace(sandbox->entry)) sandbox->entry = NULL;
  sandbox->hurried_at = sim_min(sandbox->hurried_at, used);
  host_meter_resize(&sandbox->meter, old, 0, used);
  if (sandbox->caller) give_back(sandbox);
  if (used > 0 || !sandbox->main) return;
  host_refund(&sandbox->meter.charge);
  host_caller_release(sandbox->caller);
  free(sandbox);
}

void *sandbox_allocate(void *data, void *old, size_t old_bytes, size_t bytes) {
  bind_sandbox *sandbox = data;
  size_t used = host_meter_after(&sandbox->meter, old, old_bytes, bytes);
  if (bytes == 0) {
    if (old) release(sandbox, old, used);
    return NULL;
  }
  size_t more = host_meter_shortfall(&sandbox->meter, used);
  if (more > 0) note_growth(sandbox, used, more);
  if (!charge(sandbox, more)) {
    sandbox->shortage = BIND_OVER_LIMIT;
    sandbox->is_crowded = true;
    return NULL;
  }
  /* For a new object, Lua passes its type in place of a size. */
  if (!old && old_bytes == LUA_TSTRING && bytes > sandbox->longest_string)
    note_longest_string(sandbox, bytes);
  sandbox->peak = sim_max(sandbox->peak, used);
  void *memory = host_meter_resize(&sandbox->meter, old, bytes, used);
  if (!memory) sandbox->shortage = BIND_HOST_SHORT;
  return memory;
}

/* When an allocation fails, Lua collects without running finalizers, and for a string's buffer it
   does not collect at all. So garbage is collected here, before the limit is reached. */
void sandbox_heed_growth(lua_State *L, bind_sandbox *sandbox) {
  sandbox->has_grown = false;
  lua_Debug frame;
  if (bind_find_script_frame(L, 0, &frame)) {
    snprintf(sandbox->grew_in, sizeof sandbox->grew_in, "%s", bind_script_name(&frame));
    sandbox->grew_at = (uint32_t)frame.currentline;
  }
  bind_make_headroom(L);
}

/* A script's globals may fill the state. It then gets half of what is left of a reserve, so there
   is always some room to go on in, and to free them. */
void sandbox_make_room(lua_State *L, bind_sandbox *sandbox, bool must_collect) {
  host_caller *caller = sandbox->caller;
  if (must_collect || sandbox->is_crowded) bind_collect(L), bind_collect(L);
  uint64_t limit = caller->limits.memory_bytes, reserve = limit / RESERVE_SHARE;
  uint64_t taken = sim_max(atomic_load(&caller->charged), limit - reserve) - (limit - reserve);
  uint64_t most = limit + sim_min(taken / 2, reserve);
  if (sandbox->is_crowded || most < atomic_load(&caller->memory_limit))
    atomic_store(&caller->memory_limit, most);
}

tanto_status sandbox_report_shortage(const bind_sandbox *sandbox) {
  if (sandbox->shortage == BIND_STACK_SHORT)
    return host_fail(TANTO_OUT_OF_MEMORY,
                     "stack overflow: the script's calls nest too deeply for its thread's stack");
  if (sandbox->shortage != BIND_OVER_LIMIT)
    return host_fail(TANTO_OUT_OF_MEMORY, "the Lua state has no memory");
  host_deny(HOST_MEMORY_BYTES, "Lua's heap would pass the host's memory limit of %" PRIu64 " bytes",
            sandbox->caller->limits.memory_bytes);
  if (!sandbox->grew_in[0]) return TANTO_DENIED;
  sim_error_place(host_error(), sandbox->grew_in, sandbox->grew_at);
  sim_text_add(&host_error()->message, "\n  it last grew at %s:%u", sandbox->grew_in,
               sandbox->grew_at);
  return TANTO_DENIED;
}
