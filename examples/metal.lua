-- Three TT-Metalium kernels compute exp(x). They need `make setup-metal`.
local tanto = require "tanto"

local x = tanto.rand({ 512, 512 }, { seed = 1 }):to(tanto.default_device(), { layout = "tile" })
local y = tanto.empty_like(x)

local report = tanto.launch {
  split = tanto.split_work("8x8", 16 * 16),
  args = { x = x, y = y },
  pipes = { tiles = { "input" }, results = { "output" } },
  reader = {
    "metal/reader.cpp",
    format = "metal",
    params = { "tiles", x:accessor_args() },
    args = { "x", "first", "count" },
  },
  math = { "metal/exp.cpp", format = "metal", params = { "tiles", "results" }, args = { "count" } },
  writer = {
    "metal/writer.cpp",
    format = "metal",
    params = { "results", y:accessor_args() },
    args = { "y", "first", "count" },
  },
}

assert(y:equal(tanto.ops.exp(x)))
print(report)
