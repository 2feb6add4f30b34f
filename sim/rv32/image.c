#include "rv32/image.h"

#include <stdlib.h>
#include <string.h>

#include "chip.h"

static sim_place locate(const sim_kernel *kernel, sim_site site) {
  const rv32_image *image = (const rv32_image *)kernel->config->code;
  size_t low = 0, high = image->line_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (image->lines[middle].instruction <= site) low = middle + 1;
    else high = middle;
  }
  if (low == 0 || image->lines[low - 1].file >= image->file_count)
    return (sim_place){image->files[0], 0};
  const rv32_line *line = &image->lines[low - 1];
  return (sim_place){image->files[line->file], line->line};
}

static void destroy(sim_code *code) {
  rv32_image *image = (rv32_image *)code;
  for (size_t i = 0; i < image->file_count; i++) free(image->files[i]);
  free(image->files);
  free(image->lines);
  free(image->data);
  free(image->instructions);
  free(image);
}

static const sim_code_class image_class = {
    .start = rv32_hart_start, .resume = rv32_hart_resume, .locate = locate, .destroy = destroy};

static bool fill(rv32_image *image, const rv32_source *source) {
  image->instruction_count = (uint32_t)source->instruction_count;
  image->entry = source->entry;
  image->data_bytes = (uint32_t)(source->data_bytes + source->zeroed_bytes);
  image->line_count = source->line_count;
  image->instructions = calloc(source->instruction_count + 1, sizeof *image->instructions);
  image->data = calloc(image->data_bytes + 1, 1);
  image->lines = calloc(source->line_count + 1, sizeof *image->lines);
  image->files = calloc(source->file_count, sizeof *image->files);
  if (!image->instructions || !image->data || !image->lines || !image->files) return false;

  rv32_decode(source->code, image->instruction_count, image->instructions);
  if (source->data_bytes > 0) memcpy(image->data, source->data, source->data_bytes);
  if (source->line_count > 0)
    memcpy(image->lines, source->lines, source->line_count * sizeof *image->lines);
  for (; image->file_count < source->file_count; image->file_count++) {
    image->files[image->file_count] = strdup(source->files[image->file_count]);
    if (!image->files[image->file_count]) return false;
  }
  return true;
}

tanto_status rv32_image_create(const rv32_source *source, sim_code **out, sim_error *error) {
  size_t data_bytes = source->data_bytes + source->zeroed_bytes;
  if (source->instruction_count > RV32_MAX_INSTRUCTIONS || data_bytes > RV32_MAX_DATA_BYTES)
    return sim_error_set(error, TANTO_COMPILE,
                         "%s has %zu instructions and %zu bytes of data; the limits are %u and %u",
                         source->files[0], source->instruction_count, data_bytes,
                         RV32_MAX_INSTRUCTIONS, RV32_MAX_DATA_BYTES);
  if (source->entry >= source->instruction_count)
    return sim_error_set(error, TANTO_COMPILE, "%s starts outside its code", source->files[0]);
  rv32_image *image = calloc(1, sizeof *image);
  if (image) image->code = (sim_code){&image_class, 1};
  if (!image || !fill(image, source)) {
    if (image) destroy(&image->code);
    return sim_error_set(error, TANTO_OUT_OF_MEMORY, "no host memory for the kernel's code");
  }
  *out = &image->code;
  return TANTO_OK;
}
