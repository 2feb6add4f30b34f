#include "compute/metal.h"

#include "fault.h"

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
