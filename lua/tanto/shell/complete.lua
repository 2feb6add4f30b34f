-- Tab completion. It only reads tables: none of the user's code runs.
local syntax = require "tanto.shell.syntax"

local complete = {}

local LONGEST_CHAIN = 16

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

---@param text string the line up to the cursor
---@param locals table<string, any>
---@return string[] names
---@return string stem
local function candidates(text, locals)
  local scope = complete.members(_G)
  for name, value in pairs(locals) do
    scope[name] = value
  end
  local before, stem = text:match "^(.-)([%w_]*)$"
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

---@param text string the line up to the cursor
---@param locals table<string, any>
---@param columns integer
---@return string? insertion
---@return string? listing of the choices, if they have nothing more in common
function complete.line(text, locals, columns)
  if text == "" or text:find "%s$" then
    return "  "
  end
  local names, stem = candidates(text, locals)
  local common = names[1] or stem
  while names[1] and names[#names]:sub(1, #common) ~= common do
    common = common:sub(1, -2)
  end
  if #common > #stem then
    return common:sub(#stem + 1)
  end
  return nil, #names > 1 and complete.tabulate(names, columns) or nil
end

return complete
