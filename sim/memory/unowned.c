#include "sim/memory/unowned.h"

#include <stdlib.h>

#include "sim/memory/memory.h"

static size_t dram_stripe_count(const sim_arch *arch) {
  return sim_divide_up(arch->bank_bytes, SIM_DRAM_STRIPE);
}

static void free_stripe(sim_buffer *stripe) {
  if (!stripe) return;
  sim_unmap(stripe->backing, stripe->backing_bytes);
  free(stripe->written.map);
  free(stripe);
}

/* A buffer with one page in each bank, so that the checker and the profiler need know no other. */
static sim_buffer *new_stripe(const sim_arch *arch, uint32_t index) {
  uint64_t bytes = (uint64_t)arch->dram_banks * SIM_DRAM_STRIPE;
  sim_buffer *stripe = malloc(sizeof *stripe);
  if (!stripe) return NULL;
  *stripe = (sim_buffer){.placement = SIM_IN_DRAM,
                         .page_bytes = SIM_DRAM_STRIPE,
                         .stride = SIM_DRAM_STRIPE,
                         .pages = arch->dram_banks,
                         .address = index * SIM_DRAM_STRIPE,
                         .bank_bytes = SIM_DRAM_STRIPE,
                         .backing = sim_map(bytes),
                         .backing_bytes = bytes,
                         .is_unowned = true,
                         .written.all = true};
  if (stripe->backing) return stripe;
  free(stripe);
  return NULL;
}

static tanto_status claim_dram(sim_memory *memory, uint32_t index, sim_payer payer) {
  sim_unowned *unowned = &memory->unowned;
  if (!unowned->dram_stripes)
    unowned->dram_stripes = calloc(dram_stripe_count(memory->arch), sizeof(sim_buffer *));
  if (!unowned->dram_stripes) return TANTO_OUT_OF_MEMORY;
  if (unowned->dram_stripes[index]) return TANTO_OK;
  sim_buffer *stripe = new_stripe(memory->arch, index);
  if (!stripe) return TANTO_OUT_OF_MEMORY;
  if (payer.pay && !payer.pay(payer.data, stripe->backing_bytes)) {
    free_stripe(stripe);
    return TANTO_DENIED;
  }
  unowned->dram_stripes[index] = stripe;
  return TANTO_OK;
}

static tanto_status claim_l1(sim_memory *memory, uint32_t index, sim_payer payer) {
  bool *claimed = &memory->unowned.l1_stripes[index];
  if (*claimed) return TANTO_OK;
  uint64_t bytes = (uint64_t)sim_core_count(memory->arch) * SIM_L1_STRIPE;
  if (payer.pay && !payer.pay(payer.data, bytes)) return TANTO_DENIED;
  *claimed = true;
  return TANTO_OK;
}

tanto_status sim_unowned_claim(sim_memory *memory, bool in_dram, uint32_t address, uint32_t bytes,
                               sim_payer payer) {
  uint32_t size = in_dram ? SIM_DRAM_STRIPE : SIM_L1_STRIPE, last = (address + bytes - 1) / size;
  tanto_status status = TANTO_OK;
  pthread_mutex_lock(&memory->lock);
  for (uint32_t index = address / size; index <= last && status == TANTO_OK; index++)
    status = (in_dram ? claim_dram : claim_l1)(memory, index, payer);
  pthread_mutex_unlock(&memory->lock);
  return status;
}

const char *sim_unowned_refusal(tanto_status status) {
  return status == TANTO_DENIED
             ? "using more of the memory that no buffer owns would pass the script's memory limit"
             : "the host has no room for more of the memory that no buffer owns";
}

sim_piece sim_unowned_piece(sim_memory *memory, sim_page place, uint32_t bytes) {
  pthread_mutex_lock(&memory->lock);
  sim_buffer *const *stripes = memory->unowned.dram_stripes;
  const sim_buffer *stripe = stripes ? stripes[place.address / SIM_DRAM_STRIPE] : NULL;
  pthread_mutex_unlock(&memory->lock);
  uint32_t in_stripe = place.address % SIM_DRAM_STRIPE;
  return (sim_piece){stripe, (uint64_t)place.bank * SIM_DRAM_STRIPE + in_stripe,
                     (uint32_t)sim_min(bytes, SIM_DRAM_STRIPE - in_stripe)};
}

void sim_unowned_note_write(sim_memory *memory, bool in_dram, sim_page place, uint32_t bytes) {
  atomic_store(in_dram ? &memory->unowned.dram_rule : &memory->unowned.l1_rule, SIM_USABLE);
  if (in_dram) return;
  struct sim_host_wrote *span = &memory->unowned.host_wrote[place.bank];
  span->start = span->end ? (uint32_t)sim_min(span->start, place.address) : place.address;
  span->end = (uint32_t)sim_max(span->end, place.address + bytes);
}

void sim_unowned_clear(sim_memory *memory) {
  sim_buffer **stripes = memory->unowned.dram_stripes;
  for (size_t i = 0; stripes && i < dram_stripe_count(memory->arch); i++) free_stripe(stripes[i]);
  free(stripes);
  memory->unowned.dram_stripes = NULL;
}
