/* Tilizes and untilizes a matrix on all cores with the C API alone, and checks every bit.
     cc tilize_untilize.c $(pkg-config --cflags --libs tanto) && ./a.out */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tanto.h>

/* A block is 32 rows, which make one row of tiles. */
enum { WIDTH_TILES = 8, BLOCKS = 127, BLOCK_SIZE = WIDTH_TILES * 1024, SIZE = BLOCKS * BLOCK_SIZE };

static const char reader_source[] =
    "param<uint32> width;\n"
    "void kernel(global<T> x, pipe<T> rows, uint32 first, uint32 count) {\n"
    "  for (uint32 block = first; block < first + count; block++) {\n"
    "    rows.reserve_back();\n"
    "    rows.read(0, x, block * width * 1024, width * 1024);\n"
    "    read_barrier();\n"
    "    rows.push_back();\n"
    "  }\n"
    "}\n";

static const char math_source[] =
    "param<uint32> width;\n"
    "void kernel(pipe<T> rows, pipe<T> tiles, pipe<T> out, uint32 count) {\n"
    "  for (uint32 block = 0; block < count; block++) {\n"
    "    rows.wait_front();\n"
    "    tiles.reserve_back();\n"
    "    tilize_block(rows, width, tiles);\n"
    "    tiles.push_back();\n"
    "    rows.pop_front();\n"
    "    tiles.wait_front();\n"
    "    out.reserve_back();\n"
    "    untilize_block(tiles, width, out);\n"
    "    out.push_back();\n"
    "    tiles.pop_front();\n"
    "  }\n"
    "}\n";

static const char writer_source[] =
    "param<uint32> width;\n"
    "void kernel(global<T> y, pipe<T> out, uint32 first, uint32 count) {\n"
    "  for (uint32 block = first; block < first + count; block++) {\n"
    "    out.wait_front();\n"
    "    out.write(0, y, block * width * 1024, width * 1024);\n"
    "    write_barrier();\n"
    "    out.pop_front();\n"
    "  }\n"
    "}\n";

static void check(tanto_status status) {
  if (status == TANTO_OK) return;
  fprintf(stderr, "%s\n", tanto_last_error()->message);
  exit(EXIT_FAILURE);
}

/* The program owns its parts, so these two drop their own references at once. */
static tanto_pipe *add_pipe(tanto_grid *grid, tanto_pipe_kind kind, uint32_t frames) {
  tanto_pipe *pipe;
  check(tanto_pipe_create(tanto_grid_program(grid), grid, kind, TANTO_BFLOAT16,
                          frames * WIDTH_TILES, WIDTH_TILES, &pipe));
  tanto_pipe_release(pipe);
  return pipe;
}

static tanto_kernel *add_kernel(tanto_grid *grid, tanto_kernel_kind kind, const char *name,
                                const char *source) {
  const tanto_kernel_options options = {.source = source,
                                        .compile_args = (const uint32_t[]){WIDTH_TILES},
                                        .compile_arg_count = 1,
                                        .defines = &(const tanto_define){"T", "bfloat16"},
                                        .define_count = 1};
  tanto_kernel *kernel;
  check(tanto_kernel_create(tanto_grid_program(grid), grid, kind, TANTO_FORMAT_TANTO, name,
                            &options, &kernel));
  tanto_kernel_release(kernel);
  return kernel;
}

static tanto_program *build(tanto_device *device, tanto_global *x, tanto_global *y) {
  uint32_t width, height;
  tanto_device_worker_grid_size(device, &width, &height);
  tanto_program *program;
  tanto_grid *grid;
  check(tanto_program_create(device, &program));
  check(tanto_grid_create(program, &(tanto_range){0, 0, width - 1, height - 1}, 1, &grid));
  tanto_arg rows = {.type = TANTO_ARG_PIPE, .pipe = add_pipe(grid, TANTO_INPUT, 2)};
  tanto_arg tiles = {.type = TANTO_ARG_PIPE, .pipe = add_pipe(grid, TANTO_INTERMED, 1)};
  tanto_arg out = {.type = TANTO_ARG_PIPE, .pipe = add_pipe(grid, TANTO_OUTPUT, 2)};
  tanto_arg from = {.type = TANTO_ARG_GLOBAL, .global = x};
  tanto_arg to = {.type = TANTO_ARG_GLOBAL, .global = y};
  tanto_kernel *reader = add_kernel(grid, TANTO_READER, "reader.cpp", reader_source);
  tanto_kernel *math = add_kernel(grid, TANTO_MATH, "math.cpp", math_source);
  tanto_kernel *writer = add_kernel(grid, TANTO_WRITER, "writer.cpp", writer_source);

  for (uint32_t core = 0, cores = width * height; core < cores; core++) {
    uint32_t cx = core % width, cy = core / width;
    tanto_arg first = {.type = TANTO_ARG_INTEGER, .integer = core * BLOCKS / cores};
    tanto_arg count = {.type = TANTO_ARG_INTEGER,
                       .integer = (core + 1) * BLOCKS / cores - first.integer};
    check(tanto_kernel_set_args_core(reader, cx, cy, (tanto_arg[]){from, rows, first, count}, 4));
    check(tanto_kernel_set_args_core(math, cx, cy, (tanto_arg[]){rows, tiles, out, count}, 4));
    check(tanto_kernel_set_args_core(writer, cx, cy, (tanto_arg[]){to, out, first, count}, 4));
  }
  tanto_grid_release(grid);
  return program;
}

int main(void) {
  static uint16_t input[SIZE], output[SIZE];
  for (uint32_t i = 0; i < SIZE; i++) input[i] = (uint16_t)(i * 2654435761U >> 16);

  tanto_device *device;
  tanto_queue *queue;
  tanto_global *x, *y;
  tanto_request *launch;
  check(tanto_device_create(tanto_platform_get_default(), 0, &device));
  check(tanto_queue_create(device, 0, &queue));
  check(tanto_global_create(device, TANTO_BFLOAT16, SIZE, 10, &x));
  check(tanto_global_create(device, TANTO_BFLOAT16, SIZE, 10, &y));
  tanto_program *program = build(device, x, y);

  check(tanto_queue_enqueue_write(queue, x, input, sizeof input, false, NULL));
  check(tanto_queue_enqueue_program(queue, program, false, &launch));
  check(tanto_queue_enqueue_read(queue, y, output, sizeof output, true, NULL));
  bool same = memcmp(input, output, sizeof input) == 0;
  printf("%dx%d bfloat16 on %u cores %s\n", BLOCKS * 32, WIDTH_TILES * 32,
         tanto_request_report(launch)->cores, same ? "is bit-exact" : "differs");

  tanto_request_release(launch);
  tanto_program_release(program);
  tanto_global_release(x);
  tanto_global_release(y);
  tanto_queue_release(queue);
  tanto_device_release(device);
  return same ? EXIT_SUCCESS : EXIT_FAILURE;
}
