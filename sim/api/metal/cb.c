/* Metal's circular buffer calls. Words: the buffer, and a count of pages. */
#include "sim/api/metal/compute.h"
#include "sim/chip/fault.h"

enum { RESERVE, PUSH, WAIT, POP };
enum { FRONT, BACK };

static sim_step move_pages(sim_kernel *kernel, uint32_t *words) {
  static sim_step (*const calls[])(sim_kernel *, uint32_t, uint32_t) = {
      [RESERVE] = sim_cb_reserve_back,
      [PUSH] = sim_cb_push_back,
      [WAIT] = sim_cb_wait_front,
      [POP] = sim_cb_pop_front,
  };
  SIM_TRY(sim_cb_check(kernel, words[0]));
  return calls[kernel->primitive->variant](kernel, words[0], words[1]);
}

static sim_step pointer(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_cb_check(kernel, words[0]));
  if (kernel->primitive->variant == BACK) SIM_TRY(sim_cb_await_back(kernel, words[0]));
  words[0] = kernel->primitive->variant == FRONT ? sim_cb_read_address(kernel, words[0])
                                                 : sim_cb_write_address(kernel, words[0]);
  return SIM_OK;
}

static sim_step await_back(sim_kernel *kernel, uint32_t *words) {
  return sim_cb_await_back(kernel, words[0]);
}

static sim_step has_pages(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_cb_check(kernel, words[0]));
  const sim_cb *cb = &kernel->core->cbs[words[0]];
  bool front = kernel->primitive->variant == FRONT;
  uint32_t pages = (int32_t)words[1] < 0 ? 0 : words[1];
  bool has = pages <= (front ? sim_cb_filled(cb) : sim_cb_free(cb));
  SIM_TRY(sim_cb_note_seen(kernel, words[0], front, has ? pages : 0));
  words[0] = has;
  return SIM_OK;
}

/* On a card the unpack thread mails this to the others, behind any word that it sent before. */
static sim_step find_tile(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_cb_check(kernel, words[0]));
  for (sim_processor to = SIM_MATH; to <= SIM_PACK; to++)
    if (sim_mail_in(&kernel->core->mail, SIM_UNPACK * SIM_PROCESSORS + to) > 0)
      return sim_fail(kernel, TANTO_ASSERTION,
                      "%s has yet to read a word from the unpack thread, and on a card would take "
                      "it for this call's result: read it first",
                      sim_processor_names[to]);
  words[0] = sim_cb_read_address(kernel, words[0]) +
             words[1] * kernel->core->cbs[words[0]].config->page_bytes;
  return SIM_OK;
}

static sim_step read_tile_value(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(find_tile(kernel, words));
  return sim_metal_load(kernel, words[0] + words[2] * sizeof *words, sizeof *words, &words[0]);
}

#define PAGES "uint32 cb, uint32 pages"

static const sim_primitive rows[] = {
    {"cb_reserve_back", PAGES, SIM_IN_ANY, move_pages,
     "Waits until circular buffer `cb` has room for `pages` pages.", RESERVE,
     .produces = "CB[cb]: RESERVED"},
    {"cb_push_back", PAGES, SIM_IN_ANY, move_pages,
     "Publishes the next `pages` pages of circular buffer `cb` to the kernel that reads it.", PUSH,
     .needs = "CB[cb]: WRITTEN", .produces = "CB[cb]: PUSHED"},
    {"cb_wait_front", PAGES, SIM_IN_ANY, move_pages,
     "Waits until circular buffer `cb` holds `pages` pages.", WAIT, .produces = "CB[cb]: HAS_DATA"},
    {"cb_pop_front", PAGES, SIM_IN_ANY, move_pages,
     "Discards the first `pages` pages of circular buffer `cb`, so that they can be written again.",
     POP, .needs = "CB[cb]: HAS_DATA", .produces = "CB[cb]: FREED"},
    {"get_read_ptr", "uint32 cb -> uint32", SIM_IN_ANY, pointer,
     "Returns the L1 address of the next page to read in circular buffer `cb`.", FRONT,
     .is_pure = true},
    {"get_write_ptr", "uint32 cb -> uint32", SIM_IN_ANY, pointer,
     "Returns the L1 address of the next page to write in circular buffer `cb`.", BACK,
     .is_pure = true},
    {"cb_pages_available_at_front", PAGES " -> bool", SIM_IN_ANY, has_pages,
     "Returns whether circular buffer `cb` holds `pages` pages, without waiting.", FRONT},
    {"cb_pages_reservable_at_back", PAGES " -> bool", SIM_IN_ANY, has_pages,
     "Returns whether circular buffer `cb` has room for `pages` pages, without waiting.", BACK},
};

static const sim_primitive internal_rows[] = {
    {"get_local_cb_interface", "uint32 cb", SIM_IN_MATH, await_back,
     "Waits for the room that the kernel has reserved in the buffer."},
    {"get_tile_address", "uint32 cb, uint32 tile -> uint32", SIM_IN_MATH, find_tile,
     "Gives all three threads the L1 address of a tile at the buffer's front."},
    {"read_tile_value", "uint32 cb, uint32 tile, uint32 word -> uint32", SIM_IN_MATH,
     read_tile_value, "Gives all three threads a word of a tile at the buffer's front."},
};
SIM_GROUP(metal_cb) {
  SIM_ADD_ROWS(SIM_FOR_METAL, rows);
  SIM_ADD_ROWS(SIM_FOR_HEADERS, internal_rows);
}
