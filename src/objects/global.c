#include <inttypes.h>

#include "src/objects/program.h"

enum { MAX_PAGE_BYTES = 1 << 30 };

const char *const host_strategy_names[] = {"height", "width", "block", "ordered", NULL};
const char *const host_orientation_names[] = {"row_major", "col_major", NULL};

tanto_status host_check_elements(tanto_data_format format, sim_tile_shape tile, uint64_t size,
                                 const char *what) {
  HOST_TRY(host_check_enum("data format", sim_format_names, format));
  if (sim_shaped_is_whole(format, tile, size)) return TANTO_OK;
  return host_fail(TANTO_BAD_ARGUMENT,
                   "%s comes in whole tiles, so the %s must be a multiple of %u, not %" PRIu64,
                   sim_format_names[format], what, sim_tile_elements(tile), size);
}

static tanto_status lay_out_pages(sim_buffer *buffer, uint32_t size,
                                  const tanto_global_options *options) {
  tanto_data_format format = buffer->format;
  uint64_t page_size = sim_buffer_elements_in(buffer, options->page_bytes);
  if (page_size == 0 || sim_buffer_bytes_of(buffer, page_size) != options->page_bytes ||
      options->page_bytes > MAX_PAGE_BYTES)
    return host_fail(TANTO_BAD_ARGUMENT,
                     "a page of %u bytes must hold whole %s of %s, and take at most %d bytes",
                     options->page_bytes, sim_is_block(format) ? "tiles" : "elements",
                     sim_format_names[format], MAX_PAGE_BYTES);
  uint64_t row_size = options->row_size ? options->row_size : page_size;
  HOST_TRY(host_check_elements(format, buffer->tile, row_size, "row size"));
  buffer->page_bytes = options->page_bytes;
  buffer->row_bytes = sim_buffer_bytes_of(buffer, row_size);
  buffer->pages_per_row = sim_divide_up(row_size, page_size);
  buffer->pages = sim_divide_up(size, row_size) * buffer->pages_per_row;
  buffer->logical_bytes = sim_divide_up(size, row_size) * buffer->row_bytes;
  return TANTO_OK;
}

static void list_cores(const sim_arch *arch, tanto_range range, tanto_orientation orientation,
                       sim_shard *shard) {
  uint32_t width = range.x_end - range.x_start + 1, height = range.y_end - range.y_start + 1;
  for (uint32_t i = 0; i < width * height; i++) {
    uint32_t x = orientation == TANTO_ROW_MAJOR ? i % width : i / height;
    uint32_t y = orientation == TANTO_ROW_MAJOR ? i / width : i % height;
    shard->cores[shard->core_count++] =
        (uint8_t)((range.y_start + y) * arch->grid_width + range.x_start + x);
  }
}

/* Block shards keep their rows and columns, so they take a corner of the rectangle. */
static tanto_status fit_blocks(const tanto_shard *spec, uint64_t down, uint64_t across,
                               tanto_range *corner) {
  if (spec->range_count != 1)
    return host_fail(TANTO_BAD_ARGUMENT, "block sharding needs one rectangle of cores, not %zu",
                     spec->range_count);
  *corner = spec->ranges[0];
  uint32_t width = corner->x_end - corner->x_start + 1,
           height = corner->y_end - corner->y_start + 1;
  uint64_t along_x = sim_max(1, spec->orientation == TANTO_ROW_MAJOR ? across : down);
  uint64_t along_y = sim_max(1, spec->orientation == TANTO_ROW_MAJOR ? down : across);
  if (along_x > width || along_y > height)
    return host_fail(TANTO_BAD_ARGUMENT,
                     "the block shards need %" PRIu64 "x%" PRIu64 " cores, but the grid is %ux%u",
                     along_x, along_y, width, height);
  corner->x_end = corner->x_start + (uint32_t)along_x - 1;
  corner->y_end = corner->y_start + (uint32_t)along_y - 1;
  return TANTO_OK;
}

static tanto_status check_banks(const sim_arch *arch, const tanto_shard *spec) {
  if (spec->range_count > 0) HOST_NEED(spec->ranges);
  uint32_t taken = 0;
  for (size_t i = 0; i < spec->range_count; i++) {
    tanto_range range = spec->ranges[i];
    if (range.x_start > range.x_end || range.x_end >= arch->dram_banks || range.y_start ||
        range.y_end)
      return host_fail(TANTO_BAD_ARGUMENT,
                       "(%u,%u)-(%u,%u) is not a range of DRAM banks: they are (0,0) to (%u,0)",
                       range.x_start, range.y_start, range.x_end, range.y_end,
                       arch->dram_banks - 1);
    uint32_t banks = (2U << range.x_end) - (1U << range.x_start);
    if (taken & banks)
      return host_fail(TANTO_BAD_ARGUMENT, "DRAM bank %d is in two ranges",
                       __builtin_ctz(taken & banks));
    taken |= banks;
  }
  return TANTO_OK;
}

static tanto_status lay_out_shards(const sim_arch *arch, sim_buffer *buffer,
                                   const tanto_shard *spec) {
  HOST_KNOWN(spec, "tanto_shard");
  HOST_TRY(host_check_enum("shard strategy", host_strategy_names, spec->strategy));
  HOST_TRY(host_check_enum("shard orientation", host_orientation_names, spec->orientation));
  bool in_dram = buffer->placement == SIM_IN_DRAM;
  HOST_TRY(in_dram ? check_banks(arch, spec)
                   : host_cores_of(arch, spec->ranges, spec->range_count, &buffer->cores));
  if (spec->range_count == 0 || spec->height == 0 || spec->width == 0)
    return host_fail(TANTO_BAD_ARGUMENT, "a shard's grid and shape cannot be empty");
  uint32_t room = in_dram ? arch->bank_bytes : arch->l1_bytes;
  if ((uint64_t)spec->height * spec->width > room / (in_dram ? buffer->stride : 1))
    return host_fail(in_dram ? TANTO_DRAM_OVERFLOW : TANTO_L1_OVERFLOW,
                     "a shard of %ux%u pages cannot fit %u bytes of %s", spec->height, spec->width,
                     room, in_dram ? "a DRAM bank" : "L1");
  uint64_t rows = buffer->pages / buffer->pages_per_row;
  uint64_t down = sim_divide_up(rows, spec->height);
  uint64_t across = sim_divide_up(buffer->pages_per_row, spec->width);
  if ((spec->strategy == TANTO_HEIGHT_SHARDED && across > 1) ||
      (spec->strategy == TANTO_WIDTH_SHARDED && down > 1))
    return host_fail(TANTO_BAD_ARGUMENT,
                     "a %s shard must span the buffer's %s, but it has %ux%u pages and the buffer "
                     "%" PRIu64 "x%" PRIu64,
                     host_strategy_names[spec->strategy],
                     spec->strategy == TANTO_HEIGHT_SHARDED ? "width" : "height", spec->height,
                     spec->width, rows, buffer->pages_per_row);

  if (!in_dram) buffer->placement = SIM_SHARDED;
  buffer->shard = (sim_shard){spec->height, spec->width};
  if (spec->strategy == TANTO_BLOCK_SHARDED) {
    tanto_range corner = {0};
    HOST_TRY(fit_blocks(spec, down, across, &corner));
    list_cores(arch, corner, spec->orientation, &buffer->shard);
    return TANTO_OK;
  }
  for (size_t i = 0; i < spec->range_count; i++)
    list_cores(arch, spec->ranges[i], spec->orientation, &buffer->shard);
  if (down * across <= buffer->shard.core_count) return TANTO_OK;
  return host_fail(TANTO_BAD_ARGUMENT, "there are %" PRIu64 " shards, but the grid has %u %s%s",
                   down * across, buffer->shard.core_count, in_dram ? "bank" : "core",
                   sim_plural(buffer->shard.core_count));
}

static void destroy(void *object) {
  tanto_global *global = object;
  if (global->buffer) sim_memory_free(host_memory(global), global->buffer);
}

tanto_status tanto_global_create_with(tanto_device *device, tanto_data_format format, uint32_t size,
                                      const tanto_global_options *options, tanto_global **out) {
  HOST_USE(device);
  HOST_NEED(options);
  HOST_KNOWN(options, "tanto_global_options");
  HOST_NEED(out);
  sim_tile_shape tile;
  HOST_TRY(host_tile_shape(options->tile, &tile));
  HOST_TRY(host_check_elements(format, tile, size, "size"));
  HOST_TRY(host_check_enum("memory", host_memory_names, options->memory));
  const sim_arch *arch = host_arch(device);
  bool in_dram = options->memory == TANTO_DRAM;
  sim_buffer shape = {
      .placement = in_dram ? SIM_IN_DRAM : SIM_IN_L1, .format = format, .tile = tile};
  HOST_TRY(lay_out_pages(&shape, size, options));
  shape.stride =
      (uint32_t)sim_round_up(shape.page_bytes, in_dram ? arch->dram_align : SIM_L1_ALIGN);
  if (options->shard) HOST_TRY(lay_out_shards(arch, &shape, options->shard));

  tanto_global *global = host_new(sizeof *global, device, destroy);
  if (!global) return TANTO_OUT_OF_MEMORY;
  global->size = size;
  tanto_status status = host_charge_memory(
      sizeof *global + sizeof shape + sim_buffer_host_bytes(arch, &shape), &global->object.charge);
  if (status == TANTO_OK)
    status = sim_memory_allocate(host_memory(device), &shape, !options->uninitialized,
                                 &global->buffer, host_error());
  if (status == TANTO_OK) *out = global;
  else host_release(global);
  return status;
}

tanto_status tanto_global_create(tanto_device *device, tanto_data_format format, uint32_t size,
                                 uint32_t log2_page_size, tanto_global **out) {
  uint32_t page_bytes = 0;
  HOST_TRY(host_page_bytes(format, log2_page_size, &page_bytes));
  return tanto_global_create_with(device, format, size, &(tanto_global_options){page_bytes}, out);
}

tanto_status host_page_bytes(tanto_data_format format, uint32_t log2_page_size, uint32_t *bytes) {
  enum { MAX_LOG2 = 28 };
  if (log2_page_size > MAX_LOG2)
    return host_fail(TANTO_BAD_ARGUMENT, "log2_page_size is %u, but can be at most %d",
                     log2_page_size, MAX_LOG2);
  HOST_TRY(host_check_elements(format, SIM_FULL_TILE, 1U << log2_page_size, "page size"));
  *bytes = (uint32_t)sim_bytes_of(format, 1U << log2_page_size);
  return TANTO_OK;
}

tanto_device *tanto_global_device(const tanto_global *global) { return global->object.device; }
tanto_data_format tanto_global_data_format(const tanto_global *global) {
  return global->buffer->format;
}
uint32_t tanto_global_size(const tanto_global *global) { return global->size; }
uint32_t tanto_global_page_bytes(const tanto_global *global) { return global->buffer->page_bytes; }
uint32_t tanto_global_address(const tanto_global *global) { return global->buffer->address; }

tanto_tile tanto_global_tile(const tanto_global *global) {
  return (tanto_tile){global->buffer->tile.height, global->buffer->tile.width};
}

uint32_t tanto_global_page_size(const tanto_global *global) {
  return (uint32_t)sim_buffer_elements_in(global->buffer, global->buffer->page_bytes);
}

int tanto_global_log2_page_size(const tanto_global *global) {
  uint32_t size = tanto_global_page_size(global);
  return size & (size - 1) ? -1 : __builtin_ctz(size);
}

uint64_t tanto_global_bytes(const tanto_global *global) {
  return global->buffer->pages * global->buffer->page_bytes;
}
