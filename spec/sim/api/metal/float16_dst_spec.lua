local tanto = require "tanto"

describe("a 16-bit DST", function()
  local function copied(x, dtype, other)
    x = x:to(tanto.default_device(), { layout = "tile" })
    local y = tanto.empty_like(x, { dtype = dtype })
    local report = tanto.launch {
      grid = "0,0",
      pipes = { a = { from = x }, b = { to = y }, other = other and { "intermed", format = other } },
      math = function(k)
        local llk = k.llk
        llk.unary_op_init_common(k.a, k.b)
        llk.copy_tile_to_dst_init_short(k.a)
        for _ = 1, k.count do
          local _ <close>, _ = k.a:front(), k.b:reserve_back()
          llk.tile_regs_acquire()
          llk.copy_tile(k.a, 0, 0)
          llk.tile_regs_commit()
          llk.tile_regs_wait()
          llk.pack_tile(0, k.b)
          llk.tile_regs_release()
          k.b:push_back()
        end
      end,
    }
    return y, report
  end

  it("passes every float16 through Metal's calls", function()
    local bits = tanto.arange(1 << 16, { dtype = "uint16" }):to_bytes()
    local x = tanto.from_bytes(bits, { 256, 256 }, "float16")
    assert(copied(x, "float16"):equal(x))
  end)

  it("holds the chip's float16 unless a buffer has an 8-bit exponent", function()
    local x = tanto.tensor({ 1 + 2 ^ -10, 70016, -2 ^ 20 }, { dtype = "float32" })
    assert.same({ 1 + 2 ^ -10, 70016, -131008 }, copied(x, "float32"):totable())
    assert.same({ 1, 70144, -2 ^ 20 }, copied(x, "float32", "bfloat16"):totable())
  end)

  it("is reported where Metalium would not build the kernel", function()
    local _, report = copied(tanto.ones({ 1 }, { dtype = "float16" }), "bfloat16")
    assert.matches("mix float16", report.warnings[1].message)
  end)
end)
