#include "sim/api/metal/compute.h"

#include "sim/chip/fault.h"
#include "sim/engine/ieee/convert.h"

static sim_step refuse(sim_kernel *kernel, const char *type, uint32_t value) {
  sim_fail(kernel, TANTO_BAD_ARGUMENT, "%u is not a %s that is simulated", value, type);
  return SIM_FAILED;
}

sim_step sim_metal_eltwise(sim_kernel *kernel, uint32_t type, uint32_t broadcast,
                           sim_operation *operation) {
  static const sim_fpu_op ops[] = {[0] = SIM_MUL, [SIM_METAL_ADD] = SIM_ADD, [3] = SIM_SUB};
  static const sim_part parts[] = {SIM_WHOLE, SIM_FIRST_COLUMN, SIM_FIRST_ROW, SIM_FIRST_ELEMENT};
  if (type >= SIM_COUNT(ops) || type == 1) return refuse(kernel, "EltwiseBinaryType", type);
  if (broadcast >= SIM_COUNT(parts)) return refuse(kernel, "BroadcastType", broadcast);
  *operation = (sim_operation){SIM_ELTWISE, ops[type], parts[broadcast]};
  return SIM_OK;
}

/* An average is a sum: the scaler tile does the dividing. */
sim_step sim_metal_reduction(sim_kernel *kernel, uint32_t pool, uint32_t dim,
                             sim_operation *operation) {
  static const sim_fpu_op ops[] = {SIM_ADD, SIM_ADD, SIM_MAX};
  static const sim_part parts[] = {SIM_FIRST_COLUMN, SIM_FIRST_ROW, SIM_FIRST_ELEMENT};
  if (pool >= SIM_COUNT(ops)) return refuse(kernel, "PoolType", pool);
  if (dim >= SIM_COUNT(parts)) return refuse(kernel, "ReduceDim", dim);
  *operation = (sim_operation){SIM_REDUCE, ops[pool], parts[dim]};
  return SIM_OK;
}

sim_step sim_metal_format(sim_kernel *kernel, uint32_t number, tanto_data_format *format) {
  switch (number) {
  case 0: *format = TANTO_FLOAT32; break;
  case 5: *format = TANTO_BFLOAT16; break;
  case 6: *format = TANTO_BFLOAT8_B; break;
  case 8: *format = TANTO_INT32; break;
  case 9:
  case 12: *format = TANTO_UINT16; break; /* 12 in older releases */
  case 24: *format = TANTO_UINT32; break;
  case 30: *format = TANTO_UINT8; break;
  default: return refuse(kernel, "DataFormat", number);
  }
  return SIM_OK;
}

sim_step sim_metal_take_floats(sim_kernel *kernel, uint32_t slot, sim_tile *copy) {
  sim_slot source;
  SIM_TRY(sim_dst_source(kernel, slot, &source));
  *copy = *source.tile;
  if (!sim_is_integer(source.format)) return SIM_OK;
  return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                  "slot %u holds integers, and this operation takes floats: typecast it first",
                  slot);
}

sim_step sim_metal_note_sfpu(sim_kernel *kernel, uint32_t slot, uint32_t from) {
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE, .engine = {SIM_OP_SFPU, .slot = slot, .from = from});
  kernel->counts.tiles[SIM_UNIT_SFPU]++;
  return SIM_OK;
}

sim_step sim_metal_put(sim_kernel *kernel, uint32_t slot, const sim_tile *tile,
                       tanto_data_format format, uint32_t from) {
  sim_target to;
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  SIM_TRY(sim_metal_note_sfpu(kernel, slot, from));
  *to.tile = *tile;
  sim_dst_wrote(kernel, slot, format, SIM_MODIFIED);
  return SIM_OK;
}

sim_step sim_metal_put_floats(sim_kernel *kernel, uint32_t slot, sim_tile *tile, uint32_t from) {
  sim_target in_place = {tile, kernel->config->fp32_dst};
  sim_compute_of(kernel)->engine->sfpu[SIM_SFPU_mul_scalar](in_place, tile, tile, sim_bits_of(1));
  return sim_metal_put(kernel, slot, tile, TANTO_FLOAT32, from);
}
