/* A Tanto call costs what its translation to Metal would. Most calls become one Metal call, whose
   cost is in sim/tables/sfpu_ops.h or costs.h. This file lists the steps of the others, which only
   the translator (lua/tanto/compiler/translate) knows. A spec compares the two costs. */
#include "sim/compute/dst.h"
#include "sim/engine/ieee/convert.h"
#include "sim/observers/timing/costs.h"
#include "sim/observers/timing/record.h"

/* An op also pays for its init, unless the previous op had the same init. */
static void run_for(const moment *m, sim_sfpu_id id, uint32_t cycles) {
  const sim_sfpu_op *op = &sim_sfpu_ops[id], *last = m->recorder->last_sfpu_op;
  bool is_ready = last && strcmp(last->init, op->init) == 0;
  work(m, SIM_MATH_THREAD, cycles + (is_ready ? 0 : INIT_SFPU));
  m->recorder->last_sfpu_op = op;
}

static void run(const moment *m, sim_sfpu_id id) { run_for(m, id, sim_sfpu_ops[id].cycles); }

static void run_each(const moment *m, const sim_sfpu_id *ids, size_t count) {
  for (size_t i = 0; i < count; i++) run(m, ids[i]);
}

#define OP(name) SIM_SFPU_##name
#define RUN(m, ...) \
  run_each(m, (const sim_sfpu_id[]){__VA_ARGS__}, SIM_COUNT(((const sim_sfpu_id[]){__VA_ARGS__})))

/* In Tanto one section is open at a time. */
static const sim_bank *bank_of(const moment *m) {
  sim_compute *compute = sim_compute_of(m->kernel);
  return sim_bank_of(compute, compute->dst.committed);
}

static bool is_filled(const moment *m, uint32_t slot) { return bank_of(m)->written >> slot & 1; }

static bool holds_integers(const moment *m, uint32_t slot) {
  return is_filled(m, slot) && sim_is_integer(bank_of(m)->formats[slot]);
}

static void copy_to_dst(const moment *m, sim_operand tile) {
  sim_record_engine(m, &(sim_engine_event){SIM_OP_COPY, tile});
}

static void keep_low_bits(const moment *m) {
  RUN(m, OP(left_shift), OP(typecast), OP(mul_scalar), OP(typecast));
}

/* Where a card needs 32 bits for what Tanto does in 16, a slot is widened, and stays so until it is
   packed. Bytes are unpacked to 32 bits anyway. */
static void widen(const moment *m, uint32_t slot) {
  if (m->kernel->config->fp32_dst || m->recorder->widened >> slot & 1) return;
  if (bank_of(m)->bits[slot] != 8) run(m, OP(typecast));
  m->recorder->widened |= 1U << slot;
}

/* For work that widens a tile of its own, and whose result must then wrap at 16 bits. */
static void borrow_wide_dst(const moment *m, uint32_t slot) {
  if (m->kernel->config->fp32_dst) return;
  run(m, OP(typecast));
  keep_low_bits(m);
  m->recorder->widened |= 1U << slot;
}

static void sfpu(const moment *m, const sim_engine_event *event) {
  sim_sfpu_id id = m->kernel->primitive->sfpu->id;
  bool on_floats = !holds_integers(m, event->slot);
  if (!is_filled(m, event->slot) && !m->kernel->primitive->sfpu->only_writes && id != OP(copy))
    run(m, OP(fill)); /* Tanto promises zeroes */
  switch (id) {
  case OP(square):
  case OP(mul_dst): run(m, on_floats ? id : OP(mul_int)); break;
  case OP(asin):
    RUN(m, OP(copy), OP(copy), OP(rsub_scalar), OP(add_scalar), OP(mul_dst), OP(rsqrt), OP(mul_dst),
        OP(atan));
    break;
  case OP(acos):
    RUN(m, OP(copy), OP(rsub_scalar), OP(add_scalar), OP(div_dst), OP(sqrt), OP(atan),
        OP(mul_scalar));
    break;
  case OP(div_scalar):
    if (m->kernel->config->fp32_dst) RUN(m, OP(fill), OP(div_dst));
    else run(m, OP(mul_scalar));
    break;
  case OP(eqz):
  case OP(nez):
  case OP(ltz):
  case OP(logical_not):
  case OP(heaviside):
    if (on_floats) run(m, OP(add_scalar));
    run(m, id);
    break;
  case OP(lez):
  case OP(gtz):
  case OP(gez):
  case OP(sign): RUN(m, OP(add_scalar), id); break;
  case OP(max_dst):
  case OP(min_dst):
    for (uint32_t i = 0; i < 2 && !on_floats; i++) widen(m, (event->slot + i) % SIM_MAX_SLOTS);
    run(m, id);
    break;
  default: run_for(m, id, event->cycles);
  }
}

/* The FPU has no arithmetic for integers, so they go to DST for the SFPU. */
static void integer_arithmetic(const moment *m, const sim_engine_event *event) {
  bool multiplies = event->op == SIM_OP_MUL;
  copy_to_dst(m, event->a);
  if (event->part == SIM_WHOLE) copy_to_dst(m, event->b);
  else if (multiplies) run(m, OP(fill_int));
  run(m, multiplies ? OP(mul_int) : OP(add_dst));
  if (multiplies && is_filled(m, event->slot)) run(m, OP(add_dst));
  if (event->part != SIM_WHOLE) borrow_wide_dst(m, event->slot);
}

/* The translation reads a scaler's weights once, until its pipe is popped. */
static const sim_scaler *scaler_of(const moment *m, sim_operand tile) {
  sim_scaler *scaler = &m->recorder->scaler;
  work(m, SIM_UNPACK_THREAD, COST_CHOOSE_REDUCTION);
  if (scaler->address == tile.address) return scaler;
  float weights[SIM_TILE_SIZE] = {0};
  sim_to_floats(weights, m->kernel->core->l1 + tile.address, tile.format,
                (size_t)tile.shape.height * tile.shape.width);
  uint32_t same = 1;
  while (same < 4 * SIM_FACE_SIDE &&
         weights[same / SIM_FACE_SIDE * SIM_FACE_SIZE + same % SIM_FACE_SIDE] == weights[0])
    same++;
  if (!sim_is_integer(tile.format)) work(m, SIM_UNPACK_THREAD, same * COST_READ_WEIGHT);
  *scaler = (sim_scaler){tile.address, same == 4 * SIM_FACE_SIDE, weights[0] == 1};
  return scaler;
}

void sim_note_pop(const moment *m, uint32_t index) {
  const sim_cb_config *pipe = m->kernel->core->cbs[index].config;
  if (m->recorder->scaler.address - pipe->address < pipe->pages * pipe->page_bytes)
    m->recorder->scaler.address = 0;
}

/* The SFPU reduces only columns, so the slot is transposed for the rest. */
static void fold(const moment *m, sim_part part) {
  uint32_t turns = part == SIM_FIRST_COLUMN ? 2 : part == SIM_FIRST_ELEMENT;
  work(m, SIM_MATH_THREAD, turns * (INIT_UNIT + TILE_TRANSPOSE_SLOT));
  run(m, OP(column_reduce));
  if (part == SIM_FIRST_ELEMENT) run(m, OP(column_reduce));
}

static void reduce(const moment *m, const sim_engine_event *event) {
  const sim_scaler *scaler = scaler_of(m, event->b);
  bool of_integers = sim_is_integer(event->a.format), adds_on = is_filled(m, event->slot);
  bool scales_once = !event->compares && event->part != SIM_FIRST_ELEMENT;
  bool can_go_on =
      event->part == SIM_FIRST_ROW || !adds_on || bank_of(m)->reduced >> event->slot & 1;
  if (!of_integers && scaler->is_even && (scales_once || scaler->is_one) && can_go_on) {
    sim_record_engine(m, event);
    return;
  }
  copy_to_dst(m, event->a);
  fold(m, event->part);
  if (of_integers && event->compares) { /* a second one finds the least integer */
    RUN(m, OP(copy), OP(add_scalar), OP(nez), OP(max_scalar), OP(add_dst), OP(add_scalar));
    fold(m, event->part);
  }
  if (!of_integers) {
    run(m, OP(mul_scalar));
    work(m, SIM_MATH_THREAD, 2 * INIT_UNIT); /* for the copy, and back */
  } else if (!scaler->is_one) {
    RUN(m, OP(fill_int), OP(mul_int));
  }
  if (adds_on || of_integers) run(m, OP(add_dst));
  if (of_integers) borrow_wide_dst(m, event->slot);
}

/* The packer converts only between floats, so the SFPU does the rest. */
static void convert(const moment *m, uint32_t slot, tanto_data_format to) {
  uint32_t held_bits = m->kernel->config->fp32_dst || m->recorder->widened >> slot & 1 ? 32 : 16;
  bool narrows = sim_formats[to].bits < held_bits;
  if (!sim_is_integer(to)) {
    if (holds_integers(m, slot)) run(m, OP(typecast));
    return;
  }
  if (holds_integers(m, slot)) {
    if (narrows) keep_low_bits(m);
  } else if (to == TANTO_INT32) {
    RUN(m, OP(copy), OP(ge_scalar), OP(typecast), OP(typecast), OP(add_dst));
  } else {
    if (narrows) run(m, OP(min_scalar));
    if (held_bits == 16 && !narrows) run(m, OP(trunc));
    run(m, OP(typecast));
  }
  if (narrows && to == TANTO_UINT16) run(m, OP(typecast));
}

static void pack(const moment *m, const sim_engine_event *event) {
  bool only_moves_bytes = holds_integers(m, event->slot) && bank_of(m)->bits[event->slot] == 8;
  if (is_filled(m, event->slot) && !only_moves_bytes) convert(m, event->slot, event->out.format);
  if (m->kernel->primitive->width_varies && event->slot == 0)
    work(m, SIM_PACK_THREAD, 2 * (INIT_UNIT + 2 * INIT_FORMAT)); /* it is set up and undone */
  sim_record_engine(m, event);
}

/* The packer takes only a width that is a constant, and the unpacker cannot keep 32 bits. */
static void untilize(const moment *m, sim_engine_event event) {
  bool fits =
      event.op == SIM_OP_PACK_UNTILIZE && event.tiles <= sim_dst_capacity(m->kernel->config);
  bool on_packer =
      !m->kernel->primitive->width_varies && (fits || sim_formats[event.a.format].bits == 32);
  event.op = on_packer ? SIM_OP_PACK_UNTILIZE : SIM_OP_UNTILIZE;
  sim_record_engine(m, &event);
}

void sim_record_tanto(const moment *m, const sim_engine_event *event) {
  bool is_arithmetic = event->op == SIM_OP_ADD || event->op == SIM_OP_MUL;
  m->recorder->widened &= bank_of(m)->written;
  if (event->op == SIM_OP_SFPU && !event->was_traced && event->cycles > 0) sfpu(m, event);
  else if (is_arithmetic && sim_is_integer(event->a.format)) integer_arithmetic(m, event);
  else if (event->op == SIM_OP_REDUCE) reduce(m, event);
  else if (event->op == SIM_OP_PACK) pack(m, event);
  else if (event->op == SIM_OP_UNTILIZE || event->op == SIM_OP_PACK_UNTILIZE) untilize(m, *event);
  else sim_record_engine(m, event);
}
