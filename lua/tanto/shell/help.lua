-- help(x): the doc comment of a function, an object, a class or a name.
local complete = require "tanto.shell.complete"
local declarations = require "tanto.shell.declarations"
local expect = require "tanto.util.expect"
local op = require "tanto.dsl.op"
local primitives = require "tanto.util.primitives"
local prompt = require "tanto.prompt"
local tanto = require "tanto"

local COLUMNS = 80
local classes, declaration_of = declarations.classes, declarations.of_function

-- The everyday names of some classes.
local TOPICS =
  { k = "K", pipe = "PipeTable", kernel = "KernelTable", errors = "ErrorCodes", vector = "Vector" }
-- What a Lua kernel's objects have besides Tanto's methods.
local OWN_METHODS = { pipe = "tanto.KernelPipe", math = "tanto.KernelMath" }

local INTRODUCTION = [[
This is Lua 5.4 with a simulated Tenstorrent chip. `tanto` and `ops` are loaded. Try:

  x = tanto.rand { 64, 64 }
  y = ops.tilize_untilize(x)
  y:equal(x), y:report()

  help(tanto)  help(ops)         list what there is
  help(tanto.launch)             explains a function
  help(x)  help "Tensor.to"      an object's methods, and one of them
  help "read_barrier"            a kernel's primitive
  help "k"  help "pipe"          what a Lua kernel has, and a pipe's keys and methods
  help "shard"  help "deadlock"  a shard's keys, and an error's code]]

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
      or { text = names and "Has " .. names .. "." or "" }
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

---Fields that have no words are the class's own business.
---@param lines string[]
---@param members table<string, tanto.Declaration>
---@param is_brief boolean? only each one's first sentence
local function add_members(lines, members, is_brief)
  for _, key in ipairs(expect.keys(members)) do
    local text = members[key].text:gsub("\n", " ")
    if text ~= "" or members[key].parameters then
      lines[#lines + 1] = ("    %-18s %s"):format(key, is_brief and text:match "^(.-%.) " or text)
    end
  end
end

---@param lines string[]
---@param type string?
local function add_keys(lines, type)
  local class = declarations.keyed_class(type)
  if class then
    lines[#lines + 1] = "  The keys of " .. class .. ":"
    add_members(lines, members_of(class))
  end
end

---@param name string
---@param declaration tanto.Declaration
---@param value any
---@return string
local function explain(name, declaration, value)
  local lines =
    { call_of(name, declaration) .. (declaration.type and ": " .. declaration.type or "") }
  lines[2] = declaration.text ~= "" and (declaration.text:gsub("[^\n]+", "  %0")) or nil
  for _, parameter in ipairs(declaration.parameters or {}) do
    local line = ("    %-14s %s  %s"):format(parameter.name, parameter.type, parameter.text)
    lines[#lines + 1] = line:gsub("%s+$", "")
  end
  if declaration.returns and declaration.returns[1] then
    lines[#lines + 1] = "  Returns " .. table.concat(declaration.returns, ", ")
  end
  add_keys(lines, declaration.type)
  for _, parameter in ipairs(declaration.parameters or {}) do
    add_keys(lines, parameter.type)
  end
  local described = op.describe(value)
  lines[#lines + 1] = described
    and "  Its options are " .. table.concat(described.options, ", ") .. "."
  add_keys(lines, described and "tanto.CommonOptions")
  for _, setting in ipairs(name == "tanto.configure" and prompt.settings or {}) do
    lines[#lines + 1] = ("  %-12s %s"):format(setting.name, setting.values)
  end
  return table.concat(lines, "\n")
end

---@param name string
---@return string
local function list(name)
  local members, class = contents(name), classes[name]
  local lines = { name, class and class.text ~= "" and (class.text:gsub("[^\n]+", "  %0")) or nil }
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

---@param name string
---@return string[]
local function about_primitives(name)
  local texts = {}
  for _, row in ipairs(primitives.all) do
    local whole = row.receivers and table.concat(expect.keys(row.receivers), "|") .. "." .. row.name
      or row.name
    if (row.api == "tanto" or row.api == "metal") and (row.name == name or whole == name) then
      local result = row.result == "void" and "" or " -> " .. row.result
      local form = "%s(%s)%s, in %s kernels\n  %s"
      texts[#texts + 1] = form:format(whole, primitives.declared(row), result, row.api, row.effect)
    end
  end
  return texts
end

---@param receiver string such as "pipe"
---@return string? # the names of its methods in kernels
local function about_methods(receiver)
  local names = members_of(OWN_METHODS[receiver])
  for _, row in ipairs(primitives.all) do
    names[row.name] = row.receivers and row.receivers[receiver] and { text = "" } or names[row.name]
  end
  local text = "In a kernel, a %s has these methods, which help explains:\n%s"
  return next(names) and text:format(receiver, complete.tabulate(expect.keys(names), COLUMNS))
end

---@param topic string such as "Tensor", "Tensor:to", "ops.exp" or just "exp"
---@return string
local function about_name(topic)
  local name = topic:gsub(":", "."):gsub("^tanto%.", ""):gsub("^k%.", "K.")
  local method = name:match "^Tensor%.(.*)"
  name = tanto.ops[method] and not classes["tanto.Tensor"].members[method] and "ops." .. method
    or name
  local whole = name == "tanto" and name or "tanto." .. (TOPICS[name] or name)
  local texts, known = {}, {}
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
  if TABLES[whole] or classes[whole] then
    texts[#texts + 1] = list(whole)
  end
  local calls = about_primitives((name:gsub("^K%.", "")))
  table.move(calls, 1, #calls, #texts + 1, texts)
  texts[#texts + 1] = about_methods(name)
  return texts[1] and table.concat(texts, "\n\n")
    or ("there is no help on %s%s"):format(
      expect.show(topic),
      expect.suggest(name:match "[^.]*$", known)
    )
end

---@param ... any nothing, a value, or a name
---@return string
function help.text(...)
  local topic = ...
  if select("#", ...) == 0 or topic == rawget(_G, "help") and topic then
    return INTRODUCTION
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
