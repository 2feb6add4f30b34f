#include "sim/rv32/frames.h"

#include "sim/rv32/image.h"

void rv32_each_line(const sim_code *code, sim_see_line *see, void *data) {
  const rv32_image *image = (const rv32_image *)code;
  for (size_t i = 0; i < image->statement_count; i++)
    if (image->statements[i].is_first)
      see(data, rv32_place_of(image, image->statements[i].instruction));
}

/* Inside a library function, the kernel counts as being at the user's call. */
uint32_t rv32_depth(const sim_kernel *kernel) {
  enum { INLINED_PER_CALL = 256 };
  const rv32_hart *hart = rv32_hart_of(kernel);
  const rv32_image *image = rv32_image_of(kernel);
  uint32_t depth = hart->depth;
  sim_site site = kernel->site;
  while (depth > 0 && hart->depth - depth < RV32_CALLS_KEPT && rv32_place_of(image, site).line == 0)
    site = hart->calls[--depth % RV32_CALLS_KEPT];
  return depth * INLINED_PER_CALL + image->marks[site].inlined;
}

static void put_word(FILE *out, uint32_t word) { fwrite(&word, sizeof word, 1, out); }

static void put_site(FILE *out, const rv32_image *image, sim_site site) {
  sim_place place = rv32_place_of(image, site);
  put_word(out, site);
  put_word(out, place.line);
  put_word(out, image->marks[site].line_bit && !image->marks[site].is_first);
  fprintf(out, "%s%c", place.file, 0);
}

/* Writes the registers, the RAM from the stack pointer on, the current site, and the site of each
   call that led there. lua/tanto/debug/machine.lua reads this. */
void rv32_dump(const sim_kernel *kernel, FILE *out) {
  const rv32_hart *hart = rv32_hart_of(kernel);
  fwrite(hart->x, sizeof *hart->x, RV32_SINK, out);
  uint32_t unused = hart->x[RV32_SP] - SIM_RAM_BASE;
  if (unused > hart->stack_bytes) unused = 0;
  put_word(out, SIM_RAM_BASE + unused);
  put_word(out, hart->ram_bytes - unused);
  fwrite(hart->ram + unused, 1, hart->ram_bytes - unused, out);
  put_site(out, rv32_image_of(kernel), kernel->site);
  for (uint32_t i = 0; i < hart->depth && i < RV32_CALLS_KEPT; i++)
    put_site(out, rv32_image_of(kernel), hart->calls[(hart->depth - 1 - i) % RV32_CALLS_KEPT]);
}
