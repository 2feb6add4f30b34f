-- Every stock kernel, translated and run as Metal, must give the bits that it gives as Tanto.
-- TANTO_TRANSLATED_CASES adds that many random cases of each kind of op.
local cases = require "spec.support.op_cases"
local support = require "spec.support"
local tanto = require "tanto"
local translated = require "spec.support.translated"

local function input(shape, dtype, placement)
  local x = tanto.randn(shape, { dtype = dtype or "bfloat16", seed = #shape + shape[1] })
  return placement and x:to(tanto.default_device(), placement) or x
end

local function sharded(layout, shape)
  local shard = { strategy = "height", grid = "0-1,0", shape = shape }
  return { layout = layout, memory = "l1", shard = shard }
end

describe("a translated op gives the same bits:", function()
  local seen = {}

  local function compare(name, inputs, options)
    local function call()
      local arguments = { table.unpack(inputs) }
      arguments[#arguments + 1] = options
      local result <close> = tanto.ops[name](table.unpack(arguments))
      return result:to_bytes()
    end
    local expected, is_exact = call(), true
    support.with_settings({ check = "strict" }, { check = "basic" }, function()
      local bytes = translated.with(call, function(path, text)
        seen[path], is_exact = true, is_exact and not text:find "// Note:[^\n]*last bit"
      end)
      assert(bytes == expected or not is_exact, name .. " gives other bits")
    end)
    return is_exact
  end

  local function case(title, make)
    it(title, function()
      assert.is_true(compare(make()))
    end)
  end

  case("tilize_untilize", function()
    return "tilize_untilize", { input { 70, 50 } }, { cores = 2 }
  end)
  case("tilize_untilize, of rows that are not aligned", function()
    local global = input({ 1, 2000 }, nil, { layout = "row_major" }):global()
    return "tilize_untilize", { tanto.from_global(global, { 40, 50 }) }, {}
  end)
  case("tilize_untilize, of rows whose last shard is short", function()
    local shard = { strategy = "width", grid = "0-2,0", shape = { 40, 21 } }
    local x = input({ 40, 50 }, nil, { memory = "l1", shard = shard })
    return "tilize_untilize", { x }, { shard = shard }
  end)
  case("tilize", function()
    return "tilize", { input({ 64, 96 }, "float32") }, {}
  end)
  case("untilize, from shards", function()
    return "untilize", { input({ 64, 64 }, "bfloat16", sharded("tile", { 32, 64 })) }, {}
  end)
  case("dropout, into L1", function()
    return "dropout", { input { 40, 90 } }, { p = 0.3, seed = 5, memory = "l1" }
  end)
  case("a broadcast sub", function()
    return "sub", { input { 40, 70 }, input { 1, 70 } }, {}
  end)
  case("matmul, with multicast", function()
    return "matmul", { input { 128, 300 }, input { 300, 128 } }, { cores = "0-1,0-1" }
  end)
  case("transpose", function()
    return "transpose", { input { 40, 70 } }, {}
  end)
  case("convert_to_hwc", function()
    local shard = { strategy = "width", grid = "0-1,0", shape = { 32, 64 } }
    return "convert_to_hwc", { input({ 1, 1, 32, 128 }, nil, { memory = "l1", shard = shard }) }, {}
  end)
  case("mean", function()
    return "mean", { input { 40, 70 } }, { dim = 2 }
  end)
  case("a long sum of a vector", function()
    return "sum", { input({ 40000 }, "float32") }, { cores = 2 }
  end)
  case("a sum of integers, which the FPU of a card cannot fold", function()
    return "sum", { tanto.ones({ 3, 40, 70 }, { dtype = "int32" }) }, { dim = 2 }
  end)
  case("softmax", function()
    return "softmax", { input { 70, 40 } }, { dim = 1 }
  end)
  case("argmax", function()
    return "argmax", { input { 6, 300 } }, { cores = 3 }
  end)

  case("a slice of tiles", function()
    return "slice", { input({ 2, 70, 50 }, nil, { layout = "tile" }), 2, 5, 40 }, {}
  end)
  case("pad", function()
    return "pad", { input { 9, 50 }, { { 0, 0 }, { 3, 0 } } }, { value = 2 }
  end)
  case("permute", function()
    return "permute", { input { 3, 40, 50 }, { 3, 1, 2 } }, {}
  end)
  case("permute, of very short rows", function()
    return "permute", { input { 3, 100 }, { 2, 1 } }, {}
  end)
  case("embedding", function()
    return "embedding", { tanto.tensor { 3, 0, 3 }, input { 4, 40 } }, {}
  end)
  case("exp, of rows", function()
    return "exp", { input({ 9, 50 }, nil, {}) }, { layout = "row_major" }
  end)
  case("where", function()
    return "where", { input({ 40, 70 }):relu(), input { 40, 70 }, 2 }, {}
  end)
  case("a comparison of integers", function()
    return "le", { tanto.rand({ 40, 70 }, { dtype = "int32", seed = 1 }), 5 }, {}
  end)
  case("min", function()
    return "min", { input { 40, 70 } }, { dim = 2 }
  end)
  case("layer_norm", function()
    return "layer_norm", { input { 40, 70 } }, { weight = input { 70 }, bias = input { 70 } }
  end)
  case("rope", function()
    return "rope", { input { 2, 5, 48 } }, {}
  end)
  case("attention", function()
    local k = input { 150, 40 }
    return "attention", { input { 2, 40, 40 }, k, k }, { causal = true, mask = input { 150 } }
  end)
  case("conv2d", function()
    return "conv2d",
      { input { 1, 6, 7, 5 }, input { 45, 8 } },
      { size = 3, padding = 1, bias = input { 8 } }
  end)
  case("max_pool2d", function()
    return "max_pool2d", { input { 1, 6, 7, 16 }, 3 }, { stride = 2, padding = 1 }
  end)

  it("the cases above reach every stock kernel", function()
    local missed = {}
    for path in support.run({ "find", "kernels", "-name", "*.cpp" }):gmatch "kernels/(%S+)" do
      missed[#missed + 1] = not seen["tanto:" .. path] and path or nil
    end
    assert.same({}, missed)
  end)

  for kind, make in pairs(cases) do
    for seed = 1, tonumber(os.getenv "TANTO_TRANSLATED_CASES") or 0 do
      it(("random %s case %d"):format(kind, seed), function()
        math.randomseed(seed)
        local ok, problem = pcall(compare, make())
        math.randomseed()
        local refusal = not ok and tostring(problem):match ":%d+:%d+: [^\n]*a card[^\n]*"
        assert(ok or refusal and (refusal:find "integers" or refusal:find "int%d"), problem)
      end)
    end
  end
end)
