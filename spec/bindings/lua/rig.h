/* What the C tests of the Lua bindings share, beyond script.h. */
#pragma once

#include <pthread.h>

#include "bindings/lua/context.h"
#include "spec/support/script.h"

/* A call that succeeds leaves the last error as it was, so this checks the status too. */
static inline void check_denied(lua_State *L, const char *script, const char *limit) {
  tanto_status status = run_script(L, script);
  if (status != TANTO_DENIED || strcmp(tanto_last_error()->limit, limit) != 0)
    fprintf(stderr, "expected the limit %s to stop: %s\n", limit, script);
  CHECK_EQUAL(status, TANTO_DENIED);
  CHECK_LIMIT(limit);
  CHECK_EQUAL(lua_gettop(L), 0);
}

/* Changes a sandbox's time for a call. Give a short time only to a script that must be stopped,
   since on a busy machine it could stop any script. */
static inline void set_seconds(lua_State *L, double seconds) {
  bind_caller_of(L)->call_seconds = seconds;
}

static inline void *interrupt_state(void *L) {
  tanto_lua_interrupt(L);
  return NULL;
}

static inline int start_stopper(lua_State *L) {
  CHECK(pthread_create(lua_touserdata(L, lua_upvalueindex(1)), NULL, interrupt_state, L) == 0);
  return 0;
}

/* Gives scripts `start_stopper()`, which starts a thread that interrupts them. Join that thread. */
static inline void offer_stopper(lua_State *L, pthread_t *thread) {
  lua_pushlightuserdata(L, thread);
  lua_pushcclosure(L, start_stopper, 1);
  lua_setglobal(L, "start_stopper");
}

static inline void run_on_stack(size_t kib, void *(*main)(void *), void *data) {
  pthread_attr_t attributes;
  pthread_t thread;
  CHECK(pthread_attr_init(&attributes) == 0);
  CHECK(pthread_attr_setstacksize(&attributes, kib << 10) == 0);
  CHECK(pthread_create(&thread, &attributes, main, data) == 0);
  CHECK(pthread_join(thread, NULL) == 0 && pthread_attr_destroy(&attributes) == 0);
}

/* `growths` is how many more blocks may be made or enlarged, or -1 for any number. */
static inline void *allocate_scarcely(void *growths, void *old, size_t old_bytes, size_t bytes) {
  long *left = growths;
  if (bytes == 0) {
    free(old);
    return NULL;
  }
  bool grows = !old || bytes > old_bytes;
  if (grows && *left == 0) return NULL;
  *left -= grows && *left > 0;
  return realloc(old, bytes);
}

/* A state for `succeeds_within`, which keeps its count in `growths`. */
static inline lua_State *open_scarce_state(long *growths) {
  *growths = -1;
  lua_State *L = lua_newstate(allocate_scarcely, growths);
  luaL_openlibs(L);
  luaL_requiref(L, "tanto", luaopen_tanto, 1);
  lua_pop(L, 1);
  return L;
}

/* Runs a script while Lua's heap may grow only `allowed` times. It may fail for no other reason. */
static inline bool succeeds_within(lua_State *L, const char *script, long allowed) {
  void *growths;
  lua_getallocf(L, &growths);
  CHECK_EQUAL(luaL_loadstring(L, script), LUA_OK);
  *(long *)growths = allowed;
  tanto_status status = tanto_lua_pcall(L, 0, 0);
  *(long *)growths = -1;
  CHECK(status == TANTO_OUT_OF_MEMORY || (status == TANTO_OK && allowed > 0));
  return status == TANTO_OK;
}
