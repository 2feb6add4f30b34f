-- The stock ops under silicon numerics.
local compute = require "spec.support.compute"
local oracle = require "spec.support.oracle"
local silicon = require "spec.support.silicon"
local tanto = require "tanto"
local translated = require "spec.support.translated"

local ops = tanto.ops

local function under_silicon(op, ...)
  local inputs, result = table.pack(...), nil
  silicon.with(function()
    result = op(table.unpack(inputs, 1, inputs.n))
  end)
  return result
end

describe("under silicon numerics", function()
  for dtype, size in pairs { bfloat16 = 2, float16 = 2, float32 = 4, int32 = 4 } do
    it("the layout ops keep every bit of " .. dtype, function()
      local bytes = compute.noise(64 * 320 * size, 5)
      local x = tanto.from_bytes(bytes, { 64, 320 }, dtype)
      silicon.with(function()
        for _, y in ipairs {
          ops.untilize(ops.tilize(x)),
          ops.untilize(x, { use_pack_untilize = false }),
          ops.tilize_untilize(x),
          ops.typecast(x, dtype),
          ops.transpose(ops.transpose(x)),
          ops.convert_to_hwc(ops.convert_to_chw(x)),
        } do
          assert(y:to_bytes() == bytes)
        end
      end)
    end)
  end

  it("mul is the FPU's for bfloat16, and the SFPU's for float32 without a fidelity", function()
    local function product(dtype, fidelity)
      local a, b = tanto.full({ 1 }, 1.3125, { dtype = dtype }), 7.96875
      b = tanto.full({ 1 }, b, { dtype = dtype })
      return under_silicon(ops.mul, a, b, { fidelity = fidelity }):get(1)
    end
    assert.same({ 10.4375, 10.5 }, { product("bfloat16", "hifi2"), product("bfloat16", "hifi4") })
    assert.equal(10.5, product "bfloat16")
    local third = tanto.full({ 1 }, 1 / 3, { dtype = "float32" })
    local one = tanto.ones({ 1 }, { dtype = "float32" })
    assert.equal(third:get(1), under_silicon(ops.mul, one, third):get(1))
    assert.equal(1365 / 4096, under_silicon(ops.mul, one, third, { fidelity = "hifi4" }):get(1))
  end)

  it("typecast leaves a block format's rounding to the packer", function()
    local x = tanto.tensor({ 7.9, 2.9 }, { dtype = "float32" })
    assert.same({ 7, 3 }, ops.typecast(x, "bfloat4_b"):totable())
    assert.same({ 7, 2 }, under_silicon(ops.typecast, x, "bfloat4_b"):totable())
  end)

  it("a long row's sum does not lose more with each tile", function()
    local x = tanto.rand({ 3, 4000 }, { seed = 1 })
    local y = under_silicon(ops.sum, x, { dim = -1 })
    for i, row in ipairs(x:totable()) do
      local sum = 0
      for _, element in ipairs(row) do
        sum = sum + element
      end
      assert.near(sum, y:get(i), sum * 2 ^ -7)
    end
  end)

  it("a Tanto kernel moves float32 and takes powers as its translation does", function()
    local KERNEL = "void kernel(pipe<T> a, pipe<T> y) { a.wait_front(); y.reserve_back(); { %s } "
      .. "y.push_back(); a.pop_front(); }"
    for body, dtype in pairs {
      ["math<T> m; m.transpose(a, 0, 0); m.pack(0, y);"] = "float32",
      ["math<T> m; m.copy(a, 0, 0); m.pack(0, y);"] = "float32",
      ["untilize_block(a, 1, y);"] = "float32",
      ["math<T> m; m.copy(a, 0, 0); m.power(0, 3); m.pack(0, y);"] = "bfloat16",
    } do
      local x = ops.tilize(tanto.randn({ 32, 32 }, { dtype = dtype, seed = 1 }))
      local function launch()
        local y <close> = tanto.empty_like(x)
        tanto.launch {
          defines = { T = dtype },
          pipes = { a = { from = x }, y = { to = y } },
          math = { "math.cpp", source = KERNEL:format(body) },
        }
        return y:to_bytes()
      end
      assert(under_silicon(launch) == under_silicon(translated.with, launch, nil, "math"), body)
    end
  end)

  it("ops give the same bits as their translations to Metal", function()
    local x, y = tanto.randn({ 40, 70 }, { seed = 1 }), tanto.randn({ 70, 40 }, { seed = 2 })
    local function results()
      return {
        ops.matmul(x, y, { fidelity = "hifi3", accumulate = "bfloat16" }):totable(),
        ops.add(x, ops.sqrt(ops.abs(x))):totable(),
      }
    end
    assert.same(under_silicon(results), under_silicon(translated.with, results))
  end)

  it("permute and slice keep every bit", function()
    local bits = tanto.rand({ 3, 40, 50 }, { dtype = "uint32" }):to_bytes()
    local x = tanto.from_bytes(bits, { 3, 40, 50 }, "float32")
    silicon.with(function()
      oracle.checking(function(check)
        check("permute", { x, { 3, 1, 2 } })
        check("slice", { x:tilize(), 3, 4, 40 }, { layout = "tile" })
      end)
    end)
  end)

  it("a comparison takes all the bits of a number", function()
    local y = tanto.tensor({ 0.1, 1000.75 }, { dtype = "float32" })
    silicon.with(function()
      assert.same({ { 1, 0 }, { 0, 0 } }, { y:eq(0.1):totable(), y:gt(1000.75):totable() })
    end)
  end)
end)
