-- The files here are put together by the format's specification.
local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

local function entry(name, dtype, shape, first, stop)
  local text = '"%s": {"dtype": "%s", "shape": [%s], "data_offsets": [%s, %s]}'
  return text:format(name, dtype, shape, first, stop)
end

local function file_of(entries, data)
  return string.pack("<s8", "{" .. table.concat(entries, ", ") .. "}   ") .. (data or "")
end

local function every_pattern(format, count)
  local parts = {}
  for bits = 0, count - 1 do
    parts[bits + 1] = string.pack(format, bits)
  end
  return table.concat(parts)
end

describe("a .safetensors file", function()
  local folder, path
  local function load(bytes, options)
    assert(io.open(path, "wb")):write(bytes):close()
    return tanto.load(path, options)
  end

  setup(function()
    folder = support.folder()
    path = folder.path .. "/x.safetensors"
  end)

  teardown(function()
    local _ <close> = folder
  end)

  it("loads each dtype as the nearest", function()
    for code, case in pairs {
      BOOL = { "B", "uint8", 1, 0 },
      U8 = { "B", "uint8", 255, 1 },
      U16 = { "I2", "uint16", 65535, 1 },
      U32 = { "I4", "uint32", 0xFFFFFFFF, 1 },
      U64 = { "I8", "int32", 0x7FFFFFFF, 1 },
      I8 = { "b", "int8", -128, 1 },
      I16 = { "i2", "int32", -32768, 1 },
      I32 = { "i4", "int32", -0x80000000, 1 },
      I64 = { "i8", "int32", -0x80000000, 1 },
      F32 = { "f", "float32", -0.375, math.huge },
      F64 = { "d", "float32", -0.375, 2 ^ 100 },
    } do
      local data = string.pack("<" .. case[1]:rep(2), case[3], case[4])
      local x = load(file_of({ entry("x", code, "2, 1", 0, #data) }, data)).x
      assert.same({ case[2], { { case[3] }, { case[4] } } }, { x:dtype(), x:totable() })
    end
  end)

  it("keeps every bit of bfloat16 and float16, both ways", function()
    local bits = every_pattern("<I2", 1 << 16)
    for code, dtype in pairs { BF16 = "bfloat16", F16 = "float16" } do
      local x = load(file_of({ entry("x", code, 1 << 16, 0, #bits) }, bits)).x
      assert.is_true(x:dtype() == dtype and x:to_bytes() == bits)
      tanto.save(path, { x = x:to(tanto.default_device(), { layout = "tile" }) })
      local whole = support.read(path)
      local header, data = string.unpack("<s8", whole)
      assert.is_true(header:find(('"%s"'):format(code)) and whole:sub(data) == bits)
    end
  end)

  it("widens every 8-bit float to bfloat16, exactly", function()
    local function float8(bits, fraction_bits, bias)
      local exponent, fraction = (bits & 127) >> fraction_bits, bits % (1 << fraction_bits)
      local significand = fraction / (1 << fraction_bits) + math.min(exponent, 1)
      return (bits < 128 and 1 or -1) * significand * 2.0 ^ (math.max(exponent, 1) - bias)
    end
    local nan, inf = "nan", math.huge
    -- stylua: ignore
    for code, case in pairs {
      F8_E4M3 = { 3, 7, { [0x7E] = 448, [0x7F] = nan, [0xFF] = nan } },
      F8_E5M2 = { 2, 15, { [0x7B] = 57344, [0x7C] = inf, [0x7D] = nan, [0x7E] = nan, [0x7F] = nan,
                           [0xFC] = -inf, [0xFD] = nan, [0xFE] = nan, [0xFF] = nan } },
      F8_E4M3FNUZ = { 3, 8, { [0x7F] = 240, [0x80] = nan } },
      F8_E5M2FNUZ = { 2, 16, { [0x7F] = 57344, [0x80] = nan } },
      F8_E8M0 = { nil, 127, { [0xFF] = nan } },
    } do
      local x = load(file_of({ entry("x", code, 256, 0, 256) }, every_pattern("B", 256))).x
      assert.equal("bfloat16", x:dtype())
      for i, value in ipairs(x:totable()) do
        local bits = i - 1
        local plain = case[1] and float8(bits, case[1], case[2]) or 2.0 ^ (bits - case[2])
        assert.equal(case[3][bits] or plain, value ~= value and nan or value, code .. " " .. bits)
      end
    end
  end)

  local checkpoint = file_of({
    entry("bn.weight", "F32", 2, 10, 18),
    '"__metadata__": {"format": "pt", "note": "{[\\"\\\\"}',
    entry("none", "F16", "3, 0", 8, 8),
    entry("bn.num_batches_tracked", "I64", "", 0, 8),
    entry("\\u00e9\\ud83d\\ude00", "U8", 2, 8, 10),
  }, string.pack("<i8BBff", 374981, 1, 2, 0.5, 1 + 2 ^ -10))

  it("loads a checkpoint, with scalars, empty tensors and entries in any order", function()
    local results = { load(checkpoint) }
    assert.equal(1, #results)
    local weights = results[1]
    assert.equal(374981, weights["bn.num_batches_tracked"]:get())
    assert.same({ 0.5, 1 + 2 ^ -10 }, weights["bn.weight"]:totable())
    assert.same({ 1, 2 }, weights["é😀"]:totable())
    assert.same({ 3, 0 }, weights.none:shape())
    assert.is_nil(weights.__metadata__)
    local _, metadata = load(checkpoint, { metadata = true })
    assert.same({ format = "pt", note = '{["\\' }, metadata)
    assert.same({ {}, {} }, { load(file_of { '"__metadata__": null' }, { metadata = true }) })
  end)

  it("converts a checkpoint's floats, and leaves its counters", function()
    local weights = load(checkpoint, { dtype = "bfloat16" })
    assert.is_true(weights["bn.weight"]:equal(tanto.tensor { 0.5, 1 }))
    assert.equal(374981, weights["bn.num_batches_tracked"]:get())
  end)

  it("is refused if it is cut anywhere", function()
    for length = 0, #checkpoint - 1 do
      fails("io", function()
        load(checkpoint:sub(1, length))
      end, "truncated")
    end
  end)

  local a = entry("a", "U8", 2, 0, 2)
  for cause, bytes in pairs {
    ["tensor 'b': it overlaps 'a'"] = file_of({ a, entry("b", "U8", 2, 1, 3) }, "123"),
    ["tensor 'b': a gap of 1 bytes"] = file_of({ a, entry("b", "U8", 1, 3, 4) }, "1234"),
    ["more follows the 2 bytes"] = file_of({ a }, "123"),
    ["duplicate object key"] = file_of({ a, a }, "12"),
    ["take 8 bytes, but its data_offsets span 2"] = file_of({ entry("a", "F32", 2, 0, 2) }, "12"),
    ["its data takes 16000000000 bytes"] = file_of { entry("a", "F32", 4000000000, 0, 16000000000) },
    ["a tensor can have"] = file_of { entry("a", "U8", "4294967295, 4294967295", 0, 1) },
    ["a dimension must be"] = file_of { entry("a", "U8", -1, 0, 0) },
    ["not a start and an end"] = file_of { entry("a", "U8", 0, 1, 0) },
    ["'a': its data_offsets"] = file_of { '"a": 1' },
    ["too big integer"] = file_of { entry("a", "U8", 1, 0, "18446744073709551615") },
    ["complex numbers ('C64')"] = file_of({ entry("a", "C64", 1, 0, 8) }, "12345678"),
    ["4-bit floats"] = file_of({ entry("a", "F4", 2, 0, 1) }, "1"),
    ["an unknown type ('f32')"] = file_of({ entry("a", "f32", 1, 0, 4) }, "1234"),
    ["int32 cannot hold its value 1099511627776"] = file_of(
      { entry("a", "I64", "", 0, 8) },
      string.pack("<i8", 1 << 40)
    ),
    ["it may only have strings"] = file_of { '"__metadata__": {"epoch": 3}' },
    ["its JSON is damaged at byte 7"] = file_of { '"a": ,' },
    ["unable to decode byte 0xe9"] = file_of { entry("caf\xE9", "U8", 0, 0, 0) },
    ["nests more than 32 deep"] = file_of { '"a": ' .. ("["):rep(100000) },
    ["it is a list"] = string.pack("<s8", "[1]"),
    ["the format allows 100000000 bytes"] = string.pack("<i8", 100000001) .. "{}",
    ["its header takes 100000000 bytes, and it has 2"] = string.pack("<i8", 100000000) .. "{}",
  } do
    it("is refused with: " .. cause, function()
      fails("io", function()
        load(bytes)
      end, cause, path)
    end)
  end

  it("is written by the specification, with each tensor aligned", function()
    local tensors = { ['</"é"\\\n'] = tanto.tensor(1.5), [""] = tanto.zeros { 0, 3 } }
    for _, dtype in ipairs { "int8", "float16", "bfloat8_b", table.unpack(support.plain_formats) } do
      tensors[dtype] = tanto.tensor({ { 1, 2, 100 } }, { dtype = dtype })
    end
    tanto.save(path, tensors, { metadata = { format = "pt", ['"'] = "\0\\" } })
    oracle.run(
      folder,
      [[
import json, struct
whole = open("x.safetensors", "rb").read()
length, = struct.unpack_from("<Q", whole)
assert length % 8 == 0 and whole[8:9] == b"{"
header, data, found, end = json.loads(whole[8:8 + length]), whole[8 + length:], {}, 0
assert header.pop("__metadata__") == {"format": "pt", '"': "\0\\"}
for name, entry in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
    code, (first, stop) = entry["dtype"], entry["data_offsets"]
    dtype = np.dtype("<u2" if code == "BF16" else f"<{code[0].lower()}{int(code[1:]) // 8}")
    assert first == end and first % dtype.itemsize == 0
    x, end = np.frombuffer(data[first:stop], dtype).reshape(entry["shape"]), stop
    found[name] = code, (np.array(x.astype("u4") << 16, "u4").view("f4") if code == "BF16" else x).tolist()
assert end == len(data)
assert found.pop('</"é"\\\n') == ("BF16", 1.5) and found.pop("") == ("BF16", [])
codes = dict(int8="I8", int32="I32", uint8="U8", uint16="U16", uint32="U32", float16="F16",
             bfloat16="BF16", float32="F32", bfloat8_b="F32")
assert found == {name: (code, [ [1, 2, 100] ]) for name, code in codes.items()}, found
]]
    )
  end)
end)
