-- The module inside lua5.4, which does none of the setting up that tanto-lua does.
local support = require "spec.support"

-- Stock Lua cannot load a module that was built with a sanitizer.
if not support.sanitized then
  describe("under stock Lua", function()
    local function lua(code, cpath)
      local module = support.build .. "/?.so;"
      return support.run { "env", "LUA_CPATH=" .. module .. (cpath or ";"), "lua5.4", "-e", code }
    end

    it("a failure that nobody collected is told once, however the script ends", function()
      for _, ending in ipairs { "", "os.exit(0)", "os.exit(0, true)" } do
        local output = lua(
          [[
          local tanto = require "tanto"
          local built = tanto.build { reader = { source = "void kernel() { assert(false); }" } }
          tanto.Queue(tanto.default_device(), 0):enqueue_program(built.program, false) ]]
            .. ending
        )
        assert.equal(1, select(2, output:gsub("nobody waited for it: assertion", "")), output)
      end
    end)

    it("the compiler uses the LPeg of the host's package.cpath", function()
      local code = [[package.cpath = package.cpath .. ";%s"
        local tanto = require "tanto" print((tanto.ones { 1 } + 1):get(1))]]
      assert.equal("2.0\n", (lua(code:format(package.searchpath("lpeg", package.cpath)), "")))
    end)

    it("a hook runs inside a long loop on the host, as Ctrl-C's must", function()
      local output = lua [[
        local tanto = require "tanto"
        debug.sethook(function()
          local caller = debug.getinfo(3, "n")
          if caller and caller.name == "normal" then error "heard" end
        end, "c")
        print(pcall(tanto.randn, { 1 << 20 }))]]
      assert.matches("^false.*heard", output)
    end)
  end)
end
