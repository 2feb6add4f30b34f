#include "sim/api/metal/compute.h"

#include "sim/chip/fault.h"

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
  enum { UINT16_IN_OLDER_RELEASES = 12 };
  for (*format = 0; (int)*format < SIM_FORMATS; ++*format)
    if (sim_formats[*format].metal_number == number) return SIM_OK;
  *format = TANTO_UINT16;
  return number == UINT16_IN_OLDER_RELEASES ? SIM_OK : refuse(kernel, "DataFormat", number);
}

sim_step sim_metal_take(sim_kernel *kernel, uint32_t slot, sim_tile *copy) {
  sim_slot source;
  SIM_TRY(sim_dst_source(kernel, slot, &source));
  *copy = *source.tile;
  return sim_sfpu_check_elements(kernel, slot, source);
}

sim_step sim_metal_put(sim_kernel *kernel, uint32_t slot, const sim_tile *tile,
                       tanto_data_format format, uint32_t from) {
  sim_target to;
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  SIM_TRY(sim_sfpu_note(kernel, slot, from));
  *to.tile = *tile;
  sim_dst_wrote(kernel, slot, format, SIM_MODIFIED);
  return SIM_OK;
}

sim_step sim_metal_put_floats(sim_kernel *kernel, uint32_t slot, sim_tile *tile, uint32_t from) {
  sim_sfpu_step times_one = {
      &sim_sfpu_ops[SIM_SFPU_mul_scalar], TANTO_FLOAT32, {{tile, TANTO_FLOAT32}}, {sim_bits_of(1)}};
  sim_engine_of(kernel)->sfpu((sim_target){tile, sim_dst_precision(kernel)}, &times_one);
  return sim_metal_put(kernel, slot, tile, TANTO_FLOAT32, from);
}
