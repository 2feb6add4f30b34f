-- NumPy's .npz files: a zip archive with a member NAME.npy for each array.
local arrays = require "tanto.tensor.arrays"
local expect = require "tanto.util.expect"
local files = require "tanto.files"
local npy = require "tanto.tensor.npy"

local refuse = arrays.refuse
local STORED, DEFLATED, LONGEST_NAME = 0, 8, 0xFFFF - #".npy"
local EMPTY_ARCHIVE = "PK\5\6" .. ("\0"):rep(18) -- which libzip does not write
local OTHER_METHODS = { [9] = "Deflate64", [12] = "bzip2", [14] = "LZMA", [93] = "Zstandard" }
local MOST_INFLATION = 1032 -- 258 bytes for two bits

local npz = { OPTIONS = { "format", "compress" } }

---Folders, and what macOS adds when it zips one.
---@param member tanto.ZipMember
---@return boolean
local function is_litter(member)
  local name = member.name
  local is_folder = name:sub(-1) == "/" and member.bytes == 0
  return is_folder or name:sub(-9) == ".DS_Store" or name:find "^__MACOSX/.-%._" ~= nil
end

---Members that shared their data could ask for any amount of memory.
---@param input tanto.Input
---@return tanto.ZipMember[]
local function read_directory(input)
  local members, left = input.members(), input.reach(math.maxinteger)
  for _, member in ipairs(members) do
    if member.name:sub(-9) == "/data.pkl" then
      refuse "it is a PyTorch pickle: save its state_dict with safetensors.torch.save_file"
    elseif member.packed_bytes > left then
      refuse "its zip directory is damaged: the members take more bytes than the file has"
    end
    left = left - member.packed_bytes
  end
  return members
end

---@param member tanto.ZipMember
local function check_packing(member)
  local bytes, packed, method = member.bytes, member.packed_bytes, member.method
  if member.is_encrypted then
    refuse "it is encrypted"
  elseif method ~= STORED and method ~= DEFLATED then
    local name = OTHER_METHODS[method] or ("the zip method %d"):format(method)
    refuse("it is compressed with %s, and only Deflate is known", name)
  elseif method == STORED and bytes ~= packed or bytes > packed * MOST_INFLATION then
    refuse("it is damaged: %d bytes of the archive cannot hold its %d", packed, bytes)
  end
end

---@param input tanto.Input
---@param member tanto.ZipMember
---@param number integer
---@param dtype string?
---@return tanto.StoredArray
local function describe(input, member, number, dtype)
  check_packing(member)
  input.enter(number)
  local array = npy.describe(input, function(bytes)
    return math.min(bytes, member.bytes)
  end, dtype)
  local surplus = member.bytes - array.offset - arrays.bytes(array.dims, array.type)
  if surplus > 0 then -- its CRC would go untested
    refuse("it is damaged: it has %d bytes more than its header says", surplus)
  end
  array.member = number
  return array
end

---@param input tanto.Input
---@param options tanto.LoadOptions
---@return tanto.StoredArray[]
function npz.list(input, options)
  local list, is_seen = {}, {}
  for i, member in ipairs(read_directory(input)) do
    local name = member.name:sub(-4) == ".npy" and member.name:sub(1, -5) or member.name
    if not is_litter(member) and options.wants(name) then
      if is_seen[name] then
        refuse("it has two members for the name %s", expect.show(name))
      end
      local array = arrays.for_tensor(name, describe, input, member, i, options.dtype)
      list[#list + 1], array.name, is_seen[name] = array, name, true
    end
  end
  return list
end

---@param path string
---@param tensors table<string, tanto.Tensor>
---@param names string[]
---@param options { compress: boolean? }
function npz.save(path, tensors, names, options)
  local compresses = options.compress ~= nil and expect.boolean(options.compress, "compress")
  local parts, members = {}, {}
  for i, name in ipairs(names) do
    if #name > LONGEST_NAME then
      expect.fail("a name in an .npz file can have %d bytes, not %d", LONGEST_NAME, #name)
    end
    parts[i] = npy.part(tensors[name])
    local bytes = #parts[i].header + arrays.bytes(tensors[name].dims, parts[i].type)
    members[i] = { name = name .. ".npy", bytes = bytes }
  end
  if not members[1] then
    return files.write(path, EMPTY_ARCHIVE)
  end
  files.write_pieces(path, arrays.pieces(parts), members, compresses)
end

return npz
