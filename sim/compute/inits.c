#include "sim/compute/inits.h"

#include <stdio.h>
#include <string.h>

#include "sim/chip/fault.h"

enum { PHRASE_BYTES = 256 };

static sim_inits *inits_of(const sim_kernel *kernel) { return &sim_compute_of(kernel)->inits; }

static bool is_pedantic(const sim_kernel *kernel) {
  return sim_checks(kernel, SIM_PEDANTIC) && !sim_repairs_quietly(sim_compute_of(kernel));
}

static sim_label label_of(const sim_kernel *kernel, sim_origin origin) {
  sim_label label;
  snprintf(label.text, sizeof label.text, "%s() at line %u",
           sim_call_name(kernel, origin.site, origin.primitive),
           sim_locate(kernel, origin.site).line);
  return label;
}

static void set_format(sim_kernel *kernel, sim_port port, uint32_t cb) {
  tanto_data_format format = kernel->core->cbs[cb].config->format;
  inits_of(kernel)->ports[port].format = inits_of(kernel)->ports[port].fpu_format = format;
  inits_of(kernel)->ports[port].origin = sim_here(kernel);
  inits_of(kernel)->made[port == SIM_PACKER ? SIM_INIT_PACK_FORMAT : SIM_INIT_SOURCE_FORMAT]++;
}

sim_step sim_reconfigure(sim_kernel *kernel, sim_port port, uint32_t cb) {
  SIM_TRY(sim_cb_check(kernel, cb));
  set_format(kernel, port, cb);
  return SIM_OK;
}

static bool asks_for_integer_math(const sim_kernel *kernel, uint32_t cb) {
  tanto_data_format format = kernel->core->cbs[cb].config->format;
  return sim_element_bytes(format) == 1 || format == TANTO_INT32;
}

void sim_choose_math(sim_kernel *kernel, uint32_t a, uint32_t b) {
  inits_of(kernel)->integer_math =
      asks_for_integer_math(kernel, a) || asks_for_integer_math(kernel, b);
}

static void clean_unpacker(sim_inits *inits) {
  if (inits->dirty.operation.family == inits->unpack.operation.family)
    inits->unpack = (sim_unit){0};
  inits->made[SIM_INIT_UNPACKER] += inits->dirty.origin.primitive != NULL;
  inits->dirty = (sim_unit){0};
}

sim_step sim_configure_bare(sim_kernel *kernel) {
  sim_inits *inits = inits_of(kernel);
  if (inits->executed && is_pedantic(kernel))
    sim_warn(kernel, TANTO_CONTRACT,
             "this configures the engines after the kernel has begun to use them, which is an "
             "unsafe register write: use reconfig_data_format(), pack_reconfig_data_format() and a "
             "short init");
  inits->configured = inits->started = true;
  inits->made[SIM_INIT_ENGINES]++;
  inits->keeps_zeroes = false;
  inits->pack = (sim_packer){0};
  clean_unpacker(inits);
  return sim_dst_restart(kernel);
}

sim_step sim_configure(sim_kernel *kernel, uint32_t a, uint32_t b, uint32_t out) {
  SIM_TRY(sim_reconfigure(kernel, SIM_SRC_A, a));
  SIM_TRY(sim_reconfigure(kernel, SIM_SRC_B, b));
  SIM_TRY(sim_reconfigure(kernel, SIM_PACKER, out));
  sim_choose_math(kernel, a, b);
  return sim_configure_bare(kernel);
}

void sim_begin_init(sim_kernel *kernel) {
  sim_inits *inits = inits_of(kernel);
  if (!inits->configured && is_pedantic(kernel))
    sim_warn(kernel, TANTO_CONTRACT,
             "this init comes before the engines are configured: call compute_kernel_hw_startup() "
             "first");
  inits->started = true;
}

/* The FPU treats a copy, a transpose, a tilize and an untilize alike. */
static sim_operation fpu_side(sim_operation operation) {
  const unsigned moves = 1 << SIM_COPY | 1 << SIM_TRANSPOSE | 1 << SIM_TILIZE | 1 << SIM_UNTILIZE;
  return moves >> operation.family & 1 ? (sim_operation){SIM_COPY} : operation;
}

/* By the family of an init that must be undone. */
static const char *const uninits[SIM_ROW_MAXIMA + 1] = {
    [SIM_TILIZE] = "tilize_uninit()",
    [SIM_UNTILIZE] = "untilize_uninit()",
    [SIM_TILIZE_PAIR] = "unpack_tilizeA_B_uninit()",
    [SIM_ROW_MAXIMA] = "reduce_block_max_row_uninit()",
};

static const char *uninit_of(const sim_unit *dirty) { return uninits[dirty->operation.family]; }

/* Both kinds of tilize put the unpacker in the same mode. */
static sim_family mode_of(sim_family family) {
  return family == SIM_TILIZE_PAIR ? SIM_TILIZE : family;
}

static bool is_dirty_with(const sim_inits *inits, sim_family family) {
  return mode_of(inits->dirty.operation.family) == mode_of(family);
}

static void set_unpack(sim_kernel *kernel, sim_operation operation) {
  sim_inits *inits = inits_of(kernel);
  inits->unpack = (sim_unit){sim_unpack_side(operation), sim_here(kernel)};
  inits->made[SIM_INIT_UNPACKER]++;
  if (uninits[operation.family] &&
      (!inits->dirty.origin.primitive || is_dirty_with(inits, operation.family)))
    inits->dirty = inits->unpack;
}

void sim_init_unpack(sim_kernel *kernel, sim_operation operation) {
  const sim_unit *dirty = &inits_of(kernel)->dirty;
  sim_begin_init(kernel);
  if (dirty->origin.primitive && is_pedantic(kernel))
    sim_warn(kernel, TANTO_CONTRACT, "%s is still in force at this init: %s is probably missing",
             label_of(kernel, dirty->origin).text, uninit_of(dirty));
  set_unpack(kernel, operation);
}

void sim_init_fpu(sim_kernel *kernel, sim_operation operation) {
  inits_of(kernel)->fpu = (sim_unit){fpu_side(operation), sim_here(kernel)};
  inits_of(kernel)->made[SIM_INIT_FPU]++;
}

void sim_init(sim_kernel *kernel, sim_operation operation) {
  sim_init_unpack(kernel, operation);
  sim_init_fpu(kernel, operation);
}

void sim_init_pack_mode(sim_kernel *kernel, sim_pack_mode mode) {
  sim_packer *pack = &inits_of(kernel)->pack;
  pack->mode = mode;
  pack->mode_origin = sim_here(kernel);
  inits_of(kernel)->made[SIM_INIT_PACKER]++;
}

void sim_init_pack_mask(sim_kernel *kernel, sim_part mask, bool meant) {
  sim_packer *pack = &inits_of(kernel)->pack;
  pack->mask = mask;
  pack->mask_is_meant = meant;
  pack->masked = 0;
  pack->mask_origin = sim_here(kernel);
}

void sim_note_uninit(sim_kernel *kernel, bool in_force) {
  if (!in_force && is_pedantic(kernel))
    sim_warn(kernel, TANTO_CONTRACT, "this undoes an init that is not in force");
}

void sim_uninit_unpack(sim_kernel *kernel, sim_family family) {
  sim_inits *inits = inits_of(kernel);
  if (is_dirty_with(inits, family)) clean_unpacker(inits);
}

sim_step sim_report_state(sim_kernel *kernel, sim_repair repair, const char *problem,
                          sim_origin earlier, const char *fix) {
  /* Warnings of one text and line are counted as one, and a call may need several repairs. */
  static const char *const listings[] = {
      "stateful mode reconfigured source A with %s, since %s%s",
      "stateful mode reconfigured source B with %s, since %s%s",
      "stateful mode reconfigured the packer with %s, since %s%s",
      "stateful mode configured the engines with %s, since %s%s",
      "stateful mode made the init %s, since %s%s",
      "stateful mode restored the unpacker with %s, since %s%s",
      "stateful mode restored the packer with %s, since %s%s",
      "stateful mode unmasked the packer with %s, since %s%s",
  };
  if (sim_repairs_quietly(sim_compute_of(kernel))) return SIM_OK;
  tanto_status code = repair <= SIM_REPAIR_PACKER ? TANTO_FORMAT_MISMATCH : TANTO_MISSING_INIT;
  char since[PHRASE_BYTES] = "";
  if (earlier.primitive) snprintf(since, sizeof since, " by %s", label_of(kernel, earlier).text);
  if (!kernel->config->stateful)
    return sim_find(kernel, code, "%s%s: call %s first", problem, since, fix);
  sim_warn(kernel, code, listings[repair], fix, problem, since);
  return SIM_OK;
}

sim_step sim_report_init(sim_kernel *kernel, const char *problem, sim_origin earlier) {
  if (sim_repairs_quietly(sim_compute_of(kernel))) return SIM_OK;
  const sim_primitive *init = kernel->primitive->init;
  char fix[PHRASE_BYTES];
  snprintf(fix, sizeof fix, "%s()%s", init ? init->name : "its init",
           init && init->parameter_count > 0 ? " for these operands" : "");
  return sim_report_state(kernel, SIM_REPAIR_INIT, problem, earlier, fix);
}

sim_step sim_expect_configured(sim_kernel *kernel) {
  sim_inits *inits = inits_of(kernel);
  inits->executed = true;
  if (inits->configured) return SIM_OK;
  SIM_TRY(sim_report_state(kernel, SIM_REPAIR_CONFIGURE,
                           "the engines were never configured, which a short init does not do",
                           (sim_origin){0}, "compute_kernel_hw_startup()"));
  inits->configured = inits->configured_for_it = true;
  return SIM_OK;
}

/* The engines move both kinds of 32-bit integer alike. */
static tanto_data_format on_the_wire(tanto_data_format format) {
  return format == TANTO_UINT32 ? TANTO_INT32 : format;
}

static sim_step report_format(sim_kernel *kernel, sim_port port, uint32_t cb) {
  static const char *const names[] = {"source A", "source B", "the packer"};
  static const char *const fixes[] = {"reconfig_data_format_srca", "reconfig_data_format_srcb",
                                      "pack_reconfig_data_format"};
  const sim_inits *inits = inits_of(kernel);
  sim_origin origin = inits->ports[port].origin;
  char problem[PHRASE_BYTES], fix[PHRASE_BYTES];
  snprintf(problem, sizeof problem, "%s holds %s, but %s was set to %s",
           sim_cb_label(kernel, cb).text, sim_format_names[kernel->core->cbs[cb].config->format],
           names[port],
           origin.primitive ? sim_format_names[inits->ports[port].format] : "no format");
  snprintf(fix, sizeof fix, "%s(%u)", fixes[port], cb);
  return sim_report_state(kernel, (sim_repair)port, problem, origin, fix);
}

sim_step sim_expect_format(sim_kernel *kernel, sim_port port, uint32_t cb) {
  const sim_compute *compute = sim_compute_of(kernel);
  const sim_inits *inits = &compute->inits;
  if (inits->ports[port].origin.primitive &&
      on_the_wire(inits->ports[port].format) == on_the_wire(kernel->core->cbs[cb].config->format))
    return SIM_OK;
  /* If stateful mode configured the engines, each port takes its format from its first use. */
  bool is_open = inits->configured_for_it && !inits->ports[port].origin.primitive;
  if (!is_open && !sim_repairs_quietly(compute)) SIM_TRY(report_format(kernel, port, cb));
  set_format(kernel, port, cb);
  return SIM_OK;
}

static sim_step report_unit(sim_kernel *kernel, const sim_unit *unit, sim_operation wanted,
                            const char *name) {
  if (sim_repairs_quietly(sim_compute_of(kernel))) return SIM_OK;
  const char *state = "has no init in force";
  if (unit->origin.primitive)
    state = unit->operation.family == wanted.family && unit->operation.op == wanted.op
                ? "was set up with other arguments"
                : "was set up for another operation";
  char problem[PHRASE_BYTES];
  snprintf(problem, sizeof problem, "the %s %s", name, state);
  return sim_report_init(kernel, problem, unit->origin);
}

/* Sets `repaired` if it has made the init, which then serves the FPU too. */
static sim_step expect_unpack(sim_kernel *kernel, sim_operation operation, bool *repaired) {
  sim_inits *inits = inits_of(kernel);
  SIM_TRY(sim_expect_configured(kernel));
  if (inits->dirty.origin.primitive && !is_dirty_with(inits, operation.family)) {
    SIM_TRY(sim_report_state(kernel, SIM_REPAIR_UNPACK_MODE,
                             "the unpacker is still in the mode that was set", inits->dirty.origin,
                             uninit_of(&inits->dirty)));
    clean_unpacker(inits);
  }
  *repaired = !sim_is_set_to(&inits->unpack, sim_unpack_side(operation));
  if (!*repaired) return SIM_OK;
  SIM_TRY(report_unit(kernel, &inits->unpack, sim_unpack_side(operation), "unpacker"));
  set_unpack(kernel, operation);
  return SIM_OK;
}

sim_step sim_expect_unpack(sim_kernel *kernel, sim_operation operation) {
  bool repaired;
  return expect_unpack(kernel, operation, &repaired);
}

sim_step sim_expect_fpu(sim_kernel *kernel, sim_operation operation) {
  sim_inits *inits = inits_of(kernel);
  SIM_TRY(sim_expect_configured(kernel));
  if (sim_is_set_to(&inits->fpu, fpu_side(operation))) return SIM_OK;
  SIM_TRY(report_unit(kernel, &inits->fpu, fpu_side(operation), "FPU"));
  inits->made[SIM_INIT_UNPACKER]++; /* the call that is missing does both */
  sim_init_fpu(kernel, operation);
  return SIM_OK;
}

sim_step sim_expect_operation(sim_kernel *kernel, sim_operation operation) {
  const sim_inits *inits = inits_of(kernel);
  if (inits->unpacked != inits->consumed)
    return sim_fail(kernel, TANTO_DST_PROTOCOL,
                    "tiles that were unpacked earlier still wait for their math, and the FPU would "
                    "take those in place of this call's: give each of them its math call first");
  bool repaired;
  SIM_TRY(expect_unpack(kernel, operation, &repaired));
  if (!repaired) return sim_expect_fpu(kernel, operation);
  sim_init_fpu(kernel, operation);
  return SIM_OK;
}

/* A pack may have fewer rows than its init prepared. A pack of one row, whose pitch cannot be
   wrong, may also have fewer tiles. */
static bool serves(sim_pack_mode set, sim_pack_mode wanted) {
  bool is_shorter = wanted.rows == 1 && wanted.block_tiles == wanted.row_tiles &&
                    set.block_tiles == set.row_tiles && wanted.block_tiles < set.block_tiles;
  return (is_shorter ||
          (set.block_tiles == wanted.block_tiles && set.row_tiles == wanted.row_tiles)) &&
         set.columns == wanted.columns && set.rows >= wanted.rows &&
         set.face_rows == wanted.face_rows;
}

sim_step sim_expect_pack(sim_kernel *kernel, sim_pack_mode mode) {
  const sim_packer *pack = &inits_of(kernel)->pack;
  SIM_TRY(sim_expect_configured(kernel));
  if (serves(pack->mode, mode)) return SIM_OK;
  if (mode.block_tiles > 0 && pack->mode.block_tiles == 0)
    SIM_TRY(sim_report_init(kernel, "the packer is not set up to untilize", (sim_origin){0}));
  else if (mode.block_tiles > 0)
    SIM_TRY(sim_report_init(kernel, "the packer was set up for other widths or faces",
                            pack->mode_origin));
  else if (pack->mode.face_rows > 0)
    SIM_TRY(sim_report_state(kernel, SIM_REPAIR_PACK_MODE,
                             "the packer is still in the mode for rows that was set",
                             pack->mode_origin, "pack_rows_uninit()"));
  else
    SIM_TRY(sim_report_state(kernel, SIM_REPAIR_PACK_MODE,
                             "the packer is still in the untilizing mode that was set",
                             pack->mode_origin, "pack_untilize_uninit()"));
  sim_init_pack_mode(kernel, mode);
  return SIM_OK;
}
