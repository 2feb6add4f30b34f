#include <string.h>

#include "src/objects/program.h"

static tanto_status add_range(const sim_arch *arch, tanto_range r, sim_cores *cores) {
  if (r.x_start > r.x_end || r.y_start > r.y_end)
    return host_fail(TANTO_BAD_ARGUMENT, "the range from (%u,%u) to (%u,%u) ends before it starts",
                     r.x_start, r.y_start, r.x_end, r.y_end);
  if (r.x_end >= arch->grid_width || r.y_end >= arch->grid_height)
    return host_fail(TANTO_BAD_ARGUMENT, "core (%u,%u) is outside the %ux%u grid", r.x_end, r.y_end,
                     arch->grid_width, arch->grid_height);
  for (uint32_t y = r.y_start; y <= r.y_end; y++) {
    for (uint32_t x = r.x_start; x <= r.x_end; x++) {
      uint32_t core = y * arch->grid_width + x;
      if (sim_cores_has(cores, core))
        return host_fail(TANTO_BAD_ARGUMENT, "core (%u,%u) is in two ranges of one grid", x, y);
      sim_cores_add(cores, core);
    }
  }
  return TANTO_OK;
}

tanto_status host_cores_of(const sim_arch *arch, const tanto_range *ranges, size_t count,
                           sim_cores *cores) {
  *cores = (sim_cores){0};
  if (count > 0) HOST_NEED(ranges);
  for (size_t i = 0; i < count; i++) HOST_TRY(add_range(arch, ranges[i], cores));
  return TANTO_OK;
}

tanto_status tanto_grid_create(tanto_program *program, const tanto_range *ranges,
                               size_t range_count, tanto_grid **out) {
  HOST_USE(program);
  HOST_NEED(out);
  HOST_TRY(host_program_charge(program, sizeof(tanto_grid) + range_count * sizeof *ranges));
  sim_cores cores;
  HOST_TRY(host_cores_of(host_arch(program), ranges, range_count, &cores));
  tanto_grid *grid = host_allocate(1, sizeof *grid + range_count * sizeof *ranges);
  if (!grid) return TANTO_OUT_OF_MEMORY;
  grid->cores = cores;
  grid->range_count = range_count;
  if (range_count > 0) memcpy(grid->ranges, ranges, range_count * sizeof *ranges);
  pthread_mutex_lock(&program->lock);
  host_program_adopt(program, HOST_GRIDS, grid, NULL);
  pthread_mutex_unlock(&program->lock);
  *out = grid;
  return TANTO_OK;
}

tanto_program *tanto_grid_program(const tanto_grid *grid) { return host_program_of(grid); }
size_t tanto_grid_range_count(const tanto_grid *grid) { return grid->range_count; }

tanto_status tanto_grid_range_at(const tanto_grid *grid, size_t index, tanto_range *range) {
  HOST_USE(grid);
  HOST_NEED(range);
  if (index >= grid->range_count)
    return host_fail(TANTO_BAD_ARGUMENT, "there is no range %zu: the grid has %zu, counted from 0",
                     index, grid->range_count);
  *range = grid->ranges[index];
  return TANTO_OK;
}
