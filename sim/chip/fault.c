#include "sim/chip/fault.h"

#include <stdio.h>

sim_place sim_locate(const sim_kernel *kernel, sim_site site) {
  return sim_class_of(kernel)->locate(kernel, site);
}

void sim_blame(sim_error *error, const sim_kernel *kernel) {
  sim_place place = sim_locate(kernel, kernel->site);
  sim_xy core = sim_logical_xy(kernel->chip->arch, kernel->core->index);
  sim_error_place(error, place.file, place.line);
  error->kernel = sim_kind_names[kernel->kind];
  error->core_x = core.x;
  error->core_y = core.y;
}

static void compose(sim_error *error, const sim_kernel *kernel, tanto_status code,
                    const char *format, va_list args) {
  sim_error_vset(error, code, format, args);
  sim_blame(error, kernel);
  sim_text_add(&error->message, "\n  %s on core (%u,%u), at %s:%u", error->kernel, error->core_x,
               error->core_y, error->file, error->line);
  if (kernel->primitive) sim_text_add(&error->message, ", in %s()", kernel->primitive->name);
}

static sim_step report(sim_kernel *kernel, bool fatal, tanto_status code, const char *format,
                       va_list args) {
  sim_chip *chip = kernel->chip;
  pthread_mutex_lock(&chip->error_lock);
  if (!fatal) {
    sim_error *first = sim_warnings_count(&chip->warnings, kernel, code, format);
    if (first) compose(first, kernel, code, format, args);
  } else if (kernel->core->index < atomic_load(&chip->failed_core)) {
    compose(chip->launch->error, kernel, code, format, args);
    atomic_store(&chip->failed_core, kernel->core->index);
  }
  pthread_mutex_unlock(&chip->error_lock);
  return fatal ? SIM_FAILED : SIM_OK;
}

sim_step sim_fail(sim_kernel *kernel, tanto_status code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  report(kernel, true, code, format, args);
  va_end(args);
  return SIM_FAILED;
}

sim_step sim_find(sim_kernel *kernel, tanto_status code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  sim_step step =
      report(kernel, !sim_allows(&kernel->chip->launch->settings, code), code, format, args);
  va_end(args);
  return step;
}

sim_step sim_trespass(sim_kernel *kernel, sim_rule rule, const char *format, ...) {
  if (rule == SIM_USABLE) return SIM_OK;
  bool fatal =
      rule == SIM_FORBIDDEN && !sim_allows(&kernel->chip->launch->settings, TANTO_OUT_OF_BOUNDS);
  va_list args;
  va_start(args, format);
  sim_step step = report(kernel, fatal, TANTO_OUT_OF_BOUNDS, format, args);
  va_end(args);
  return step;
}

void sim_warn(sim_kernel *kernel, tanto_status code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  report(kernel, false, code, format, args);
  va_end(args);
}

const sim_arg *sim_find_arg(const sim_kernel *kernel, sim_arg_type type, uint32_t index) {
  for (uint32_t i = 0; i < kernel->args->item_count; i++) {
    const sim_arg *arg = &kernel->args->items[i];
    if (arg->type == type && arg->index == index) return arg;
  }
  return NULL;
}

sim_label sim_cb_label(const sim_kernel *kernel, uint32_t cb) {
  const sim_arg *arg = sim_find_arg(kernel, SIM_ARG_PIPE, cb);
  sim_label label;
  if (arg && arg->name) snprintf(label.text, sizeof label.text, "'%.80s'", arg->name);
  else snprintf(label.text, sizeof label.text, "buffer %u", cb);
  return label;
}
