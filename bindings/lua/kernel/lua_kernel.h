/* Kernels written in Lua. Each runs as a coroutine in a private state, on a worker thread. */
#pragma once

#include <lauxlib.h>
#include <lua.h>
#include <setjmp.h>

#include "bindings/lua/kernel/heap.h"
#include "sim/api/catalogue.h"

/* A site is a file's position among the code's, then a line. */
enum { LK_LINE_BITS = 24, LK_MAX_FILES = 256 };

typedef struct lk_code {
  sim_code code;
  char *image;                     /* see image.h */
  const char *body, *end;          /* what follows the chunk names */
  const char *files[LK_MAX_FILES]; /* chunk names, inside the image */
  uint32_t file_count, first_line;
  bool is_chunk;                       /* it returns the kernel's function */
  const tanto_kernel_options *options; /* those of the kernel, which outlasts its launches */
  host_caller *caller;                 /* whose memory it uses */
} lk_code;

/* An argument as Lua sees it. A list's `words` hold one for each item, and then the names. */
typedef struct lk_value {
  enum { LK_AN_INTEGER, LK_A_FLOAT, LK_A_BOOLEAN, LK_AN_OBJECT } type;
  union {
    lua_Integer integer;
    lua_Number number;
  };
} lk_value;

/* What the lanes of one of m:map's vectors hold. */
typedef enum lk_kind { LK_FLOATS, LK_INTEGERS, LK_UNSIGNED, LK_CONDITION } lk_kind;

/* The last call of m:map. See map.h. */
typedef struct lk_map {
  sim_instruction *nodes;
  uintptr_t calls;
  sim_site site;
  uint32_t slot, count, end; /* the nodes from `count` up to `end` are free */
  lk_kind kind, result;      /* of the slot, before and after */
  bool is_open, is_whole;    /* its function is running; it has returned */
} lk_map;

/* A private state, and the kernel that has it. */
typedef struct lk_run {
  lk_heap heap;
  lua_State *thread;
  struct lk_run *next; /* among the spare ones */

  sim_kernel *kernel;
  const lk_code *code;
  const sim_kernel_config *given_config;
  sim_kernel_config config; /* the same, but DST's width follows the kernel's math objects */
  uint64_t pause_at;        /* in the kernel's steps */
  uint32_t words[SIM_MAX_CALL_WORDS]; /* of the primitive that waits */
  uint32_t math, math_count;          /* the number of the math object that is alive, or 0 */
  tanto_data_format math_format;
  lk_map map;
  uint64_t open_frames[2]; /* the buffers of front() and of back() whose scopes have not ended */
  const char *last_source; /* of the last site, and its file: */
  uint32_t last_file;
  const void *k;    /* the table that the kernel's function was given, which a debugger marks */
  sim_step outcome; /* why it yielded or stopped */
  bool is_stopped;
  jmp_buf escape;
} lk_run;

static inline lk_run *lk_run_of(lua_State *L) { return *(lk_run **)lua_getextraspace(L); }

/* As reports name it. */
static inline const char *lk_file_name(const lua_Debug *info) {
  bool is_named = (info->source[0] == '@' || info->source[0] == '=') && info->source[1];
  return is_named ? info->source + 1 : info->short_src[0] ? info->short_src : "?";
}

/* run.c */

extern const sim_code_class lk_code_class;
/* Sets the kernel's site to the innermost line of the user's. */
void lk_note_site_from(lua_State *L, int first_level);
static inline void lk_note_site(lua_State *L) { lk_note_site_from(L, 0); }
/* Counts steps for work that C does on the kernel's behalf, and ends a kernel that must stop. */
void lk_spend(lua_State *L, uint64_t steps);
/* Ends the kernel if a debugger's step has failed, and else follows what it now asks for. */
void lk_heed_debugger(lua_State *L, sim_step step);
/* Ends the kernel from any depth. No Lua code sees it, so none can catch it. */
_Noreturn void lk_stop(lua_State *L, sim_step outcome);
_Noreturn void lk_fail(lua_State *L, tanto_status code, const char *format, ...) SIM_PRINTF(3, 4);

/* For a debugger, in lines.c and frames.c: the class's each_line, depth and dump. */

void lk_each_line(const sim_code *code, sim_see_line *see, void *data);
uint32_t lk_depth(const sim_kernel *kernel);
void lk_dump_frames(const sim_kernel *kernel, FILE *out);

/* state.c */

/* A fresh state, whose thread has the function that runs a kernel on its stack; or NULL. */
lk_run *lk_run_take(void);
void lk_run_give_back(lk_run *run);
/* Pushes what one of our Lua modules returns. It gets the natives as its argument. */
void lk_push_module(lua_State *L, const char *name);

/* call.c */

/* The only kind of userdata that a kernel can hold. */
typedef struct lk_object {
  unsigned type;   /* a sim_arg_type */
  uint32_t handle; /* its position among the arguments, or a math object's number */
} lk_object;

/* NULL if the value is none. */
const lk_object *lk_test_object(lua_State *L, int index);
/* False for an object without one: a semaphore, or a pipe that is not on this core. */
bool lk_format_of(const sim_kernel *kernel, const sim_arg *object, tanto_data_format *format);
/* The first ends the kernel unless its first argument is the live math object. The second ends the
   kernel if it is inside the function of m:map. */
void lk_check_math(lua_State *L, const sim_primitive *method);
void lk_check_outside_map(lua_State *L, const sim_primitive *method);
void lk_push_method(lua_State *L, const sim_primitive *method);
/* Runs a primitive on the run's `words`. It may yield, so a C function must return its result. */
int lk_call(lua_State *L, const sim_primitive *method);
/* The same, but the result is the value on top of the stack. */
int lk_call_giving_top(lua_State *L, const sim_primitive *method);

/* natives.c */

/* Pushes their table. */
void lk_open_natives(lua_State *L);
/* map.c, metal.c and scopes.c add to it. */
void lk_add_map_natives(lua_State *L);
void lk_add_metal_natives(lua_State *L);
void lk_add_scope_natives(lua_State *L);

/* Push a kernel's compile-time arguments or its defines as a table, in any state. They return 1. */
int lk_push_params(lua_State *L, const tanto_kernel_options *options);
int lk_push_defines(lua_State *L, const tanto_kernel_options *options);
