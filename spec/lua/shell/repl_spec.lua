local Terminal = require "spec.support.terminal"
local support = require "spec.support"

describe("the prompt, in a terminal,", function()
  it("completes globals, locals, fields and methods", function()
    local home <close> = support.folder()
    local terminal <close> = Terminal.open(home.path)
    terminal:enter "local chip = tan\t.default_d\t()"
    terminal:await "> local chip = tanto%.default_device%(%)\n>$"
    terminal:enter "chi\t:worker_g\t()"
    terminal:await "> chip:worker_grid_size%(%)\n8%s+8\n>$"
    terminal:type "tanto.split_\t"
    terminal:await "\nsplit_blocks +split_blocks_2d +split_shards +split_work\n> tanto%.split_$"
    terminal:press "C-u"
    terminal:enter "all = { tanto.ones { 3 } }"
    terminal:await "{ 3 } }\n>$"
    terminal:enter "all[1]:tota\t()"
    terminal:await "> all%[1%]:totable%(%)\n{ 1%.0, 1%.0, 1%.0 }\n>$"
  end)

  it("completes a pipe's keys on a later line of a statement", function()
    local home <close> = support.folder()
    local terminal <close> = Terminal.open(home.path)
    terminal:enter "tanto.launch {"
    terminal:await "\n>>$"
    terminal:type "pip\t{ a = { const\t"
    terminal:await ">> pipes = { a = { constant =$"
  end)

  it("takes a statement of many lines, and drops one on Ctrl-C", function()
    local home <close> = support.folder()
    local terminal <close> = Terminal.open(home.path)
    terminal:enter "local function twice(n)"
    terminal:await "\n>>$"
    terminal:enter "\treturn 2 * n"
    terminal:await ">>   return 2 %* n\n>>$"
    terminal:enter "end"
    terminal:await "end\n>$"
    terminal:enter "if broken then"
    terminal:await "then\n>>$"
    terminal:press "C-c"
    terminal:await "\n>$"
    terminal:enter "twice(21), #'é'"
    terminal:await "\n42%s+2\n>$"
    terminal:press "C-d"
    terminal:await "status 0"
  end)

  it("recalls the lines of an earlier run, even one that was killed", function()
    local home <close> = support.folder()
    do
      local first <close> = Terminal.open(home.path)
      first:enter "6 * 7"
      first:await "\n42\n>$"
      first:enter "'later'"
      first:await "\nlater\n>$"
    end
    local second <close> = Terminal.open(home.path)
    second:press("Up", "Up", "Enter")
    second:await "> 6 %* 7\n42\n>$"
    local path = home.path .. "/.tanto_history"
    assert.equal("6 * 7\n'later'\n6 * 7\n", support.read(path))
    assert.equal("600\n", (support.run { "stat", "-c", "%a", path }))
  end)

  it("shows the progress of an endless launch, and stops it on Ctrl-C", function()
    local home <close> = support.folder()
    local terminal <close> = Terminal.open(home.path, "TANTO_STEP_LIMIT=1000000000000")
    terminal:enter "tanto.launch { grid = '0-1,0', reader = function(k)"
    terminal:await "\n>>$"
    terminal:enter "  while k.core.x == 1 do end"
    terminal:await "end\n>>$"
    terminal:enter "end }"
    terminal:await "running for %d+%.%d s: 1 of 2 cores done"
    terminal:press "C-c"
    local screen = terminal:await "cancelled: .*\n>$"
    assert.matches("core %(1,0%).*\n +reader +stdin:2 +running", screen)
    assert.matches("\n +2 |   while k.core.x == 1 do end\n", screen)
    assert.not_matches("running for", screen)

    terminal:enter "print('in' .. ' a loop') while true do end"
    terminal:await "\nin a loop$"
    support.run { "sleep", "0.2" } -- two Ctrl-Cs within 50 ms count as one
    terminal:press "C-c"
    terminal:await "interrupted.*\n>$"
    terminal:enter "x = tanto.rand { 64, 64 } return ops.tilize_untilize(x):equal(x)"
    terminal:await "\ntrue\n>$"
  end)

  it("stops a non-blocking launch on Ctrl-C at the prompt", function()
    local home <close> = support.folder()
    local terminal <close> = Terminal.open(home.path, "TANTO_STEP_LIMIT=1000000000000")
    terminal:enter "endless = tanto.build { reader = { source = 'void kernel() { for (;;) {} }' } }"
    terminal:await "}\n>$"
    terminal:enter "tanto.Queue(tanto.default_device(), 0):enqueue_program(endless.program, false)"
    terminal:await "Request%(pending%)\n>$"
    terminal:press "C-c"
    terminal:await "cancelled: .*\n>$"
    terminal:press "C-d"
    terminal:await "status 0"
  end)

  it("colours an error, unless NO_COLOR is set", function()
    local home <close> = support.folder()
    for variable, coloured in pairs { ["NO_COLOR="] = true, ["NO_COLOR=1"] = false } do
      local terminal <close> = Terminal.open(home.path, variable)
      terminal:enter "error 'oh'"
      terminal:await "stdin:1: oh.*\n>$"
      assert.equal(coloured, terminal:screen("-e"):find "\27%[31m" ~= nil)
    end
  end)
end)

describe("the prompt", function()
  -- Returns what the lines print, without the banner and the prompts.
  local function session(...)
    local folder <close> = support.folder()
    local input = folder:write("input", table.concat({ ... }, "\n") .. "\n")
    local command = '"$0" -e "_PROMPT, _PROMPT2 = \'\', \'\'" -i <"$1"'
    local output, status = support.run { "sh", "-c", command, support.program, input }
    assert(status == 0, output)
    return output:match "^[^\n]*\n(.-)\n*$"
  end

  it("keeps locals as Lua would within one chunk", function()
    assert.equal(
      "2\t2\tnil\n3\t10\n7\tnil\nfalse",
      session(
        "local n = 1",
        "function bump() n = n + 1 return n end",
        "bump(), n, _G.n",
        "local n = 10",
        "bump(), n",
        "local seven <const> = 7 do local inner = 1 end",
        "seven, inner",
        "local t <close> = tanto.ones { 2 }",
        "t:is_null()"
      )
    )
  end)

  it("has room for more locals than one function may have", function()
    local lines = {}
    for i = 1, 300 do
      lines[i] = ("local v%d = %d"):format(i, i)
    end
    assert.equal("301", session(table.concat(lines, "\n"), "v1 + v300"))
  end)

  it("outlives variables named after Lua's libraries", function()
    local output = session(
      "math, table, string, type, debug, io, load = 1, 2, 3, 4, 5, 6, 7",
      "ops.tilize_untilize(tanto.ones { 32, 32 }):shape()"
    )
    assert.equal("32x32", output)
  end)

  it("prints tables, cycles and binary strings readably", function()
    assert.equal(
      '{ 1, "two", [true] = 3, a = { b = 0.5 }, ["end"] = 4 }\n{ <cycle> }',
      session("{ 1, 'two', a = { b = 0.5 }, ['end'] = 4, [true] = 3 }", "t = {} t[1] = t return t")
    )
    assert.equal('"' .. ("\\x00"):rep(64) .. '"... (1000 bytes)', session "('\\0'):rep(1000)")
    assert.matches("%.%.%. %(900 more%)", session "{ ('x'):rep(1000):byte(1, -1) }")
  end)

  it("quotes the line of a kernel that was typed", function()
    local output = session(
      "x = 1",
      "tanto.launch { pipes = { p = { 'input', format = 'uint8' } }, writer = function(k)",
      "  k.p:wait_front() -- for ever",
      "end }"
    )
    assert.matches("^deadlock: .*stdin:3", output)
    assert.matches("    3 |   k.p:wait_front() -- for ever", output, 1, true)
  end)

  it("goes on after a syntax error, and reports one at the end of the input", function()
    local output = session("x = = 1", "1 +", "2 -- three", "if x then")
    assert.matches("^stdin:1: unexpected symbol near '='\n3\nstdin:4: 'end' expected", output)
  end)
end)
