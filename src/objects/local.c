#include <inttypes.h>
#include <stdlib.h>

#include "src/objects/l1_layout.h"

static tanto_status shape_of(const sim_arch *arch, tanto_data_format format, uint32_t size,
                             sim_buffer *shape) {
  HOST_TRY(host_check_elements(format, SIM_FULL_TILE, size, "size"));
  uint64_t bytes = sim_bytes_of(format, size);
  if (bytes > arch->l1_bytes - arch->l1_base)
    return host_fail(TANTO_L1_OVERFLOW,
                     "a local of %u %s takes %" PRIu64 " bytes, but a core has %u for programs",
                     size, sim_format_names[format], bytes, arch->l1_bytes - arch->l1_base);
  uint32_t stride = (uint32_t)sim_round_up(bytes, arch->dram_align);
  *shape = (sim_buffer){.placement = SIM_ON_EACH_CORE,
                        .format = format,
                        .tile = SIM_FULL_TILE,
                        .page_bytes = (uint32_t)bytes,
                        .stride = stride,
                        .pages = 1,
                        .pages_per_row = 1,
                        .row_bytes = bytes,
                        .logical_bytes = bytes,
                        .bank_bytes = stride};
  return TANTO_OK;
}

static void destroy_part(void *object) { free(((tanto_local *)object)->buffer); }

tanto_status tanto_local_create(tanto_program *program, tanto_grid *grid, tanto_data_format format,
                                uint32_t size, tanto_local **out) {
  HOST_TRY(host_check_grid(program, grid));
  HOST_TRY(host_program_charge(program, sizeof(tanto_local) + sizeof(sim_buffer)));
  HOST_NEED(out);
  sim_buffer shape;
  HOST_TRY(shape_of(host_arch(program), format, size, &shape));
  shape.cores = grid->cores;
  tanto_local *local = host_allocate(1, sizeof *local);
  sim_buffer *buffer = host_allocate(1, sizeof *buffer);
  tanto_status status = TANTO_OUT_OF_MEMORY;
  pthread_mutex_lock(&program->lock);
  if (local && buffer) status = host_place_local(program, &shape);
  if (status == TANTO_OK) {
    *buffer = shape;
    *local = (tanto_local){.grid = grid, .size = size, .buffer = buffer};
    host_program_adopt(program, HOST_LOCALS, local, destroy_part);
    *out = local;
  } else {
    free(buffer);
    free(local);
  }
  pthread_mutex_unlock(&program->lock);
  return status;
}

static void destroy_persistent(void *object) {
  tanto_local *local = object;
  if (local->buffer) sim_memory_free(host_memory(local), local->buffer);
}

tanto_status tanto_local_create_persistent(tanto_device *device, tanto_data_format format,
                                           uint32_t size, tanto_local **out) {
  HOST_USE(device);
  HOST_NEED(out);
  sim_buffer shape = {0};
  HOST_TRY(shape_of(host_arch(device), format, size, &shape));
  for (uint32_t core = 0; core < sim_core_count(host_arch(device)); core++)
    sim_cores_add(&shape.cores, core);
  tanto_local *local = host_new(sizeof *local, device, destroy_persistent);
  if (!local) return TANTO_OUT_OF_MEMORY;
  local->size = size;
  tanto_status status = host_charge_memory(
      (uint64_t)shape.stride * sim_core_count(host_arch(device)), &local->object.charge);
  if (status == TANTO_OK)
    status = sim_memory_allocate(host_memory(device), &shape, false, &local->buffer, host_error());
  if (status == TANTO_OK) *out = local;
  else host_release(local);
  return status;
}

tanto_device *tanto_local_device(const tanto_local *local) { return local->object.device; }
tanto_grid *tanto_local_grid(const tanto_local *local) { return local->grid; }
tanto_data_format tanto_local_data_format(const tanto_local *local) {
  return local->buffer->format;
}
uint32_t tanto_local_size(const tanto_local *local) { return local->size; }
uint32_t tanto_local_address(const tanto_local *local) { return local->buffer->address; }

tanto_program *tanto_local_program(const tanto_local *local) {
  return local->grid ? host_program_of(local) : NULL;
}

tanto_scope tanto_local_scope(const tanto_local *local) {
  return local->grid ? TANTO_PROGRAM_SCOPE : TANTO_DEVICE_SCOPE;
}
