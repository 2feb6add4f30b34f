-- The setting sfpu = checkout, seen from processes whose TT_METAL_HOME is a stand-in.
local checkout = require "spec.support.checkout"
local clang = require "spec.support.clang"
local support = require "spec.support"

-- Runs one kernel on a tile of -3, once for each value of the setting sfpu among its arguments. With
-- none, it runs once under TANTO_SFPU.
local SCRIPT = [[
  local tanto, metal = require "tanto", require "spec.support.metal"
  local run = metal.pipeline(arg[1])
  for i = 2, math.max(#arg, 2) do
    tanto.configure { sfpu = arg[i] }
    local ok, result = pcall(run, metal.tiles(1, function() return -3 end), "", 1)
    print(ok and metal.element(result, 1023) or ("%s at %s:%s\n%s"):format(
      result.code, result.file, result.line, result.message))
  end]]

-- The calls are on line 5.
local KERNEL = [[
#include "%s"
void kernel_main() {
  init_sfpu(0, 16), cb_wait_front(0, 1), cb_reserve_back(16, 1);
  acquire_dst(), copy_tile(0, 0, 0);
  %s;
  pack_tile(0, 16), release_dst(), cb_pop_front(0, 1), cb_push_back(16, 1);
}]]
local EXP, API = "compute_kernel_api/eltwise_unary/exp.h", "compute_kernel_api.h"

describe("the SFPU code of a checkout", function()
  local folder, home, path

  local function write_home(name, text)
    folder:write("home/" .. name, text)
  end

  -- The output, and how many times clang has run for a math kernel. `given` has more `variables`,
  -- and `settings` to run under.
  local function run(header, calls, given)
    given = given or {}
    local words = {
      "env",
      "TANTO_SFPU=checkout",
      "TT_METAL_HOME=" .. home,
      "TANTO_CACHE_DIR=" .. folder.path .. "/cache",
      "PATH=" .. path,
    }
    local program = { support.program, folder.path .. "/script.lua", KERNEL:format(header, calls) }
    for _, more in ipairs { given.variables or {}, program, given.settings or {} } do
      table.move(more, 1, #more, #words + 1, words)
    end
    local output, builds = clang.count(folder, words, "tt_llk_wormhole_b0")
    return output:gsub("\n$", ""), builds
  end

  local function refuses(output, ...)
    for _, text in ipairs { ... } do
      assert.matches(text, output, 1, true)
    end
  end

  lazy_setup(function()
    folder = support.folder()
    home = folder.path .. "/home"
    checkout.write(write_home)
    folder:write("script.lua", SCRIPT)
    path = clang.install(folder)
  end)
  lazy_teardown(function()
    local _ <close> = folder
  end)

  it("takes the place of the built-in ops, for as long as the setting says", function()
    local settings = { "checkout", "builtin", "checkout" }
    assert.same(
      { "-2.0\n3.0\n-2.0", 1 },
      { run(API, "abs_tile_init(), abs_tile(0)", { settings = settings }) }
    )
  end)

  it("is built once, and again when one of its files changes", function()
    local function result()
      return { run(EXP, "exp_tile_init(), exp_tile(0)") }
    end
    assert.same({ { "-1.0", 1 }, { "-1.0", 0 } }, { result(), result() })
    write_home(checkout.factor_file, "#define FACTOR 4.0f")
    local changed = result()
    checkout.write(write_home)
    assert.same({ "-7.0", 1 }, changed)
  end)

  it("is found by the header's other name, and through a header that includes it", function()
    for _, header in ipairs { "api/compute/eltwise_unary/exp.h", "compute_kernel_api/softmax.h" } do
      assert.equal("-1.0", (run(header, "exp_tile_init(), exp_tile(0)")))
    end
  end)

  it("serves a kernel that names its threads", function()
    local calls = "MATH(sfpu::load_five()); exp_tile(0); PACK(tensix_sync())"
    assert.same({ "-1.0", 4 }, { run(EXP, calls) })
  end)

  it("is there for every thread of a kernel that includes ckernel_sfpu.h", function()
    local calls = "sfpu::load_five(), exp_tile(0); PACK(tensix_sync())"
    assert.equal("-1.0", (run('ckernel_sfpu.h"\n#include "' .. EXP, calls)))
  end)

  it("gives sfpu_reduce_init the LLK's own init", function()
    local calls = "sfpu_reduce_init<MAX, DataFormat::Float32>(), exp_tile(0)"
    assert.equal("1.0", (run(API .. '"\n#include "' .. EXP, calls)))
  end)

  it("does not replace the calls of tanto/contract.h", function()
    local calls = "compute::sfpu_abs_init(), compute::sfpu_abs_dest(0)"
    assert.equal("3.0", (run("tanto/contract.h", calls)))
  end)

  it("has its mistakes put down to the kernel's line", function()
    refuses(run(EXP, "exp_tile(0)"), "missing_init at math.cpp:5", "LReg 12")
    refuses(run(EXP, "exp_tile<1>(0)"), "compile at math.cpp:5", "no such kind")
    refuses(run(API, "exp_tile(0)"), "compile at math.cpp:5", "needs its header")
  end)

  it("is refused, with the cause, where it cannot be had", function()
    local function with(variable)
      return (run(API, "", { variables = { variable } }))
    end
    refuses(with "TT_METAL_HOME=", "bad_argument", "TT_METAL_HOME is not set")
    refuses(with("TT_METAL_HOME=" .. home .. "/absent"), "io", "cannot be opened")
    refuses(with("TT_METAL_HOME=" .. folder.path), "io", "has no tt_metal/include/")
    refuses(with "TANTO_ARCH=blackhole", "bad_argument", "this device is a blackhole")
    os.remove(home .. "/" .. checkout.llk_file)
    local without_llk = with "TANTO_SFPU=checkout"
    checkout.write(write_home)
    refuses(without_llk, "io", "git submodule update")
  end)
end)
