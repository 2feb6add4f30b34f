-- A Lua kernel runs in a state of its own, into which its upvalues and globals are copied.
local lua_kernel = require "spec.support.lua_kernel"
local support = require "spec.support"
local tanto = require "tanto"

local fails, launcher, results = support.fails, lua_kernel.launcher, lua_kernel.results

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
      return launcher(load("return function() " .. text .. " end", "=body", "t", globals)())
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
    fails("bad_argument", launcher(kernel), "upvalue 'helper', which uses the upvalue 'x'", "args")
    for _ = 1, 1e4 do
      chain = { chain }
    end
    fails("bad_argument", body("return chain", { chain = chain }), "too deeply")
    fails("bad_argument", launcher(print), "written in C")
  end)

  it("includes a global that is read as _G.NAME, and no other use of that table passes", function()
    local globals = { SIZE = 5 }
    globals._G = globals
    local function body(text)
      return load("return function() " .. text .. " end", "=body", "t", globals)()
    end
    assert.same({ 5, 3 }, results(body "return { _G.SIZE, _G.math.floor(3.5) }"))
    fails("bad_argument", launcher(body "return _G.SIZ"), "global 'SIZ'", "not defined")
    for _, text in ipairs { "local n = 'SIZE' return _G[n]", "rawget(_G, 'SIZE')", "next(_ENV)" } do
      fails("bad_argument", launcher(body(text)), "only the globals that its code names")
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
end)
