-- Running one Lua kernel, and reading back what it computed.
local tanto = require "tanto"

local lua_kernel = {}

-- The line that calls this.
function lua_kernel.here()
  return debug.getinfo(2, "l").currentline
end

-- Returns a function that launches `kernel` as the reader of `spec`.
function lua_kernel.launcher(kernel, spec)
  spec = spec or {}
  spec.reader = kernel
  return function()
    return tanto.launch(spec)
  end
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

-- Runs a math kernel between the pipes a and b, which hold every tile of these tensors, and the
-- pipe out. Returns the `count` tiles that it pushes, one above the other.
function lua_kernel.math(kernel, a, b, count, options)
  local device, tiled = tanto.default_device(), { layout = "tile" }
  local y = tanto.zeros({ 32 * count, 32 }, { dtype = a:dtype() }):to(device, tiled)
  local sizes = { a = a:size() // 1024, b = b:size() // 1024 }
  local math = { kernel }
  for key, value in pairs(options or {}) do
    math[key] = value
  end
  tanto.launch {
    pipes = {
      a = { "input", size = sizes.a },
      b = { "input", size = sizes.b },
      out = { "output", size = count },
    },
    args = { from_a = a:to(device, tiled), from_b = b:to(device, tiled), y = y },
    reader = function(k)
      for name, size in pairs(sizes) do
        k[name]:set_frame(size)
        k[name]:reserve_back()
        k[name]:read(0, k["from_" .. name], 0, size * 1024)
        k.read_barrier()
        k[name]:push_back()
      end
    end,
    math = math,
    writer = function(k)
      k.out:set_frame(count)
      k.out:wait_front()
      k.out:write(0, k.y, 0, count * 1024)
      k.write_barrier()
      k.out:pop_front()
    end,
  }
  return y
end

return lua_kernel
