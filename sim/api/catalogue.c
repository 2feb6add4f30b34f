#include "sim/api/catalogue.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

const char *const sim_api_names[] = {"tanto", "metal", "headers", "contract", "compilers", NULL};
const char *const sim_object_names[] = {"number",    "global", "local", "pipe",
                                        "semaphore", "math",   NULL};

sim_primitive sim_catalogue[SIM_MAX_PRIMITIVES];
uint32_t sim_catalogue_size;

static sim_parameter parameters[4 * SIM_MAX_PRIMITIVES];
static size_t parameter_count;

/* A hash table by name, in which rows of one name lie in the order that they were added. */
static sim_primitive *by_name[2 * SIM_MAX_PRIMITIVES];

/* Only a mistake in our own rows can get here, and then nothing starts. */
static void require(bool holds, const sim_primitive *row) {
  if (holds) return;
  fprintf(stderr, "tanto: the catalogue cannot take the row %s(%s)\n", row->name, row->signature);
  abort();
}

/* Copies the text up to any of `ends`, and returns what follows it. */
static const char *take(const char *text, const char *ends, char *word, size_t size) {
  size_t length = sim_min(strcspn(text, ends), size - 1);
  *(char *)mempcpy(word, text, length) = '\0';
  return text + length;
}

/* Of names joined by "|"; 0 if any is not an object's. */
static unsigned read_objects(const char *text) {
  char name[16];
  text = take(text, "|.", name, sizeof name);
  int bit = sim_name_index(sim_object_names, name);
  return bit < 0 ? 0 : 1U << bit | (*text == '|' ? read_objects(text + 1) : 0);
}

static const char *read_type(const sim_primitive *row, const char *text, sim_parameter *out) {
#define NAME(upper, name, words) name,
#define WORDS(upper, name, words) words,
  static const char *const names[] = {SIM_TYPES(NAME) NULL};
  static const uint8_t words[] = {SIM_TYPES(WORDS)};
  text = take(text, " ", out->type_name, sizeof out->type_name);
  int type = sim_name_index(names, out->type_name);
  out->objects = type < 0 ? read_objects(out->type_name) : 0;
  require(type >= 0 || out->objects, row);
  out->type = type < 0 ? SIM_TYPE_OBJECT : (sim_type)type;
  out->words = words[out->type];
  return text;
}

static void read_signature(sim_primitive *row) {
  static const char *const fallbacks[] = {"", "= 0", "= noc_index", NULL};
  row->parameters = parameters + parameter_count;
  const char *at = row->signature;
  for (; *at && *at != '-'; at += strspn(at, ", "), row->parameter_count++) {
    require(parameter_count < SIM_COUNT(parameters), row);
    sim_parameter *parameter = &parameters[parameter_count++];
    at = take(read_type(row, at, parameter) + 1, ", ", parameter->name, sizeof parameter->name);
    char fallback[16] = "";
    if (at[0] == ' ' && at[1] == '=') at = take(at + 1, ",", fallback, sizeof fallback);
    require(sim_name_index(fallbacks, fallback) >= 0, row);
    parameter->fallback = sim_name_index(fallbacks, fallback);
  }
  read_type(row, *at ? at + strlen("-> ") : "void", &row->result);
}

/* Where the first such row is, or else the free place for it. */
static sim_primitive **place_of(sim_api api, unsigned receivers, const char *name) {
  for (size_t i = XXH3_64bits(name, strlen(name));; i++) {
    sim_primitive **place = &by_name[i % SIM_COUNT(by_name)], *row = *place;
    if (!row || (row->api == api && (receivers ? row->receivers & receivers : !row->receivers) &&
                 strcmp(row->name, name) == 0))
      return place;
  }
}

const sim_primitive *sim_find_primitive(sim_api api, unsigned receiver, const char *name) {
  sim_open_catalogue();
  return *place_of(api, receiver, name);
}

static void add(sim_api api, sim_primitive declared) {
  require(sim_catalogue_size < SIM_MAX_PRIMITIVES, &declared);
  sim_primitive *row = &sim_catalogue[sim_catalogue_size];
  *row = declared;
  row->number = sim_catalogue_size++;
  row->api = api;
  const char *dot = strchr(declared.name, '.');
  if (dot) row->receivers = read_objects(declared.name), row->name = dot + 1;
  if (row->sfpu && !row->after) row->after = row->sfpu->init;
  read_signature(row);
  sim_primitive **place = place_of(api, row->receivers, row->name);
  while (*place) place = (sim_primitive **)&(*place)->overload;
  *place = row;
}

#define GROUP(group) SIM_GROUP(group);
#include "groups.def"
#undef GROUP

static void fill_catalogue(void) {
#define GROUP(group) sim_list_##group(add);
#include "groups.def"
  for (sim_primitive *row = sim_catalogue; row < sim_catalogue + sim_catalogue_size; row++) {
    row->init = row->after ? *place_of(SIM_FOR_METAL, 0, row->after) : NULL;
    require(row->init || !row->after, row);
  }
}

const sim_primitive *sim_open_catalogue(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_catalogue);
  return sim_catalogue;
}

sim_step sim_refuse_call(sim_kernel *kernel) {
  return sim_fail(kernel, TANTO_ILLEGAL_INSTRUCTION, "a %s kernel cannot call %s",
                  sim_kernel_name(kernel), kernel->primitive->name);
}
