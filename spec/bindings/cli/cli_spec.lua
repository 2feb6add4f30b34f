local json = require "dkjson"
local prompt = require "tanto.prompt"
local support = require "spec.support"

local function tanto_lua(...)
  return support.run { support.program, ... }
end

local DEADLOCK = [[
local tanto = require "tanto"
local device = tanto.default_device()
local program = tanto.Program(device)
local grid = tanto.Grid(program, 2, 3)
local source = "void kernel(pipe<uint8> p) {\n p.wait_front(); }"
tanto.Kernel(program, grid, "writer", "tanto", name or "w.cpp", {}, {}, { source = source })
  :set_args(grid, { tanto.Pipe(program, grid, "input", "uint8", 1, 1) })
tanto.Queue(device, 0):enqueue_program(program, blocking)
]]

describe("tanto-lua", function()
  it("treats flags, arg and the variables as lua5.4 does", function()
    local folder <close> = support.folder()
    folder:write("m.lua", "print('loading', ...) return 5")
    folder:write("-", "print 'a file named -'")
    folder:write("bom.lua", "\239\187\191#!/usr/bin/env lua\r\nprint(debug.getinfo(1).currentline)")
    folder:write("a.lua", "print(#arg, arg[0], arg[-1]:match '^%-.*', m, x, tanto, ...)")
    for _, line in ipairs {
      [[@ a.lua one '' -e 'three 3']],
      [[@ -e 'x = 1' -lm -e 'x = x + m' -- a.lua --threads]],
      [[@ -l x=m -e'print(x, m, #arg, arg[1])']],
      [[@ -e 'arg[1] = "changed"' -W a.lua kept]],
      [[@ -e 'warn "unheard"' -W -e 'warn "heard"']],
      [[echo 'print(arg[0], ...)' | @ - 1 2]],
      [[echo 'print "piped"' | @]],
      [[echo 'print "piped"' | @ -l m]],
      [[echo 'print "not run"' | @ -e 'print(1)']],
      [[@ -- -]],
      [[@ bom.lua]],
      [[LUA_INIT='x = 1' LUA_INIT_5_4=@m.lua @ -e 'print(x)']],
      [[LUA_INIT='x = 1' @ -e 'print(x)']],
      [[LUA_INIT='x = 1' LUA_PATH=none @ -E -e 'print(x, package.path)']],
      [[LUA_PATH='first/?.lua;;' @ -e 'print(package.path)']],
      [[@ -e 'os.exit(3)']],
      [[@ -e 'os.exit(false)']],
      [[@ -e 'setmetatable({}, { __gc = function() print "closed" end }) os.exit(0, true)']],
      [[@ -e 'error "oh"' 2>/dev/null]],
      [[@ -e 'error()' 2>/dev/null]],
      [[@ missing.lua 2>/dev/null]],
    } do
      local script = 'cd "$1"; ' .. line:gsub("@ ", '"$0" '):gsub("@$", '"$0"')
      local expected = { support.run { "sh", "-c", script, "lua5.4", folder.path } }
      local found = { support.run { "sh", "-c", script, support.program, folder.path } }
      assert.same(expected, found, line)
    end
  end)

  it("names the script's line in a failure", function()
    local output, status = support.script "local function f()\nerror 'oh'\nend\nf()"
    assert.equal(1, status)
    assert.matches("^tanto%-lua: .*script.lua:2: oh\nstack traceback:\n.*script.lua:4:", output)
    assert.matches("error object is a table value", (tanto_lua("-e", "error {}")))
  end)

  it("says why a script that a word processor or Notepad saved does not load", function()
    assert.matches("script.lua:1: .*UTF%-16", (support.script "\255\254x\0=\0001\0"))
    assert.matches("script.lua:2: .*curly quote", (support.script "x = 1\nprint(“a”)"))
  end)

  it("refuses a wrong option or setting, by name", function()
    for text, words in pairs {
      ["there is no option '--thread'"] = { "--thread", "1" },
      ["'-e' needs a value"] = { "-e" },
      ["'--arch' needs a value"] = { "--arch" },
      ["must be wormhole or blackhole"] = { "--arch=moon", "-e", "" },
      ["cannot write /nowhere/t.json"] = { "--trace", "/nowhere/t.json", "-e", "" },
    } do
      local output, status = tanto_lua(table.unpack(words))
      assert.matches(text, output, 1, true)
      assert.equal(1, status)
    end
  end)

  it("does not write a trace or a page over the script, when its file is left out", function()
    local folder <close> = support.folder()
    local script = folder:write("mine.lua", "print 'whole'")
    for _, words in ipairs { { "--trace", script }, { "--report", script }, { "--trace", "-i" } } do
      local output, status = tanto_lua(table.unpack(words))
      assert.matches("needs the name of a file to write", output)
      assert.equal(1, status)
    end
    assert.equal("whole\n", (tanto_lua(script)))
  end)

  it("lets a setting's flag win over its variable", function()
    local show = "print(tanto.default_device():arch())"
    local words =
      { "env", "TANTO_ARCH=wormhole", support.program, "--arch", "blackhole", "-e", show }
    assert.equal("blackhole\n", (support.run(words)))
    local spin = "tanto.launch { reader = { source = 'void kernel() { for (;;) {} }' } }"
    assert.matches("step_limit: .*1234 instructions", (tanto_lua("--step-limit=1234", "-e", spin)))
  end)

  it("describes each option, setting and command in --help, the manual and the man page", function()
    local usage, status = tanto_lua "--help"
    assert.equal(0, status)
    for _, setting in ipairs(prompt.settings) do
      assert.matches("--" .. setting.name:gsub("_", "-"), usage, 1, true)
    end
    assert.matches("\n  %-%-check VALUE +How much the sanitizer checks", usage)
    local manual = support.read "docs/cli.md"
    local page = support.read("docs/tanto-lua.1"):gsub("\\%-", "-")
    for name in usage:gmatch "\n  ([%w-]+)" do
      assert(manual:find("`" .. name, 1, true), name .. " is not in docs/cli.md")
      assert(page:find("\\fB" .. name .. "\\fP", 1, true), name .. " is not in the man page")
    end
    assert.matches("^tanto%-lua %d+%.%d+%.%d+, on Lua 5%.4", (tanto_lua "-v"))
  end)

  it("fails if nobody collects a failed request, however the script ends", function()
    for _, ending in ipairs { "", "os.exit()", "os.exit(0, true)" } do
      local output, status = support.script("blocking = false " .. DEADLOCK .. ending)
      assert.matches("nobody waited for it: deadlock", output)
      assert.equal(1, status)
    end
  end)

  it("says where each kernel was when a script is interrupted", function()
    local folder <close> = support.folder()
    local code = "tanto.launch { reader = function()\nprint 'up' while true do end end }"
    -- A shell would have its background job ignore SIGINT, but the program sets its own handler.
    local command = [[
      "$0" --step-limit 1000000000000 -e "$1" >"$2" 2>&1 &
      until grep -qs up "$2" || ! kill -0 $!; do sleep 0.02; done
      kill -INT $!; wait $!; echo "status $?"; cat "$2"]]
    local output = support.run { "sh", "-c", command, support.program, code, folder.path .. "/log" }
    assert.matches("^status 1\n.*cancelled: .*reader +%(command line%):2 +running", output)
  end)

  it("takes the name of a file after an equals sign", function()
    local folder <close> = support.folder()
    local page = folder.path .. "/r.html"
    support.output_of { support.program, "--report=" .. page, "-e", "ops.exp(tanto.ones { 1 })" }
    assert.matches("<html", support.read(page))
  end)
end)

describe("--json", function()
  local function findings(code)
    local command = '"$0" --json -e "$1" 2>/dev/null'
    local output, status = support.run { "sh", "-c", command, support.program, code }
    assert.truthy(utf8.len(output))
    local list = {}
    for line in output:gmatch "[^\n]+" do
      list[#list + 1] = assert(json.decode(line))
    end
    return list, status
  end

  it("prints a kernel's failure and nothing else, whoever waited", function()
    for _, start in ipairs { "print 'noise' ", "blocking = false " } do
      local list, status = findings(start .. DEADLOCK)
      assert.matches("^deadlock: .*\n", list[1].message)
      list[1].message = nil
      local place = { file = "w.cpp", line = 2, kernel = "writer", core = { x = 2, y = 3 } }
      place.severity, place.code = "error", "deadlock"
      assert.same({ { place }, 1 }, { list, status })
    end
  end)

  it("prints warnings without failing, and nothing for a clean run", function()
    local list, status = findings [[
      tanto.configure { allow = "missing_barrier" }
      tanto.launch {
        args = { x = tanto.zeros({ 32, 32 }):to(tanto.default_device()) },
        pipes = { p = { "input" } },
        reader = function(k) k.p:reserve_back() k.p:read(0, k.x, 0, 1024) k.p:push_back() k.read_barrier() end,
      }]]
    assert.same({ "warning", "missing_barrier", 0 }, { list[1].severity, list[1].code, status })
    assert.same({ {}, 0 }, { findings "print 'fine'" })
  end)

  it("keeps any text as text", function()
    local name = [[name = 'a"\\\t é😀\xff\xed\xa0\x80.cpp' ]]
    assert.equal(
      'a"\\\t é😀' .. ("\u{fffd}"):rep(4) .. ".cpp",
      findings(name .. DEADLOCK)[1].file
    )
    local own = findings("\nerror 'mine'")[1]
    assert.same({ "assertion", 2 }, { own.code, own.line })
  end)
end)

describe("a setting", function()
  -- It pushes before its read has landed.
  local SLOPPY = [[
    local x = tanto.zeros({ 32, 32 }):to(tanto.default_device(), { layout = "tile" })
    tanto.launch { pipes = { p = "input" }, args = { x = x }, reader = function(k)
      k.p:reserve_back() k.p:read(0, k.x, 0, 1024) k.p:push_back()
    end }]]

  it("allows the codes of every flag, or of a list", function()
    local function status(...)
      return select(2, tanto_lua(...))
    end
    assert.equal(0, status("--allow", "missing_barrier", "--allow", "race", "-e", SLOPPY))
    local listed = "tanto.configure { allow = { 'race', 'missing_barrier' } }"
    assert.equal(0, status("-e", listed, "-e", SLOPPY))
    local output, code =
      tanto_lua("-e", listed, "-e", "tanto.configure { allow = false }", "-e", SLOPPY)
    assert.matches("^tanto%-lua: .*missing_barrier: ", output)
    assert.equal(1, code)
  end)

  it("takes a power of ten", function()
    local endless = "tanto.launch { reader = { source = 'void kernel() { for (;;); }' } }"
    assert.matches("step_limit: 2000 ", (tanto_lua("--step-limit", "2e3", "-e", endless)))
    assert.matches("must be a whole number", (tanto_lua("--step-limit", "1e99", "-e", endless)))
  end)

  it("is suggested for a misspelt flag", function()
    assert.matches("did you mean '--check'?", tanto_lua("--chek", "strict"), 1, true)
  end)
end)
