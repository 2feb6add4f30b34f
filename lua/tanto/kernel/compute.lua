-- Runs in a kernel's state: k.compute, the Compute API contract, over k.llk.
---@type tanto.Natives
local natives = ...
local llk = natives.module "kernel/llk"

local compute = {}
local set_stateful = natives.method("headers", "set_stateful") --[[@as function]]

---The contract's SFPU ops are precise, and take floats and integers alike, where Metal's may not.
local sfpu = setmetatable({}, {
  __index = function(rows, name)
    rows[name] = natives.method("contract", name) or llk[name]
    return rows[name]
  end,
})

---Runs `fill(...)` with DST locked, and packs slot 0 as one tile of `out`.
local function produce(out, fill, ...)
  llk.cb_reserve_back(out, 1)
  llk.tile_regs_acquire()
  fill(...)
  llk.tile_regs_commit()
  llk.tile_regs_wait()
  llk.pack_tile(0, out)
  llk.tile_regs_release()
  llk.cb_push_back(out, 1)
end

---`work` runs with a tile of `from` at its front.
local function consume(from, work, ...)
  llk.cb_wait_front(from, 1)
  work(...)
  llk.cb_pop_front(from, 1)
end

---The same for a tile of each, though they may be one buffer.
local function consume_both(a, b, work, ...)
  if a == b then
    consume(a, work, ...)
  else
    consume(a, consume, b, work, ...)
  end
end

---Makes an ez_ function: `work` needs no earlier call.
local function easy(work)
  return function(...)
    local before = set_stateful(1)
    work(...)
    set_stateful(before)
  end
end

---Each takes a tile of one buffer to a slot, and then does `finish(slot, ...)` if there is one.
local function add_unary(name, init, load, finish)
  local function block(from, first, dst, count, ...)
    for i = 0, count - 1 do
      llk[load](from, first + i, dst + i)
      if finish then
        finish(dst + i, ...)
      end
    end
  end
  local function tensor(from, out, count, ...)
    for _ = 1, count do
      consume(from, produce, out, block, from, 0, 0, 1, ...)
    end
  end
  compute[name .. "_init"], compute[name .. "_block"], compute[name .. "_tensor"] =
    init, block, tensor
  return tensor
end

for name, rows in pairs {
  copy = { "copy_tile_init", "copy_tile" },
  transpose = { "transpose_wh_init_short", "transpose_wh_tile" },
} do
  local tensor = add_unary(name, llk[rows[1]], rows[2])
  compute["ez_" .. name] = easy(function(from, out, count)
    llk[rows[1]](from)
    tensor(from, out, count)
  end)
end
compute.transpose_dest_init = llk.transpose_wh_dest_init_short
compute.transpose_dest = llk.transpose_wh_dest
compute.sfpu_copy_init = llk.copy_dest_values_init

function compute.sfpu_copy_dest(from, to)
  sfpu.copy_dest_values(to, from)
end

---With a broadcast, one tile of b serves all of a's.
local function add_eltwise(name, init, tiles, broadcasts)
  local function block(a, b, first_a, first_b, dst, count)
    for i = 0, count - 1 do
      llk[tiles](a, b, first_a + i, broadcasts and first_b or first_b + i, dst + i)
    end
  end
  local function each(a, b, out, count)
    for _ = 1, count do
      consume_both(a, broadcasts and a or b, produce, out, block, a, b, 0, 0, 0, 1)
    end
  end
  local function tensor(a, b, out, count)
    if broadcasts then
      consume(b, each, a, b, out, count)
    else
      each(a, b, out, count)
    end
  end
  compute[name .. "_init"] = function(a, b)
    llk[init](a, b)
  end
  compute[name .. "_block"], compute[name .. "_tensor"] = block, tensor
  compute["ez_" .. name] = easy(function(a, b, out, count)
    llk[init](a, b)
    tensor(a, b, out, count)
  end)
end

for _, op in ipairs { "add", "sub", "mul" } do
  add_eltwise(op, op .. "_tiles_init", op .. "_tiles", false)
  for _, suffix in ipairs { "_bcast_rows", "_bcast_cols", "_bcast_scalar" } do
    add_eltwise(op .. suffix, op .. suffix .. "_init_short", op .. "_tiles" .. suffix, true)
  end
end

compute.matmul_init = llk.mm_init_short

local function dot(a, b, first_a, first_b, dst, columns, inner)
  for i = 0, inner - 1 do
    llk.matmul_tiles(a, b, first_a + i, first_b + i * columns, dst)
  end
end

function compute.matmul_block(a, b, first_a, first_b, dst, rows, columns, inner)
  for i = 0, rows * columns - 1 do
    dot(a, b, first_a + i // columns * inner, first_b + i % columns, dst + i, columns, inner)
  end
end

function compute.matmul_tensor(a, b, out, rows, columns, inner)
  llk.cb_wait_front(b, inner * columns)
  for _ = 1, rows do
    llk.cb_wait_front(a, inner)
    for column = 0, columns - 1 do
      produce(out, dot, a, b, 0, column, 0, columns, inner)
    end
    llk.cb_pop_front(a, inner)
  end
  llk.cb_pop_front(b, inner * columns)
end

compute.ez_matmul = easy(function(a, b, ...)
  compute.matmul_init(a, b)
  compute.matmul_tensor(a, b, ...)
end)

local function add_reduction(name, pool, dim)
  local function init(from, scaler, out)
    llk.reduce_init(pool, dim, from, scaler, out)
  end
  local function block(from, scaler, first, dst, count)
    for i = 0, count - 1 do
      llk.reduce_tile(pool, dim, from, scaler, first + i, 0, dst)
    end
  end
  local function stream(from, scaler, count)
    for _ = 1, count do
      consume(from, block, from, scaler, 0, 0, 1)
    end
  end
  local function tensor(from, scaler, out, outputs, count)
    llk.cb_wait_front(scaler, 1)
    for _ = 1, outputs do
      produce(out, stream, from, scaler, count)
    end
  end
  compute[name .. "_init"], compute[name .. "_block"], compute[name .. "_tensor"] =
    init, block, tensor
  compute["ez_" .. name] = easy(function(from, scaler, out, outputs, count)
    init(from, scaler, out)
    tensor(from, scaler, out, outputs, count)
    llk.reduce_uninit()
  end)
end

for name, pool in pairs { sum = llk.PoolType.SUM, max = llk.PoolType.MAX } do
  add_reduction("reduce_" .. name .. "_rows", pool, llk.ReduceDim.REDUCE_ROW)
  add_reduction("reduce_" .. name .. "_cols", pool, llk.ReduceDim.REDUCE_COL)
  add_reduction("reduce_" .. name .. "_scalar", pool, llk.ReduceDim.REDUCE_SCALAR)
end

local function by_rows(convert)
  return function(from, out, width, rows)
    for _ = 1, rows do
      llk.cb_wait_front(from, width)
      llk.cb_reserve_back(out, width)
      llk[convert](from, width, out)
      llk.cb_push_back(out, width)
      llk.cb_pop_front(from, width)
    end
  end
end
compute.tilize_tensor, compute.untilize_tensor = by_rows "tilize_block", by_rows "untilize_block"

function compute.tilize_block(from, width, first, dst, count)
  for i = 0, count - 1 do
    llk.tilize_tile(from, width, first + i, dst + i)
  end
end

compute.ez_tilize = easy(function(from, out, width, rows)
  llk.tilize_init(from, width, out)
  compute.tilize_tensor(from, out, width, rows)
  llk.tilize_uninit(from, out)
end)

compute.ez_untilize = easy(function(from, out, width, rows)
  llk.untilize_init(from)
  compute.untilize_tensor(from, out, width, rows)
  llk.untilize_uninit(from)
end)

compute.pack_block = llk.pack_tile_block

function compute.pack_untilize_init(out, width)
  llk.pack_untilize_dest_init(width, out)
end

function compute.pack_untilize_block(dst, out, width)
  llk.pack_untilize_dest(width, width, out, 1, 0, dst, 32, 32)
end

-- stylua: ignore
for _, name in ipairs {
  "reduce_uninit", "tilize_init", "tilize_uninit", "untilize_init", "untilize_uninit",
  "pack_untilize_uninit",
} do
  compute[name] = llk[name]
end

local function add_sfpu_unary(op, row, init, scalars)
  local tensor = add_unary("sfpu_" .. op, llk[init], "copy_tile", sfpu[row])
  compute["sfpu_" .. op .. "_dest"] = sfpu[row]
  -- What follows the op's own scalars is for its init: dropout's seed.
  compute["ez_" .. op] = easy(function(from, out, count, ...)
    llk.copy_tile_init(from)
    llk[init](select(scalars + 1, ...))
    tensor(from, out, count, table.unpack({ ... }, 1, scalars))
  end)
end

local function add_sfpu_binary(op, row, init)
  local function block(a, b, first_a, first_b, dst, count)
    for i = 0, count - 1 do
      llk.copy_tile(a, first_a + i, dst + i)
      llk.copy_tile(b, first_b + i, dst + count)
      sfpu[row](dst + i, dst + count, dst + i)
    end
  end
  local function tensor(a, b, out, count)
    for _ = 1, count do
      consume_both(a, b, produce, out, block, a, b, 0, 0, 0, 1)
    end
  end
  local name = "sfpu_" .. op
  compute[name .. "_init"], compute[name .. "_dest"] = llk[init], sfpu[row]
  compute[name .. "_block"], compute[name .. "_tensor"] = block, tensor
  compute["ez_" .. name] = easy(function(a, b, out, count)
    llk.copy_tile_init(a)
    llk[init]()
    tensor(a, b, out, count)
  end)
end

---A tile's mask lies in the next slot. The tensor form brings it there from a second buffer.
local function add_sfpu_mask(op, row, init)
  add_sfpu_unary(op, row, init, 1)
  local block = compute["sfpu_" .. op .. "_block"]
  local function one(from, mask)
    llk.copy_tile(mask, 0, 1)
    block(from, 0, 0, 1, 1)
  end
  local function tensor(from, mask, out, count)
    for _ = 1, count do
      consume_both(from, mask, produce, out, one, from, mask)
    end
  end
  compute["sfpu_" .. op .. "_tensor"] = tensor
  compute["ez_" .. op] = easy(function(from, ...)
    llk.copy_tile_init(from)
    llk[init]()
    tensor(from, ...)
  end)
end

---Adds the forms of the SFPU op that has this name in the contract, or of every op for nil.
---@param stem string?
local function add_sfpu(stem)
  for _, op in ipairs(natives.sfpu_ops(stem)) do
    ---@type function
    local add = ({ pair = add_sfpu_binary, mask = add_sfpu_mask })[op.shape] or add_sfpu_unary
    if op.shape ~= "other" then
      local api = natives.method("contract", op.metal) and "contract" or "metal"
      add(op.stem, op.metal, op.init, select(2, natives.method(api, op.metal)) - 1)
    end
  end
end

add_sfpu "div"
compute.ez_div = compute.ez_sfpu_div
compute.sfpu_where_init, compute.sfpu_where_dest = llk.where_tile_init, sfpu.where_tile

-- There are hundreds of SFPU forms, so each op's are made when one is first asked for.
return setmetatable(compute, {
  __index = function(_, name)
    name = tostring(name)
    local op = name:match "^ez_sfpu_(.*)" or name:match "^ez_(.*)" or name:match "^sfpu_(.*)_"
    add_sfpu(op or "")
    if rawget(compute, name) == nil then
      add_sfpu()
      natives.refuse_name("k.compute", name, {}, compute)
    end
    return rawget(compute, name)
  end,
})
