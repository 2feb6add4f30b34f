-- The NoC's transaction ids, posted requests, virtual channels and request counts.
-- docs/findings.md has a Metal kernel for each finding.
local findings = require "spec.support.findings"
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"

local case = findings.cases(it, { language = "lua", check = "strict" })

local function strictly(action)
  return findings.under({ check = "strict" }, function()
    return pcall(action)
  end)
end

describe("a store to the source of a write", function()
  local ADVICE = "put noc_async_write_barrier() after that write, or noc_async_writes_flushed() if"
  for title, fix in pairs {
    ["is mended by a barrier"] = { "noc_async_write_barrier()", "" },
    ["is mended by a flush and a later barrier"] = {
      "noc_async_writes_flushed()",
      "noc_async_write_barrier()",
    },
  } do
    case(title, {
      code = "race",
      says = ADVICE,
      reader = ([[
        p:set(0, 1) noc_async_write(get_write_ptr(0), at(0, 11, dram), 4) -- OTHER
        %s -- FIX
        p:set(0, 2) -- HERE
        %s]]):format(table.unpack(fix)),
    })
  end
end)

describe("a barrier for one transaction id", function()
  case("covers no read with another", {
    code = "race",
    says = "noc_async_read_barrier_with_trid(1)",
    reader = [[
      local to = get_write_ptr(0)
      noc_async_read_set_trid(1) noc_async_read(at(0, 11, dram), to, 32) -- OTHER
      noc_async_read_set_trid(2) noc_async_read(at(0, 11, dram), to + 32, 32)
      noc_async_read_barrier_with_trid(2) b:copy(0, p, 8, 8)
      noc_async_read_barrier_with_trid(1) -- FIX
      b:copy(0, p, 0, 8) -- HERE]],
  })

  case("covers the writes with that id too, whereas a flush covers no read", {
    code = "missing_barrier",
    says = "its read from line",
    reader = [[
      noc_async_read_set_trid(4) noc_async_write_set_trid(4)
      noc_async_read(at(0, 11, dram), get_write_ptr(0), 32) -- OTHER
      noc_async_write(get_write_ptr(16), at(0, 11, dram + 64), 32)
      noc_async_write_flushed_with_trid(4) -- BUG
      noc_async_read_barrier_with_trid(4) -- FIX]],
  })

  case("leaves an earlier write with another id in flight at the end", {
    code = "missing_barrier",
    says = "noc_async_write_barrier_with_trid(9)",
    reader = [[
      noc_async_write_set_trid(9) noc_async_write(get_write_ptr(16), at(0, 11, dram), 32) -- OTHER
      noc_async_write_set_trid(1) noc_async_write(get_write_ptr(16), at(0, 1, dram), 32)
      noc_async_write_barrier_with_trid(1) -- BUG
      noc_async_write_barrier() -- FIX]],
  })

  case("names its NoC if that is not the kernel's own", {
    code = "missing_barrier",
    says = "noc_async_read_barrier_with_trid(3, 1)",
    reader = [[
      noc_async_read_set_trid(3, 1) noc_async_read(at(0, 11, dram), get_write_ptr(0), 32, 1)
      noc_async_read_barrier_with_trid(3) -- BUG
      noc_async_read_barrier_with_trid(3, 1) -- FIX]],
  })

  case("needs an id that exists", {
    code = "out_of_bounds",
    says = "no transaction id 16",
    reader = "noc_async_read_barrier_with_trid(16) -- BUG HERE\nnoc_async_read_barrier_with_trid(15)",
  })
end)

-- Each form sends 16 bytes or one word from `a` to `far` on the channel `vc`, and may be `posted`.
local FORMS = {
  write = "noc_async_write<9999, true, posted>(a, far, 16, 0, vc)",
  one_packet = "noc_async_write_one_packet<true, posted>(a, far, 16, 0, vc)",
  state = "noc_async_write_one_packet_set_state<posted>(far, 16, 0, vc), "
    .. "noc_async_write_one_packet_with_state<posted>(a, far)",
  id = "noc_async_write_one_packet_with_trid<true, posted>(a, far, 16, 0, 0, 0, vc)",
  inline = "noc_inline_dw_write<InlineWriteDst::L1, posted>(far, 7, 15, 0, vc)",
  inline_state = "noc_inline_dw_write_set_state<posted, true>(far, 7, 15, 3, 0, vc), "
    .. "noc_inline_dw_write_with_state<false, true, posted>(0)",
  object = "Noc().async_write<Noc::TxnIdMode::DISABLED, response>(CoreLocalMem<uint32_t>(a), "
    .. "UnicastEndpoint{}, 16, {}, {2, 1, a}, vc)",
  object_state = "Noc().set_async_write_state<response>(UnicastEndpoint{}, 16, {2, 1, a}, vc), "
    .. "Noc().async_write_with_state<response>(CoreLocalMem<uint32_t>(a), UnicastEndpoint{}, 16, {}, {2, 1, a})",
}

-- Core 0 sends a word to core 1 and signals it, on NoC 0 or after a barrier on NoC 1. Core 1 asserts that
-- the word has come.
local SENDER = [[
#include "experimental/core_local_mem.h"
#include "experimental/endpoints.h"
#include "experimental/noc.h"
using namespace experimental;
template <bool posted> void send(uint32_t form, uint32_t a, uint64_t far, uint32_t vc) {
  constexpr auto response = posted ? Noc::ResponseMode::POSTED : Noc::ResponseMode::NON_POSTED;
  %s
}
void kernel_main() {
  uint32_t form = get_arg_val<uint32_t>(0), posted = get_arg_val<uint32_t>(1), vc = get_arg_val<uint32_t>(2),
    signal_vc = get_arg_val<uint32_t>(3), waits = get_arg_val<uint32_t>(4);
  uint32_t a = get_write_ptr(0), arrived = get_semaphore(0), ready = get_semaphore(1);
  auto words = (volatile uint32_t *)a;
  noc_local_state_init(1);
  if (get_absolute_logical_x() == 0) {
    for (int i = 0; i < 4; i++) words[i] = 7;
    noc_semaphore_wait((volatile uint32_t *)ready, 1);
    (posted ? send<true> : send<false>)(form, a, get_noc_addr(2, 1, a), vc);
    if (waits) noc_async_write_barrier();
    noc_semaphore_inc(get_noc_addr(2, 1, arrived), 1, waits, signal_vc);
    noc_semaphore_wait((volatile uint32_t *)ready, 2);
  } else {
    words[0] = 0;
    noc_semaphore_inc(get_noc_addr(1, 1, ready), 1);
    noc_semaphore_wait((volatile uint32_t *)arrived, 1);
    ASSERT(words[0] == 7);
    noc_semaphore_inc(get_noc_addr(1, 1, ready), 1);
  }
  noc_async_full_barrier(0), noc_async_full_barrier(1);
}]]

describe("each form of write", function()
  local names, lines, rig, kernel = require("tanto.util.expect").keys(FORMS), {}, nil, nil
  lazy_setup(function()
    for number, name in ipairs(names) do
      lines[number] = ("if (form == %d) %s;"):format(number, FORMS[name])
    end
    rig = metal.rig "0-1,0"
    rig.buffer(0, "uint32", 1)
    tanto.Semaphore(rig.program, rig.grid, 0)
    tanto.Semaphore(rig.program, rig.grid, 0)
    kernel = rig.metal("reader", SENDER:format(table.concat(lines, "\n")))
  end)

  -- Whether some schedule lets the signal overtake the word. strict must report a race just then.
  -- The arguments are the form, whether it is posted, its channel, the signal's channel, and whether
  -- a barrier comes before the signal.
  local function is_unordered(args)
    kernel:set_args(rig.grid, args)
    local ok, outcome = strictly(rig.run)
    assert(ok and #outcome.warnings == 0 or not ok and outcome.code == "race", tostring(outcome))
    local overtaken = false
    for seed = 1, 40 do
      local passed, failure = findings.under({ schedule = seed }, function()
        return pcall(rig.run)
      end)
      if not passed then
        assert.equal("assertion", failure.code, failure.message)
        overtaken = true
        break
      end
    end
    assert.equal(not ok, overtaken)
    return overtaken
  end

  for form, name in ipairs(names) do
    it(name .. " is ordered by its channel, and by a barrier unless it is posted", function()
      assert.is_false(is_unordered { form, 0, 1, 1, 0 })
      assert.is_false(is_unordered { form, 1, 3, 3, 0 })
      assert.is_true(is_unordered { form, 0, 0, 1, 0 })
      assert.is_true(is_unordered { form, 0, 1, 2, 0 })
      assert.is_false(is_unordered { form, 0, 2, 1, 1 })
      assert.is_true(is_unordered { form, 1, 2, 1, 1 })
    end)
  end
end)

describe("the counts of requests", function()
  -- Each case has a part of its finding's message, or false if it is correct, and then its calls.
  local CASES = {
    {
      "1 write too many",
      "noc_async_write_one_packet_set_state<true>(far, 16); noc_async_write_one_packet_with_state(a, far); noc_async_writes_flushed();",
    },
    {
      "1 write too few",
      "noc_async_write_one_packet_set_state(far, 16); noc_async_write_one_packet_with_state<true>(a, far); noc_async_write_barrier();",
    },
    { "2 reads too many", "noc_async_read_inc_num_issued(2); noc_async_read_barrier();" },
    {
      "1 read too few",
      "noc_async_read_set_state(far); noc_async_read_with_state<false>(far, a, 8192 + 16); noc_async_read_inc_num_issued(1); noc_async_read_barrier();",
    },
    {
      false,
      "noc_async_read_set_state(far); noc_async_read_with_state<false>(far, a, 8192 + 16); noc_async_read_inc_num_issued(2); noc_async_read_barrier();",
    },
    { false, "noc_semaphore_inc<true>(get_noc_addr(get_semaphore(0)), 1);" },
    {
      "posted write from line",
      "noc_async_write_one_packet<true, true>(a, far, 16); noc_async_write_barrier();",
    },
    {
      "writes may be in flight",
      "noc_async_write_one_packet_with_trid(a, far, 16, 2); reset_noc_trid_barrier_counter(1 << 2);",
    },
    {
      false,
      "noc_async_write_one_packet_with_trid(a, far, 16, 2); reset_noc_trid_barrier_counter(1 << 3); noc_async_write_barrier();",
    },
    { "DRAM takes no inline write", "noc_inline_dw_write(get_noc_addr(0, 11, 0x2000), 1);" },
  }

  it("are off by what the kernel has not counted, or has counted elsewhere", function()
    local lines = {
      "void kernel_main() { uint32_t a = get_write_ptr(0); uint64_t far = get_noc_addr(a + 16384);",
    }
    for number, given in ipairs(CASES) do
      lines[number + 1] = ("if (get_arg_val<uint32_t>(0) == %d) { %s }"):format(number, given[2])
    end
    local rig = metal.rig()
    rig.buffer(0, "uint32", 8)
    tanto.Semaphore(rig.program, rig.grid, 0)
    local kernel = rig.metal("reader", table.concat(lines, "\n") .. "}")
    for number, given in ipairs(CASES) do
      kernel:set_args(rig.grid, { number })
      local ok, outcome = strictly(rig.run)
      local finding = ok and outcome.warnings[1] or not ok and outcome
      assert.equal(not given[1], not finding, finding and finding.message or given[2])
      assert.matches(given[1] or "", finding and finding.message or "", 1, true)
    end
  end)
end)

describe("two Metal kernels on one NoC", function()
  local READ =
    "noc_async_read(get_noc_addr(a), a + 64 + 64 * NOC_INDEX, 16, 0); noc_async_read_barrier(0);"
  local WRITE = "noc_async_write(a, get_noc_addr(a + 256), 16, 0); noc_async_write_barrier(0);"
  local function warnings_of(given)
    given.language = "metal"
    local ok, outcome = strictly(function()
      return findings.run(given).warnings
    end)
    return ok and outcome or error(outcome)
  end

  it("may make different kinds of request", function()
    assert.same({}, warnings_of { reader = READ, writer = "noc_local_state_init(0);" .. WRITE })
  end)

  it("need the counts of the NoC that is not their own, which Watcher does not check", function()
    assert.matches("call noc_local_state_init%(0%)", warnings_of({ writer = WRITE })[1].message)
    local left = warnings_of { writer = "noc_semaphore_inc(get_noc_addr(s), 1, 0);" }
    assert.matches("in flight: put noc_async_atomic_barrier", left[1].message)
  end)

  it("have no counts from an earlier launch that only took them", function()
    assert.same({}, warnings_of { writer = "noc_local_state_init(0);" })
    assert.matches("call noc_local_state_init%(0%)", warnings_of({ writer = WRITE })[1].message)
  end)

  it("may take turns, if the second reads the counters anew", function()
    local turn = "noc_semaphore_%s((volatile uint32_t *)s, 1);"
    local writer = turn:format "wait" .. "noc_local_state_init(0);" .. READ
    assert.same({}, warnings_of { reader = READ .. turn:format "set", writer = writer })
  end)

  it(
    "count together under dynamic_noc, where an increment takes a read's command buffer",
    function()
      assert.same({}, warnings_of { reader = READ, writer = READ, dynamic_noc = true })
      local reader = [[
      noc_async_read_one_packet_set_state(get_noc_addr(a), 16);
      noc_semaphore_inc(get_noc_addr(s), 1);
      noc_async_read_one_packet_with_state(a, a + 64);
      noc_async_full_barrier();]]
      assert.same({}, warnings_of { reader = reader })
      support.fails("uninitialized", function()
        warnings_of { reader = reader, dynamic_noc = true }
      end, "set up for an increment")
    end
  )
end)
