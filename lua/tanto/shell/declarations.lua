-- Reads the LuaCATS comments of the modules that are compiled in.
local core = require "tanto.core"
local prompt = require "tanto.prompt"

---@class tanto.Declaration
---@field text string its prose, or ""
---@field type string? a field's
---@field parameters { name: string, type: string, text: string }[]? a function's, without self
---@field returns string[]?

---@class tanto.ClassDeclaration : tanto.Declaration
---@field parent string?
---@field members table<string, tanto.Declaration>
---@field is_public boolean? whether users get values of this class

---@class tanto.Declarations
---@field classes table<string, tanto.ClassDeclaration>
---@field functions table<string, tanto.Declaration> by "CHUNK:LINE"
local found = { classes = {}, functions = {} }

-- A field with one of these scopes before its name is not for users.
local HIDDEN = { private = true, protected = true, package = true }

---A type ends at a space that is outside brackets and does not follow a colon, a comma or a bar.
---@param text string
---@return string type
---@return string rest
local function split_type(text)
  local masked = text
  for _, brackets in ipairs { '%b""', "%b()", "%b{}", "%b[]", "%b<>", "[:,|] ", " |" } do
    masked = masked:gsub(brackets, function(part)
      return ("_"):rep(#part)
    end)
  end
  local length = #masked:match "^%S*"
  return text:sub(1, length), (text:sub(length + 1):gsub("^[%s#]+", ""))
end

---@param text string what follows a field's name
---@param prose string the lines above it
---@return tanto.Declaration
local function read_field(text, prose)
  local type, rest = split_type(text)
  local field = { text = prose ~= "" and prose or rest }
  local list, returns = type:match "^fun(%b())(.*)"
  if not list then
    field.type = type
    return field
  end
  field.parameters, field.returns = {}, { returns:match "^: (.+)" }
  local masked = list:sub(2, -2):gsub("%b()", "(...)"):gsub("%b{}", "table"):gsub("%b<>", "")
  for name, parameter_type in masked:gmatch "([%w_.?]+):? *([^,]*)" do
    if name ~= "self" then
      table.insert(field.parameters, { name = name, type = parameter_type, text = "" })
    end
  end
  return field
end

---@param text string what follows @class
---@param prose string
---@return tanto.ClassDeclaration
local function read_class(text, prose)
  local name, parent = text:gsub("^%b() ", ""):match "^([%w_.]+) *:? *([%w_.]*)"
  local class = found.classes[name] or { text = "", members = {} }
  found.classes[name] = class
  class.text = class.text ~= "" and class.text or prose
  class.parent = parent ~= "" and parent or class.parent
  class.is_public = class.is_public or parent == "tanto.Handle" or parent == "tanto.Keys"
  return class
end

---@param block string[] comment lines, without their dashes
---@param code string the line after them
---@return tanto.Declaration
---@return tanto.ClassDeclaration? # if they declare one
local function read_block(block, code)
  local prose, described, returns, class = {}, {}, {}, nil
  for _, line in ipairs(block) do
    local tag, rest = line:match "^@(%a+) *(.*)"
    local name, after = (rest or ""):match "^(%S+) +(.*)"
    if tag == "class" then
      class, prose = read_class(rest, table.concat(prose, "\n")), {}
    elseif tag == "field" and class and name and name:find "^[%w_]+%??$" and not HIDDEN[name] then
      class.members[name:gsub("%?", "")], prose = read_field(after, table.concat(prose, "\n")), {}
    elseif tag == "param" and name then
      described[name:gsub("%?", "")] = { split_type(after) }
    elseif tag == "return" then
      local type, text = split_type(rest)
      returns[#returns + 1] = text ~= "" and ("%s (%s)"):format(type, text) or type
    elseif not tag then
      prose[#prose + 1] = line
    end
  end
  local parameters = {}
  for name in (code:match "function[^(]*%(([^)]*)" or ""):gmatch "[%w_.]+" do
    local type, text = table.unpack(described[name] or { "", "" })
    -- An undescribed `...` is only there to refuse options.
    if name ~= "self" and (name ~= "..." or described[name]) then
      parameters[#parameters + 1] = { name = name, type = type, text = text }
    end
  end
  return { text = table.concat(prose, "\n"), parameters = parameters, returns = returns }, class
end

---@param chunk string the file's name in tracebacks
---@param text string
local function read_file(chunk, text)
  local block, class_of, number = {}, {}, 0
  for line in (text .. "\n"):gmatch "(.-)\n" do
    number = number + 1
    local comment = line:match "^%s*%-%-%-(.*)"
    if comment then
      block[#block + 1] = comment
    elseif block[1] or line:find "^function " then
      local declaration, class = read_block(block, line)
      local owner, member = line:match "^function ([%w_]+)[.:](%a[%w_]*)"
      block, found.functions[chunk .. ":" .. number] = {}, declaration
      if class then
        class_of[line:match "^local ([%w_]+)" or ""] = class
        class.is_public = class.is_public or line:find "__name" ~= nil
      elseif class_of[owner] then
        class_of[owner].members[member] = declaration
      end
    end
  end
end

for path, text in pairs(prompt.sources()) do
  if path:find "^lua/" and not path:find "^lua/tanto/compiler" then
    read_file(path:sub(#"lua/" + 1), text)
  end
end
read_file("sfpu_ops", require("tanto.ops.sfpu").annotations())

---@param value any
---@return tanto.Declaration?
function found.of_function(value)
  if type(value) ~= "function" then
    return nil
  end
  for name, member in pairs(found.classes["tanto.Core"].members) do
    if core[name] == value then
      return member
    end
  end
  local about = debug.getinfo(value, "S")
  if about.what == "C" then
    -- A C function may be a wrapper, whose first upvalue is the documented Lua function.
    return found.of_function((select(2, debug.getupvalue(value, 1))))
  end
  return found.functions[about.source:sub(2) .. ":" .. about.linedefined]
end

---@param type string?
---@return string? # the first class in the type that describes a table which users write
function found.keyed_class(type)
  for name in (type or ""):gmatch "tanto%.[%w_]+" do
    if found.classes[name] and found.classes[name].parent == "tanto.Keys" then
      return name
    end
  end
end

return found
