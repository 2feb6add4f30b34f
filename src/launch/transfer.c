#include "src/launch/transfer.h"

#include <string.h>

#include "sim/chip/junk.h"
#include "sim/observers/check/written.h"
#include "src/launch/frugal.h"
#include "src/objects/program.h"

static tanto_status report_unnoted(sim_error *error) {
  return sim_error_set(error, TANTO_OUT_OF_MEMORY,
                       "no host memory to track which bytes were written");
}

static tanto_status read_global(tanto_request *request, sim_error *error) {
  const sim_memory *memory = host_memory(request);
  const tanto_global *global = request->global;
  uint64_t offset = request->reach.offset;
  sim_memory_read(memory, global->buffer, offset, request->host_array, request->bytes);
  if (request->settings.check == SIM_BASIC) return TANTO_OK;
  uint64_t bytes = request->reach.kind == HOST_PART ? request->bytes : tanto_global_bytes(global);
  tanto_status status =
      check_read_by_host(memory, global->buffer, global->size, offset, bytes, error);
  if (status == TANTO_OK || !sim_allows(&request->settings, status)) return status;
  host_deliver_warning(&request->callbacks, error);
  return TANTO_OK;
}

static tanto_status write_global(const tanto_request *request, sim_error *error) {
  const sim_memory *memory = host_memory(request);
  const sim_buffer *buffer = request->global->buffer;
  uint64_t offset = request->reach.offset, bytes = request->bytes;
  uint64_t padding =
      request->reach.kind == HOST_WHOLE ? tanto_global_bytes(request->global) - bytes : 0;
  if (!check_written_by_host(memory, buffer, offset, bytes + padding)) return report_unnoted(error);
  sim_memory_write(memory, buffer, offset, request->host_array, bytes);
  sim_memory_write(memory, buffer, bytes, NULL, padding);
  return TANTO_OK;
}

/* The next bytes of a transfer by address. */
typedef struct stretch {
  sim_page place;
  sim_piece piece;
  bool is_owned;
  uint8_t *data; /* NULL for DRAM that has never been used */
} stretch;

static stretch stretch_after(const tanto_request *request, size_t done) {
  sim_memory *memory = host_memory(request);
  const host_reach *reach = &request->reach;
  sim_page place = {reach->place.bank, reach->place.address + (uint32_t)done};
  sim_piece piece =
      sim_memory_piece(memory, reach->in_dram, place, (uint32_t)(request->bytes - done));
  bool is_owned = piece.buffer != NULL;
  if (!reach->in_dram)
    return (stretch){place, piece, is_owned, sim_memory_l1(memory, place.bank) + place.address};
  if (!is_owned) piece = sim_unowned_piece(memory, place, piece.bytes);
  return (stretch){place, piece, is_owned,
                   piece.buffer ? piece.buffer->backing + piece.offset : NULL};
}

static sim_chip *chip_of(const tanto_request *request) {
  return &((const host_object *)request)->device->chip;
}

static tanto_status read_by_address(const tanto_request *request, sim_error *error) {
  uint8_t *to = request->host_array;
  for (size_t done = 0; done < request->bytes;) {
    stretch next = stretch_after(request, done);
    if (!next.is_owned)
      HOST_TRY(sim_junk_host_reads(chip_of(request), request->reach.in_dram, next.place,
                                   next.piece.bytes, error));
    if (next.data) memcpy(to + done, next.data, next.piece.bytes);
    else memset(to + done, 0, next.piece.bytes);
    done += next.piece.bytes;
  }
  return TANTO_OK;
}

static tanto_status claim(tanto_request *request, stretch next, sim_error *error) {
  tanto_status status =
      sim_unowned_claim(host_memory(request), request->reach.in_dram, next.place.address,
                        next.piece.bytes, host_payer_of(request));
  if (status == TANTO_OK) return status;
  sim_error_set(error, status, "%s", sim_unowned_refusal(status));
  if (status == TANTO_DENIED) error->limit = host_limit_names[HOST_MEMORY_BYTES];
  return status;
}

/* All the memory is claimed first, so that a refused write changes nothing. */
static tanto_status claim_all(tanto_request *request, sim_error *error) {
  for (size_t done = 0; done < request->bytes;) {
    stretch next = stretch_after(request, done);
    if (!next.is_owned) HOST_TRY(claim(request, next, error));
    done += next.piece.bytes;
  }
  return TANTO_OK;
}

static tanto_status write_by_address(tanto_request *request, sim_error *error) {
  HOST_TRY(claim_all(request, error));
  sim_memory *memory = host_memory(request);
  const uint8_t *from = request->host_array;
  for (size_t done = 0; done < request->bytes;) {
    stretch next = stretch_after(request, done);
    if (!next.data) { /* another thread has just released the buffer that was here */
      HOST_TRY(claim(request, next, error));
      continue;
    }
    if (next.piece.buffer && !check_piece_written(memory, next.piece)) return report_unnoted(error);
    if (!next.is_owned)
      sim_unowned_note_write(memory, request->reach.in_dram, next.place, next.piece.bytes);
    sim_junk_host_writes(chip_of(request), request->reach.in_dram, next.place, next.piece.bytes);
    memcpy(next.data, from + done, next.piece.bytes);
    done += next.piece.bytes;
  }
  return TANTO_OK;
}

tanto_status host_transfer_run(tanto_request *request, sim_error *error) {
  bool reads = request->kind == HOST_READ;
  if (request->global) return reads ? read_global(request, error) : write_global(request, error);
  sim_memory_pin(host_memory(request));
  tanto_status status = reads ? read_by_address(request, error) : write_by_address(request, error);
  sim_memory_unpin(host_memory(request));
  return status;
}
