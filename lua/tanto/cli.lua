-- The tanto-lua program. A command NAME is the module tanto.cli.NAME.
local options = require "tanto.shell.options"
local program = require "tanto.program"
local tanto = require "tanto"

---@param chunk function?
---@param failure string?
---@return function
local function loaded(chunk, failure)
  return chunk or error({ code = "compile", message = failure })
end

---@param failure any
---@return string
local function describe(failure)
  if type(failure) == "table" and failure.misuse then
    return failure.misuse .. "\nTry 'tanto-lua --help'."
  elseif type(failure) == "table" and not getmetatable(failure) and failure.message then
    return failure.message
  end
  return debug.traceback(tostring(failure), 2)
end

local ACTIONS = {}

---@param code string
function ACTIONS.e(code)
  loaded(load(code, "=(command line)"))()
end

---@param text string
function ACTIONS.l(text)
  local name, module = text:match "^(.-)=(.*)"
  _G[name or text] = require(module or text)
end

function ACTIONS.W()
  warn "@on"
end

---@param argv string[]
---@return boolean
local function run(argv)
  local line = options.parse(argv)
  if line.switches.help then
    print(options.usage())
    return true
  end
  for _, setting in ipairs(line.settings) do
    tanto.configure { [setting[1]] = setting[2] }
  end
  _G.arg = table.move(argv, 0, #argv, -(line.script or 0), {})
  if line.switches.v then
    print(("tanto-lua %s, on %s"):format(tanto.version, program.lua_release))
  end
  for _, action in ipairs(line.actions) do
    ACTIONS[action.flag](action.value)
  end
  if line.command then
    return require("tanto.cli." .. line.command)(line.arguments)
  elseif line.script then
    loaded(loadfile(arg[0] ~= "-" and arg[0] or nil))(table.unpack(arg))
  end
  return true
end

---@param argv string[] with the program's name at 0
---@return boolean # whether all went well
return function(argv)
  local ran, result = xpcall(run, describe, argv)
  if not ran then
    io.stderr:write("tanto-lua: ", result, "\n")
  end
  return ran and result
end
