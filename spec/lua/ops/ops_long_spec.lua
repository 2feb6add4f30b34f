-- The ops on long inputs: their sums keep their bounds, and their costs stay in proportion.
local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

local ops, F32 = tanto.ops, { dtype = "float32" }

local function tiled(x)
  return x:to(tanto.default_device(), { layout = "tile" })
end

-- Equal terms make rounding errors that all go one way, and so do small ones after a large one.
local function awkward(dims, dtype)
  local options, first = { dtype = dtype }, {}
  local lopsided = tanto.ones(dims, options)
  for i = 1, #dims do
    first[i] = 1
  end
  first[#first + 1] = 2.0 ^ 24
  lopsided:set(table.unpack(first))
  return { tanto.full(dims, 0.1, options), tanto.rand(dims, { dtype = dtype, seed = 1 }), lopsided }
end

describe("a long sum of floats keeps its bound", function()
  it("in sum and mean, along each kind of dimension", function()
    oracle.checking(function(check)
      for dim, dims in ipairs { { 1200, 2, 3 }, { 1, 40000, 2 }, { 1, 2, 40000 } } do
        for _, x in ipairs(awkward(dims, "float32")) do
          check("sum", { x }, { dim = dim })
          check("mean", { x }, { cores = 1 })
        end
      end
      check("mean", { tanto.full({ 100000 }, 255, { dtype = "uint8" }) })
      check("sum", { tiled(tanto.full({ 800, 1024 }, 0.1, F32)) }, { cores = 1 })
    end)
  end)

  it("at each length where a block or a level ends", function()
    oracle.checking(function(check)
      for _, tiles in ipairs { 16, 17, 128, 129, 144, 145, 1024, 1025, 1041 } do
        check("sum", { tanto.rand({ 2, 32 * tiles }, F32) }, { dim = 2 })
      end
      for _, tiles in ipairs { 1, 2, 8, 9, 10, 64, 65, 66, 73, 513 } do
        for _, dtype in ipairs { "float32", "bfloat16" } do
          local options = { dtype = dtype }
          check(
            "matmul",
            { tanto.rand({ 2, 32 * tiles }, options), tanto.rand({ 32 * tiles, 97 }, options) },
            { cores = 1 }
          )
        end
      end
    end)
  end)

  it("in softmax", function()
    oracle.checking(function(check)
      for dim, dims in ipairs { { 1200, 1, 2 }, { 1, 40000, 1 }, { 1, 1, 40000 } } do
        local x = tanto.full(dims, -2.3, F32)
        x:set(1, 1, 1, 0)
        check("softmax", { x }, { dim = dim })
      end
    end)
  end)

  it("in matmul", function()
    oracle.checking(function(check)
      for _, dtype in ipairs { "float32", "bfloat16" } do
        for _, a in ipairs(awkward({ 1, 40000 }, dtype)) do
          check("matmul", { a, tanto.ones({ 40000, 2 }, { dtype = dtype }) }, { dtype = "float32" })
          check("matmul", { a, tanto.full({ 40000, 2 }, 0.7, { dtype = dtype }) })
        end
      end
    end)
  end)

  it("and passes an infinity or a NaN on", function()
    oracle.checking(function(check)
      for _, special in ipairs { math.huge, 0 / 0 } do
        local x = tanto.ones({ 2, 5000 }, F32)
        x:set(1, 7, special)
        check("sum", { x }, { dim = 2 })
        check("matmul", { x, tanto.ones({ 5000, 1 }, F32) })
      end
    end)
  end)
end)

describe("a sum of integers", function()
  local RANGES = { int32 = { -1 << 31, (1 << 31) - 1 }, uint32 = { 0, (1 << 32) - 1 } }

  -- Large values that add up to `total`. Signed ones pass the range on the way, and come back.
  local function values_for(total, count, low, high)
    local values, left = {}, total
    for i = 1, count do
      local rest = count - i
      local least, most = math.max(low, left - rest * high), math.min(high, left - rest * low)
      values[i] = math.random(low < 0 and (least + most) // 2 or least, most)
      left = left - values[i]
    end
    return values
  end

  it("is exact up to the ends of its dtype, and an error just beyond them", function()
    math.randomseed(1)
    finally(math.randomseed)
    for dtype, range in pairs(RANGES) do
      local low, high = range[1], range[2]
      for _, total in ipairs { low, high, high + 1, low - 1, 5 << 32, low + (1 << 32) } do
        for _, case in ipairs {
          { { 20000 } },
          { { 20000 }, nil, 1 },
          { { 2, 9000 }, 2 },
          { { 2, 9000, 1 }, 2 },
          { { 2, 300, 1, 1 }, 2 },
        } do
          local dims, dim = case[1], case[2]
          local wanted = low == 0 and math.abs(total) or total
          local values = values_for(wanted, dims[dim or 1], low, high)
          for i = 1, dim and #values or 0 do
            values[dims[dim] + i], values[i] = values[i], 1
          end
          local x = tanto.tensor(values, { dtype = dtype }):reshape(dims)
          local function sum()
            return ops.sum(x, { dim = dim, cores = case[3] }):reshape({ -1 }):totable()
          end
          if wanted >= low and wanted <= high then
            assert.same(dim and { dims[dim], wanted } or { wanted }, sum())
          else
            support.fails("bad_argument", sum, "overflows " .. dtype, dim and " at (2" or "sum")
          end
        end
      end
    end
  end)

  it("of small elements overflows only when there are very many", function()
    local function sum(count)
      return ops.sum(tanto.full({ count }, 65535, { dtype = "uint16" })):get()
    end
    assert.equal(65537 * 65535, sum(65537))
    support.fails("bad_argument", function()
      sum(65538)
    end, "overflows uint32")
  end)

  it("leaves `out` alone when it overflows", function()
    local x = tanto.full({ 3, 2 }, 1 << 30, { dtype = "int32" })
    local out = tanto.ones({ 2 }, { dtype = "int32" }):to(tanto.default_device())
    support.fails("bad_argument", function()
      ops.sum(x, { dim = 1, out = out })
    end, "overflows int32")
    assert.same({ 1, 1 }, out:totable())
  end)
end)

describe("the step limit", function()
  it("is not met by an op whose core has far more than that to do", function()
    support.with_settings({ step_limit = 300000 }, { step_limit = 1000000000 }, function()
      oracle.checking(function(check)
        local x = tanto.rand({ 300, 200 }, { seed = 1 })
        for _, dim in ipairs { 1, 2, false } do
          check("argmax", { x }, { dim = dim or nil, cores = 1 })
        end
        check("argmax", { tanto.rand { 30000, 3 } }, { dim = 1, cores = 8 })
        check("sum", { tanto.zeros { 1 << 20, 0 } }, { dim = 2, cores = 1 })
      end)
    end)
  end)
end)
