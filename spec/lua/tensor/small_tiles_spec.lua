-- Tensors in tiles that are smaller than 32x32. NumPy is the judge of their layout.
local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

describe("a tensor in small tiles", function()
  local device = tanto.default_device()
  local TILES = {}
  for height = 0, 5 do
    table.insert(TILES, { 1 << height, 16 })
    table.insert(TILES, { 1 << height, 32 })
  end

  it("lies tile by tile and face by face, padded with zeros", function()
    local folder <close> = support.folder()
    local x = tanto.rand({ 2, 37, 50 }, { dtype = "uint16", seed = 1 })
    x:save(folder.path .. "/x.npy")
    for _, tile in ipairs(TILES) do
      local placed = x:to(device, { tile = tile })
      assert(placed:equal(x))
      folder:write(table.concat(tile, "x"), placed:raw_bytes())
    end
    oracle.run(
      folder,
      [[
for h in (1, 2, 4, 8, 16, 32):
    for w in (16, 32):
        x, face = np.pad(np.load("x.npy"), [(0, 0), (0, -37 % h), (0, -50 % w)]), min(h, 16)
        faces = x.reshape(-1, h // face, face, x.shape[-1] // w, w // 16, 16)
        assert faces.transpose(0, 3, 1, 4, 2, 5).tobytes() == open(f"{h}x{w}", "rb").read(), (h, w)]]
    )
  end)

  it("pads a block format's exponents to 16 bytes", function()
    local x = tanto.tensor({ { 1, -1 }, { 4, 2 } }, { dtype = "bfloat8_b" })
    local function padded(bytes)
      return bytes .. ("\0"):rep(16 - #bytes)
    end
    local placed = x:to(device, { tile = { 2, 16 } })
    assert.equal(padded "\127\129" .. padded "\x40\xC0" .. padded "\x40\x20", placed:raw_bytes())
    assert.equal(48, placed:global():page_bytes())
  end)

  it("keeps its values in every format, sharded or not", function()
    for _, dtype in ipairs { "bfloat4_b", "bfloat8_b", "float16", "int8", "float32" } do
      local x = tanto.rand({ 3, 21, 70 }, { dtype = dtype, seed = 2 })
      for i, tile in ipairs(TILES) do
        local strategy = ({ "height", "width", "block" })[i % 4]
        local shard = strategy and { strategy = strategy, grid = "3x2" }
        local placed <close> = x:to(device, { tile = tile, shard = shard })
        assert(placed:equal(x))
        assert(tanto.from_global(placed:global(), x:shape(), { layout = "tile" }):equal(x))
      end
    end
  end)

  it("hands its tile on", function()
    local x = tanto.rand({ 16, 64 }):to(device, { tile = { 8, 32 } })
    assert.matches("8x32 tile in dram", tostring(x))
    for _, made in ipairs { x, tanto.empty_like(x), x:reshape { 32, 32 } } do
      assert.same({ 8, 32 }, made:placement().tile)
    end
    assert.is_nil(tanto.empty_like(x, { tile = { 32, 32 } }):placement().tile)
    assert.is_nil(tanto.empty_like(x, { layout = "row_major" }):placement().tile)
  end)

  it("is compared in its own tiles", function()
    local x = tanto.zeros { 16, 64 }
    local shard = { strategy = "height", grid = "2x1" }
    local placed = x:to(device, { tile = { 8, 16 }, shard = shard })
    x:set(9, 17, 1)
    assert.same({ 5 }, placed:diff(x).tiles)
    assert.same({ x = 1, y = 0 }, placed:diff(x).cores[5])
  end)

  it("is refused where it cannot be", function()
    local x = tanto.zeros { 32, 32 }
    for text, place in pairs {
      ["cannot be 3x32"] = { tile = { 3, 32 } },
      ["cannot be 16x8"] = { tile = { 16, 8 } },
      ["{ height, width }"] = { tile = 16 },
      ["its layout is row_major"] = { tile = { 16, 16 }, layout = "row_major" },
      ["not whole tiles"] = {
        tile = { 16, 32 },
        shard = { strategy = "height", grid = "4x1", shape = { 8, 32 } },
      },
    } do
      fails("bad_argument", function()
        x:to(device, place)
      end, text)
    end
    fails("bad_argument", function()
      tanto.ops.exp(x, { out = x:to(device, { tile = { 16, 32 } }) })
    end, "out is 32x32 bfloat16 in tile layout of 16x32")
  end)
end)
