#include "src/base/meter.h"

#include <stdlib.h>

enum { FREE_BYTES = 8 << 20, CHARGE_STEP = 16 << 10, MALLOC_OVERHEAD = 16 };

size_t host_meter_after(const host_meter *meter, const void *old, size_t old_bytes, size_t bytes) {
  return meter->used - (old ? old_bytes + MALLOC_OVERHEAD : 0) +
         (bytes ? sim_min(bytes, SIZE_MAX / 2) + MALLOC_OVERHEAD : 0);
}

static size_t charge_for(const host_meter *meter, size_t used) {
  return sim_round_up(used - sim_min(used, meter->uncharged), CHARGE_STEP);
}

size_t host_meter_shortfall(const host_meter *meter, size_t used) {
  size_t needed = used > meter->used ? charge_for(meter, used) : 0;
  return needed - sim_min(needed, meter->charge.bytes);
}

void *host_meter_resize(host_meter *meter, void *old, size_t bytes, size_t used) {
  void *memory = NULL;
  if (bytes == 0) free(old);
  else memory = old ? realloc(old, bytes) : malloc(bytes);
  if (memory || bytes == 0) meter->used = used;
  if (meter->charge.bytes == 0) return memory;
  size_t needed = charge_for(meter, meter->used);
  if (meter->charge.bytes > needed + CHARGE_STEP) host_refund_down_to(&meter->charge, needed);
  return memory;
}

void host_meter_start(host_meter *meter) {
  meter->uncharged = meter->used + FREE_BYTES;
  meter->refusal = TANTO_OK;
}

void host_meter_stop(host_meter *meter) { host_refund(&meter->charge); }

static tanto_status allow(host_meter *meter, size_t used) {
  if (host_interrupted()) return host_report_stop(host_current_caller, "the compilation");
  if (used <= meter->uncharged) return TANTO_OK;
  return host_charge_memory(host_meter_shortfall(meter, used), &meter->charge);
}

void *host_metered_allocate(void *data, void *old, size_t old_bytes, size_t bytes) {
  host_meter *meter = data;
  size_t used = host_meter_after(meter, old, old_bytes, bytes);
  tanto_status status = used > meter->used ? allow(meter, used) : TANTO_OK;
  if (status == TANTO_OK) return host_meter_resize(meter, old, bytes, used);
  meter->refusal = status;
  return NULL;
}

tanto_status host_meter_failure(const host_meter *meter, const char *path) {
  if (meter->refusal == TANTO_OK)
    return host_fail(TANTO_OUT_OF_MEMORY, "no host memory to compile %s", path);
  sim_text_add(&host_error()->message, "\n  while compiling %s", path);
  return meter->refusal;
}
