-- What a kernel computes once `allow` has let its mistake through, and the steps that need no leave.
local compute = require "spec.support.compute"
local findings = require "spec.support.findings"
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"

-- The kernels assert their own results. Without the setting they must stop with the first code.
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
      if get_write_ptr(0) ~= start + 4 * 4096 or get_read_ptr(0) ~= start + 4 * 4096 then k.fail() end]],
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

describe("a last pop of what is not there", function()
  it("is only a warning, however many pages it takes and whatever came before", function()
    for _, reader in ipairs {
      "cb_push_back(0, 1) cb_wait_front(0, 1) get_read_ptr(0) for _ = 1, 3 do cb_pop_front(0, 1) end",
      "cb_push_back(0, 1) cb_wait_front(0, 1) cb_pop_front(0, 1) cb_pop_front(0, 2)",
      "cb_reserve_back(0, 1) get_read_ptr(0) cb_pop_front(0, 1)",
      "cb_pop_front(0, 4)",
    } do
      local warnings = findings.run({ language = "lua", reader = reader }).warnings
      assert.matches("pop only what was waited for", warnings[1].message)
    end
  end)
end)

describe("math outside DST's lock", function()
  local function stops(title, math)
    it(title, function()
      findings.verify {
        language = "metal",
        format = "bfloat16",
        code = "dst_protocol",
        math = "init_sfpu(0, 16); "
          .. math
          .. "\ntile_regs_wait(); cb_reserve_back(16, 1); pack_tile(0, 16); tile_regs_release();",
      }
    end)
  end

  stops(
    "is an error if it reads what was committed",
    [[
    fill_tile_init(); tile_regs_acquire(); fill_tile(0, 1.0f); exp_tile_init();
    tile_regs_commit(); // BUG
    exp_tile(0); // HERE
    tile_regs_commit(); // FIX]]
  )

  stops(
    "is an error if the pack finds nothing in its place",
    [[
    fill_tile_init(); tile_regs_acquire();
    tile_regs_commit(); // BUG
    fill_tile(0, 1.0f); // HERE
    tile_regs_commit(); // FIX]]
  )

  stops(
    "is reported at the call whose result is packed",
    [[
    fill_tile_init();
    tile_regs_acquire(); // FIX
    fill_tile(1, 1.0f);
    fill_tile(0, 1.0f); // HERE
    tile_regs_acquire(); // BUG
    tile_regs_commit();]]
  )
end)

describe("a write whose source runs past its pipe", function()
  it("is a warning under basic, and an error under strict", function()
    local case = {
      language = "lua",
      reader = "noc_async_write(get_read_ptr(16) + 8160, at(0, 11, dram), 64) noc_async_write_barrier()",
    }
    assert.matches("pass the end of 'q'", findings.run(case).warnings[1].message)
    findings.under({ check = "strict" }, function()
      support.fails("out_of_bounds", function()
        findings.run(case)
      end)
    end)
  end)
end)

describe("a tile that is larger than its page", function()
  it("is reported as that, and not as a page that the kernel never named", function()
    local rig = metal.rig()
    tanto.Pipe(rig.program, rig.grid, "input", "bfloat16", 2, 1, { index = 0, page_bytes = 192 })
    local source =
      "return function(k) local _ENV = k.llk; init_sfpu(0, 0) acquire_dst() copy_tile(0, 0, 0) end"
    tanto
      .Kernel(rig.program, rig.grid, "math", "lua", "math.lua", nil, nil, { source = source })
      :set_args(rig.grid, {})
    support.fails(
      "out_of_bounds",
      rig.run,
      "a tile of bfloat16 has 2048 bytes, but a page of buffer 0 has 192"
    )
  end)
end)

describe("an argument that the host did not give", function()
  local rig, kernel
  lazy_setup(function()
    rig = metal.rig()
    rig.buffer(0, "uint32", 1)
    kernel = rig.metal(
      "reader",
      [[
      struct Kept { uint32_t words[40]; };
      __attribute__((noinline)) void keep(Kept &to, const Kept &from) { to = from; }
      void kernel_main() {
        uint32_t use = get_arg_val<uint32_t>(0), dead = get_semaphore(get_arg_val<uint32_t>(9));
        Kept first = {{use, 3 * get_arg_val<uint32_t>(1)}}, second;
        keep(second, first);
        auto *out = (volatile uint32_t *)get_write_ptr(0);
        dead = get_write_ptr(get_common_arg_val<uint32_t>(0));
        out[100] = out[101]; // which nothing wrote
        out[0] = second.words[0];
        if (use == 1 && second.words[1] > 5) out[1] = 0;
        if (use == 2) out[1] = second.words[1];
        if (use == 3) keep(*(Kept *)out, second);
        if (use == 4) cb_reserve_back(0, second.words[1]);
        if (use == 5) get_local_cb_interface(0).fifo_rd_ptr += second.words[1];
      }]]
    )
  end)

  it("does no harm on the stack, or in a copy there", function()
    kernel:set_args(rig.grid, { 0 })
    assert.same({}, rig.run().warnings)
  end)

  it("is an error at its read once it is used in any way, at any level", function()
    for use = 1, 5 do
      kernel:set_args(rig.grid, { use })
      for _, check in ipairs { "basic", "strict" } do
        local failure = findings.under({ check = check }, function()
          return support.fails(
            "out_of_bounds",
            rig.run,
            "reads argument 1, but the host gave this core 1"
          )
        end)
        assert.equal(5, failure.line)
      end
    end
  end)
end)
