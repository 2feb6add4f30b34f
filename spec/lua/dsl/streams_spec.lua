-- Pipes with `from`, `to` and `constant`. Expected values come from the host's own arithmetic.
local support = require "spec.support"
local tanto = require "tanto"

local device, TILED = tanto.default_device(), { layout = "tile" }

local function tiled(dims, dtype)
  return tanto.rand(dims, { dtype = dtype, seed = 1 }):to(device, TILED)
end

local function strictly()
  local before = tanto.settings()
  tanto.configure { check = "strict" }
  return setmetatable({}, {
    __close = function()
      tanto.configure(before)
    end,
  })
end

local function times(x, factor)
  return x:map(function(value)
    return factor * value
  end)
end

local DOUBLERS = {
  lua = function(k)
    k.two:wait_front()
    for _ = 1, k.count do
      local a <close> = k.a:front()
      local b <close> = k.b:back()
      local m <close> = k.math()
      m:mul(a, k.two, 0, 0, 0)
      m:pack(0, b)
    end
  end,
  tanto = {
    source = [[
      void kernel(pipe<bfloat16> a, pipe<bfloat16> two, pipe<bfloat16> b, uint32 count) {
        two.wait_front();
        for (uint32 i = 0; i < count; i++) {
          a.wait_front(); b.reserve_back();
          { math<bfloat16> m; m.mul(a, two, 0, 0, 0); m.pack(0, b); }
          b.push_back(); a.pop_front();
        }
      }]],
  },
  metal = {
    format = "metal",
    args = { "count" },
    source = [[
      #include "compute_kernel_api/eltwise_binary.h"
      void kernel_main() {
        binary_op_init_common(0, 1, 16); mul_tiles_init(0, 1); cb_wait_front(1, 1);
        for (uint32_t i = 0; i < get_arg_val<uint32_t>(0); i++) {
          cb_wait_front(0, 1); cb_reserve_back(16, 1);
          tile_regs_acquire(); mul_tiles(0, 1, 0, 0, 0); tile_regs_commit();
          tile_regs_wait(); pack_tile(0, 16); tile_regs_release();
          cb_push_back(16, 1); cb_pop_front(0, 1);
        }
      }]],
  },
}

local function doubling(x, y, split, math)
  return {
    split = split,
    pipes = { a = { "input", from = x }, two = { "input", constant = 2 }, b = { "output", to = y } },
    math = math or DOUBLERS.lua,
  }
end

describe("a launch supplies the reader and writer", function()
  for format, math in pairs(DOUBLERS) do
    it("of a math kernel in the format " .. format, function()
      local _ <close>, x = strictly(), tiled { 127 * 32, 32 }
      local y = tanto.empty_like(x)
      local report = tanto.launch(doubling(x, y, tanto.split_blocks("8x8", 127), math))
      assert(y:equal(times(x, 2)))
      assert.same({ 64, nil }, { report.cores, (report.warnings or {})[1] })
    end)
  end

  it("of rows that end within a frame, whose rest is zeros", function()
    local _ <close>, x = strictly(), tanto.ones({ 70, 99 }):to(device)
    local y, tiles = tanto.empty_like(x), tiled { 32, 7 * 32 }
    tanto.launch(doubling(x, y))
    tanto.launch(doubling(x, tiles))
    assert(y:equal(times(x, 2)))
    assert.equal(2 * 70 * 99, tiles:typecast("float32"):sum():get())
  end)

  it(
    "for several inputs and outputs of several formats, whatever their pipes are called",
    function()
      local x, w = tiled({ 70, 100 }, "float32"), tiled({ 70, 100 }, "bfloat8_b")
      local copy, rounded = tanto.empty_like(x), tanto.empty_like(x, { dtype = "bfloat16" })
      tanto.launch {
        pipes = {
          double = { from = x },
          ["a weight"] = { from = w },
          row_ = { to = copy },
          uint32 = { to = rounded },
        },
        math = function(k)
          for _ = 1, k.count do
            for from, to in pairs { [k.double] = k.row_, [k["a weight"]] = k.uint32 } do
              local a <close> = from:front()
              local b <close> = to:back()
              local m <close> = k.math()
              m:copy(a, 0, 0)
              m:pack(0, b)
            end
          end
        end,
      }
      assert(copy:equal(x))
      assert(rounded:equal(w:to_host { dtype = "bfloat16" }))
    end
  )

  it("and uses tiled shards in place", function()
    local _ <close> = strictly()
    for _, layout in ipairs { "tile", "row_major" } do
      for _, strategy in ipairs { "height", "width", "block" } do
        local shard = { strategy = strategy, grid = "2x2" }
        local x = tanto.rand({ 256, 256 }):to(device, { layout = layout, shard = shard })
        local y = tanto.empty_like(x)
        local moved = tanto.launch(doubling(x, y, tanto.split_shards(x))).noc_bytes
        assert.equal(layout == "tile" and 0 or 2 * 2 * 256 * 256, moved)
        assert(y:equal(times(x, 2)))
        tanto.launch(doubling(y, y, tanto.split_shards(y)))
        assert(y:equal(times(x, 4)))
      end
    end
  end)

  it(
    "for frames of one row, whatever the tensors' own pages are, and for no frames at all",
    function()
      for _, dtype in ipairs { "uint8", "float32" } do
        local x = tanto.rand({ 64, 10 }, { dtype = dtype }):to(device)
        local y = tanto.empty_like(x, { shape = { 128, 5 }, memory = "l1" })
        tanto.launch { pipes = { p = { from = x, to = y, page_bytes = 128 } } }
        assert.equal(x:to_bytes(), y:to_bytes())
      end
      local none = tiled { 0, 32 }
      assert.equal(0, tanto.launch(doubling(none, none)).cores)
    end
  )

  it("whose frames of rows are the same blocks wherever the tensors lie", function()
    local host, shard = tanto.rand { 64, 64 }, { strategy = "height", grid = "2x1" }
    local expected = host:map(function(_, i, j) -- each tile transposed
      return host:get((i - 1) // 32 * 32 + (j - 1) % 32 + 1, (j - 1) // 32 * 32 + (i - 1) % 32 + 1)
    end)
    local x = host:to(device, { shard = shard })
    for width = 1, 2 do
      for _, y in ipairs { tanto.empty_like(x), host:to(device) } do
        local report = tanto.launch {
          split = tanto.split_shards(x),
          frame_size = width,
          pipes = { a = { from = x }, t = "intermed", u = "intermed", b = { to = y } },
          math = function(k)
            for _ = 1, k.count // width do
              k.compute.ez_tilize(k.a, k.t, width, 1)
              do
                local tiles <close> = k.t:front()
                local turned <close> = k.u:back()
                local m <close> = k.math()
                for i = 0, width - 1 do
                  m:transpose(tiles, i, i)
                  m:pack(i, turned)
                end
              end
              k.compute.ez_untilize(k.u, k.b, width, 1)
            end
          end,
        }
        assert(y:equal(expected))
        assert.equal(width == 2 and y:placement().shard ~= nil, report.noc_bytes == 0)
      end
    end
  end)

  it("and packs no result onto a shard that is still to be read", function()
    local host, shard = tanto.rand { 64, 32 }, { strategy = "height", grid = "1x1" }
    local function swap(k)
      local b <close> = k.b:back()
      for i = 1, 0, -1 do
        local m <close> = k.math()
        m:copy(k.a, i, 0)
        m:pack(0, b)
      end
    end
    local x = host:to(device, { layout = "tile", shard = shard })
    local spec =
      { frame_size = 2, pipes = { a = { "input", over = x }, b = { to = x } }, math = swap }
    tanto.launch(spec)
    assert.equal(host:to_bytes():sub(2049) .. host:to_bytes():sub(1, 2048), x:to_bytes())
    spec.pipes, spec.args =
      { a = { from = "x" }, b = { to = "y" } }, { x = x, y = tanto.empty_like(x) }
    support.fails("bad_argument", function()
      tanto.build(spec):run { y = x }
    end, "is also an input, but the program was built for two tensors")
  end)

  it("and leaves zeros in a result's padding", function()
    local x = tanto.ops.tilize(tanto.ones { 3, 3 }, { pad = 5 })
    local y = tanto.empty_like(x)
    tanto.launch(doubling(x, y))
    assert.equal(tanto.full({ 3, 3 }, 2):to(device, TILED):raw_bytes(), y:raw_bytes())
  end)

  it("of a tensor's tiles as one constant frame, and of a number in any format", function()
    local mask = tanto.arange(64 * 32, { dtype = "uint16" }):reshape { 32, 64 }
    tanto.launch {
      grid = "2x1",
      pipes = {
        mask = { constant = mask },
        minus = { constant = -3, format = "int32", frame_size = 2 },
      },
      math = function(k)
        local mask_frame <close> = k.mask:front()
        local minus <close> = k.minus:front()
        assert(mask_frame:get(1024 + k.tile_index(17, 3)) == 17 * 64 + 35)
        assert(minus:get(0) == -3 and minus:get(2047) == -3)
      end,
    }
    local x = tiled({ 32, 32 }, "bfloat8_b")
    local y = tanto.empty_like(x, { dtype = "bfloat16" })
    tanto.launch(doubling(x, y))
    assert(y:equal(times(x:to_host { dtype = "bfloat16" }, 2)))
  end)

  it("of a built program, which takes other tensors of the same make", function()
    local x, y = tiled { 64, 64 }, tiled { 64, 64 }
    local spec = doubling("x", "y")
    spec.args = { x = x, y = y }
    local program, ones = tanto.build(spec), tanto.ones({ 64, 64 }):to(device, TILED)
    program:run { x = ones }
    assert(y:equal(tanto.full({ 64, 64 }, 2)))
    support.fails("bad_argument", function()
      program:run { x = tiled { 64, 96 } }
    end, "is 64x96 bfloat16, tile in dram, but the program was built for 64x64")
  end)

  it("for any shape, layout, placement and split", function()
    local _ <close>, seen = strictly(), {}
    local function pick(list)
      return list[math.random(#list)]
    end
    local function place(layout)
      local shard = {
        strategy = pick { "height", "width", "block" },
        grid = pick { "1x1", "3x1", "2x2", "1-3,2-3" },
        orientation = pick { "row_major", "col_major" },
      }
      return pick {
        { layout = layout },
        { layout = layout, memory = "l1" },
        { layout = layout, shard = shard },
      }
    end
    -- Negates, and changes the layout if the two ends differ in it.
    local function negate(k)
      for _ = 1, k.count // k.every do
        local from = k.a
        if k.tilizes then
          local a <close> = k.a:front()
          local tiles <close> = k.tiles:back()
          k.tilize_block(a, k.width, tiles)
          from = k.tiles
        end
        do
          local a <close> = from:front()
          local b <close> = (k.untilizes and k.result or k.b):back()
          for i = 0, k.width - 1 do
            local m <close> = k.math()
            m:copy(a, i, 0)
            m:negative(0)
            m:pack(0, b)
          end
        end
        if k.untilizes then
          local tiles <close> = k.result:front()
          local b <close> = k.b:back()
          k.untilize_block(tiles, k.width, b)
        end
      end
    end
    math.randomseed(16)
    for case = 1, 250 do
      local dims = { pick { 1, 31, 32, 64, 70, 128 }, pick { 1, 32, 33, 64, 100, 128, 256 } }
      table.insert(dims, 1, pick { 1, 1, 2, 3 })
      local bands, across = dims[1] * ((dims[2] + 31) // 32), (dims[3] + 31) // 32
      local from, to = pick { "tile", "row_major" }, pick { "tile", "row_major" }
      local host =
        tanto.rand(dims, { dtype = pick { "bfloat16", "float32", "int32" }, seed = case })
      local x = host:to(device, place(from))
      local y = from == to and math.random(2) == 1 and tanto.empty_like(x)
        or host:to(device, place(to))
      local grid, way =
        pick { "1x1", "3x2", "0-1,0; 4-5,2-3", "8x8" }, pick { "rows", "frames", "2d", "shards" }
      local has_shards, shards = pcall(tanto.split_shards, x)
      local width, every = across, 1
      local split
      local is_whole = from == "tile" or host:size() % 1024 == 0
      if way == "shards" and has_shards then
        local is_even = shards.cliff_width == 0 and math.random(2) == 1
        width = is_even and shards.shares[1].column_count or 1
        every, split = width, shards
      elseif way == "2d" then
        width = across % 2 == 0 and math.random(2) or 1
        split = tanto.split_blocks_2d(grid, across // width, bands)
      elseif way == "frames" and from == to and is_whole then
        width = 1
        split = tanto.split_work(grid, from == "tile" and bands * across or host:size() // 1024)
      else
        way, split = "rows", tanto.split_blocks(grid, bands)
      end
      local report = tanto.launch {
        split = split,
        frame_size = width,
        pipes = {
          a = { "input", from = x, frames = math.random(3) },
          b = { "output", to = y },
          tiles = "intermed",
          result = "intermed",
        },
        args = {
          width = width,
          every = every,
          tilizes = from ~= to and to == "tile",
          untilizes = from ~= to and from == "tile",
        },
        math = negate,
      }
      local expected = host:map(function(value)
        return value == -0x80000000 and value or -value
      end)
      local is_equal, why = y:equal(expected)
      assert(is_equal, ("case %d, %s: %s\n%s\n%s"):format(case, way, why, x, y))
      assert.is_nil((report.warnings or {})[1])
      seen[way .. from .. to], seen.in_place = true, seen.in_place or report.noc_bytes == 0 or nil
    end
    assert.equal(15, #require("tanto.util.expect").keys(seen))
  end)
end)

describe("a pipe's tensor is refused", function()
  local function refuses(spec, text)
    support.fails("bad_argument", function()
      tanto.launch(spec)
    end, text)
  end

  it("with both sizes, if it does not match the split", function()
    local x, rows = tiled { 64, 96 }, tanto.rand({ 70, 100 }):to(device)
    refuses(
      doubling(x, x, tanto.split_blocks("2x2", 7)),
      "`from` of the pipe 'a' is 64x96 bfloat16, which has 6 tiles, or 6 frames of 1 tile, but the split has 7"
    )
    refuses(
      doubling(x, tiled { 32, 96 }),
      "`to` of the pipe 'b' is 32x96 bfloat16, which has 3 tiles"
    )
    refuses(
      doubling(x, x, tanto.split_blocks_2d("2x2", 2, 3)),
      "is 3x2 tiles, but the split has 2x3"
    )
    refuses(
      doubling(rows, rows, tanto.split_blocks("2x2", 6)),
      "7000 elements in rows, or 7 frames of 1024"
    )
    refuses(doubling(x, x, { { x = 0, y = 0, count = 6 } }), "a share's first")
    local gaps = { { x = 0, y = 0, first = 0, count = 1 }, { x = 1, y = 0, first = 4, count = 2 } }
    refuses(doubling(x, x, gaps), "has 6 units of work, but the shares have only 3")
  end)

  it("with both sizes, if it does not match the pipe", function()
    local x = tiled { 64, 96 }
    refuses(
      { pipes = { a = { from = x, to = x, frame_size = 4 } } },
      "6 tiles, and that is not whole frames of 4"
    )
    refuses(
      { pipes = { a = { from = x, format = "float32" } } },
      "64x96 bfloat16, but the pipe holds float32"
    )
    refuses(
      { pipes = { a = { from = x, page_bytes = 64 } } },
      "tiles of 2048 bytes, but the pipe has pages of 64"
    )
    refuses(
      { pipes = { a = { constant = x, size = 4, frame_size = 2 } } },
      "6 tiles, but the pipe holds 4"
    )
  end)

  it("on the host, beside a kernel of the user's own, or beside a key that excludes it", function()
    local x = tiled { 32, 32 }
    refuses({ pipes = { a = { from = tanto.ones { 32, 32 } } } }, "is on the host")
    refuses({ pipes = { a = { from = x } }, reader = function() end }, "supply the reader")
    refuses({ pipes = { a = { from = x, constant = 1 } } }, "both `from` and `constant`")
    refuses({ pipes = { a = { to = x, over = x } } }, "both `to` and `over`")
    refuses({ pipes = { a = { constant = "one" } } }, "a number or a tensor")
  end)
end)

describe("a deadlock", function()
  it("blames the user's kernel and not a supplied one", function()
    local x = tiled { 128, 32 }
    local line = debug.getinfo(1, "l").currentline + 3
    local failure = support.fails("deadlock", function()
      tanto.launch(doubling(x, x, tanto.split_blocks("1x1", 4), function(k)
        k.a:wait_front()
      end))
    end, "a.reserve_back()")
    assert.equal("math", failure.kernel)
    assert.matches("streams_spec.lua$", failure.file)
    assert(failure.line == line or failure.line == line + 1)
  end)

  it("says when the capacity of a full pipe was a default", function()
    local function overfill(frames)
      return support.fails("deadlock", function()
        tanto.launch {
          pipes = { p = { "input", format = "uint8", frames = frames } },
          reader = function(k)
            for _ = 1, 3 do
              local _ <close> = k.p:back()
            end
          end,
        }
      end).message
    end
    assert.matches("'p' holds 2 tiles by default", overfill())
    assert.no_matches("default", overfill(2))
  end)
end)

describe("a frame's scope", function()
  local function run(math)
    local x = tiled { 32, 32 }
    local y = tanto.empty_like(x)
    tanto.launch(doubling(x, y, nil, math))
    return x, y
  end

  it("pushes nothing if an error ends it", function()
    for _, raised in ipairs { { "oops" }, {} } do
      local x, y = run(function(k)
        local a <close> = k.a:front()
        local function attempt(fails)
          local b <close> = k.b:back()
          local m <close> = k.math()
          m:copy(a, 0, 0)
          m:mul_scalar(0, fails and 3.0 or 1.0)
          m:pack(0, b)
          return fails and error(raised[1])
        end
        assert(not pcall(attempt, true))
        attempt(false)
      end)
      assert(y:equal(x))
    end
  end)

  it("must have ended before the next begins", function()
    support.fails("pipe_protocol", function()
      run(function(k)
        for _ = 1, 2 do
          k.a:front()
        end
      end)
    end, "the last front() of pipe a is still open")
  end)

  it("keeps the line of an error", function()
    local line = debug.getinfo(1, "l").currentline + 4
    local failure = support.fails("assertion", function()
      run(function(k)
        local _ <close> = k.b:back()
        error "oops"
      end)
    end, "oops")
    assert.equal(line, failure.line)
  end)
end)
