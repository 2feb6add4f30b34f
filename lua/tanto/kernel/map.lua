-- Runs in a kernel's state: gives m:map's vectors their metatable. Loading vector.lua takes as long
-- as a dozen tiles, so that waits until a function needs more than single instructions.
---@type tanto.Natives
local natives = ...

local methods, chip = {}, natives.instructions()
local composites

---@return { methods: table<string, function>, operators: table<string, function> }
local function load_composites()
  composites = composites or natives.module "kernel/vector"
  return composites
end

---@param name string
---@return function
local function composite(name)
  return function(a, b)
    return load_composites().operators[name](a, b)
  end
end

---@param message string
---@return function
local function refusal(message)
  return function()
    natives.fail("bad_argument", message)
  end
end

local meta = natives.vectors(composite "multiply")

-- stylua: ignore
for _, name in next, {
  "lt", "le", "gt", "ge", "eq", "ne", "where", "kind", "mad", "exponent", "mantissa",
  "with_mantissa", "copysign", "leading_zeros", "to_bfloat16",
} do
  methods[name] = chip[name]
end

for _, name in next, { "div", "idiv", "mod", "pow" } do
  meta["__" .. name] = composite(name)
end

meta.__lt =
  refusal "Lua's <, <=, > and >= cannot compare lanes: write x:lt(y), x:le(y), x:gt(y) or x:ge(y), and choose with :where(a, b)"
meta.__newindex = refusal "a vector cannot be changed: make another with condition:where(a, b)"
meta.__le, meta.__name, meta.__metatable = meta.__lt, "vector", "vector"

function meta.__tostring(x)
  return chip.kind(x) .. " vector"
end

meta.__index = setmetatable(methods, {
  __index = function(_, name)
    if type(name) == "number" then
      refusal "a vector cannot be indexed: choose lanes by their rows and columns, with :where(a, b)"()
    end
    local others = load_composites().methods
    local method = others[name] or natives.refuse_name("a vector", name, {}, methods, others)
    methods[name] = method
    return method
  end,
})

return true
