/* Makes the image of a kernel that is a function, in the user's state. */
#include <string.h>

#include "bindings/lua/binding.h"
#include "bindings/lua/kernel/image.h"
#include "src/base/source.h"

enum { MAX_DEPTH = 60 };

/* The numbers are places on the stack. */
typedef struct packer {
  lua_State *L;
  int bytes;        /* a userdata, replaced when it is full */
  int seen;         /* numbers by table or function */
  int upvalues;     /* by identity: a function's number, shifted, and the position in it */
  int environments; /* by table: the names that were copied from it, and at 1 its number */
  int files;        /* the chunk names, as a list and as a set */
  size_t used, seen_count, environment_count;
} packer;

/* How a value was reached, for complaints. */
typedef struct trail {
  const struct trail *from;
  const char *what, *name; /* "upvalue", "global", or NULL for a field */
  int depth;
} trail;

/* The kernel's own function has no trail. */
static int depth_below(const trail *t) { return t ? t->depth + 1 : 1; }

static void add_trail(sim_text *text, const trail *t) {
  if (!t->what) {
    add_trail(text, t->from);
    sim_text_add(text, ".%.60s", t->name);
    return;
  }
  if (t->from) {
    add_trail(text, t->from);
    sim_text_add(text, "', which uses ");
  }
  sim_text_add(text, "the %s '%.60s", t->what, t->name);
}

static _Noreturn void refuse(const packer *p, const trail *t, const char *why) {
  sim_text text;
  sim_text_clear(&text);
  if (!t) bind_raise(p->L, TANTO_BAD_ARGUMENT, "the kernel's function %s", why);
  add_trail(&text, t);
  bind_raise(p->L, TANTO_BAD_ARGUMENT, "the Lua kernel uses %s', which %s", text.chars, why);
}

static _Noreturn void refuse_undefined(const packer *p, const trail *global) {
  const char *holder = sim_find_primitive(SIM_FOR_TANTO, 0, global->name)   ? "k"
                       : sim_find_primitive(SIM_FOR_METAL, 0, global->name) ? "k.llk"
                                                                            : NULL;
  if (!holder) refuse(p, global, "is not defined");
  refuse(p, global, lua_pushfstring(p->L, "is not defined: write %s.%s", holder, global->name));
}

static void put(packer *p, const trail *t, const void *data, size_t bytes) {
  if (bytes > HOST_MAX_SOURCE_BYTES - p->used)
    refuse(p, t, "makes the kernel larger than 4 MiB of code and data: put large data in a tensor");
  char *buffer = lua_touserdata(p->L, p->bytes);
  if (p->used + bytes > lua_rawlen(p->L, p->bytes)) {
    buffer = memcpy(lua_newuserdatauv(p->L, 2 * (p->used + bytes), 0), buffer, p->used);
    lua_replace(p->L, p->bytes);
  }
  memcpy(buffer + p->used, data, bytes);
  p->used += bytes;
}

static void put_tag(packer *p, const trail *t, enum lk_tag tag) { put(p, t, &(char){tag}, 1); }
static void put_size(packer *p, const trail *t, size_t size) { put(p, t, &size, sizeof size); }

static void put_string(packer *p, const trail *t, const char *text, size_t bytes) {
  put_size(p, t, bytes);
  put(p, t, text, bytes);
}

static void pack(packer *p, const trail *t);

static bool is_kernel_global(const char *name) {
  return sim_name_index(lk_base_names, name) >= 0 || sim_name_index(lk_library_names, name) >= 0;
}

/* The name under which the library on top of the stack has the value, "" for itself, or NULL. */
static const char *name_in_library(lua_State *L, int value, bool is_base) {
  if (!lua_istable(L, -1)) return NULL;
  if (!is_base && lua_rawequal(L, -1, value)) return "";
  if (!lua_iscfunction(L, value)) return NULL;
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING || !lua_rawequal(L, -1, value)) continue;
    if (!is_base || is_kernel_global(lua_tostring(L, -2))) return lua_tostring(L, -2);
  }
  return NULL;
}

/* `local floor = math.floor` means the kernel's own. */
static bool pack_library(packer *p, const trail *t, int value) {
  lua_State *L = p->L;
  int top = lua_gettop(L);
  for (int i = 0; lk_library_names[i]; i++, lua_settop(L, top)) {
    const char *library = lk_library_names[i];
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_getfield(L, -1, library);
    const char *name = name_in_library(L, value, strcmp(library, LUA_GNAME) == 0);
    if (!name) continue;
    put_tag(p, t, LK_LIBRARY);
    put_string(p, t, library, strlen(library));
    put_string(p, t, name, strlen(name));
    return true;
  }
  return false;
}

/* Writes a reference if the value was packed before, and otherwise gives it a number. */
static bool pack_seen(packer *p, const trail *t, int value) {
  lua_pushvalue(p->L, value);
  if (lua_rawget(p->L, p->seen) != LUA_TNIL) {
    put_tag(p, t, LK_SEEN);
    put_size(p, t, (size_t)lua_tointeger(p->L, -1));
    return true;
  }
  lua_pushvalue(p->L, value);
  lua_pushinteger(p->L, (lua_Integer)++p->seen_count);
  lua_rawset(p->L, p->seen);
  return false;
}

static void refuse_objects(packer *p, const trail *t, int value) {
  lua_State *L = p->L;
  const char *class =
      luaL_getmetafield(L, value, "__name") == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
  if (class && strncmp(class, "tanto.", strlen("tanto.")) == 0)
    refuse(p, t,
           lua_pushfstring(L,
                           "is a %s and cannot be copied: pass tensors and buffers in args and "
                           "use them as k.NAME, and take numbers out beforehand",
                           class));
  if (!lua_istable(L, value))
    refuse(p, t, lua_pushfstring(L, "is a %s and cannot be copied", luaL_typename(L, value)));
  if (luaL_getmetafield(L, value, "__gc") != LUA_TNIL)
    refuse(p, t, "has a finalizer (__gc) and cannot be copied");
}

static void refuse_modules(packer *p, const trail *t, int table) {
  static const char *const names[] = {"tanto", "io",        "os",   "package",
                                      "debug", "coroutine", "utf8", "_G"};
  lua_getfield(p->L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  for (size_t i = 0; i < SIM_COUNT(names); i++, lua_pop(p->L, 1)) {
    lua_getfield(p->L, -1, names[i]);
    if (lua_rawequal(p->L, -1, table))
      refuse(p, t, "cannot be copied: of the modules, a kernel has only math, string and table");
  }
}

static void pack_table(packer *p, const trail *t, int table) {
  lua_State *L = p->L;
  refuse_objects(p, t, table);
  refuse_modules(p, t, table);
  put_tag(p, t, LK_TABLE);
  for (lua_pushnil(L); lua_next(L, table);) {
    const char *name = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : "[...]";
    trail field = {t, NULL, name, depth_below(t)};
    lua_pushvalue(L, -2);
    pack(p, &field);
    pack(p, &field);
  }
  put_tag(p, t, LK_NIL);
  if (!lua_getmetatable(L, table)) lua_pushnil(L);
  pack(p, &(trail){t, NULL, "(metatable)", depth_below(t)});
}

/* Pushes the set of names that were copied from an environment. */
static void push_copied(packer *p, int environment) {
  lua_State *L = p->L;
  lua_pushvalue(L, environment);
  if (lua_rawget(L, p->environments) != LUA_TNIL) return;
  lua_newtable(L);
  lua_pushinteger(L, (lua_Integer)++p->environment_count);
  lua_rawseti(L, -2, 1);
  lua_pushvalue(L, environment);
  lua_pushvalue(L, -2);
  lua_rawset(L, p->environments);
}

/* The environment is on top of the stack. */
static void pack_globals(packer *p, const trail *t, const char *bytecode, int upvalue) {
  lua_State *L = p->L;
  int environment = lua_gettop(L);
  push_copied(p, environment);
  int copied = lua_gettop(L), names = copied + 2;
  lua_rawgeti(L, copied, 1);
  put_tag(p, t, LK_GLOBALS);
  size_t number = (size_t)lua_tointeger(L, -1);
  put_size(p, t, number);
  lua_pushliteral(L, LUA_GNAME);
  lua_rawget(L, environment);
  bool is_g = number == 1 && lua_rawequal(L, -1, environment);
  lua_pop(L, 1);
  lua_newtable(L);
  lk_find_globals(L, names, bytecode, upvalue - 1, is_g);
  for (lua_pushnil(L); lua_next(L, names); lua_settop(L, names + 1)) {
    bool is_needed = lua_toboolean(L, -1);
    trail global = {t, "global", lua_tostring(L, -2), depth_below(t)};
    if (strcmp(global.name, LUA_GNAME) == 0 || strcmp(global.name, "_ENV") == 0)
      refuse(p, &global, "cannot be copied: a kernel gets only the globals that its code names");
    if (is_kernel_global(global.name) || lua_getfield(L, copied, global.name) != LUA_TNIL) continue;
    lua_pushboolean(L, true);
    lua_setfield(L, copied, global.name);
    if (lua_getfield(L, environment, global.name) == LUA_TNIL && is_needed)
      refuse_undefined(p, &global);
    lua_pushvalue(L, names + 1);
    pack(p, &global);
    pack(p, &global);
  }
  put_tag(p, t, LK_NIL);
}

static void pack_upvalue(packer *p, const trail *t, int function, size_t number, int upvalue) {
  lua_State *L = p->L;
  void *identity = lua_upvalueid(L, function, upvalue);
  if (lua_rawgetp(L, p->upvalues, identity) != LUA_TNIL) {
    put_tag(p, t, LK_SHARED);
    put_size(p, t, (size_t)lua_tointeger(L, -1) >> 8);
    put_size(p, t, (size_t)lua_tointeger(L, -1) & 0xFF);
    return;
  }
  lua_pushinteger(L, (lua_Integer)number << 8 | upvalue);
  lua_rawsetp(L, p->upvalues, identity);
  trail step = {t, "upvalue", lua_getupvalue(L, function, upvalue), depth_below(t)};
  pack(p, &step);
}

/* The buffer starts only once lua_dump has looked at the top of the stack. */
static int add_bytecode(lua_State *L, const void *data, size_t bytes, void *buffer) {
  if (!((luaL_Buffer *)buffer)->L) luaL_buffinit(L, buffer);
  luaL_addlstring(buffer, data, bytes);
  return 0;
}

static void note_file(packer *p, const trail *t, int function) {
  lua_State *L = p->L;
  lua_Debug info;
  lua_pushvalue(L, function);
  lua_getinfo(L, ">S", &info);
  const char *name = lua_pushstring(L, lk_file_name(&info));
  if (lua_getfield(L, p->files, name) != LUA_TNIL) return;
  if (lua_rawlen(L, p->files) == LK_MAX_FILES)
    refuse(p, t, lua_pushfstring(L, "makes the kernel span more than %d files", LK_MAX_FILES));
  lua_pushvalue(L, -2);
  lua_rawseti(L, p->files, (lua_Integer)lua_rawlen(L, p->files) + 1);
  lua_pushboolean(L, true);
  lua_setfield(L, p->files, name);
}

/* Stripped code has no names for its upvalues. */
static bool is_environment(lua_State *L, const char *name) {
  lua_pushglobaltable(L);
  bool is_globals = lua_rawequal(L, -1, -2) && name[0] == '(';
  lua_pop(L, 1);
  return is_globals || (strcmp(name, "_ENV") == 0 && lua_istable(L, -1));
}

static void pack_function(packer *p, const trail *t, int function) {
  lua_State *L = p->L;
  if (lua_iscfunction(L, function)) refuse(p, t, "is written in C and cannot be copied");
  size_t number = p->seen_count, bytes;
  note_file(p, t, function);
  luaL_Buffer buffer = {0};
  lua_pushvalue(L, function);
  lua_dump(L, add_bytecode, &buffer, false);
  luaL_pushresult(&buffer);
  const char *bytecode = lua_tolstring(L, -1, &bytes), *name;
  put_tag(p, t, LK_FUNCTION);
  put_string(p, t, bytecode, bytes);
  int top = lua_gettop(L);
  for (int i = 1; (name = lua_getupvalue(L, function, i)); i++, lua_settop(L, top)) {
    if (is_environment(L, name)) pack_globals(p, t, bytecode, i);
    else pack_upvalue(p, t, function, number, i);
  }
}

/* Packs the value on top of the stack, and pops it. */
static void pack(packer *p, const trail *t) {
  lua_State *L = p->L;
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  int value = lua_gettop(L), type = lua_type(L, value);
  if (t && t->depth > MAX_DEPTH) refuse(p, t, "is nested too deeply to be copied");
  if (type == LUA_TNIL || type == LUA_TBOOLEAN) {
    put_tag(p, t, type == LUA_TNIL ? LK_NIL : lua_toboolean(L, value) ? LK_TRUE : LK_FALSE);
  } else if (lua_isinteger(L, value)) {
    put_tag(p, t, LK_INTEGER);
    put(p, t, &(lua_Integer){lua_tointeger(L, value)}, sizeof(lua_Integer));
  } else if (type == LUA_TNUMBER) {
    put_tag(p, t, LK_FLOAT);
    put(p, t, &(lua_Number){lua_tonumber(L, value)}, sizeof(lua_Number));
  } else if (type == LUA_TSTRING) {
    put_tag(p, t, LK_STRING);
    put_string(p, t, lua_tostring(L, value), lua_rawlen(L, value));
  } else if (type != LUA_TTABLE && type != LUA_TFUNCTION) {
    refuse_objects(p, t, value);
  } else if (!t || !pack_library(p, t, value)) {
    if (!pack_seen(p, t, value)) (type == LUA_TTABLE ? pack_table : pack_function)(p, t, value);
  }
  lua_settop(L, value - 1);
}

const char *bind_push_image(lua_State *L, int index) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  index = lua_absindex(L, index);
  int first = lua_gettop(L) + 1;
  packer p = {L, first, first + 1, first + 2, first + 3, first + 4};
  lua_newuserdatauv(L, 1024, 0);
  for (int i = p.seen; i <= p.files; i++) lua_newtable(L);
  lua_pushvalue(L, index);
  pack(&p, NULL);
  lua_Debug info;
  lua_pushvalue(L, index);
  lua_getinfo(L, ">S", &info);
  put(&p, NULL, &(uint32_t){(uint32_t)info.linedefined}, sizeof(uint32_t));

  luaL_Buffer image;
  luaL_buffinit(L, &image);
  for (int i = 1; i <= (int)lua_rawlen(L, p.files); i++) {
    lua_rawgeti(L, p.files, i);
    luaL_addvalue(&image);
    luaL_addchar(&image, '\0');
  }
  luaL_addchar(&image, '\0');
  luaL_addlstring(&image, lua_touserdata(L, p.bytes), p.used);
  luaL_pushresult(&image);
  lua_replace(L, first);
  lua_settop(L, first);
  return lua_tostring(L, first);
}
