-- The ops that put elements in other places, and change none.
local axes = require "tanto.ops.axes"
local boxes = require "tanto.ops.boxes"
local common = require "tanto.ops.common"
local create = require "tanto.tensor.create"
local elements = require "tanto.tensor.elements"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local move = require "tanto.ops.move"
local op = require "tanto.dsl.op"
local rows = require "tanto.ops.rows"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"
local unary = require "tanto.ops.unary"

local AT_START = { from = 0, to = 0 }

local arrange = {}

---@param x tanto.Tensor
---@param dims integer[]
---@param options tanto.OpOptions
---@return tanto.Tensor # for the result, in rows
local function output_for(x, dims, options)
  return layout.output(dims, common.plain(x.format), "row_major", options)
end

---@param value any from 1, or from -1 at the end
---@param what string
---@param least integer
---@param size integer of the dimension
---@param slack integer how far the index may lie outside, as an empty slice's does
---@return integer # from 1
local function index_of(value, what, least, size, slack)
  local whole = math.type(value) and math.tointeger(value)
  local index = whole and (whole < 0 and size + 1 + whole or whole)
  if not index or index < least + math.min(slack, 0) or index > size + math.max(slack, 0) then
    expect.refuse(value, what, ("from %d to %d, or count from -1 at the end"):format(least, size))
  end
  return index --[[@as integer]]
end

arrange.slice = op.new(function(x, dim, first, last, options)
  dim = common.dimension(tensor.check(x, "the input"), dim)
  local sizes, size = x:shape(), x.dims[dim]
  first = index_of(first, "the first index", 1, size, 1)
  sizes[dim] = index_of(last, "the last index", first, size, -1) - first + 1
  local part = { first = { [dim] = first - 1 }, sizes = sizes, strides = axes.strides(sizes) }
  return layout.deliver(move.part(x, output_for(x, sizes, options), part, options), options)
end, { name = "slice", upload = false })

---@param dims integer[] of a result
---@return boolean # whether writing a part of each of its rows would take a transfer for very little
local function has_many_short_rows(dims)
  return #dims > 1 and dims[#dims] <= 8 and dims[#dims - 1] >= 32 and rows.is_narrow(dims)
end

---@param x tanto.Tensor
---@param options tanto.OpOptions
---@return tanto.Tensor # with its last two dimensions swapped, until the op ends
local function turned(x, options)
  return options.temporary(
    arrange.permute(x, axes.last_two_swapped(#x.dims), { cores = options.cores })
  )
end

---@param y tanto.Tensor which is released
---@param options tanto.OpOptions
---@return tanto.Tensor
local function turned_back(y, options)
  local order = axes.last_two_swapped(#y.dims)
  return arrange.permute(options.temporary(y), order, common.handed_on(options))
end

arrange.concat = op.new(function(list, options)
  for i = 1, math.max(1, #expect.list(list, "the tensors to join")) do
    tensor.check(list[i], ("item %d of the list"):format(i))
  end
  local format, dim = common.shared_format(list), common.dimension(list[1], options.dim or 1)
  local dims, length = list[1]:shape(), 0
  for _, x in ipairs(list) do
    dims[dim] = x.dims[dim] or 0
    if dims ~= x:shape() then
      local text = "%s and %s cannot be joined: only dimension %d may differ"
      expect.fail(text, shape.text(list[1].dims), shape.text(x.dims), dim)
    end
    length = length + dims[dim]
  end
  dims[dim] = length
  if dim == #dims and has_many_short_rows(dims) then
    local columns = {}
    for i, x in ipairs(list) do
      columns[i] = turned(x, options)
    end
    return turned_back(arrange.concat(columns, { dim = -2, cores = options.cores }), options)
  end
  local y, strides, start = layout.output(dims, format, "row_major", options), axes.strides(dims), 0
  common.refuse_overlap(y, table.unpack(list))
  for _, x in ipairs(list) do
    local part = { sizes = x.dims, strides = strides, start = start }
    move.part(unary.widened(x, format, options), y, part, options)
    start = start + x.dims[dim] * strides[dim]
  end
  return layout.deliver(y, options)
end, { name = "concat", options = { "dim" }, upload = false })

---@param x tanto.Tensor
---@param widths any
---@return integer[] before
---@return integer[] dims of the result
local function read_widths(x, widths)
  local before, dims = {}, {}
  if #expect.list(widths, "the widths") ~= #x.dims then
    local text = "%s needs { before, after } for each of its %d dimensions, not for %d"
    expect.fail(text, tensor.text(x), #x.dims, #widths)
  end
  for i, pair in ipairs(widths) do
    local what = "the widths of dimension " .. i
    if type(pair) ~= "table" or #expect.list(pair, what) ~= 2 then
      expect.refuse(pair, what, "{ before, after }")
    end
    before[i] = expect.integer(pair[1], "the first of " .. what, 0)
    dims[i] = before[i] + x.dims[i] + expect.integer(pair[2], "the second of " .. what, 0)
  end
  return before, dims
end

arrange.pad = op.new(function(x, widths, options)
  local before, dims = read_widths(tensor.check(x, "the input"), widths)
  if dims[#dims] ~= x.dims[#dims] and has_many_short_rows(dims) then
    local swapped, inner =
      { table.unpack(widths) }, { value = options.value, cores = options.cores }
    swapped[#dims - 1], swapped[#dims] = widths[#dims], widths[#dims - 1]
    return turned_back(arrange.pad(turned(x, options), swapped, inner), options)
  end
  local y, strides, start = output_for(x, dims, options), axes.strides(dims), 0
  local value = create.full({}, expect.number(options.value or 0, "value"), { dtype = y.format })
  common.refuse_overlap(y, x)
  for i, stride in ipairs(strides) do
    start = start + before[i] * stride
  end
  if y:size() > x:size() then -- one pass over it all is quicker than one down each thin border
    local all = { { size = y:size(), from = 0, to = 1 } }
    boxes.move(layout.input(value, "row_major", options), y, all, AT_START, options)
  end
  move.part(x, y, { sizes = x.dims, strides = strides, start = start }, options)
  return layout.deliver(y, options)
end, { name = "pad", options = { "value" }, upload = false })

arrange.permute = op.new(function(x, order, options)
  local rank, dims, places, strides = #tensor.check(x, "the input").dims, {}, {}, {}
  if #expect.list(order, "the order") ~= rank then
    expect.fail("%s has %d dimensions, but the order has %d", tensor.text(x), rank, #order)
  end
  for i = 1, rank do
    local dim = common.dimension(x, order[i], ("item %d of the order"):format(i))
    if places[dim] then
      expect.fail("the order has dimension %d twice", dim)
    end
    dims[i], places[dim] = x.dims[dim], i
  end
  local own = axes.strides(dims)
  for dim = 1, rank do
    strides[dim] = own[places[dim]]
  end
  local part = { sizes = x.dims, strides = strides }
  return layout.deliver(move.part(x, output_for(x, dims, options), part, options), options)
end, { name = "permute", upload = false })

arrange.reshape = op.new(function(x, given, options)
  local dims = elements.reshaped(tensor.check(x, "the input"), given)
  local own, format = x.place or { layout = "row_major" }, common.plain(x.format)
  local place = { layout = layout.wanted(options, own.layout), memory = own.memory }
  if place.layout == "tile" then
    local y, view = options.output(dims, format, place), layout.input(x, "row_major", options)
    common.refuse_overlap(y, view)
    return layout.tilize(rows.view(view, dims, options), { cores = options.cores, out = y })
  end
  local has_row_pages = x.buffer and not x.is_packed
  local y = has_row_pages and options.output(dims, format, place) or output_for(x, dims, options)
  return move.all(x, y, options)
end, { name = "reshape", upload = false })

arrange.broadcast_to = op.new(function(x, given, options)
  local dims = shape.check(given)
  local own, added = tensor.check(x, "the input").dims, #dims - #x.dims
  local strides, from = axes.strides(own), {}
  for i = math.min(1, added + 1), #dims do
    local size = own[i - added] or 1
    if i < 1 or size ~= 1 and size ~= dims[i] then
      expect.fail("%s does not broadcast to %s", shape.text(own), shape.text(dims))
    end
    from[i] = size == 1 and 0 or strides[i - added]
  end
  local y, box = output_for(x, dims, options), axes.of(dims, from, axes.strides(dims))
  local source = rows.is_tiled(x) and move.seamless(x, options)
    or layout.input(x, "row_major", options)
  boxes.move(source, y, box, AT_START, options)
  return layout.deliver(y, options)
end, { name = "broadcast_to", upload = false })

return arrange
