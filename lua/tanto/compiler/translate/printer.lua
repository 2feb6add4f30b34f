-- The printer's state, and how it spells names, types and lines.
local lex = require "tanto.compiler.lex"

local WIDTH, INDENT = 100, "  "

---It prints the syntax tree, which keeps the author's names and comments, with what the checker
---has learned of it.
---@class tanto.Printer
---@field tokens tanto.Token[]
---@field kind string
---@field lines string[]
---@field depth integer
---@field identifier fun(name: string): string spells one of the kernel's names
---@field routine tanto.Node? the function being printed
---@field math table? the declaration that holds DST
---@field exits table<string, table|false> what held DST where break and continue go
local Printer = {}
Printer.__index = Printer

local object_names =
  { global = "Global", ["local"] = "Local", pipe = "Pipe", semaphore = "Semaphore" }

---@param type tanto.Type
---@return string
function Printer:type_name(type)
  if type.kind == "integer" and not type.underlying and type.bits > 1 then
    return type.name .. "_t"
  elseif type.kind == "struct" or type.underlying then
    return type.name:find " " and "auto" or self.identifier(type.name)
  end
  return object_names[type.kind] or type.name
end

---Adds a line, broken after commas if it is too long.
---@param text string
function Printer:line(text)
  local indent = INDENT:rep(self.depth)
  local further = indent .. INDENT:rep(2)
  while #indent + #text > WIDTH and not text:find "[\"']" and not text:find "/[/*]" do
    local room = text:sub(1, WIDTH - #indent + 1)
    local head = room:match "^(.*,) " or room:match "^(.*[&|?+]) "
    if not head then
      break
    end
    table.insert(self.lines, indent .. head)
    indent, text = further, text:sub(#head + 2)
  end
  table.insert(self.lines, text == "" and "" or indent .. text)
end

---Adds statements that lack their ";". A line that ends with a brace opens or closes a block.
---@param lines string[]
function Printer:statements(lines)
  for _, line in ipairs(lines) do
    self.depth = self.depth - (line:find "^}" and 1 or 0)
    self:line(Printer.ended(line))
    self.depth = self.depth + (line:find "{$" and 1 or 0)
  end
end

---@param line string
---@return string
function Printer.ended(line)
  return (line:find "{$" or line == "}") and line or line .. ";"
end

---@param action fun()
function Printer:indented(action)
  self.depth = self.depth + 1
  action()
  self.depth = self.depth - 1
end

---Prints the comments and blank lines before a token. One that ended a line ends the last line.
---@param token tanto.Token
function Printer:comments(token)
  local lines = self.lines
  for i, text in ipairs(lex.comment_lines(token.gap or "")) do
    local last = lines[#lines]
    if i == 1 and last and text ~= "" then
      lines[#lines] = last .. "  " .. text
    elseif text ~= "" or i > 1 and last and last:find "[^{]$" then
      self:line(text)
    end
  end
end

return Printer
