#include "src/reports/postmortem.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/chip/fault.h"
#include "sim/compute/dst.h"
#include "sim/schedule/deadlock.h"

enum { MOST_FRAMES = 64, COPY_UNIT = 4096 };

#define EACH_CORE(core, postmortem)              \
  for (uint32_t core = (postmortem)->first_core; \
       (core) < (postmortem)->first_core + (postmortem)->core_count; (core)++)

static void note(FILE *notes, const char *topic, const char *text,
                 const int64_t numbers[HOST_NOTE_NUMBERS]) {
  fprintf(notes, "%s%c%s%c", topic, 0, text ? text : "", 0);
  fwrite(numbers, sizeof *numbers, HOST_NOTE_NUMBERS, notes);
}

/* A note belongs to the last "core" or "kernel" before it. */
#define NOTE(topic, text, ...) note(notes, topic, text, (int64_t[HOST_NOTE_NUMBERS]){__VA_ARGS__})

/* Frames without a line are in our own headers, and a site among those is placed at its caller. */
static void note_stack(FILE *notes, const sim_kernel *kernel) {
  sim_place here = sim_locate(kernel, kernel->site), callers[MOST_FRAMES];
  NOTE("frame", here.file, here.line);
  size_t count =
      kernel->state == SIM_LIVE ? sim_class_of(kernel)->callers(kernel, callers, MOST_FRAMES) : 0;
  for (size_t i = 0, shown = 0; i < count; i++) {
    if (callers[i].line == 0) continue;
    bool is_here = shown++ == 0 && sim_same_line(callers[i], here);
    if (!is_here) NOTE("frame", callers[i].file, callers[i].line);
  }
}

static void note_number(FILE *notes, const sim_args *args, uint32_t position) {
  const sim_arg *arg = &args->items[position];
  sim_number number = arg->number;
  for (uint32_t i = 0; i < args->own_count; i++)
    if (args->own[i].position == position) number = args->own[i].number;
  NOTE("number argument", arg->name, number.is_float, number.bits);
}

static void note_argument(FILE *notes, const sim_args *args, uint32_t position) {
  const sim_arg *arg = &args->items[position];
  const sim_buffer *buffer = arg->buffer;
  if (arg->type == SIM_ARG_PIPE) NOTE("pipe argument", arg->name, arg->index);
  else if (arg->type == SIM_ARG_SEMAPHORE) NOTE("semaphore argument", arg->name, arg->index);
  else if (arg->type == SIM_ARG_NUMBER) note_number(notes, args, position);
  else
    NOTE("buffer argument", arg->name, arg->type == SIM_ARG_LOCAL, buffer->address, buffer->format,
         (int64_t)buffer->logical_bytes);
}

static void note_kernel(FILE *notes, const sim_kernel *kernel, tanto_status status) {
  bool failed = status != TANTO_OK && status != TANTO_DEADLOCK && status != TANTO_CANCELLED &&
                sim_is_blamed(kernel, kernel->chip->launch->error);
  bool waits = !failed && sim_is_waiting(kernel);
  const char *state = kernel->state == SIM_NEW    ? "not started"
                      : kernel->state == SIM_DONE ? "returned"
                      : waits                     ? "waiting"
                                                  : "running";
  NOTE("kernel", failed ? "failed" : state, kernel->kind);
  if (kernel->state != SIM_NEW) note_stack(notes, kernel);
  if (kernel->primitive) NOTE("call", kernel->primitive->name, 0);
  if (waits) {
    sim_text text;
    sim_text_clear(&text);
    sim_describe_wait(&text, kernel);
    NOTE("wait", text.chars, 0);
  }
  for (uint32_t i = 0; i < kernel->args->item_count; i++) note_argument(notes, kernel->args, i);
}

static void note_core(FILE *notes, const sim_chip *chip, const sim_core *core,
                      tanto_status status) {
  sim_xy at = sim_logical_xy(chip->arch, core->index);
  NOTE("core", NULL, core->index, at.x, at.y);
  for (uint32_t index = 0; index < chip->arch->cb_count; index++) {
    const sim_cb *cb = &core->cbs[index];
    if (!cb->config) continue;
    NOTE("pipe", sim_format_names[cb->config->format], index, cb->config->address,
         cb->config->page_bytes, cb->config->pages, sim_cb_filled(cb),
         cb->popped % cb->config->pages, cb->config->tile.height, cb->config->tile.width);
    if (cb->config->name) NOTE("pipe name", cb->config->name, index);
  }
  for (size_t i = 0; i < chip->launch->semaphore_count; i++) {
    const sim_semaphore_config *semaphore = &chip->launch->semaphores[i];
    if (sim_cores_has(&semaphore->cores, core->index))
      NOTE("semaphore", NULL, semaphore->index,
           sim_word_load(core->l1 + sim_semaphore_address(semaphore->index)));
  }
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++)
    if (core->kernels[kind].state != SIM_ABSENT) note_kernel(notes, &core->kernels[kind], status);
}

static size_t core_bytes(const sim_arch *arch) {
  return arch->l1_bytes + HOST_DST_SLOTS * sizeof(sim_tile);
}

static void drop_memory(host_postmortem *postmortem) {
  sim_unmap(postmortem->memory, postmortem->core_count * core_bytes(postmortem->arch));
  postmortem->memory = NULL;
  postmortem->copied_bytes = 0;
  host_refund(&postmortem->object.charge);
}

static void destroy(void *object) {
  host_postmortem *postmortem = object;
  drop_memory(postmortem);
  free(postmortem->notes);
  host_caller_release(postmortem->owner);
}

host_postmortem *host_postmortem_take(const sim_chip *chip, host_moment moment) {
  /* Not by host_new, whose own failure would replace the launch's report. */
  host_postmortem *postmortem = calloc(1, sizeof *postmortem);
  if (!postmortem) return NULL;
  postmortem->object = (host_object){1, &postmortem->object, .destroy = destroy};
  postmortem->arch = chip->arch;
  postmortem->first_core = moment.first_core;
  postmortem->core_count = moment.core_count;
  FILE *notes = open_memstream(&postmortem->notes, &postmortem->bytes);
  if (!notes) {
    host_release(postmortem);
    return NULL;
  }
  if (moment.status != TANTO_OK) NOTE("failure", chip->launch->error->message.chars, 0);
  EACH_CORE(i, postmortem) {
    note_core(notes, chip, &chip->cores[i], moment.status);
    const sim_kernel *math = &chip->cores[i].kernels[TANTO_MATH];
    if (math->state >= SIM_LIVE) postmortem->dst_slots[i] = (uint8_t)sim_dst_capacity(math->config);
    NOTE("dst", NULL, postmortem->dst_slots[i]);
  }
  bool failed = ferror(notes);
  if (fclose(notes) == 0 && !failed && postmortem->notes) return postmortem;
  host_release(postmortem);
  return NULL;
}

uint8_t *host_postmortem_l1(const host_postmortem *postmortem, uint32_t core) {
  return postmortem->memory + (core - postmortem->first_core) * core_bytes(postmortem->arch);
}

uint8_t *host_postmortem_slot(const host_postmortem *postmortem, uint32_t core, uint32_t slot) {
  return host_postmortem_l1(postmortem, core) + postmortem->arch->l1_bytes +
         slot * sizeof(sim_tile);
}

/* Most of L1 is zeroes, which cost the copy no memory if they are left out. */
static tanto_status copy_unless_zero(host_postmortem *postmortem, uint8_t *to, const void *from) {
  static const uint8_t zeroes[COPY_UNIT];
  if (memcmp(from, zeroes, COPY_UNIT) == 0) return TANTO_OK;
  HOST_TRY(host_charge_to(postmortem->owner, COPY_UNIT, &postmortem->object.charge));
  memcpy(to, from, COPY_UNIT);
  postmortem->copied_bytes += COPY_UNIT;
  return TANTO_OK;
}

static tanto_status copy_cores(host_postmortem *postmortem, const sim_chip *chip) {
  EACH_CORE(core, postmortem) {
    for (uint32_t at = 0; at < chip->arch->l1_bytes; at += COPY_UNIT)
      HOST_TRY(copy_unless_zero(postmortem, host_postmortem_l1(postmortem, core) + at,
                                chip->cores[core].l1 + at));
    for (uint32_t slot = 0; slot < postmortem->dst_slots[core]; slot++) {
      sim_tile tile;
      postmortem->dst_formats[core][slot] = (uint8_t)sim_dst_copy(&chip->cores[core], slot, &tile);
      HOST_TRY(copy_unless_zero(postmortem, host_postmortem_slot(postmortem, core, slot), &tile));
    }
  }
  return TANTO_OK;
}

tanto_status host_postmortem_copy_memory(host_postmortem *postmortem, const sim_chip *chip) {
  postmortem->memory = sim_map(postmortem->core_count * core_bytes(chip->arch));
  if (!postmortem->memory)
    return host_fail(TANTO_OUT_OF_MEMORY, "no host memory for a copy of the chip");
  tanto_status status = copy_cores(postmortem, chip);
  if (status != TANTO_OK) drop_memory(postmortem);
  return status;
}
