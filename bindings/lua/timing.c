/* The timing model's part of a report. */
#include "bindings/lua/fields.h"
#include "bindings/lua/report.h"

static uint64_t whole(double cycles) { return (uint64_t)(cycles + 0.5); }

static void set_times(lua_State *L, double busy, double waiting) {
  host_set_integer(L, "busy", whole(busy));
  host_set_integer(L, "waiting", whole(waiting));
}

/* A math kernel's times are those of the busiest of its three threads. */
static uint32_t push_kernel(lua_State *L, const sim_arch *arch, const sim_track *tracks) {
  tanto_kernel_kind kind = sim_kernel_kind_of(tracks->thread);
  uint32_t count = kind == TANTO_MATH ? 3 : 1;
  const sim_track *busiest = tracks;
  lua_newtable(L);
  bind_set_xy(L, sim_logical_xy(arch, tracks->core));
  bind_set_text(L, "kernel", sim_kind_names[kind]);
  lua_newtable(L);
  for (const sim_track *track = tracks; track < tracks + count; track++) {
    if (track->busy > busiest->busy) busiest = track;
    lua_createtable(L, 0, 2);
    set_times(L, track->busy, track->waiting);
    lua_setfield(L, -2, sim_thread_names[track->thread]);
  }
  lua_setfield(L, -2, "threads");
  set_times(L, busiest->busy, busiest->waiting);
  return count;
}

static void push_line(lua_State *L, const sim_line_time *line) {
  lua_createtable(L, 0, 8);
  bind_set_text(L, "kernel", sim_kind_names[sim_kernel_kind_of(line->thread)]);
  bind_set_text(L, "thread", sim_thread_names[line->thread]);
  bind_set_text(L, "file", *line->file ? line->file : "?");
  host_set_integer(L, "line", line->line);
  bind_set_text(L, "call", line->call);
  host_set_integer(L, "cores", line->cores);
  set_times(L, line->busy, line->waiting);
}

static void push_links(lua_State *L, const sim_timing *timing) {
  static const char *const kinds[SIM_LINK_KINDS] = {"x", "y", "inject", "eject"};
  lua_newtable(L);
  for (uint32_t noc = 0; noc < SIM_NOCS; noc++) {
    for (uint32_t stop = 0; stop < SIM_STOPS; stop++) {
      for (int kind = 0; kind < SIM_LINK_KINDS; kind++) {
        double used = timing->link_use[(noc * SIM_STOPS + stop) * SIM_LINK_KINDS + (uint32_t)kind];
        if (used == 0) continue;
        lua_createtable(L, 0, 5);
        host_set_integer(L, "noc", noc);
        bind_set_xy(L, sim_stop_xy(stop));
        bind_set_text(L, "kind", kinds[kind]);
        bind_set_number(L, "utilisation", used / (double)timing->cycles);
        host_append(L);
      }
    }
  }
}

void bind_set_timing(lua_State *L, const host_counts *counts) {
  const sim_timing *timing = counts->timing;
  lua_newtable(L);
  for (uint32_t i = 0; i < timing->track_count; host_append(L))
    i += push_kernel(L, counts->arch, &timing->tracks[i]);
  lua_setfield(L, -2, "kernels");
  lua_newtable(L);
  for (uint32_t i = 0; i < timing->line_count; i++, host_append(L)) push_line(L, &timing->lines[i]);
  lua_setfield(L, -2, "lines");
  push_links(L, timing);
  lua_setfield(L, -2, "links");
}

void bind_push_timeline(lua_State *L, const host_counts *counts) {
  lua_newtable(L);
  for (uint32_t i = 0; bind_has_cycles(counts) && i < counts->timing->track_count; i++) {
    const sim_track *track = &counts->timing->tracks[i];
    lua_createtable(L, 0, 5);
    bind_set_xy(L, sim_logical_xy(counts->arch, track->core));
    bind_set_text(L, "thread", sim_thread_names[track->thread]);
    bind_set_text(L, "name", track->name);
    lua_createtable(L, 3 * (int)track->count, 0);
    lua_Integer count = 0;
    for (const sim_period *at = track->periods; at < track->periods + track->count; at++) {
      const uint64_t numbers[] = {whole(at->end), whole(at->busy), at->line};
      for (size_t n = 0; n < SIM_COUNT(numbers); n++) {
        lua_pushinteger(L, (lua_Integer)numbers[n]);
        lua_rawseti(L, -2, ++count);
      }
    }
    lua_setfield(L, -2, "periods");
    host_append(L);
  }
}
