/* Tanto's reads and writes. */
#include "fault.h"
#include "tanto/object.h"

enum { IN_L1 = SIM_ARG_PIPE | SIM_ARG_LOCAL, ANYWHERE = IN_L1 | SIM_ARG_GLOBAL };

/* Words: this object, its offset, the other object, its offset, the count. */
static sim_step transfer(sim_kernel *kernel, uint32_t *words) {
  bool reads = kernel->primitive->variant == SIM_READ;
  sim_stretch own, other;
  SIM_TRY(sim_stretch_of(kernel, words[0], IN_L1, reads ? SIM_WRITE_FRAME : SIM_READ_FRAME,
                         words[1], words[4], &own));
  SIM_TRY(sim_stretch_of(kernel, words[2], ANYWHERE, reads ? SIM_READ_FRAME : SIM_WRITE_FRAME,
                         words[3], words[4], &other));
  SIM_TRY(sim_check_on_core(kernel, own.object, kernel->core->index));
  SIM_TRY(sim_check_on_core(kernel, other.object, kernel->core->index));
  if (own.format != other.format)
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                    "a transfer cannot convert between %s and %s: a math kernel can",
                    sim_format_names[own.format], sim_format_names[other.format]);
  sim_transfer near = {reads ? SIM_READ : SIM_WRITE, kernel->config->noc, (uint32_t)own.start,
                       own.bytes};
  if (other.object->type == SIM_ARG_GLOBAL)
    return sim_noc_with_buffer(kernel, near, other.object->buffer, other.start);
  return sim_noc_with_core(kernel, near, kernel->core->index, (uint32_t)other.start);
}

static sim_step barrier(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  if (kernel->primitive->variant == SIM_READ) sim_noc_read_barrier(kernel, kernel->config->noc);
  else sim_noc_write_barrier(kernel, kernel->config->noc);
  return SIM_OK;
}

static const sim_primitive rows[] = {
    {"pipe|local.read", "uint32 dst_offset, global|local|pipe src, uint32 src_offset, uint32 count",
     SIM_IN_DATAFLOW, transfer, "Starts to read `count` elements into this object.", SIM_READ},
    {"pipe|local.write",
     "uint32 src_offset, global|local|pipe dst, uint32 dst_offset, uint32 count", SIM_IN_DATAFLOW,
     transfer, "Starts to write `count` elements from this object.", SIM_WRITE},
    {"read_barrier", "", SIM_IN_DATAFLOW, barrier, "Waits until this kernel's reads have landed.",
     SIM_READ},
    {"write_barrier", "", SIM_IN_DATAFLOW, barrier, "Waits until this kernel's writes have landed.",
     SIM_WRITE},
};
SIM_GROUP(tanto_transfer, "tanto", rows);
