#include "sim/chip/undefined.h"

#include <stdio.h>
#include <stdlib.h>

#include "sim/chip/fault.h"

static sim_label describe(const struct sim_missing *missing) {
  const char *kind = missing->is_common ? "common " : "";
  sim_label label;
  if (missing->first == missing->last)
    snprintf(label.text, sizeof label.text, "%sargument %d, but the host gave this core %u", kind,
             missing->first, missing->given);
  else
    snprintf(label.text, sizeof label.text, "%sarguments %d to %d, but the host gave this core %u",
             kind, missing->first, missing->last, missing->given);
  return label;
}

void sim_note_missing_argument(sim_kernel *kernel, int32_t index, uint32_t given, bool is_common) {
  struct sim_missing *missing = &kernel->undefined.missing;
  struct sim_missing one = {true, is_common, index, index, given, kernel->site};
  if (sim_checks(kernel, SIM_STRICT))
    sim_warn(kernel, TANTO_OUT_OF_BOUNDS, "Watcher would stop the kernel, since it reads %s",
             describe(&one).text);
  if (!missing->any || missing->is_common != is_common) *missing = one;
  if (index < missing->first) missing->first = index;
  if (index > missing->last) missing->last = index;
}

static sim_step report_missing(sim_kernel *kernel) {
  const struct sim_missing *missing = &kernel->undefined.missing;
  return sim_report_at(kernel, missing->site, SIM_FINDING, TANTO_OUT_OF_BOUNDS,
                       "the kernel reads %s, and line %u uses what it got", describe(missing).text,
                       sim_locate(kernel, kernel->site).line);
}

sim_step sim_use_undefined(sim_kernel *kernel, const char *what) {
  if (!kernel->undefined.from_memory) return report_missing(kernel);
  return sim_find(kernel, TANTO_UNINITIALIZED,
                  "a value from memory that nothing wrote decides %s: write that memory first, or "
                  "stop before the padding",
                  what);
}

sim_step sim_store_undefined(sim_kernel *kernel) {
  return kernel->undefined.from_memory ? SIM_OK : report_missing(kernel);
}

uint8_t *sim_undefined_in_ram(const sim_kernel *kernel, uint32_t address) {
  uint8_t *ram = kernel->undefined.ram;
  return ram && address >= SIM_RAM_BASE ? ram + (address - SIM_RAM_BASE) : NULL;
}

sim_step sim_follow_ram(sim_kernel *kernel) {
  if (!kernel->undefined.ram) kernel->undefined.ram = calloc(SIM_RAM_BYTES, 1);
  if (kernel->undefined.ram) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory to follow an undefined value");
}
