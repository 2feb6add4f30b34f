/* Turns the work of the unpacker, the FPU, the SFPU and the packer into their threads' actions. */
#include "sim/compute/dst.h"
#include "sim/observers/timing/costs.h"
#include "sim/observers/timing/record.h"

static void tiles(const moment *m, sim_thread_kind thread, double cycles, uint32_t count,
                  uint32_t from, uint32_t to) {
  if (count == 0) return;
  if (m->recorder->owed > 0) work(m, thread, 0);
  put(m, thread,
      (sim_action){SIM_DO_TILES, .cycles = (float)cycles, .a = count, .b = from | to << 8});
}

static double size_of(sim_operand tile) { return tile.bytes / TILE_BYTES; }

static void unpack(const moment *m, const sim_engine_event *event) {
  double size = (event->keeps_a ? 0 : size_of(event->a)) + (event->keeps_b ? 0 : size_of(event->b));
  tiles(m, SIM_UNPACK_THREAD, TILE_UNPACK * size, 1, SIM_NO_QUEUE, SIM_SOURCE_QUEUE);
}

static void compute(const moment *m, const sim_engine_event *event, double cycles) {
  if (!event->unpacked) unpack(m, event);
  tiles(m, SIM_MATH_THREAD, cycles, 1, SIM_SOURCE_QUEUE, SIM_NO_QUEUE);
}

static void convert(const moment *m, const sim_engine_event *event, double in, double out) {
  uint32_t count = event->tiles;
  tiles(m, SIM_UNPACK_THREAD, in * size_of(event->a), count, SIM_NO_QUEUE, SIM_SOURCE_QUEUE);
  tiles(m, SIM_MATH_THREAD, TILE_FPU_PASS, count, SIM_SOURCE_QUEUE, SIM_BLOCK_QUEUE);
  tiles(m, SIM_PACK_THREAD, out * size_of(event->out), count, SIM_BLOCK_QUEUE, SIM_NO_QUEUE);
}

void sim_record_engine(const moment *m, const sim_engine_event *event) {
  double passes = event->compares ? 1 : m->kernel->config->fidelity;
  switch (event->op) {
  case SIM_OP_COPY:
  case SIM_OP_ADD: compute(m, event, TILE_FPU_PASS); break;
  case SIM_OP_MUL:
  case SIM_OP_REDUCE: compute(m, event, TILE_FPU_PASS * passes); break;
  case SIM_OP_MATMUL:
    compute(m, event,
            TILE_MATMUL_PASS * passes +
                TILE_MATMUL_WAIT * (size_of(event->a) + size_of(event->b)) / 2);
    break;
  case SIM_OP_UNPACK: unpack(m, event); break;
  case SIM_OP_TRANSPOSE_SLOT: work(m, SIM_MATH_THREAD, TILE_TRANSPOSE_SLOT); break;
  case SIM_OP_SFPU: work(m, SIM_MATH_THREAD, event->cycles); break;
  case SIM_OP_PACK:
    if (event->part != m->recorder->pack_mask) work(m, SIM_PACK_THREAD, INIT_PACK_MASK);
    m->recorder->pack_mask = event->part;
    work(m, SIM_PACK_THREAD,
         (event->out.pitch ? TILE_PACK_UNTILIZE_PACK : TILE_PACK) * size_of(event->out));
    break;
  case SIM_OP_TILIZE: convert(m, event, TILE_TILIZE_UNPACK, TILE_PACK); break;
  case SIM_OP_UNTILIZE: convert(m, event, TILE_UNTILIZE_UNPACK, TILE_UNTILIZE_PACK); break;
  case SIM_OP_PACK_UNTILIZE:
    convert(m, event, TILE_PACK_UNTILIZE_UNPACK, TILE_PACK_UNTILIZE_PACK);
    break;
  }
}

/* An init costs the same whether the kernel called it or the simulator made it for the kernel. */
void sim_record_inits(const moment *m) {
  static const double costs[SIM_INIT_KINDS][SIM_THREAD_KINDS] = {
      [SIM_INIT_ENGINES] = {[SIM_UNPACK_THREAD] = INIT_ENGINES, [SIM_PACK_THREAD] = INIT_ENGINES},
      [SIM_INIT_SOURCE_FORMAT] = {[SIM_UNPACK_THREAD] = INIT_FORMAT},
      [SIM_INIT_PACK_FORMAT] = {[SIM_PACK_THREAD] = 2 * INIT_FORMAT},
      [SIM_INIT_UNPACKER] = {[SIM_UNPACK_THREAD] = INIT_UNIT},
      [SIM_INIT_FPU] = {[SIM_MATH_THREAD] = INIT_UNIT},
      [SIM_INIT_SFPU] = {[SIM_MATH_THREAD] = INIT_SFPU},
      [SIM_INIT_PACKER] = {[SIM_PACK_THREAD] = INIT_UNIT},
  };
  const uint32_t *made = sim_compute_of(m->kernel)->inits.made;
  uint32_t *priced = m->recorder->priced_inits;
  if (memcmp(made, priced, sizeof m->recorder->priced_inits) == 0) return;
  for (sim_thread_kind thread = SIM_UNPACK_THREAD; thread < SIM_THREAD_KINDS; thread++) {
    double cycles = 0;
    for (int kind = 0; kind < SIM_INIT_KINDS; kind++)
      cycles += (made[kind] - priced[kind]) * costs[kind][thread];
    if (cycles > 0) put(m, thread, (sim_action){SIM_DO_WORK, .cycles = (float)cycles});
  }
  memcpy(priced, made, sizeof m->recorder->priced_inits);
}
