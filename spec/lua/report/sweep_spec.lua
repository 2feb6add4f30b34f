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

  it("takes a number, a report or an op's result, and skips nil", function()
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
    for points in timing.read_file(folder.path .. "/a.svg"):gmatch '<polyline points="(.-)"' do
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
    local csv = timing.read_file(folder.path .. "/scaling.csv")
    local function speed_up(cores, frames)
      return tonumber(csv:match(("\n%d,%d,8192x1024,[^\n]*,([^,\n]*)"):format(cores, frames)))
    end
    assert.equal(1, speed_up(1, 1))
    assert.is_true(speed_up(32, 2) > 1.2 * speed_up(32, 1))
    assert.matches("<polyline", timing.read_file(folder.path .. "/scaling.svg"))
  end)
end)
