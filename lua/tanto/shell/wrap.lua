-- Fits help's prose to a terminal.
local COLUMNS = 80

---@param text string
---@param label string starts the first line, and the others are indented as far
---@return string
return function(text, label)
  local lines, is_empty = { label }, true
  for word in text:gmatch "%S+" do
    if not is_empty and #lines[#lines] + 1 + #word > COLUMNS then
      lines[#lines + 1], is_empty = (" "):rep(#label), true
    end
    lines[#lines], is_empty = lines[#lines] .. (is_empty and "" or " ") .. word, false
  end
  return (table.concat(lines, "\n"):gsub(" +$", ""))
end
