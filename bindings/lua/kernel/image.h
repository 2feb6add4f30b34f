/* An image is a Lua function with all that it can reach, as bytes that any state can load: its
   upvalues, and the globals that its code reads. It holds bytecode, which Lua cannot check, so
   images come only from bind_push_image and never from users.

   It starts with the chunk names of its functions, each ended by a NUL, and an empty one. A value
   follows, which is a tag and then:
     LK_INTEGER, LK_FLOAT   the number
     LK_STRING              a size_t and so many bytes
     LK_SEEN                a size_t: the table or function of that number, counted from 1
     LK_LIBRARY             two strings: a standard library, and a name in it or ""
     LK_TABLE               keys and values up to a nil key, then the metatable or nil
     LK_FUNCTION            a string of bytecode, then for each upvalue one of these:
       LK_SHARED            two size_t: a function's number, and which of its upvalues this is
       LK_GLOBALS           a size_t that tells environments apart, then names and values up to nil
       or a value
   Last comes the line where the function starts, as a uint32_t. */
#pragma once

#include "bindings/lua/kernel/lua_kernel.h"
#include "src/objects/kernel.h"

enum lk_tag {
  LK_NIL,
  LK_FALSE,
  LK_TRUE,
  LK_INTEGER,
  LK_FLOAT,
  LK_STRING,
  LK_SEEN,
  LK_LIBRARY,
  LK_TABLE,
  LK_FUNCTION,
  LK_SHARED,
  LK_GLOBALS,
};

/* Loads a kernel whose source is an image. */
extern const host_backend lk_image_backend;

/* The bytecode of the function on top of the stack, to be freed; or NULL. With a name it is a
   chunk's image, which has that in place of a function's list. Without, it is stripped. */
char *lk_dump(lua_State *L, const char *name, size_t *bytes);

/* Pushes the function of an image, from after its chunk names. */
void lk_load_image(lua_State *L, const char *value);

/* Sets `names[name]` for each global that some bytecode of lua_dump's uses through its upvalue
   `environment`, counted from 0: to true if it only reads it, and to false if it may set it. If it
   uses that table in any other way, the name is "_ENV". With `is_g`, `_G.NAME` reads NAME. */
void lk_find_globals(lua_State *L, int names, const char *bytecode, int environment, bool is_g);

/* The base functions that a kernel has. Ends with NULL. */
extern const char *const lk_base_names[];
extern const char *const lk_library_names[];
