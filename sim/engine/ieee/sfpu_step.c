#include "sim/engine/ieee/sfpu_step.h"

#include "sim/base/random.h"
#include "sim/engine/ieee/convert.h"
#include "sim/engine/ieee/integer.h"
#include "sim/engine/ieee/integer_calls.h"

void ieee_sfpu_apply(sim_target to, sim_sfpu_id op, tanto_data_format format, const sim_tile *a,
                     const sim_tile *b, uint32_t param) {
  if (sim_is_integer(format)) sim_integer_sfpu[op](to.tile, a, b, sim_is_signed(format));
  else ieee_current_loops()->sfpu[op](to, a, b, param);
}

/* Adding random low bits carries into the last kept one as often as the dropped bits are large. */
static void round_at_random(sim_tile *to, const sim_tile *from, uint64_t key) {
  sim_tile drawn;
  ieee_current_loops()->draw(&drawn, key);
  SIM_EACH_ELEMENT(i) {
    uint32_t word = from->words[i], is_finite = (word & 0x7F800000) != 0x7F800000;
    drawn.words[i] = (word + (drawn.words[i] >> 16 & -is_finite)) & 0xFFFF0000;
  }
  *to = drawn;
}

/* In a 16-bit DST, the chip's 32-bit stores leave eight rows of high halves, then eight of low. */
static void split_halves(sim_tile *restrict to, const sim_tile *from) {
  enum { EIGHT_ROWS = 8 * SIM_FACE_SIDE };
  for (size_t first = 0; first < SIM_TILE_SIZE; first += (size_t)2 * EIGHT_ROWS)
    for (size_t i = 0; i < EIGHT_ROWS; i++) {
      to->words[first + i] = from->words[first + i] & 0xFFFF0000;
      to->words[first + EIGHT_ROWS + i] = from->words[first + i] << 16;
    }
}

static void draw(sim_target to, const sim_sfpu_step *step) {
  uint64_t key = sim_random_at(step->draws);
  float range = sim_float_of(step->params[1]);
  bool splits = step->mode && to.precision != TANTO_FLOAT32;
  sim_tile drawn;
  ieee_current_loops()->draw(&drawn, key);
  SIM_EACH_ELEMENT(i) drawn.floats[i] = (float)(int32_t)(drawn.words[i] >> 9) * 0x1p-23F * range;
  ieee_sfpu_apply(splits ? (sim_target){&drawn, TANTO_FLOAT32} : to, SIM_SFPU_add_scalar,
                  TANTO_FLOAT32, &drawn, &drawn, step->params[0]);
  if (splits) split_halves(to.tile, &drawn);
}

static void run_plain(sim_target to, const sim_sfpu_step *step) {
  if (step->mode && ieee_integer_call(to, step)) return;
  const sim_tile *a = step->from[0].data ? step->from[0].data : to.tile;
  const sim_tile *b = step->from[1].data ? step->from[1].data : a, *c = step->from[2].data;
  uint32_t first = step->params[0], second = step->params[1];
  sim_tile other;
  switch (step->op->id) {
  case SIM_SFPU_stochastic_round: round_at_random(to.tile, a, sim_random_at(step->draws)); break;
  case SIM_SFPU_identity:
  case SIM_SFPU_copy: memmove(to.tile, a, sizeof *a); break;
  case SIM_SFPU_fill_int:
    SIM_EACH_ELEMENT(i) to.tile->words[i] = first;
    break;
  case SIM_SFPU_where: {
    /* -0 is false in the contract, and true on the chip. */
    uint32_t telling = step->mode || sim_is_integer(step->from[2].format) ? UINT32_MAX : INT32_MAX;
    SIM_EACH_ELEMENT(i) to.tile->words[i] = (c->words[i] & telling ? a : b)->words[i];
    break;
  }
  case SIM_SFPU_typecast:
    sim_convert(&other, second, a, sim_held_format(first), SIM_TILE_SIZE);
    sim_ieee_engine.unpack(to, (sim_source){&other, second}, SIM_MOVE_ALL_BITS);
    break;
  case SIM_SFPU_dropout:
    if (a != to.tile) *to.tile = *a;
    ieee_current_loops()->dropout(to, sim_random_at(step->draws), first, sim_float_of(second));
    break;
  case SIM_SFPU_rand: draw(to, step); break;
  case SIM_SFPU_addcmul:
    SIM_EACH_ELEMENT(i) other.floats[i] = sim_float_of(first) * b->floats[i] * c->floats[i];
    ieee_sfpu_apply(to, SIM_SFPU_add_dst, TANTO_FLOAT32, a, &other, 0);
    break;
  default:
    if (step->op->shape == SIM_SHAPE_SCALARS) {
      SIM_EACH_ELEMENT(i) other.words[i] = second;
      b = &other;
    }
    ieee_sfpu_apply(to, step->op->id, step->format, a, b, first);
  }
}

/* The chip's arithmetic never gives -0, which its comparisons would take for a negative number. */
void ieee_sfpu(sim_target to, const sim_sfpu_step *step) {
  if (step->mode && ieee_current_loops()->metal_sfpu(to, step)) return;
  run_plain(to, step);
  if (step->mode && !step->op->any_bits && !sim_is_integer(step->format))
    ieee_current_loops()->unsign_zeroes(to.tile);
}
