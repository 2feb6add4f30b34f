#include "src/objects/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/stack.h"
#include "src/objects/kernel_options.h"

const char *const host_kernel_format_names[] = {"tanto", "metal", "lua", NULL};

const host_backend *host_backends[TANTO_FORMAT_LUA + 1] = {
    [TANTO_FORMAT_TANTO] = &host_tanto_backend,
    [TANTO_FORMAT_METAL] = &host_metal_backend,
};

void host_kernel_clear_args(tanto_kernel *kernel) {
  for (uint32_t core = 0; core < SIM_MAX_CORES; core++) {
    if (!kernel->args[core]) continue;
    host_args_release(kernel->args[core]);
    kernel->args[core] = NULL;
  }
}

static void destroy(void *object) {
  tanto_kernel *kernel = object;
  host_kernel_clear_args(kernel);
  host_args_release(kernel->no_args);
  sim_code_release(kernel->config.code);
  if (kernel->compiled) kernel->backend->unload(kernel->compiled);
  host_source_free(&kernel->source);
  free(kernel->strings);
}

/* A kernel that is given in the wrong format fails in ways that do not say so. */
static void suggest_format(const tanto_kernel *kernel) {
  static const struct {
    const char *text;
    tanto_kernel_format format;
  } signs[] = {{"void kernel_main", TANTO_FORMAT_METAL},
               {"void MAIN", TANTO_FORMAT_METAL},
               {"void kernel(", TANTO_FORMAT_TANTO},
               {"return function", TANTO_FORMAT_LUA}};
  const char *likely = NULL;
  for (size_t i = 0; i < SIM_COUNT(signs); i++) {
    if (!strstr(kernel->source.text, signs[i].text)) continue;
    if (signs[i].format == kernel->format) return;
    likely = host_kernel_format_names[signs[i].format];
  }
  if (likely)
    sim_text_add(&host_error()->message,
                 "\n  its format is given as \"%s\", but it looks like \"%s\"",
                 host_kernel_format_names[kernel->format], likely);
}

static tanto_status load(tanto_kernel *kernel, const char *path,
                         const tanto_kernel_options *options) {
  HOST_TRY(host_copy_kernel_options(kernel, path, options));
  host_source source;
  HOST_TRY(host_source_of_kernel(path, options, &source));
  kernel->source = source;
  kernel->config.is_stock = host_is_stock(source.path);
  tanto_status status = host_program_charge(host_program_of(kernel), sizeof *kernel + source.bytes);
  if (status == TANTO_OK) status = kernel->backend->load(kernel, &source);
  if (status == TANTO_OK && kernel->config.code)
    status = host_program_charge(host_program_of(kernel), kernel->config.code->bytes);
  if (status == TANTO_COMPILE) suggest_format(kernel);
  return status;
}

static tanto_status take_cores(tanto_program *program, tanto_kernel *kernel) {
  SIM_EACH_CORE(core, &kernel->grid->cores) {
    const tanto_kernel *other = program->cores[core].kernels[kernel->kind];
    sim_xy at = sim_logical_xy(host_arch(program), core);
    if (other)
      return host_fail(TANTO_BAD_ARGUMENT,
                       "core (%u,%u) cannot run %s: its %s kernel is already %s", at.x, at.y,
                       kernel->path, sim_kind_names[kernel->kind], other->path);
  }
  SIM_EACH_CORE(core, &kernel->grid->cores) program->cores[core].kernels[kernel->kind] = kernel;
  host_program_adopt(program, HOST_KERNELS, kernel, destroy);
  return TANTO_OK;
}

tanto_status host_kernel_create(const host_backend *backend, tanto_program *program,
                                tanto_grid *grid, tanto_kernel_kind kind,
                                tanto_kernel_format format, const char *path,
                                const tanto_kernel_options *options, tanto_kernel **out) {
  static const tanto_kernel_options no_options;
  HOST_TRY(host_check_stack(HOST_STACK_TO_COMPILE, "compiling a kernel"));
  HOST_TRY(host_check_grid(program, grid));
  if (!path && options && options->source) path = "<source>";
  HOST_NEED(path);
  HOST_NEED(out);
  HOST_TRY(host_check_enum("kernel kind", sim_kind_names, kind));
  HOST_TRY(host_check_enum("kernel format", host_kernel_format_names, format));
  tanto_kernel *kernel = host_allocate(1, sizeof *kernel);
  if (!kernel) return TANTO_OUT_OF_MEMORY;
  *kernel = (tanto_kernel){.object = {.owner = &program->object, .device = program->object.device},
                           .grid = grid,
                           .kind = kind,
                           .format = format,
                           .backend = backend ? backend : host_backends[format]};
  tanto_status status = load(kernel, path, options ? options : &no_options);
  if (status == TANTO_OK) {
    pthread_mutex_lock(&program->lock);
    status = take_cores(program, kernel);
    pthread_mutex_unlock(&program->lock);
  }
  if (status == TANTO_OK) {
    *out = kernel;
  } else {
    destroy(kernel);
    free(kernel);
  }
  return status;
}

tanto_status tanto_kernel_create(tanto_program *program, tanto_grid *grid, tanto_kernel_kind kind,
                                 tanto_kernel_format format, const char *path,
                                 const tanto_kernel_options *options, tanto_kernel **out) {
  return host_kernel_create(NULL, program, grid, kind, format, path, options, out);
}

tanto_program *tanto_kernel_program(const tanto_kernel *kernel) { return host_program_of(kernel); }
tanto_grid *tanto_kernel_grid(const tanto_kernel *kernel) { return kernel->grid; }
tanto_kernel_kind tanto_kernel_get_kind(const tanto_kernel *kernel) { return kernel->kind; }
tanto_kernel_format tanto_kernel_get_format(const tanto_kernel *kernel) { return kernel->format; }
const char *tanto_kernel_path(const tanto_kernel *kernel) { return kernel->path; }

const uint32_t *tanto_kernel_compile_args(const tanto_kernel *kernel, size_t *count) {
  *count = kernel->options.compile_arg_count;
  return kernel->options.compile_args;
}

const tanto_define *tanto_kernel_defines(const tanto_kernel *kernel, size_t *count) {
  *count = kernel->options.define_count;
  return kernel->options.defines;
}

/* Takes over the list. The caller has the program's lock. */
static tanto_status give_args(tanto_kernel *kernel, const sim_cores *cores, host_args *list) {
  tanto_status status = host_charge_memory(list->bytes, &list->charge);
  SIM_EACH_CORE(core, cores) {
    if (status != TANTO_OK) break;
    host_args_release(kernel->args[core]);
    kernel->args[core] = host_args_retain(list);
  }
  host_args_release(list);
  return status;
}

tanto_status host_kernel_set_args(tanto_kernel *kernel, const sim_cores *cores,
                                  const tanto_arg *args, size_t count) {
  if (count > 0) HOST_NEED(args);
  uint32_t stray = sim_cores_first_outside(cores, &kernel->grid->cores);
  if (stray != SIM_MAX_CORES) {
    sim_xy at = sim_logical_xy(host_arch(kernel), stray);
    return host_fail(TANTO_BAD_ARGUMENT,
                     "%s cannot take arguments for core (%u,%u), which is not in its grid",
                     kernel->path, at.x, at.y);
  }
  for (size_t i = 0; i < count; i++) {
    HOST_KNOWN(&args[i], "tanto_arg");
    HOST_TRY(host_check_enum("type of argument", host_arg_type_names, args[i].type));
    if (args[i].type >= TANTO_ARG_GLOBAL) HOST_NEED(args[i].global);
  }
  host_args *list;
  HOST_TRY(kernel->backend->bind(kernel, args, count, &list));
  pthread_mutex_lock(&host_program_of(kernel)->lock);
  tanto_status status = give_args(kernel, cores, list);
  pthread_mutex_unlock(&host_program_of(kernel)->lock);
  return status;
}

static tanto_status give_changed_args(tanto_kernel *kernel, const sim_cores *cores,
                                      const tanto_arg *args, const host_likeness *likeness) {
  host_args *list = host_args_vary(kernel->args[likeness->like], likeness->count);
  if (!list) return TANTO_OUT_OF_MEMORY;
  tanto_status status = TANTO_OK;
  for (size_t i = 0; status == TANTO_OK && i < likeness->count; i++)
    status = kernel->backend->change(kernel, list, likeness->positions[i],
                                     &args[likeness->positions[i]]);
  if (status == TANTO_OK) return give_args(kernel, cores, list);
  host_args_release(list);
  return status;
}

tanto_status host_kernel_set_similar_args(tanto_kernel *kernel, const sim_cores *cores,
                                          const tanto_arg *args, size_t count,
                                          const host_likeness *likeness) {
  bool can_change = kernel->backend->change &&
                    sim_cores_first_outside(cores, &kernel->grid->cores) == SIM_MAX_CORES;
  for (size_t i = 0; i < likeness->count; i++)
    can_change &= args[likeness->positions[i]].type < TANTO_ARG_GLOBAL;
  pthread_mutex_lock(&host_program_of(kernel)->lock);
  can_change &= kernel->args[likeness->like] && !kernel->args[likeness->like]->base;
  tanto_status status = can_change ? give_changed_args(kernel, cores, args, likeness) : TANTO_OK;
  pthread_mutex_unlock(&host_program_of(kernel)->lock);
  return can_change ? status : host_kernel_set_args(kernel, cores, args, count);
}

tanto_status tanto_kernel_set_args(tanto_kernel *kernel, const tanto_grid *grid,
                                   const tanto_arg *args, size_t count) {
  HOST_USE(kernel);
  HOST_TRY(host_check_grid(host_program_of(kernel), grid));
  return host_kernel_set_args(kernel, &grid->cores, args, count);
}

tanto_status tanto_kernel_set_args_range(tanto_kernel *kernel, tanto_range range,
                                         const tanto_arg *args, size_t count) {
  HOST_USE(kernel);
  sim_cores cores;
  HOST_TRY(host_cores_of(host_arch(kernel), &range, 1, &cores));
  return host_kernel_set_args(kernel, &cores, args, count);
}

tanto_status tanto_kernel_set_args_core(tanto_kernel *kernel, uint32_t x, uint32_t y,
                                        const tanto_arg *args, size_t count) {
  return tanto_kernel_set_args_range(kernel, (tanto_range){x, y, x, y}, args, count);
}

const char *host_name_of_pipe(const tanto_pipe *pipe, uint32_t core) {
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
    const tanto_kernel *kernel = host_program_of(pipe)->cores[core].kernels[kind];
    const host_args *args = kernel ? kernel->args[core] : NULL;
    for (uint32_t i = 0; args && i < args->sim.item_count; i++) {
      const sim_arg *item = &args->items[i];
      if (item->type == SIM_ARG_PIPE && item->index == pipe->config.index && item->name)
        return item->name;
    }
  }
  return NULL;
}
