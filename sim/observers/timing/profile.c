/* A profile's life: from the launch's start to its timing. */
#include "sim/observers/timing/profile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "sim/memory/backing.h"
#include "sim/observers/timing/trace.h"

enum { PERIODS_IN_ALL = 1 << 16, MOST_PERIODS = 1 << 12 };

const char *const sim_thread_names[] = {"reader", "writer", "unpack", "math", "pack", NULL};

static size_t words_bytes(const sim_profile *profile) {
  return sim_core_count(profile->arch) * sizeof *profile->words;
}

static void destroy(sim_profile *profile) {
  for (uint32_t core = 0; core < SIM_MAX_CORES; core++) {
    for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
      sim_recorder *recorder = profile->recorders[core][kind];
      if (!recorder) continue;
      for (size_t i = 0; i < SIM_COUNT(recorder->spools); i++)
        sim_spool_destroy(&recorder->spools[i]);
      free(recorder->sites);
      free(recorder->slots);
      free(recorder->awaited);
      free(recorder);
    }
  }
  sim_store_destroy(&profile->store);
  sim_unmap((uint8_t *)profile->words, words_bytes(profile));
  free(profile->site_lines);
  free(profile);
}

static void *begin(sim_chip *chip, void *profiling) {
  sim_profile *profile = calloc(1, sizeof *profile);
  if (!profile) return NULL;
  profile->profiling = profiling;
  profile->arch = chip->arch;
  sim_store_init(&profile->store);
  profile->words = (sim_words *)sim_map(words_bytes(profile));
  for (uint32_t core = 0; chip->arch->has_timing_model && core < SIM_MAX_CORES; core++) {
    for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
      if (!chip->launch->kernels[core][kind].config) continue;
      sim_recorder *recorder = profile->recorders[core][kind] = calloc(1, sizeof *recorder);
      if (!recorder || !profile->words) {
        destroy(profile);
        return NULL;
      }
      recorder->stretch = 1;
      recorder->words = profile->words;
      chip->cores[core].kernels[kind].pace = (sim_pace){.is_kept = true};
    }
  }
  return profile;
}

size_t sim_timing_bytes(const sim_timing *timing) {
  size_t bytes = sizeof *timing + timing->line_capacity * sizeof *timing->lines;
  for (uint32_t i = 0; i < timing->line_count; i++) bytes += strlen(timing->lines[i].file);
  for (uint32_t i = 0; i < timing->track_count; i++)
    bytes += sizeof(sim_track) + timing->tracks[i].capacity * sizeof(sim_period);
  return bytes;
}

void sim_timing_destroy(sim_timing *timing) {
  if (!timing) return;
  for (uint32_t i = 0; i < timing->track_count; i++) free(timing->tracks[i].periods);
  for (uint32_t i = 0; i < timing->line_count; i++) free(timing->lines[i].file);
  free(timing->tracks);
  free(timing->lines);
  free(timing->bottleneck);
  free(timing->unmodelled);
  free(timing);
}

/* A hash table of the timing's lines, each as its index plus 1. It is never more than half full. */
typedef struct line_table {
  uint32_t *slots;
  uint32_t size;
} line_table;

static uint32_t *slot_for(const sim_timing *timing, line_table table, sim_thread_kind thread,
                          sim_place place, const char *call) {
  uint64_t key = (uintptr_t)call ^ (uint64_t)place.line << 32 ^ thread;
  for (size_t i = XXH3_64bits_withSeed(place.file, strlen(place.file), key) % table.size;;
       i = (i + 1) % table.size) {
    if (table.slots[i] == 0) return &table.slots[i];
    const sim_line_time *line = &timing->lines[table.slots[i] - 1];
    if (line->line == place.line && line->thread == thread && line->call == call &&
        strcmp(line->file, place.file) == 0)
      return &table.slots[i];
  }
}

/* NULL without memory. */
static sim_line_time *line_for(sim_timing *timing, line_table table, sim_thread_kind thread,
                               sim_place place, const char *call) {
  uint32_t *slot = slot_for(timing, table, thread, place, call);
  if (*slot > 0) return &timing->lines[*slot - 1];
  if (timing->line_count == timing->line_capacity) {
    sim_line_time *lines = realloc(timing->lines, 2 * sizeof *lines * timing->line_capacity);
    if (!lines) return NULL;
    timing->lines = lines;
    timing->line_capacity *= 2;
  }
  sim_line_time *line = &timing->lines[timing->line_count];
  *line = (sim_line_time){thread, strdup(place.file), place.line, call, .last_core = SIM_MAX_CORES};
  if (!line->file) return NULL;
  *slot = ++timing->line_count;
  return line;
}

static bool add_track(sim_timing *timing, sim_profile *profile, const sim_kernel *kernel,
                      sim_thread_kind thread, line_table table, uint32_t **lines) {
  uint32_t core = kernel->core->index;
  sim_recorder *recorder = profile->recorders[core][kernel->kind];
  sim_spool_rewind(sim_spool_of(recorder, thread), &profile->store);
  const char *name =
      kernel->kind == TANTO_MATH ? sim_thread_names[thread] : sim_kernel_name(kernel);
  timing->tracks[timing->track_count++] = (sim_track){core, thread, name};
  for (uint32_t i = 0; i < recorder->site_count; i++, ++*lines) {
    const sim_call_site *site = &recorder->sites[i];
    if (!(site->threads >> thread & 1)) continue;
    const char *call = site->primitive ? site->primitive->name : NULL;
    sim_line_time *line = line_for(timing, table, thread, site->place, call);
    if (!line) return false;
    line->cores += line->last_core != core;
    line->last_core = core;
    **lines = (uint32_t)(line - timing->lines);
  }
  return true;
}

/* A math kernel's sites count once for each of its threads. */
static size_t count_sites(const sim_profile *profile) {
  size_t count = 0;
  for (uint32_t core = 0; core < SIM_MAX_CORES; core++) {
    for (sim_thread_kind thread = 0; thread < SIM_THREAD_KINDS; thread++) {
      const sim_recorder *recorder = profile->recorders[core][sim_kernel_kind_of(thread)];
      count += recorder ? recorder->site_count : 0;
    }
  }
  return count;
}

static size_t count_tracks(const sim_profile *profile) {
  size_t count = 0;
  for (uint32_t core = 0; core < SIM_MAX_CORES; core++)
    for (sim_thread_kind thread = 0; thread < SIM_THREAD_KINDS; thread++)
      count += profile->recorders[core][sim_kernel_kind_of(thread)] != NULL;
  return count;
}

static bool add_tracks(sim_timing *timing, sim_profile *profile, const sim_chip *chip) {
  uint32_t cores = sim_core_count(chip->arch);
  timing->line_capacity = 32;
  timing->lines = malloc(timing->line_capacity * sizeof *timing->lines);
  timing->tracks = malloc((count_tracks(profile) + 1) * sizeof *timing->tracks);
  uint32_t sites = (uint32_t)count_sites(profile) + 1;
  uint32_t *lines = profile->site_lines = malloc(sites * sizeof *lines);
  line_table table = {calloc(sites, 2 * sizeof *table.slots), 2 * sites};
  bool ok = timing->lines && timing->tracks && lines && table.slots;
  for (uint32_t core = 0; ok && core < cores; core++) {
    for (sim_thread_kind thread = 0; ok && thread < SIM_THREAD_KINDS; thread++) {
      const sim_kernel *kernel = &chip->cores[core].kernels[sim_kernel_kind_of(thread)];
      ok = kernel->state == SIM_ABSENT || add_track(timing, profile, kernel, thread, table, &lines);
    }
  }
  free(table.slots);
  for (uint32_t i = 0; i < timing->track_count; i++)
    timing->tracks[i].most = (uint32_t)sim_min(PERIODS_IN_ALL / timing->track_count, MOST_PERIODS);
  return ok;
}

static const char unknown_poll[] =
    "the model cannot tell what it waits for: wait on a semaphore or a pipe instead";

static void check_awaited(const sim_profile *profile, uint32_t core, sim_recorder *recorder) {
  for (uint32_t i = 0; i < recorder->awaited_count && !recorder->obstacle; i++) {
    if (sim_follows(profile, core, recorder->awaited[i].address, recorder)) continue;
    recorder->obstacle = SIM_UNFOLLOWED_WRITE;
    recorder->obstacle_at = recorder->sites[recorder->awaited[i].site].place;
  }
}

static void find_obstacle(sim_text *why, sim_profile *profile, const sim_chip *chip) {
  _Static_assert(SIM_AWAITED_WORDS == 4096, "a reason gives the number");
  static const char *const reasons[] = {
      [SIM_UNKNOWN_POLL] = unknown_poll,
      [SIM_TOO_MANY_WORDS] = "the model follows only 4096 words for a kernel",
      [SIM_UNFOLLOWED_WRITE] = "the model does not follow a long write that may reach that word"};
  for (uint32_t core = 0; core < sim_core_count(chip->arch); core++) {
    for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
      sim_recorder *recorder = profile->recorders[core][kind];
      if (recorder) check_awaited(profile, core, recorder);
      if (!recorder || !recorder->obstacle) continue;
      sim_place place = recorder->obstacle_at;
      sim_xy at = sim_logical_xy(chip->arch, core);
      sim_text_add(why, "the %s on core (%u,%u) polls at %s:%u, and %s",
                   sim_kernel_noun(&chip->cores[core].kernels[kind]), at.x, at.y, place.file,
                   place.line, reasons[recorder->obstacle]);
      return;
    }
  }
}

static void explain_store(sim_text *why, const sim_profile *profile) {
  int failure = atomic_load(&profile->store.failure);
  if (failure == EFBIG) sim_text_add(why, "the launch is too long: its events pass 2 GiB");
  else if (failure)
    sim_text_add(why, "the launch's events could not be kept in memory or under TMPDIR: %s",
                 strerror(failure));
}

static const char *noun_of(const sim_chip *chip, const sim_line_time *line) {
  return sim_kernel_noun(&chip->cores[line->last_core].kernels[sim_kernel_kind_of(line->thread)]);
}

/* Leaves `why` empty if there are cycles. False without memory. */
static bool model(sim_timing *timing, sim_profile *profile, const sim_chip *chip, sim_trace *trace,
                  sim_text *why) {
  if (!chip->arch->has_timing_model)
    sim_text_add(why, "the model is of Wormhole, not %s", chip->arch->name);
  else find_obstacle(why, profile, chip);
  if (why->length > 0) return true;
  if (!add_tracks(timing, profile, chip)) return false;
  uint32_t stuck = 0;
  sim_replay_end end = SIM_REPLAYED;
  if (!atomic_load(&profile->store.failure)) end = sim_replay(profile, chip, timing, trace, &stuck);
  explain_store(why, profile);
  if (end == SIM_REPLAY_CANCELLED && why->length == 0) sim_text_add(why, "the model was stopped");
  if (end == SIM_REPLAY_STUCK && why->length == 0) {
    const sim_line_time *line = &timing->lines[stuck];
    sim_text_add(why,
                 "at the chip's pace the %s's wait at %s:%u is never met: it may lose a race, or "
                 "be met by a store that the model does not follow",
                 noun_of(chip, line), line->file, line->line);
  }
  if (end == SIM_REPLAY_RACED && why->length == 0) {
    const sim_line_time *line = &timing->lines[stuck];
    sim_text_add(why, "the %s polls at %s:%u, or races with a write there, and %s",
                 noun_of(chip, line), line->file, line->line, unknown_poll);
  }
  return end != SIM_REPLAY_NO_MEMORY;
}

/* NULL without memory. */
static sim_timing *replay_all(sim_profile *profile, const sim_chip *chip, sim_trace *trace) {
  sim_timing *timing = calloc(1, sizeof *timing);
  if (!timing) return NULL;
  sim_text text;
  sim_text_clear(&text);
  bool ok = model(timing, profile, chip, trace, &text), has_cycles = ok && text.length == 0;
  if (has_cycles) sim_describe_bottleneck(&text, timing, chip->arch);
  if (trace) sim_trace_launch(trace, timing->cycles, text.chars);
  if (!has_cycles) timing->cycles = 0;
  char *sentence = ok ? strdup(text.chars) : NULL;
  *(has_cycles ? &timing->bottleneck : &timing->unmodelled) = sentence;
  if (sentence) return timing;
  sim_timing_destroy(timing);
  return NULL;
}

static tanto_status add_timing(sim_profile *profile, const sim_chip *chip) {
  sim_trace_sink *sink = profile->profiling->traces;
  if (sink) pthread_mutex_lock(&sink->lock);
  sim_timing *timing = replay_all(profile, chip, sink ? sink->trace : NULL);
  if (sink) pthread_mutex_unlock(&sink->lock);
  profile->profiling->timing = timing;
  const sim_launch *launch = chip->launch;
  if (!timing)
    return sim_error_set(launch->error, TANTO_OUT_OF_MEMORY,
                         "the launch ran, but there is no host memory for its timing");
  if (timing->unmodelled && sim_cancelled(chip))
    return sim_error_set(launch->error, TANTO_CANCELLED,
                         "the launch had ended, but its timing model was stopped");
  launch->report->cycles = timing->cycles;
  launch->report->bottleneck = timing->bottleneck;
  launch->report->unmodelled = timing->unmodelled;
  return TANTO_OK;
}

static tanto_status end(sim_chip *chip, void *profile, tanto_status status) {
  if (status == TANTO_OK) status = add_timing(profile, chip);
  destroy(profile);
  return status;
}

sim_observer sim_profiler(sim_profiling *profiling) {
  return (sim_observer){begin, sim_profile_see, end, .thread_safe = true, profiling};
}
