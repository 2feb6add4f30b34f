-- Seeded cases over shape, format, grid, placement and shard shape, judged by NumPy.
-- TANTO_OP_CASES sets how many of each kind run on each chip, and TANTO_OP_SEED the first seed.
local cases = require "spec.support.op_cases"
local oracle = require "spec.support.oracle"
local rows = require "tanto.ops.rows"
local support = require "spec.support"
local tanto = require "tanto"

local COUNT = tonumber(os.getenv "TANTO_OP_CASES") or 12
local FIRST = tonumber(os.getenv "TANTO_OP_SEED") or 1
local BATCH, FEW_TILES = 250, rows.FEW_TILES

local function release(value)
  if type(value) == "table" and value.release then
    value:release()
  elseif type(value) == "table" then
    for _, item in pairs(value) do
      release(item)
    end
  end
end

local function run_batch(make, first, last)
  oracle.checking(function(check)
    for seed = first, last do
      math.randomseed(seed)
      local name, inputs, options = make()
      rows.FEW_TILES = seed % 3 == 0 and 0 or FEW_TILES -- so that small tensors count as narrow too
      check(name, inputs, options, ("seed %d: "):format(seed)):release()
      release { inputs, options }
    end
  end)
end

describe("under the strict checks", function()
  teardown(function()
    rows.FEW_TILES = FEW_TILES
    math.randomseed()
  end)

  -- Compiling takes most of the time, so a kind's second chip runs while its kernels are cached.
  for kind, make in pairs(cases) do
    for i, arch in ipairs { "wormhole", "blackhole" } do
      it(("%s ops agree with NumPy on %s"):format(kind, arch), function()
        local settings = { arch = arch, check = "strict" }
        support.with_settings(settings, { arch = "wormhole", check = "basic" }, function()
          local last = FIRST + i * COUNT - 1
          for first = last - COUNT + 1, last, BATCH do
            run_batch(make, first, math.min(last, first + BATCH - 1))
          end
        end)
      end)
    end
  end
end)

describe("the oracle notices", function()
  local abs, F32 = tanto.ops.abs, { dtype = "float32" }
  after_each(function()
    tanto.ops.abs = abs
  end)

  for complaint, faulty in pairs {
    ["1 of 1024 are wrong"] = function(x, options)
      local y = abs(x, options)
      y:set(2, 1.001)
      return y
    end,
    ["the dtype is bfloat16, not float32"] = function(x, options)
      return abs(x:typecast "bfloat16", options)
    end,
    ["has the wrong memory"] = function(x)
      return abs(x)
    end,
  } do
    it("a faulty op: " .. complaint, function()
      tanto.ops.abs = faulty
      assert.error_matches(function()
        oracle.checking(function(check)
          check("abs", { tanto.ones({ 3 }, F32) }, { memory = "l1" })
        end)
      end, complaint)
    end)
  end
end)
