/* Settings: the defaults, then TANTO_NAME variables, then tanto_configure, then a caller's own. */
#pragma once

#include "sim/chip/launch.h"
#include "tanto.h"

typedef struct host_settings {
  const sim_arch *arch;
  sim_settings launch;
} host_settings;

typedef struct host_choices {
  host_settings values;
  uint32_t made; /* a bit for each row of the table that has been set */
} host_choices;

typedef struct host_setting {
  const char *name;
  const char *values; /* completes "it must be ..." */
  bool (*parse)(host_settings *settings, const char *text);
  void (*spell)(const host_settings *settings, sim_text *text); /* as `parse` takes it */
  size_t offset, bytes; /* of its value; 0 for a setting that only the process has */
  void (*list_values)(sim_text *refusal); /* if there are too many for `values` to name */
} host_setting;

/* Ended by a row without a name. */
extern const host_setting host_setting_table[];

/* Gives the current caller's settings. Fails if an environment variable has an invalid value that
   nothing has overridden. */
tanto_status host_settings_get(host_settings *out);
/* Makes all the changes, or none. */
tanto_status host_configure(const tanto_define *changes, size_t count);
