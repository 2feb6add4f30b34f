/* Raw RV32 code that calls any primitive with any words. Whatever it does, the launch must end
   with a report. A call that goes through is kept, so that later ones meet deeper states. */
#include <string.h>

#include "sim/api/catalogue.h"
#include "sim/engine/machine/instruction.h"
#include "spec/support/fuzz.h"
#include "spec/support/rv32.h"
#include "src/launch/queue.h"
#include "src/objects/kernel.h"

enum { MAX_WORDS = 1024, CALL_WORDS = 2 * SIM_MAX_CALL_WORDS + 8 };

static struct {
  uint32_t words[MAX_WORDS + CALL_WORDS];
  size_t count;
} codes[SIM_KERNEL_KINDS];

static tanto_device *device;
static tanto_global *globals[3];
static long outcomes[STATUS_COUNT];
static uint32_t sfpu_share; /* how many in four of a math kernel's calls go to the SFPU */

static uint32_t some_word(void) {
  static const uint32_t edges[] = {
      0x7FFFFFFF, 0x80000000, 0xFFFFFFFF,         0xFFFFFFE0,          1024,          2048,
      4096,       1 << 22,    SIM_SEMAPHORE_BASE, RV32_DATA_BASE - 64, RV32_DATA_BASE};
  const sim_arch *arch = host_arch(device);
  switch (draw(16)) {
  case 0: return draw(0);
  case 1:
  case 2: return edges[draw(SIM_COUNT(edges))];
  case 3: return arch->l1_base + 32 * draw(2048);
  case 4: return arch->l1_bytes - 16 * draw(256);
  case 5: return tanto_global_address(globals[draw(SIM_COUNT(globals))]) + 32 * draw(4);
  case 6:
    return (draw(3) << 4 | draw(3) << 10) * (draw(2) ? 1 : 0x1001); /* a NoC address's high word */
  case 7: return 32 * draw(40);
  case 8:
  case 9:
  case 10: return draw(14);
  default: return draw(3);
  }
}

static uint32_t *set_register(uint32_t *at, uint32_t rd, uint32_t value) {
  *at++ = set_upper(rd, value);
  *at++ = add_lower(rd, value);
  return at;
}

static uint32_t some_call(tanto_kernel_kind kind) {
  for (;;) {
    const sim_primitive *row = &sim_catalogue[draw(sim_catalogue_size)];
    if (row->kinds >> kind & 1 || draw(100) == 0) return row->number;
  }
}

/* Random words would seldom be an SFPU instruction, an operation of SFPI or a handle of a value, so
   this makes such arguments on purpose. */
static uint32_t some_sfpu_call(uint32_t *words) {
  const sim_primitive *row;
  do row = &sim_catalogue[draw(sim_catalogue_size)];
  while (!row->traces || (row->parameter_count < 5 && draw(4)));
  if (row->parameter_count == 1 && draw(2)) words[0] = (0x70 + draw(38)) << 24 | draw(1 << 24);
  if (row->parameter_count < 5) return row->number;
  words[0] = draw(SIM_I_COUNT) | (draw(2) ? draw(256) : 0) << 8;
  for (int i = 1; i < 4; i++)
    words[i] = draw(4) ? 8 + draw(4) : 0xA7000000 + draw(3) * SIM_MAX_NODES + draw(4);
  return row->number;
}

static void add_call(tanto_kernel_kind kind) {
  static const uint32_t opcodes[] = {LOAD, OP_IMM, STORE, OP, BRANCH, JALR, JAL, ECALL};
  uint32_t *at = codes[kind].words + codes[kind].count, words[SIM_MAX_CALL_WORDS];
  for (uint32_t i = 0; i < SIM_MAX_CALL_WORDS; i++) words[i] = some_word();
  uint32_t call =
      kind == TANTO_MATH && draw(4) < sfpu_share ? some_sfpu_call(words) : some_call(kind);
  for (uint32_t i = 0; i < SIM_MAX_CALL_WORDS; i++) at = set_register(at, RV32_A0 + i, words[i]);
  at = set_register(at, RV32_T0, call);
  *at++ = draw(10) ? ECALL : (draw(0) & ~0x7FU) | opcodes[draw(SIM_COUNT(opcodes))];
  codes[kind].count = (size_t)(at - codes[kind].words);
}

static tanto_status load(tanto_kernel *kernel, const host_source *source) {
  codes[kernel->kind].words[codes[kernel->kind].count] = RETURN;
  const char *file = source->path;
  rv32_source image = {codes[kernel->kind].words, codes[kernel->kind].count + 1, .files = &file,
                       .file_count = 1};
  return rv32_image_create(&image, &kernel->config.code, host_error());
}

static tanto_status bind(const tanto_kernel *kernel, const tanto_arg *args, size_t count,
                         host_args **out) {
  *out = host_args_new(count, count);
  for (uint32_t i = 0; i < count; i++) {
    CHECK_OK(host_args_add_item(*out, host_program_of(kernel), &args[i], "object"));
    host_args_add_word(*out, i);
  }
  return TANTO_OK;
}

/* The arguments are a pipe for each format, three more objects, and the globals. Returns their
   number. The program owns the new objects. */
static size_t make_objects(tanto_program *program, tanto_grid *grid, tanto_arg *args) {
  tanto_arg *arg = args;
  for (uint32_t i = 0; i < SIM_FORMATS; i++, arg++) {
    tanto_data_format format = (TANTO_BFLOAT16 + i) % SIM_FORMATS;
    tanto_pipe_options options = {.page_bytes = format == TANTO_UINT16 ? 6 : 0};
    *arg = (tanto_arg){TANTO_ARG_PIPE};
    CHECK_OK(tanto_pipe_create_with(program, grid, TANTO_INPUT, i == 1 ? TANTO_BFLOAT16 : format, 4,
                                    2, &options, &arg->pipe));
    tanto_pipe_release(arg->pipe);
  }
  *arg = (tanto_arg){TANTO_ARG_PIPE};
  CHECK_OK(tanto_pipe_create(program, grid, TANTO_INPUT, TANTO_BFLOAT8_B, 2, 1, &arg->pipe));
  tanto_pipe_release(arg++->pipe);
  *arg = (tanto_arg){TANTO_ARG_LOCAL};
  CHECK_OK(tanto_local_create(program, grid, TANTO_BFLOAT16, 4096, &arg->local));
  tanto_local_release(arg++->local);
  *arg = (tanto_arg){TANTO_ARG_SEMAPHORE};
  CHECK_OK(tanto_semaphore_create(program, grid, 1, &arg->semaphore));
  tanto_semaphore_release(arg++->semaphore);
  for (size_t i = 0; i < SIM_COUNT(globals); i++)
    *arg++ = (tanto_arg){TANTO_ARG_GLOBAL, .global = globals[i]};
  return (size_t)(arg - args);
}

static tanto_status launch(bool fp32_dst) {
  static const host_backend raw = {.load = load, .bind = bind};
  tanto_program *program;
  tanto_grid *grid;
  CHECK_OK(tanto_program_create(device, &program));
  CHECK_OK(tanto_grid_create(program, &(tanto_range){0, 0, 1, 0}, 1, &grid));
  tanto_arg args[SIM_FORMATS + 3 + SIM_COUNT(globals)];
  size_t count = make_objects(program, grid, args);
  for (tanto_kernel_kind kind = TANTO_READER; kind <= TANTO_MATH; kind++) {
    tanto_kernel *kernel;
    bool is_math = kind == TANTO_MATH;
    tanto_kernel_options options = {
        .source = "", .fp32_dst = is_math && fp32_dst, .stateful = is_math};
    CHECK_OK(host_kernel_create(&raw, program, grid, kind, TANTO_FORMAT_METAL, "raw", &options,
                                &kernel));
    CHECK_OK(tanto_kernel_set_args(kernel, grid, args, count));
    tanto_kernel_release(kernel);
  }
  tanto_request *request;
  CHECK_OK(tanto_queue_enqueue_program(&host_opened(device)->queues[0], program, false, &request));
  /* A jump backwards may push and pop for ever, which is allowed. */
  if (!tanto_request_wait_for(request, 0.5))
    CHECK_OK(tanto_queue_cancel(&host_opened(device)->queues[0]));
  CHECK(tanto_request_wait_for(request, 60));
  tanto_status status = tanto_request_wait(request);
  tanto_request_release(request);
  tanto_grid_release(grid);
  tanto_program_release(program);
  return status;
}

static void grow_a_program(void) {
  static const char *const levels[] = {"basic", "basic", "strict", "pedantic"};
  CHECK_OK(tanto_configure("check", levels[draw(4)]));
  CHECK_OK(tanto_configure("profile", draw(4) ? "false" : "true"));
  memset(codes, 0, sizeof codes);
  bool fp32_dst = draw(2);
  sfpu_share = sfpu_share ? 0 : 3;
  for (int attempt = 0; attempt < 500; attempt++) {
    tanto_kernel_kind kind = draw(2) ? TANTO_MATH : draw(2);
    size_t before = codes[kind].count;
    if (before < MAX_WORDS) add_call(kind);
    tanto_status status = launch(fp32_dst);
    outcomes[status]++;
    if (status == TANTO_OK && draw(2)) continue;
    if (status != TANTO_OK) CHECK(strlen(tanto_last_error()->message) > 20);
    codes[kind].count = before;
  }
}

int main(void) {
  sim_open_catalogue();
  CHECK_OK(tanto_configure("step_limit", "20000"));
  CHECK_OK(tanto_configure("threads", "1"));
  CHECK_OK(tanto_device_create(tanto_platform_get_default(), 0, &device));
  tanto_shard shard = {TANTO_HEIGHT_SHARDED, TANTO_ROW_MAJOR, &(tanto_range){0, 0, 1, 0}, 1, 2, 1};
  tanto_global_options options[] = {
      {100}, {2048, .memory = TANTO_L1}, {2048, .memory = TANTO_L1, .shard = &shard}};
  for (size_t i = 0; i < SIM_COUNT(globals); i++)
    CHECK_OK(tanto_global_create_with(device, TANTO_BFLOAT16, 4096, &options[i], &globals[i]));
  fuzz(6, grow_a_program);
  CHECK(outcomes[TANTO_OK] > 100 && outcomes[TANTO_OUT_OF_BOUNDS] > 100 &&
        outcomes[TANTO_DEADLOCK] > 0);
  for (size_t i = 0; i < SIM_COUNT(globals); i++) tanto_global_release(globals[i]);
  tanto_device_release(device);
  return 0;
}
