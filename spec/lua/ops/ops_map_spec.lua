local support = require "spec.support"
local tanto = require "tanto"

local fails, ops = support.fails, tanto.ops

local function cubic(x)
  return x * x * x - 2 * x + 1
end

local function whole(dims, dtype)
  return tanto
    .rand(dims, { seed = 1, dtype = "bfloat16" })
    :map(function(value)
      return value * 12 // 1 - 6
    end)
    :to_host { dtype = dtype }
end

describe("ops.map", function()
  it("takes any shape and placement, on both chips, and is clean under strict", function()
    local blackhole = tanto.Device(tanto.Platform.get_default(), 1, { arch = "blackhole" })
    local shard = { strategy = "height", grid = "2x1", shape = { 64, 320 } }
    support.with_settings({ check = "strict" }, { check = tanto.settings().check }, function()
      for _, case in ipairs {
        { { 0, 3 } },
        { { 5 } },
        { { 3, 33, 70 }, { layout = "row_major" }, { cores = 2 } },
        { { 70, 300 }, { layout = "tile" }, { layout = "row_major" } },
        { { 100, 300 }, { layout = "tile", memory = "l1", shard = shard } },
        { { 40, 40 }, { layout = "tile" }, on = blackhole },
      } do
        for _, dtype in ipairs { "float32", "bfloat16" } do
          local x = whole(case[1], dtype)
          local placed = case[2] and x:to(case.on or tanto.default_device(), case[2]) or x
          local y = ops.map(placed, cubic, case[3])
          assert(y:equal(x:map(cubic)))
          assert.is_nil((y:report().warnings or {})[1])
        end
      end
    end)
  end)

  it("never runs an earlier function, or earlier upvalues", function()
    local x, held, gain = tanto.ones { 4 }, { bias = 0 }, 1
    local function affine(v)
      return v * gain + held.bias
    end
    for i = 1, 3 do
      gain, held.bias = i, 10 * i
      assert.equal(11 * i, ops.map(x, affine):totable()[1])
      assert.equal(0, ops.map(x, cubic):totable()[1])
    end
  end)

  it("rounds bfloat16 to nearest even, and keeps NaN", function()
    local x = tanto.tensor({ 256, 258, 1 / 0, -1 / 0 }, { dtype = "bfloat16" })
    local y = ops
      .map(x, function(v)
        return v + 1 - v:isinf():where(1 / 0, 0)
      end)
      :totable()
    assert.same({ 256, 260, true, -1 / 0 }, { y[1], y[2], y[3] ~= y[3], y[4] })
  end)

  it("converts to the dtype that is asked for", function()
    local x = tanto.tensor({ -3, 5, 100 }, { dtype = "int32" })
    local function halve(v)
      return v / 2
    end
    assert.same({ -1.5, 2.5, 50 }, ops.map(x, halve, { dtype = "bfloat16" }):totable())
    assert.same({ 0, 2, 50 }, ops.map(x, halve, { dtype = "uint8" }):totable())
    assert.same({ -20, 116, 999801 }, ops.map(x, cubic):totable())
    local block = ops.typecast(whole({ 32, 32 }, "float32"), "bfloat8_b")
    assert(ops.map(block, cubic):equal(whole({ 32, 32 }, "bfloat16"):map(cubic)))
    fails("assertion", function()
      ops.map(x, halve)
    end, "ops_map_spec.lua:", "give map a dtype")
  end)

  it("keeps the value of a whole number that int32 cannot hold", function()
    local x = tanto.ones({ 1 }, { dtype = "float32" })
    for result, value in pairs { ["1 << 40"] = 2 ^ 40, ["x:fill(3 << 30)"] = 3 * 2 ^ 30 } do
      assert.same({ value }, ops.map(x, (load("local x = ... return " .. result))):totable())
    end
  end)

  it("refuses what is no function, and names one that returns nothing", function()
    fails("bad_argument", function()
      ops.map(tanto.ones { 4 }, "exp")
    end, "a function")
    fails("bad_argument", function()
      ops.map(tanto.ones { 4 }, math.exp)
    end, "x:exp()")
    fails("assertion", function()
      ops.map(tanto.ones { 4 }, function() end)
    end, "ops_map_spec.lua:", "must return a vector or a number, not nil")
  end)

  -- stylua: ignore
  for result, says in pairs {
    ["nil"] = "not nil",
    ["x == 0"] = "write x:eq(y)",
    ["x / 2"] = "give map a dtype",
    ["1e39"] = "cannot hold",
  } do
    it("names the line of a function that returns " .. result, function()
      local f = assert(load("\n\nreturn function(x) return " .. result .. " end", "@100%.lua"))()
      local failure = select(2, pcall(ops.map, tanto.ones({ 4 }, { dtype = "int32" }), f))
      assert.matches(says, failure.message, 1, true)
      assert.matches("at 100%.lua:3", failure.message, 1, true)
      assert.same({ "100%.lua", 3 }, { failure.file, failure.line })
    end)
  end
end)
