#include "sim/chip/undefined.h"

#include <stdio.h>
#include <stdlib.h>

#include "sim/chip/fault.h"

static sim_label describe(const sim_kernel *kernel, sim_cause cause) {
  bool is_common = cause.kind == SIM_FROM_COMMON_ARGUMENT;
  uint32_t common = kernel->args->common_count;
  sim_label label;
  snprintf(label.text, sizeof label.text, "%sargument %d, but the host gave this core %u",
           is_common ? "common " : "", cause.index,
           is_common ? common : kernel->args->word_count - common);
  return label;
}

void sim_note_missing_argument(sim_kernel *kernel, int32_t index, bool is_common) {
  kernel->undefined.asked =
      (sim_cause){is_common ? SIM_FROM_COMMON_ARGUMENT : SIM_FROM_ARGUMENT, index, kernel->site};
  if (sim_checks(kernel, SIM_STRICT))
    sim_warn(kernel, TANTO_OUT_OF_BOUNDS, "Watcher would stop the kernel, since it reads %s",
             describe(kernel, kernel->undefined.asked).text);
}

sim_step sim_use_undefined(sim_kernel *kernel, sim_cause cause, const char *what) {
  if (cause.kind != SIM_FROM_MEMORY)
    return sim_report_at(kernel, cause.site, SIM_FINDING, TANTO_OUT_OF_BOUNDS,
                         "the kernel reads %s, and line %u uses what it got",
                         describe(kernel, cause).text, sim_locate(kernel, kernel->site).line);
  return sim_find(kernel, TANTO_UNINITIALIZED,
                  "a value from memory that nothing wrote decides %s: write that memory first, or "
                  "stop before the padding",
                  what);
}

sim_step sim_store_undefined(sim_kernel *kernel, sim_cause cause) {
  return cause.kind == SIM_FROM_MEMORY ? SIM_OK : sim_use_undefined(kernel, cause, NULL);
}

uint8_t *sim_undefined_in_ram(const sim_kernel *kernel, uint32_t address) {
  sim_undefined_ram *ram = kernel->undefined.ram;
  return ram && address >= SIM_RAM_BASE ? ram->bits + (address - SIM_RAM_BASE) : NULL;
}

sim_cause *sim_cause_in_ram(const sim_kernel *kernel, uint32_t address) {
  return &kernel->undefined.ram->causes[(address - SIM_RAM_BASE) / sizeof(uint32_t)];
}

sim_step sim_follow_ram(sim_kernel *kernel) {
  if (!kernel->undefined.ram) kernel->undefined.ram = calloc(1, sizeof(sim_undefined_ram));
  if (kernel->undefined.ram) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory to follow an undefined value");
}
