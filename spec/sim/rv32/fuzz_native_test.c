/* Random programs leave the same registers, memory, faults and counts with and without translation,
   at each pause. Each is translated early and often, so that its translated code meets paths and
   addresses that the interpreter has not yet noted. */
#include <string.h>

#include "sim/rv32/plan.h"
#include "spec/support/rv32_array_loops.h"

enum { NEAR = 256 }; /* each pause compares this many bytes on either side of an edge of memory */

static long outcomes[STATUS_COUNT];
static uint64_t all_steps, interpreted_steps;

typedef struct side {
  sim_chip chip;
  sim_launch launch;
  sim_error error;
  tanto_report report;
  atomic_bool cancelled;
  sim_kernel *kernel;
  rv32_hart *hart;
} side;

static side sides[2]; /* the interpreter's, and the translator's */

static void start(side *s, const sim_kernel_config *config, const uint32_t *registers,
                  uint64_t allowed) {
  static const sim_args none = {.words = words};
  s->launch = (sim_launch){.settings = {.native = s != sides, .allowed = allowed},
                           .cancelled = &s->cancelled,
                           .report = &s->report,
                           .error = &s->error};
  s->launch.kernels[0][TANTO_READER] = (struct sim_assignment){config, &none};
  s->error = (sim_error){0};
  s->report = (tanto_report){0};
  sim_chip_load(&s->chip, &s->launch);
  s->kernel = &s->chip.cores[0].kernels[TANTO_READER];
  CHECK_EQUAL(rv32_hart_start(s->kernel), SIM_OK);
  s->kernel->state = SIM_LIVE;
  s->hart = rv32_hart_of(s->kernel);
  s->hart->depth = registers[0] % 100;
  memcpy(s->hart->x + 3, registers + 3, (RV32_SINK - 3) * sizeof *registers);
}

#define CHECK_SAME(field) CHECK_EQUAL(sides[1].field, sides[0].field)
#define CHECK_SAME_BYTES(start, bytes) CHECK(memcmp(sides[0].start, sides[1].start, bytes) == 0)

static void compare_pause(void) {
  CHECK_SAME(kernel->site);
  CHECK_SAME(kernel->steps);
  for (int i = 0; i < RV32_SINK; i++) CHECK_SAME(hart->x[i]);
  CHECK_SAME(kernel->caller);
  CHECK_SAME(kernel->polled);
  CHECK_SAME(kernel->deepest);
  CHECK_SAME(kernel->sizes.stack_bytes);
  CHECK_SAME(hart->depth);
  CHECK_SAME(error.code);
  CHECK_SAME_BYTES(hart->calls, sizeof sides->hart->calls);
  CHECK(strcmp(sides[0].error.message.chars, sides[1].error.message.chars) == 0);
  for (uint32_t i = 0; i < 3; i++)
    CHECK_SAME_BYTES(kernel->core->l1 + edge(i) - NEAR, (i < 2 ? 2 : 1) * NEAR);
  CHECK_SAME_BYTES(hart->ram, NEAR);
  CHECK_SAME_BYTES(hart->ram + RV32_STACK_BYTES - 2 * NEAR, 2 * NEAR + DATA_BYTES + NEAR);
}

static void run_both(const sim_kernel_config *config, const uint32_t *registers, bool translates) {
  uint64_t allowed = draw(2) ? 0 : 1ULL << TANTO_MISALIGNED | 1ULL << TANTO_OUT_OF_BOUNDS;
  for (int i = 0; i < 2; i++) start(&sides[i], config, registers, allowed);
  sim_step step = SIM_PREEMPTED;
  for (int turn = 0; turn < (translates ? 30 : 1) && step == SIM_PREEMPTED; turn++) {
    uint64_t fuel = translates ? 1 + draw(draw(4) ? 200 : 5000) : 2 * RV32_MOST_FUEL;
    if (translates && (turn == 0 || draw(20) == 0)) rv32_translate_noted(sides[1].kernel);
    sides[1].hart->native.heat = 0;
    rv32_image_of(sides[1].kernel)->native->heat = 0;
    uint64_t before = sides[0].kernel->steps;
    step = rv32_hart_resume(sides[0].kernel, fuel);
    CHECK_EQUAL(rv32_hart_resume(sides[1].kernel, fuel), step);
    compare_pause();
    all_steps += sides[0].kernel->steps - before;
    interpreted_steps += sides[1].hart->native.heat;
    if (draw(2)) sides[0].kernel->polled = sides[1].kernel->polled = false;
  }
  outcomes[sides->error.code]++;
  for (int i = 0; i < 2; i++) sim_chip_unload(&sides[i].chip);
  CHECK_SAME(report.warning_count);
  for (size_t i = 0; i < sides->report.warning_count; i++) CHECK_SAME(report.warnings[i].count);
  for (int i = 0; i < 2; i++) sim_warnings_free(&sides[i].report);
}

static void try_a_program(void) {
  sim_kernel_config config = {.code = make_program()};
  uint32_t registers[RV32_SINK];
  for (int run = 0; run < 6; run++) {
    for (int i = 0; i < RV32_SINK; i++)
      if (i < POINTERS || i >= LENGTH) registers[i] = some_value();
      else if (run == 0 || draw(8) == 0) registers[i] = some_pointer();
    if (draw(8)) registers[LENGTH] = 12 + draw(24);
    run_both(&config, registers, true);
  }
  sim_code_release(config.code);
}

/* The loop is translated with its arrays far inside their memory, and then meets that memory's
   ends. */
static void try_arrays(void) {
  sim_kernel_config config = {.code = make_array_program()};
  bool in_ram[] = {draw(4) == 0, draw(4) == 0, false};
  for (int run = 0; run < 40; run++) {
    uint32_t registers[RV32_SINK];
    for (int i = 0; i < RV32_SINK; i++) registers[i] = run < 2 ? draw(2) : draw(1 << draw(5));
    for (uint32_t i = 0; i < 3; i++) {
      uint32_t start = edge(in_ram[i] ? 3 : 0), end = edge(in_ram[i] ? 5 : 2);
      uint32_t distance = draw(1 << draw(draw(3) ? 8 : 18)) & (draw(8) ? ~3U : ~0U);
      registers[i < 2 ? POINTERS + i : RV32_A0] = run < 2 || draw(2) ? start + (end - start) / 8 * 4
                                                  : draw(3)          ? end - distance
                                                                     : start + distance;
    }
    registers[14] = draw(0);
    for (int i = LENGTHS; i <= LENGTH; i++) registers[i] = run < 2 ? 1000 : draw(1 << draw(6));
    registers[COUNTERS] = 1 + draw(run > 1 && draw(40) == 0 ? 10000 : 12);
    run_both(&config, registers, run < 2);
  }
  sim_code_release(config.code);
}

static void try_both_kinds(void) {
  try_a_program();
  try_arrays();
  if (draw(50)) return;
  CHECK_SAME_BYTES(kernel->core->l1, arch->l1_bytes);
  CHECK_SAME_BYTES(hart->ram, SIM_RAM_BYTES);
  for (uint32_t at = 0; at < arch->l1_bytes; at += sizeof at) { /* for the loads of indices */
    uint32_t word = draw(0);
    for (int i = 0; i < 2; i++) memcpy(sides[i].kernel->core->l1 + at, &word, sizeof word);
  }
}

int main(void) {
  sim_open_catalogue();
  for (arch = sim_archs; arch < sim_archs + 2; arch++) {
    for (int i = 0; i < 2; i++) CHECK_OK(sim_chip_init(&sides[i].chip, arch, &sides[i].error));
    fuzz(1500, try_both_kinds);
    for (int i = 0; i < 2; i++) sim_chip_destroy(&sides[i].chip);
  }
  printf("%llu of %llu steps were interpreted\n", (unsigned long long)interpreted_steps,
         (unsigned long long)all_steps);
#if defined(__x86_64__)
  CHECK(interpreted_steps < all_steps / 2);
#endif
  CHECK(outcomes[TANTO_OK] > 1000 && outcomes[TANTO_OUT_OF_BOUNDS] > 100 &&
        outcomes[TANTO_MISALIGNED] > 100 && outcomes[TANTO_ILLEGAL_INSTRUCTION] > 100);
  return 0;
}
