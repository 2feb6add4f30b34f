/* Mailboxes: a queue of words for each sender and receiver among a core's processors. NCRISC has
   none. */
#pragma once

#include "sim/chip/code.h"

/* As Metal's ThreadId numbers them. */
typedef enum sim_processor {
  SIM_BRISC,
  SIM_UNPACK,
  SIM_MATH,
  SIM_PACK,
  SIM_PROCESSORS
} sim_processor;

enum { SIM_COMPUTE_THREADS = 1 << SIM_UNPACK | 1 << SIM_MATH | 1 << SIM_PACK };

/* The chip's mailboxes hold 4 words, and its memory system buffers some more. */
enum { SIM_MAILBOXES = SIM_PROCESSORS * SIM_PROCESSORS, SIM_MAILBOX_WORDS = 64 };

typedef struct sim_mailboxes {
  struct sim_mail_counts {
    uint8_t sent, taken;
  } counts[SIM_MAILBOXES]; /* by sender, and then by receiver */
  uint32_t (*words)[SIM_MAILBOX_WORDS];
} sim_mailboxes;

extern const char *const sim_processor_names[SIM_PROCESSORS];

static inline uint32_t sim_mail_in(const sim_mailboxes *mail, uint32_t box) {
  return (uint8_t)(mail->counts[box].sent - mail->counts[box].taken);
}

/* `senders` and `receivers` are sets, since one call of a math kernel can stand for three
   threads. */
sim_step sim_mail_send(sim_kernel *kernel, unsigned senders, sim_processor to, uint32_t word);
sim_step sim_mail_take(sim_kernel *kernel, unsigned receivers, sim_processor from, uint32_t *word);
