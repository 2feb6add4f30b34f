/* The C side of tanto.record, and the page of the process's own recording. */
#include "bindings/lua/context.h"
#include "bindings/lua/fields.h"
#include "bindings/lua/report.h"
#include "src/base/modules.h"
#include "src/reports/process_recording.h"
#include "tanto_lua.h"

static const char *optional_path(lua_State *L, int index, const char *what) {
  return lua_isnoneornil(L, index) ? NULL : bind_string(L, index, what);
}

/* Recorder(trace, page) */
static int create_recorder(lua_State *L) {
  const char *trace = optional_path(L, 1, "the trace's path");
  const char *page = optional_path(L, 2, "the page's path");
  host_recording **recording = bind_new(L, &bind_recorder);
  bind_check(L, BIND_AS_CALLER(L, host_recording_start(trace, page, recording)));
  return 1;
}

static int recorder_stop(lua_State *L) {
  bind_check(L, host_recording_stop(bind_get(L, 1, &bind_recorder)));
  return 0;
}

/* Pushes the launches that it kept, and how many there were in all. */
static int push_launches(lua_State *L, const host_recording *recording) {
  lua_newtable(L);
  for (int i = 0; i < HOST_LAUNCHES_KEPT && recording->kept[i].counts; i++) {
    lua_newtable(L);
    host_set_integer(L, "number", recording->kept[i].number);
    bind_push_totals(L, &recording->kept[i].totals, recording->kept[i].counts);
    lua_setfield(L, -2, "report");
    host_append(L);
  }
  lua_pushinteger(L, (lua_Integer)recording->sums.launches);
  return 2;
}

static int recorder_launches(lua_State *L) {
  host_recording *recording = bind_get(L, 1, &bind_recorder);
  bind_check(L, host_recording_stop(recording));
  return push_launches(L, recording);
}

static int recorder_sums(lua_State *L) {
  struct host_sums sums = host_recording_sums(bind_get(L, 1, &bind_recorder));
  lua_newtable(L);
  host_set_integer(L, "launches", sums.launches);
  host_set_integer(L, "modelled_cycles", sums.cycles);
  host_set_integer(L, "noc_bytes", sums.noc_bytes);
  host_set_integer(L, "dram_read_bytes", sums.dram_read_bytes);
  host_set_integer(L, "dram_written_bytes", sums.dram_written_bytes);
  return 1;
}

static int recorder_write_page(lua_State *L) {
  host_recording *recording = bind_get(L, 1, &bind_recorder);
  size_t bytes;
  const char *page = luaL_checklstring(L, 2, &bytes);
  bind_check(L, host_recording_stop(recording));
  bind_check(L, host_recording_write_page(recording, page, bytes));
  return 0;
}

static const luaL_Reg methods[] = {BIND_METHOD(recorder, stop),
                                   BIND_METHOD(recorder, launches),
                                   BIND_METHOD(recorder, sums),
                                   BIND_METHOD(recorder, write_page),
                                   {NULL}};
const bind_class bind_recorder = {"tanto.Recorder", create_recorder, methods};

static int make_page(lua_State *L) {
  const host_recording *recording = lua_touserdata(L, 1);
  host_open_private_state(L);
  luaL_requiref(L, "tanto", luaopen_tanto, 0);
  bind_push_function(L, "tanto.report", "page");
  lua_call(L, push_launches(L, recording), 1);
  return 1;
}

/* In a private state, since the host may have none. */
static tanto_status make_and_write_page(host_recording *recording) {
  lua_State *L = luaL_newstate();
  if (!L) return host_fail(TANTO_OUT_OF_MEMORY, "no host memory to make the page");
  lua_pushcfunction(L, make_page);
  lua_pushlightuserdata(L, recording);
  bool is_made = lua_pcall(L, 1, 1, 0) == LUA_OK;
  size_t bytes;
  const char *text = lua_tolstring(L, -1, &bytes);
  tanto_status status = is_made ? host_recording_write_page(recording, text, bytes)
                                : host_fail(TANTO_OUT_OF_MEMORY, "cannot make the page: %s",
                                            text ? text : "the host has too little memory");
  lua_close(L);
  return status;
}

SIM_AT_LOAD static void offer_pages(void) { host_make_and_write_page = make_and_write_page; }
