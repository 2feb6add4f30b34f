/* What only a host that has no Lua state can meet. */
#include <string.h>

#include "spec/support/check.h"
#include "spec/support/folder.h"

static void test_an_index_needs_its_flag(tanto_program *program, tanto_grid *grid) {
  tanto_pipe *pipe;
  CHECK_EQUAL(tanto_pipe_create_with(program, grid, TANTO_INPUT, TANTO_UINT8, 1, 1,
                                     &(tanto_pipe_options){.index = 5}, &pipe),
              TANTO_BAD_ARGUMENT);
  CHECK(strstr(tanto_last_error()->message, "has_index"));
}

/* The compiler must find LPeg by itself, and must not take the file in the current folder. */
static void test_the_first_kernel(tanto_program *program, tanto_grid *grid) {
  const char *folder = enter_new_folder();
  FILE *file = fopen("lpeg.lua", "w");
  CHECK(file && fputs("error 'this ran'", file) >= 0 && fclose(file) == 0);
  tanto_kernel *kernel;
  CHECK_OK(tanto_kernel_create(program, grid, TANTO_READER, TANTO_FORMAT_TANTO, NULL,
                               &(tanto_kernel_options){.source = "void kernel() {}"}, &kernel));
  CHECK(strcmp(tanto_kernel_path(kernel), "<source>") == 0);
  tanto_kernel_release(kernel);
  remove_folder(folder);
}

int main(void) {
  tanto_device *device;
  tanto_program *program;
  tanto_grid *grid;
  CHECK_OK(tanto_device_create(tanto_platform_get_default(), 0, &device));
  CHECK_OK(tanto_program_create(device, &program));
  CHECK_OK(tanto_grid_create(program, &(tanto_range){0}, 1, &grid));
  test_an_index_needs_its_flag(program, grid);
  test_the_first_kernel(program, grid);
  tanto_grid_release(grid);
  tanto_program_release(program);
  tanto_device_release(device);
}
