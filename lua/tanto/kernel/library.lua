-- Runs in a kernel's state: the base functions that work differently there.
---@type tanto.Natives
local natives = ...

local select, tostring, type, rawget = select, tostring, type, rawget
local concat, tointeger = table.concat, math.tointeger

-- A function that is called as a field has that name in its error messages.
local original = { error = error, setmetatable = setmetatable }

local base = {}

function base.print(...)
  local texts = { ... }
  for i = 1, select("#", ...) do
    texts[i] = tostring(texts[i])
  end
  natives.print(concat(texts, "\t") .. "\n")
end

-- A scope that `error()` ends could not otherwise be told from one that ends well.
function base.error(value, level)
  level = tointeger(level or 1) or level
  local is_placed = type(level) == "number" and level > 0
  original.error(value == nil and "<no error object>" or value, is_placed and level + 1 or level)
end

-- Lua runs a finalizer with its hooks off, and so beyond the step limit's reach.
function base.setmetatable(object, meta)
  if type(meta) == "table" and rawget(meta, "__gc") ~= nil then
    natives.fail("bad_argument", "a Lua kernel cannot have finalizers (__gc): use __close")
  end
  return original.setmetatable(object, meta)
end

for name, replacement in pairs(base) do
  _G[name] = replacement
end
