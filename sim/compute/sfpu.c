#include "sim/compute/sfpu.h"

#include "sim/chip/fault.h"
#include "sim/compute/unpacker.h"
#include "sim/engine/ieee/convert.h"
#include "sim/engine/ieee/integer.h"

_Static_assert(SIM_SFPU_INIT_COUNT <= 128, "sim_inits has a bit for each init");

#define LOADS_CONSTANTS(name, metal, loads) loads,
static const bool loads_constants[SIM_SFPU_INIT_COUNT] = {SIM_SFPU_INITS(LOADS_CONSTANTS)};

#define INIT_OF(name, metal, init, effect) SIM_INIT_##init,
static const uint8_t init_of[] = {SIM_SFPU_OPS(INIT_OF)};

static bool has_run(const sim_inits *inits, sim_sfpu_init init) {
  return inits->sfpu.seen[init / 64] >> init % 64 & 1;
}

static void set_init(sim_kernel *kernel, sim_sfpu_init init) {
  sim_inits *inits = &sim_compute_of(kernel)->inits;
  inits->sfpu.seen[init / 64] |= UINT64_C(1) << init % 64;
  inits->sfpu.last = init;
  inits->sfpu.last_origin = sim_here(kernel);
  if (!loads_constants[init]) return;
  inits->sfpu.constants = init;
  inits->sfpu.constants_origin = sim_here(kernel);
}

void sim_init_sfpu(sim_kernel *kernel, sim_sfpu_init init) {
  sim_begin_init(kernel);
  set_init(kernel, init);
}

void sim_init_dropout(sim_kernel *kernel, uint32_t seed) {
  sim_init_sfpu(kernel, SIM_INIT_DROPOUT);
  sim_compute_of(kernel)->dropout_counter = (uint64_t)seed << 32;
}

/* Most inits set the same few registers, so on the chip only lost constants do harm. */
static sim_step expect_init(sim_kernel *kernel, sim_sfpu_init init) {
  const sim_compute *compute = sim_compute_of(kernel);
  const sim_inits *inits = &compute->inits;
  SIM_TRY(sim_expect_configured(kernel));
  if (!has_run(inits, init)) {
    SIM_TRY(sim_report_init(kernel,
                            inits->sfpu.last_origin.primitive
                                ? "the SFPU was set up for another operation"
                                : "the SFPU has no init in force",
                            inits->sfpu.last_origin));
  } else if (loads_constants[init] && inits->sfpu.constants != init) {
    SIM_TRY(sim_report_init(kernel, "this operation's constants in the SFPU were replaced",
                            inits->sfpu.constants_origin));
  } else {
    /* The inits that seed the generator run once. */
    if (inits->sfpu.last != init && init < SIM_INIT_DROPOUT && !sim_repairs_quietly(compute) &&
        sim_checks(kernel, SIM_PEDANTIC))
      sim_warn(kernel, TANTO_CONTRACT,
               "the SFPU's last init is %s() at line %u, not this operation's own",
               sim_primitive_short_name(inits->sfpu.last_origin.primitive),
               sim_locate(kernel, inits->sfpu.last_origin.site).line);
    return SIM_OK;
  }
  set_init(kernel, init);
  return SIM_OK;
}

sim_step sim_sfpu_expect_init(sim_kernel *kernel, sim_sfpu_init init) {
  return expect_init(kernel, init);
}

/* All that comes before the work: the checks, the event and the count. */
static sim_step begin(sim_kernel *kernel, sim_sfpu_init init, const uint32_t *indices, size_t count,
                      sim_slot *sources, uint32_t slot, sim_target *to) {
  SIM_TRY(expect_init(kernel, init));
  uint32_t from = 0;
  for (size_t i = 0; i < count; i++) {
    SIM_TRY(sim_dst_source(kernel, indices[i], &sources[i]));
    from |= 1U << indices[i];
  }
  SIM_TRY(sim_dst_target(kernel, slot, to));
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE, .engine = {SIM_OP_SFPU, .slot = slot, .from = from});
  kernel->counts.tiles[SIM_UNIT_SFPU]++;
  return SIM_OK;
}

static sim_step refuse_integers(sim_kernel *kernel, uint32_t slot) {
  return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                  "slot %u holds integers, and this operation takes floats: typecast it first",
                  slot);
}

/* An empty slot is zero in any format. */
static sim_step join_formats(sim_kernel *kernel, const uint32_t *indices, const sim_slot *pair,
                             tanto_data_format *format) {
  *format = pair[0].empty || pair[1].format == TANTO_INT32 ? pair[1].format : pair[0].format;
  if (pair[0].empty || pair[1].empty ||
      sim_is_integer(pair[0].format) == sim_is_integer(pair[1].format))
    return SIM_OK;
  return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                  "one of slots %u and %u holds integers and the other floats: typecast one",
                  indices[0], indices[1]);
}

sim_step sim_sfpu_unary(sim_kernel *kernel, sim_sfpu_op op, uint32_t slot, uint32_t param) {
  sim_slot a = {.format = TANTO_FLOAT32};
  sim_target to;
  SIM_TRY(begin(kernel, init_of[op], &slot, op != SIM_SFPU_fill, &a, slot, &to));
  const sim_tile *from = a.tile ? a.tile : to.tile;
  if (!sim_is_integer(a.format)) sim_compute_of(kernel)->engine->sfpu[op](to, from, from, param);
  else if (!sim_integer_sfpu(to.tile, op, from, from, a.format == TANTO_INT32))
    return refuse_integers(kernel, slot);
  sim_dst_wrote(kernel, slot, a.format, SIM_MODIFIED);
  return SIM_OK;
}

sim_step sim_sfpu_with_two(sim_kernel *kernel, sim_sfpu_op op, uint32_t slot, uint32_t first,
                           uint32_t second) {
  sim_slot a;
  sim_target to;
  SIM_TRY(begin(kernel, init_of[op], &slot, 1, &a, slot, &to));
  if (sim_is_integer(a.format)) return refuse_integers(kernel, slot);
  sim_tile b;
  for (size_t i = 0; i < SIM_TILE_SIZE; i++) b.words[i] = second;
  sim_compute_of(kernel)->engine->sfpu[op](to, a.tile, &b, first);
  sim_dst_wrote(kernel, slot, TANTO_FLOAT32, SIM_MODIFIED);
  return SIM_OK;
}

static sim_write derived_from(const sim_slot *pair) {
  return pair[0].reduced || pair[1].reduced ? SIM_REDUCED : SIM_REPLACED;
}

sim_step sim_sfpu_binary(sim_kernel *kernel, sim_sfpu_op op, uint32_t a, uint32_t b,
                         uint32_t slot) {
  const uint32_t indices[] = {a, b};
  sim_slot pair[2];
  sim_target to;
  tanto_data_format format;
  SIM_TRY(begin(kernel, init_of[op], indices, 2, pair, slot, &to));
  SIM_TRY(join_formats(kernel, indices, pair, &format));
  if ((int)op >= SIM_SFPU_FLOAT_OP_COUNT && !sim_is_integer(format))
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                    "slots %u and %u hold floats, and this operation takes integers", a, b);
  if (!sim_is_integer(format))
    sim_compute_of(kernel)->engine->sfpu[op](to, pair[0].tile, pair[1].tile, 0);
  else if (!sim_integer_sfpu(to.tile, op, pair[0].tile, pair[1].tile, format == TANTO_INT32))
    return refuse_integers(kernel, pair[0].empty ? b : a);
  sim_dst_wrote(kernel, slot, format, derived_from(pair));
  return SIM_OK;
}

sim_step sim_sfpu_copy(sim_kernel *kernel, uint32_t slot, uint32_t from) {
  sim_slot a;
  sim_target to;
  SIM_TRY(begin(kernel, SIM_INIT_COPY_DEST, &from, 1, &a, slot, &to));
  if (to.tile != a.tile) *to.tile = *a.tile;
  sim_dst_wrote(kernel, slot, a.format, a.reduced ? SIM_REDUCED : SIM_REPLACED);
  return SIM_OK;
}

sim_step sim_sfpu_fill_integer(sim_kernel *kernel, uint32_t slot, uint32_t value) {
  sim_target to;
  SIM_TRY(begin(kernel, SIM_INIT_FILL, NULL, 0, NULL, slot, &to));
  for (size_t i = 0; i < SIM_TILE_SIZE; i++) to.tile->words[i] = value;
  /* Unsigned gives way to signed in a binary operation, so this suits either partner. */
  sim_dst_wrote(kernel, slot, to.wide && value > INT32_MAX ? TANTO_INT32 : TANTO_UINT32,
                SIM_MODIFIED);
  return SIM_OK;
}

sim_step sim_sfpu_where(sim_kernel *kernel, uint32_t condition, uint32_t yes, uint32_t no,
                        uint32_t slot) {
  const uint32_t indices[] = {yes, no, condition};
  sim_slot from[3];
  sim_target to;
  tanto_data_format format;
  SIM_TRY(begin(kernel, SIM_INIT_WHERE, indices, 3, from, slot, &to));
  SIM_TRY(join_formats(kernel, indices, from, &format));
  uint32_t telling = sim_is_integer(from[2].format) ? UINT32_MAX : INT32_MAX; /* -0 is false */
  for (size_t i = 0; i < SIM_TILE_SIZE; i++)
    to.tile->words[i] = from[!(from[2].tile->words[i] & telling)].tile->words[i];
  sim_dst_wrote(kernel, slot, format, derived_from(from));
  return SIM_OK;
}

sim_step sim_sfpu_typecast(sim_kernel *kernel, uint32_t slot, tanto_data_format from,
                           tanto_data_format format) {
  sim_slot a;
  sim_target to;
  SIM_TRY(sim_dst_check_width(kernel, format));
  SIM_TRY(begin(kernel, SIM_INIT_TYPECAST, &slot, 1, &a, slot, &to));
  if (!a.empty && sim_is_integer(a.format) != sim_is_integer(from))
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                    "slot %u holds %s, not the %s that this converts", slot,
                    sim_is_integer(a.format) ? "integers" : "floats", sim_format_names[from]);
  sim_tile converted;
  sim_convert(&converted, format, a.tile, sim_held_format(from), SIM_TILE_SIZE);
  sim_load_tile(kernel, to.tile, &converted, format, to.wide);
  sim_dst_wrote(kernel, slot, sim_held_format(format), SIM_MODIFIED);
  return SIM_OK;
}

/* SplitMix64's output function. */
static uint64_t scramble(uint64_t x) {
  x = (x + 1) * UINT64_C(0x9E3779B97F4A7C15);
  x = (x ^ x >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
  x = (x ^ x >> 27) * UINT64_C(0x94D049BB133111EB);
  return x ^ x >> 31;
}

sim_step sim_sfpu_dropout(sim_kernel *kernel, uint32_t slot, uint32_t probability, uint32_t scale) {
  sim_compute *compute = sim_compute_of(kernel);
  if (compute->in_tanto && !has_run(&compute->inits, SIM_INIT_DROPOUT))
    SIM_TRY(sim_find(kernel, TANTO_MISSING_INIT,
                     "the generator has no seed: call dropout_init() once, first"));
  sim_slot a;
  sim_target to;
  SIM_TRY(begin(kernel, SIM_INIT_DROPOUT, &slot, 1, &a, slot, &to));
  if (sim_is_integer(a.format)) return refuse_integers(kernel, slot);
  if (a.empty) *to.tile = *a.tile;
  compute->engine->dropout(to, scramble(compute->dropout_counter++), probability,
                           sim_float_of(scale));
  sim_dst_wrote(kernel, slot, TANTO_FLOAT32, SIM_MODIFIED);
  return SIM_OK;
}

sim_step sim_sfpu_random(sim_kernel *kernel, uint32_t slot, float least, float range) {
  sim_compute *compute = sim_compute_of(kernel);
  sim_target to;
  SIM_TRY(begin(kernel, SIM_INIT_RAND, NULL, 0, NULL, slot, &to));
  uint64_t key = scramble(compute->dropout_counter++);
  for (size_t i = 0; i < SIM_TILE_SIZE; i++)
    to.tile->floats[i] = (float)(scramble(key + i) >> 41) * 0x1p-23F * range;
  compute->engine->sfpu[SIM_SFPU_add_scalar](to, to.tile, to.tile, sim_bits_of(least));
  sim_dst_wrote(kernel, slot, TANTO_FLOAT32, SIM_REPLACED);
  return SIM_OK;
}
