-- NumPy's .npy files: a magic string, a version, a Python dict that describes the array, its data.
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local files = require "tanto.files"
local lpeg = require "tanto.util.peg"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local storage = core.storage
local MAGIC, DATA_ALIGNMENT = "\x93NUMPY", 64

-- stylua: ignore
local OTHER_KINDS = {
  O = "Python objects", c = "complex numbers", U = "strings", S = "strings",
  M = "dates", m = "time spans", V = "raw records", f = "extended floats",
}
-- Few kernels take these two, so they are loaded as they are only on request.
local WIDENED = { f2 = "float32", i1 = "int32" }

local npy = {}

---@class tanto.Tensor
local Tensor = tensor.Tensor

-- Matches the dict, as a list of { key, value }.
local dict
do
  local space = lpeg.S " \t\r\n" ^ 0
  local function token(pattern)
    return pattern * space
  end
  local function list(open, item, close)
    return token(open) * lpeg.Ct((item * token "," ^ -1) ^ 0) * token(close)
  end
  local function quoted(mark)
    return mark * lpeg.C((1 - lpeg.P(mark)) ^ 0) * mark
  end
  local text = token(quoted "'" + quoted '"')
  local size = token(lpeg.R "09" ^ 1 / tonumber * lpeg.P "L" ^ -1) -- Python 2 wrote 3L
  local truth = token("True" * lpeg.Cc(true) + "False" * lpeg.Cc(false))
  local entry = lpeg.Ct(text * token ":" * (text + truth + list("(", size, ")")))
  dict = lpeg.compiled(space * list("{", entry, "}"))
end

---@alias tanto.npy.Refuse fun(format: string, ...: any)

---@param bytes string
---@param refuse tanto.npy.Refuse
---@return string header
---@return integer data_offset
local function split_header(bytes, refuse)
  if bytes:sub(1, 2) == "PK" then
    refuse "it is a zip archive (.npz, or from torch.save): save each array with numpy.save"
  elseif bytes:sub(1, #MAGIC) ~= MAGIC:sub(1, #bytes) then
    refuse "it is not a .npy file"
  elseif #bytes < 12 then
    refuse("it is truncated: it has only %d bytes", #bytes)
  end
  local major, minor = bytes:byte(7, 8)
  if major < 1 or major > 3 then
    refuse("its format version is %d.%d, and only 1 to 3 are known", major, minor)
  end
  local length, start = string.unpack(major == 1 and "<I2" or "<I4", bytes, 9)
  if #bytes < start + length - 1 then
    refuse("it is truncated: its header takes %d bytes, and it has %d", start + length - 1, #bytes)
  end
  return bytes:sub(start, start + length - 1), start + length - 1
end

---@param text string
---@param refuse tanto.npy.Refuse
---@return { descr: string, fortran_order: boolean, shape: integer[] }
local function read_header(text, refuse)
  if text:find "descr['\"]%s*:%s*%[" then
    refuse "it holds a structured array, not plain numbers"
  end
  local header = {}
  for _, pair in ipairs(#text < 0x10000 and dict:match(text) or {}) do
    header[pair[1]] = pair[2]
  end
  if
    type(header.descr) ~= "string"
    or type(header.fortran_order) ~= "boolean"
    or type(header.shape) ~= "table"
  then
    refuse("its header is damaged: %s", expect.show(text:match "^[%g ]*"))
  end
  local usable, failure = pcall(shape.check, header.shape)
  if not usable then
    refuse("%s", (failure --[[@as table]]).message)
  end
  return header
end

---@param descr string
---@param dtype string?
---@param refuse tanto.npy.Refuse
---@return string
local function element_type(descr, dtype, refuse)
  local order, code = descr:match "^([<>|=]?)(.*)$"
  if code == "V2" and dtype == "bfloat16" then -- as the ml_dtypes package saves it
    code = "B2"
  elseif not dtypes.nearest[code] or code == "B2" then
    local kind = OTHER_KINDS[code:sub(1, 1)] or "an unknown type"
    local hint = code == "V2" and ": if they are bfloat16, ask for that dtype" or ""
    refuse("it holds %s (%s)%s", kind, expect.show(descr), hint)
  end
  return (order == ">" and ">" or "<") .. code
end

---Reads a .npy file into a host tensor.
---@param path string
---@param options { dtype: string? }? by default, the nearest to the file's own, but 32 bits for float16 and int8
---@return tanto.Tensor
function npy.load(path, options)
  local dtype = expect.options(options, "the options", { "dtype" }).dtype
  dtype = dtype ~= nil and dtypes.check(dtype) or nil
  local function refuse(format, ...)
    core.raise("io", ("cannot load %s: %s"):format(path, format:format(...)))
  end
  local bytes = files.read(path)
  local text, offset = split_header(bytes, refuse)
  local header = read_header(text, refuse)
  local dims, from = header.shape, element_type(header.descr, dtype, refuse)
  local format, size =
    dtype or WIDENED[from:sub(2)] or dtypes.nearest[from:sub(2)], shape.size(dims)
  local wanted = size * tonumber(from:sub(3))
  if #bytes - offset < wanted then
    refuse("it is truncated: its data takes %d bytes, and it has %d", wanted, #bytes - offset)
  end
  local to = dtypes.of[format]
  local rows, index, value =
    storage.convert(storage.from_string(bytes), from, to.type, offset, size)
  if not rows then
    refuse("%s cannot hold its value %s, number %d in the file", format, value, index + 1)
  end
  ---@cast rows -?
  rows = header.fortran_order and storage.from_column_major(rows, dims, to.bytes) or rows
  return tensor.on_host(rows, dims, format)
end

---Writes a .npy file, in which bfloat16 and the block formats become float32, exactly.
---@param path string if the save fails, what was there stays whole
function Tensor:save(path, ...)
  expect.no_options("save", ...)
  local row = dtypes.of[tensor.check(self).format]
  local format = (row.block or self.format == "bfloat16") and "float32" or self.format
  local header = ("{'descr': '%s', 'fortran_order': False, 'shape': (%s%s), }"):format(
    dtypes.of[format].type,
    table.concat(self.dims, ", "),
    #self.dims == 1 and "," or ""
  )
  header = header .. (" "):rep(-(#MAGIC + 4 + #header + 1) % DATA_ALIGNMENT) .. "\n"
  local data = storage.to_string(tensor.converted(self, format))
  files.write(path, MAGIC .. string.pack("<BBs2", 1, 0, header), data)
end

return npy
