rockspec_format = "3.0"
package = "tanto"
version = "scm-1"
-- Built in place, with `luarocks make`.
source = { url = "git+file://." }
description = {
  summary = "A simulated Tenstorrent chip that you can require",
  detailed = [[
    Runs reader, math and writer kernels, written in Tanto, Metal C++ or Lua, on a simulated
    device, and names the line of each mistake. The build needs pkg-config, SLEEF, xxHash,
    utf8proc, libzip, Jansson, DLPack and libedit.
  ]],
}
supported_platforms = { "linux" }
dependencies = { "lua ~> 5.4", "lpeg >= 1.0", "argparse >= 0.7", "dkjson >= 2.5" }
build = {
  type = "make",
  build_target = "all",
  install_target = "install-rock",
  variables = { BUILD = "build/rock", CFLAGS = "$(CFLAGS)", LUA = "$(LUA)", WITH_METALIUM = "0" },
  install_variables = { ROCKDIR = "$(PREFIX)" },
  copy_directories = { "docs", "examples" },
}
