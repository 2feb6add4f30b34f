-- The disk cache, seen from processes whose clang is a script that counts its kernels.
-- The tests share one cache and run in order, since each new cache must precompile the headers.
local clang = require "spec.support.clang"
local support = require "spec.support"

local SCRIPT = [[
  local rig = require("spec.support.metal").rig()
  rig.buffer(0, arg[2] or "bfloat16", 1)
  rig.metal("reader", '#include "value.h"\nvoid kernel_main() { DPRINT << VALUE + get_tile_size(0); }', {
    path = arg[1] .. "/kernel.cpp",
    include_folders = { arg[1] .. "/include" },
  })
  rig.run()]]

describe("the Metal cache", function()
  local folder, script, logged_path

  local function shell(command)
    return support.run { "sh", "-c", command, "sh", folder.path }
  end

  -- `given` may have another `cache`, `path` or `script`, and the `format` of the kernel's pipe.
  local function command(given)
    return {
      "env",
      "TANTO_CACHE_DIR=" .. (given.cache or folder.path .. "/cache"),
      "PATH=" .. (given.path or logged_path),
      support.program,
      given.script or script,
      folder.path,
      given.format,
    }
  end

  -- What the kernel printed, and how many kernels were compiled for that.
  local function run(format)
    local output, count = clang.count(folder, command { format = format }, "/dev/fd/0")
    return { tonumber(output:match "(%d+)\n$"), count }
  end

  lazy_setup(function()
    folder = support.folder()
    script = folder:write("script.lua", SCRIPT)
    logged_path = clang.install(folder)
  end)
  lazy_teardown(function()
    local _ <close> = folder
  end)

  it("is filled safely by several processes at once", function()
    folder:write("include/value.h", "#define VALUE 1")
    local output =
      support.run { "sh", "-c", '"$@" & "$@" & "$@" & wait', "sh", table.unpack(command {}) }
    assert.equal(("(0,0) reader: 2049\n"):rep(3), output)
    assert.equal("1\n", (shell 'ls "$1/cache/metal" | grep -vc ^kit-'))
  end)

  it("starts no compiler for a kernel that it has, and needs none", function()
    assert.same({ 2049, 0 }, run())
    assert.equal("", (shell 'cat "$1/log"'))
    assert.equal("(0,0) reader: 2049\n", (support.run(command { path = "/nonexistent" })))
  end)

  it("lies in the temporary folder without a home, but only in one that is ours alone", function()
    local temporary <close> = support.folder()
    local function without_home(preparation)
      local text = [[ours="$2/tanto-$(id -u)" && %s &&
        env -u TANTO_CACHE_DIR -u XDG_CACHE_HOME -u HOME TMPDIR="$2" PATH=/nonexistent "$3" "$4" "$1"
        stat -c %%a "$ours"]]
      local paths = { folder.path, temporary.path, support.program, script }
      return (support.run { "sh", "-c", text:format(preparation), "sh", table.unpack(paths) })
    end
    assert.matches("make setup%-metal.*\n700\n$", without_home "true")
    local fill = 'cp "$1"/cache/metal/kernel-* "$ours/metal"'
    assert.equal("(0,0) reader: 2049\n700\n", without_home(fill))
    for _, change in ipairs {
      'chmod 770 "$ours"',
      'chmod 707 "$ours"',
      'chmod 700 "$ours" && mv "$ours" "$2/moved" && ln -s moved "$ours"',
    } do
      assert.matches("io: there is no folder to build Metal kernels in", without_home(change))
    end
  end)

  it("compiles again after a header is edited or shadowed, or a format changes", function()
    folder:write("include/value.h", "#define VALUE 2")
    assert.same({ 2050, 1 }, run())
    folder:write("value.h", "#define VALUE 3")
    assert.same({ 2051, 1 }, run())
    assert.same({ 4099, 1 }, run "float32")
    assert.same({ 2051, 0 }, run())
  end)

  it("keeps no kernel that uses __has_include, even through a define", function()
    local asks = folder:write(
      "asks.lua",
      [[require("tanto").launch { reader = {
          arg[1] .. "/asks.cpp", format = "metal", defines = { FOUND = '__has_include("sought.h")' },
          source = "void kernel_main() {\n#if FOUND\nDPRINT << 1;\n#endif\n}" } }]]
    )
    assert.equal("", support.output_of(command { script = asks }))
    folder:write("sought.h", "")
    assert.equal("(0,0) reader: 1\n", support.output_of(command { script = asks }))
  end)

  it("mends damaged entries and headers", function()
    shell 'for f in "$1"/cache/metal/kernel-*; do printf x | dd of="$f" bs=1 seek=900 conv=notrunc; done'
    assert.same({ 2051, 1 }, run())
    shell [[cd "$1/cache/metal" && truncate -s 5 kernel-* kit-*/tanto/metal/noc.h kit-*/tanto/metal/*.pch]]
    assert.same({ 2051, 1 }, run())
  end)

  -- A precompiled header quotes the command that made it.
  it("gets its precompiled header from the library, unless the tools are others", function()
    local function was_made_in(cache)
      local search = 'grep -qF "$1" "$1"/metal/kit-*/tanto/metal/*.pch'
      return ({ [0] = true, false })[select(2, support.run { "sh", "-c", search, "sh", cache })]
    end
    assert.is_true(was_made_in(folder.path .. "/cache"))
    local given = { cache = folder.path .. "/other", path = os.getenv "PATH" }
    assert.equal("(0,0) reader: 2051\n", support.output_of(command(given)))
    assert.is_false(was_made_in(given.cache))
  end)

  it("compiles again after a standard header is edited, even a precompiled one", function()
    folder:write("value.h", "#define VALUE 4")
    assert.same({ 2052, 1 }, run())
    -- A libc++ beside clang comes first. With -L the copy has no link back to the installed files.
    local installed = shell('cat "$1/log"'):match "%-isystem(%S+)"
    local copy = folder.path .. "/include/c++"
    finally(function()
      support.run { "rm", "-r", copy }
    end)
    support.run { "mkdir", copy }
    support.run { "cp", "-RL", installed, copy .. "/v1" }
    local original = support.run { "cat", installed .. "/climits" }
    folder:write("value.h", "#define VALUE EDITED")
    for edit = 5, 6 do
      folder:write("include/c++/v1/climits", ("%s#define EDITED %d\n"):format(original, edit))
      assert.same({ 2048 + edit, 1 }, run())
    end
    assert.same({ 2054, 0 }, run())
  end)

  it("says why it cannot be written", function()
    local output, status = support.run(command { cache = script })
    assert.equal(1, status)
    assert.matches("io: cannot write to TANTO_CACHE_DIR.*: Not a directory", output)
  end)

  it("is not put into the current folder by a relative XDG_CACHE_HOME", function()
    local current <close> = support.folder()
    local text = [[T=$(realpath "$1") && cd "$2" &&
      env -u TANTO_CACHE_DIR HOME="$PWD/home" XDG_CACHE_HOME=here "$T" -e "$3" &&
      ls && ls home/.cache/tanto]]
    local launch =
      [[tanto.launch { reader = { format = "metal", source = "void kernel_main() {}" } }]]
    local words = { "sh", "-c", text, "sh", support.program, current.path, launch }
    assert.equal("home\nmetal\n", support.output_of(words))
  end)

  it("is filled with a program's kernels at once, and the first one's error counts", function()
    -- Each compilation waits until all three have started, and so fails if they run in turn.
    local hook = folder:write(
      "hook",
      [[case "$*" in */dev/fd/0) PATH=/usr/bin:/bin; touch "$0.$$"
          timeout 20 sh -c 'until [ $(ls "$0".* | wc -l) = 3 ]; do sleep 0.01; done' "$0" || exit
        esac]]
    )
    finally(function()
      os.remove(hook)
    end)
    local three = folder:write(
      "three.lua",
      [[require("tanto").configure { threads = 2 }
        local rig = require("spec.support.metal").rig()
        rig.metal("reader", "void kernel_main() {}")
        rig.metal("math", "#include <random>\nvoid kernel_main() { slow; }")
        rig.metal("writer", "quick")
        rig.run()]]
    )
    local output = support.run(command { script = three })
    assert.matches("undeclared identifier 'slow'", output, 1, true)
    assert.not_matches("quick", output, 1, true)
  end)

  it("names the packages when the tools are missing", function()
    local output, status = support.run(command { path = "/nonexistent", format = "uint16" })
    assert.equal(1, status)
    assert.matches("make setup-metal", output, 1, true)
    assert.matches("clang, lld, llvm, libc++-dev and libnewlib-dev", output, 1, true)
  end)
end)
