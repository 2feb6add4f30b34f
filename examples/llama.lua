-- Generates tokens with a Llama-style decoder and a key-value cache: first with the stock ops, and then
-- with a kernel of our own in each MLP. Under --profile, each run also prints its modelled cycles by op.
--   tanto-lua [--profile] examples/llama.lua [WEIGHTS...] [--prompt ID...] [--count N] [--save FILE]
local argparse = require "argparse"
local json = require "dkjson"
local tanto = require "tanto"
local llama = dofile(arg[0]:match "(.*)%.lua$" .. "/network.lua")

local parser = argparse("llama.lua", "Runs a Llama-style decoder on the simulated chip.")
parser:argument("weights", "The .safetensors or .npz files of a checkpoint."):args "*"
parser:option("--config", "Its config.json, if that is not beside the first.")
parser:option("--prompt", "The ids of its tokens."):args("+"):convert(tonumber)
parser:option("--count", "How many tokens to generate.", "8"):convert(tonumber)
parser:option("--dtype", "Of the weights and the activations.", "bfloat16")
parser:option("--save", "An .npz file for the weights, the tokens and the logits.")
local given = parser:parse()
if given.count < 1 then
  parser:error "--count must be at least 1"
end

-- silu(gate) * up in one pass, and with one rounding.
local swiglu = tanto.op(function(gate, up, options)
  local y = options.output(gate:shape(), gate:dtype(), { layout = "tile" })
  return {
    grid = options.grid,
    pipes = { gate = { from = gate }, up = { from = up }, y = { to = y } },
    math = function(k)
      for _ = 1, k.count do
        local gates <close> = k.gate:front()
        local ups <close> = k.up:front()
        local result <close> = k.y:back()
        local m <close> = k.math "float32"
        m:copy(gates, 0, 0)
        m:copy(ups, 0, 1)
        m:silu(0)
        m:mul_dst(0, 1)
        m:pack(0, result)
      end
    end,
  }
end, { name = "swiglu", upload = { layout = "tile" } })

local config, weights = llama.SMALL, {}
if given.weights[1] then
  local path = given.config or given.weights[1]:gsub("[^/]*$", "config.json", 1)
  local file <close> = assert(io.open(path))
  local decoded, _, problem = json.decode(file:read "a")
  config = decoded or error(("%s: %s"):format(path, problem), 0)
  for _, part in ipairs(given.weights) do
    for name, weight in pairs(tanto.load(part)) do
      weights[name] = weight
    end
  end
else
  weights = llama.seeded_weights(config)
end
local model, prompt =
  llama.prepare(weights, config, given.dtype), given.prompt or { 1, 17, 300, 42, 999 }

local function generate(title, own)
  local recording <close> = tanto.settings().profile and tanto.record()
  local tokens, logits = llama.generate(model, prompt, given.count, own)
  print(("%s: %s"):format(title, table.concat(tokens, " ")))
  print(
    recording and recording:totals() or "Run with --profile for the modelled cycles of each op."
  )
  return logits
end

local stock, own = generate "The stock ops", generate("With our swiglu", swiglu)
local difference = (own - stock):slice(1, 1, 1):abs():max():get()
print(("The first token's logits differ by at most %g."):format(difference))

if given.save then
  weights.prompt = tanto.tensor(prompt, { dtype = "int32" })
  weights.config = tanto.from_bytes(json.encode(config), { #json.encode(config) }, "uint8")
  weights.logits, weights.own_logits = stock, own
  tanto.save(given.save, weights)
end
