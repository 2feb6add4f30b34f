local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

local function summary(tensors)
  local lines = {}
  for name, x in pairs(tensors) do
    local values = table.concat(x:reshape({ x:size() }):totable(), " ")
    lines[name] = ("%s %s: %s"):format(x:shape(), x:dtype(), values)
  end
  return lines
end

describe("loading an .npz file", function()
  local folder
  local function load(name, options)
    return tanto.load(folder.path .. "/" .. name .. ".npz", options)
  end

  setup(function()
    folder = support.folder()
    oracle.run(
      folder,
      [[
import io, struct, subprocess, warnings, zipfile
warnings.simplefilter("ignore")
ramp = np.arange(6).reshape(2, 3)
named = {"layer1.0/conv.weight": np.asfortranarray(ramp.astype(">f8")), "größe": np.int64(7),
         "half": np.float16([0.5, -2]), "bytes": np.int8([-128]), "none": np.zeros((0, 2), "u1"),
         "x.npy": np.array([True])}
np.savez("stored", ramp, **named)
np.savez_compressed("compressed", ramp, **named)
np.savez("empty")
class Pipe(io.BytesIO):
    def seek(self, *_): raise OSError
pipe = Pipe()
np.savez_compressed(pipe, ramp, **named)
open("streamed.npz", "wb").write(pipe.getvalue())
assert pipe.getvalue()[6] & 8
limit, zipfile.ZIP64_LIMIT = zipfile.ZIP64_LIMIT, 10
np.savez("zip64", ramp, **named)
zipfile.ZIP64_LIMIT = limit
assert b"PK\6\6" in open("zip64.npz", "rb").read()

def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()
def archive(name, *members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(name + ".npz", "w", method) as file:
        file.comment = b"a comment"
        for member in members: file.writestr(*member)
def patch(name, mark, offset, data):
    whole = bytearray(open(name + ".npz", "rb").read())
    at = whole.index(mark) + offset
    whole[at:at + len(data)] = data
    open(name + ".npz", "wb").write(whole)
one = ("a.npy", npy(np.float32([1, 2])))
archive("rezipped", ("folder/", ""), one, ("__MACOSX/._a.npy", "x"), (".DS_Store", "x"), ("b", one[1]))
archive("pair", one, ("b.npy", one[1]))
archive("miscounted", one, ("b.npy", one[1]))
patch("miscounted", b"PK\5\6", 8, struct.pack("<HH", 1, 1))
archive("twice", one, one)
archive("notes", one, ("notes.txt", "some words, and no array"))
archive("torch", ("archive/data.pkl", "x"), ("archive/data/0", "y"))
archive("bzip2", one, method=zipfile.ZIP_BZIP2)
archive("longer", ("a.npy", one[1] + b"more"))
archive("shorter", ("a.npy", one[1][:-1]))
archive("crc", one)
patch("crc", b"NUMPY", 127, b"\1")
archive("deflate", one, method=zipfile.ZIP_DEFLATED)
patch("deflate", b"a.npy", 5, b"\7")
archive("bomb", one, method=zipfile.ZIP_DEFLATED)
patch("bomb", b"PK\1\2", 24, struct.pack("<I", 4 << 28))
archive("shared", ("a.npy", npy(np.zeros(1000))), ("b.npy", one[1]))
patch("shared", b"a.npyPK\1\2", 5 + 20, struct.pack("<II", 8128, 8128))
np.save("a", ramp)
subprocess.run("zip -q -P secret encrypted.npz a.npy", shell=True, check=True)
subprocess.run("zip -q - a.npy | cat >piped.npz", shell=True, check=True)
np.savez("labels", a=ramp, classes=np.array(["cat"]))
np.savez("large", a=np.array([1, 1 << 40]))
np.savez_compressed("long", a=np.arange(100001) / 4, b=np.arange(300000, dtype="u4"))
]]
    )
  end)

  teardown(function()
    local _ <close> = folder
  end)

  for _, name in ipairs { "stored", "compressed", "streamed", "zip64" } do
    it("gives the arrays that NumPy saved: " .. name, function()
      assert.same({
        arr_0 = "2x3 int32: 0 1 2 3 4 5",
        ["layer1.0/conv.weight"] = "2x3 float32: 0.0 1.0 2.0 3.0 4.0 5.0",
        ["größe"] = "scalar int32: 7",
        half = "2 float32: 0.5 -2.0",
        bytes = "1 int32: -128",
        none = "0x2 uint8: ",
        ["x.npy"] = "1 uint8: 1",
      }, summary(load(name)))
    end)
  end

  it("reads arrays that are longer than its buffers", function()
    local long = load "long"
    assert.is_true(long.a:equal(tanto.arange(0, 25000.1, 0.25, { dtype = "float32" })))
    assert.is_true(long.b:equal(tanto.arange(300000, { dtype = "uint32" })))
  end)

  it("reads an empty archive, and those that were zipped by hand", function()
    assert.same({}, load "empty")
    local both = { a = "2 float32: 1.0 2.0", b = "2 float32: 1.0 2.0" }
    assert.same(both, summary(load "rezipped"))
    assert.same({ a = "2x3 int32: 0 1 2 3 4 5" }, summary(load "piped"))
  end)

  it("keeps float16 and int8 on request, and converts only the arrays of that kind", function()
    local halves = summary(load("stored", { dtype = "float16" }))
    assert.same({ "2 float16: 0.5 -2.0", "1 int32: -128" }, { halves.half, halves.bytes })
    local bytes = summary(load("stored", { dtype = "int8" }))
    assert.same({ "2 float32: 0.5 -2.0", "1 int8: -128" }, { bytes.half, bytes.bytes })
    assert.same({ 1, 2 ^ 40 }, load("large", { dtype = "float32" }).a:totable())
  end)

  it("can leave out what it cannot load", function()
    for _, name in ipairs { "labels", "notes" } do
      assert.same({ "a" }, require("tanto.util.expect").keys(load(name, { only = { "a" } })))
    end
  end)

  for name, cause in pairs {
    miscounted = "its zip directory is damaged",
    twice = "two members for the name 'a'",
    notes = "tensor 'notes.txt': it is not a .npy file",
    labels = "tensor 'classes': it holds strings",
    large = "tensor 'a': int32 cannot hold its value 1099511627776",
    torch = "it is a PyTorch pickle",
    bzip2 = "compressed with bzip2",
    encrypted = "it is encrypted",
    longer = "4 bytes more than its header says",
    shorter = "its data takes 8 bytes, and it has 7",
    crc = "the CRC is wrong",
    deflate = "its compressed data is damaged",
    bomb = "cannot hold its 1073741824",
    shared = "the members take more bytes than the file has",
  } do
    it("refuses with: " .. cause, function()
      fails("io", function()
        load(name)
      end, cause, name .. ".npz")
    end)
  end

  it("refuses a file cut anywhere, and gives nothing wrong after a change to any byte", function()
    for _, name in ipairs { "pair", "compressed" } do
      local path, right = folder.path .. "/changed.npz", summary(load(name))
      local whole = support.read(folder.path .. "/" .. name .. ".npz")
      local function attempt(bytes)
        os.remove(path) -- ext4 waits for the disk when a file is rewritten
        assert(io.open(path, "wb")):write(bytes):close()
        return pcall(load, "changed")
      end
      for at = 1, #whole, name == "compressed" and 3 or 1 do
        local ok, outcome = attempt(whole:sub(1, at - 1))
        assert(ok and at > #whole - #"a comment" or outcome.message:find "truncated")
        local byte = string.char(whole:byte(at) ~ 1 << at % 8)
        ok, outcome = attempt(whole:sub(1, at - 1) .. byte .. whole:sub(at + 1))
        assert(ok or outcome.code == "io", tostring(outcome))
        assert.same(right, ok and summary(outcome) or right)
      end
    end
  end)
end)

describe("saving an .npz file", function()
  it("writes what NumPy loads, from any dtype and placement and under any name", function()
    local folder <close> = support.folder()
    local tensors = { ['../"é"\\\n'] = tanto.tensor(1.5), [""] = tanto.zeros { 0, 3 } }
    for _, dtype in ipairs { "int8", "float16", "bfloat8_b", table.unpack(support.plain_formats) } do
      local x = tanto.tensor({ { 1, 2, 3 }, { 4, 5, 100 } }, { dtype = dtype })
      tensors[dtype] = x:to(tanto.default_device(), { layout = "tile" })
    end
    tensors.long = tanto.full({ 70001 }, 3)
    tensors.long:set(70001, 5)
    tanto.save(folder.path .. "/a.npz", tensors)
    tanto.save(folder.path .. "/b.NPZ", tensors, { compress = true })
    tanto.save(folder.path .. "/c.npz", {})
    oracle.run(
      folder,
      [[
import zipfile
for path, method in (("a.npz", zipfile.ZIP_STORED), ("b.NPZ", zipfile.ZIP_DEFLATED)):
    assert {member.compress_type for member in zipfile.ZipFile(path).infolist()} == {method}
    found = dict(np.load(path))
    assert found.pop('../"é"\\\n').tolist() == 1.5 and found.pop("").shape == (0, 3)
    assert found.pop("long").tolist() == [3] * 70000 + [5] and len(found) == 9
    for name, x in found.items():
        assert x.dtype == ("float32" if name[0] == "b" else name), name
        assert x.tolist() == [ [1, 2, 3], [4, 5, 100] ]
assert list(np.load("c.npz")) == []
assert {member.date_time[0] for member in zipfile.ZipFile("a.npz").infolist()} == {1980}
]]
    )
    assert.equal(0, select(2, support.run { "unzip", "-tq", folder.path .. "/b.NPZ" }))
    assert.same({}, tanto.load(folder.path .. "/c.npz"))
  end)

  it("refuses a name that a zip archive cannot hold", function()
    fails("bad_argument", function()
      tanto.save("/nowhere/x.npz", { [("x"):rep(65532)] = tanto.ones { 1 } })
    end, "65531 bytes")
  end)
end)
