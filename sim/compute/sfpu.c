#include "sim/compute/sfpu.h"

#include "sim/chip/fault.h"

static bool has_run(const sim_inits *inits, const sim_primitive *init) {
  return inits->sfpu.seen[init->number / 64] >> init->number % 64 & 1;
}

static void set_init(sim_kernel *kernel, const sim_primitive *init) {
  sim_inits *inits = &sim_compute_of(kernel)->inits;
  inits->sfpu.seen[init->number / 64] |= UINT64_C(1) << init->number % 64;
  inits->sfpu.last = init;
  inits->sfpu.last_origin = sim_here(kernel);
  if (!init->sfpu->loads_constants) return;
  inits->sfpu.constants = init;
  inits->sfpu.constants_origin = sim_here(kernel);
}

void sim_init_sfpu(sim_kernel *kernel, const sim_primitive *init, uint32_t seed) {
  sim_compute *compute = sim_compute_of(kernel);
  sim_begin_init(kernel);
  set_init(kernel, init);
  if (init->sfpu->shape == SIM_SHAPE_SEEDED) compute->draws = (uint64_t)seed << 32;
  if (init->sfpu->id == SIM_SFPU_welford) compute->columns.welford = (sim_welford){0};
}

/* Most inits set the same few registers, so on the chip only lost constants do harm. */
sim_step sim_sfpu_expect_init(sim_kernel *kernel) {
  const sim_compute *compute = sim_compute_of(kernel);
  const sim_inits *inits = &compute->inits;
  const sim_primitive *init = kernel->primitive->init;
  bool is_seeded = init->sfpu->shape == SIM_SHAPE_SEEDED; /* such an init runs once */
  SIM_TRY(sim_expect_configured(kernel));
  if (!has_run(inits, init)) {
    if (is_seeded && compute->in_tanto)
      SIM_TRY(sim_find(kernel, TANTO_MISSING_INIT,
                       "the generator has no seed: call dropout_init() once, first"));
    SIM_TRY(sim_report_init(kernel,
                            inits->sfpu.last ? "the SFPU was set up for another operation"
                                             : "the SFPU has no init in force",
                            inits->sfpu.last_origin));
  } else if (init->sfpu->loads_constants && inits->sfpu.constants != init) {
    SIM_TRY(sim_report_init(kernel, "this operation's constants in the SFPU were replaced",
                            inits->sfpu.constants_origin));
  } else {
    if (inits->sfpu.last != init && !is_seeded && !sim_repairs_quietly(compute) &&
        sim_checks(kernel, SIM_PEDANTIC))
      sim_warn(kernel, TANTO_CONTRACT,
               "the SFPU's last init is %s() at line %u, not this operation's own",
               inits->sfpu.last_origin.primitive->name,
               sim_locate(kernel, inits->sfpu.last_origin.site).line);
    return SIM_OK;
  }
  set_init(kernel, init);
  return SIM_OK;
}

sim_step sim_sfpu_note(sim_kernel *kernel, uint32_t slot, uint32_t from) {
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE, .engine = {SIM_OP_SFPU, .slot = slot, .from = from});
  kernel->counts.tiles[SIM_UNIT_SFPU]++;
  return SIM_OK;
}

/* An empty slot is zero in any format. */
sim_step sim_sfpu_check_elements(sim_kernel *kernel, uint32_t index, sim_slot slot) {
  bool integers = sim_is_integer(slot.format);
  if (slot.empty ||
      kernel->primitive->sfpu->takes & (integers ? SIM_TAKES_INTEGERS : SIM_TAKES_FLOATS))
    return SIM_OK;
  return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                  "slot %u holds %s, and this operation takes %s: typecast it first", index,
                  integers ? "integers" : "floats", integers ? "floats" : "integers");
}

/* The format in which the slot will hold the result. */
static sim_step find_format(sim_kernel *kernel, const sim_sfpu_call *call, const sim_slot *from,
                            tanto_data_format *format) {
  const sim_slot *a = &from[0], *b = &from[call->count > 1];
  *format = a->empty || (!b->empty && b->format == TANTO_INT32) ? b->format : a->format;
  if (!a->empty && !b->empty && sim_is_integer(a->format) != sim_is_integer(b->format))
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                    "one of slots %u and %u holds integers and the other floats: typecast one",
                    call->from[0], call->from[1]);
  if (a->empty && b->empty && call->op->takes == SIM_TAKES_INTEGERS) *format = TANTO_INT32;
  /* Unsigned gives way to signed in a binary operation, so this suits either partner. */
  if (call->op->id == SIM_SFPU_fill_int)
    *format = kernel->config->fp32_dst && call->params[0] > INT32_MAX ? TANTO_INT32 : TANTO_UINT32;
  if (call->op->id != SIM_SFPU_typecast) return SIM_OK;
  *format = sim_held_format(call->params[1]);
  if (a->empty || sim_is_integer(a->format) == sim_is_integer(call->params[0])) return SIM_OK;
  return sim_fail(kernel, TANTO_FORMAT_MISMATCH, "slot %u holds %s, not the %s that this converts",
                  call->to, sim_is_integer(a->format) ? "integers" : "floats",
                  sim_format_names[call->params[0]]);
}

static sim_write way_of_writing(const sim_sfpu_call *call, const sim_slot *from) {
  if (call->op->id == SIM_SFPU_rand) return SIM_REPLACED;
  if (call->count == 0 || call->op->id == SIM_SFPU_addcmul) return SIM_MODIFIED;
  return from[0].reduced || from[1].reduced ? SIM_REDUCED : SIM_REPLACED;
}

sim_step sim_sfpu(sim_kernel *kernel, sim_sfpu_call call) {
  if (!call.op) call.op = kernel->primitive->sfpu;
  sim_sfpu_step step = {call.op, .params = {call.params[0], call.params[1]}};
  sim_slot from[SIM_COUNT(call.from)] = {{.format = TANTO_FLOAT32, .empty = true}};
  sim_target to;
  uint32_t sources = 0;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  for (uint32_t i = 0; i < call.count; i++) {
    SIM_TRY(sim_dst_source(kernel, call.from[i], &from[i]));
    step.from[i] = (sim_source){from[i].tile, from[i].format};
    sources |= 1U << call.from[i];
  }
  SIM_TRY(sim_dst_target(kernel, call.to, &to));
  SIM_TRY(find_format(kernel, &call, from, &step.format));
  for (uint32_t i = 0; i < call.count; i++)
    SIM_TRY(sim_sfpu_check_elements(kernel, call.from[i], from[i]));
  SIM_TRY(sim_sfpu_note(kernel, call.to, sources));
  if (call.op->shape == SIM_SHAPE_SEEDED) step.draws = sim_compute_of(kernel)->draws++;
  sim_engine_of(kernel)->sfpu(to, &step);
  sim_dst_wrote(kernel, call.to, step.format, way_of_writing(&call, from));
  return SIM_OK;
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
