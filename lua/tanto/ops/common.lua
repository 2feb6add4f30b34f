-- What all the ops' plans need: kernels, formats, and the sizes of frames.
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local launch = require "tanto.dsl.launch"
local op = require "tanto.dsl.op"
local placement = require "tanto.tensor.placement"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local FAN = 8 -- as in blocks.h
local FIDELITIES = require("tanto.tables").fidelities

local common = {
  -- Larger frames would fit L1, but then a core's data would fall out of the host's cache.
  FRAME_BYTES = 64 << 10,
  -- For a plan's locals, and for rounding.
  SPARE_L1_BYTES = 8 << 10,
}

---@param name string
---@return string
function common.kernel(name)
  return "tanto:ops/" .. name .. ".cpp"
end

---A math kernel that only moves elements, and so keeps every bit under silicon numerics too.
---@param name string
---@param defines table?
---@return table
function common.mover(name, defines)
  return { common.kernel(name), defines = defines, ieee = true }
end

---@param count integer
---@param size integer
---@return integer # how many parts of that size cover it
function common.parts(count, size)
  return (count + size - 1) // size
end

---@param format string
---@return string # the format of what is computed from it
function common.plain(format)
  return dtypes.of[format].block and "bfloat16" or format
end

---@param format string
---@return integer # the tiles that DST holds for a `math` of that format
function common.slots(format)
  return dtypes.of[format].wide and 4 or 8
end

---@param x any
---@param what string? if it is not the input
---@return tanto.Tensor
function common.floats(x, what)
  what = what or "the input"
  if not dtypes.of[tensor.check(x, what).format].float then
    expect.fail("%s must hold floats, not %s: typecast it first", what, x.format)
  end
  return x
end

---@param value any an option, or nil
---@param size integer
---@param option string
function common.check_vector(value, size, option)
  local dims = value ~= nil and common.floats(value, "the " .. option).dims
  if dims and (#dims ~= 1 or dims[1] ~= size) then
    expect.fail("the %s must be a vector of %d, but it is %s", option, size, tensor.text(value))
  end
end

---@param x tanto.Tensor
---@param dim any from 1, or from -1 at the end
---@param what string? if it is not the option `dim`
---@return integer # from 1
function common.dimension(x, dim, what)
  local rank, whole = #x.dims, math.type(dim) and math.tointeger(dim)
  if not whole or whole == 0 or whole > rank or whole < -rank then
    local wanted = ("one of the %d dimensions of %s, from 1 or from -1"):format(
      rank,
      tensor.text(x)
    )
    expect.refuse(dim, what or "dim", wanted)
  end
  return whole < 0 and rank + 1 + whole or whole --[[@as integer]]
end

---Floats that differ give float32, but a block format goes with any. Integers must be alike.
---@param operands tanto.Tensor[]
---@return string # the result's
function common.shared_format(operands)
  local first, format = operands[1], nil
  for _, x in ipairs(operands) do
    local row = dtypes.of[x.format]
    if x.format ~= first.format and not (row.float and dtypes.of[first.format].float) then
      expect.fail(
        "the formats of %s and %s differ: typecast one",
        tensor.text(first),
        tensor.text(x)
      )
    elseif not row.block then
      format = (format or x.format) == x.format and x.format or "float32"
    end
  end
  return format or "bfloat16"
end

---@param format string
---@return number # its least value
---@return number # its greatest
function common.range(format)
  local row = dtypes.of[format]
  if row.float then
    return -math.huge, math.huge
  end
  local least = row.signed and -(1 << row.bits - 1) or 0
  return least, least + (1 << row.bits) - 1
end

---@param values tanto.Storage
---@param format string theirs
---@param count integer
---@param limit integer
---@return integer # how many are greater than that in magnitude
---@return integer offset of the greatest
function common.count_above(values, format, count, limit)
  local row = dtypes.of[format]
  local zeros = core.storage.new(count * row.bytes)
  return core.storage.differences(values, row.type, zeros, row.type, 0, limit)
end

---@return boolean
function common.is_silicon()
  return core.settings().numerics == "silicon"
end

---@param options tanto.OpOptions
---@return string? # the option `fidelity`, if it asks for less than whole products
function common.fidelity(options)
  local name = expect.one_of(options.fidelity or "hifi4", "fidelity", FIDELITIES)
  return name ~= "hifi4" and name or nil
end

---The options for an op that makes another's result.
---@param options tanto.OpOptions
---@return table
function common.handed_on(options)
  local given = {}
  for _, name in ipairs(op.COMMON_OPTIONS) do
    given[name] = options[name]
  end
  return given
end

---Launches a plan now, for an op that has more to do.
---@param plan table
---@return tanto.Tensor # its result, or else its argument `y`, with the report
function common.run(plan)
  local y = plan.result or plan.args.y
  y.last_report = launch.launch(plan)
  return y
end

---For an op whose cores read what others write.
---@param y tanto.Tensor
---@param ... tanto.Tensor its inputs
function common.refuse_overlap(y, ...)
  for _, x in ipairs { ... } do
    if x.buffer == y.buffer then
      expect.fail "this op cannot write over its input: give it another out"
    end
  end
end

---Adds what read_run.h or write_run.h needs to reach a row-major tensor.
---@param plan table
---@param name string of an argument: `y` is written, and any other is read
---@param longest integer the elements of a run
function common.add_runs(plan, name, longest)
  local t = plan.args[name]
  local paging = placement.paging(t, name ~= "y" and plan.device or nil)
  for field, value in pairs(paging) do
    plan.args[name .. "_" .. field] = value
  end
  plan.locals[name .. "_stage"] = { size = longest + paging.unit, format = t.format }
end

---Adds what write_tiles.h needs to leave zeros in the padding of the argument `y`.
---@param plan table
function common.add_edges(plan)
  local y = plan.args.y
  local g = shape.geometry(y.dims)
  if g.is_ragged then
    plan.defines.RAGGED, plan.locals.edge = 1, { size = 1024, format = y.format }
    plan.args.y_height, plan.args.y_width = g.height, g.width
  end
end

---@param blocks integer how many a sum has
---@return integer # the levels that blocks.h takes for it, which with a block's slot fit all of DST
function common.levels(blocks)
  local levels = 0
  while FAN ^ levels < blocks and levels < 7 do
    levels = levels + 1
  end
  return levels
end

---@param format string
---@return table # the local that padding.h needs
function common.padding(format)
  return { size = 256, format = format }
end

return common
