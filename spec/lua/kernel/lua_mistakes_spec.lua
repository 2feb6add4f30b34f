-- What is reported about a mistake in a Lua kernel.
local lua_kernel = require "spec.support.lua_kernel"
local support = require "spec.support"
local tanto = require "tanto"

local fails, here, launcher = support.fails, lua_kernel.here, lua_kernel.launcher

describe("a Lua kernel's mistake", function()
  local function with_pipe(kernel)
    return launcher(kernel, { pipes = { rows = { "input", format = "bfloat16" } } })
  end

  it("names the file, line, core and kernel", function()
    local line = here() + 3
    local kernel = function(k)
      if k.core.x == 2 then
        return k.core.z + 1
      end
    end
    local failure =
      fails("assertion", launcher(kernel, { grid = "4x1" }), "arithmetic", "field 'z'")
    assert.matches("lua_mistakes_spec.lua$", failure.file)
    assert.same(
      { line, "reader", { x = 2, y = 0 } },
      { failure.line, failure.kernel, failure.core }
    )
  end)

  it("is found by the checks of compiled kernels", function()
    local line = here() + 3
    local kernel = with_pipe(function(k)
      k.rows:reserve_back()
      k.rows:set(1024, 1)
    end)
    assert.equal(line, fails("out_of_bounds", kernel, "'rows'").line)
  end)

  it("is described in a deadlock", function()
    local line = here()
    fails("deadlock", function()
      tanto.launch {
        pipes = { rows = { "input", format = "bfloat16" } },
        reader = function(k)
          k.rows:reserve_back()
          if k.core.x == 0 then
            return
          end
          k.rows:push_back()
        end,
        writer = function(k)
          k.rows:wait_front()
        end,
      }
    end, ("spec.lua:%d"):format(line + 12), "rows.wait_front()", ("spec.lua:%d"):format(
      line + 7
    ))
  end)

  it("is not laid on a kernel that never touched the pipe or the semaphore", function()
    local failure = fails("deadlock", function()
      tanto.launch {
        pipes = { rows = { "input", format = "bfloat16" } },
        semaphores = { flag = 0 },
        reader = function() end,
        math = function(k)
          k.rows:wait_front()
        end,
        writer = function(k)
          k.flag:wait(1)
        end,
      }
    end, "rows.wait_front()", "signalled by no kernel")
    assert.not_matches("reader", failure.message)
  end)

  it("says what is wrong with a call", function()
    for text, complaint in pairs {
      ["k.rows:reserv_back()"] = "did you mean 'reserve_back'?",
      ["k.rowz:reserve_back()"] = "did you mean 'rows'?",
      ["k.read_barier()"] = "did you mean 'read_barrier'?",
      ["k.rows.reserve_back()"] = "with a colon",
      ["k:read_barrier()"] = "with a dot",
      ["k.rows:set_frame()"] = "set_frame(uint32 tiles)",
      ["k.rows:set_frame(4 / 2)"] = "divide with //",
      ["k.rows:set_frame(-1)"] = "'tiles' of set_frame() must be an integer from 0",
      ["k.rows:set_frame(1 << 32)"] = "not 4294967296",
      ["k.rows:set(0, 'one')"] = "must be a number, not a string",
      ["k.rows:read(0, 5, 0, 1)"] = "a global or a local or a pipe, not 5",
      ["k.physical(8, 0)"] = "8x8",
      ["setmetatable({}, { __gc = print })"] = "finalizers",
    } do
      local kernel = load("return function(k)\n" .. text .. "\nend", "=typed")()
      local failure = fails("bad_argument", with_pipe(kernel), complaint)
      assert.same({ "typed", 2 }, { failure.file, failure.line })
    end
  end)

  it("names the library function that refused an argument", function()
    for _, name in ipairs { "string.rep", "string.gsub", "table.insert", "setmetatable" } do
      local kernel = { source = "return function() " .. name .. "(true) end", format = "lua" }
      fails("assertion", launcher(kernel), ("bad argument #1 to '%s'"):format(name:match "%w+$"))
    end
  end)

  it("includes an argument that hides a built-in", function()
    for _, name in ipairs { "core", "math", "read_barrier", "llk" } do
      fails("bad_argument", launcher(function() end, { args = { [name] = 1 } }), "hide k." .. name)
    end
  end)
end)

describe("a Lua kernel with a habit from C++", function()
  local function kernel(text, kind)
    return function()
      local code = load("return function(k) " .. text .. " end")()
      return tanto.launch {
        [kind or "reader"] = code,
        locals = { row = 8 },
        format = "bfloat16",
        defines = { N = 3 },
      }
    end
  end

  it("is told that a primitive needs k", function()
    fails("bad_argument", kernel "read_barrier()", "write k.read_barrier")
    fails("bad_argument", kernel "cb_wait_front(0, 1)", "write k.llk.cb_wait_front")
  end)

  it("is told to use get and set in place of a subscript", function()
    fails("bad_argument", kernel "k.row[0] = 1", "local row", "set(index, value)")
    fails("bad_argument", kernel "return k.row[0]", "get(index)")
  end)

  it("is refused an integer for a float, and a float that is too large", function()
    local text = "local m <close> = k.math() m:fill(0, %s)"
    fails("bad_argument", kernel(text:format "2", "math"), "write 2.0")
    fails("bad_argument", kernel(text:format "-1", "math"), "write -1.0")
    for _, large in ipairs { "1000000000", "4096 * 4096", "1 << 40", "k.float_bits(-2)" } do
      fails("bad_argument", kernel(text:format(large), "math"), "takes a float")
    end
    fails("bad_argument", kernel(text:format "1e300", "math"), "cannot hold 1e+300")
    fails("bad_argument", kernel "k.row:set(0, 3.4e38)", "bfloat16, which cannot hold")
    fails("bad_argument", kernel "k.float_bits(-1e39)", "cannot hold")
    for _, right in ipairs { "0", "2.0", "-math.huge" } do
      assert.equal(1, kernel(text:format(right), "math")().cores)
    end
  end)

  it("is told that k.first needs a split", function()
    fails("bad_argument", kernel "return k.first", "a launch's split would give")
  end)

  it("finds the launch's defines in k.defines", function()
    assert.equal(1, kernel "assert(tonumber(k.defines.N) == 3)"().cores)
  end)
end)
