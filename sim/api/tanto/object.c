#include "sim/api/tanto/object.h"

#include <inttypes.h>

#include "sim/chip/fault.h"
#include "sim/chip/region.h"

void sim_report_handle(sim_kernel *kernel) {
  sim_fail(kernel, TANTO_BAD_ARGUMENT,
           "an object here is none of the kernel's arguments, or is of the wrong kind");
}

sim_step sim_report_not_on_core(sim_kernel *kernel, const sim_arg *object, uint32_t core) {
  sim_xy at = sim_logical_xy(kernel->chip->arch, core);
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "'%s' does not exist on core (%u,%u)",
                  sim_object_name(object), at.x, at.y);
}

sim_step sim_report_stretch(sim_kernel *kernel, const sim_arg *object, sim_side side,
                            uint64_t offset, uint64_t count) {
  sim_stretch whole = {object};
  uint64_t limit = sim_whole_object(kernel, side, &whole);
  const char *frame = side == SIM_WRITE_FRAME ? "the write frame of " : "the read frame of ";
  if (!sim_shaped_is_whole(whole.format, whole.tile, offset | count))
    return sim_fail(kernel, TANTO_MISALIGNED,
                    "'%s' holds %s, which moves in whole tiles: offset %" PRIu64
                    " and count %" PRIu64 " must be multiples of %u",
                    sim_object_name(object), sim_format_names[whole.format], offset, count,
                    sim_tile_elements(whole.tile));
  uint64_t skipped = sim_shaped_bytes_of(whole.format, whole.tile, offset);
  uint64_t bytes = sim_shaped_bytes_of(whole.format, whole.tile, count);
  bool is_global = object->type == SIM_ARG_GLOBAL;
  SIM_TRY(
      sim_report(kernel, is_global && limit == 0 ? SIM_FAILURE : SIM_FINDING, TANTO_OUT_OF_BOUNDS,
                 "%" PRIu64 " element%s at offset %" PRIu64
                 " would pass the end of %s'%s', which has %" PRIu64,
                 count, sim_plural(count), offset, object->type == SIM_ARG_PIPE ? frame : "",
                 sim_object_name(object), sim_shaped_elements_in(whole.format, whole.tile, limit)));
  return is_global ? SIM_OK : sim_reach_anyway(kernel, whole.start + skipped, bytes);
}

sim_step sim_report_formats(sim_kernel *kernel, const sim_stretch *a, const sim_stretch *b) {
  if (a->format == b->format)
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                    "a transfer cannot convert %s between tiles of %ux%u and %ux%u",
                    sim_format_names[a->format], a->tile.height, a->tile.width, b->tile.height,
                    b->tile.width);
  return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                  "a transfer cannot convert between %s and %s: a math kernel can",
                  sim_format_names[a->format], sim_format_names[b->format]);
}

sim_step sim_multicast_targets(sim_kernel *kernel, const sim_arg *object, const uint32_t *words,
                               bool with_self, sim_cores *targets) {
  sim_multicast multicast = {{words[0], words[1]}, {words[2], words[3]}, with_self, words[4]};
  sim_order_corners(&multicast, kernel->config->noc);
  SIM_TRY(sim_route_multicast(kernel, kernel->config->noc, multicast, targets));
  SIM_EACH_CORE(core, targets) SIM_TRY(sim_check_on_core(kernel, object, core));
  return SIM_OK;
}
