-- Runs calls on tiles that are already in DST, and reads the slots back.
local compute = require "spec.support.compute"

local slots = {}

local LLK = [[
init_sfpu(A, OUT) copy_tile_init(A) tile_regs_acquire()
for i = 0, %d - 1 do copy_tile(A, i, i) end
%s
tile_regs_commit() tile_regs_wait()
for i = 0, %d - 1 do pack_tile(i, OUT) end
tile_regs_release()]]

local METAL = [[
constexpr uint32_t bits(float x) { return __builtin_bit_cast(uint32_t, x); }
void kernel_main() {
  init_sfpu(0, 16);
  cb_wait_front(0, %d), cb_reserve_back(16, %d), tile_regs_acquire();
  for (uint32_t i = 0; i < %d; i++) copy_tile(0, i, i);
  %s;
  tile_regs_commit(), tile_regs_wait(), pack_tile_block(0, 16, %d), tile_regs_release();
  cb_push_back(16, %d);
}]]

-- `case` has `llk` or `metal` calls, and `value(row, column, slot)` for the first `inputs` slots.
-- It may have their `format`, the `count` of slots to read and the format `out` to read them in, and
-- `narrow` for a 16-bit DST. Returns at(row, column, slot), all from 0.
function slots.run(case)
  local format, inputs = case.format or "float32", case.inputs or 1
  local out, count = case.out or format, case.count or inputs
  local bytes = compute.run {
    format = format,
    formats = { O = out },
    fp32_dst = not case.narrow,
    full_sync = true,
    a = compute.tiles(format, case.value, inputs),
    count = count,
    llk = case.llk and LLK:format(inputs, case.llk, count),
    metal = case.metal and METAL:format(inputs, count, inputs, case.metal, count, count),
  }
  return function(row, column, slot)
    return compute.element(bytes, out, (slot or 0) * 1024 + compute.offset(row, column))
  end
end

return slots
