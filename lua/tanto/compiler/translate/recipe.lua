-- A recipe lists the Metal calls that one method becomes. This module turns a recipe into a step,
-- and chooses between recipes by what the slots hold: at once if that is known, else at run time.
local slots = require "tanto.compiler.translate.slots"

---A call of the SFPU with its init, or a line that makes any inits that it needs.
---@alias tanto.Recipe ({ init: string, line: string }|string)[]

local recipe = {}

recipe.KINDS = { slots.SIGNED, slots.UNSIGNED, slots.FLOATS } -- by their order in `Held`, last first
recipe.HELD = {
  [slots.SIGNED] = "Held::Signed",
  [slots.UNSIGNED] = "Held::Unsigned",
  [slots.FLOATS] = "Held::Floats",
}

---@param init string
---@param form string
---@param ... any for the form
---@return { init: string, line: string }
function recipe.call(init, form, ...)
  return { init = init .. "()", line = form:format(...) }
end

---@param ... tanto.Recipe
---@return tanto.Recipe
function recipe.join(...)
  local all = {}
  for _, part in ipairs { ... } do
    table.move(part, 1, #part, #all + 1, all)
  end
  return all
end

---@param list tanto.Recipe
---@return string[] # with its inits
function recipe.lines(list)
  local lines, last = {}, nil
  for _, item in ipairs(list) do
    lines[#lines + 1] = item.init ~= last and item.init or nil
    lines[#lines + 1], last = item.line or item, item.init
  end
  return lines
end

---@param list tanto.Recipe
---@return tanto.Step
function recipe.step(list)
  local lines = recipe.lines(list)
  if #list == 1 and list[1].init then
    return { needs = { { unit = "sfpu", key = lines[1], init = lines[1] } }, lines = { lines[2] } }
  end
  return { needs = { list[1] and { unit = "sfpu", key = "other" } }, lines = lines }
end

---@param list tanto.Slot[]
---@param kind integer
---@return tanto.Recipe # that gives each the zeroes which Tanto reads from an empty slot
function recipe.zeroes(list, kind)
  local lines = {}
  for _, slot in ipairs(list) do
    local line = ("%s(%s)"):format(
      kind == slots.FLOATS and "zero_floats" or "zero_integers",
      slot.text
    )
    if slot.holds == slots.EMPTY then
      lines[#lines + 1] = line
    elseif slot.holds & slots.EMPTY ~= 0 then
      lines[#lines + 1] = ("if (held[%s] == Held::Empty) %s"):format(slot.text, line)
    end
  end
  return lines
end

---@param list tanto.Slot[]
---@param ... string more operands
---@return string # the last kind in `Held` among them
function recipe.held(list, ...)
  local texts = {}
  for i, slot in ipairs(list) do
    texts[i] = ("held[%s]"):format(slot.text)
  end
  texts = recipe.join(texts, { ... })
  return texts[2] and ("std::max({%s})"):format(table.concat(texts, ", ")) or texts[1]
end

---@param kinds integer
---@param list tanto.Slot[] those that decide
---@param recipe_for fun(kind: integer): tanto.Recipe
---@return tanto.Recipe
function recipe.by_kind(kinds, list, recipe_for)
  local cases = {}
  for _, kind in ipairs(recipe.KINDS) do
    if kinds & kind ~= 0 then
      local case = { kind = kind, recipe = recipe_for(kind) }
      case.text = table.concat(recipe.lines(case.recipe), ";")
      cases[#cases + (cases[1] and cases[#cases].text == case.text and 0 or 1)] = case
    end
  end
  if #cases <= 1 then
    return cases[1] and cases[1].recipe or {}
  end
  local lines = {}
  for i, case in ipairs(cases) do
    local test = i < #cases and ("if (%s >= %s) "):format(recipe.held(list), recipe.HELD[case.kind])
    lines = recipe.join(lines, { (i > 1 and "} else " or "") .. (test or "") .. "{" }, case.recipe)
  end
  return recipe.join(lines, { "}" })
end

return recipe
