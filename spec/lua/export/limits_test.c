/* A sandbox exports only where its host lets it write. */
#include "spec/support/folder.h"
#include "spec/support/script.h"

static const char export_to[] =
    "function export_to(folder, path)\n"
    "  local y = tanto.zeros({ 1, 8 }, { dtype = 'uint32' }):to(tanto.default_device())\n"
    "  local source = not path and [[void kernel(global<uint32> y, local<uint32> row) {\n"
    "    row.set(0, 7); row.write(0, y, 0, 1); write_barrier(); }]] or nil\n"
    "  local writer = { path, source = source }\n"
    "  tanto.export({ args = { y = y }, locals = { row = 8 }, writer = writer }, folder)\n"
    "end";

static bool is_inside(void *folder, const char *path, tanto_file_access access) {
  (void)access;
  return strncmp(path, folder, strlen(folder)) == 0;
}

int main(void) {
  char *here = enter_new_folder(), allowed[PATH_MAX + 16];
  snprintf(allowed, sizeof allowed, "%s/allowed", here);

  lua_State *L = open_sandbox(&(tanto_limits){0}, 600);
  CHECK_OK(run_script(L, export_to));
  CHECK_FAILS(L, "export_to 'allowed'", TANTO_DENIED, "allowed");
  CHECK(access("allowed", F_OK) != 0);
  lua_close(L);

  L = open_sandbox(&(tanto_limits){.allow_file = is_inside, .data = allowed}, 600);
  CHECK_OK(run_script(L, export_to));
  CHECK_FAILS(L, "export_to 'other'", TANTO_DENIED, "other");
  CHECK_LIMIT("allow_file");
  CHECK_FAILS(L, "export_to('allowed', 'kernel.cpp')", TANTO_DENIED, "kernel.cpp");
  CHECK(access("other", F_OK) != 0 && access("allowed", F_OK) != 0);
  CHECK_OK(run_script(L, "export_to 'allowed/project' export_to 'allowed/project'"));
  CHECK(access("allowed/project/kernels/writer.cpp", F_OK) == 0);
  lua_close(L);

  remove_folder(here);
  return 0;
}
