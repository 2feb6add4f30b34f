/* What a host learns of a script's error: its code, its place and its traceback. */
#include "bindings/lua/script_error.h"
#include "spec/support/script.h"

static void check_place(const char *file, uint32_t line) {
  CHECK(tanto_last_error()->file && strcmp(tanto_last_error()->file, file) == 0);
  CHECK_EQUAL(tanto_last_error()->line, line);
}

static void test_places_of_errors(void) {
  lua_State *L = open_sandbox(NULL, 0);
  CHECK_FAILS(L, "\nx = = 1", TANTO_COMPILE, "unexpected symbol");
  check_place("script", 2);
  luaL_loadstring(L, "x = ':7: ' =");
  CHECK_EQUAL(tanto_lua_pcall(L, 0, 0), TANTO_COMPILE);
  check_place("[string \"x = ':7: ' =\"]", 1);
  luaL_loadbufferx(L, LUA_SIGNATURE, strlen(LUA_SIGNATURE), "=script", "t");
  CHECK(tanto_lua_pcall(L, 0, 0) == TANTO_COMPILE && !tanto_last_error()->file);

  CHECK_FAILS(L, "local x = tanto.ones { 2, 3 }\nreturn tanto.ops.matmul(x, x)", TANTO_BAD_ARGUMENT,
              "columns");
  check_place("script", 2);
  CHECK_FAILS(L, "local function f() tanto.ones { 2 }:sum { dim = 7 } end\nf()", TANTO_BAD_ARGUMENT,
              "traceback:");
  CHECK(strcmp(strstr(tanto_last_error()->message, "traceback:"),
               "traceback:\n\tscript:1: in local 'f'\n\tscript:2: in main chunk") == 0);
  CHECK_FAILS(L, "local t = tanto.ones { 2 } t.dims = nil t:size()", TANTO_ASSERTION, "\n\ttanto/");
  lua_close(L);
}

static void test_errors(void) {
  lua_State *L = open_state(NULL);
  CHECK_FAILS(L, "\nlocal x = nil + 1", TANTO_ASSERTION, "script:2: attempt to perform arithmetic");
  check_place("script", 2);
  CHECK_FAILS(L, "x = = 1", TANTO_COMPILE, "script:1: unexpected symbol");
  luaL_loadfile(L, "/nowhere/script.lua");
  CHECK_EQUAL(tanto_lua_pcall(L, 0, 0), TANTO_IO);
  luaL_loadbuffer(L, "(", 1, "@cannot decide.lua");
  CHECK_EQUAL(tanto_lua_pcall(L, 0, 0), TANTO_COMPILE);
  CHECK_FAILS(L, "error { code = 'ok', message = 'all is well' }", TANTO_ASSERTION, "table");
  CHECK_FAILS(L, "error(setmetatable({}, { __tostring = error }))", TANTO_ASSERTION, "assertion");
  CHECK_FAILS(L, "local function f() return 1 + f() end f()", TANTO_ASSERTION, "stack overflow");
  CHECK_FAILS(L, "launch('', '\\n\\np.wait_front();')", TANTO_DEADLOCK, "stack traceback");
  const tanto_error *error = tanto_last_error();
  CHECK(strcmp(error->file, "writer.cpp") == 0 && error->line == 3);
  CHECK(strcmp(error->kernel, "writer") == 0 && error->core_x == 0);
  CHECK_EQUAL(tanto_lua_pcall(L, 0, 0), TANTO_BAD_ARGUMENT);

  CHECK_FAILS(L, "for_ever(false) error 'gave up'", TANTO_ASSERTION, "gave up");
  CHECK_OK(run_script(L, "good()"));
  lua_close(L);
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
  lua_State *L = open_sandbox(NULL, 0);
  for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++) {
    CHECK(run_script(L, scripts[i]) != TANTO_OK);
    check_place("script", 2);
  }
  CHECK_OK(run_script(L, "local map = coroutine.wrap(tanto.ones { 1 }.map)\n"
                         "assert(map(tanto.full({ 1 }, 3), coroutine.yield) == 3)\n"
                         "assert(map(4):get(1) == 4)"));
  lua_close(L);
}

/* Lua's own traceback differs only in where it finds the names of its library's functions. */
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

int main(void) {
  test_errors();
  test_places_of_errors();
  test_tail_calls();
  test_deep_stacks();
}
