/* What a Metal kernel can learn about itself: its arguments, its place and its buffers. */
#include "sim/chip/fault.h"

enum { COMMON = 1, CHECKED = 2 };

/* The common arguments follow the core's own. A pointer may be taken to the end of either. */
static sim_step find_argument(sim_kernel *kernel, uint32_t *words) {
  uint32_t variant = kernel->primitive->variant, index = words[0];
  uint32_t own = kernel->args->word_count - kernel->args->common_count;
  uint32_t count = variant & COMMON ? kernel->args->common_count : own;
  words[0] = sim_args_address(kernel->kind) + 4 * (variant & COMMON ? own + index : index);
  if (!(variant & CHECKED) || index < count) return SIM_OK;
  sim_note_missing_argument(kernel, (int32_t)index, variant & COMMON);
  words[0] = SIM_NO_ARGUMENT;
  return SIM_OK;
}

enum { LOGICAL, PHYSICAL };

static sim_step get_place(sim_kernel *kernel, uint32_t *words) {
  const sim_arch *arch = kernel->chip->arch;
  uint32_t core = kernel->core->index;
  sim_xy at = kernel->primitive->variant == LOGICAL ? sim_logical_xy(arch, core)
                                                    : sim_noc_xy(kernel->chip, core);
  words[0] = at.y << 6 | at.x;
  return SIM_OK;
}

static sim_step is_own_core(sim_kernel *kernel, uint32_t *words) {
  sim_xy place = {words[0] & 63, words[0] >> 6 & 63};
  words[0] = sim_core_at(kernel->chip->arch, place) == (int)kernel->core->index;
  return SIM_OK;
}

static sim_step get_cb_pages(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_cb_check(kernel, words[0]));
  const sim_cb_config *config = kernel->core->cbs[words[0]].config;
  words[0] = config->page_bytes;
  words[1] = config->pages;
  return SIM_OK;
}

static sim_step get_page_size(sim_kernel *kernel, uint32_t *words) {
  sim_memory *memory = &kernel->chip->memory;
  const sim_buffer *buffer =
      words[1] ? sim_memory_find_dram(memory, words[0]) : sim_memory_find_l1(memory, words[0]);
  if (!buffer)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "no buffer in %s has the address 0x%x",
                    words[1] ? "DRAM" : "L1", words[0]);
  words[0] = buffer->page_bytes;
  return SIM_OK;
}

static const sim_primitive rows[] = {
    {"get_arg_addr", "uint32 index -> uint32", SIM_IN_ANY, find_argument,
     "The L1 address of a runtime argument.", 0},
    {"get_arg_val", "uint32 index -> uint32", SIM_IN_ANY, find_argument,
     "The L1 address of a runtime argument, for a load that must not be used unless it exists.",
     CHECKED, .in_poll = SIM_FINDS_ARGUMENT},
    {"get_common_arg_addr", "uint32 index -> uint32", SIM_IN_ANY, find_argument,
     "The L1 address of a common runtime argument.", COMMON},
    {"get_common_arg_val", "uint32 index -> uint32", SIM_IN_ANY, find_argument,
     "The L1 address of a common runtime argument, for a load that must not be used unless it "
     "exists.",
     COMMON | CHECKED, .in_poll = SIM_FINDS_COMMON_ARGUMENT},
    {"get_logical_xy", "-> uint32", SIM_IN_ANY, get_place,
     "This core's logical coordinates, as y << 6 | x.", LOGICAL, .in_poll = SIM_GIVES_CONSTANT},
    {"get_physical_xy", "-> uint32", SIM_IN_ANY, get_place,
     "This core's coordinates on the NoC, as y << 6 | x.", PHYSICAL, .in_poll = SIM_GIVES_CONSTANT},
    {"is_own_core", "uint32 place -> bool", SIM_IN_ANY, is_own_core,
     "Whether physical or translated coordinates, as y << 6 | x, are this core's."},
    {"get_cb_pages", "uint32 cb -> uint64", SIM_IN_ANY, get_cb_pages,
     "A circular buffer's page size, and in the high word its number of pages."},
    {"get_page_size", "uint32 address, bool in_dram -> uint32", SIM_IN_ANY, get_page_size,
     "The page size of the buffer at an address.", .in_poll = SIM_GIVES_CONSTANT},
};
SIM_GROUP(metal_kernel) { SIM_ADD_ROWS(SIM_FOR_HEADERS, rows); }
