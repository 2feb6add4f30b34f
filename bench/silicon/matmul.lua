-- Compares the model's matmul with TT-Metalium's published ones, in cycles for a product of tiles.
local tanto = require "tanto"

local matmul = {}

-- The nanoseconds of a 16384^3 matmul on 8x8 cores at 1 GHz, from tech_reports/GEMM_FLOPS in
-- github.com/tenstorrent/tt-metal at a950cbd0. Copyright Tenstorrent AI ULC.
matmul.published = {
  { format = "bfloat16", fidelity = "hifi4", nanoseconds = 1.71243e8 },
  { format = "bfloat16", fidelity = "hifi2", nanoseconds = 1.07906e8 },
  { format = "bfloat8_b", fidelity = "hifi2", nanoseconds = 9.06774e7 },
  { format = "bfloat8_b", fidelity = "lofi", nanoseconds = 5.71668e7 },
  { format = "bfloat4_b", fidelity = "lofi", nanoseconds = 4.62353e7 },
}

local BLOCKS = 32

-- Gives the modelled figure and the published one. The setting `profile` must be on.
function matmul.cycles(case)
  local input = { "input", frame_size = 64, frames = 1 }
  local report = tanto.launch {
    format = case.format,
    pipes = { a = input, b = input, out = { "output", frame_size = 8 } },
    args = { blocks = BLOCKS },
    reader = function(k)
      for _, pipe in ipairs { k.a, k.b } do
        pipe:reserve_back()
        pipe:push_back()
      end
    end,
    math = {
      "bench/silicon/matmul.cpp",
      format = "metal",
      params = { BLOCKS },
      args = {},
      fidelity = case.fidelity,
    },
    writer = function(k)
      for _ = 1, k.blocks do
        k.out:wait_front()
        k.out:pop_front()
      end
    end,
  }
  return report.cycles / (BLOCKS * 16 * 8), case.nanoseconds / ((16384 / 32) ^ 3 / 64)
end

return matmul
