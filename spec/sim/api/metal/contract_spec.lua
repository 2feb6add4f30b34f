-- Every form of the Compute API contract gives the bits of the *_tile calls that it stands for.
local compute = require "spec.support.compute"
local metal = require "spec.support.metal"
local primitives = require "tanto.util.primitives"
local support = require "spec.support"
local tanto = require "tanto"

local N = 3
-- The inputs have both signs, or abs, relu and identity would give the same bits.
local A = tanto.randn({ 24 * 1024 }, { seed = 1 }):to_bytes()
local B = tanto.randn({ 24 * 1024 }, { seed = 2 }):to_bytes()
local SPARSE = metal.tiles(N, function(i)
  return i % 3
end)

-- A case has the numbers of tiles in `a`, `b` and `out`, and its `forms` as C++. The first form is
-- the reference, and the others have names.
local cases = {}

-- A form that waits for the inputs, runs `body` while it holds DST, and then packs the first slots.
local function locked(case, init, body, pack)
  return ("start(); %s; begin(%d, %d); %s; turn(%d); %s; end(%d);"):format(
    init,
    case.a,
    case.b,
    body,
    case.out,
    pack or ("EACH(%d) pack_tile(i, 16)"):format(case.out),
    case.out
  )
end

-- `op` is the contract's name. `init`, `block` and `tensor` are the arguments of its calls of those
-- names. The reference is the calls `tile_init` and `tile`, and `others` has further bodies.
local function add(case)
  local op, forms = case.op, {}
  local init = ("%s; compute::%s_init(%s)"):format(case.before or "", op, case.init)
  forms[1] = case.reference or locked(case, case.tile_init, case.tile)
  forms.tensor = ("start(); %s; compute::%s_tensor(%s);"):format(init, op, case.tensor)
  forms.ez = ("compute::%s(%s);"):format(case.ez or "ez_" .. op, case.ez_args or case.tensor)
  if case.block then
    local pack = ("compute::pack_block(0, 16, %d)"):format(case.out)
    local block = ("%s; compute::%s_block(%s)"):format(case.before_block or "", op, case.block)
    forms.block = locked(case, init, block, pack)
  end
  for name, form in pairs(case.others or {}) do
    forms[name] = locked(case, form.init or init, form[1], form.pack)
  end
  case.forms = forms
  cases[#cases + 1] = case
end

for op, call in ("copy=copy_tile transpose=transpose_wh_tile"):gmatch "(%S+)=(%S+)" do
  add {
    op = op,
    a = N,
    b = 0,
    out = N,
    tile_init = op == "copy" and "copy_tile_init(0)" or "transpose_wh_init_short(0)",
    tile = ("EACH(3) %s(0, i, i)"):format(call),
    init = "0",
    block = "0, 0, 0, 3",
    tensor = "0, 16, 3",
    others = {
      dest = op == "copy" and {
        "EACH(3) { copy_tile(0, i, 5); compute::sfpu_copy_dest(5, i); }",
        init = "copy_tile_init(0); compute::sfpu_copy_init()",
      } or {
        "EACH(3) copy_tile(0, i, i); compute::transpose_dest_init();"
          .. "EACH(3) compute::transpose_dest(i)",
        init = "copy_tile_init(0)",
      },
    },
  }
end

for _, op in ipairs { "add", "sub", "mul" } do
  for _, dim in ipairs { "", "rows", "cols", "scalar" } do
    local plain = dim == ""
    add {
      op = plain and op or op .. "_bcast_" .. dim,
      a = N,
      b = plain and N or 1,
      out = N,
      tile_init = (plain and "%s_tiles_init(0, 1)" or "%s_bcast_%s_init_short(0, 1)"):format(
        op,
        dim
      ),
      tile = (
        plain and "EACH(3) %s_tiles(0, 1, i, i, i)" or "EACH(3) %s_tiles_bcast_%s(0, 1, i, 0, i)"
      ):format(op, dim),
      init = "0, 1",
      block = "0, 1, 0, 0, 0, 3",
      tensor = "0, 1, 16, 3",
    }
  end
end

add {
  op = "matmul",
  a = 2 * 4,
  b = 4 * 3,
  out = 2 * 3,
  tile_init = "mm_init_short(0, 1)",
  tile = "EACH(6) for (int k = 0; k < 4; k++) matmul_tiles(0, 1, i / 3 * 4 + k, k * 3 + i % 3, i)",
  init = "0, 1",
  block = "0, 1, 0, 0, 0, 2, 3, 4",
  tensor = "0, 1, 16, 2, 3, 4",
}

for _, pool in ipairs { "sum", "max" } do
  for _, dim in ipairs { "rows", "cols", "scalar" } do
    local POOL, DIM = pool:upper(), dim:gsub("s$", ""):upper()
    local op, kind = ("reduce_%s_%s"):format(pool, dim), ("<%s, REDUCE_%s>"):format(POOL, DIM)
    add {
      op = op,
      a = 2 * N,
      b = 1,
      out = 2,
      tile_init = ("reduce_init%s(0, 1, 16)"):format(kind),
      tile = ("EACH(6) reduce_tile%s(0, 1, i, 0, i / 3)"):format(kind),
      init = "0, 1, 16",
      tensor = "0, 1, 16, 2, 3",
      others = { block = { ("EACH(2) compute::%s_block(0, 1, 3 * i, i, 3)"):format(op) } },
    }
  end
end

local ROWS = "start(); %s; EACH(2) { cb_wait_front(0, 3); cb_reserve_back(16, 3); %s_block(0, 3, 16);"
  .. "cb_push_back(16, 3); cb_pop_front(0, 3); }"
add {
  op = "tilize",
  a = 2 * N,
  b = 0,
  out = 2 * N,
  reference = ROWS:format("tilize_init(0, 3, 16)", "tilize"),
  init = "0, 3, 16",
  tensor = "0, 16, 3, 2",
  others = {
    block = {
      "compute::tilize_block(0, 3, 0, 0, 3); cb_pop_front(0, 3); compute::tilize_block(0, 3, 0, 3, 1);"
        .. "compute::tilize_block(0, 3, 1, 4, 2)",
    },
  },
}
add {
  op = "untilize",
  a = N,
  b = 0,
  out = N,
  reference = ROWS:gsub("EACH%(2%)", ""):format("untilize_init(0)", "untilize"),
  init = "0",
  tensor = "0, 16, 3, 1",
  others = {
    pack = {
      "compute::copy_block(0, 0, 2, 3)",
      init = "compute::copy_init(0); compute::pack_untilize_init(16, 3)",
      pack = "compute::pack_untilize_block(2, 16, 3); compute::pack_untilize_uninit(16)",
    },
  },
}

local function add_sfpu(row, op, init, scalars, seed)
  add {
    op = "sfpu_" .. op,
    a = N,
    b = 0,
    out = N,
    tile_init = ("copy_tile_init(0); %s(%s)"):format(init, seed or ""),
    tile = ("EACH(3) { copy_tile(0, i, i); _contract::%s(i%s); }"):format(row, scalars),
    before = "compute::copy_init(0)",
    init = seed or "",
    block = "0, 0, 0, 3" .. scalars,
    tensor = "0, 16, 3" .. scalars,
    ez = "ez_" .. op,
    ez_args = seed and "0, 16, 3" .. scalars .. ", " .. seed,
    others = {
      dest = { ("EACH(3) { copy_tile(0, i, i); compute::sfpu_%s_dest(i%s); }"):format(op, scalars) },
    },
  }
end

-- Two tiles and two slots of operands fit the 32-bit DST that integers need.
local function add_sfpu_pair(row, op, init)
  local both = "EACH(2) { copy_tile(0, i, 2); copy_tile(1, i, 3); %s(2, 3, i); }"
  add {
    op = "sfpu_" .. op,
    a = 2,
    b = 2,
    out = 2,
    format = (row:find "bitwise" or row:find "shift" or row:find "int32") and "int32",
    tile_init = ("copy_tile_init(0); %s()"):format(init),
    tile = both:format("_contract::" .. row),
    before = "compute::copy_init(0)",
    init = "",
    block = "0, 1, 0, 0, 0, 2",
    tensor = "0, 1, 16, 2",
    others = { dest = { both:format("compute::sfpu_" .. op .. "_dest") } },
  }
  if op == "div" then
    cases[#cases].forms.short = "compute::ez_div(0, 1, 16, 2);"
  end
end

add_sfpu("dropout_tile", "dropout", "dropout_kernel_init", ", 1 << 30, 0x40000000", "7")
add_sfpu("rand_tile", "rand", "rand_tile_init", ", 0x3F800000, 0x40000000", "7")

for _, op in ipairs { "mask", "mask_posinf" } do
  local both = "EACH(3) { copy_tile(0, i, i); copy_tile(1, i, i + 1); %s(i, i + 1); }"
  add {
    op = "sfpu_" .. op,
    a = N,
    b = N,
    out = N,
    b_bytes = SPARSE,
    tile_init = "copy_tile_init(0); mask_tile_init()",
    tile = both:format(op .. "_tile"),
    before = "compute::copy_init(0)",
    init = "",
    before_block = "compute::copy_block(1, 0, 1, 3)",
    block = "0, 0, 0, 3, 1",
    tensor = "0, 1, 16, 3",
    ez = "ez_" .. op,
    others = { dest = { both:format("compute::sfpu_" .. op .. "_dest") } },
  }
end

do
  local case = { op = "sfpu_where", a = 2, b = 1, out = 1, b_bytes = SPARSE }
  local load = "copy_tile(1, 0, 1); copy_tile(0, 0, 2); copy_tile(0, 1, 3);"
  case.forms = {
    locked(case, "copy_tile_init(0); where_tile_init()", load .. "where_tile(1, 2, 3, 0)"),
    dest = locked(
      case,
      "copy_tile_init(0); compute::sfpu_where_init()",
      load .. "compute::sfpu_where_dest(1, 2, 3, 0)"
    ),
  }
  cases[#cases + 1] = case
end

add {
  op = "sfpu_typecast",
  a = N,
  b = 0,
  out = N,
  tile_init = "copy_tile_init(0); typecast_tile_init()",
  tile = "EACH(3) { copy_tile(0, i, i); _contract::typecast_tile(i, 5, 6); }",
  before = "compute::copy_init(0)",
  init = "",
  block = "0, 0, 0, 3, 5, 6",
  tensor = "0, 16, 3, 5, 6",
  ez = "ez_typecast",
  others = { dest = { "EACH(3) { copy_tile(0, i, i); compute::sfpu_typecast_dest(i, 5, 6); }" } },
}

-- Every other SFPU call that has forms gets a case from its row of the catalogue.
-- stylua: ignore
local BY_HAND = {
  addcmul = 1, dropout = 1, mask = 1, mask_posinf = 1, pack = 1, rand = 1, typecast = 1, where = 1,
}
for _, row in ipairs(tanto.llk.names()) do
  local about = tanto.llk.describe(row)
  local op = row:match "^(.*)_tile$" or row:match "^(.*)_tile_bitcast$"
  local first = about.parameters[1]
  local has_forms = primitives.find("contract", nil, row) or row == "cumsum_tile"
  if has_forms and op and not BY_HAND[op] then
    local init = about.init_sequence[#about.init_sequence]
    if first.name == "idst0" then
      add_sfpu_pair(row, op == "power_binary" and op or (op:gsub("_?binary_?", "")), init)
    else
      add_sfpu(
        row,
        op,
        init,
        ({ "", ", 0x3F000000", ", 0x3E800000, 0x3F400000" })[#about.parameters]
      )
    end
  end
end

local HARNESS = [[
#include "tanto/contract.h"
#define EACH(n) for (uint32_t i = 0; i < n; i++)
#define STEP __attribute__((noinline)) void
STEP start() { compute_kernel_hw_startup(0, 1, 16); }
STEP begin(int a, int b) { cb_wait_front(0, a); cb_wait_front(1, b); tile_regs_acquire(); }
STEP turn(int n) { tile_regs_commit(); cb_reserve_back(16, n); tile_regs_wait(); }
STEP end(int n) { tile_regs_release(); cb_push_back(16, n); }
void (*const forms[])() = {%s};
void kernel_main() { forms[get_arg_val<uint32_t>(0)](); }]]

-- Compiles all the forms of these cases into one kernel, and returns run(case, form). The forms are
-- sorted so that the kernel's text is the same each time, and the cache has it.
local function build(group)
  local texts, numbers, format = {}, {}, group[1].format or "bfloat16"
  for _, case in ipairs(group) do
    for _, form in pairs(case.forms) do
      texts[#texts + 1] = form
    end
  end
  table.sort(texts)
  for i, form in ipairs(texts) do
    numbers[form], texts[i] = i - 1, ("[] { %s }"):format(form)
  end
  local run = metal.pipeline(
    HARNESS:format(table.concat(texts, ",\n")),
    { format = format, fp32_dst = format == "int32" }
  )
  local bytes = compute.tile_bytes[format]
  local b = format == "int32" and ("\3\0\0\0\255\255\255\255"):rep(1024) or B
  return function(case, form)
    local second = (case.b_bytes or b):sub(1, case.b * bytes)
    return (run(A:sub(1, case.a * bytes), second, case.out, { numbers[form] }))
  end
end

-- The cases on integers share a kernel. Those on floats need four, so that each fits a card.
local groups = {}
for i, case in ipairs(cases) do
  local key = case.format or i % 4
  groups[key] = groups[key] or {}
  case.group = groups[key]
  table.insert(case.group, case)
end

describe("the contract in C++", function()
  it("covers the SFPU's operations", function()
    assert.is_true(#cases > 90)
  end)

  for _, case in ipairs(cases) do
    it("matches the tile calls for " .. case.op, function()
      case.group.run = case.group.run or build(case.group)
      local run = case.group.run
      local expected = run(case, case.forms[1])
      for name, form in pairs(case.forms) do
        assert(run(case, form) == expected, "the form differs: " .. name)
      end
    end)
  end

  it("takes a scalar that is written as a float", function()
    local text = '#include "tanto/contract.h"\nvoid kernel_main() { %s }'
    local run = metal.pipeline(text:format [[
      compute::ez_fill(0, 16, 1, 0.5f);
      compute::ez_mul_unary(0, 16, 1, 0.25);
      compute::ez_clamp(0, 16, 1, -1.5f, 0x40200000);
      compute::ez_power(0, 16, 1, 2.0f);
      compute::ez_dropout(0, 16, 1, 0, 1.5f, 7);]])
    local threes = metal.tiles(5, function()
      return 3
    end)
    local out = run(threes, "", 5)
    for tile, expected in ipairs { 0.5, 0.75, 2.5, 9, 4.5 } do
      assert.equal(expected, metal.element(out, tile * 1024 - 1))
    end
    support.fails("compile", function()
      metal.pipeline(text:format "compute::ez_dropout(0, 16, 1, 0.5f, 2.0f, 7);")(threes, "", 1)
    end, "sfpu_dropout_dest")
  end)

  it("streams any number of tiles through small buffers, one ez call after another", function()
    local run = metal.pipeline(
      [[#include "tanto/contract.h"
      void kernel_main() {
        compute::ez_sub(0, 1, 16, 17);
        compute::ez_tilize(0, 16, 1, 1);
        compute::ez_relu(0, 16, 2);
      }]],
      { tiles = 2 }
    )
    local function a(i)
      return i % 61 - 30
    end
    local function b(i)
      return i % 7
    end
    local out = run(metal.tiles(20, a), metal.tiles(17, b), 20)
    for i = 0, 17 * 1024 - 1, 13 do
      assert.equal(a(i) - b(i), metal.element(out, i))
    end
    assert.equal(a(17 * 1024 + 3 * 32 + 20), metal.element(out, 17 * 1024 + compute.offset(3, 20)))
    for i = 18 * 1024, 20 * 1024 - 1, 13 do
      assert.equal(math.max(a(i), 0), metal.element(out, i))
    end
  end)
end)
