-- Plans a matrix product, blocked over rectangles of cores that share their operands by multicast.
-- See kernels/ops/matmul.h.
local broadcast = require "tanto.ops.broadcast"
local common = require "tanto.ops.common"
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local layout = require "tanto.ops.layout"
local memo = require "tanto.util.memo"
local rows = require "tanto.ops.rows"
local shape = require "tanto.tensor.shape"
local split = require "tanto.dsl.split"
local unary = require "tanto.ops.unary"

local LONGEST_BLOCK_SIDE = 4 -- tiles
-- The products of tiles in one block of a sum, by the result's format. Sums in bfloat16 are asked
-- for to see what a 16-bit DST does, so they are one block.
local FINE_SPAN, COARSE_SPAN, WHOLE_SUM = 1, 8, 1 << 31
-- The parameters of matmul_dataflow.cpp that each operand has one of.
-- stylua: ignore
local OWN = {
  "height", "width", "padding", "x_stage", "x_row_size", "x_page_size", "x_unit", "ready", "arrived",
  "sender_x", "sender_y", "first_x", "first_y", "last_x", "last_y",
}

local parts = common.parts
local product = {}

---@class tanto.Product
---@field a tanto.Tensor from `product.operand`
---@field b tanto.Tensor
---@field y tanto.Tensor
---@field a_dims integer[] as a stack of matrices
---@field dims integer[] the result's, likewise
---@field is_transposed boolean? B's rows are the result's columns
---@field bias tanto.Tensor?
---@field accumulate string?

---@param grid tanto.Cores
---@return integer width of its largest rectangle
---@return integer height
local function largest_rectangle(grid)
  local width, height = 1, 1
  for _, range in ipairs(grid.ranges) do
    local w, h = range[3] - range[1] + 1, range[4] - range[2] + 1
    if w * h > width * height then
      width, height = w, h
    end
  end
  return width, height
end

---@param tiles integer along one side of the result
---@param cores integer along that side of the grid
---@param wanted integer the block's side
---@return integer block
---@return integer team
---@return integer rounds
local function cut_side(tiles, cores, wanted)
  local block = math.max(1, math.min(wanted, tiles))
  local team = math.max(1, math.min(cores, parts(tiles, block)))
  return block, team, parts(tiles, block * team)
end

---Fills the grid with teams, and gives each a run of the rounds.
---@param grid tanto.Cores
---@param args table
---@param rounds integer
---@return table[]
local function share_out(grid, args, rounds)
  local corners, shares, width, height = {}, {}, args.team_width, args.team_height
  for _, range in ipairs(grid.ranges) do
    for y = range[2], range[4] - height + 1, height do
      for x = range[1], range[3] - width + 1, width do
        corners[#corners + 1] = { x = x, y = y }
      end
    end
  end
  local each = math.max(1, parts(rounds, #corners))
  for first = 0, rounds - 1, each do
    local corner = corners[first // each + 1]
    for i = 0, width * height - 1 do
      shares[#shares + 1] = {
        x = corner.x + i % width,
        y = corner.y + i // width,
        index = #shares,
        team_column = i % width,
        team_row = i // width,
        first = first,
        count = math.min(each, rounds - first),
      }
    end
  end
  return shares
end

---Tells each core where on the NoC its team's sender and receivers of one operand are.
---@param shares table[]
---@param name "a"|"b"
---@param last integer the place in the team of its last core
---@param device tanto.Device
local function add_team_places(shares, name, last, device)
  local is_b = name == "b"
  for key, place in pairs { _sender_ = 0, _first_ = math.min(1, last), _last_ = last } do
    local x_name, y_name = name .. key .. "x", name .. key .. "y"
    for _, share in ipairs(shares) do
      share[x_name], share[y_name] = device:worker_core_from_logical_core(
        is_b and share.x or share.x - share.team_column + place,
        is_b and share.y - share.team_row + place or share.y
      )
    end
  end
end

local known_splits = memo.new(16)

---Working one out takes as long as all the rest of a launch, so recent ones are kept.
---@param options tanto.OpOptions
---@param args table
---@param rounds integer
---@return tanto.Split
local function split_among_teams(options, args, rounds)
  local device, grid, width, height =
    options.device, options.grid, args.team_width, args.team_height
  local key = table.concat(
    { device:arch(), core.settings().coordinates, width, height, rounds, grid.text },
    " "
  )
  local found = known_splits:get(key)
  if found then
    return found
  end
  local shares = share_out(grid, args, rounds)
  add_team_places(shares, "a", width - 1, device)
  add_team_places(shares, "b", height - 1, device)
  return known_splits:put(key, split.of(shares))
end

---Adds the kernel that feeds one operand, and what it needs.
---@param plan table
---@param name "a"|"b"
---@param x tanto.Tensor
---@param dims integer[]
---@param job tanto.Product
local function add_operand(plan, name, x, dims, job)
  local args, g, is_b, in_rows = plan.args, shape.geometry(dims), name == "b", not rows.is_tiled(x)
  local is_across = not is_b or job.is_transposed
  local is_padded = in_rows or (is_across and g.width or g.height) % 32 ~= 0
  local frame_size = args.depth * (is_b and args.block_width or args.block_height)
  local fed = name .. (in_rows and "_rows" or "_tiles")
  plan.pipes[name .. "_tiles"] =
    { "intermed", frame_size = frame_size, frames = 1, format = x.format }
  plan.pipes[fed] = { "input", frame_size = frame_size, frames = 2, format = x.format }
  plan.semaphores[name .. "_ready"], plan.semaphores[name .. "_arrived"] = 0, 0
  plan.locals[name .. "_padding"] = is_padded and common.padding(x.format) or nil
  plan.defines[name:upper()], plan.defines[name:upper() .. "_ROWS"] = x.format, in_rows and 1 or 0
  args[name], args[name .. "_height"], args[name .. "_width"] = x, g.height, g.width
  if in_rows then
    common.add_runs(plan, name, 32 * 64 * parts(is_across and args.depth or args.block_width, 2))
  end
  local defines = {
    IN = x.format,
    VALUE = "float",
    IS_B = is_b and 1 or 0,
    K_ACROSS = is_across and 1 or 0,
    FROM_ROWS = in_rows and 1 or 0,
    FROM_WINDOWS = 0,
    PADDED = is_padded and 1 or 0,
    MATRIX = broadcast.matrix(dims, job.dims),
    x = name,
    operand = fed,
  }
  for _, own in ipairs(OWN) do
    defines[own] = name .. "_" .. own:gsub("^x_", "")
  end
  plan[is_b and "writer" or "reader"] = { common.kernel "matmul_dataflow", defines = defines }
end

---A narrow operand stays rows. The padding along K must be zeroed, which cannot be done within a
---block format.
---@param x tanto.Tensor
---@param inner integer K
---@param options tanto.OpOptions
---@return tanto.Tensor
function product.operand(x, inner, options)
  if rows.avoids_tiles(x) then
    return layout.input(x, "row_major", options)
  elseif dtypes.of[x.format].block and inner % 32 ~= 0 then
    x = options.temporary(unary.typecast(x, "bfloat16", { cores = options.cores }))
  end
  return layout.input(x, "tile", options)
end

---L1 has up to three frames of each operand, a block of sums, and two chunks of the result.
---@param job tanto.Product
---@param levels integer
---@param dst string
---@param options tanto.OpOptions
---@return table # the arguments that matmul.h names
local function cut(job, levels, dst, options)
  local g, room = shape.geometry(job.dims), options.device:free_l1_bytes() - common.SPARE_L1_BYTES
  local side = math.max(1, math.min(LONGEST_BLOCK_SIDE, room // ((48 + 32 * levels) << 10)))
  local tile_bytes =
    math.max(dtypes.of[job.a.format].tile_bytes, dtypes.of[job.b.format].tile_bytes)
  local has_rows = not (rows.is_tiled(job.a) and rows.is_tiled(job.b))
  local frame_bytes = math.min(2 * common.FRAME_BYTES, room // (has_rows and 10 or 8))
  local args = { down = g.down, across = g.across, inner = parts(job.a_dims[#job.a_dims], 32) }
  local width, height = largest_rectangle(options.grid)
  -- A tall result gets square blocks, and as many teams as fit side by side. Each core must tilize the
  -- rows of A for itself, so for those the blocks are as wide as can be.
  local square = rows.is_tiled(job.a)
      and math.floor(math.sqrt(parts(g.down * g.across, width * height)))
    or side
  args.block_width, args.team_width, args.rounds_across =
    cut_side(g.across, width, math.min(side, math.max(square, parts(g.across, width))))
  local teams = math.max(1, width // args.team_width // math.max(g.matrices, 1))
  args.block_height, args.team_height, args.rounds_down =
    cut_side(g.down, height, math.min(side, parts(g.down, height * teams)))
  side = math.max(args.block_height, args.block_width)
  if
    levels > 0 and args.block_height * args.block_width == LONGEST_BLOCK_SIDE * LONGEST_BLOCK_SIDE
  then
    frame_bytes = frame_bytes * 3 // 4 -- which makes room for the levels of so many sums
  end
  args.depth = math.max(1, math.min(args.inner, frame_bytes // (side * tile_bytes)))
  local slots = common.slots(dst) * (levels > 0 and 2 or 1) // (1 + levels)
  args.chunk = math.max(1, math.min(args.block_width, slots))
  return args
end

---@param job tanto.Product
---@param options tanto.OpOptions
---@return table
function product.plan(job, options)
  local y, g, dst = job.y, shape.geometry(job.dims), job.accumulate or "float32"
  local span = dst == "bfloat16" and WHOLE_SUM or y.format == "float32" and FINE_SPAN or COARSE_SPAN
  local levels = common.levels(parts(parts(job.a_dims[#job.a_dims], 32), span))
  local args, to_rows = cut(job, levels, dst, options), not rows.is_tiled(y)
  local chunks = args.block_height * parts(args.block_width, args.chunk)
  common.refuse_overlap(y, job.a, job.b, job.bias)
  local plan = {
    device = options.device,
    split = split_among_teams(options, args, g.matrices * args.rounds_down * args.rounds_across),
    defines = {
      DST = dst,
      OUT = y.format,
      SPAN = span,
      LEVELS = levels,
      IS_FLOAT = 1,
      TO_ROWS = to_rows and 1 or 0,
      TRANSPOSED = job.is_transposed and "true" or "false",
      HAS_BIAS = job.bias and 1 or 0,
    },
    pipes = {
      partial = {
        "intermed",
        frame_size = args.chunk * (1 + levels),
        frames = chunks,
        format = dst,
      },
      output = { "output", frame_size = args.chunk, frames = 2, format = y.format },
    },
    locals = {},
    semaphores = {},
    args = args,
    math = { common.kernel "matmul", full_sync = levels > 0, fidelity = common.fidelity(options) },
    result = y,
  }
  args.y = to_rows and rows.view(y, job.dims, options) or y
  if to_rows then
    args.y_height, args.y_width = g.height, g.width
    common.add_runs(plan, "y", args.chunk * 1024)
  else
    common.add_edges(plan)
  end
  if job.bias then
    args.bias = layout.input(job.bias, "tile", options)
    plan.defines.BIAS, plan.pipes.zero = args.bias.format, { "intermed", frames = 1, format = dst }
    plan.pipes.bias_tiles = { "input", frame_size = args.block_width, format = args.bias.format }
  end
  add_operand(plan, "a", job.a, job.a_dims, job)
  add_operand(plan, "b", job.b, job.b.dims, job)
  return plan
end

return product
