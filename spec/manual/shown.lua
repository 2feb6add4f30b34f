-- Compares what a page shows with the real text. Spacing does not count, and a line that is only
-- "...", perhaps as a comment, stands for any text.
local shown = {}

local GAP = "\0"

local function words(text)
  return (" " .. text .. " "):gsub("%s+", " ")
end

local function with_gaps(text)
  return text:gsub("[^\n]+", function(line)
    return line:find "^[%s/*#-]*%.%.%.[%s/*]*$" and GAP
  end)
end

local function fits(text, real)
  local pattern = words(with_gaps(text)):gsub("%p", "%%%0"):gsub(GAP .. "[ \0]*", ".-%%f[%%S]")
  return words(real):find("^" .. pattern .. "$") ~= nil
end

function shown.is_excerpt(text, whole)
  return fits("...\n" .. text .. "\n...", whole)
end

-- A page's script has other line numbers than a reader's, and another name.
local function without_places(text)
  return text:gsub("[%w_./-]*%a:%d+", "PLACE"):gsub("line %d+", "line"):gsub("\n[ =>]*%d+ |", "\n|")
end

function shown.is_output(text, printed)
  return fits(without_places("\n" .. text), without_places("\n" .. printed))
end

return shown
