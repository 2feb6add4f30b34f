local axpy = require "axpy"
local tanto = require "tanto"

describe("axpy", function()
  it("is a * x + y, for any shape and number of cores", function()
    for _, shape in ipairs { { 1, 1 }, { 32, 32 }, { 70, 100 }, { 2, 33, 65 } } do
      local x = tanto.rand(shape, { dtype = "float32", seed = 1 })
      local expected = x:map(function(value)
        return 3 * value + 0.5
      end)
      for _, cores in ipairs { 1, 5, 64 } do
        local y = tanto.full(shape, 0.5, { dtype = "float32" })
        assert(axpy(3, x, y, { cores = cores }):allclose(expected, { rtol = 1e-6 }))
      end
    end
  end)

  it("takes row-major device tensors", function()
    local x = tanto.ones({ 64, 96 }):to(tanto.default_device())
    assert(axpy(-2, x, x):equal(tanto.full({ 64, 96 }, -1)))
  end)
end)
