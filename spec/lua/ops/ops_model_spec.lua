-- What a model needs beyond right values on random cases: methods, layers, and the two examples.
local oracle = require "spec.support.oracle"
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

  it("load their code when they are first needed, and each has some", function()
    local script = [[print(package.loaded["tanto.ops.matmul"], type(ops.matmul))]]
    assert.equal("nil\tfunction\n", (support.run { support.program, "-e", script }))
    for name, op in pairs(ops) do
      assert.equal(name, require("tanto.dsl.op").describe(op).name)
    end
  end)

  it("reshape keeps a tensor where it is, unless told otherwise", function()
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

  it("compare integers of any two formats", function()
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

  it("take all the bits of a number under silicon numerics", function()
    local y = tanto.tensor({ 0.1, 1000.75 }, { dtype = "float32" })
    support.with_settings({ numerics = "silicon" }, { numerics = "ieee" }, function()
      assert.same({ { 1, 0 }, { 0, 0 } }, { y:eq(0.1):totable(), y:gt(1000.75):totable() })
    end)
  end)

  it("reshape needs no free L1", function()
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

describe("a layer", function()
  it("norms a constant row to its bias, however large that is", function()
    local y = tanto
      .full({ 2, 100 }, 12345.678, { dtype = "float32" })
      :layer_norm { bias = ones { 100 } }
    assert(y:equal(ones({ 2, 100 }, { dtype = "float32" })))
  end)

  it("keeps its bound over long sums, and in little L1", function()
    local function near(mean, ...)
      return (tanto.randn({ ... }, { dtype = "float32", seed = mean }) + mean):to_host()
    end
    oracle.checking(function(check)
      check("attention", { near(0, 2, 8), near(1, 30000, 8), near(5, 30000, 8) })
      check("layer_norm", { near(1000, 32, 40000) })
      local outliers = near(0, 16, 65536)
      outliers:set(1, 1, 1e7)
      check("layer_norm", { outliers })
      check("avg_pool2d", { near(3, 100, 120, 2), { 100, 120 } })
      local shard = { strategy = "height", grid = "0,0", shape = { 1, 1100 << 10 } }
      local _ <close> = tanto
        .zeros({ 1, 1100 << 10 }, { dtype = "uint8" })
        :to(tanto.default_device(), { shard = shard })
      local x = near(1, 200, 300)
      check("attention", { x, x, x }, { causal = true, mask = near(0, 200) })
      check("permute", { x, { 2, 1 } })
      check("conv2d", { near(1, 20, 20, 100), near(2, 200, 100, 3, 3) })
    end)
  end)

  it(
    "attends without writing its scores to DRAM, or reading the keys that it cannot see",
    function()
      local x = tanto.randn({ 1024, 32 }):tilize()
      local whole, causal =
        x:attention(x, x):report(), x:attention(x, x, { causal = true }):report()
      assert.equal(x:global():bytes(), whole.dram_written_bytes)
      assert(causal.dram_read_bytes < 0.6 * whole.dram_read_bytes)
    end
  )

  it("moves every bit under silicon numerics", function()
    local bits = tanto.rand({ 3, 40, 50 }, { dtype = "uint32" }):to_bytes()
    local x = tanto.from_bytes(bits, { 3, 40, 50 }, "float32")
    support.with_settings({ numerics = "silicon" }, { numerics = "ieee" }, function()
      oracle.checking(function(check)
        check("permute", { x, { 3, 1, 2 } })
        check("slice", { x:tilize(), 3, 4, 40 }, { layout = "tile" })
      end)
    end)
  end)
end)

describe("the example", function()
  local function succeeds(...)
    local output, status = support.run { ... }
    assert(status == 0, output)
    return output
  end

  it("of ResNet-18 matches NumPy, with weights that NumPy has saved", function()
    local folder <close> = support.folder()
    local first, second = folder.path .. "/first.npz", folder.path .. "/second.npz"
    succeeds(support.program, "examples/resnet18.lua", "--save", first)
    succeeds(oracle.python, "examples/resnet18/check.py", first, "0.01")
    oracle.run(
      folder,
      [[
weights = dict(np.load("first.npz"), **{"bn1.num_batches_tracked": np.int64(7)})
weights["fc.bias"] += 1
for name in "images", "logits", "own_logits": del weights[name]
np.savez("weights", **weights)
np.save("images", np.random.default_rng(1).normal(0.5, 1, (2, 3, 37, 50)))]]
    )
    local output = succeeds(
      support.program,
      "--profile",
      "examples/resnet18.lua",
      folder.path .. "/weights.npz",
      "--image",
      folder.path .. "/images.npy",
      "--dtype",
      "float32",
      "--save",
      second
    )
    assert.matches("modelled_cycles.-conv2d .-With our add_relu.-add_relu +8 ", output)
    succeeds(oracle.python, "examples/resnet18/check.py", second, "1e-5")
  end)

  it("of a Llama matches NumPy, with seeded weights and with a checkpoint's", function()
    local folder <close> = support.folder()
    local saved, checkpoint = folder.path .. "/saved.npz", folder.path .. "/model.safetensors"
    succeeds(support.program, "examples/llama.lua", "--count", "2", "--save", saved)
    succeeds(oracle.python, "examples/llama/check.py", saved, "0.03")
    local config = {
      vocab_size = 50,
      hidden_size = 48,
      intermediate_size = 70,
      num_hidden_layers = 2,
      num_attention_heads = 6,
      num_key_value_heads = 2,
      rope_parameters = { rope_theta = 500 },
      tie_word_embeddings = true,
      rms_norm_eps = 1e-6,
    }
    local weights = dofile("examples/llama/network.lua").seeded_weights(config)
    weights["lm_head.weight"] = nil -- tied to the embeddings
    tanto.save(checkpoint, weights)
    folder:write("config.json", require("dkjson").encode(config))
    local words = {
      support.program,
      "--profile",
      "--trace",
      folder.path .. "/trace.json",
      "examples/llama.lua",
      checkpoint,
    }
    for word in
      ("--dtype float32 --count 4 --prompt" .. (" 7 49 3"):rep(10) .. " --save"):gmatch "%S+"
    do
      words[#words + 1] = word
    end
    words[#words + 1] = saved
    assert.matches(
      "modelled_cycles.-attention.-With our swiglu.-swiglu +8 ",
      succeeds(table.unpack(words))
    )
    succeeds(oracle.python, "examples/llama/check.py", saved, "1e-5")
  end)

  it("refuses a checkpoint that is of another network", function()
    local llama = dofile "examples/llama/network.lua"
    local function refuses(text, weights, changes)
      local config = setmetatable(changes, { __index = llama.SMALL })
      assert.error_matches(function()
        llama.prepare(weights, config)
      end, text, 1, true)
    end
    refuses(
      "'model.layers.0.self_attn.q_norm.weight'",
      { ["model.layers.0.self_attn.q_norm.weight"] = ones { 1 } },
      {}
    )
    refuses("rope_type is llama3", {}, { rope_parameters = { rope_type = "llama3" } })
    refuses("model_type is gemma", {}, { model_type = "gemma" })
  end)
end)
