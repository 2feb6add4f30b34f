-- Seeded schedules: one that the setting `schedule` chooses, and the many that explore tries.
local findings = require "spec.support.findings"
local tanto = require "tanto"

-- What core 0 finds in `a` depends on whether the read has landed.
local EARLY_USE = {
  reads_y = true,
  reader = [[
    a.set(7, 9999);
    a.read(0, x, 0, 8);
    read_barrier(); // FIX
    b.set(0, a.get(7));
    read_barrier();
    b.write(0, y, 0, 1); write_barrier();]],
}

local function first_of_y(case, faulty)
  return select(2, findings.run(case, faulty))[1][1]
end

describe("the setting schedule", function()
  local function outcomes(case)
    local seen, count = {}, 0
    for seed = 1, 30 do
      findings.under({ schedule = seed }, function()
        local value = first_of_y(case, true)
        assert.equal(value, first_of_y(case, true))
        count = count + (seen[value] and 0 or 1)
        seen[value] = true
      end)
    end
    return seen, count
  end

  it("lands a read before or after its early use, alike for one seed", function()
    assert.same({ [7] = true, [9999] = true }, (outcomes(EARLY_USE)))
  end)

  it("varies the order of cores", function()
    local _, count = outcomes {
      grid = "0-2,0",
      reads_y = true,
      reader = "a.set(0, n); a.write(0, y, 0, 1); write_barrier();",
    }
    assert.equal(3, count)
  end)

  it("keeps the order of one route, and a flushed write's data", function()
    local seen = outcomes {
      language = "lua",
      grid = "0-1,0",
      reads_y = true,
      reader = [[
        if n == 0 then
          for value = 1, 9 do
            p:set(0, value)
            noc_async_write(get_write_ptr(0), at(2, 1, get_write_ptr(0)), 64, 0)
            noc_async_writes_flushed(0)
          end
          p:set(0, 0)
          s:inc(2, 1, 1)
        else
          s:wait(1) p:write(0, y, 0, 1) k.write_barrier()
        end]],
    }
    assert.same({ [9] = true }, seen)
  end)
end)

describe("explore", function()
  it("gives the seed of a run that differs, which repeats it", function()
    local function experiment()
      return { value = first_of_y(EARLY_USE, true) }
    end
    local found = tanto.explore(experiment, { runs = 50 })
    assert.is_false(found.ok)
    assert.equal(found.seed, found.runs)
    assert.are_not.same(
      findings.under({ schedule = 1 }, experiment),
      findings.under({ schedule = found.seed }, experiment)
    )
  end)

  it("gives the error of a run that fails", function()
    local found = tanto.explore(function()
      findings.run {
        grid = "0-1,0",
        reader = "if (n == 1) s.wait(1); else for (int i = 0; i < 2; i++) s.inc(2, 1, 1);",
      }
    end, { seed = 10 })
    assert.equal("deadlock", found.error.code)
    assert.matches("^schedule " .. found.seed .. " fails: deadlock", tostring(found))
  end)

  it("compares tensors by content, and restores the setting", function()
    local x = tanto.rand({ 64, 96 }, { seed = 1 })
    local found = tanto.explore(function()
      local y = tanto.ops.transpose(x)
      return y, y:report(), 0 / 0
    end, { runs = 5 })
    assert.same({ true, 5 }, { found.ok, found.runs })
    assert.is_false(tanto.settings().schedule)
  end)
end)
