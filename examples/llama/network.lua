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

-- Calls `visit` with each weight's name and shape.
local function each_weight(config, visit)
  local width, hidden, heads =
    config.hidden_size, config.intermediate_size, config.num_attention_heads
  local shared = width // heads * (config.num_key_value_heads or heads)
  visit("model.embed_tokens", { config.vocab_size, width })
  for layer = 0, config.num_hidden_layers - 1 do
    local name = ("model.layers.%d."):format(layer)
    visit(name .. "input_layernorm", { width })
    visit(name .. "self_attn.q_proj", { width, width })
    visit(name .. "self_attn.k_proj", { shared, width })
    visit(name .. "self_attn.v_proj", { shared, width })
    visit(name .. "self_attn.o_proj", { width, width })
    visit(name .. "post_attention_layernorm", { width })
    visit(name .. "mlp.gate_proj", { hidden, width })
    visit(name .. "mlp.up_proj", { hidden, width })
    visit(name .. "mlp.down_proj", { width, hidden })
  end
  visit("model.norm", { width })
  visit("lm_head", { config.vocab_size, width })
end

-- Gives weights as a checkpoint has them.
function llama.seeded_weights(config)
  local weights, seed = {}, 0
  each_weight(config, function(name, shape)
    seed = seed + 1
    local noise = tanto.randn(shape, { seed = seed })
    weights[name .. ".weight"] = (shape[2] and noise / math.sqrt(shape[2]) or noise / 10 + 1):to_host()
  end)
  return weights
end

-- Other families use the same names, so what this network lacks must not pass unseen.
local function check_config(config)
  local rope = config.rope_scaling or config.rope_parameters or {}
  local function need(key, value, known)
    if value ~= nil and not known[value] then
      error(("this example cannot run a model whose %s is %s"):format(key, value), 0)
    end
  end
  need("model_type", config.model_type, { llama = true, mistral = true, qwen2 = true })
  need("hidden_act", config.hidden_act, { silu = true })
  need("rope_type", rope.rope_type or rope.type, { default = true })
  need(
    "partial_rotary_factor",
    rope.partial_rotary_factor or config.partial_rotary_factor,
    { true }
  )
  return rope.rope_theta or config.rope_theta
end

-- Puts the weights on the device, once.
function llama.prepare(weights, config, dtype)
  local model, parts = { weights = {}, config = config, rope_theta = check_config(config) }, {}
  each_weight(config, function(name)
    parts[name] = true
  end)
  for name, weight in pairs(weights) do
    if parts[name:match "^(.*)%.weight$" or name:match "^(.*_proj)%.bias$"] then
      model.weights[name] = weight:to(tanto.default_device(), { layout = "tile", dtype = dtype })
    elseif not name:find "inv_freq$" then
      error(("this network has no use for the weight '%s'"):format(name), 0)
    end
  end
  if config.tie_word_embeddings then
    model.weights["lm_head.weight"] = model.weights["model.embed_tokens.weight"]
  end
  return model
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
  local turn = { base = model.rope_theta, offset = cache.k and cache.k:shape()[2] or 0 }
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
  local tokens, logits, caches, config = {}, {}, {}, model.config
  if
    config.use_sliding_window ~= false and #prompt + count > (config.sliding_window or math.huge)
  then
    error("this example cannot go past the model's sliding_window", 0)
  end
  for i = 1, count do
    logits[i] = step(model, i == 1 and prompt or { tokens[i - 1] }, caches, swiglu or llama.swiglu)
    tokens[i] = logits[i]:argmax():get()
  end
  return tokens, tanto.ops.concat(logits)
end

return llama
