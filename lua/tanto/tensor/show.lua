-- How a tensor prints: a heading, and its values in aligned columns, with the middle left out.
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local placement = require "tanto.tensor.placement"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local MOST_SHOWN = 400

---@class tanto.Tensor
local Tensor = tensor.Tensor

---@param dims integer[]
---@return (integer|false)[][] # for each dimension, the indices to show, with false for a gap
local function choose_indices(dims)
  local chosen, shown = {}, 1
  for depth = #dims, 1, -1 do
    local size, list = dims[depth], {}
    local room = math.min(depth >= #dims - 1 and 8 or 4, MOST_SHOWN // shown)
    local edge = size <= room and size or math.min(3, room // 2)
    for i = 0, math.max(edge, 1) - 1 do
      list[#list + 1] = i
    end
    if size > room then
      list[#list + 1] = false
      for i = size - edge, size - 1 do
        list[#list + 1] = i
      end
    end
    chosen[depth], shown = list, shown * (size > room and #list - 1 or #list)
  end
  return chosen
end

---@param t tanto.Tensor
---@param rows tanto.Storage
---@return string
local function values_text(t, rows)
  local dims, indices, widest = t.dims, choose_indices(t.dims), 0
  local function draw(depth, offset)
    if depth > #dims then
      local value = core.storage.get(rows, dtypes.of[t.format].type, offset)
      local format = dtypes.of[t.format]
      local digits = not format.float and "%d"
        or format.bits == 32 and "%.6g"
        or format.fraction_bits > 7 and "%.5g"
        or "%.4g"
      local text = value ~= value and "nan" or digits:format(value)
      widest = math.max(widest, #text)
      return (" "):rep(widest - #text) .. text
    end
    local parts = {}
    for i, index in ipairs(indices[depth]) do
      parts[i] = index and draw(depth + 1, offset * dims[depth] + index) or "..."
    end
    local gap = depth == #dims and " " or ("\n"):rep(math.min(#dims - depth, 2)) .. (" "):rep(depth)
    return "[" .. table.concat(parts, gap) .. "]"
  end
  draw(1, 0) -- finds the widest
  return draw(1, 0)
end

function Tensor:__tostring()
  local where = Tensor.is_null(self) and "released"
    or self.place and placement.text(self.place)
    or "host"
  local heading = ("Tensor(%s, %s)"):format(tensor.text(self), where)
  local readable, rows = pcall(tensor.content, self) -- its device may be closed
  if not readable or shape.size(self.dims) == 0 then
    return heading
  end
  return heading .. "\n" .. values_text(self, rows)
end
