local support = require "spec.support"
local tanto = require "tanto"
local timing = require "spec.support.timing"

local READER = [[
void fetch(global<T> x, pipe<T> tiles, uint32 i) {
  tiles.reserve_back();
  tiles.read(0, x, i * 1024, 1024);
  read_barrier();
  tiles.push_back();
}
void kernel(global<T> x, pipe<T> tiles, uint32 core_x, float scale, int32 shift) {
  for (uint32 i = 0; i < 8; i++) fetch(x, tiles, core_x + i);
}
]]

local WRITER = [[
void kernel(pipe<T> tiles, semaphore never, local<uint32> notes) {
  for (uint32 i = 0; i < 3; i++) { tiles.wait_front(); tiles.pop_front(); }
  for (uint32 i = 0; i < 4; i++) notes.set(i, 100 + i);
  never.wait(9);
}
]]

-- The reader pushes tiles x to x + 6, of which the writer pops three, so the pipe has wrapped.
local function deadlock(dtype)
  local tiles = tanto.rand({ 10, 32, 32 }, { dtype = dtype, seed = 3 })
  local x <close> = tiles:to(tanto.default_device(), { layout = "tile" })
  support.fails("deadlock", function()
    tanto.launch {
      grid = "0-1,0",
      defines = { T = dtype },
      pipes = { tiles = { "input", frames = 4 }, unused = { "output" } },
      semaphores = { never = 5 },
      locals = { notes = { size = 4, format = "uint32" } },
      args = { x = x, scale = 0.5, shift = -2 },
      reader = { "reader.cpp", source = READER },
      writer = { "writer.cpp", source = WRITER },
    }
  end)
  return tiles:to_bytes(), x:raw_bytes()
end

local function tiles_of(bytes, first, count)
  local size = #bytes // 10
  return bytes:sub(first * size + 1, (first + count) * size)
end

describe("tanto.inspect", function()
  for _, dtype in ipairs { "bfloat16", "uint8", "float32", "bfloat8_b" } do
    it("gives exactly the tiles of " .. dtype .. " that sit in a pipe", function()
      local rows, stored = deadlock(dtype)
      local view = tanto.inspect()
      for x = 0, 1 do
        local tiles = view:core(x, 0):pipe "tiles"
        assert.same({ 4, 32, 32 }, tiles:shape())
        assert.is_true(tiles_of(rows, x + 3, 4) == tiles:to_bytes())
      end
      if dtype ~= "bfloat8_b" then
        local as_stored = view:core(0, 0):pipe(0, { layout = "row_major" })
        assert.is_true(tiles_of(stored, 3, 4) == as_stored:to_bytes())
      end
      assert.same({ 0, 32, 32 }, view:core(0, 0):pipe(16):shape())
    end)
  end

  it("shows each kernel's place, stack and arguments, and the semaphores and L1", function()
    deadlock "bfloat16"
    local core = tanto.inspect(1, 0)
    local reader = core.kernels.reader
    assert.same({ "waiting", "reserve_back" }, { reader.state, reader.call })
    assert.same(
      { { file = "reader.cpp", line = 2 }, { file = "reader.cpp", line = 8 } },
      reader.stack
    )
    assert.same({ 1, 0.5, -2 }, { reader.args.core_x, reader.args.scale, reader.args[5] })
    assert.same({ type = "pipe", index = 0 }, reader.args.tiles)
    assert.equal("never.wait() needs 9, has 5", core.kernels.writer.waits_for)
    assert.equal(5, core:semaphore "never")
    assert.same({ 5 }, core:semaphore():totable())
    assert.same({ 100, 101, 102, 103 }, core:l1("notes"):totable())
    assert.same({ 101, 0 }, core:l1(core.locals.notes.address + 4, 2, "uint16"):totable())
    local text = tostring(tanto.inspect())
    for _, part in ipairs {
      "core (0,0), and 1 more",
      "writer  waiting at writer.cpp:4",
      "called from reader.cpp:8",
      "scale = 0.5, shift = -2",
      "pipe 0 'tiles' holds 4 of 4 tiles of bfloat16",
    } do
      assert.matches(part, text, 1, true)
    end
  end)

  it("gives DST as a failed assertion left it", function()
    local tile = tanto.arange(1024, { dtype = "float32" }):reshape { 32, 32 }
    local x <close> = tile:to(tanto.default_device(), { layout = "tile" })
    support.fails("assertion", function()
      tanto.launch {
        pipes = { input = { "input" } },
        args = { x = x },
        reader = function(k)
          k.input:reserve_back()
          k.input:read(0, k.x, 0, 1024)
          k.read_barrier()
          k.input:push_back()
        end,
        math = {
          "math.cpp",
          source = "void kernel(pipe<float> input) { input.wait_front(); math<float> acc;\n"
            .. "acc.copy(input, 0, 2); acc.square(2);\nassert(false); }",
        },
      }
    end)
    local view = tanto.inspect()
    local core = view:core(0, 0)
    assert.same(
      { "assertion", "returned", "failed", 3 },
      { view.code, view.kernels[1].state, view.kernels[2].state, view.kernels[2].line }
    )
    assert.equal((32 * 20 + 17) ^ 2, core:dst(2):get(21, 18))
    assert.equal(0, core:dst(0):get(21, 18))
    support.fails("bad_argument", function()
      core:dst(4)
    end, "from 0 to 3")
  end)

  it("follows the calls of Metal and Lua kernels", function()
    support.fails("deadlock", function()
      tanto.launch {
        format = "float32",
        pipes = { a = { "input" }, b = { "input" } },
        reader = function(k)
          local function take()
            k.a:wait_front()
          end
          take()
        end,
        writer = {
          "metal.cpp",
          format = "metal",
          args = { 7 },
          source = '#include "dataflow_api.h"\n[[gnu::noinline]] void take() {\ncb_wait_front(1, 1);\n'
            .. "cb_pop_front(1, 1); }\nvoid kernel_main() {\ntake();\ntake(); }",
        },
      }
    end)
    local kernels = tanto.inspect(0, 0).kernels
    assert.equal(2, kernels.reader.stack[2].line - kernels.reader.stack[1].line)
    assert.same(
      { { file = "metal.cpp", line = 3 }, { file = "metal.cpp", line = 6 } },
      kernels.writer.stack
    )
    assert.same({ 7 }, kernels.writer.args)
  end)

  it("shows where a stopped launch was", function()
    local rig = support.rig()
    local started = tanto.Local(rig.program, rig.grid, "uint32", 1)
    rig.kernel(
      "reader",
      "void kernel(local<uint32> n) {\nfor (uint32 i = 0;; i++) n.set(0, i); }",
      { started }
    )
    local reader
    repeat
      local request = rig.queue:enqueue_program(rig.program, false)
      support.run { "sleep", "0.05" }
      rig.queue:cancel()
      support.fails("cancelled", function()
        request:wait()
      end)
      local view = tanto.inspect()
      reader = view and view.code == "cancelled" and view.kernels[1]
    until reader and reader.line
    assert.same({ "running", "reader.cpp", 2 }, { reader.state, reader.file, reader.line })
  end)

  it("is a copy, and has nothing to show after a launch that succeeds", function()
    local rows = deadlock "bfloat16"
    local view = tanto.inspect()
    timing.stream { tiles = 16, grid = "0-1,0" }
    assert.is_true(tiles_of(rows, 3, 4) == view:core(0, 0):pipe("tiles"):to_bytes())
    assert.same(
      { nil, "there is nothing to inspect: the last launch did not fail" },
      { tanto.inspect() }
    )
  end)

  it("names what there is when asked for something else", function()
    deadlock "bfloat16"
    local core, idle = tanto.inspect(0, 0), tanto.inspect(7, 7)
    assert.equal("core (7,7) had no part in the launch", tostring(idle))
    local function refuses(text, action, ...)
      local arguments = { ... }
      support.fails("bad_argument", function()
        action(table.unpack(arguments))
      end, text)
    end
    refuses("it has 'tiles' (0), 'unused' (16)", core.pipe, core, "tile")
    refuses("it has none", idle.semaphore, idle, 0)
    refuses("no math kernel ran", core.dst, core, 0)
    refuses("the number of bytes", core.l1, core, 1499136 - 2, 1, "uint32")
    refuses("from 0 to 7", tanto.inspect, 8, 0)
  end)
end)
