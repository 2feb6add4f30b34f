#include "src/objects/args.h"

#include <stdlib.h>
#include <string.h>

host_args *host_args_new(size_t items, size_t words) {
  size_t bytes =
      sizeof(host_args) + items * (sizeof(sim_arg) + sizeof(void *)) + words * sizeof(uint32_t);
  host_args *args = host_allocate(1, bytes);
  if (!args) return NULL;
  args->bytes = bytes;
  args->references = 1;
  args->items = (sim_arg *)(args + 1);
  args->held = (host_object **)(args->items + items);
  args->words = (uint32_t *)(args->held + items);
  args->sim = (sim_args){.items = args->items, .words = args->words};
  return args;
}

host_args *host_args_vary(host_args *base, size_t numbers) {
  size_t word_bytes = base->sim.word_count * sizeof(uint32_t);
  size_t bytes = sizeof(host_args) + numbers * sizeof(sim_own_number) + word_bytes;
  host_args *args = host_allocate(1, bytes);
  if (!args) return NULL;
  *args = (host_args){1, base->sim, .base = host_args_retain(base), .bytes = bytes};
  args->sim.own = args->own = (sim_own_number *)(args + 1);
  args->sim.words = args->words = memcpy(args->own + numbers, base->words, word_bytes);
  return args;
}

host_args *host_args_retain(host_args *args) {
  if (args) atomic_fetch_add(&args->references, 1);
  return args;
}

void host_args_release(host_args *args) {
  if (!args || atomic_fetch_sub(&args->references, 1) > 1) return;
  host_args_release(args->base);
  for (uint32_t i = 0; !args->base && i < args->sim.item_count; i++) host_release(args->held[i]);
  host_refund(&args->charge);
  free(args);
}

static sim_number number_of(const tanto_arg *arg) {
  sim_number number = {arg->type == TANTO_ARG_FLOAT, arg->integer};
  if (number.is_float) memcpy(&number.bits, &arg->number, sizeof number.bits);
  return number;
}

void host_args_add_own(host_args *args, uint32_t position, const tanto_arg *number) {
  args->own[args->sim.own_count++] = (sim_own_number){position, number_of(number)};
}

static sim_arg item_of(const tanto_arg *arg, const char *name) {
  switch (arg->type) {
  case TANTO_ARG_GLOBAL: return (sim_arg){SIM_ARG_GLOBAL, name, .buffer = arg->global->buffer};
  case TANTO_ARG_LOCAL: return (sim_arg){SIM_ARG_LOCAL, name, .buffer = arg->local->buffer};
  case TANTO_ARG_PIPE: return (sim_arg){SIM_ARG_PIPE, name, arg->pipe->config.index};
  case TANTO_ARG_SEMAPHORE: return (sim_arg){SIM_ARG_SEMAPHORE, name, arg->semaphore->config.index};
  default: return (sim_arg){SIM_ARG_NUMBER, name, .number = number_of(arg)};
  }
}

tanto_status host_args_add_item(host_args *args, const tanto_program *program, const tanto_arg *arg,
                                const char *name) {
  if (arg->type >= TANTO_ARG_GLOBAL) {
    const char *class = host_arg_type_names[arg->type];
    host_object *object = (host_object *)arg->global;
    HOST_NEED(object);
    HOST_TRY(host_check_same_device(program, object, class));
    if (object->owner == object) args->held[args->sim.item_count] = host_retain(object);
    else if (object->owner != &program->object)
      return host_fail(TANTO_BAD_ARGUMENT, "the %s given as argument %u belongs to another program",
                       class, args->sim.item_count + 1);
  }
  args->items[args->sim.item_count++] = item_of(arg, name);
  return TANTO_OK;
}
