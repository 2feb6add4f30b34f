/* Turns transfers into packets, and a run of equal packets into one action. */
#include "sim/observers/timing/costs.h"
#include "sim/observers/timing/record.h"

SIM_INLINE void send(const moment *m, const struct sim_transfer_event *event, sim_action action) {
  double cycles = action.op == SIM_DO_READ ? COST_READ : COST_WRITE;
  if (m->finds_page) cycles += COST_FIND_PAGE;
  action.flags |= event->near.noc == 1 ? SIM_ON_NOC_1 : 0;
  for (uint32_t left = action.a; left > 0; left -= action.a) {
    action.a = (uint32_t)sim_min(left, NOC_PACKET_BYTES);
    call(m, SIM_MATH_THREAD, cycles, action);
  }
}

static void send_to_dram(const moment *m, const struct sim_transfer_event *event, uint8_t op) {
  uint32_t stride = event->far.buffer->stride, banks = m->kernel->chip->arch->dram_banks;
  uint64_t offset = event->far.offset;
  /* Many processors divide 32 bits several times faster. */
  uint32_t page = offset <= UINT32_MAX ? (uint32_t)offset / stride : (uint32_t)(offset / stride);
  uint32_t room = stride - ((uint32_t)offset - page * stride);
  for (uint32_t left = event->near.bytes; left > 0; room = stride) {
    uint32_t bytes = (uint32_t)sim_min(left, room);
    bool alike =
        bytes == stride && left > stride && stride <= NOC_PACKET_BYTES && m->recorder->owed == 0;
    uint32_t repeats = alike ? (uint32_t)sim_min(left / stride - 1, SIM_MOST_REPEATS) : 0;
    uint32_t run = repeats > 0 ? 1 << SIM_STEP_SHIFT | repeats * SIM_REPEAT : 0;
    send(m, event, (sim_action){op, SIM_WITH_BANK, .a = bytes, .b = page % banks | run});
    left -= (1 + repeats) * bytes;
    page += 1 + repeats;
  }
}

/* One event stays within a bank. */
static void send_to_shard(const moment *m, const struct sim_transfer_event *event, uint8_t op) {
  const sim_buffer *buffer = event->far.buffer;
  uint32_t bank = buffer->shard.cores[event->far.offset / buffer->bank_bytes];
  send(m, event, (sim_action){op, SIM_WITH_BANK, .a = event->near.bytes, .b = bank});
}

static void send_to_cores(const moment *m, const struct sim_transfer_event *event) {
  const sim_arch *arch = m->kernel->chip->arch;
  sim_xy low = {UINT32_MAX, UINT32_MAX}, high = {0};
  SIM_EACH_CORE(core, event->far.targets) {
    sim_xy at = sim_logical_xy(arch, core);
    low = (sim_xy){(uint32_t)sim_min(low.x, at.x), (uint32_t)sim_min(low.y, at.y)};
    high = (sim_xy){(uint32_t)sim_max(high.x, at.x), (uint32_t)sim_max(high.y, at.y)};
  }
  if (low.x > high.x) return;
  uint32_t corners = (low.y * arch->grid_width + low.x) | (high.y * arch->grid_width + high.x) << 8;
  uint8_t flags = (event->far.linked ? SIM_LINKED : 0) |
                  (sim_cores_has(event->far.targets, m->kernel->core->index) ? SIM_WITH_SELF : 0);
  send(m, event, (sim_action){SIM_DO_MULTICAST, flags, .a = event->near.bytes, .b = corners});
}

static bool may_signal(const struct sim_transfer_event *event) {
  return event->far.kind != SIM_AT_DRAM && event->near.direction == SIM_WRITE &&
         event->near.bytes <= SIM_SIGNAL_BYTES;
}

static void add_signals(const moment *m, const struct sim_transfer_event *event, bool adds) {
  const sim_transfer *near = &event->near;
  const sim_far *far = &event->far;
  if (far->kind == SIM_AT_CORE) sim_note_starts(m, far->core, far->address, near->bytes);
  else if (!sim_is_semaphore(far->address))
    SIM_EACH_CORE(core, far->targets) sim_note_starts(m, core, far->address, near->bytes);
  for (uint32_t done = 0; done < near->bytes; done += sizeof(uint32_t)) {
    uint32_t bytes = (uint32_t)sim_min(near->bytes - done, sizeof(uint32_t)), value = event->value;
    if (!near->immediate && (near->bytes != sizeof value || near->address % sizeof value != 0))
      memcpy(&value, m->kernel->core->l1 + near->address + done, bytes);
    put(m, SIM_MATH_THREAD,
        (sim_action){SIM_DO_SIGNAL, (uint8_t)(bytes | (adds ? SIM_ADDS : 0)),
                     .a = event->far.address + done, .b = value});
  }
}

/* The kernel cannot rely on the bytes before its barrier, so they may as well land at once. */
static void read_over_awaited(const moment *m, const struct sim_transfer_event *event) {
  const sim_far *far = &event->far;
  if (!sim_awaits_within(m->recorder, event->near.address, event->near.bytes)) return;
  const uint8_t *from = far->kind == SIM_AT_DRAM
                            ? far->buffer->backing + far->offset
                            : m->kernel->chip->cores[far->core].l1 + far->address;
  sim_record_overwrite(m, event->near.address, event->near.bytes, from, false);
}

void sim_record_transfer(const moment *m, const struct sim_transfer_event *event, bool adds) {
  bool reads = event->near.direction == SIM_READ;
  uint8_t op = adds ? SIM_DO_INCREMENT : reads ? SIM_DO_READ : SIM_DO_WRITE;
  if (reads && m->recorder->awaited_count > 0) read_over_awaited(m, event);
  if (event->far.kind == SIM_AT_DRAM) {
    if (sim_buffer_is_sharded(event->far.buffer)) send_to_shard(m, event, op);
    else send_to_dram(m, event, op);
    return;
  }
  if (may_signal(event)) add_signals(m, event, adds);
  if (event->far.kind == SIM_AT_CORES) send_to_cores(m, event);
  else send(m, event, (sim_action){op, .a = event->near.bytes, .b = event->far.core});
}

void sim_begin_loop(const moment *m, const struct sim_transfer_event *event, uint64_t included,
                    uint64_t cycles) {
  sim_action *last = sim_spool_last(sim_spool_of(m->recorder, thread_of(m, SIM_MATH_THREAD)));
  if (last && last->a == event->near.bytes && event->far.kind != SIM_AT_CORES && !may_signal(event))
    m->recorder->loop =
        (sim_loop){last, event->near, event->far, included, sim_max(included, cycles)};
}

bool sim_learn_advance(sim_loop *loop, const sim_arch *arch, uint64_t offset) {
  if (loop->far.kind != SIM_AT_DRAM) return true;
  if (sim_buffer_is_sharded(loop->far.buffer)) return false;
  loop->advance = offset - loop->far.offset;
  uint32_t stride = loop->far.buffer->stride;
  if (offset < loop->far.offset || loop->advance % stride != 0) return false;
  loop->action->b |= (uint32_t)(loop->advance / stride % arch->dram_banks) << SIM_STEP_SHIFT;
  return true;
}
