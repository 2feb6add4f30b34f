#include "sim/rv32/journal.h"

#include <stdlib.h>

#include "sim/chip/registers.h"
#include "sim/rv32/hart.h"

#define EACH_STORE(store, stores)                                                                  \
  for (rv32_store *store = (stores)->items, *end_ = (store) ? (store) + (stores)->capacity : NULL; \
       (store) != end_; (store)++)

static uint32_t hash_of(uint32_t address) { return address * UINT64_C(0x9E3779B97F4A7C15) >> 32; }

/* Where the word is, or else the free place for it. */
static rv32_store *place_of(const rv32_stores *stores, uint32_t address) {
  for (uint32_t i = hash_of(address);; i++) {
    rv32_store *store = &stores->items[i & (stores->capacity - 1)];
    if (!store->time || store->word.address == address) return store;
  }
}

static rv32_store *find(const rv32_stores *stores, uint32_t address) {
  rv32_store *store = stores->count ? place_of(stores, address) : NULL;
  return store && store->time ? store : NULL;
}

static void empty(rv32_stores *stores) {
  free(stores->items);
  *stores = (rv32_stores){0};
}

static rv32_store *put(rv32_stores *stores, rv32_word word, uint64_t time) {
  if (2 * stores->count >= stores->capacity) {
    rv32_stores larger = {NULL, stores->count, (uint32_t)sim_max(2 * stores->capacity, 8)};
    larger.items = calloc(larger.capacity, sizeof *larger.items);
    if (!larger.items) return NULL;
    EACH_STORE(store, stores)
      if (store->time) *place_of(&larger, store->word.address) = *store;
    empty(stores);
    *stores = larger;
  }
  rv32_store *store = place_of(stores, word.address);
  stores->count += !store->time;
  store->time = time;
  store->word = (rv32_word){word.address, store->word.bits | word.bits,
                            rv32_overlay(store->word.value, word.value, word.bits), word.site};
  return store;
}

void rv32_journal_clear(rv32_journal *journal) {
  empty(&journal->stores);
  SIM_EACH_BIT(thread, SIM_COMPUTE_THREADS) empty(&journal->pending[thread]);
  *journal = (rv32_journal){0};
}

bool rv32_peek(const sim_kernel *kernel, uint32_t address, uint32_t *word) {
  *word = 0;
  if (address >= kernel->chip->arch->l1_bytes) return sim_register_peek(kernel, address, word);
  *word = sim_word_load(kernel->core->l1 + address);
  return address >= SIM_ZEROS_BASE;
}

static rv32_sight *sight_of(rv32_journal *journal, uint32_t address) {
  return &journal->sights[hash_of(address) % SIM_COUNT(journal->sights)];
}

static void see(rv32_journal *journal, rv32_word word, bool loads) {
  rv32_sight *sight = sight_of(journal, word.address);
  if (sight->word.address != word.address) *sight = (rv32_sight){{word.address}};
  if (loads && (sight->word.value ^ word.value) & sight->word.bits & word.bits)
    sight->changed_after = sight->time;
  SIM_EACH_BIT(thread, SIM_COMPUTE_THREADS) {
    if (sight->time <= journal->since[thread]) sight->untaken[thread] = 0;
    if (loads) sight->untaken[thread] |= word.bits;
  }
  sight->word.value = rv32_overlay(sight->word.value, word.value, word.bits);
  sight->word.bits |= word.bits;
  sight->time = ++journal->time;
}

void rv32_note_load(rv32_journal *journal, rv32_word load) { see(journal, load, true); }

static void set_strays(rv32_journal *journal, rv32_store *store, uint32_t strays) {
  journal->strays += (strays != 0) - (store->strays != 0);
  store->strays = strays;
}

bool rv32_note_store(rv32_journal *journal, const sim_kernel *kernel, rv32_word word) {
  see(journal, word, false);
  rv32_store *store = put(&journal->stores, word, journal->time);
  if (!store) return false;
  uint32_t now, strays = word.bits;
  rv32_peek(kernel, word.address, &now);
  SIM_EACH_BIT(thread, SIM_COMPUTE_THREADS) {
    const rv32_store *own = find(&journal->pending[thread], word.address);
    if (own) strays &= ~own->word.bits;
  }
  store->old = rv32_overlay(now, store->old, store->strays);
  set_strays(journal, store, store->strays | strays);
  return true;
}

const rv32_word *rv32_find_stray(const rv32_journal *journal) {
  const rv32_store *oldest = NULL;
  if (journal->strays == 0) return NULL;
  EACH_STORE(store, &journal->stores)
    if ((store->word.value ^ store->old) & store->strays && (!oldest || store->time < oldest->time))
      oldest = store;
  return oldest ? &oldest->word : NULL;
}

void rv32_forget_stores(rv32_journal *journal) {
  if (journal->strays > 0)
    EACH_STORE(store, &journal->stores) set_strays(journal, store, 0);
  SIM_EACH_BIT(thread, SIM_COMPUTE_THREADS)
    if (journal->pending[thread].count > 0) return;
  empty(&journal->stores);
}

/* The kernel's store to a word since the thread's last call, or NULL. */
static rv32_store *find_recent(const rv32_journal *journal, sim_processor thread,
                               uint32_t address) {
  rv32_store *store = find(&journal->stores, address);
  return store && store->time > journal->since[thread] ? store : NULL;
}

bool rv32_add_store(rv32_journal *journal, sim_processor thread, rv32_word word) {
  rv32_store *made = find_recent(journal, thread, word.address);
  if (made) set_strays(journal, made, made->strays & ~word.bits);
  /* This takes the place of another thread's store, if the kernel has already matched that. */
  SIM_EACH_BIT(other, made ? SIM_COMPUTE_THREADS & ~(1U << thread) : 0) {
    rv32_store *earlier = find(&journal->pending[other], word.address);
    uint32_t bits = word.bits & made->word.bits;
    if (earlier && !((earlier->word.value ^ made->word.value) & earlier->word.bits & bits))
      earlier->word.bits &= ~bits;
  }
  return put(&journal->pending[thread], word, journal->time + 1);
}

const rv32_word *rv32_compare_stores(rv32_journal *journal, const sim_kernel *kernel,
                                     sim_processor thread) {
  const rv32_store *oldest = NULL;
  EACH_STORE(own, &journal->pending[thread]) {
    if (!own->word.bits) continue;
    const rv32_store *made = find_recent(journal, thread, own->word.address);
    uint32_t value;
    rv32_peek(kernel, own->word.address, &value);
    if (made) value = rv32_overlay(value, made->word.value, made->word.bits);
    if ((value ^ own->word.value) & own->word.bits && (!oldest || own->time < oldest->time))
      oldest = own;
  }
  if (!oldest) empty(&journal->pending[thread]);
  return oldest ? &oldest->word : NULL;
}

/* Whether the word differs from this value only in some bytes that the thread has never set. */
static bool differs_in_padding(rv32_word own, uint32_t value) {
  uint32_t unset = 0;
  for (uint32_t byte = UINT8_MAX; byte; byte <<= 8)
    if ((own.value ^ value) & own.bits & byte) unset |= byte;
  return unset != own.bits && !((own.value ^ RV32_UNSET * 0x01010101U) & unset);
}

/* A thread's readings of the clock need not be those that the kernel has for its code. */
const rv32_word *rv32_reconcile_stores(rv32_journal *journal, const sim_kernel *kernel,
                                       sim_processor thread) {
  if (!rv32_compare_stores(journal, kernel, thread)) return NULL;
  EACH_STORE(own, &journal->pending[thread]) {
    rv32_word word = own->word;
    rv32_store *made = word.bits ? find_recent(journal, thread, word.address) : NULL;
    if (!made || word.address >= kernel->chip->arch->l1_bytes) continue;
    uint8_t *at = kernel->core->l1 + word.address;
    uint32_t now = sim_word_load(at), left = rv32_overlay(now, made->word.value, made->word.bits);
    if (!(journal->timers >> thread & 1) && !differs_in_padding(word, left)) continue;
    made->word.value = rv32_overlay(left, word.value, word.bits);
    if (now == left && now != made->word.value) sim_word_store(at, made->word.value);
  }
  return rv32_compare_stores(journal, kernel, thread);
}

bool rv32_has_caught_up(const rv32_journal *journal, sim_processor thread, uint32_t address) {
  const rv32_store *made = find(&journal->stores, address);
  return made && made->time >= find(&journal->pending[thread], address)->time;
}

bool rv32_has_seen_change(rv32_journal *journal, sim_processor thread, uint32_t address) {
  const rv32_sight *sight = sight_of(journal, address);
  return sight->word.address == address && sight->changed_after > journal->since[thread];
}

/* A load that is not the kernel's latest may have been another thread's, and so be out of date. A
   stray store may be one that this thread has yet to make. */
bool rv32_take_load(rv32_journal *journal, sim_processor thread, rv32_word *load) {
  rv32_sight *sight = sight_of(journal, load->address);
  bool is_made = sight->word.address == load->address && sight->time > journal->since[thread] &&
                 sight->untaken[thread] & load->bits;
  if (is_made && sight->time == journal->time)
    load->value = rv32_overlay(load->value, sight->word.value, sight->untaken[thread]);
  if (is_made) sight->untaken[thread] &= ~load->bits;
  const rv32_store *made = find_recent(journal, thread, load->address);
  const rv32_store *own = find(&journal->pending[thread], load->address);
  if (made) load->value = rv32_overlay(load->value, made->old, made->strays);
  if (own) load->value = rv32_overlay(load->value, own->word.value, own->word.bits);
  return is_made;
}
