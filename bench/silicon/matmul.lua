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

-- Gives a launch of matmul.cpp for so many blocks, without its reader and its writer. The reader
-- must push one frame to each of the pipes `a` and `b`, and the writer pop `blocks` from `out`.
function matmul.launch(format, fidelity, blocks)
  local input = { "input", frame_size = 64, frames = 1 }
  return {
    format = format,
    pipes = { a = input, b = input, out = { "output", frame_size = 8 } },
    args = { blocks = blocks },
    math = {
      "bench/silicon/matmul.cpp",
      format = "metal",
      params = { blocks },
      args = {},
      fidelity = fidelity,
    },
  }
end

local BLOCKS, PRODUCTS_IN_A_BLOCK = 32, 16 * 4 * 2

-- Gives the modelled figure and the published one. The setting `profile` must be on.
function matmul.cycles(case)
  local launch = matmul.launch(case.format, case.fidelity, BLOCKS)
  function launch.reader(k)
    for _, pipe in ipairs { k.a, k.b } do
      pipe:reserve_back()
      pipe:push_back()
    end
  end
  function launch.writer(k)
    for _ = 1, k.blocks do
      k.out:wait_front()
      k.out:pop_front()
    end
  end
  local modelled = tanto.launch(launch).cycles / (BLOCKS * PRODUCTS_IN_A_BLOCK)
  return modelled, case.nanoseconds / ((16384 / 32) ^ 3 / 64)
end

return matmul
