-- Loads tensors from a file, whose content says what format it has.
local arrays = require "tanto.tensor.arrays"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local files = require "tanto.files"

local refuse = arrays.refuse

-- How files begin. The last ones are often found where weights were expected.
local MARKS = {
  { "\x93NUMPY", format = "npy" },
  { "PK\3\4", format = "npz" },
  { "PK\5\6", format = "npz" },
  { "version h", "a Git LFS pointer, and not the file itself: fetch that with git lfs pull" },
  {
    "\x80\2",
    "a pickle, as from torch.save: save its state_dict with safetensors.torch.save_file",
  },
  { "\x80\3", "a pickle: save its arrays with numpy.savez" },
  { "\x80\4", "a pickle: save its arrays with numpy.savez" },
  { "\x80\5", "a pickle: save its arrays with numpy.savez" },
  { "\x1F\x8B\8", "compressed with gzip: unpack it first" },
  { "GGUF", "a GGUF file, and not .npy, .npz or .safetensors" },
  { "\x89HDF", "an HDF5 file, and not .npy, .npz or .safetensors" },
  { "<!DOCTYPE", "a web page: the download has probably failed" },
  { "<!doctype", "a web page: the download has probably failed" },
  { "<html", "a web page: the download has probably failed" },
}

---@param start string the first 9 bytes, if it has them
---@param path string
---@return string
local function format_of(start, path)
  if start:find "^....\0\0\0\0{" then -- a header's length can look like any mark
    return "safetensors"
  end
  for _, mark in ipairs(MARKS) do
    if start:sub(1, #mark[1]) == mark[1] then
      return mark.format or refuse("it is %s", mark[2])
    end
  end
  if #start < 9 then
    refuse("it is truncated: it has only %d bytes", #start)
  elseif start:find '^{%s*"' or start:find "^{%s*$" then
    refuse "it is JSON: if it is a checkpoint's index, load the files that it names"
  elseif path:lower():sub(-#".safetensors") ~= ".safetensors" then
    refuse "it is not a .npy, .npz or .safetensors file"
  end
  return "safetensors" -- which has no mark, and whose reader can say what is wrong
end

---@param only any
---@return fun(name: string): boolean wants
---@return fun() check_found
local function selection(only)
  local is_listed, seen = {}, {}
  if only ~= nil and type(only) ~= "function" then
    for _, name in ipairs(expect.list(only, "only")) do
      is_listed[expect.string(name, "a name in only")] = true
    end
  end
  local function wants(name)
    seen[name] = true
    return only == nil or is_listed[name] or type(only) == "function" and only(name)
  end
  local function check_found()
    for _, name in ipairs(expect.keys(is_listed)) do
      if not seen[name] then
        refuse("it has no tensor %s%s", expect.show(name), expect.suggest(name, expect.keys(seen)))
      end
    end
  end
  return wants, check_found
end

---As in PyTorch, asking for bfloat16 must not round a checkpoint's ids and counters.
---@param list tanto.StoredArray[]
---@param dtype string
local function convert_its_kind(list, dtype)
  local kin = {}
  for _, array in ipairs(list) do
    kin[#kin + 1] = dtypes.of[array.dtype].float == dtypes.of[dtype].float and array or nil
  end
  for _, array in ipairs(kin[1] and kin or list) do
    array.dtype = dtype
  end
end

---@param path string
---@param given any
---@return tanto.Tensor|table<string, tanto.Tensor>
---@return table<string, string>? metadata
return function(path, given)
  local options = expect.options(given, "the options", { "dtype", "only", "metadata" })
  local dtype = options.dtype ~= nil and dtypes.check(options.dtype) or nil
  local gives_metadata = options.metadata ~= nil and expect.boolean(options.metadata, "metadata")
  local wants, check_found = selection(options.only)
  local metadata

  ---@param input tanto.Input
  local function read(input)
    local format = format_of(input.text(input.reach(9)), path)
    local reader = require("tanto.tensor." .. format)
    input.seek(0)
    if format == "npy" and type(options.only) == "table" then
      refuse "it is a .npy file, whose one tensor has no name"
    elseif format == "npy" then
      local array = reader.describe(input, input.reach, dtype)
      return arrays.read(input, array, dtype or array.dtype)
    end
    local list
    list, metadata = reader.list(input, { dtype = dtype, wants = wants })
    check_found()
    if dtype then
      convert_its_kind(list, dtype)
    end
    local tensors = {}
    for _, array in ipairs(list) do
      tensors[array.name] = arrays.for_tensor(array.name, arrays.read, input, array, array.dtype)
    end
    return tensors
  end

  local loaded = files.reading(path, function(input)
    local succeeded, result = pcall(read, input)
    return succeeded and result or arrays.explain(result, "io", "cannot load %s: %s", path)
  end)
  if gives_metadata then
    return loaded, metadata or {}
  end
  return loaded
end
