-- The commands of the debugger's prompt.
local expect = require "tanto.util.expect"
local inspect = require "tanto.report.inspect"
local show = require "tanto.shell.show"
local stopped = require "tanto.report.inspect.core"
local values = require "tanto.debug.values"

local REACH = 5 -- the lines that `list` shows before and after the middle one

local HELP = [[
c, continue               Runs on to the next stop.
s, step                   Runs to this kernel's next line, also into a call.
n, next                   Runs to its next line, but not into a call.
fin, finish               Runs until the current function has returned.
q, quit                   Ends the launch.
bt, backtrace             Prints the call stack.
up, down, f N             Selects the caller, the callee, or frame N of the stack.
t, thread KERNEL [X,Y]    Selects the reader, math or writer kernel of a core.
l, list [LINE]            Prints the source.
b, break [FILE:]LINE      Adds a breakpoint.
watch nan|finding         Stops at a NaN in DST, or at each finding.
watch ADDRESS [X,Y]       Stops at each write to that address in L1.
d, delete [N]             Deletes breakpoint or watch N, or all of them.
i, info TOPIC             Prints locals, args, break, core or chip.
p, print LUA              Evaluates Lua with the kernel's variables, `stop` and
                          `core`. Any line that is not a command does the same.
p/x LUA                   Prints an integer in hexadecimal.
help TOPIC                Explains a concept, an error code or a call.
An empty line repeats a step. Ctrl-C stops a running launch, and Ctrl-D quits.]]

---Each command gets the text after its name, and may return what the launch is to do next.
---@type table<string, fun(prompt: tanto.DebugPrompt, text: string): string?>
local commands = {}

for _, action in ipairs { "continue", "step", "next", "finish" } do
  commands[action] = function()
    return action
  end
end

function commands.quit()
  return "abort"
end

function commands.help(_, topic)
  print(topic == "" and HELP or require("tanto.shell.help").text(topic))
end

function commands.print(prompt, text)
  if text == "" then
    expect.fail "print needs some Lua, such as a variable's name"
  end
  prompt.console:feed((text:gsub("^/x%s(.*)", "('0x%%x'):format(%1)")))
end

-- A second `list` goes on where the first has ended.
function commands.list(prompt, text)
  local following = prompt.listed and prompt.listed + 2 * REACH + 1 or prompt:frame().line
  prompt.listed = text == "" and following or expect.integer(tonumber(text) or text, "the line", 1)
  prompt:list(prompt.listed, REACH)
end

---@param level integer
---@param frame tanto.Frame
---@return string
local function describe(level, frame)
  local name = frame.name and frame.name .. "() at " or ""
  return ("#%d %s%s:%d"):format(level, name, frame.file, frame.line)
end

function commands.backtrace(prompt)
  for i, frame in ipairs(prompt.stop.stack) do
    print(describe(i - 1, frame))
  end
end

---@param prompt tanto.DebugPrompt
---@param level integer?
local function choose_frame(prompt, level)
  if not (level and prompt.stop.stack[level + 1]) then
    expect.fail("there is no such frame: the stack has %d", #prompt.stop.stack)
  end
  prompt.level = level --[[@as integer]]
  print(describe(prompt.level, prompt:frame()))
  prompt:list(nil, 0)
end

function commands.frame(prompt, text)
  choose_frame(prompt, text == "" and prompt.level or math.tointeger(tonumber(text)))
end

function commands.up(prompt)
  choose_frame(prompt, prompt.level + 1)
end

function commands.down(prompt)
  choose_frame(prompt, prompt.level - 1)
end

---@param text string
---@return string # what comes before a core
---@return integer? x
---@return integer? y
local function split_core(text)
  local before, x, y = text:match "^(.-)%s+%(?(%d+)%s*,%s*(%d+)%)?$"
  return before or text, math.tointeger(tonumber(x)), math.tointeger(tonumber(y))
end

function commands.thread(prompt, text)
  prompt.stop, prompt.level = prompt.stop:switch(split_core(text)), 0
  print(prompt.stop)
  prompt:list(nil, 2)
end

---@param prompt tanto.DebugPrompt
---@param point tanto.Point which has just been added
local function apply(prompt, point)
  local session = prompt.stop.session
  local applies, failure = pcall(session.points.apply, session.points, session.debugger)
  if not applies then
    table.remove(session.points.list)
    error(failure, 0)
  end
  print(("%s %d: %s"):format(point.file and "breakpoint" or "watch", point.number, point.text))
end

commands["break"] = function(prompt, text)
  local points, frame = prompt.stop.session.points, prompt:frame()
  local is_here = prompt.stop.file and text:find "^%d*$"
  local point = points:add_breakpoint(
    is_here and ("%s:%s"):format(frame.file, text ~= "" and text or frame.line) or text
  )
  apply(prompt, point)
  local fault = points:fault_of(point)
  if fault then
    prompt.console.complain(fault .. ". It stays, in case a later launch has that line")
  end
end

function commands.watch(prompt, text)
  local what, x, y = split_core(text)
  local stop, address =
    prompt.stop, math.tointeger(tonumber(what) or prompt:frame().variables[what])
  local watch = address and { x = x or stop.x, y = y or stop.y, address = address } or text
  apply(prompt, stop.session.points:add_watch(watch))
end

function commands.delete(prompt, text)
  local session = prompt.stop.session
  local had_any = session.points:remove(function(point)
    return text == "" or tostring(point.number) == text
  end)
  if not had_any and text ~= "" then
    expect.fail("there is no breakpoint or watch %s", text)
  end
  session.points:apply(session.debugger)
end

---@type table<string, fun(prompt: tanto.DebugPrompt)>
local topics = {}

function topics.locals(prompt)
  local frame, shown = prompt:frame(), {}
  for _, name in ipairs(frame.names) do
    local value = frame.variables[name]
    local is_large = math.type(value) == "integer" and value >= 0x10000
    -- A Lua kernel's `k` would bury its own variables.
    local is_k = getmetatable(value) == values.K
    if not shown[name] then
      local text = is_k and ("{ ... } (p %s shows it)"):format(name) or show(value)
      print(("%s = %s%s"):format(name, text, is_large and (" (0x%x)"):format(value) or ""))
    end
    shown[name] = true
  end
end

function topics.args(prompt)
  local stop = prompt.stop
  print(stopped.arguments_of(stop.core.kernels[stop.kernel]))
end

function topics.breakpoints(prompt)
  for _, point in ipairs(prompt.stop.session.points.list) do
    print(("%d %s %s"):format(point.number, point.file and "break" or "watch", point.text))
  end
end

function topics.core(prompt)
  print(stopped.describe(prompt.stop.core, false))
end

function topics.chip()
  print(inspect.describe(inspect.last_failure() --[[@as tanto.Postmortem]], false))
end
topics.threads, topics.watchpoints = topics.chip, topics.breakpoints

function commands.info(prompt, text)
  for _, name in ipairs(expect.keys(topics)) do
    if text ~= "" and name:sub(1, #text) == text then
      return topics[name](prompt)
    end
  end
  expect.one_of(text, "the topic", expect.keys(topics))
end

-- stylua: ignore
local SHORT = {
  b = "break", bt = "backtrace", c = "continue", d = "delete", f = "frame", fin = "finish", h = "help",
  i = "info", l = "list", n = "next", p = "print", q = "quit", s = "step", t = "thread",
  where = "backtrace",
}

---A line such as `n + 1` or `b = 2` is Lua, though its first word could be a command.
---@param line string
---@return (fun(prompt: tanto.DebugPrompt, text: string): string?)? command
---@return string text
return function(line)
  local word, gap, text = line:gsub("^%s*p/x%s", "p /x "):match "^%s*(%a+)(%s*)(.-)%s*$"
  local name = SHORT[word] or word
  local is_statement = word ~= "p" and load(line)
  local is_expression = name ~= "print" and load("return " .. line)
  local could_be_lua = text ~= "" and (gap == "" or text:find "^=" or is_statement or is_expression)
  local takes_text = debug.getinfo(commands[name] or print, "u").nparams > 1 -- besides the prompt
  if not commands[name] or could_be_lua then
    return nil, line
  elseif text ~= "" and not takes_text then
    expect.fail("%s takes nothing after it", name)
  end
  return commands[name], text
end
