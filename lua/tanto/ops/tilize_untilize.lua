-- Rows to tiles and back, on many cores. A block is 32 rows, and goes in chunks of columns.
local core = require "tanto.core"
local cores = require "tanto.cores"
local device = require "tanto.device"
local expect = require "tanto.expect"
local split = require "tanto.split"
local tensor = require "tanto.tensor"

local MIN_BLOCKS_FOR_MANY_CORES = 4
local FRAMES = 5 -- two of rows, one of tiles, two of output
local MAX_CACHED = 32

---@param dev tanto.Device
---@param wanted any a number of cores, a grid, or nil
---@param blocks integer
---@return tanto.Cores
local function choose_grid(dev, wanted, blocks)
  if wanted ~= nil and type(wanted) ~= "number" then
    return cores.of(wanted)
  end
  local all = cores.of(("%dx%d"):format(dev:worker_grid_size()))
  wanted = wanted or blocks < MIN_BLOCKS_FOR_MANY_CORES and 1 or #all
  return all:slice(1, expect.integer(wanted, "cores", 1, #all))
end

---Equal chunks that fit L1, each of whose rows starts at the DRAM read alignment.
---@param dev tanto.Device
---@param columns integer
---@param element_bytes integer
---@return integer # in tiles
local function chunk_width(dev, columns, element_bytes)
  local unit = math.max(1, dev:dram_alignment() // (32 * element_bytes))
  local units = math.max(1, (columns + 32 * unit - 1) // (32 * unit))
  local most = math.max(1, dev:free_l1_bytes() // (FRAMES * 1024 * element_bytes * unit))
  local chunks = (units + most - 1) // most
  return (units + chunks - 1) // chunks * unit
end

---@param dev tanto.Device
---@param plan { format: string, blocks: integer, width: integer, chunks: integer, cores: any }
local function build(dev, plan)
  local work = split.blocks(choose_grid(dev, plan.cores, plan.blocks), plan.blocks)
  local program = core.Program(dev)
  local grid = core.Grid(program, work.all)
  local frames = work.per_core * plan.chunks > 1 and 2 or 1
  local function pipe(kind, count)
    return core.Pipe(program, grid, kind, plan.format, count * plan.width, plan.width)
  end
  local function kernel(kind)
    local path = "tanto:tilize_untilize/" .. kind .. ".cpp"
    return core.Kernel(program, grid, kind, "tanto", path, { plan.width }, { T = plan.format })
  end
  return {
    device = dev,
    program = program,
    shares = work.shares,
    rows = pipe("input", frames),
    tiles = pipe("intermed", 1),
    out = pipe("output", frames),
    reader = kernel "reader",
    math = kernel "math",
    writer = kernel "writer",
  }
end

local cache, cached = {}, 0

---@param dev tanto.Device
---@param plan table
local function program_for(dev, plan)
  local key =
    table.concat({ plan.format, plan.blocks, plan.width, plan.chunks, tostring(plan.cores) }, " ")
  if not cache[key] or cache[key].device ~= dev then
    if cached == MAX_CACHED then
      cache, cached = {}, 0
    end
    cache[key], cached = build(dev, plan), cached + 1
  end
  return cache[key]
end

---@param x tanto.Tensor
---@param options { cores: any }?
---@return tanto.Tensor
local function tilize_untilize(x, options)
  tensor.check(x, "the input")
  options = expect.options(options, "the options", { "cores" })
  local dev = x.buffer and x.buffer:device() or device.default()
  local upload <close> = (not x.buffer or x.place.layout ~= "row_major") and x:to(dev)
  local g = require("tanto.tensor.shape").geometry(x.dims)
  local height, width =
    g.matrices * g.height,
    chunk_width(dev, g.width, require("tanto.tensor.dtypes").of[x.format].bytes)
  local chunks = (g.width + 32 * width - 1) // (32 * width)
  local wanted = options.cores
  local p = program_for(dev, {
    format = x.format,
    blocks = (height + 31) // 32,
    width = width,
    chunks = chunks,
    cores = (wanted == nil or type(wanted) == "number") and wanted or wanted and cores.of(wanted),
  })

  local y = tensor.allocate(dev, x.dims, x.format, { layout = "row_major", memory = "dram" })
  local source = (upload or x).buffer
  for _, share in ipairs(p.shares) do
    p.reader:set_args(
      share.x,
      share.y,
      { source, p.rows, height, g.width, share.first, share.count }
    )
    p.math:set_args(share.x, share.y, { p.rows, p.tiles, p.out, share.count * chunks })
    p.writer:set_args(
      share.x,
      share.y,
      { y.buffer, p.out, height, g.width, share.first, share.count }
    )
  end
  local queue <close> = core.Queue(dev, 0)
  local ok, outcome = pcall(queue.enqueue_program, queue, p.program)
  p.program:clear_args()
  y.last_report = ok and outcome --[[@as tanto.Report]] or error(outcome, 0)
  return y
end

return tilize_untilize
