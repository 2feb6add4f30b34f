-- help(x): explains a function, an object, a class, a name, a concept or an error's code.
local complete = require "tanto.shell.complete"
local concepts = require "tanto.shell.concepts"
local declarations = require "tanto.shell.declarations"
local expect = require "tanto.util.expect"
local op = require "tanto.dsl.op"
local primitives = require "tanto.util.primitives"
local tanto = require "tanto"
local wrap = require "tanto.shell.wrap"

local COLUMNS = 80
local classes, declaration_of = declarations.classes, declarations.of_function

-- The everyday names of some classes.
local TOPICS = {
  k = "K",
  pipe = "PipeTable",
  kernel = "KernelTable",
  ["local"] = "LocalTable",
  semaphore = "SemaphoreTable",
  errors = "ErrorCodes",
  settings = "Settings",
  vector = "Vector",
}
-- What a Lua kernel's objects have besides Tanto's methods.
local OWN_METHODS = { pipe = "tanto.KernelPipe", math = "tanto.KernelMath" }
local KERNEL_LANGUAGES = { tanto = "Tanto and Lua", metal = "Metal" }

local INTRODUCTION = [[
This is Lua 5.4 with a simulated Tenstorrent chip. `tanto` and `ops` are loaded.
Try these lines:

  x = tanto.rand { 64, 64 }
  y = ops.exp(x)
  y:get(1, 1), y:report()

  help "concepts"                How the chip works: tiles, pipes, DST and more.
  help(tanto)  help(ops)         The library's functions, and the ops.
  help(tanto.launch)             One function, with its parameters.
  help(x)  help "Tensor.to"      An object's methods, and one of them.
  help "k"  help "math"          What a Lua kernel can use.
  help "reduce_sum_rows"         One call that a kernel can make.
  help "errors"  help "race"     The error codes, and one of them.
  help "settings"                What tanto.configure can change.]]

local help = {}

---@param class_name string?
---@return table<string, tanto.Declaration> # with those that it inherits
local function members_of(class_name)
  local class = classes[class_name]
  local members = class and class_name ~= "tanto.Tensor" and members_of(class.parent) or {}
  for name, member in pairs(class and class.members or {}) do
    members[name] = member
  end
  return members
end

---Our tables of functions, each with the class under which its undocumented values are declared.
---@type table<string, { values: table, class: string }>
local TABLES = { tanto = { values = tanto, class = "tanto.Module" } }
for name, value in pairs(tanto) do
  if type(value) == "table" then
    TABLES["tanto." .. name] =
      { values = value, class = "tanto." .. name:gsub("^%l", string.upper) }
  end
end

---@param name string of one of TABLES, or of a class
---@return table<string, tanto.Declaration>
local function contents(name)
  local members = members_of(TABLES[name] and TABLES[name].class or name)
  for key, value in pairs(TABLES[name] and TABLES[name].values or {}) do
    local names = type(value) == "table" and table.concat(expect.keys(value), ", ")
    members[key] = members[key]
      or declaration_of(value)
      or { text = names and "A table of the functions " .. names .. "." or "" }
  end
  return members
end

---@param name string
---@param declaration tanto.Declaration
---@return string
local function call_of(name, declaration)
  local names = {}
  for i, parameter in ipairs(declaration.parameters or {}) do
    names[i] = parameter.name
  end
  return declaration.parameters and ("%s(%s)"):format(name, table.concat(names, ", ")) or name
end

---Leaves out the fields that have no description, which are private.
---@param lines string[]
---@param members table<string, tanto.Declaration>
---@param is_brief boolean? whether to keep only the first sentence of each
local function add_members(lines, members, is_brief)
  for _, key in ipairs(expect.keys(members)) do
    local text = members[key].text
    if text ~= "" or members[key].parameters then
      text = is_brief and text:match "^(.-%.)%s" or text
      lines[#lines + 1] = wrap(text, ("    %-19s "):format(key))
    end
  end
end

---@param name string
---@param declaration tanto.Declaration
---@param value any
---@return string
local function explain(name, declaration, value)
  local lines =
    { call_of(name, declaration) .. (declaration.type and ": " .. declaration.type or "") }
  lines[2] = declaration.text ~= "" and wrap(declaration.text, "  ") or nil
  local types = { declaration.type }
  for _, parameter in ipairs(declaration.parameters or {}) do
    local text = parameter.type .. (parameter.text ~= "" and " - " .. parameter.text or "")
    lines[#lines + 1] = wrap(text, ("    %-19s "):format(parameter.name))
    types[#types + 1] = parameter.type
  end
  if declaration.returns and declaration.returns[1] then
    lines[#lines + 1] = wrap("Result: " .. table.concat(declaration.returns, ", "), "  ")
  end
  local described = op.describe(value)
  if described then
    local options = table.concat(described.options, ", ")
    lines[#lines + 1] = wrap("Its options are " .. options .. ".", "  ")
    types[#types + 1] = "tanto.CommonOptions"
  end
  for _, type in ipairs(types) do
    local class = declarations.keyed_class(type)
    if class then
      lines[#lines + 1] = "  The keys of " .. class .. ":"
      add_members(lines, members_of(class))
    end
  end
  return table.concat(lines, "\n")
end

---@param name string
---@return string
local function list(name)
  local members, class = contents(name), classes[name]
  local lines = { name, class and class.text ~= "" and wrap(class.text, "  ") or nil }
  add_members(lines, members, not declarations.keyed_class(name))
  return table.concat(lines, "\n")
end

---@return string[] # our tables first, and then the classes
local function owners()
  local names = expect.keys(TABLES)
  for _, name in ipairs(expect.keys(classes)) do
    names[#names + 1] = classes[name].is_public and not TABLES[name] and name or nil
  end
  return names
end

---@param owner string
---@param key string
---@param member tanto.Declaration
---@return string
local function full_name(owner, key, member)
  if TABLES[owner] and TABLES[owner].values[key] then
    return owner .. "." .. key
  end
  return owner == "tanto.K" and "k." .. key
    or owner:sub(#"tanto." + 1) .. (member.parameters and ":" or ".") .. key
end

---@param f function
---@return string?
local function about_function(f)
  local declared = declaration_of(f)
  for _, owner in ipairs(owners()) do
    local metatable = debug.getregistry()[owner]
    local methods = metatable and type(metatable.__index) == "table" and metatable.__index or {}
    local values = TABLES[owner] and TABLES[owner].values or {}
    local members = contents(owner)
    for _, key in ipairs(expect.keys(members)) do
      local is_lua_method = not TABLES[owner] and members[key] == declared
      if values[key] == f or methods[key] == f or is_lua_method then
        return explain(full_name(owner, key, members[key]), members[key], f)
      end
    end
  end
  local described = op.describe(f)
  if described then
    local text = ("An op that takes %d input%s."):format(
      described.inputs,
      described.inputs == 1 and "" or "s"
    )
    return explain(described.name, { text = text }, f)
  end
end

---@param texts string[]
---@param name string
local function add_primitives(texts, name)
  for _, row in ipairs(primitives.all) do
    local whole = row.receivers and table.concat(expect.keys(row.receivers), "|") .. "." .. row.name
      or row.name
    if KERNEL_LANGUAGES[row.api] and (row.name == name or whole == name) then
      texts[#texts + 1] = ("%s(%s)%s, in %s kernels\n%s"):format(
        whole,
        primitives.declared(row),
        row.result == "void" and "" or " -> " .. row.result,
        KERNEL_LANGUAGES[row.api],
        wrap(row.effect, "  ")
      )
    end
  end
end

---@param receiver string such as "pipe"
---@return string? # the names of its methods in kernels
local function about_methods(receiver)
  local names = members_of(OWN_METHODS[receiver])
  for _, row in ipairs(primitives.all) do
    names[row.name] = row.receivers and row.receivers[receiver] and { text = "" } or names[row.name]
  end
  local text = "In a kernel, a %s object has these methods, which help explains by name:\n%s"
  return next(names) and text:format(receiver, complete.tabulate(expect.keys(names), COLUMNS))
end

---@param code string
---@return string?
local function about_error(code)
  local member = classes["tanto.ErrorCodes"].members[code]
  return member and ("The error code %s\n%s"):format(code, wrap(member.text, "  "))
end

---A term that is also a name in the API only points to its section, which is long.
---@param topic string
---@param is_alone boolean whether help has found nothing else
---@return string?
local function about_concept(topic, is_alone)
  local section, is_title = concepts.find(topic)
  if section and (is_title or is_alone) then
    return concepts.text(section)
  end
  return section and ('For the concept, see help "%s".'):format(section.title:lower())
end

---@param topic string such as "Tensor", "Tensor:to", "ops.exp", "exp", "deadlock" or "scaler"
---@return string
local function about_name(topic)
  local name = topic:gsub(":", "."):gsub("^tanto%.", ""):gsub("^k%.", "K.")
  local method = name:match "^Tensor%.(.*)"
  name = tanto.ops[method] and not classes["tanto.Tensor"].members[method] and "ops." .. method
    or name
  local whole = name == "tanto" and name or "tanto." .. (TOPICS[name] or name)
  local texts, known = { about_error(name) }, concepts.terms()
  texts[#texts + 1] = (TABLES[whole] or classes[whole]) and list(whole) or nil
  texts[#texts + 1] = about_methods(name)
  for _, owner in ipairs(owners()) do
    local members = contents(owner)
    for _, key in ipairs(expect.keys(members)) do
      known[#known + 1] = key
      if (key == name or owner .. "." .. key == whole) and not TABLES[owner .. "." .. key] then
        local value = TABLES[owner] and TABLES[owner].values[key]
        texts[#texts + 1] = explain(full_name(owner, key, members[key]), members[key], value)
      end
    end
  end
  add_primitives(texts, (name:gsub("^K%.", "")))
  texts[#texts + 1] = about_concept(topic, texts[1] == nil)
  if texts[1] then
    return table.concat(texts, "\n\n")
  end
  for code in pairs(classes["tanto.ErrorCodes"].members) do
    known[#known + 1] = code
  end
  local suggestion = expect.suggest(name:match "[^.]*$", known)
  return ("there is no help on %s%s"):format(expect.show(topic), suggestion)
end

---@param ... any nothing, a value, or a name
---@return string
function help.text(...)
  local topic = ...
  if select("#", ...) == 0 then
    return INTRODUCTION
  elseif topic == "concepts" then
    return concepts.index()
  elseif type(topic) == "string" then
    return about_name(topic)
  end
  for name, entry in pairs(TABLES) do
    if rawequal(topic, entry.values) then
      return list(name)
    end
  end
  local class = expect.class_of(topic) or ""
  local text = type(topic) == "function" and about_function(topic) or classes[class] and list(class)
  local names = expect.keys(complete.members(topic))
  return text
    or names[1] and complete.tabulate(names, COLUMNS)
    or ("there is no help on this %s: it is not part of tanto"):format(type(topic))
end

return help
