#include "sim/compute/fpu.h"

#include <string.h>

#include "sim/chip/fault.h"
#include "sim/compute/routine.h"
#include "sim/compute/sources.h"
#include "sim/engine/ieee/convert.h"

static bool is_tanto(const sim_kernel *kernel) { return sim_compute_of(kernel)->in_tanto; }

/* A small tile's result has fewer faces than a slot, and the other faces must keep their content.
   So the engine works on a copy in `room`, from which put_back takes the result's faces. */
static sim_target aside(sim_target slot, uint32_t faces, sim_tile *room) {
  if (faces == 4) return slot;
  if (slot.empty) memset(slot.tile, 0, sizeof *slot.tile);
  *room = *slot.tile;
  return (sim_target){room, slot.precision, slot.empty};
}

static void put_back(sim_target slot, sim_target result, uint32_t faces) {
  if (faces < 4) memcpy(slot.tile, result.tile, sizeof *slot.tile / 4 * faces);
}

static unsigned turns_of(sim_operation operation) {
  if (operation.family == SIM_TRANSPOSE) return SIM_TURN_BOTH;
  return (operation.flag ? SIM_TURN_FACES : 0) | (operation.width ? SIM_TURN_WITHIN : 0);
}

/* Whether the chip's copy turns -0 and denormals into +0. A copy into a 32-bit DST always does,
   because it adds 0. */
static bool flushes(const sim_kernel *kernel, uint32_t cb, tanto_data_format format) {
  if (is_tanto(kernel) || sim_is_integer(format) || sim_bypasses_sources(kernel, cb)) return false;
  return kernel->config->fp32_dst || !sim_compute_of(kernel)->inits.keeps_zeroes;
}

static void note_copy(sim_kernel *kernel, uint32_t cb, tanto_data_format format, uint32_t slot) {
  sim_dst_note_width(kernel, slot, format);
  if (flushes(kernel, cb, format)) sim_dst_flush_later(kernel, slot);
}

__attribute__((noinline)) static sim_step copy(sim_kernel *kernel, sim_operation operation,
                                               sim_input from, uint32_t slot) {
  sim_operand a;
  sim_target to;
  SIM_TRY(sim_expect_operation(kernel, operation));
  SIM_TRY(sim_cb_check(kernel, from.cb));
  bool is_spread = operation.part != SIM_WHOLE && !sim_bypasses_sources(kernel, from.cb);
  SIM_TRY(sim_reach_tile(kernel, from, is_spread ? SIM_SRC_B : SIM_SRC_A, &a));
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  if (operation.width && sim_bypasses_sources(kernel, from.cb))
    SIM_TRY(
        sim_find(kernel, TANTO_FORMAT_MISMATCH,
                 "%s goes straight to DST, and on that way the unpacker cannot transpose within "
                 "faces: use transpose_wh_dest() after a plain copy",
                 sim_cb_label(kernel, from.cb).text));
  uint32_t faces = sim_faces_filled(kernel, a.shape);
  unsigned turns = turns_of(operation) & (faces == 4 ? SIM_TURN_BOTH : SIM_TURN_WITHIN);
  bool can_bypass = operation.family != SIM_TRANSPOSE;
  sim_way way = !is_spread                        ? sim_way_of_copy(kernel, from.cb, can_bypass)
                : operation.part == SIM_FIRST_ROW ? SIM_BY_B
                                                  : SIM_BY_ADDING_B;
  sim_note_lossy(kernel, from.cb, can_bypass || is_tanto(kernel));
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE,
              .engine = {SIM_OP_COPY, a, .slot = slot, .part = operation.part, .turns = turns});
  kernel->counts.tiles[SIM_UNIT_FPU]++;

  sim_tile room, upright;
  sim_target result = aside(to, faces, &room);
  if (turns == SIM_TURN_BOTH) {
    sim_unpack(kernel, (sim_target){&upright, to.precision}, a, way);
    sim_tile_transpose(result.tile, &upright);
  } else {
    sim_unpack(kernel, result, a, way);
    if (turns) sim_tile_turn(result.tile, turns);
  }
  sim_tile_spread(result.tile, operation.part);
  put_back(to, result, faces);
  sim_dst_wrote(kernel, slot, sim_held_format(a.format), SIM_REPLACED);
  note_copy(kernel, from.cb, a.format, slot);
  return SIM_OK;
}

sim_step sim_fpu_copy(sim_kernel *kernel, sim_operation operation, sim_input from, uint32_t slot) {
  const sim_operation plain = {SIM_COPY};
  if (memcmp(&operation, &plain, sizeof plain) != 0 ||
      !sim_is_routine(kernel, plain, plain, slot) || !sim_is_routine_input(kernel, from, SIM_SRC_A))
    return copy(kernel, operation, from, slot);
  sim_source a = sim_routine_source(kernel, from);
  sim_engine_of(kernel)->unpack(sim_routine_target(kernel, slot), a, SIM_MOVE_ALL_BITS);
  note_copy(kernel, from.cb, a.format, slot);
  return SIM_OK;
}

static bool is_byte(tanto_data_format format) { return sim_element_bytes(format) == 1; }

/* The only integers that the chip's FPU takes are bytes, and only where no result passes through a
   source register again. If `allow` lets others through, they are computed as in Tanto. */
static sim_step check_chip_integers(sim_kernel *kernel, sim_operation operation,
                                    sim_fpu_step *step) {
  bool has_bytes = is_byte(step->a.format) && is_byte(step->b.format);
  bool is_one_step = operation.family == SIM_ELTWISE || operation.family == SIM_MATMUL ||
                     (operation.part == SIM_FIRST_ROW && operation.op == SIM_ADD);
  step->as_chip = has_bytes && is_one_step;
  if (!step->as_chip)
    return sim_find(kernel, TANTO_FORMAT_MISMATCH,
                    "the FPU does not compute %s%s: copy the tiles to DST and use the SFPU",
                    has_bytes ? "this on " : "on ",
                    sim_format_names[is_byte(step->a.format) ? step->b.format : step->a.format]);
  return sim_dst_check_width(kernel, TANTO_INT32);
}

static sim_step expect_math_on(sim_kernel *kernel, bool bytes) {
  sim_inits *inits = &sim_compute_of(kernel)->inits;
  if (inits->integer_math != bytes && !inits->configured_for_it)
    SIM_TRY(
        sim_report_state(kernel, SIM_REPAIR_SRC_A,
                         bytes ? "the FPU is set to floats" : "the FPU is set to 8-bit integers",
                         (sim_origin){0}, "reconfig_data_format<true>()"));
  inits->integer_math = bytes;
  return SIM_OK;
}

/* Checks the step's operands, and gives the format of its result. */
static sim_step join_formats(sim_kernel *kernel, sim_operation operation, sim_fpu_step *step,
                             tanto_data_format *joined) {
  tanto_data_format a = step->a.format, b = step->b.format;
  *joined = sim_held_format(sim_is_signed(b) ? b : a);
  step->as_chip = !is_tanto(kernel);
  if (sim_is_integer(a) != sim_is_integer(b))
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                    "the operands are %s and %s, and integers do not mix with floats: typecast one",
                    sim_format_names[a], sim_format_names[b]);
  if (step->as_chip && sim_is_integer(a)) SIM_TRY(check_chip_integers(kernel, operation, step));
  if (step->as_chip) {
    if (sim_is_integer(a)) *joined = TANTO_INT32;
    return expect_math_on(kernel, sim_is_integer(a));
  }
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

/* A matrix product's left operand goes through source B. */
static void set_sources(const sim_kernel *kernel, sim_fpu_step *step, bool is_matmul) {
  if (!sim_engine_of(kernel)->is_silicon) return;
  step->a.width = sim_width_of(kernel, is_matmul ? SIM_SRC_B : SIM_SRC_A);
  step->b.width = sim_width_of(kernel, is_matmul ? SIM_SRC_A : SIM_SRC_B);
  sim_inits *inits = &sim_compute_of(kernel)->inits;
  step->keeps_zeroes = step->as_chip && inits->keeps_zeroes;
  step->keeps_sums = inits->keeps_next_sums;
  inits->keeps_next_sums = false;
}

static bool reduces(sim_operation operation) {
  return operation.family == SIM_REDUCE || operation.family == SIM_ROW_MAXIMA;
}

static bool adds_on(sim_operation operation) {
  return operation.family != SIM_ELTWISE || operation.op == SIM_MUL || operation.flag;
}

static sim_engine_op event_op(sim_operation operation) {
  if (operation.family == SIM_MATMUL) return SIM_OP_MATMUL;
  if (reduces(operation)) return SIM_OP_REDUCE;
  return operation.op == SIM_MUL ? SIM_OP_MUL : SIM_OP_ADD;
}

static uint64_t zero_weights(const sim_fpu_step *step) {
  float weights[SIM_TILE_SIZE];
  sim_to_floats(weights, step->b.data, step->b.format, SIM_TILE_SIZE);
  uint64_t zeroes = 0;
  for (uint32_t i = 0; i < 4 * SIM_FACE_SIDE; i++)
    zeroes |= (uint64_t)(weights[i / SIM_FACE_SIDE * SIM_FACE_SIZE + i % SIM_FACE_SIDE] == 0) << i;
  return zeroes;
}

/* `event` says where the operands came from. */
static sim_step compute(sim_kernel *kernel, sim_operation operation, const sim_operands *operands,
                        sim_engine_event *event, uint32_t slot) {
  bool is_matmul = operation.family == SIM_MATMUL, is_eltwise = operation.family == SIM_ELTWISE;
  sim_fpu_step step = {operation.op,
                       operands->a,
                       operands->b,
                       operation.part,
                       is_matmul && operation.flag,
                       kernel->config->fidelity,
                       .faces = operands->faces};
  sim_target to;
  tanto_data_format format;
  SIM_TRY(join_formats(kernel, operation, &step, &format));
  bool accumulates = adds_on(operation);
  SIM_TRY(accumulates ? sim_dst_accumulator(kernel, slot, format, &to)
                      : sim_dst_target(kernel, slot, &to));
  if (is_eltwise && operation.op == SIM_MUL && !to.empty && sim_checks(kernel, SIM_PEDANTIC))
    sim_warn(kernel, TANTO_DST_PROTOCOL,
             "slot %u is in use, and the FPU's multiply adds onto it rather than replacing it",
             slot);
  if (SIM_OBSERVED(kernel)) {
    event->op = event_op(operation);
    event->slot = slot;
    event->part = operation.part;
    event->turns = step.transposes ? SIM_TURN_BOTH : 0;
    event->accumulates = accumulates;
    event->is_tall = operands->is_tall;
    event->compares = operation.op == SIM_MAX;
    event->weighs = reduces(operation) && step.as_chip;
    event->left_out = event->weighs ? zero_weights(&step) : 0;
    SIM_OBSERVE(kernel, SIM_EVENT_ENGINE, .engine = *event);
  }
  kernel->counts.tiles[SIM_UNIT_FPU]++;

  const sim_engine *engine = sim_engine_of(kernel);
  sim_tile room;
  sim_target result = aside(to, operands->faces, &room);
  result.empty |= !accumulates;
  set_sources(kernel, &step, is_matmul);
  if (operands->is_tall) sim_tile_turn(result.tile, SIM_TURN_FACES);
  (is_eltwise ? engine->eltwise : is_matmul ? engine->matmul : engine->reduce)(result, &step);
  if (operands->is_tall) sim_tile_turn(result.tile, SIM_TURN_FACES);
  put_back(to, result, operands->faces);
  sim_dst_wrote(kernel, slot, format, reduces(operation) ? SIM_REDUCED : SIM_REPLACED);
  return SIM_OK;
}

__attribute__((noinline)) static sim_step binary(sim_kernel *kernel, sim_operation operation,
                                                 sim_input first, sim_input second, uint32_t slot) {
  sim_engine_event event = {0};
  sim_operands operands;
  sim_tile rooms[2];
  SIM_TRY(sim_expect_operation(kernel, operation));
  SIM_TRY(sim_load_operands(kernel, operation, first, second, rooms, &operands, &event));
  return compute(kernel, operation, &operands, &event, slot);
}

__attribute__((hot)) sim_step sim_fpu_binary(sim_kernel *kernel, sim_operation operation,
                                             sim_input first, sim_input second, uint32_t slot) {
  sim_compute *compute = sim_compute_of(kernel);
  bool is_matmul = operation.family == SIM_MATMUL;
  if (reduces(operation) || second.row > 0 || compute->inits.integer_math ||
      !sim_is_routine(kernel, sim_unpack_side(operation), operation, slot) ||
      !sim_is_routine_input(kernel, first, is_matmul ? SIM_SRC_B : SIM_SRC_A) ||
      !sim_is_routine_input(kernel, second, is_matmul ? SIM_SRC_A : SIM_SRC_B))
    return binary(kernel, operation, first, second, slot);
  sim_fpu_step step = {operation.op,
                       sim_routine_source(kernel, first),
                       sim_routine_source(kernel, second),
                       operation.part,
                       is_matmul && operation.flag,
                       kernel->config->fidelity,
                       .as_chip = !compute->in_tanto,
                       .faces = 4};
  sim_target to = sim_routine_target(kernel, slot);
  to.empty |= !adds_on(operation);
  (is_matmul ? compute->engine->matmul : compute->engine->eltwise)(to, &step);
  return SIM_OK;
}

sim_step sim_fpu_unpacked(sim_kernel *kernel, sim_operation operation, uint32_t faces,
                          uint32_t slot) {
  sim_engine_event event = {.unpacked = true};
  sim_operands operands;
  SIM_TRY(sim_expect_fpu(kernel, operation));
  SIM_TRY(sim_take_unpacked(kernel, operation, faces, &operands, &event.from));
  return compute(kernel, operation, &operands, &event, slot);
}

sim_step sim_fpu_reuse(sim_kernel *kernel, sim_operation operation, sim_input from, uint32_t slot) {
  sim_operand a;
  sim_slot held;
  sim_target to;
  tanto_data_format format;
  sim_tile gathered, room;
  SIM_TRY(sim_expect_operation(kernel, operation));
  SIM_TRY(sim_reach_tile(kernel, from, operation.flag ? SIM_SRC_A : SIM_SRC_B, &a));
  SIM_TRY(sim_dst_source_as(kernel, slot, a.format, &held));
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  sim_source unpacked = sim_source_of(kernel, a, &gathered);
  sim_source in_dst = {held.tile, held.empty ? sim_held_format(a.format) : held.format};
  sim_fpu_step step = {operation.op, operation.flag ? unpacked : in_dst,
                       operation.flag ? in_dst : unpacked, .fidelity = kernel->config->fidelity};
  SIM_TRY(join_formats(kernel, operation, &step, &format));
  sim_note_through_sources(kernel, from.cb);
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE,
              .engine = {event_op(operation), a, a, .slot = slot, .accumulates = true});
  kernel->counts.tiles[SIM_UNIT_FPU]++;

  sim_target result = aside(to, sim_faces_filled(kernel, a.shape), &room);
  result.empty = true;
  set_sources(kernel, &step, false);
  /* Source A's format decides how DST is cut on its way to either register. */
  if (operation.flag && step.a.width == SIM_AS_BFLOAT16) step.b.width = SIM_AS_BFLOAT16;
  sim_engine_of(kernel)->eltwise(result, &step);
  put_back(to, result, sim_faces_filled(kernel, a.shape));
  sim_dst_wrote(kernel, slot, format, SIM_MODIFIED);
  return SIM_OK;
}

sim_step sim_fpu_transpose_slot(sim_kernel *kernel, bool as_32_bits, uint32_t slot) {
  sim_slot held;
  sim_target to;
  SIM_TRY(sim_expect_fpu(kernel, (sim_operation){SIM_TRANSPOSE_DST, .flag = as_32_bits}));
  SIM_TRY(sim_dst_source(kernel, slot, &held));
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  bool is_wide = kernel->config->fp32_dst;
  if (as_32_bits ? !is_wide : is_wide && held.format == TANTO_INT32)
    SIM_TRY(sim_find(kernel, TANTO_FORMAT_MISMATCH,
                     "slot %u holds %s, and this moves %d bits of each: use transpose_wh_dest<%s>",
                     slot, is_wide ? "32-bit integers" : "16-bit elements", as_32_bits ? 32 : 16,
                     is_wide ? "true" : "false"));
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE, .engine = {SIM_OP_TRANSPOSE_SLOT, .slot = slot});
  kernel->counts.tiles[SIM_UNIT_FPU]++;
  *to.tile = *held.tile;
  const sim_engine *engine = sim_engine_of(kernel);
  if (engine->is_silicon && !as_32_bits && !sim_is_integer(held.format))
    engine->unpack(to, (sim_source){to.tile, held.format, sim_width_of(kernel, SIM_SRC_A)},
                   SIM_MOVE);
  sim_tile_turn(to.tile, SIM_TURN_BOTH);
  sim_dst_wrote(kernel, slot, held.format, SIM_MODIFIED);
  return SIM_OK;
}
