-- Launches on tiles that are smaller than 32x32.
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails
local device = tanto.default_device()

local function strictly(action)
  support.with_settings({ check = "strict" }, { check = "basic" }, action)
end

describe("pipes of small tiles", function()
  it("carry a tensor of any tile and format, from DRAM or from shards", function()
    strictly(function()
      for _, dtype in ipairs { "bfloat16", "int8", "bfloat8_b", "bfloat4_b" } do
        local x = tanto.rand({ 2, 21, 50 }, { dtype = dtype, seed = 1 })
        for i, tile in ipairs { { 1, 32 }, { 2, 16 }, { 16, 16 }, { 32, 16 }, { 8, 32 }, { 16, 32 } } do
          local shard = i % 2 == 0 and { strategy = "block", grid = "2x2" } or nil
          local from <close> = x:to(device, { tile = tile, shard = shard })
          local to <close> = tanto.empty_like(from, { memory = "dram" })
          local split = shard and tanto.split_shards(from)
            or tanto.split_work("2x1", from:global():size() // (tile[1] * tile[2]))
          tanto.launch { split = split, pipes = { p = { from = from, to = to } } }
          assert.equal(from:raw_bytes(), to:raw_bytes())
        end
      end
    end)
  end)

  it("are computed on, tile by tile", function()
    strictly(function()
      for _, dtype in ipairs { "float16", "int8", "bfloat4_b", "bfloat16" } do
        for _, tile in ipairs { { 2, 32 }, { 32, 16 } } do
          local x = tanto.rand({ 37, 50 }, { dtype = dtype, seed = 1 })
          local y = tanto.empty_like(x, { tile = tile })
          tanto.launch {
            pipes = { a = { from = x:to(device, { tile = tile }) }, b = { to = y } },
            math = function(k)
              for _ = 1, k.count do
                local a <close> = k.a:front()
                local b <close> = k.b:back()
                local m <close> = k.math()
                m:copy(a, 0, 0)
                m:negative(0)
                m:pack(0, b)
              end
            end,
          }
          local wanted = x:map(function(value)
            return value == -128 and value or -value
          end)
          assert(y:allclose(wanted, { rtol = 0, atol = 0 }))
        end
      end
    end)
  end)

  it("have their true rows and columns in Tanto's methods", function()
    local function value(row, column)
      return -1 - (row * 5 + column * 3) % 13
    end
    local function fold(join, count, term)
      local result = term(1)
      for i = 2, count do
        result = join(result, term(i))
      end
      return result
    end
    for _, tile in ipairs { { 32, 16 }, { 4, 32 }, { 8, 16 } } do
      local function placed(formula)
        return tanto.zeros(tile, { dtype = "float32" }):map(formula):to(device, { tile = tile })
      end
      local x = placed(function(_, row, column)
        return value(row, column)
      end)
      for method, formula in pairs {
        add_bcast_cols = function(_, row, column)
          return value(row, column) + value(row, 1)
        end,
        reduce_max_rows = function(_, row, column)
          return column > 1 and 0
            or fold(math.max, tile[2], function(i)
              return value(row, i)
            end)
        end,
        reduce_max_cols = function(_, row, column)
          return row > 1 and 0
            or fold(math.max, tile[1], function(i)
              return value(i, column)
            end)
        end,
      } do
        local y, pack =
          tanto.empty_like(x),
          method:find "max_rows" and "pack_row" or method:find "max" and "pack_col" or "pack"
        local second = pack == "pack" and x or placed(function()
          return 1
        end)
        strictly(function()
          tanto.launch {
            pipes = { a = { from = x }, b = { from = second }, c = { to = y } },
            math = function(k)
              local a <close> = k.a:front()
              local b <close> = k.b:front()
              local c <close> = k.c:back()
              local m <close> = k.math()
              m[method](m, a, b, 0, 0, 0)
              m[pack](m, 0, c)
            end,
          }
        end)
        assert(y:equal(placed(formula)))
      end
    end
  end)

  it("become rows on the packer", function()
    for _, tile in ipairs { { 32, 16 }, { 4, 32 } } do
      local x = tanto.rand({ tile[1], 2 * tile[2] }, { seed = 1 })
      local y = tanto.zeros(x:shape()):to(device, { tile = tile })
      tanto.launch {
        pipes = {
          a = { from = x:to(device, { tile = tile }), frame_size = 2 },
          b = { to = y, frame_size = 2 },
        },
        math = function(k)
          local a <close> = k.a:front()
          local b <close> = k.b:back()
          k.pack_untilize_block(a, 2, b)
        end,
      }
      assert(y:raw_bytes() == x:to_bytes())
    end
  end)

  it("leave zeros in a result's padding", function()
    local x = tanto.ones({ 8, 32 }):to(device, { tile = { 8, 32 } })
    local y = tanto.empty_like(x, { shape = { 3, 20 } })
    tanto.launch { pipes = { p = { from = x, to = y } } }
    assert.equal(tanto.ones({ 3, 20 }):to(device, y:placement()):raw_bytes(), y:raw_bytes())
  end)

  it("take their tile from their tensor, or else from the launch's", function()
    local x = tanto.ones({ 8, 32 }):to(device, { tile = { 4, 32 } })
    local full = x:to(device, { layout = "tile" })
    local function tiles(pipes, args)
      local built, found = tanto.build { pipes = pipes, args = args, math = function() end }, {}
      for name, pipe in pairs(built.pipes) do
        found[name] = table.concat(pipe:tile(), "x")
      end
      return found
    end
    assert.same(
      { a = "4x32", b = "4x32", c = "4x32", d = "16x16" },
      tiles {
        a = { from = x },
        b = "intermed",
        c = { constant = 2 },
        d = { "output", tile = { 16, 16 } },
      }
    )
    assert.same(
      { a = "4x32", b = "32x32" },
      tiles({ a = { "input", format = x }, b = "input" }, { x = x, full = full })
    )
    fails("bad_argument", function()
      tiles { a = { from = x, tile = { 8, 16 } } }
    end, "has tiles of 4x32, but the pipe has tiles of 8x16")
  end)

  it("show their tiles after a failure", function()
    local two = tanto.arange(64, { dtype = "bfloat8_b" }):reshape { 4, 16 }
    fails("deadlock", function()
      tanto.launch {
        pipes = { p = { constant = two, tile = { 2, 16 } }, never = "intermed" },
        math = function(k)
          k.never:wait_front()
        end,
      }
    end)
    assert.same(two:reshape({ 2, 2, 16 }):totable(), tanto.inspect():core(0, 0):pipe("p"):totable())
  end)

  it("give a user's op the tiles that it declares", function()
    local seen
    local op = tanto.op(function(x, _)
      seen = x:placement().tile or "full"
      return x
    end, { upload = { layout = "tile" } })
    local x = tanto.rand({ 8, 32 }):to(device, { tile = { 4, 32 } })
    assert(op(x):equal(x))
    assert.equal("full", seen)
  end)
end)
