local support = require "spec.support"
local tanto = require "tanto"

-- The stops of a launch. It must succeed, or else fail with `code`, and then its error comes second.
local function stops_of(spec, options, code)
  local stops = {}
  function options.on_stop(stop)
    stops[#stops + 1] = stop
  end
  local function run()
    tanto.debug(function()
      tanto.launch(spec)
    end, options)
  end
  if code then
    return stops, support.fails(code, run)
  end
  run()
  return stops
end

local function places_of(stops)
  local places = {}
  for i, stop in ipairs(stops) do
    places[i] = ("%s %s (%d,%d) %d"):format(stop.reason, stop.kernel, stop.x, stop.y, stop.line)
  end
  return places
end

describe("the watch for a NaN", function()
  -- Each has its logarithm on line 5.
  local SOURCES = {
    tanto = [[
      void kernel(pipe<float> a, pipe<float> b, uint32 count) {
        for (uint32 i = 0; i < count; i++) {
          a.wait_front(), b.reserve_back();
          math<float> m; m.copy(a, 0, 2);
          m.log(2);
          m.abs(2), m.pack(2, b), b.push_back(), a.pop_front();
        }
      }]],
    metal = [[
      #include "compute_kernel_api.h"
      void kernel_main() { init_sfpu(0, 16), log_tile_init();
        for (uint32_t i = 0; i < get_arg_val<uint32_t>(0); i++) {
          cb_wait_front(0, 1), cb_reserve_back(16, 1), acquire_dst(), copy_tile(0, 0, 2);
          log_tile(2);
          pack_tile(2, 16), release_dst(), cb_push_back(16, 1), cb_pop_front(0, 1);
        }
      }]],
    lua = [[
      return function(k)
        for i = 0, k.count - 1 do
          local a <close>, b, m = k.a:front(), k.b, k.math()
          local m <close> = m; m:copy(a, 0, 2)
          m:log(2)
          b:reserve_back() m:pack(2, b) b:push_back()
        end
      end]],
  }

  -- A launch over six tiles of ones, where `values` maps rows to what their column 21 holds.
  local function logarithms(format, values)
    local x = tanto.ones({ 192, 32 }, { dtype = "float32" })
    for row, value in pairs(values) do
      x:set(row, 21, value)
    end
    x = x:to(tanto.default_device(), { layout = "tile" })
    local math = { "log.src", format = format, source = SOURCES[format], fp32_dst = true }
    math.args = format == "metal" and { "count" } or nil
    return {
      split = tanto.split_blocks("2x1", 6),
      pipes = { a = { from = x, index = 0 }, b = { to = tanto.empty_like(x), index = 16 } },
      math = math,
    }
  end

  for format in pairs(SOURCES) do
    it("stops once in a " .. format .. " kernel, after the call that makes it", function()
      local stops =
        stops_of(logarithms(format, { [128 + 4] = -1, [192] = -1 }), { watch = { "nan" } })
      assert.same({ "nan math (1,0) 5" }, places_of(stops))
      assert.equal(1, stops[1].variables.i)
      assert.equal(
        "NaN in slot 2 of DST, at row 3 and column 20: 1 of its elements is not finite",
        stops[1].message
      )
      local value = stops[1].core:dst(2):get(4, 21)
      assert(value ~= value)
    end)
  end

  it("sees an infinity, also one that is copied in, and only on its cores", function()
    local spec = logarithms("tanto", { [1] = 0, [97] = math.huge })
    local stops = stops_of(spec, { watch = "nan" })
    assert.matches("^%-inf in slot 2", stops[1].message)
    assert.same({ "nan math (1,0) 4" }, places_of(stops_of(spec, { watch = "nan", cores = "1,0" })))
    assert.same({}, stops_of(logarithms("tanto", {}), { watch = "nan" }))
  end)
end)

describe("the watch on an address", function()
  local device = tanto.default_device()
  local words = tanto.Local(device, "uint32", 16)
  local x = tanto.arange(16, { dtype = "uint32" }):to(device)
  local watch = { x = 1, y = 0, address = words:address() + 37 }

  it("stops after each write there, by any core and any means", function()
    local stops = stops_of({
      grid = "0-1,0",
      args = { words = words, x = x },
      semaphores = { done = 0 },
      reader = function(k)
        local other = { k.physical(1, 0) }
        if k.core.x == 0 then
          k.words:set(9, 0xAB)
          k.words:write(8, k.words, 8, 4, other[1], other[2])
          k.words:write(4, k.words, 4, 4, other[1], other[2])
          k.write_barrier()
          k.done:inc(other[1], other[2], 1)
        else
          k.done:wait(1)
          k.words:set(8, 1)
          k.words:set(10, 1)
          k.words:set(9, 0xCD)
          k.words:read(0, k.x, 0, 16)
          k.read_barrier()
        end
      end,
    }, { watch = watch })
    local seen = {}
    for i, stop in ipairs(stops) do
      seen[i] = { stop.x, stop.line - stops[1].line, stop.message:match "is (0x%x+)$" }
    end
    assert.same({ { 0, 0, "0x000000ab" }, { 1, 8, "0x000000cd" }, { 1, 9, "0x00000009" } }, seen)
    assert.matches("on core (1,0): its word was 0x000000ab,", stops[2].message, 1, true)
  end)

  it("sees a store through a pointer", function()
    local stops = stops_of({
      grid = "0-1,0",
      args = { words = words },
      reader = {
        "store.cpp",
        format = "metal",
        args = { "words" },
        source = [[
          void kernel_main() {
            auto *bytes = get_arg_val<uint8_t *>(0);
            for (int i = 32; i < 40; i++)
              bytes[i] = i;
          }]],
      },
    }, { watch = { watch } })
    assert.same({ "write reader (1,0) 4" }, places_of(stops))
    assert.same({ 37, 37 }, { stops[1].variables.i, stops[1].core:l1(watch.address, 1):get(1) })
  end)

  it("finishes the user's function, though the store was a library's", function()
    local lines = {}
    tanto.debug(function()
      local source = [[
        #include <utility>
        void put(uint32_t *words, uint32_t value) {
          std::swap(words[9], value);
          value++;
        }
        void kernel_main() {
          put(get_arg_val<uint32_t *>(0), 5);
        }]]
      local reader = { format = "metal", args = { words }, source = source }
      tanto.launch { grid = "1,0", reader = reader }
    end, {
      watch = watch,
      on_stop = function(stop)
        lines[#lines + 1] = stop.line
        return "finish"
      end,
    })
    assert.same({ 3, 8 }, lines)
  end)

  it("says so if a schedule has yet to land the write", function()
    local late = 0
    for seed = 1, 8 do
      support.with_settings({ schedule = seed }, { schedule = "off" }, function()
        local stops = stops_of({
          grid = "1,0",
          args = { words = words, x = x },
          reader = function(k)
            k.words:set(9, 0xAB)
            k.words:read(0, k.x, 0, 16)
            k.read_barrier()
          end,
        }, { watch = watch })
        local has_landed = stops[2].core:l1(watch.address - 1, 1):get(1) == 9
        late = late + (has_landed and 0 or 1)
        local ending = has_landed and "is 0x00000009$" or "may land later: .* still 0x000000ab$"
        assert.matches(ending, stops[2].message)
      end)
    end
    assert(late > 0)
  end)

  it("sees a pack", function()
    local tiles = tanto.Local(device, "float32", 2048)
    local stops = stops_of({
      pipes = { p = { "intermed", format = "float32", over = tiles, frame_size = 1 } },
      math = function(k)
        for tile = 1, 2 do
          local p <close> = k.p:back()
          local m <close> = k.math()
          m:fill(0, tile + 0.0)
          m:pack(0, p)
        end
      end,
    }, { watch = { x = 0, y = 0, address = tiles:address() + 4096 } })
    assert.same({ 1, 2 }, { #stops, stops[1].variables.tile })
    assert.matches("is 0x40000000$", stops[1].message)
  end)
end)

describe("the watch for findings", function()
  local function overrunning(format, source)
    return {
      grid = "0-1,0",
      locals = { words = { format = "uint32", size = 4 }, more = { format = "uint32", size = 4 } },
      reader = { "overrun.src", format = format, source = source },
    }
  end
  local TANTO = [[
    void kernel(local<uint32> words) {
      for (uint32 i = 0; i < 6; i++)
        words.set(i, i);
    }]]

  it("stops where a launch fails, with the variables of that moment", function()
    for format, source in pairs {
      tanto = TANTO,
      lua = "return function(k)\nfor i = 0, 5 do\nk.words:set(i, i) end end",
    } do
      local stops, failure =
        stops_of(overrunning(format, source), { watch = "finding" }, "out_of_bounds")
      assert.same({ "error reader (0,0) 3" }, places_of(stops))
      assert.equal(4, stops[1].variables.i)
      assert.equal(failure.message, stops[1].message)
    end
  end)

  it("has the variables of a Lua kernel that raises an error", function()
    local spec = overrunning("lua", "return function(k)\nlocal n = 3\nreturn n + {} end")
    local stops = stops_of(spec, { watch = "finding" }, "assertion")
    assert.same({ 3, 3 }, { stops[1].line, stops[1].variables.n })
  end)

  it("stops once at a warning, and goes on", function()
    support.with_settings({ allow = "out_of_bounds" }, { allow = "none" }, function()
      local stops = stops_of(overrunning("tanto", TANTO), { watch = "finding" })
      assert.same({ "warning reader (0,0) 3" }, places_of(stops))
      assert.equal(4, stops[1].variables.i)
    end)
  end)

  it("stops at a warning that comes once all kernels have returned", function()
    local spec = {
      semaphores = { done = 0 },
      reader = {
        format = "metal",
        args = { "done" },
        source = [[void kernel_main() {
          noc_semaphore_inc(get_noc_addr(get_semaphore(get_arg_val<uint32_t>(0))), 1);
        }]],
      },
    }
    support.with_settings({ check = "strict" }, { check = "basic" }, function()
      local stops = stops_of(spec, { watch = "finding" })
      assert.same({ 1, "warning" }, { #stops, stops[1].reason })
      assert.matches("increment", stops[1].message)
      support.fails("cancelled", function()
        tanto.debug(function()
          tanto.launch(spec)
        end, {
          watch = "finding",
          on_stop = function()
            return "abort"
          end,
        })
      end)
    end)
  end)

  it("has the callers' variables when the stack overflows", function()
    local source = "uint32 f(uint32 n) {\nreturn n ? f(n + 1) + n : 0; }\nvoid kernel() { f(1); }"
    local stack =
      stops_of(overrunning("tanto", source), { watch = "finding" }, "out_of_bounds")[1].stack
    assert.equal(stack[3].variables.n + 1, stack[2].variables.n)
  end)

  it("shows each kernel of a deadlock", function()
    local waiting = {}
    support.fails("deadlock", function()
      tanto.debug(function()
        local rig = support.rig()
        local p, q = rig.pipe("input", "uint8", 2), rig.pipe("output", "uint8")
        local text = "void kernel(pipe<uint8> p) {\nfor (uint32 i = %d; ; i++)\np.%s;\n}"
        rig.kernel("reader", text:format(10, "reserve_back(), p.push_back()"), { p })
        rig.kernel("writer", text:format(20, "wait_front()"), { q })
        rig.run()
      end, {
        watch = "finding",
        on_stop = function(stop)
          waiting = { stop:switch("reader").variables.i, stop:switch("writer").variables.i }
        end,
      })
    end)
    assert.same({ 12, 20 }, waiting)
  end)
end)
