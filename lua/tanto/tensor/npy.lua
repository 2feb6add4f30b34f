-- NumPy's .npy files: a magic string, a version, a Python dict that describes the array, its data.
local arrays = require "tanto.tensor.arrays"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local files = require "tanto.files"
local lpeg = require "tanto.util.peg"

local refuse = arrays.refuse
local MAGIC, DATA_ALIGNMENT, LONGEST_HEADER = "\x93NUMPY", 64, 0xFFFF

-- stylua: ignore
local OTHER_KINDS = {
  O = "Python objects", c = "complex numbers", U = "strings", S = "strings",
  M = "dates", m = "time spans", V = "raw records", f = "extended floats",
}
-- Few kernels take these two, so they are loaded as they are only on request.
local WIDENED = { f2 = "float32", i1 = "int32" }

local npy = {}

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

---@param input tanto.Input at the start
---@param reach fun(bytes: integer): integer
---@return string header
---@return integer data_offset
local function take_header(input, reach)
  local start = input.text(reach(8))
  if start:sub(1, #MAGIC) ~= MAGIC:sub(1, #start) then
    refuse "it is not a .npy file"
  elseif reach(12) < 12 then
    refuse("it is truncated: it has only %d bytes", reach(12))
  end
  local major, minor = start:byte(7, 8)
  if major < 1 or major > 3 then
    refuse("its format version is %d.%d, and only 1 to 3 are known", major, minor)
  end
  local width = major == 1 and 2 or 4
  local length = string.unpack("<I" .. width, input.text(width))
  local offset, taken = 8 + width, math.min(length, LONGEST_HEADER)
  arrays.check_whole("header", offset + taken, reach(offset + taken))
  local text = input.text(taken)
  if text:find "descr['\"]%s*:%s*%[" then
    refuse "it holds a structured array, not plain numbers"
  elseif length > taken then
    refuse("its header is damaged: it claims %d bytes", length)
  end
  return text, offset + length
end

---@param text string
---@return { descr: string, fortran_order: boolean, shape: integer[] }
local function parse_header(text)
  local header = {}
  for _, pair in ipairs(dict:match(text) or {}) do
    header[pair[1]] = pair[2]
  end
  if
    type(header.descr) ~= "string"
    or type(header.fortran_order) ~= "boolean"
    or type(header.shape) ~= "table"
  then
    refuse("its header is damaged: %s", expect.show(text:match "^[%g ]*"))
  end
  return header
end

---@param descr string
---@param dtype string?
---@return string
local function element_type(descr, dtype)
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

---@param input tanto.Input at the start of the file, or of a member of an archive
---@param reach fun(bytes: integer): integer as the input's, for that file or member
---@param dtype string? the one that was asked for
---@return tanto.StoredArray
function npy.describe(input, reach, dtype)
  local text, offset = take_header(input, reach)
  local header = parse_header(text)
  local dims, type = arrays.check_shape(header.shape), element_type(header.descr, dtype)
  local bytes = arrays.bytes(dims, type)
  arrays.check_whole("data", bytes, reach(offset + bytes) - offset)
  return {
    dims = dims,
    type = type,
    dtype = WIDENED[type:sub(2)] or dtypes.nearest[type:sub(2)],
    is_column_major = header.fortran_order,
    offset = offset,
  }
end

---@param t tanto.Tensor
---@return tanto.Part # NumPy has no bfloat16
function npy.part(t)
  local type = dtypes.of[t.format == "bfloat16" and "float32" or t.format].type
  local text = ("{'descr': '%s', 'fortran_order': False, 'shape': (%s%s), }"):format(
    type,
    table.concat(t.dims, ", "),
    #t.dims == 1 and "," or ""
  )
  text = text .. (" "):rep(-(#MAGIC + 4 + #text + 1) % DATA_ALIGNMENT) .. "\n"
  return { header = MAGIC .. string.pack("<BBs2", 1, 0, text), tensor = t, type = type }
end

---@param path string
---@param t tanto.Tensor
function npy.save(path, t)
  files.write_pieces(path, arrays.pieces { npy.part(t) })
end

return npy
