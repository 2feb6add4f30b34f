-- Silicon numerics against Tenstorrent's simulator. The hashes are of what ttsim v1.10.0 gave for
-- these calls, built from tt-metal 9231910642. No card was used.
local compute = require "spec.support.compute"
local silicon = require "spec.support.silicon"

-- A case's columns are the work, its two inputs as tiles_of takes them, the result's format, DST's
-- bits, the fidelity, the packing, and the hash.
local CASES = [[
copy float32:special:2:1001 - float32 16 hifi4 - dfd6c9f2
copy float32:special:2:1001 - bfloat16 16 hifi4 - 38d62c25
copy float32:special:2:1001 - bfloat4_b 16 hifi4 - bc5f17f5
copy bfloat8_b:special:2:1001 - bfloat16 16 hifi4 - c4960996
copy bfloat4_b:special:2:1001 - float32 32 hifi4 - 3698f92d
copy float32:special:2:1001 - bfloat8_b 32 hifi4 - 1f16f476
copy float32:special:2:1001 - bfloat8_b 32 hifi4 precise 9d389df9
copy bfloat16:special:2:1001 - bfloat4_b 16 hifi4 precise ee44e0f5
copy bfloat16:special:2:1001 - float32 32 hifi4 - f2b8425d
transpose float32:special:2:1001 - bfloat16 16 hifi4 - e84730a1
l1acc bfloat16:special:4:1001 - bfloat16 16 hifi4 - c165592d
l1acc float32:special:4:1001 - float32 32 hifi4 - 410694a7
add bfloat16:modest:2:1001 bfloat16:modest:2:501001 bfloat16 16 hifi4 - 37a47155
add bfloat16:special:2:1001 bfloat16:special:2:501001 bfloat16 16 hifi4 - f4d7c6ba
sub float32:special:2:1001 float32:special:2:501001 float32 32 hifi4 - 87648320
sub bfloat8_b:modest:2:1001 bfloat8_b:modest:2:501001 bfloat16 16 hifi4 - 85b5317b
addacc bfloat16:modest:4:1001 bfloat16:modest:4:501001 float32 32 hifi4 - 9eec33cb
bcastsubcols bfloat16:modest:2:1001 bfloat16:modest:2:501001 bfloat16 16 hifi4 - baa46351
reusemula bfloat16:modest:2:1001 bfloat16:modest:1:501001 bfloat16 16 hifi4 - 392fc1ab
reuseaddb bfloat16:modest:2:1001 bfloat16:modest:1:501001 float32 32 hifi4 - 0a31df5c
mul bfloat16:modest:2:1001 bfloat16:modest:2:501001 bfloat16 16 lofi - 1192529d
mul float32:modest:2:1001 float32:modest:2:501001 float32 32 hifi2 - 62369b0d
mul float32:modest:2:1001 float32:modest:2:501001 float32 32 hifi3 - 63fd6a82
mul bfloat16:tiny:2:1001 bfloat16:tiny:2:501001 bfloat16 16 hifi4 - 994361ad
mul float32:huge:2:1001 float32:huge:2:501001 float32 32 hifi4 - 07ab9ded
mul bfloat16:special:2:1001 bfloat16:special:2:501001 float32 32 hifi4 - fe045a9b
mulacc bfloat16:cancel:4:1001 bfloat16:cancel:4:501001 float32 32 hifi4 - 527e243d
matmul bfloat16:modest:4:1001 bfloat16:modest:4:501001 bfloat16 16 lofi - b43450ca
matmul bfloat16:modest:4:1001 bfloat8_b:modest:4:501001 bfloat16 16 hifi2 - 1f1b4416
matmul float32:modest:4:1001 float32:modest:4:501001 float32 32 hifi3 - 111700a1
matmul bfloat16:modest:4:1001 bfloat4_b:modest:4:501001 float32 32 hifi4 - 026066fc
matmul bfloat16:sparse:4:1001 bfloat16:sparse:4:501001 bfloat16 16 hifi4 - 0e804c00
matmul bfloat16:tiny:4:1001 bfloat16:tiny:4:501001 float32 32 hifi4 - dc3e30f5
matmul bfloat16:huge:4:1001 bfloat16:huge:4:501001 bfloat16 16 hifi4 - b0af418d
matmul float32:modest:4:1001 float32:modest:4:501001 float32 16 hifi4 - 7161d207
matmul bfloat16:cancel:4:1001 bfloat16:one:4:501001 float32 32 hifi4 - c6989605
matmul float32:modest:4:1001 bfloat16:modest:4:501001 float32 32 hifi4 - fba27f62
matmul bfloat16:modest:4:1001 float32:modest:4:501001 float32 32 hifi4 - fba27f62
matmul bfloat16:modest:4:1001 bfloat16:modest:4:501001 bfloat4_b 32 hifi4 - d9d0d44a
matmulT bfloat16:modest:4:1001 bfloat16:modest:4:501001 bfloat16 16 hifi4 - 3307a141
sumrows bfloat16:modest:4:1001 bfloat16:one:1:501001 float32 32 hifi4 - b77fc367
meanrows float32:positive:4:1001 float32:third:1:501001 float32 32 hifi4 - 364de37b
meanrows float32:positive:4:1001 bfloat16:third:1:501001 float32 32 hifi2 - cc109662
weightedrows bfloat16:modest:4:1001 bfloat16:modest:1:501001 bfloat16 16 hifi4 - 43cfda33
maxrows float32:sparse:4:1001 bfloat16:one:1:501001 float32 32 hifi4 - 173e8de9
sumcols bfloat16:modest:4:1001 bfloat16:one:1:501001 bfloat16 16 lofi - 61c45347
meancols float32:positive:4:1001 bfloat16:third:1:501001 float32 32 hifi3 - d651d6ae
weightedcols bfloat16:modest:4:1001 bfloat16:modest:1:501001 float32 32 hifi4 - 6422f2f2
maxcols bfloat16:sparse:4:1001 bfloat16:one:1:501001 bfloat16 16 hifi4 - 749a2148
sumscalar bfloat16:modest:4:1001 bfloat16:one:1:501001 float32 32 hifi4 - b689f6c8
weightedscalar bfloat16:modest:4:1001 bfloat16:modest:1:501001 bfloat16 16 hifi4 - 4c71929b
maxscalar float32:modest:4:1001 bfloat16:one:1:501001 float32 32 hifi4 - 640788a2
]]

-- The inputs. The hashes depend on every bit of them, so this generator must not change.
-- A kind of float has its lowest exponent and the number of its exponents.
local EXPONENTS =
  { modest = { 121, 8 }, positive = { 124, 4 }, tiny = { 56, 16 }, huge = { 182, 10 } }
local WEIGHTS = { one = 0x3F800000, third = 0x3EAAAAAB }
local UNITS = { 0x3F800000, 0xBF800000, 0x34000000, 0xB4000000 }
local ODD = {}
for word in
  ([[00000000 80000000 00010000 807F0000 007FFFFF 00800000 80810000 7F800000
     FF800000 7FC00000 FFC10000 7F800001 7F7FFFFF FF7F0000 3F808000 BF818000]]):gmatch "%x+"
do
  ODD[#ODD + 1] = tonumber(word, 16)
end

local Draws = {}
Draws.__index = Draws

function Draws:below(limit)
  self.state = (1664525 * self.state + 1013904223) % (1 << 32)
  return self.state // (1 << 16) % limit
end

function Draws:among(list)
  return list[self:below(#list) + 1]
end

function Draws:float(exponents)
  local bits = (self:below(1 << 16) << 16 | self:below(1 << 16)) & 0x807FFFFF
  return bits | exponents[1] + self:below(exponents[2]) << 23
end

function Draws:element(kind, place)
  if WEIGHTS[kind] then
    return place % 256 // 16 == 0 and WEIGHTS[kind] or 0
  elseif kind == "cancel" then
    return self:among(UNITS)
  elseif kind == "special" then
    local eighth = self:below(8)
    return eighth <= 2 and self:among(ODD)
      or self:float(eighth <= 4 and { 0, 256 } or EXPONENTS.modest)
  elseif kind == "sparse" then
    return self:below(256) == 0 and self:among(ODD)
      or self:below(2) == 1 and self:float(EXPONENTS.modest)
      or 0
  end
  return self:float(EXPONENTS[kind]) & (kind == "positive" and 0x7FFFFFFF or -1)
end

-- A modest block has exponents near 1, and no sign on a magnitude of 0.
function Draws:block_byte(format, kind, place)
  local byte, bits = self:below(256), format == "bfloat8_b" and 8 or 4
  if kind == "special" then
    return byte
  elseif place < 64 then
    return 124 + byte % 5
  end
  for shift = 0, 7, bits do
    local sign = 1 << shift + bits - 1
    byte = byte & (1 << bits) - 1 << shift == sign and byte ~ sign or byte
  end
  return byte
end

-- Gives the format, the bytes and the count of the tiles that "FORMAT:KIND:COUNT:SEED" stands for.
local function tiles_of(description)
  local format, kind, count, seed = description:match "^(.-):(.-):(.-):(.-)$"
  local draws, parts = setmetatable({ state = tonumber(seed) }, Draws), {}
  local size = ({ float32 = 4, bfloat16 = 2 })[format]
  local each = size and 1024 or compute.tile_bytes[format]
  for i = 0, count * each - 1 do
    parts[i + 1] = size and string.pack("<I4", draws:element(kind, i)):sub(-size)
      or string.char(draws:block_byte(format, kind, i % each))
  end
  return format, table.concat(parts), tonumber(count)
end

-- FNV-1a, in 32 bits.
local function hash_of(bytes)
  local hash = 2166136261
  for byte in bytes:gmatch "." do
    hash = (hash ~ byte:byte()) * 16777619 % (1 << 32)
  end
  return ("%08x"):format(hash)
end

local ACQUIRE, PACK = " tile_regs_acquire() ", " tile_regs_commit() tile_regs_wait() "
local BINARY = "binary_op_init_common(A, B, OUT) "

-- Each kind of work has its init, and a step for tile i. The steps fill a slot each, or with `adds`
-- all add onto slot 0. `tanto` is the same step as a method. Work that has an `after` takes only
-- one step, and then makes those calls.
local WORK = {
  copy = { "compute_kernel_hw_startup(A, A, OUT) copy_tile_init(A)", "copy_tile(A, i, i)" },
  transpose = { "transpose_wh_init(A, OUT)", "transpose_wh_tile(A, i, i)" },
  addacc = { BINARY .. "add_tiles_init(A, B, 1)", "add_tiles(A, B, i, i, 0)", adds = true },
  mulacc = { BINARY .. "mul_tiles_init(A, B)", "mul_tiles(A, B, i, i, 0)", adds = true },
  bcastsubcols = {
    BINARY .. "sub_bcast_cols_init_short(A, B)",
    "sub_tiles_bcast_cols(A, B, i, i, i)",
  },
  matmul = { "mm_init(A, B, OUT)", "matmul_tiles(A, B, i, i, 0)", adds = true },
  matmulT = { "mm_init(A, B, OUT, 1)", "matmul_tiles(A, B, i, i, 0)", adds = true },
}
WORK.mulacc.tanto, WORK.bcastsubcols.tanto = "mul(a, b, i, i, 0)", "sub_bcast_cols(a, b, i, i, i)"
WORK.matmul.tanto, WORK.matmulT.tanto = "matmul(a, b, i, i, 0, 0)", "matmul(a, b, i, i, 0, 1)"
for _, op in ipairs { "add", "sub", "mul" } do
  WORK[op] = { BINARY .. op .. "_tiles_init(A, B)", op .. "_tiles(A, B, i, i, i)" }
  WORK[op].tanto = op .. "(a, b, i, i, i)"
end
for name, kind in pairs { reusemula = "0, 1", reuseaddb = "2, 2" } do
  local after = "binary_dest_reuse_tiles_init(KIND, A) binary_dest_reuse_tiles(KIND, A, 1, 0)"
  WORK[name] = { WORK.mul[1], WORK.mul[2], adds = true, after = after:gsub("KIND", kind) }
end
for dim, lines in ipairs { "rows", "cols", "scalar" } do
  for _, name in ipairs { "sum", "mean", "weighted", "max" } do
    local kind = ("%d, %d, A, B"):format(name == "max" and 2 or 0, dim - 1)
    WORK[name .. lines] = {
      ("compute_kernel_hw_startup(A, B, OUT) reduce_init(%s, OUT)"):format(kind),
      ("reduce_tile(%s, i, 0, 0)"):format(kind),
      adds = true,
      tanto = name ~= "weighted"
        and ("reduce_%s_%s(a, b, i, 0, 0)"):format(name == "max" and "max" or "sum", lines),
    }
  end
end

local ACCUMULATE_IN_L1 = WORK.copy[1]
  .. " for i = 0, 3 do"
  .. (ACQUIRE .. "copy_tile(A, i, 0)" .. PACK)
  .. "pack_tile_at(0, OUT, 0) tile_regs_release() pack_reconfig_l1_acc(1) end"

local function as_llk(work, count, results)
  local steps = ("for i = 0, %d do %s end "):format(work.after and 0 or count - 1, work[2])
  local packs = ("for i = 0, %d do pack_tile(i, OUT) end tile_regs_release()"):format(results - 1)
  return work[1] .. ACQUIRE .. steps .. (work.after or "") .. PACK .. packs
end

local function as_tanto(work, count, results, dst)
  local text = "math<%s> m; for (uint32 i = 0; i < %d; i++) m.%s; "
    .. "for (uint32 i = 0; i < %d; i++) m.pack(i, out);"
  return text:format(dst == "32" and "float" or "bfloat16", count, work.tanto, results)
end

describe("silicon numerics give ttsim's bits for", function()
  for line in CASES:gmatch "[^\n]+" do
    local name, first, second, out, dst, fidelity, packing, hash = line:match(("(%S+) ?"):rep(8))
    it(line:sub(1, -10), function()
      local work, formats = WORK[name], { O = out }
      local case = { formats = formats, fp32_dst = dst == "32", fidelity = fidelity }
      local count
      formats.A, case.a, count = tiles_of(first)
      if second ~= "-" then
        formats.B, case.b = tiles_of(second)
      end
      case.count, case.pack_precise = work and not work.adds and count or 1, packing == "precise"
      case.llk = work and as_llk(work, count, case.count) or ACCUMULATE_IN_L1
      assert.equal(hash, hash_of(silicon.run(case)))

      -- Two kinds of case have no twin in Tanto: those with a float16 DST, and products of float32
      -- with another format, since Metal's mm_init gives the FPU their formats crosswise.
      local is_alike = (formats.A == "float32") == (formats.B == "float32") or name ~= "matmul"
      if work and work.tanto and is_alike and (dst == "32" or out ~= "float32") then
        case.tanto = as_tanto(work, count, case.count, dst)
        assert.equal(hash, hash_of(silicon.run(case)), "in Tanto")
      end
    end)
  end
end)
