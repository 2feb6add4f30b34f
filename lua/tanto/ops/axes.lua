-- A box of elements to move, as a list of axes: nested loops, with a stride on either side.
local axes = {}

---@class tanto.Axis
---@field size integer
---@field from integer the stride in the input, which is 0 if it is broadcast
---@field to integer the stride in the result

---@param dims integer[]
---@return integer[] # of a row-major tensor
function axes.strides(dims)
  local strides, stride = {}, 1
  for i = #dims, 1, -1 do
    strides[i], stride = stride, stride * dims[i]
  end
  return strides
end

---@param rank integer
---@return integer[] # that order, for `permute`
function axes.last_two_swapped(rank)
  local order = {}
  for i = 1, rank do
    order[i] = i < rank - 1 and i or 2 * rank - 1 - i
  end
  return order
end

---@param sizes integer[]
---@param from integer[]
---@param to integer[]
---@return tanto.Axis[]
function axes.of(sizes, from, to)
  local list = {}
  for i, size in ipairs(sizes) do
    list[i] = { size = size, from = from[i], to = to[i] }
  end
  return list
end

---@param list tanto.Axis[]
---@return integer # how many places they reach
function axes.size(list)
  local size = 1
  for _, axis in ipairs(list) do
    size = size * axis.size
  end
  return size
end

---@param list tanto.Axis[]
---@return tanto.Axis[] # the fewest that reach the same places, with the result's innermost first
function axes.simplified(list)
  local sorted, merged = {}, {}
  for _, axis in ipairs(list) do
    sorted[#sorted + 1] = axis.size ~= 1 and axis or nil
  end
  table.sort(sorted, function(a, b)
    return a.to < b.to
  end)
  for _, axis in ipairs(sorted) do
    local inner = merged[#merged]
    if inner and axis.from == inner.from * inner.size and axis.to == inner.to * inner.size then
      inner.size = inner.size * axis.size
    else
      merged[#merged + 1] = { size = axis.size, from = axis.from, to = axis.to }
    end
  end
  return merged
end

---Removes the axis that has a stride.
---@param list tanto.Axis[]
---@param side "from"|"to"
---@param stride integer
---@return tanto.Axis?
function axes.take(list, side, stride)
  for i, axis in ipairs(list) do
    if axis[side] == stride then
      return table.remove(list, i)
    end
  end
end

---Defines a macro for the kernels: the offset of the place that their variable `index` counts. The
---numbers in it are arguments, which STRIDES declares, so that a new shape needs no new kernel.
---@param plan table
---@param macro string
---@param index string
---@param list tanto.Axis[] with the innermost first
---@param side "from"|"to"
---@param start integer
function axes.define(plan, macro, index, list, side, start)
  local function argument(name, value)
    name = macro:lower() .. "_" .. name
    plan.args[name] = value
    plan.defines.STRIDES = (plan.defines.STRIDES or "") .. ", uint32 " .. name
    return name
  end
  local terms = { argument("start", start) }
  for i, axis in ipairs(list) do
    local size = i < #list and argument("size" .. i, axis.size)
    local digit = size and ("%s %% %s"):format(index, size) or index
    terms[i + 1] = ("%s * %s"):format(digit, argument("stride" .. i, axis[side]))
    index = size and ("%s / %s"):format(index, size) or index
  end
  plan.defines[macro] = ("(%s)"):format(table.concat(terms, " + "))
end

return axes
