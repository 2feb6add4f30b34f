/* Prints a pipe's tile or a DST slot row by row. */
#include <stdlib.h>
#include <string.h>

#include "sim/api/tanto/object.h"
#include "sim/chip/fault.h"
#include "sim/chip/print.h"
#include "sim/compute/dst.h"
#include "sim/engine/ieee/convert.h"
#include "sim/engine/small_tile.h"

/* One text, so that no other kernel's lines come between the rows. */
static sim_step print_rows(sim_kernel *kernel, const sim_text *title, const sim_tile *tile,
                           tanto_data_format held, sim_tile_shape shape) {
  enum { ELEMENT_BYTES = 20 };
  char *all = malloc(title->length + (size_t)SIM_TILE_SIZE * ELEMENT_BYTES);
  if (!all) return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory to print a tile");
  size_t bytes = title->length;
  memcpy(all, title->chars, bytes);
  sim_text line;
  for (uint32_t row = 0; row < shape.height; row++) {
    sim_text_clear(&line);
    sim_text_add(&line, "\n  %2u:", row);
    for (uint32_t column = 0; column < shape.width; column++) {
      size_t at = sim_tile_offset(row, column);
      sim_text_add(&line, " ");
      if (held == TANTO_FLOAT32) sim_print_number(&line, tile->floats[at], true);
      else if (held == TANTO_INT32) sim_text_add(&line, "%d", (int32_t)tile->words[at]);
      else sim_text_add(&line, "%u", tile->words[at]);
    }
    memcpy(all + bytes, line.chars, line.length);
    bytes += line.length;
  }
  sim_step step = sim_print(kernel, all, bytes);
  free(all);
  return step;
}

static sim_step print_pipe(sim_kernel *kernel, uint32_t *words) {
  sim_side side = (sim_side)kernel->primitive->variant;
  sim_stretch page;
  SIM_TRY(sim_own_stretch(kernel, words[0], side, 0, 0, &page));
  uint64_t size = sim_tile_elements(page.tile);
  SIM_TRY(sim_own_stretch(kernel, words[0], side, words[1] * size, size, &page));
  sim_tile stored, tile;
  sim_tile_expand(&stored, kernel->core->l1 + page.start, page.format, page.tile);
  tanto_data_format held = sim_held_format(page.format);
  sim_convert(&tile, held, &stored, page.format, SIM_TILE_SIZE);
  sim_text title;
  sim_text_clear(&title);
  sim_text_add(&title, "tile %u of the %s frame of %s (%s)", words[1],
               side == SIM_READ_FRAME ? "read" : "write",
               sim_cb_label(kernel, page.object->index).text, sim_format_names[page.format]);
  return print_rows(kernel, &title, &tile, held, page.tile);
}

static sim_step print_slot(sim_kernel *kernel, uint32_t *words) {
  sim_tile tile;
  tanto_data_format held;
  SIM_TRY(sim_dst_peek(kernel, words[0], &tile, &held));
  sim_text title;
  sim_text_clear(&title);
  sim_text_add(&title, "DST slot %u", words[0]);
  return print_rows(kernel, &title, &tile, held, SIM_FULL_TILE);
}

static const sim_primitive rows[] = {
    {"pipe.print", "uint32 tile", SIM_IN_ANY, print_pipe,
     "Prints the elements of tile number `tile` of the read frame.", SIM_READ_FRAME},
    {"pipe.print_back", "uint32 tile", SIM_IN_ANY, print_pipe,
     "Prints the elements of tile number `tile` of the write frame.", SIM_WRITE_FRAME},
    {"math.print", "slot idst", SIM_IN_MATH, print_slot, "Prints the elements of DST slot `idst`."},
};
SIM_GROUP(tanto_print_tile) {
  SIM_ADD_ROWS(SIM_FOR_TANTO, rows);
  add(SIM_FOR_HEADERS, (sim_primitive){"print_slot", "uint32 idst", SIM_IN_MATH, print_slot,
                                       "Prints the elements of DST slot `idst`."});
}
