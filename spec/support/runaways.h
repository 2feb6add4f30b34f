/* Scripts that a sandbox must stop. They use the functions of script.h. */
#pragma once

typedef struct runaway {
  const char *name, *script;
} runaway;

/* clang-format off */
static const runaway endless_scripts[] = {
    {"a loop",
     "while true do end"},
    {"pcall",
     "while true do pcall(function() while true do end end) end"},
    {"a caught stop that returns",
     "return pcall(function() while true do end end)"},
    {"a message handler",
     "xpcall(function() while true do end end, function() while true do end end)"},
    {"an error's text",
     "error(setmetatable({}, { __tostring = function() while true do end end }))"},
    {"coroutines",
     "while true do coroutine.resume(coroutine.create(function() while true do end end)) end"},
    {"a coroutine's variables",
     "coroutine.wrap(function()\n"
     "  local _ <close> = setmetatable({}, { __close = function() while true do end end })\n"
     "  while true do end\n"
     "end)()"},
    {"closing a coroutine",
     "local function spin() while true do end end\n"
     "local waiting = coroutine.create(function()\n"
     "  local _ <close> = setmetatable({}, { __close = function()\n"
     "    local a, b, c, d, e, f, g, h = spin, spin, spin, spin, spin, spin, spin, spin\n"
     "    spin()\n"
     "  end })\n"
     "  xpcall(coroutine.yield, spin)\n"
     "end)\n"
     "coroutine.resume(waiting) coroutine.close(waiting)"},
    {"many variables to close",
     "local endless = setmetatable({}, { __close = function() while true do end end })\n"
     "local function nest(depth)\n"
     "  local _ <close> = endless\n"
     "  if depth > 0 then nest(depth - 1) end\n"
     "end\n"
     "nest(50000)"},
    {"a finalizer",
     "setmetatable({}, { __gc = function() while true do end end }) collectgarbage()"},
    {"finalizers left as garbage",
     "for _ = 1, 1000 do setmetatable({}, { __gc = function() while true do end end }) end"},
    {"a finalizer added late",
     "local meta = { __gc = true }\n"
     "setmetatable({}, meta)\n"
     "meta.__gc = function() while true do end end"},
    {"finalizers on our own objects",
     "local function spin() while true do end end\n"
     "getmetatable(tanto.ones { 1 }.storage).__gc = spin\n"
     "getmetatable(select(2, pcall(tanto.ones))).__gc = spin\n"
     "tanto.ones { 1 } pcall(tanto.ones) collectgarbage() spin()"},
    {"a pattern that backtracks",
     "('a'):rep(100):find(('a*'):rep(30) .. 'b')"},
    {"a quadratic gsub",
     "('a'):rep(1e6):gsub('a-b', '')"},
    {"a long set",
     "for _ in ('a'):rep(1e6):gmatch('[' .. ('b'):rep(1e6) .. ']') do end"},
    {"balanced brackets",
     "('('):rep(1e6):match '%b()'"},
    {"an empty template",
     "('a'):rep(1e6):gsub('()', ('%0'):rep(1e6))"},
    {"plain searches",
     "local s = ('a'):rep(4e6) while true do s:find(s:sub(2e6) .. 'b', 1, true) end"},
    {"repeating nothing",
     "while true do (''):rep(1 << 62) end"},
    {"table.move",
     "table.move({}, 1, math.maxinteger - 1, 2)"},
    {"table.insert",
     "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 1)"},
    {"table.remove",
     "local t = {} for i = 61, 0, -1 do t[1 << i] = true end\n"
     "while true do table.insert(t, 1, table.remove(t, 1)) end"},
    {"table.sort",
     "local t, long = {}, ('x'):rep(1e6) for i = 1, 1e5 do t[i] = long end\n"
     "table.sort(t)"},
    {"joining numbers",
     "local t = {} for i = 1, 1 << 19 do t[i] = 1e300 end while true do table.concat(t) end"},
    {"formatting numbers",
     "local t = {} for i = 1, 4e4 do t[i] = 1e308 end\n"
     "while true do ('%.99f'):rep(#t):format(table.unpack(t)) end"},
    {"recursion",
     "local function f(n) return n > 0 and 1 + f(n - 1) or 0 end while true do f(1e5) end"},
    {"launches from deep in the stack",
     "local function f(n) while n == 0 do pcall(tanto.launch, { reader = 'k.cpp' }) end f(n - 1) end f(5e4)"},
    {"a traceback among many globals",
     "for i = 1, 1 << 19 do _G[i] = true end\n"
     "local function f(n) while n == 0 do end f(n - 1) end f(30)"},
    {"long comparisons",
     "local s = ('x'):rep(2e6) s = s .. s .. s while s <= s do end"},
    {"collections",
     "local t = {} for i = 1, 5e4 do t[i] = {} end while true do collectgarbage() end"},
    {"load",
     "load('return ' .. ('a and '):rep(6e5) .. 'a') while true do end"},
    {"print",
     "local s = ('\\n'):rep(4e6) while true do print(s) end"},
    {"compiling",
     "for i = 1, math.maxinteger do\n"
     "  local body = ('a.set(0, n + ' .. i .. ');'):rep(1500)\n"
     "  tanto.build { reader = { source = 'void kernel(local<uint32> a, uint32 n) {' .. body .. '}' } }\n"
     "end"},
    {"a constant expression",
     "for i = 1, math.maxinteger do pcall(tanto.build, { reader = { source = [[\n"
     "  constexpr uint32 spin(uint32 n) { for (;;) n = n + 1; return n; }\n"
     "  void kernel() { constexpr uint32 n = spin(1); }]] } }) end"},
    {"random tensors",
     "while true do tanto.randn { 2048, 2048 } end"},
    {"a tensor's map",
     "local x = tanto.zeros { 2048, 1024 } while true do x:map(math.sin) end"},
    {"many ops",
     "local x = tanto.ones { 512, 512 } while true do pcall(tanto.ops.matmul, x, x) end"},
    {"a Tanto kernel",
     "while true do pcall(for_ever) end"},
    {"a Lua kernel",
     "tanto.launch { grid = '8x8', reader = function() while true do end end }"},
    {"a kernel of large copies",
     "tanto.launch { locals = { a = { size = 1 << 17, format = 'uint32' }, b = { size = 1 << 17, format = 'uint32' } },\n"
     "  reader = { source = [[void kernel(local<uint32> a, local<uint32> b) {\n"
     "    for (;;) { a.read(0, b, 0, 1 << 17); read_barrier(); } }]] } }"},
    {"waiting for a request",
     "local request = for_ever(false) while not request:is_done() do end request:wait()"},
    {"the longest map",
     "tanto.launch { math = function(k)\n"
     "  local m <close> = k.math()\n"
     "  m:map(0, function(x) for _ = 1, 16000 do x = x * x end return x end)\n"
     "  while true do m:map_again(0) end\n"
     "end }"},
};

static const runaway greedy_scripts[] = {
    {"a long list",
     "local t = {} for i = 1, math.maxinteger do t[i] = i end"},
    {"small tables",
     "local t while true do t = { t } end"},
    {"globals that stay",
     "hoard = {} while true do hoard = { hoard, (\"x\"):rep(100) .. #hoard } end"},
    {"one string",
     "return ('x'):rep(1 << 40)"},
    {"a doubling string",
     "local s = 'x' while true do s = s .. s end"},
    {"a joined string",
     "local t, s = {}, ('x'):rep(1e6) for i = 1, 1e4 do t[i] = s end table.concat(t)"},
    {"coroutines",
     "local t while true do t = { t, coroutine.create(print) } end"},
    {"a coroutine that grows",
     "coroutine.wrap(function() local t while true do t = { t } end end)()"},
    {"host tensors",
     "local t while true do t = { t, tanto.zeros { 512, 512 } } end"},
    {"a tensor as a table",
     "tanto.zeros { 2048, 2048 }:totable() error(select(2, pcall(string.rep, \"x\", 1 << 40)))"},
    {"the heap, and then DRAM",
     "pcall(function() local t while true do t = { t, {} } end end)\n"
     "kept = {}\n"
     "local t while true do t = { t, tanto.ones { 512, 512 }:to(tanto.default_device()) } end"},
    {"DRAM, and then the heap",
     "pcall(function() local t while true do t = { t, tanto.ones { 1024, 1024 }:to(tanto.default_device()) } end end)\n"
     "local t while true do t = { t } end"},
    {"L1",
     "for size = 1 << 14, 1 << 18, 1 << 14 do\n"
     "  tanto.launch { grid = '8x8', locals = { a = { size = size, format = 'uint32' } }, args = { n = size },\n"
     "    reader = { source = 'void kernel(local<uint32> a, uint32 n) { for (uint32 i = 0; i < n; i += 512) a.set(i, 1); }' } }\n"
     "end\n"
     "error(select(2, pcall(string.rep, 'x', 1 << 40)))"},
    {"compiling",
     "local body = ('a.set(0, n + 1);'):rep(60000)\n"
     "tanto.build { reader = { source = 'void kernel(local<uint32> a, uint32 n) {' .. body .. '}' } }"},
};
/* clang-format on */
