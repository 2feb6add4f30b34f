#include "src/objects/args.h"

#include <stdlib.h>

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

host_args *host_args_retain(host_args *args) {
  if (args) atomic_fetch_add(&args->references, 1);
  return args;
}

void host_args_release(host_args *args) {
  if (!args || atomic_fetch_sub(&args->references, 1) > 1) return;
  for (uint32_t i = 0; i < args->sim.item_count; i++) host_release(args->held[i]);
  host_refund(&args->charge);
  free(args);
}

static sim_arg item_of(const tanto_arg *arg, const char *name) {
  switch (arg->type) {
  case TANTO_ARG_GLOBAL: return (sim_arg){SIM_ARG_GLOBAL, name, .buffer = arg->global->buffer};
  case TANTO_ARG_LOCAL: return (sim_arg){SIM_ARG_LOCAL, name, .buffer = arg->local->buffer};
  case TANTO_ARG_PIPE: return (sim_arg){SIM_ARG_PIPE, name, arg->pipe->config.index};
  case TANTO_ARG_SEMAPHORE: return (sim_arg){SIM_ARG_SEMAPHORE, name, arg->semaphore->config.index};
  case TANTO_ARG_FLOAT:
    return (sim_arg){SIM_ARG_NUMBER, name, .is_float = true, .number = arg->number};
  default: return (sim_arg){SIM_ARG_NUMBER, name, .integer = arg->integer};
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
