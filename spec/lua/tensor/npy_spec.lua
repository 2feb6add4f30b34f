local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

describe("loading a .npy file", function()
  local folder
  local function load(name, options)
    return tanto.load(folder.path .. "/" .. name .. ".npy", options)
  end

  setup(function()
    folder = support.folder()
    oracle.run(
      folder,
      [[
ramp = np.arange(24).reshape(2, 3, 4)
for code in "u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8".split():
    values = ramp if code[0] == "u" else ramp - 12 if code[0] == "i" else (ramp - 12) / 4
    for name, order in (("little", "<"), ("big", ">")):
        np.save(code + name, values.astype(order + code))
        np.save(code + name + "fortran", np.asfortranarray(values.astype(order + code)))
for version in (1, 2, 3):
    with open(f"version{version}.npy", "wb") as file:
        np.lib.format.write_array(file, np.float32([1.5, 2]), (version, 0))
np.save("bool", np.array([True, False]))
np.save("scalar", np.float64(2.5))
np.save("empty", np.zeros((3, 0, 2), "i8"))
halves = np.arange(65536).astype("u2").view("f2")
np.save("halves", halves[~np.isnan(halves)])
np.save("singles", halves[~np.isnan(halves)].astype("f4"))
np.save("large", np.array([1, -9007199254740993]))
np.save("huge", np.array([2**64 - 1], "u8"))
np.save("objects", np.array([{}], object))
np.save("complex", np.zeros(2, "c8"))
np.save("strings", np.array(["a"]))
np.save("records", np.zeros(2, [("a", "f4")]))
np.save("raw", np.uint16([0x3FC0]).view("V2"))
]]
    )
  end)

  teardown(function()
    local _ <close> = folder
  end)

  it("gives NumPy's values for each type, byte order and element order", function()
    local kept = { u1 = "uint8", u2 = "uint16", u4 = "uint32" }
    for code in ("u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8"):gmatch "%S+" do
      for _, suffix in ipairs { "little", "big", "littlefortran", "bigfortran" } do
        local x = load(code .. suffix)
        assert.equal(kept[code] or code:find "f" and "float32" or "int32", x:dtype())
        assert.same({ 2, 3, 4 }, x:shape())
        for i, value in ipairs(x:reshape({ 24 }):totable()) do
          assert.equal(({ u = i - 1, i = i - 13, f = (i - 13) / 4 })[code:sub(1, 1)], value)
        end
      end
    end
  end)

  it("reads versions 1 to 3, bools, 0-d and empty arrays, and every float16", function()
    for version = 1, 3 do
      assert.same({ 1.5, 2 }, load("version" .. version):totable())
    end
    assert.same({ 1, 0 }, load("bool"):totable())
    assert.equal(2.5, load("scalar"):get())
    assert.same({ 3, 0, 2 }, load("empty"):shape())
    assert.is_true(load("halves"):equal(load "singles"))
  end)

  it("converts to the dtype that is asked for", function()
    assert.is_true(load("version1", { dtype = "bfloat16" }):equal(tanto.tensor { 1.5, 2 }))
    assert.is_true(load("raw", { dtype = "bfloat16" }):equal(tanto.tensor { 1.5 }))
  end)

  for name, cause in pairs {
    large = "int32 cannot hold its value -9007199254740993",
    huge = "18446744073709551615",
    objects = "Python objects",
    complex = "complex numbers",
    strings = "strings",
    records = "structured array",
    raw = "bfloat16",
    missing = "missing.npy",
  } do
    it("refuses with: " .. cause, function()
      fails("io", function()
        load(name)
      end, cause, name .. ".npy")
    end)
  end

  it("refuses a file cut anywhere, and survives a change to any byte of its header", function()
    local whole = support.read(folder.path .. "/i2little.npy")
    for length = 0, #whole - 1 do
      folder:write("cut.npy", whole:sub(1, length))
      fails("io", function()
        load "cut"
      end, "truncated")
      folder:write("cut.npy", whole:sub(1, length) .. "9" .. whole:sub(length + 2))
      local ok, outcome = pcall(load, "cut")
      assert.is_true(ok or outcome.code == "io")
    end
  end)
end)

describe("a long array that is converted", function()
  it("is rounded as NumPy rounds, and refused at the one value that does not fit", function()
    local folder <close> = support.folder()
    oracle.run(
      folder,
      [[
random = np.random.default_rng(1)
x = (random.standard_normal(40000) * 2.0 ** random.integers(-28, 13, 40000)).astype("f4")
x[5000] = np.inf
np.save("x", x); np.save("halves", x.astype("f2"))
x[35000] = 65520
np.save("large", x)]]
    )
    local function load(name)
      return tanto.load(("%s/%s.npy"):format(folder.path, name), { dtype = "float16" })
    end
    assert.is_true(load("x"):equal(load "halves"))
    fails("io", function()
      load "large"
    end, "float16 cannot hold its value 65520.0, number 35001")
  end)
end)

describe("a float64 beyond float32's range", function()
  it("is refused, while an infinity loads", function()
    local folder <close> = support.folder()
    oracle.run(folder, "np.save('big', [1.0, -1e300]); np.save('inf', [np.inf, 3.4e38])")
    fails("io", function()
      tanto.load(folder.path .. "/big.npy")
    end, "float32 cannot hold its value -1e+300, number 2")
    assert.equal(math.huge, tanto.load(folder.path .. "/inf.npy"):get(1))
    fails("io", function()
      tanto.load(folder.path .. "/inf.npy", { dtype = "bfloat16" })
    end, "bfloat16 cannot hold")
  end)
end)

describe("saving a .npy file", function()
  it("writes what NumPy loads", function()
    local folder <close> = support.folder()
    for i, dtype in ipairs(support.plain_formats) do
      local x = tanto.tensor({ { 1, 2, 3 }, { 4, 5, 200 } }, { dtype = dtype })
      x:to(tanto.default_device(), { layout = "tile" }):save(folder.path .. "/" .. i .. ".npy")
    end
    tanto.tensor(1 + 2 ^ -7):save(folder.path .. "/7.npy")
    tanto.zeros({ 0 }):save(folder.path .. "/8.npy")
    local rows = " (2, 3) [1, 2, 3, 4, 5, 200]\n"
    local floats = "float32 (2, 3) [1.0, 2.0, 3.0, 4.0, 5.0, 200.0]\n"
    assert.equal(
      ("uint8%suint16%suint32%sint32%s"):format(rows, rows, rows, rows)
        .. floats:rep(2)
        .. "float32 () [1.0078125]\nfloat32 (0,) []\n",
      oracle.run(
        folder,
        "for i in range(1, 9): x = np.load(f'{i}.npy'); print(x.dtype, x.shape, x.ravel().tolist())"
      )
    )
  end)

  it("leaves the old file whole when it fails", function()
    local folder <close> = support.folder()
    local path = folder.path .. "/x.npy"
    tanto.ones({ 3 }):save(path)
    local script = folder:write("save.lua", "require('tanto').zeros({ 1 << 20 }):save(...)")
    local limited = 'ulimit -f 64; exec "$@"'
    local output, status = support.run { "sh", "-c", limited, "sh", support.program, script, path }
    assert.equal(1, status)
    assert.matches("x.npy: File too large", output, 1, true)
    assert.same({ 1, 1, 1 }, tanto.load(path):totable())
  end)
end)
