/* Metal's calls that lock DST, configure the engines and reconfigure them. */
#include "sim/api/metal/compute.h"
#include "sim/chip/fault.h"
#include "sim/compute/packer.h"

enum { ACQUIRE = 1, WAIT = 2, COMMIT = 4, RELEASE = 8 };

/* The documented order is acquire, commit, wait, release. The chip allows others. */
static void note_order(sim_kernel *kernel, uint32_t calls) {
  const sim_dst *dst = &sim_compute_of(kernel)->dst;
  if (calls & ACQUIRE && (dst->acquired || dst->committed != dst->released))
    sim_warn(kernel, TANTO_DST_PROTOCOL,
             "DST is acquired before the section from line %u is released",
             sim_locate(kernel, dst->acquired_at).line);
  if (calls & WAIT && (dst->waited || dst->committed == dst->released))
    sim_warn(kernel, TANTO_DST_PROTOCOL,
             "this wait does not follow a commit: the order is tile_regs_acquire(), "
             "tile_regs_commit(), tile_regs_wait(), tile_regs_release()");
}

/* A surplus release_dst() is one mistake. The kernel goes on as if it held DST, so that the commit
   and the release do not each report it. */
static void note_surplus_release(sim_kernel *kernel) {
  sim_compute *compute = sim_compute_of(kernel);
  sim_dst *dst = &compute->dst;
  if (!sim_dst_is_free(dst) || sim_bank_of(compute, dst->committed)->written) return;
  sim_warn(kernel, TANTO_DST_PROTOCOL,
           "DST is released but was not acquired: call acquire_dst() first, or remove this call");
  dst->acquired = dst->waited = true;
}

static sim_step lock(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  uint32_t calls = kernel->primitive->variant;
  if (sim_checks(kernel, SIM_PEDANTIC)) note_order(kernel, calls);
  if (calls == (COMMIT | RELEASE)) note_surplus_release(kernel);
  if (calls & ACQUIRE) SIM_TRY(sim_dst_acquire(kernel));
  if (calls & WAIT) SIM_TRY(sim_dst_wait(kernel));
  if (calls & COMMIT) SIM_TRY(sim_dst_commit(kernel));
  return calls & RELEASE ? sim_dst_release(kernel) : SIM_OK;
}

static sim_step startup(sim_kernel *kernel, uint32_t *words) {
  const sim_compute *compute = sim_compute_of(kernel);
  if (compute->inits.started && !compute->inits.executed && sim_checks(kernel, SIM_PEDANTIC))
    sim_warn(kernel, TANTO_CONTRACT, "this must be the kernel's first init, and come only once");
  return sim_configure(kernel, words[0], words[1], words[2]);
}

static sim_step full_unary_init(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_configure(kernel, words[0], words[0], words[1]));
  sim_operation operation = sim_operation_of(kernel->primitive);
  sim_compute_of(kernel)->inits.keeps_zeroes = operation.family == SIM_COPY;
  sim_init(kernel, operation);
  return SIM_OK;
}

static sim_step full_binary_init(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_configure(kernel, words[0], words[1], words[2]));
  sim_init_unpack(kernel, (sim_operation){SIM_ELTWISE});
  return SIM_OK;
}

static sim_step full_broadcast_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(sim_metal_eltwise(kernel, SIM_METAL_ADD, words[0], &operation));
  SIM_TRY(sim_configure(kernel, words[1], words[1], words[2]));
  sim_init(kernel, (sim_operation){SIM_BROADCAST, .part = operation.part});
  return SIM_OK;
}

static sim_step reconfigure_one(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_reconfigure(kernel, kernel->primitive->variant, words[0]));
  if (kernel->primitive->variant != SIM_PACKER && words[1])
    sim_choose_math(kernel, words[0], words[0]);
  return SIM_OK;
}

static sim_step reconfigure_both(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_reconfigure(kernel, SIM_SRC_A, words[0]));
  SIM_TRY(sim_reconfigure(kernel, SIM_SRC_B, words[1]));
  if (words[2]) sim_choose_math(kernel, words[0], words[1]);
  return SIM_OK;
}

static sim_step set_accumulation(sim_kernel *kernel, uint32_t *words) {
  sim_compute_of(kernel)->inits.pack.accumulates = words[0] != 0;
  return SIM_OK;
}

/* Upstream takes every mode that is not one of the other two for SIM_ZERO_UP_TO. */
static sim_step set_relu(sim_kernel *kernel, uint32_t *words) {
  uint32_t mode = words[0] & 0xF, threshold = words[0] >> 16;
  if (mode != SIM_NO_RELU && mode != SIM_CLAMP_TO)
    mode = threshold ? SIM_ZERO_UP_TO : SIM_ZERO_RELU;
  return sim_set_pack_relu(kernel, mode, threshold);
}

static sim_step set_stateful(sim_kernel *kernel, uint32_t *words) {
  sim_compute *compute = sim_compute_of(kernel);
  bool before = compute->quiet;
  compute->quiet = words[0] != 0;
  words[0] = before;
  return SIM_OK;
}

/* Ronin's generated kernels set up each unit on its own. */

static sim_step ronin_configure(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  return sim_configure_bare(kernel);
}

static sim_step ronin_operation(sim_kernel *kernel, uint32_t family, uint32_t op, uint32_t dim,
                                uint32_t param, sim_operation *operation) {
  *operation = (sim_operation){(uint8_t)family, .flag = family == SIM_MATMUL && param,
                               .width = family == SIM_TILIZE ? param : 0};
  if (family == SIM_ELTWISE) return sim_metal_eltwise(kernel, op, dim, operation);
  if (family == SIM_REDUCE) return sim_metal_reduction(kernel, op, dim, operation);
  if (family >= SIM_COPY && family <= SIM_UNTILIZE) return SIM_OK;
  return sim_fail(kernel, TANTO_BAD_ARGUMENT, "%u is not a kind of operation", family);
}

static sim_step ronin_unpack_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(ronin_operation(kernel, words[0], 0, words[1], words[4], &operation));
  bool swapped = operation.family == SIM_MATMUL;
  SIM_TRY(sim_reconfigure(kernel, SIM_SRC_A, words[2 + swapped]));
  SIM_TRY(sim_reconfigure(kernel, SIM_SRC_B, words[3 - swapped]));
  sim_choose_math(kernel, words[2], words[3]);
  sim_uninit_unpack(kernel, sim_compute_of(kernel)->inits.dirty.operation.family);
  sim_init_unpack(kernel, operation);
  return SIM_OK;
}

static sim_step ronin_math_init(sim_kernel *kernel, uint32_t *words) {
  sim_operation operation;
  SIM_TRY(ronin_operation(kernel, words[0], words[1], words[2], words[3], &operation));
  sim_init_fpu(kernel, operation);
  return SIM_OK;
}

static sim_step ronin_pack_init(sim_kernel *kernel, uint32_t *words) {
  sim_init_pack_mode(kernel, (sim_pack_mode){0});
  sim_init_pack_mask(kernel, kernel->primitive->variant, true);
  return sim_reconfigure(kernel, SIM_PACKER, words[0]);
}

/* clang-format off */
#define LOCK(name, calls, effect, before, then) \
  ROW(name, "", lock, effect, .variant = (calls), .needs = "DST[all]: " before, \
      .produces = "DST[all]: " then)
#define BYTES ", uint32 to_from_int8 = 0"
#define RECONFIGURE(name, more, what, port) \
  ROW(name, "uint32 cb" more, reconfigure_one, "Sets " what " to the format of buffer `cb`.", \
      .variant = (port), .after = STARTUP)
#define RONIN_PACK(name, what, part) \
  ROW(name, "uint32 out", ronin_pack_init, "Sets the packer to a buffer's format and " what ".", part)

static const sim_primitive rows[] = {
  LOCK("tile_regs_acquire", ACQUIRE,
      "Acquires DST, so that the math thread can compute in it.", "RELEASED", "ACQUIRED")
  LOCK("tile_regs_commit", COMMIT,
      "Ends the math thread's work in DST, and hands DST to the pack thread.", "ACQUIRED", "COMMITTED")
  LOCK("tile_regs_wait", WAIT,
      "Makes the pack thread wait until DST has been committed.", "COMMITTED", "WAITED")
  LOCK("tile_regs_release", RELEASE,
      "Clears DST after packing, so that it can be acquired again.", "WAITED", "RELEASED")
  LOCK("acquire_dst", ACQUIRE | WAIT,
      "Does the work of `tile_regs_acquire` and `tile_regs_wait`.", "RELEASED", "WAITED")
  LOCK("release_dst", COMMIT | RELEASE,
      "Does the work of `tile_regs_commit` and `tile_regs_release`.", "WAITED", "RELEASED")

  ROW(STARTUP, "uint32 a, uint32 b, uint32 out", startup,
      "Configures the engines for the formats of the input buffers `a` and `b` and the output buffer "
      "`out`. Call it once, before any other init.",
      .produces = CONFIGURED)
  ROW("init_sfpu", "uint32 in, uint32 out", full_unary_init,
      "Configures the engines for the formats of buffers `in` and `out`, and prepares `copy_tile`, "
      "which brings the SFPU its operands.",
      SIM_DOES(SIM_COPY, 0, 0), .after = STARTUP, .produces = "SFPU: INITIALIZED")
  ROW("unary_op_init_common", "uint32 in, uint32 out", full_unary_init, "Does the same as `init_sfpu`.",
      SIM_DOES(SIM_COPY, 0, 0), .after = STARTUP, .produces = "SFPU: INITIALIZED")
  ROW("transpose_wh_init", "uint32 in, uint32 out", full_unary_init,
      "Configures the engines for the formats of buffers `in` and `out`, and prepares `transpose_wh_tile`.",
      SIM_DOES(SIM_TRANSPOSE, 0, 0), .produces = CONFIGURED ", " READY("TRANSPOSE"))
  ROW("binary_op_init_common", "uint32 a, uint32 b, uint32 out", full_binary_init,
      "Configures the engines for the formats of buffers `a`, `b` and `out`, and prepares the unpacker "
      "for elementwise operations on two tiles.", .produces = CONFIGURED)
  ROW("unary_bcast_init", "uint32 dim, uint32 in, uint32 out", full_broadcast_init,
      "Configures the engines for the formats of buffers `in` and `out`, and prepares `unary_bcast` for "
      "the BroadcastType `dim`.",
      .produces = CONFIGURED ", " READY("UNARY_BCAST"))

  ROW("reconfig_data_format", "uint32 a, uint32 b" BYTES, reconfigure_both,
      "Sets source A to the format of buffer `a`, and source B to that of `b`. With `to_from_int8`, it "
      "also switches the FPU to integers or floats, to suit those formats.",
      .after = STARTUP)
  RECONFIGURE("reconfig_data_format_srca", BYTES, "source A", SIM_SRC_A)
  RECONFIGURE("reconfig_data_format_srcb", BYTES, "source B", SIM_SRC_B)
  RECONFIGURE("pack_reconfig_data_format", "", "the packer", SIM_PACKER)
  ROW("pack_reconfig_l1_acc", "uint32 on", set_accumulation,
      "Makes later packs add to what their buffer holds if `on` is not 0, and overwrite it otherwise.",
      .after = STARTUP)
  ROW("llk_pack_relu_config", "uint32 mode", set_relu,
      "Sets the ReLU that later packs apply. `mode` has a ReluType in its low bits, and the bits of a "
      "16-bit threshold in its high half.", .after = STARTUP)
};

static const sim_primitive internal_rows[] = {
  ROW("set_stateful", "uint32 on -> uint32", set_stateful,
      "Turns the silent repair of missing inits on or off, and returns the old setting.")

  ROW("tanto_compute_init", "", ronin_configure, "Configures the engines, but for their formats.")
  ROW("tanto_unpack_init", "uint32 kind, uint32 dim, uint32 a, uint32 b, uint32 param",
      ronin_unpack_init, "Reconfigures, uninits and inits the unpacker alone.")
  ROW("tanto_math_init", "uint32 kind, uint32 op, uint32 dim, uint32 transpose", ronin_math_init,
      "Inits the FPU alone.")
  RONIN_PACK("tanto_pack_init", "whole tiles", SIM_WHOLE)
  RONIN_PACK("tanto_pack_row_init", "first columns", SIM_FIRST_COLUMN)
  RONIN_PACK("tanto_pack_col_init", "first rows", SIM_FIRST_ROW)
  RONIN_PACK("tanto_pack_scalar_init", "first elements", SIM_FIRST_ELEMENT)
};
/* clang-format on */
SIM_GROUP(metal_state) {
  SIM_ADD_ROWS(SIM_FOR_METAL, rows);
  SIM_ADD_ROWS(SIM_FOR_HEADERS, internal_rows);
}
