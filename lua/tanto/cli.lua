-- The command line of the tanto-lua program.
local USAGE = "usage: tanto-lua SCRIPT [ARGUMENT...]"

---@param failure any
---@return string
local function with_traceback(failure)
  return debug.traceback(tostring(failure), 2)
end

---@param argv string[] with the program's name at 0
---@return boolean # whether all went well
local function main(argv)
  if not argv[1] then
    io.stderr:write(USAGE, "\n")
    return false
  end
  _G.arg = table.move(argv, 0, #argv, -1, {})
  local script, failure = loadfile(argv[1])
  local ok = script ~= nil
  if script then
    ok, failure = xpcall(script, with_traceback, table.unpack(argv, 2))
  end
  if not ok then
    io.stderr:write("tanto-lua: ", failure, "\n")
  end
  return ok
end

return main
