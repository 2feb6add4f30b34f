-- Runs in a kernel's state. Nothing can stop a C function, so this replaces each of the standard
-- ones that could run for ever: by one in Lua, or by one that first bounds its work.
---@type tanto.Natives
local natives = ...

local error, select, tostring, type, tointeger = error, select, tostring, type, math.tointeger
local concat = table.concat

-- Called as a field, a function has its name in its complaints.
local original =
  { concat = concat, unpack = table.unpack, rep = string.rep, setmetatable = setmetatable }

local function refuse(position, name, why)
  error(("bad argument #%d to '%s' (%s)"):format(position, name, why), 0)
end

local function integer(value, position, name, otherwise)
  return value == nil and otherwise
    or tointeger(value)
    or refuse(position, name, "integer expected")
end

local function length(list, name)
  if type(list) ~= "table" then
    refuse(1, name, "table expected, got " .. type(list))
  end
  return #list
end

natives.refuse_argument, natives.integer_argument = refuse, integer

local base, strings, tables = {}, {}, {}

function base.print(...)
  local texts = { ... }
  for i = 1, select("#", ...) do
    texts[i] = tostring(texts[i])
  end
  natives.print(concat(texts, "\t") .. "\n")
end

-- A scope that `error()` ends could not otherwise be told from one that ends well.
function base.error(value, level)
  level = integer(level, 2, "error", 1)
  error(value == nil and "<no error object>" or value, level > 0 and level + 1 or 0)
end

-- Lua runs a finalizer with its hooks off, and so beyond the step limit's reach.
local rawget = rawget
function base.setmetatable(object, meta)
  if type(meta) == "table" and rawget(meta, "__gc") ~= nil then
    natives.fail("bad_argument", "a Lua kernel cannot have finalizers (__gc): use __close")
  end
  return original.setmetatable(object, meta)
end

function tables.move(from, first, last, at, to)
  first, last, at = integer(first, 2, "move"), integer(last, 3, "move"), integer(at, 4, "move")
  to = to or from
  local shift, step = at - first, 1
  if to == from and at > first then
    first, last, step = last, first, -1
  end
  for i = first, last, step do
    to[i + shift] = from[i]
  end
  return to
end
local move = tables.move

function tables.insert(list, ...)
  local count, at, value = length(list, "insert"), ...
  if select("#", ...) == 1 then
    at, value = count + 1, at
  elseif select("#", ...) ~= 2 then
    error("wrong number of arguments to 'insert'", 0)
  elseif integer(at, 2, "insert") < 1 or at > count + 1 then
    refuse(2, "insert", "position out of bounds")
  else
    move(list, at, count, at + 1)
  end
  list[at] = value
end

function tables.remove(list, at)
  local count = length(list, "remove")
  at = integer(at, 2, "remove", count)
  if at ~= count and (at < 1 or at > count + 1) then
    refuse(2, "remove", "position out of bounds")
  end
  local value = list[at]
  move(list, at + 1, count, at)
  list[at > count and at or count] = nil
  return value
end

-- Only a metatable makes a list endless, or its items slow to reach.
local getmetatable = getmetatable
local function is_plain(list)
  return type(list) ~= "table" or getmetatable(list) == nil
end

function tables.concat(list, separator, first, last)
  if is_plain(list) then
    return original.concat(list, separator, first, last)
  end
  local items = {}
  for i = integer(first, 3, "concat", 1), integer(last, 4, "concat", #list) do
    items[#items + 1] = list[i] or error("invalid value (at index " .. i .. ") in 'concat'", 0)
  end
  return original.concat(items, separator)
end

function tables.unpack(list, first, last)
  if is_plain(list) then
    return original.unpack(list, first, last)
  end
  first, last = integer(first, 2, "unpack", 1), integer(last, 3, "unpack", #list)
  return original.unpack(move(list, first, last, 1, {}), 1, last - first + 1)
end

local function is_less(a, b)
  return a < b
end

-- A merge sort, from the bottom up.
function tables.sort(list, less)
  local count, width = length(list, "sort"), 1
  less = less or is_less
  while width < count do
    for start = 1, count - width, 2 * width do
      local left, i, j = move(list, start, start + width - 1, 1, {}), 1, start + width
      local stop = start + 2 * width > count and count or start + 2 * width - 1
      while i <= width do
        local at = i + j - width - 1
        if j <= stop and less(list[j], left[i]) then
          list[at], j = list[j], j + 1
        else
          list[at], i = left[i], i + 1
        end
      end
    end
    width = 2 * width
  end
end

function strings.rep(text, count, separator)
  local is_empty = text == "" and (separator or "") == ""
  return original.rep(text, is_empty and 0 or count, separator)
end

-- Most kernels match nothing, so these are loaded when one does.
local patterns
for _, name in ipairs { "find", "match", "gmatch", "gsub" } do
  strings[name] = function(...)
    patterns = patterns or natives.module "kernel/patterns"
    return patterns[name](...)
  end
end
natives.find = string.find

strings.dump = false
for library, replacements in pairs { [_G] = base, [string] = strings, [table] = tables } do
  for name, replacement in pairs(replacements) do
    library[name] = replacement or nil
  end
end
