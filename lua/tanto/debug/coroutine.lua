-- The frames of a Lua kernel, from what bindings/lua/kernel/frames.c has written.
local values = require "tanto.debug.values"

local FORMATS =
  { b = "j", i = "j", n = "n", s = "s8", o = "j", F = "z", N = "z", U = "z", V = "z", ["?"] = "z" }

---@param dump string
---@param objects table[] the kernel's arguments
---@return tanto.Frame[]
return function(dump, objects)
  local position = 1

  ---@return string letter
  ---@return any
  local function item()
    local letter, content
    letter, position = ("c1"):unpack(dump, position)
    if FORMATS[letter] then
      content, position = FORMATS[letter]:unpack(dump, position)
    end
    return letter, content
  end

  local function value_of(letter, content)
    if letter ~= "{" and letter ~= "k" then
      return letter == "o" and objects[content + 1]
        or letter == "?" and values.opaque(content)
        or letter == "b" and content == 1
        or letter ~= "b" and content
    end
    local copy = setmetatable({}, letter == "k" and values.K or nil)
    for next_letter, key in item do
      if next_letter == "}" then
        return copy
      elseif next_letter == "." then
        copy["..."] = values.opaque "more items"
      else
        copy[value_of(next_letter, key)] = value_of(item())
      end
    end
  end

  local frames = {}
  while position <= #dump do
    local letter, text = item()
    local frame = frames[#frames]
    if letter == "F" then
      local name, line = select(2, item()), select(2, item())
      frame = { file = text, line = line, name = name ~= "" and name or nil }
      frames[#frames + 1], frame.variables, frame.names = frame, {}, {}
    else
      frame.variables[text] = value_of(item())
      frame.names[#frame.names + 1] = letter == "V" and text or nil
    end
  end
  return frames
end
