/* A sandbox's standard library does what Lua's does, and keeps a script from all that is not its
   own. */
#include "spec/bindings/lua/rig.h"

static int open_answer(lua_State *L) {
  lua_pushinteger(L, 42);
  return 1;
}

static void test_library(void) {
  static const struct {
    const char *limit, *script;
  } refusals[] = {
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
  for (size_t i = 0; i < SIM_COUNT(refusals); i++) {
    check_denied(L, refusals[i].script, refusals[i].limit);
    CHECK_OK(run_script(L, "good()"));
  }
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
  check_denied(L, "tanto.load '/etc/passwd'", "allow_file");
  CHECK_OK(run_script(L, "good()"));
  CHECK_OK(tanto_lua_set_limits(L, &(tanto_limits){.launch_seconds = 0.05}));
  check_denied(L, "for_ever()", "launch_seconds");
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
    "')', '^', '$', '%1', '%b', '%f', '%z', '\\0' }\n"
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

int main(void) {
  test_against_lua();
  test_library();
  test_output();
  test_finalizers_of_the_host();
}
