-- Small launches that between them use all that an export covers. Each of `cases` returns a launch's
-- table, and may write kernels into the folder that it is given.
local tanto = require "tanto"

local exports = {}

local function on_device(t, placement)
  return t:to(tanto.default_device(), placement)
end

local function words(shape, placement)
  return on_device(tanto.zeros(shape, { dtype = "uint32" }), placement)
end

local SCALE = [[
void kernel(pipe<T> a, pipe<T> two, pipe<T> b, uint32 count) {
  two.wait_front();
  for (uint32 i = 0; i < count; i++) {
    a.wait_front();
    b.reserve_back();
    math<T> m;
    m.mul(a, two, 0, 0, 0);
    m.pack(0, b);
    b.push_back();
    a.pop_front();
  }
}]]

function exports.doubling(x, y, split)
  return {
    split = split,
    defines = { T = x:dtype() },
    pipes = { a = { from = x }, two = { constant = 2 }, b = { to = y } },
    math = { source = SCALE },
  }
end

exports.cases = {}
local cases = exports.cases

function cases.ragged_tiles()
  local x =
    on_device(tanto.randn({ 2, 40, 70 }, { seed = 1, dtype = "float32" }), { layout = "tile" })
  return exports.doubling(x, tanto.empty_like(x, { memory = "l1" }), tanto.split_work("3x2", 12))
end

function cases.block_float()
  local x = on_device(tanto.randn({ 40, 64 }, { seed = 2, dtype = "bfloat8_b" }))
  return exports.doubling(x, tanto.empty_like(x))
end

function cases.small_tiles()
  local x = tanto.randn({ 2, 5, 40 }, { seed = 2, dtype = "float16" })
  x = on_device(x, { tile = { 4, 32 } })
  local y = tanto.empty_like(x)
  return { pipes = { through = { from = x, to = y } } }
end

function cases.math_options()
  local x = on_device(tanto.randn({ 40, 64 }, { seed = 2, dtype = "bfloat4_b" }))
  local spec = exports.doubling(x, tanto.empty_like(x))
  spec.math.fidelity, spec.math.approx, spec.math.pack_precise = "hifi2", true, true
  spec.math.unpack_to_dest = { "a" }
  return spec
end

function cases.shards_in_place()
  local shard = { strategy = "block", grid = "1-2,1-3", orientation = "col_major" }
  local x = on_device(tanto.rand({ 128, 96 }, { seed = 3 }), { layout = "tile", shard = shard })
  return exports.doubling(x, tanto.empty_like(x), tanto.split_shards(x))
end

function cases.dram_shards()
  local shard = { strategy = "height", grid = "9-11,0" }
  local placement = { layout = "tile", memory = "dram", shard = shard }
  local x = on_device(tanto.rand({ 160, 64 }, { seed = 8 }), placement)
  return exports.doubling(x, tanto.empty_like(x))
end

-- The rows of the shards end in padding, and the result replaces the input.
function cases.row_shards()
  local shard = { strategy = "width", grid = "3x1", shape = { 4, 16 } }
  local x = on_device(tanto.arange(160, { dtype = "int32" }):reshape { 4, 40 }, { shard = shard })
  return {
    split = tanto.split_work("2x1", 4),
    locals = { row = 40 },
    args = { x = x },
    reader = {
      source = [[
        void kernel(global<int32> x, local<int32> row, uint32 first, uint32 count) {
          for (uint32 i = first; i < first + count; i++) {
            row.read(0, x, i * 40, 40);
            read_barrier();
            for (uint32 j = 0; j < 40; j++) row.set(j, -row.get(j) - int32(x.size()));
            row.write(0, x, i * 40, 40);
            write_barrier();
          }
        }]],
    },
  }
end

-- Listed, named and per-core arguments of each type, params, a Global and a persistent Local.
function cases.arguments()
  local device = tanto.default_device()
  local kept, all = tanto.Local(device, "uint32", 8), tanto.Global(device, "uint32", 24, 3)
  tanto.launch {
    grid = "3x1",
    args = { kept = kept },
    reader = {
      source = "void kernel(local<uint32> kept, uint32 core_x) { kept.set(7, 70 + core_x); }",
    },
  }
  return {
    grid = "3x1",
    args = {
      kept = kept,
      all = all,
      wide = -(5 << 32) - 6,
      on = false,
      scale = function(core)
        return core.x + 0.5
      end,
    },
    writer = {
      source = [[
        param<uint32> listed;
        param<uint32> named;
        void kernel(int32 small, local<uint32> kept, global<uint32> all, int64 wide, bool on,
                    float scale, uint32 core_x) {
          kept.set(0, small);
          kept.set(1, wide >> 32);
          kept.set(2, wide);
          kept.set(3, on ? 1 : 2);
          kept.set(4, scale * 10);
          kept.set(5, listed);
          kept.set(6, named + EXTRA);
          kept.write(0, all, core_x * 8, 8);
          write_barrier();
        }]],
      params = { 11, named = 12 },
      defines = { EXTRA = 100 },
      args = function(core, named)
        return {
          -3,
          named.kept,
          named.all,
          named.wide,
          named.on,
          named.scale(core),
          core_x = core.x,
        }
      end,
    },
  }
end

-- Two readers, semaphores, a multicast, and a reader on the writer's NoC.
function cases.multicast()
  local grid = tanto.cores "3-4,4-5"
  local box = grid:physical()[1]
  local x = on_device(tanto.rand({ 32, 32 }, { seed = 4 }), { layout = "tile" })
  return {
    split = tanto.split_blocks(grid, 4),
    pipes = { tiles = { "input", to = tanto.empty_like(x, { shape = { 4, 32, 32 } }) } },
    semaphores = { ready = 10, sent = 0 },
    args = { x = x, x0 = box.x_start, y0 = box.y_start, x1 = box.x_end, y1 = box.y_end },
    reader = {
      {
        grid = "3,4",
        noc = 1,
        source = [[
          void kernel(pipe<bfloat16> tiles, global<bfloat16> x, semaphore ready, semaphore sent,
                      uint32 x0, uint32 y0, uint32 x1, uint32 y1) {
            tiles.reserve_back();
            tiles.read(0, x, 0, 1024);
            read_barrier();
            ready.wait(13);
            tiles.write_mcast(0, tiles, 0, 1024, x0, y0, x1, y1, 3);
            sent.set(1);
            sent.set_mcast(sent, x0, y0, x1, y1, 3);
            write_barrier();
            tiles.push_back();
          }]],
      },
      {
        grid = grid - "3,4",
        defines = { X = box.x_start, Y = box.y_start },
        source = [[
          void kernel(pipe<bfloat16> tiles, semaphore ready, semaphore sent) {
            tiles.reserve_back();
            ready.inc(X, Y, 1);
            sent.wait(1);
            tiles.push_back();
          }]],
      },
    },
  }
end

-- A pipe over a local, with an index, a constant tensor, and the options of a math kernel.
function cases.pipe_over_local()
  local x = on_device(tanto.rand({ 64, 32 }, { seed = 5 }), { layout = "tile" })
  return {
    grid = "1,1",
    defines = { T = "bfloat16" },
    locals = { room = 2048 },
    pipes = {
      a = { "input", over = "room", index = 5 },
      two = { "input" },
      b = { "output", to = tanto.empty_like(x) },
    },
    args = { x = x },
    reader = {
      source = [[
        void kernel(local<T> room, global<T> x, pipe<T> a, pipe<T> two) {
          two.reserve_back();
          two.read(0, x, 1024, 1024);
          room.read(0, x, 0, 2048);
          read_barrier();
          two.push_back();
          for (int i = 0; i < 2; i++) { a.reserve_back(); a.push_back(); }
        }]],
    },
    math = { source = SCALE, fp32_dst = true, full_sync = true, stateful = true },
  }
end

function cases.constant_tensor()
  local x = on_device(tanto.rand({ 64, 32 }, { seed = 6 }), { layout = "tile" })
  local spec = exports.doubling(x, tanto.empty_like(x))
  spec.pipes.two = { constant = tanto.rand({ 32, 32 }, { seed = 7 }) }
  return spec
end

-- Headers in three folders, defines, each kind of argument, and names that are not C++.
exports.ODD_NAME = 'y" */ ??/\n../${é}'

function cases.metal(folder)
  folder:write("src/shared/one.h", '\u{FEFF}#include "../two.h"\r\nconstexpr int one = two - 1;\n')
  folder:write("src/two.h", "#pragma once\nconstexpr int two = 2;\n")
  folder:write("lib/two.h", "constexpr int other_two = 20;\n")
  local path = folder:write(
    "src/it's here.cpp",
    [[
#include "api/dataflow/dataflow_api.h"
/* See http://example.org */
#include "shared/one.h" // one
#include "two.h"
#include <two.h>
/*
#include NOWHERE
*/
void kernel_main() {
  constexpr auto args = TensorAccessorArgs<1>();
  const auto y = TensorAccessor(args, get_arg_val<uint32_t>(0), 32);
  const uint32_t page = get_arg_val<uint32_t>(1), room = get_arg_val<uint32_t>(2);
  const uint32_t done = get_semaphore(get_arg_val<uint32_t>(3));
  auto *row = reinterpret_cast<volatile uint32_t *>(room);
  row[0] = one + two + other_two;
  row[1] = TWICE(get_compile_time_arg_val(args.next_compile_time_args_offset()));
  row[2] = get_named_compile_time_arg_val("width") + get_compile_time_arg_val(0);
  row[3] = sizeof TEXT + PLAIN;
  row[4] = get_common_arg_val<uint32_t>(0);
  row[5] = get_common_arg_val<uint32_t>(2);
  row[6] = get_arg_val<uint32_t>(6) + get_arg_val<uint32_t>(7);
  row[7] = page;
  noc_async_write(room, y.get_noc_addr(page), 32);
  noc_async_write_barrier();
  noc_semaphore_inc(get_noc_addr(get_arg_val<uint32_t>(4), get_arg_val<uint32_t>(5), done), 1);
  noc_async_atomic_barrier();
  noc_semaphore_wait(reinterpret_cast<volatile uint32_t *>(done), 1);
}]]
  )
  local y = words({ 2, 8 }, { shard = { strategy = "height", grid = "5,0-1" } })
  local raw = tanto.Global(tanto.default_device(), "uint32", 16, 4)
  return {
    grid = "2x1",
    args = { [exports.ODD_NAME] = y },
    locals = { ["int"] = { size = 8, format = "uint32" } },
    semaphores = { ["2 b"] = 0, ["2-b"] = 0 },
    pipes = { main = { "output", frame_size = 3, page_bytes = 64, format = "uint32" } },
    writer = {
      path,
      format = "metal",
      include_folders = { folder.path .. "/lib" },
      params = { "main", y:accessor_args(), 21, width = 5 },
      defines = { ["TWICE(n)"] = "(2 * (n))", TEXT = '"$(a) `b`"', PLAIN = "1 + 1" },
      args = function(core)
        local other = tanto.cores { 1 - core.x, 0 }
        return { exports.ODD_NAME, "core_x", "int", "2-b", other, "main", common = { 1.5, raw } }
      end,
    },
  }
end

return exports
