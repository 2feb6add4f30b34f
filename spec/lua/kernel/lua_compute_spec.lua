-- Each form of the Compute API contract gives the bits of the *_tile calls that it stands for.
local lua_kernel = require "spec.support.lua_kernel"
local primitives = require "tanto.util.primitives"
local support = require "spec.support"
local tanto = require "tanto"

local A, B = tanto.rand({ 128, 32 }, { seed = 1 }), tanto.rand({ 128, 32 }, { seed = 2 })
local NAMES = "return function(k) local llk, c, a, b, out = k.llk, k.compute, k.a, k.b, k.out\n"
local STARTUP = "llk.compute_kernel_hw_startup(a, b, out)\n"

local function small_integers(x)
  return x:map(function(value)
    return math.floor(value * 20)
  end, { dtype = "int32" })
end
local MASK = B:map(function(value)
  return value < 0.5 and 0 or 1
end)

-- The inputs of a test are two tensors and the math kernel's options.
local FLOATS = { A, B }
local INTEGERS = { small_integers(A), small_integers(B), { fp32_dst = true, full_sync = true } }
local inputs = FLOATS

-- Metal's own calls give other results for these ops, so the reference is their `_dest` form.
local UNLIKE_METAL = { acos = true, asin = true, erf = true, erfc = true, gelu = true, rand = true }

local function run(text, count)
  local kernel = load(NAMES .. text .. "\nend", "=form")()
  return lua_kernel.math(kernel, inputs[1], inputs[2], count, inputs[3])
end

-- With every input tile at the front, `fill` fills `count` slots, and `pack` packs them.
local function locked(init, fill, count, pack)
  local text = [[%s; %s; llk.cb_wait_front(a, 4); llk.cb_wait_front(b, 4)
    llk.cb_reserve_back(out, %d); llk.tile_regs_acquire(); %s
    llk.tile_regs_commit(); llk.tile_regs_wait(); %s
    llk.tile_regs_release(); llk.cb_push_back(out, %d)]]
  pack = pack or ("for i = 0, %d do llk.pack_tile(i, out) end"):format(count - 1)
  return run(text:format(STARTUP, init, count, fill, pack, count), count)
end

-- `case.init` and `case.tiles` are the Metal calls that give the reference. `case.block` and
-- `case.tensor` are the arguments of those forms, and `case.dest` is the code of the `_dest` form.
local function check(op, case)
  local count, ez = case.count or 4, case.ez or op
  local expected = locked(case.init, case.tiles, count)
  assert(not expected:equal(tanto.zeros(expected:shape())) or case.may_be_zero, op)
  local init = ("%s c.%s_init(%s)"):format(case.before or "", op, case.init_args or "")
  local block = ("%s c.%s_block(%s)"):format(case.before_block or "", op, case.block)
  assert(
    locked(init, block, count, ("c.pack_block(0, out, %d)"):format(count)):equal(expected),
    block
  )
  local tensor = ("c.%s_tensor(%s)"):format(op, case.tensor)
  assert(run(STARTUP .. init .. tensor, count):equal(expected), tensor)
  local easy = ("c.ez_%s(%s%s)"):format(ez, case.tensor, case.seed or "")
  assert(run(easy, count):equal(expected), easy)
  if case.dest then
    assert(locked(init, case.dest, count):equal(expected), case.dest)
  end
end

local function each_tile(text)
  return "for i = 0, 3 do " .. text .. " end"
end

describe("k.compute", function()
  before_each(function()
    inputs = FLOATS
  end)

  it("copies and transposes", function()
    local forms = { init_args = "a", block = "a, 0, 0, 4", tensor = "a, out, 4" }
    forms.init, forms.tiles = "llk.copy_tile_init(a)", each_tile "llk.copy_tile(a, i, i)"
    check("copy", forms)
    local moved = "c.copy_block(a, 0, 4, 4); c.sfpu_copy_init();"
    assert(locked("c.copy_init(a)", moved .. each_tile "c.sfpu_copy_dest(4 + i, i)", 4):equal(A))

    forms.init = "llk.transpose_wh_init_short(a)"
    forms.tiles = each_tile "llk.transpose_wh_tile(a, i, i)"
    forms.dest = "c.copy_init(a); c.copy_block(a, 0, 0, 4); c.transpose_dest_init();"
      .. each_tile "c.transpose_dest(i)"
    check("transpose", forms)
  end)

  it("adds, subtracts and multiplies, with each broadcast", function()
    for _, op in ipairs { "add", "sub", "mul" } do
      for _, suffix in ipairs { "", "_bcast_rows", "_bcast_cols", "_bcast_scalar" } do
        check(op .. suffix, {
          init = ("llk.%s%s(a, b)"):format(
            op,
            suffix == "" and "_tiles_init" or suffix .. "_init_short"
          ),
          tiles = each_tile(
            ("llk.%s_tiles%s(a, b, i, %s, i)"):format(op, suffix, suffix == "" and "i" or 0)
          ),
          init_args = "a, b",
          block = "a, b, 0, 0, 0, 4",
          tensor = "a, b, out, 4",
        })
      end
    end
  end)

  it("multiplies matrices", function()
    check("matmul", {
      init = "llk.mm_init_short(a, b)",
      tiles = [[for m = 0, 1 do for n = 0, 1 do for i = 0, 1 do
        llk.matmul_tiles(a, b, 2 * m + i, 2 * i + n, 2 * m + n) end end end]],
      init_args = "a, b",
      block = "a, b, 0, 0, 0, 2, 2, 2",
      tensor = "a, b, out, 2, 2, 2",
    })
  end)

  it("reduces", function()
    for op, pool in pairs { sum = "SUM", max = "MAX" } do
      for part, dim in pairs { rows = "ROW", cols = "COL", scalar = "SCALAR" } do
        local types = ("llk.PoolType.%s, llk.ReduceDim.REDUCE_%s"):format(pool, dim)
        check(("reduce_%s_%s"):format(op, part), {
          count = 1,
          init = "llk.reduce_init(" .. types .. ", a, b, out)",
          tiles = each_tile("llk.reduce_tile(" .. types .. ", a, b, i, 0, 0)"),
          init_args = "a, b, out",
          block = "a, b, 0, 0, 4",
          tensor = "a, b, out, 1, 4",
        })
      end
    end
  end)

  it("tilizes and untilizes", function()
    local function whole(init, convert)
      local text = [[%s; for _ = 1, 2 do llk.cb_wait_front(a, 2); llk.cb_reserve_back(out, 2)
        llk.%s(a, 2, out); llk.cb_push_back(out, 2); llk.cb_pop_front(a, 2) end]]
      return run(STARTUP .. text:format(init, convert), 4)
    end
    local tiled = whole("llk.tilize_init(a, 2, out)", "tilize_block")
    local rows = whole("llk.untilize_init(a)", "untilize_block")
    assert(not tiled:equal(A) and not rows:equal(A))
    local text = "c.tilize_init(a, 2, out); c.tilize_tensor(a, out, 2, 2); c.tilize_uninit(a, out)"
    assert(run(STARTUP .. text, 4):equal(tiled))
    assert(run("c.ez_tilize(a, out, 2, 2)", 4):equal(tiled))
    text = "c.untilize_init(a); c.untilize_tensor(a, out, 2, 2); c.untilize_uninit(a)"
    assert(run(STARTUP .. text, 4):equal(rows))
    assert(run("c.ez_untilize(a, out, 2, 2)", 4):equal(rows))

    local first_row = locked("c.tilize_init(a, 2, out)", "c.tilize_block(a, 2, 0, 0, 2)", 2)
    assert.equal(tiled:raw_bytes():sub(1, 4096), first_row:raw_bytes())
    local init, pack =
      "c.copy_init(a); c.pack_untilize_init(out, 2)", "c.pack_untilize_block(1, out, 2)"
    first_row = locked(init, "c.copy_block(a, 0, 1, 2)", 2, pack .. "c.pack_untilize_uninit(out)")
    assert.equal(rows:raw_bytes():sub(1, 4096), first_row:raw_bytes())
  end)

  it("has every SFPU op", function()
    local scalars, checked = { float = ", 0.75", exponent = ", 3", uint32 = ", 1 << 30" }, 0
    for _, row in ipairs(primitives.all) do
      local is_seeded = row.name == "dropout_tile" or row.name == "rand_tile"
      local is_sfpu = row.api == "contract" and (is_seeded or row.effect:match "^Computes y = ")
        or row.name == "cumsum_tile"
      local is_binary = #row.parameters == 3 and row.parameters[3].name == "odst"
      local is_unary = row.parameters[1] and row.parameters[1].name == "idst"
      local has_own_test = row.name:match "^mask_"
      if is_sfpu and (is_unary or is_binary) and not has_own_test then
        local takes_integers = row.name:match "bitwise"
          or row.name:match "shift"
          or row.name:match "int32"
        inputs = takes_integers and INTEGERS or FLOATS
        local inits = tanto.llk.init_sequence(row.name)
        local seed = is_seeded and "7" or ""
        local name = row.name:gsub("_tile.*", "")
        local case = { before = "c.copy_init(a)", init_args = seed, may_be_zero = true }
        case.init = ("llk.copy_tile_init(a); llk.%s(%s)"):format(inits[#inits], seed)
        if is_binary then
          name = name == "power_binary" and name or name:gsub("_?binary_?", "")
          local load = "llk.copy_tile(a, i, i); llk.copy_tile(b, i, 4 + i);"
          case.tiles = each_tile(load .. ("llk.%s(i, 4 + i, i)"):format(row.name))
          case.dest = each_tile(load .. ("c.sfpu_%s_dest(i, 4 + i, i)"):format(name))
          case.block, case.tensor, case.ez = "a, b, 0, 0, 0, 4", "a, b, out, 4", "sfpu_" .. name
        else
          local more = ""
          for i = 2, #row.parameters do
            more = more .. scalars[row.parameters[i].type]
          end
          case.tiles = each_tile(("llk.copy_tile(a, i, i); llk.%s(i%s)"):format(row.name, more))
          case.dest = each_tile(("llk.copy_tile(a, i, i); c.sfpu_%s_dest(i%s)"):format(name, more))
          case.block, case.tensor, case.ez = "a, 0, 0, 4" .. more, "a, out, 4" .. more, name
          case.seed = seed ~= "" and ", " .. seed or nil
        end
        if UNLIKE_METAL[name] then
          case.tiles, case.dest = case.dest, nil
        end
        check("sfpu_" .. name, case)
        checked = checked + 1
      end
    end
    assert(checked > 60)
    inputs = FLOATS
    assert(run("c.ez_div(a, b, out, 4)", 4):equal(run("c.ez_sfpu_div(a, b, out, 4)", 4)))
  end)

  it("masks by the next slot, or by a second buffer", function()
    inputs = { A, MASK }
    for op, masked in pairs { mask = 0, mask_posinf = math.huge } do
      local load = "llk.copy_tile(a, i, i); llk.copy_tile(b, i, i + 1);"
      check("sfpu_" .. op, {
        init = "llk.copy_tile_init(a); llk.mask_tile_init()",
        tiles = each_tile(load .. ("llk.%s_tile(i, i + 1)"):format(op)),
        before = "c.copy_init(a)",
        dest = each_tile(load .. ("c.sfpu_%s_dest(i, i + 1)"):format(op)),
        before_block = "c.copy_block(b, 0, 1, 4)",
        block = "a, 0, 0, 4, 1",
        tensor = "a, b, out, 4",
        ez = op,
      })
      local y = run(("c.ez_%s(a, b, out, 4)"):format(op), 4):to_host()
      for row = 1, 128 do
        assert.equal(MASK:get(row, 7) == 0 and masked or A:get(row, 7), y:get(row, 7))
      end
    end
  end)

  it("typecasts", function()
    local wide = tanto.rand({ 128, 32 }, { seed = 3, dtype = "float32" })
    inputs = { wide, wide, { fp32_dst = true } }
    check("sfpu_typecast", {
      init = "llk.copy_tile_init(a); llk.typecast_tile_init()",
      tiles = each_tile "llk.copy_tile(a, i, i); llk.typecast_tile(i, 0, 5)",
      before = "c.copy_init(a)",
      dest = each_tile "llk.copy_tile(a, i, i); c.sfpu_typecast_dest(i, 0, 5)",
      block = "a, 0, 0, 4, 0, 5",
      tensor = "a, out, 4, 0, 5",
      ez = "typecast",
    })
    local rounded = wide:to_host({ dtype = "bfloat16" }):to_host { dtype = "float32" }
    assert(run("c.ez_typecast(a, out, 4, 0, 5)", 4):equal(rounded))
  end)

  it("chooses by a condition", function()
    inputs = { A, MASK }
    local choose = "c.copy_block(b, 0, 0, 4); c.copy_block(a, 0, 4, 4);"
      .. each_tile "c.sfpu_where_dest(i, i, 4 + i, i)"
    local y = locked("c.copy_init(a); c.sfpu_where_init()", choose, 4):to_host()
    for row = 1, 128 do
      for column = 1, 32 do
        assert(y:get(row, column) == (MASK:get(row, column) == 1 and 1 or A:get(row, column)))
      end
    end
  end)

  it("runs one ez_ call after another, and suggests names", function()
    local y = run("c.ez_negative(a, out, 2); c.ez_add(a, b, out, 1); c.ez_copy(a, out, 1)", 4)
    assert.same({ -A:get(1, 1), A:get(97, 1) }, { y:get(1, 1), y:get(97, 1) })
    assert.near(A:get(65, 1) + B:get(1, 1), y:get(65, 1), 2 ^ -7)
    support.fails("bad_argument", function()
      run("c.ez_geul()", 1)
    end, "did you mean 'ez_gelu'")
  end)
end)
