local tanto = require "tanto"
local window = require "window"

-- The same on nested lists.
local function expected(values, starts, shape, fill, depth)
  if depth > #shape then
    return values or fill
  end
  local list = {}
  for i = 1, shape[depth] do
    list[i] = expected(values and values[i + starts[depth]], starts, shape, fill, depth + 1)
  end
  return list
end

local function check(x, starts, shape, options)
  local values = expected(x:totable(), starts, shape, options.fill, 1)
  assert(window(x, starts, shape, options):equal(tanto.tensor(values, { dtype = x:dtype() })))
end

describe("window", function()
  it("slices one column out of rows of two", function()
    local x = tanto.arange(8 * 16 * 300 * 6 * 2, { dtype = "float32" }):reshape { 8, 16, 300, 6, 2 }
    local odd = tanto.arange(1, x:size(), 2, { dtype = "float32" }):reshape { 8, 16, 300, 6, 1 }
    assert(window(x, { 0, 0, 0, 0, 1 }, odd:shape()):equal(odd))
  end)

  it("pads float32 tiles in every dimension, with exactly the value", function()
    local x = tanto.rand({ 1, 1, 32, 64 }, { dtype = "float32", seed = 1 })
    x = x:to(tanto.default_device(), { layout = "tile" })
    check(x, { 0, 0, 0, 0 }, { 2, 3, 64, 96 }, { fill = 7.0, cores = 1 })
  end)

  it("pads an odd row of bfloat16 without harm to its last element", function()
    check(tanto.rand({ 3, 31 }, { seed = 1 }), { 0, 0 }, { 3, 32 }, { fill = 5 })
  end)

  it("takes any window in any dtype, under the strict checks", function()
    tanto.configure { check = "strict" }
    finally(function()
      tanto.configure { check = "basic" }
    end)
    math.randomseed(1)
    for case = 1, 24 do
      local dims, starts, shape = {}, {}, {}
      for d = 1, math.random(3) do
        dims[d], starts[d], shape[d] = math.random(20), math.random(-5, 8), math.random(20)
      end
      local dtype = ({ "uint8", "uint16", "uint32", "int32", "float32", "bfloat16" })[case % 6 + 1]
      local options = { fill = case, cores = math.random(64) }
      check(tanto.rand(dims, { dtype = dtype, seed = case }), starts, shape, options)
    end
  end)
end)
