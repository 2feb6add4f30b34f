#include "sim/chip/chip.h"

#include <stdlib.h>
#include <string.h>

#include "sim/chip/inquiry.h"
#include "sim/chip/junk.h"

const char *const sim_kind_names[] = {"reader", "writer", "math", NULL};

const char *sim_kernel_name(const sim_kernel *kernel) {
  static const char *const names[] = {"RISCV_1", "RISCV_0", "compute"};
  return (kernel->config->metalium_names ? names : sim_kind_names)[kernel->kind];
}

const char *sim_kernel_noun(const sim_kernel *kernel) {
  static const char *const nouns[][SIM_KERNEL_KINDS] = {
      {"reader", "writer", "math kernel"}, {"RISCV_1 kernel", "RISCV_0 kernel", "compute kernel"}};
  return nouns[kernel->config->metalium_names][kernel->kind];
}

tanto_status sim_chip_init(sim_chip *chip, const sim_arch *arch, sim_error *error) {
  *chip = (sim_chip){.arch = arch,
                     .idle.lock = PTHREAD_MUTEX_INITIALIZER,
                     .error_lock = PTHREAD_MUTEX_INITIALIZER,
                     .junk_lock = PTHREAD_MUTEX_INITIALIZER};
  tanto_status status = sim_memory_init(&chip->memory, arch, error);
  if (status != TANTO_OK) return status;
  chip->cores = calloc(sim_core_count(arch), sizeof *chip->cores);
  chip->annexes = calloc(sim_core_count(arch), sizeof *chip->annexes);
  if (!chip->cores || !chip->annexes) {
    free(chip->cores);
    free(chip->annexes);
    sim_memory_destroy(&chip->memory);
    return sim_error_set(error, TANTO_OUT_OF_MEMORY, "no host memory for the cores");
  }
  for (uint32_t i = 0; i < sim_core_count(arch); i++) {
    sim_core *core = &chip->cores[i];
    core->index = i;
    core->l1 = sim_memory_l1(&chip->memory, i);
    core->mail.words = chip->annexes[i].mail;
    for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
      core->kernels[kind].chip = chip;
      core->kernels[kind].core = core;
      core->kernels[kind].kind = (tanto_kernel_kind)kind;
      core->kernels[kind].ports.of = chip->annexes[i].ports[kind];
    }
  }
  return TANTO_OK;
}

void sim_chip_destroy(sim_chip *chip) {
  sim_junk_clear(chip);
  for (uint32_t i = 0; i < sim_core_count(chip->arch); i++) {
    for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
      sim_kernel *kernel = &chip->cores[i].kernels[kind];
      sim_noc_destroy(&kernel->noc);
      if (kernel->kept) kernel->drop_kept(kernel->kept);
    }
    free(chip->cores[i].compute);
  }
  free(chip->cores);
  free(chip->annexes);
  sim_memory_destroy(&chip->memory);
}

static void load_kernel(sim_kernel *kernel, const struct sim_assignment *assignment) {
  if (!assignment->config && kernel->state == SIM_ABSENT) return;
  kernel->config = assignment->config;
  kernel->args = assignment->args;
  kernel->state = assignment->config ? SIM_NEW : SIM_ABSENT;
  kernel->site = kernel->caller = 0;
  kernel->undefined = (sim_undefined){0};
  kernel->primitive = NULL;
  kernel->wait = (sim_wait){0};
  kernel->ports.pending = 0;
  kernel->steps = kernel->steps_at_progress = 0;
  kernel->grace_ends = 0;
  kernel->clock_lead = kernel->clock_high = 0;
  kernel->sizes = (tanto_kernel_sizes){0};
  kernel->progressed = kernel->polled = kernel->sfpu_is_behind = false;
  if (kernel->state == SIM_ABSENT) return;
  sim_ask_for_lines(kernel, 0);
  kernel->asked.effect = false;
  kernel->pace.is_kept = kernel->pace.idles = false;
  if (kernel->counts.transfers > 0) kernel->counts = (sim_counts){0};
  else memset(kernel->counts.tiles, 0, sizeof kernel->counts.tiles);
  sim_noc_reset(&kernel->noc);
  memcpy(kernel->core->l1 + sim_args_address(kernel->kind), kernel->args->words,
         kernel->args->word_count * sizeof(uint32_t));
}

/* Semaphores are set before any core starts, since a core may signal one that has not. */
void sim_chip_load(sim_chip *chip, const sim_launch *launch) {
  chip->launch = launch;
  chip->has_threads = false;
  chip->shelf.most_bytes = launch->shelf_bytes;
  sim_junk_clear(chip);
  atomic_store(&chip->failed_core, SIM_MAX_CORES);
  sim_memory_pin(&chip->memory);
  for (uint32_t i = 0; i < sim_core_count(chip->arch); i++) {
    chip->cores[i].has_linked = false;
    memset(chip->cores[i].mail.counts, 0, sizeof chip->cores[i].mail.counts);
    for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++)
      load_kernel(&chip->cores[i].kernels[kind], &launch->kernels[i][kind]);
  }
  sim_cb_load(chip, launch);
  for (size_t i = 0; i < launch->semaphore_count; i++) {
    const sim_semaphore_config *semaphore = &launch->semaphores[i];
    SIM_EACH_CORE(core, &semaphore->cores) {
      sim_word_store(chip->cores[core].l1 + sim_semaphore_address(semaphore->index),
                     semaphore->value);
    }
  }
}

void sim_chip_unload(sim_chip *chip) {
  tanto_report *report = chip->launch->report;
  sim_warnings_hand_over(&chip->warnings, chip->launch);
  for (uint32_t i = 0; i < sim_core_count(chip->arch); i++) {
    bool used = false;
    for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
      sim_kernel *kernel = &chip->cores[i].kernels[kind];
      used |= kernel->state != SIM_ABSENT;
      report->instructions += kernel->steps;
      if (kernel->state < SIM_LIVE) continue;
      sim_class_of(kernel)->stop(kernel);
      free(kernel->undefined.ram);
    }
    report->cores += used;
    free(chip->cores[i].vector_unit);
    chip->cores[i].vector_unit = NULL;
  }
  while (chip->idle.count > 0) free(chip->idle.units[--chip->idle.count]);
  chip->listeners.count = 0;
  sim_shelf_clear(&chip->shelf);
  sim_memory_unpin(&chip->memory);
  chip->launch = NULL;
}
