/* Kernels in the Metal format. The formats of a program's buffers are constants in their code, so
   they are compiled when the program is enqueued. */
#include <inttypes.h>
#include <stdlib.h>

#include "sim/engine/ieee/convert.h"
#include "src/base/caller.h"
#include "src/compile/metal/cache.h"
#include "src/compile/metal/together.h"
#include "src/objects/kernel.h"

/* One build of a kernel. Launches point at it, so it lasts as long as the kernel. */
typedef struct variant {
  metal_formats formats;
  bool translated, checkout_sfpu, has_symbols;
  sim_kernel_config config; /* without code until it has been built */
  const tanto_kernel *kernel;
  struct variant *next;
} variant;

/* A kernel's `compiled` is its newest variant. */
static tanto_status load(tanto_kernel *kernel, const host_source *source) {
  HOST_TRY(host_may_run_compiler());
  HOST_TRY(metal_check_defines(&kernel->options));
  kernel->file = source->path;
  kernel->no_args = host_args_new(0, 0);
  return kernel->no_args ? TANTO_OK : TANTO_OUT_OF_MEMORY;
}

static void unload(void *compiled) {
  for (variant *v = compiled, *next; v; v = next) {
    next = v->next;
    sim_code_release(v->config.code);
    free(v);
  }
}

/* A buffer that only the kernel's other cores have counts too, so that they can share its code. */
static metal_formats formats_on(const tanto_kernel *kernel, uint32_t core) {
  metal_formats formats;
  memset(&formats, METAL_NO_BUFFER, sizeof formats);
  for (size_t i = 0; i < SIM_MAX_CBS; i++) formats.tiles[i] = SIM_FULL_TILE;
  HOST_EACH_PART(tanto_pipe, pipe, host_program_of(kernel), HOST_PIPES) {
    const sim_cb_config *cb = &pipe->config;
    if (sim_cores_has(&cb->cores, core) ||
        (formats.of[cb->index] == METAL_NO_BUFFER &&
         sim_cores_first_shared(&cb->cores, &kernel->grid->cores) != SIM_MAX_CORES)) {
      formats.of[cb->index] = (uint8_t)cb->format;
      formats.tiles[cb->index] = cb->tile;
    }
  }
  return formats;
}

static variant *find_variant(const tanto_kernel *kernel, const metal_formats *formats,
                             const sim_settings *settings) {
  variant *v = kernel->compiled;
  while (v &&
         (v->translated != settings->translated || v->checkout_sfpu != settings->checkout_sfpu ||
          v->has_symbols != settings->needs_symbols ||
          memcmp(&v->formats, formats, sizeof *formats) != 0))
    v = v->next;
  return v;
}

/* Adds to `unbuilt`, which holds pointers, each variant that the kernel's cores still need. */
static tanto_status list_unbuilt(tanto_kernel *kernel, const sim_settings *settings,
                                 metal_bytes *unbuilt) {
  SIM_EACH_CORE(core, &kernel->grid->cores) {
    metal_formats formats = formats_on(kernel, core);
    variant *v = find_variant(kernel, &formats, settings);
    if (!v) {
      v = host_allocate(1, sizeof *v);
      if (!v) return TANTO_OUT_OF_MEMORY;
      *v = (variant){formats,
                     settings->translated,
                     settings->checkout_sfpu,
                     settings->needs_symbols,
                     kernel->config,
                     kernel,
                     kernel->compiled};
      kernel->compiled = v;
    }
    bool is_listed = false;
    for (size_t i = 0; i < unbuilt->size / sizeof(void *); i++)
      is_listed |= ((void **)unbuilt->at)[i] == v;
    if (!v->config.code && !is_listed) metal_add(unbuilt, &v, sizeof(void *));
  }
  return metal_check(unbuilt);
}

static tanto_status build_variant(void *variants, size_t index) {
  variant *v = ((void **)variants)[index];
  const tanto_kernel *kernel = v->kernel;
  metal_request request;
  metal_kernel wanted = {host_arch(kernel), kernel->kind,     &kernel->options,
                         &kernel->config,   &kernel->source,  &v->formats,
                         v->translated,     v->checkout_sfpu, v->has_symbols};
  tanto_status status = metal_request_make(&wanted, &request);
  if (status == TANTO_OK) status = metal_compile_cached(&request, &v->config.code);
  metal_request_free(&request);
  return status;
}

static tanto_status build_program(tanto_program *program, const sim_settings *settings) {
  metal_bytes unbuilt = {0};
  tanto_status status = host_may_run_compiler();
  HOST_EACH_PART(tanto_kernel, kernel, program, HOST_KERNELS) {
    if (status == TANTO_OK && kernel->backend == &host_metal_backend)
      status = list_unbuilt(kernel, settings, &unbuilt);
  }
  if (status == TANTO_OK)
    status = metal_run_together(unbuilt.size / sizeof(void *), build_variant, unbuilt.at);
  metal_free(&unbuilt);
  return status;
}

/* The first kernel that lacks its code builds the whole program, so that they compile in
   parallel. */
static tanto_status specialize(tanto_kernel *kernel, uint32_t core, const sim_settings *settings,
                               const sim_kernel_config **config) {
  metal_formats formats = formats_on(kernel, core);
  const variant *v;
  while (!(v = find_variant(kernel, &formats, settings)) || !v->config.code)
    HOST_TRY(build_program(host_program_of(kernel), settings));
  *config = &v->config;
  return TANTO_OK;
}

static tanto_status add_global(host_args *list, const tanto_arg *arg, size_t position) {
  const sim_buffer *buffer = arg->global->buffer;
  host_args_add_word(list, buffer->address);
  if (arg->address_only) return TANTO_OK;
  if (buffer->placement != SIM_IN_DRAM || sim_buffer_is_sharded(buffer) ||
      __builtin_popcount(buffer->page_bytes) != 1)
    return host_fail(TANTO_BAD_ARGUMENT,
                     "argument %zu is a Global that is not interleaved in DRAM with pages of a "
                     "power of two: pass its address(), and its accessor_args() at compile time",
                     position);
  host_args_add_word(list, (uint32_t)__builtin_ctz(buffer->page_bytes));
  return TANTO_OK;
}

static tanto_status add_words(host_args *list, const tanto_arg *arg, size_t position) {
  uint32_t word;
  switch (arg->type) {
  case TANTO_ARG_GLOBAL: return add_global(list, arg, position);
  case TANTO_ARG_LOCAL: word = arg->local->buffer->address; break;
  case TANTO_ARG_SEMAPHORE: word = arg->semaphore->config.index; break;
  case TANTO_ARG_FLOAT:
    if (!sim_float_bits(arg->number, TANTO_FLOAT32, &word))
      return host_fail(TANTO_BAD_ARGUMENT, "argument %zu is %g, which a float cannot hold",
                       position, arg->number);
    break;
  case TANTO_ARG_PIPE:
    host_args_add_word(list, arg->pipe->config.index);
    word = arg->pipe->config.frame_pages;
    break;
  default:
    if (arg->integer < INT32_MIN || arg->integer > UINT32_MAX)
      return host_fail(TANTO_BAD_ARGUMENT, "argument %zu is %" PRId64 ", which 32 bits cannot hold",
                       position, arg->integer);
    word = (uint32_t)arg->integer;
  }
  host_args_add_word(list, word);
  return TANTO_OK;
}

static tanto_status add_args(const tanto_kernel *kernel, const tanto_arg *args, size_t count,
                             bool common, host_args *list) {
  for (size_t i = 0; i < count; i++) {
    if (args[i].name && strcmp(args[i].name, "common") != 0)
      return host_fail(TANTO_BAD_ARGUMENT,
                       "a Metal kernel's arguments go by position, so '%s' cannot name one",
                       args[i].name);
    if ((args[i].name != NULL) != common) continue;
    HOST_TRY(host_args_add_item(list, host_program_of(kernel), &args[i], NULL));
    HOST_TRY(add_words(list, &args[i], i + 1));
  }
  return TANTO_OK;
}

static tanto_status fill(const tanto_kernel *kernel, const tanto_arg *args, size_t count,
                         host_args *list) {
  HOST_TRY(add_args(kernel, args, count, false, list));
  uint32_t own = list->sim.word_count;
  HOST_TRY(add_args(kernel, args, count, true, list));
  list->sim.common_count = list->sim.word_count - own;
  if (list->sim.word_count <= SIM_MAX_ARG_WORDS) return TANTO_OK;
  return host_fail(TANTO_BAD_ARGUMENT, "the arguments take %u words, but a kernel has room for %d",
                   list->sim.word_count, SIM_MAX_ARG_WORDS);
}

static tanto_status bind(const tanto_kernel *kernel, const tanto_arg *args, size_t count,
                         host_args **out) {
  *out = host_args_new(count, 2 * count);
  if (!*out) return TANTO_OUT_OF_MEMORY;
  tanto_status status = fill(kernel, args, count, *out);
  if (status == TANTO_OK) return TANTO_OK;
  host_args_release(*out);
  sim_error_place(host_error(), kernel->file, 0);
  sim_text_add(&host_error()->message, "\n  the kernel is %s", kernel->file);
  return status;
}

const host_backend host_metal_backend = {
    .load = load, .bind = bind, .unload = unload, .specialize = specialize};
