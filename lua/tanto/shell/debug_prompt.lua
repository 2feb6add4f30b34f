-- The prompt that a stop opens, if the script has no on_stop of its own.
local expect = require "tanto.util.expect"
local globals = require "tanto.shell.globals"

local STEPS = { step = true, next = true, finish = true }

---@class tanto.DebugPrompt
---@field console tanto.Console
---@field read tanto.LineReader
---@field stop tanto.Stop
---@field level integer of the chosen frame, from 0
---@field listed integer? the middle line, if the last command was `list`
---@field last_step string? which an empty line repeats
---@field last_place string? the kernel and the function of the last stop
local Prompt = {}
Prompt.__index = Prompt

---@return tanto.Frame
function Prompt:frame()
  return self.stop.stack[self.level + 1] or { file = "?", line = 0, variables = {}, names = {} }
end

---@param file string
---@return string[]
function Prompt:source_of(file)
  local typed, lines = file == "stdin" and require("tanto.shell.input").typed, {}
  if typed then
    return typed
  end
  local text = self.stop.session.debugger:source(file):gsub("\r\n?", "\n")
  for line in text:gsub("[^\n]$", "%0\n"):gmatch "(.-)\n" do
    lines[#lines + 1] = line
  end
  return lines
end

---@param middle integer? the chosen frame's line by default
---@param reach integer
function Prompt:list(middle, reach)
  local frame = self:frame()
  if not self.stop.file then
    return
  end
  local lines = self:source_of(frame.file)
  middle = middle or frame.line
  local first, last = math.max(middle - reach, 1), math.min(middle + reach, #lines)
  if first > last then
    print(("(there is no text for %s:%d)"):format(frame.file, middle))
  end
  for number = first, last do
    local text = lines[number]:gsub("[\0-\8\11-\31\127]", "?")
    print(("%s%5d | %s"):format(number == frame.line and "=>" or "  ", number, text))
  end
end

---A step within one function shows only its line.
function Prompt:announce()
  local stop = self.stop
  local place = tostring(stop):gsub("%d+$", "") .. #stop.stack
  local is_step = stop.reason == "step"
  if stop.message then
    print(stop.message)
  end
  if not is_step or place ~= self.last_place then
    print((is_step and "" or stop.message and "stopped: " or stop.reason .. ": ") .. tostring(stop))
  end
  self:list(nil, is_step and 0 or 2)
  if not self.last_place then
    print "Type help for the commands."
  end
  self.last_place = place
end

---@param line string
---@return string? action
function Prompt:obey(line)
  if self.console.unfinished ~= "" then
    self.console:feed(line)
    return nil
  elseif not line:find "%S" then
    return self.last_step
  end
  local command, text = require "tanto.shell.debug_commands"(line)
  local listed = self.listed
  local action = command and command(self, text)
  self.last_step = STEPS[action] and action or nil
  self.listed = self.listed ~= listed and self.listed or nil
  if not command then
    self.console:feed(line)
  end
  return action
end

---@return string? action
function Prompt:turn()
  local line = self.read(self.console.unfinished ~= "" and ">> " or "(tanto) ")
  if line == nil then
    print "quit"
    return "abort"
  elseif line == false then
    return self.console:drop()
  end
  return self:obey(line --[[@as string]])
end

---@param stop tanto.Stop
---@return string
function Prompt:serve(stop)
  self.stop, self.level = stop, 0
  self:announce()
  while true do
    local ran, result = pcall(self.turn, self)
    if ran and result then
      return result
    elseif not ran and type(result) == "table" and result.code == "cancelled" then
      stop.session.debugger:chip() -- raises if the host, and not Ctrl-C, has cancelled the launch
      self.console:drop()
    elseif not ran and type(result) == "table" and result.code == "bad_argument" then
      self.console.complain(result.message)
    elseif not ran then
      error(result, 0)
    end
  end
end

---The kernel's variables hide the script's globals. They are copies, so none can be set.
---@return table
function Prompt:environment()
  local function own()
    local names = globals.new()
    names.stop, names.core = self.stop, self.stop.core
    for name, value in pairs(self:frame().variables) do
      names[name] = value
    end
    return names
  end
  return setmetatable({}, {
    __pairs = function()
      return next, own()
    end,
    __index = function(_, name)
      for _, declared in ipairs(self:frame().names) do
        if declared == name then
          return self:frame().variables[name] -- even a nil hides a global
        end
      end
      local value = own()[name]
      if value == nil and _G[name] == nil then
        expect.fail(
          "there is no variable '%s' here%s",
          name,
          expect.suggest(name, expect.keys(own()))
        )
      end
      return value == nil and _G[name] or value
    end,
    __newindex = function(_, name, value)
      if self:frame().variables[name] ~= nil then
        expect.fail("'%s' is the kernel's, and cannot be changed", name)
      end
      _G[name] = value
    end,
  })
end

---@return fun(stop: tanto.Stop): string
return function()
  if not (io and debug and package) then
    expect.fail "this state has no terminal for a prompt: give on_stop"
  end
  local prompt = setmetatable({}, Prompt)
  local function complain(text)
    io.stdout:flush()
    text =
      text:gsub("\nstack traceback:.*", ""):gsub("^bad_argument: ", ""):gsub("^stdin:%d+: ", "")
    io.stderr:write(text, "\n")
  end
  prompt.console = require("tanto.shell.console").new(complain, nil, prompt:environment())
  prompt.read = require("tanto.shell.input").reader(prompt.console)
  return function(stop)
    return prompt:serve(stop)
  end
end
