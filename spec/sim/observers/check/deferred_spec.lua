-- Mistakes that are errors only once they have an effect, or only under strict.
local findings = require "spec.support.findings"
local metal = require "spec.support.metal"
local support = require "spec.support"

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
