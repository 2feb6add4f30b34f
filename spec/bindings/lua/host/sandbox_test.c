/* A sandbox stops each runaway script, keeps it from all that is not its own, and goes on working.
 */
#include <pthread.h>
#include <unistd.h>

#include "bindings/lua/context.h"
#include "bindings/lua/script_error.h"
#include "spec/support/runaways.h"
#include "spec/support/script.h"
#include "src/launch/frugal.h"

enum { MEMORY_BYTES = 32 << 20, PLENTY_OF_SECONDS = 600 };
static const tanto_limits limits = {.memory_bytes = MEMORY_BYTES};

/* The short deadline is for the endless script alone: on a busy machine it could stop `good`. */
static void set_seconds(lua_State *L, double seconds) { bind_caller_of(L)->call_seconds = seconds; }

static void check_refused(lua_State *L, const runaway *one, const char *limit) {
  tanto_status status = run_script(L, one->script);
  if (status != TANTO_DENIED || strcmp(tanto_last_error()->limit, limit) != 0) puts(one->name);
  CHECK_LIMIT(limit);
  CHECK_EQUAL(lua_gettop(L), 0);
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

static void test_tail_calls(void) {
  static const char *const scripts[] = {
      "\nreturn tanto.load 'other.npy'",
      "\nreturn tanto.ones { 2 }:get(5)",
      "\nreturn tanto.llk.find ''",
      "\nreturn tanto.cores '2x2':slice 'a'",
      "\nreturn tanto.build { reader = function() end }:run(1)",
      "local function f()\nreturn tanto.zeros 'a' end\nf()",
  };
  lua_State *L = open_sandbox(&limits, PLENTY_OF_SECONDS);
  for (size_t i = 0; i < SIM_COUNT(scripts); i++) {
    CHECK(run_script(L, scripts[i]) != TANTO_OK);
    CHECK_EQUAL(tanto_last_error()->line, 2);
    CHECK(strcmp(tanto_last_error()->file, "script") == 0);
  }
  CHECK_OK(run_script(L, "local map = coroutine.wrap(tanto.ones { 1 }.map)\n"
                         "assert(map(tanto.full({ 1 }, 3), coroutine.yield) == 3)\n"
                         "assert(map(4):get(1) == 4)"));
  lua_close(L);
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

static void test_direct_calls(void) {
  lua_State *L = open_sandbox(&limits, PLENTY_OF_SECONDS);
  for (size_t i = 0; i < 10; i++) {
    set_seconds(L, 0.03);
    if (strcmp(endless_scripts[i].name, "an error's text") != 0)
      CHECK(luaL_dostring(L, endless_scripts[i].script) != LUA_OK);
    lua_settop(L, 0);
    set_seconds(L, PLENTY_OF_SECONDS);
    CHECK(luaL_dostring(L, "good()") == LUA_OK);
  }
  CHECK(luaL_dostring(L, "hoard = {} while true do hoard = { hoard } end") != LUA_OK);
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
    CHECK(luaL_dostring(threads[0], scripts[i]) != LUA_OK);
    set_seconds(L, PLENTY_OF_SECONDS);
    CHECK(luaL_dostring(threads[i % 2], "good()") == LUA_OK);
  }
  lua_close(L);
}

static int finalized;

static int finalize_image(lua_State *L) {
  (void)L;
  finalized++;
  return 0;
}

static int image_width(lua_State *L) {
  lua_pushinteger(L, 640);
  return 1;
}

/* The usual way to make a class. The argument is its name. */
static int new_image(lua_State *L) {
  const char *name = lua_tostring(L, 1);
  lua_newuserdatauv(L, 0, 0);
  if (luaL_newmetatable(L, name)) {
    luaL_setfuncs(L, (const luaL_Reg[]){{"__gc", finalize_image}, {"width", image_width}, {0}}, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
  }
  lua_setmetatable(L, -2);
  return 1;
}

static void test_finalizers_of_the_host(void) {
  lua_State *L = open_sandbox(NULL, 0);
  lua_register(L, "new_image", new_image);
  lua_pushliteral(L, "Given");
  new_image(L);
  lua_setglobal(L, "given");
  CHECK_OK(run_script(L, "local function replace(meta) meta.__gc = function() end end\n"
                         "for _, image in ipairs { given, new_image 'Made' } do\n"
                         "  replace(image.__index)\n"
                         "  replace(getmetatable(image))\n"
                         "  replace(getmetatable(image).__index)\n"
                         "  assert(image:width() == 640 and getmetatable(image).width)\n"
                         "  assert(getmetatable(image) == getmetatable(image))\n"
                         "end"));
  lua_close(L);
  CHECK_EQUAL(finalized, 2);
}

/* Lua's own differs only in where it finds the names of its library's functions. */
static int compare_tracebacks(lua_State *L) {
  luaL_traceback(L, L, NULL, 1);
  bind_push_traceback(L, 1, false);
  const char *own = lua_tostring(L, -2), *ours = lua_tostring(L, -1);
  const char *gap = strstr(own, "(skipping"); /* some releases count one too few */
  size_t same = gap ? (size_t)(gap - own) : strlen(own) + 1;
  CHECK(strncmp(own, ours, same) == 0);
  if (gap) CHECK(strcmp(strchr(gap, ')'), strchr(ours + same, ')')) == 0);
  return 0;
}

static void test_deep_stacks(void) {
  lua_State *L = open_sandbox(NULL, 0);
  lua_register(L, "compare", compare_tracebacks);
  CHECK_OK(run_script(L, "local function f(n) if n == 0 then compare() else f(n - 1) end end\n"
                         "function outer(n) (function() return f(n) end)() end\n"
                         "for n = 0, 40 do outer(n) end"));
  CHECK_FAILS(L, "local function f() return 1 + f() end f()", TANTO_ASSERTION, "stack overflow");
  CHECK_FAILS(L, "math.type = tanto.tile_count tanto.tile_count(5)", TANTO_ASSERTION,
              "stack overflow");
  lua_close(L);
}

/* With `waits`, each core keeps its SFPU until the last has one. */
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
  for (int i = 0; i < 8; i++) run_script(L, "while true do hoard = { hoard } end");
  CHECK((size_t)lua_gc(L, LUA_GCCOUNT) << 10 <= MEMORY_BYTES / 4 * 5 / 4);
  CHECK_OK(run_script(L, "hoard = nil collectgarbage() good()"));
  CHECK_EQUAL(bind_caller_of(L)->memory_limit, MEMORY_BYTES / 4);
  lua_close(L);
  CHECK(!tanto_lua_open_sandbox(&(tanto_limits){.memory_bytes = 1000}, 1));
  CHECK_LIMIT("memory_bytes");
}

static int open_answer(lua_State *L) {
  lua_pushinteger(L, 42);
  return 1;
}

static void test_library(void) {
  static const runaway refusals[] = {
      {"library", "require 'io'"},
      {"library", "require 'package'"},
      {"library", "require 'lpeg'"},
      {"library", "require 'tanto.core'"},
      {"library", "collectgarbage('setpause', 0)"},
      {"allow_file", "tanto.load '/etc/passwd'"},
      {"allow_file", "tanto.ones { 1 }:save '/nowhere/x.npy'"},
      {"allow_file", "tanto.launch { reader = '/etc/passwd' }"},
      {"allow_file", "tanto.launch { reader = '/nowhere/k.cpp' }"},
      {"allow_file", "tanto.launch { reader = { source = '#include \"/etc/passwd\"' } }"},
      {"allow_file", "tanto.launch { reader = { source = '#include \"/nowhere/k.h\"' } }"},
      {"allow_compiler",
       "tanto.launch { reader = { format = 'metal', source = 'void kernel_main() {}' } }"},
      {"allow_close", "tanto.default_device():close()"},
      {"allow_configure", "tanto.configure { threads = 1 }"},
      {"device", "tanto.Device(tanto.Platform.get_default(), 0)"},
      {"memory_bytes", "tanto.zeros { 1 << 15, 1 << 15 }"},
  };
  lua_State *L = open_sandbox(NULL, 0);
  for (size_t i = 0; i < SIM_COUNT(refusals); i++) check_refused(L, &refusals[i], refusals[i].name);
  luaL_requiref(L, "answer", open_answer, false);
  lua_pop(L, 1);
  CHECK_OK(run_script(
      L, "assert(not (io or os or debug or package or dofile or loadfile or string.dump))\n"
         "assert(require 'tanto' == tanto and require 'math' == math and require 'answer' == 42)\n"
         "assert(select(2, load('\\27Lua', 'x', 'b')):find 'binary chunk')\n"
         "assert(select(2, load(function() return '\\27Lua' end)):find 'binary chunk')\n"
         "assert(load('return a', 'x', 't', { a = 3 })() == 3)\n"
         "local floor = math.floor\n"
         "tanto.launch { reader = function() assert(floor(2.5) == 2 and ('a b'):match '%a$' == "
         "'b') end }"));
  CHECK_OK(tanto_lua_set_limits(L, NULL));
  check_refused(L, &refusals[5], "allow_file");
  CHECK_OK(tanto_lua_set_limits(L, &(tanto_limits){.launch_seconds = 0.05}));
  CHECK_EQUAL(run_script(L, "for_ever()"), TANTO_DENIED);
  CHECK_LIMIT("launch_seconds");
  lua_close(L);
}

/* What a sandbox replaces must do what Lua's own does. Both states run this, and say what they saw.
 */
static const char comparison[] =
    "local seen = {}\n"
    "local function note(...)\n"
    "  for i = 1, select('#', ...) do\n"
    "    local value = select(i, ...)\n"
    "    seen[#seen + 1] = type(value) == 'table' and table.concat(value, ',') or tostring(value)\n"
    "  end\n"
    "end\n"
    "local function some(list, most)\n"
    "  local parts = {}\n"
    "  for i = 1, math.random(0, most) do parts[i] = list[math.random(#list)] end\n"
    "  return table.concat(parts)\n"
    "end\n"
    "math.randomseed(7)\n"
    "local marks = { 'a', 'a', 'b', '.', '%', '%a', '%D', '[', ']', '[^', '-', '*', '+', '?', '(', "
    "')', '^', '$', '%1', '%b', '%f', '\\0' }\n"
    "for _ = 1, 8000 do\n"
    "  local text, pattern = some({ 'a', 'a', 'b', '(', ')', '-', '1', ']', '\\0' }, 8), "
    "some(marks, 6)\n"
    "  local start = math.random(-9, 10)\n"
    "  note(pcall(string.find, text, pattern, start))\n"
    "  note(pcall(string.match, text, pattern, start))\n"
    "  note(pcall(string.gsub, text, pattern, some({ 'x', '%', '0', '1', '2' }, 3), "
    "math.random(-1, 9)))\n"
    "  note(pcall(function() for a, b in text:gmatch(pattern, start) do note(a, b) end end))\n"
    "  note(text:rep(math.random(-1, 9), some(marks, 1)))\n"
    "end\n"
    "for _ = 1, 1000 do\n"
    "  local list = { 5, 3, 8, 1 }\n"
    "  local proxy = setmetatable({}, { __index = list, __newindex = list, __len = function() "
    "return #list end })\n"
    "  local t, a, b, c = math.random(2) == 1 and list or proxy, math.random(0, 6), math.random(0, "
    "6), math.random(1, 3)\n"
    "  note(pcall(table.insert, t, a, 9))\n"
    "  note(pcall(table.remove, t, b))\n"
    "  note(pcall(table.concat, t, '-', a, b))\n"
    "  note(table.unpack(t, a, b))\n"
    "  note(table.move(t, 1, c, 2) == t, table.move(t, 1, c, 1, {}), list)\n"
    "  table.sort(t)\n"
    "  note(list)\n"
    "end\n"
    "local co = coroutine.wrap(function(a) note(pcall(function() error(coroutine.yield(a + 1), 0) "
    "end)) return 4, 5 end)\n"
    "note(co(1)) note(co 'late') note(pcall(co))\n"
    "note(xpcall(error, string.upper, 'low', 0))\n"
    "note(xpcall(select, print, 2, 'a', 'b', 'c'))\n"
    "note(pcall(setmetatable, setmetatable({}, { __metatable = 1 }), { __gc = print }))\n"
    "note(pcall(error, 'not enough memory'))\n"
    "note(table.unpack('abc', 1, 2))\n"
    "local many = {} for i = 1, 40000 do many[i] = i / 4 end\n"
    "note(table.concat(many, ' '))\n"
    "for _, count in ipairs { 255, 256, 257, 512, 1000 } do\n"
    "  local form = ('%%%.1f%%%%x'):rep(count)\n"
    "  note(form:format(table.unpack(many, 1, count + 300)))\n"
    "  note(pcall(function() return (string.format(form, table.unpack(many, 2, count))) end))\n"
    "  note(pcall(function() return (string.format(form .. '%d', table.unpack(many, 1, 1001))) "
    "end))\n"
    "end\n"
    "local lives = 0\n"
    "local meta = {}\n"
    "function meta.__gc(object) lives = lives + 1 if lives < 3 then setmetatable(object, meta) end "
    "end\n"
    "note(getmetatable(setmetatable(setmetatable({}, meta), meta)) == meta, meta.__gc ~= nil)\n"
    "for _ = 1, 5 do collectgarbage() end\n"
    "note(lives)\n"
    "return table.concat(seen, ' ')";

static void test_against_lua(void) {
  lua_State *states[] = {open_state(NULL), open_sandbox(NULL, 0)};
  const char *seen[2];
  size_t bytes[2];
  for (int i = 0; i < 2; i++) {
    luaL_loadbuffer(states[i], comparison, strlen(comparison), "=script");
    CHECK_OK(tanto_lua_pcall(states[i], 0, 1));
    seen[i] = lua_tolstring(states[i], -1, &bytes[i]);
  }
  size_t same = 0;
  while (same < bytes[0] && same < bytes[1] && seen[0][same] == seen[1][same]) same++;
  if (same < bytes[0]) printf("Lua: %.80s\nours: %.80s\n", seen[0] + same, seen[1] + same);
  CHECK(same == bytes[0] && same == bytes[1] && same > 100000);
  for (int i = 0; i < 2; i++) lua_close(states[i]);
}

static void add_line(void *text, const char *line) {
  snprintf((char *)text + strlen(text), 200, "%s|", line);
}

static void add_warning(void *text, const tanto_error *warning) {
  add_line(text, warning->message);
}

static void test_output(void) {
  char text[2048] = "";
  lua_State *L = open_sandbox(NULL, 0);
  CHECK_OK(tanto_lua_set_callbacks(L, &(tanto_callbacks){add_line, add_warning, .data = text}));
  CHECK_OK(run_script(L, "print(1, nil, 'a\\nb\\0c') print() warn('care', 'ful')\n"
                         "tanto.launch { reader = function() print 'hi' end }"));
  CHECK(strcmp(text, "1\tnil\ta|b\\0c||careful|(0,0) reader: hi|") == 0);
  CHECK_FAILS(L,
              "local bad = tanto.op(function(x, options)\n"
              "  options.output(x:shape(), x:dtype())\n"
              "  return { raeder = print }\n"
              "end)\n"
              "bad(tanto.ones { 1 })",
              TANTO_BAD_ARGUMENT, "returns, at script:3");
  lua_close(L);
}

static void *nest_deeply(void *unused) {
  lua_State *L = open_sandbox(NULL, 0);
  CHECK_FAILS(L, "local function f() ('x'):gsub('.', f) end f()", TANTO_OUT_OF_MEMORY,
              "stack overflow");
  CHECK_OK(run_script(L, "good()"));
  lua_close(L);
  return unused;
}

static void test_small_stack(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  CHECK(pthread_create(&thread, &attributes, nest_deeply, NULL) == 0);
  pthread_join(thread, NULL);
  pthread_attr_destroy(&attributes);
}

int main(void) {
  alarm(600);
  test_against_lua();
  test_library();
  test_output();
  test_seconds();
  test_tail_calls();
  test_what_outlasts_a_call();
  test_direct_calls();
  test_direct_calls_on_other_threads();
  test_finalizers_of_the_host();
  test_deep_stacks();
  test_memory();
  test_vector_units();
  test_shelf();
  test_small_stack();
}
