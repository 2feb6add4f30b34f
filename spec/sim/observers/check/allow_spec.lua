-- The setting `allow`, and what a kernel computes once the setting has let its mistake through.
local compute = require "spec.support.compute"
local findings = require "spec.support.findings"
local support = require "spec.support"
local tanto = require "tanto"

describe("the setting allow", function()
  local MISALIGNED = { grid = "0-2,0", reader = "for (int i = 0; i < 5; i++) a.read(1, b, 2, 3);" }

  it("turns a code into one warning for each line, with a count", function()
    local report = findings.under({ allow = "race, misaligned" }, function()
      return findings.run(MISALIGNED)
    end)
    assert.equal(1, #report.warnings)
    local warning = report.warnings[1]
    assert.same(
      { "misaligned", "reader.cpp", 1, "reader", { x = 0, y = 0 }, 15 },
      { warning.code, warning.file, warning.line, warning.kernel, warning.core, warning.count }
    )
    assert.matches("^misaligned: the NoC cannot", tostring(warning))
  end)

  it("leaves an error if its code is not listed, or if the kernel cannot go on", function()
    findings.under({ allow = "race,out_of_bounds" }, function()
      support.fails("misaligned", function()
        findings.run(MISALIGNED)
      end)
      support.fails("out_of_bounds", function()
        findings.run { reader = "a.set(1 << 20, 0);" }
      end)
    end)
  end)

  it(
    "refuses a code that cannot be allowed, as check and schedule refuse their bad values",
    function()
      for _, bad in ipairs {
        { allow = "rice" },
        { allow = "deadlock" },
        { check = "all" },
        { schedule = -1 },
      } do
        support.fails("bad_argument", function()
          tanto.configure(bad)
        end, (next(bad)))
      end
    end
  )
end)

-- The kernels assert their own results. Without the setting, they must stop with the first code
-- that `allow` lists.
local function runs_on(title, allow, case)
  it(title, function()
    support.fails(allow:match "[^,]+", function()
      findings.run(case)
    end)
    for _, settings in ipairs { { profile = true }, { check = "strict" }, { schedule = 1 } } do
      settings.allow = allow .. ",uninitialized,race"
      support.with_settings(settings, { profile = false }, function()
        assert.is_true(#findings.under(settings, function()
          return findings.run(case).warnings
        end) > 0)
      end)
    end
  end)
end

describe("with its finding allowed, a kernel", function()
  runs_on("reaches the local that lies after its own", "out_of_bounds", {
    reader = "b.set(1, 5); a.set(1024, 9); assert(a.get(1025) == 5 && b.get(0) == 9);",
  })

  runs_on("reads and writes the pages that would follow a global's", "out_of_bounds", {
    reader = [[
      for (uint32 i = 0; i < 16; i++) a.set(i, 70 + i);
      a.write(0, x, 4096 + 1024 * 1200, 16); write_barrier();
      b.read(0, x, 4096 + 1024 * 1200, 16); b.read(16, x, 4088, 16); read_barrier();
      assert(b.get(15) == 85 && b.get(23) == 4095);]],
  })

  runs_on("reads such a page by its number", "out_of_bounds", {
    reader = [[
      a.set(0, 70); a.write(0, x, 5 * 1024, 1); write_barrier();
      b.read(0, x, 5, 0, 1); read_barrier();
      assert(b.get(0) == 70);]],
  })

  runs_on("pushes across the end, and its pointer goes on past it", "pipe_protocol", {
    language = "lua",
    size = 3,
    reader = [[
      local start = get_write_ptr(0)
      for _ = 1, 2 do cb_reserve_back(0, 2) cb_push_back(0, 2) cb_wait_front(0, 2) cb_pop_front(0, 2) end
      assert(get_write_ptr(0) == start + 4 * 4096 and get_read_ptr(0) == start + 4 * 4096)]],
  })

  runs_on("pushes more than there is room for, and the consumer gets as many", "pipe_protocol", {
    reader = "for (int i = 0; i < 3; i++) p.push_back(); s.set(1);",
    writer = "s.wait(1); for (int i = 0; i < 3; i++) { p.wait_front(); p.pop_front(); }",
  })

  runs_on("waits for nothing on a buffer that it has popped too far", "pipe_protocol", {
    reader = "p.pop_front(); p.wait_front();",
  })

  runs_on("has the low bits of an odd address ignored", "misaligned,out_of_bounds", {
    language = "metal",
    reader = [[
      volatile uint32_t odd = 2, null = 0, own[2] = {1, 2};
      *(volatile uint32_t *)(a + odd) = 0x11223344;
      ASSERT(*(volatile uint16_t *)(a + odd + 1) == 0x1122 && *(volatile uint32_t *)((uint32_t)own + odd) == 1);
      *(volatile uint32_t *)(null + 64) = 6;
      ASSERT(*(volatile uint32_t *)(null + 64) == 6);]],
  })

  it("finds in its next section what it wrote past the last slot of this one", function()
    local function ramp(row, column, tile)
      return row + column + 64 * tile
    end
    local case = {
      a = compute.tiles("bfloat16", ramp, 2),
      llk = [[
        init_sfpu(A, OUT)
        acquire_dst() copy_tile(A, 0, 1) copy_tile(A, 1, 9) release_dst()
        acquire_dst() pack_tile(1, OUT) release_dst()]],
    }
    local result = findings.under({ allow = "dst_overflow" }, function()
      return compute.run(case)
    end)
    assert(result == case.a:sub(2049))
  end)

  it("is still stopped once a counter would wrap, or at an address outside L1", function()
    findings.under({ allow = "pipe_protocol,out_of_bounds", check = "strict" }, function()
      for _, call in ipairs { "push_back", "pop_front" } do
        support.fails("pipe_protocol", function()
          findings.run { reader = ("while (true) p.%s();"):format(call) }
        end)
      end
      support.fails("out_of_bounds", function()
        findings.run { reader = "a.read(0, x, 0, 1 << 30);" }
      end, "outside L1")
    end)
  end)
end)
