-- Running one Lua kernel, and reading back what it computed.
local tanto = require "tanto"

local lua_kernel = {}

-- The line that calls this.
function lua_kernel.here()
  return debug.getinfo(2, "l").currentline
end

-- Runs `body(k)` as a reader, and returns the list of up to 31 integers that it returns.
function lua_kernel.results(body, args)
  args = args or {}
  args.results = tanto.zeros({ 32 }, { dtype = "int32" }):to(tanto.default_device())
  tanto.launch {
    locals = { staged = { size = 32, format = "int32" } },
    args = args,
    reader = function(k)
      local values = body(k)
      for i = 1, 31 do
        k.staged:set(i, values[i] or 0)
      end
      k.staged:set(0, #values)
      k.staged:write(0, k.results, 0, 32)
      k.write_barrier()
    end,
  }
  local words = args.results:totable()
  return { table.unpack(words, 2, words[1] + 1) }
end

return lua_kernel
