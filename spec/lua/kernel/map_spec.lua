-- How m:map runs a function on a slot. map_values_spec.lua checks what its vectors compute.
local lua_kernel = require "spec.support.lua_kernel"
local support = require "spec.support"
local tanto = require "tanto"

local fails, ops = support.fails, tanto.ops

local function ramp(dtype)
  local values = {}
  for i = 0, 1023 do
    values[i + 1] = i % 50
  end
  return tanto.tensor(values, { dtype = dtype }):reshape { 32, 32 }
end

-- Runs `body(m, k)` with x in slot 0, and returns what that slot then holds.
local function run(body, x, format)
  x = x or ramp "float32"
  return lua_kernel.math(function(k)
    local a <close> = k.a:front()
    local _ <close> = k.b:front()
    local out <close> = k.out:back()
    local m <close> = k.math(format)
    m:copy(a, 0, 0)
    body(m, k)
    m:pack(0, out)
  end, x, x, 1)
end

local function mapped(f, x, format)
  return run(function(m)
    m:map(0, f)
  end, x, format)
end

local function assert_each(y, x, formula)
  local values, results = x:totable(), y:totable()
  for row = 0, 31 do
    for column = 0, 31 do
      assert.equal(formula(values[row + 1][column + 1], row, column), results[row + 1][column + 1])
    end
  end
end

describe("m:map", function()
  for _, dtype in ipairs {
    "float32",
    "bfloat16",
    "float16",
    "int32",
    "uint32",
    "uint16",
    "uint8",
    "int8",
  } do
    it("gives its function a slot of " .. dtype .. ", with rows and columns", function()
      local x = ramp(dtype)
      local y = mapped(function(v, row, column)
        return v:lt(9):where(row, v + 2 * column)
      end, x)
      assert_each(y, x, function(v, row, column)
        return v < 9 and row or v + 2 * column
      end)
    end)
  end

  it("stores a whole number or a condition as what the slot held", function()
    local x = ramp "float32"
    local y = run(function(m)
      m:map(0, function(v)
        return v:lt(5)
      end)
      m:map(1, function()
        return 3
      end)
      m:add_dst(0, 1)
    end, x)
    assert_each(y, x, function(v)
      return v < 5 and 4 or 3
    end)
  end)

  it("reads an empty slot as zeroes of the math object's format", function()
    for format, kind in pairs { float32 = "float", int32 = "integer", uint32 = "unsigned" } do
      local y = run(function(m)
        m:map(2, function(v, row)
          assert(v:kind() == kind and tostring(v) == kind .. " vector")
          return v + row
        end)
        m:copy_dst(0, 2)
      end, nil, format)
      assert_each(y, y, function(_, row)
        return row
      end)
    end
  end)

  it("truncates in a 16-bit DST, unless the function rounds", function()
    local x = tanto.ones({ 32, 32 }, { dtype = "bfloat16" })
    for expected, method in pairs { [1] = "to_float", [1 + 2 ^ -7] = "to_bfloat16" } do
      local y = mapped(function(v)
        return v[method](v + 0.75 * 2 ^ -7)
      end, x)
      assert.equal(expected, y:totable()[1][1])
    end
  end)

  it("refuses integers that a 16-bit DST of floats cannot hold", function()
    fails("format_mismatch", function()
      mapped(function(_, row, column)
        return row - column
      end, ramp "bfloat16")
    end, "from 0 to 65535, and this stores -1")
  end)

  it("follows its upvalues from tile to tile, and leaves the built-in ops working", function()
    local x = ramp "bfloat16"
    local y = run(function(m)
      for i = 1, 200 do
        m:map(0, function(v)
          return i % 2 == 1 and v * 4 or v * (i == 200 and 0.125 or 0.25)
        end)
        m:abs(0)
      end
    end, x)
    assert_each(y, x, function(v)
      return v / 2
    end)
  end)

  it("is repeated by map_again, without its function", function()
    local x = ramp "float32"
    local y = run(function(m, k)
      local calls = 0
      m:map(1, function(v, row)
        calls = calls + 1
        return 2 * v + row * calls
      end)
      m:exp(1)
      m:copy(k.b, 0, 0)
      m:map_again(0)
      m:map_again(0)
    end, x)
    assert_each(y, x, function(v, row)
      return 4 * v + 3 * row
    end)
  end)

  it("goes on after an error that pcall has caught, with the slot as it was", function()
    local x = ramp "float32"
    local y = run(function(m)
      assert(not pcall(m.map, m, 0, function(v)
        error(tostring(v * 2))
      end))
      assert(getmetatable(true) == nil)
      m:map(0, function(v)
        for _ = 1, 3e6 do -- long enough to give way to other kernels
        end
        return v + 1
      end)
    end, x)
    assert_each(y, x, function(v)
      return v + 1
    end)
  end)

  it("takes a long chain of conditions", function()
    local x = ramp "float32"
    local y = mapped(function(v)
      local any = v:lt(0)
      for i = 1, 2000 do
        any = v:eq(7 * i) | any
      end
      return any
    end, x)
    assert_each(y, x, function(v)
      return v > 0 and v % 7 == 0 and 1 or 0
    end)
  end)

  -- The code, a part of the message, and a line of a kernel that has `m` and `k`.
  -- stylua: ignore
  for _, case in ipairs {
    { "dst_overflow", "slot 4 does not exist", "m:map(4, function(x) return x end)" },
    { "dst_overflow", "does not exist", "m:map(0xFFFFFFFF, function(x) return x end)" },
    { "bad_argument", "a slot's number and a function", "m:map(-1, function(x) return x end)" },
    { "bad_argument", "a slot's number and a function", "m:map(0)" },
    { "bad_argument", "call it with a colon", "m.map(0, function(x) return x end)" },
    { "bad_argument", "not nil", "m:map(0, function() end)" },
    { "bad_argument", "write x:eq(y)", "m:map(0, function(x) return x == 0 end)" },
    { "bad_argument", "write x:eq(y)", "m:map(0, function(x) return (x == 0):where(1, 2) end)" },
    { "bad_argument", "write x:lt(y)", "m:map(0, function(x) return x < 0 end)" },
    { "bad_argument", "write x:lt(y)", "m:map(0, function(x) return x >= 0 end)" },
    { "bad_argument", "never used", "m:map(0, function(x) if x:lt(0) then return 0 end end)" },
    { "bad_argument", "never used", "m:map(0, function(x) return x:lt(0) and x:gt(-1) end)" },
    { "bad_argument", "only a condition", "m:map(0, function(x) return x:where(1, 2) end)" },
    { "bad_argument", "did you mean 'tanh'", "m:map(0, function(x) return x:tahn() end)" },
    { "bad_argument", "call it with a colon", "m:map(0, function(x) return x.exp() end)" },
    { "bad_argument", "cannot be indexed", "m:map(0, function(x) return x[1] end)" },
    { "bad_argument", "cannot be changed", "m:map(0, function(x) x[1] = 0 end)" },
    { "bad_argument", "not nil", "m:map(0, function(x) return x:max() end)" },
    { "bad_argument", "takes 0 arguments, not 1", "m:map(0, function(x) return x:log(2) end)" },
    { "bad_argument", "takes 1 argument, not 2", "m:map(0, function(x) return x:max(0, 1) end)" },
    { "bad_argument", "takes 1 argument, not 2", "m:map(0, function(x) return x:lt(0, 1) end)" },
    { "bad_argument", "takes 2 arguments, not 3", "m:map(0, function(x) return x:lt(0):where(1, 2, 3) end)" },
    { "bad_argument", "takes 2 arguments, not 3", "m:map(0, function(x) return x:mad(1, 2, 3) end)" },
    { "bad_argument", "takes 0 arguments, not 1", "m:map(0, function(x) return x:to_bfloat16(0) end)" },
    { "bad_argument", "write x:fill(n)", "m:map(0, function(x) return x:lt(0):where(1, 2):as_float() end)" },
    { "bad_argument", "not a string", "m:map(0, function(x) return x + '1' end)" },
    { "bad_argument", "not floats", "m:map(0, function(x) return x & 1 end)" },
    { "bad_argument", "cannot hold 1e+39", "m:map(0, function(x) return x * 1e39 end)" },
    { "bad_argument", "32 bits", "m:map(0, function(_, row) return row * (1 << 40) end)" },
    { "bad_argument", "at most 31 bits", "m:map(0, function(_, row) return row << 32 end)" },
    { "bad_argument", "positive whole", "m:map(0, function(_, row) return row % 0 end)" },
    { "bad_argument", "whole number or 0.5", "m:map(0, function(x) return x ^ 1.5 end)" },
    { "bad_argument", "earlier call", "local y m:map(0, function(x) y = x return x end) y = y + 1" },
    { "bad_argument", "earlier call", "local y for _ = 1, 2 do m:map(0, function(x) y = y or x return y end) end" },
    { "illegal_instruction", "call map() before", "m:map(0, function() m:map(1, print) end)" },
    { "illegal_instruction", "call exp() before", "m:map(0, function() m:exp(0) end)" },
    { "illegal_instruction", "call wait_front() before", "m:map(0, function() k.b:wait_front() end)" },
    { "dst_protocol", "scope of this math object", "do local _ <close> = m end m:map(0, print)" },
    { "dst_protocol", "after its pack", "m:pack(0, k.out) m:map(0, function(x) return x end)" },
    { "bad_argument", "needs a map()", "m:map_again(0)" },
    { "bad_argument", "needs a map()", "m:map(0, function() return 1 end) pcall(m.map, m, 0, error) m:map_again(0)" },
    { "bad_argument", "only a slot's number", "m:map_again(0, print)" },
    { "dst_overflow", "slot 9", "m:map(0, function() return 1 end) m:map_again(9)" },
    { "format_mismatch", "a different kind", "m:map(0, function(x) return x:to_int() end) m:map_again(0)" },
    { "assertion", "sorry", "m:map(0, function() error 'sorry' end)" },
    { "bad_argument", "16384 operations", "m:map(0, function(x) while true do x = x + 1 end end)" },
    { "bad_argument", "16384 operations", "m:map(0, function(x) while true do x:lt(0) end end)" },
    { "bad_argument", "alive at once", "m:map(0, function(x) local t = {} for i = 1, 300 do t[i] = x:exponent() end for i = 1, 300 do x = x + t[i] end return x end)" },
    { "out_of_memory", "16 MiB", "m:map(0, function(x) local t = {} for i = 1, 1e9 do t[i] = x end end)" },
  } do
    it("names the line of " .. case[3], function()
      local failure = fails(case[1], function()
        run(assert(load("local m, k = ...\n\n" .. case[3] .. "\nm = nil", "@mistake.lua")))
      end, case[2])
      assert.same({ "mistake.lua", 3 }, { failure.file, failure.line })
    end)
  end

  it("names the line of a condition that Lua's if has swallowed", function()
    local line
    local failure = fails("bad_argument", function()
      line = lua_kernel.here() + 2
      mapped(function(x)
        if x:lt(0) then
          return -x
        end
        return x
      end)
    end, "condition:where(a, b)")
    assert.equal(line, failure.line)
  end)

  it("counts towards the step limit", function()
    local usual = { step_limit = tanto.settings().step_limit }
    support.with_settings({ step_limit = 1000000 }, usual, function()
      for _, text in ipairs {
        "m:map(0, function() while true do end end)",
        "while true do m:map(0, function(x) return x:exp() end) end",
      } do
        fails("step_limit", function()
          run(assert(load("local m = ... " .. text)))
        end)
      end
    end)
  end)

  it("carries undefined elements through under strict, unless where drops them", function()
    local function from_unwritten(f)
      local x = tanto.empty_like(ramp("bfloat16"):to(tanto.default_device(), { layout = "tile" }))
      return ops.map(x, f):totable()
    end
    support.with_settings({ check = "strict" }, { check = tanto.settings().check }, function()
      fails("uninitialized", function()
        from_unwritten(function(x, row)
          return row:eq(31):where(x:exp(), 1)
        end)
      end)
      local y = from_unwritten(function(x, row)
        return row:lt(0):where(x, 1)
      end)
      assert.equal(1, y[32][32])
    end)
  end)

  it("takes modelled cycles for each instruction", function()
    local function cycles(times)
      local y = ops.map(ramp "float32", function(x)
        for _ = 1, times do
          x = x:abs()
        end
        return x
      end)
      return y:report().cycles
    end
    support.with_settings({ profile = true }, { profile = false }, function()
      assert.equal(32 * 100, cycles(200) - cycles(100))
    end)
  end)
end)
