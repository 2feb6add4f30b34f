/* Keeps the model's picture of the words that kernels wait on. A write to one is either followed,
   and becomes an action, or is noted, so that a wait on that word gets no cycles. */
#include <errno.h>
#include <stdlib.h>

#include "sim/observers/timing/record.h"

/* The index of the first awaited word that is not below the address. */
static uint32_t place_among_awaited(const sim_recorder *recorder, uint32_t address) {
  uint32_t low = 0, high = recorder->awaited_count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (recorder->awaited[middle].address < address) low = middle + 1;
    else high = middle;
  }
  return low;
}

bool sim_awaits_within(const sim_recorder *recorder, uint32_t address, uint32_t bytes) {
  uint32_t at = place_among_awaited(recorder, address & ~3U);
  return at < recorder->awaited_count && recorder->awaited[at].address < address + bytes;
}

void sim_note_starts(const moment *m, uint32_t core, uint32_t address, uint32_t bytes) {
  if (sim_is_semaphore(address) || address + bytes > m->kernel->chip->arch->l1_bytes) return;
  for (uint32_t word = address & ~3U; word < address + bytes; word += sizeof word)
    sim_note_start(&m->recorder->words[core], &m->kernel->chip->cores[core], word);
}

void sim_note_awaited(const moment *m, uint32_t address) {
  sim_recorder *recorder = m->recorder;
  if (sim_awaits_within(recorder, address, 1)) return;
  if (!recorder->awaited) recorder->awaited = malloc(SIM_AWAITED_WORDS * sizeof *recorder->awaited);
  if (!recorder->awaited) {
    atomic_store(&m->store->failure, ENOMEM);
  } else if (recorder->awaited_count == SIM_AWAITED_WORDS) {
    sim_give_up(recorder, SIM_TOO_MANY_WORDS, m->site->place);
  } else {
    sim_awaited *at = recorder->awaited + place_among_awaited(recorder, address);
    memmove(at + 1, at, (size_t)(recorder->awaited + recorder->awaited_count++ - at) * sizeof *at);
    *at = (sim_awaited){address, (uint32_t)(m->site - recorder->sites)};
    sim_note_starts(m, m->kernel->core->index, address, 1);
  }
}

/* A short write may also replace what the model knows of a word that is waited on only later. */
void sim_record_overwrite(const moment *m, uint32_t address, uint32_t bytes, const uint8_t *from,
                          bool fills) {
  const sim_words *words = &m->recorder->words[m->kernel->core->index];
  bool is_short = bytes <= SIM_SIGNALLING_STORES * sizeof(uint32_t);
  if (!is_short && !sim_awaits_within(m->recorder, address, bytes)) return;
  for (uint32_t at = address, end; at < address + bytes; at = end) {
    end = (uint32_t)sim_min((at | 3) + 1, address + bytes);
    if (!sim_is_semaphore(at) && !sim_has_start(words, at)) continue;
    uint32_t value = *from * 0x01010101U;
    if (!fills) memcpy(&value, from + (at - address), end - at);
    put(m, SIM_MATH_THREAD, (sim_action){SIM_DO_SET, (uint8_t)(end - at), .a = at, .b = value});
  }
}

bool sim_follows(const sim_profile *profile, uint32_t core, uint32_t address,
                 const sim_recorder *waiter) {
  if (sim_is_overwritten(&profile->words[core], address)) return false;
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
    const sim_recorder *recorder = profile->recorders[core][kind];
    for (uint32_t i = 0; recorder && recorder != waiter && i < recorder->site_count; i++)
      if (sim_spans_meet(recorder->sites[i].written, (sim_span){address, address + 4}))
        return false;
  }
  return true;
}
