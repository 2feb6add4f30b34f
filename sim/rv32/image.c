#include "sim/rv32/image.h"

#include <stdlib.h>
#include <string.h>

#include "sim/api/catalogue.h"
#include "sim/api/metal/messages.h"
#include "sim/api/threads.h"
#include "sim/chip/inquiry.h"
#include "sim/chip/registers.h"
#include "sim/rv32/follower.h"
#include "sim/rv32/frames.h"
#include "sim/rv32/inputs.h"
#include "sim/rv32/leader.h"
#include "sim/rv32/native.h"

sim_place rv32_place_of(const rv32_image *image, sim_site site) {
  size_t low = 0, high = image->line_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (image->lines[middle].instruction <= site) low = middle + 1;
    else high = middle;
  }
  if (low == 0 || image->lines[low - 1].file >= image->file_count)
    return (sim_place){image->files[0], 0};
  const rv32_line *line = &image->lines[low - 1];
  return (sim_place){image->files[line->file], line->line,
                     line->call > 0 && line->call < image->file_count ? image->files[line->call]
                                                                      : NULL};
}

/* Library code has no line, and its caller is blamed. clang keeps a chain of frames in s0: below
   where it points lie the return address and the caller's s0. */
static sim_place locate(const sim_kernel *kernel, sim_site site) {
  enum { MAX_FRAMES = 64 };
  const rv32_image *image = rv32_image_of(kernel);
  sim_place place = rv32_place_of(image, site);
  if (kernel->state == SIM_NEW) return place;
  const uint32_t *x = rv32_hart_of(kernel)->x;
  struct {
    uint32_t caller, link;
  } frame = {x[RV32_S0], x[RV32_RA]};
  for (int depth = 0; place.line == 0 && site == kernel->site && depth < MAX_FRAMES; depth++) {
    sim_site call = (frame.link - RV32_CODE_BASE) / 4 - 1;
    if (call < image->instruction_count) place = rv32_place_of(image, call);
    const uint8_t *saved = rv32_memory_at(kernel, frame.caller - sizeof frame, sizeof frame);
    if (!saved || frame.caller < SIM_RAM_BASE) break;
    memcpy(&frame, saved, sizeof frame);
  }
  return place;
}

static void destroy(sim_code *code) {
  rv32_image *image = (rv32_image *)code;
  for (size_t i = 0; i < image->file_count; i++) free(image->files[i]);
  for (int thread = 0; thread < SIM_PROCESSORS; thread++) sim_code_release(image->threads[thread]);
  rv32_native_destroy(image->native);
  free(image->marks);
  free(image->statements);
  free(code->symbols);
  free(image->files);
  free(image->lines);
  free(image->data);
  free(image->instructions);
  free(image);
}

#define CLASS(runner, ending)                                                                      \
  {                                                                                                \
    .is_machine_code = true, .start = runner##_start, .resume = runner##_resume, .stop = (ending), \
    .locate = locate, .callers = rv32_hart_callers, .destroy = destroy, .reach = runner##_reach,   \
    .polls = rv32_is_in_polling_loop, .note_inputs = rv32_note_inputs,                             \
    .has_inputs = rv32_has_inputs, .each_word = rv32_each_word, .each_line = rv32_each_line,       \
    .find_awaited = rv32_find_awaited, .depth = rv32_depth, .dump = rv32_dump,                     \
  }
static const sim_code_class image_class = CLASS(rv32_hart, sim_messages_end),
                            leader_class = CLASS(rv32_leader, rv32_leader_stop);

void rv32_image_add_thread(sim_code *code, sim_processor thread, sim_code *own) {
  sim_find_shares();
  rv32_drop_others_calls((rv32_image *)own, thread);
  ((rv32_image *)code)->threads[thread] = own;
  code->class = &leader_class;
  code->bytes += own->bytes;
  code->reads_clock |= own->reads_clock;
}

static bool is(const rv32_instruction *at, rv32_op op, int rd, int rs1) {
  return at->op == op && at->rd == rd && (op == RV32_LI || at->rs1 == rs1);
}

/* Whether two instructions are a call as a linker leaves it, and if so of what. */
static bool is_call(const rv32_instruction *at, uint32_t *address) {
  *address = (uint32_t)at[0].imm + (uint32_t)at[1].imm;
  return is(at, RV32_LI, RV32_RA, 0) && is(at + 1, RV32_JALR, RV32_RA, RV32_RA);
}

sim_place rv32_image_find_unresolved(const sim_code *code) {
  const rv32_image *image = (const rv32_image *)code;
  sim_place place = {image->files[0], 0};
  for (uint32_t i = 0, called; place.line == 0 && i < image->instruction_count; i++)
    if (is_call(image->instructions + i, &called) &&
        (called == 0 || called == RV32_CODE_BASE + 4 * i))
      place = rv32_place_of(image, i);
  return place;
}

/* A linker reaches a primitive through "lui t0; addi t0; ecall; ret". The two instructions of each
   call of such a stub become its ecall, which is faster and has the caller's line. */
static void inline_stubs(rv32_instruction *code, uint32_t count) {
  for (rv32_instruction *call = code; call + 1 < code + count; call++) {
    uint32_t address;
    if (!is_call(call, &address)) continue;
    uint32_t target = (address - RV32_CODE_BASE) / 4;
    if (target + 4 > count) continue;
    const rv32_instruction *stub = code + target;
    if (!is(stub, RV32_LI, RV32_T0, 0) || !is(stub + 1, RV32_ADDI, RV32_T0, RV32_T0) ||
        stub[2].op != RV32_ECALL || !is(stub + 3, RV32_JALR, RV32_SINK, RV32_RA))
      continue;
    call[0] = stub[0];
    call[0].imm = (int32_t)((uint32_t)stub[0].imm + (uint32_t)stub[1].imm);
    call[1] = stub[2];
  }
}

/* SFPU code takes one word on the chip, and here a call with its arguments. */
static uint32_t code_bytes_on_chip(const rv32_instruction *code, uint32_t count) {
  uint32_t extra = 0;
  for (const rv32_instruction *at = code + 1; at < code + count; at++) {
    const sim_primitive *call = at->op == RV32_ECALL && is(at - 1, RV32_LI, RV32_T0, 0)
                                    ? sim_primitive_at(at[-1].imm)
                                    : NULL;
    if (call && call->traces) extra += call->parameter_count + 2;
  }
  return 4 * (count - (uint32_t)sim_min(extra, count));
}

static void mark_index_checks(rv32_image *image) {
  for (rv32_instruction *at = image->instructions; at->op != RV32_BAD_JUMP; at++)
    if (at->op == RV32_BGEU && rv32_place_of(image, (sim_site)(at - image->instructions)).call)
      at->rd = RV32_ONLY_HERE;
}

static bool fill(rv32_image *image, const rv32_source *source) {
  image->instruction_count = (uint32_t)source->instruction_count;
  image->entry = source->entry;
  image->stack_bytes = source->has_large_stack ? RV32_LARGE_STACK_BYTES : RV32_STACK_BYTES;
  image->data_bytes = (uint32_t)(source->data_bytes + source->zeroed_bytes);
  image->sizes.data_bytes =
      image->data_bytes - (uint32_t)sim_min(source->extra_bytes, image->data_bytes);
  image->line_count = source->line_count;
  image->instructions = calloc(source->instruction_count + 1, 2 * sizeof *image->instructions);
  image->data = calloc(image->data_bytes + 1, 1);
  image->lines = calloc(source->line_count + 1, sizeof *image->lines);
  image->files = calloc(source->file_count, sizeof *image->files);
  image->native = rv32_native_create(image->instruction_count);
  if (!image->instructions || !image->data || !image->lines || !image->files || !image->native)
    return false;

  rv32_decode(source->code, image->instruction_count, image->instructions);
  inline_stubs(image->instructions, image->instruction_count);
  image->sizes.code_bytes = code_bytes_on_chip(image->instructions, image->instruction_count);
  for (uint32_t i = 0; i < image->instruction_count; i++)
    image->code.reads_clock |= image->instructions[i].op == RV32_LI &&
                               (uint32_t)image->instructions[i].imm == SIM_CLOCK_ADDRESS;
  image->fused = image->instructions + image->instruction_count + 1;
  rv32_fuse(image->instructions, image->instruction_count, image->fused);
  if (source->data_bytes > 0) memcpy(image->data, source->data, source->data_bytes);
  if (source->line_count > 0)
    memcpy(image->lines, source->lines, source->line_count * sizeof *image->lines);
  for (; image->file_count < source->file_count; image->file_count++) {
    image->files[image->file_count] = strdup(source->files[image->file_count]);
    if (!image->files[image->file_count]) return false;
  }
  if (source->checks_indices) mark_index_checks(image);
  return true;
}

static bool add_symbols(rv32_image *image, const rv32_source *source) {
  size_t count = source->statement_count, sites = image->instruction_count + 1;
  image->code.symbols = strdup(source->symbols);
  image->statements = calloc(count + 1, sizeof *image->statements);
  image->marks = calloc(sites, sizeof *image->marks);
  if (!image->code.symbols || !image->statements || !image->marks) return false;
  image->code.bytes = strlen(source->symbols) + sites * sizeof *image->marks;
  if (count > 0) memcpy(image->statements, source->statements, count * sizeof *image->statements);
  for (sim_site site = 0; site < sites; site++) {
    const rv32_statement *next = &image->statements[image->statement_count];
    if (image->statement_count == count || next->instruction != site) {
      image->marks[site].inlined = site > 0 ? image->marks[site - 1].inlined : 0;
      continue;
    }
    image->marks[site] =
        (rv32_mark){sim_line_bit(rv32_place_of(image, site).line), next->inlined, next->is_first};
    image->statement_count++;
  }
  return true;
}

tanto_status rv32_image_create(const rv32_source *source, sim_code **out, sim_error *error) {
  size_t data_bytes = source->data_bytes + source->zeroed_bytes;
  if (source->instruction_count > RV32_MAX_INSTRUCTIONS || data_bytes > RV32_MAX_DATA_BYTES)
    return sim_error_set(error, TANTO_COMPILE,
                         "%s has %zu instructions and %zu bytes of data; the limits are %u and %u",
                         source->files[0], source->instruction_count, data_bytes,
                         RV32_MAX_INSTRUCTIONS, RV32_MAX_DATA_BYTES);
  if (source->entry >= source->instruction_count)
    return sim_error_set(error, TANTO_COMPILE, "%s starts outside its code", source->files[0]);
  sim_open_catalogue();
  rv32_image *image = calloc(1, sizeof *image);
  if (image) image->code = (sim_code){&image_class, 1};
  if (!image || !fill(image, source) || (source->symbols && !add_symbols(image, source))) {
    if (image) destroy(&image->code);
    return sim_error_set(error, TANTO_OUT_OF_MEMORY, "no host memory for the kernel's code");
  }
  enum { TRANSLATED_BYTES = 32 }; /* of an instruction, on average */
  image->code.bytes +=
      (2 * sizeof *image->instructions + TRANSLATED_BYTES) * image->instruction_count +
      image->line_count * sizeof *image->lines + image->data_bytes;
  *out = &image->code;
  return TANTO_OK;
}
