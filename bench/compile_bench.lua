-- Whether the Tanto compiler's time is linear in a kernel's length.
local compiler = require "tanto.compiler"
local measure = require "bench.measure"

local function compiling(statements)
  local lines = { "void kernel(pipe<float> p, uint32 n) {" }
  for i = 1, statements do
    lines[i + 1] = ("{ const uint32 v = n * %d; if (v > 9) p.set_frame(n += v); }"):format(i)
  end
  local request = {
    path = "bench.cpp",
    source = table.concat(lines, "\n") .. "}",
    kind = "reader",
    params = {},
    defines = {},
    include_folders = {},
    read = function() end,
  }
  return function()
    assert(compiler.compile(request))
  end
end

measure.ratio {
  name = "compile 2000 lines",
  work = compiling(2000),
  baseline_name = "compile 250 lines",
  baseline = compiling(250),
  target = 12,
  repeats = 5,
}
