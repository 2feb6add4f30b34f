-- Runs one math kernel on one core, between a reader and a writer that only move whole buffers.
local support = require "spec.support"
local tanto = require "tanto"

local compute = {}

-- An int8 is given as its byte, since Metal and Tanto read that differently.
local CODES = { uint8 = "B", int8 = "B", uint16 = "I2", uint32 = "I4", int32 = "i4", float32 = "f" }
compute.tile_bytes = {
  uint8 = 1024,
  int8 = 1024,
  uint16 = 2048,
  uint32 = 4096,
  int32 = 4096,
  float32 = 4096,
  bfloat16 = 2048,
  float16 = 2048,
  bfloat8_b = 1088,
  bfloat4_b = 576,
}

-- Rounds to 8 significant bits, ties to even, by way of the spacing of doubles.
function compute.bfloat16(x)
  if x == 0 or x ~= x or math.abs(x) == math.huge then
    return x
  end
  local shifter = 1.5 * 2.0 ^ (math.floor(math.log(math.abs(x), 2)) + 45)
  return (x + shifter) - shifter
end

local function encode(format, value)
  if format == "bfloat16" then
    return string.pack("<f", compute.bfloat16(value)):sub(3)
  end
  return string.pack("<" .. CODES[format], value)
end

-- The element at a position from 0.
function compute.element(bytes, format, position)
  local size = compute.tile_bytes[format] // 1024
  local text = bytes:sub(position * size + 1, (position + 1) * size)
  return (string.unpack("<" .. (CODES[format] or "f"), CODES[format] and text or "\0\0" .. text))
end

-- The position of a row and a column in a tile, whose faces lie one after another.
function compute.offset(row, column)
  return row // 16 * 512 + column // 16 * 256 + row % 16 * 16 + column % 16
end

-- Tiles whose elements are `value(row, column, tile)`, all from 0.
function compute.tiles(format, value, count)
  local parts = {}
  for tile = 0, (count or 1) - 1 do
    for i = 0, 1023 do
      local row, column = i // 32, i % 32
      parts[tile * 1024 + compute.offset(row, column) + 1] =
        encode(format, value(row, column, tile))
    end
  end
  return table.concat(parts)
end

-- The same elements, with the tiles side by side in 32 rows.
function compute.rows(format, value, count)
  local parts = {}
  for i = 0, count * 1024 - 1 do
    local row, column = i // (count * 32), i % (count * 32)
    parts[i + 1] = encode(format, value(row, column % 32, column // 32))
  end
  return table.concat(parts)
end

-- Two inputs for `tiles`: whole numbers so small that their sums and products are exact in bfloat16.
function compute.first(row, column, tile)
  return (row * 7 + column * 3 + tile * 5) % 13 - 6
end
function compute.second(row, column, tile)
  return (row * 5 + column * 11 + tile) % 7 - 2
end

-- The sum of `term(i)`, for i from 0 to count - 1.
function compute.sum(count, term)
  local total = 0
  for i = 0, count - 1 do
    total = total + term(i)
  end
  return total
end

-- So many random bytes, which only the seed decides.
function compute.noise(bytes, seed)
  local parts = {}
  for i = 1, bytes // 4 do
    seed = seed * 6364136223846793005 + 1442695040888963407
    parts[i] = string.pack("<I4", seed >> 32)
  end
  return table.concat(parts)
end

-- Fails at the first element that differs. Zeroes of either sign are equal, and so are NaNs.
function compute.same(format, wanted, got)
  assert(#wanted == #got, ("expected %d bytes, but got %d"):format(#wanted, #got))
  for i = 0, wanted == got and -1 or #got * 1024 // compute.tile_bytes[format] - 1 do
    local a, b = compute.element(wanted, format, i), compute.element(got, format, i)
    assert(a == b or a ~= a and b ~= b, ("element %d is %s, not %s"):format(i, b, a))
  end
end

local READER = [[
void kernel(global<A> ga, global<B> gb, pipe<A> a, pipe<B> b, uint32 na, uint32 nb) {
  a.reserve_back(); b.reserve_back();
  a.read(0, ga, 0, na * 1024); b.read(0, gb, 0, nb * 1024);
  read_barrier();
  a.push_back(); b.push_back();
}]]
local WRITER = [[
void kernel(global<O> g, pipe<O> out, uint32 n) {
  out.wait_front(); out.write(0, g, 0, n * 1024); write_barrier(); out.pop_front();
}]]
-- In both wrappers the body's first line is the kernel's first.
local TANTO = "void kernel(pipe<A> a, pipe<B> b, pipe<O> out, pipe<M> mid) {"
  .. " a.wait_front(); b.wait_front(); out.reserve_back(); { %s\n} out.push_back(); }"
local LLK = "return function(k) local _ENV, A, B, OUT, MID = k.llk, 0, 1, 16, 24; %s %s\n%s end"

-- The end of an `llk` body that holds DST: it packs the first `count` slots, and releases DST.
function compute.packs(count)
  local text =
    " tile_regs_commit() tile_regs_wait() pack_tile_block(0, OUT, %d) tile_regs_release() "
  return text:format(count)
end

local function add_math(rig, case, defines, pipes, counts)
  local options = { fp32_dst = case.fp32_dst, full_sync = case.full_sync, stateful = case.stateful }
  options.fidelity, options.approx = case.fidelity, case.approx
  options.pack_precise, options.ieee = case.pack_precise, case.ieee
  options.unpack_to_dest = case.unpack_to_dest and { pipes[1], pipes[2] } or nil
  local format, path = "lua", "math.lua"
  if case.tanto then
    format, path, options.source = "tanto", "math.cpp", TANTO:format(case.tanto)
  elseif case.metal then
    format, path, options.source = "metal", "math.cpp", case.metal
  else
    local start = "cb_wait_front(A, %d) cb_wait_front(B, %d) cb_reserve_back(OUT, %d)"
    local finish = ("cb_push_back(OUT, %d)"):format(counts[3])
    options.source = case.bare and LLK:format("", case.llk, "")
      or LLK:format(start:format(table.unpack(counts)), case.llk, finish)
  end
  defines = case.tanto and defines or nil
  local kernel = tanto.Kernel(rig.program, rig.grid, "math", format, path, nil, defines, options)
  kernel:set_args(rig.grid, case.tanto and pipes or case.args or {})
end

-- `case` has the kernel: a `tanto` body, an `llk` body in Lua (`bare`: with no buffer calls added),
-- or whole `metal` text with its runtime `args`. It may have the bytes `a` and `b`, the `count` of
-- result tiles, `format`, `formats` for A, B, O and M, and the kernel's options.
-- Returns the result's bytes, and the report.
function compute.run(case)
  local rig, defines, counts, pipes, globals = support.rig(), {}, {}, {}, {}
  for i, name in ipairs { "A", "B", "O", "M" } do
    local format = (case.formats or {})[name] or case.format or "bfloat16"
    local size = compute.tile_bytes[format]
    local bytes = ({ case.a, case.b })[i]
    defines[name] = format
    counts[i] = bytes and #bytes // size or name == "O" and case.count or 1
    local kind = ({ "input", "input", "output", "intermed" })[i]
    local options = { index = ({ 0, 1, 16, 24 })[i] }
    pipes[i] = tanto.Pipe(rig.program, rig.grid, kind, format, counts[i], counts[i], options)
    globals[i] = rig.global(format, counts[i] * 1024, bytes or ("\0"):rep(counts[i] * size))
  end
  local inputs = { globals[1], globals[2], pipes[1], pipes[2], counts[1], counts[2] }
  rig.kernel("reader", READER, inputs, nil, defines)
  rig.kernel("writer", WRITER, { globals[3], pipes[3], counts[3] }, nil, defines)
  add_math(rig, case, defines, pipes, counts)
  local report = rig.run()
  return rig.queue:enqueue_read(globals[3]):sub(1, counts[3] * compute.tile_bytes[defines.O]),
    report
end

-- Runs it under `pedantic`, and gives the warnings, then the result.
function compute.warnings(case)
  local result, report = support.with_settings(
    { check = "pedantic" },
    { check = "basic" },
    function()
      return compute.run(case)
    end
  )
  return report.warnings, result
end

-- The result of a kernel that must be clean under `pedantic`.
function compute.clean(case)
  local warnings, result = compute.warnings(case)
  assert(#warnings == 0, warnings[1] and warnings[1].message)
  return result
end

return compute
