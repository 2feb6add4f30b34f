-- Narrow tensors at sizes where tiles would cost many times their elements.
local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

local ops, F32 = tanto.ops, { dtype = "float32" }

local function numbers(...)
  return tanto.randn({ ... }, { dtype = "float32", seed = 1 })
end

-- The bytes that an action's launches move to and from DRAM.
local function traffic(action)
  local tally, bytes = require "tanto.dsl.tally", 0
  function tally.listener(_, report)
    bytes = bytes + report.dram_read_bytes + report.dram_written_bytes
  end
  action()
  tally.listener = nil
  return bytes
end

describe("a narrow tensor", function()
  local N = 40000
  local vector, column, points = numbers(N), numbers(N, 1), numbers(N, 3)
  local CASES = {
    { "exp", vector },
    { "typecast", points, "bfloat16" },
    { "add", vector, vector },
    { "mul", points, column },
    { "sub", points, numbers(3) },
    { "where", vector, vector, 0 },
    { "sum", points, options = { dim = 1 } },
    { "mean", points, options = { dim = 2, keepdim = true } },
    { "min", numbers(2, N), options = { dim = 1 } },
    { "max", numbers(2000, 2, 3), options = { dim = 2 } },
    { "softmax", vector },
    { "softmax", points },
    { "rms_norm", vector },
    { "layer_norm", points, options = { weight = numbers(3) } },
    { "transpose", points },
    { "transpose", numbers(8, 2, 5007) },
    { "permute", numbers(2, 3, 5000, 5), { 2, 4, 1, 3 } },
    { "add", numbers(7, 5000, 7), numbers(7, 1, 7) },
    { "matmul", vector, vector },
    { "matmul", points, numbers(3) },
    { "matmul", numbers(2, N), points },
    { "linear", points, numbers(2, 3) },
    { "slice", points, 2, 2, 3 },
    { "transpose", numbers(N, 2, 2) },
    { "matmul", numbers(N, 2, 2), numbers(2, 2) },
    { "pad", points, { { 1, 0 }, { 0, 1 } }, options = { value = 2 } },
    { "rope", numbers(N, 2) },
    { "argmax", points, options = { dim = 2, keepdim = true } },
  }

  it("gives NumPy's results", function()
    oracle.checking(function(check)
      for _, case in ipairs(CASES) do
        check(case[1], { table.unpack(case, 2) }, case.options):release()
      end
      check("concat", { { points, column } }, { dim = 2 })
    end)
  end)

  -- One pass over tiles of it would read and write 20 times its bytes, or more.
  it("takes no pass over tiles", function()
    for _, case in ipairs(CASES) do
      local arguments, y = { table.unpack(case, 2) }, nil
      arguments[#arguments + 1] = case.options
      local bytes = traffic(function()
        y = ops[case[1]](table.unpack(arguments))
      end)
      local passes = (case[1]:find "norm" or case[1] == "softmax") and 5
        or case[1] == "pad" and 1.5
        or 1
      assert(bytes > 0, case[1])
      assert(bytes < 12 * passes * 4 * case[2]:size(), ("%s moved %d bytes"):format(case[1], bytes))
      assert(y:global():bytes() <= 4 * y:size() + 4096, case[1])
    end
  end)

  it("is tiles if they are asked for, if it came as tiles, or if they are few", function()
    local tiles = ops.exp(vector, { layout = "tile" })
    assert.equal("row_major", ops.exp(vector):placement().layout)
    for _, y in ipairs { tiles, tiles + vector, numbers(32768):exp() } do
      assert.equal("tile", y:placement().layout)
    end
    assert(tiles:equal(vector:exp()))
  end)

  it("has a page for each row if rows are asked for, or if an op of a user's takes them", function()
    assert.equal(12, ops.exp(points, { layout = "row_major" }):global():page_bytes())
    assert.equal(12, numbers(2, N, 3):sum({ dim = 1 }):global():page_bytes())
    for _, declaration in ipairs { {}, { upload = { layout = "row_major" } } } do
      tanto.op(function(x, _)
        assert.equal(12, x:global():page_bytes())
        return x
      end, declaration)(ops.exp(points))
    end
  end)

  it("has one dropout mask in any layout", function()
    local ones, seeded = tanto.ones({ N, 2 }, F32), { seed = 3 }
    local mask = ops.dropout(ones, seeded)
    assert(math.abs(mask:mean():get() - 1) < 0.02)
    assert(ops.dropout(ones:tilize(), seeded):equal(mask))
    assert(ops.dropout(ones, { seed = 3, layout = "tile" }):equal(mask))
  end)

  it("gives map's function its place in a tile, if it asks", function()
    local columns = ops.map(vector, function(_, _, place)
      return place:to_float()
    end)
    assert.equal((N - 1) % 32, columns:get(N))
    assert(ops
      .map(vector, function(x)
        return x + x
      end)
      :equal(vector + vector))
  end)

  it("names the place of a sum that overflows", function()
    local x = tanto.ones({ N, 2 }, { dtype = "int32" })
    x:set(30000, 1, 0x7FFFFFFF)
    support.fails("bad_argument", function()
      x:sum { dim = 2 }
    end, "the sum at (30000) overflows")
  end)
end)

if not support.sanitized then
  describe("reducing all of a narrow tensor", function()
    it("takes memory in proportion to its elements", function()
      local output = support.script [[
        local tanto = require "tanto"
        local n, F32 = 4000000, { dtype = "float32" }
        for _, case in ipairs { { { n } }, { { n, 1 }, 1 }, { { 1, n }, 2 }, { { n // 2, 2 } } } do
          assert(tanto.ops.sum(tanto.ones(case[1], F32), { dim = case[2] }):reshape {}:get() == n)
          collectgarbage()
        end
        assert(tanto.ops.max(tanto.full({ n }, -3, F32):to(tanto.default_device())):get() == -3)
        assert(tanto.ops.mean(tanto.ones({ n }, { dtype = "uint8" })):get() == 1)
        assert(tanto.ops.mean(tanto.ones({ n }, { dtype = "bfloat8_b" })):get() == 1)
        print(io.open("/proc/self/status"):read("a"):match "VmHWM:%s*(%d+)")]]
      assert(tonumber(output) and tonumber(output) < 250 << 10, output)
    end)
  end)
end
