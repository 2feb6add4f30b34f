local cases = require "spec.support.op_cases"
local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

local fails, ops, platform = support.fails, tanto.ops, tanto.Platform.get_default()

describe("several devices", function()
  local second
  before_each(function()
    second = tanto.Device(platform, 1, { arch = "blackhole" })
  end)
  after_each(function()
    second:close()
  end)

  it("have the ids 0 to 7, and each its own arch", function()
    assert.same({ 1, "blackhole" }, { second:id(), second:arch() })
    assert.equal("wormhole", tanto.Device(platform, 7):arch())
    assert.equal(second, tanto.Device(platform, 1))
    assert.not_equal(second, tanto.default_device())
    fails("bad_argument", function()
      tanto.Device(platform, 1, { arch = "wormhole" })
    end, "device 1 is open as a blackhole")
    fails("bad_argument", function()
      tanto.Device(platform, 2, { ach = "wormhole" })
    end, "did you mean 'arch'")
  end)

  it("keep a device 0 that was opened with an arch, until the setting changes", function()
    tanto.default_device():close()
    local first = tanto.Device(platform, 0, { arch = "blackhole" })
    assert.equal(first, tanto.default_device())
    first:close()
    support.with_settings({ arch = "blackhole" }, { arch = "wormhole" }, function()
      assert.equal("blackhole", tanto.default_device():arch())
    end)
    assert.equal("wormhole", tanto.default_device():arch())
    assert.equal(second, tanto.Device(platform, 1))
  end)

  it("get copies by `to`, and refuse each other's tensors", function()
    local x = tanto.rand({ 40, 70 }, { seed = 1 })
    local here = x:to(tanto.default_device(), { layout = "tile" })
    local there = here:to(second)
    assert.equal(second, there:device())
    assert.is_true(there:equal(x))
    fails("bad_argument", function()
      ops.add(here, there)
    end, "two devices", "x:to(device)")
    assert.equal(second, ops.add(x, there):device())
    assert.equal(
      second,
      ops.exp(x, { out = tanto.empty_like(there, { layout = "tile" }) }):device()
    )
  end)

  it("run a launch where its tensors are, and show its failure", function()
    local x = tanto.ones({ 32, 32 }):to(second, { layout = "tile" })
    local y = tanto.empty_like(x)
    tanto.launch { pipes = { p = { "input", from = x, to = y } } }
    assert.is_true(y:equal(x))
    fails("assertion", function()
      tanto.launch {
        reader = {
          function()
            error "stop"
          end,
          args = { x = x },
        },
      }
    end)
    local width, height = second:worker_grid_size()
    assert.equal(width * height, #tanto.inspect().cores)
  end)

  it("run each op where its inputs are", function()
    finally(math.randomseed)
    oracle.checking(function(check)
      for _, make in pairs(cases) do
        for seed = 1, 4 do
          math.randomseed(seed)
          local name, inputs, options = make()
          local is_moved = false
          local function move(values)
            for key, value in pairs(values) do
              if type(value) == "table" and value.buffer then
                values[key], is_moved = value:to(second, value:placement()), true
                value:release()
              elseif type(value) == "table" and not getmetatable(value) then
                move(value)
              end
            end
          end
          move { inputs, options }
          local result <close> = check(name, inputs, options, ("seed %d: "):format(seed))
          assert.equal(is_moved, result:device() == second)
        end
      end
    end)
  end)
end)
