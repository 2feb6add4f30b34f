-- Arrays in files: what the formats have in common. Their elements are converted a stretch at a
-- time, so that no second copy of a tensor is made.
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local storage = core.storage
local STRETCH = 1 << 15 -- elements

---An array that a file holds. Its size has been checked against the file's.
---@class tanto.StoredArray
---@field name string?
---@field dims integer[]
---@field type string of its elements, as in a .npy header
---@field dtype string what it loads as by default
---@field is_column_major boolean?
---@field offset integer of its elements, in the file or in its member of a zip archive
---@field member integer? that member's number

---@class tanto.LoadOptions
---@field dtype string?
---@field wants fun(name: string): boolean

local arrays = {}

---@param format string the cause, to which `tanto.load` adds the path
---@param ... any
function arrays.refuse(format, ...)
  core.raise("io", format:format(...))
end

---Raises an error of the given code again as `io`, with more context. Other errors pass unchanged.
---@param failure any
---@param code string
---@param format string whose last `%s` is for the cause
---@param ... string
function arrays.explain(failure, code, format, ...)
  if type(failure) ~= "table" or failure.code ~= code then
    core.rethrow(failure)
  end
  local words = { ... }
  words[#words + 1] = failure.message:sub(#code + #": " + 1)
  arrays.refuse(format, table.unpack(words))
end

---Calls a function that deals with one tensor of many.
---@generic T
---@param name string
---@param action fun(...): T
---@param ... any
---@return T
function arrays.for_tensor(name, action, ...)
  local succeeded, result = pcall(action, ...)
  if not succeeded then
    local format = "tensor %s: %s\n  load's option 'only' can leave a tensor out"
    arrays.explain(result, "io", format, expect.show(name))
  end
  return result
end

---@param part string
---@param needed integer
---@param found integer
function arrays.check_whole(part, needed, found)
  if found < needed then
    arrays.refuse("it is truncated: its %s takes %d bytes, and it has %d", part, needed, found)
  end
end

---@param dims any
---@return integer[]
function arrays.check_shape(dims)
  local usable, result = pcall(shape.check, dims)
  if not usable then
    arrays.explain(result, "bad_argument", "%s")
  end
  return result
end

---@param dims integer[]
---@param type string
---@return integer
function arrays.bytes(dims, type)
  return shape.size(dims) * tonumber(type:sub(3)) --[[@as integer]]
end

---@param input tanto.Input
---@param array tanto.StoredArray
---@param format string
---@return tanto.Storage
local function read_elements(input, array, format)
  local from, to, size = array.type, dtypes.of[format].type, shape.size(array.dims)
  local width = arrays.bytes({}, from)
  if from:sub(2) == to:sub(2) and (width == 1 or from:sub(1, 1) == "<") then
    return input.take(size * width)
  end
  local rows, stretch = storage.new(arrays.bytes(array.dims, to)), nil
  for first = 0, size - 1, STRETCH do
    local count = math.min(size - first, STRETCH)
    stretch = input.take(count * width, stretch)
    local fits, index, value = storage.convert(stretch, from, to, 0, count, rows, first)
    if not fits then
      local number = first + index + 1
      arrays.refuse("%s cannot hold its value %s, number %d in the file", format, value, number)
    end
  end
  return rows
end

---@param input tanto.Input
---@param array tanto.StoredArray
---@param format string
---@return tanto.Tensor
function arrays.read(input, array, format)
  if array.member then
    input.enter(array.member)
    input.text(array.offset)
  else
    input.seek(array.offset)
  end
  local rows = read_elements(input, array, format)
  if array.is_column_major then
    rows = storage.from_column_major(rows, array.dims, dtypes.of[format].bytes)
  end
  return tensor.on_host(rows, array.dims, format)
end

---@param map any
---@param what string
---@return string[] # its keys, sorted, which zip and JSON can both hold
function arrays.names(map, what)
  for name in pairs(expect.table(map, what)) do
    if type(name) ~= "string" or not utf8.len(name) or name:find("\0", 1, true) then
      expect.refuse(name, "a name in " .. what, "UTF-8 text without a NUL")
    end
  end
  return expect.keys(map)
end

---A tensor as a file will hold it.
---@class tanto.Part
---@field header string
---@field tensor tanto.Tensor?
---@field type string? of its elements there, which holds all its values

---@param t tanto.Tensor
---@param type string
---@return tanto.Pieces
local function elements_of(t, type)
  local rows, own, size = tensor.content(t), dtypes.of[t.format].type, shape.size(t.dims)
  local done, stretch = 0, nil
  return function()
    local first, count = done, math.min(size - done, own == type and size or STRETCH)
    done = first + count
    if count == 0 or own == type then
      return count > 0 and rows or nil
    end
    stretch = storage.convert(rows, own, type, first, count, count == STRETCH and stretch or nil)
    return stretch
  end
end

---A device tensor is read only when its turn comes.
---@param parts tanto.Part[]
---@return tanto.Pieces
function arrays.pieces(parts)
  local done, elements = 0, nil
  return function()
    local piece = elements and elements()
    if piece or done == #parts then
      return piece
    end
    done = done + 1
    local part = parts[done]
    elements = part.tensor and elements_of(part.tensor, part.type)
    return part.header
  end
end

return arrays
