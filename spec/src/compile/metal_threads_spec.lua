-- Which kernels are also built for each thread, by the entries that they leave in a fresh cache.
local support = require "spec.support"

local SCRIPT = [[
  local rig = require("spec.support.metal").rig()
  rig.metal(arg[1], arg[2] .. "\nvoid kernel_main() {}")
  rig.run()]]

describe("a Metal kernel", function()
  local folder, script
  local entries = 0

  lazy_setup(function()
    folder = support.folder()
    script = folder:write("script.lua", SCRIPT)
  end)

  lazy_teardown(function()
    local _ <close> = folder
  end)

  -- How many entries a kernel adds to the cache.
  local function builds(kind, text)
    local cache = "TANTO_CACHE_DIR=" .. folder.path
    support.output_of { "env", cache, support.program, script, kind, text }
    local before = entries
    entries = select(2, support.run({ "ls", folder.path .. "/metal" }):gsub("kernel%-", ""))
    return entries - before
  end

  it("is built once if it only seems to name a thread", function()
    local text = [[// UNPACK(x)
      /* MATH(x) */ const char *text = "\" PACK(x)";
      int PACK_RELU, FAST_MATH;
      #if defined(COMPILE_FOR_TRISC)
      void say() { DPRINT << 1; }
      #endif]]
    assert.equal(1, builds("math", text))
    assert.equal(1, builds("reader", "#ifdef TRISC_MATH\n#endif"))
  end)

  it("is built for each thread too if it names one, and then cached", function()
    local text = [[int n = 1'000, quote = '"'; PACK(int x;)]]
    assert.equal(4, builds("math", text))
    assert.equal(0, builds("math", text))
    assert.equal(4, builds("math", "// A carriage return ends this line.\rPACK(int x;)"))
  end)
end)
