#include "sim/api/metal/compute.h"

#include <stdio.h>

#include "sim/chip/fault.h"
#include "sim/chip/l1.h"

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
  if (pool == SIM_METAL_MIN)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT,
                    "the FPU has no minimum, and on the chip this would sum: negate a maximum, or "
                    "use sfpu_reduce");
  if (pool >= SIM_COUNT(ops)) return refuse(kernel, "PoolType", pool);
  if (dim >= SIM_COUNT(sim_reduced_parts)) return refuse(kernel, "ReduceDim", dim);
  *operation = (sim_operation){SIM_REDUCE, ops[pool], sim_reduced_parts[dim]};
  return SIM_OK;
}

sim_step sim_metal_format(sim_kernel *kernel, uint32_t number, tanto_data_format *format) {
  enum { UINT16_IN_OLDER_RELEASES = 12 };
  for (*format = 0; (int)*format < SIM_FORMATS; ++*format)
    if (sim_formats[*format].metal_number == number) return SIM_OK;
  *format = TANTO_UINT16;
  return number == UINT16_IN_OLDER_RELEASES ? SIM_OK : refuse(kernel, "DataFormat", number);
}

sim_step sim_metal_source(sim_kernel *kernel, uint32_t index, tanto_data_format format,
                          sim_slot *slot) {
  SIM_TRY(sim_dst_source_as(kernel, index, format, slot));
  bool integers = sim_is_integer(format);
  if (integers && sim_is_integer(slot->format) && kernel->config->fp32_dst && slot->bits &&
      (slot->bits == 16) != (format == TANTO_UINT16))
    return sim_find(kernel, TANTO_FORMAT_MISMATCH,
                    "slot %u holds %u-bit integers, and this call loads %s. A uint16 lies in the "
                    "high half of a 32-bit DST's element: typecast the slot first",
                    index, slot->bits, sim_format_names[format]);
  return sim_sfpu_check_kind(kernel, index, *slot,
                             integers ? SIM_TAKES_INTEGERS : SIM_TAKES_FLOATS);
}

sim_step sim_metal_take(sim_kernel *kernel, uint32_t slot, sim_tile *copy) {
  sim_slot source;
  SIM_TRY(sim_sfpu_source(kernel, kernel->primitive->sfpu, slot, &source));
  *copy = *source.tile;
  return sim_sfpu_check_elements(kernel, slot, source);
}

sim_step sim_metal_put(sim_kernel *kernel, uint32_t slot, const sim_tile *tile,
                       tanto_data_format format, const sim_marks *marks) {
  sim_target to;
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  SIM_TRY(sim_sfpu_note(kernel, slot));
  sim_dst_mark(kernel, slot, marks);
  *to.tile = *tile;
  sim_dst_wrote(kernel, slot, format, SIM_MODIFIED);
  return SIM_OK;
}

sim_step sim_metal_put_floats(sim_kernel *kernel, uint32_t slot, sim_tile *tile,
                              const sim_marks *marks) {
  sim_sfpu_step times_one = {
      &sim_sfpu_ops[SIM_SFPU_mul_scalar], TANTO_FLOAT32, {{tile, TANTO_FLOAT32}}, {sim_bits_of(1)}};
  sim_engine_of(kernel)->sfpu((sim_target){tile, sim_dst_precision(kernel)}, &times_one);
  return sim_metal_put(kernel, slot, tile, TANTO_FLOAT32, marks);
}

sim_step sim_metal_expect_wide_dst(sim_kernel *kernel) {
  if (kernel->config->fp32_dst) return SIM_OK;
  return sim_find(kernel, TANTO_FORMAT_MISMATCH,
                  "this call works on 32 bits in a 16-bit DST, which mixes the two widths: set the "
                  "kernel's option fp32_dst");
}

bool sim_metal_has_next_slot(sim_kernel *kernel, uint32_t slot) {
  if (slot + 1 < sim_dst_capacity(kernel->config)) return true;
  sim_warn(kernel, TANTO_DST_OVERFLOW,
           "the chip also writes to the slot after %u, and so to the first slot of this section or "
           "of the one that is being packed: use an earlier slot",
           slot);
  return false;
}

sim_step sim_metal_load(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t *value) {
  if (address % bytes != 0)
    return sim_fail(kernel, TANTO_MISALIGNED, "a %u-byte access at 0x%x is not aligned to its size",
                    bytes, address);
  if (address >= SIM_ZEROS_BASE && address < kernel->chip->arch->l1_bytes)
    return sim_l1_load(kernel, address, bytes, value);
  if (!sim_class_of(kernel)->reach)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "address 0x%x is not in a kernel's part of L1",
                    address);
  uint8_t *at;
  SIM_TRY(sim_bytes_at(kernel, address, bytes, &at));
  *value = 0;
  memcpy(value, at, bytes);
  return SIM_OK;
}

sim_step sim_metal_init_sfpu(sim_kernel *kernel, uint32_t *words) {
  uint32_t count = kernel->primitive->parameter_count;
  sim_init_sfpu_as(kernel, sim_sfpu_usual_mode(kernel), count > 0 ? words[0] : 0,
                   count > 1 ? words[1] : 0);
  return SIM_OK;
}

/* The word is one more than the use, so that the 0 of an init made by a repair serves for any. */
void sim_metal_init_for(sim_kernel *kernel, sim_metal_use use) {
  sim_init_sfpu_as(kernel, sim_sfpu_usual_mode(kernel) | use.loading, use.number + 1, 0);
}

sim_step sim_metal_expect_use(sim_kernel *kernel, sim_metal_use use, const char *other) {
  uint32_t word = sim_sfpu_init_words(kernel)[0];
  bool is_prepared = word == use.number + 1;
  SIM_TRY(
      sim_sfpu_expect_mode(kernel, sim_sfpu_usual_mode(kernel) | (is_prepared ? use.loading : 0)));
  if (is_prepared || word == 0) return SIM_OK;
  const sim_sfpu_inits *inits = &sim_compute_of(kernel)->inits.sfpu;
  bool is_last = inits->last == kernel->primitive->init->sfpu;
  char problem[80];
  snprintf(problem, sizeof problem, "the SFPU was set up for %s", other);
  return sim_report_init(kernel, problem, is_last ? inits->last_origin : (sim_origin){0});
}
