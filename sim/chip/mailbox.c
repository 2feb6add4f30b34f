#include "sim/chip/mailbox.h"

#include "sim/chip/fault.h"

const char *const sim_processor_names[] = {"BRISC", "the unpack thread", "the math thread",
                                           "the pack thread"};

sim_step sim_mail_send(sim_kernel *kernel, unsigned senders, sim_processor to, uint32_t word) {
  sim_mailboxes *mail = &kernel->core->mail;
  SIM_EACH_BIT(from, senders) {
    uint32_t box = from * SIM_PROCESSORS + to;
    if (sim_mail_in(mail, box) == SIM_MAILBOX_WORDS)
      return sim_block(kernel, (sim_wait){SIM_FOR_MAIL, box, SIM_MAILBOX_WORDS});
  }
  SIM_OBSERVE(kernel, SIM_EVENT_MAIL_SENT);
  SIM_EACH_BIT(from, senders) {
    uint32_t box = from * SIM_PROCESSORS + to;
    mail->words[box][mail->counts[box].sent++ % SIM_MAILBOX_WORDS] = word;
  }
  kernel->progressed = true;
  return SIM_OK;
}

static uint32_t oldest(const sim_mailboxes *mail, uint32_t box) {
  return mail->words[box][mail->counts[box].taken % SIM_MAILBOX_WORDS];
}

sim_step sim_mail_take(sim_kernel *kernel, unsigned receivers, sim_processor from, uint32_t *word) {
  sim_mailboxes *mail = &kernel->core->mail;
  uint32_t boxes = from * SIM_PROCESSORS, first = (uint32_t)__builtin_ctz(receivers);
  SIM_EACH_BIT(to, receivers) {
    if (sim_mail_in(mail, boxes + to) == 0)
      return sim_block(kernel, (sim_wait){SIM_FOR_MAIL, boxes + to, 0});
  }
  SIM_OBSERVE(kernel, SIM_EVENT_MAIL_TAKEN);
  *word = oldest(mail, boxes + first);
  SIM_EACH_BIT(to, receivers) {
    if (oldest(mail, boxes + to) != *word)
      return sim_fail(kernel, TANTO_ASSERTION,
                      "%s reads %u here, and %s %u, but threads that go separate ways are not "
                      "simulated: read each word inside UNPACK, MATH or PACK",
                      sim_processor_names[first], *word, sim_processor_names[to],
                      oldest(mail, boxes + to));
    mail->counts[boxes + to].taken++;
  }
  kernel->progressed = true;
  return SIM_OK;
}
