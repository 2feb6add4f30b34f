-- Each mistake gives its code and its place, and leaves the device usable.
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

local function assert_at(failure, file, line)
  assert.same({ file, line }, { failure.file, failure.line })
  assert.matches(("%s:%d"):format(file, line), tostring(failure), 1, true)
end

describe("a mistake", function()
  after_each(function()
    local x = tanto.rand { 128, 64 }
    assert.is_true(tanto.ops.tilize_untilize(x):equal(x))
  end)

  it("of a missing push is a deadlock that names the frame", function()
    local rig = support.rig "8x8"
    local rows = rig.pipe("input", "bfloat16", 4, 4)
    rig.kernel("reader", "void kernel(pipe<bfloat16> rows) {\n  rows.reserve_back();\n}", { rows })
    rig.kernel("math", "void kernel(pipe<bfloat16> rows) {\n\n  rows.wait_front();\n}", { rows })
    local failure = fails(
      "deadlock",
      rig.run,
      "1 kernel on core (0,0) waits for ever (and the same on 63 more cores)",
      "needs 4 tiles, has 0",
      "the reader, which fills 'rows', returned at reader.cpp:3 with a frame reserved at line 2"
    )
    assert_at(failure, "math.cpp", 3)
    assert.same({ "math", 0, 0 }, { failure.kernel, failure.core.x, failure.core.y })
    assert.equal("<" .. failure.message, "<" .. failure)
  end)

  local READ = [[
void kernel(global<uint32> x, pipe<uint32> p, uint32 to, uint32 from, uint32 count) {
  p.reserve_back();
  p.read(to, x, from, count);
  p.push_back();
}]]
  for name, case in pairs {
    ["reading past a global"] = { "out_of_bounds", 3, "'x', which has 2048", 0, 1032, 1024 },
    ["reading past a frame"] = { "out_of_bounds", 3, "write frame of 'p'", 8, 0, 1024 },
    ["an offset that wraps"] = { "out_of_bounds", 3, "'x'", 0, 0xFFFFFFF8, 16 },
    ["unequal alignment"] = { "misaligned", 3, "modulo 32", 0, 4, 16 },
    ["pushing before the barrier"] = { "missing_barrier", 4, "from line 3", 0, 0, 1024 },
  } do
    it("of " .. name .. " is " .. case[1], function()
      local rig = support.rig "2-3,1"
      rig.kernel(
        "reader",
        READ,
        { rig.global("uint32", 1500), rig.pipe("input", "uint32", 2), table.unpack(case, 4) }
      )
      local failure = fails(case[1], rig.run, case[3], "core (2,1)")
      assert_at(failure, "reader.cpp", case[2])
    end)
  end

  it("of an endless loop on every core meets the step limit", function()
    support.with_settings({ step_limit = 1e6 }, { step_limit = 1e9 }, function()
      local rig = support.rig "8x8"
      rig.kernel("writer", "void kernel(uint32 n) {\n  while (n != 1) n += 2;\n}", { 0 })
      assert_at(fails("step_limit", rig.run, "1000000 instructions"), "writer.cpp", 2)
    end)
  end)

  it("in the arguments names the parameter", function()
    local rig = support.rig()
    local kernel = rig.kernel("reader", "\nvoid kernel(global<uint32> x, uint8 n) {}")
    local x = rig.global("uint32", 1)
    for text, args in pairs {
      ["takes 2 arguments, but got 1: it lacks 'n'"] = { x },
      ["takes 2 arguments, but got 3"] = { x, 1, 2 },
      ["'x' is a global<uint32>, but got an integer"] = { 1, 1 },
      ["but got a global of int32"] = { rig.global("int32", 1), 1 },
      ["but got a pipe"] = { rig.pipe("input", "uint32"), 1 },
      ["cannot hold 256"] = { x, 256 },
      ["tanto.float_bits"] = { x, 0.5 },
      ["no parameter 'm'"] = { x = x, m = 1 },
    } do
      assert_at(
        fails("bad_argument", function()
          kernel:set_args(rig.grid, args)
        end, text),
        "reader.cpp",
        2
      )
    end
    fails("bad_argument", function()
      kernel:set_args(1, 0, { x, 1 })
    end, "not in its grid")
  end)

  it("of a core without arguments names the core", function()
    local rig = support.rig "0-2,0"
    rig.kernel("reader", "void kernel(uint32 n) {}"):set_args(0, 0, 1, 0, { 1 })
    assert_at(fails("bad_argument", rig.run, "no arguments on core (2,0)"), "reader.cpp", 1)
  end)

  it("of pipes beyond L1 lists what takes the space", function()
    local rig = support.rig()
    local _ <close> = tanto.Local(rig.device, "uint8", 4096)
    tanto.Local(rig.program, rig.grid, "uint32", 256)
    rig.kernel("math", "void kernel(pipe<float> big) {}", { rig.pipe("input", "float32", 200) })
    rig.pipe("output", "bfloat16", 400)
    fails(
      "l1_overflow",
      rig.run,
      "819200 bytes  input pipe 'big'",
      "819200 bytes  output pipe",
      "1024 bytes  local of 256 uint32",
      "4096 bytes  persistent local"
    )
    fails("l1_overflow", function()
      rig.pipe("input", "float32", 400)
    end, "1638400 bytes")
  end)

  it("of syntax shows the line and a caret", function()
    local failure = fails("compile", function()
      support.rig().kernel("reader", "void kernel() {\n  uint32 n = (1 + ;\n}")
    end, "reader.cpp:2:19:", "  uint32 n = (1 + ;\n" .. (" "):rep(20) .. "^")
    assert_at(failure, "reader.cpp", 2)
  end)
end)
