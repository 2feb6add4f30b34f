#include "src/base/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/workers.h"
#include "sim/engine/ieee/engine.h"
#include "sim/engine/silicon/engine.h"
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

static const char *const levels[] = {"basic", "strict", "pedantic", NULL};

static bool parse_check(host_settings *settings, const char *text) {
  int level = sim_name_index(levels, text);
  if (level >= 0) settings->launch.check = (sim_check)level;
  return level >= 0;
}

/* A kernel can continue past the codes from out_of_bounds on, except an illegal instruction. */
static bool can_allow(int code) {
  return code >= TANTO_OUT_OF_BOUNDS && code != TANTO_ILLEGAL_INSTRUCTION;
}

static void list_allowable(sim_text *text) {
  sim_text_add(text, "\n  these can be allowed:");
  for (int code = 0, listed = 0; sim_status_names[code]; code++)
    if (can_allow(code)) sim_text_add(text, "%s %s", listed++ ? "," : "", sim_status_names[code]);
}

static bool parse_allow(host_settings *settings, const char *text) {
  uint64_t allowed = 0;
  for (text += strspn(text, ", "); *text; text += strspn(text, ", ")) {
    char name[32];
    size_t length = strcspn(text, ", ");
    snprintf(name, sizeof name, "%.*s", (int)sim_min(length, sizeof name), text);
    text += length;
    if (strcmp(name, "none") == 0) continue;
    int code = sim_name_index(sim_status_names, name);
    if (!can_allow(code)) return false;
    allowed |= UINT64_C(1) << code;
  }
  settings->launch.allowed = allowed;
  return true;
}

static bool parse_schedule(host_settings *settings, const char *text) {
  bool off = strcmp(text, "off") == 0 || strcmp(text, "false") == 0;
  uint64_t seed = 0;
  if (!off && strcmp(text, "0") != 0 && !parse_count(text, INT64_MAX, &seed)) return false;
  settings->launch.schedule = off ? SIM_UNSCHEDULED : (int64_t)seed;
  return true;
}

static const char *const coordinate_kinds[] = {"physical", "translated", NULL};

static bool parse_coordinates(host_settings *settings, const char *text) {
  int kind = sim_name_index(coordinate_kinds, text);
  if (kind >= 0) settings->launch.translated = kind == 1;
  return kind >= 0;
}

static const char *const numerics_names[] = {"ieee", "silicon", NULL};

static bool parse_numerics(host_settings *settings, const char *text) {
  int index = sim_name_index(numerics_names, text);
  if (index >= 0) settings->launch.engine = index == 1 ? &sim_silicon_engine : &sim_ieee_engine;
  return index >= 0;
}

static const char *const sfpu_sources[] = {"builtin", "checkout", NULL};

static bool parse_sfpu(host_settings *settings, const char *text) {
  int source = sim_name_index(sfpu_sources, text);
  if (source >= 0) settings->launch.checkout_sfpu = source == 1;
  return source >= 0;
}

static bool parse_switch(const char *text, bool *is_on) {
  static const char *const words[] = {"false", "true", "0", "1", NULL};
  int word = sim_name_index(words, text);
  if (word >= 0) *is_on = word % 2 == 1;
  return word >= 0;
}

static bool parse_profile(host_settings *settings, const char *text) {
  return parse_switch(text, &settings->launch.profile);
}

static bool parse_native(host_settings *settings, const char *text) {
  return parse_switch(text, &settings->launch.native);
}

#define SPELL(name, ...)                                                    \
  static void spell_##name(const host_settings *settings, sim_text *text) { \
    sim_text_add(text, __VA_ARGS__);                                        \
  }
SPELL(arch, "%s", sim_arch_names[settings->arch - sim_archs])
SPELL(threads, "%u", settings->launch.threads)
SPELL(step_limit, "%" PRIu64, settings->launch.step_limit)
SPELL(check, "%s", levels[settings->launch.check])
SPELL(coordinates, "%s", coordinate_kinds[settings->launch.translated])
SPELL(numerics, "%s", numerics_names[settings->launch.engine->is_silicon])
SPELL(sfpu, "%s", sfpu_sources[settings->launch.checkout_sfpu])
SPELL(profile, "%s", settings->launch.profile ? "true" : "false")
SPELL(native, "%s", settings->launch.native ? "true" : "false")

static void spell_allow(const host_settings *settings, sim_text *text) {
  for (uint64_t left = settings->launch.allowed; left; left &= left - 1)
    sim_text_add(text, "%s%s", text->length ? "," : "", sim_status_names[__builtin_ctzll(left)]);
}

static void spell_schedule(const host_settings *settings, sim_text *text) {
  if (settings->launch.schedule == SIM_UNSCHEDULED) sim_text_add(text, "false");
  else sim_text_add(text, "%" PRId64, settings->launch.schedule);
}

#define ROW(name, values) #name, values, parse_##name, spell_##name
#define OWN(field) offsetof(host_settings, launch.field), sizeof((host_settings){0}.launch.field)

const host_setting host_setting_table[] = {
    {ROW(arch, "wormhole or blackhole")},
    {ROW(threads, "a whole number from 1 to 4096")},
    {ROW(step_limit, "a whole number of instructions, 1 or more"), OWN(step_limit)},
    {ROW(check, "basic, strict or pedantic"), OWN(check)},
    {ROW(allow, "none, or the codes of findings that can be allowed, joined by commas"),
     OWN(allowed), .list_values = list_allowable},
    {ROW(schedule, "a whole number as the seed, or off"), OWN(schedule)},
    {ROW(profile, "true or false"), OWN(profile)},
    {ROW(coordinates, "physical or translated"), OWN(translated)},
    {ROW(numerics, "ieee or silicon"), OWN(engine)},
    {ROW(sfpu, "builtin or checkout"), OWN(checkout_sfpu)},
    {ROW(native, "true or false"), OWN(native)},
    {NULL},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static host_choices of_process; /* a setting counts as made once its variable has been read */

static void lock_settings(void) {
  pthread_mutex_lock(&lock);
  if (of_process.values.arch) return;
  of_process.values = (host_settings){&sim_archs[0],
                                      {.engine = &sim_ieee_engine,
                                       .threads = sim_usable_cpus(),
                                       .step_limit = 1000000000,
                                       .native = true,
                                       .schedule = SIM_UNSCHEDULED}};
}

static tanto_status choose(host_choices *choices, size_t index, const char *shown_name,
                           const char *value) {
  const host_setting *setting = &host_setting_table[index];
  if (setting->parse(&choices->values, value)) {
    choices->made |= 1U << index;
    return TANTO_OK;
  }
  host_fail(TANTO_BAD_ARGUMENT, "%s is '%s', but must be %s", shown_name, value, setting->values);
  if (setting->list_values) setting->list_values(&host_error()->message);
  return TANTO_BAD_ARGUMENT;
}

static tanto_status read_variable(size_t index) {
  char variable[64];
  snprintf(variable, sizeof variable, "TANTO_%s", host_setting_table[index].name);
  for (char *c = variable; *c; c++)
    if (*c >= 'a' && *c <= 'z') *c -= 'a' - 'A';
  const char *value = getenv(variable);
  if (value && *value) return choose(&of_process, index, variable, value);
  of_process.made |= 1U << index;
  return TANTO_OK;
}

tanto_status host_settings_get(host_settings *out) {
  const host_choices *own =
      host_current_caller ? &host_current_caller->settings : &(host_choices){0};
  tanto_status status = TANTO_OK;
  lock_settings();
  for (size_t i = 0; host_setting_table[i].name && status == TANTO_OK; i++)
    if (!((of_process.made | own->made) >> i & 1)) status = read_variable(i);
  *out = of_process.values;
  pthread_mutex_unlock(&lock);
  for (size_t i = 0; host_setting_table[i].name; i++) {
    size_t offset = host_setting_table[i].offset, bytes = host_setting_table[i].bytes;
    if (own->made >> i & 1)
      memcpy((char *)out + offset, (const char *)&own->values + offset, bytes);
  }
  return status;
}

static tanto_status change(host_choices *shared, host_choices *own, tanto_define to) {
  for (size_t i = 0; host_setting_table[i].name; i++)
    if (strcmp(host_setting_table[i].name, to.name) == 0)
      return choose(own && host_setting_table[i].bytes ? own : shared, i, to.name, to.value);
  host_fail(TANTO_BAD_ARGUMENT, "there is no setting '%s'; there are", to.name);
  for (size_t i = 0; host_setting_table[i].name; i++)
    sim_text_add(&host_error()->message, "%s %s", i ? "," : "", host_setting_table[i].name);
  return TANTO_BAD_ARGUMENT;
}

tanto_status host_configure(const tanto_define *changes, size_t count) {
  HOST_TRY(host_may_configure());
  host_caller *caller = host_current_caller;
  tanto_status status = TANTO_OK;
  lock_settings();
  host_choices shared = of_process, own = caller ? caller->settings : (host_choices){0};
  for (size_t i = 0; i < count && status == TANTO_OK; i++)
    status = change(&shared, caller ? &own : NULL, changes[i]);
  if (status == TANTO_OK) of_process = shared;
  if (status == TANTO_OK && caller) caller->settings = own;
  pthread_mutex_unlock(&lock);
  return status;
}

tanto_status tanto_configure(const char *name, const char *value) {
  HOST_NEED(name);
  HOST_NEED(value);
  return host_configure(&(tanto_define){name, value}, 1);
}
