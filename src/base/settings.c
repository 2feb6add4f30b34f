#include "src/base/settings.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/caller.h"
#include "src/base/object.h"

static bool parse_count(const char *text, uint64_t most, uint64_t *count) {
  char *end;
  errno = 0;
  unsigned long long value = strtoull(text, &end, 10);
  if (*end == 'e' && isdigit((unsigned char)end[1]))
    for (unsigned long zeros = strtoul(end + 1, &end, 10); zeros > 0 && value > 0; zeros--)
      value = value > most / 10 ? 0 : value * 10;
  if (!isdigit((unsigned char)*text) || *end || errno || value == 0 || value > most) return false;
  *count = value;
  return true;
}

static bool parse_arch(host_settings *settings, const char *text) {
  int index = sim_name_index(sim_arch_names, text);
  if (index >= 0) settings->arch = &sim_archs[index];
  return index >= 0;
}

static bool parse_threads(host_settings *settings, const char *text) {
  uint64_t threads;
  if (!parse_count(text, 4096, &threads)) return false;
  settings->launch.threads = (uint32_t)threads;
  return true;
}

static bool parse_step_limit(host_settings *settings, const char *text) {
  return parse_count(text, INT64_MAX, &settings->launch.step_limit);
}

static bool parse_check(host_settings *settings, const char *text) {
  static const char *const levels[] = {"basic", "strict", "pedantic", NULL};
  int level = sim_name_index(levels, text);
  if (level >= 0) settings->launch.check = (sim_check)level;
  return level >= 0;
}

/* The codes from out_of_bounds on are the checkers'. */
static bool parse_allow(host_settings *settings, const char *text) {
  uint64_t allowed = 0;
  for (text += strspn(text, ", "); *text; text += strspn(text, ", ")) {
    char name[32];
    size_t length = strcspn(text, ", ");
    snprintf(name, sizeof name, "%.*s", (int)sim_min(length, sizeof name), text);
    text += length;
    if (strcmp(name, "none") == 0) continue;
    int code = sim_name_index(sim_status_names, name);
    if (code < TANTO_OUT_OF_BOUNDS || code == TANTO_ILLEGAL_INSTRUCTION) return false;
    allowed |= UINT64_C(1) << code;
  }
  settings->launch.allowed = allowed;
  return true;
}

static bool parse_schedule(host_settings *settings, const char *text) {
  bool off = strcmp(text, "off") == 0 || strcmp(text, "false") == 0;
  uint64_t seed = 0;
  if (!off && strcmp(text, "0") != 0 && !parse_count(text, INT64_MAX, &seed)) return false;
  settings->launch.scheduled = !off;
  settings->launch.schedule = seed;
  return true;
}

static bool parse_profile(host_settings *settings, const char *text) {
  static const char *const words[] = {"false", "true", "0", "1", NULL};
  int word = sim_name_index(words, text);
  if (word >= 0) settings->launch.profile = word % 2 == 1;
  return word >= 0;
}

const host_setting host_setting_table[] = {
    {"arch", "wormhole or blackhole", parse_arch},
    {"threads", "a whole number from 1 to 4096", parse_threads},
    {"step_limit", "a whole number of instructions, 1 or more", parse_step_limit},
    {"check", "basic, strict or pedantic", parse_check},
    {"allow", "none, or codes of the sanitizer's findings joined by commas", parse_allow},
    {"schedule", "a whole number as the seed, or off", parse_schedule},
    {"profile", "true or false", parse_profile},
    {NULL},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all below */
static struct state {
  host_settings values;
  bool settled[SIM_COUNT(host_setting_table)]; /* its variable was read, or overridden */
} current;

static uint32_t usable_cpus(void) {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? (uint32_t)CPU_COUNT(&set) : 1;
}

static void lock_settings(void) {
  pthread_mutex_lock(&lock);
  if (current.values.arch) return;
  current.values =
      (host_settings){&sim_archs[0], {.threads = usable_cpus(), .step_limit = 1000000000}};
}

static tanto_status apply(size_t index, const char *shown_name, const char *value) {
  const host_setting *setting = &host_setting_table[index];
  if (!setting->parse(&current.values, value))
    return host_fail(TANTO_BAD_ARGUMENT, "%s is '%s', but must be %s", shown_name, value,
                     setting->values);
  current.settled[index] = true;
  return TANTO_OK;
}

static tanto_status read_variable(size_t index) {
  char variable[64];
  snprintf(variable, sizeof variable, "TANTO_%s", host_setting_table[index].name);
  for (char *c = variable; *c; c++)
    if (*c >= 'a' && *c <= 'z') *c -= 'a' - 'A';
  const char *value = getenv(variable);
  if (value && *value) return apply(index, variable, value);
  current.settled[index] = true;
  return TANTO_OK;
}

tanto_status host_settings_get(host_settings *out) {
  tanto_status status = TANTO_OK;
  lock_settings();
  for (size_t i = 0; host_setting_table[i].name && status == TANTO_OK; i++)
    if (!current.settled[i]) status = read_variable(i);
  *out = current.values;
  pthread_mutex_unlock(&lock);
  return status;
}

static tanto_status change(const char *name, const char *value) {
  for (size_t i = 0; host_setting_table[i].name; i++)
    if (strcmp(host_setting_table[i].name, name) == 0) return apply(i, name, value);
  host_fail(TANTO_BAD_ARGUMENT, "there is no setting '%s'; there are", name);
  for (size_t i = 0; host_setting_table[i].name; i++)
    sim_text_add(&host_error()->message, "%s %s", i ? "," : "", host_setting_table[i].name);
  return TANTO_BAD_ARGUMENT;
}

tanto_status host_configure(const tanto_define *changes, size_t count) {
  HOST_TRY(host_may_configure());
  tanto_status status = TANTO_OK;
  lock_settings();
  struct state before = current;
  for (size_t i = 0; i < count && status == TANTO_OK; i++)
    status = change(changes[i].name, changes[i].value);
  if (status != TANTO_OK) current = before;
  pthread_mutex_unlock(&lock);
  return status;
}

tanto_status tanto_configure(const char *name, const char *value) {
  HOST_NEED(name);
  HOST_NEED(value);
  return host_configure(&(tanto_define){name, value}, 1);
}
