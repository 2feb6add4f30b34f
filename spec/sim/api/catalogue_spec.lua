-- One row of the catalogue decides a primitive's names, help, cost and findings in every language.
local compute = require "spec.support.compute"
local primitives = require "tanto.util.primitives"
local set_of = require("tanto.util.keywords").set_of
local support = require "spec.support"
local tables = require "tanto.tables"
local tanto = require "tanto"

local SCALARS = { slot = "", scalar = ", 2.0", exponent = ", 2", pair = ", 1" }

local function each_shared_op(action)
  local count = 0
  for _, op in ipairs(tables.sfpu_ops) do
    if SCALARS[op.shape] and not op.metal_only then
      action(op)
      count = count + 1
    end
  end
  assert(count > 60)
end

-- The modelled cycles of the math thread in one call.
local function cycles_of(call, case)
  case.a, case.b = ("\0\63"):rep(1024), ("\0\63"):rep(1024)
  local _, report = compute.run(case)
  for _, line in ipairs(report.lines) do
    if line.call == call and line.thread == "math" then
      return line.busy
    end
  end
  error("the profile lacks " .. call)
end

describe("an SFPU op", function()
  it("is in Tanto, tanto.ops, help and the reference", function()
    local help, reference = require "tanto.shell.help", support.read "docs/kernel-language.md"
    each_shared_op(function(op)
      local formula = op.effect:match "^Computes (.*)%.$"
      assert.equal(op, primitives.find("tanto", "math", op.name)[1].sfpu)
      assert.matches(formula, help.text("math." .. op.name):gsub("%s+", " "), 1, true)
      assert.matches("\n| `" .. op.name .. "(", reference, 1, true)
      if op.shape ~= "exponent" then
        local name = ({ max_dst = "maximum", min_dst = "minimum" })[op.name] or op.name
        assert.matches(
          formula,
          help.text(tanto.ops[name:gsub("_dst$", "")]):gsub("%s+", " "),
          1,
          true
        )
      end
    end)
  end)

  it("costs the same cycles by its Tanto name and by its Metal name", function()
    -- These Tanto methods cost more, because each translates to several Metal calls.
    local COMPOSED = set_of "asin acos eqz nez ltz lez gtz gez sign heaviside logical_not"
    local compared = 0
    support.with_settings({ profile = true }, { profile = false }, function()
      each_shared_op(function(op)
        -- A whole power translates to another call than power_tile, and is priced as that.
        if op.name == "power" or not primitives.find("metal", nil, op.metal) then
          return
        end
        local text = "math<A> m; m.copy(a, 0, 0); m.copy(b, 0, 1); m.%s(0%s); m.pack(0, out);"
        local in_tanto = cycles_of(op.name, { tanto = text:format(op.name, SCALARS[op.shape]) })
        local more = op.shape == "pair" and ", 1, 0" or SCALARS[op.shape]
        text =
          "acquire_dst() copy_tile(A, 0, 0) copy_tile(B, 0, 1) %s(0%s) pack_tile(0, OUT) release_dst()"
        local in_metal = cycles_of(op.metal, { llk = text:format(op.metal, more), stateful = true })
        assert.equal(COMPOSED[op.name] or false, in_tanto > in_metal, op.name)
        assert(in_tanto >= in_metal, op.name)
        compared = compared + 1
      end)
      local text = "math<A> m; m.copy(a, 0, 0); m.max(0); m.pack(0, out);"
      assert.equal(20 + 5 * 32, cycles_of("max", { tanto = text })) -- with its init
    end)
    assert(compared > 60)
  end)
end)

describe("an internal primitive", function()
  local internal = {}
  for _, row in ipairs(primitives.all) do
    local is_public = primitives.find("metal", nil, row.name)
      or primitives.find("tanto", nil, row.name)
    internal[#internal + 1] = not is_public and not row.receivers and row.name or nil
  end

  it("is in no list and has no help", function()
    local names, help =
      " " .. table.concat(tanto.llk.names(), " ") .. " ", require "tanto.shell.help"
    assert.is_nil(names:find " tanto_")
    assert(#internal > 80)
    for _, name in ipairs(internal) do
      assert.is_nil(names:find(" " .. name .. " ", 1, true))
      assert.matches("^there is no help", help.text(name))
    end
  end)

  it("cannot be reached from a Lua kernel", function()
    local reaches = {
      "k.compute.ez_tanto_div_unary",
      "k.compute.ez_tanto_relu_min",
      "k.compute.ez_div_scalar",
      "k.compute.sfpu_tanto_log_with_base_dest",
    }
    for _, name in ipairs(internal) do
      reaches[#reaches + 1], reaches[#reaches + 2] = "k.llk." .. name, "k." .. name
    end
    for _, reach in ipairs(reaches) do
      support.fails("bad_argument", function()
        tanto.launch {
          grid = "0,0",
          math = { source = "return function(k) return " .. reach .. " end", format = "lua" },
        }
      end, "has no")
    end
  end)
end)

describe("a finding about a missing init", function()
  it("names the last of the inits that the catalogue gives", function()
    for name, arguments in pairs {
      matmul_tiles = "A, B, 0, 0, 0",
      transpose_wh_tile = "A, 0, 0",
      exp_tile = "0",
    } do
      support.fails("missing_init", function()
        compute.run {
          llk = ("compute_kernel_hw_startup(A, OUT) acquire_dst() %s(%s)"):format(name, arguments),
        }
      end, ("call %s()"):format(table.remove(tanto.llk.init_sequence(name))))
    end
  end)
end)
