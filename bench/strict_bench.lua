-- What the strict checks cost, against the same work under the basic ones.
local measure = require "bench.measure"
local tanto = require "tanto"

local device, ops = tanto.default_device(), tanto.ops
tanto.configure { native = false } -- as it is under an observer

local function on_device(side, layout)
  return tanto.rand({ side, side }, { seed = 1 }):to(device, { layout = layout })
end

local function compare(name, op, ...)
  local inputs = { ... }
  local function under(check)
    return function()
      tanto.configure { check = check }
      op(table.unpack(inputs)):release()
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

local rows <close> = on_device(4096, "row_major")
local tiles <close> = on_device(4096, "tile")
local square <close> = on_device(1024, "tile")
compare("tilize_untilize 4096x4096", ops.tilize_untilize, rows)
compare("untilize 4096x4096", ops.untilize, tiles)
compare("add 4096x4096", ops.add, tiles, tiles)
compare("exp 4096x4096", ops.exp, tiles)
compare("matmul 1024^3", ops.matmul, square, square)
compare("softmax 1024x1024", ops.softmax, square)
compare("argmax 1024x1024", ops.argmax, square)
