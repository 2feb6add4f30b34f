-- What a matmul's fidelity and format cost in accuracy, and gain in modelled time, under silicon
-- numerics. Given a folder, it also writes fidelity.csv and fidelity.svg there.
--   tanto-lua examples/fidelity.lua [FOLDER]
local tanto = require "tanto"

local TILES, ROWS, COLUMNS = 8, 2, 2 -- of a matrix's side, and of the block that DST holds
local SIDE = 32 * TILES

-- matmul_block unpacks each tile once for a whole block, so that the FPU can set the pace.
local function multiply(k)
  local llk, n, rows, columns = k.llk, k.n, k.rows, k.columns
  llk.mm_block_init(k.a, k.b, k.c, 0, columns, rows, n)
  llk.cb_wait_front(k.a, n * n)
  llk.cb_wait_front(k.b, n * n)
  llk.cb_reserve_back(k.c, n * n)
  for top = 0, n - 1, rows do
    for left = 0, n - 1, columns do
      llk.tile_regs_acquire()
      for inner = 0, n - 1 do
        llk.matmul_block(k.a, k.b, top * n + inner, inner * n + left, 0, columns, rows, n)
      end
      llk.tile_regs_commit()
      llk.tile_regs_wait()
      for slot = 0, rows * columns - 1 do
        llk.pack_tile_at(slot, k.c, (top + slot // columns) * n + left + slot % columns)
      end
      llk.tile_regs_release()
    end
  end
  llk.cb_push_back(k.c, n * n)
end

-- The matrices lie in the core's own L1, so that no transfer hides the engines' time.
local IN_L1 = { layout = "tile", shard = { strategy = "height", grid = "1x1" } }

local function on_core(x, dtype)
  return tanto.ops.typecast(x, dtype, IN_L1)
end

local function norm(x)
  return math.sqrt(tanto.ops.sum(x * x):get())
end

local a = tanto.randn({ SIDE, SIDE }, { dtype = "float32", seed = 1 })
local b = tanto.randn({ SIDE, SIDE }, { dtype = "float32", seed = 2 })

tanto.configure { numerics = "ieee", profile = true }
local exact = tanto.ops.matmul(a, b)

local results = tanto.sweep({
  format = { "bfloat16", "bfloat8_b", "bfloat4_b" },
  fidelity = { "lofi", "hifi2", "hifi3", "hifi4" },
}, function(point)
  local left <close> = on_core(a, point.format)
  local right <close> = on_core(b, point.format)
  local product <close> = on_core(tanto.zeros { SIDE, SIDE }, "float32")
  tanto.configure { numerics = "silicon" }
  local report = tanto.launch {
    pipes = {
      a = { "input", over = left },
      b = { "input", over = right },
      c = { "output", over = product },
    },
    reader = function(k)
      k.llk.cb_push_back(k.a, k.n * k.n)
      k.llk.cb_push_back(k.b, k.n * k.n)
    end,
    args = { n = TILES, rows = ROWS, columns = COLUMNS },
    math = { multiply, fidelity = point.fidelity, fp32_dst = true },
  }
  tanto.configure { numerics = "ieee" }
  return {
    modelled_cycles = report.cycles,
    error_percent = 100 * norm(product - exact) / norm(exact),
  }
end)

print "The cycles are modelled. The error is against the float32 product of the unrounded matrices."
print(results)
if arg[1] then
  results:save(arg[1] .. "/fidelity.csv")
  results:save(arg[1] .. "/fidelity.svg", {
    x = "modelled_cycles",
    y = "error_percent",
    along = "fidelity",
    log_y = true,
    title = "A 256x256 matmul on one core, from LoFi to HiFi4",
  })
end
