-- The values of number, character and string tokens.
local fail = require("tanto.compiler.diagnostic").fail

local literal = {}

local prefixed_bases = { ["0x"] = 16, ["0b"] = 2 }
local integer_suffixes =
  { [""] = 32, u = 32, l = 32, ul = 32, lu = 32, ll = 64, ull = 64, llu = 64 }

---@param token tanto.Token
---@param digits string
---@param base integer
---@return integer
local function whole_number(token, digits, base)
  local value, most = 0, ((-1 >> 1) // base << 1) + 1
  for digit in digits:gmatch "." do
    local next = tonumber(digit, base) or fail(token, "'%s' is not a number", token.text)
    local scaled = value * base
    if math.ult(most, value) or math.ult(scaled + next, value) then
      fail(token, "'%s' does not fit in 64 bits", token.text)
    end
    value = scaled + next
  end
  return value
end

---As on the cores, `long` has 32 bits.
---@param token tanto.Token
---@return number
---@return string # its type's name
function literal.number(token)
  local text = token.text:lower():gsub("'", "")
  local base = prefixed_bases[text:sub(1, 2)]
  if text:find(base and "p" or "[.e]") then
    local value = tonumber((text:gsub("f$", ""))) or fail(token, "'%s' is not a number", token.text)
    return value, text:find "f$" and "float" or "double"
  end
  local digits, suffix = text:match("^([^ul]+)([ul]*)$", base and 3 or 1)
  if not integer_suffixes[suffix] then
    fail(token, "'%s' is not a number", token.text)
  end
  base = base or text:find "^0" and 8 or 10
  local value, unsigned = whole_number(token, digits, base), suffix:find "u"
  local narrow = integer_suffixes[suffix] == 32 and value >> 32 == 0
  if narrow and not unsigned and value >> 31 == 0 then
    return value, "int32"
  elseif narrow and (unsigned or base ~= 10) then
    return value, "uint32"
  end
  return value, (unsigned or value < 0) and "uint64" or "int64"
end

-- A backslash at the end of a line continues the string on the next line.
local escapes =
  { ["\n"] = "", a = "\a", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", v = "\v" }
for character in ("\\'\"?"):gmatch "." do
  escapes[character] = character
end

---@param token tanto.Token
---@return string
function literal.string(token)
  local text, parts, from = token.text:sub(2, -2), {}, 1
  while from <= #text do
    local plain = text:match("^[^\\]+", from)
    local escape = plain
      or text:match("^\\x%x%x?", from)
      or text:match("^\\[0-7][0-7]?[0-7]?", from)
      or text:sub(from, from + 1)
    local code = not plain
      and (tonumber(escape:match "^\\x(%x+)" or "", 16) or tonumber(escape:sub(2), 8))
    parts[#parts + 1] = plain
      or escapes[escape:sub(2)]
      or code and string.char(code % 256)
      or fail(token, "the escape '%s' is not supported", escape)
    from = from + #escape
  end
  return table.concat(parts)
end

---@param token tanto.Token
---@return integer
function literal.character(token)
  local text = literal.string(token)
  if #text ~= 1 then
    fail(token, "%s is not one byte", token.text)
  end
  return text:byte()
end

return literal
