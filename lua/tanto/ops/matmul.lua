-- Matrix products, blocked over rectangles of cores that share their operands by multicast.
-- See kernels/ops/matmul.h.
local broadcast = require "tanto.ops.broadcast"
local common = require "tanto.ops.common"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local op = require "tanto.dsl.op"
local shape = require "tanto.tensor.shape"
local unary = require "tanto.ops.unary"

local LONGEST_BLOCK_SIDE = 4 -- tiles
-- The products of tiles in one block of a sum, by the result's format. Sums in bfloat16 are asked
-- for to see what a 16-bit DST does, so they are one block.
local FINE_SPAN, COARSE_SPAN, WHOLE_SUM = 1, 8, 1 << 31
local SUMS, RESULTS = { "float32", "bfloat16" }, { "float32", "bfloat16", "float16" }

local parts = common.parts

---@param a tanto.Tensor
---@param b tanto.Tensor
---@return integer[]
local function result_dims(a, b)
  local left, right = shape.text(a.dims), shape.text(b.dims)
  if #a.dims < 2 or #b.dims < 2 then
    expect.fail("matmul takes matrices, or stacks of them, not %s and %s", left, right)
  elseif a.dims[#a.dims] ~= b.dims[#b.dims - 1] then
    local columns, rows = a.dims[#a.dims], b.dims[#b.dims - 1]
    expect.fail("%s has %d columns, but %s has %d rows", left, columns, right, rows)
  end
  local dims = broadcast.dims(a.dims, b.dims, 2)
  dims[#dims] = b.dims[#b.dims]
  return shape.check(dims)
end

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
---@param longest integer
---@return integer block
---@return integer team
---@return integer rounds
local function cut_side(tiles, cores, longest)
  local block = math.max(1, math.min(longest, parts(tiles, cores)))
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

---Adds the kernel that feeds one operand, and what it needs.
---@param plan table
---@param name "a"|"b"
---@param x tanto.Tensor
---@param y tanto.Tensor
local function add_operand(plan, name, x, y)
  local args, g, is_b = plan.args, shape.geometry(x.dims), name == "b"
  local is_padded = (is_b and g.height or g.width) % 32 ~= 0
  local last = (is_b and args.team_height or args.team_width) - 1
  local frame_size = args.depth * (is_b and args.block_width or args.block_height)
  plan.pipes[name .. "_tiles"] = { "input", frame_size = frame_size, frames = 2, format = x.format }
  plan.semaphores[name .. "_ready"], plan.semaphores[name .. "_arrived"] = 0, 0
  plan.locals[name .. "_padding"] = is_padded and common.padding(x.format) or nil
  args[name], args[name .. "_height"], args[name .. "_width"] = x, g.height, g.width
  for _, share in ipairs(plan.split) do
    for key, place in pairs { sender_ = 0, first_ = math.min(1, last), last_ = last } do
      share[name .. "_" .. key .. "x"], share[name .. "_" .. key .. "y"] =
        plan.device:worker_core_from_logical_core(
          is_b and share.x or share.x - share.team_column + place,
          is_b and share.y - share.team_row + place or share.y
        )
    end
  end
  plan[is_b and "writer" or "reader"] = {
    common.kernel "matmul_dataflow",
    defines = {
      IN = x.format,
      VALUE = "float",
      IS_B = is_b and 1 or 0,
      PADDED = is_padded and 1 or 0,
      MATRIX = broadcast.matrix(x.dims, y.dims),
    },
  }
end

---The padding along K must be zeroed, which cannot be done within a block format.
---@param x tanto.Tensor
---@param inner integer K
---@param options tanto.OpOptions
---@param scratch tanto.Tensor[]
---@return tanto.Tensor
local function prepare(x, inner, options, scratch)
  local ready = dtypes.of[x.format].block
      and inner % 32 ~= 0
      and unary.typecast(x, "bfloat16", { cores = options.cores })
    or layout.input(x, "tile", options)
  scratch[#scratch + 1] = not rawequal(ready, x) and ready or nil
  return ready
end

local matmul
matmul = op.new(
  function(left, right, options)
    local format =
      common.shared_format(common.floats(left, "matmul"), common.floats(right, "matmul"))
    local dims = result_dims(left, right)
    if options.dtype and options.dtype ~= format then
      format = expect.one_of(options.dtype, "the result's dtype", RESULTS)
    end
    local dst = expect.one_of(options.accumulate or "float32", "accumulate", SUMS)
    local fidelity = common.fidelity(options)
    if layout.wanted(options, "tile") == "row_major" then
      local inner_options =
        { cores = options.cores, dtype = format, accumulate = dst, fidelity = fidelity }
      return layout.deliver(matmul(left, right, inner_options), options)
    end
    local k, scratch = left.dims[#left.dims], {}
    local a, b = prepare(left, k, options, scratch), prepare(right, k, options, scratch)
    local y, g = options.output(dims, format, { layout = "tile" }), shape.geometry(dims)
    common.refuse_overlap(y, a, b)

    local span = dst == "bfloat16" and WHOLE_SUM or format == "float32" and FINE_SPAN or COARSE_SPAN
    local levels = common.levels(parts(parts(k, 32), span))

    -- L1 has two frames of each operand, a block of sums, and two chunks of the result.
    local room = options.device:free_l1_bytes() - common.SPARE_L1_BYTES
    local side = math.max(1, math.min(LONGEST_BLOCK_SIDE, room // ((48 + 32 * levels) << 10)))
    local tile_bytes = math.max(dtypes.of[a.format].tile_bytes, dtypes.of[b.format].tile_bytes)
    local frame_bytes = math.min(2 * common.FRAME_BYTES, room // 8)
    local args = { y = y, down = g.down, across = g.across, inner = parts(k, 32) }
    local width, height = largest_rectangle(options.grid)
    args.block_height, args.team_height, args.rounds_down = cut_side(g.down, height, side)
    args.block_width, args.team_width, args.rounds_across = cut_side(g.across, width, side)
    side = math.max(args.block_height, args.block_width)
    args.depth = math.max(1, math.min(args.inner, frame_bytes // (side * tile_bytes)))
    args.chunk = math.max(
      1,
      math.min(args.block_width, common.slots(dst) * (levels > 0 and 2 or 1) // (1 + levels))
    )
    local chunks = args.block_height * parts(args.block_width, args.chunk)
    local plan = {
      device = options.device,
      split = share_out(options.grid, args, g.matrices * args.rounds_down * args.rounds_across),
      defines = {
        A = a.format,
        B = b.format,
        DST = dst,
        OUT = format,
        SPAN = span,
        LEVELS = levels,
      },
      pipes = {
        partial = {
          "intermed",
          frame_size = args.chunk * (1 + levels),
          frames = chunks,
          format = dst,
        },
        output = { "output", frame_size = args.chunk, frames = 2, format = format },
      },
      locals = {},
      semaphores = {},
      args = args,
      math = { common.kernel "matmul", full_sync = levels > 0, fidelity = fidelity },
      scratch = scratch,
    }
    common.add_edges(plan)
    add_operand(plan, "a", a, y)
    add_operand(plan, "b", b, y)
    return plan
  end,
  { name = "matmul", options = { "dtype", "accumulate", "fidelity" }, upload = { layout = "tile" } }
)

return matmul
