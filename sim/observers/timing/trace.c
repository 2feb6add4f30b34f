#include "sim/observers/timing/trace.h"

#include <inttypes.h>
#include <string.h>

#include "sim/base/json.h"

static void put_text(FILE *file, const char *text) { sim_json_escape(file, text, strlen(text)); }

/* In microseconds. A float would be printed as the host's locale has it. */
static void put_time(FILE *file, const char *key, uint64_t cycles) {
  fprintf(file, ",\"%s\":%" PRIu64 ".%03u", key, cycles / 1000, (unsigned)(cycles % 1000));
}

static uint64_t whole(double cycles) { return (uint64_t)(cycles + 0.5); }

/* Process 0 is the host's, with a slice for each launch. */
static void open_event(FILE *file, char phase, uint32_t process, uint32_t thread) {
  fprintf(file, ",\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u", phase, process, thread);
}

static uint32_t thread_id(uint32_t core, sim_thread_kind thread) {
  static const uint32_t in_flow_order[] = {1, 5, 2, 3, 4};
  return 1000 + 10 * core + in_flow_order[thread];
}

void sim_trace_begin(sim_trace *trace, FILE *file) {
  *trace = (sim_trace){file};
  fputs("{\"displayTimeUnit\":\"ns\",\"otherData\":{\"time\":\"modelled Wormhole cycles, as "
        "nanoseconds\"},\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":0,\"tid\":0,\"name\":"
        "\"process_name\",\"args\":{\"name\":\"launches (modelled time)\"}}",
        file);
}

void sim_trace_name_track(sim_trace *trace, const sim_arch *arch, const sim_track *track) {
  struct sim_slice *slices = trace->slices[track->core];
  if (slices[track->thread].named) return;
  bool core_is_named = false;
  for (int thread = 0; thread < SIM_THREAD_KINDS; thread++) core_is_named |= slices[thread].named;
  slices[track->thread].named = true;
  sim_xy at = sim_logical_xy(arch, track->core);
  if (!core_is_named) {
    open_event(trace->file, 'M', track->core + 1, 0);
    fprintf(trace->file, ",\"name\":\"process_name\",\"args\":{\"name\":\"core (%u,%u)\"}}", at.x,
            at.y);
  }
  bool helps_math = track->thread == SIM_UNPACK_THREAD || track->thread == SIM_PACK_THREAD;
  open_event(trace->file, 'M', track->core + 1, thread_id(track->core, track->thread));
  fprintf(trace->file, ",\"name\":\"thread_name\",\"args\":{\"name\":\"%s%s\"}}",
          helps_math ? "math: " : "", track->name);
}

static void close_slice(sim_trace *trace, uint32_t core, struct sim_slice *slice) {
  const sim_line_time *line = slice->line;
  slice->line = NULL;
  if (!line || whole(slice->end) == whole(slice->start)) return;
  FILE *file = trace->file;
  open_event(file, 'X', core + 1, thread_id(core, line->thread));
  put_time(file, "ts", trace->start + whole(slice->start));
  put_time(file, "dur", whole(slice->end) - whole(slice->start));
  fprintf(file, ",\"cat\":\"%s\",\"name\":\"%s%s\",\"args\":{\"at\":\"",
          slice->busy ? "busy" : "waiting",
          slice->busy ? "" : "wait: ", line->call ? line->call : "code");
  put_text(file, line->file);
  fprintf(file, ":%u\"}}", line->line);
}

void sim_trace_time(sim_trace *trace, uint32_t core, struct sim_slice slice) {
  struct sim_slice *open = &trace->slices[core][slice.line->thread];
  if (open->line == slice.line && open->busy == slice.busy) {
    open->end = slice.end;
    return;
  }
  close_slice(trace, core, open);
  *open = slice;
  open->named = true;
}

void sim_trace_fill(sim_trace *trace, uint32_t core, uint32_t pipe, const char *name, double time,
                    int64_t pages) {
  open_event(trace->file, 'C', core + 1, 0);
  put_time(trace->file, "ts", trace->start + whole(time));
  fprintf(trace->file, ",\"name\":\"pipe %u%s", pipe, name ? " " : "");
  if (name) put_text(trace->file, name);
  fprintf(trace->file, "\",\"args\":{\"pages\":%" PRId64 "}}", pages);
}

void sim_trace_launch(sim_trace *trace, uint64_t cycles, const char *note) {
  for (uint32_t core = 0; core < SIM_MAX_CORES; core++)
    for (int thread = 0; thread < SIM_THREAD_KINDS; thread++)
      close_slice(trace, core, &trace->slices[core][thread]);
  open_event(trace->file, 'X', 0, 0);
  put_time(trace->file, "ts", trace->start);
  put_time(trace->file, "dur", cycles);
  fprintf(trace->file, ",\"name\":\"launch %" PRIu64 "\",\"args\":{\"note\":\"", ++trace->launches);
  put_text(trace->file, note);
  fputs("\"}}", trace->file);
  trace->start += cycles;
}
