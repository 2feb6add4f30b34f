/* Names what limits a launch: the resource that is in use for most of it, or else the waits. */
#include "sim/observers/timing/profile.h"

/* Under contention, blocked packets keep a link from being used much more than this. */
#define SATURATED 0.55

static unsigned percent(double part, double total) { return (unsigned)(100 * part / total + 0.5); }

static const double *busiest_of(const double *links, size_t count) {
  const double *busiest = links;
  for (const double *link = links; link < links + count; link++)
    if (*link > *busiest) busiest = link;
  return busiest;
}

static void add_thread(sim_text *text, const sim_track *track, const sim_arch *arch) {
  static const char *const units[SIM_THREAD_KINDS] = {
      [SIM_UNPACK_THREAD] = "unpacker", "math unit", "packer"};
  const char *unit = units[track->thread];
  sim_xy at = sim_logical_xy(arch, track->core);
  sim_text_add(text, "the %s of core (%u,%u)", unit ? unit : track->name, at.x, at.y);
}

/* The line where a kind of thread spends most of its busy or waiting time. */
static void add_line(sim_text *text, const sim_timing *timing, sim_thread_kind thread, bool busy) {
  const sim_line_time *most = NULL;
  for (const sim_line_time *line = timing->lines; line < timing->lines + timing->line_count; line++)
    if (line->thread == thread &&
        (!most || (busy ? line->busy > most->busy : line->waiting > most->waiting)))
      most = line;
  if (most) sim_text_add(text, ", most of all at %s:%u", most->file, most->line);
  if (most && most->call) sim_text_add(text, ", in %s()", most->call);
}

static void add_stop(sim_text *text, const sim_arch *arch, uint32_t stop) {
  sim_xy at = sim_stop_xy(stop);
  int core = sim_core_at(arch, at);
  if (core >= 0) at = sim_logical_xy(arch, (uint32_t)core);
  sim_text_add(text, "%s (%u,%u)", core >= 0 ? "core" : "the router at physical", at.x, at.y);
}

static void add_link(sim_text *text, const sim_arch *arch, size_t index) {
  size_t kind = index % SIM_LINK_KINDS, noc = index / SIM_LINK_KINDS / SIM_STOPS;
  const char *along = kind == SIM_ALONG_X ? "along x " : kind == SIM_ALONG_Y ? "along y " : "";
  sim_text_add(text, "NoC %zu's link %s%s ", noc, along, kind == SIM_EJECT ? "into" : "out of");
  add_stop(text, arch, index / SIM_LINK_KINDS % SIM_STOPS);
}

void sim_describe_bottleneck(sim_text *text, const sim_timing *timing, const sim_arch *arch) {
  double cycles = (double)timing->cycles, all_banks = 0;
  if (timing->track_count == 0 || cycles == 0) {
    sim_text_add(text, "In the model, the launch does no work.");
    return;
  }
  const double *links = timing->link_use, *banks = links + SIM_FIRST_BANK_LINK;
  const double *link = busiest_of(links, SIM_FIRST_BANK_LINK);
  const double *bank = busiest_of(banks, arch->dram_banks);
  for (uint32_t i = 0; i < arch->dram_banks; i++) all_banks += banks[i];
  const sim_track *track = timing->tracks;
  for (uint32_t i = 0; i < timing->track_count; i++)
    if (timing->tracks[i].busy > track->busy) track = &timing->tracks[i];

  sim_text_add(text, "In the model, the bottleneck is ");
  if (track->busy >= *link && track->busy >= *bank && track->busy >= SATURATED * cycles) {
    add_thread(text, track, arch);
    sim_text_add(text, ": it is busy %u%% of the time", percent(track->busy, cycles));
    add_line(text, timing, track->thread, true);
  } else if (*bank >= *link && *bank >= SATURATED * cycles) {
    sim_text_add(
        text, "DRAM bandwidth: bank %td is busy %u%% of the time, and the average bank %u%%",
        bank - banks, percent(*bank, cycles), percent(all_banks / arch->dram_banks, cycles));
  } else if (*link >= SATURATED * cycles) {
    bool to_dram = all_banks >= *link;
    sim_text_add(text, "%s: ", to_dram ? "the NoC's bandwidth to DRAM" : "the NoC's bandwidth");
    add_link(text, arch, (size_t)(link - links));
    sim_text_add(text, " is busy %u%% of the time", percent(*link, cycles));
  } else if (timing->most_blocked.cycles >= SATURATED * cycles) {
    sim_text_add(text, "the NoC's congestion: on NoC %u, the packets from ",
                 timing->most_blocked.noc);
    add_stop(text, arch, timing->most_blocked.stop);
    sim_text_add(text, " wait for others %u%% of the time",
                 percent(timing->most_blocked.cycles, cycles));
  } else {
    sim_text_add(text, "waiting, since nothing is saturated: even ");
    add_thread(text, track, arch);
    sim_text_add(text, " is busy only %u%% of the time", percent(track->busy, cycles));
    if (track->waiting > 0) {
      sim_text_add(text, " and waits %u%%", percent(track->waiting, cycles));
      add_line(text, timing, track->thread, false);
    }
  }
  sim_text_add(text, ".");
}
