local support = require "spec.support"

local MAIN_OP = [[
local tanto = require "tanto"
local x = tanto.rand({ 2, 96, 64 }, { seed = 1 })
print(tanto.ops.tilize_untilize(x):equal(x))
]]

local EMBED = [[printf '%s\n' 'io, ops.exp(tanto.zeros { 1 }):get(1)' 'y = x +' 'x' \
  '_ = tanto.launch { reader = function() print(("hi"):upper()) end }' | ./a.out]]
local EMBED_OUTPUT = "nil\t1.0\n(0,0) reader: HI\ny has 4096 elements, and their sum is %d\n"
EMBED_OUTPUT = EMBED_OUTPUT:format(4095 * 4096)

local CMAKE_PROJECT = [[
cmake_minimum_required(VERSION 3.16)
project(host C)
find_package(tanto 0.2 REQUIRED)
add_executable(a.out embed.c)
target_link_libraries(a.out tanto::tanto)
add_executable(plain tilize_untilize.c)
target_link_libraries(plain tanto::runtime)
]]

local CPP_HOST = [[
#include "host/core/api.hpp"
namespace core = ronin::tanto::host;
int main() {
  core::Device device(core::Platform::get_default(), 0);
  core::Program program(device);
  core::Grid grid(program, 1, 2);
  core::Kernel(program, grid, core::KernelKind::READER, core::KernelFormat::TANTO, "hi.cpp", {}, {})
      .set_args(grid, {7U});
  core::Queue(device, 0).enqueue_program(program, false);
}
]]

local CPP_PROJECT = [[
cmake_minimum_required(VERSION 3.16)
project(host CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(tanto REQUIRED)
add_executable(a.out host.cpp other.cpp)
target_link_libraries(a.out tanto::tanto)
]]

-- Runs a shell command in a folder, with nothing of the checkout or of `make` in its environment.
local function run_in(folder, command, ...)
  local words = { "env", "-i", "PATH=" .. os.getenv "PATH", "HOME=" .. folder.path }
  local script = 'cd "$HOME" && ' .. command
  table.move({ "sh", "-c", script, "sh", ... }, 1, 4 + select("#", ...), #words + 1, words)
  local output, status = support.run(words)
  assert(status == 0, command .. "\n" .. output)
  return output
end

local function make(...)
  support.output_of { "make", "-s", "BUILD=" .. support.build, ... }
end

local checkout = support.run({ "pwd", "-P" }):match "[^\n]+"

describe("the installed package", function()
  if support.sanitized then
    pending "is tested in the plain build: stock programs cannot load a sanitized library"
    return
  end

  local root, work, prefix
  local function run(command, ...)
    local exports = ('export PKG_CONFIG_PATH=%s/lib/pkgconfig PATH=%s/bin:"$PATH" '):format(
      prefix,
      prefix
    ) .. ("LUA_CPATH='%s/lib/lua/5.4/?.so;;'; "):format(prefix)
    return run_in(work, exports .. command, ...)
  end

  lazy_setup(function()
    root, work = support.folder(), support.folder()
    prefix = root.path .. "/prefix"
    make("install", "PREFIX=" .. prefix)
    work:write("main.lua", MAIN_OP)
    run('cp -r "$1"/examples/. .', checkout)
  end)
  lazy_teardown(function()
    support.run { "rm", "-rf", root.path, work.path }
  end)

  it("runs the main op from tanto-lua and from stock lua5.4", function()
    assert.equal("true\n", run(prefix .. "/bin/tanto-lua main.lua"))
    assert.equal("true\n", run "lua5.4 main.lua")
  end)

  it("looks for nothing in the build tree", function()
    local needs = run(
      'readelf -d "$1"/bin/* "$1"/lib/*.so "$1"/lib/lua/5.4/*; cat "$1"/lib/pkgconfig/*',
      prefix
    )
    assert.matches("soname: [libtanto.so.1]", needs, 1, true)
    assert.not_matches(support.build, needs, 1, true)
    assert.not_matches(checkout, needs, 1, true)
  end)

  it("builds both C examples with pkg-config alone", function()
    local build = 'cc -Wall -Wextra -Werror "$1.c" $(pkg-config --cflags --libs tanto) && ./a.out'
    assert.equal("4064x256 bfloat16 on 64 cores is bit-exact\n", run(build, "tilize_untilize"))
    assert.equal(
      EMBED_OUTPUT,
      run("cc -Wall -Wextra -Werror embed.c $(pkg-config --cflags --libs tanto) && " .. EMBED)
    )
  end)

  it("leaves nothing for valgrind after a shutdown", function()
    run "cc embed.c $(pkg-config --cflags --libs tanto)"
    local valgrind = "valgrind -q --leak-check=full --show-leak-kinds=all ./a.out"
    assert.equal(EMBED_OUTPUT, run((EMBED:gsub("%./a%.out", valgrind))))
  end)

  it("serves a host that has its own Lua, or its own LPeg", function()
    local tanto = "$(pkg-config --cflags tanto) -L$1/lib -Wl,-rpath,$1/lib -ltanto"
    local lua = "-Wl,-E -Wl,--whole-archive -l:liblua5.4.a -Wl,--no-whole-archive -lm"
    local lpeg = "-Wl,-u,luaopen_lpeg -l:liblua5.4-lpeg.a"
    local static = tanto:gsub("%-ltanto", "-l:libtanto.a")
    for _, flags in ipairs {
      { tanto, lua },
      { tanto, lpeg, lua },
      { tanto, lpeg, "-llua5.4" },
      { static, lpeg, lua, "-lsleef -lxxhash -lutf8proc -ljansson" },
    } do
      local hidden = flags[2] == lpeg and "export LUA_CPATH='/nowhere/?.so'; " or ""
      local build = "cc embed.c " .. table.concat(flags, " ")
      assert.equal(EMBED_OUTPUT, run(hidden .. build .. " && " .. EMBED, prefix))
    end
  end)

  it("is found by CMake, even after the prefix has moved", function()
    work:write("CMakeLists.txt", CMAKE_PROJECT)
    run('cp -r "$1" moved', prefix)
    run "cmake -S . -B built -DCMAKE_PREFIX_PATH=$HOME/moved && cmake --build built"
    assert.matches(work.path .. "/moved/lib", run "readelf -d built/a.out", 1, true)
    assert.equal(EMBED_OUTPUT, run("cd built && " .. EMBED))
    assert.matches("bit%-exact", run "built/plain")
  end)

  it("links statically", function()
    local libraries = "$(pkg-config --static --cflags --libs tanto | sed s/-ltanto/-l:libtanto.a/)"
    assert.matches("bit%-exact", run("cc tilize_untilize.c " .. libraries .. " && ./a.out"))
    assert.not_matches("libtanto", run "readelf -d a.out")
  end)

  it("works inside a plug-in, whose host has no Lua", function()
    work:write(
      "host.c",
      [[
#include <dlfcn.h>
int main(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW | RTLD_LOCAL);
  return plugin ? ((int (*)(void))dlsym(plugin, "main"))() : 1;
}
]]
    )
    run "cc -shared -fPIC tilize_untilize.c $(pkg-config --cflags --libs tanto) -o plugin.so"
    assert.matches("bit%-exact", run "cc host.c && ./a.out")
  end)

  it("has headers for C++ and for strict C", function()
    work:write(
      "user.c",
      [[
#include <tanto_lua.h>
int main(void) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  luaL_loadstring(L, "assert(tostring(...) == 'Platform(default)')");
  tanto_lua_push_platform(L, tanto_platform_get_default());
  return tanto_lua_pcall(L, 1, 0);
}
]]
    )
    for _, compiler in ipairs { "c++ -std=c++11 -x c++", "cc -std=c11" } do
      run(
        compiler .. " -pedantic -Wall -Werror user.c $(pkg-config --cflags --libs tanto) && ./a.out"
      )
    end
  end)

  it("builds a Tanto C++ host with pkg-config or CMake, under either header's name", function()
    work:write("cpp/host.cpp", CPP_HOST)
    work:write("cpp/other.cpp", "#include <tanto.hpp>\n")
    work:write("cpp/hi.cpp", 'void kernel(uint32 n) { print("hi", n); }')
    work:write("cpp/CMakeLists.txt", CPP_PROJECT)
    local flags = "-std=c++17 -pedantic -Wall -Wextra -Wshadow -Wconversion -Werror"
    run("cd cpp && c++ $1 host.cpp other.cpp $(pkg-config --cflags --libs tanto)", flags)
    run('cd cpp && cmake -B built -DCMAKE_PREFIX_PATH="$1" && cmake --build built', prefix)
    assert.equal(("(1,2) reader: hi 7\n"):rep(2), run "cd cpp && ./a.out && built/a.out")
    run('test ! -e "$1"/include/host', prefix)
  end)

  it("builds a Metalium host, which the variables then check and profile", function()
    local passed = "102400 of 102400 results are within 1% of std::exp\n"
    run "c++ -Wall -Wextra -Werror metalium/exp.cpp $(pkg-config --cflags --libs tanto-metalium)"
    assert.equal(
      passed,
      run "TANTO_CHECK=strict TANTO_REPORT=exp.html TANTO_TRACE=exp.json ./a.out"
    )
    assert.matches("metal/exp.cpp", run "cat exp.html")
    for _, file in ipairs { "exp.html", "exp.json" } do
      assert.matches('"name":"RISCV_0"', run("cat " .. file))
      assert.not_matches('"name":"writer"', run("cat " .. file))
    end

    run "mkdir -p wrong/metal && sed /read_barrier/d metal/reader.cpp >wrong/metal/reader.cpp"
    local report = run "cd wrong && ! TT_METAL_KERNEL_PATH=.. ../a.out"
    assert.matches("^missing_barrier: .*wrong/metal/reader.cpp:%d+", report)

    local folder = "$(pkg-config --variable=prefix tanto-metalium)"
    run('! cmake -S metalium -B shadowed -DCMAKE_PREFIX_PATH="$1"', prefix)
    run(("cmake -S metalium -B exp -DCMAKE_PREFIX_PATH=%s && cmake --build exp"):format(folder))
    assert.equal(passed, run "exp/exp")
  end)

  it("needs no C++ library for a C host", function()
    run "cc tilize_untilize.c $(pkg-config --cflags --libs tanto)"
    local libraries = run "ldd a.out"
    assert.matches("libtanto.so", libraries)
    assert.not_matches("c%+%+", libraries)
  end)

  it("exports what its headers declare, and nothing else", function()
    local declared = {}
    local headers = run "echo '#include <tanto_lua.h>' | cc -E -P $(pkg-config --cflags tanto) -"
    for name in headers:gmatch '"default"%)%)%)[^(]-([%w_]+)%(' do
      assert(name:find "^tanto_" or name:find "^luaopen_", name)
      declared[name] = true
    end
    for _, command in ipairs { "nm -D lib/libtanto.so", "nm -g lib/libtanto.a" } do
      local exported = {}
      for name in run('cd "$1" && ' .. command .. " --defined-only", prefix):gmatch " %a (%S+)" do
        exported[name] = true
      end
      assert.same(declared, exported)
    end
    local module = run('nm -D --defined-only "$1"/lib/lua/5.4/tanto.so', prefix)
    assert.equal("", (module:gsub("%x+ %a tanto_%S+\n", "")))
  end)

  it("has the man page and the annotations", function()
    run(
      'cd "$1"/share && test -s man/man1/tanto-lua.1 && test -s tanto/types/meta/core.lua',
      prefix
    )
  end)

  it("passes the tutorial's spec with stock busted", function()
    assert.matches(
      "[1-9]%d* success%a* / 0 failures / 0 errors",
      run "cd axpy && busted --lua=lua5.4 axpy_spec.lua"
    )
    -- busted loads the module afresh for each file.
    run "cd axpy && cp axpy_spec.lua again_spec.lua && busted --lua=lua5.4 ."
  end)

  it("is staged under DESTDIR, and uninstalled whole", function()
    local stage <close> = support.folder()
    local where = { "DESTDIR=" .. stage.path .. "/a stage", "PREFIX=/opt/tanto" }
    make("install", table.unpack(where))
    assert.matches(
      "libdir=/opt/tanto/lib\n",
      run_in(stage, "cat */opt/tanto/lib/pkgconfig/tanto.pc")
    )
    local lua = [[LUA_CPATH="$HOME/a stage/opt/tanto/lib/lua/5.4/?.so;;" lua5.4 "$1"]]
    assert.equal("true\n", run_in(stage, lua, work.path .. "/main.lua"))
    make("uninstall", table.unpack(where))
    assert.equal("", run_in(stage, "find . ! -type d"))
  end)

  it("takes a prefix that starts with ~, or is relative to the checkout", function()
    local home <close> = support.folder()
    make("install", "HOME=" .. home.path, "PREFIX=~/a prefix", "WITH_METALIUM=0")
    local libdir = run_in(home, "grep ^libdir= 'a prefix/lib/pkgconfig/tanto.pc'")
    assert.equal(("libdir=%s/a\\ prefix/lib\n"):format(home.path), libdir)

    make("install", "DESTDIR=" .. home.path, "PREFIX=here", "WITH_METALIUM=0")
    libdir = run_in(home, 'grep ^libdir= ".$1/here/lib/pkgconfig/tanto.pc"', checkout)
    assert.equal(("libdir=%s/here/lib\n"):format(checkout:gsub(" ", "\\ ")), libdir)
  end)

  it("is packed as a rock, which serves Lua and C once its sources are gone", function()
    local folder <close> = support.folder()
    make "rock"
    run_in(
      folder,
      'cp "$1"/tanto-*.src.rock . && cp "$2"/examples/embed.c .',
      support.build,
      checkout
    )
    local luarocks = "luarocks --lua-version 5.4 --tree ~/rocks "
    run_in(
      folder,
      "MAKEFLAGS=-j2 " .. luarocks .. "install --deps-mode=none ./*.src.rock CFLAGS=-O0"
    )
    folder:write("main.lua", MAIN_OP)
    local use = 'eval "$(' .. luarocks .. 'path)" && lua5.4 main.lua && tanto-lua main.lua'
    assert.equal("true\ntrue\n", run_in(folder, use))
    local build = "export PKG_CONFIG_PATH=$(%sshow --rock-dir tanto)/prefix/lib/pkgconfig; "
      .. "cc embed.c $(pkg-config --cflags --libs tanto) && "
    assert.equal(EMBED_OUTPUT, run_in(folder, build:format(luarocks) .. EMBED))
  end)
end)
