#include "sim/chip/fault.h"

#include <stdio.h>

sim_place sim_locate(const sim_kernel *kernel, sim_site site) {
  return sim_class_of(kernel)->locate(kernel, site);
}

const char *sim_call_name(const sim_kernel *kernel, sim_site site, const sim_primitive *primitive) {
  const char *call = sim_locate(kernel, site).call;
  return call || !primitive ? call : primitive->name;
}

void sim_blame(sim_error *error, const sim_kernel *kernel) {
  sim_place place = sim_locate(kernel, kernel->site);
  sim_xy core = sim_logical_xy(kernel->chip->arch, kernel->core->index);
  sim_error_place(error, place.file, place.line);
  error->kernel = sim_kind_names[kernel->kind];
  error->core_x = core.x;
  error->core_y = core.y;
}

bool sim_is_blamed(const sim_kernel *kernel, const sim_error *error) {
  sim_xy core = sim_logical_xy(kernel->chip->arch, kernel->core->index);
  return error->kernel == sim_kind_names[kernel->kind] && error->core_x == core.x &&
         error->core_y == core.y;
}

static void compose(sim_error *error, const sim_kernel *kernel, tanto_status code,
                    const char *format, va_list args) {
  sim_error_vset(error, code, format, args);
  sim_blame(error, kernel);
  sim_text_add(&error->message, "\n  %s on core (%u,%u), at %s:%u", sim_kernel_name(kernel),
               error->core_x, error->core_y, error->file, error->line);
  const char *call = sim_call_name(kernel, kernel->site, kernel->primitive);
  if (call) sim_text_add(&error->message, ", in %s()", call);
  if (kernel->thread) sim_text_add(&error->message, ", on %s", sim_processor_names[kernel->thread]);
}

static sim_step report(sim_kernel *kernel, sim_severity severity, tanto_status code,
                       const char *format, va_list args) {
  sim_chip *chip = kernel->chip;
  bool fatal = severity == SIM_FAILURE ||
               (severity == SIM_FINDING && !sim_allows(&chip->launch->settings, code));
  pthread_mutex_lock(&chip->error_lock);
  if (!fatal) {
    sim_error *first = sim_warnings_count(&chip->warnings, kernel, code, format);
    if (first) compose(first, kernel, code, format, args);
    if (first && chip->listeners.inquirer.see)
      kernel->core->kernels[kernel->kind].asked.effect = true;
  } else if (kernel->core->index < atomic_load(&chip->failed_core)) {
    compose(chip->launch->error, kernel, code, format, args);
    atomic_store(&chip->failed_core, kernel->core->index);
  }
  pthread_mutex_unlock(&chip->error_lock);
  return fatal ? SIM_FAILED : SIM_OK;
}

sim_step sim_report(sim_kernel *kernel, sim_severity severity, tanto_status code,
                    const char *format, ...) {
  va_list args;
  va_start(args, format);
  sim_step step = report(kernel, severity, code, format, args);
  va_end(args);
  return step;
}

sim_step sim_report_at(sim_kernel *kernel, sim_site site, sim_severity severity, tanto_status code,
                       const char *format, ...) {
  sim_site now = kernel->site;
  const sim_primitive *primitive = kernel->primitive;
  if (site != now) kernel->primitive = NULL;
  kernel->site = site;
  va_list args;
  va_start(args, format);
  sim_step step = report(kernel, severity, code, format, args);
  va_end(args);
  kernel->site = now;
  kernel->primitive = primitive;
  return step;
}

sim_step sim_put_off(sim_kernel *kernel, sim_error *kept, tanto_status code, const char *format,
                     va_list args) {
  if (kept && kept->code == TANTO_OK) {
    va_list again;
    va_copy(again, args);
    compose(kept, kernel, code, format, again);
    va_end(again);
  }
  return report(kernel, kept ? SIM_WARNING : SIM_FINDING, code, format, args);
}

sim_step sim_raise(sim_kernel *kernel, const sim_error *kept, const char *deed) {
  sim_chip *chip = kernel->chip;
  sim_place place = sim_locate(kernel, kernel->site);
  pthread_mutex_lock(&chip->error_lock);
  if (kernel->core->index < atomic_load(&chip->failed_core)) {
    *chip->launch->error = *kept;
    sim_text_add(&chip->launch->error->message, "\n  the %s at %s:%u %s", sim_kernel_noun(kernel),
                 place.file, place.line, deed);
    atomic_store(&chip->failed_core, kernel->core->index);
  }
  pthread_mutex_unlock(&chip->error_lock);
  return SIM_FAILED;
}

sim_step sim_trespass(sim_kernel *kernel, sim_rule rule, const char *format, ...) {
  if (rule == SIM_USABLE) return SIM_OK;
  va_list args;
  va_start(args, format);
  sim_step step = report(kernel, rule == SIM_FORBIDDEN ? SIM_FINDING : SIM_WARNING,
                         TANTO_OUT_OF_BOUNDS, format, args);
  va_end(args);
  return step;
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

sim_label sim_barrier_for(const sim_kernel *kernel, uint32_t noc, sim_manner manner,
                          sim_stage stage) {
  static const char *const calls[][2] = {
      [SIM_READS_LANDED] = {"read_barrier", "read_barrier_with_trid"},
      [SIM_WRITES_SENT] = {"writes_flushed", "write_flushed_with_trid"},
      [SIM_WRITES_LANDED] = {"write_barrier", "write_barrier_with_trid"},
      [SIM_INCREMENTS_LANDED] = {"atomic_barrier"},
      [SIM_POSTED_SENT] = {"posted_writes_flushed", "write_flushed_with_trid"},
  };
  if (!kernel->noc.in_metal)
    return stage == SIM_READS_LANDED ? (sim_label){"read_barrier()"}
                                     : (sim_label){"write_barrier()"};
  if (manner.posted) stage = SIM_POSTED_SENT;
  bool has_id = manner.id > 0 && calls[stage][1], has_noc = noc != kernel->config->noc;
  sim_label label;
  /* With a precision of 0, a 0 prints as nothing. */
  snprintf(label.text, sizeof label.text, "noc_async_%s(%.0u%s%.*u)", calls[stage][has_id],
           has_id ? manner.id : 0U, has_id && has_noc ? ", " : "", has_noc, has_noc ? noc : 0);
  return label;
}
