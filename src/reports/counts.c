#include "src/reports/counts.h"

#include <stdlib.h>
#include <string.h>

#include "src/objects/kernel.h"

static void destroy(void *object) {
  host_facts *facts = object;
  for (size_t i = 0; i < facts->source_count; i++) host_source_free(&facts->sources[i].source);
  free(facts->sources);
  sim_timing_destroy(facts->timing);
  free(facts->regions);
}

size_t host_facts_bytes(const host_facts *facts) {
  size_t bytes = sizeof *facts + facts->core_count * sizeof *facts->cores +
                 facts->region_count * sizeof *facts->regions;
  for (size_t i = 0; i < facts->source_count; i++) bytes += facts->sources[i].source.bytes;
  return bytes + (facts->timing ? sim_timing_bytes(facts->timing) : 0);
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

static void add_buffer(host_facts *facts, const sim_chip *chip, const sim_buffer *buffer) {
  host_region *region = &facts->regions[facts->region_count++];
  *region = (host_region){buffer->placement == SIM_ON_EACH_CORE ? "local" : "buffer",
                          .cores = buffer->cores, .address = buffer->address,
                          .bytes = buffer->bank_bytes, .format = buffer->format};
  if (buffer->placement == SIM_IN_L1)
    for (uint32_t core = 0; core < sim_core_count(chip->arch); core++)
      sim_cores_add(&region->cores, core);
  name_region(region, chip, buffer);
}

static void add_pipe(host_facts *facts, const sim_chip *chip, const sim_cb_config *cb,
                     size_t buffers) {
  host_region *region = &facts->regions[facts->region_count++];
  *region = (host_region){"pipe",
                          .cores = cb->cores,
                          .address = cb->address,
                          .bytes = cb->pages * cb->page_bytes,
                          .index = cb->index,
                          .format = cb->format};
  for (const host_region *under = facts->regions; under < facts->regions + buffers; under++)
    region->borrowed |= under->address == cb->address &&
                        sim_cores_first_shared(&under->cores, &cb->cores) != SIM_MAX_CORES;
  name_region(region, chip, NULL);
}

static bool list_regions(host_facts *facts, sim_chip *chip, tanto_program *program) {
  const sim_launch *launch = chip->launch;
  const sim_space *space = &chip->memory.l1_space;
  pthread_mutex_lock(&program->lock);
  pthread_mutex_lock(&chip->memory.lock);
  size_t count = program->parts[HOST_LOCALS].count + space->count + launch->cb_count;
  facts->regions = malloc((count + 1) * sizeof *facts->regions);
  if (facts->regions) {
    HOST_EACH_PART(tanto_local, local, program, HOST_LOCALS) add_buffer(facts, chip, local->buffer);
    SIM_EACH_EXTENT(extent, space) add_buffer(facts, chip, extent->buffer);
    size_t buffers = facts->region_count;
    for (size_t i = 0; i < launch->cb_count; i++) add_pipe(facts, chip, &launch->cbs[i], buffers);
  }
  pthread_mutex_unlock(&chip->memory.lock);
  pthread_mutex_unlock(&program->lock);
  return facts->regions != NULL;
}

static void add_kernel(host_facts *facts, host_core_facts *core, sim_kernel *kernel) {
  sim_counts *counts = &kernel->counts;
  core->instructions += kernel->steps;
  for (int unit = 0; unit < SIM_UNITS; unit++) core->tiles[unit] += counts->tiles[unit];
  if (counts->transfers == 0) return;
  facts->transfers += counts->transfers;
  for (enum sim_direction way = SIM_READ; way <= SIM_WRITE; way++) {
    sim_counts_close_run(counts, facts->arch, way);
    for (int noc = 0; noc < SIM_NOCS; noc++)
      core->noc_bytes[noc][way] += counts->noc_bytes[noc][way];
    for (int bank = 0; bank < SIM_MAX_DRAM_BANKS; bank++)
      facts->bank_bytes[bank][way] += counts->bank_bytes[bank][way];
  }
}

static void add_core(host_facts *facts, sim_core *core) {
  host_core_facts *own = &facts->cores[facts->core_count++];
  own->index = core->index;
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++)
    if (core->kernels[kind].state != SIM_ABSENT) add_kernel(facts, own, &core->kernels[kind]);
  for (size_t i = 0; i < facts->region_count; i++) {
    const host_region *region = &facts->regions[i];
    if (!region->borrowed && sim_cores_has(&region->cores, core->index))
      own->l1_bytes += region->bytes;
  }
}

static void add_up(const host_facts *facts, tanto_report *report) {
  for (const host_core_facts *core = facts->cores; core < facts->cores + facts->core_count;
       core++) {
    report->l1_bytes = (uint32_t)sim_max(report->l1_bytes, core->l1_bytes);
    for (int noc = 0; noc < SIM_NOCS; noc++)
      report->noc_bytes += core->noc_bytes[noc][SIM_READ] + core->noc_bytes[noc][SIM_WRITE];
  }
  for (int bank = 0; bank < SIM_MAX_DRAM_BANKS; bank++) {
    report->dram_read_bytes += facts->bank_bytes[bank][SIM_READ];
    report->dram_written_bytes += facts->bank_bytes[bank][SIM_WRITE];
  }
}

host_facts *host_facts_gather(sim_chip *chip, tanto_program *program) {
  uint32_t used = 0;
  for (uint32_t i = 0; i < sim_core_count(chip->arch); i++) used += is_used(&chip->cores[i]);
  host_facts *facts = host_new(sizeof *facts + used * sizeof *facts->cores, NULL, destroy);
  if (!facts) return NULL;
  facts->arch = chip->arch;
  if (!list_regions(facts, chip, program)) {
    host_release(facts);
    return NULL;
  }
  for (uint32_t i = 0; i < sim_core_count(chip->arch); i++)
    if (is_used(&chip->cores[i])) add_core(facts, &chip->cores[i]);
  add_up(facts, chip->launch->report);
  return facts;
}

bool host_facts_copy_sources(host_facts *facts, tanto_program *program) {
  pthread_mutex_lock(&program->lock);
  facts->sources = calloc(program->parts[HOST_KERNELS].count + 1, sizeof *facts->sources);
  bool ok = facts->sources != NULL;
  HOST_EACH_PART(tanto_kernel, kernel, program, HOST_KERNELS) {
    if (!ok || !kernel->source.text || kernel->format == TANTO_FORMAT_LUA) continue;
    host_source copy = {strdup(kernel->source.path), strdup(kernel->source.text),
                        kernel->source.bytes};
    facts->sources[facts->source_count++] = (struct host_kernel_source){kernel->kind, copy};
    ok = copy.path && copy.text;
  }
  pthread_mutex_unlock(&program->lock);
  return ok;
}
