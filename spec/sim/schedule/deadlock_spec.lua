local findings = require "spec.support.findings"
local support = require "spec.support"
local tanto = require "tanto"

local case = findings.cases(it)

describe("a deadlock's report", function()
  case("gives what each buffer and semaphore holds", {
    code = "deadlock",
    says = "holding: 2 of 2 tiles in 'p', 0 of 2 tiles in 'q', 0 of 2 tiles in 'm', 's' = 7, 't' = 0",
    reader = [[
      s.set(7);
      for (int i = 0; i < 3; i++) {
        p.reserve_back(); // HERE
        p.push_back();
      }]],
    writer = [[
      p.wait_front(); // OTHER
      p.pop_front(); // FIX]],
  })

  local POPPED_CONSTANT = {
    language = "lua",
    code = "deadlock",
    reader = [[
      cb_reserve_back(0, 1) cb_push_back(0, 1)]],
    math = [[
      for _ = 1, 2 do
        cb_reserve_back(16, 1)
        cb_wait_front(0, 1) -- HERE
        cb_pop_front(0, 1) -- BUG
        cb_push_back(16, 1)
      end
      cb_pop_front(0, 1) -- FIX]],
    writer = "for _ = 1, 2 do cb_wait_front(16, 1) cb_pop_front(16, 1) end",
  }
  for title, says in pairs {
    ["says that a constant has been popped"] = "with 1 tile pushed, and 1 already popped\n",
    ["does not blame a frame whose kernel waits"] = "reserved at line 2 and not yet pushed\n",
  } do
    case(title, setmetatable({ says = says }, { __index = POPPED_CONSTANT }))
  end

  case("says when no kernel supplies a buffer", {
    language = "lua",
    code = "deadlock",
    says = "no kernel on this core has pushed to",
    writer = [[
      cb_reserve_back(0, 1) cb_push_back(0, 1) -- FIX
      cb_wait_front(0, 1) -- HERE]],
  })

  case("names the kernels that signalled a semaphore too seldom", {
    grid = "0-2,0",
    code = "deadlock",
    says = "signalled by 1 kernel",
    reader = [[
      if (n == 0) s.wait(2); // HERE
      if (n == 1) s.inc(1, 1, 1); // OTHER
      if (n == 2) s.inc(1, 1, 1); // FIX
      write_barrier();]],
  })

  case("folds cores that wait alike for a signal that never comes", {
    grid = "0-2,0",
    code = "deadlock",
    says = "(and the same on 1 more core)",
    reader = [[
      if (n > 0) s.wait(1); // HERE
      if (n == 0) { s.inc(2, 1, 1); s.inc(3, 1, 1); write_barrier(); } // FIX]],
  })

  -- Gives the rows of two kernels that wait, a reader from `path` and a math kernel.
  local function rows_with(path)
    local failure = support.fails("deadlock", function()
      tanto.launch {
        format = "uint32",
        pipes = { a_pipe_with_a_long_name = "input" },
        semaphores = { s = 0 },
        reader = { path, source = "void kernel(semaphore s) { s.wait(1); }" },
        math = {
          "math.cpp",
          source = "void kernel(pipe<uint32> a_pipe_with_a_long_name) { a_pipe_with_a_long_name.wait_front(); }",
        },
      }
    end)
    return { failure.message:match "\n(.-)\n(.-)\n" }
  end

  it("makes each column as wide as its longest entry", function()
    assert.same({
      "  reader  kernels/dataflow/reader_unary.cpp:1  s.wait()                              needs 1, has 0",
      "  math    math.cpp:1                           a_pipe_with_a_long_name.wait_front()  needs 1 tile, has 0",
    }, rows_with "kernels/dataflow/reader_unary.cpp")
  end)

  it("measures a path by its columns on a terminal, and not by its bytes", function()
    for path, spaces in pairs { ["größe.cpp"] = 3, ["読み手.cpp"] = 4, ["gr\xF6\xDFe.cpp"] = 3 } do
      assert.matches("math.cpp:1" .. (" "):rep(spaces) .. "a_pipe", rows_with(path)[2], 1, true)
    end
  end)
end)
