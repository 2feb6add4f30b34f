-- In half sync, the slots past the last lie in the other half of DST. Using them is a warning while
-- no other section can meet them, and otherwise an error.
local bundle = require "spec.support.bundle"
local compute = require "spec.support.compute"
local findings = require "spec.support.findings"
local support = require "spec.support"

local KERNEL = [[
#include "compute_kernel_api.h"
#include "compute_kernel_api/eltwise_binary.h"
#include "compute_kernel_api/eltwise_unary/eltwise_unary.h"
#include "compute_kernel_api/tile_move_copy.h"
#include "compute_kernel_api/tilize.h"
void kernel_main() {
  constexpr uint32_t a = 0, out = 16, mid = 24;
  cb_wait_front(a, 1), cb_reserve_back(out, 1), cb_reserve_back(mid, 1);
  init_sfpu(a, out), copy_tile_init(a);
#line 1
%s
  cb_push_back(out, 1);
}]]

local INPUT = compute.tiles("bfloat16", function(row, column)
  return row + 2 * column
end)

local function text_of(body, dropped)
  return KERNEL:format(findings.without(body, dropped))
end

local function run(body, dropped, options)
  local case = { a = INPUT, metal = text_of(body, dropped) }
  for name, value in pairs(options or {}) do
    case[name] = value
  end
  return compute.run(case)
end

local function fails(body, says, options)
  local failure = support.fails("dst_overflow", function()
    run(body, "FIX", options)
  end, says)
  assert.equal(findings.line_of(body, "HERE"), failure.line)
end

local kernels = bundle(0)

-- The fixed kernel still borrows, and must copy its input.
local function case(title, says, body)
  local faulty, fixed = kernels:add(text_of(body, "FIX")), kernels:add(text_of(body, "BUG"))
  it(title, function()
    fails(body, says, { metal = kernels:source(), args = { faulty } })
    local result, report = compute.run { a = INPUT, metal = kernels:source(), args = { fixed } }
    assert(result == INPUT)
    assert(#report.warnings > 0)
    for _, warning in ipairs(report.warnings) do
      assert.matches("^dst_overflow: slot %d+ does not exist", warning.message)
    end
  end)
end

local ALONE = "acquire_dst(), copy_tile(a, 0, 9), pack_tile(9, out), release_dst(); // HERE"

describe("a Metal kernel that borrows the other half of DST is stopped", function()
  case(
    "where the section before may not be over",
    "may still be packing or clearing",
    [[
    acquire_dst(), copy_tile(a, 0, 0), pack_tile(0, mid), cb_push_back(mid, 1), release_dst();
    cb_wait_front(mid, 1), acquire_dst();
    copy_tile(mid, 0, 0); // FIX
    copy_tile(a, 0, 8); // HERE
    pack_tile(8, out), release_dst();]]
  )

  case(
    "where that section packs on after its push",
    "may still be packing",
    [[
    acquire_dst(), copy_tile(a, 0, 0), pack_tile(0, mid), cb_push_back(mid, 1);
    pack_tile(0, out); // BUG
    release_dst(), cb_wait_front(mid, 1), acquire_dst();
    copy_tile(mid, 0, 8); // HERE
    pack_tile(8, out), release_dst();]]
  )

  case(
    "where a reserve holds up the release of that section",
    "or clearing",
    [[
    acquire_dst(), copy_tile(a, 0, 0), pack_tile(0, mid), cb_push_back(mid, 1);
    cb_reserve_back(out, 1); // BUG
    release_dst(), cb_wait_front(mid, 1), acquire_dst();
    copy_tile(mid, 0, 8); // HERE
    pack_tile(8, out), release_dst();]]
  )

  case(
    "where the next section may overtake its pack",
    "line 4 may change it before",
    [[
    acquire_dst(), copy_tile(a, 0, 8); // HERE
    pack_tile(8, mid), cb_push_back(mid, 1), release_dst();
    cb_wait_front(mid, 1), acquire_dst();
    copy_tile(a, 0, 0); // BUG
    copy_tile(mid, 0, 0); // FIX
    pack_tile(0, out), release_dst();]]
  )

  case(
    "where the next section has begun before its pack",
    "which the next section holds",
    [[
    tile_regs_acquire(), copy_tile(a, 0, 8), tile_regs_commit();
    tile_regs_acquire(), copy_tile(a, 0, 0); // BUG
    tile_regs_wait(), pack_tile(8, out), tile_regs_release(); // HERE]]
  )

  for what, use in pairs {
    ["adds onto"] = "mul_tiles_init(a, a), mul_tiles(a, a, 0, 0, 1);",
    ["reads"] = "abs_tile_init(), abs_tile(1);",
    ["packs"] = "pack_tile(1, mid);",
  } do
    case("where the next section " .. what .. " what it left", "line 5 expects an empty slot", [[
      acquire_dst(), copy_tile(a, 0, 9); // HERE
      release_dst(), acquire_dst();
      copy_tile(a, 0, 1); // FIX
      copy_tile(a, 0, 0);
      ]] .. use .. [[

      pack_tile(0, out), release_dst();]])
  end

  for what, call in pairs {
    ["a full init"] = "init_sfpu(a, out);",
    ["a call that takes DST itself"] = "tilize_init(a, 1, mid), tilize_block(a, 1, mid);",
  } do
    case(
      "where " .. what .. " follows",
      "line 2 may start a section",
      ALONE .. "\n" .. call .. " // BUG"
    )
  end

  case("where a call that takes DST itself came before", "may still be packing", [[
    tilize_init(a, 1, mid), tilize_block(a, 1, mid), tilize_uninit(a, mid), copy_tile_init(a); // BUG
    ]] .. ALONE)

  it("where it rewrites a borrowed slot after its pack", function()
    support.fails("dst_protocol", function()
      run("acquire_dst(), copy_tile(a, 0, 8), pack_tile(8, mid), copy_tile(a, 0, 8);", "FIX")
    end, "slot 8 is written after its pack")
  end)

  it("after the first section of a 32-bit DST", function()
    local body = [[
      acquire_dst(), copy_tile(a, 0, 5), pack_tile(5, mid), cb_push_back(mid, 1), release_dst();
      cb_wait_front(mid, 1), acquire_dst(), copy_tile(mid, 0, 0), pack_tile(0, out);
      copy_tile(mid, 0, 5); // BUG HERE
      release_dst();]]
    fails(body, "slot 5 does not exist", { fp32_dst = true })
    assert(run(body, "BUG", { fp32_dst = true }) == INPUT)
  end)

  it("in full sync, past both halves, and under strict", function()
    fails(ALONE, "slot 9 does not exist", { fp32_dst = true, full_sync = true })
    fails(ALONE, "slot 9 does not exist", { fp32_dst = true })
    fails(ALONE:gsub("9", "16"), "slot 16 does not exist")
    findings.under({ check = "strict" }, function()
      fails(ALONE, "slot 9 does not exist")
    end)
  end)
end)
