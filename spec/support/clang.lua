-- A clang that logs its arguments, for tests that count compilations.
local support = require "spec.support"

local clang = {}

-- It first runs the file `hook`, if a test has written one into the folder.
local WRAPPER = [[#!/bin/sh
folder=${0%%/bin/*}
echo "$@" >>"$folder/log"
[ ! -f "$folder/hook" ] || . "$folder/hook"
exec %s "$@"
]]

-- Puts the wrapper into a support.folder(). Returns a PATH on which it comes first.
function clang.install(folder)
  local real = support.output_of({ "sh", "-c", "command -v clang" }):match "[^\n]+"
  support.output_of { "chmod", "+x", folder:write("bin/clang", WRAPPER:format(real)) }
  return folder.path .. "/bin:" .. os.getenv "PATH"
end

-- Runs a command that must succeed. Returns its output, and how many runs of clang had the text
-- among their arguments.
function clang.count(folder, words, text)
  local log, count = folder:write("log", ""), 0
  local output = support.output_of(words)
  for line in io.lines(log) do
    count = count + (line:find(text, 1, true) and 1 or 0)
  end
  return output, count
end

return clang
