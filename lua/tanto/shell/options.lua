-- Reads the command line. argparse cannot do this, because lua5.4's flags act in order and end at
-- the script's name.
local expect = require "tanto.util.expect"
local failure = require "tanto.shell.failure"
local prompt = require "tanto.prompt"

local options = {}

---@class tanto.CommandLine
---@field actions { flag: string, value: string }[] -e, -l and -W, in order
---@field switches table<string, true> by letter or long name
---@field values table<string, string> of the long flags that are not settings
---@field settings [string, string][]
---@field breakpoints string[]
---@field script integer? the script's position in argv
---@field command string?
---@field arguments string[] the command's

local FLAGS = {
  { "-e CODE", "Runs the Lua code CODE." },
  { "-l [NAME=]MODULE", "Requires MODULE, and stores it in the global NAME." },
  { "-i", "Opens the prompt after running the script." },
  { "-v, --version", "Prints the version." },
  { "-E", "Ignores LUA_INIT, LUA_PATH and LUA_CPATH." },
  { "-W", "Turns Lua's warnings on." },
  { "--json", "Prints errors and warnings as lines of JSON, and other output on stderr." },
  { "--trace FILE", "Writes the modelled timeline as Chrome trace JSON, for Perfetto." },
  { "--report FILE.html", "Writes the profiler's page about the longest launches." },
  { "--break FILE:LINE", "Opens the debugger's prompt when a kernel reaches that line." },
  { "--debug", "Opens the debugger's prompt at each finding of the sanitizer." },
  { "-h, --help", "Prints this help." },
  { "--", "Stops reading options." },
  { "-", "Runs standard input as the script." },
}

local SWITCHES = {
  i = "i",
  v = "v",
  E = "E",
  h = "help",
  help = "help",
  version = "v",
  json = "json",
  debug = "debug",
}
local FILE_FLAGS = { trace = true, report = true }

---@param format string
---@param ... any
local function misuse(format, ...)
  failure.raise("bad_argument", format:format(...) .. "\nTry 'tanto-lua --help'.")
end

---@param name string
---@return boolean
local function is_command(name)
  return name:find "^[%w_-]+$" ~= nil and package.preload["tanto.shell.commands." .. name] ~= nil
end

---@param word string
---@return { name: string, values: string }?
local function setting_of(word)
  local name = (word:match "^%-%-([^=]+)" or ""):gsub("-", "_")
  for _, setting in ipairs(prompt.settings) do
    if setting.name == name then
      return setting
    end
  end
end

---@param setting { values: string }
---@return boolean
local function is_switch(setting)
  return setting.values:find "^true" ~= nil
end

---@param argv string[]
---@param at integer
---@param attached string? the value, if the flag's own word has one
---@return string value
---@return integer after
local function value_of(argv, at, attached)
  if attached then
    return attached, at + 1
  end
  return argv[at + 1] or misuse("'%s' needs a value", argv[at]), at + 2
end

---@param line tanto.CommandLine
---@param argv string[]
---@param at integer
---@return integer? # the position after the setting, if there is one here
local function read_setting(line, argv, at)
  local setting = setting_of(argv[at])
  if setting then
    local attached = argv[at]:match "=(.*)" or is_switch(setting) and "true" or nil
    local value, after = value_of(argv, at, attached)
    for _, earlier in ipairs(setting.name == "allow" and line.settings or {}) do
      value = earlier[1] == "allow" and earlier[2] .. "," .. value or value
    end
    table.insert(line.settings, { setting.name, value })
    return after
  end
end

---@return string[]
local function long_flags()
  local flags = {}
  for _, row in ipairs(FLAGS) do
    flags[#flags + 1] = row[1]:match "%-%-%a+"
  end
  for _, setting in ipairs(prompt.settings) do
    flags[#flags + 1] = "--" .. setting.name:gsub("_", "-")
  end
  return flags
end

---@param line tanto.CommandLine
---@param argv string[]
---@param at integer
---@return integer # the position after the flag
local function read_flag(line, argv, at)
  local word = argv[at]
  local switch = SWITCHES[word:match "^%-(.)$" or word:match "^%-%-(..+)"]
  local letter, attached = word:match "^%-([el])(.*)"
  local long = word:match "^%-%-([^=]+)"
  if switch then
    line.switches[switch] = true
  elseif word == "-W" then
    table.insert(line.actions, { flag = "W", value = "" })
  elseif long == "break" then
    local value, after = value_of(argv, at, word:match "=(.*)")
    if not value:find ".:%d+$" then
      misuse("'--break' needs a file and a line, such as math.cpp:14, and not '%s'", value)
    end
    table.insert(line.breakpoints, value)
    return after
  elseif FILE_FLAGS[long] then
    local value, after = value_of(argv, at, word:match "=(.*)")
    -- If the user left the file out, this word is the script or a flag, and must not be overwritten.
    if value:find "%.lua$" or value:find "^%-" or is_command(value) then
      misuse(
        "'--%s' needs the name of a file to write, and '%s' does not look like one",
        long,
        value
      )
    end
    line.values[long] = value
    return after
  elseif letter then
    local value, after = value_of(argv, at, attached ~= "" and attached or nil)
    table.insert(line.actions, { flag = letter, value = value })
    return after
  else
    misuse("there is no option '%s'%s", word, expect.suggest("--" .. (long or ""), long_flags()))
  end
  return at + 1
end

---@param line tanto.CommandLine
---@param argv string[]
---@param at integer
local function read_command(line, argv, at)
  line.command, at = argv[at], at + 1
  while argv[at] and argv[at] ~= "--" do
    local after = read_setting(line, argv, at)
    if not after then
      table.insert(line.arguments, argv[at])
    end
    at = after or at + 1
  end
  table.move(argv, at, #argv, #line.arguments + 1, line.arguments)
end

---@param argv string[]
---@return tanto.CommandLine
function options.parse(argv)
  local line = { actions = {}, switches = {}, values = {}, settings = {}, arguments = {} }
  line.breakpoints = {}
  local at = 1
  while argv[at] and argv[at]:find "^%-." and argv[at] ~= "--" do
    at = read_setting(line, argv, at) or read_flag(line, argv, at)
  end
  if argv[at] and is_command(argv[at]) then
    read_command(line, argv, at)
  else
    at = argv[at] == "--" and at + 1 or at
    line.script = argv[at] and at
    for flag, file in pairs(line.values) do
      if file == argv[at] then
        misuse("'--%s %s' would overwrite the script", flag, file)
      end
    end
  end
  return line
end

---@return [string, string][]
local function command_rows()
  local rows = {}
  for path, text in pairs(prompt.sources()) do
    local name = path:match "^lua/tanto/shell/commands/([^/]+)%.lua$"
    rows[#rows + 1] = name and { name, text:match "^%-%- *([^\n]*)" or "" }
  end
  table.sort(rows, function(a, b)
    return a[1] < b[1]
  end)
  return rows
end

---@return [string, string][]
local function setting_rows()
  local rows, declared = {}, require("tanto.shell.declarations").classes["tanto.Settings"].members
  for i, setting in ipairs(prompt.settings) do
    local flag = "--" .. setting.name:gsub("_", "-")
    rows[i] =
      { flag .. (is_switch(setting) and "[=VALUE]" or " VALUE"), declared[setting.name].text }
  end
  return rows
end

---@return string
function options.usage()
  local lines = {
    "usage: tanto-lua [OPTION...] [SCRIPT [ARGUMENT...]]",
    "       tanto-lua COMMAND [ARGUMENT...]",
    "",
    "Lua 5.4 with a simulated Tenstorrent chip. Without a script it opens a prompt.",
  }
  for _, section in ipairs {
    { "Options:", FLAGS },
    { "Settings (each is also a variable, such as TANTO_STEP_LIMIT):", setting_rows() },
    { "Commands (each has its own --help):", command_rows() },
  } do
    lines[#lines + 1] = "\n" .. section[1]
    for _, row in ipairs(section[2]) do
      lines[#lines + 1] = require "tanto.shell.wrap"(row[2], ("  %-20s "):format(row[1]))
    end
  end
  lines[#lines + 1] = "\nTo look up a concept or an error code: tanto-lua -e 'help \"deadlock\"'"
  return table.concat(lines, "\n")
end

return options
