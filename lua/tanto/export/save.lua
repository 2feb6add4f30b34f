-- Writes a project's files. A list of their checksums stays beside them, so that a later export
-- replaces only what an export wrote and nobody has changed since.
local core = require "tanto.core"
local expect = require "tanto.util.expect"
local files = require "tanto.files"

local LIST, HEADING =
  ".exported", "The files that tanto.export may replace, with their checksums.\n"

---@param name string
---@param text string
---@return string # its line in the list
local function line_of(name, text)
  local sum, whole = #text, #text // 8 * 8
  for at = 1, whole + 1, 8 do
    local word = at <= whole and string.unpack("<i8", text, at)
      or string.unpack("<i8", text:sub(at) .. ("\0"):rep(8))
    sum = (sum ~ word) * 0x9E3779B97F4A7C15
    sum = sum ~ sum >> 32
  end
  return ("%016x %s"):format(sum, name)
end

---@param path string
local function refuse(path)
  local text = "the export would replace %s, which it did not write or which has changed since: "
    .. "move that file, or export to another folder"
  core.raise("io", text:format(path))
end

---@param path string
---@return table<string, boolean>
local function read_list(path)
  local text, lines = files.is_taken(path) and files.read(path) or HEADING, {}
  if text:sub(1, #HEADING) ~= HEADING then
    refuse(path)
  end
  for line in text:sub(#HEADING + 1):gmatch "[^\n]+" do
    lines[line] = true
  end
  return lines
end

---@param path string of a file
local function make_folders(path)
  for slash in path:gmatch "[^/]()/" do
    files.make_folder(path:sub(1, slash - 1))
  end
end

---@param folder string
---@param contents table<string, string> by path within it
return function(folder, contents)
  local start = folder:gsub("/*$", "/", 1)
  local old, lines, changed = read_list(start .. LIST), {}, {}
  for line in pairs(old) do
    lines[line] = not contents[line:match " (.*)"] or nil
  end
  for _, name in ipairs(expect.keys(contents)) do
    local found = files.is_taken(start .. name) and files.read(start .. name)
    -- The old line stays, in case this export is cut short.
    local line = found and line_of(name, found)
    if line and not old[line] and found ~= contents[name] then
      refuse(start .. name)
    elseif line then
      lines[line] = old[line]
    end
    if found ~= contents[name] then
      changed[#changed + 1], lines[line_of(name, contents[name])] = name, true
    end
  end
  for _, name in ipairs(changed) do
    make_folders(start .. name)
  end
  files.write(start .. LIST, HEADING, table.concat(expect.keys(lines), "\n"), "\n")
  for _, name in ipairs(changed) do
    files.write(start .. name, contents[name])
  end
end
