#include "tanto/object.h"

#include <inttypes.h>

#include "fault.h"
#include "l1.h"

static const char *name_of(const sim_arg *object) { return object->name ? object->name : "?"; }

sim_step sim_object(sim_kernel *kernel, uint32_t handle, unsigned types, const sim_arg **object) {
  if (handle >= kernel->args->item_count || !(kernel->args->items[handle].type & types)) {
    sim_fail(kernel, TANTO_BAD_ARGUMENT,
             "an object here is none of the kernel's arguments, or is of the wrong kind");
    return SIM_FAILED;
  }
  *object = &kernel->args->items[handle];
  return (*object)->type == SIM_ARG_PIPE ? sim_cb_check(kernel, (*object)->index) : SIM_OK;
}

static bool is_on_core(const sim_chip *chip, const sim_arg *object, uint32_t core) {
  switch (object->type) {
  case SIM_ARG_LOCAL: return sim_cores_has(&object->buffer->cores, core);
  case SIM_ARG_PIPE: return chip->cores[core].cbs[object->index].config;
  case SIM_ARG_SEMAPHORE: return sim_has_semaphore(chip->launch, core, object->index);
  default: return true;
  }
}

sim_step sim_check_on_core(sim_kernel *kernel, const sim_arg *object, uint32_t core) {
  if (is_on_core(kernel->chip, object, core)) return SIM_OK;
  sim_xy at = sim_logical_xy(kernel->chip->arch, core);
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "'%s' does not exist on core (%u,%u)",
                  name_of(object), at.x, at.y);
}

/* Sets the stretch to where the object starts, and returns its bytes. */
static uint64_t whole_object(const sim_kernel *kernel, sim_side side, sim_stretch *stretch) {
  const sim_arg *object = stretch->object;
  if (object->type != SIM_ARG_PIPE) {
    stretch->format = object->buffer->format;
    stretch->start = object->type == SIM_ARG_LOCAL ? object->buffer->address : 0;
    return sim_buffer_logical_bytes(object->buffer);
  }
  const sim_cb *cb = &kernel->core->cbs[object->index];
  stretch->format = cb->config->format;
  stretch->start = side == SIM_WRITE_FRAME ? sim_cb_write_address(kernel, object->index)
                                           : sim_cb_read_address(kernel, object->index);
  uint64_t frame = (uint64_t)kernel->ports.of[object->index].frame_pages * cb->config->page_bytes;
  return sim_min(frame, sim_cb_end_address(cb) - stretch->start);
}

sim_step sim_stretch_of(sim_kernel *kernel, uint32_t handle, unsigned types, sim_side side,
                        uint64_t offset, uint64_t count, sim_stretch *stretch) {
  SIM_TRY(sim_object(kernel, handle, types, &stretch->object));
  uint64_t limit = whole_object(kernel, side, stretch);
  if (!sim_is_whole(stretch->format, offset | count))
    return sim_fail(kernel, TANTO_MISALIGNED,
                    "'%s' holds bfloat8_b, which moves in whole tiles: offset %" PRIu64
                    " and count %" PRIu64 " must be multiples of 1024",
                    name_of(stretch->object), offset, count);
  uint64_t skipped = sim_bytes_of(stretch->format, offset);
  uint64_t bytes = sim_bytes_of(stretch->format, count);
  if (skipped + bytes > limit) {
    const char *frame = side == SIM_WRITE_FRAME ? "the write frame of " : "the read frame of ";
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                    "%" PRIu64 " element%s at offset %" PRIu64
                    " would pass the end of %s'%s', which has %" PRIu64,
                    count, sim_plural(count), offset,
                    stretch->object->type == SIM_ARG_PIPE ? frame : "", name_of(stretch->object),
                    sim_elements_in(stretch->format, limit));
  }
  stretch->start += skipped;
  stretch->bytes = (uint32_t)bytes;
  return SIM_OK;
}

sim_step sim_own_stretch(sim_kernel *kernel, uint32_t handle, sim_side side, uint64_t offset,
                         uint64_t count, sim_stretch *stretch) {
  SIM_TRY(sim_stretch_of(kernel, handle, SIM_IN_L1_OBJECT, side, offset, count, stretch));
  return sim_check_on_core(kernel, stretch->object, kernel->core->index);
}

sim_step sim_check_same_format(sim_kernel *kernel, const sim_stretch *a, const sim_stretch *b) {
  if (a->format == b->format) return SIM_OK;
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
