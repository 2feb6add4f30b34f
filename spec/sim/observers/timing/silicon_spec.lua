-- The timing model against measurements that were published for a Wormhole card.
local matmul = require "bench.silicon.matmul"
local replay = require "bench.silicon.replay"
local timing = require "spec.support.timing"

describe("the timing model", function()
  it("multiplies about as fast as TT-Metalium's published matmuls", function()
    assert.is_true(#matmul.published > 0)
    for _, case in ipairs(matmul.published) do
      local modelled, published = timing.profiled(function()
        return matmul.cycles(case)
      end)
      assert.near(1, modelled / published, 0.08)
    end
  end)

  it("stays near silicon on a sample of each published experiment", function()
    local all = {}
    for _, experiment in ipairs(replay.experiments()) do
      local errors = {}
      for i = 1, #experiment.points, 7 do
        local point = experiment.points[i]
        if point.measured < 1.3e6 then -- the longest move gigabytes
          errors[#errors + 1] = timing.profiled(function()
            return replay.error(experiment.name, point)
          end)
          all[#all + 1] = errors[#errors]
        end
      end
      timing.assert_between(0, 0.15, replay.percentile(errors, 0.5))
    end
    assert.is_true(#all > 100)
    timing.assert_between(0, 0.20, replay.percentile(all, 0.9))
  end)
end)
