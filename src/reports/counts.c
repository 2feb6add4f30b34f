#include "src/reports/counts.h"

#include <stdlib.h>
#include <string.h>

#include "sim/chip/fit.h"
#include "src/objects/kernel.h"

static void destroy(void *object) {
  host_counts *counts = object;
  for (size_t i = 0; i < counts->source_count; i++) host_source_free(&counts->sources[i].source);
  free(counts->sources);
  sim_timing_destroy(counts->timing);
  free(counts->regions);
}

size_t host_counts_bytes(const host_counts *counts) {
  size_t bytes = sizeof *counts + counts->core_count * sizeof *counts->cores +
                 counts->region_count * sizeof *counts->regions;
  for (size_t i = 0; i < counts->source_count; i++) bytes += counts->sources[i].source.bytes;
  return bytes + (counts->timing ? sim_timing_bytes(counts->timing) : 0);
}

static bool is_used(const sim_core *core) {
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++)
    if (core->kernels[kind].state != SIM_ABSENT) return true;
  return false;
}

/* Asks only the first core that has both the region and a kernel. */
static void name_region(host_region *region, const sim_chip *chip, const sim_buffer *buffer) {
  SIM_EACH_CORE(core, &region->cores) {
    if (!is_used(&chip->cores[core])) continue;
    for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
      const sim_args *args = chip->launch->kernels[core][kind].args;
      for (uint32_t i = 0; args && i < args->item_count; i++) {
        const sim_arg *arg = &args->items[i];
        bool same = buffer ? arg->buffer == buffer
                           : arg->type == SIM_ARG_PIPE && arg->index == region->index;
        if (!same || !arg->name) continue;
        strncat(region->name, arg->name, sizeof region->name - 1);
        return;
      }
    }
    return;
  }
}

static void add_buffer(host_counts *counts, const sim_chip *chip, const sim_buffer *buffer) {
  host_region *region = &counts->regions[counts->region_count++];
  *region = (host_region){buffer->placement == SIM_ON_EACH_CORE ? "local" : "buffer",
                          .cores = buffer->cores, .address = buffer->address,
                          .bytes = buffer->bank_bytes, .format = buffer->format};
  if (buffer->placement == SIM_IN_L1)
    for (uint32_t core = 0; core < sim_core_count(chip->arch); core++)
      sim_cores_add(&region->cores, core);
  name_region(region, chip, buffer);
}

static void add_pipe(host_counts *counts, const sim_chip *chip, const sim_cb_config *cb,
                     size_t buffers) {
  host_region *region = &counts->regions[counts->region_count++];
  *region = (host_region){"pipe",
                          .cores = cb->cores,
                          .address = cb->address,
                          .bytes = cb->pages * cb->page_bytes,
                          .index = cb->index,
                          .format = cb->format};
  for (const host_region *under = counts->regions; under < counts->regions + buffers; under++)
    region->borrowed |= under->address == cb->address &&
                        sim_cores_first_shared(&under->cores, &cb->cores) != SIM_MAX_CORES;
  name_region(region, chip, NULL);
}

static bool list_regions(host_counts *counts, sim_chip *chip, tanto_program *program) {
  const sim_launch *launch = chip->launch;
  const sim_space *space = &chip->memory.l1_space;
  pthread_mutex_lock(&program->lock);
  pthread_mutex_lock(&chip->memory.lock);
  size_t count = program->parts[HOST_LOCALS].count + space->count + launch->cb_count;
  counts->regions = malloc((count + 1) * sizeof *counts->regions);
  if (counts->regions) {
    HOST_EACH_PART(tanto_local, local, program, HOST_LOCALS)
      add_buffer(counts, chip, local->buffer);
    SIM_EACH_EXTENT(extent, space) add_buffer(counts, chip, extent->buffer);
    size_t buffers = counts->region_count;
    for (size_t i = 0; i < launch->cb_count; i++) add_pipe(counts, chip, &launch->cbs[i], buffers);
  }
  pthread_mutex_unlock(&chip->memory.lock);
  pthread_mutex_unlock(&program->lock);
  return counts->regions != NULL;
}

static void add_kernel(host_counts *counts, host_core_counts *core, sim_kernel *kernel) {
  sim_counts *own = &kernel->counts;
  core->instructions += kernel->steps;
  sim_add_sizes(&counts->sizes[kernel->kind], kernel->sizes);
  for (int unit = 0; unit < SIM_UNITS; unit++) core->tiles[unit] += own->tiles[unit];
  if (own->transfers == 0) return;
  counts->transfers += own->transfers;
  for (enum sim_direction way = SIM_READ; way <= SIM_WRITE; way++) {
    sim_counts_close_run(own, counts->arch, way);
    for (int noc = 0; noc < SIM_NOCS; noc++) core->noc_bytes[noc][way] += own->noc_bytes[noc][way];
    for (int bank = 0; bank < SIM_MAX_DRAM_BANKS; bank++)
      counts->bank_bytes[bank][way] += own->bank_bytes[bank][way];
  }
}

static void add_core(host_counts *counts, sim_core *core) {
  host_core_counts *own = &counts->cores[counts->core_count++];
  own->index = core->index;
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++)
    if (core->kernels[kind].state != SIM_ABSENT) add_kernel(counts, own, &core->kernels[kind]);
  for (size_t i = 0; i < counts->region_count; i++) {
    const host_region *region = &counts->regions[i];
    if (!region->borrowed && sim_cores_has(&region->cores, core->index))
      own->l1_bytes += region->bytes;
  }
}

static void add_up(const host_counts *counts, tanto_report *report) {
  memcpy(report->sizes, counts->sizes, sizeof report->sizes);
  for (const host_core_counts *core = counts->cores; core < counts->cores + counts->core_count;
       core++) {
    report->l1_bytes = (uint32_t)sim_max(report->l1_bytes, core->l1_bytes);
    for (int noc = 0; noc < SIM_NOCS; noc++)
      report->noc_bytes += core->noc_bytes[noc][SIM_READ] + core->noc_bytes[noc][SIM_WRITE];
  }
  for (int bank = 0; bank < SIM_MAX_DRAM_BANKS; bank++) {
    report->dram_read_bytes += counts->bank_bytes[bank][SIM_READ];
    report->dram_written_bytes += counts->bank_bytes[bank][SIM_WRITE];
  }
}

host_counts *host_counts_gather(sim_chip *chip, tanto_program *program) {
  uint32_t used = 0;
  for (uint32_t i = 0; i < sim_core_count(chip->arch); i++) used += is_used(&chip->cores[i]);
  host_counts *counts = host_new(sizeof *counts + used * sizeof *counts->cores, NULL, destroy);
  if (!counts) return NULL;
  counts->arch = chip->arch;
  if (!list_regions(counts, chip, program)) {
    host_release(counts);
    return NULL;
  }
  for (uint32_t i = 0; i < sim_core_count(chip->arch); i++)
    if (is_used(&chip->cores[i])) add_core(counts, &chip->cores[i]);
  add_up(counts, chip->launch->report);
  return counts;
}

bool host_counts_copy_sources(host_counts *counts, tanto_program *program) {
  pthread_mutex_lock(&program->lock);
  counts->sources = calloc(program->parts[HOST_KERNELS].count + 1, sizeof *counts->sources);
  bool ok = counts->sources != NULL;
  HOST_EACH_PART(tanto_kernel, kernel, program, HOST_KERNELS) {
    if (!ok || !kernel->source.text || kernel->format == TANTO_FORMAT_LUA) continue;
    host_source copy = {strdup(kernel->source.path), strdup(kernel->source.text),
                        kernel->source.bytes};
    counts->sources[counts->source_count++] = (struct host_kernel_source){kernel->kind, copy};
    ok = copy.path && copy.text;
  }
  pthread_mutex_unlock(&program->lock);
  return ok;
}
