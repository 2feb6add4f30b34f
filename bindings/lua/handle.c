#include <string.h>

#include "bindings/lua/context.h"

typedef struct handle {
  void *object; /* NULL once released */
} handle;

static const char *short_name(const bind_class *class) { return strchr(class->name, '.') + 1; }

void *bind_new(lua_State *L, const bind_class *class) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  handle *h = lua_newuserdatauv(L, sizeof *h, class == &bind_request ? 2 : 0);
  h->object = NULL;
  luaL_setmetatable(L, class->name);
  return &h->object;
}

int bind_push(lua_State *L, const bind_class *class, const void *object) {
  if (!object) {
    lua_pushnil(L);
    return 1;
  }
  void **reference = bind_new(L, class);
  *reference = host_retain((void *)object);
  return 1;
}

/* A closed device has nothing to show, and says so itself. */
static void check_device(lua_State *L, const host_object *object) {
  const tanto_device *only = bind_context_of(L)->only_device, *device = object->device;
  if (!only || !device || device == only || atomic_load(&device->closed)) return;
  bind_check(L, host_deny(HOST_OWN_DEVICE,
                          "this object is on another device, not the script's: the "
                          "host chooses the script's device with tanto_lua_set_device"));
}

void *bind_test(lua_State *L, int index, const bind_class *class) {
  handle *h = luaL_testudata(L, index, class->name);
  if (!h) return NULL;
  if (!h->object) bind_raise(L, TANTO_CLOSED, "this %s handle was released", short_name(class));
  check_device(L, h->object);
  bind_pin(L, h->object);
  return h->object;
}

static _Noreturn void wrong_class(lua_State *L, int index, const bind_class *class) {
  char what[32], wanted[32];
  snprintf(what, sizeof what, "argument %d", lua_absindex(L, index));
  snprintf(wanted, sizeof wanted, "a %s", class->name);
  bind_wrong_type(L, index, what, wanted);
}

void *bind_get(lua_State *L, int index, const bind_class *class) {
  void *object = bind_test(L, index, class);
  if (!object) wrong_class(L, index, class);
  /* A request's outcome can be collected after its device has closed. */
  if (class != &bind_request) bind_check(L, host_check_open(object));
  return object;
}

/* The methods below have their class as an upvalue. */
static const bind_class *own_class(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(1)); }

static handle *own_handle(lua_State *L) {
  handle *h = luaL_testudata(L, 1, own_class(L)->name);
  if (!h) wrong_class(L, 1, own_class(L));
  return h;
}

static int release(lua_State *L) {
  handle *h = own_handle(L);
  void *object = h->object;
  h->object = NULL;
  host_release(object);
  return 0;
}

static int is_null(lua_State *L) {
  lua_pushboolean(L, !own_handle(L)->object);
  return 1;
}

static int equals(lua_State *L) {
  const handle *a = luaL_testudata(L, 1, own_class(L)->name),
               *b = luaL_testudata(L, 2, own_class(L)->name);
  lua_pushboolean(L, a && b && a->object && a->object == b->object);
  return 1;
}

static int to_string(lua_State *L) {
  const bind_class *class = own_class(L);
  host_object *object = own_handle(L)->object;
  if (object) bind_pin(L, object);
  if (!object) lua_pushliteral(L, "released");
  else if (object->device && atomic_load(&object->device->closed)) lua_pushliteral(L, "closed");
  else if (class->describe) class->describe(L, object);
  else lua_pushfstring(L, "%p", (const void *)object);
  lua_pushfstring(L, "%s(%s)", short_name(class), lua_tostring(L, -1));
  return 1;
}

void bind_hide_metatable(lua_State *L) {
  static const char *const shown[] = {"__index", "__name", "__tostring"};
  lua_createtable(L, 0, SIM_COUNT(shown));
  for (size_t i = 0; i < SIM_COUNT(shown); i++) {
    lua_getfield(L, -2, shown[i]);
    lua_setfield(L, -2, shown[i]);
  }
  lua_setfield(L, -2, "__metatable");
}

void bind_open_class(lua_State *L, const bind_class *class) {
  static const luaL_Reg metamethods[] = {
      {"__gc", release}, {"__close", release}, {"__eq", equals}, {NULL}};
  static const luaL_Reg methods[] = {{"release", release}, {"is_null", is_null}, {NULL}};
  luaL_newmetatable(L, class->name);
  lua_pushlightuserdata(L, (void *)class);
  luaL_setfuncs(L, metamethods, 1);
  lua_pushlightuserdata(L, (void *)class);
  lua_pushcclosure(L, to_string, 1);
  bind_guard(L);
  lua_setfield(L, -2, "__tostring");
  lua_newtable(L);
  lua_pushlightuserdata(L, (void *)class);
  luaL_setfuncs(L, methods, 1);
  bind_set_functions(L, class->methods);
  lua_setfield(L, -2, "__index");
  bind_hide_metatable(L);
  lua_pop(L, 1);
  if (!class->create) return;
  lua_pushcfunction(L, class->create);
  bind_guard(L);
  lua_setfield(L, -2, short_name(class));
}
