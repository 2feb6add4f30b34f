-- Runs SFPU calls on lists of numbers, through k.llk or in C++.
local compute = require "spec.support.compute"

local sfpu = {}

function sfpu.bits(x)
  return (string.unpack("<I4", string.pack("<f", x)))
end

function sfpu.float(bits)
  return (string.unpack("<f", string.pack("<I4", bits & 0xFFFFFFFF)))
end

sfpu.NAN, sfpu.MINUS_NAN = sfpu.float(0x7FC00000), sfpu.float(0xFFC00000)

-- `count` float32 numbers from `low` to `high`.
function sfpu.range(low, high, count)
  local list = {}
  for i = 1, count or 256 do
    list[i] = sfpu.float(sfpu.bits(low + (high - low) * (i - 1) / ((count or 256) - 1)))
  end
  return list
end

local function tile_of(list, format)
  local parts = {}
  for i, x in ipairs(list) do
    parts[i] = string.pack("<f", x):sub(format == "bfloat16" and 3 or 1)
  end
  return table.concat(parts):rep(1024 // #list + 1):sub(1, compute.tile_bytes[format])
end

local function list_of(bytes, format, tile, count)
  local list = {}
  for i = 1, count do
    list[i] = compute.element(bytes, format, tile * 1024 + i - 1)
  end
  return list
end

local function case_of(xs, options)
  local case = { format = "float32" }
  for key, value in pairs(options or {}) do
    case[key] = value
  end
  case.fp32_dst = case.format == "float32"
  case.unpack_to_dest = case.fp32_dst
  case.a, case.b = tile_of(xs, case.format), tile_of(case.ys or xs, case.format)
  return case
end

-- What `calls` leave in slot 0, which starts with `xs`, and the report. Slot 1 starts with the option
-- `ys`. The option `format` is float32 or bfloat16, of which DST has the width.
function sfpu.run(calls, xs, options)
  local case = case_of(xs, options)
  case.llk = "init_sfpu(A, OUT) acquire_dst() copy_tile(A, 0, 0) copy_tile(B, 0, 1)\n"
    .. calls
    .. "\npack_tile(0, OUT) release_dst()"
  local bytes, report = compute.run(case)
  return list_of(bytes, case.format, 0, #xs), report
end

-- The same for each of several pieces of C++, in one kernel.
function sfpu.run_metal(pieces, xs, options)
  local case, sections = case_of(xs, options), {}
  for i, piece in ipairs(pieces) do
    sections[i] = ("begin(); %s; end();"):format(piece)
  end
  case.count = #pieces
  case.metal = ([[
    constexpr uint32_t bits(float x) { return __builtin_bit_cast(uint32_t, x); }
    void begin() { acquire_dst(), copy_tile(0, 0, 0), copy_tile(1, 0, 1); }
    void end() { pack_tile(0, 16), release_dst(); }
    void kernel_main() {
      init_sfpu(0, 16), cb_wait_front(0, 1), cb_wait_front(1, 1), cb_reserve_back(16, %d);
      %s
      cb_push_back(16, %d);
    }]]):format(#pieces, table.concat(sections, "\n"), #pieces)
  local results, bytes, report = {}, compute.run(case)
  for i = 1, #pieces do
    results[i] = list_of(bytes, case.format, i - 1, #xs)
  end
  return results, report
end

-- Fails unless each of `got` is `formula(x, i)`, give or take `tolerance` times 1 + its size.
function sfpu.expect(name, xs, got, formula, tolerance)
  for i, x in ipairs(xs) do
    local wanted = formula(x, i)
    local is_right = got[i] == wanted
      or got[i] ~= got[i] and wanted ~= wanted
      or math.abs(got[i] - wanted) < (tolerance or 1e-6) * (1 + math.abs(wanted))
    assert(is_right, ("%s of %.9g is %.9g, not %.9g"):format(name, x, got[i], wanted))
  end
end

return sfpu
