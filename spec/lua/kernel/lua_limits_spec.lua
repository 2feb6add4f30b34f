-- No Lua kernel can hang its host, exhaust its memory or reach outside its own state.
local lua_kernel = require "spec.support.lua_kernel"
local support = require "spec.support"
local tanto = require "tanto"

local fails, launcher = support.fails, lua_kernel.launcher

describe("a Lua kernel that runs wild", function()
  local function source_of(text)
    return "return function(k)\n" .. text .. "\nend"
  end
  local function wild(text)
    return launcher { source = source_of(text), format = "lua" }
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

  -- Cancels the kernel after it has run for a while, and returns the line that it had reached. On
  -- a busy machine it may not have begun by then, and gets more time.
  local function line_when_cancelled(text, seconds)
    local rig, options = support.rig(), { source = source_of(text) }
    tanto.Kernel(rig.program, rig.grid, "reader", "lua", "k.lua", nil, nil, options)
    local request = rig.queue:enqueue_program(rig.program, false)
    support.run { "sleep", seconds }
    rig.queue:cancel()
    local failure = fails("cancelled", function()
      request:wait()
    end)
    return failure.line or seconds < 10 and line_when_cancelled(text, 4 * seconds)
  end

  it("can be cancelled, whatever it is inside", function()
    local usual = { step_limit = tanto.settings().step_limit }
    support.with_settings({ step_limit = math.maxinteger }, usual, function()
      for _, text in ipairs(ENDLESS) do
        assert.equal(2, line_when_cancelled(text, 0.01), text)
      end
    end)
  end)

  it("can be cancelled while each instruction goes through a long string", function()
    assert.equal(2, line_when_cancelled("local s = ('\\0'):rep(4 << 20) while s <= s do end", 0.1))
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
    local kernel = launcher(function(k)
      return tostring(setmetatable({}, {
        __tostring = function()
          k.flag:wait(1)
        end,
      }))
    end, { semaphores = { flag = 0 } })
    fails("illegal_instruction", kernel, "cannot wait inside")
  end)
end)
