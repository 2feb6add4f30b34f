-- An error that nobody catches starts at the user's line, whichever program shows it.
local support = require "spec.support"
local tanto = require "tanto"

local CALLS = {
  [[tanto.rand({ 2 }, { dtype = "float33" })]],
  [[tanto.ops.sum(tanto.ones { 2 }, { dim = 7 })]],
  [[tanto.launch { pipes = { p = { "input", format = "uint8", frames = 9999 } }, reader = print }]],
  [[tanto.op(function(_) return { result = 1 } end)()]],
  [[tanto.load "missing.npy"]],
}

describe("an error", function()
  it("starts at the user's line under busted", function()
    local folder <close>, lines = support.folder(), { 'local tanto = require "tanto"' }
    for i, call in ipairs(CALLS) do
      lines[i + 1] = ("it('fails', function() local _ = %s end)"):format(call)
    end
    local path = folder:write("mine_spec.lua", table.concat(lines, "\n"))
    local output = support.run { support.program, "spec/run.lua", path }
    for line = 2, #lines do
      assert.matches("\n[^\n:]*mine_spec.lua:" .. line .. ": [%w_]+: ", output)
    end
    assert.no_matches("tanto/", output)
  end)

  it("starts there for any message handler, and prints as its message once it is caught", function()
    for _, call in ipairs(CALLS) do
      local chunk = load("local tanto = ...\nlocal _ = " .. call, "@mine.lua")
      local _, failure = pcall(chunk, tanto)
      assert.equal(failure.message, tostring(failure))
      assert.equal("mine.lua:2: " .. failure.message, select(2, xpcall(chunk, tostring, tanto)))
    end
  end)
end)

describe("an op that is given too few inputs", function()
  it("says so, unless one is nil on purpose", function()
    local scale = tanto.op(function(x, _, _)
      return x
    end, { name = "scale", options = { "eps" } })
    local x = tanto.ones { 1 }
    for _, inputs in ipairs { {}, { x }, { x, { eps = 1 } }, { x, { cores = 1 } } } do
      support.fails("bad_argument", function()
        scale(table.unpack(inputs))
      end, "scale takes 2 inputs", "too few")
    end
    assert(scale(x, nil):equal(x) and scale(x, { 1, 2 }):equal(x))
  end)
end)

describe("tanto.settings", function()
  it("gives what configure takes", function()
    local before = tanto.settings()
    local changed = {
      arch = before.arch,
      threads = 3,
      step_limit = 1 << 40,
      check = "pedantic",
      allow = { "misaligned", "race" },
      schedule = 0,
      coordinates = "translated",
      numerics = "silicon",
      sfpu = "checkout",
      profile = true,
      native = false,
    }
    tanto.configure(changed)
    local seen = tanto.settings()
    tanto.configure(before)
    assert.same(changed, seen)
    assert.same({ before, false, false }, { tanto.settings(), before.schedule, before.profile })
  end)
end)
