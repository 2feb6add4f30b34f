-- A kernel's own code on one core, against the same text as C on one thread; and argmax, which is
-- such code on all cores.
local baselines = require "baselines"
local measure = require "bench.measure"
local tanto = require "tanto"

local WORDS = 1 << 16
local device = tanto.default_device()
local words = { size = WORDS, format = "uint32" }
local readers = {
  Tanto = { "scalar/tanto.cpp" },
  Metal = {
    "scalar/metal.cpp",
    format = "metal",
    args = { "kind", "rounds", "a", "b", "result", "words", "expected" },
  },
}

-- In the order of work.h.
local works = { { "xorshift", 20000000 }, { "sort", 5 }, { "gather", 500 }, { "histogram", 500 } }
for position, work in ipairs(works) do
  local kind, rounds = position - 1, work[2]
  local function in_c()
    return baselines.scalar(kind, rounds, WORDS)
  end
  for _, language in ipairs { "Tanto", "Metal" } do
    local program = tanto.build {
      locals = { a = words, b = words, result = words },
      args = { kind = kind, rounds = rounds, words = WORDS, expected = in_c() },
      reader = readers[language],
    }
    baselines.on_one_processor(function()
      measure.ratio {
        name = ("%s in a %s kernel"):format(work[1], language),
        work = function()
          program:run()
        end,
        baseline_name = "the same in C",
        baseline = in_c,
        target = 2,
        repeats = 7,
      }
    end)
  end
end

for _, layout in ipairs { "row_major", "tile" } do
  local x <close> = tanto
    .rand({ 4096, 4096 }, { dtype = "bfloat16" })
    :to(device, { layout = layout })
  for dim = 1, 2 do
    measure.ratio {
      name = ("argmax 4096x4096, %s, dim %d"):format(layout, dim),
      work = function()
        tanto.ops.argmax(x, { dim = dim }):release()
      end,
      baseline_name = "memcpy of 32 MiB",
      baseline = measure.memcpy,
      target = 15,
      repeats = 7,
    }
  end
end
