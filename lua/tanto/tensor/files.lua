-- Loading and saving. The formats' modules are required on first use, to keep the start quick.
local expect = require "tanto.util.expect"
local tensor = require "tanto.tensor"

local tensor_files = {}

---@class tanto.Tensor
local Tensor = tensor.Tensor

---Reads a .npy file as a host tensor, or an .npz or .safetensors file as a table of them by name.
---A float `dtype` converts the floats and an integer one the integers, or all if there are none.
---`only` is a list of the names to load, or a function that says whether to load a name.
---With `metadata`, a second result has the strings in a .safetensors file's header.
---@param path string a file or a pipe, whose content says what format it has
---@param options { dtype: string?, only: string[]|(fun(name: string): any)?, metadata: boolean? }?
---@return any # a tensor, or a table of tensors
---@return table<string, string>?
function tensor_files.load(path, options)
  return require "tanto.tensor.load"(path, options)
end

---@param path any
---@return string? # the format of tables that it names
function tensor_files.archive_format(path)
  local ending = expect.string(path, "the path"):sub(-#".safetensors"):lower()
  return ending:match "%.(npz)$" or ending:match "%.(safetensors)$"
end

---Writes a .npy file, in which bfloat16 and the block formats become float32, exactly.
---@param path string a file that exists is replaced only if the save succeeds
function Tensor:save(path, ...)
  expect.no_options("save", ...)
  tensor.check(self)
  if tensor_files.archive_format(path) then
    expect.fail("a tensor in %s needs a name: use tanto.save(path, { name = tensor })", path)
  end
  require("tanto.tensor.npy").save(path, self)
end

---Writes a table of tensors by name as an .npz or a .safetensors file, or one tensor as a .npy file.
---`format` is "npz" or "safetensors", for a path that does not end so. An .npz file takes
---`compress`, and a .safetensors file takes `metadata`, a table of strings.
---@param path string a file that exists is replaced only if the save succeeds
---@param tensors table<string, tanto.Tensor>|tanto.Tensor
---@param options { format: string?, compress: boolean?, metadata: table<string, string>? }?
function tensor_files.save(path, tensors, options)
  if tensor.is(tensors) then
    return tensors:save(path, options)
  end
  local names, checked = require("tanto.tensor.arrays").names(tensors, "the tensors"), {}
  for _, name in ipairs(names) do
    checked[name] = tensor.check(tensors[name], expect.show(name))
  end
  options = expect.options(options, "the options", { "format", "compress", "metadata" })
  local format = tensor_files.archive_format(path)
  if options.format ~= nil then
    format = expect.one_of(options.format, "the format", { "npz", "safetensors" })
  elseif not format then
    expect.fail("%s must end in .npz or .safetensors, unless the option format names one", path)
  end
  local writer = require("tanto.tensor." .. format)
  expect.options(options, ("the options of the format %s"):format(format), writer.OPTIONS)
  writer.save(path, checked, names, options)
end

return tensor_files
