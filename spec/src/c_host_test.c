/* The parts of the C API that no Lua script reaches. */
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

static void test_a_kernel_keeps_copies_of_its_options(tanto_program *program, tanto_grid *grid) {
  uint32_t args[] = {7, 9};
  char value[] = "3";
  tanto_kernel_options options = {args, 2, &(tanto_define){"N", value}, 1,
                                  .source = "param<uint32> a; param<uint32> b; void kernel() {}"};
  tanto_kernel *kernel;
  CHECK_OK(tanto_kernel_create(program, grid, TANTO_WRITER, TANTO_FORMAT_TANTO, NULL, &options,
                               &kernel));
  args[1] = 0, value[0] = '0';
  size_t count;
  CHECK(tanto_kernel_compile_args(kernel, &count)[1] == 9 && count == 2);
  const tanto_define *defines = tanto_kernel_defines(kernel, &count);
  CHECK(count == 1 && strcmp(defines->name, "N") == 0 && strcmp(defines->value, "3") == 0);
  tanto_kernel_release(kernel);
}

static void test_a_retained_handle_outlasts_a_release(tanto_program *program, tanto_grid *grid) {
  tanto_local *local;
  CHECK_OK(tanto_local_create_persistent(tanto_program_device(program), TANTO_UINT8, 64, &local));
  tanto_local_retain(local);
  tanto_local_release(local);
  CHECK_EQUAL(tanto_local_size(local), 64);
  tanto_local_release(local);

  tanto_semaphore *semaphore;
  CHECK_OK(tanto_semaphore_create(program, grid, 5, &semaphore));
  tanto_semaphore_retain(semaphore);
  tanto_semaphore_release(semaphore);
  CHECK_EQUAL(tanto_semaphore_init_value(semaphore), 5);
  tanto_semaphore_release(semaphore);
}

static void test_a_request_has_its_launch_report(tanto_program *program) {
  tanto_queue *queue;
  tanto_request *request;
  CHECK_OK(tanto_queue_create(tanto_program_device(program), 0, &queue));
  CHECK_OK(tanto_queue_enqueue_program(queue, program, true, &request));
  CHECK_EQUAL(tanto_request_report(request)->cores, 1);
  tanto_request_release(request);
  tanto_queue_release(queue);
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
  test_a_kernel_keeps_copies_of_its_options(program, grid);
  test_a_retained_handle_outlasts_a_release(program, grid);
  test_a_request_has_its_launch_report(program);
  tanto_grid_release(grid);
  tanto_program_release(program);
  tanto_device_release(device);
}
