local support = require "spec.support"
local tanto = require "tanto"

describe("float_bits, int_scale and tile_count", function()
  it("give the whole numbers that a kernel takes", function()
    assert.same({ 0x40000000, 0xBF800000 }, { tanto.float_bits(2), tanto.float_bits(-1.0) })
    assert.same({ 0x7F800000, 0x3DCCCCCD }, { tanto.float_bits(1 / 0), tanto.float_bits(0.1) })
    assert.same({ 0, 0x3FFFFFFF }, { tanto.int_scale(0), tanto.int_scale(0.5) })
    assert.equal(0x7FFFFFFF, tanto.int_scale(1))
    assert.same(
      { 0, 1, 2 },
      { tanto.tile_count(0), tanto.tile_count(1024), tanto.tile_count(1025) }
    )
    for _, probability in ipairs { -0.1, 1.1, 0 / 0 } do
      support.fails("bad_argument", function()
        tanto.int_scale(probability)
      end, "from 0 to 1")
    end
  end)
end)
