-- The symbols of a Metal kernel, from what llvm-dwarfdump says of its unoptimised build.
local SP, RA, S0 = 2, 1, 8

-- clang keeps the caller's stack pointer in s0, and below that its return address and s0.
local FRAME = { top = { register = S0, 0 }, saved = { [RA] = -4, [S0] = -8 } }

---An entry has its attributes by name, as text, and its children in order.
---@alias tanto.DwarfEntry table<string|integer, any>

---@param text string
---@return tanto.DwarfEntry root
---@return table<integer, tanto.DwarfEntry> # by offset
local function read_entries(text)
  local root, by_offset = {}, {}
  local by_indent, entry, attribute = { [-1] = root }, root, "text"
  for line in text:gmatch "[^\n]+" do
    local offset, indent, tag = line:match "^(0x%x+):( +)DW_TAG_([%w_]+)"
    local name, content = line:match "^ DW_AT_([%w_]+)\t%((.*)"
    if tag then
      entry = { tag = tag, parent = by_indent[#indent - 2] }
      by_offset[tonumber(offset)], by_indent[#indent] = entry, entry
      table.insert(entry.parent, entry)
    elseif name then
      attribute, entry[name] = name, content
    elseif line:find "^ " then
      entry[attribute] = (entry[attribute] or "") .. line .. "\n"
    end
  end
  return root, by_offset
end

---@param text string?
---@return integer?
local function number(text)
  local digits = text and (text:match "^0x%x+" or text:match "^%-?%d+")
  local value = digits and tonumber(digits)
  if math.type(value) == "float" then -- past 2^63
    return tonumber(digits:sub(1, -2)) * 10 + tonumber(digits:sub(-1)) --[[@as integer]]
  end
  return value --[[@as integer?]]
end

---@param address string
---@return integer
local function site_of(address)
  return (tonumber(address) - 0x40000000) // 4 --[[@as integer]]
end

---@param text string?
---@return string?
local function quoted(text)
  return text
      and text:match('^"(.*)"%)$'):gsub("\\([0-7][0-7][0-7])", function(octal)
        return string.char(tonumber(octal, 8))
      end)
    or nil
end

---@class tanto.DwarfReader
---@field by_offset table<integer, tanto.DwarfEntry>
---@field layouts table<tanto.DwarfEntry, tanto.TypeLayout>
local Reader = {}
Reader.__index = Reader

---An inlined copy or a definition inherits the attributes of its declaration.
---@param entry tanto.DwarfEntry?
---@param name string
---@return string?
function Reader:get(entry, name)
  return entry
    and (
      entry[name]
      or self:get(self.by_offset[number(entry.abstract_origin or entry.specification)], name)
    )
end

---@param entry tanto.DwarfEntry
---@return tanto.TypeLayout
function Reader:layout_in(entry)
  return self:layout_of(self.by_offset[number(self:get(entry, "type"))])
end

---@type table<string, fun(reader: tanto.DwarfReader, entry: tanto.DwarfEntry, layout: tanto.TypeLayout): tanto.TypeLayout?>
local types = {}

function types.base_type(_, entry, layout)
  layout.kind = entry.encoding:find "float" and "float"
    or entry.encoding:find "boolean" and "bool"
    or "integer"
  layout.signed = entry.encoding:find "DW_ATE_signed" ~= nil
end

function types.typedef(reader, entry)
  return reader:layout_in(entry)
end
types.const_type, types.volatile_type, types.restrict_type, types.atomic_type =
  types.typedef, types.typedef, types.typedef, types.typedef

function types.enumeration_type(reader, entry, layout)
  layout.kind = "integer"
  return entry.type and reader:layout_in(entry)
end

function types.pointer_type(reader, entry, layout)
  layout.kind, layout.bytes = entry.tag == "pointer_type" and "integer" or "reference", 4
  layout.element = reader:layout_in(entry)
end
types.reference_type, types.rvalue_reference_type = types.pointer_type, types.pointer_type

function types.array_type(reader, entry)
  local layout = reader:layout_in(entry)
  for i = #entry, 1, -1 do
    local length = number(entry[i].count) or 0
    layout = { kind = "array", element = layout, length = length, bytes = length * layout.bytes }
  end
  return layout
end

---@param member tanto.DwarfEntry
---@param layout tanto.TypeLayout
---@return tanto.Part
local function part_of(member, layout)
  local offset, bits = number(member.data_member_location) or 0, number(member.bit_size)
  local shift = number(member.data_bit_offset)
    or bits and 8 * number(member.byte_size) - bits - number(member.bit_offset)
  if shift then
    offset, shift = offset + shift // 8, shift % 8
    local bytes = (shift + bits + 7) // 8
    layout =
      { kind = layout.kind, signed = layout.signed, bytes = bytes, bits = bits, shift = shift }
  end
  return { name = quoted(member.name), offset = offset, layout = layout }
end

-- The members of a base class, or of an anonymous member, count as the struct's own.
function types.structure_type(reader, entry, layout)
  if entry.library and entry.name == '"__vBase")' or entry.name == '"__vCond")' then
    return { kind = "opaque", name = "vector of the SFPU", bytes = layout.bytes }
  end
  layout.kind, layout.members = "struct", {}
  for _, child in ipairs(entry) do
    if child.tag == "inheritance" or child.tag == "member" and not child.declaration then
      local part = part_of(child, reader:layout_in(child))
      if child.tag == "inheritance" and part.layout.kind == "opaque" then
        return part.layout
      end
      table.insert(layout.members, part)
    end
  end
end
types.class_type, types.union_type = types.structure_type, types.structure_type

---@param entry tanto.DwarfEntry?
---@return tanto.TypeLayout
function Reader:layout_of(entry)
  if not entry or not types[entry.tag] then
    return { kind = "opaque", name = "value of an unknown type", bytes = 0 }
  elseif not self.layouts[entry] then
    self.layouts[entry] = { kind = "struct", members = {}, bytes = number(entry.byte_size) or 0 }
    self.layouts[entry] = types[entry.tag](self, entry, self.layouts[entry]) or self.layouts[entry]
  end
  return self.layouts[entry]
end

---@param expression string
---@param base integer the register that the function's variables are found from
---@return tanto.Path? # nil for an operation that unoptimised builds do not use
local function path_of(expression, base)
  local path = { 0 }
  for op, rest in expression:gmatch "DW_OP_([%w_]+) ?([^,)\n]*)" do
    path.register = op == "fbreg" and base or tonumber(op:match "^breg(%d+)") or path.register
    if op == "deref" then
      path[#path + 1] = 0
    elseif op == "fbreg" or op == "addr" or op == "plus_uconst" or op:find "^breg%d" then
      path[#path] = path[#path] + tonumber(rest:match "[+-]?%w+$")
    else
      return nil
    end
  end
  return path
end

---@param constant string
---@param layout tanto.TypeLayout
---@return string?
local function bytes_of(constant, layout)
  local value = number(constant)
  return value and ("<i8"):pack(value):sub(1, layout.bytes)
end

---A variable that moves is added once for each of its places.
---@param entry tanto.DwarfEntry
---@param base integer
---@param variables tanto.Variable[]
function Reader:add_variable(entry, base, variables)
  local name, layout = quoted(self:get(entry, "name")), self:layout_in(entry)
  local location, constant = entry.location or "", self:get(entry, "const_value")
  local line = entry.tag == "variable" and number(self:get(entry, "decl_line")) or nil
  if not name or name:find "^__" then
    return
  end
  local address = location:find "^DW_OP" and path_of(location, base) or nil
  table.insert(variables, {
    name = name,
    layout = layout,
    line = line,
    address = address,
    bytes = constant and bytes_of(constant, layout),
  })
  for from, to, expression in location:gmatch "%[(0x%x+), (0x%x+)%): ([^\n]*)" do
    table.insert(variables, {
      name = name,
      layout = layout,
      address = path_of(expression, base),
      from = site_of(from),
      to = site_of(to),
    })
  end
end

---@param entry tanto.DwarfEntry
---@return integer[]
local function ranges_of(entry)
  local ranges = {}
  if entry.high_pc and number(entry.low_pc) then
    return { site_of(entry.low_pc:match "0x%x+"), site_of(entry.high_pc:match "0x%x+") }
  end
  for address in (entry.ranges or ""):gsub("^[^[]*", ""):gmatch "0x%x+" do
    ranges[#ranges + 1] = site_of(address)
  end
  return ranges
end

---@param entry tanto.DwarfEntry
---@param base integer
---@param file tanto.Scope which gets the functions, wherever they are declared
---@param scope tanto.Scope?
function Reader:add_children(entry, base, file, scope)
  for _, child in ipairs(entry) do
    local tag, is_library = child.tag, self:get(child, "library") ~= nil
    if tag == "variable" or tag == "formal_parameter" then
      if scope and not is_library then
        self:add_variable(child, base, scope.variables)
      end
    elseif (child.low_pc or child.ranges) and tag ~= "compile_unit" then
      local inner = { ranges = ranges_of(child), variables = {}, scopes = {} }
      inner.name, inner.is_library = quoted(self:get(child, "name")), is_library
      inner.frame = tag == "subprogram" and FRAME or nil
      inner.call = child.call_line
        and { file = quoted(child.call_file):gsub("^%./", ""), line = number(child.call_line) }
      table.insert((inner.frame and file or scope or file).scopes, inner)
      local own_base = child.frame_base and tonumber(child.frame_base:match "reg(%d+)")
      self:add_children(child, own_base or base, file, inner)
    else
      local is_outermost = tag == "compile_unit" or tag == "namespace"
      self:add_children(child, base, file, is_outermost and file or nil)
    end
  end
end

---@param text string
---@return tanto.Scope
return function(text)
  local root, by_offset = read_entries(text)
  local file = { variables = {}, scopes = {} }
  setmetatable({ by_offset = by_offset, layouts = {} }, Reader):add_children(root, SP, file)
  for _, variable in ipairs(file.variables) do
    variable.line = nil
  end
  return file
end
