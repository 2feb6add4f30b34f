local lua_kernel = require "spec.support.lua_kernel"
local primitives = require "tanto.util.primitives"
local support = require "spec.support"
local tanto = require "tanto"

local fails, run = support.fails, lua_kernel.math

-- The methods that leave no result in slot 0, or need a call before them.
local SKIPPED = { pack = true, print = true, dropout = true }

local function tiles(count, seed, dtype)
  return tanto.rand({ 32 * count, 32 }, { seed = seed, dtype = dtype })
end

-- Runs `body(k, m)` in a math scope with a tile at the front of a and b, and packs slot 0.
local function scoped(body, format)
  return function(k)
    k.a:wait_front()
    k.b:wait_front()
    k.out:reserve_back()
    do
      local m <close> = k.math(format)
      body(k, m)
      m:pack(0, k.out)
    end
    k.out:push_back()
    k.a:pop_front()
    k.b:pop_front()
  end
end

describe("k.math", function()
  it("computes in 32 bits when the pipes have them, or in the format asked for", function()
    local a, b = tiles(1, 1, "float32"), tiles(1, 2, "float32")
    local function halve(k, m)
      m:copy(k.a, 0, 0)
      m:mul_scalar(0, 0.5)
    end
    local halves = a:map(function(value)
      return value / 2
    end)
    assert(run(scoped(halve), a, b, 1):equal(halves))
    local narrow = run(scoped(halve, "bfloat16"), a, b, 1)
    assert(not narrow:equal(halves) and narrow:allclose(halves, { rtol = 2 ^ -8 }))
  end)

  it("has each method of a Tanto kernel's, with the same bits", function()
    local a, b, checked = tiles(1, 3), tiles(1, 4), 0
    local values = { src = "a", src0 = "a", src1 = "b", idst1 = 1, exponent = 3, value = 7 }
    for _, method in ipairs(primitives.all) do
      local is_math = method.api == "tanto" and method.receivers and method.receivers.math
      if is_math and not SKIPPED[method.name:match "^%a+"] then
        local words = {}
        for i, parameter in ipairs(method.parameters) do
          local by_type = parameter.type == "float" and 0.75 or parameter.type == "bool" and "true"
          words[i] = by_type or values[parameter.name] or 0
        end
        local call = ("m.%s(%s);"):format(method.name, table.concat(words, ", "))
        call = ({ typecast = "m.typecast(0, 5, 1);" })[method.name] or call
        call = (method.name == "cast_u16_bf16" and "m.cast_bf16_u16(0); " or "") .. call
        call = method.name:match "^reduce_max" and call
          or "m.copy(a, 0, 0); m.copy(b, 0, 1);" .. call
        local source = ([[void kernel(pipe<bfloat16> a, pipe<bfloat16> b, pipe<bfloat16> out) {
          a.wait_front(); b.wait_front(); out.reserve_back();
          { math<float> m; %s m.pack(0, out); }
          out.push_back(); a.pop_front(); b.pop_front(); }]]):format(call)
        local text = "return function(k, m) local a, b = k.a, k.b; " .. call:gsub("m%.", "m:")
        local lua = run(scoped(load(text .. " end")(), "float32"), a, b, 1)
        assert(lua:equal(run(nil, a, b, 1, { source = source })), method.name)
        checked = checked + 1
      end
    end
    assert(checked > 80)
  end)

  it("must be closed, one at a time, and is then dead", function()
    for complaint, kernel in pairs {
      ["still alive"] = function(k)
        k.math()
        k.math()
      end,
      ["<close>"] = function(k)
        k.math()
      end,
      ["has ended"] = function(k)
        local kept
        do
          local m <close> = k.math()
          kept = m
        end
        local _ <close> = k.math()
        kept:abs(0)
      end,
    } do
      fails("dst_protocol", function()
        tanto.launch { math = kernel }
      end, complaint)
    end
    fails("illegal_instruction", function()
      tanto.launch {
        reader = function(k)
          k.math()
        end,
      }
    end, "reader")
  end)
end)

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
      run(kernel, tiles(1, 1), tiles(1, 1), 1)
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
