-- Metal kernels, against an op and against OpenBLAS.
local matmul = require "bench.silicon.matmul"
local measure = require "bench.measure"
local tanto = require "tanto"
local work = require "bench.work"

local x <close> = work.on_device({ 4096, 4096 }, "tile")
local y <close> = tanto.empty_like(x)
measure.ratio {
  name = "Metal exp 4096x4096",
  work = work.through_math("examples/metal/exp.cpp", x, y),
  baseline_name = "ops.exp",
  baseline = function()
    tanto.ops.exp(x, { out = y })
  end,
  target = 1.5,
}

-- As many products as in matmul 1024^3, in blocks of 4 by 2 tiles that are already in L1.
local BLOCKS = 4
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
local sgemm = measure.sgemm(1024)
for _, case in ipairs { { "bfloat16", "hifi4" }, { "bfloat16", "hifi2" }, { "bfloat8_b", "lofi" } } do
  local format, fidelity = table.unpack(case)
  local tiles <close> =
    tanto.rand({ 256, 256 }):to(tanto.default_device(), { dtype = format, layout = "tile" })
  local launch = matmul.launch(format, fidelity, BLOCKS)
  launch.grid, launch.args.x = "8x8", tiles
  launch.reader = { source = READER, defines = { T = format } }
  launch.writer = { source = WRITER, defines = { T = format } }
  local products = tanto.build(launch)
  measure.ratio {
    name = ("matmul_block, %s at %s"):format(format, fidelity),
    work = function()
      products:run { x = tiles }
    end,
    baseline_name = measure.SGEMM_NAME,
    baseline = sgemm,
    target = 1.25,
  }
end
