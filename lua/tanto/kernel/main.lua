-- Runs in a kernel's state: makes `k`, and calls the kernel's function with it.
---@type tanto.Natives
local natives = ...

local next, rawset, setmetatable, type = next, rawset, setmetatable, type
local randomseed, pack, unpack = math.randomseed, string.pack, string.unpack
local abs, huge = math.abs, math.huge

local SPLIT_HINT = ", which a launch's split would give"
local HINTS = { first = SPLIT_HINT, count = SPLIT_HINT }

---@param what string
---@param name any
---@param names string[]
---@param ... table whose keys are more names
function natives.refuse_name(what, name, names, ...)
  for _, holder in next, { ... } do
    for key in next, holder do
      names[#names + 1] = key
    end
  end
  local near = natives.module "util/nearest"(name, names)
  local hint = what == "k" and HINTS[name] or near and "; did you mean '" .. near .. "'?" or ""
  natives.fail("bad_argument", what .. " has no '" .. tostring(name) .. "'" .. hint)
end

local function property(position)
  return function(object)
    return (select(position, natives.about(object)))
  end
end
local name_of, data_format, index, address = property(1), property(2), property(3), property(4)

local map_scope, has_vectors = setmetatable({}, { __close = natives.end_map }), false
local begin_map, finish_map = natives.begin_map, natives.finish_map

local function map(m, slot, f, ...)
  has_vectors = has_vectors or natives.module "kernel/map"
  local x, row, column = begin_map(m, slot, f, ...)
  local _ <close> = map_scope
  finish_map(f(x, row, column))
end

local function refuse_index(object)
  local advice = "a local has get(index) and set(index, value)"
  natives.fail("bad_argument", tostring(object) .. " cannot be indexed or changed: " .. advice)
end

for class, methods in
  next,
  {
    global = { data_format = data_format, address = address },
    ["local"] = { data_format = data_format, address = address },
    pipe = {
      data_format = data_format,
      index = index,
      front = natives.begin_front,
      back = natives.begin_back,
    },
    semaphore = { index = index, address = address },
    math = { map = map, map_again = natives.map_again },
  }
do
  local meta = natives.class(class)
  meta.__metatable = class
  meta.__newindex = refuse_index
  meta.__index = setmetatable(methods, {
    __index = function(_, name)
      if type(name) == "number" then
        refuse_index("a " .. class)
      end
      local method = natives.method("tanto", name, class)
        or natives.refuse_name("a " .. class, name, natives.names("tanto", class), methods)
      methods[name] = method
      return method
    end,
  })
  if class == "math" then
    meta.__close = natives.end_math
  else
    function meta.__tostring(object)
      return class .. " " .. (name_of(object) or "without a name")
    end
  end
end

-- The results of front() and back() act as the pipe, except that each has its own __close.
for name, close in next, { front = natives.end_front, back = natives.end_back } do
  local meta = natives.class(name)
  for key, value in next, natives.class "pipe" do
    meta[key] = value
  end
  meta.__close = close
end

local function number(value, name, low, high)
  if type(value) ~= "number" or low and (value < low or value > high or value ~= value) then
    natives.fail("bad_argument", name .. " takes a number" .. (low and " from 0 to 1" or ""))
  end
  return value
end

local functions = { math = natives.begin_math, physical = natives.physical }

function functions.float_bits(value)
  local packed = pack("<f", number(value, "k.float_bits"))
  if abs(unpack("<f", packed)) == huge and abs(value) ~= huge then
    natives.fail("bad_argument", "float32 cannot hold " .. value)
  end
  return (unpack("<I4", packed))
end

function functions.tile_index(row, column)
  if math.type(row) ~= "integer" or math.type(column) ~= "integer" or (row | column) >> 5 ~= 0 then
    natives.fail("bad_argument", "k.tile_index takes a row and a column, as integers from 0 to 31")
  end
  return row // 16 * 512 + column // 16 * 256 + row % 16 * 16 + column % 16
end

function functions.int_scale(probability)
  return number(probability, "k.int_scale", 0, 1) * 0x7FFFFFFF // 1 | 0
end

-- These are made when a kernel first asks for them.
local makers = { params = natives.params, defines = natives.defines }

function makers.core()
  local core = {}
  core.x, core.y = natives.core()
  core.physical_x, core.physical_y = natives.physical(core.x, core.y)
  return core
end

function makers.llk()
  return natives.module "kernel/llk"
end

function makers.compute()
  return natives.module "kernel/compute"
end

local Kernel = {}

function Kernel.__index(k, name)
  local value = functions[name]
    or makers[name] and makers[name]()
    or natives.method("tanto", name)
    or natives.refuse_name("k", name, natives.names "tanto", k, functions, makers)
  rawset(k, name, value)
  return value
end

return function()
  local kernel, is_chunk, seed = natives.load()
  randomseed(seed)
  if is_chunk then
    kernel = kernel()
  end
  if type(kernel) ~= "function" then
    natives.fail("compile", "a Lua kernel's file must return its function: return function(k) ...")
  end
  -- A debugger knows `k` by its address, which no other table can get while this variable holds it.
  local k = setmetatable(natives.arguments(), Kernel)
  kernel(k)
end
