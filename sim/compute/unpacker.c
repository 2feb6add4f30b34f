#include "sim/compute/unpacker.h"

#include <inttypes.h>
#include <string.h>

#include "sim/chip/fault.h"
#include "sim/chip/junk.h"
#include "sim/chip/region.h"
#include "sim/engine/small_tile.h"
#include "sim/engine/tilize.h"

uint32_t sim_tile_stride(const sim_kernel *kernel, uint32_t cb) {
  return sim_compute_of(kernel)->in_tanto ? sim_tile_of(kernel, cb).bytes
                                          : kernel->core->cbs[cb].config->page_bytes;
}

/* The number, counted from 1, of the last page that a stretch reaches. */
static uint64_t pages_to(const sim_cb *cb, uint64_t end) {
  return sim_divide_up(end, cb->config->page_bytes);
}

static bool is_within(const sim_cb *cb, uint64_t end, uint32_t pages) {
  return end <= (uint64_t)pages * cb->config->page_bytes;
}

/* Whether a pack that ends there is the latest of several, each of which took the next tile. */
static bool follows_packs(const sim_kernel *kernel, uint32_t index, uint64_t end) {
  uint32_t packed = kernel->ports.of[index].packed;
  return packed > 1 && pages_to(&kernel->core->cbs[index], end) == packed;
}

/* A reserve does not reset the packer's position, so a loop without its push ends here. */
__attribute__((cold)) static sim_step report_unpushed(sim_kernel *kernel, uint32_t index,
                                                      tanto_status code, const char *limit,
                                                      uint32_t room) {
  return sim_find(kernel, code,
                  "this makes %u tiles packed since the last push, but %s %s has room for %u: is a "
                  "push missing? If not, pack no more than was reserved",
                  kernel->ports.of[index].packed, limit, sim_cb_label(kernel, index).text, room);
}

static sim_step check_frame(sim_kernel *kernel, uint32_t index, uint64_t end, bool packs) {
  const sim_cb *cb = &kernel->core->cbs[index];
  uint32_t frame = kernel->ports.of[index].frame_pages;
  if (!sim_compute_of(kernel)->in_tanto || is_within(cb, end, frame)) return SIM_OK;
  if (packs && follows_packs(kernel, index, end))
    return report_unpushed(kernel, index, TANTO_OUT_OF_BOUNDS, "the write frame of", frame);
  return sim_find(kernel, TANTO_OUT_OF_BOUNDS,
                  "%s %" PRIu64 " would pass the end of the %s frame of %s, which has %u %s%s",
                  sim_cb_unit(cb), pages_to(cb, end) - 1, packs ? "write" : "read",
                  sim_cb_label(kernel, index).text, frame, sim_cb_unit(cb), sim_plural(frame));
}

/* A kernel names tiles, so where the pages are something else the report goes by bytes. */
static sim_step report_overrun(sim_kernel *kernel, uint32_t index, bool packs, uint64_t offset,
                               uint64_t bytes, const sim_operand *operand) {
  const sim_cb *cb = &kernel->core->cbs[index];
  const sim_cb_config *config = cb->config;
  const sim_cb_port *port = &kernel->ports.of[index];
  const sim_cb_end *end = packs ? &port->back : &port->front;
  uint32_t to_end = config->pages - end->page;
  /* For a tile that it has waited for, the mistake is in the kernel's counts and not in its
     index. */
  bool is_held = to_end > 0 && is_within(cb, offset + bytes, end->held);
  tanto_status code = packs || is_held ? TANTO_PIPE_PROTOCOL : TANTO_OUT_OF_BOUNDS;
  sim_label label = sim_cb_label(kernel, index);
  uint64_t needed = pages_to(cb, offset + bytes);
  uint32_t start = sim_cb_pointer(cb, end) + (uint32_t)offset;
  sim_spill tail = {packs ? SIM_WRITTEN_PAST : SIM_UNPACKED_PAST,
                    {sim_cb_end_address(cb), start + operand->bytes},
                    index};
  if (sim_compute_of(kernel)->in_tanto || bytes != operand->bytes ||
      !is_within(cb, offset + 1, to_end))
    tail.kind = SIM_NO_SPILL;
  if (!operand->pitch && operand->bytes > config->page_bytes)
    SIM_TRY(sim_report_spill(
        kernel, tail, code,
        "a tile of %s has %u bytes, but a page of %s has %u, so this %s past its end: "
        "give it pages of a tile each, or the format that it holds",
        sim_format_names[operand->format], operand->bytes, label.text, config->page_bytes,
        packs ? "packs" : "unpacks"));
  else if (operand->pitch || operand->bytes != config->page_bytes)
    SIM_TRY(sim_find(kernel, code,
                     "this %s %" PRIu64
                     " bytes from the %s pointer of %s, which ends after %u page%s of %u",
                     packs ? "packs" : "unpacks", offset + bytes, packs ? "write" : "read",
                     label.text, to_end, sim_plural(to_end), config->page_bytes));
  else if (packs && follows_packs(kernel, index, offset + bytes))
    SIM_TRY(report_unpushed(kernel, index, code, "the rest of", to_end));
  else if (packs)
    SIM_TRY(sim_find(kernel, code,
                     "the packs need %" PRIu64
                     " tile%s from the write pointer, but the rest of %s has room for %u: pack no "
                     "more than was reserved",
                     needed, sim_plural(needed), label.text, to_end));
  else
    SIM_TRY(sim_find(kernel, code,
                     "tile %" PRIu64
                     " from the front lies past the end of %s, which holds %u and has "
                     "its front at %u",
                     needed - 1, label.text, config->pages, end->page));
  return sim_reach_anyway(kernel, sim_cb_pointer(cb, end) + offset, bytes);
}

sim_step sim_reach_front(sim_kernel *kernel, uint32_t index, uint64_t offset, uint64_t bytes,
                         sim_operand *operand) {
  const sim_cb *cb = &kernel->core->cbs[index];
  const sim_cb_end *front = &kernel->ports.of[index].front;
  uint64_t end = offset + bytes;
  SIM_TRY(check_frame(kernel, index, end, false));
  if (!is_within(cb, end, cb->config->pages - front->page))
    SIM_TRY(report_overrun(kernel, index, false, offset, bytes, operand));
  SIM_TRY(sim_dst_check_feedback(kernel, index, front->held));
  if (!is_within(cb, end, front->held) && sim_checks(kernel, SIM_PEDANTIC))
    sim_warn(kernel, TANTO_PIPE_PROTOCOL, "%s %" PRIu64 " of %s is unpacked but was not waited for",
             sim_cb_unit(cb), pages_to(cb, end) - 1, sim_cb_label(kernel, index).text);
  uint32_t *unpacked = &kernel->ports.of[index].unpacked;
  *unpacked = (uint32_t)sim_max(*unpacked, end);
  operand->address = sim_cb_read_address(kernel, index) + (uint32_t)offset;
  return SIM_OK;
}

/* A Metal kernel may rewrite in place what it has itself waited for, as sorts do. It may add onto
   all that it has pushed for its own use, as attention does. */
static uint32_t rewritable_pages(const sim_kernel *kernel, uint32_t index) {
  const sim_compute *compute = sim_compute_of(kernel);
  const sim_cb *cb = &kernel->core->cbs[index];
  if (compute->in_tanto) return 0;
  bool is_own = (cb->producers | cb->consumers) == 1U << kernel->kind;
  return is_own && compute->inits.pack.accumulates ? sim_cb_filled(cb)
                                                   : kernel->ports.of[index].front.held;
}

__attribute__((cold)) static sim_step report_no_room(sim_kernel *kernel, uint32_t index,
                                                     uint64_t end, uint32_t room) {
  const sim_cb *cb = &kernel->core->cbs[index];
  if (kernel->ports.of[index].back.held > 0 && follows_packs(kernel, index, end))
    return report_unpushed(kernel, index, TANTO_PIPE_PROTOCOL, "the free part of", room);
  return sim_find(kernel, TANTO_PIPE_PROTOCOL,
                  "packing %" PRIu64 " %s%s overruns %s, which has room for %u: reserve first",
                  pages_to(cb, end), sim_cb_unit(cb), sim_plural(pages_to(cb, end)),
                  sim_cb_label(kernel, index).text, room);
}

sim_step sim_reach_back(sim_kernel *kernel, uint32_t index, uint64_t offset, uint64_t bytes,
                        sim_operand *operand) {
  const sim_cb *cb = &kernel->core->cbs[index];
  const sim_cb_end *back = &kernel->ports.of[index].back;
  uint64_t end = offset + bytes;
  SIM_TRY(check_frame(kernel, index, end, true));
  uint32_t room = sim_cb_free(cb);
  if (!is_within(cb, end, cb->config->pages - back->page))
    SIM_TRY(report_overrun(kernel, index, true, offset, bytes, operand));
  else if (!is_within(cb, end, room) && !is_within(cb, end, room + rewritable_pages(kernel, index)))
    SIM_TRY(report_no_room(kernel, index, end, room));
  if (!is_within(cb, end, back->held) && sim_checks(kernel, SIM_PEDANTIC))
    sim_warn(kernel, TANTO_PIPE_PROTOCOL, "%s %" PRIu64 " of %s is packed but was not reserved",
             sim_cb_unit(cb), pages_to(cb, end) - 1, sim_cb_label(kernel, index).text);
  operand->address = sim_cb_write_address(kernel, index) + (uint32_t)offset;
  return SIM_OK;
}

sim_step sim_reach_start(sim_kernel *kernel, sim_input input, sim_port port, uint32_t elements,
                         sim_operand *operand) {
  SIM_TRY(sim_cb_check(kernel, input.cb));
  *operand = sim_tile_of(kernel, input.cb);
  if (elements < SIM_TILE_SIZE && !sim_is_block(operand->format))
    operand->bytes = (uint16_t)sim_min(operand->bytes, sim_bytes_of(operand->format, elements));
  SIM_TRY(sim_expect_format(kernel, port, input.cb));
  SIM_TRY(sim_dst_check_width(kernel, operand->format));
  kernel->counts.tiles[SIM_UNIT_UNPACK]++;
  return sim_reach_front(kernel, input.cb, (uint64_t)input.tile * sim_tile_stride(kernel, input.cb),
                         operand->bytes, operand);
}

void sim_move_rows(uint8_t *l1, sim_operand rows, uint8_t *tile, bool to_l1) {
  size_t size = sim_element_bytes(rows.format), width = rows.shape.width;
  if (sim_is_full_tile(rows.shape)) {
    if (to_l1) sim_untilize(l1 + rows.address, rows.pitch, tile, 1, (uint32_t)size);
    else sim_tilize(tile, l1 + rows.address, rows.pitch, 1, (uint32_t)size);
    return;
  }
  for (uint32_t row = 0; row < rows.shape.height; row++) {
    for (uint32_t column = 0; column < width; column += SIM_FACE_SIDE) {
      uint8_t *in_l1 = l1 + rows.address + (size_t)row * rows.pitch + column * size;
      uint8_t *in_tile = tile + sim_tile_offset(row, column) * size;
      memcpy(to_l1 ? in_l1 : in_tile, to_l1 ? in_tile : in_l1,
             sim_min(width - column, SIM_FACE_SIDE) * size);
    }
  }
}

void sim_gather(const sim_kernel *kernel, sim_operand from, sim_tile *to) {
  uint8_t *l1 = kernel->core->l1;
  if (from.pitch) {
    if (!sim_is_full_tile(from.shape)) memset(to, 0, sizeof *to);
    sim_move_rows(l1, from, (uint8_t *)to, false);
    return;
  }
  sim_tile first_faces;
  memset(&first_faces, 0, sizeof first_faces);
  memcpy(&first_faces, l1 + from.address, from.bytes);
  sim_tile_expand(to, &first_faces, from.format, from.shape);
}

sim_width sim_width_of(const sim_kernel *kernel, sim_port port) {
  const sim_compute *compute = sim_compute_of(kernel);
  tanto_data_format format = compute->inits.ports[port].fpu_format;
  if (compute->dst.unpacks_float16 && !compute->in_tanto) return SIM_AS_FLOAT16;
  bool has_more = format == TANTO_FLOAT32 || format == TANTO_FLOAT16;
  return has_more && kernel->config->fp32_dst ? SIM_AS_TF32 : SIM_AS_BFLOAT16;
}

static sim_move move_on(const sim_kernel *kernel, sim_way way) {
  const sim_compute *compute = sim_compute_of(kernel);
  if (way == SIM_BY_ADDING_B || (way == SIM_BY_A && kernel->config->fp32_dst)) return SIM_ADD_ZERO;
  return compute->inits.keeps_zeroes && !compute->in_tanto ? SIM_MOVE_ALL_BITS : SIM_MOVE;
}

void sim_unpack(const sim_kernel *kernel, sim_target to, sim_operand from, sim_way way) {
  const sim_engine *engine = sim_engine_of(kernel);
  sim_tile room;
  sim_source source = sim_source_of(kernel, from, &room);
  sim_move how = SIM_MOVE_ALL_BITS;
  if (engine->is_silicon && way != SIM_STRAIGHT) {
    source.width = sim_width_of(kernel, way == SIM_BY_A ? SIM_SRC_A : SIM_SRC_B);
    how = move_on(kernel, way);
  }
  engine->unpack(to, source, how);
  if (from.format != TANTO_INT8 || sim_compute_of(kernel)->in_tanto) return;
  for (size_t i = 0; i < SIM_TILE_SIZE; i++) {
    uint32_t word = to.tile->words[i], magnitude = word & INT8_MAX;
    to.tile->words[i] = magnitude | (magnitude > 0 && word != magnitude ? sim_sign_bit(kernel) : 0);
  }
}

sim_step sim_check_rows(sim_kernel *kernel, uint32_t cb) {
  tanto_data_format format = kernel->core->cbs[cb].config->format;
  if (!sim_is_block(format)) return SIM_OK;
  return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                  "%s holds %s, which exists only as tiles: keep the rows in bfloat16",
                  sim_cb_label(kernel, cb).text, sim_format_names[format]);
}

bool sim_bypasses_sources(const sim_kernel *kernel, uint32_t cb) {
  tanto_data_format format = kernel->core->cbs[cb].config->format;
  if (format != TANTO_FLOAT32) return sim_element_bytes(format) == 4;
  return sim_compute_of(kernel)->in_tanto || kernel->config->unpack_to_dest >> cb & 1;
}

void sim_note_lossy(sim_kernel *kernel, uint32_t cb, bool can_bypass) {
  if (kernel->core->cbs[cb].config->format != TANTO_FLOAT32) return;
  if (can_bypass && !kernel->config->fp32_dst && kernel->config->unpack_to_dest >> cb & 1)
    sim_warn(kernel, TANTO_FORMAT_MISMATCH,
             "%s is named in unpack_to_dest, and so on silicon it is written as 32 bits into a "
             "16-bit DST: set the kernel's option fp32_dst",
             sim_cb_label(kernel, cb).text);
  if (!sim_checks(kernel, SIM_PEDANTIC)) return;
  if (!kernel->config->fp32_dst)
    sim_warn(kernel, TANTO_FORMAT_MISMATCH,
             "float32 loses bits in a 16-bit DST, which keeps %u of its 23 mantissa bits: use a "
             "32-bit DST",
             sim_formats[sim_dst_precision(kernel)].fraction_bits);
  else if (!can_bypass || !sim_bypasses_sources(kernel, cb))
    sim_warn(kernel, TANTO_FORMAT_MISMATCH,
             "on silicon float32 loses bits here, since the source registers keep 10 of its 23 "
             "mantissa bits: %s",
             can_bypass ? "name its pipe in the kernel's option unpack_to_dest"
                        : "copy it to DST, and use the SFPU or pack_untilize");
}
