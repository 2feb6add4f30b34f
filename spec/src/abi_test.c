/* A host that was built with a later header gets a refusal for a field that this library lacks. */
#include "spec/support/script.h"

#define CHECK_REFUSED(call)                                 \
  do {                                                      \
    CHECK_EQUAL(call, TANTO_BAD_ARGUMENT);                  \
    CHECK(strstr(tanto_last_error()->message, "reserved")); \
  } while (0)

/* These are the ABI of libtanto.so.1. A new field takes its room from `reserved`. */
_Static_assert(sizeof(tanto_kernel_options) == 224 && sizeof(tanto_global_options) == 96 &&
                   sizeof(tanto_pipe_options) == 80 && sizeof(tanto_shard) == 64 &&
                   sizeof(tanto_arg) == 40 && sizeof(tanto_limits) == 104 &&
                   sizeof(tanto_callbacks) == 96 && sizeof(tanto_warning) == 88 &&
                   sizeof(tanto_device_options) == 72 && sizeof(tanto_tensor_info) == 352,
               "a struct has changed its size");
/* These have no room: one is passed by value, and the other lies inside tanto_chip. */
_Static_assert(sizeof(tanto_place) == 16 && sizeof(tanto_memory_map) == 16 &&
                   offsetof(tanto_chip, semaphore_count) == 44,
               "a struct has changed its layout");

int main(void) {
  CHECK(strcmp(tanto_version(), TANTO_VERSION) == 0);
  tanto_device *device;
  tanto_program *program;
  tanto_grid *grid;
  tanto_kernel *kernel;
  CHECK_OK(tanto_device_create(tanto_platform_get_default(), 0, &device));
  CHECK_OK(tanto_program_create(device, &program));
  CHECK_OK(tanto_grid_create(program, &(tanto_range){0}, 1, &grid));

  CHECK_REFUSED(tanto_device_create_with(tanto_platform_get_default(), 1,
                                         &(tanto_device_options){.reserved = {1}},
                                         &(tanto_device *){0}));
  tanto_global_options global = {.page_bytes = 64, .reserved[6] = 1};
  CHECK_REFUSED(tanto_global_create_with(device, TANTO_UINT8, 64, &global, &(tanto_global *){0}));
  global = (tanto_global_options){64, .memory = TANTO_L1, .shard = &(tanto_shard){.reserved = {1}}};
  CHECK_REFUSED(tanto_global_create_with(device, TANTO_UINT8, 64, &global, &(tanto_global *){0}));
  CHECK_REFUSED(tanto_pipe_create_with(program, grid, TANTO_INPUT, TANTO_UINT8, 1, 1,
                                       &(tanto_pipe_options){.reserved = {1}}, &(tanto_pipe *){0}));
  tanto_kernel_options options = {.source = "void kernel(uint32 n) {}", .reserved = {1}};
  CHECK_REFUSED(tanto_kernel_create(program, grid, TANTO_READER, TANTO_FORMAT_TANTO, NULL, &options,
                                    &kernel));
  options.reserved[0] = 0;
  CHECK_OK(tanto_kernel_create(program, grid, TANTO_READER, TANTO_FORMAT_TANTO, NULL, &options,
                               &kernel));
  CHECK_REFUSED(tanto_kernel_set_args(kernel, grid, &(tanto_arg){.reserved = {1}}, 1));

  lua_State *L = open_state(NULL);
  CHECK_REFUSED(tanto_lua_set_limits(L, &(tanto_limits){.reserved = {1}}));
  CHECK_REFUSED(tanto_lua_set_callbacks(L, &(tanto_callbacks){.reserved = {1}}));
  CHECK_REFUSED(tanto_set_callbacks(&(tanto_callbacks){.reserved = {1}}));
  lua_close(L);
  tanto_kernel_release(kernel);
  tanto_grid_release(grid);
  tanto_program_release(program);
  tanto_device_release(device);
  return 0;
}
