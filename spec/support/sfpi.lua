-- Many cases of SFPU code in one Metal kernel, since compiling is what takes the time.
local sfpu = require "spec.support.sfpu"
local support = require "spec.support"
local tanto = require "tanto"

local sfpi = {}

local BYTES =
  { uint32 = 4, int32 = 4, float32 = 4, bfloat16 = 2, float16 = 2, uint16 = 2, int8 = 1 }

-- An integer stands for its own bits. A float is truncated, and as a float16 must be normal.
local function encode(format, x)
  local bits = math.type(x) == "integer" and x or sfpu.bits(x)
  if math.type(x) == "float" and format == "float16" then
    bits = bits >> 16 & 0x8000 | (x == 0 and 0 or (bits >> 13 & 0x3FFFF) - (112 << 10))
  elseif math.type(x) == "float" and format == "bfloat16" then
    bits = bits >> 16
  end
  return bits & (1 << 8 * BYTES[format]) - 1
end

local READER = [[
void kernel(global<T> x, pipe<T> in, uint32 rounds, uint32 filled) {
  for (uint32 i = 0; i < rounds; i++) {
    in.reserve_back(); in.read(0, x, 0, filled); read_barrier(); in.push_back();
  }
}]]
local WRITER = [[
void kernel(global<T> y, pipe<T> out, uint32 rounds, uint32 core) {
  for (uint32 i = 0; i < rounds; i++) {
    out.wait_front(); out.write(0, y, (core * rounds + i) * 3072, 3072);
    write_barrier(); out.pop_front();
  }
}]]
local MATH = [=[
#define UNARY _llk_math_eltwise_unary_sfpu_params_<false>
#define EACH_VECTOR for (int vector = 0; vector < 8; vector++, dst_reg++)
%s
void kernel_main() {
  [[maybe_unused]] uint32_t which = get_arg_val<uint32_t>(0), rounds = get_arg_val<uint32_t>(1),
    core = get_arg_val<uint32_t>(2), arg = get_arg_val<uint32_t>(3);
  init_sfpu(0, 16);
  for (uint32_t round = 0; round < rounds; round++) {
    cb_wait_front(0, 3), cb_reserve_back(16, 3), tile_regs_acquire();
    for (uint32_t i = 0; i < 3; i++) copy_tile(0, i, i);
    %s
    tile_regs_commit(), tile_regs_wait(), pack_tile_block(0, 16, 3), tile_regs_release();
    cb_pop_front(0, 3), cb_push_back(16, 3);
  }
}]=]

local Kernel = {}
Kernel.__index = Kernel

-- Each round copies three tiles to slots 0 to 2, runs one case's statements, and packs those slots.
-- `given` may have a `prelude`, `fp32_dst`, and the text `around` the switch.
function sfpi.kernel(given)
  return setmetatable({ given = given, cases = {} }, Kernel)
end

-- Returns the case's number. Add them all before the first run.
function Kernel:add(statements)
  table.insert(self.cases, ("case %d: { %s\n} break;"):format(#self.cases + 1, statements))
  return #self.cases
end

function Kernel:source()
  local switch = "switch (which) {\n" .. table.concat(self.cases, "\n") .. "\n}"
  return MATH:format(self.given.prelude or "", (self.given.around or "%s"):format(switch))
end

-- The line of a case, or else of the prelude, that has this text.
function Kernel:line_of(case, text)
  local source = self:source()
  local at = source:find(text, source:find(self.cases[case], 1, true), true)
  return select(2, source:sub(1, at or source:find(text, 1, true)):gsub("\n", "")) + 1
end

local Result = {}
Result.__index = Result

-- `run` has `value(i, slot)` for the inputs. It may have their `format`, the format `out`, `rounds`,
-- `cores`, the kernel's `arg`, and how many elements the reader has `filled`.
function Kernel:run(case, run)
  local rounds, cores = run.rounds or 1, run.cores or 1
  local format = run.format or self.given.fp32_dst and "float32" or "bfloat16"
  local out, rig, parts = run.out or format, support.rig(cores .. "x1"), {}
  for i = 0, 3071 do
    parts[i + 1] =
      string.pack("<I" .. BYTES[format], encode(format, run.value(i % 1024, i // 1024)))
  end
  local x <close> = rig.global(format, 3072, table.concat(parts))
  local y <close> = rig.global(out, 3072 * rounds * cores)
  local input = tanto.Pipe(rig.program, rig.grid, "input", format, 3, 3, { index = 0 })
  local output = tanto.Pipe(rig.program, rig.grid, "output", out, 3, 3, { index = 16 })
  rig.kernel("reader", READER, { x, input, rounds, run.filled or 3072 }, nil, { T = format })
  local writer = rig.kernel("writer", WRITER, nil, nil, { T = out })
  local kernel = tanto.Kernel(rig.program, rig.grid, "math", "metal", "math.cpp", nil, nil, {
    source = self:source(),
    fp32_dst = self.given.fp32_dst,
    unpack_to_dest = format == "float32" and self.given.fp32_dst and { input } or nil,
  })
  for core = 0, cores - 1 do
    local grid = tanto.Grid(rig.program, core .. ",0")
    writer:set_args(grid, { y, output, rounds, core })
    kernel:set_args(grid, { case, rounds, core, run.arg or 0 })
  end
  local report = rig.run()
  local result = { report = report, bytes = rig.queue:enqueue_read(y), warnings = {} }
  -- A kernel with many cases is too large for a card, so the warning about that is left out.
  for _, warning in ipairs(report.warnings) do
    result.warnings[#result.warnings + 1] = warning.code ~= "l1_overflow" and warning or nil
  end
  result.value, result.format, result.rounds, result.cores = run.value, out, rounds, cores
  return setmetatable(result, Result)
end

-- The bits of an element. All count from 0.
function Result:at(i, slot, round, core)
  local size, frame = BYTES[self.format], (core or 0) * self.rounds + (round or 0)
  return (
    string.unpack("<I" .. size, self.bytes, (frame * 3072 + (slot or 0) * 1024 + i) * size + 1)
  )
end

-- Checks that there is no warning, and that a slot has exactly `formula(x, y, z, i, round, core)`,
-- where x, y and z are element i of the three input tiles.
function Result:check(formula, slot)
  assert(not self.warnings[1], self.warnings[1] and self.warnings[1].message)
  for frame = 0, self.cores * self.rounds - 1 do
    local core, round = frame // self.rounds, frame % self.rounds
    for i = 0, 1023 do
      local x, y, z = self.value(i, 0), self.value(i, 1), self.value(i, 2)
      local wanted, got =
        encode(self.format, formula(x, y, z, i, round, core)), self:at(i, slot, round, core)
      if wanted ~= got then
        local text = "element %d of round %d on core %d is %X, not %X, for %s, %s and %s"
        error(text:format(i, round, core, got, wanted, x, y, z), 2)
      end
    end
  end
  return self
end

-- Eighths from -5 to 5, whose sums and products are exact. Some are equal in two slots.
function sfpi.eighths(i, slot)
  return ((i * (2 * slot + 5) + i // 81 * slot) % 81 - 40) / 8
end

return sfpi
