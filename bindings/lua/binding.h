/* What the bindings share. Any Lua call may raise, so none is made while holding a lock or memory
   that Lua does not own. */
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "src/objects/program.h"

/* errors.c: errors are raised as objects. */

void bind_open_errors(lua_State *L);
/* Pushes a report as one of them. */
void bind_push_error(lua_State *L, const sim_error *error);
/* Pushes a report's warnings as a list of such objects, each with a `count`. */
void bind_push_warnings(lua_State *L, const tanto_report *report);
/* Raises the thread's last error. */
_Noreturn void bind_raise_last(lua_State *L);
/* lua_error, for what may be one of our errors. */
_Noreturn void bind_throw(lua_State *L);
_Noreturn void bind_raise(lua_State *L, tanto_status code, const char *format, ...)
    SIM_PRINTF(3, 4);

static inline void bind_check(lua_State *L, tanto_status status) {
  if (status != TANTO_OK) bind_raise_last(L);
}

/* context.c: calls on a Lua state's behalf, and so under its limits. */

/* Evaluates a runtime call, which must not raise. */
#define BIND_AS_CALLER(L, call) bind_leave((bind_enter(L), (call)))
void bind_enter(lua_State *L);
tanto_status bind_leave(tanto_status status);

/* garbage.c: collecting when memory is short. */

/* Whether the failure was for want of memory. If so, garbage has been collected. */
bool bind_collect_after(lua_State *L, tanto_status status);

/* An L1 buffer cannot move, so one that lands below garbage keeps that space from programs for as
   long as it lives. If that may have happened to this new one, collects and returns true. */
bool bind_collect_above(lua_State *L, const void *object, const sim_buffer *buffer);

/* Tells the collector of memory that it cannot see, or dropped objects would pile up. */
void bind_urge_collector(lua_State *L, uint64_t bytes);

/* Checks a call that allocates, and gives it a second chance after a collection. */
#define BIND_ALLOCATE(L, call)                                             \
  do {                                                                     \
    tanto_status status_ = BIND_AS_CALLER(L, call);                        \
    if (bind_collect_after(L, status_)) status_ = BIND_AS_CALLER(L, call); \
    bind_check(L, status_);                                                \
  } while (0)

/* stopping.c: in a long loop, raises if the script must stop, and lets the state's hook run. */
void bind_poll(lua_State *L);

/* values.c: reading arguments. `what` names the value in a bad_argument error. */

_Noreturn void bind_wrong_type(lua_State *L, int index, const char *what, const char *wanted);
lua_Integer bind_integer(lua_State *L, int index, const char *what, lua_Integer low,
                         lua_Integer high);
uint32_t bind_u32(lua_State *L, int index, const char *what);
bool bind_boolean(lua_State *L, int index, const char *what, bool otherwise);
/* Without a NUL inside. */
const char *bind_string(lua_State *L, int index, const char *what);
int bind_enum(lua_State *L, int index, const char *what, const char *const *names);
/* Makes nil an empty table, and refuses a key that is not listed. */
void bind_options(lua_State *L, int index, const char *what, const char *const *keys);
/* For a function that takes no options: raises if there is a table at `index`. */
void bind_no_options(lua_State *L, int index, const char *name);
/* Pushes a table's field, and returns its index; or pushes nothing for nil, and returns 0. */
int bind_field(lua_State *L, int table, const char *key);
/* Replaces a value that has this metamethod by the method's result. */
void bind_convert(lua_State *L, int index, const char *metamethod);
/* Pushes a function of one of our Lua modules. */
void bind_push_function(lua_State *L, const char *module, const char *name);
/* Pushes a table with weak keys. */
void bind_push_weak_table(lua_State *L);
/* Pushes zeroed memory that the collector frees. */
void *bind_scratch(lua_State *L, size_t count, size_t bytes);

typedef struct bind_ranges {
  size_t count;
  tanto_range at[SIM_MAX_CORES];
} bind_ranges;

/* Reads the cores from arguments `first` to `last`: x and y, two corners, or one value that
   tanto.cores understands. */
void bind_read_ranges(lua_State *L, int first, int last, bind_ranges *ranges);

/* guard.c: while a guarded function runs, nothing can free an object that it took from a handle.
   The guard also checks that the thread has enough stack. */

/* Replaces the function on top of the stack by a guarded one. */
void bind_guard(lua_State *L);
/* Sets guarded functions in the table on top of the stack. */
void bind_set_functions(lua_State *L, const luaL_Reg *functions);
void bind_pin(lua_State *L, void *object);
void bind_check_stack(lua_State *L, size_t kib);

static inline void bind_push_library(lua_State *L, const luaL_Reg *functions) {
  lua_newtable(L);
  bind_set_functions(L, functions);
}

/* handle.c: a handle is a userdata with one reference. */

/* For the metatable on top of the stack: getmetatable then gives only a partial copy. A script that
   removed __gc would leak past its state's end, and one that added it could not be stopped. */
void bind_hide_metatable(lua_State *L);

typedef struct bind_class {
  const char *name;     /* "tanto.Device" */
  lua_CFunction create; /* NULL if users cannot */
  const luaL_Reg *methods;
  /* Optional: pushes what follows the name when a handle is printed. */
  void (*describe)(lua_State *L, const void *object);
} bind_class;

extern const bind_class bind_platform, bind_device, bind_program, bind_grid, bind_global,
    bind_local, bind_pipe, bind_semaphore, bind_kernel, bind_queue, bind_request;

/* Sets the class's constructor in the table on top of the stack. */
void bind_open_class(lua_State *L, const bind_class *class);
/* Pushes a null handle, and returns where its reference goes. */
void *bind_new(lua_State *L, const bind_class *class);
/* Pushes a new reference, or nil for NULL. Returns 1. */
int bind_push(lua_State *L, const bind_class *class, const void *object);
/* Pins the object. NULL for a value of another class. Raises if the handle was released, or is of
   a device that the state may not use. */
void *bind_test(lua_State *L, int index, const bind_class *class);
/* Also raises for another class, and if the device is closed. */
void *bind_get(lua_State *L, int index, const bind_class *class);

/* pipe.c: reads { height, width }, which may be no tile's shape. */
tanto_tile bind_tile(lua_State *L, int index);
void bind_push_tile(lua_State *L, tanto_tile tile);

/* buffer.c: a Global, or that of a device tensor whose pages are its elements in row-major order.
   Unless it raises, it runs no Lua code. */
tanto_global *bind_get_rows(lua_State *L, int index);

/* function_image.c: pushes the image of the function at `index` as a string, or raises
   bad_argument naming what cannot be copied. Returns the image, and so its first chunk name. */
const char *bind_push_image(lua_State *L, int index);

/* Methods that push one property of their object. */
#define BIND_GETTER(class, method, push)                       \
  static int class##_##method(lua_State *L) {                  \
    const tanto_##class *self = bind_get(L, 1, &bind_##class); \
    push;                                                      \
    return 1;                                                  \
  }
#define BIND_INTEGER(class, method) \
  BIND_GETTER(class, method, lua_pushinteger(L, (lua_Integer)tanto_##class##_##method(self)))
#define BIND_OBJECT(class, method) \
  BIND_GETTER(class, method, bind_push(L, &bind_##method, tanto_##class##_##method(self)))
#define BIND_NAME(class, method, names, getter) \
  BIND_GETTER(class, method, lua_pushstring(L, (names)[tanto_##class##_##getter(self)]))
#define BIND_METHOD(class, method) \
  { #method, class##_##method }
