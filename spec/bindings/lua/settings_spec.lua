local tanto = require "tanto"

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
