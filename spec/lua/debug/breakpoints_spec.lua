-- Where breakpoints and steps stop a kernel, in each language.
local support = require "spec.support"
local tanto = require "tanto"

-- The same reader in each format, line for line: it writes the sum of i * i + 1 over its share.
local SOURCES = {
  tanto = [[
uint32 square(uint32 n) {
  uint32 product = n * n;
  return product;
}
void kernel(global<uint32> y, local<uint32> word, uint32 first, uint32 count, uint32 core_index) {
  uint32 sum = 0;
  for (uint32 i = first; i < first + count; i++) {
    uint32 term = square(i);
    sum += term + 1;
  }
  word.set(0, sum);
  word.write(0, y, 8 * core_index, 1);
  write_barrier();
}]],
  metal = [[
uint32_t square(uint32_t n) {
  uint32_t product = n * n;
  return product;
}
void kernel_main() { uint32_t first = get_arg_val<uint32_t>(2), count = get_arg_val<uint32_t>(3);
  uint32_t sum = 0;
  for (uint32_t i = first; i < first + count; i++) {
    uint32_t term = square(i);
    sum += term + 1;
  }
  uint32_t word = get_arg_val<uint32_t>(1);
  *(volatile uint32_t *)word = sum;
  InterleavedAddrGen<true> y{get_arg_val<uint32_t>(0), 128};
  noc_async_write(word, get_noc_addr(0, y, 32 * get_arg_val<uint32_t>(4)), 4);
  noc_async_write_barrier();
}]],
  lua = [[
local function square(n)
  local product = n * n
  return product
end
return function(k)
  local sum = 0
  for i = k.first, k.first + k.count - 1 do
    local term = square(i)
    sum = sum + term + 1
  end
  k.word:set(0, sum)
  k.word:write(0, k.y, 8 * k.core_index, 1)
  k.write_barrier()
end]],
}

local function sums(format, source)
  local y = tanto.zeros({ 32 }, { dtype = "uint32" }):to(tanto.default_device())
  local args = format == "metal" and { "y", "word", "first", "count", "core_index" } or nil
  tanto.launch {
    split = tanto.split_work("4x1", 12),
    locals = { word = { format = "uint32", size = 8 } },
    args = { y = y },
    reader = { "kernels/sum.src", format = format, source = source or SOURCES[format], args = args },
  }
  return { y:get(1), y:get(9), y:get(17), y:get(25) }
end

local SUMS = { 0 + 1 + 4 + 3, 9 + 16 + 25 + 3, 36 + 49 + 64 + 3, 81 + 100 + 121 + 3 }

-- Takes these actions in turn from the first stop on, and gives the stops.
local function walk(run, options, ...)
  local actions, stops = { ... }, {}
  function options.on_stop(stop)
    stops[#stops + 1] = stop
    return actions[#stops]
  end
  return stops, tanto.debug(run, options)
end

-- The field `read` of each stop, or what the function `read` makes of it.
local function each(stops, read)
  local values = {}
  for i, stop in ipairs(stops) do
    values[i] = type(read) == "function" and read(stop) or stop[read]
  end
  return values
end

for format in pairs(SOURCES) do
  local function run()
    return sums(format)
  end

  describe("a breakpoint in a " .. format .. " kernel", function()
    it("stops at each pass of a loop on one core, and leaves the result as it is", function()
      local stops, seen = walk(run, { at = { "sum.src:9" }, cores = "2,0" })
      assert.same(
        { { 6, 36, 0 }, { 7, 49, 37 }, { 8, 64, 87 } },
        each(stops, function(stop)
          return { stop.variables.i, stop.variables.term, stop.variables.sum }
        end)
      )
      for _, stop in ipairs(stops) do
        assert.same(
          { "breakpoint", "kernels/sum.src", 9, 2, 0, "reader" },
          { stop.reason, stop.file, stop.line, stop.x, stop.y, stop.kernel }
        )
      end
      assert.same(SUMS, run())
      assert.same({ SUMS, n = 1 }, seen.results)
    end)

    it("steps into a function and out of it", function()
      local stops, seen =
        walk(run, { at = "sum.src:6", cores = "1,0" }, "next", "next", "step", "step", "finish")
      assert.same({ 6, 7, 8, 2, 3, 9 }, each(stops, "line"))
      local inside = stops[5]
      assert.same({ "step", 3, 9 }, { inside.reason, inside.variables.n, inside.variables.product })
      assert.same({ "square", { "n", "product" } }, { inside.stack[1].name, inside.stack[1].names })
      assert.same({ 3, 8 }, each(inside.stack, "line"))
      assert.same({ 3, 0 }, { inside.stack[2].variables.i, inside.stack[2].variables.sum })
      assert.is_nil(stops[4].variables.product)
      assert.is_nil(inside.variables.sum)
      assert.equal(9, stops[6].variables.term)
      assert.same(SUMS, seen.results[1])
    end)

    it("steps over a call", function()
      local stops = walk(run, { at = "sum.src:6", cores = "0,0" }, "next", "next", "next")
      assert.same({ 6, 7, 8, 9 }, each(stops, "line"))
    end)

    it("does not step into the next call of the line that it returns to", function()
      local source = SOURCES[format]:gsub("square%(i%)", "square(square(i) %% 1 + i)")
      local function lines_of(...)
        local stops = walk(function()
          sums(format, source)
        end, { at = "sum.src:6", cores = "1,0" }, "next", "next", "step", ...)
        return each(stops, "line")
      end
      assert.same({ 6, 7, 8, 2, 3, 9 }, lines_of("next", "next"))
      assert.same({ 6, 7, 8, 2, 9 }, lines_of "finish")
      assert.same({ 6, 7, 8, 2, 3, 2 }, lines_of("step", "step"))
    end)

    it("stops on all cores by default, under each check, a schedule and the profiler", function()
      local defaults = { check = "basic", schedule = "off", profile = false }
      for _, settings in ipairs {
        {},
        { check = "strict" },
        { check = "pedantic" },
        { schedule = 3 },
        { profile = true },
      } do
        local stops, seen = support.with_settings(settings, defaults, function()
          return walk(run, { at = "sum.src:2" })
        end)
        local squared = each(stops, function(stop)
          return stop.variables.n
        end)
        table.sort(squared)
        assert.same({ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 }, squared)
        assert.same(SUMS, seen.results[1])
      end
    end)

    it("is an error on a line without code, or in an unknown file", function()
      local source = SOURCES[format]:gsub("\n  [%w_ ]*sum = 0;?", "\n\n%0", 1)
      support.fails("bad_argument", function()
        walk(function()
          sums(format, source)
        end, { at = "sum.src:7" })
      end, "sum.src:7 has no code to stop at: the nearest line with code is 8")
      support.fails("bad_argument", function()
        walk(run, { at = "um.src:9" })
      end, "no kernel has code from um.src: their files are kernels/sum.src")
      support.fails("bad_argument", function()
        walk(run, { at = "sum.src:9", cores = "0,1" })
      end, 'no kernel was launched on the cores "0,1", so none has code from sum.src')
    end)

    it("leaves the device usable after an error in on_stop, even a caught one", function()
      local failure, stops, codes = {}, 0, nil
      local ran, raised = pcall(tanto.debug, function()
        codes = { select(2, pcall(run)).code, select(2, pcall(run)).code }
      end, {
        at = "sum.src:9",
        on_stop = function()
          stops = stops + 1
          error(failure)
        end,
      })
      assert(not ran and raised == failure and stops == 1)
      assert.same({ "cancelled", "cancelled" }, codes)
      assert.same(SUMS, run())
    end)

    it("aborts at its line, which inspect then shows", function()
      local failure = support.fails("cancelled", function()
        walk(run, { at = "sum.src:9", cores = "3,0" }, "abort")
      end, "ended in the debugger")
      assert.equal(9, failure.line)
      assert.equal(9, tanto.inspect(3, 0).kernels.reader.line)
      assert.same(SUMS, run())
    end)
  end)
end

describe("tanto.debug", function()
  it("refuses options that would do nothing, or mean nothing", function()
    for _, case in ipairs {
      { {}, "give at, watch or taps" },
      { { taps = "a", on_stop = print }, "give at or watch" },
      { { at = "sum.src" }, "a file and a line" },
      { { at = "sum.src:9", on_stop = 1 }, "on_stop" },
      { { watch = "nans" }, "did you mean" },
      { { watch = { x = 0, address = 4 } }, "a watch's y" },
      { { watch = { x = 8, y = 0, address = 4 }, on_stop = print }, "the chip has 8x8 cores" },
      { { watch = { x = 0, y = 0, address = 1 << 24 }, on_stop = print }, "address" },
      { { at = "sum.src:9", cores = "9,0", on_stop = print }, "the chip has 8x8 cores" },
      { { watch = "nan", cores = "5,5", on_stop = print }, 'launched on the cores "5,5" to watch' },
      { { tap = "a" }, "taps" },
    } do
      support.fails("bad_argument", function()
        tanto.debug(function()
          sums "tanto"
        end, case[1])
      end, case[2])
    end
  end)

  it("knows a file by a path with dots", function()
    for _, at in ipairs { "../kernels/sum.src:6", "kernels/old/../sum.src:6" } do
      local stops = walk(function()
        sums "tanto"
      end, { at = at })
      assert.equal(4, #stops)
    end
  end)

  it("steps over a Lua kernel's tail call", function()
    local source = SOURCES.lua:gsub("^", "local function same(n) return n end ")
    local stops = walk(function()
      sums("lua", (source:gsub("return product", "return same(product)")))
    end, { at = "sum.src:3", cores = "0,0" }, "next")
    assert.same({ 3, 9, 3, 3 }, each(stops, "line"))
  end)

  it("finds the lines of a Lua function in its script, and of those that it uses", function()
    local offset = 5
    local function helper(n)
      return n + offset
    end
    local line = debug.getinfo(helper, "S").linedefined + 1
    local stops = walk(function()
      tanto.launch {
        reader = function()
          helper(2)
        end,
      }
    end, { at = "./debug/breakpoints_spec.lua:" .. line })
    assert.same({ { n = 2, offset = 5 } }, each(stops, "variables"))
  end)
end)

describe("a breakpoint in a function that a Lua kernel captures", function()
  it("is found within tables and their metatables", function()
    local first = debug.getinfo(1, "l").currentline + 3
    local helpers = { 1.5, "text", deep = { flag = true } }
    function helpers.deep.double(n)
      return 2 * n
    end
    local defaults = setmetatable({}, {
      __index = function(_, name)
        return #name
      end,
    })
    local function run()
      tanto.launch {
        reader = function()
          assert(helpers.deep.double(defaults.four) == 8)
        end,
      }
    end
    local at = { "breakpoints_spec.lua:" .. first, "breakpoints_spec.lua:" .. first + 4 }
    assert.same({ first + 4, first }, each(walk(run, { at = at }), "line"))
  end)
end)
