-- The tanto-lua program. A command NAME is the module tanto.shell.commands.NAME.
local failure = require "tanto.shell.failure"
local files = require "tanto.files"
local globals = require "tanto.shell.globals"
local options = require "tanto.shell.options"
local program = require "tanto.program"
local tanto = require "tanto"
local terminal = require "tanto.shell.terminal"

-- Our modules keep their own references, so that a user's `debug = true` cannot break the prompt.
for _, name in ipairs { "debug", "io", "os" } do
  rawset(_ENV, name, _G[name])
end

local KEYS = [[


Tab completes a name, Up recalls a line, and Ctrl-R searches earlier lines.
Ctrl-C stops a launch, and Ctrl-D leaves.]]

---@param chunk function?
---@param why string?
---@return function
local function loaded(chunk, why)
  if not chunk then
    failure.raise("compile", failure.of_syntax(tostring(why)))
  end
  return chunk --[[@as function]]
end

---As in Lua's own program, a first line that starts with "#" is skipped.
---@param path string? nil for standard input
---@return function
local function load_script(path)
  ---@type file*?, string?
  local file, why = io.stdin, nil
  if path then
    file, why = io.open(path, "rb")
  end
  local text, why_not = (file or failure.raise("io", "cannot open " .. why)):read "a"
  local _ <close> = path and file
  local name = path or "stdin"
  text =
    files.as_source(text or failure.raise("io", ("cannot read %s: %s"):format(name, why_not)), name)
  text = text:gsub("^#[^\n]*\n\27", "\27"):gsub("^#[^\n]*", "")
  return loaded(load(text, (path and "@" or "=") .. name))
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

local function run_init()
  local name = os.getenv "LUA_INIT_5_4" and "LUA_INIT_5_4" or "LUA_INIT"
  local text = os.getenv(name)
  if text and text:find "^@" then
    load_script(text:sub(2))()
  elseif text then
    loaded(load(text, "=" .. name))()
  end
end

---@param argv string[]
---@param position integer
local function run_script(argv, position)
  local is_stdin = argv[position] == "-" and argv[position - 1] ~= "--"
  load_script(not is_stdin and argv[position] or nil)(table.unpack(arg))
end

---@param line tanto.CommandLine
---@return boolean # whether it names anything to run or print
local function has_work(line)
  for _, action in ipairs(line.actions) do
    if action.flag == "e" then
      return true
    end
  end
  return (line.script or line.command or line.switches.v or line.switches.i) ~= nil
end

---@param argv string[]
---@param line tanto.CommandLine
---@return boolean
local function run(argv, line)
  if line.switches.help then
    print(options.usage())
    return true
  end
  for _, setting in ipairs(line.settings) do
    tanto.configure { [setting[1]] = setting[2] }
  end
  _G.arg = table.move(argv, 0, #argv, -(line.script or 0), {})
  local prompts = line.switches.i or not has_work(line) and program.is_terminal(0)
  if prompts or line.switches.v then
    local hint = prompts and ". Try help()" or ""
    print(("tanto-lua %s, on %s%s"):format(tanto.version, program.lua_release, hint))
  end
  -- A script file gets no globals of ours, so that it runs under lua5.4 too.
  if prompts or not line.command and (not line.script or argv[line.script] == "-") then
    globals.set(KEYS)
  end
  if line.switches.E then
    package.path, package.cpath = program.default_path, program.default_cpath
  else
    run_init()
  end
  for _, action in ipairs(line.actions) do
    ACTIONS[action.flag](action.value)
  end

  if line.command then
    return require("tanto.shell.commands." .. line.command)(line.arguments)
  elseif line.script then
    run_script(argv, line.script)
  elseif not prompts and not has_work(line) then
    load_script()()
  end
  if prompts then
    require "tanto.shell.repl"()
  end
  return true
end

local session ---@type tanto.Debugging? opened by --break, whose breakpoints os.exit must check too

---@param argv string[]
---@param line tanto.CommandLine
---@return boolean
local function run_or_debug(argv, line)
  if not line.breakpoints[1] and not line.switches.debug then
    return run(argv, line)
  end
  local seen = tanto.debug(function()
    session = require("tanto.debug.session").current
    return run(argv, line)
  end, { at = line.breakpoints, watch = { line.switches.debug and "finding" or nil } })
  return seen.results[1]
end

---Reports the action's failure, if any.
---@param as_json boolean?
---@param action function
---@param ... any
---@return any # its result, or false
local function attempt(as_json, action, ...)
  local ran, result = xpcall(action, as_json and program.print_finding or failure.explain, ...)
  if not ran and result then
    terminal.complain("tanto-lua: " .. tostring(result))
  end
  return ran and result
end

---@param line tanto.CommandLine
---@return fun(succeeded: boolean): boolean # finishes the run, and says whether all went well
local function begin(line)
  if line.switches.json then
    program.start_findings()
  end
  local recording = next(line.values) and require("tanto.report.record").start(line.values)
  return function(succeeded)
    local drained = program.drain(succeeded)
    return attempt(line.switches.json, function()
      if recording then
        recording:close()
      end
      if session and succeeded and not session.is_stopped then
        session:check()
      end
      return succeeded and drained
    end)
  end
end

---@param finish fun(succeeded: boolean): boolean
local function finish_on_exit(finish)
  local exit = os.exit
  rawset(os, "exit", function(code, close)
    local succeeded = code == nil or code == true or code == 0
    exit(not finish(succeeded) and succeeded and 1 or code == nil or code, close)
  end)
end

---@param argv string[] with the program's name at 0
---@return boolean # whether all went well
return function(argv)
  local line = attempt(false, options.parse, argv)
  local finish = line and attempt(line.switches.json, begin, line)
  if not finish then
    return false
  end
  finish_on_exit(finish)
  return finish(attempt(line.switches.json, run_or_debug, argv, line))
end
