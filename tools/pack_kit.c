/* pack_kit FOLDER: precompiles the headers of Metal kernels (the kit) in FOLDER, and writes them to
   standard output as one file. */
#include <stdio.h>
#include <stdlib.h>

#include "src/compile/metal/kit.h"

int main(int argc, char **argv) {
  metal_tools tools;
  metal_path folder, kit;
  metal_bytes pack = {0};
  bool done = argc == 2 && metal_make_folders(argv[1]) && realpath(argv[1], folder.text) &&
              metal_find_tools(&tools) == TANTO_OK &&
              metal_kit_prepare(folder.text, &tools, &kit) == TANTO_OK &&
              metal_kit_pack(kit.text, &pack) == TANTO_OK &&
              fwrite(pack.at, pack.size, 1, stdout) == 1 && fflush(stdout) == 0;
  metal_free(&pack);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
