/* Saving on a file system that cannot give an open file a name, such as FAT or NFS. */
#include <errno.h>
#include <sys/stat.h>

#include "spec/support/folder.h"
#include "spec/support/script.h"

static int refusals;

/* The library is linked into this program, so it calls this instead of the system's. */
int linkat(int fromfd, const char *from, int tofd, const char *to, int flags) {
  (void)fromfd, (void)from, (void)tofd, (void)to, (void)flags;
  refusals++;
  errno = EPERM;
  return -1;
}

int main(void) {
  const char *folder = enter_new_folder();
  lua_State *L = open_state(NULL);
  CHECK_OK(run_script(L, "function save(value, count)\n"
                         "  tanto.full({ count }, value, { dtype = 'uint8' }):save 'x.npy'\n"
                         "  local file <close> = assert(io.open 'x.npy')\n"
                         "  assert(file:read(128):find '^\\x93NUMPY')\n"
                         "  assert(file:read 'a' == string.char(value):rep(count))\n"
                         "end\n"
                         "save(1, 300000)"));
  CHECK(refusals > 0);
  CHECK(chmod("x.npy", 0600) == 0);
  CHECK_OK(run_script(L, "save(2, 5)"));
  struct stat about;
  CHECK(stat("x.npy", &about) == 0);
  CHECK_EQUAL(about.st_mode & 0777, 0600);
  lua_close(L);
  CHECK(unlink("x.npy") == 0 && rmdir(folder) == 0); /* so no draft is left */
}
