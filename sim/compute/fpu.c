#include "sim/compute/fpu.h"

#include "sim/chip/fault.h"

sim_step sim_fpu_copy(sim_kernel *kernel, sim_operation operation, sim_input from, uint32_t slot) {
  sim_operand a;
  sim_target to;
  SIM_TRY(sim_expect_operation(kernel, operation));
  SIM_TRY(sim_reach_tile(kernel, from, SIM_SRC_A, &a));
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  bool transposes = operation.family == SIM_TRANSPOSE || operation.flag;
  sim_note_lossy(kernel, a.format, true);
  SIM_OBSERVE(
      kernel, SIM_EVENT_ENGINE,
      .engine = {SIM_OP_COPY, a, .slot = slot, .part = operation.part, .transposes = transposes});
  kernel->counts.tiles[SIM_UNIT_FPU]++;

  sim_tile upright;
  sim_engine_of(kernel)->unpack((sim_target){transposes ? &upright : to.tile, to.precision},
                                sim_source_of(kernel, a));
  if (transposes) sim_tile_transpose(to.tile, &upright);
  sim_tile_spread(to.tile, operation.part);
  sim_dst_wrote(kernel, slot, sim_held_format(a.format), SIM_REPLACED);
  return SIM_OK;
}

/* The format that two operands give their result. */
static sim_step join_formats(sim_kernel *kernel, sim_operation operation, tanto_data_format a,
                             tanto_data_format b, tanto_data_format *joined) {
  *joined = sim_held_format(sim_is_signed(b) ? b : a);
  if (sim_is_integer(a) != sim_is_integer(b))
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                    "the operands are %s and %s, and integers do not mix with floats: typecast one",
                    sim_format_names[a], sim_format_names[b]);
  if (!sim_is_integer(a)) return SIM_OK;
  if (operation.family == SIM_MATMUL)
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH, "matmul takes floats, not %s: typecast first",
                    sim_format_names[a]);
  if (sim_checks(kernel, SIM_PEDANTIC))
    sim_warn(kernel, TANTO_FORMAT_MISMATCH,
             "on silicon the FPU does not compute on %s: copy the tiles to DST and use the SFPU",
             sim_format_names[a]);
  return SIM_OK;
}

static sim_engine_op event_op(sim_operation operation) {
  if (operation.family == SIM_MATMUL) return SIM_OP_MATMUL;
  if (operation.family == SIM_REDUCE) return SIM_OP_REDUCE;
  return operation.op == SIM_MUL ? SIM_OP_MUL : SIM_OP_ADD;
}

sim_step sim_fpu_binary(sim_kernel *kernel, sim_operation operation, sim_input first,
                        sim_input second, uint32_t slot) {
  bool is_matmul = operation.family == SIM_MATMUL, is_eltwise = operation.family == SIM_ELTWISE;
  sim_operand a, b;
  sim_target to;
  tanto_data_format format;
  SIM_TRY(sim_expect_operation(kernel, operation));
  SIM_TRY(sim_reach_tile(kernel, first, is_matmul ? SIM_SRC_B : SIM_SRC_A, &a));
  SIM_TRY(sim_reach_tile(kernel, second, is_matmul ? SIM_SRC_A : SIM_SRC_B, &b));
  SIM_TRY(join_formats(kernel, operation, a.format, b.format, &format));
  bool accumulates = !is_eltwise || operation.op == SIM_MUL || operation.flag;
  SIM_TRY(accumulates ? sim_dst_accumulator(kernel, slot, format, &to)
                      : sim_dst_target(kernel, slot, &to));
  to.empty |= !accumulates;
  if (is_eltwise && operation.op == SIM_MUL && !to.empty && sim_checks(kernel, SIM_PEDANTIC))
    sim_warn(kernel, TANTO_DST_PROTOCOL,
             "slot %u is in use, and the FPU's multiply adds onto it rather than replacing it",
             slot);
  sim_note_lossy(kernel, a.format == TANTO_FLOAT32 ? a.format : b.format, false);
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE,
              .engine = {event_op(operation), a, b, .slot = slot, .part = operation.part,
                         .transposes = is_matmul && operation.flag, .accumulates = accumulates});
  kernel->counts.tiles[SIM_UNIT_FPU]++;

  const sim_engine *engine = sim_engine_of(kernel);
  sim_fpu_step step = {operation.op,   sim_source_of(kernel, a),    sim_source_of(kernel, b),
                       operation.part, is_matmul && operation.flag, kernel->config->fidelity};
  (is_eltwise ? engine->eltwise : is_matmul ? engine->matmul : engine->reduce)(to, &step);
  sim_dst_wrote(kernel, slot, format, is_eltwise || is_matmul ? SIM_REPLACED : SIM_REDUCED);
  return SIM_OK;
}

sim_step sim_fpu_reuse(sim_kernel *kernel, sim_operation operation, sim_input from, uint32_t slot) {
  sim_operand a;
  sim_slot held;
  sim_target to;
  tanto_data_format format;
  SIM_TRY(sim_expect_operation(kernel, operation));
  SIM_TRY(sim_reach_tile(kernel, from, operation.flag ? SIM_SRC_A : SIM_SRC_B, &a));
  SIM_TRY(sim_dst_source(kernel, slot, &held));
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  SIM_TRY(join_formats(kernel, operation, a.format, held.empty ? a.format : held.format, &format));
  sim_note_lossy(kernel, a.format, false);
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE,
              .engine = {event_op(operation), a, a, .slot = slot, .accumulates = true});
  kernel->counts.tiles[SIM_UNIT_FPU]++;

  sim_source unpacked = sim_source_of(kernel, a), in_dst = {held.tile, format};
  sim_fpu_step step = {operation.op, operation.flag ? unpacked : in_dst,
                       operation.flag ? in_dst : unpacked, .fidelity = kernel->config->fidelity};
  to.empty = true;
  sim_engine_of(kernel)->eltwise(to, &step);
  sim_dst_wrote(kernel, slot, format, SIM_MODIFIED);
  return SIM_OK;
}

sim_step sim_fpu_transpose_slot(sim_kernel *kernel, uint32_t slot) {
  sim_slot held;
  sim_target to;
  SIM_TRY(sim_expect_operation(kernel, (sim_operation){SIM_TRANSPOSE_DST}));
  SIM_TRY(sim_dst_source(kernel, slot, &held));
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE, .engine = {SIM_OP_TRANSPOSE_SLOT, .slot = slot});
  kernel->counts.tiles[SIM_UNIT_FPU]++;
  sim_tile upright = *held.tile;
  sim_tile_transpose(to.tile, &upright);
  sim_dst_wrote(kernel, slot, held.format, SIM_MODIFIED);
  return SIM_OK;
}
