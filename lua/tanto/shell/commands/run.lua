-- Runs an op on tensors in files.
local argparse = require "argparse"
local cores = require "tanto.util.cores"
local expect = require "tanto.util.expect"
local files = require "tanto.files"
local op = require "tanto.dsl.op"
local tanto = require "tanto"
local tensor = require "tanto.tensor"
local tensor_files = require "tanto.tensor.files"

local HELP = {
  accumulate = "matmul: the format of the sums, float32 or bfloat16.",
  base = "rope: the base of the rotation angles.",
  bias = "linear, conv2d and layer_norm: the file that holds the bias.",
  causal = "attention: whether to hide the keys that come after each query, true or false.",
  cores = "How many cores to use, or a grid such as 4x2.",
  dim = "The dimension to work along. The first is 1, and the last is -1.",
  dtype = "matmul, linear, conv2d and map: the format of the result.",
  eps = "layer_norm and rms_norm: the number that is added to the variance.",
  fidelity = "matmul, linear, conv2d and mul: lofi, hifi2, hifi3 or hifi4.",
  keepdim = "Reductions: whether the reduced dimension stays in the shape, true or false.",
  layout = "The result's layout on the device: row_major or tile.",
  mask = "attention: the file that holds the mask.",
  memory = "The result's memory on the device: dram or l1.",
  offset = "rope: the first position.",
  p = "dropout: the probability that an element becomes zero.",
  pad = "tilize: the value of the padding.",
  padding = "conv2d and the pools: a number, or DOWN,ACROSS.",
  scale = "dropout: the factor for the elements that are kept. attention: the factor for the scores.",
  seed = "dropout: the seed. The same seed zeroes the same elements.",
  shard = "How the result is sharded, as STRATEGY:GRID:HEIGHTxWIDTH[:ORIENTATION].",
  size = "conv2d: the size of the window, if the weight is given as a matrix.",
  stride = "conv2d and the pools: a number, or DOWN,ACROSS.",
  use_pack_untilize = "untilize: whether the packer may do the untilizing, true or false.",
  value = "pad: the value of the added elements.",
  weight = "layer_norm and rms_norm: the file that holds the weight.",
}
local WORDS =
  { ["true"] = true, ["false"] = false, inf = 1 / 0, ["-inf"] = -1 / 0, nan = math.abs(0 / 0) }

---@param text string
---@return any
local function value_of(text)
  if WORDS[text] ~= nil then
    return WORDS[text]
  end
  return tonumber(text) or text
end

---To Lua, the grid "0x4" would be a number.
---@param text string
---@return integer|string
local function cores_of(text)
  return text:find "^%d+$" and math.tointeger(tonumber(text)) or text
end

---@param text string such as "2,-1,3"
---@return any[]
local function list_of(text)
  local list = {}
  for item in text:gmatch "[^,]+" do
    list[#list + 1] = value_of(item)
  end
  return list
end

---@param text string such as "3" or "3,1"
---@return any
local function pair_of(text)
  return text:find "," and list_of(text) or value_of(text)
end

---@param text string such as "0:0,1:2"
---@return any[]
local function widths_of(text)
  local widths = {}
  for pair in text:gmatch "[^,]+" do
    widths[#widths + 1] = list_of((pair:gsub(":", ",")))
  end
  return widths
end

---@param text string
---@return tanto.Shard
local function shard_of(text)
  local strategy, grid, height, width, rest = text:match "^(%a+):([^:]+):(%d+)x(%d+):?(.*)$"
  if not strategy then
    expect.refuse(text, "--shard", "like height:4x1:64x128")
  end
  return {
    strategy = strategy,
    grid = cores.of(grid),
    shape = { tonumber(height), tonumber(width) },
    orientation = rest ~= "" and rest or nil,
  }
end

---@param text string such as "exp,add_scalar=1,log"
---@return table
local function steps_of(text)
  local steps = {}
  for step in text:gmatch "[^,]+" do
    local name, parameter = step:match "^(.-)=(.*)$"
    steps[#steps + 1] = name and { name, value_of(parameter) } or step
  end
  return steps
end

---@param text string such as "x * x:sigmoid()"
---@return function
local function function_of(text)
  local chunk, complaint = load("local x, row, column = ... return " .. text, "=expression", "t")
  if not chunk then
    expect.fail("map takes an expression in x, such as 'x * x': %s", complaint)
  end
  return chunk --[[@as function]]
end

-- The readers of second inputs and of options that are neither tensors nor numbers.
local SECOND_INPUTS = {
  typecast = tostring,
  chain = steps_of,
  map = function_of,
  permute = list_of,
  reshape = list_of,
  broadcast_to = list_of,
  pad = widths_of,
  max_pool2d = pair_of,
  avg_pool2d = pair_of,
}
local OPTIONS =
  { shard = shard_of, cores = cores_of, stride = pair_of, padding = pair_of, size = pair_of }
local TENSOR_OPTIONS = { bias = true, weight = true, mask = true }

---argparse takes "-1" for a flag, so negative numbers go through it with a space in front.
---@param args string[]
---@return table
local function parse(args)
  local parser = argparse("tanto-lua run", "Runs an op on .npy, .npz or .safetensors files.")
    :epilog("The ops: " .. table.concat(expect.keys(tanto.ops), " "))
    :help_max_width(100)
  parser:argument("op", "The name of the op.")
  parser
    :argument(
      "inputs",
      "The op's inputs. A tensor is FILE or FILE:NAME. Some ops also take a number, a dtype, a list "
        .. "(2,-1), widths (0:0,1:2), steps (exp,add_scalar=1) or an expression in x."
    )
    :args "+"
  parser
    :option(
      "-o --output",
      "The file to write. An .npz or .safetensors file names the tensor 'result'."
    )
    :count(1)
  parser:option("--as", "The format to load the inputs as, such as bfloat16.")
  parser:flag("-r --show-report", "Prints the launch's report.")
  for _, name in ipairs(expect.keys(HELP)) do
    parser:option("--" .. name:gsub("_", "-"), HELP[name])
  end
  local words = {}
  for i, word in ipairs(args) do
    words[i] = word:find "^%-" and type(value_of(word:match "[^,]*")) == "number" and " " .. word
      or word
  end
  return parser:parse(words)
end

---Both a path and a tensor's name can have colons.
---@param text string
---@return string path the longest prefix that names a file
---@return string? name
local function split_name(text)
  for at = #text + 1, 2, -1 do
    if (at > #text or text:sub(at, at) == ":") and files.is_taken(text:sub(1, at - 1)) then
      return text:sub(1, at - 1), at <= #text and text:sub(at + 1) or nil
    end
  end
  return text
end

---@param text string FILE or FILE:NAME
---@param dtype string?
---@return tanto.Tensor
local function tensor_of(text, dtype)
  local path, name = split_name(text)
  if name then
    return tanto.load(path, { dtype = dtype, only = { name } })[name]
  end
  local names = {}
  local function is_first(found)
    names[#names + 1] = found
    return #names == 1
  end
  local loaded = tanto.load(path, { dtype = dtype, only = is_first })
  if tensor.is(loaded) then
    return loaded
  elseif not names[1] then
    expect.fail("%s has no tensors", path)
  elseif names[2] then
    expect.fail("%s has %d tensors: name one, as in %s:%s", path, #names, path, names[1])
  end
  return loaded[names[1]]
end

---@param name string the op's
---@param position integer
---@param text string
---@param dtype string?
---@return any
local function input_of(name, position, text, dtype)
  if position == 2 and SECOND_INPUTS[name] then
    return SECOND_INPUTS[name](text)
  end
  local value = value_of(text:match "^ ?(.*)")
  return type(value) == "number" and value or tensor_of(text, dtype)
end

---@param args string[]
---@return boolean
return function(args)
  local given = parse(args)
  local name = expect.one_of(given.op, "the op", expect.keys(tanto.ops))
  local inputs, options, count = {}, {}, assert(op.describe(tanto.ops[name])).inputs
  if #given.inputs ~= count and name ~= "concat" then
    expect.fail("%s takes %d input%s, not %d", name, count, count == 1 and "" or "s", #given.inputs)
  end
  for i, text in ipairs(given.inputs) do
    inputs[i] = input_of(name, i, text, given.as)
  end
  for option in pairs(HELP) do
    local text = given[option]
    local read = OPTIONS[option] or value_of
    options[option] = text
      and (TENSOR_OPTIONS[option] and tensor_of(text, given.as) or read(text:match "^ ?(.*)"))
  end
  inputs = name == "concat" and { inputs } or inputs
  inputs[count + 1] = options
  local result <close> = tanto.ops[name](table.unpack(inputs))
  tanto.save(
    given.output,
    tensor_files.archive_format(given.output) and { result = result } or result
  )
  if given.show_report then
    print(result:report())
  end
  return true
end
