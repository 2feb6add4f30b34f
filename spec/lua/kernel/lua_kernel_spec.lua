-- What a Lua kernel is given, and how it works with other kernels and cores.
local lua_kernel = require "spec.support.lua_kernel"
local support = require "spec.support"
local tanto = require "tanto"

local fails, launcher, results = support.fails, lua_kernel.launcher, lua_kernel.results

local function on_device(values, dtype, layout)
  return tanto.tensor(values, { dtype = dtype }):to(tanto.default_device(), { layout = layout })
end

describe("a Lua kernel", function()
  it("gets numbers, booleans and its share by name", function()
    local got = results(function(k)
      return { k.big >> 40, math.floor(k.half * 4), k.no == false and 1 or 0, k.core_index }
    end, { big = 5 << 40, half = 0.5, no = false })
    assert.same({ 5, 2, 1, 0 }, got)
  end)

  it("knows its core", function()
    local y = tanto.zeros({ 6, 8 }, { dtype = "uint32" }):to(tanto.default_device())
    tanto.launch {
      grid = "3-5,4-5",
      args = { y = y },
      locals = { row = 8 },
      writer = function(k)
        for i, value in ipairs { k.core.x, k.core.y, k.core.physical_x, k.core.physical_y } do
          k.row:set(i - 1, value)
          k.row:set(i + 3, (select(2 - i % 2, k.physical(k.core.x, k.core.y))))
        end
        k.row:write(0, k.y, k.core_index * 8, 8)
        k.write_barrier()
      end,
    }
    assert.same({ 5, 5, 7, 7, 7, 7, 7, 7 }, y:totable()[6])
    assert.same({ 3, 4, 4, 5, 4, 5, 4, 5 }, y:totable()[1])
  end)

  it("reads and sets elements by their value", function()
    for dtype, values in pairs {
      uint8 = { 0, 255 },
      uint16 = { 1, 65535 },
      uint32 = { 7, 0xFFFFFFFF },
      int32 = { -5, 1 << 30 },
      float32 = { -1.5, 2 ^ -130 },
      bfloat16 = { 0.5, -3 * 2 ^ 100 },
    } do
      local x = on_device(values, dtype)
      launcher(function(k)
        k.a:read(0, k.x, 0, 2)
        k.read_barrier()
        assert(k.a:get(0) == values[1] and k.a:get(1) == values[2])
        k.a:set(0, values[2])
        k.a:set(1, values[1])
        k.a:write(0, k.x, 0, 2)
        k.write_barrier()
      end, { args = { x = x }, locals = { a = 2 } })()
      assert.same({ values[2], values[1] }, x:totable())
    end
  end)

  it("mixes with compiled kernels in every role", function()
    local x = tanto.rand({ 256, 64 }, { seed = 3, dtype = "float32" }):to(tanto.default_device())
    local function step(from, convert, to)
      from:wait_front()
      to:reserve_back()
      convert(from, 2, to)
      to:push_back()
      from:pop_front()
    end
    local lua = {
      function(k)
        for block = k.first, k.first + k.count - 1 do
          k.rows:reserve_back()
          k.rows:read(0, k.x, block * 2048, 2048)
          k.read_barrier()
          k.rows:push_back()
        end
      end,
      function(k)
        for _ = 1, k.count do
          step(k.rows, k.tilize_block, k.out)
        end
      end,
      function(k)
        for block = k.first, k.first + k.count - 1 do
          k.out:wait_front()
          k.out:write(0, k.y, block * 2048, 2048)
          k.write_barrier()
          k.out:pop_front()
        end
      end,
    }
    local loop = "uint32 first, uint32 count) { for (uint32 i = first; i < first + count; i++) {"
    local compiled = {
      "void kernel(global<T> x, pipe<T> rows, "
        .. loop
        .. [[
        rows.reserve_back(); rows.read(0, x, i * 2048, 2048); read_barrier(); rows.push_back(); }}]],
      "void kernel(pipe<T> rows, pipe<T> out, " .. loop .. [[
        rows.wait_front(); out.reserve_back(); tilize_block(rows, 2, out);
        out.push_back(); rows.pop_front(); }}]],
      "void kernel(global<T> y, pipe<T> out, "
        .. loop
        .. [[
        out.wait_front(); out.write(0, y, i * 2048, 2048); write_barrier(); out.pop_front(); }}]],
    }
    for mix = 0, 7 do
      local y = tanto.empty_like(x, { layout = "tile" })
      local spec = {
        split = tanto.split_blocks("3x1", 8),
        frame_size = 2,
        pipes = { rows = "input", out = "output" },
        args = { x = x, y = y },
        defines = { T = "float32" },
      }
      for i, kind in ipairs { "reader", "math", "writer" } do
        spec[kind] = mix >> i - 1 & 1 == 1 and lua[i] or { source = compiled[i] }
      end
      tanto.launch(spec)
      assert(y:equal(x), "mix " .. mix)
    end
  end)

  it("multicasts, and waits for semaphores or spins", function()
    local y = tanto.zeros({ 8, 8 }, { dtype = "uint32" }):to(tanto.default_device())
    local box = tanto.cores("4x2"):physical()[1]
    local function await(k)
      if k.core.y == 0 then
        k.ready:wait(1)
      end
      repeat
      until k.data:get(7) == 107
    end
    tanto.launch {
      grid = "4x2",
      args = { y = y },
      locals = { data = 8 },
      semaphores = { ready = 0, arrived = 0 },
      reader = function(k)
        k.data:set(7, 0)
        if k.core_index < 7 then
          k.arrived:inc(box.x_end, box.y_end, 1)
          await(k)
        else
          for i = 0, 7 do
            k.data:set(i, 100 + i)
          end
          k.arrived:wait(7)
          k.data:write_mcast(0, k.data, 0, 8, box.x_start, box.y_start, box.x_end, box.y_end, 7)
          k.ready:set(1)
          k.ready:set_mcast(k.ready, box.x_start, box.y_start, box.x_end, box.y_end, 7)
        end
        k.data:write(0, k.y, k.core_index * 8, 8)
        k.write_barrier()
      end,
    }
    for _, row in ipairs(y:totable()) do
      assert.same({ 100, 101, 102, 103, 104, 105, 106, 107 }, row)
    end
  end)

  it("can be a file, with params, defines and listed arguments", function()
    local folder <close> = support.folder()
    local y = on_device({ 0 }, "int32")
    local text = table.concat({
      "\xEF\xBB\xBF#!/usr/bin/env tanto-lua",
      "return function(k)",
      "  k.a:set(0, k[1] + k.params[1] + k.params.more + #k.defines.NAME)",
      "  k.a:write(0, k.y, 0, 1) k.write_barrier()",
      "  assert(k[1] == 1000, 'on purpose')",
      "end",
    }, "\r\n")
    local function launch(first)
      local kernel = { folder:write("k.lua", text), params = { 200, more = 30 } }
      kernel.defines, kernel.args = { NAME = "four" }, { first, a = "a", y = "y" }
      launcher(kernel, { locals = { a = 1 }, args = { y = y } })()
    end
    launch(1000)
    assert.same({ 1234 }, y:totable())
    local failure = fails("assertion", function()
      launch(1)
    end, "on purpose")
    assert.same({ folder.path .. "/k.lua", 5 }, { failure.file, failure.line })

    assert.equal(2, fails("compile", launcher(folder:write("bad.lua", "\nreturn return"))).line)
    fails("compile", launcher(folder:write("none.lua", "function kernel(k) end")), "must return")
    fails(
      "compile",
      launcher(folder:write("pasted.lua", "return\u{A0}print")),
      "non-breaking space"
    )
    local bytecode = string.dump(load "return function() end")
    fails("compile", launcher { source = bytecode, format = "lua" }, "binary")
  end)

  it("prints with its core", function()
    local output = support.script [[
      require("tanto").launch { grid = "2,1", math = function() print("a", 1.5, nil) end }]]
    assert.equal("(2,1) math: a\t1.5\tnil\n", output)
  end)
end)
