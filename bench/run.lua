-- Runs each bench/*_bench.lua, or those whose names contain the first argument, on two threads.
local tanto = require "tanto"

package.path = "./?.lua;" .. package.path
local listing <close> = assert(io.popen "ls bench/*_bench.lua")
local found = false
for path in listing:lines() do
  if path:find(arg[1] or "", 1, true) then
    found = true
    tanto.configure { threads = 2, native = true }
    dofile(path)
  end
end
assert(found, ("no benchmark has '%s' in its name"):format(arg[1]))
