-- A kernel's own code on one core, against the same text as C on one thread; and argmax, which is
-- such code on all cores.
local baselines = require "baselines"
local measure = require "bench.measure"
local tanto = require "tanto"
local work = require "bench.work"

local WORDS = 1 << 16
local words = { size = WORDS, format = "uint32" }
local readers = {
  Tanto = { "scalar/tanto.cpp" },
  Metal = {
    "scalar/metal.cpp",
    format = "metal",
    args = { "kind", "rounds", "a", "b", "result", "words", "expected" },
  },
}

-- Each kind of work.h, in its order, and a number of rounds.
local KINDS = { { "xorshift", 20000000 }, { "sort", 5 }, { "gather", 500 }, { "histogram", 500 } }
for position, case in ipairs(KINDS) do
  local kind, rounds = position - 1, case[2]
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
        name = ("%s in a %s kernel"):format(case[1], language),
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
  local x <close> = work.on_device({ 4096, 4096 }, layout)
  for dim = 1, 2 do
    measure.against_memcpy {
      name = ("argmax 4096x4096, %s, dim %d"):format(layout, dim),
      work = work.calling(tanto.ops.argmax, x, { dim = dim }),
      target = 15,
      repeats = 7,
    }
  end
end
