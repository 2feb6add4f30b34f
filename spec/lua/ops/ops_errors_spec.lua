-- What the ops say about wrong arguments.
local op = require "tanto.dsl.op"
local sfpu = require "tanto.ops.sfpu"
local support = require "spec.support"
local tanto = require "tanto"

local ops, fails, ones = tanto.ops, support.fails, tanto.ones
local x, integers = ones { 4, 6 }, ones({ 4, 6 }, { dtype = "int32" })

-- Checks that a message gives the code, then the op's name, and then no other op's name.
local function assert_named(name, failure)
  local start = ("%s: %s: "):format(failure.code, name)
  assert.equal(start, tostring(failure.message):sub(1, #start), tostring(failure))
  assert.is_nil(ops[failure.message:match("^([%w_]+): ", #start + 1)], failure.message)
end

describe("ops refuse", function()
  local wide, floats = ones { 4, 7 }, ones({ 4, 6 }, { dtype = "float32" })
  local image, narrow = ones { 1, 5, 5, 3 }, { strategy = "height", grid = "2x1", shape = { 2, 5 } }
  -- Each case has a text or several that the message must contain, an op, and its arguments.
  -- stylua: ignore
  for _, case in ipairs {
    { { "4x6", "4x7" }, "add", x, wide },
    { { "float32", "int32" }, "mul", floats, integers },
    { { "4x6 has 6 columns", "4x7 has 4 rows" }, "matmul", x, wide },
    { { "2x4x6", "3x6x4" }, "matmul", ones { 2, 4, 6 }, ones { 3, 6, 4 } },
    { { "4x6", "2x5" }, "untilize", x, { shard = narrow } },
    { { "the input must hold floats", "int32" }, "exp", integers },
    { "each operand must hold floats", "div", integers, 2 },
    { "int32 cannot hold 0.5", "add", integers, 0.5 },
    { "int32 cannot hold", "tilize", integers, { pad = 0.5 } },
    { { "dim", "2 dimensions", "3" }, "sum", x, { dim = 3 } },
    { "no elements", "max", ones { 3, 0 }, { dim = 2 } },
    { { "step 2", "did you mean 'log'" }, "chain", x, { "exp", "lgo" } },
    { "this op takes 2 inputs", "elu", x },
    { "the parameter must be a number", "elu", x, "1" },
    { "from 0 to 1", "dropout", x, { p = 2 } },
    { "a tensor", "add", 1, 2 },
    { "the last index must be from 2 to 6", "slice", x, 2, 2, 7 },
    { "the first index must be from 1 to 4", "slice", x, 1, 0, 2 },
    { "4x6 and 4x7 cannot be joined: only dimension 1", "concat", { x, ones { 4, 7 } } },
    { "item 1 of the list must be a tensor", "concat", {} },
    { "the order has dimension 2 twice", "permute", x, { 2, -1 } },
    { "4x6 has 24 elements, but 5x4 has 20", "reshape", x, { 5, -1 } },
    { "4x6 does not broadcast to 6", "broadcast_to", x, { 6 } },
    { "for each of its 2 dimensions, not for 1", "pad", x, { { 1, 1 } } },
    { "the id at (2) is 4", "embedding", tanto.tensor { 0, 4 }, x },
    { "the id at (1) is -1", "embedding", tanto.tensor({ -1 }, { dtype = "int32" }), x },
    { "the id at (1) is 0.5", "embedding", tanto.tensor { 0.5 }, x },
    { "a low or a high bound", "clamp", x, nil, nil, {} },
    { "keepdim must be true or false", "sum", x, { keepdim = 1 } },
    { "a weight of [outputs, inputs], not 4x6 bfloat16 and 6x4", "linear", x, ones { 6, 4 } },
    { "the bias must be a vector of 4, but it is 6", "linear", x, x, { bias = ones { 6 } } },
    { "the weight must be a vector of 6", "rms_norm", x, { weight = x } },
    { "an even width", "rope", ones { 4, 5 } },
    { "a multiple of the keys'", "attention", ones { 3, 4, 6 }, ones { 2, 4, 6 }, ones { 2, 4, 6 } },
    { "has 4 keys for 5 queries", "attention", ones { 5, 6 }, x, x, { causal = true } },
    { "the mask is 2x4x4, but the scores are 4x4", "attention", x, x, x, { mask = ones { 2, 4, 4 } } },
    { "give mask:typecast 'uint8'", "attention", x, x, x, { mask = tanto.arange(4):gt(1) } },
    { "has 3 channels in its last dimension", "conv2d", image, ones { 8, 5, 3, 3 } },
    { "a window of 7x7 does not fit images of 5x5", "conv2d", image, ones { 8, 3, 7, 7 } },
    { "at most half of the window", "max_pool2d", image, 2, { padding = 2 } },
    { "the input of step 2 (exp) must hold floats", "chain", integers, { "abs", "exp" } },
    { "step 1 (exp) takes no parameter", "chain", x, { { "exp", 2 } } },
  } do
    local texts, name = type(case[1]) == "table" and case[1] or { case[1] }, case[2]
    it(("%s: %s"):format(name, table.concat(texts, ", ")), function()
      local failure = fails("bad_argument", function()
        ops[name](table.unpack(case, 3, name == "clamp" and 6 or #case))
      end, table.unpack(texts))
      assert_named(name, failure)
    end)
  end

  it("an out that does not suit, or that other cores still read", function()
    local square = ones({ 64, 64 }):to(tanto.default_device(), { layout = "tile" })
    fails("bad_argument", function()
      ops.exp(x, { out = square })
    end, "4x6", "64x64")
    fails("bad_argument", function()
      ops.transpose(square, { out = square })
    end, "over its input")
    assert.equal(2, ops.add(square, square, { out = square }):get(64, 64))
  end)

  it("to move a tensor over itself", function()
    local square = ones({ 6, 6 }):to(tanto.default_device())
    for _, call in ipairs {
      { "permute", square, { 2, 1 } },
      { "rope", square },
      { "concat", { square } },
    } do
      call[#call + 1] = { out = square }
      fails("bad_argument", function()
        ops[call[1]](table.unpack(call, 2))
      end, "over its input")
    end
  end)
end)

describe("an error about an argument names the op that was called", function()
  it("for every op, whichever input or option is wrong", function()
    local released, count = ones { 4, 6 }, 0
    released:release()
    -- The inputs with which each op works, where they are not copies of `square`.
    local square, image = ones { 6, 6 }, ones { 4, 4, 2 }
    local INPUTS = {
      avg_pool2d = { image, 2 },
      broadcast_to = { square, { 6, 6 } },
      chain = { square, { "exp" } },
      concat = { { square } },
      conv2d = { image, ones { 2, 2, 1, 1 } },
      map = {
        square,
        function(value)
          return value
        end,
      },
      max_pool2d = { image, 2 },
      pad = { square, { { 0, 0 }, { 0, 0 } } },
      permute = { square, { 2, 1 } },
      reshape = { square, { 36 } },
      slice = { square, 1, 1, 2 },
      typecast = { square, "float32" },
    }
    local misshapen = ones({ 7 }):to(tanto.default_device())
    for name, called in pairs(ops) do
      local described, inputs = op.describe(called), INPUTS[name] or {}
      local takes_number = sfpu.on_one_slot[name] ~= nil
      for i = 1, described.inputs do
        inputs[i] = inputs[i] or i > 1 and takes_number and 2 or square
      end
      local function refuses(code, position, value)
        local arguments = { table.unpack(inputs) }
        arguments[position] = value
        local ok, failure = pcall(called, table.unpack(arguments))
        assert.same({ name, position, false, code }, { name, position, ok, failure.code })
        assert_named(name, failure)
        count = count + 1
      end
      local last = described.inputs + 1
      for position = 1, last do
        refuses("bad_argument", position, "wrong")
      end
      refuses("closed", 1, name == "concat" and { released } or released)
      refuses("bad_argument", last, { unknown = 1 })
      refuses("bad_argument", last, { out = misshapen })
      for _, option in ipairs(described.options) do
        refuses("bad_argument", last, { [option] = "wrong" })
      end
    end
    assert(count > 500, count)
  end)

  it("and not another op that it runs as a step", function()
    local function clamp()
      ops.clamp(x, ones { 5 }, nil) -- with one bound, it is `maximum`
    end
    assert_named("clamp", fails("bad_argument", clamp, "do not broadcast"))
  end)

  it("through an operator, or a method that checks its own arguments", function()
    for name, action in pairs {
      add = function()
        return x + ones { 5 }
      end,
      concat = function()
        x:concat "wrong"
      end,
      reshape = function()
        x:reshape { 5 }
      end,
    } do
      assert_named(name, fails("bad_argument", action))
    end
  end)

  it("if it is a user's, unless the error is that of a stock op in its plan", function()
    local line = debug.getinfo(1, "l").currentline + 1
    local function plan(input, options)
      options.output(input:shape(), input:dtype())
      return ops.exp(input)
    end
    local mine = tanto.op(plan, { name = "mine" })
    local function failure_of(called, ...)
      return select(2, pcall(called, ...))
    end
    assert_named("mine", failure_of(mine))
    for _, options in ipairs { { unknown = 1 }, { cores = 0 }, { out = x } } do
      assert_named("mine", failure_of(mine, x, options))
    end
    assert_named("exp", failure_of(mine, integers))
    local place = "the op at spec/lua/ops/ops_errors_spec.lua:" .. line
    assert_named(place, failure_of(tanto.op(plan), x, { cores = 0 }))
  end)
end)
