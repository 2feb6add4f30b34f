-- Bytes that a Metal kernel moves from or to where it should not: a warning, until they are used.
local bundle = require "spec.support.bundle"
local findings = require "spec.support.findings"
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"

local OPENING = [[
#define X(offset) get_noc_addr_from_bank_id<true>(0, get_arg_val<uint32_t>(0) + offset)
#define Y(offset) get_noc_addr_from_bank_id<true>(0, get_arg_val<uint32_t>(1) + offset)
#define FETCH(from, to, bytes) noc_async_read(from, to, bytes), noc_async_read_barrier()
#define SEND(from, to, bytes) noc_async_write(from, to, bytes), noc_async_write_barrier()
#define LOAD(address) (void)*(volatile uint32_t *)(address)
]]
local MATH_OPENING = [[
#include "compute_kernel_api.h"
#include "compute_kernel_api/eltwise_unary/eltwise_unary.h"
#include "compute_kernel_api/tile_move_copy.h"
]]
local BYTES = 8192
local BUNDLES = { reader = bundle(2), math = bundle(2), writer = bundle(2) }

-- float32 values that the source registers keep whole.
local INPUT = ""
for i = 1, BYTES // 4 do
  INPUT = INPUT .. string.pack("<f", i % 1000 + 1)
end

local device

before_each(function()
  tanto.default_device():close()
  device = tanto.default_device()
end)

after_each(function()
  device:close()
end)

-- Adds the case's kernels, without their lines that have the mark `dropped`, to the bundles.
local function add_kernels(case, dropped)
  local numbers = {}
  for kind, kernels in pairs(BUNDLES) do
    local opening = (kind == "math" and MATH_OPENING or OPENING) .. "#line 1\nvoid kernel_main() {"
    numbers[kind] = case[kind]
      and kernels:add(opening .. findings.without(case[kind], dropped) .. "\n}")
  end
  return numbers
end

-- Buffers 0 and 16 lie side by side, with two pages of half a tile each. X and Y are a page each.
local function run(case, numbers)
  local rig = metal.rig(case.cores)
  local x, y =
    tanto.Global(device, "uint8", BYTES, { page_bytes = BYTES }),
    tanto.Global(device, "uint8", BYTES, { page_bytes = BYTES })
  rig.queue:enqueue_write(x, INPUT)
  device:set_unowned("l1", case.unowned or "error")
  device:set_unowned("dram", case.unowned or "error")
  for index, kind in ipairs { "input", "output" } do
    local options = { index = (index - 1) * 16, page_bytes = 2048 }
    tanto.Pipe(rig.program, rig.grid, kind, "float32", 2, 1, options)
  end
  for kind, number in pairs(numbers) do
    local args = { x:address(), y:address(), number }
    rig.metal(kind, BUNDLES[kind]:source(), { args = args, fp32_dst = kind == "math" or nil })
  end
  local report = rig.run()
  return report, rig.queue:enqueue_read(y)
end

-- The fixed kernels still move junk, but do not use it. They copy `sends` bytes from X to Y.
local function case(title, given)
  local faulty, fixed = add_kernels(given, "FIX"), add_kernels(given, "BUG")
  it(title, function()
    local failure = support.fails(given.code or "out_of_bounds", function()
      run(given, faulty)
    end, given.says)
    assert.same({ findings.marked(given, "HERE") }, { failure.kernel, failure.line })
    local report, output = run(given, fixed)
    assert(#report.warnings > 0)
    for _, warning in ipairs(report.warnings) do
      assert(warning.code == "out_of_bounds" or warning.code == "pipe_protocol", warning.message)
    end
    assert(output:sub(1, given.sends or 0) == INPUT:sub(1, given.sends or 0))
    findings.under({ check = "strict" }, function()
      support.fails("out_of_bounds", function()
        run(given, fixed)
      end)
    end)
  end)
end

local FROM_FIRMWARE = "uint32_t p = get_write_ptr(0); FETCH(get_noc_addr(0x400), p, 64); // HERE\n"

describe("a read of the firmware's L1 is an error once its bytes are", function()
  for what, use in pairs {
    loaded = "LOAD(p + 60);",
    sent = "SEND(p, Y(0), 64);",
    copied = "__builtin_memcpy((void *)(p + 128), (void *)p, get_tile_size(0) / 64 + p % 2);",
    ["waited for"] = "noc_semaphore_wait_min((volatile uint32_t *)p, 0);",
  } do
    case(what, {
      says = "the reader at reader.cpp:3 uses those bytes",
      reader = FROM_FIRMWARE .. "FETCH(X(0), p, 64); // FIX\n" .. use,
    })
  end

  for round, offset in pairs { first = 64, second = 0, third = 188 } do
    case(("loaded from the %s round of a loop"):format(round), {
      says = "reader.cpp:5 uses",
      reader = ([[
        uint32_t p = get_write_ptr(0); static volatile uint32_t places[] = { 64, 0, 128 }, rounds = 3;
        _Pragma("GCC unroll 1") for (uint32_t i = 0; i < rounds; i++)
          FETCH(get_noc_addr(0x400), p + places[i], 64); // HERE
        LOAD(p + 192);
        LOAD(p + %d); // BUG]]):format(offset),
    })
  end

  -- The gaps between up to 16 pieces are sound.
  for pieces, sound in pairs { [16] = 32, [40] = 40 * 64 } do
    case(("loaded from the last of %d pieces"):format(pieces), {
      says = "reader.cpp:5 uses",
      reader = ([[
        uint32_t p = get_write_ptr(0); volatile uint32_t rounds = %d;
        _Pragma("GCC unroll 1") for (uint32_t i = 0; i < rounds; i++)
          FETCH(get_noc_addr(0x400), p + 64 * i, 32); // HERE
        LOAD(p + %d);
        LOAD(p + 64 * (rounds - 1)); // BUG]]):format(pieces, sound),
    })
  end

  case("loaded before any other call", {
    reader = "uint32_t p = get_write_ptr(0); noc_async_read(get_noc_addr(0x400), p, 64); // HERE\nLOAD(p); // BUG",
  })

  case("unpacked", {
    says = "the math kernel at math.cpp:2 uses",
    reader = FROM_FIRMWARE .. "cb_push_back(0, 2);",
    math = [[
      init_sfpu(0, 16), cb_wait_front(0, 2);
      acquire_dst(), copy_tile(0, 0, 0), release_dst(); // BUG]],
  })

  case("read by another core", {
    cores = { 0, 0, 1, 0 },
    says = "reader.cpp:6 uses",
    reader = [[
      uint32_t p = get_write_ptr(0), flag = get_write_ptr(16);
      if (my_x[0] == 1) FETCH(get_noc_addr(0x400), p, 64); // HERE
      if (my_x[0] == 1) noc_inline_dw_write(get_noc_addr(2, 1, flag), 7), noc_async_write_barrier();
      if (my_x[0] == 1) return;
      noc_semaphore_wait((volatile uint32_t *)flag, 7), *(volatile uint32_t *)flag = 0;
      FETCH(get_noc_addr(1, 1, p), p, 64); // BUG]],
  })

  local only_reads = add_kernels({ reader = FROM_FIRMWARE }, "BUG")
  it("read by the host, until it writes there", function()
    run({}, only_reads)
    local queue = tanto.Queue(device, 0)
    local place = { memory = "l1", x = 0, y = 0, address = device:chip().l1.base }
    support.fails("out_of_bounds", function()
      queue:enqueue_read_at(place, 4)
    end, "the host reads those bytes")
    queue:enqueue_write_at(place, INPUT:sub(1, 64))
    assert(queue:enqueue_read_at(place, 64) == INPUT:sub(1, 64))
  end)
end)

describe("a read past the end of", function()
  case("its source is an error once the rest is used", {
    says = "reach page 12",
    unowned = "warning",
    reader = [[
      FETCH(X(8128), get_write_ptr(0), 128); // HERE
      LOAD(get_write_ptr(0) + 60);
      LOAD(get_write_ptr(0) + 64); // BUG]],
  })

  local OVERRUN = "FETCH(X(0), get_write_ptr(0), 4096 + 64); // HERE\n"

  case("its target is an error once the rest is used", {
    says = "pass the end of buffer 0",
    sends = 4096,
    reader = OVERRUN
      .. "SEND(get_write_ptr(0), Y(0), 4096);\nLOAD(get_write_ptr(0) + 4096); // BUG",
  })

  case("its target is an error if the next buffer is in use", {
    reader = "LOAD(get_write_ptr(16)); // BUG\n" .. OVERRUN,
  })

  case("its target is an error once what a later round put there is used", {
    says = "reader.cpp:5 uses",
    reader = [[
      uint32_t p = get_write_ptr(0) + 4064;
      volatile uint32_t rounds = 2;
      _Pragma("GCC unroll 1") for (uint32_t i = 0; i < rounds; i++)
        FETCH(X(0), p + i * 2048, 64); // HERE
      LOAD(p + 2048); // BUG]],
  })

  case("its target is an error once the pages that it lost are pushed", {
    says = "reader.cpp:3 pushes the pages",
    reader = OVERRUN .. "cb_push_back(0, 2);\ncb_reserve_back(0, 1), cb_push_back(0, 1); // BUG",
    writer = "cb_wait_front(0, 2), cb_pop_front(0, 2);",
  })

  case("its target is an error if it could land on what another kernel writes later", {
    says = "writer.cpp:3 uses",
    sends = 64,
    reader = OVERRUN .. "cb_push_back(0, 2);",
    writer = [[
      cb_wait_front(0, 1); // FIX
      FETCH(X(0), get_write_ptr(16), 64);
      SEND(get_write_ptr(16), Y(0), 64);]],
  })
end)

describe("the last tile of a buffer whose pages are too small is an error", function()
  -- The math kernel copies two tiles, and may take a `step` before it packs them.
  local function copying(given, step)
    given.unowned = "warning"
    given.reader = "FETCH(X(0), get_write_ptr(0), 4096), cb_push_back(0, 2);"
    given.math = ([[
      init_sfpu(0, 16), copy_tile_init(0), cb_wait_front(0, 2), cb_reserve_back(16, 2), acquire_dst();
      copy_tile(0, 0, 0), copy_tile(0, 1, 1); // %s
      %s
      pack_tile(0, 16), pack_tile(1, 16); // %s
      release_dst(), cb_push_back(16, 2);]]):format(
      step and not step:find "HERE" and "HERE" or "",
      step or "",
      step and "" or "HERE"
    )
    given.writer = "cb_wait_front(16, 2), SEND(get_read_ptr(16), Y(0), 4096);\n"
      .. (given.writer or "")
    given.sends = 4096
    return given
  end

  case(
    "if math works on it",
    copying({ says = "unpacks past its end" }, "abs_tile_init(), abs_tile(1); // BUG")
  )
  case(
    "if its end is packed into a buffer",
    copying({ says = "math.cpp:3 uses" }, "pack_tile<true>(1, 16, 0); // BUG")
  )
  case(
    "if a result's end is packed past the buffer",
    copying(
      { code = "pipe_protocol", says = "loses that part of its result" },
      "pack_tile<true>(0, 16, 1); // BUG HERE"
    )
  )
  case(
    "if its end is sent",
    copying {
      code = "pipe_protocol",
      says = "packs past its end",
      writer = "SEND(get_read_ptr(16) + 64, Y(64), 4096); // BUG",
    }
  )
  case(
    "if its end is sent past a buffer, and read back",
    copying {
      code = "pipe_protocol",
      says = "writer.cpp:3 uses",
      writer = "SEND(get_read_ptr(16) + 64, Y(4160), 4096);\nFETCH(Y(8192), get_write_ptr(0), 64); // BUG",
    }
  )
end)
