-- A Llama-style decoder from the ops, with the names that Hugging Face's checkpoints and config.json use.
local tanto = require "tanto"

local ROWS = { layout = "row_major" }
local llama = {}

llama.SMALL = {
  vocab_size = 1000,
  hidden_size = 192,
  intermediate_size = 500,
  num_hidden_layers = 3,
  num_attention_heads = 4,
  num_key_value_heads = 2,
  rope_theta = 10000,
  rms_norm_eps = 1e-5,
}

-- Gives weights as a checkpoint has them.
function llama.seeded_weights(config)
  local weights, seed, width, hidden = {}, 0, config.hidden_size, config.intermediate_size
  local shared = width // config.num_attention_heads * config.num_key_value_heads
  local function add(name, shape)
    seed = seed + 1
    local noise = tanto.randn(shape, { seed = seed })
    weights[name .. ".weight"] = (shape[2] and noise / math.sqrt(shape[2]) or noise / 10 + 1):to_host()
  end
  add("model.embed_tokens", { config.vocab_size, width })
  for layer = 0, config.num_hidden_layers - 1 do
    local name = ("model.layers.%d."):format(layer)
    add(name .. "input_layernorm", { width })
    add(name .. "self_attn.q_proj", { width, width })
    add(name .. "self_attn.k_proj", { shared, width })
    add(name .. "self_attn.v_proj", { shared, width })
    add(name .. "self_attn.o_proj", { width, width })
    add(name .. "post_attention_layernorm", { width })
    add(name .. "mlp.gate_proj", { hidden, width })
    add(name .. "mlp.up_proj", { hidden, width })
    add(name .. "mlp.down_proj", { width, hidden })
  end
  add("model.norm", { width })
  add("lm_head", { config.vocab_size, width })
  return weights
end

-- Puts the weights on the device, once.
function llama.prepare(weights, config, dtype)
  if config.rope_scaling then
    error("this model scales its rope's frequencies, which ops.rope does not", 0)
  end
  local on_device = {}
  for name, weight in pairs(weights) do
    on_device[name] = weight:to(tanto.default_device(), { layout = "tile", dtype = dtype })
  end
  on_device["lm_head.weight"] = on_device["lm_head.weight"]
    or on_device["model.embed_tokens.weight"]
  return { weights = on_device, config = config }
end

local function weight_of(model, name)
  return model.weights[name .. ".weight"]
    or error(("the weights have no '%s.weight'"):format(name), 0)
end

local function norm(model, name, x)
  return x:rms_norm { weight = weight_of(model, name), eps = model.config.rms_norm_eps }
end

local function project(model, name, x, layout)
  return x:linear(
    weight_of(model, name),
    { bias = model.weights[name .. ".bias"], layout = layout }
  )
end

-- `cache` has the keys and values of the tokens so far, as [heads, tokens, width], and gains these.
local function attend(model, name, x, cache)
  local config, count = model.config, #x
  local turn = { base = config.rope_theta, offset = cache.k and cache.k:shape()[2] or 0 }
  local function heads(projection, how_many)
    return project(model, name .. projection, x, "row_major")
      :reshape({ count, how_many, -1 })
      :permute { 2, 1, 3 }
  end
  local shared = config.num_key_value_heads or config.num_attention_heads
  local q = heads("q_proj", config.num_attention_heads):rope(turn)
  for kind, new in pairs { k = heads("k_proj", shared):rope(turn), v = heads("v_proj", shared) } do
    cache[kind] = cache[kind] and cache[kind]:concat(new, { dim = 2 }) or new
  end
  local mixed = q:attention(cache.k, cache.v, { causal = true })
  return project(model, name .. "o_proj", mixed:permute({ 2, 1, 3 }, ROWS):reshape { count, -1 })
end

-- The middle of the MLP, which `generate` can be given another op for.
function llama.swiglu(gate, up)
  return gate:silu() * up
end

-- Gives the logits that follow the last of some new tokens.
local function step(model, tokens, caches, swiglu)
  local x = tanto
    .tensor(tokens, { dtype = "uint32" })
    :embedding(weight_of(model, "model.embed_tokens"), { layout = "tile" })
  for layer = 0, model.config.num_hidden_layers - 1 do
    local name = ("model.layers.%d."):format(layer)
    caches[name] = caches[name] or {}
    x = x
      + attend(model, name .. "self_attn.", norm(model, name .. "input_layernorm", x), caches[name])
    local y = norm(model, name .. "post_attention_layernorm", x)
    y = swiglu(project(model, name .. "mlp.gate_proj", y), project(model, name .. "mlp.up_proj", y))
    x = x + project(model, name .. "mlp.down_proj", y)
  end
  return norm(model, "model.norm", x:slice(1, -1, -1)):linear(
    weight_of(model, "lm_head"),
    { dtype = "float32" }
  )
end

-- Gives the `count` likeliest tokens after a prompt, one by one, and the logits that chose them.
function llama.generate(model, prompt, count, swiglu)
  local tokens, logits, caches = {}, {}, {}
  for i = 1, count do
    logits[i] = step(model, i == 1 and prompt or { tokens[i - 1] }, caches, swiglu or llama.swiglu)
    tokens[i] = logits[i]:argmax():get()
  end
  return tokens, tanto.ops.concat(logits)
end

return llama
