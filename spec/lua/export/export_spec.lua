-- What an export writes and refuses. build_spec.lua builds and runs the projects.
local exports = require "spec.support.exports"
local support = require "spec.support"
local tanto = require "tanto"

local function tiles(seed)
  return tanto.rand({ 64, 32 }, { seed = seed }):to(tanto.default_device(), { layout = "tile" })
end

local function doubling(seed)
  local x = tiles(seed)
  return exports.doubling(x, tanto.empty_like(x))
end

local function listing(path)
  return (support.run { "sh", "-c", 'cd "$0" && find . -type f | sort | xargs cksum', path })
end

local function word()
  return tanto.zeros({ 1, 8 }, { dtype = "uint32" }):to(tanto.default_device())
end

-- A launch whose Metal writer has `head` at file scope, runs `body`, and then sets y[1][1] to 7.
local function metal(kernel, head, body)
  kernel.format, kernel[1] = "metal", "seven.cpp"
  kernel.args = kernel.args or { "y", "room" }
  kernel.source = (head or "")
    .. "\nvoid kernel_main() {\n"
    .. (body or "")
    .. [[
      uint32_t room = get_arg_val<uint32_t>(1);
      *reinterpret_cast<volatile uint32_t *>(room) = 7;
      InterleavedAddrGen<true> y = {get_arg_val<uint32_t>(0), 32};
      noc_async_write(room, get_noc_addr(0, y, 0), 4);
      noc_async_write_barrier();
    }]]
  return { args = { y = word() }, locals = { room = 8 }, writer = kernel }
end

describe("an export", function()
  it("configures a math kernel as its translation asks", function()
    local folder <close> = support.folder()
    local x = tanto
      .rand({ 32, 32 }, { dtype = "float32" })
      :to(tanto.default_device(), { layout = "tile" })
    tanto.export({
      split = tanto.split_blocks("1x1", 1),
      pipes = { a = { "input", from = x }, b = { "output", to = tanto.empty_like(x) } },
      math = {
        source = [[
        void kernel(pipe<float> a, pipe<float> b) {
          a.wait_front(); b.reserve_back();
          { math<float> m; m.copy(a, 0, 3); m.acos(3); m.pack(3, b); }
          b.push_back(); a.pop_front();
        }]],
      },
    }, folder.path)
    local host = support.run { "sh", "-c", 'cat "$0"/*.cpp', folder.path }
    assert.matches(".dst_full_sync_en = true", host, 1, true)
    assert.matches(".unpack_to_dest_mode = straight_to_dst({0})", host, 1, true)
  end)

  it("runs the launch, and writes a project that has nothing of this machine", function()
    local folder <close> = support.folder()
    local spec = doubling(1)
    local report = tanto.export(spec, folder.path .. "/new/project/")
    assert.equal(getmetatable(tanto.launch(doubling(1))), getmetatable(report))
    assert(spec.pipes.b.to:equal(tiles(1) * 2))
    local function read(name)
      return support.read(folder.path .. "/new/project/" .. name)
    end
    assert.equal(tiles(1):raw_bytes(), read "data/a.bin")
    assert.equal(
      (tiles(1) * 2):to(tanto.default_device(), { layout = "tile" }):raw_bytes(),
      read "data/b.expected.bin"
    )
    assert.equal("", (support.run { "grep", "-rlF", folder.path, folder.path }))
    assert.equal("", (support.run { "grep", "-rl", "#include.*tanto", folder.path }))
  end)

  it("is the same wherever its tensors lie", function()
    local folder <close> = support.folder()
    local first, second = exports.cases.multicast(), exports.cases.multicast()
    assert.not_equal(first.args.x:global():address(), second.args.x:global():address())
    tanto.export(first, folder.path .. "/a")
    tanto.export(second, folder.path .. "/b")
    assert.equal(listing(folder.path .. "/a"), listing(folder.path .. "/b"))
  end)

  it("finds a kernel beside the script, and keeps a Metal kernel's text", function()
    local folder <close> = support.folder()
    local source = metal({}).writer.source
    folder:write("k.cpp", source)
    local script = folder:write(
      "script.lua",
      [[
      local tanto = require "tanto"
      local y = tanto.zeros({ 1, 8 }, { dtype = "uint32" }):to(tanto.default_device())
      local writer = { "k.cpp", format = "metal", args = { "y", "room" } }
      return tanto.export({ args = { y = y }, locals = { room = 8 }, writer = writer }, ...)]]
    )
    loadfile(script)(folder.path)
    assert.equal(source, support.read(folder.path .. "/kernels/writer/writer.cpp"))
  end)

  it("blanks an output that already holds its result, and then restores it", function()
    local folder <close> = support.folder()
    local spec = metal {}
    spec.args.y:set(1, 2, 9)
    tanto.launch(spec)
    tanto.export(spec, folder.path)
    assert.equal(("\0"):rep(32), support.read(folder.path .. "/data/y.bin"))
    assert.equal("\7" .. ("\0"):rep(31), support.read(folder.path .. "/data/y.expected.bin"))
    assert.same({ 7, 9 }, { spec.args.y:get(1, 1), spec.args.y:get(1, 2) })
  end)

  it("takes its tolerance from the narrowest format", function()
    local folder <close> = support.folder()
    for case, tolerance in pairs {
      multicast = "0",
      ragged_tiles = "1.0 / 256",
      constant_tensor = "1.0 / 32",
      block_float = "1.0 / 16",
    } do
      tanto.export(exports.cases[case](), folder.path)
      local text = support.read(folder.path .. "/launch.cpp")
      assert.equal(tolerance, text:match "/%*tolerance=%*/(.-)%)")
    end
  end)

  it("works under the strict checks, with a Local that is partly unwritten", function()
    local folder <close> = support.folder()
    support.with_settings({ check = "strict" }, { check = "basic" }, function()
      tanto.export(exports.cases.arguments(), folder.path)
      assert.equal("strict", tanto.settings().check)
      -- The export's own reads and writes must not make the result count as written.
      local unwritten = exports.doubling(tanto.empty_like(tiles(1)), tiles(2))
      tanto.export(unwritten, folder.path)
      support.fails("uninitialized", function()
        unwritten.pipes.b.to:to_host()
      end)
    end)
    local row = {
      string.unpack("<i4i4i4I4I4I4I4I4", support.read(folder.path .. "/data/all.expected.bin"), 65),
    }
    assert.same({ -3, -6, -6, 2, 25, 11, 112, 72 }, { table.unpack(row, 1, 8) })
  end)
end)

describe("an export's folder", function()
  it("takes a later export, and keeps the user's other files", function()
    local folder <close> = support.folder()
    local notes = folder:write("data/notes.txt", "mine")
    for seed = 1, 3 do
      tanto.export(doubling(seed), folder.path)
      assert.equal(tiles(seed):raw_bytes(), support.read(folder.path .. "/data/a.bin"))
    end
    assert.equal("mine", support.read(notes))
  end)

  it("is left as it is if a file of the user's, or an edited one, is in the way", function()
    for _, name in ipairs { "CMakeLists.txt", "kernels/math.cpp", ".exported" } do
      for _, was_exported in ipairs { false, true } do
        local folder <close> = support.folder()
        if was_exported then
          tanto.export(doubling(1), folder.path)
        end
        local path = folder:write(name, "mine")
        local before = listing(folder.path)
        support.fails("io", function()
          tanto.export(doubling(2), folder.path)
        end, "would replace " .. path)
        assert.equal(before, listing(folder.path))
      end
    end
  end)

  it("cannot be a file, and a broken link in it is not followed", function()
    local folder <close> = support.folder()
    local file = folder:write("file", "mine")
    support.fails("io", function()
      tanto.export(doubling(1), file)
    end, "cannot make the folder " .. file)
    support.run { "ln", "-s", "elsewhere", folder.path .. "/launch.cpp" }
    support.fails("io", function()
      tanto.export(doubling(1), folder.path)
    end, "launch.cpp")
    assert.equal("file\nlaunch.cpp\n", (support.run { "ls", "-A", folder.path }))
  end)

  it("must be given", function()
    for _, given in ipairs { false, "", 3 } do
      support.fails("bad_argument", function()
        tanto.export(doubling(1), given or nil)
      end, "the folder")
    end
  end)
end)

describe("an export refuses", function()
  local function refuses(spec, ...)
    local folder <close> = support.folder()
    support.fails("bad_argument", function()
      tanto.export(spec, folder.path .. "/project")
    end, ...)
    assert.equal("", (support.run { "ls", "-A", folder.path }))
    assert.equal(0, spec.args and spec.args.y:get(1, 1) or 0)
  end

  it("a Lua kernel", function()
    refuses({ math = function() end }, "the math kernel, a function, is written in Lua")
    refuses({ reader = "slow.lua" }, "the reader kernel slow.lua is written in Lua")
  end)

  it("a Tanto kernel whose small tiles a card takes differently", function()
    local function spec_of(tile, call)
      local x = tanto.ones(tile):to(tanto.default_device(), { tile = tile })
      local source = "void kernel(pipe<bfloat16> a, pipe<bfloat16> b) { a.wait_front();"
        .. " b.reserve_back(); { math<bfloat16> m; m.%s(a, a, 0, 0, 0); m.pack(0, b); }"
        .. " b.push_back(); a.pop_front(); }"
      local pipes = { a = { from = x }, b = { to = tanto.empty_like(x) } }
      return { pipes = pipes, math = { source = source:format(call) } }
    end
    refuses(spec_of({ 32, 16 }, "add_bcast_cols"), "32x16 tiles of 'a'")
    refuses(spec_of({ 32, 16 }, "reduce_sum_rows"), "32x16 tiles of 'a'")
    refuses(spec_of({ 4, 32 }, "reduce_max_cols"), "4x32 tiles of 'a'")
    local folder <close> = support.folder()
    tanto.export(spec_of({ 4, 32 }, "reduce_max_rows"), folder.path .. "/project")
  end)

  it("a Metal kernel that needs the simulator", function()
    local source = "void kernel_main() {}"
    refuses(
      { math = { "m.cpp", source = source, format = "metal", stateful = true } },
      "m.cpp",
      "stateful"
    )
    refuses(
      { math = { "m.cpp", source = "void kernel() {}", ieee = true } },
      "m.cpp",
      "option ieee"
    )
    refuses(metal({}, '#include "tanto/dataflow.h"'), "seven.cpp includes tanto/dataflow.h")
    refuses(metal({}, "#define FILE <cstdint>\n#include FILE"), "seven.cpp has '#include FILE'")
  end)

  it("a question about a header that is copied", function()
    local folder <close> = support.folder()
    folder:write("a/v.h", "")
    local spec = metal({ include_folders = { folder.path } }, '#if __has_include("a/v.h")\n#endif')
    refuses(spec, "seven.cpp asks __has_include about a/v.h")
  end)

  it("common arguments that are not common", function()
    local spec = metal {
      args = function(core)
        return { "y", "room", common = { core.x } }
      end,
    }
    spec.grid = "2x1"
    refuses(spec, "seven.cpp has common arguments that differ")
  end)

  it("coordinates and addresses that a Metal kernel gets as numbers", function()
    refuses(metal({}, "", "get_noc_addr(1, 1, 0);"), "seven.cpp uses get_noc_addr", "tanto.cores")
    local spec = metal {}
    spec.writer.args = { spec.args.y:global():address(), "room" }
    refuses(spec, "seven.cpp gets the address of 'y' as a number")
  end)

  it("a global that lies differently from core to core", function()
    local y = word()
    local other = y:to(tanto.default_device(), { memory = "l1" })
    refuses({
      grid = "2x1",
      args = {
        y = y,
        each = function(core)
          return core.x == 0 and y or other
        end,
      },
      reader = { source = "void kernel(global<uint32> each) {}" },
    }, "different placements as 'each'")
  end)

  it("more words than a card has room for", function()
    local names, args = {}, { y = word() }
    for i = 1, 171 do
      names[i], args["g" .. i] = "global<uint32> g" .. i, args.y
    end
    local source = ("void kernel(%s) {}"):format(table.concat(names, ", "))
    refuses({ args = args, reader = { source = source } }, "needs 342 words")
  end)

  it("a launch with nothing to check", function()
    local source = "void kernel(global<uint32> y) {}"
    refuses({ args = { y = word() }, reader = { source = source } }, "nothing to check")
  end)
end)

describe("a define that a shell would change", function()
  it("goes into the kernel, whose lines keep their numbers", function()
    local folder <close> = support.folder()
    tanto.export(metal { defines = { LETTER = "'a'", PLAIN = "1" } }, folder.path)
    local kernel = support.run { "sh", "-c", 'cat "$0"/kernels/*/*.cpp', folder.path }
    assert.matches("^#define LETTER 'a'\n+#line 1\n\nvoid kernel_main", kernel)
  end)
end)
