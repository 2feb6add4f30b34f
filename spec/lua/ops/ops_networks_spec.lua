-- The example networks, which use the ops as a model does. NumPy judges their results.
local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

local ones = tanto.ones

local function succeeds(...)
  return support.output_of { ... }
end

describe("the example", function()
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
      support.output_of(words)
    )
    succeeds(oracle.python, "examples/llama/check.py", saved, "1e-5")
  end)

  it("of a Llama refuses a checkpoint that is of another network", function()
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

  it("of a transformer matches NumPy", function()
    local folder <close> = support.folder()
    succeeds(support.program, "examples/transformer.lua", folder.path)
    succeeds(oracle.python, "examples/transformer_check.py", folder.path)
  end)
end)
