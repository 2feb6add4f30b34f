local support = require "spec.support"
local tanto = require "tanto"

describe("a set of cores", function()
  it("has union, difference and intersection", function()
    local a = tanto.cores "0-2,0-1"
    assert(tanto.cores "0-2,0-1; 3,1; 2-3,2" == a + "2-3,1-2")
    assert(tanto.cores "0-2,0; 0-1,1" == a - "2-3,1-2")
    assert(tanto.cores "2,1" == a & "2-3,1-2")
    assert.equal("0-2,0; 0,1; 2,1; 0-2,2", tostring(tanto.cores "3x3" - "1,1"))
    assert.equal("0,0-2; 2,0-2", tostring(tanto.cores "3x3" - "1,0-2"))
    assert(a ~= tanto.cores "0-1,0-2" and a:contains(2, 1) and not a:contains(258, 0))
  end)

  it("iterates row by row", function()
    local visited = {}
    for x, y in tanto.cores("4,1; 1-2,0"):each() do
      visited[#visited + 1] = x .. "," .. y
    end
    assert.same({ "1,0", "2,0", "4,1" }, visited)
  end)

  it("gives physical rectangles, which skip the rows and columns without workers", function()
    assert.same(
      { { x_start = 4, y_start = 5, x_end = 6, y_end = 7, count = 4 } },
      tanto.cores("3-4,4; 3-4,5"):physical()
    )
  end)

  it("refuses text that is no grid", function()
    for _, text in ipairs { "8x", "0-7", "3-1,0", "0,0; 0,0", "0,64", "-1,0", "1e99x1" } do
      support.fails("bad_argument", function()
        tanto.cores(text)
      end)
    end
  end)
end)
