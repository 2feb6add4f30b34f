-- What a Metal kernel is given: its arguments, its buffers' formats and the C++ library.
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"
local words_of = require "spec.support.words_of"

describe("a Metal kernel's arguments", function()
  it("expand as Ronin's do, and a tensor is its address", function()
    local expected
    local words = words_of(
      13,
      [[BEGIN
        for (int i = 0; i < 10; i++) out[i] = get_arg_val<uint32_t>(i + 1);
        out[10] = get_common_arg_val<uint32_t>(1);
        out[11] = get_compile_time_arg_val(2) + kernel_compile_time_args[3];
        constexpr uint32_t width = get_named_compile_time_arg_val("width");
        *reinterpret_cast<uint32_t *>(get_arg_addr(1)) = width;
        out[12] = get_arg_val<uint32_t>(1);
      END]],
      { params = { 1, { 2, 30 }, 400, width = 77, height = 5 } },
      function(rig)
        local tensor = tanto.rand({ 4, 48 }):to(rig.device)
        local global, pipe = rig.global("bfloat16", 4096), rig.pipe("output", "uint32", 6, 3)
        local memory = tanto.Local(rig.program, rig.grid, "uint32", 8)
        tanto.Semaphore(rig.program, rig.grid, 0)
        local semaphore = tanto.Semaphore(rig.program, rig.grid, 0)
        local address = tensor:global():address()
        -- stylua: ignore
        expected = {
          0xFFFFFFFE, 0x3FC00000, address, global:address(), 11, memory:address(), 16, 3, 1, 1,
          9, 430, 77,
        }
        return { -2, 1.5, tensor, global, memory, pipe, semaphore, true, common = { 8, 9 } }
      end
    )
    assert.same(expected, words)
  end)

  it("are found by name outside a constant expression too, among many", function()
    local params, source = {}, 'BEGIN out[0] = get_named_compile_time_arg_val("%s"); END'
    for i = 1, 200 do
      params["argument_" .. i] = 1000 + i
    end
    assert.same({ 1099 }, words_of(1, source:format "argument_99", { params = params }))
    support.fails("assertion", function()
      words_of(1, source:format "argument_0", { params = params })
    end, "no compile argument of this name", "reader.cpp:2")
    support.fails("compile", function()
      metal.run_body 'constexpr uint32_t n = get_named_compile_time_arg_val("n");'
    end, "no_compile_argument_of_this_name")
  end)

  it("are refused when they cannot be words", function()
    local rig = metal.rig()
    local kernel = rig.metal("reader", "void kernel_main() {}")
    local function refuses(args, text)
      support.fails("bad_argument", function()
        kernel:set_args(rig.grid, args)
      end, text, "reader.cpp")
    end
    refuses({ 1 << 32 }, "32 bits")
    refuses({ 0.5, 1e39 }, "argument 2 is 1e+39, which a float cannot hold")
    refuses({ count = 1 }, "by position")
    refuses({ tanto.Global(rig.device, "uint32", 64, 4, { memory = "l1" }) }, "accessor_args")
    refuses({ tanto.Global(rig.device, "uint32", 48, { page_bytes = 96 }) }, "power of two")
    local many, global = {}, rig.global("uint32", 1024)
    for i = 1, 200 do
      many[i] = global
    end
    refuses(many, "400 words")
  end)
end)

describe("a Metal kernel", function()
  it("has the standard library, floats, wide division and constructors", function()
    local words = words_of(
      8,
      [[#include <cmath>
      #include "api/numeric/bfloat16.h"
      struct Counter { uint32_t at = get_arg_val<uint32_t>(1); } counter;
      BEGIN
        uint32_t n = counter.at;
        std::array<int, 40> list;
        for (int i = 0; i < 40; i++) list[i] = i * n % 41;
        std::sort(list.begin(), list.end());
        auto [low, high] = std::tuple(list[1], std::optional(list[39]));
        out[0] = low, out[1] = *high;
        out[2] = uint32_t(std::fabs(n / -2.0f) * 10);
        out[3] = (uint64_t(n) << 40) / (n * 1000000007ULL);
        char text[64] = "abcdefgh";
        std::memmove(text + 1, text, n);
        out[4] = text[n], out[5] = std::min(n, uint32_t(5));
        out[6] = bfloat16_greater(0xBF80, 0xC000), out[7] = bfloat16_greater(NEG_INF_BFLOAT16, 0);
      END]],
      { args = { 7 } }
    )
    assert.same({ 1, 40, 35, (1 << 40) // 1000000007, ("g"):byte(), 5, 1, 0 }, words)
  end)

  it("can share a header with its host that declares a printer", function()
    local source = [[#include <iostream>
      #include "debug/debug.h"
      enum class Shape { Line, Ring };
      std::ostream &operator<<(std::ostream &, Shape);
      BEGIN out[0] = uint32_t(Shape::Ring); END]]
    assert.same({ 1 }, words_of(1, source))
  end)

  it("is compiled for the formats of each core's own buffers", function()
    local rig = metal.rig "0-1,0"
    for x, format in ipairs { "bfloat16", "float32" } do
      tanto.Pipe(rig.program, tanto.Grid(rig.program, x - 1, 0), "input", format, 1, 1)
    end
    rig.metal(
      "reader",
      [[void kernel_main() {
      constexpr int size = get_tile_size(0);
      ASSERT(size == 2048 << get_absolute_logical_x());
      ASSERT(get_local_cb_interface(0).fifo_page_size == size);
    }]]
    )
    assert.equal(2, rig.run().cores)
  end)
end)
