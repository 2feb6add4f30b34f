-- The lines typed at the prompt, kept from run to run: a plain text file, oldest first.
local editor = require "tanto.editor"
local files = require "tanto.files"

local KEPT_LINES = 1000

---@class tanto.History
---@field path string? nil if nothing is stored
---@field last string?
local History = {}
History.__index = History

---@return string?
local function default_path()
  local chosen, home = os.getenv "TANTO_HISTORY", os.getenv "HOME"
  if chosen then
    return chosen ~= "" and chosen or nil
  end
  return home and home .. "/.tanto_history"
end

---@return tanto.History
function History.open()
  local path, lines = default_path(), {}
  local found, text = pcall(files.read, path)
  for line in (found and text or ""):gmatch "[^\r\n]+" do
    lines[#lines + 1] = line
  end
  local first = math.max(1, #lines - KEPT_LINES + 1)
  for i = first, #lines do
    editor.remember(lines[i])
  end
  if first > KEPT_LINES then
    pcall(files.write, path, table.concat(lines, "\n", first), "\n")
  end
  return setmetatable({ path = path, last = lines[#lines] }, History)
end

---Stores the line at once, so that it outlasts a session that is killed.
---@param line string
function History:add(line)
  if not line:find "%S" or line == self.last then
    return
  end
  self.last = line
  editor.remember(line)
  if self.path then
    local written, failure = editor.append(self.path, line .. "\n")
    if not written then
      io.stderr:write("the history will not be kept: ", tostring(failure), "\n")
      self.path = nil
    end
  end
end

return History
