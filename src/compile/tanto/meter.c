#include "src/compile/tanto/meter.h"

#include <stdlib.h>

#include "sim/tables/arch.h"

enum { FREE_BYTES = 8 << 20, CHARGE_STEP = 256 << 10, MALLOC_OVERHEAD = 16 };

void host_meter_start(host_meter *meter) {
  meter->covered = meter->used + FREE_BYTES;
  meter->refusal = TANTO_OK;
}

void host_meter_stop(host_meter *meter) { host_refund(&meter->charge); }

static tanto_status allow(host_meter *meter, size_t used) {
  if (host_interrupted()) return host_fail(TANTO_CANCELLED, "the compilation was interrupted");
  if (used <= meter->covered) return TANTO_OK;
  size_t more = sim_round_up(used - meter->covered, CHARGE_STEP);
  HOST_TRY(host_charge_memory(more, &meter->charge));
  meter->covered += more;
  return TANTO_OK;
}

void *host_metered_allocate(void *data, void *old, size_t old_bytes, size_t bytes) {
  host_meter *meter = data;
  size_t before = old ? old_bytes + MALLOC_OVERHEAD : 0;
  if (bytes == 0) {
    free(old);
    meter->used -= before;
    return NULL;
  }
  size_t used = meter->used - before + bytes + MALLOC_OVERHEAD;
  tanto_status status = used > meter->used ? allow(meter, used) : TANTO_OK;
  if (status != TANTO_OK) {
    meter->refusal = status;
    return NULL;
  }
  void *memory = realloc(old, bytes);
  if (memory) meter->used = used;
  return memory;
}

tanto_status host_meter_failure(const host_meter *meter, const char *path) {
  if (meter->refusal == TANTO_OK)
    return host_fail(TANTO_OUT_OF_MEMORY, "no host memory to compile %s", path);
  sim_text_add(&host_error()->message, "\n  while compiling %s", path);
  return meter->refusal;
}
