-- Metal's calls in a Lua kernel.
local lua_kernel = require "spec.support.lua_kernel"
local primitives = require "tanto.util.primitives"
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

describe("k.llk", function()
  it("has every Metal primitive", function()
    local names = {}
    for _, primitive in ipairs(primitives.all) do
      names[#names + 1] = primitive.api == "metal" and primitive.name or nil
    end
    local found = lua_kernel.results(function(k)
      local count = 0
      for _, name in ipairs(names) do
        count = count + (type(k.llk[name]) == "function" and 1 or 0)
      end
      return { count }
    end)
    assert(#names > 200 and found[1] == #names)
  end)

  it("gives a buffer's tile size, by its pipe or its index", function()
    local pipes = { p = { "input", format = "bfloat8_b", index = 3 } }
    lua_kernel.launcher(function(k)
      assert(k.llk.get_tile_size(k.p) == 1024 + 64 and k.llk.get_tile_size(3) == 1024 + 64)
    end, { pipes = pipes })()
    local of_no_buffer = lua_kernel.launcher(function(k)
      k.llk.get_tile_size(4)
    end, { pipes = pipes })
    fails("out_of_bounds", of_no_buffer, "no buffer 4")
  end)

  it("is checked as a Metal kernel is", function()
    local line = lua_kernel.here() + 7
    local function kernel(k)
      k.llk.compute_kernel_hw_startup(k.a, k.out)
      k.llk.init_sfpu(k.a, k.out)
      k.llk.cb_wait_front(k.a, 1)
      k.llk.tile_regs_acquire()
      k.llk.copy_tile(k.a, 0, 0)
      k.llk.exp_tile(0)
    end
    local failure = fails("missing_init", function()
      local tile = tanto.ones { 32, 32 }
      lua_kernel.math(kernel, tile, tile, 1)
    end, "exp_tile_init")
    assert.equal(line, failure.line)
    fails("bad_argument", function()
      lua_kernel.results(function(k)
        k.llk.noc_asnyc_read()
      end)
    end, "did you mean 'noc_async_read'?")
  end)

  it("moves pages by their NoC addresses, and multicasts", function()
    for _, memory in ipairs { "dram", "l1" } do
      local x = tanto.arange(20 * 16, { dtype = "uint32" }):reshape { 20, 16 }
      local y = tanto.zeros({ 3, 16 }, { dtype = "uint32" }):to(tanto.default_device())
      tanto.launch {
        grid = "3x1",
        args = { x = x:to(tanto.default_device(), { memory = memory }), y = y },
        locals = { row = 16 },
        semaphores = { sent = 0 },
        reader = function(k)
          local llk, row, sent = k.llk, k.row:address(), k.sent:address()
          if k.core.x == 0 then
            llk.noc_async_read_page(17, k.x, row)
            llk.noc_async_read_barrier()
            llk.store(row + 4, llk.load(row) + llk.load(row + 4, 2))
            llk.noc_async_write_multicast(row, llk.get_noc_multicast_addr(2, 1, 3, 1, row), 64, 2)
            llk.noc_async_write_barrier()
            for x_there = 2, 3 do
              llk.noc_semaphore_inc(llk.get_noc_addr(x_there, 1, sent), 1)
            end
            llk.noc_async_atomic_barrier()
          else
            llk.noc_semaphore_wait(llk.get_semaphore(k.sent:index()), 1)
          end
          llk.noc_async_write(row, llk.get_noc_addr(k.core.x, k.y), 64)
          llk.noc_async_write_barrier()
        end,
      }
      for _, row in ipairs(y:totable()) do
        assert.same({ 272, 272 + 273, 274, 287 }, { row[1], row[2], row[3], row[16] })
      end
    end
  end)

  it("keeps raw accesses inside L1", function()
    for code, address in pairs { out_of_bounds = 1 << 24, misaligned = 0x20002, bad_argument = -4 } do
      fails(code, function()
        lua_kernel.results(function(k)
          k.llk.store(address, 1)
        end)
      end)
    end
  end)
end)
