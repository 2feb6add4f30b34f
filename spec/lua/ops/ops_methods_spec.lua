-- The ops as methods and operators of a tensor.
local support = require "spec.support"
local tanto = require "tanto"

local ops, ones = tanto.ops, tanto.ones

describe("a tensor's methods", function()
  local x = tanto.tensor { { 1, 2, 3 }, { 4, 5, 6 } }

  it("are the ops, but for its own map, reshape and concat", function()
    for name, op in pairs(ops) do
      assert.equal(name ~= "map" and name ~= "reshape" and name ~= "concat", x[name] == op, name)
    end
    assert.same({ { 6 }, { 15 } }, x:sum({ dim = -1, keepdim = true }):totable())
    assert.same({ { 0, 0, 3 }, { 4, 5, 6 } }, x:gt(2):where(x, 0):totable())
    assert.same({ { 1, 2, 2 }, { 2, 2, 2 } }, x:clamp(nil, 2):totable())
    assert.same({ 4, 3 }, { table.unpack(x:concat(x):shape()) })
    assert.same({ 2, 9 }, { table.unpack(x:concat({ x, x }, { dim = 2 }):shape()) })
  end)

  it("load their code when they are first needed, and each finds the op of its name", function()
    local script = [[print(package.loaded["tanto.ops.matmul"], type(ops.matmul))]]
    assert.equal("nil\tfunction\n", (support.run { support.program, "-e", script }))
    for name, op in pairs(ops) do
      assert.equal(name, require("tanto.dsl.op").describe(op).name)
    end
  end)

  it("include a reshape that keeps a tensor where it is, unless told otherwise", function()
    assert.is_nil(x:reshape({ 6 }):placement())
    for _, place in ipairs {
      { layout = "tile", memory = "l1" },
      { layout = "row_major", memory = "dram" },
    } do
      local y = x:to(tanto.default_device(), place):reshape { 3, -1 }
      assert.same({ place, { { 1, 2 }, { 3, 4 }, { 5, 6 } } }, { y:placement(), y:totable() })
    end
    assert.equal("tile", x:reshape({ 6 }, { layout = "tile" }):placement().layout)
  end)

  it("include a reshape that needs no free L1", function()
    local device = tanto.default_device()
    local y, size = x:to(device), device:free_l1_bytes() - 1024
    local _ <close> = tanto.Local(device, "uint8", size)
    assert.same({ 1, 2, 3, 4, 5, 6 }, y:reshape({ 6 }):totable())
  end)

  it("run on the device of a list's tensors, or of an option's", function()
    local second = tanto.Device(tanto.Platform.get_default(), 1)
    assert.equal(second, ops.concat({ x, x:to(second) }):device())
    assert.equal(second, x:rms_norm({ weight = ones({ 3 }):to(second) }):device())
    second:close()
  end)
end)

describe("operators", function()
  it("run the ops, with a number on either side", function()
    local x = tanto.tensor { 1, 2, 4 }
    assert.same({ 7, 2, -2 }, (8 / x - x):totable())
    assert.same({ 3, 6, 12 }, (x * 2 + x):totable())
    assert.same({ -1, -4, -16 }, (-x ^ 2):totable())
    assert.equal("tile", (x + 1):placement().layout)
  end)
end)
