/* A sandbox stops each script that takes too much time or memory, and goes on working. */
#include <unistd.h>

#include "spec/bindings/lua/rig.h"
#include "spec/support/runaways.h"
#include "src/launch/frugal.h"

enum { MEMORY_BYTES = 32 << 20, PLENTY_OF_SECONDS = 600 };
static const tanto_limits limits = {.memory_bytes = MEMORY_BYTES};

static void check_refused(lua_State *L, const runaway *one, const char *limit) {
  check_denied(L, one->script, limit);
  set_seconds(L, PLENTY_OF_SECONDS);
  CHECK_OK(run_script(L, "good() collectgarbage()"));
}

static void test_seconds(void) {
  lua_State *L = open_sandbox(&limits, PLENTY_OF_SECONDS);
  for (size_t i = 0; i < SIM_COUNT(endless_scripts); i++) {
    set_seconds(L, 0.06);
    check_refused(L, &endless_scripts[i], "seconds");
  }
  set_seconds(L, 0.06);
  CHECK_FAILS(L, "\n\ncoroutine.wrap(function()\nwhile true do end end)()", TANTO_DENIED,
              "0.06 s for a call");
  CHECK(strcmp(tanto_last_error()->file, "script") == 0 && tanto_last_error()->line == 4);
  set_seconds(L, 0.5);
  CHECK_FAILS(L, "pcall(for_ever) while true do end", TANTO_DENIED, "reader.cpp:1");
  lua_close(L);
  CHECK(!tanto_lua_open_sandbox(NULL, -1) && tanto_last_error()->code == TANTO_BAD_ARGUMENT);
}

static void count_warning(void *count, const tanto_error *warning) {
  *(atomic_int *)count += warning->code == TANTO_DENIED;
}

static void test_what_outlasts_a_call(void) {
  atomic_int warnings = 0;
  lua_State *L = open_sandbox(&limits, PLENTY_OF_SECONDS);
  CHECK_OK(
      tanto_lua_set_callbacks(L, &(tanto_callbacks){.warning = count_warning, .data = &warnings}));
  CHECK_OK(run_script(L, "local built = tanto.build { reader = function() while true do end end }\n"
                         "function start() return tanto.Queue(tanto.default_device(), "
                         "0):enqueue_program(built.program, false) end\n"
                         "kept = {}\n"
                         "for i = 1, 1000 do kept[i] = setmetatable({}, { __gc = function() while "
                         "true do end end }) end"));
  set_seconds(L, 0.3);
  CHECK_OK(run_script(L, "request = start()"));
  set_seconds(L, PLENTY_OF_SECONDS);
  CHECK_OK(
      run_script(L, "good() assert(select(2, pcall(request.wait, request)).limit == 'seconds')"));
  CHECK_EQUAL(warnings, 1);
  set_seconds(L, 0.2);
  CHECK_OK(run_script(L, ""));
  lua_close(L);
}

/* Without tanto_lua_pcall, a stop arrives as our error or as Lua's own for a lack of memory. */
static void check_denied_directly(lua_State *L, const char *script, const char *limit) {
  int top = lua_gettop(L);
  CHECK(luaL_dostring(L, script) != LUA_OK);
  bool is_ours = lua_istable(L, -1);
  if (is_ours) lua_getfield(L, -1, "limit");
  CHECK(lua_isstring(L, -1));
  CHECK(strcmp(lua_tostring(L, -1), is_ours ? limit : "not enough memory") == 0);
  lua_settop(L, top);
}

static void test_direct_calls(void) {
  lua_State *L = open_sandbox(&limits, PLENTY_OF_SECONDS);
  enum { PLAIN_SCRIPTS = 10 }; /* those up to "a finalizer", which use only the language itself */
  for (size_t i = 0; i < PLAIN_SCRIPTS; i++) {
    set_seconds(L, 0.03);
    /* Nothing asks for the text of the error here, so that script ends. */
    if (strcmp(endless_scripts[i].name, "an error's text") != 0)
      check_denied_directly(L, endless_scripts[i].script, "seconds");
    set_seconds(L, PLENTY_OF_SECONDS);
    CHECK(luaL_dostring(L, "good()") == LUA_OK);
  }
  check_denied_directly(L, "hoard = {} while true do hoard = { hoard } end", "memory_bytes");
  lua_newuserdatauv(L, 1 << 20, 0); /* which would be a panic, if it were refused */
  lua_settop(L, 0);
  CHECK(luaL_dostring(L, "hoard = nil collectgarbage() good()") == LUA_OK);
  lua_close(L);
}

static int run_on_main_thread(lua_State *L) {
  lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  lua_State *main = lua_tothread(L, -1);
  int top = lua_gettop(main);
  if (luaL_dostring(main, "return") == LUA_OK) run_script(main, "return");
  lua_settop(main, top);
  return 0;
}

static void test_direct_calls_on_other_threads(void) {
  static const char *const scripts[] = {
      "while true do end", "while true do coroutine.wrap(function() end)() end",
      "while true do setmetatable({}, { __gc = function() end }) end", "while true do nest() end"};
  lua_State *L = open_sandbox(&limits, PLENTY_OF_SECONDS);
  lua_register(L, "nest", run_on_main_thread);
  lua_State *threads[] = {lua_newthread(L), lua_newthread(L)};
  for (size_t i = 0; i < SIM_COUNT(scripts); i++) {
    set_seconds(L, 0.03);
    check_denied_directly(threads[0], scripts[i], "seconds");
    set_seconds(L, PLENTY_OF_SECONDS);
    CHECK(luaL_dostring(threads[i % 2], "good()") == LUA_OK);
  }
  lua_close(L);
}

/* The state of a core's SFPU counts against the limit while the core has it. If `waits` lists all
   the cores, each keeps its state until the last has one. */
static void test_vector_units(void) {
  lua_State *L = open_sandbox(&(tanto_limits){.memory_bytes = 24 << 20}, 0);
  CHECK_OK(run_script(
      L, "function run(waits, maps) tanto.launch { grid = '8x8', semaphores = { all = 0 },\n"
         "  pipes = { done = { 'output', format = 'bfloat16' }, go = { 'input', format = "
         "'bfloat16' } },\n"
         "  math = function(k)\n"
         "    k.done:reserve_back()\n"
         "    do local m <close> = k.math()\n"
         "      if maps then m:map(0, function(x) return x + 1 end) end\n"
         "      m:pack(0, k.done) end\n"
         "    k.done:push_back() k.go:wait_front() k.go:pop_front()\n"
         "  end,\n"
         "  writer = function(k)\n"
         "    k.done:wait_front() k.done:pop_front()\n"
         "    for _, core in ipairs(waits) do k.all:inc(core[1], core[2], 1) end\n"
         "    k.write_barrier() k.all:wait(#waits)\n"
         "    k.go:reserve_back() k.go:push_back()\n"
         "  end } end\n"
         "all = {}\n"
         "for i = 0, 63 do all[i + 1] = { tanto.default_device():worker_core_from_logical_core(i % "
         "8, i // 8) } end"));
  CHECK_OK(run_script(L, "run(all, false)"));
  CHECK_FAILS(L, "run(all, true)", TANTO_DENIED, "memory limit");
  CHECK_LIMIT("memory_bytes");
  CHECK_OK(run_script(L, "for _ = 1, 80 do run({}, true) end"));
  lua_close(L);
}

/* A launch may keep freed blocks for reuse, but only up to a sixteenth of the memory limit. */
static void test_shelf(void) {
  static sim_launch launch;
  lua_State *L = open_sandbox(&limits, 0);
  host_loan loan = {bind_caller_of(L)};
  host_lend_to(&launch, &loan);
  sim_shelf shelf = {.most_bytes = launch.shelf_bytes};
  while (!sim_shelf_is_full(&shelf)) sim_shelf_put(&shelf, calloc(1, 1 << 17), 1 << 17);
  CHECK_EQUAL(shelf.bytes, MEMORY_BYTES / 16);
  sim_shelf_clear(&shelf);
  lua_close(L);
}

static void test_memory(void) {
  for (size_t i = 0; i < SIM_COUNT(greedy_scripts); i++) {
    lua_State *L = open_sandbox(&(tanto_limits){.memory_bytes = MEMORY_BYTES / 4}, 0);
    check_refused(L, &greedy_scripts[i], "memory_bytes");
    lua_close(L);
  }
  lua_State *L = open_sandbox(&(tanto_limits){.memory_bytes = MEMORY_BYTES / 4}, 0);
  CHECK_FAILS(L, "local t = {}\nfor i = 1, 1e9 do t[i] = i end", TANTO_DENIED, "script:2");
  CHECK_OK(run_script(L, "local function hoard() local t while true do t = { t } end end\n"
                         "for _, catch in ipairs { pcall, function(f) return "
                         "coroutine.resume(coroutine.create(f)) end } do\n"
                         "  local _, failure = catch(hoard)\n"
                         "  assert(failure.code == 'denied' and failure.limit == 'memory_bytes')\n"
                         "end\n"
                         "collectgarbage()\n"
                         "for _ = 1, 100 do local _ = ('x'):rep(1 << 20) .. tostring(tanto.zeros { "
                         "512, 512 }:size()) end"));
  for (int i = 0; i < 8; i++)
    check_denied(L, "while true do hoard = { hoard } end", "memory_bytes");
  CHECK((size_t)lua_gc(L, LUA_GCCOUNT) << 10 <= MEMORY_BYTES / 4 * 5 / 4);
  CHECK_OK(run_script(L, "hoard = nil collectgarbage() good()"));
  CHECK_EQUAL(bind_caller_of(L)->memory_limit, MEMORY_BYTES / 4);
  lua_close(L);
  CHECK(!tanto_lua_open_sandbox(&(tanto_limits){.memory_bytes = 1000}, 1));
  CHECK_LIMIT("memory_bytes");
}

static void *nest_deeply(void *unused) {
  lua_State *L = open_sandbox(NULL, 0);
  CHECK_FAILS(L, "local function f() ('x'):gsub('.', f) end f()", TANTO_OUT_OF_MEMORY,
              "stack overflow");
  CHECK_OK(run_script(L, "good()"));
  lua_close(L);
  return unused;
}

int main(void) {
  alarm(600);
  test_seconds();
  test_what_outlasts_a_call();
  test_direct_calls();
  test_direct_calls_on_other_threads();
  test_memory();
  test_vector_units();
  test_shelf();
  run_on_stack(256, nest_deeply, NULL);
}
