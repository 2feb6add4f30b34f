/* TANTO_TRACE and TANTO_REPORT in a C host that shuts down. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spec/support/folder.h"
#include "tanto.h"

static void launch(int count) {
  tanto_device *device;
  tanto_queue *queue;
  tanto_program *program;
  tanto_grid *grid;
  tanto_kernel *kernel;
  const tanto_kernel_options options = {.source = "void kernel() { read_barrier(); }"};
  CHECK_OK(tanto_device_create(tanto_platform_get_default(), 0, &device));
  CHECK_OK(tanto_queue_create(device, 0, &queue));
  CHECK_OK(tanto_program_create(device, &program));
  CHECK_OK(tanto_grid_create(program, &(tanto_range){0}, 1, &grid));
  CHECK_OK(tanto_kernel_create(program, grid, TANTO_READER, TANTO_FORMAT_TANTO, "idle.cpp",
                               &options, &kernel));
  while (count-- > 0) CHECK_OK(tanto_queue_enqueue_program(queue, program, true, NULL));
  tanto_kernel_release(kernel);
  tanto_grid_release(grid);
  tanto_program_release(program);
  tanto_queue_release(queue);
  tanto_device_release(device);
}

static bool file_has(const char *path, const char *part) {
  static char text[1 << 20];
  FILE *file = fopen(path, "r");
  CHECK(file);
  text[fread(text, 1, sizeof text - 1, file)] = '\0';
  fclose(file);
  return strstr(text, part) != NULL;
}

static void test_files_cover_devices_that_have_gone(void) {
  setenv("TANTO_TRACE", "t.json", true);
  setenv("TANTO_REPORT", "p.html", true);
  launch(2);
  launch(1);
  CHECK(access("t.json", F_OK) != 0);
  CHECK_OK(tanto_shutdown());
  CHECK(file_has("t.json", "\"launch 3\"") && file_has("t.json", "\n]}\n"));
  CHECK(file_has("p.html", "\"total\":3") && file_has("p.html", "read_barrier();"));
  CHECK(unlink("t.json") == 0 && unlink("p.html") == 0);
}

static void test_a_bad_path_opens_no_device(void) {
  setenv("TANTO_REPORT", "absent/p.html", true);
  tanto_device *device;
  CHECK(tanto_device_create(tanto_platform_get_default(), 0, &device) == TANTO_IO);
  CHECK(strstr(tanto_last_error()->message, "cannot write absent/p.html"));
  CHECK(strstr(tanto_last_error()->message, "TANTO_REPORT"));
}

static void test_a_full_disk_fails_the_shutdown(void) {
  setenv("TANTO_TRACE", "", true);
  setenv("TANTO_REPORT", "/dev/full", true);
  launch(1);
  CHECK(tanto_shutdown() == TANTO_IO);
  CHECK(strstr(tanto_last_error()->message, "cannot write /dev/full"));
}

int main(void) {
  const char *folder = enter_new_folder();
  test_files_cover_devices_that_have_gone();
  test_a_bad_path_opens_no_device();
  test_a_full_disk_fails_the_shutdown();
  CHECK(rmdir(folder) == 0); /* so no draft is left */
}
