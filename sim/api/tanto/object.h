/* From the handles and element offsets of Tanto's methods to the chip's bytes. Every method comes
   through here, so the checks are inline and only their reports are not. */
#pragma once

#include "sim/chip/fault.h"
#include "sim/chip/l1.h"
#include "sim/chip/route.h"

enum { SIM_IN_L1_OBJECT = SIM_ARG_PIPE | SIM_ARG_LOCAL };

typedef enum sim_side { SIM_READ_FRAME, SIM_WRITE_FRAME } sim_side;

/* Part of a global, of a local, or of a pipe's frame. */
typedef struct sim_stretch {
  const sim_arg *object;
  tanto_data_format format;
  sim_tile_shape tile;
  uint64_t start; /* a logical byte offset into a global, else an L1 address */
  uint32_t bytes;
} sim_stretch;

static inline const char *sim_object_name(const sim_arg *object) {
  return object->name ? object->name : "?";
}

__attribute__((cold)) void sim_report_handle(sim_kernel *kernel);
__attribute__((cold)) sim_step sim_report_not_on_core(sim_kernel *kernel, const sim_arg *object,
                                                      uint32_t core);
/* Goes on only if `allow` lets an overrun through. */
__attribute__((cold)) sim_step sim_report_stretch(sim_kernel *kernel, const sim_arg *object,
                                                  sim_side side, uint64_t offset, uint64_t count);
__attribute__((cold)) sim_step sim_report_formats(sim_kernel *kernel, const sim_stretch *a,
                                                  const sim_stretch *b);

/* Fails unless the handle is one of `types`, a set of sim_arg_type. */
SIM_INLINE sim_step sim_object(sim_kernel *kernel, uint32_t handle, unsigned types,
                               const sim_arg **object) {
  if (handle >= kernel->args->item_count || !(kernel->args->items[handle].type & types)) {
    sim_report_handle(kernel);
    return SIM_FAILED;
  }
  *object = &kernel->args->items[handle];
  return (*object)->type == SIM_ARG_PIPE ? sim_cb_check(kernel, (*object)->index) : SIM_OK;
}

SIM_INLINE bool sim_is_on_core(const sim_chip *chip, const sim_arg *object, uint32_t core) {
  switch (object->type) {
  case SIM_ARG_LOCAL: return sim_cores_has(&object->buffer->cores, core);
  case SIM_ARG_PIPE: return chip->cores[core].cbs[object->index].config;
  case SIM_ARG_SEMAPHORE: return sim_has_semaphore(chip->launch, core, object->index);
  default: return true;
  }
}

/* Fails for a local, a pipe or a semaphore whose grid lacks the core. */
SIM_INLINE sim_step sim_check_on_core(sim_kernel *kernel, const sim_arg *object, uint32_t core) {
  return sim_is_on_core(kernel->chip, object, core) ? SIM_OK
                                                    : sim_report_not_on_core(kernel, object, core);
}

/* Sets the stretch to where its object starts, and returns the object's bytes. */
SIM_INLINE uint64_t sim_whole_object(sim_kernel *kernel, sim_side side, sim_stretch *stretch) {
  const sim_arg *object = stretch->object;
  if (object->type != SIM_ARG_PIPE) {
    stretch->format = object->buffer->format;
    stretch->tile = object->buffer->tile;
    stretch->start = object->type == SIM_ARG_LOCAL ? object->buffer->address : 0;
    return object->buffer->logical_bytes;
  }
  const sim_cb *cb = &kernel->core->cbs[object->index];
  stretch->format = cb->config->format;
  stretch->tile = cb->config->tile;
  stretch->start = side == SIM_WRITE_FRAME ? sim_cb_write_address(kernel, object->index)
                                           : sim_cb_read_address(kernel, object->index);
  const sim_cb_port *port = &kernel->ports.of[object->index];
  uint32_t to_end = cb->config->pages - (side == SIM_WRITE_FRAME ? port->back : port->front).page;
  return sim_min(port->frame_pages, to_end) * cb->config->page_bytes;
}

/* `count` elements from `offset`, checked against the object's bound. `side` matters to pipes. */
SIM_INLINE sim_step sim_stretch_of(sim_kernel *kernel, uint32_t handle, unsigned types,
                                   sim_side side, uint64_t offset, uint64_t count,
                                   sim_stretch *stretch) {
  SIM_TRY(sim_object(kernel, handle, types, &stretch->object));
  uint64_t limit = sim_whole_object(kernel, side, stretch);
  uint64_t skipped = sim_shaped_bytes_of(stretch->format, stretch->tile, offset);
  uint64_t bytes = sim_shaped_bytes_of(stretch->format, stretch->tile, count);
  if (!sim_shaped_is_whole(stretch->format, stretch->tile, offset | count) ||
      skipped + bytes > limit)
    SIM_TRY(sim_report_stretch(kernel, stretch->object, side, offset, count));
  stretch->start += skipped;
  stretch->bytes = (uint32_t)bytes;
  return SIM_OK;
}

/* The same, of a local or a pipe on this core. */
SIM_INLINE sim_step sim_own_stretch(sim_kernel *kernel, uint32_t handle, sim_side side,
                                    uint64_t offset, uint64_t count, sim_stretch *stretch) {
  SIM_TRY(sim_stretch_of(kernel, handle, SIM_IN_L1_OBJECT, side, offset, count, stretch));
  return sim_check_on_core(kernel, stretch->object, kernel->core->index);
}

SIM_INLINE sim_step sim_check_same_format(sim_kernel *kernel, const sim_stretch *a,
                                          const sim_stretch *b) {
  bool is_same =
      a->format == b->format &&
      (!sim_is_block(a->format) || sim_tile_elements(a->tile) == sim_tile_elements(b->tile));
  return is_same ? SIM_OK : sim_report_formats(kernel, a, b);
}

/* `words` are two corners, in either order, and num_dests. Each target must have the object. */
sim_step sim_multicast_targets(sim_kernel *kernel, const sim_arg *object, const uint32_t *words,
                               bool with_self, sim_cores *targets);

/* On a card the packer untilizes only a width that is a constant. So that the timing model can
   tell, the compiler has rows of its own for any other. */
static inline void sim_add_varying_widths(sim_add_row *add, const sim_primitive *rows,
                                          size_t count) {
  for (size_t i = 0; i < count; i++) {
    sim_primitive row = rows[i];
    row.width_varies = true;
    if (row.moves_rows) add(SIM_FOR_COMPILERS, row);
  }
}
