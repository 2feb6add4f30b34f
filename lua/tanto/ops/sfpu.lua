-- The rows of the SFPU's table that become ops, by the op's name.
local expect = require "tanto.util.expect"

local RENAMED = { max = "maximum", min = "minimum" } -- ops.max is the reduction
local X, OPERAND = "x: tanto.Tensor", "tanto.Tensor|number"
-- No op takes its inputs from the shape "exponent", since ops.power takes a tensor too.
local INPUTS = {
  slot = X,
  scalar = X .. ", param: number",
  pair = ("a: %s, b: %s"):format(OPERAND, OPERAND),
}

local sfpu = {
  ---@type table<string, tanto.SfpuOp>
  on_one_slot = {},
  ---@type table<string, tanto.SfpuOp>
  on_two_slots = {},
}

for _, row in ipairs(require("tanto.tables").sfpu_ops) do
  if row.shape == "pair" and not row.metal_only then
    local name = row.name:gsub("_dst$", "")
    sfpu.on_two_slots[RENAMED[name] or name] = row
  elseif (INPUTS[row.shape] or row.shape == "exponent") and not row.metal_only then
    sfpu.on_one_slot[row.name] = row
  end
end

---Declares those ops, for help and for editors.
---@return string
function sfpu.annotations()
  local lines = { "---@meta", "---@class tanto.OpMethods" }
  for _, rows in ipairs { sfpu.on_one_slot, sfpu.on_two_slots } do
    for _, name in ipairs(expect.keys(rows)) do
      local row, form = rows[name], "---@field %s fun(%s, options: table?): tanto.Tensor %s%s"
      local note = row.shape == "pair" and " The operands broadcast." or ""
      lines[#lines + 1] = INPUTS[row.shape]
        and form:format(name, INPUTS[row.shape], row.effect, note)
    end
  end
  return table.concat(lines, "\n") .. "\n\n"
end

return sfpu
