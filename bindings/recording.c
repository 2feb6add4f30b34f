/* The C side of tanto.record. */
#include "recording.h"

#include "context.h"
#include "fields.h"
#include "report.h"

#define RECORDER "tanto.Recorder"

static int start_recording(lua_State *L) {
  const char *trace = lua_isnoneornil(L, 1) ? NULL : bind_string(L, 1, "the trace's path");
  host_recording *recording = bind_scratch(L, 1, sizeof *recording);
  luaL_setmetatable(L, RECORDER);
  bind_check(L, BIND_AS_CALLER(L, host_recording_start(recording, trace)));
  return 1;
}

static int recorder_stop(lua_State *L) {
  bind_check(L, host_recording_stop(luaL_checkudata(L, 1, RECORDER)));
  return 0;
}

/* Returns the launches that it kept, and how many there were in all. */
static int recorder_launches(lua_State *L) {
  host_recording *recording = luaL_checkudata(L, 1, RECORDER);
  bind_check(L, host_recording_stop(recording));
  lua_newtable(L);
  for (int i = 0; i < HOST_LAUNCHES_KEPT && recording->kept[i].facts; i++) {
    lua_newtable(L);
    bind_set_integer(L, "number", recording->kept[i].number);
    bind_push_totals(L, &recording->kept[i].totals, recording->kept[i].facts);
    lua_setfield(L, -2, "report");
    bind_append(L);
  }
  lua_pushinteger(L, (lua_Integer)recording->launches);
  return 2;
}

static int recorder_collect(lua_State *L) {
  host_recording_destroy(luaL_checkudata(L, 1, RECORDER));
  return 0;
}

void bind_open_recording(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"stop", recorder_stop}, {"launches", recorder_launches}, {NULL}};
  bind_define_userdata(L, RECORDER, methods, recorder_collect);
  lua_pushcfunction(L, start_recording);
  lua_setfield(L, -2, "start_recording");
}
