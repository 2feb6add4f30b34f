-- What all the ops' plans need: kernels, formats, and the sizes of frames.
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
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

---@param x tanto.Tensor
---@param name string the op's
---@return tanto.Tensor
function common.floats(x, name)
  if not dtypes.of[tensor.check(x, "the input").format].float then
    expect.fail("%s takes floats, not %s: typecast it first", name, x.format)
  end
  return x
end

---@param x tanto.Tensor
---@param dim any from 1, or from -1 at the end
---@return integer # from 1
function common.dimension(x, dim)
  local rank, whole = #x.dims, math.type(dim) and math.tointeger(dim)
  if not whole or whole == 0 or whole > rank or whole < -rank then
    local wanted = ("one of the %d dimensions of %s, from 1 or from -1"):format(
      rank,
      tensor.text(x)
    )
    expect.refuse(dim, "dim", wanted)
  end
  return whole < 0 and rank + 1 + whole or whole --[[@as integer]]
end

---Two operands must have one format, but a block format goes with any float.
---@param a tanto.Tensor
---@param b tanto.Tensor
---@return string # the result's
function common.shared_format(a, b)
  local small, other = a, b
  if dtypes.of[b.format].block then
    small, other = b, a
  end
  if
    a.format ~= b.format and not (dtypes.of[small.format].block and dtypes.of[other.format].float)
  then
    expect.fail("the formats of %s and %s differ: typecast one", tensor.text(a), tensor.text(b))
  end
  return common.plain(other.format)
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
---@param name "x"|"y" the argument that is read, or the one that is written
---@param longest integer the elements of a run
function common.add_runs(plan, name, longest)
  local t = plan.args[name]
  local paging = placement.paging(t, name == "x" and plan.device or nil)
  for field, value in pairs(paging) do
    plan.args[name .. "_" .. field] = value
  end
  plan.locals[name == "x" and "read_stage" or "write_stage"] =
    { size = longest + paging.unit, format = t.format }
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
