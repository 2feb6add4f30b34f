#include "sim/chip/fit.h"

#include "sim/chip/fault.h"

/* A card's compiler differs from ours, so a kernel that is a quarter too large may still fit. */
static bool is_clear_excess(uint64_t bytes, uint32_t room) { return bytes > room + room / 4; }

void sim_check_fit(sim_kernel *kernel) {
  if (kernel->config->code->symbols) return; /* its sizes are not a card's */
  const sim_arch *arch = kernel->chip->arch;
  tanto_kernel_sizes sizes = kernel->sizes;
  uint32_t for_code = arch->code_bytes[kernel->kind], ram = arch->ram_bytes[kernel->kind];
  if (is_clear_excess(sizes.code_bytes, for_code))
    sim_report_at(
        kernel, kernel->deepest, SIM_WARNING, TANTO_L1_OVERFLOW,
        "the kernel has %u bytes of code, and a card has %u for a %s kernel: unroll and inline "
        "less",
        sizes.code_bytes, for_code, sim_kernel_name(kernel));
  if (is_clear_excess((uint64_t)sizes.data_bytes + sizes.stack_bytes, ram))
    sim_report_at(kernel, kernel->deepest, SIM_WARNING, TANTO_L1_OVERFLOW,
                  "the kernel has %u bytes of stack and %u of static data, and on a card its "
                  "processor has %u for both: keep large arrays in L1",
                  sizes.stack_bytes, sizes.data_bytes, ram);
}

void sim_add_sizes(tanto_kernel_sizes *most, tanto_kernel_sizes more) {
  most->code_bytes = (uint32_t)sim_max(most->code_bytes, more.code_bytes);
  most->data_bytes = (uint32_t)sim_max(most->data_bytes, more.data_bytes);
  most->stack_bytes = (uint32_t)sim_max(most->stack_bytes, more.stack_bytes);
}
