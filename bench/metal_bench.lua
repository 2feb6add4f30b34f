local baselines = require "baselines"
local measure = require "bench.measure"
local tanto = require "tanto"

local x <close> = tanto.rand({ 4096, 4096 }):to(tanto.default_device(), { layout = "tile" })
local y <close> = tanto.empty_like(x)

local function kernel(name, params, args)
  return { "examples/metal/" .. name .. ".cpp", format = "metal", params = params, args = args }
end

local program = tanto.build {
  split = tanto.split_work("8x8", 128 * 128),
  args = { x = x, y = y },
  pipes = { tiles = { "input" }, results = { "output" } },
  reader = kernel("reader", { "tiles", x:accessor_args() }, { "x", "first", "count" }),
  math = kernel("exp", { "tiles", "results" }, { "count" }),
  writer = kernel("writer", { "results", y:accessor_args() }, { "y", "first", "count" }),
}

measure.ratio {
  name = "Metal exp 4096x4096",
  work = function()
    program:run { x = x, y = y }
  end,
  baseline_name = "ops.exp",
  baseline = function()
    tanto.ops.exp(x, { out = y })
  end,
  target = 1.5,
}

-- As many products as in matmul 1024^3, in blocks of 4 by 2 tiles that are already in L1.
local BLOCKS, INPUT = 4, { "input", frame_size = 64, frames = 1 }
local READER = [[
  void kernel(global<T> x, pipe<T> a, pipe<T> b) {
    a.reserve_back(); b.reserve_back();
    a.read(0, x, 0, 64 * 1024); b.read(0, x, 0, 64 * 1024);
    read_barrier();
    a.push_back(); b.push_back();
  }]]
local WRITER = [[
  void kernel(pipe<T> out, uint32 blocks) {
    for (uint32 i = 0; i < blocks; i++) { out.wait_front(); out.pop_front(); }
  }]]
local a, b, c = baselines.buffer(4 << 20), baselines.buffer(4 << 20), baselines.buffer(4 << 20)
for _, case in ipairs { { "bfloat16", "hifi4" }, { "bfloat16", "hifi2" }, { "bfloat8_b", "lofi" } } do
  local format, fidelity = table.unpack(case)
  local tiles <close> =
    tanto.rand({ 256, 256 }):to(tanto.default_device(), { dtype = format, layout = "tile" })
  local products = tanto.build {
    grid = "8x8",
    format = format,
    pipes = { a = INPUT, b = INPUT, out = { "output", frame_size = 8 } },
    args = { x = tiles, blocks = BLOCKS },
    reader = { source = READER, defines = { T = format } },
    math = {
      "bench/silicon/matmul.cpp",
      format = "metal",
      params = { BLOCKS },
      args = {},
      fidelity = fidelity,
    },
    writer = { source = WRITER, defines = { T = format } },
  }
  measure.ratio {
    name = ("matmul_block, %s at %s"):format(format, fidelity),
    work = function()
      products:run { x = tiles }
    end,
    baseline_name = "OpenBLAS " .. baselines.blas_kernel(),
    baseline = function()
      baselines.sgemm(c, a, b, 1024, 2)
    end,
    target = 1.25,
  }
end
