/* Metal's calls that start a request. Each writes some registers of a command buffer, and most then
   send what it holds. */
#include "sim/api/metal/requests.h"

enum { WORD = sizeof(uint32_t) };

/* What the ordinary calls use each command buffer for. */
typedef enum use { FOR_WRITES, FOR_READS, FOR_SEMAPHORES, FOR_WORDS } use;

/* Kernels that share their NoCs have two buffers each. */
static sim_command *buffer_for(sim_kernel *kernel, uint32_t noc, use purpose) {
  uint32_t shared = (kernel->kind == TANTO_READER ? 2 : 0) + purpose % 2;
  return &sim_niu_of(&kernel->noc, noc)->commands[kernel->config->dynamic_noc ? shared : purpose];
}

/* An ordinary call overwrites what a set_state call has left, but for the transaction id. A read
   also keeps the channel, unless its buffer is shared. */
static sim_step latch(sim_kernel *kernel, uint32_t noc, use purpose, sim_request kind,
                      const uint32_t *far, uint32_t length, sim_command **out) {
  SIM_TRY(sim_check_noc(kernel, noc));
  sim_command *command = *out = buffer_for(kernel, noc, purpose);
  command->written |= SIM_COMMAND_KIND | SIM_COMMAND_CORE | SIM_COMMAND_OFFSET | SIM_COMMAND_LENGTH;
  command->kind = kind;
  command->manner.posted = false;
  if (kind != SIM_READ_REQUEST || kernel->config->dynamic_noc) command->manner.detour = 0;
  command->far[0] = far[0];
  command->far[1] = far[1];
  command->length = length;
  command->is_split = true;
  return SIM_OK;
}

static sim_step async_read(sim_kernel *kernel, uint32_t *words) {
  sim_command *command;
  SIM_TRY(latch(kernel, words[4], FOR_READS, SIM_READ_REQUEST, &words[0], words[3], &command));
  return sim_send_unicast(kernel, words[4], command, words[2], words[3]);
}

static sim_step async_write(sim_kernel *kernel, uint32_t *words) {
  sim_command *command;
  SIM_TRY(latch(kernel, words[4], FOR_WRITES, SIM_WRITE_REQUEST, &words[1], words[3], &command));
  return sim_send_unicast(kernel, words[4], command, words[0], words[3]);
}

static sim_step set_remote(sim_kernel *kernel, uint32_t *words) {
  sim_command *command;
  SIM_TRY(latch(kernel, words[3], FOR_SEMAPHORES, SIM_WRITE_REQUEST, &words[1], WORD, &command));
  kernel->progressed = true;
  return sim_send_unicast(kernel, words[3], command, words[0], WORD);
}

/* `words` are the source and the destination; `rest` are num_dests, linked and the NoC. */
static sim_step multicast(sim_kernel *kernel, use purpose, const uint32_t *words, uint32_t bytes,
                          const uint32_t *rest) {
  sim_command *command;
  SIM_TRY(latch(kernel, rest[2], purpose, SIM_WRITE_REQUEST, &words[1], bytes, &command));
  sim_multicast_call call = {words[0], rest[0], rest[1], kernel->primitive->variant};
  return sim_send_multicast(kernel, rest[2], command, call);
}

static sim_step write_multicast(sim_kernel *kernel, uint32_t *words) {
  return multicast(kernel, FOR_WRITES, words, words[3], &words[4]);
}

static sim_step set_multicast(sim_kernel *kernel, uint32_t *words) {
  kernel->progressed = true;
  return multicast(kernel, FOR_SEMAPHORES, words, WORD, &words[3]);
}

/* Words: the NoC address, a value, the NoC. */
static sim_step send_word(sim_kernel *kernel, uint32_t *words) {
  sim_command *command;
  SIM_TRY(latch(kernel, words[3], FOR_WORDS, kernel->primitive->variant, words,
                SIM_WHOLE_WORD << words[0] % 32, &command));
  command->written |= SIM_COMMAND_VALUE;
  command->value = words[2];
  return sim_send_unicast(kernel, words[3], command, 0, 0);
}

static sim_step tag(sim_kernel *kernel, sim_command *command, uint32_t id) {
  SIM_TRY(sim_check_id(kernel, id));
  command->manner.id = id;
  return SIM_OK;
}

static sim_step set_id(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_check_noc(kernel, words[1]));
  return tag(kernel, buffer_for(kernel, words[1], kernel->primitive->variant), words[0]);
}

static sim_step find_buffer(sim_kernel *kernel, uint32_t buffer, uint32_t noc, sim_command **out) {
  SIM_TRY(sim_check_noc(kernel, noc));
  *out = &sim_niu_of(&kernel->noc, noc)->commands[buffer % SIM_COMMAND_BUFFERS];
  if (buffer < SIM_COMMAND_BUFFERS) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "there is no command buffer %u: a NoC has %d",
                  buffer, SIM_COMMAND_BUFFERS);
}

static sim_step set_id_in(sim_kernel *kernel, uint32_t *words) {
  sim_command *command;
  SIM_TRY(find_buffer(kernel, words[1], words[2], &command));
  return tag(kernel, command, words[0]);
}

static sim_step check_complete(sim_kernel *kernel, const sim_command *command, sim_request kind) {
  static const char *const kinds[] = {"a read", "a write", "an inline write", "an increment"};
  uint32_t missing = ~command->written;
  const char *part = NULL;
  if (kind == SIM_INLINE_REQUEST && missing & SIM_COMMAND_VALUE) part = "value";
  if (missing & SIM_COMMAND_LENGTH) part = "size";
  if (missing & (SIM_COMMAND_KIND | SIM_COMMAND_CORE | SIM_COMMAND_OFFSET)) part = "address";
  if (part)
    return sim_fail(kernel, TANTO_UNINITIALIZED,
                    "nothing has given the command buffer the %s of %s: set its state first", part,
                    kinds[kind]);
  if (command->kind == kind) return SIM_OK;
  return sim_fail(kernel, TANTO_UNINITIALIZED,
                  "the command buffer is set up for %s, not for %s: set its state again",
                  kinds[command->kind], kinds[kind]);
}

static sim_step set_kind(sim_kernel *kernel, sim_command *command, uint32_t parts) {
  uint32_t channel = parts / SIM_COMMAND_CHANNEL;
  command->kind = kernel->primitive->variant;
  command->manner.posted = (parts & SIM_COMMAND_POSTED) != 0;
  if (parts & SIM_COMMAND_KEEPS_CHANNEL) return SIM_OK;
  command->manner.detour = (channel ^ SIM_USUAL_CHANNEL) % SIM_CHANNELS;
  if (channel < SIM_CHANNELS) return SIM_OK;
  return sim_find(
      kernel, TANTO_OUT_OF_BOUNDS,
      "a request to one core cannot use virtual channel %u: those from 0 to %d are for it", channel,
      SIM_CHANNELS - 1);
}

/* The request moves the counter that its state names, and the kernel counts as its call says. */
static void count(sim_kernel *kernel, uint32_t noc, const sim_command *command, uint32_t parts,
                  uint32_t packets) {
  sim_counter moved = sim_counter_of(command->kind, command->manner.posted);
  sim_counter counted = parts & SIM_COMMAND_UNCOUNTED
                            ? SIM_NO_COUNTER
                            : sim_counter_of(command->kind, parts & SIM_COMMAND_POSTED);
  if (moved == counted) return;
  sim_niu_miscount(kernel, noc, moved, packets);
  sim_niu_miscount(kernel, noc, counted, 0 - packets);
}

static sim_step send_state(sim_kernel *kernel, const sim_command *command, const uint32_t *words) {
  uint32_t parts = words[0], noc = words[6], packet = words[7];
  uint32_t bytes = command->kind <= SIM_WRITE_REQUEST ? command->length : 0;
  SIM_TRY(check_complete(kernel, command, kernel->primitive->variant));
  if (bytes > packet && !command->is_split)
    return sim_fail(kernel, TANTO_ASSERTION,
                    "this call sends one packet, which cannot be longer than NOC_MAX_BURST_SIZE, "
                    "but its state has %u bytes",
                    bytes);
  bool is_long = bytes > packet && packet > 0;
  /* A long transfer leaves the size of its last packet. */
  if (is_long && !(parts & SIM_COMMAND_LENGTH)) bytes = (bytes - 1) % packet + 1;
  count(kernel, noc, command, parts, is_long ? (uint32_t)sim_divide_up(bytes, packet) : 1);
  return sim_send_unicast(kernel, noc, command, words[3], bytes);
}

static sim_step use_state(sim_kernel *kernel, uint32_t *words) {
  uint32_t parts = words[0];
  sim_command *command;
  SIM_TRY(find_buffer(kernel, words[5], words[6], &command));
  command->written |= parts;
  if (parts & SIM_COMMAND_KIND) SIM_TRY(set_kind(kernel, command, parts));
  if (parts & SIM_COMMAND_OFFSET) command->far[0] = words[1];
  if (parts & SIM_COMMAND_CORE) command->far[1] = words[2];
  if (parts & SIM_COMMAND_VALUE) command->value = words[3];
  if (parts & SIM_COMMAND_LENGTH) {
    command->length = words[4];
    command->is_split = parts & SIM_COMMAND_SEND;
  }
  return parts & SIM_COMMAND_SEND ? send_state(kernel, command, words) : SIM_OK;
}

#define TO_MANY ", uint32 num_dests, bool linked = 0, uint32 noc = noc_index"
#define STARTS .produces = "NOC[transfer]: IN_FLIGHT"

static const sim_primitive rows[] = {
    {"noc_async_read", "uint64 src, uint32 dst, uint32 bytes, uint32 noc = noc_index",
     SIM_IN_DATAFLOW, async_read,
     "Starts to read `bytes` bytes from the NoC address `src` to the address `dst` in this core's "
     "L1.",
     STARTS, .in_poll = SIM_STARTS_UNICAST},
    {"noc_async_write", "uint32 src, uint64 dst, uint32 bytes, uint32 noc = noc_index",
     SIM_IN_DATAFLOW, async_write,
     "Starts to write `bytes` bytes from the address `src` in this core's L1 to the NoC address "
     "`dst`.",
     STARTS, .in_poll = SIM_STARTS_UNICAST},
    {"noc_async_write_multicast", "uint32 src, uint64 dst, uint32 bytes" TO_MANY, SIM_IN_DATAFLOW,
     write_multicast,
     "Starts to write `bytes` bytes from the L1 address `src` to the multicast address `dst`, on "
     "each "
     "core of its rectangle except this one. There must be `num_dests` such cores.",
     false},
    {"noc_async_write_multicast_loopback_src", "uint32 src, uint64 dst, uint32 bytes" TO_MANY,
     SIM_IN_DATAFLOW, write_multicast,
     "Does the same as `noc_async_write_multicast`, but if the rectangle includes this core, also "
     "writes to this core, which `num_dests` then counts.",
     true},
    {"noc_inline_dw_write", "uint64 dst, uint32 value, uint32 noc = noc_index", SIM_IN_DATAFLOW,
     send_word,
     "Starts to write the word `value` to the NoC address `dst`, which must be in a core's L1.",
     SIM_INLINE_REQUEST, .in_poll = SIM_STARTS_UNICAST},
    {"noc_semaphore_inc", "uint64 dst, uint32 amount, uint32 noc = noc_index", SIM_IN_DATAFLOW,
     send_word,
     "Starts an atomic addition of `amount` to the word at the NoC address `dst`, which must be in "
     "a "
     "core's L1.",
     SIM_ATOMIC_REQUEST, .in_poll = SIM_STARTS_UNICAST},
    {"noc_semaphore_set_remote", "uint32 src, uint64 dst, uint32 noc = noc_index", SIM_IN_DATAFLOW,
     set_remote,
     "Starts to copy the word at the address `src` in this core's L1 to the NoC address `dst`."},
    {"noc_semaphore_set_multicast", "uint32 src, uint64 dst" TO_MANY, SIM_IN_DATAFLOW,
     set_multicast, "Does the same as `noc_async_write_multicast` for the one word at `src`.",
     false},
    {"noc_semaphore_set_multicast_loopback_src", "uint32 src, uint64 dst" TO_MANY, SIM_IN_DATAFLOW,
     set_multicast,
     "Does the same as `noc_async_write_multicast_loopback_src` for the one word at `src`.", true},
    {"noc_async_read_set_trid", "uint32 id, uint32 noc = noc_index", SIM_IN_DATAFLOW, set_id,
     "Gives the transaction id `id` to this kernel's later reads on `noc`.", FOR_READS},
    {"noc_async_write_set_trid", "uint32 id, uint32 noc = noc_index", SIM_IN_DATAFLOW, set_id,
     "Gives the transaction id `id` to this kernel's later writes on `noc`.", FOR_WRITES},
};

#define COMMAND \
  "uint32 parts, uint64 far, uint32 near, uint32 length, uint32 buffer, uint32 noc, uint32 packet"

static const sim_primitive state_rows[] = {
    {"noc_read_with_state", COMMAND, SIM_IN_DATAFLOW, use_state,
     "Sets parts of a read, and may start it.", SIM_READ_REQUEST},
    {"noc_write_with_state", COMMAND, SIM_IN_DATAFLOW, use_state,
     "Sets parts of a write, and may start it.", SIM_WRITE_REQUEST},
    {"noc_inline_write_with_state", COMMAND, SIM_IN_DATAFLOW, use_state,
     "Sets parts of an inline write, whose value is `near`, and may start it.", SIM_INLINE_REQUEST},
    {"noc_increment_with_state", COMMAND, SIM_IN_DATAFLOW, use_state,
     "Sets parts of an increment, whose amount is `near`, and may start it.", SIM_ATOMIC_REQUEST},
    {"noc_set_transaction_id", "uint32 id, uint32 buffer, uint32 noc", SIM_IN_DATAFLOW, set_id_in,
     "Gives a transaction id to what a command buffer sends from now on."},
};
SIM_GROUP(metal_noc) {
  SIM_ADD_ROWS(SIM_FOR_METAL, rows);
  SIM_ADD_ROWS(SIM_FOR_HEADERS, state_rows);
}
