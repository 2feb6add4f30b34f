local Terminal = require "spec.support.terminal"
local support = require "spec.support"

local KERNEL = [[
uint32 square(uint32 n) {
  return n * n;
}
void kernel(local<uint32> words, uint32 laps) {
  uint32 squares[3];
  for (uint32 i = 0; i < laps; i++) {
    squares[i % 3] = square(i);
    words.set(i % 5, i);
  }
}
]]

-- A folder with the kernel, and a script whose `run` launches it. `ending` starts on line 7.
local function project(ending)
  local folder = support.folder()
  folder:write("squares.cpp", KERNEL)
  folder:write("script.lua", [[
    local tanto = require "tanto"
    function run(laps, size)
      tanto.launch { reader = "squares.cpp", args = { laps = laps },
        locals = { words = { format = "uint32", size = size or 5 } } }
      print "the launch is over"
    end
    ]] .. (ending or ""))
  return folder
end

-- Runs the folder's script under these flags, with the lines as its input.
local function converse(folder, lines, ...)
  local input = folder:write("input", table.concat(lines, "\n") .. "\n")
  local command =
    { "sh", "-c", 'input=$1; shift; "$@" < "$input"', "-", input, support.program, ... }
  command[#command + 1] = folder.path .. "/script.lua"
  return support.run(command)
end

local function assert_in_order(text, ...)
  local at = 1
  for _, part in ipairs { ... } do
    at = 1
      + assert(select(2, text:find(part, at, true)), ("no %q in:\n%s"):format(part, text:sub(at)))
  end
end

describe("the debugger's prompt", function()
  it("takes gdb's commands and Lua, under --break", function()
    local folder <close> = project "run(4)"
    -- stylua: ignore
    local output, status = converse(folder, {
      "c", "c", "s", "bt", "n + 1", "up", "p i", "i locals", "i = 7", "lasp", "n 2", "up", "down", "fin", "n", "",
      "b 3", "b 8", "i b", "d 1", "c", "core:l1('words'):get(3)", "l", "i args", "d", "c",
    }, "--break", "squares.cpp:7")
    assert.equal(0, status, output)
    assert_in_order(
      output,
      "breakpoint: reader on core (0,0), in kernel() at ",
      "      6 |   for (uint32 i",
      "=>    7 |     squares[i % 3] = square(i);\n      8 |",
      "in square() at",
      "=>    2 |   return n * n;\n(tanto) #0 square() at",
      "#1 kernel() at",
      "(tanto) 3\n(tanto) #1 kernel()",
      "(tanto) 2\n",
      "laps = 4\nsquares = { [0] = 0, 1, 0 }\ni = 2\n",
      "'i' is the kernel's, and cannot be changed",
      "there is no variable 'lasp' here; did you mean",
      "next takes nothing after it",
      "there is no such frame",
      "=>    8 |",
      "=>    6 |",
      "breakpoint: ",
      "has no code to stop at: the nearest line with code is 2",
      "1 break squares.cpp:7\n2 break",
      "=>    8 |",
      "(tanto) 2\n",
      "      3 | }",
      "words = local<uint32> at",
      "the launch is over"
    )
    assert.no_matches("traceback", output)
  end)

  it("lists on, prints in hexadecimal, and refuses half a command", function()
    local folder <close> = project "run(4)"
    local lines = { "l 1", "l", "l", "l x", "p", "p/x laps * 4", "d", "c" }
    local output = converse(folder, lines, "--break=squares.cpp:7")
    assert_in_order(
      output,
      "(tanto)       1 |",
      "i++) {\n(tanto) =>    7 |",
      "     10 | }\n(tanto) (there is no text",
      "the line must be a whole number",
      "print needs some Lua",
      "(tanto) 0x10\n"
    )
  end)

  it("explains its commands, and what the main prompt's help does", function()
    local folder <close> = project "run(1)"
    local lines = { "help", "help cliff core", 'help "race"', "help(tanto.launch)", "c" }
    local output = converse(folder, lines, "--break=squares.cpp:7")
    assert_in_order(
      output,
      "(tanto) c, continue",
      "(tanto) Splits and cliff cores\n",
      "(tanto) The error code race\n",
      "(tanto) tanto.launch("
    )
  end)

  it("shows a kernel's nil, and not the script's global of that name", function()
    local folder <close> = project "tanto.launch { reader = function() local run\nreturn run end }"
    local output = converse(folder, { "p run == nil", "c" }, "--break=script.lua:8")
    assert_in_order(output, "(tanto) true\n")
  end)

  it("opens at a finding under --debug, which still fails the script", function()
    local folder <close> = project "run(9, 4)"
    local output, status = converse(folder, { "p i * 100", "c" }, "--debug")
    assert.equal(1, status)
    assert_in_order(output, "out_of_bounds: ", "=>    8 |", "400", "tanto-lua: out_of_bounds")
  end)

  it("fails a script that had no such line, however it ends", function()
    for _, ending in ipairs { "run(1)", "run(1) os.exit(true)" } do
      local folder <close> = project(ending)
      local output, status = converse(folder, {}, "--break=squares.cpp:4")
      assert.equal(1, status)
      assert.equal(1, select(2, output:gsub("the nearest line with code is 5", "")))
    end
  end)

  it("shortens a Lua kernel's argument under any name, and no other table", function()
    local folder <close> = support.folder()
    for _, args in ipairs { "{ n = 5 }", "{ 5 }" } do -- the second k has no core_index or core_x
      folder:write(
        "script.lua",
        ([[require("tanto").launch { reader = { args = %s, function(given)
          local k, alias = { core_index = 1, core_x = 2 }, given
          return k end } }]]):format(args)
      )
      local lines =
        { "i locals", 'p rawget(given, "n") or given[1]', "p given", "p given.core.x", "c" }
      assert_in_order(
        converse(folder, lines, "--break=script.lua:3"),
        "given = { ... } (p given shows it)\nk = { core_index = 1, core_x = 2 }\n"
          .. "alias = { ... } (p alias shows it)\n(tanto) 5\n(tanto) {",
        "the debugger's copy of k has no 'core'"
      )
    end
  end)

  it("lists a struct whose members are named like those of a Lua kernel's argument", function()
    local folder <close> = project "run(1)"
    folder:write(
      "squares.cpp",
      "struct Place { uint32 core_index, core_x; };\nvoid kernel() { Place k = {1, 2};\nk.core_x++; }"
    )
    local output = converse(folder, { "i locals", "c" }, "--break=squares.cpp:3")
    assert_in_order(output, "(tanto) k = { core_index = 1, core_x = 2 }\n")
  end)

  it("shows the arguments under `i args`, and not again with the core or chip", function()
    local folder <close> = project "run(4)"
    local function answer(line)
      local output = converse(folder, { line, "q" }, "--break=squares.cpp:7")
      return output:match "%(tanto%) (.-)%(tanto%) "
    end
    local kernel = "core (0,0)\n  reader  running at " .. folder.path .. "/squares.cpp:7\n"
    assert.matches("^words = local<uint32> at 0x%x+, laps = 4\n$", answer "i args")
    assert.equal(kernel, answer "i core")
    assert.matches(kernel .. "tanto.inspect(x, y) gives", answer "i chip", 1, true)
    assert.equal(kernel .. "            with " .. answer "i args", answer "p core")
  end)

  it("lets the script exit at a stop", function()
    local folder <close> = project "run(4)"
    for _, line in ipairs { "os.exit(3)", "os.exit(3, true)" } do
      local _, status = converse(folder, { line }, "--break=squares.cpp:7")
      assert.equal(3, status)
    end
  end)

  it("in a terminal, completes names, and takes Ctrl-C and Ctrl-D", function()
    local folder <close> = project()
    local terminal <close> = Terminal.open(folder.path, "TANTO_STEP_LIMIT=1000000000000")
    terminal:enter(("dofile %q"):format(folder.path .. "/script.lua"))
    terminal:enter "tanto.debug(function() run(0xFFFFFFFF) end, { at = 'squares.cpp:5' })"
    terminal:await "=>    5 |   uint32 squares.*\n%(tanto%)$"
    terminal:enter "lap\t"
    terminal:await "%(tanto%) laps\n4294967295\n%(tanto%)$"
    terminal:type "half a line"
    terminal:await "half a line$" -- at a Ctrl-C, a terminal discards what has not been read
    terminal:press "C-c"
    terminal:await "half a line[^\n]*\n%(tanto%)$"
    terminal:enter "print 'spinning' while true do end"
    terminal:await "\nspinning$"
    support.run { "sleep", "0.1" } -- a Ctrl-C soon after another counts as its echo
    terminal:press "C-c"
    terminal:await "interrupted\n%(tanto%)$"
    terminal:enter "c"
    terminal:await "%(tanto%) c$"
    support.run { "sleep", "0.3" } -- nothing on the screen shows that the launch has gone on
    terminal:press "C-c"
    terminal:await "interrupt: reader on core.*\n%(tanto%)$"
    terminal:press "C-d"
    terminal:await "cancelled: the launch was ended in the debugger.*\n>$"
    terminal:enter "run(3)"
    terminal:await "the launch is over\n>$"
  end)

  it("in a terminal, lists a kernel that was typed", function()
    local home <close> = support.folder()
    local terminal <close> = Terminal.open(home.path)
    terminal:enter "local function kernel(k) local n = 6 * 7"
    terminal:enter "  return n end"
    terminal:enter "tanto.debug(function() tanto.launch { reader = kernel } end, { at = 'stdin:2' })"
    terminal:await "=>    2 |   return n end.*\n%(tanto%)$"
    terminal:enter "p n"
    terminal:enter "c"
    terminal:await "\n42\n.*Seen%(0 results%)\n>$"
  end)
end)
