-- A transformer block from the ops: attention with four heads, then a two-layer MLP, each after an
-- RMS norm and around a residual. Given a folder, it saves its weights and results there for NumPy:
--   tanto-lua examples/transformer.lua [FOLDER] && python3 examples/transformer_check.py FOLDER
local tanto = require "tanto"
local ops = tanto.ops

local TOKENS, MODEL, HEADS, HIDDEN = 100, 160, 4, 400
local HEAD = MODEL // HEADS

local device, saved, seed = tanto.default_device(), {}, 0

local function random(name, shape, fan_in)
  seed = seed + 1
  saved[name] = tanto.randn(shape, { seed = seed }):to(device) / math.sqrt(fan_in)
  return saved[name]
end

local x = random("x", { TOKENS, MODEL }, 1)
local w_query = random("w_query", { HEADS, MODEL, HEAD }, MODEL)
local w_key = random("w_key", { HEADS, MODEL, HEAD }, MODEL)
local w_value = random("w_value", { HEADS, MODEL, HEAD }, MODEL)
local w_out = random("w_out", { HEADS, HEAD, MODEL }, MODEL)
local w_up, b_up = random("w_up", { MODEL, HIDDEN }, MODEL), random("b_up", { HIDDEN }, 100)
local w_down, b_down = random("w_down", { HIDDEN, MODEL }, HIDDEN), random("b_down", { MODEL }, 100)

-- A token sees only itself and those before it.
local causal = tanto.zeros { TOKENS, TOKENS }
for token = 1, TOKENS do
  for later = token + 1, TOKENS do
    causal:set(token, later, -math.huge)
  end
end

local function norm(tokens)
  local mean_square = ops.mean(ops.square(tokens), { dim = -1, keepdim = true })
  return tokens * ops.chain(mean_square, { { "add_scalar", 1e-5 }, "rsqrt" })
end

-- The tokens broadcast over the heads, which are the matrices of a stack.
local function attention(tokens)
  local query, key = ops.matmul(tokens, w_query), ops.matmul(tokens, w_key)
  local scores = ops.matmul(query, ops.transpose(key)) / math.sqrt(HEAD) + causal
  local mixed = ops.matmul(ops.softmax(scores), ops.matmul(tokens, w_value))
  return ops.sum(ops.matmul(mixed, w_out), { dim = 1 })
end

local function mlp(tokens)
  return ops.matmul(ops.gelu(ops.matmul(tokens, w_up) + b_up), w_down) + b_down
end

saved.attention = attention(norm(x))
local attended = x + saved.attention
saved.mlp = mlp(norm(attended))
print(attended + saved.mlp)

for name, tensor in pairs(arg[1] and saved or {}) do
  tensor:save(("%s/%s.npy"):format(arg[1], name))
end
