#include "src/objects/l1_layout.h"

#include <inttypes.h>

#include "src/objects/kernel.h"

static uint64_t pipe_bytes(const tanto_pipe *pipe) {
  uint64_t bytes = (uint64_t)pipe->config.pages * pipe->config.page_bytes;
  return sim_round_up(bytes, host_arch(pipe)->dram_align);
}

static void list_pipe(sim_text *text, const tanto_pipe *pipe, uint32_t core) {
  const sim_cb_config *config = &pipe->config;
  const char *name = host_name_of_pipe(pipe, core);
  sim_text_add(text, "\n  %9" PRIu64 " bytes  %s pipe", pipe_bytes(pipe),
               host_pipe_kind_names[config->kind]);
  if (name) sim_text_add(text, " '%s'", name);
  sim_text_add(text, " (buffer %u): %u x %u bytes of %s", config->index, config->pages,
               config->page_bytes, sim_format_names[config->format]);
}

static tanto_status report_overflow(const tanto_program *program, uint32_t core, uint64_t needed,
                                    uint32_t room) {
  sim_xy at = sim_logical_xy(host_arch(program), core);
  host_fail(TANTO_L1_OVERFLOW,
            "the program needs %" PRIu64 " bytes of L1 on core (%u,%u), but %u are free: make its "
            "pipes or locals smaller, or release L1 buffers. The space goes to",
            needed, at.x, at.y, room);
  sim_text *text = &host_error()->message;
  HOST_EACH_PART(tanto_local, local, program, HOST_LOCALS) {
    if (sim_cores_has(&local->grid->cores, core))
      sim_text_add(text, "\n  %9u bytes  local of %u %s", local->buffer->bank_bytes, local->size,
                   sim_format_names[local->buffer->format]);
  }
  HOST_EACH_PART(tanto_pipe, pipe, program, HOST_PIPES) {
    if (!pipe->backing && sim_cores_has(&pipe->grid->cores, core)) list_pipe(text, pipe, core);
  }
  sim_memory_list_l1(host_memory(program), text);
  return TANTO_L1_OVERFLOW;
}

static uint32_t free_bytes(const tanto_program *program) {
  return sim_memory_l1_floor(host_memory(program)) - host_arch(program)->l1_base;
}

tanto_status host_place_local(tanto_program *program, sim_buffer *buffer) {
  uint32_t offset = 0, fullest = 0;
  SIM_EACH_CORE(core, &buffer->cores) {
    if (program->cores[core].local_bytes < offset) continue;
    offset = program->cores[core].local_bytes;
    fullest = core;
  }
  uint32_t end = offset + buffer->bank_bytes, room = free_bytes(program);
  if (end > room) {
    report_overflow(program, fullest, end, room);
    sim_text_add(&host_error()->message, "\n  %9u bytes  the new local", buffer->bank_bytes);
    return TANTO_L1_OVERFLOW;
  }
  buffer->address = host_arch(program)->l1_base + offset;
  SIM_EACH_CORE(core, &buffer->cores) program->cores[core].local_bytes = end;
  return TANTO_OK;
}

tanto_status host_place_pipes(const tanto_program *program, sim_cb_config *cbs, host_l1_use *use) {
  const sim_arch *arch = host_arch(program);
  uint64_t *used = use->bytes;
  for (uint32_t core = 0; core < SIM_MAX_CORES; core++)
    used[core] = program->cores[core].local_bytes;

  HOST_EACH_PART(tanto_pipe, pipe, program, HOST_PIPES) {
    sim_cb_config unwanted, *cb = cbs ? cbs++ : &unwanted;
    *cb = pipe->config;
    if (pipe->backing) {
      cb->address = pipe->backing_buffer->address;
      cb->persistent = pipe->backing->owner == pipe->backing;
      continue;
    }
    uint64_t offset = 0;
    SIM_EACH_CORE(core, &cb->cores) offset = sim_max(offset, used[core]);
    SIM_EACH_CORE(core, &cb->cores) used[core] = offset + pipe_bytes(pipe);
    cb->address = (uint32_t)(arch->l1_base + offset);
  }

  uint32_t fullest = 0, room = free_bytes(program);
  for (uint32_t core = 1; core < SIM_MAX_CORES; core++)
    if (used[core] > used[fullest]) fullest = core;
  if (used[fullest] > room) return report_overflow(program, fullest, used[fullest], room);
  use->top = arch->l1_base + (uint32_t)used[fullest];
  return TANTO_OK;
}
