local support = require "spec.support"
local tanto = require "tanto"

local function tiles(dtype)
  return tanto.rand({ 7 * 32, 32 }, { dtype = dtype or "float32", seed = 5 })
end

local METAL_EXP =
  { "examples/metal/exp.cpp", format = "metal", args = { "count" }, params = { "before", "after" } }

-- Negates 7 tiles on 4 cores, which take them column by column. `math` replaces the math kernel.
local function negate(host, math)
  local x = host:to(tanto.default_device(), { layout = "tile" })
  local y = tanto.empty_like(x)
  tanto.launch {
    split = tanto.split_work("2x2", 7),
    pipes = { before = { from = x }, after = { to = y } },
    math = math or function(k)
      for _ = 1, k.count do
        local a <close> = k.before:front()
        local b <close> = k.after:back()
        local m <close> = k.math()
        m:copy(a, 0, 0)
        m:mul_scalar(0, -1.0)
        m:pack(0, b)
      end
    end,
  }
  return y
end

local function negative(value)
  return -value
end

describe("a tap", function()
  it("keeps all cores' pages in the split's order, and each core's", function()
    local x = tiles()
    local seen = tanto.debug(function()
      return negate(x), "second"
    end, { taps = { "before", "after" } })
    assert.same({ 2, "second" }, { seen.results.n, seen.results[2] })
    assert(seen:tap("before"):equal(x:reshape { 7, 32, 32 }))
    assert(seen:tap("after"):equal(x:map(negative):reshape { 7, 32, 32 }))
    local second = tanto.split_work("2x2", 7).shares[2]
    assert.same({ 0, 1, 2 }, { second.x, second.y, second.first })
    local own = seen:tap("before", 0, 1)
    assert.same({ 2, x:get(65, 1) }, { #own, own:get(1, 1, 1) })
    assert.equal("7x1024", tostring(seen:tap("after", { layout = "row_major" }):shape()))
  end)

  it("knows a Metal kernel's pipes by the launch's names", function()
    local x = tiles "bfloat16"
    local seen = tanto.debug(function()
      return negate(x, METAL_EXP)
    end, { taps = "after" })
    assert(seen:tap("after"):equal(seen.results[1]:to_host():reshape { 7, 32, 32 }))
  end)

  it("takes a pipe's index or its handle, and pages that are no tiles", function()
    local rig = support.rig "0-1,0"
    local p =
      tanto.Pipe(rig.program, rig.grid, "input", "uint32", 2, 1, { page_bytes = 32, index = 3 })
    rig.kernel(
      "reader",
      [[
      void kernel(pipe<uint32> words, global<uint32> x) {
        for (uint32 i = 0; i < 3; i++) {
          words.reserve_back(), words.read(0, x, 8 * i, 8), read_barrier();
          words.push_back(), words.wait_front(), words.pop_front();
        }
      }]],
      { p, rig.global("uint32", 24, tanto.arange(24, { dtype = "uint32" }):to_bytes()) }
    )
    local seen = tanto.debug(rig.run, { taps = { p, "words" } })
    assert(seen:tap(3, 1, 0):equal(tanto.arange(24, { dtype = "uint32" }):reshape { 3, 8 }))
    assert(seen:tap(p):equal(seen:tap "words"))
    assert.equal(6, #seen:tap(p))
  end)

  it("joins launches, unless their pages differ", function()
    local seen = tanto.debug(function()
      negate(tiles())
      negate(tiles():map(negative))
    end, { taps = "after" })
    assert.equal(14, #seen:tap "after")
    assert(seen:tap("after", { launch = 2 }):equal(tiles():reshape { 7, 32, 32 }))
    seen = tanto.debug(function()
      negate(tiles())
      negate(tiles "bfloat16")
    end, { taps = "after" })
    support.fails("bad_argument", function()
      seen:tap "after"
    end, "differ in format or size", "the option launch")
    assert.equal("bfloat16", seen:tap("after", 1, 1, { launch = 2 }):dtype())
  end)

  it("can be read at a stop, and loses nothing by that", function()
    local counts = {}
    local line = support.run({ "grep", "-n", "pack_tile", METAL_EXP[1] }):match "%d+"
    local seen = tanto.debug(function()
      negate(tiles "bfloat16", METAL_EXP)
    end, {
      taps = "after",
      at = "exp.cpp:" .. line,
      cores = "0,0",
      on_stop = function(stop)
        counts[#counts + 1] = #stop:tap("after", 0, 0)
      end,
    })
    assert.same({ { 0, 1 }, 7 }, { counts, #seen:tap "after" })
  end)

  it("fails past its limit, and leaves the device usable", function()
    local function run(tap_bytes)
      return tanto.debug(function()
        negate(tiles())
      end, { taps = "after", tap_bytes = tap_bytes })
    end
    support.fails("out_of_memory", function()
      run(7 * 4096 - 1)
    end, "more than 28671 bytes", "tap_bytes")
    assert.equal(7, #run(7 * 4096):tap "after")
  end)

  it("names the pipes that there are", function()
    local function run(taps)
      return tanto.debug(function()
        negate(tiles())
      end, { taps = taps })
    end
    support.fails("bad_argument", function()
      run "afer"
    end, "no launch had a pipe", "'after', 'before'")
    local seen = run "after"
    support.fails("bad_argument", function()
      seen:tap "before"
    end, "was not tapped")
    support.fails("bad_argument", function()
      seen:tap("after", 5, 0)
    end, "on core (5,0)")
  end)
end)
