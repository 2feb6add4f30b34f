-- What works in a Metal kernel's usual build works in a debugger's.
local support = require "spec.support"
local tanto = require "tanto"

local function kernel(body, params)
  local source = "void kernel_main() {\n" .. body .. "\n}"
  return { "k.cpp", format = "metal", source = source, params = params, args = { "words" } }
end

local function debugged(spec)
  spec.locals = { words = { format = "uint32", size = 16 } }
  return tanto.debug(function()
    return tanto.launch(spec)
  end, { watch = "nan", on_stop = error }).results[1]
end

describe("an unoptimised build", function()
  it("finds a compile argument by its name while it runs", function()
    debugged { reader = kernel('ASSERT(get_named_ct_arg("width") == 7);', { width = 7 }) }
  end)

  it("has the stack for long SFPU code, which a card would not need", function()
    local report = debugged {
      pipes = { a = { "input", format = "bfloat16" } },
      math = kernel(
        ([[
        init_sfpu(0, 0), acquire_dst();
        _llk_math_eltwise_unary_sfpu_params_<false>([] {
          vFloat x = 1.0f;
          %s
          dst_reg[0] = x;
        }, 0, VectorMode::None);
        release_dst();]]):format(
          ("v_if(x > 0.5f) { x = x * 0.75f + 0.25f; } v_endif;\n"):rep(40)
        )
      ),
    }
    assert(report.sizes.math.stack_bytes > 64 << 10)
    assert.same({}, report.warnings)
  end)

  it("stops at an else-if where its condition runs", function()
    local seen = {}
    tanto.debug(function()
      tanto.launch {
        args = { words = 0 },
        reader = kernel [[
          for (int i = 0, sum = 0; i < 3; i++) {
            if (i == 0) {
              sum += 1;
            } else if (i == 1) {
              sum += 2;
            }
          }]],
      }
    end, {
      at = "k.cpp:5",
      on_stop = function(stop)
        seen[#seen + 1] = stop.variables.i
      end,
    })
    assert.same({ 1, 2 }, seen)
  end)

  it("explains a link error for a call that an optimised build folds into a constant", function()
    support.fails("compile", function()
      debugged { reader = kernel "float two = 2; ASSERT(__builtin_powf(two, 3) == 8);" }
    end, "powf", "unoptimised")
  end)

  it("tells a loop that polls from one that counts", function()
    local WORDS = "auto w = get_arg_val<volatile uint32_t *>(0);"
    local function run(loop)
      return debugged {
        semaphores = { go = 0 },
        reader = kernel(WORDS .. [[
          w[0] = w[1] = 0;
          noc_semaphore_set((volatile uint32_t *)get_semaphore(0), 1);
          ]] .. loop),
        writer = kernel(WORDS .. [[
          noc_semaphore_wait((volatile uint32_t *)get_semaphore(0), 1);
          w[9] = 7, w[0] = 1, w[1] = 1;]]),
      }
    end
    support.with_settings({ check = "strict" }, { check = "basic" }, function()
      assert.same({}, run("while (w[0] == 0 || w[1] == 0) {} ASSERT(w[9] == 7);").warnings)
      support.fails("race", function()
        run "uint32_t sum = 0; for (int i = 0; i < 3; i++) sum += w[0];"
      end)
    end)
  end)
end)
