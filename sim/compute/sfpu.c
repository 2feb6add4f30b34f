#include "sim/compute/sfpu.h"

#include "sim/chip/fault.h"
#include "sim/compute/tabled.h"

_Static_assert((int)SIM_MAX_FILLS == (int)SIM_MAX_SLOTS, "each slot has its last fill");

/* A whole power takes a square for each bit of its exponent, and a product for each that is set. */
static uint32_t cycles_of(const sim_kernel *kernel, const sim_sfpu_call *call) {
  const sim_sfpu_op *op = kernel->primitive->sfpu;
  if (op->id != SIM_SFPU_power || (call->mode & SIM_SFPU_METAL && !(call->mode & SIM_SFPU_LEGACY)))
    return op->cycles;
  bool inverts = (int32_t)call->params[0] < 0;
  uint32_t instructions = 3;
  for (uint32_t n = inverts ? 0 - call->params[0] : call->params[0]; n > 0; n /= 2)
    instructions += 2 + n % 2;
  return SIM_TILE_SIDE * instructions + (inverts ? sim_sfpu_ops[SIM_SFPU_recip].cycles : 0);
}

static sim_step note(sim_kernel *kernel, const sim_sfpu_call *call) {
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE,
              .engine = {SIM_OP_SFPU, .slot = call->to, .cycles = cycles_of(kernel, call)});
  kernel->counts.tiles[SIM_UNIT_SFPU]++;
  return SIM_OK;
}

sim_step sim_sfpu_note(sim_kernel *kernel, uint32_t slot) {
  return note(kernel, &(sim_sfpu_call){slot, .mode = SIM_SFPU_METAL});
}

/* A fill only moves bits. Zero is zero in any format, and 32 bits are whatever they are taken
   for. */
static void note_fill(sim_kernel *kernel, sim_sfpu_id op, uint32_t index, uint32_t word) {
  sim_sfpu_inits *state = &sim_compute_of(kernel)->inits.sfpu;
  state->fills[index].word = word;
  state->fills[index].is_typeless = word == 0 || (op == SIM_SFPU_fill && kernel->config->fp32_dst);
}

static bool is_typeless(const sim_kernel *kernel, uint32_t index, sim_slot slot) {
  const sim_sfpu_inits *state = &sim_compute_of(kernel)->inits.sfpu;
  return slot.empty ||
         (state->fills[index].is_typeless && sim_tile_is_all(slot.tile, state->fills[index].word));
}

sim_step sim_sfpu_check_kind(sim_kernel *kernel, uint32_t index, sim_slot slot, unsigned takes) {
  bool integers = sim_is_integer(slot.format);
  if (slot.empty || takes & (integers ? SIM_TAKES_INTEGERS : SIM_TAKES_FLOATS)) return SIM_OK;
  const char *held = integers ? "integers" : "floats", *taken = integers ? "floats" : "integers";
  if (kernel->primitive->api != SIM_FOR_METAL)
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                    "slot %u holds %s, and this operation takes %s: typecast it first", index, held,
                    taken);
  if (is_typeless(kernel, index, slot)) return SIM_OK;
  return sim_find(kernel, TANTO_FORMAT_MISMATCH,
                  "slot %u holds %s, and this operation takes %s, as which the chip would read "
                  "their bits: typecast it first, or use a call for %s",
                  index, held, taken, held);
}

sim_step sim_sfpu_check_elements(sim_kernel *kernel, uint32_t index, sim_slot slot) {
  return sim_sfpu_check_kind(kernel, index, slot, kernel->primitive->sfpu->takes);
}

/* Unsigned gives way to signed in a binary operation, so this suits either partner. */
static tanto_data_format format_of_fill(const sim_kernel *kernel, uint32_t value) {
  return kernel->config->fp32_dst && value > INT32_MAX ? TANTO_INT32 : TANTO_UINT32;
}

/* The chip does not know what a slot holds, so the call alone decides how it is read. */
static sim_step find_metal_format(sim_kernel *kernel, const sim_sfpu_call *call,
                                  const sim_slot *from, tanto_data_format *format) {
  const sim_sfpu_op *op = call->op;
  if (op->any_bits) {
    bool has_choice = op->id == SIM_SFPU_where && from[0].format != from[1].format;
    *format = from[has_choice && is_typeless(kernel, call->from[0], from[0])].format;
    return SIM_OK;
  }
  unsigned takes = op->takes == SIM_TAKES_INTEGERS ? SIM_TAKES_INTEGERS : SIM_TAKES_FLOATS;
  bool is_unsigned = false, is_signed = false;
  for (uint32_t i = 0; i < (op->shape == SIM_SHAPE_MASK ? 1 : call->count); i++) {
    SIM_TRY(sim_sfpu_check_kind(kernel, call->from[i], from[i], takes));
    is_unsigned |= from[i].format == TANTO_UINT32;
    is_signed |= from[i].format == TANTO_INT32;
  }
  if (takes == SIM_TAKES_FLOATS) *format = TANTO_FLOAT32;
  else *format = is_unsigned && !is_signed ? TANTO_UINT32 : TANTO_INT32;
  return SIM_OK;
}

/* Tanto's methods and the contract's forms go by what the slots hold. */
static sim_step find_common_format(sim_kernel *kernel, const sim_sfpu_call *call,
                                   const sim_slot *from, tanto_data_format *format) {
  const sim_slot *a = &from[0], *b = &from[call->count > 1];
  *format = a->empty || (!b->empty && b->format == TANTO_INT32) ? b->format : a->format;
  if (!a->empty && !b->empty && sim_is_integer(a->format) != sim_is_integer(b->format))
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                    "one of slots %u and %u holds integers and the other floats: typecast one",
                    call->from[0], call->from[1]);
  if (a->empty && b->empty && call->op->takes == SIM_TAKES_INTEGERS) *format = TANTO_INT32;
  for (uint32_t i = 0; i < call->count; i++)
    SIM_TRY(sim_sfpu_check_elements(kernel, call->from[i], from[i]));
  return SIM_OK;
}

static sim_step find_cast_format(sim_kernel *kernel, const sim_sfpu_call *call, const sim_slot *a,
                                 tanto_data_format *format) {
  *format = sim_held_format(call->params[1]);
  if (a->empty || sim_is_integer(a->format) == sim_is_integer(call->params[0])) return SIM_OK;
  return sim_fail(kernel, TANTO_FORMAT_MISMATCH, "slot %u holds %s, not the %s that this converts",
                  call->to, sim_is_integer(a->format) ? "integers" : "floats",
                  sim_format_names[call->params[0]]);
}

/* The format in which the slot will hold the result. */
static sim_step find_format(sim_kernel *kernel, const sim_sfpu_call *call, const sim_slot *from,
                            tanto_data_format *format) {
  if (call->op->id == SIM_SFPU_typecast) return find_cast_format(kernel, call, from, format);
  if (call->op->id == SIM_SFPU_fill_int) *format = format_of_fill(kernel, call->params[0]);
  else if (call->has_format) *format = call->format;
  else if (call->mode & SIM_SFPU_METAL) return find_metal_format(kernel, call, from, format);
  else return find_common_format(kernel, call, from, format);
  return SIM_OK;
}

static sim_write way_of_writing(const sim_sfpu_call *call, const sim_slot *from) {
  if (call->op->id == SIM_SFPU_rand) return SIM_REPLACED;
  if (call->count == 0 || call->op->id == SIM_SFPU_addcmul) return SIM_MODIFIED;
  if (from[0].reduced || from[1].reduced) return SIM_REDUCED;
  return call->skipped ? SIM_MODIFIED : SIM_REPLACED;
}

static bool is_skipped(uint32_t skipped, uint32_t offset) {
  return skipped >> (offset / (4 * SIM_FACE_SIDE) * 2 + offset % 2) & 1;
}

/* Whether a mask or a `where` discards this element of a source. A condition of -0 is true in some
   calls and false in others, so it discards neither. */
static bool is_discarded(const sim_sfpu_call *call, const sim_slot *from, uint32_t source,
                         uint32_t offset) {
  if (call->op->shape == SIM_SHAPE_MASK) return source == 0 && from[1].tile->words[offset] == 0;
  if (call->op->id != SIM_SFPU_where || source == 2) return false;
  uint32_t condition = from[2].tile->words[offset];
  return source == 0 ? condition == 0 : (condition & INT32_MAX) != 0;
}

__attribute__((noinline)) static void carry_marks(sim_kernel *kernel, const sim_sfpu_call *call,
                                                  const sim_slot *from) {
  sim_marks result = {0}, before = sim_dst_marks(kernel, call->to);
  bool chooses = call->op->shape == SIM_SHAPE_MASK || call->op->id == SIM_SFPU_where;
  for (uint32_t source = 0; source < call->count; source++) {
    sim_marks marks = sim_dst_marks(kernel, call->from[source]);
    for (uint32_t i = 0; chooses && i < SIM_TILE_SIZE; i++)
      if (is_discarded(call, from, source, i)) sim_mark(&marks, i, false);
    for (int row = 0; row < SIM_TILE_SIDE; row++) result.rows[row] |= marks.rows[row];
  }
  for (uint32_t i = 0; call->skipped && i < SIM_TILE_SIZE; i++)
    if (is_skipped(call->skipped, i)) sim_mark(&result, i, sim_is_marked(&before, i));
  sim_dst_mark(kernel, call->to, &result);
}

static void run(const sim_kernel *kernel, sim_target to, const sim_sfpu_step *step) {
  sim_tabled_sfpu(&kernel->chip->shelf, sim_engine_of(kernel), to, step);
}

static void run_on_part(const sim_kernel *kernel, sim_target to, const sim_sfpu_step *step,
                        uint32_t skipped) {
  sim_tile whole;
  run(kernel, (sim_target){&whole, to.precision, true}, step);
  for (uint32_t i = 0; i < SIM_TILE_SIZE; i++) {
    if (!is_skipped(skipped, i)) to.tile->words[i] = whole.words[i];
    else if (to.empty) to.tile->words[i] = 0;
  }
}

sim_step sim_sfpu_source(sim_kernel *kernel, const sim_sfpu_op *op, uint32_t index,
                         sim_slot *slot) {
  if (op->any_bits) return sim_dst_source(kernel, index, slot);
  tanto_data_format integers = kernel->config->fp32_dst ? TANTO_INT32 : TANTO_UINT16;
  return sim_dst_source_as(kernel, index,
                           op->takes == SIM_TAKES_INTEGERS ? integers : TANTO_FLOAT32, slot);
}

sim_step sim_sfpu(sim_kernel *kernel, sim_sfpu_call call) {
  sim_compute *compute = sim_compute_of(kernel);
  if (!call.op) call.op = kernel->primitive->sfpu;
  if (!call.mode) call.mode = sim_sfpu_usual_mode(kernel);
  sim_sfpu_step step = {call.op, .params = {call.params[0], call.params[1], call.params[2]},
                        .mode = call.mode};
  sim_slot from[SIM_COUNT(call.from)] = {{.format = TANTO_FLOAT32, .empty = true}};
  sim_target to;
  if (!call.is_expected) SIM_TRY(sim_sfpu_expect_mode(kernel, call.mode));
  for (uint32_t i = 0; i < call.count; i++) {
    SIM_TRY(call.op->id == SIM_SFPU_typecast
                ? sim_dst_source_as(kernel, call.from[i], call.params[0], &from[i])
            : call.has_format ? sim_dst_source(kernel, call.from[i], &from[i])
                              : sim_sfpu_source(kernel, call.op, call.from[i], &from[i]));
    step.from[i] = (sim_source){from[i].tile, from[i].format};
  }
  SIM_TRY(sim_dst_target(kernel, call.to, &to));
  SIM_TRY(find_format(kernel, &call, from, &step.format));
  SIM_TRY(note(kernel, &call));
  if (sim_dst_has_marks(kernel)) carry_marks(kernel, &call, from);
  if (call.op->shape == SIM_SHAPE_SEEDED || call.op->draws) step.draws = compute->draws++;
  if (call.skipped) run_on_part(kernel, to, &step, call.skipped);
  else run(kernel, to, &step);
  if (call.op->only_writes) note_fill(kernel, call.op->id, call.to, to.tile->words[0]);
  sim_dst_wrote(kernel, call.to, step.format, way_of_writing(&call, from));
  return SIM_OK;
}

bool sim_sfpu_is_integer_exponent(sim_kernel *kernel, uint32_t word) {
  int32_t whole = (int32_t)word;
  if (whole < -SIM_LEAST_FLOAT_BITS || whole >= SIM_LEAST_FLOAT_BITS) return false;
  if (whole == 0 || kernel->primitive->api != SIM_FOR_METAL ||
      !sim_class_of(kernel)->is_machine_code)
    return true;
  sim_warn(kernel, TANTO_BAD_ARGUMENT,
           "the exponent is the integer %d, but the chip reads it as a float's bits, and so as %s: "
           "pass the bits of %d.0",
           whole, whole > 0 ? "0" : "NaN", whole);
  return false;
}

sim_step sim_sfpu_in_place(sim_kernel *kernel, uint32_t *words) {
  sim_sfpu_call call = {words[0], !kernel->primitive->sfpu->only_writes, {words[0]}};
  for (uint32_t i = 1; i < kernel->primitive->parameter_count; i++) call.params[i - 1] = words[i];
  return sim_sfpu(kernel, call);
}

sim_step sim_sfpu_copy(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu(kernel, (sim_sfpu_call){words[0], 1, {words[1]}});
}

sim_step sim_sfpu_with_next(sim_kernel *kernel, uint32_t *words) {
  return sim_sfpu(kernel, (sim_sfpu_call){words[0], 2, {words[0], words[0] + 1}});
}

sim_step sim_sfpu_typecast(sim_kernel *kernel, uint32_t slot, tanto_data_format from,
                           tanto_data_format to) {
  SIM_TRY(sim_dst_check_width(kernel, to));
  return sim_sfpu(kernel, (sim_sfpu_call){slot, 1, {slot}, {from, to}});
}
