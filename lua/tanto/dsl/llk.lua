-- The Metal-level primitives as data: what each does, needs and leaves behind.
local expect = require "tanto.util.expect"

---@class tanto.llk.Description
---@field name string
---@field signature string
---@field parameters { name: string, type: string }[]
---@field effect string
---@field kinds string[] The kinds of kernel that may call the primitive.
---@field requires string[] The states that must hold before the call.
---@field produces string[] The states that hold after the call.
---@field init_sequence string[] The inits that the primitive needs, in order.
---@field cleanup string? The uninit that ends the primitive's mode.
---@field deprecation string? The reason why the primitive is deprecated, if it is.

---@class tanto.Llk
local llk = {}

---@param name string
---@param parameters string their names
---@param effect string
---@return tanto.Primitive
local function address_function(name, parameters, effect)
  local list = {}
  for parameter in parameters:gmatch "%S+" do
    table.insert(list, { name = parameter, type = "uint32" })
  end
  return {
    number = -1,
    api = "metal",
    name = name,
    parameters = list,
    result = "uint64",
    kinds = { reader = true, writer = true },
    effect = effect,
  }
end

-- Loaded at the first use, since most scripts never ask.
---@return tanto.Primitive[]
local function rows()
  -- Kernels work these two out by themselves, so the simulator has no rows for them.
  local list = {
    address_function(
      "get_noc_addr",
      "x y address",
      "Gives the NoC address of a place in a core, or of a page."
    ),
    address_function(
      "get_noc_multicast_addr",
      "x_start y_start x_end y_end address",
      "Gives the NoC address of a place in a rectangle of cores."
    ),
  }
  for _, primitive in ipairs(require("tanto.util.primitives").all) do
    if primitive.api == "metal" then
      table.insert(list, primitive)
    end
  end
  return list
end

---@param list string? states joined by commas
---@return string[]
local function states(list)
  local found = {}
  for state in (list or ""):gmatch "[^, ][^,]*" do
    table.insert(found, state)
  end
  return found
end

---@param primitive tanto.Primitive
---@param all tanto.Primitive[]
---@return string[] inits in the order to call them
---@return string? cleanup
local function inits_of(primitive, all)
  if not primitive.init then
    return {}
  end
  local sequence, cleanup = inits_of(primitive.init, all)
  table.insert(sequence, primitive.init.name)
  for _, row in ipairs(all) do
    cleanup = cleanup or row.undoes and row.init == primitive.init and row.name or nil
  end
  return sequence, not primitive.undoes and cleanup or nil
end

local Description = { __name = "tanto.llk.Description" }

---@param self tanto.llk.Description
---@return string
function Description.__tostring(self)
  local lines = { self.signature, "  " .. self.effect }
  for _, entry in ipairs {
    { "kernels", self.kinds },
    { "requires", self.requires },
    { "produces", self.produces },
    { "inits", self.init_sequence },
    { "cleanup", { self.cleanup } },
    { "deprecated", { self.deprecation } },
  } do
    if #entry[2] > 0 then
      table.insert(lines, ("  %-11s %s"):format(entry[1], table.concat(entry[2], ", ")))
    end
  end
  return table.concat(lines, "\n")
end

---@param primitive tanto.Primitive
---@param all tanto.Primitive[]
---@return tanto.llk.Description
local function description_of(primitive, all)
  local sequence, cleanup = inits_of(primitive, all)
  local parameters, kinds, requires = {}, {}, states(primitive.needs)
  for i, parameter in ipairs(primitive.parameters) do
    parameters[i] = { name = parameter.name, type = parameter.type }
  end
  for _, kind in ipairs { "reader", "writer", "math" } do
    kinds[#kinds + 1] = primitive.kinds[kind] and kind or nil
  end
  requires[#requires + 1] = primitive.init and table.remove(states(primitive.init.produces))
  local declared = require("tanto.util.primitives").declared(primitive)
  return setmetatable({
    name = primitive.name,
    signature = ("%s %s(%s)"):format(primitive.result, primitive.name, declared),
    parameters = parameters,
    effect = primitive.effect,
    kinds = kinds,
    requires = requires,
    produces = states(primitive.produces),
    init_sequence = sequence,
    cleanup = cleanup,
    deprecation = primitive.deprecation,
  }, Description)
end

---Lists the names of the Metal-level primitives, in alphabetical order.
---@return string[]
function llk.names()
  local set = {}
  for _, primitive in ipairs(rows()) do
    set[primitive.name] = true
  end
  return expect.keys(set)
end

---Describes a Metal-level primitive: its signature, effect, states, inits and any deprecation.
---@param name string
---@return tanto.llk.Description
function llk.describe(name)
  expect.string(name, "the primitive's name")
  local all, found = rows(), nil
  for _, primitive in ipairs(all) do
    found = found or primitive.name == name and primitive or nil
  end
  if not found then
    expect.fail("there is no primitive '%s'%s", name, expect.suggest(name, llk.names()))
  end
  return description_of(found --[[@as tanto.Primitive]], all)
end

---Gives the names of the inits that a primitive needs, in the order to call them.
---@param name string
---@return string[]
function llk.init_sequence(name)
  return llk.describe(name).init_sequence
end

---@param text string
---@return string
local function squeezed(text)
  return (text:lower():gsub("%s+", ""))
end

---@param primitive tanto.Primitive
---@param effect string
---@return integer? # lower is better
local function rank(primitive, effect)
  local wanted, text = squeezed(effect), squeezed(primitive.effect)
  local is_formula = wanted:find "[^%w_]"
  if primitive.name == wanted or primitive.name:match "^(.*)_tiles?$" == wanted then
    return 1
  elseif is_formula and text:find(wanted .. ".", 1, true) then
    return 2
  elseif is_formula then
    return text:find(wanted, 1, true) and 3 or nil
  end
  for word in effect:lower():gmatch "%S+" do
    if not (primitive.name .. " " .. primitive.effect:lower()):find(word, 1, true) then
      return nil
    end
  end
  return primitive.needs and 4 or 5 -- what works on data comes before what sets the engines up
end

---Finds the primitives that have an effect, given as a formula ("y = 1/x") or in words; best first.
---@param effect string
---@return tanto.llk.Description[]
function llk.find(effect)
  if not expect.string(effect, "the effect"):find "%S" then
    expect.fail "the effect is empty: give a formula, such as 'y = 1/x', or some words"
  end
  local all, found, ranks = rows(), {}, {}
  for i, primitive in ipairs(all) do
    local fit = rank(primitive, effect)
    if fit then
      local description = description_of(primitive, all)
      ranks[description] = fit * #all + i
      table.insert(found, description)
    end
  end
  table.sort(found, function(a, b)
    return ranks[a] < ranks[b]
  end)
  return found
end

return llk
