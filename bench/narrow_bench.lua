-- Ops on narrow tensors, against the same op on a square of as many elements. The inputs are results of
-- an op, as they would be in a program.
local measure = require "bench.measure"
local tanto = require "tanto"

local ops, SIDE = tanto.ops, 2048

local function on_device(...)
  local host <close> = tanto.rand({ ... }, { dtype = "float32", seed = 1 })
  return host:abs()
end

local square = on_device(SIDE, SIDE)
for _, narrow in ipairs { on_device(SIDE * SIDE), on_device(SIDE * SIDE // 4, 4) } do
  for _, name in ipairs { "exp", "add", "sum", "softmax", "layer_norm" } do
    local function calling(x)
      return function()
        local _ <close> = name == "add" and x + x
          or ops[name](x, name == "sum" and { dim = -1 } or nil)
      end
    end
    measure.ratio {
      name = name .. " of " .. narrow:shape(),
      work = calling(narrow),
      baseline_name = "of " .. square:shape(),
      baseline = calling(square),
      repeats = 7,
    }
  end
end
