local oracle = require "spec.support.oracle"
local support = require "spec.support"

describe("the example", function()
  -- The slow ones run where their results are checked: below, and in ops_networks_spec.lua.
  local quick = "ls examples/*.lua | grep -Ev 'fidelity|resnet18|llama'"
  for path in support.output_of({ "sh", "-c", quick }):gmatch "[^\n]+" do
    it(path .. " runs", function()
      support.output_of { support.program, path }
    end)
  end

  it("of a layer norm matches NumPy, and it and tilize_untilize are clean under strict", function()
    local folder <close> = support.folder()
    local script = ([[
      require("tanto").configure { check = "strict" }
      dofile "examples/tilize_untilize.lua"
      local x, y = dofile "examples/layer_norm.lua"
      x:save(%q) y:save(%q)]]):format(folder.path .. "/x.npy", folder.path .. "/y.npy")
    local output = support.output_of { support.program, "-e", script }
    assert.matches("1 on the cliff core.*64 cores ran.*bit%-exact: true", output)
    assert.no_matches("warning", output)
    oracle.run(
      folder,
      [[
x = np.load("x.npy").astype(np.float64)
assert x.shape == (3, 70, 100)
expected = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
np.testing.assert_allclose(np.load("y.npy"), expected, rtol=1e-5, atol=1e-6)]]
    )
  end)

  it("of fidelities shows bfloat16's error fall as its modelled cycles rise", function()
    local folder <close> = support.folder()
    support.output_of { support.program, "examples/fidelity.lua", folder.path }
    local table_text, points = support.read(folder.path .. "/fidelity.csv"), {}
    for error, cycles in table_text:gmatch ",bfloat16,([%d.]+),(%d+)" do
      local last = points[#points] or { 0, math.huge }
      points[#points + 1] = { tonumber(cycles), tonumber(error) }
      assert(points[#points][1] > last[1] and points[#points][2] < last[2])
    end
    assert.equal(4, #points)
    assert.equal(3, select(2, support.read(folder.path .. "/fidelity.svg"):gsub("<polyline", "")))
  end)

  it("with three Lua kernels has at most 40 lines", function()
    assert(select(2, support.read("examples/lua_kernels.lua"):gsub("\n", "")) <= 40)
  end)

  it("op axpy passes its own spec", function()
    local search, spec = "LUA_PATH_5_4=examples/axpy/?.lua;;", "examples/axpy/axpy_spec.lua"
    local output = support.output_of { "env", search, support.program, "spec/run.lua", spec }
    assert.matches("2 successes", output)
  end)
end)
