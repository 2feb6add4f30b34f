/* A state that is safe for scripts that nobody has read. Its allocator holds it to its memory
   limit, its hook to its seconds, and its library keeps all Lua code where that hook can see it. */
#pragma once

#include "bindings/lua/stopping.h"
#include "src/base/meter.h"

/* It is the allocator's data, and is freed with the state's last block. */
typedef struct bind_sandbox {
  host_meter meter;
  bind_context *context; /* NULL until it has one */
  host_caller *caller;   /* a reference */
  lua_State *main;       /* NULL until it is made */
  lua_State *running;    /* where the hook last ran */
  lua_State *entry;      /* where the host last made a call with Lua's own functions */
  bool has_sealed;       /* the host's classes, in this call */

  size_t longest_string;
  size_t peak;       /* of the heap, since malloc last gave memory back */
  size_t hurried_at; /* the heap when the hook was last hurried, or its least since */
  bool has_grown;    /* much, since the hook last ran */
  bool is_crowded;   /* the limit was met in this call */
  bool is_reporting; /* which may take a little more than the limit */
  enum {
    BIND_NOT_SHORT,
    BIND_HOST_SHORT,
    BIND_OVER_LIMIT,
    BIND_STACK_SHORT
  } shortage;                   /* behind the last error of memory */
  char grew_in[SIM_PATH_BYTES]; /* a script's file, or empty */
  uint32_t grew_at;

  size_t finalizers; /* that have yet to run */
  bool has_new_finalizer;
  double spare_seconds; /* for those that run between calls */
} bind_sandbox;

static inline bool sandbox_has_call_on(lua_State *thread) {
  lua_Debug frame;
  return thread && lua_status(thread) == LUA_OK && lua_getstack(thread, 0, &frame);
}

/* classes.c: these keep the metatables of the host's objects from scripts. */

void sandbox_seal_classes(lua_State *L);
/* Of any userdata. */
void sandbox_seal_class_of(lua_State *L, int index);

/* heap.c */

void *sandbox_allocate(void *data, void *old, size_t old_bytes, size_t bytes);
/* For the hook, once the heap has grown. */
void sandbox_heed_growth(lua_State *L, bind_sandbox *sandbox);
/* After a call: frees what it left, and lets a state that it has filled go on. */
void sandbox_make_room(lua_State *L, bind_sandbox *sandbox, bool must_collect);
/* Sets the thread's error to the cause of the last LUA_ERRMEM. */
tanto_status sandbox_report_shortage(const bind_sandbox *sandbox);

/* sandbox.c */

/* These wrap bind_begin_call and bind_end_call. */
void sandbox_begin_call(bind_sandbox *sandbox);
bool sandbox_end_call(lua_State *L, bind_sandbox *sandbox);
/* Whether the function at this level of the stack is one that the host has called directly. At
   -1 is the one that it is about to call. */
bool sandbox_is_outermost(lua_State *L, const bind_sandbox *sandbox, int level);
/* Replaces the limits that are unsafe when they are left zero. NULL stands for all zero. */
tanto_limits sandbox_limits(const tanto_limits *given);

/* library.c and finalizers.c change the standard libraries, before tanto takes them. */

void sandbox_restrict_library(lua_State *L);
void sandbox_watch_finalizers(lua_State *L);
/* After tanto is open. */
void sandbox_restrict_require(lua_State *L);

/* Replaces a function of the table on top of the stack. The original is the new one's upvalue. */
void sandbox_wrap(lua_State *L, const char *name, lua_CFunction wrapper);
