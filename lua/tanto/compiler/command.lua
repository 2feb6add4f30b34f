-- What the commands `compile` and `translate` share: their options, and the request for a file.
local argparse = require "argparse"
local files = require "tanto.files"
local named = require("tanto.compiler.types").named
local value = require "tanto.compiler.value"

local command = {}

---@param text string
---@return { key: string|integer?, word: integer }?
---@return string? # why not
local function read_param(text)
  local key, digits = text:match "^(.-)=(.*)$"
  digits = digits or text
  local number = tonumber(digits) or ({ ["true"] = 1, ["false"] = 0 })[digits]
  if math.type(number) == "float" and digits:find "[.eE]" then
    number = value.bits(number, named.float)
  end
  if math.type(number) ~= "integer" or number < -(1 << 31) or number >= 1 << 32 then
    return nil, ("-P %s: a compile argument must be a number of 32 bits"):format(text)
  end
  local position = key and key:find "^%d%d?%d?%d?$" and tonumber(key)
  return { key = position and position + 1 or key, word = number & 0xFFFFFFFF }
end

---@param name string
---@param description string
---@return table # an argparse parser
function command.parser(name, description)
  local parser = argparse("tanto-lua " .. name, description)
  parser:option("-D", "Define a macro."):argname("NAME[=TEXT]"):count("*"):target "defines"
  parser
    :option("-P", "Give a param its value: the next one, or one by name or by position from 0.")
    :argname("[KEY=]VALUE")
    :count("*")
    :convert(read_param)
    :target "params"
  parser:option("-I", "Look for includes here too."):argname("FOLDER"):count("*"):target "folders"
  parser
    :option("--kind", "By default, what the file's name or else its code suggests.")
    :choices { "reader", "writer", "math" }
  return parser
end

---@param parser table
---@param given { key: string|integer?, word: integer }[]
---@return table<string|integer, integer>
local function params_of(parser, given)
  local params, last = {}, 0
  for _, param in ipairs(given) do
    local key = param.key or #params + 1
    params[key], last = param.word, type(key) == "number" and math.max(key, last) or last
  end
  for position = 1, last do
    if not params[position] then
      parser:error(("-P gives param %d, but not param %d"):format(last - 1, position - 1))
    end
  end
  return params
end

---@param path string
---@return string?
local function read_if_there(path)
  local found, text = pcall(files.read, path)
  return found and files.as_source(text, path) or nil
end

---Raises `io` if the file cannot be read.
---@param parser table
---@param options table what it parsed
---@param path string
---@return tanto.CompileRequest
function command.request(parser, options, path)
  local defines = {}
  for _, define in ipairs(options.defines) do
    local name, text = define:match "^(.-)=(.*)$"
    defines[name or define] = text or "1"
  end
  local name = path:match "[^/]*$"
  return {
    path = path,
    source = files.as_source(files.read(path), path),
    kind = options.kind or name:match "writer" or name:match "reader",
    params = params_of(parser, options.params),
    defines = defines,
    include_folders = options.folders,
    read = read_if_there,
  }
end

return command
