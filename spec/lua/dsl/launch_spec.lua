local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

local function zeros(shape, dtype, placement)
  return tanto.zeros(shape, { dtype = dtype or "uint32" }):to(tanto.default_device(), placement)
end

-- A kernel that takes these uint32 parameters, and writes them to row `core_index` of y.
local function recorder(names, options)
  local sets = {}
  for name in names:gmatch "[%w_]+" do
    sets[#sets + 1] = ("row.set(%d, %s);"):format(#sets, name)
  end
  options = options or {}
  options.source = ([[void kernel(global<uint32> y, local<uint32> row, uint32 core_index, %s) {
    %s row.write(0, y, core_index * %d, %d); write_barrier(); }]]):format(
    names:gsub("[%w_]+", "uint32 %0"),
    table.concat(sets),
    #sets,
    #sets
  )
  return options
end

local function record(rows, columns, spec)
  spec.args = spec.args or {}
  spec.args.y, spec.locals = zeros { rows, columns }, { row = columns }
  tanto.launch(spec)
  return spec.args.y:totable()
end

local function launching(spec)
  return function()
    return tanto.launch(spec)
  end
end

local NOTHING = { source = "void kernel() {}" }

describe("tanto.launch", function()
  it("binds arguments, functions of the core and shares by name", function()
    local rows = record(3, 5, {
      split = tanto.split_blocks("2-3,1-2", 5),
      args = {
        size = 9,
        unused = 1,
        last = function(core)
          return core.first + core.count - 1
        end,
      },
      reader = recorder "count, size, last, core_x, core_y",
    })
    assert.same({ { 2, 9, 1, 2, 1 }, { 2, 9, 3, 3, 1 }, { 1, 9, 4, 2, 2 } }, rows)
  end)

  it("takes shares of the user's own, and gives other cores none", function()
    local rows = record(3, 2, {
      split = { { x = 2, y = 0, top = 7, count = 1 }, { x = 0, y = 0, top = 8, count = 2 } },
      grid = "3x1",
      writer = recorder "top, count",
    })
    assert.same({ { 7, 1 }, { 8, 2 }, { 0, 0 } }, rows)
  end)

  it("runs several kernels of one kind, each with arguments of its own", function()
    local split = tanto.split_blocks("4x1", 7)
    local function listed(core, named)
      return { named.y, "row", core.index, "size", core.count * 10 }
    end
    local rows = record(4, 2, {
      split = split,
      args = { size = 1, extra = 2 },
      reader = {
        recorder("size, extra", { grid = "0,0" }),
        recorder("size, extra", { grid = split.full - "0,0", args = { extra = 3 } }),
        recorder("size, extra", { grid = split.cliff, args = listed }),
      },
    })
    assert.same({ { 1, 2 }, { 1, 3 }, { 1, 3 }, { 1, 10 } }, rows)
  end)

  it("never runs with an earlier launch's arguments or structure", function()
    for i, case in ipairs { { 1, 1 }, { 2, 1 }, { 2, 2 }, { 1, 1 } } do
      local kernel = recorder("size", { defines = { SCALE = case[1] }, params = { add = case[2] } })
      kernel.source = "param<uint32> add;" .. kernel.source:gsub("0, size", "0, size * SCALE + add")
      local rows = record(1, 1, { args = { size = 10 * i }, reader = kernel })
      assert.same({ { 10 * i * case[1] + case[2] } }, rows)
    end
  end)

  it("tells apart programs whose defines differ only in type or in pairing", function()
    local kernel = recorder "size"
    kernel.source = kernel.source:gsub("0, size", "0, A / 2 * 10 + B")
    for _, case in ipairs { { 3, 5, 15 }, { 3.0, 5, 20 }, { 5, 3, 23 }, { "2+3", 3, 15 } } do
      kernel.defines = { A = case[1], B = case[2] }
      assert.same({ { case[3] } }, record(1, 1, { args = { size = 0 }, reader = kernel }))
    end
  end)

  it("gives, checks and shows each core's own numbers, whatever their width", function()
    local function launch_with(last)
      return launching {
        grid = "3x1",
        args = {
          wide = function(core)
            return (core.index + 1) << 32 | 7
          end,
          half = function(core)
            return core.index / 2
          end,
          small = function(core)
            return core.index == 2 and last or 1
          end,
        },
        reader = {
          source = [[void kernel(uint32 core_x, uint64 wide, float half, uint16 small) {
            assert(wide == (uint64(core_x + 1) << 32 | 7) && half * 2 == core_x && small == 1);
          }]],
        },
      }
    end
    launch_with(1)()
    fails("bad_argument", launch_with(1 << 16), "'small' is a uint16, which cannot hold 65536")
    fails("bad_argument", launch_with(zeros { 1 }), "'small' is a uint16, but got a global")
    fails("assertion", launch_with(9), "core (2,0)")
    local shown = ("core_x = 2, wide = %d, half = 1.0, small = 9"):format(3 << 32 | 7)
    assert.matches(shown, tostring(tanto.inspect(2, 0)), 1, true)
  end)

  it("gives a Metal kernel its lists, and tells nested compile arguments apart", function()
    local source = [[void kernel_main() {
      constexpr auto accessor_args = TensorAccessorArgs<2>();
      auto y = TensorAccessor(accessor_args, get_arg_val<uint32_t>(0), 8);
      auto *row = (uint32_t *)get_write_ptr(get_compile_time_arg_val(0));
      row[0] = get_arg_val<uint32_t>(2), row[1] = get_compile_time_arg_val(1);
      noc_async_write((uint32_t)row, y.get_noc_addr(get_arg_val<uint32_t>(1)), 8);
      noc_async_write_barrier();
    }]]
    for constant = 7, 8 do
      local y = zeros { 2, 2 }
      tanto.launch {
        split = tanto.split_blocks("2x1", 5),
        pipes = { staged = "output" },
        args = { y = y },
        writer = {
          source = source,
          format = "metal",
          params = { "staged", { constant }, y:accessor_args() },
          args = { "y", "core_index", "count" },
        },
      }
      assert.same({ { 3, constant }, { 2, constant } }, y:totable())
    end
  end)

  it("finds a file beside the script, and notices edits", function()
    local folder <close> = support.folder()
    local script = folder:write(
      "deep/script.lua",
      [[for _, text in ipairs { "void kernel() {}", "void kernel() { oops; }" } do
          io.open(arg[0]:gsub("script.lua", "k.cpp"), "w"):write(text):close()
          print((pcall(require("tanto").launch, { reader = "k.cpp" })))
        end]]
    )
    assert.equal("true\nfalse\n", (support.run { support.program, script }))
  end)

  it("lets go of tensors, also after a failure", function()
    local device = tanto.default_device()
    collectgarbage()
    local free = device:free_l1_bytes()
    for _, body in ipairs { "", "p.wait_front(); p.pop_front(); p.wait_front();" } do
      local x = zeros({ 32, 32 }, "uint32", {
        layout = "tile",
        shard = { strategy = "height", grid = "0,0", shape = { 32, 32 } },
      })
      local ok = pcall(tanto.launch, {
        pipes = { p = { "input", over = x } },
        args = { x = x },
        reader = { source = "void kernel(global<uint32> x, pipe<uint32> p) {" .. body .. "}" },
      })
      assert.equal(body == "", ok)
      assert(device:free_l1_bytes() < free)
      x:release()
      assert.equal(free, device:free_l1_bytes())
    end
  end)

  it("lays a pipe over a sharded tensor", function()
    local x = tanto.arange(2048, { dtype = "uint32" }):reshape { 64, 32 }
    local shard = { strategy = "height", grid = "2x1", shape = { 32, 32 } }
    local rows = record(2, 1, {
      grid = "2x1",
      pipes = { p = { "input", over = "x" } },
      args = { x = x:to(tanto.default_device(), { shard = shard }) },
      reader = function(k)
        k.p:reserve_back()
        k.p:push_back()
      end,
      writer = function(k)
        k.p:wait_front()
        k.row:set(0, k.p:get(5))
        k.p:pop_front()
        k.row:write(0, k.y, k.core_index, 1)
        k.write_barrier()
      end,
    })
    assert.same({ { 5 }, { 1029 } }, rows)
  end)

  it("adds fields to the report, and accepts a split without work", function()
    local spec =
      { split = tanto.split_work("8x8", 0), reader = NOTHING, report = { path = "pack" } }
    local report = tanto.launch(spec)
    assert.same({ 0, "pack" }, { report.cores, report.path })
  end)

  it("suggests the name that was meant", function()
    local function pipes(pipe)
      return { pipes = { rows = pipe }, format = "uint8", reader = NOTHING }
    end
    local wants = { source = "void kernel(uint32 height) {}" }
    for near, spec in pairs {
      reader = { raeder = NOTHING },
      semaphores = { semaphore = {}, reader = NOTHING },
      frame_size = pipes { "input", framesize = 2 },
      intermed = pipes { "intermediate" },
      bfloat16 = pipes { "input", format = "bfloat61" },
      params = { reader = { "k.cpp", parms = {} } },
      hieght = { reader = wants, args = { hieght = 1 } },
      height = { reader = { source = wants.source, args = { heigth = 1 } } },
    } do
      fails("bad_argument", launching(spec), ("did you mean '%s'?"):format(near))
    end
    assert.not_matches("did you mean", fails("bad_argument", launching { zebra = 1 }).message)
  end)

  it("names what is wrong", function()
    local takes_n = { source = "void kernel(uint32 n) {}" }
    local takes_x = { source = "void kernel(global<bfloat16> x) {}" }
    for complaint, spec in pairs {
      ["needs a reader"] = {},
      ["in both args and semaphores"] = {
        args = { s = 1 },
        semaphores = { s = 0 },
        reader = NOTHING,
      },
      ["'p' needs a format"] = { pipes = { p = "input" }, reader = NOTHING },
      ["tanto.float_bits, tanto.int_scale or"] = { args = { n = 2.0 }, reader = takes_n },
      ["the argument 'n' must be a number"] = { args = { n = "2" }, reader = takes_n },
      ["'n' is nil on some core"] = { args = { n = function() end }, reader = takes_n },
      ["'x' is on the host"] = { args = { x = tanto.zeros { 1 } }, reader = takes_x },
      ["is already"] = { reader = { NOTHING, NOTHING } },
    } do
      fails("bad_argument", launching(spec), complaint)
    end
    local huge = { pipes = { big = { "input", format = "uint8", size = 1e6 } }, reader = NOTHING }
    fails("l1_overflow", launching(huge), "the pipe 'big'")
  end)

  it("survives the closing of the device", function()
    local output = support.script [[
      local tanto = require "tanto"
      for _ = 1, 2 do
        print(tanto.launch { reader = { source = "void kernel() {}" } }.cores)
        tanto.default_device():close()
      end]]
    assert.equal("1\n1\n", output)
  end)

  it("binds a parameter whose name is very long", function()
    local name = ("n"):rep(300)
    local source = ("void kernel(uint32 %s) { assert(%s == 7); }"):format(name, name)
    assert.equal(1, tanto.launch({ args = { [name] = 7 }, reader = { source = source } }).cores)
  end)
end)

describe("tanto.build", function()
  it("gives pipes their format from the tensors and two frames whatever the split", function()
    local function pipes(blocks, args, result)
      return tanto.build({
        split = tanto.split_blocks("2x1", blocks),
        frame_size = 3,
        pipes = { a = "input", b = { "output", frames = 4 }, c = { "intermed", format = "uint8" } },
        args = args,
        result = result,
        reader = NOTHING,
      }).pipes
    end
    local x, y = zeros({ 1 }, "float32"), zeros({ 1 }, "uint16")
    local single, double = pipes(2, { x = x }), pipes(3, { x = x, y = y }, y)
    assert.same({ 6, 6, 12 }, { single.a:size(), double.a:size(), double.b:size() })
    assert.same({ "float32", "uint8" }, { single.b:data_format(), single.c:data_format() })
    assert.same({ "float32", "uint16" }, { double.a:data_format(), double.b:data_format() })
    fails("bad_argument", function()
      pipes(2, { x = x, y = y })
    end, "differ")
  end)

  it("runs many times, with other arguments for one run", function()
    local y = zeros { 1, 1 }
    local built =
      tanto.build { args = { y = y, size = 1 }, locals = { row = 1 }, reader = recorder "size" }
    built:run { size = 2 }
    assert.same({ { 2 } }, y:totable())
    built:run()
    assert.same({ { 1 } }, y:totable())
    fails("bad_argument", function()
      built:run { sise = 3 }
    end, "did you mean 'size'?")
    assert.matches("row = Local", tostring(built))
  end)
end)

describe("a launch refuses", function()
  it("work on cores without a kernel", function()
    local spec = { split = tanto.split_blocks("4x1", 8), grid = "2x1", reader = NOTHING }
    fails("bad_argument", launching(spec), "the cores 2-3,0, but they have no kernel")
    spec.writer = { source = NOTHING.source, grid = "2-3,0" }
    assert.equal(4, tanto.launch(spec).cores)
  end)

  it("a kernel's text in place of its path", function()
    fails("io", launching { reader = NOTHING.source }, "the option 'source'")
  end)

  it("an option on a kind of kernel that it cannot affect", function()
    for _, name in ipairs { "fp32_dst", "full_sync", "stateful" } do
      local spec = { writer = { source = NOTHING.source, [name] = true } }
      fails("bad_argument", launching(spec), "give " .. name .. " to the math kernel")
    end
    fails("bad_argument", launching { math = { source = NOTHING.source, noc = 1 } }, "has no NoC")
  end)

  it("a nil among listed arguments", function()
    for position, args in ipairs { { nil, 2 }, { 1, nil, 3 } } do
      local spec = { reader = { source = NOTHING.source, args = args } }
      fails("bad_argument", launching(spec), "argument " .. position .. " of the reader is nil")
    end
  end)

  it("a function for a kernel's args that returns no table", function()
    for found, value in pairs { ["nil"] = false, ["tanto.Tensor"] = zeros { 1 } } do
      local function args()
        return value or nil
      end
      local spec = { reader = { source = NOTHING.source, args = args } }
      fails("bad_argument", launching(spec), "args returns must be a table, not " .. found)
    end
  end)

  it("a kernel in another format than it is given as", function()
    for format, source in pairs {
      metal = '#include "dataflow_api.h"\nvoid kernel_main() {}',
      lua = "return function(k) end",
    } do
      fails("compile", launching { reader = { source = source } }, 'looks like "' .. format)
    end
    local spec = { reader = { source = NOTHING.source, format = "lua" } }
    fails("compile", launching(spec), 'given as "lua", but it looks like "tanto"')
    spec = { reader = { source = "void kernel() { slip; } // not void kernel_main" } }
    assert.not_matches("looks like", fails("compile", launching(spec)).message)
    fails("bad_argument", launching { reader = { print, format = "metal" } }, "has the format lua")
  end)

  it("a param or a define that is malformed, and names it", function()
    local function with(key, value)
      return launching { reader = { source = NOTHING.source, [key] = value } }
    end
    fails("bad_argument", with("params", { width = 4.5 }), "compile argument 'width'")
    fails("bad_argument", with("params", { 1, 4.5 }), "compile argument 1, counted from 0")
    fails("bad_argument", with("defines", { T = {} }), "the define 'T'")
    fails("compile", with("defines", { ["T=uint8"] = true }), "'T=uint8' is not a macro's name")
    assert.equal(1, with("defines", { ["F(a, b)"] = "a + b" })().cores)
  end)

  it("several kernels without tables of their own", function()
    fails("bad_argument", launching { reader = { "a.cpp", "b.cpp" } }, "needs a table")
  end)
end)

describe("a kernel's relative path", function()
  it("is tried beside the file that names it, even in a tail call", function()
    local folder <close> = support.folder()
    folder:write("beside.cpp", "void kernel() {\n assert(false); }")
    local head = "local tanto = require 'tanto' return "
    local launch = folder:write("launch.lua", head .. "tanto.launch { reader = 'beside.cpp' }")
    local build = folder:write("build.lua", head .. "tanto.build { reader = 'beside.cpp' }")
    assert.equal(folder.path .. "/beside.cpp", fails("assertion", loadfile(launch)).file)
    assert.matches("beside.cpp", tostring(dofile(build)), 1, true)
  end)

  it("is reported as it was given, when the script is in the current folder", function()
    local launch = load("require('tanto').launch { reader = 'absent.cpp' }", "@./script.lua")
    fails("io", launch, "tried:\n  absent.cpp\n")
  end)
end)

describe("a pipe over memory", function()
  local function sharded(tiles)
    local shard = { strategy = "height", grid = "1x1", shape = { 32 * tiles, 32 } }
    return tanto
      .rand({ 32 * tiles, 32 }, { seed = tiles })
      :to(tanto.default_device(), { layout = "tile", shard = shard })
  end

  local function walker(pipe)
    return tanto.build {
      pipes = { tiles = pipe },
      format = "bfloat16",
      reader = function(k)
        for _ = 1, k.n do
          k.tiles:reserve_back()
          k.tiles:push_back()
        end
      end,
      writer = function(k)
        for i = 0, k.n - 1 do
          k.tiles:wait_front()
          k.tiles:write(0, k.y, i * 1024, 1024)
          k.write_barrier()
          k.tiles:pop_front()
        end
      end,
    }
  end

  it("covers the shard that each run gives it", function()
    local built = walker { "input", over = "x" }
    for _, tiles in ipairs { 2, 5, 1, 3 } do
      local x <close> = sharded(tiles)
      local y = tanto.empty_like(x, { memory = "dram" })
      built:run { x = x, y = y, n = tiles }
      assert(y:equal(x))
    end
  end)

  it("covers a local, unless it is given a size", function()
    for size, pipe in pairs {
      [6] = { "input", over = "l" },
      [1] = { "input", over = "l", frames = 1 },
      [4] = { "input", over = "l", size = 4 },
      [96] = { "input", over = "l", page_bytes = 64, frame_size = 2 },
    } do
      local locals = { l = { size = 6 * 1024, format = "uint8" } }
      local built = tanto.build { locals = locals, pipes = { p = pipe }, reader = function() end }
      built:run()
      assert.equal(size, built.pipes.p:size())
    end
  end)
end)

describe("a kernel", function()
  it("in a .LUA file is a Lua kernel", function()
    local folder <close> = support.folder()
    assert.equal(1, tanto.launch({ reader = folder:write("K.LUA", "return function() end") }).cores)
  end)

  it("can ask how many elements a tensor stores, and name infinity and NaN", function()
    local device = tanto.default_device()
    local x, tiled =
      tanto.ones({ 3, 5 }):to(device), tanto.ones({ 33, 5 }):to(device, { layout = "tile" })
    local source = [[
      #include <cmath>
      void kernel(global<bfloat16> x, global<bfloat16> tiled, float big) {
        assert(x.size() == 15 && tiled.size() == 2048);
        assert(-INFINITY < -big && big * big == INFINITY && NAN != NAN);
        assert(std::bit_cast<uint32>(NAN) == 0x7FC00000);
      }]]
    tanto.launch {
      args = { x = x, tiled = tiled, big = 3e38, tile_index = 7 },
      reader = { source = source },
      writer = function(k)
        assert(k.x:size() == 15 and k.tiled:size() == 2048 and k.tile_index == 7)
      end,
    }
    local request = require("spec.support.language").request(source, { kind = "reader" })
    local metal = require "tanto.compiler.translate"(request, {}).text
    assert.matches("2  global<bfloat16> x: its size, in elements", metal, 1, true)
    local args = { 0, 0, 15, 0, 0, 2048, tanto.float_bits(3e38) }
    tanto.launch { reader = { source = metal, format = "metal", args = args } }
    args[3] = 16
    support.fails("assertion", function()
      tanto.launch { reader = { source = metal, format = "metal", args = args } }
    end)
  end)
end)
