local support = require "spec.support"
local tanto = require "tanto"
local timing = require "spec.support.timing"

describe("tanto.sweep", function()
  local function areas()
    return tanto.sweep({ width = { 1, 2, 4 }, height = { 10, 20 } }, function(point)
      return { area = point.width * point.height }
    end)
  end

  it("runs every combination, and prints a table", function()
    local results = areas()
    assert.equal(6, #results)
    assert.same({ height = 20, width = 2, area = 40 }, results[5])
    assert.matches(
      "^height  width  area\n    10      1    10\n    10      2    20\n",
      tostring(results)
    )
  end)

  it("takes a number or an op's result, and skips nil", function()
    local numbers = tanto.sweep({ n = { 1, 2, 3 } }, function(point)
      return point.n ~= 2 and point.n / 4 or nil
    end)
    assert.equal("n,value\n1,0.25\n3,0.75\n", numbers:to_csv())
    local results = timing.profiled(function()
      return tanto.sweep({ cores = { 1, 2 } }, function(point)
        return tanto.ops.tilize_untilize(tanto.zeros { 256, 64 }, { cores = point.cores })
      end)
    end)
    assert.equal(256 * 64 * 2, results[1].dram_read_bytes)
    assert.is_true(results[2].modelled_cycles < results[1].modelled_cycles)
  end)

  it("has an op's own fields, and the measures of a second result", function()
    local x = tanto.rand({ 32, 64 }):to(tanto.default_device(), { layout = "tile" })
    local rows = tanto.sweep({ pack = { true, false }, split = { "mine" } }, function(point)
      return tanto.ops.untilize(x, { use_pack_untilize = point.pack }), { error = 0.5 }
    end)
    assert.same({ "pack", "standard" }, { rows[1].path, rows[2].path })
    assert.same({ 0.5, false, "mine" }, { rows[1].error, rows[1].zero_copy, rows[1].split })
  end)

  it("keeps text as text in CSV and SVG", function()
    local results = tanto.sweep({ n = { -1, 2 }, name = { '=1+1,"x"', "<b>&\n" } }, function(point)
      return point.n
    end)
    assert.equal(
      'n,name,value\n-1,"\'=1+1,""x""",-1\n-1,"<b>&\n",-1\n2,"\'=1+1,""x""",2\n2,"<b>&\n",2\n',
      results:to_csv()
    )
    local svg = results:to_svg { x = "n", title = "</svg>" }
    assert.matches(">name = &lt;b&gt;&amp; <", svg, 1, true)
    assert.matches(">&lt;/svg&gt;<", svg, 1, true)
  end)

  it("plots a line for each setting of the other parameters, to scale", function()
    local folder <close> = support.folder()
    areas():save(folder.path .. "/a.svg", { log_x = true })
    local lines = {}
    for points in support.read(folder.path .. "/a.svg"):gmatch '<polyline points="(.-)"' do
      lines[#lines + 1] = { points:match "(%d+),(%d+) (%d+),(%d+) (%d+),(%d+)" }
    end
    assert.equal(2, #lines)
    local x1, y1, x2, y2, x4, y4 = table.unpack(lines[2])
    assert.near(x2 - x1, x4 - x2, 1)
    assert.near(2 * (y1 - y2), y2 - y4, 2)
    assert.equal(y1, lines[1][4])
  end)

  it("refuses what it cannot use", function()
    local function refuses(text, lists, result, method, ...)
      local arguments = { ... }
      support.fails("bad_argument", function()
        local results = tanto.sweep(lists, function()
          return result
        end)
        results[method](results, table.unpack(arguments))
      end, text)
    end
    refuses("at least one value", { n = {} })
    refuses("a value of n", { n = { {} } })
    refuses("both a parameter and a measure", { n = { 1 } }, { n = 2 })
    refuses("the measure m", { n = { 1 } }, { m = {} })
    refuses("the column y", { n = { 1 } }, 1, "to_svg", { y = "valeu" })
    refuses("nothing to plot", { n = { 1 } }, 0 / 0, "to_svg")
    refuses("logarithmic", { n = { 0, 1 } }, 1, "to_svg", { log_x = true })
    refuses(".csv or .svg", { n = { 1 } }, 1, "save", "table.txt")
  end)

  it("runs the scaling study, where double buffering helps once DRAM is busy", function()
    local folder <close> = support.folder()
    local output, status = support.run { support.program, "examples/scaling.lua", folder.path }
    assert.equal(0, status, output)
    local csv = support.read(folder.path .. "/scaling.csv")
    local function speed_up(cores, frames)
      return tonumber(csv:match(("\n%d,%d,8192x1024,[^\n]*,([^,\n]*)"):format(cores, frames)))
    end
    assert.equal(1, speed_up(1, 1))
    assert.is_true(speed_up(16, 2) > 1.05 * speed_up(16, 1))
    assert.matches("<polyline", support.read(folder.path .. "/scaling.svg"))
  end)
end)

describe("a sweep in which points fail", function()
  local function with_frames(point)
    local pipe = { "input", format = "bfloat16", frames = point.frames }
    return tanto.launch { pipes = { p = pipe }, reader = function() end }
  end

  it("keeps its other rows when a point fails", function()
    local rows = tanto.sweep({ frames = { 1000, 1, 4 } }, with_frames)
    assert.matches("^l1_overflow: ", rows[1].failure)
    assert.same({ 3, 2048, 8192 }, { #rows, rows[2].l1_bytes, rows[3].l1_bytes })
    assert.same({ nil, "failure" }, { rows[2].failure, rows.columns[#rows.columns] })
    assert.equal(3, select(2, tostring(rows):gsub("\n", "")))
    assert.equal(2, select(2, rows:to_svg({ y = "l1_bytes" }):gsub("<circle", "")))
  end)

  it("keeps its other rows when a measure is not plain, and takes a diff", function()
    local ones = tanto.ones { 2 }
    local seconds = { { at = {} }, ones:diff(tanto.zeros { 2 }), ones, { 1, 2 } }
    local rows = tanto.sweep({ n = { 1, 2, 3, 4 } }, function(point)
      return 7, seconds[point.n]
    end)
    assert.matches("the measure at must be", rows[1].failure)
    assert.same({ n = 2, value = 7, count = 2, worst = 1 }, rows[2])
    assert.same({ { n = 3, value = 7 }, { n = 4, value = 7 } }, { rows[3], rows[4] })
  end)

  it("raises if every point fails, or if it is cancelled or denied", function()
    support.fails("l1_overflow", function()
      tanto.sweep({ frames = { 1000, 2000 } }, with_frames)
    end, "every point of the sweep failed, and this is the first: frames = 1000")
    for _, code in ipairs { "cancelled", "denied" } do
      support.fails(code, function()
        tanto.sweep({ n = { 1, 2 } }, function(point)
          return point.n == 1 or require("tanto.core").raise(code, "stop")
        end)
      end)
    end
  end)
end)
