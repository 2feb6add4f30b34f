-- The disk cache, seen from processes whose clang is a script that counts its kernels.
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
  local folder, script

  local function shell(command)
    return support.run { "sh", "-c", command, "sh", folder.path }
  end

  local function command(path, ...)
    local cache = "TANTO_CACHE_DIR=" .. folder.path .. "/cache"
    return { "env", cache, "PATH=" .. path, support.program, script, folder.path, ... }
  end

  -- What the kernel printed, and how many kernels were compiled for that.
  local function run(...)
    folder:write("log", "")
    local output, status = support.run(command(folder.path .. "/bin:" .. os.getenv "PATH", ...))
    assert.equal(0, status, output)
    return { tonumber(output:match "(%d+)\n$"), tonumber((shell 'grep -c /dev/fd/0 "$1/log"')) }
  end

  lazy_setup(function()
    folder = support.folder()
    script = folder:write("script.lua", SCRIPT)
    local clang = shell("command -v clang"):match "[^\n]+"
    folder:write(
      "bin/clang",
      ('#!/bin/sh\necho "$@" >>"${0%%/bin/*}/log"\nexec %s "$@"\n'):format(clang)
    )
    shell 'chmod +x "$1/bin/clang"'
  end)
  lazy_teardown(function()
    local _ <close> = folder
  end)

  it("is filled safely by several processes at once", function()
    folder:write("include/value.h", "#define VALUE 1")
    local words = command(folder.path .. "/bin:" .. os.getenv "PATH")
    local output =
      support.run { "sh", "-c", '"$@" & "$@" & "$@" & wait', "sh", table.unpack(words) }
    assert.equal(("(0,0) reader: 2049\n"):rep(3), output)
    assert.equal("1\n", (shell 'ls "$1/cache/metal" | grep -vc ^kit-'))
  end)

  it("starts no compiler for a kernel that it has, and needs none", function()
    assert.same({ 2049, 0 }, run())
    assert.equal("", (shell 'cat "$1/log"'))
    assert.equal("(0,0) reader: 2049\n", (support.run(command "/nonexistent")))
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
    local words = command(folder.path .. "/bin:" .. os.getenv "PATH")
    words[5] = folder:write(
      "asks.lua",
      [[require("tanto").launch { reader = {
          arg[1] .. "/asks.cpp", format = "metal", defines = { FOUND = '__has_include("sought.h")' },
          source = "void kernel_main() {\n#if FOUND\nDPRINT << 1;\n#endif\n}" } }]]
    )
    assert.equal("", (support.run(words)))
    folder:write("sought.h", "")
    assert.equal("(0,0) reader: 1\n", (support.run(words)))
  end)

  it("mends damaged entries and headers", function()
    shell 'for f in "$1"/cache/metal/kernel-*; do printf x | dd of="$f" bs=1 seek=900 conv=notrunc; done'
    assert.same({ 2051, 1 }, run())
    shell [[cd "$1/cache/metal" && truncate -s 5 kernel-* kit-*/tanto/metal/noc.h kit-*/tanto/metal/*.pch]]
    assert.same({ 2051, 1 }, run())
  end)

  -- A precompiled header quotes the command that made it.
  it("gets its precompiled header from the library, unless the tools are others", function()
    local function is_made_here()
      return select(2, shell 'grep -qF "$1" "$1"/cache/metal/kit-*/tanto/metal/*.pch') == 0
    end
    assert.is_true(is_made_here())
    shell 'rm -r "$1/cache"'
    assert.equal("(0,0) reader: 2051\n", (support.run(command(os.getenv "PATH"))))
    assert.is_false(is_made_here())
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
    local words = command(os.getenv "PATH")
    words[2] = "TANTO_CACHE_DIR=" .. script
    local output, status = support.run(words)
    assert.equal(1, status)
    assert.matches("io: cannot write to TANTO_CACHE_DIR.*: Not a directory", output)
  end)

  it("is filled with a program's kernels at once, and the first one's error counts", function()
    folder:write(
      "meeting/clang",
      ([[#!/bin/sh
        PATH=/usr/bin:/bin
        case "$*" in */dev/fd/0) touch "$0.$$"
          timeout 20 sh -c 'until [ $(ls "$0".* | wc -l) = 3 ]; do sleep 0.01; done' "$0" || exit
        esac
        exec %s "$@"]]):format(shell("command -v clang"):match "[^\n]+")
    )
    shell 'chmod +x "$1/meeting/clang"'
    local words = command(folder.path .. "/meeting:" .. os.getenv "PATH")
    words[5] = folder:write(
      "three.lua",
      [[require("tanto").configure { threads = 2 }
        local rig = require("spec.support.metal").rig()
        rig.metal("reader", "void kernel_main() {}")
        rig.metal("math", "#include <random>\nvoid kernel_main() { slow; }")
        rig.metal("writer", "quick")
        rig.run()]]
    )
    local output = support.run(words)
    assert.matches("undeclared identifier 'slow'", output, 1, true)
    assert.not_matches("quick", output, 1, true)
  end)

  it("names the packages when the tools are missing", function()
    local output, status = support.run(command("/nonexistent", "uint16"))
    assert.equal(1, status)
    assert.matches("make setup-metal", output, 1, true)
    assert.matches("clang, lld, llvm, libc++-dev and libnewlib-dev", output, 1, true)
  end)
end)
