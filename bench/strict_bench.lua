-- What the strict checks cost, against the same work under the basic ones.
local measure = require "bench.measure"
local tanto = require "tanto"
local work = require "bench.work"

local ops = tanto.ops
tanto.configure { native = false } -- as it is under an observer

local function compare(name, op, ...)
  local run = work.calling(op, ...)
  local function under(check)
    return function()
      tanto.configure { check = check }
      run()
    end
  end
  measure.ratio {
    name = "strict " .. name,
    work = under "strict",
    baseline_name = "the same under basic",
    baseline = under "basic",
    target = 6,
    repeats = 7,
  }
end

local rows <close> = work.on_device({ 4096, 4096 }, "row_major")
local tiles <close> = work.on_device({ 4096, 4096 }, "tile")
local square <close> = work.on_device({ 1024, 1024 }, "tile")
compare("tilize_untilize 4096x4096", ops.tilize_untilize, rows)
compare("untilize 4096x4096", ops.untilize, tiles)
compare("add 4096x4096", ops.add, tiles, tiles)
compare("exp 4096x4096", ops.exp, tiles)
compare("matmul 1024^3", ops.matmul, square, square)
compare("softmax 1024x1024", ops.softmax, square)
compare("argmax 1024x1024", ops.argmax, square)
