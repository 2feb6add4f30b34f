local lua_kernel = require "spec.support.lua_kernel"
local support = require "spec.support"
local tanto = require "tanto"

local fails, here, results = support.fails, lua_kernel.here, lua_kernel.results

local function read(kernel, spec)
  spec = spec or {}
  spec.reader = kernel
  return function()
    return tanto.launch(spec)
  end
end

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
      read(function(k)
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
      read(kernel, { locals = { a = 1 }, args = { y = y } })()
    end
    launch(1000)
    assert.same({ 1234 }, y:totable())
    local failure = fails("assertion", function()
      launch(1)
    end, "on purpose")
    assert.same({ folder.path .. "/k.lua", 5 }, { failure.file, failure.line })

    assert.equal(2, fails("compile", read(folder:write("bad.lua", "\nreturn return"))).line)
    fails("compile", read(folder:write("none.lua", "function kernel(k) end")), "must return")
    fails("compile", read(folder:write("pasted.lua", "return\u{A0}print")), "non-breaking space")
    local bytecode = string.dump(load "return function() end")
    fails("compile", read { source = bytecode, format = "lua" }, "binary")
  end)

  it("prints with its core", function()
    local output = support.script [[
      require("tanto").launch { grid = "2,1", math = function() print("a", 1.5, nil) end }]]
    assert.equal("(2,1) math: a\t1.5\tnil\n", output)
  end)
end)

describe("what a Lua kernel uses", function()
  it("is copied when the kernel is made, with its sharing and cycles", function()
    local count, floor, ring = 0, math.floor, { value = 7 }
    ring.next = ring
    local object = setmetatable({}, { __index = { answer = 42 } })
    local function add()
      count = count + 1
    end
    local function factorial(n)
      return n < 2 and 1 or n * factorial(n - 1)
    end
    local got = results(function()
      add()
      add()
      return { count, floor(2.5), ring.next.next.value, object.answer, factorial(5) }
    end)
    assert.same({ 2, 2, 7, 42, 120 }, got)
    assert.equal(0, count)

    local expected = 1
    local built = tanto.build {
      reader = function()
        assert(expected == 1)
      end,
    }
    expected = 2
    assert.equal(1, built:run().cores)
  end)

  it("includes the globals that it reads, from each function's own environment", function()
    local long, many = ("long"):rep(20), {}
    for i = 1, 300 do
      many[i] = ("'c%d'"):format(i)
    end
    local other = load("return function() return size end", "=a", "t", { size = 2 })()
    local text = [[return function()
      total = (total or 0) + size
      local inner = function() local _ = { %s } return late end
      return { total, other(), %s, inner() }
    end]]
    local globals = { size = 1, other = other, [long] = 3, late = 4, unused = io.stdout }
    local body = load(text:format(table.concat(many, ","), long), "=b", "t", globals)()
    assert.same({ 1, 2, 3, 4 }, results(body))
  end)

  it("is named if it is undefined or cannot be copied", function()
    local function body(text, globals)
      return read(load("return function() " .. text .. " end", "=body", "t", globals)())
    end
    fails("bad_argument", body("return widht", {}), "global 'widht'", "not defined")
    fails("bad_argument", body("return os.time()", _G), "global 'os'", "math, string and table")
    fails("bad_argument", body("return load", _G), "global 'load'", "written in C")
    fails("bad_argument", body("return t", { t = { log = { file = io.stdout } } }), "'t.log.file'")
    fails("bad_argument", body("return c", { c = coroutine.create(print) }), "'c'", "thread")
    fails("bad_argument", body("return s", { s = ("x"):rep(5 << 20) }), "'s'", "4 MiB")
    local x, chain = tanto.zeros { 1 }, nil
    local function helper()
      return x
    end
    local function kernel()
      return helper()
    end
    fails("bad_argument", read(kernel), "upvalue 'helper', which uses the upvalue 'x'", "args")
    for _ = 1, 1e4 do
      chain = { chain }
    end
    fails("bad_argument", body("return chain", { chain = chain }), "too deeply")
    fails("bad_argument", read(print), "written in C")
  end)

  it("includes a global that is read as _G.NAME, and no other use of that table passes", function()
    local globals = { SIZE = 5 }
    globals._G = globals
    local function body(text)
      return load("return function() " .. text .. " end", "=body", "t", globals)()
    end
    assert.same({ 5, 3 }, results(body "return { _G.SIZE, _G.math.floor(3.5) }"))
    fails("bad_argument", read(body "return _G.SIZ"), "global 'SIZ'", "not defined")
    for _, text in ipairs { "local n = 'SIZE' return _G[n]", "rawget(_G, 'SIZE')", "next(_ENV)" } do
      fails("bad_argument", read(body(text)), "only the globals that its code names")
    end
  end)

  it("leaves nothing behind for the next kernel", function()
    for _ = 1, 3 do
      local got = results(function()
        local was = rawget(string, "mark") and 1 or 0
        rawset(string, "mark", true)
        rawset(math, "floor", math.floor(1.5))
        return { was }
      end)
      assert.same({ 0 }, got)
    end
  end)

  it("has the same random numbers in each run", function()
    local function body()
      return { math.random(1 << 30), math.random(1 << 30) }
    end
    assert.same(results(body), results(body))
  end)

  it("has table functions that agree with Lua's own", function()
    local function body()
      local out = {}
      for size = 0, 20 do
        local list = {}
        for i = 1, size do
          table.insert(list, i * 7 % #("x"):rep(i) + 1, i * 37 % 11)
          table.insert(list, i * 5 % 13)
        end
        local sum = (table.remove(list) or 0) + (table.remove(list, size // 2 + 1) or 0) * 3
        table.move(list, 1, size // 2, 2)
        table.move(list, 2, size // 2, 1)
        local before = table.concat(list, ",")
        table.sort(list, size % 2 == 0 and function(a, b)
          return a > b
        end or nil)
        for digits in (before .. ";" .. table.concat(list, "-", 1, #list)):gmatch "%d+" do
          sum = (sum * 31 + tonumber(digits)) % 1000003
        end
        out[size + 1] = sum
      end
      return out
    end
    assert.same(body(), results(body))
  end)
end)

describe("a Lua kernel's mistake", function()
  local function with_pipe(kernel)
    return read(kernel, { pipes = { rows = { "input", format = "bfloat16" } } })
  end

  it("names the file, line, core and kernel", function()
    local line = here() + 3
    local kernel = function(k)
      if k.core.x == 2 then
        return k.core.z + 1
      end
    end
    local failure = fails("assertion", read(kernel, { grid = "4x1" }), "arithmetic", "field 'z'")
    assert.matches("lua_kernel_spec.lua$", failure.file)
    assert.same(
      { line, "reader", { x = 2, y = 0 } },
      { failure.line, failure.kernel, failure.core }
    )
  end)

  it("is found by the checks of compiled kernels", function()
    local line = here() + 3
    local kernel = with_pipe(function(k)
      k.rows:reserve_back()
      k.rows:set(1024, 1)
    end)
    assert.equal(line, fails("out_of_bounds", kernel, "'rows'").line)
  end)

  it("is described in a deadlock", function()
    local line = here()
    fails("deadlock", function()
      tanto.launch {
        pipes = { rows = { "input", format = "bfloat16" } },
        reader = function(k)
          k.rows:reserve_back()
          if k.core.x == 0 then
            return
          end
          k.rows:push_back()
        end,
        writer = function(k)
          k.rows:wait_front()
        end,
      }
    end, ("spec.lua:%d"):format(line + 12), "rows.wait_front()", ("spec.lua:%d"):format(
      line + 7
    ))
  end)

  it("is not blamed for a pipe or a semaphore that it never touched", function()
    local failure = fails("deadlock", function()
      tanto.launch {
        pipes = { rows = { "input", format = "bfloat16" } },
        semaphores = { flag = 0 },
        reader = function() end,
        math = function(k)
          k.rows:wait_front()
        end,
        writer = function(k)
          k.flag:wait(1)
        end,
      }
    end, "rows.wait_front()", "signalled by no kernel")
    assert.not_matches("reader", failure.message)
  end)

  it("says what is wrong with a call", function()
    for text, complaint in pairs {
      ["k.rows:reserv_back()"] = "did you mean 'reserve_back'?",
      ["k.rowz:reserve_back()"] = "did you mean 'rows'?",
      ["k.read_barier()"] = "did you mean 'read_barrier'?",
      ["k.rows.reserve_back()"] = "with a colon",
      ["k:read_barrier()"] = "with a dot",
      ["k.rows:set_frame()"] = "set_frame(uint32 tiles)",
      ["k.rows:set_frame(4 / 2)"] = "divide with //",
      ["k.rows:set_frame(-1)"] = "'tiles' of set_frame() must be an integer from 0",
      ["k.rows:set_frame(1 << 32)"] = "not 4294967296",
      ["k.rows:set(0, 'one')"] = "must be a number, not a string",
      ["k.rows:read(0, 5, 0, 1)"] = "a global or a local or a pipe, not 5",
      ["k.physical(8, 0)"] = "8x8",
      ["setmetatable({}, { __gc = print })"] = "finalizers",
    } do
      local kernel = load("return function(k)\n" .. text .. "\nend", "=typed")()
      local failure = fails("bad_argument", with_pipe(kernel), complaint)
      assert.same({ "typed", 2 }, { failure.file, failure.line })
    end
  end)

  it("names the library function that refused an argument", function()
    for _, name in ipairs { "string.rep", "string.gsub", "table.insert", "setmetatable" } do
      local kernel = { source = "return function() " .. name .. "(true) end", format = "lua" }
      fails("assertion", read(kernel), ("bad argument #1 to '%s'"):format(name:match "%w+$"))
    end
  end)

  it("includes an argument that hides a built-in", function()
    for _, name in ipairs { "core", "math", "read_barrier", "llk" } do
      fails("bad_argument", read(function() end, { args = { [name] = 1 } }), "hide k." .. name)
    end
  end)
end)

describe("a Lua kernel that runs wild", function()
  local function wild(text)
    return read { source = "return function(k)\n" .. text .. "\nend", format = "lua" }
  end
  local ENDLESS = {
    "while true do end",
    "while true do pcall(function() while true do end end) end",
    "xpcall(error, function() while true do end end)",
    "local _ <close> = setmetatable({}, { __close = function() while true do end end })",
    "tostring(setmetatable({}, { __tostring = function() while true do pcall(error) end end }))",
    "('x'):gsub('.', function() while true do end end)",
    "table.sort({ 1, 2 }, function() while true do end end)",
    "table.move({}, 1, math.maxinteger - 1, 2)",
    "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 1)",
    "table.remove(setmetatable({}, { __len = function() return 1 << 60 end }), 1)",
    "while true do (''):rep(1 << 62) end",
    "while true do local _ = ('x'):rep(1 << 20) end",
    "('a'):rep(100):find(('a*'):rep(30) .. 'b')",
    "local s = ('a'):rep(1e5) while true do s:find('ab', 1, true) end",
    "local function f() return f() end f()",
    "table.concat(setmetatable({}, { __index = function() return '' end }), '', 1, 1 << 60)",
  }

  it("cannot give one call more text than it could hold", function()
    local fill = "local t, long = {}, (' '):rep(4e6) .. 1 for i = 1, 1e5 do t[i] = long end "
    for _, name in ipairs { "math.max", "math.min", "string.char", "string.format", "string.pack" } do
      fails("assertion", wild(fill .. name .. "(table.unpack(t))"), "32 MiB together")
    end
  end)

  it("meets the step limit, whatever it is inside", function()
    support.with_settings({ step_limit = 300000 }, { step_limit = 1000000000 }, function()
      for _, text in ipairs(ENDLESS) do
        assert.equal(2, fails("step_limit", wild(text)).line, text)
      end
    end)
  end)

  it("can be cancelled, whatever it is inside", function()
    for i = 1, 12 do
      local rig = support.rig()
      local source = "return function() " .. ENDLESS[i] .. " end"
      tanto.Kernel(rig.program, rig.grid, "reader", "lua", "k.lua", nil, nil, { source = source })
      local request = rig.queue:enqueue_program(rig.program, false)
      local start = tanto.clock()
      repeat
      until tanto.clock() > start + 0.01
      rig.queue:cancel()
      fails("cancelled", function()
        request:wait()
      end)
    end
  end)

  it("can be cancelled while each instruction goes through a long string", function()
    local rig = support.rig()
    local source = "return function() local s = ('\\0'):rep(4 << 20) while s <= s do end end"
    tanto.Kernel(rig.program, rig.grid, "reader", "lua", "k.lua", nil, nil, { source = source })
    local request = rig.queue:enqueue_program(rig.program, false)
    support.run { "sleep", "0.1" }
    rig.queue:cancel()
    fails("cancelled", function()
      request:wait()
    end, "k.lua:1")
  end)

  it("meets the memory cap, even inside pcall", function()
    for _, text in ipairs {
      "local t = {} for i = 1, 1e9 do t[i] = i end",
      "pcall(string.rep, 'x', 1 << 30)",
      "local s = 'x' while true do pcall(function() s = s .. s end) end",
      "local function f() return 1 + f() end f()",
    } do
      assert.equal(2, fails("out_of_memory", wild(text), "16 MiB").line, text)
    end
    assert.equal(1, wild "for i = 1, 100 do local _ = ('x'):rep(1 << 20) end"().cores)
  end)

  it("overflows no stack of the host's", function()
    local text = "local t = {} t.__tostring = tostring tostring(setmetatable({}, t))"
    fails("assertion", wild(text), "overflow")
  end)

  it("has no way out of its state", function()
    local names = "io or os or package or debug or require or load or dofile or loadfile"
    assert.equal(1, wild("assert(not (" .. names .. " or coroutine or string.dump))")().cores)
  end)

  it("cannot wait where it cannot give way", function()
    local kernel = read(function(k)
      return tostring(setmetatable({}, {
        __tostring = function()
          k.flag:wait(1)
        end,
      }))
    end, { semaphores = { flag = 0 } })
    fails("illegal_instruction", kernel, "cannot wait inside")
  end)
end)

describe("a Lua kernel's habit from C++", function()
  local function kernel(text, kind)
    return function()
      local code = load("return function(k) " .. text .. " end")()
      return tanto.launch {
        [kind or "reader"] = code,
        locals = { row = 8 },
        format = "bfloat16",
        defines = { N = 3 },
      }
    end
  end

  it("is a primitive without k", function()
    fails("bad_argument", kernel "read_barrier()", "write k.read_barrier")
    fails("bad_argument", kernel "cb_wait_front(0, 1)", "write k.llk.cb_wait_front")
  end)

  it("is a subscript", function()
    fails("bad_argument", kernel "k.row[0] = 1", "local row", "set(index, value)")
    fails("bad_argument", kernel "return k.row[0]", "get(index)")
  end)

  it("is an integer for a float", function()
    local text = "local m <close> = k.math() m:fill(0, %s)"
    fails("bad_argument", kernel(text:format "2", "math"), "write 2.0")
    fails("bad_argument", kernel(text:format "-1", "math"), "write -1.0")
    for _, large in ipairs { "1000000000", "4096 * 4096", "1 << 40", "k.float_bits(-2)" } do
      fails("bad_argument", kernel(text:format(large), "math"), "takes a float")
    end
    fails("bad_argument", kernel(text:format "1e300", "math"), "cannot hold 1e+300")
    fails("bad_argument", kernel "k.row:set(0, 3.4e38)", "bfloat16, which cannot hold")
    fails("bad_argument", kernel "k.float_bits(-1e39)", "cannot hold")
    for _, right in ipairs { "0", "2.0", "-math.huge" } do
      assert.equal(1, kernel(text:format(right), "math")().cores)
    end
  end)

  it("is a share without a split", function()
    fails("bad_argument", kernel "return k.first", "a launch's split would give")
  end)

  it("of the launch's defines is served", function()
    assert.equal(1, kernel "assert(tonumber(k.defines.N) == 3)"().cores)
  end)
end)
