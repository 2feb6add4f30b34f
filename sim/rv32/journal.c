#include "sim/rv32/journal.h"

#include "sim/base/basics.h"

/* A set of takers that excuses a store, and has none of the threads. */
enum { EXCUSED = 1 << SIM_BRISC };

static rv32_entry *entry_of(rv32_entry *entries, uint32_t address) {
  return &entries[address * 0x9E3779B1U >> (32 - RV32_JOURNAL_BITS)];
}

static bool is_stray(const rv32_entry *store) { return store->time && !store->takers; }

static rv32_entry byte_of(const rv32_journal *journal, rv32_access access, uint32_t i) {
  return (rv32_entry){journal->time, access.address + i, access.site,
                      (uint8_t)(access.value >> 8 * i)};
}

void rv32_note_load(rv32_journal *journal, rv32_access load) {
  journal->time++;
  for (uint32_t i = 0; i < load.bytes; i++)
    *entry_of(journal->loads, load.address + i) = byte_of(journal, load, i);
}

const rv32_entry *rv32_note_store(rv32_journal *journal, rv32_access store, uint32_t changes) {
  journal->time++;
  for (uint32_t i = 0; i < store.bytes; i++) {
    rv32_entry *entry = entry_of(journal->stores, store.address + i);
    if (is_stray(entry)) return entry;
    *entry = byte_of(journal, store, i);
    if (changes >> 8 * i & UINT8_MAX) journal->strays++;
    else entry->takers = EXCUSED;
  }
  return NULL;
}

const rv32_entry *rv32_find_stray(const rv32_journal *journal) {
  const rv32_entry *oldest = NULL;
  for (size_t i = 0; journal->strays > 0 && i < SIM_COUNT(journal->stores); i++)
    if (is_stray(&journal->stores[i]) && (!oldest || journal->stores[i].time < oldest->time))
      oldest = &journal->stores[i];
  return oldest;
}

static bool is_fresh(const rv32_journal *journal, const rv32_entry *entry, sim_processor thread,
                     uint32_t address) {
  return entry->address == address && entry->time > journal->since[thread] &&
         !(entry->takers >> thread & 1);
}

/* An older load may be another thread's, so its value counts only if memory has since been changed
   by a store that this thread may yet take. */
bool rv32_take_load(rv32_journal *journal, sim_processor thread, rv32_access *load) {
  bool found = false;
  for (uint32_t i = 0, address = load->address; i < load->bytes; i++, address++) {
    rv32_entry *entry = entry_of(journal->loads, address);
    const rv32_entry *store = entry_of(journal->stores, address);
    if (!is_fresh(journal, entry, thread, address)) continue;
    found = true;
    entry->takers |= 1U << thread;
    if (entry->time == journal->time || (store->address == address && is_stray(store)))
      load->value = (load->value & ~(0xFFU << 8 * i)) | (uint32_t)entry->value << 8 * i;
  }
  return found;
}

bool rv32_take_store(rv32_journal *journal, sim_processor thread, uint32_t address, uint8_t value) {
  rv32_entry *entry = entry_of(journal->stores, address);
  if (!is_fresh(journal, entry, thread, address) || entry->value != value) return false;
  journal->strays -= is_stray(entry);
  entry->takers |= 1U << thread;
  return true;
}
