local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

local ops = tanto.ops

local function sharded(x, layout, strategy, grid, shape, orientation)
  local shard = { strategy = strategy, grid = grid, shape = shape, orientation = orientation }
  return x:to(tanto.default_device(), { layout = layout, shard = shard })
end

local function facts(y, ...)
  local found = {}
  for i, name in ipairs { ... } do
    found[i] = y:report()[name]
  end
  return found
end

describe("untilize", function()
  it("names its route", function()
    for _, case in ipairs {
      { "bfloat16", 256, "pack" },
      { "bfloat16", 257, "standard" },
      { "float32", 128, "pack" },
      { "float32", 160, "standard" },
      { "uint16", 32, "standard" },
      { "int32", 128, "pack" },
      { "int32", 257, "block_pack" },
      { "uint32", 4096, "block_pack" },
      { "uint8", 288, "block_pack" },
      { "int32", 32, "standard", false },
    } do
      local x = tanto.rand({ 33, case[2] }, { dtype = case[1] })
      local y = ops.untilize(x, { use_pack_untilize = case[4] })
      assert.same({ case[3], true }, { y:report().path, y:equal(x) })
    end
  end)

  it("double-buffers only a core with several blocks, and takes a shard whole", function()
    local x = tanto.rand { 256, 128 }
    local function sizes(y)
      assert.is_true(y:equal(x))
      return facts(y, "cores", "zero_copy", "input_tiles", "output_tiles")
    end
    assert.same({ 8, false, 4, 4 }, sizes(ops.untilize(x)))
    assert.same({ 3, false, 8, 8 }, sizes(ops.untilize(x, { cores = 3 })))
    assert.same(
      { 8, true, 4, 4 },
      sizes(ops.untilize(sharded(x, "tile", "height", "8x1", { 32, 128 })))
    )
    assert.same(
      { 4, true, 8, 2 },
      sizes(ops.untilize(sharded(x, "tile", "width", "8x1", { 256, 32 })))
    )
  end)

  it("leaves cores without a shard idle", function()
    local square, tall = tanto.rand { 64, 64 }, tanto.rand { 96, 32 }
    for _, orientation in ipairs { "row_major", "col_major" } do
      local y = ops.untilize(sharded(square, "tile", "block", "3x3", { 32, 32 }, orientation))
      assert.same({ 4, true }, { y:report().cores, y:equal(square) })
      y = ops.untilize(sharded(tall, "tile", "height", "3x3", { 64, 32 }, orientation))
      assert.same({ 2, true }, { y:report().cores, y:equal(tall) })
    end
  end)
end)

describe("tilize and untilize", function()
  it("split in two dimensions above 32 tiles a row, where that uses more cores", function()
    for _, case in ipairs {
      { { 64, 1024 }, "rows", 2 },
      { { 32, 33 * 32 }, "2d", 33 },
      { { 40 * 32, 40 * 32 }, "2d", 49 },
      { { 64 * 32, 33 * 32 }, "rows", 64 },
    } do
      local x = tanto.rand(case[1], { dtype = "uint8" })
      for _, op in ipairs { ops.tilize, ops.untilize, ops.tilize_untilize } do
        local y = op(x, { cores = 64 })
        assert.same({ case[2], case[3], true }, { y:report().split, y:report().cores, y:equal(x) })
      end
    end
  end)

  it("take rows far wider than L1", function()
    for _, shape in ipairs { { 32, 131072 }, not support.sanitized and { 16, 5210112 } or nil } do
      local x <close> = tanto.rand(shape)
      local tiled <close> = ops.tilize(x)
      local y <close> = ops.untilize(tiled)
      assert.is_true(y:equal(x))
    end
  end)

  it("shrink their frames when L1 is nearly full", function()
    local device = tanto.default_device()
    collectgarbage()
    local _ <close> = tanto.Local(device, "uint8", device:free_l1_bytes() - (40 << 10))
    local x = tanto.rand({ 70, 900 }, { dtype = "float32" })
    assert.is_true(ops.untilize(ops.tilize(x)):equal(x))
    assert.is_true(ops.tilize_untilize(x):equal(x))
  end)

  it("keep bits and padding in the shapes for which tt-metal has bug reports", function()
    oracle.checking(function(check)
      for _, cores in ipairs { 1, 64 } do
        local ramp = tanto.arange(1024, { dtype = "int32" }):map(function(v)
          return v % 256
        end, { dtype = "uint8" })
        check("tilize", { ramp:reshape { 32, 32 } }, { cores = cores })
        check("tilize", { tanto.rand { 33, 31 } }, { cores = cores, pad = 5 })
        local floats = tanto.rand({ 1, 1000 }, { dtype = "float32" })
        check("untilize", { check("tilize", { floats }, { cores = cores, pad = 7.0 }) })
        check("untilize", { tanto.rand({ 1, 257 }, { dtype = "int32" }) }, { cores = cores })
      end
      for _, shape in ipairs { { 0 }, { 0, 64 }, { 3, 0, 5 } } do
        check("untilize", { check("tilize", { tanto.zeros(shape) }) })
        check("tilize_untilize", { tanto.zeros(shape) })
      end
      check("tilize_untilize", { tanto.rand({ 8, 16, 30, 6, 2 }, { dtype = "float32" }) })
    end)
  end)

  it("write into a given tensor", function()
    local x, device = tanto.rand { 50, 70 }, tanto.default_device()
    local out = tanto.from_global(tanto.Global(device, "bfloat16", 3500, 10), { 50, 70 })
    assert.equal(out, ops.untilize(x, { out = out }))
    assert.is_true(out:equal(x))
  end)
end)

describe("the channel conversions", function()
  it("work on shards where they lie, and leave each on its core", function()
    oracle.checking(function(check)
      local x = sharded(tanto.rand { 1, 1, 1000, 4 }, "tile", "height", "3x1", { 352, 32 })
      local chw = check("convert_to_chw", { x })
      assert.same({ true, "transpose_untilize", 3 }, facts(chw, "zero_copy", "pattern", "cores"))
      assert.same(
        { "width", { 4, 352 } },
        { chw:placement().shard.strategy, chw:placement().shard.shape }
      )
      assert.is_true(check("convert_to_hwc", { chw }):equal(x))

      local rows = sharded(tanto.rand { 1, 1, 90, 300 }, "row_major", "height", "3x1", { 32, 320 })
      assert.same({ true, 3 }, facts(check("convert_to_hwc", { rows }), "zero_copy", "cores"))
    end)
  end)
end)

describe("the pattern of a unary op", function()
  it("follows the layouts and the placement", function()
    local x = tanto.rand { 64, 64 }
    local shards = sharded(x, "tile", "height", "2x1", { 32, 64 })
    local function chosen(...)
      return facts(ops.abs(...), "pattern", "zero_copy")
    end
    assert.same({ "eltwise_unary", false }, chosen(x))
    assert.same({ "transpose_untilize", false }, chosen(x, { layout = "row_major" }))
    assert.same({ "eltwise_unary", true }, chosen(shards))
  end)
end)
