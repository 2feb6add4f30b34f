#include <inttypes.h>
#include <stdlib.h>

#include "src/objects/program.h"

const char *const host_pipe_kind_names[] = {"input", "output", "intermed", NULL};

static tanto_status check_config(const sim_arch *arch, const sim_cb_config *config) {
  if (config->frame_pages == 0 || config->frame_pages > config->pages)
    return host_fail(TANTO_BAD_ARGUMENT,
                     "a pipe's frame_size must be from 1 to its size, %u, but is %u", config->pages,
                     config->frame_pages);
  if (config->page_bytes % (sim_is_block(config->format)
                                ? sim_shaped_tile_bytes(config->format, config->tile)
                                : sim_element_bytes(config->format)))
    return host_fail(TANTO_BAD_ARGUMENT, "a page of %u bytes does not hold whole elements of %s",
                     config->page_bytes, sim_format_names[config->format]);
  uint64_t bytes = (uint64_t)config->pages * config->page_bytes;
  if (bytes <= arch->l1_bytes - arch->l1_base) return TANTO_OK;
  return host_fail(TANTO_L1_OVERFLOW,
                   "a core has %u bytes of L1 for programs, too few for this one pipe\n"
                   "  %9" PRIu64 " bytes  %s pipe: %u x %u bytes of %s",
                   arch->l1_bytes - arch->l1_base, bytes, host_pipe_kind_names[config->kind],
                   config->pages, config->page_bytes, sim_format_names[config->format]);
}

tanto_status host_tile_shape(tanto_tile given, sim_tile_shape *shape) {
  *shape = SIM_FULL_TILE;
  if (given.height == 0 && given.width == 0) return TANTO_OK;
  if (!sim_is_tile_shape(given.height, given.width))
    return host_fail(TANTO_BAD_ARGUMENT, "a tile cannot be %ux%u: it is " SIM_TILE_SHAPES,
                     given.height, given.width);
  *shape = (sim_tile_shape){(uint8_t)given.height, (uint8_t)given.width};
  return TANTO_OK;
}

static tanto_status take_index(tanto_program *program, const tanto_pipe_options *options,
                               sim_cb_config *config) {
  static const uint32_t first_index[] = {
      [TANTO_INPUT] = 0, [TANTO_OUTPUT] = 16, [TANTO_INTERMED] = 24};
  uint32_t count = host_arch(program)->cb_count;
  if (!options->has_index && options->index != 0)
    return host_fail(TANTO_BAD_ARGUMENT, "the pipe's index is %u, but has_index is not set",
                     options->index);
  if (options->index >= count)
    return host_fail(TANTO_BAD_ARGUMENT, "there is no buffer index %u: a core has 0 to %u",
                     options->index, count - 1);
  uint64_t taken = 0;
  SIM_EACH_CORE(core, &config->cores) taken |= program->cores[core].cb_indices;
  for (uint32_t i = 0; i < count; i++) {
    config->index = options->has_index ? options->index : (first_index[config->kind] + i) % count;
    if (taken >> config->index & 1) continue;
    SIM_EACH_CORE(core, &config->cores)
      program->cores[core].cb_indices |= UINT64_C(1) << config->index;
    return TANTO_OK;
  }
  if (options->has_index)
    return host_fail(TANTO_BAD_ARGUMENT, "another pipe on these cores has buffer index %u",
                     options->index);
  return host_fail(TANTO_BAD_ARGUMENT, "a core has %u circular buffers, and all are taken", count);
}

static void drop_backing(void *object) {
  tanto_pipe *pipe = object;
  if (pipe->backing && pipe->backing->owner == pipe->backing) host_release(pipe->backing);
}

tanto_status tanto_pipe_create_with(tanto_program *program, tanto_grid *grid, tanto_pipe_kind kind,
                                    tanto_data_format format, uint32_t size, uint32_t frame_size,
                                    const tanto_pipe_options *options, tanto_pipe **out) {
  HOST_TRY(host_check_grid(program, grid));
  HOST_TRY(host_program_charge(program, sizeof(tanto_pipe)));
  HOST_NEED(options);
  HOST_KNOWN(options, "tanto_pipe_options");
  HOST_NEED(out);
  HOST_TRY(host_check_enum("pipe kind", host_pipe_kind_names, kind));
  HOST_TRY(host_check_enum("data format", sim_format_names, format));
  sim_tile_shape tile;
  HOST_TRY(host_tile_shape(options->tile, &tile));
  sim_cb_config config = {.cores = grid->cores,
                          .kind = kind,
                          .format = format,
                          .tile = tile,
                          .page_bytes = options->page_bytes ? options->page_bytes
                                                            : sim_shaped_tile_bytes(format, tile),
                          .pages = size,
                          .frame_pages = frame_size};
  HOST_TRY(check_config(host_arch(program), &config));
  tanto_pipe *pipe = host_allocate(1, sizeof *pipe);
  if (!pipe) return TANTO_OUT_OF_MEMORY;
  pthread_mutex_lock(&program->lock);
  tanto_status status = take_index(program, options, &config);
  if (status == TANTO_OK) {
    *pipe = (tanto_pipe){.grid = grid, .config = config};
    host_program_adopt(program, HOST_PIPES, pipe, drop_backing);
    *out = pipe;
  } else {
    free(pipe);
  }
  pthread_mutex_unlock(&program->lock);
  return status;
}

tanto_status tanto_pipe_create(tanto_program *program, tanto_grid *grid, tanto_pipe_kind kind,
                               tanto_data_format format, uint32_t size, uint32_t frame_size,
                               tanto_pipe **out) {
  return tanto_pipe_create_with(program, grid, kind, format, size, frame_size,
                                &(tanto_pipe_options){0}, out);
}

static tanto_status check_backing(const tanto_pipe *pipe, const host_object *backing,
                                  const sim_buffer *buffer, const char *what) {
  HOST_TRY(host_check_same_device(pipe, backing, what));
  if (backing->owner != backing && backing->owner != pipe->object.owner)
    return host_fail(TANTO_BAD_ARGUMENT, "the %s belongs to another program", what);
  const sim_cb_config *config = &pipe->config;
  bool is_untyped = buffer->format == TANTO_UINT8;
  if (buffer->format != config->format && !is_untyped)
    return host_fail(TANTO_BAD_ARGUMENT, "the pipe holds %s, but the %s holds %s",
                     sim_format_names[config->format], what, sim_format_names[buffer->format]);
  if (sim_is_block(buffer->format) &&
      memcmp(&buffer->tile, &config->tile, sizeof config->tile) != 0)
    return host_fail(TANTO_BAD_ARGUMENT, "the pipe holds tiles of %ux%u, but the %s holds %ux%u",
                     config->tile.height, config->tile.width, what, buffer->tile.height,
                     buffer->tile.width);
  if (config->pages * config->page_bytes > buffer->bank_bytes)
    return host_fail(TANTO_BAD_ARGUMENT, "the pipe takes %u bytes of each core, but the %s has %u",
                     config->pages * config->page_bytes, what, buffer->bank_bytes);
  /* An L1 global's addresses are taken on every core, whether or not it has a shard there. */
  if (buffer->placement == SIM_IN_L1 || (buffer->placement == SIM_SHARDED && is_untyped))
    return TANTO_OK;
  uint32_t core = sim_cores_first_outside(&config->cores, &buffer->cores);
  if (core == SIM_MAX_CORES) return TANTO_OK;
  sim_xy at = sim_logical_xy(host_arch(pipe), core);
  return host_fail(TANTO_BAD_ARGUMENT, "the pipe is on core (%u,%u), but the %s is not", at.x, at.y,
                   what);
}

/* A global is charged for its pages, but a pipe over it can fill its addresses on any core. */
static tanto_status charge_other_cores(const tanto_pipe *pipe, tanto_global *global) {
  const sim_buffer *buffer = global->buffer;
  if ((buffer->placement == SIM_SHARDED &&
       sim_cores_first_outside(&pipe->config.cores, &buffer->cores) == SIM_MAX_CORES) ||
      atomic_exchange(&global->pays_for_all_cores, true))
    return TANTO_OK;
  uint64_t all = (uint64_t)buffer->bank_bytes * sim_core_count(host_arch(global));
  tanto_status status =
      host_charge_memory(all - buffer->pages * buffer->stride, &global->object.charge);
  if (status != TANTO_OK) atomic_store(&global->pays_for_all_cores, false);
  return status;
}

static tanto_status set_backing(tanto_pipe *pipe, host_object *backing, const sim_buffer *buffer,
                                const char *what) {
  HOST_USE(pipe);
  if (backing) HOST_TRY(check_backing(pipe, backing, buffer, what));
  if (backing && buffer->placement != SIM_ON_EACH_CORE)
    HOST_TRY(charge_other_cores(pipe, (tanto_global *)backing));
  /* Retaining a part of the pipe's own program would make a cycle. */
  if (backing && backing->owner == backing) host_retain(backing);
  pthread_mutex_lock(&host_program_of(pipe)->lock);
  drop_backing(pipe);
  pipe->backing = backing;
  pipe->backing_buffer = buffer;
  pthread_mutex_unlock(&host_program_of(pipe)->lock);
  return TANTO_OK;
}

tanto_status tanto_pipe_set_local(tanto_pipe *pipe, tanto_local *local) {
  return set_backing(pipe, (host_object *)local, local ? local->buffer : NULL, "local");
}

tanto_status tanto_pipe_set_shards(tanto_pipe *pipe, tanto_global *global) {
  if (global && global->buffer->placement == SIM_IN_DRAM)
    return host_fail(TANTO_BAD_ARGUMENT, "a pipe lies in L1, but this buffer is in DRAM");
  const sim_buffer *buffer = global ? global->buffer : NULL;
  return set_backing(pipe, (host_object *)global, buffer,
                     buffer && sim_buffer_is_sharded(buffer) ? "sharded buffer" : "buffer");
}

void host_pipe_cover(tanto_pipe *pipe, uint64_t bytes) {
  pthread_mutex_lock(&host_program_of(pipe)->lock);
  pipe->config.pages = (uint32_t)sim_max(bytes / pipe->config.page_bytes, pipe->config.frame_pages);
  pthread_mutex_unlock(&host_program_of(pipe)->lock);
}

tanto_program *tanto_pipe_program(const tanto_pipe *pipe) { return host_program_of(pipe); }
tanto_grid *tanto_pipe_grid(const tanto_pipe *pipe) { return pipe->grid; }
tanto_pipe_kind tanto_pipe_get_kind(const tanto_pipe *pipe) { return pipe->config.kind; }
tanto_data_format tanto_pipe_data_format(const tanto_pipe *pipe) { return pipe->config.format; }
uint32_t tanto_pipe_size(const tanto_pipe *pipe) { return pipe->config.pages; }
uint32_t tanto_pipe_frame_size(const tanto_pipe *pipe) { return pipe->config.frame_pages; }
uint32_t tanto_pipe_index(const tanto_pipe *pipe) { return pipe->config.index; }
tanto_tile tanto_pipe_tile(const tanto_pipe *pipe) {
  return (tanto_tile){pipe->config.tile.height, pipe->config.tile.width};
}
