-- Tanto's math methods in a Lua kernel.
local lua_kernel = require "spec.support.lua_kernel"
local primitives = require "tanto.util.primitives"
local support = require "spec.support"
local tanto = require "tanto"

local fails, run = support.fails, lua_kernel.math

-- The methods that leave no result in slot 0, or need a call before them.
local SKIPPED = { pack = true, print = true, dropout = true }

local function tile(seed, dtype)
  return tanto.rand({ 32, 32 }, { seed = seed, dtype = dtype })
end

-- Runs `body(k, m)` in a math scope with a tile at the front of a and b, and packs slot 0.
local function scoped(body, format)
  return function(k)
    k.a:wait_front()
    k.b:wait_front()
    k.out:reserve_back()
    do
      local m <close> = k.math(format)
      body(k, m)
      m:pack(0, k.out)
    end
    k.out:push_back()
    k.a:pop_front()
    k.b:pop_front()
  end
end

describe("k.math", function()
  it("computes in 32 bits when the pipes have them, or in the format asked for", function()
    local a, b = tile(1, "float32"), tile(2, "float32")
    local function halve(k, m)
      m:copy(k.a, 0, 0)
      m:mul_scalar(0, 0.5)
    end
    local halves = a:map(function(value)
      return value / 2
    end)
    assert(run(scoped(halve), a, b, 1):equal(halves))
    local narrow = run(scoped(halve, "bfloat16"), a, b, 1)
    assert(not narrow:equal(halves) and narrow:allclose(halves, { rtol = 2 ^ -8 }))
  end)

  it("has each method that a Tanto kernel has, and gives the same bits", function()
    local a, b, checked = tile(3), tile(4), 0
    local values = { src = "a", src0 = "a", src1 = "b", idst1 = 1, n = 3, value = 7 }
    for _, method in ipairs(primitives.all) do
      local is_math = method.api == "tanto" and method.receivers and method.receivers.math
      if is_math and not SKIPPED[method.name:match "^%a+"] then
        local words = {}
        for i, parameter in ipairs(method.parameters) do
          local by_type = parameter.type == "float" and 0.75 or parameter.type == "bool" and "true"
          words[i] = by_type or values[parameter.name] or 0
        end
        local call = ("m.%s(%s);"):format(method.name, table.concat(words, ", "))
        call = ({ typecast = "m.typecast(0, 5, 1);" })[method.name] or call
        call = (method.name == "cast_u16_bf16" and "m.cast_bf16_u16(0); " or "") .. call
        call = method.name:match "^reduce_max" and call
          or "m.copy(a, 0, 0); m.copy(b, 0, 1);" .. call
        local source = ([[void kernel(pipe<bfloat16> a, pipe<bfloat16> b, pipe<bfloat16> out) {
          a.wait_front(); b.wait_front(); out.reserve_back();
          { math<float> m; %s m.pack(0, out); }
          out.push_back(); a.pop_front(); b.pop_front(); }]]):format(call)
        local text = "return function(k, m) local a, b = k.a, k.b; " .. call:gsub("m%.", "m:")
        local lua = run(scoped(load(text .. " end")(), "float32"), a, b, 1)
        assert(lua:equal(run(nil, a, b, 1, { source = source })), method.name)
        checked = checked + 1
      end
    end
    assert(checked > 80)
  end)

  it("must be closed before another is made, and cannot be used afterwards", function()
    for complaint, kernel in pairs {
      ["still alive"] = function(k)
        k.math()
        k.math()
      end,
      ["<close>"] = function(k)
        k.math()
      end,
      ["has ended"] = function(k)
        local kept
        do
          local m <close> = k.math()
          kept = m
        end
        local _ <close> = k.math()
        kept:abs(0)
      end,
    } do
      fails("dst_protocol", function()
        tanto.launch { math = kernel }
      end, complaint)
    end
    fails("illegal_instruction", function()
      tanto.launch {
        reader = function(k)
          k.math()
        end,
      }
    end, "reader")
  end)
end)
