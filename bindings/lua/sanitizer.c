#include "bindings/lua/sanitizer.h"

/* mark_tiled(global, height, width) */
static int mark_tiled(lua_State *L) {
  const tanto_global *global = bind_get(L, 1, &bind_global);
  global->buffer->written.tiled_height = bind_u32(L, 2, "the height");
  global->buffer->written.tiled_width = bind_u32(L, 3, "the width");
  return 0;
}

void bind_open_sanitizer(lua_State *L) {
  static const luaL_Reg functions[] = {{"mark_tiled", mark_tiled}, {NULL}};
  bind_set_functions(L, functions);
}
