#include "sim/observers/check/written.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct sim_written_map {
  uint64_t blamed_start, blamed_end;
  char file[SIM_PATH_BYTES];
  uint32_t line;
  const char *kernel;
  uint8_t bits[];
} sim_written_map;

/* This part of a buffer belongs to the checker, and changes while the rest is constant. */
static sim_written *written_of(const sim_buffer *buffer) { return (sim_written *)&buffer->written; }

static bool is_all_written(const sim_memory *memory, const sim_buffer *buffer) {
  return buffer->written.all || buffer->written.as_of != atomic_load(&memory->unchecked_launches);
}

bool check_written_bits(const sim_memory *memory, const sim_buffer *buffer, bool will_clear,
                        check_bits *out) {
  sim_written *written = written_of(buffer);
  bool all = is_all_written(memory, buffer);
  *out = (check_bits){NULL};
  if (all && !will_clear) return true;
  uint64_t bits = buffer->backing ? buffer->backing_bytes
                                  : (uint64_t)buffer->bank_bytes * sim_core_count(memory->arch);
  if (!written->map) written->map = calloc(1, sizeof *written->map + sim_divide_up(bits, 8));
  if (!written->map) return false;
  out->bits = written->map->bits;
  if (!all) return true;
  check_bits_fill(*out, bits, true);
  written->map->kernel = NULL;
  written->all = false;
  written->as_of = atomic_load(&memory->unchecked_launches);
  return true;
}

void check_written_blame(const sim_buffer *buffer, uint64_t start, uint64_t end, const char *file,
                         uint32_t line, const char *kernel) {
  sim_written_map *map = buffer->written.map;
  if (map->kernel && map->line == line && strcmp(map->file, file) == 0) {
    start = sim_min(start, map->blamed_start);
    end = sim_max(end, map->blamed_end);
  } else {
    snprintf(map->file, sizeof map->file, "%s", file);
  }
  map->blamed_start = start;
  map->blamed_end = end;
  map->line = line;
  map->kernel = kernel;
}

bool check_piece_written(const sim_memory *memory, sim_piece piece) {
  check_bits all;
  if (!check_written_bits(memory, piece.buffer, false, &all)) return false;
  check_bits_fill(check_bits_after(all, piece.offset), piece.bytes, true);
  return true;
}

/* The gap between a page's end and its stride goes with its last byte, as kernels move both. */
bool check_written_by_host(const sim_memory *memory, const sim_buffer *buffer, uint64_t offset,
                           uint64_t bytes) {
  if (bytes == buffer->pages * buffer->page_bytes) written_of(buffer)->all = true;
  if (is_all_written(memory, buffer)) return true;
  for (uint64_t end = offset + bytes; offset < end;) {
    uint64_t page = offset / buffer->page_bytes, in_page = offset % buffer->page_bytes;
    uint64_t next = sim_min(end, (page + 1) * buffer->page_bytes);
    uint64_t count = next % buffer->page_bytes ? next - offset : buffer->stride - in_page;
    uint64_t start = sim_buffer_page_offset(memory->arch, buffer, page) + in_page;
    if (!check_piece_written(memory, (sim_piece){buffer, start, (uint32_t)count})) return false;
    offset = next;
  }
  return true;
}

void check_written_unseen(sim_memory *memory) { atomic_fetch_add(&memory->unchecked_launches, 1); }

/* Whether a byte of a tiled tensor belongs to an element beyond its height or width. */
static bool is_padding(const sim_buffer *buffer, uint64_t offset) {
  uint64_t height = buffer->written.tiled_height, width = buffer->written.tiled_width;
  if (height == 0 || width == 0) return false;
  sim_tile_shape shape = buffer->tile;
  uint32_t tile_bytes = sim_shaped_tile_bytes(buffer->format, shape);
  uint64_t tile = offset / tile_bytes, byte = offset % tile_bytes;
  uint64_t exponents = sim_exponent_bytes(buffer->format, shape);
  uint64_t index = byte < exponents ? byte * SIM_FACE_SIDE
                                    : (byte - exponents) * 8 / sim_formats[buffer->format].bits;
  if (index >= sim_tile_elements(shape)) return true;
  uint64_t face_height = sim_face_height(shape), faces_across = shape.width / SIM_FACE_SIDE;
  uint64_t line = index / SIM_FACE_SIDE, face = line / face_height;
  uint64_t across = sim_divide_up(width, shape.width);
  uint64_t row = tile / across % sim_divide_up(height, shape.height) * shape.height +
                 face / faces_across * face_height + line % face_height;
  uint64_t column =
      tile % across * shape.width + face % faces_across * SIM_FACE_SIDE + index % SIM_FACE_SIDE;
  return row >= height || column >= width;
}

static tanto_status report(const sim_buffer *buffer, uint64_t size, uint64_t offset, uint64_t bit,
                           sim_error *error) {
  const sim_written_map *map = buffer->written.map;
  sim_error_set(error, TANTO_UNINITIALIZED,
                "the host reads element %" PRIu64 " (in page order) of the %" PRIu64
                " %s at %s 0x%x, but ",
                sim_buffer_elements_in(buffer, offset), size, sim_format_names[buffer->format],
                buffer->backing ? "DRAM" : "L1", buffer->address);
  if (!map->kernel || bit < map->blamed_start || bit >= map->blamed_end) {
    sim_text_add(&error->message, "nothing defined was written there: make a kernel write all of "
                                  "it, or fill it first");
    return TANTO_UNINITIALIZED;
  }
  sim_text_add(&error->message,
               "it comes from memory that nothing wrote: fill the source of this write\n  %s, at "
               "%s:%u",
               map->kernel, map->file, map->line);
  sim_error_place(error, map->file, map->line);
  return TANTO_UNINITIALIZED;
}

tanto_status check_read_by_host(const sim_memory *memory, const sim_buffer *buffer, uint64_t size,
                                uint64_t offset, uint64_t bytes, sim_error *error) {
  check_bits all;
  if (!check_written_bits(memory, buffer, false, &all))
    return sim_error_set(error, TANTO_OUT_OF_MEMORY, "no host memory to check the read");
  uint64_t total = sim_buffer_bytes_of(buffer, size), end = all.bits ? offset + bytes : 0;
  for (uint64_t page = offset / buffer->page_bytes; page * buffer->page_bytes < end; page++) {
    uint64_t start = page * buffer->page_bytes;
    uint64_t in_row = page % buffer->pages_per_row * buffer->page_bytes;
    uint64_t logical = page / buffer->pages_per_row * buffer->row_bytes + in_row;
    if (logical >= total) break;
    uint64_t stop = sim_min(sim_min(buffer->page_bytes, buffer->row_bytes - in_row),
                            sim_min(total - logical, end - start));
    check_bits bits = check_bits_after(all, sim_buffer_page_offset(memory->arch, buffer, page));
    for (uint64_t i = offset - sim_min(offset, start); i < stop; i++) {
      i += check_bits_first_clear(check_bits_after(bits, i), stop - i);
      if (i < stop && !is_padding(buffer, logical + i))
        return report(buffer, size, logical + i, bits.at + i, error);
    }
  }
  return TANTO_OK;
}
