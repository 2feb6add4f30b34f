-- The language's types. Each exists once, so types compare with ==.
local types = {}

---@class tanto.Type
---@field kind "void"|"integer"|"element"|"global"|"local"|"pipe"|"semaphore"
---@field name string
---@field bits integer? of an integer
---@field signed boolean?
---@field format string? the host's name for it as an element type
---@field element tanto.Type? of a global, local or pipe

---@type table<string, tanto.Type>
types.named = {
  void = { kind = "void", name = "void" },
  bool = { kind = "integer", name = "bool", bits = 1, signed = false },
  semaphore = { kind = "semaphore", name = "semaphore" },
}
local named = types.named

for _, bits in ipairs { 8, 16, 32 } do
  for prefix, signed in pairs { int = true, uint = false } do
    local name = prefix .. bits
    local format = (bits == 32 or not signed) and name or nil
    named[name] = { kind = "integer", name = name, bits = bits, signed = signed, format = format }
    named[name .. "_t"] = named[name]
  end
end
for _, name in ipairs { "float32", "bfloat16", "bfloat8_b" } do
  named[name] = { kind = "element", name = name, format = name }
end
named.int, named.float = named.int32, named.float32

types.containers = { global = true, ["local"] = true, pipe = true, math = true }

local formats =
  { uint8 = 0, uint16 = 1, uint32 = 2, int32 = 3, float32 = 4, bfloat16 = 5, bfloat8_b = 6 }

---@param type tanto.Type
---@return integer
function types.format_number(type)
  return formats[type.format]
end

---@param type tanto.Type
---@return boolean
function types.is_wide_format(type)
  return type.format:find "32$" ~= nil
end

local instances = {}

---@param kind string
---@param element tanto.Type
---@return tanto.Type
function types.container(kind, element)
  local name = ("%s<%s>"):format(kind, element.name)
  instances[name] = instances[name] or { kind = kind, name = name, element = element }
  return instances[name]
end

---@param type tanto.Type
---@return tanto.Type
function types.promote(type)
  return type.bits < 32 and named.int32 or type
end

---C++'s usual arithmetic conversions.
---@param a tanto.Type
---@param b tanto.Type
---@return tanto.Type
function types.common(a, b)
  return types.promote(a).signed and types.promote(b) or types.promote(a)
end

---@param type tanto.Type an integer type
---@return integer low
---@return integer high
function types.range(type)
  local low = type.signed and -(1 << type.bits - 1) or 0
  return low, low + (1 << type.bits) - 1
end

---@param value integer
---@param type tanto.Type
---@return integer
function types.wrap(value, type)
  if type == named.bool then
    return value ~= 0 and 1 or 0
  end
  local low = types.range(type)
  return (value - low & (1 << type.bits) - 1) + low
end

---What the host needs to check an argument.
---@class tanto.Parameter
---@field name string
---@field type string
---@field accepts "integer"|"float"|"global"|"local"|"pipe"|"semaphore"
---@field format string? of an object's elements
---@field words integer
---@field low integer?
---@field high integer?

---@param name string
---@param type tanto.Type
---@return tanto.Parameter
function types.describe_parameter(name, type)
  local format = type.element and type.element.format
  local parameter =
    { name = name, type = type.name, accepts = type.kind, format = format, words = 1 }
  if type.kind == "integer" then
    parameter.low, parameter.high = types.range(type)
  end
  return parameter
end

return types
