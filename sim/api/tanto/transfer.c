/* Tanto's reads and writes. Their words start: this object, its offset, the other object, its
   offset, the count. */
#include <inttypes.h>

#include "sim/api/tanto/object.h"
#include "sim/chip/fault.h"

enum { ANYWHERE = SIM_IN_L1_OBJECT | SIM_ARG_GLOBAL };

typedef struct ends {
  sim_transfer own;
  sim_stretch other;
} ends;

SIM_INLINE sim_step find_ends(sim_kernel *kernel, const uint32_t *words,
                              enum sim_direction direction, sim_side own_side, ends *found) {
  sim_stretch own;
  SIM_TRY(sim_own_stretch(kernel, words[0], own_side, words[1], words[4], &own));
  sim_side other_side = direction == SIM_READ ? SIM_READ_FRAME : SIM_WRITE_FRAME;
  SIM_TRY(
      sim_stretch_of(kernel, words[2], ANYWHERE, other_side, words[3], words[4], &found->other));
  found->own = (sim_transfer){direction, kernel->config->noc, (uint32_t)own.start, own.bytes};
  return sim_check_same_format(kernel, &own, &found->other);
}

SIM_INLINE sim_step with_core(sim_kernel *kernel, const uint32_t *words,
                              enum sim_direction direction, uint32_t core) {
  ends found;
  SIM_TRY(find_ends(kernel, words, direction,
                    direction == SIM_READ ? SIM_WRITE_FRAME : SIM_READ_FRAME, &found));
  const sim_arg *other = found.other.object;
  if (other->type == SIM_ARG_GLOBAL)
    return sim_noc_with_buffer(kernel, &found.own, other->buffer, found.other.start);
  SIM_TRY(sim_check_on_core(kernel, other, core));
  return sim_noc_with_core(kernel, &found.own, core, (uint32_t)found.other.start);
}

static sim_step transfer(sim_kernel *kernel, uint32_t *words) {
  kernel->noc.moving = false;
  return with_core(kernel, words, kernel->primitive->variant, kernel->core->index);
}

/* Ronin's form for a distributed global, whose words after the global are a page, an offset within
   it, and the count. */
static sim_step with_page(sim_kernel *kernel, uint32_t *words) {
  const sim_arg *global;
  SIM_TRY(sim_object(kernel, words[2], SIM_ARG_GLOBAL, &global));
  const sim_buffer *buffer = global->buffer;
  uint64_t page = words[3], end = (uint64_t)words[4] + words[5];
  if (page >= buffer->pages)
    SIM_TRY(sim_report(kernel, page > INT32_MAX / buffer->page_bytes ? SIM_FAILURE : SIM_FINDING,
                       TANTO_OUT_OF_BOUNDS,
                       "there is no page %" PRIu64 " in '%s', which has %" PRIu64, page,
                       sim_object_name(global), buffer->pages));
  uint64_t in_row = page % buffer->pages_per_row * buffer->page_bytes;
  uint64_t size = sim_shaped_elements_in(buffer->format, buffer->tile,
                                         sim_min(buffer->page_bytes, buffer->row_bytes - in_row));
  if (end > size)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                    "%u element%s at offset %u would pass the end of page %" PRIu64
                    " of '%s', which has %" PRIu64,
                    words[5], sim_plural(words[5]), words[4], page, sim_object_name(global), size);
  uint64_t start = sim_shaped_elements_in(
      buffer->format, buffer->tile, page / buffer->pages_per_row * buffer->row_bytes + in_row);
  return transfer(kernel,
                  (uint32_t[]){words[0], words[1], words[2], (uint32_t)start + words[4], words[5]});
}

static sim_step remote(sim_kernel *kernel, uint32_t *words) {
  uint32_t core;
  kernel->noc.moving = false;
  SIM_TRY(sim_route_to_core(kernel, (sim_xy){words[5], words[6]}, &core));
  return with_core(kernel, words, kernel->primitive->variant, core);
}

/* A pipe is multicast from the frame that was just filled, before its push. */
static sim_step multicast(sim_kernel *kernel, uint32_t *words) {
  ends found;
  sim_cores targets;
  const sim_arg *other;
  kernel->noc.moving = false;
  SIM_TRY(sim_object(kernel, words[2], SIM_IN_L1_OBJECT, &other));
  SIM_TRY(find_ends(kernel, words, SIM_WRITE, SIM_WRITE_FRAME, &found));
  SIM_TRY(sim_multicast_targets(kernel, other, &words[5], kernel->primitive->variant, &targets));
  return sim_noc_multicast(kernel, &found.own, &targets, (uint32_t)found.other.start);
}

static sim_step move_init(sim_kernel *kernel, uint32_t *words) {
  const sim_arg *object;
  SIM_TRY(sim_object(kernel, words[0], SIM_IN_L1_OBJECT, &object));
  kernel->noc.moving = true;
  kernel->noc.move_count = words[1];
  return SIM_OK;
}

static sim_step move(sim_kernel *kernel, uint32_t *words) {
  if (!kernel->noc.moving)
    return sim_fail(kernel, TANTO_MISSING_INIT,
                    "move() needs a move_init(count) before it, with no other transfer between");
  const uint32_t read[] = {words[0], words[1], words[2], words[3], kernel->noc.move_count};
  return with_core(kernel, read, SIM_READ, kernel->core->index);
}

static sim_step barrier(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  return sim_noc_barrier(
      kernel, (sim_barrier){kernel->config->noc, kernel->primitive->variant, SIM_ANY_ID});
}

#define READ_FROM(types) "uint32 dst_offset, " types " src, uint32 src_offset, uint32 count"
#define WRITE_TO(types) "uint32 src_offset, " types " dst, uint32 dst_offset, uint32 count"
#define RECTANGLE ", uint32 x_start, uint32 y_start, uint32 x_end, uint32 y_end, uint32 num_dests"

static const sim_primitive rows[] = {
    {"pipe|local.read", READ_FROM("global|local|pipe"), SIM_IN_DATAFLOW, transfer,
     "Starts to read `count` elements from `src` into a local, or into a pipe's write frame.",
     SIM_READ, .in_poll = SIM_STARTS_UNICAST},
    {"pipe|local.write", WRITE_TO("global|local|pipe"), SIM_IN_DATAFLOW, transfer,
     "Starts to write `count` elements to `dst` from a local, or from a pipe's read frame.",
     SIM_WRITE, .in_poll = SIM_STARTS_UNICAST},
    {"pipe|local.read",
     "uint32 dst_offset, global src, uint32 src_page, uint32 src_offset, uint32 count",
     SIM_IN_DATAFLOW, with_page,
     "Starts to read `count` elements of `src`, from `src_offset` within page `src_page`.",
     SIM_READ, .in_poll = SIM_STARTS_UNICAST},
    {"pipe|local.write",
     "uint32 src_offset, global dst, uint32 dst_page, uint32 dst_offset, uint32 count",
     SIM_IN_DATAFLOW, with_page,
     "Starts to write `count` elements to `dst`, at `dst_offset` within page `dst_page`.",
     SIM_WRITE, .in_poll = SIM_STARTS_UNICAST},
    {"pipe|local.read", READ_FROM("local|pipe") ", uint32 x, uint32 y", SIM_IN_DATAFLOW, remote,
     "Starts to read `count` elements from `src` on core (x, y) into this object.", SIM_READ,
     .in_poll = SIM_STARTS_UNICAST},
    {"pipe|local.write", WRITE_TO("local|pipe") ", uint32 x, uint32 y", SIM_IN_DATAFLOW, remote,
     "Starts to write `count` elements from this object to `dst` on core (x, y).", SIM_WRITE,
     .in_poll = SIM_STARTS_UNICAST},
    {"pipe|local.write_mcast", WRITE_TO("local|pipe") RECTANGLE, SIM_IN_DATAFLOW, multicast,
     "Starts to write `count` elements from a local, or from a pipe's write frame, to `dst` on the "
     "other cores of a rectangle, of which there must be `num_dests`.",
     false},
    {"pipe|local.write_mcast_with_self", WRITE_TO("local|pipe") RECTANGLE, SIM_IN_DATAFLOW,
     multicast,
     "Does the same as `write_mcast`, but if the rectangle includes this core, also writes to this "
     "core, which `num_dests` then counts.",
     true},
    {"pipe|local.move_init", "uint32 count", SIM_IN_DATAFLOW, move_init,
     "Sets the number of elements that each following `move` copies. Any other read or write "
     "cancels the setting."},
    {"pipe|local.move", "uint32 dst_offset, local|pipe src, uint32 src_offset", SIM_IN_DATAFLOW,
     move,
     "Starts to read from `src` on this core into this object, with the count that `move_init` has "
     "set."},
    {"read_barrier", "", SIM_IN_DATAFLOW, barrier,
     "Waits until all the reads and moves that this kernel has started are complete.",
     SIM_READS_LANDED, .in_poll = SIM_AWAITS_TRANSFERS},
    {"write_barrier", "", SIM_IN_DATAFLOW, barrier,
     "Waits until all the writes and semaphore updates that this kernel has started are complete.",
     SIM_WRITES_LANDED | SIM_INCREMENTS_LANDED, .in_poll = SIM_AWAITS_TRANSFERS},
};
SIM_GROUP(tanto_transfer) { SIM_ADD_ROWS(SIM_FOR_TANTO, rows); }
