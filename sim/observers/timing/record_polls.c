/* Kernels that wait by looking at a word or a pipe in a loop. How often such a loop goes round
   depends on the host, so it is recorded as one wait, at its first look, and the looks take no
   time. A loop whose condition is not known has no cycles. It may happen to end at its first look,
   so its code is read as well as watched, and the replay checks what plain loads found. */
#include "sim/observers/timing/costs.h"
#include "sim/observers/timing/record.h"

enum { CHECKED_LOADS = 16 }; /* of a site */

static void found_spin(sim_recorder *recorder, sim_place place) {
  sim_give_up(recorder, SIM_UNKNOWN_POLL, place);
}

void sim_record_await(const moment *m, uint32_t address, sim_condition condition,
                      uint32_t most_rounds) {
  if (sim_noc_reading(&m->kernel->noc, (sim_span){address, address + 4}))
    found_spin(m->recorder, m->site->place);
  sim_note_awaited(m, address);
  m->recorder->stretch++;
  uint8_t limit = (uint8_t)(most_rounds == UINT32_MAX ? 0 : 31 - __builtin_clz(most_rounds));
  put(m, SIM_MATH_THREAD,
      (sim_action){SIM_DO_TEST, (uint8_t)condition.turn, .a = condition.mask, .b = condition.span});
  call(m, SIM_MATH_THREAD, COST_SEMAPHORE_CALL,
       (sim_action){SIM_DO_AWAIT, limit, .a = address, .b = condition.low});
}

static uint32_t word_around(const sim_kernel *kernel, uint32_t address) {
  return sim_word_load(kernel->core->l1 + (address & ~3U));
}

static uint64_t *last_store_to(sim_recorder *recorder, uint32_t address) {
  return &recorder->stored_in[address / 4 % SIM_COUNT(recorder->stored_in)];
}

/* A math kernel's loads are not in step with its waits, which are another thread's. */
static void have_checked(const moment *m, const sim_access_event *load) {
  sim_call_site *site = m->site;
  uint32_t word = load->address & ~3U;
  if (site->checks == CHECKED_LOADS || (site->checks > 0 && site->checked != word) ||
      m->kernel->kind == TANTO_MATH || sim_is_argument(word) || load->address % 4 + load->bytes > 4)
    return;
  site->checks++;
  site->checked = word;
  sim_note_starts(m, m->kernel->core->index, word, 1);
  uint8_t bytes = (uint8_t)(((1U << load->bytes) - 1) << load->address % 4);
  /* What is owed stays so, since a call's set-up may yet cover it. */
  put(m, SIM_MATH_THREAD,
      (sim_action){SIM_DO_LOAD, bytes, .a = word, .b = word_around(m->kernel, word)});
}

static void watch_plain_load(const moment *m, uint32_t address) {
  sim_recorder *recorder = m->recorder;
  const sim_code_class *class = sim_class_of(m->kernel);
  struct sim_last_load *last = &m->site->load;
  uint32_t value = word_around(m->kernel, address);
  bool repeated = last->stretch == recorder->stretch && last->address == address &&
                  *last_store_to(recorder, address) != recorder->stretch;
  if ((repeated && value != last->value) ||
      (sim_is_semaphore(address) && !sim_awaits_within(recorder, address, 1)) ||
      (last->stretch == 0 && !sim_is_argument(address) && class->polls && class->polls(m->kernel)))
    found_spin(recorder, m->site->place);
  *last = (struct sim_last_load){recorder->stretch, address, value, repeated};
  recorder->last_load = m->site;
}

/* Whether the load or the call is a look of a loop, which then is the recorder's. */
static bool find_loop(const moment *m, uint32_t address, uint32_t bytes) {
  sim_recorder *recorder = m->recorder;
  sim_pace *pace = &m->kernel->pace;
  sim_poll *poll = &recorder->poll;
  if (m->has_idled && poll->is_whole && !pace->has_left &&
      (m->last_look.kind == SIM_AT_WORD ? m->last_look.subject : 0) == (address & ~3U)) {
    if (poll->most_rounds != UINT32_MAX && ++recorder->rounds >= poll->most_rounds)
      found_spin(recorder, m->site->place);
    return true;
  }
  if (!sim_class_of(m->kernel)->find_awaited(m->kernel, address, bytes, poll)) return false;
  if (poll->rounds_matter) found_spin(recorder, m->site->place);
  recorder->rounds = 0;
  pace->loop_start = poll->first;
  pace->loop_end = poll->last + 1;
  return true;
}

bool sim_is_idle_event(sim_recorder *recorder, const sim_kernel *kernel, const sim_event *event) {
  if (!recorder->look.kind || !kernel->pace.idles || kernel->site < kernel->pace.loop_start ||
      kernel->site >= kernel->pace.loop_end)
    return false;
  if (event->kind == SIM_EVENT_STORE)
    sim_note_written(recorder->last_site, event->access.address, event->access.bytes);
  return event->kind == SIM_EVENT_STORE || event->kind == SIM_EVENT_BARRIER ||
         (event->kind == SIM_EVENT_LOAD &&
          (recorder->look.kind != SIM_AT_WORD ||
           (event->access.address & ~3U) != recorder->look.subject));
}

/* To read the same bytes again, with no wait between, is to poll them. */
static bool reads_again(sim_recorder *recorder, const struct sim_transfer_event *event) {
  const sim_far *far = &event->far;
  struct sim_last_read *last = &recorder->last_read;
  if (event->near.direction != SIM_READ) return false;
  bool is_same = last->to == event->near.address && last->bytes == event->near.bytes &&
                 last->buffer == far->buffer && last->offset == far->offset &&
                 last->core == far->core && last->from == far->address;
  *last = (struct sim_last_read){far->buffer,  far->offset,         far->core,
                                 far->address, event->near.address, event->near.bytes};
  return is_same;
}

void sim_note_changes(sim_recorder *recorder, const sim_event *event) {
  if (event->kind == SIM_EVENT_LOAD || event->kind == SIM_EVENT_BARRIER) return;
  const sim_access_event *store = &event->access;
  if (event->kind == SIM_EVENT_STORE && store->address % 4 + store->bytes <= 4)
    *last_store_to(recorder, store->address) = recorder->stretch;
  else if (event->kind != SIM_EVENT_TRANSFER || !reads_again(recorder, &event->transfer))
    recorder->stretch++;
}

bool sim_record_look(const moment *m, const sim_access_event *load) {
  sim_recorder *recorder = m->recorder;
  const sim_code_class *class = sim_class_of(m->kernel);
  if (load->address >= m->kernel->chip->arch->l1_bytes) return false;
  const sim_primitive *call = m->kernel->primitive;
  bool gives_bits = !call || call->result.type == SIM_TYPE_ELEMENT;
  if (m->site->load.stretch > 0 || sim_is_argument(load->address) || !gives_bits ||
      !class->find_awaited || !find_loop(m, load->address, load->bytes)) {
    have_checked(m, load);
    watch_plain_load(m, load->address);
    return false;
  }
  sim_look look = {SIM_AT_WORD, load->address & ~3U, recorder->poll.condition};
  if (!m->has_idled || memcmp(&look, &m->last_look, sizeof look) != 0)
    sim_record_await(m, look.subject, look.condition, recorder->poll.most_rounds);
  recorder->look = look;
  return true;
}

/* The word may have changed between our last look at it and the kernel's. */
static void end_loads(sim_recorder *recorder, const sim_kernel *kernel) {
  const sim_call_site *site = recorder->last_load;
  if (site->load.repeated && word_around(kernel, site->load.address) != site->load.value)
    found_spin(recorder, site->place);
  recorder->last_load = NULL;
}

/* A look that finds its pages is followed by the event of a wait. One that would not be repeated
   until it does lets the kernel's course depend on the host. So does a buffer's bare counter. */
void sim_record_poll(const moment *m, const sim_event *event) {
  const sim_poll *poll = &m->recorder->poll;
  if (!m->kernel->primitive ||
      (sim_class_of(m->kernel)->find_awaited &&
       (!find_loop(m, 0, 4) || sim_meets(0, poll->condition) || poll->most_rounds != UINT32_MAX)))
    found_spin(m->recorder, m->site->place);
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
