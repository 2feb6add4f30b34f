local oracle = require "spec.support.oracle"
local support = require "spec.support"
local sfpu = require "tanto.ops.sfpu"
local tanto = require "tanto"

local ops = tanto.ops
local F32, NAN, INF = { dtype = "float32" }, 0 / 0, math.huge
local SPECIAL = { 0.0, -0.0, 1, -1, 0.5, -0.5, 2.5, -7.25, 20, -20, 1e-20, INF, -INF, NAN }

describe("special values", function()
  it("follow NumPy in every SFPU op", function()
    oracle.checking(function(check)
      for name, op in pairs(sfpu.on_one_slot) do
        check(name, { tanto.tensor(SPECIAL, F32), op.shape ~= "slot" and 3 or nil })
      end
    end)
  end)

  it("follow NumPy in every pair, signed zeros too", function()
    oracle.checking(function(check)
      for _, dtype in ipairs { "float32", "bfloat16" } do
        local row = tanto.tensor(SPECIAL, { dtype = dtype })
        for name in pairs(sfpu.on_two_slots) do
          check(name, { row:reshape { -1, 1 }, row })
          check(name, { row, row })
        end
        check("power", { row, 0 })
        check("power", { row, 0.5 })
        check("power", { 1, row })
      end
    end)
  end)

  it("and ties follow NumPy in reductions", function()
    local x = tanto.tensor { { -INF, -INF, -INF }, { 1, NAN, NAN }, { 2, 5, 5 }, { -3, -2, -INF } }
    assert.same({ 0, 1, 1, 1 }, ops.argmax(x, { dim = 2 }):totable())
    oracle.checking(function(check)
      for _, name in ipairs { "sum", "max", "mean", "argmax", "softmax" } do
        for dim = 0, 2 do
          check(name, { x }, { dim = dim > 0 and dim or nil })
        end
      end
    end)
  end)
end)

describe("a single number", function()
  it("goes with a column, and with a stack of single numbers", function()
    for _, shape in ipairs { { 70, 1 }, { 3, 1, 1 } } do
      assert.is_true((5 - tanto.ones(shape)):equal(tanto.full(shape, 4)))
    end
  end)
end)

describe("a cached program", function()
  it("takes each call's own scalars, addresses and seeds", function()
    local x, kept = tanto.ones { 40, 40 }, {}
    for i = 1, 3 do
      local input = tanto.full({ 40, 40 }, i):to(tanto.default_device(), { layout = "tile" })
      kept[i] = { x * i, ops.mul_scalar(x, i), ops.abs(input), input }
    end
    for i = 1, 3 do
      for _, y in ipairs(kept[i]) do
        assert.is_true(y:equal(tanto.full({ 40, 40 }, i)))
      end
    end
    assert.is_false(ops.dropout(x, { seed = 1 }):equal(ops.dropout(x, { seed = 2 })))
  end)
end)

describe("dropout", function()
  local x = tanto.ones({ 32 * 128, 32 }, F32)

  it("repeats for a seed, on any cores and in any placement", function()
    local y = ops.dropout(x, { p = 0.3, seed = 5 })
    local shard = { strategy = "height", grid = "8x1", shape = { 32 * 20, 32 } }
    local shards = x:to(tanto.default_device(), { layout = "tile", shard = shard })
    assert.is_true(y:equal(ops.dropout(x, { p = 0.3, seed = 5, cores = 3, layout = "row_major" })))
    assert.is_true(y:equal(ops.dropout(shards, { p = 0.3, seed = 5 })))
  end)

  it("drops the stated fraction, and scales the rest", function()
    for _, p in ipairs { 0, 0.1, 0.5, 0.75, 1 } do
      local y = ops.dropout(x, { p = p, seed = 1 })
      assert.near(p, ops.mean(ops.eqz(y)):get(), p % 1 == 0 and 0 or 0.006)
      assert.near(p < 1 and 1 / (1 - p) or 0, ops.max(y):get(), 1e-6)
    end
  end)

  it("has unrelated masks from tile to tile, core to core and seed to seed", function()
    local folder <close> = support.folder()
    for i, seed in ipairs { 0, 1, 2, 1 << 32 } do
      ops.dropout(x, { seed = seed }):save(("%s/%d.npy"):format(folder.path, i))
    end
    local worst = oracle.run(
      folder,
      [[
tiles = np.concatenate([np.load(f"{i}.npy").reshape(-1, 1024) for i in range(1, 5)])
print(np.abs(np.corrcoef(tiles) - np.eye(len(tiles))).max())]]
    )
    assert.is_true(tonumber(worst) < 6 / 32) -- six standard deviations, for 1024 elements
  end)
end)

describe("argmax", function()
  it("shares a long search among all cores, and finds the first of equals", function()
    local x = tanto.rand({ 64, 4096 }, { seed = 1 })
    x:set(41, 7, 2)
    x:set(63, 1, 2)
    for _, schedule in ipairs { "off", 1 } do
      support.with_settings({ schedule = schedule }, { schedule = "off" }, function()
        local y = ops.argmax(x)
        assert.same({ 40 * 4096 + 6, 64 }, { y:get(), y:report().cores })
      end)
    end
  end)

  it("takes more columns than it holds at once", function()
    oracle.checking(function(check)
      check("argmax", { tanto.rand { 2, 5, 2100 } }, { dim = 2 })
    end)
  end)
end)

describe("matmul", function()
  it("is right over many rounds and slices, and with nobody to multicast to", function()
    oracle.checking(function(check)
      local shard = { strategy = "width", grid = "8x1", shape = { 192, 192 } }
      local a =
        tanto.randn({ 192, 1536 }):to(tanto.default_device(), { layout = "tile", shard = shard })
      check("matmul", { a, tanto.randn { 1536, 32 } })
      check("matmul", { tanto.randn { 300, 600 }, tanto.randn { 600, 420 } }, { cores = "2x2" })
      check("matmul", { tanto.randn { 96, 64 }, tanto.randn { 64, 32 } }, { cores = "1x2" })
      check("matmul", { tanto.randn { 70, 40, 33 }, tanto.randn { 33, 50 } })
    end)
  end)

  it("accumulates in float32 unless told otherwise", function()
    local a, b = tanto.zeros { 1, 32 * 65 }, tanto.ones { 32 * 65, 1 }
    a:set(1, 1, 512)
    for tile = 1, 64 do
      a:set(1, tile * 32 + 1, 1)
    end
    assert.equal(576, ops.matmul(a, b):get(1, 1))
    assert.equal(512, ops.matmul(a, b, { accumulate = "bfloat16" }):get(1, 1))
  end)
end)

describe("a comparison", function()
  it("takes integers of any two formats", function()
    local function of(dtype, ...)
      return tanto.tensor({ ... }, { dtype = dtype })
    end
    local unsigned, signed = of("uint32", 0xFFFFFFFF, 5, 5, 0), of("int32", -1, 5, 6, -7)
    for name, holds in pairs { eq = "==", ne = "~=", lt = "<", le = "<=", gt = ">", ge = ">=" } do
      for _, pair in ipairs {
        { unsigned, signed },
        { signed, unsigned },
        { of("uint8", 255, 5, 0, 9), signed },
      } do
        local a, b = pair[1], pair[2]
        local test = load(("local a, b = ... return a %s b and 1 or 0"):format(holds))
        local expected = a:map(function(value, i)
          return test(value, b:get(i))
        end)
        assert.same(expected:totable(), a[name](a, b):totable())
      end
    end
  end)
end)

describe("the padding of bfloat8_b", function()
  it("does not stop a typecast from one block format to the other", function()
    local x = ops.typecast(tanto.tensor { 7, -2, 0.25 }, "bfloat8_b")
    assert.same({ 7, -2, 0 }, ops.typecast(x, "bfloat4_b"):totable())
  end)

  it("is zeros after a typecast, whatever the input's was", function()
    local device = tanto.default_device()
    local junk = tanto.full({ 32, 32 }, 3, { dtype = "bfloat8_b" }):to(device)
    local x = tanto.from_global(junk:global(), { 3, 5 }, { layout = "tile" })
    local whole = tanto.from_global(ops.typecast(x, "bfloat8_b"):global(), { 32, 32 })
    assert.equal(3 * 15, ops.sum(whole):get())
  end)
end)

describe("the ops that multiply", function()
  -- One pass takes 4 fraction bits of SrcA, which is mul's first operand and matmul's second.
  it("lose low bits at a low fidelity, whatever is broadcast", function()
    local fine = 1 + 2 ^ -6
    for fidelity, kept in pairs { lofi = 1, hifi2 = fine, hifi4 = fine } do
      local options = { fidelity = fidelity }
      local function check(y, wanted)
        assert(y:equal(tanto.full(y:shape(), wanted)))
      end
      check(ops.mul(tanto.full({ 2, 40, 40 }, fine), tanto.ones { 1, 40 }, options), kept)
      check(ops.mul(tanto.full({ 40, 1 }, fine), tanto.ones { 3, 1, 40 }, options), kept)
      check(ops.mul(tanto.full({ 2, 40, 40 }, fine), 2, options), 2 * kept)
      check(ops.matmul(tanto.ones { 3, 2 }, tanto.full({ 2, 5 }, fine), options), 2 * kept)
    end
    support.fails("bad_argument", function()
      ops.mul(tanto.ones({ 2 }, { dtype = "int32" }), 2, { fidelity = "lofi" })
    end, "only floats")
  end)
end)
