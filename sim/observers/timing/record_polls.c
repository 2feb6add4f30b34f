/* Kernels that wait by looking at a word or a pipe in a loop. How often such a loop goes round
   depends on the host, so it is recorded as one wait, at its first look, and the looks take no
   time. A loop whose condition is not known has no cycles. It may happen to end at its first look,
   so its code is read as well as watched. */
#include "sim/observers/timing/costs.h"
#include "sim/observers/timing/record.h"

bool sim_is_awaited(const sim_recorder *recorder, uint32_t address) {
  for (uint32_t i = 0; i < recorder->awaited_count; i++)
    if (recorder->awaited[i] == address) return true;
  return false;
}

void sim_note_awaited(sim_recorder *recorder, uint32_t address) {
  if (recorder->awaited_count < SIM_AWAITED_WORDS && !sim_is_awaited(recorder, address))
    recorder->awaited[recorder->awaited_count++] = address;
}

void sim_record_await(const moment *m, uint32_t address, sim_condition condition) {
  sim_note_awaited(m->recorder, address);
  put(m, SIM_MATH_THREAD,
      (sim_action){SIM_DO_TEST, (uint8_t)condition.turn, .a = condition.mask, .b = condition.span});
  call(m, SIM_MATH_THREAD, COST_SEMAPHORE_CALL,
       (sim_action){SIM_DO_AWAIT, .a = address, .b = condition.low});
}

static void found_spin(sim_recorder *recorder, sim_place place) {
  if (!recorder->spins) recorder->spins_at = place;
  recorder->spins = true;
}

static uint32_t word_around(const sim_kernel *kernel, uint32_t address) {
  return sim_word_load(kernel->core->l1 + (address & ~3U));
}

static bool is_argument(uint32_t address) {
  return address - SIM_ARGS_BASE < SIM_KERNEL_KINDS * SIM_ARGS_STRIDE;
}

static void watch_plain_load(const moment *m, uint32_t address) {
  sim_recorder *recorder = m->recorder;
  const sim_code_class *class = sim_class_of(m->kernel);
  struct sim_last_load *last = &m->site->load;
  uint32_t value = word_around(m->kernel, address);
  bool repeated = last->stretch == recorder->stretch && last->address == address;
  if ((repeated && value != last->value) ||
      (sim_is_semaphore(address) && !sim_is_awaited(recorder, address)) ||
      (last->stretch == 0 && !is_argument(address) && class->polls && class->polls(m->kernel)))
    found_spin(recorder, m->site->place);
  *last = (struct sim_last_load){recorder->stretch, address, value, repeated};
  recorder->last_load = m->site;
}

bool sim_record_look(const moment *m, const sim_access_event *load) {
  sim_recorder *recorder = m->recorder;
  const sim_code_class *class = sim_class_of(m->kernel);
  if (load->address >= m->kernel->chip->arch->l1_bytes) return false;
  const sim_primitive *call = m->kernel->primitive;
  bool gives_bits = !call || call->result.type == SIM_TYPE_ELEMENT;
  sim_look look = {SIM_AT_WORD, load->address & ~3U};
  if (m->site->load.stretch > 0 || is_argument(load->address) || !gives_bits ||
      !class->find_awaited ||
      !class->find_awaited(m->kernel, load->address, load->bytes, &look.condition)) {
    watch_plain_load(m, load->address);
    return false;
  }
  if (!m->has_idled || memcmp(&look, &m->last_look, sizeof look) != 0)
    sim_record_await(m, look.subject, look.condition);
  recorder->look = look;
  return true;
}

/* The word may have changed between our last look at it and the kernel's. */
static void end_loads(sim_recorder *recorder, const sim_kernel *kernel) {
  const sim_call_site *site = recorder->last_load;
  if (site->load.repeated && word_around(kernel, site->load.address) != site->load.value)
    found_spin(recorder, site->place);
  recorder->last_load = NULL;
  recorder->stretch++;
}

/* A look that finds its pages is followed by the event of a wait. One that does not, and is not
   repeated, lets the kernel's course depend on the host. So does a buffer's bare counter. */
void sim_record_poll(const moment *m, const sim_event *event) {
  if (!m->kernel->primitive) found_spin(m->recorder, m->site->place);
  if (m->last_look.kind == SIM_AT_EMPTY_PIPE) m->recorder->owed = 0;
  else work(m, SIM_UNPACK_THREAD, 0);
  m->recorder->look =
      (sim_look){event->cb.pages > 0 ? SIM_AT_PIPE : SIM_AT_EMPTY_PIPE, event->cb.index};
}

void sim_end_looks(sim_recorder *recorder, const sim_kernel *kernel, const sim_event *event) {
  if (event->kind != SIM_EVENT_LOAD && recorder->last_load) end_loads(recorder, kernel);
  bool looks_again = event->kind == SIM_EVENT_POLL && event->cb.index == recorder->look.subject;
  if (recorder->look.kind == SIM_AT_EMPTY_PIPE && !looks_again)
    found_spin(recorder, recorder->last_site->place);
  recorder->look.kind = SIM_AT_NOTHING;
}
