-- tanto.llk, which is the catalogue of Metal's calls as data, and kernels that do as it says.
local compute = require "spec.support.compute"
local findings = require "spec.support.findings"
local support = require "spec.support"
local tanto = require "tanto"

local llk, packs, same, tiles = tanto.llk, compute.packs, compute.same, compute.tiles
local first, second = compute.first, compute.second

describe("the catalogue", function()
  it("derives init sequences", function()
    local startup = "compute_kernel_hw_startup"
    assert.same({ startup, "init_sfpu", "dropout_kernel_init" }, llk.init_sequence "dropout_tile")
    assert.same({ startup, "init_sfpu", "exp_tile_init" }, llk.init_sequence "exp_tile")
    assert.same({ startup, "tilize_init" }, llk.init_sequence "tilize_block")
    assert.same({ startup, "transpose_wh_init_short" }, llk.init_sequence "transpose_wh_tile")
    assert.same({ "mm_init", "mm_init_short" }, llk.init_sequence "matmul_tiles")
    local sequence = llk.init_sequence "pack_untilize_dest"
    assert.same({ startup, "pack_untilize_init", "pack_untilize_dest_init" }, sequence)
    assert.same({}, llk.init_sequence "tile_regs_acquire")
  end)

  it("describes states, cleanups and deprecations", function()
    local copy = llk.describe "copy_tile"
    assert.same(
      { "DST[idst]: ACQUIRED", "CB[in]: HAS_DATA" },
      { table.unpack(copy.requires, 1, 2) }
    )
    assert.same({ { "DST[idst]: HAS_DATA" }, { "math" } }, { copy.produces, copy.kinds })
    assert.equal("tilize_uninit", llk.describe("tilize_block").cleanup)
    assert.is_string(llk.describe("pack_untilize_uninit").deprecation)
    assert.is_nil(llk.describe("tilize_init").deprecation)
  end)

  it("has the dataflow primitives too", function()
    local names = [[
      cb_wait_front cb_pop_front cb_reserve_back cb_push_back get_write_ptr get_semaphore
      noc_async_read noc_async_write noc_async_read_barrier noc_async_write_barrier
      noc_async_atomic_barrier get_noc_addr get_noc_multicast_addr noc_semaphore_set
      noc_semaphore_wait noc_semaphore_inc noc_semaphore_set_multicast]]
    for name in names:gmatch "%S+" do
      assert.equal("reader", llk.describe(name).kinds[1])
    end
    assert.same({ "CB[cb]: HAS_DATA" }, llk.describe("cb_wait_front").produces)
  end)

  it("finds a primitive by its effect", function()
    for effect, name in pairs {
      ["y = x"] = "copy_tile",
      ["tile = row_major"] = "tilize_block",
      ["y = x * mask * scale"] = "dropout_tile",
      ["y = 1/(1+exp(-x))"] = "sigmoid_tile",
      ["y = tanh(x)"] = "tanh_tile",
      ["y = exp(x)"] = "exp_tile",
      ["y = log(x)"] = "log_tile",
      ["y = sqrt(x)"] = "sqrt_tile",
      ["y=1 / x"] = "recip_tile",
      ["y = |x|"] = "abs_tile",
      ["y = x^2"] = "square_tile",
      ["y = x^n"] = "power_tile",
      ["B[w,h] = A[h,w]"] = "transpose_wh_tile",
      ["row_major = tile"] = "pack_untilize_dest",
      ["matrix product"] = "matmul_tiles",
      ["gelu"] = "gelu_tile",
    } do
      assert.equal(name, llk.find(effect)[1].name)
    end
    assert.same({}, llk.find "y = 100%")
  end)

  it("refuses what it does not know", function()
    support.fails("bad_argument", function()
      llk.describe "exp_tiles"
    end, "did you mean 'exp_tile'")
    support.fails("bad_argument", function()
      llk.find " "
    end, "empty")
  end)

  it("is printed by tanto-lua llk", function()
    local output, status = support.run { support.program, "llk", "dropout_tile", "tilize_uninit" }
    assert.equal(0, status)
    assert.matches("inits%s+compute_kernel_hw_startup, init_sfpu, dropout_kernel_init\n", output)
    assert.matches("tilize_uninit.*deprecated", output)
    assert.matches(
      "^void recip_tile",
      (support.run { support.program, "llk", "--find", "y = 1/x" })
    )
    assert.matches("\nmatmul_tiles%s+Adds", (support.run { support.program, "llk" }))
    assert.equal(1, select(2, support.run { support.program, "llk", "nothing" }))
  end)
end)

describe("each operation", function()
  -- stylua: ignore
  local VALUES = {
    a = "A", b = "B", ["in"] = "A", scaler = "B", out = "OUT", cb = "A", idst1 = 1, next = 1,
    block = 1, block_ct = 1, full_ct = 1, block_rt = 1, ct = 1, rt = 1, kt = 1, count = 1,
    rows = 32, columns = 32, dim = 1, reuse = 1, from = 5, to = 5, param = "2.0", n = 2,
    kind = 1, k = 32, idst2 = 2, row_map = "get_read_ptr(A)", faces = 4, face_rows = 16,
  }
  local function call(name)
    local values = {}
    for i, parameter in ipairs(llk.describe(name).parameters) do
      local is_word = parameter.name == "param" and parameter.type ~= "float"
      values[i] = name == "pack_rows_init" and 64 or not is_word and VALUES[parameter.name] or 0
    end
    return ("%s(%s) "):format(name, table.concat(values, ", "))
  end

  -- Returns the operation's derived inits, and then its call with the locks that its states ask for.
  -- If it needs data in DST, a third result has the inits and that data, without its own init.
  local function kernel_for(description)
    local needs, inits = table.concat(description.requires, " "), {}
    for i, init in ipairs(description.init_sequence) do
      inits[i] = call(init)
    end
    local operation = call(description.name)
    if needs:find "RELEASED" then
      return table.concat(inits), operation
    elseif needs:find "WAITED" then
      local locks = "tile_regs_acquire() tile_regs_commit() tile_regs_wait() "
      return table.concat(inits), locks .. operation .. "tile_regs_release()"
    elseif not needs:find "DST%S* HAS_DATA" then
      return table.concat(inits), "tile_regs_acquire() " .. operation .. packs(1)
    end
    local own = table.remove(inits)
    local data = "copy_tile_init(A) tile_regs_acquire() for i = 0, 3 do copy_tile(A, 0, i) end "
    return table.concat(inits) .. data .. own, operation .. packs(1), table.concat(inits) .. data
  end

  it("is clean under pedantic after its derived inits, and reported without them", function()
    local count = 0
    for _, name in ipairs(llk.names()) do
      local description = llk.describe(name)
      -- Such a call needs an unpack call before it. metal/fpu_spec.lua tests those pairs.
      local is_half = name:find "_math$"
      -- These take or give both floats and integers. metal/integers_spec.lua tests them.
      local mixes_kinds = name:find "quant" or name == "div_int32_tile"
      if
        not mixes_kinds
        and #description.init_sequence > 0
        and table.concat(description.requires):find "DST"
        and not is_half
      then
        local inits, body, lacking = kernel_for(description)
        local integers = name:find "bitwise" or name:find "shift" or name:find "int"
        integers = integers or name:find "^gcd" or name:find "^lcm"
        local wide = integers or name:find "top_row" or name:find "^rand"
        local case = { format = integers and "int32" or "bfloat16", fp32_dst = wide ~= nil }
        case.format = name:find "uint16" and "uint16" or case.format
        case.llk = inits .. body
        local warnings = compute.warnings(case)
        assert(#warnings == 0, warnings[1] and name .. ": " .. warnings[1].message)
        case.llk = (lacking or "") .. body
        local ran, failure, report = pcall(compute.run, case)
        local is_spared = ran and description.init_sequence[2] == "init_sfpu"
        local finding = is_spared and report.warnings[1] or failure
        assert.equal("missing_init", finding.code, name)
        assert.matches("in " .. name .. "()", finding.message, 1, true)
        count = count + 1
      end
    end
    assert(count > 100)
  end)

  local function warnings_alone(text)
    local source = "return function(k) local _ENV, A, B, OUT = k.llk, 0, 1, 16; " .. text .. " end"
    return findings.under({ check = "pedantic" }, function()
      return tanto.launch({
        format = "bfloat16",
        pipes = { a = "input", b = "input", out = "output" },
        math = load(source)(),
      }).warnings
    end)
  end

  it("that sets state runs after its derived inits, with no warning but its deprecation", function()
    local count = 0
    for _, name in ipairs(llk.names()) do
      local description = llk.describe(name)
      local states = table.concat(description.requires) .. table.concat(description.produces)
      if
        description.kinds[1] == "math"
        and not states:find "DST[%[:]"
        and not states:find "CB%["
      then
        local calls = {}
        for _, init in ipairs(description.init_sequence) do
          calls[#calls + 1] = call(init)
        end
        for _, warning in ipairs(warnings_alone(table.concat(calls) .. call(name))) do
          assert(description.deprecation and warning.message:find "deprecated", warning.message)
        end
        count = count + 1
      end
    end
    assert(count > 100)
  end)
end)

describe("each dataflow primitive", function()
  -- Core 0 sends core 1 three stretches of x and a word, and signals each in another way.
  local TEXT = [[return function(k) local _ENV = k.llk
    local data, flag, one = get_write_ptr(k.a), get_semaphore(0), get_semaphore(1)
    local function both(address) return get_noc_multicast_addr(1, 1, 2, 1, address) end
    local function there(address) return get_noc_addr(2, 1, address) end
    if k.core_x == 0 then
      cb_reserve_back(0, cb_pages_reservable_at_back(0, 1) and 1)
      noc_async_read(get_noc_addr(0, 11, k.x), get_write_ptr(0), 32, 0)
      noc_async_read_barrier(0)
      noc_async_read_set_trid(1)
      noc_async_read(get_noc_addr(0, 11, k.x + 32), get_write_ptr(0) + 32, 32, 0)
      noc_async_read_barrier_with_trid(1)
      cb_push_back(0, 1)
      cb_wait_front(0, cb_pages_available_at_front(0, 1) and 1)
      local from = get_read_ptr(0)
      noc_async_write(from, there(data), 16, 0)
      noc_inline_dw_write(there(data + 48), 77, 0)
      noc_semaphore_inc(there(flag), 1, 0)
      noc_async_atomic_barrier(0)
      noc_async_write_multicast(from + 16, both(data + 16), 16, 1, false, 0)
      noc_async_write_multicast_loopback_src(from + 32, both(data + 32), 16, 2, false, 0)
      noc_async_writes_flushed(0)
      cb_pop_front(0, 1)
      noc_semaphore_set(one, 1)
      noc_semaphore_set_multicast(one, both(get_semaphore(2)), 1, false, 0)
      noc_semaphore_set_multicast_loopback_src(one, both(get_semaphore(3)), 2, false, 0)
      noc_semaphore_set_remote(one, there(one), 0)
      return noc_async_full_barrier(0)
    end
    noc_semaphore_wait_min(flag, 1)
    for id = 1, 3 do noc_semaphore_wait(get_semaphore(id), 1) end
    noc_async_write_set_trid(2)
    noc_async_write(data, get_noc_addr(0, 11, k.y), 52, 0)
    noc_async_write_flushed_with_trid(2)
    noc_async_write_barrier_with_trid(2)
    noc_async_posted_writes_flushed()
    noc_async_write_barrier(0)
  end]]

  it("runs with no init, and is clean under strict", function()
    for _, name in ipairs(llk.names()) do
      local description = llk.describe(name)
      if description.kinds[1] == "reader" then
        assert.same({}, description.init_sequence)
        assert(TEXT:find(name .. "(", 1, true), name .. " is not called")
      end
    end
    findings.under({ check = "strict" }, function()
      local x = tanto.arange(16, { dtype = "uint32" }):to(tanto.default_device())
      local y = tanto.empty_like(x, { shape = { 13 } })
      local report = tanto.launch {
        grid = "0-1,0",
        format = "uint32",
        pipes = { p = { "intermed", index = 0 }, a = "intermed" },
        semaphores = { s = 0, t = 0, u = 0, v = 0 },
        args = { x = x:global():address(), y = y:global():address() },
        reader = load(TEXT)(),
      }
      assert.same({}, report.warnings)
      assert.same({ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 77 }, y:totable())
    end)
  end)
end)

describe("the catalogue's pattern", function()
  local a, b = tiles("bfloat16", first, 2), tiles("bfloat16", second, 2)

  it("eltwise_unary is clean", function()
    local llk_text = [[
      init_sfpu(A, OUT) square_tile_init() cb_reserve_back(OUT, 2)
      for _ = 1, 2 do
        tile_regs_acquire() cb_wait_front(A, 1) copy_tile(A, 0, 0) square_tile(0)
        tile_regs_commit() tile_regs_wait() pack_tile(0, OUT) cb_pop_front(A, 1) tile_regs_release()
      end
      cb_push_back(OUT, 2)]]
    local wanted = tiles("bfloat16", function(...)
      return first(...) ^ 2
    end, 2)
    same("bfloat16", wanted, compute.clean { a = a, count = 2, bare = true, llk = llk_text })
  end)

  it("eltwise_binary is clean", function()
    local llk_text = [[
      init_sfpu(A, OUT) sub_binary_tile_init() cb_reserve_back(OUT, 2)
      for _ = 1, 2 do
        tile_regs_acquire() cb_wait_front(A, 1) cb_wait_front(B, 1)
        copy_tile(A, 0, 0) copy_tile(B, 0, 1) sub_binary_tile(0, 1, 0)
        tile_regs_commit() tile_regs_wait() pack_tile(0, OUT)
        cb_pop_front(A, 1) cb_pop_front(B, 1) tile_regs_release()
      end
      cb_push_back(OUT, 2)]]
    local wanted = tiles("bfloat16", function(...)
      return first(...) - second(...)
    end, 2)
    same("bfloat16", wanted, compute.clean { a = a, b = b, count = 2, bare = true, llk = llk_text })
  end)

  it("transpose_untilize is clean", function()
    local llk_text = [[
      compute_kernel_hw_startup(A, A, OUT) pack_untilize_init(1, 1, A, OUT)
      transpose_wh_init(A, OUT) pack_untilize_dest_init(1, 1, OUT)
      cb_wait_front(A, 2) tile_regs_acquire()
      for i = 0, 1 do transpose_wh_tile(A, i, i) end
      tile_regs_commit() cb_pop_front(A, 2) cb_reserve_back(OUT, 2) tile_regs_wait()
      pack_untilize_dest(1, 1, OUT, 2, 0, 0, 32, 32) tile_regs_release() cb_push_back(OUT, 2)
      pack_untilize_uninit(OUT)]]
    local function turned(tile)
      return compute.rows("bfloat16", function(row, column)
        return first(column, row, tile)
      end, 1)
    end
    assert(
      turned(0) .. turned(1) == compute.clean { a = a, count = 2, bare = true, llk = llk_text }
    )
  end)
end)
