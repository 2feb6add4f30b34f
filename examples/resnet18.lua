-- Classifies an image with ResNet-18: first with the stock ops, and then with a kernel of our own at
-- the end of each residual block. Under --profile, each run also prints its modelled cycles by op.
--   tanto-lua [--profile] examples/resnet18.lua [WEIGHTS] [--image FILE] [--dtype NAME] [--save FILE]
local argparse = require "argparse"
local tanto = require "tanto"
local resnet = dofile(arg[0]:match "(.*)%.lua$" .. "/network.lua")

local parser = argparse("resnet18.lua", "Runs ResNet-18 on the simulated chip.")
parser:argument("weights", "An .npz or .safetensors file with torchvision's names."):args "?"
parser:option("--image", "A .npy file of normalised images, as [count, 3, height, width].")
parser:option("--dtype", "Of the weights and the activations.", "bfloat16")
parser:option("--save", "An .npz file for the weights, the images and the logits.")
local given = parser:parse()

-- The order of the elements does not matter to this kernel, so it takes rows as they are.
local add_relu = tanto.op(function(a, b, options)
  return {
    grid = options.grid,
    pipes = {
      as = { from = a },
      bs = { from = b },
      out = { to = options.output(a:shape(), a:dtype()) },
    },
    math = { "resnet18/add_relu.cpp", defines = { T = a:dtype() } },
  }
end, { name = "add_relu", upload = { layout = "row_major" } })

local weights = given.weights and tanto.load(given.weights) or resnet.seeded_weights()
local images = given.image and tanto.load(given.image)
  or tanto.randn({ 1, 3, 224, 224 }, { seed = 0 })
local model = resnet.prepare(weights, given.dtype)
local pixels = images:to_host({ dtype = given.dtype }):permute { 1, 3, 4, 2 }

local function classify(title, own)
  local recording <close> = tanto.settings().profile and tanto.record()
  local logits = resnet.forward(model, pixels, own)
  local totals = recording and recording:totals()
  print(("%s: class %s"):format(title, table.concat(logits:argmax({ dim = -1 }):totable(), ", ")))
  print(totals or "Run with --profile for the modelled cycles of each op.")
  return logits
end

local stock, own = classify "The stock ops", classify("With our add_relu", add_relu)
print(("The logits differ by at most %g."):format((own - stock):abs():max():get()))

if given.save then
  weights.images, weights.logits, weights.own_logits = images, stock, own
  tanto.save(given.save, weights)
end
