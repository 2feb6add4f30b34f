-- .safetensors files: the length of a JSON header, that header, and the data that it indexes.
local arrays = require "tanto.tensor.arrays"
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local files = require "tanto.files"

local refuse = arrays.refuse
local LENGTH_BYTES, LONGEST_HEADER, ALIGNMENT, METADATA = 8, 100000000, 8, "__metadata__"

-- The format's dtypes, as in a .npy header. bfloat16 holds every value of the F8 types.
-- stylua: ignore
local CODES = {
  BOOL = "b1", U8 = "u1", U16 = "u2", U32 = "u4", U64 = "u8", I8 = "i1", I16 = "i2", I32 = "i4",
  I64 = "i8", F16 = "f2", BF16 = "B2", F32 = "f4", F64 = "f8",
  F8_E4M3 = "e1", F8_E5M2 = "E1", F8_E4M3FNUZ = "z1", F8_E5M2FNUZ = "Z1", F8_E8M0 = "p1",
}
-- stylua: ignore
local OTHER_KINDS = {
  C64 = "complex numbers", F4 = "4-bit floats", F6_E2M3 = "6-bit floats", F6_E3M2 = "6-bit floats",
}
local NAMES = {}
for name, code in pairs(CODES) do
  NAMES[code] = name
end

local safetensors = { OPTIONS = { "format", "metadata" } }

---@alias tanto.SafetensorsEntry { name: string, first: integer, stop: integer, dtype: any, shape: any }

---@param input tanto.Input
---@return table header
---@return integer data_offset
local function read_header(input)
  arrays.check_whole("header's length", LENGTH_BYTES, input.reach(LENGTH_BYTES))
  input.seek(0)
  local length = string.unpack("<i8", input.text(LENGTH_BYTES))
  if length < 0 or length > LONGEST_HEADER then
    refuse("its header's length is damaged: the format allows %d bytes", LONGEST_HEADER)
  end
  arrays.check_whole("header", length, input.reach(LENGTH_BYTES + length) - LENGTH_BYTES)
  local header = files.parse_json(input.take(length))
  if header[1] ~= nil then
    refuse "its header is damaged: it is a list, not an object"
  end
  return header, LENGTH_BYTES + length
end

---@param metadata any
---@return boolean
local function is_texts(metadata)
  for key, value in pairs(type(metadata) == "table" and metadata or { false }) do
    if type(key) ~= "string" or type(value) ~= "string" then
      return false
    end
  end
  return true
end

---@param header table
---@return tanto.SafetensorsEntry[] # in the order of their data
local function entries_of(header)
  local entries = {}
  for name, fields in pairs(header) do
    local range = type(fields) == "table" and fields.data_offsets
    local first, stop = table.unpack(type(range) == "table" and #range == 2 and range or {})
    if
      math.type(first) ~= "integer"
      or math.type(stop) ~= "integer"
      or first > stop
      or first < 0
    then
      refuse("tensor %s: its data_offsets are not a start and an end", expect.show(name))
    end
    entries[#entries + 1] =
      { name = name, first = first, stop = stop, dtype = fields.dtype, shape = fields.shape }
  end
  table.sort(entries, function(a, b)
    if a.first ~= b.first then
      return a.first < b.first
    end
    return a.stop < b.stop or a.stop == b.stop and a.name < b.name
  end)
  return entries
end

---The format has every byte of the data belong to one tensor.
---@param input tanto.Input
---@param entries tanto.SafetensorsEntry[]
---@param offset integer
local function check_layout(input, entries, offset)
  local stop = 0
  for i, entry in ipairs(entries) do
    if entry.first > stop then
      refuse(
        "tensor %s: a gap of %d bytes lies before it",
        expect.show(entry.name),
        entry.first - stop
      )
    elseif entry.first < stop then
      refuse("tensor %s: it overlaps %s", expect.show(entry.name), expect.show(entries[i - 1].name))
    end
    stop = entry.stop
  end
  local found = input.reach(offset + math.min(stop, math.maxinteger - offset - 1) + 1) - offset
  arrays.check_whole("data", stop, found)
  if found > stop then
    refuse("it is damaged: more follows the %d bytes of its tensors", stop)
  end
end

---@param entry tanto.SafetensorsEntry
---@param offset integer
---@return tanto.StoredArray
local function describe(entry, offset)
  local code = CODES[entry.dtype]
  if not code then
    local kind = OTHER_KINDS[entry.dtype] or "an unknown type"
    refuse("it holds %s (%s)", kind, expect.show(entry.dtype))
  end
  local dims, type = arrays.check_shape(entry.shape), "<" .. code
  local needed, given = arrays.bytes(dims, type), entry.stop - entry.first
  if needed ~= given then
    refuse("its shape and dtype take %d bytes, but its data_offsets span %d", needed, given)
  end
  return {
    name = entry.name,
    dims = dims,
    type = type,
    dtype = dtypes.nearest[code] or "bfloat16",
    offset = offset + entry.first,
  }
end

---@param input tanto.Input
---@param options tanto.LoadOptions
---@return tanto.StoredArray[]
---@return table<string, string>? metadata
function safetensors.list(input, options)
  local header, offset = read_header(input)
  local metadata = header[METADATA] or {}
  if not is_texts(metadata) then
    refuse("its %s is damaged: it may only have strings", METADATA)
  end
  header[METADATA] = nil
  local entries, list = entries_of(header), {}
  for _, entry in ipairs(entries) do
    if options.wants(entry.name) then
      list[#list + 1] = arrays.for_tensor(entry.name, describe, entry, offset)
    end
  end
  check_layout(input, entries, offset)
  return list, metadata
end

---@param text string
---@return string
local function quote(text)
  return '"' .. core.json_escape(text) .. '"'
end

---@param metadata any
---@return string
local function metadata_text(metadata)
  local items = {}
  for i, key in ipairs(arrays.names(metadata, "the metadata")) do
    local what = ("the metadata's %s"):format(expect.show(key))
    if not utf8.len(expect.string(metadata[key], what)) then
      expect.fail("%s is not UTF-8", what)
    end
    items[i] = quote(key) .. ":" .. quote(metadata[key])
  end
  return ("%s:{%s}"):format(quote(METADATA), table.concat(items, ","))
end

---With the widest elements first, each lies at a multiple of its size.
---@param tensors table<string, tanto.Tensor>
---@param names string[]
---@return string[]
local function aligned_order(tensors, names)
  local order = {}
  for _, width in ipairs { 4, 2, 1 } do
    for _, name in ipairs(names) do
      order[#order + 1] = dtypes.of[tensors[name].format].bytes == width and name or nil
    end
  end
  return order
end

---@param path string
---@param tensors table<string, tanto.Tensor>
---@param names string[]
---@param options { metadata: table<string, string>? }
function safetensors.save(path, tensors, names, options)
  if tensors[METADATA] then
    expect.fail("a .safetensors file keeps the name %s for the option metadata", METADATA)
  end
  local parts, stop = {}, 0
  local entries = { options.metadata ~= nil and metadata_text(options.metadata) or nil }
  for _, name in ipairs(aligned_order(tensors, names)) do
    local dims, type, first = tensors[name].dims, dtypes.of[tensors[name].format].type, stop
    stop = first + arrays.bytes(dims, type)
    parts[#parts + 1] = { header = "", tensor = tensors[name], type = type }
    entries[#entries + 1] = ('%s:{"dtype":"%s","shape":[%s],"data_offsets":[%d,%d]}'):format(
      quote(name),
      NAMES[type:sub(2)],
      table.concat(dims, ","),
      first,
      stop
    )
  end
  local header = "{" .. table.concat(entries, ",") .. "}"
  header = header .. (" "):rep(-#header % ALIGNMENT)
  if #header > LONGEST_HEADER then
    expect.fail("a .safetensors header can have %d bytes, not %d", LONGEST_HEADER, #header)
  end
  table.insert(parts, 1, { header = string.pack("<s8", header) })
  files.write_pieces(path, arrays.pieces(parts))
end

return safetensors
