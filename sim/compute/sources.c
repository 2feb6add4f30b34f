#include "sim/compute/sources.h"

#include <math.h>
#include <string.h>

#include "sim/chip/fault.h"
#include "sim/engine/ieee/convert.h"

static sim_tile_shape shape_of(const sim_kernel *kernel, uint32_t cb) {
  return kernel->core->cbs[cb].config->tile;
}

void sim_note_through_sources(sim_kernel *kernel, uint32_t cb) {
  if (kernel->core->cbs[cb].config->format != TANTO_FLOAT32) return;
  if (kernel->config->unpack_to_dest >> cb & 1)
    sim_warn(kernel, TANTO_FORMAT_MISMATCH,
             "%s is named in unpack_to_dest, and so on silicon the FPU's arithmetic on it is "
             "undefined: give the FPU a pipe of its own",
             sim_cb_label(kernel, cb).text);
  else sim_note_lossy(kernel, cb, false);
}

/* Gives a tile that can be rearranged element by element: a block format becomes float32. */
static size_t loosen(const sim_kernel *kernel, sim_source *source, sim_tile *room) {
  sim_tile floats;
  if (sim_is_block(source->format)) {
    sim_engine_of(kernel)->unpack((sim_target){&floats, TANTO_FLOAT32}, *source, SIM_MOVE_ALL_BITS);
    *source = (sim_source){&floats, TANTO_FLOAT32};
  }
  source->data = memmove(room, source->data, sim_tile_bytes(source->format));
  return sim_element_bytes(source->format);
}

static void repeat_first_face(const sim_kernel *kernel, sim_source *source, sim_tile *room) {
  size_t bytes = loosen(kernel, source, room) * SIM_FACE_SIZE;
  for (size_t face = 1; face < 4; face++) memcpy((uint8_t *)room + face * bytes, room, bytes);
}

/* So that the zeroes around a small tile do not count in a maximum. */
static void repeat_to_fill(const sim_kernel *kernel, sim_source *source, sim_tile *room,
                           sim_tile_shape shape) {
  size_t size = loosen(kernel, source, room);
  for (uint32_t row = 0; row < SIM_TILE_SIDE; row++)
    for (uint32_t column = 0; column < SIM_TILE_SIDE; column += SIM_FACE_SIDE)
      memmove((uint8_t *)room + sim_tile_offset(row, column) * size,
              (uint8_t *)room + sim_tile_offset(row % shape.height, column % shape.width) * size,
              SIM_FACE_SIDE * size);
}

static sim_step raise_row(sim_kernel *kernel, sim_input input, sim_source *source, sim_tile *room) {
  if (input.row >= SIM_TILE_SIDE)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "a tile has no row %u to broadcast", input.row);
  if (sim_is_block(source->format) || shape_of(kernel, input.cb).height < SIM_FACE_SIDE)
    SIM_TRY(sim_find(kernel, TANTO_FORMAT_MISMATCH,
                     "the chip finds a later row by its address in a tile of whole faces with no "
                     "shared exponents, which those of %s are not: broadcast row 0",
                     sim_cb_label(kernel, input.cb).text));
  size_t size = loosen(kernel, source, room);
  for (uint32_t column = 0; column < SIM_TILE_SIDE; column += SIM_FACE_SIDE)
    memcpy((uint8_t *)room + sim_tile_offset(0, column) * size,
           (uint8_t *)room + sim_tile_offset(input.row, column) * size, SIM_FACE_SIDE * size);
  return SIM_OK;
}

/* A product needs each element in its true row and column. */
static sim_step load_factors(sim_kernel *kernel, sim_operation operation, sim_input first,
                             sim_input second, sim_operands *operands, sim_engine_event *event) {
  SIM_TRY(sim_reach_tile(kernel, first, SIM_SRC_B, &event->a));
  SIM_TRY(sim_reach_tile(kernel, second, SIM_SRC_A, &event->b));
  event->keeps_a = first.is_kept;
  event->keeps_b = second.is_kept;
  sim_tile_shape a = event->a.shape = shape_of(kernel, first.cb);
  sim_tile_shape b = event->b.shape = shape_of(kernel, second.cb);
  sim_tile_shape product = {a.height, operation.flag ? b.height : b.width};
  operands->faces = sim_faces_filled(kernel, product);
  operands->is_tall = sim_lies_flat(kernel, product);
  return SIM_OK;
}

sim_step sim_load_operands(sim_kernel *kernel, sim_operation operation, sim_input first,
                           sim_input second, sim_tile rooms[2], sim_operands *operands,
                           sim_engine_event *event) {
  if (operation.family == SIM_MATMUL) {
    SIM_TRY(load_factors(kernel, operation, first, second, operands, event));
  } else {
    SIM_TRY(sim_reach_tile(kernel, first, SIM_SRC_A, &event->a));
    *operands = (sim_operands){.faces = sim_faces_filled(kernel, event->a.shape)};
    event->repeats = operation.family == SIM_ROW_MAXIMA ||
                     (operation.family == SIM_ELTWISE && operation.part != SIM_WHOLE &&
                      sim_lies_flat(kernel, shape_of(kernel, first.cb)));
    uint32_t faces = second.row > 0 ? 4 : event->repeats ? 1 : operands->faces;
    SIM_TRY(sim_reach_start(kernel, second, SIM_SRC_B, faces * SIM_FACE_SIZE, &event->b));
  }
  sim_note_through_sources(kernel, first.cb);
  sim_note_through_sources(kernel, second.cb);
  operands->a = sim_source_of(kernel, event->a, &rooms[0]);
  operands->b = sim_source_of(kernel, event->b, &rooms[1]);
  if (operation.op == SIM_MAX && !sim_is_full_tile(event->a.shape) &&
      sim_compute_of(kernel)->in_tanto)
    repeat_to_fill(kernel, &operands->a, &rooms[0], event->a.shape);
  if (second.row > 0) SIM_TRY(raise_row(kernel, second, &operands->b, &rooms[1]));
  event->row = (uint8_t)second.row;
  if (event->repeats) repeat_first_face(kernel, &operands->b, &rooms[1]);
  return SIM_OK;
}

static sim_step next_pair(sim_kernel *kernel, sim_unpacked **pair) {
  sim_compute *compute = sim_compute_of(kernel);
  *pair = &compute->sources[compute->inits.unpacked % SIM_MAX_UNPACKED];
  if (compute->inits.unpacked - compute->inits.consumed < SIM_MAX_UNPACKED) return SIM_OK;
  return sim_fail(kernel, TANTO_BAD_ARGUMENT,
                  "unpacking more than %d pairs of tiles ahead of their math is not simulated",
                  SIM_MAX_UNPACKED);
}

static sim_step keep(sim_kernel *kernel, sim_unpacked *pair, const sim_operands *operands,
                     sim_engine_event event) {
  sim_inits *inits = &sim_compute_of(kernel)->inits;
  event.op = SIM_OP_UNPACK;
  event.slot = inits->unpacked % SIM_MAX_UNPACKED;
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE, .engine = event);
  for (size_t i = 0; i < 2; i++) {
    sim_source source = i ? operands->b : operands->a;
    memmove(&pair->tiles[i], source.data, sim_tile_bytes(source.format));
    pair->formats[i] = source.format;
  }
  pair->faces = operands->faces;
  pair->is_tall = operands->is_tall;
  pair->operation = inits->unpack.operation;
  inits->unpacked++;
  return SIM_OK;
}

sim_step sim_unpack_ahead(sim_kernel *kernel, sim_operation operation, sim_input first,
                          sim_input second) {
  sim_engine_event event = {0};
  sim_operands operands;
  sim_unpacked *pair;
  SIM_TRY(sim_expect_unpack(kernel, operation));
  SIM_TRY(next_pair(kernel, &pair));
  SIM_TRY(sim_load_operands(kernel, operation, first, second, pair->tiles, &operands, &event));
  return keep(kernel, pair, &operands, event);
}

/* Fills each face with `value`, except for its first `rows` rows. */
static void fill_faces(const sim_kernel *kernel, sim_source *source, sim_tile *room, uint32_t rows,
                       float value) {
  size_t size = loosen(kernel, source, room);
  uint8_t row[SIM_FACE_SIDE * sizeof value];
  for (size_t i = 0; i < SIM_FACE_SIDE; i++)
    sim_from_floats(row + i * size, source->format, &value, 1);
  for (size_t i = 0; i < SIM_TILE_SIZE / SIM_FACE_SIDE; i++)
    if (i % SIM_FACE_SIDE >= rows)
      memcpy((uint8_t *)room + i * SIM_FACE_SIDE * size, row, SIM_FACE_SIDE * size);
}

/* The lower faces start 16 rows down, however few rows each face has. */
static sim_step reach_rows(sim_kernel *kernel, sim_input from, uint32_t width,
                           sim_pair_layout layout, sim_operand *rows) {
  SIM_TRY(sim_cb_check(kernel, from.cb));
  SIM_TRY(sim_check_rows(kernel, from.cb));
  SIM_TRY(sim_expect_format(kernel, SIM_SRC_A, from.cb));
  tanto_data_format format = kernel->core->cbs[from.cb].config->format;
  uint32_t height = (layout.faces == 4 ? SIM_FACE_SIDE : 0) + layout.rows_of_a;
  uint32_t columns = layout.faces == 1 ? SIM_FACE_SIDE : SIM_TILE_SIDE;
  uint64_t size = sim_element_bytes(format), pitch = size * columns * width;
  *rows = sim_rows_of(format, height, columns, pitch);
  kernel->counts.tiles[SIM_UNIT_UNPACK]++;
  return sim_reach_front(kernel, from.cb, size * SIM_TILE_SIDE * from.tile,
                         (height - 1) * pitch + size * columns, rows);
}

sim_step sim_tilize_ahead(sim_kernel *kernel, sim_input rows, uint32_t width, uint32_t faces,
                          sim_input second) {
  const sim_inits *inits = &sim_compute_of(kernel)->inits;
  sim_pair_layout layout = inits->pair;
  if (inits->unpack.operation.family != SIM_TILIZE_PAIR || layout.faces != faces)
    return sim_fail(kernel, TANTO_MISSING_INIT,
                    "the unpacker is not set up to tilize %u faces beside a second operand: call "
                    "tilizeA_B_reduce_init() first",
                    faces);
  /* The rows' pitch is the init's. Only the lower faces' place depends on this call's width. */
  if (faces < 4 && width < inits->unpack.operation.width) width = inits->unpack.operation.width;
  sim_engine_event event = {.repeats = layout.repeats};
  sim_unpacked *pair;
  SIM_TRY(sim_expect_unpack(kernel, (sim_operation){SIM_TILIZE_PAIR, .width = width}));
  SIM_TRY(next_pair(kernel, &pair));
  SIM_TRY(reach_rows(kernel, rows, width, layout, &event.a));
  uint32_t elements = layout.repeats ? layout.rows_of_b * SIM_FACE_SIDE : faces * SIM_FACE_SIZE;
  SIM_TRY(sim_reach_start(kernel, second, SIM_SRC_B, elements, &event.b));

  sim_operands operands = {sim_source_of(kernel, event.a, &pair->tiles[0]),
                           sim_source_of(kernel, event.b, &pair->tiles[1]), faces};
  if (layout.rows_of_a < SIM_FACE_SIDE)
    fill_faces(kernel, &operands.a, &pair->tiles[0], layout.rows_of_a,
               layout.lowest ? -INFINITY : 0);
  if (layout.repeats) repeat_first_face(kernel, &operands.b, &pair->tiles[1]);
  return keep(kernel, pair, &operands, event);
}

/* A plain pair is unpacked alike for a sum of columns and for a sum of tiles. */
static sim_operation order_of(sim_operation operation) {
  bool is_plain = operation.family == SIM_TILIZE_PAIR ||
                  (operation.family == SIM_REDUCE && operation.part != SIM_FIRST_COLUMN);
  return is_plain ? (sim_operation){SIM_ELTWISE}
                  : (sim_operation){operation.family, 0, operation.part};
}

sim_step sim_take_unpacked(sim_kernel *kernel, sim_operation operation, uint32_t faces,
                           sim_operands *operands, uint32_t *number) {
  sim_compute *compute = sim_compute_of(kernel);
  if (compute->inits.consumed == compute->inits.unpacked)
    return sim_fail(kernel, TANTO_DST_PROTOCOL,
                    "no tiles are unpacked for this math: put the call that unpacks them first");
  *number = compute->inits.consumed++ % SIM_MAX_UNPACKED;
  const sim_unpacked *pair = &compute->sources[*number];
  sim_operation has = order_of(pair->operation), wanted = order_of(operation);
  if (has.family != wanted.family || has.part != wanted.part)
    return sim_fail(kernel, TANTO_MISSING_INIT,
                    "the waiting tiles were unpacked for another operation than this");
  if (faces > 0 && faces != pair->faces)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT,
                    "this takes %u faces, but the waiting tiles were unpacked with %u", faces,
                    pair->faces);
  *operands = (sim_operands){{&pair->tiles[0], pair->formats[0]},
                             {&pair->tiles[1], pair->formats[1]},
                             pair->faces,
                             pair->is_tall};
  return SIM_OK;
}
