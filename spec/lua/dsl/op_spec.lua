-- Ops of a user's own.
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails
local NOTHING = { source = "void kernel() {}" }

local function zeros(shape)
  return tanto.zeros(shape, { dtype = "uint32" }):to(tanto.default_device())
end

describe("tanto.op", function()
  local function plan(x, amount, options)
    return {
      split = tanto.split_work(options.grid, x:shape()[1]),
      locals = { row = 1 },
      args = {
        x = x,
        y = options.output(x:shape(), "uint32"),
        amount = amount + (options.more or 0),
      },
      reader = {
        source = [[void kernel(global<uint32> x, global<uint32> y, local<uint32> row,
                               uint32 first, uint32 count, uint32 amount) {
          for (uint32 i = first; i < first + count; i++) {
            row.read(0, x, i, 1); read_barrier();
            row.set(0, row.get(0) + amount);
            row.write(0, y, i, 1); write_barrier();
          }}]],
      },
    }
  end
  local x = tanto.tensor({ { 1 }, { 2 }, { 3 } }, { dtype = "uint32" })

  for kind, add in pairs {
    declared = tanto.op(plan, { name = "add", options = { "more" } }),
    undeclared = tanto.op(plan),
  } do
    it("uploads, places its result and takes cores, if its options are " .. kind, function()
      local y = add(x, 10)
      assert.same({ { { 11 }, { 12 }, { 13 } }, 3 }, { y:totable(), y:report().cores })
      y = add(y, 20, { cores = 2, memory = "l1", more = 100 })
      assert.same({ { { 131 }, { 132 }, { 133 } }, 2 }, { y:totable(), y:report().cores })
      assert.equal("l1", y:placement().memory)
      assert(rawequal(y, add(x, 0, { out = y, cores = "5,5" })) and y:equal(x))
      y:release()
    end)

    it("checks its options, if they are " .. kind, function()
      for complaint, options in pairs {
        ["did you mean 'more'?"] = { mroe = 1 },
        ["did you mean 'cores'?"] = { core = 1 },
        ["from 1 to 64"] = { cores = 65 },
        ["not all on the device"] = { cores = "9x1" },
        ["the result is 3x1 uint32 in row_major layout, but out is 4x1"] = { out = zeros { 4, 1 } },
        ["out must be on the device"] = { out = x },
        ["which this op writes"] = { layout = "tile" },
        ["takes 2 inputs"] = x,
      } do
        fails("bad_argument", function()
          add(x, 1, options)
        end, complaint)
      end
    end)
  end

  it("uploads as it declares, and releases the upload", function()
    local seen, layout
    local op = tanto.op(function(input, _)
      seen, layout = input, input:placement().layout
      return { reader = NOTHING, result = tanto.empty_like(input) }
    end, { upload = { layout = "tile" } })
    assert(not op(x):is_null() and seen:is_null() and not x:is_null())
    assert.equal("tile", layout)
    fails("bad_argument", function()
      op(x, { memory = "l1" })
    end, "no option 'memory'")
  end)

  it("gives its plan a device input as its upload says, and a host input likewise", function()
    local device, values = tanto.default_device(), tanto.rand({ 64, 40 }, { seed = 1 })
    local shard = { strategy = "height", grid = "2x1", shape = { 32, 64 } }
    local places =
      { {}, { layout = "tile" }, { memory = "l1" }, { layout = "tile", shard = shard } }
    for _, upload in ipairs(places) do
      local wanted <close> = values:to(device, upload)
      local op = tanto.op(function(input, _)
        assert.equal(wanted:raw_bytes(), input:raw_bytes())
        if upload.memory or upload.shard then
          assert.same(wanted:placement(), input:placement())
        end
        return { reader = NOTHING, result = tanto.empty_like(input) }
      end, { upload = upload })
      op(values):release()
      for _, place in ipairs(places) do
        local input <close> = values:to(device, place)
        op(input):release()
        assert(input:equal(values))
      end
    end
  end)

  it("names the line where its plan returns a wrong table", function()
    local line = debug.getinfo(1, "l").currentline
    local op = tanto.op(function(input, is_early, _)
      if is_early then
        return { result = input, reader = NOTHING, pipes = { p = "inptu" } }
      end
      return { result = input, reader = NOTHING, noc = 0 }
    end, { name = "mine" })
    for offset, is_early in pairs { [3] = true, [5] = false } do
      local failure = fails("bad_argument", function()
        op(x, is_early)
      end, ("plan of mine returns, at spec/lua/dsl/op_spec.lua:%d"):format(line + offset))
      assert.equal(line + offset, failure.line)
    end
    assert.is_nil(debug.gethook())
  end)
end)

describe("an op's plan", function()
  local x = tanto.ones { 2, 2 }

  local function with_output(...)
    local given = table.pack(...)
    return tanto.op(function(options)
      return { reader = NOTHING, result = options.output(table.unpack(given, 1, given.n)) }
    end)
  end

  it("has its output's shape and dtype checked and copied", function()
    fails("bad_argument", with_output { 2 }, "the dtype must be")
    fails("bad_argument", with_output({ 2 }, "bf16"), "the dtype must be")
    fails("bad_argument", with_output(x, "uint8"), "a shape must be")
    fails("bad_argument", with_output({ 2.5 }, "uint8"), "a dimension must be")
    local shape = { 32, 32 }
    local y = with_output(shape, "bfloat8_b")()
    shape[1] = 64
    assert.same({ { 32, 32 }, "tile" }, { y:shape(), y:placement().layout })
  end)

  it("can pass its options on to another op", function()
    local function plan(input, options)
      return tanto.ops.sum(input, options)
    end
    for _, sum in ipairs { tanto.op(plan), tanto.op(plan, { options = { "dim" } }) } do
      local y = sum(x, { dim = 1, cores = "3,3", memory = "l1" })
      assert.same({ { 2, 2 }, "l1" }, { y:totable(), y:placement().memory })
      assert.equal(3, y:report().per_core[1].x)
    end
  end)

  it("cannot ignore the caller's placement", function()
    local exp = tanto.op(function(input, _)
      return tanto.ops.exp(input)
    end, { name = "exp" })
    assert.equal("dram", exp(x, { layout = "tile", memory = "dram" }):placement().memory)
    for wanted, options in pairs {
      ["tile in l1"] = { memory = "l1" },
      ["row_major in dram"] = { layout = "row_major" },
      ["tile in height"] = { shard = { strategy = "height", grid = "0,0", shape = { 32, 32 } } },
    } do
      fails("bad_argument", function()
        exp(x, options)
      end, "which is tile in dram and not " .. wanted)
    end
  end)

  it("cannot have an option that it would never see", function()
    fails("bad_argument", function()
      tanto.op(function(_) end, { options = { "grid" } })
    end, "cannot have an option 'grid'")
  end)

  it("must give a result, and must have a parameter for the options", function()
    local op = tanto.op(function(_)
      return { reader = NOTHING }
    end)
    fails("bad_argument", op, "call options.output")
    fails("bad_argument", function()
      op(zeros { 1 })
    end, "its function's last parameter")
  end)
end)
