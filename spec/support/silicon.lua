-- Runs math kernels under silicon numerics, on tiles that are given as bits.
local compute = require "spec.support.compute"
local support = require "spec.support"

local silicon = {}

function silicon.with(action)
  return support.with_settings({ numerics = "silicon" }, { numerics = "ieee" }, action)
end

-- As compute.run. The buffers that a case does not use take the format of its first, since even
-- they decide what DST holds.
function silicon.run(case)
  local formats = case.formats or {}
  formats.B, formats.M = formats.B or formats.A, formats.A
  return silicon.with(function()
    return (compute.run(case))
  end)
end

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
function silicon.tiles(description)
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
function silicon.hash(bytes)
  local hash = 2166136261
  for byte in bytes:gmatch "." do
    hash = (hash ~ byte:byte()) * 16777619 % (1 << 32)
  end
  return ("%08x"):format(hash)
end

return silicon
