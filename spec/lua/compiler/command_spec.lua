-- The commands `tanto-lua compile` and `tanto-lua translate`.
local support = require "spec.support"

describe("tanto-lua compile", function()
  it("prints signatures, and takes defines, params and folders", function()
    local folder <close> = support.folder()
    folder:write(
      "include/n.h",
      "param<uint32> a, b; param<float> c; static_assert(a == 4 && b == 5 && c == 1.5 && ON);"
    )
    local first =
      folder:write("a.cpp", '#include "n.h"\nvoid kernel(pipe<T> p, int64 n) { math<T> m; }')
    local second = folder:write("b_writer.cpp", '#include "n.h"\nvoid kernel(global<T> g) {}')
    local text, status = support.run {
      support.program,
      "compile",
      first,
      second,
      "-DT=bfloat16",
      "-D",
      "ON",
      "-P1=5",
      "-P0=4",
      "-P",
      "c=1.5",
      "-I",
      folder.path .. "/include",
    }
    local expected =
      "%s: math kernel(pipe<bfloat16> p, int64 n)\n%s: writer kernel(global<bfloat16> g)\n"
    assert.same({ expected:format(first, second), 0 }, { text, status })
  end)

  it("exits with 1 after an error, having tried every file", function()
    local folder <close> = support.folder()
    local bad, good =
      folder:write("bad.cpp", "void kernel() { read_barrier(); }"),
      folder:write("good.cpp", "void kernel() {}")
    local text, status = support.run {
      support.program,
      "compile",
      "--kind",
      "math",
      bad,
      folder.path .. "/none.cpp",
      good,
    }
    assert.equal(1, status)
    assert.matches(bad .. ":1:17: a math kernel cannot call read_barrier", text, 1, true)
    assert.matches("none.cpp", text, 1, true)
    assert.matches(good .. ": math kernel()", text, 1, true)
    for flag, message in pairs {
      ["-Pn=x"] = "must be a number of 32 bits",
      ["-P1=2"] = "but not param 0",
    } do
      text, status = support.run { support.program, "compile", flag, good }
      assert.equal(1, status)
      assert.matches(message, text, 1, true)
    end
  end)
end)

describe("tanto-lua translate", function()
  it("starts with the arguments that the host must pass", function()
    local folder <close> = support.folder()
    local path =
      folder:write("k.cpp", "void kernel(global<T> a, global<T> b, semaphore s, int64 n) {}")
    local text, status =
      support.run { support.program, "translate", path, "-DT=uint8", "--accessor", "b" }
    assert.equal(0, status)
    local expected = [[
// Runtime arguments:
//    0  global<uint8> a: its address
//    1  global<uint8> a: its page size, in bytes
//    2  global<uint8> b: its address
//    3  global<uint8> b: its page size, in bytes
//    4  global<uint8> b: its width if row-major and sharded, else 0
//    5  semaphore s: its id
//    6  int64 n: its low word
//    7  int64 n: its high word
// Compile arguments: the TensorAccessorArgs (accessor_args()) of b.
// Must be interleaved in DRAM: a.
]]
    assert.matches(expected, text, 1, true)
    text, status =
      support.run { support.program, "translate", path, "-DT=uint8", "--accessor", "c" }
    assert.equal(1, status)
    assert.matches("the kernel has no global 'c'", text, 1, true)
  end)
end)
