-- Tab completion. It only reads tables and folders: none of the user's code runs.
local context = require "tanto.shell.context"
local prompt = require "tanto.prompt"
local syntax = require "tanto.shell.syntax"

local complete = {}

local LONGEST_CHAIN = 16
local PATH_KEYS =
  { reader = true, math = true, writer = true, trace = true, report = true, folder = true }

---What indexing the value can reach: its own fields, and those along its __index tables. Where
---__index is a function, the metatable itself stands in.
---@param value any
---@return table
function complete.members(value)
  local members = {}
  for _ = 1, LONGEST_CHAIN do
    for key, member in next, type(value) == "table" and value or {} do
      if members[key] == nil then
        members[key] = member
      end
    end
    local meta = debug.getmetatable(value)
    local index = meta and rawget(meta, "__index")
    if not index then
      break
    end
    value = type(index) == "function" and meta or index
  end
  return members
end

---@param path string such as "a.b[1]"
---@param scope table
---@return table # the members of what it names
local function follow(path, scope)
  for key in path:gmatch "[%w_]+" do
    scope = complete.members(scope[key:find "^%d+$" and tonumber(key) or key])
  end
  return scope
end

---@param start string
---@return string[] the names of the files whose paths start so; a folder's ends in a slash
---@return string stem
local function paths_from(start)
  local stem, names = start:match "[^/]*$", {}
  for _, path in ipairs(prompt.paths(start)) do
    local name = path:match "[^/]*/?$"
    -- A name with a quote or a backslash would need escaping inside the string.
    names[#names + 1] = not name:find "[%c'\"\\]" and not name:find "^%.%.?/$" and name or nil
  end
  table.sort(names)
  return names, stem
end

---@param open tanto.Opening[]
---@param stem string
---@param scope table
---@return string[]
local function keys_from(open, stem, scope)
  local function value_of(name)
    local owner, key = name:match "^(.-)([%w_]*)$"
    return follow(owner, scope)[key]
  end
  local names = {}
  for name in pairs(require("tanto.shell.keys").of(open, value_of)) do
    names[#names + 1] = name:sub(1, #stem) == stem and name .. " = " or nil
  end
  table.sort(names)
  return names
end

---@param text string the statement up to the cursor
---@param locals table<string, any>
---@return string[]? names # nil if no word has been started, so that Tab indents
---@return string stem
function complete.candidates(text, locals)
  local scope = complete.members(_G)
  for name, value in pairs(locals) do
    scope[name] = value
  end
  local before, stem = text:match "^(.-)([%w_]*)$"
  local open, last, quoted = context.of(before)
  if quoted and quoted:find "^['\"]" then
    local key = open[1] and open[#open].mark == "{" and open[#open].key
    if last == "help" or key and not PATH_KEYS[key] then
      return {}, stem
    end
    return paths_from(quoted:sub(2) .. stem)
  end
  local starts_item = not quoted and open[1] and open[#open].mark == "{" and last:find "^[{,;]$"
  local keys = starts_item and not text:find "\n%s*$" and keys_from(open, stem, scope) or {}
  if keys[1] then
    return keys, stem
  elseif text == "" or text:find "%s$" then
    return nil, stem
  end
  local separator = not before:find "%.%.$" and before:match "[.:]$"
  if separator then
    local path = before:sub(1, -2):match("[%w_.%[%]]*$"):gsub("^.*%.%.", ""):gsub("^.*%[(%D)", "%1")
    scope = path:find "^[%a_]" and follow(path, scope) or {}
  end
  local names = {}
  for name, value in pairs(scope) do
    local fits = syntax.is_name(name) and (separator ~= ":" or type(value) == "function")
    if fits and name:sub(1, #stem) == stem and (stem ~= "" or not name:find "^_") then
      names[#names + 1] = name
    end
  end
  for word in pairs(separator and {} or syntax.keywords) do
    names[#names + 1] = word:sub(1, #stem) == stem and word or nil
  end
  table.sort(names)
  return names, stem
end

---@param names string[]
---@param columns integer
---@return string
function complete.tabulate(names, columns)
  local width = 0
  for _, name in ipairs(names) do
    width = math.max(width, #name + 2)
  end
  local rows, lines = math.ceil(#names / math.max(1, columns // math.max(1, width))), {}
  for i, name in ipairs(names) do
    local row = (i - 1) % rows + 1
    lines[row] = (lines[row] or "")
      .. name
      .. (i + rows <= #names and (" "):rep(width - #name) or "")
  end
  return table.concat(lines, "\n")
end

---@param text string the statement up to the cursor
---@param locals table<string, any>
---@param columns integer
---@return string? insertion
---@return string? listing of the choices, if they have nothing more in common
function complete.line(text, locals, columns)
  local names, stem = complete.candidates(text, locals)
  if not names then
    return "  "
  end
  local common = names[1] or stem
  while names[1] and names[#names]:sub(1, #common) ~= common do
    common = common:sub(1, (utf8.len(common) and utf8.offset(common, -1) or #common) - 1)
  end
  if #common > #stem then
    return common:sub(#stem + 1)
  end
  for i, name in ipairs(names) do
    names[i] = name:gsub(" = $", "")
  end
  return nil, #names > 1 and complete.tabulate(names, columns) or nil
end

return complete
