/* Kernels in the Tanto format: their arguments are checked against the signature. */
#include <inttypes.h>
#include <string.h>

#include "sim/engine/ieee/convert.h"
#include "src/compile/tanto/cache.h"
#include "src/objects/kernel.h"

static tanto_status load(tanto_kernel *kernel, const host_source *source) {
  host_compiled *compiled;
  HOST_TRY(host_compile_cached(source, kernel->kind, &kernel->options, &compiled));
  kernel->compiled = compiled;
  kernel->config.code = sim_code_retain(compiled->code);
  kernel->config.fp32_dst |= compiled->fp32_dst;
  kernel->file = compiled->file;
  kernel->line = compiled->line;
  for (size_t i = 0; i < compiled->include_count; i++)
    HOST_TRY(host_program_charge(host_program_of(kernel), compiled->includes[i].bytes));
  if (compiled->parameter_count > 0) return TANTO_OK;
  kernel->no_args = host_args_new(0, 0);
  return kernel->no_args ? TANTO_OK : TANTO_OUT_OF_MEMORY;
}

static void unload(void *compiled) { host_compiled_release(compiled); }

static tanto_status specialize(tanto_kernel *kernel, uint32_t core, const sim_settings *settings,
                               const sim_kernel_config **config) {
  (void)core;
  if (!settings->needs_symbols) return TANTO_OK;
  *config = &kernel->with_symbols;
  if (kernel->with_symbols.code) return TANTO_OK;
  sim_kernel_config made = kernel->config;
  HOST_TRY(host_compile_for_debugger(&kernel->source, kernel->kind, &kernel->options,
                                     kernel->compiled, &made.code));
  HOST_TRY(host_charge_memory(made.code->bytes, &host_program_of(kernel)->object.charge));
  kernel->with_symbols = made;
  return TANTO_OK;
}

/* Ends a report on arguments with the kernel's place and signature. */
static tanto_status show_signature(const tanto_kernel *kernel) {
  const host_compiled *compiled = kernel->compiled;
  sim_error *error = host_error();
  sim_error_place(error, kernel->file, kernel->line);
  sim_text_add(&error->message, "\n  %s:%u: void kernel(", kernel->file, kernel->line);
  for (size_t i = 0; i < compiled->parameter_count; i++)
    sim_text_add(&error->message, "%s%s %s", i ? ", " : "", compiled->parameters[i].type,
                 compiled->parameters[i].name);
  sim_text_add(&error->message, ")");
  return error->code;
}

static tanto_status match_name(const host_compiled *compiled, const tanto_arg *arg,
                               const tanto_arg **matched) {
  for (size_t i = 0; i < compiled->parameter_count; i++) {
    if (strcmp(compiled->parameters[i].name, arg->name) != 0) continue;
    if (matched[i]) return host_fail(TANTO_BAD_ARGUMENT, "'%s' is given twice", arg->name);
    matched[i] = arg;
    return TANTO_OK;
  }
  return host_fail(TANTO_BAD_ARGUMENT, "the kernel has no parameter '%s'", arg->name);
}

static tanto_status match(const host_compiled *compiled, const tanto_arg *args, size_t count,
                          const tanto_arg **matched) {
  size_t wanted = compiled->parameter_count, next = 0;
  for (size_t i = 0; i < wanted; i++) matched[i] = NULL;
  for (size_t i = 0; i < count; i++)
    if (args[i].name) HOST_TRY(match_name(compiled, &args[i], matched));
  for (size_t i = 0; i < count; i++) {
    while (next < wanted && matched[next]) next++;
    if (!args[i].name && next < wanted) matched[next] = &args[i];
  }
  if (count == wanted) return TANTO_OK;
  host_fail(TANTO_BAD_ARGUMENT, "the kernel takes %zu argument%s, but got %zu", wanted,
            sim_plural(wanted), count);
  for (size_t i = 0, missing = 0; i < wanted; i++)
    if (!matched[i])
      sim_text_add(&host_error()->message, "%s '%s'", missing++ ? "," : ": it lacks",
                   compiled->parameters[i].name);
  return TANTO_BAD_ARGUMENT;
}

static tanto_data_format format_of(const tanto_arg *arg) {
  if (arg->type == TANTO_ARG_PIPE) return arg->pipe->config.format;
  return (arg->type == TANTO_ARG_LOCAL ? arg->local->buffer : arg->global->buffer)->format;
}

static tanto_status check_type(const host_parameter *parameter, const tanto_arg *arg) {
  const char *name = parameter->name, *type = parameter->type;
  if (parameter->accepts == TANTO_ARG_INTEGER && arg->type == TANTO_ARG_FLOAT)
    return host_fail(TANTO_BAD_ARGUMENT,
                     "'%s' is a %s, but got the float %g: divide with //, or convert it with "
                     "tanto.float_bits, tanto.int_scale or tanto.tile_count",
                     name, type, arg->number);
  if (parameter->accepts == TANTO_ARG_FLOAT && arg->type == TANTO_ARG_INTEGER) return TANTO_OK;
  if (parameter->accepts != arg->type)
    return host_fail(TANTO_BAD_ARGUMENT, "'%s' is a %s, but got %s %s", name, type,
                     arg->type == TANTO_ARG_INTEGER ? "an" : "a", host_arg_type_names[arg->type]);
  if (arg->type == TANTO_ARG_INTEGER &&
      (arg->integer < parameter->low || arg->integer > parameter->high))
    return host_fail(TANTO_BAD_ARGUMENT, "'%s' is a %s, which cannot hold %" PRId64, name, type,
                     arg->integer);
  if (arg->type == TANTO_ARG_FLOAT && !sim_float_bits(arg->number, TANTO_FLOAT32, &(uint32_t){0}))
    return host_fail(TANTO_BAD_ARGUMENT, "'%s' is a %s, which cannot hold %g", name, type,
                     arg->number);
  if (parameter->in_l1 && arg->global->buffer->placement == SIM_IN_DRAM)
    return host_fail(TANTO_BAD_ARGUMENT, "'%s' is a %s, which is in L1, but got one in DRAM", name,
                     type);
  if (parameter->format >= 0 && parameter->format != (int)format_of(arg))
    return host_fail(TANTO_BAD_ARGUMENT, "'%s' is a %s, but got a %s of %s", name, type,
                     host_arg_type_names[arg->type], sim_format_names[format_of(arg)]);
  return TANTO_OK;
}

static uint64_t bits_of(const host_parameter *parameter, const tanto_arg *arg, uint32_t position) {
  if (parameter->accepts == TANTO_ARG_INTEGER) return (uint64_t)arg->integer;
  if (parameter->accepts != TANTO_ARG_FLOAT) return position;
  return sim_bits_of(arg->type == TANTO_ARG_FLOAT ? (float)arg->number : (float)arg->integer);
}

static tanto_status fill(const tanto_kernel *kernel, const tanto_arg *args, size_t count,
                         host_args *list) {
  const host_compiled *compiled = kernel->compiled;
  const tanto_arg *matched[SIM_MAX_ARG_WORDS];
  HOST_TRY(match(compiled, args, count, matched));
  for (uint32_t i = 0; i < compiled->parameter_count; i++) {
    const host_parameter *parameter = &compiled->parameters[i];
    HOST_NEED(matched[i]);
    HOST_TRY(check_type(parameter, matched[i]));
    HOST_TRY(host_args_add_item(list, host_program_of(kernel), matched[i], parameter->name));
    uint64_t bits = bits_of(parameter, matched[i], i);
    host_args_add_word(list, (uint32_t)bits);
    if (parameter->words == 2) host_args_add_word(list, (uint32_t)(bits >> 32));
  }
  return TANTO_OK;
}

static tanto_status bind(const tanto_kernel *kernel, const tanto_arg *args, size_t count,
                         host_args **out) {
  size_t parameters = ((const host_compiled *)kernel->compiled)->parameter_count;
  *out = host_args_new(parameters, 2 * parameters);
  if (!*out) return TANTO_OUT_OF_MEMORY;
  if (fill(kernel, args, count, *out) == TANTO_OK) return TANTO_OK;
  host_args_release(*out);
  return show_signature(kernel);
}

static tanto_status change(const tanto_kernel *kernel, host_args *list, uint32_t position,
                           const tanto_arg *number) {
  const host_parameter *parameters = ((const host_compiled *)kernel->compiled)->parameters;
  if (check_type(&parameters[position], number) != TANTO_OK) return show_signature(kernel);
  host_args_add_own(list, position, number);
  uint32_t *word = list->words;
  for (uint32_t i = 0; i < position; i++) word += parameters[i].words == 2 ? 2 : 1;
  uint64_t bits = bits_of(&parameters[position], number, position);
  word[0] = (uint32_t)bits;
  if (parameters[position].words == 2) word[1] = (uint32_t)(bits >> 32);
  return TANTO_OK;
}

const host_backend host_tanto_backend = {load, bind, unload, specialize, change};
