-- NumPy's broadcasting: shapes line up at their ends, and a dimension of 1 stretches.
local expect = require "tanto.util.expect"
local shape = require "tanto.tensor.shape"

local broadcast = {}

---@param a integer[]
---@param b integer[]
---@param spared integer how many of the last dimensions to leave as `a` has them
---@return integer[]
function broadcast.dims(a, b, spared)
  local rank, dims = math.max(#a, #b), {}
  for back = 0, rank - 1 do
    local left, right = a[#a - back] or 1, back < spared and 1 or b[#b - back] or 1
    if left ~= right and left ~= 1 and right ~= 1 then
      expect.fail(
        "the shapes %s and %s do not broadcast: %d meets %d",
        shape.text(a),
        shape.text(b),
        left,
        right
      )
    end
    dims[rank - back] = left == 1 and right or left
  end
  return dims
end

---@param dims integer[] an operand's
---@param result integer[]
---@return integer # as kernels/ops/spread.h has it
function broadcast.spread(dims, result)
  local own, g = shape.geometry(dims), shape.geometry(result)
  if shape.size(dims) == 1 and shape.size(result) > 1 then
    return 3 -- even beside a column, for a flat walk takes all tiles as one row
  end
  return (own.height < g.height and 1 or 0) | (own.width < g.width and 2 or 0)
end

---@param dims integer[] an operand's
---@param result integer[]
---@return string # a kernel's expression for the operand's matrix that goes with the result's `matrix`
function broadcast.matrix(dims, result)
  if shape.size(dims, 1, #dims - 2) == shape.size(result, 1, #result - 2) then
    return "matrix"
  end
  local terms, own_step, result_step = { "0" }, 1, 1
  for back = 2, #dims - 1 do
    local size = dims[#dims - back]
    if size > 1 and result_step > 0 then
      terms[#terms + 1] = ("matrix / %d %% %d * %d"):format(result_step, size, own_step)
    end
    own_step, result_step = own_step * size, result_step * result[#result - back]
  end
  return table.concat(terms, " + ")
end

return broadcast
