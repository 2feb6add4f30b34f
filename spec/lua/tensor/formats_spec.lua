-- Tensors of bfloat4_b, float16 and int8. NumPy is the judge.
local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

describe("float16 and int8", function()
  it("convert as NumPy's do, on the host and on the device", function()
    local folder <close> = support.folder()
    oracle.run(
      folder,
      [[
halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
np.save("halves.npy", halves)
kept = halves[np.isfinite(halves)].astype(np.float32)
ties = ((kept[1:] + kept[:-1]) / 2)[np.abs(kept[1:] - kept[:-1]) < 100]
near = [np.nextafter(ties, np.float32(side)) for side in (-np.inf, np.inf)]
np.save("floats.npy", np.concatenate([ties, *near, np.float32([65519.9, 1e-9, -1e-40, np.inf])]))
np.save("bytes.npy", np.arange(-128, 128, dtype=np.int8))]]
    )
    local function path(name)
      return ("%s/%s.npy"):format(folder.path, name)
    end
    assert.equal("float32", tanto.load(path "halves"):dtype())
    assert.equal("int32", tanto.load(path "bytes"):dtype())
    local halves, floats =
      tanto.load(path "halves", { dtype = "float16" }), tanto.load(path "floats")
    tanto.ops.typecast(halves:reshape { -1, 32 }, "float32"):save(path "widened")
    floats:to_host({ dtype = "float16" }):save(path "on_host")
    tanto.ops.typecast(floats, "float16"):save(path "on_device")
    tanto.ops.negative(tanto.load(path "bytes", { dtype = "int8" })):save(path "negated")
    oracle.run(
      folder,
      [[
def check(name, wanted):
    found = np.load(name + ".npy").ravel()
    assert found.dtype == wanted.dtype and np.array_equal(found, wanted, equal_nan=True), name
    assert np.array_equal(np.signbit(found), np.signbit(wanted)), name
check("widened", np.load("halves.npy").astype(np.float32))
check("on_host", np.load("floats.npy").astype(np.float16))
check("on_device", np.load("floats.npy").astype(np.float16))
check("negated", -np.load("bytes.npy"))]]
    )
  end)

  it("refuse what they cannot hold", function()
    for dtype, value in pairs { float16 = 65520, int8 = 128 } do
      fails("bad_argument", function()
        tanto.tensor({ value }, { dtype = dtype })
      end, dtype .. " cannot hold")
    end
  end)

  it("print with enough digits to tell neighbours apart", function()
    local x = tanto.tensor({ 1000, 1000.5 }, { dtype = "float16" })
    assert.matches("[  1000 1000.5]", tostring(x), 1, true)
  end)
end)

describe("bfloat4_b", function()
  it(
    "keeps a sign and 3 bits under a shared exponent, the first element in the low bits",
    function()
      local x = tanto.tensor({ 7, -1, 2.5, 3.5, -0.4, 7.9 }, { dtype = "bfloat4_b" })
      assert.same({ 7, -1, 2, 4, 0, 7 }, x:totable())
      local tile = x:to(tanto.default_device()):raw_bytes()
      assert.equal(576, #tile)
      assert.equal("\129\0", tile:sub(1, 2))
      assert.equal("\x97\x42\x70\0", tile:sub(65, 68))
    end
  )
end)
