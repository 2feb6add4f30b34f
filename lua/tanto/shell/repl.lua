-- The prompt.
local History = require "tanto.shell.history"
local Session = require "tanto.shell.session"
local complete = require "tanto.shell.complete"
local editor = require "tanto.editor"
local failure = require "tanto.shell.failure"
local program = require "tanto.program"
local show = require "tanto.shell.show"

---@alias tanto.LineReader fun(prompt: string, earlier: string?): string|false|nil

---@param session tanto.Session
---@return tanto.LineReader
local function line_reader(session)
  if not (program.is_terminal(0) and program.is_terminal(1)) then
    return function(prompt)
      io.stdout:write(prompt):flush()
      local line = io.stdin:read "l"
      return line and (line:gsub("\r$", ""))
    end
  end
  local history = History.open()
  return function(prompt, earlier)
    local line = editor.read(prompt, function(text, columns)
      return complete.line((earlier or "") .. text, session:scope(), columns)
    end)
    if line then
      history:add(line)
    end
    return line
  end
end

---@param ... any
local function print_results(...)
  local texts = table.pack(...)
  for i = 1, texts.n do
    texts[i] = show(texts[i])
  end
  if texts.n > 0 then
    print(table.unpack(texts))
  end
end

---@param session tanto.Session
---@param chunk function
local function run(session, chunk)
  local hint = ""
  local function explain(raised)
    local is_from_kernel = type(raised) == "table" and rawget(raised, "kernel")
    hint = is_from_kernel and "\ntanto.inspect() shows the chip as the launch left it" or ""
    return failure.explain(raised)
  end
  local results = table.pack(xpcall(chunk, explain))
  if results[1] then
    results = table.pack(xpcall(print_results, explain, table.unpack(results, 2, results.n)))
  end
  if not results[1] then
    -- The outermost frame is only the statement that was just typed.
    local report = results[2]:gsub("\nstack traceback:\n\tstdin:%d+: in function <stdin:1>$", "")
    failure.show(session:quote((report:gsub("in function <stdin:1>$", "at the prompt"))) .. hint)
  end
end

---Reads and runs one statement.
---@param session tanto.Session
---@param read tanto.LineReader
---@return boolean # whether there is more input
local function step(session, read)
  local text = read(tostring(rawget(_G, "_PROMPT") or "> "))
  local line = text
  while text and line ~= false do
    local chunk, why, unfinished = session:compile(text)
    if not unfinished or not line then
      session:record(text)
      if chunk then
        run(session, chunk)
      else
        failure.show(failure.of_syntax(tostring(why)))
      end
      break
    end
    line = read(tostring(rawget(_G, "_PROMPT2") or ">> "), text .. "\n")
    text = line and text .. "\n" .. line or text
  end
  return text ~= nil
end

return function()
  local session = Session.new()
  local read = line_reader(session)
  repeat
    -- Ctrl-C may also come between statements.
    local ran, result = pcall(step, session, read)
    if not ran and not (type(result) == "table" and result.code == "cancelled") then
      error(result, 0)
    end
  until not result
  print()
end
