#include "bindings/lua/kernel/methods.h"

#include <stdlib.h>
#include <string.h>

const char *const lk_object_names[] = {"number",    "global", "local", "pipe",
                                       "semaphore", "math",   NULL};

static lk_method *methods;
static size_t method_count;

static bool spells(const char *text, size_t bytes, const char *word) {
  return strlen(word) == bytes && strncmp(text, word, bytes) == 0;
}

/* Of names joined by "|". */
static unsigned read_objects(const char *text) {
  unsigned objects = 0;
  for (size_t bytes;; text += bytes + 1) {
    bytes = strcspn(text, "|. ");
    for (unsigned bit = 1; lk_object_names[bit]; bit++)
      if (spells(text, bytes, lk_object_names[bit])) objects |= 1U << bit;
    if (text[bytes] != '|') return objects;
  }
}

static lk_type read_type(const char *text) {
  static const struct {
    const char *name;
    lk_type type;
  } types[] = {{"int", LK_SIGNED},       {"int32", LK_SIGNED},   {"int64", LK_WIDE},
               {"uint64", LK_WIDE},      {"double", LK_WIDE},    {"bool", LK_BOOL},
               {"float", LK_FLOAT_BITS}, {"element", LK_ELEMENT}};
  for (size_t i = 0; i < SIM_COUNT(types); i++)
    if (spells(text, strcspn(text, " "), types[i].name)) return types[i].type;
  return read_objects(text) ? LK_OBJECT : LK_UNSIGNED;
}

static lk_method read_row(const char *api, const sim_primitive *row) {
  lk_method method = {row, api, sim_primitive_short_name(row)};
  if (method.name != row->name) method.receivers = read_objects(row->name);
  const char *at = row->signature + strspn(row->signature, " ");
  for (; *at && *at != '-' && method.count < SIM_MAX_CALL_WORDS; at += strspn(at, ", ")) {
    struct lk_parameter *parameter = &method.parameters[method.count++];
    *parameter = (struct lk_parameter){read_type(at), read_objects(at)};
    at += strcspn(at, " ");
    parameter->name = at + strspn(at, " ");
    parameter->name_bytes = (int)strcspn(parameter->name, ", ");
    at = parameter->name + parameter->name_bytes;
  }
  if (*at == '-') method.result = read_type(at + strspn(at, "-> "));
  return method;
}

static int by_name(const void *a, const void *b) {
  const lk_method *left = a, *right = b;
  int order = strcmp(left->api, right->api);
  return order ? order : strcmp(left->name, right->name);
}

static int by_name_and_receivers(const void *a, const void *b) {
  const lk_method *left = a, *right = b;
  int order = by_name(a, b);
  if (order == 0) order = (int)left->receivers - (int)right->receivers;
  return order ? order : (int)left->count - (int)right->count;
}

static void read_catalogue(void) {
  size_t rows = 0;
  for (size_t group = 0; group < sim_group_count; group++) rows += sim_groups[group]->count;
  methods = calloc(rows + 1, sizeof *methods);
  if (!methods) return;
  for (size_t group = 0; group < sim_group_count; group++)
    for (size_t row = 0; row < sim_groups[group]->count; row++)
      methods[method_count++] = read_row(sim_groups[group]->api, &sim_groups[group]->rows[row]);
  qsort(methods, method_count, sizeof *methods, by_name_and_receivers);
  for (lk_method *next = methods + 1; next < methods + method_count; next++)
    if (by_name(next - 1, next) == 0 && next[-1].receivers == next->receivers)
      next[-1].overload = next;
}

const lk_method *lk_methods(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_catalogue);
  return methods;
}

const lk_method *lk_find_method(const char *api, unsigned receiver, const char *name) {
  const lk_method key = {.api = api, .name = name}, *all = lk_methods();
  const lk_method *found = all ? bsearch(&key, all, method_count, sizeof key, by_name) : NULL;
  if (!found) return NULL;
  while (found > all && by_name(found - 1, &key) == 0) found--;
  for (; found->row && by_name(found, &key) == 0; found++)
    if (receiver ? found->receivers & receiver : !found->receivers) return found;
  return NULL;
}
