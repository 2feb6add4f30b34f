-- What each math method is in Metal, and the state of the engines that it needs.
local sfpu = require "tanto.compiler.translate.sfpu"

---A `unit` of the engines must be in the state `key`, which the `init` brings about. The units are
---the formats a, b and out; op (unpacker and FPU); sfpu; and the packer's mask and mode.
---In a text, $1 is the call's first argument, and $out any pipe that the kernel packs into.
---@class tanto.Need
---@field unit string
---@field key string
---@field init string? without one, it only records that the call uses or changes the unit
---@field uninit string? must follow before the unit does anything else
---@field effects table<string, string|false>? on other units; false leaves one unknown
---@field stays boolean? it cannot leave its call
---@field arguments tanto.Node[]? those that its texts name, once it is bound to a call

---@class tanto.Step
---@field lines string[]
---@field needs tanto.Need[]
---@field header string? under compute_kernel_api/
---@field note string? how the result may differ from Tanto's

---What the choice of a translation depends on, in the whole kernel.
---@class tanto.KernelFacts
---@field fp32_dst boolean
---@field spare_slot integer? one that the kernel never uses
---@field casts boolean whether slots ever change their format

local FORMAT_SETTERS = {
  a = "reconfig_data_format_srca",
  b = "reconfig_data_format_srcb",
  out = "pack_reconfig_data_format",
}
local DIMENSIONS = { rows = "ROW", row = "ROW", cols = "COL", col = "COL", scalar = "SCALAR" }

local NO_MASK = { unit = "mask", key = "none", init = "reduce_uninit()" }
local AS_TILES = { unit = "mode", key = "tiles" }

---@param call tanto.Node
---@param unit string
---@param position integer
---@return tanto.Need
local function format(call, unit, position)
  local key = call.arguments[position].type.element.format
  return { unit = unit, key = key, init = ("%s($%d)"):format(FORMAT_SETTERS[unit], position) }
end

---On the chip an init depends on its operands' formats too.
---@param call tanto.Node
---@param init string
---@return tanto.Need
local function operation(call, init)
  local key = init:gsub("%$(%d)", function(position)
    local argument = call.arguments[tonumber(position)]
    return argument.type.element and argument.type.name
      or tostring(argument.value or argument.variable or argument)
  end)
  return { unit = "op", key = key, init = init }
end

---@param call tanto.Node
---@param header string
---@param init string
---@param line string
---@param first string? the unit that the first operand goes to, if not a
---@return tanto.Step
local function binary(call, header, init, line, first)
  local needs =
    { format(call, first or "a", 1), format(call, first and "a" or "b", 2), operation(call, init) }
  return { header = header, needs = needs, lines = { line .. "($1, $2, $3, $4, $5)" } }
end

---Each is found by a pattern for the method's name, and gets its captures.
---@type table<string, fun(call: tanto.Node, facts: tanto.KernelFacts): tanto.Step>
local methods = {}

function methods.copy(call)
  local needs = { format(call, "a", 1), operation(call, "copy_tile_init($1)") }
  return { header = "tile_move_copy.h", needs = needs, lines = { "copy_tile($1, $2, $3)" } }
end

function methods.transpose(call)
  local needs = { format(call, "a", 1), operation(call, "transpose_wh_init_short($1)") }
  return { header = "transpose_wh.h", needs = needs, lines = { "transpose_wh_tile($1, $2, $3)" } }
end

for _, name in ipairs { "add", "sub", "mul" } do
  methods[name] = function(call)
    return binary(call, "eltwise_binary.h", name .. "_tiles_init($1, $2)", name .. "_tiles")
  end
  for _, part in ipairs { "rows", "cols", "scalar" } do
    local infix = part == "scalar" and name ~= "add" and "_tiles" or ""
    local init = ("%s%s_bcast_%s_init_short($1, $2)"):format(name, infix, part)
    init = name == "sub" and part == "rows" and "init_sub_rows($1, $2)" or init
    local line = ("%s_tiles_bcast<BroadcastType::%s>"):format(name, DIMENSIONS[part])
    methods[name .. "_bcast_" .. part] = function(call)
      return binary(call, "bcast.h", init, line)
    end
  end
end

function methods.matmul(call)
  local step = binary(call, "matmul.h", "mm_init_short($1, $2, $6)", "matmul_tiles", "b")
  if call.arguments[6].tag ~= "constant" then
    step.needs[3].stays, step.needs[3].effects = true, { op = false }
  end
  return step
end

for _, pool in ipairs { "sum", "max" } do
  for _, part in ipairs { "rows", "cols", "scalar" } do
    local kind = ("<PoolType::%s, ReduceDim::REDUCE_%s>"):format(pool:upper(), DIMENSIONS[part])
    methods[("reduce_%s_%s"):format(pool, part)] = function(call)
      local step =
        binary(call, "reduce.h", "reduce_init" .. kind .. "($1, $2, $out)", "reduce_tile" .. kind)
      step.needs[3].effects = { mask = DIMENSIONS[part] }
      return step
    end
  end
end

function methods.pack(call)
  return { needs = { format(call, "out", 2), NO_MASK, AS_TILES }, lines = { "pack_tile($1, $2)" } }
end

-- Only a reduction's init sets the packer's mask.
for _, part in ipairs { "row", "col", "scalar" } do
  local mask = {
    unit = "mask",
    key = DIMENSIONS[part],
    init = ("reduce_init<PoolType::SUM, ReduceDim::REDUCE_%s>($2, $2, $2)"):format(
      DIMENSIONS[part]
    ),
    effects = { op = false },
    stays = true,
  }
  methods["pack_" .. part] = function(call)
    local needs = { format(call, "out", 2), mask, AS_TILES }
    return { header = "reduce.h", needs = needs, lines = { "pack_tile($1, $2)" } }
  end
end

---@param call tanto.Node
---@param position integer of the output
---@param init string
---@return tanto.Need
local function as_rows(call, position, init)
  local uninit = ("pack_untilize_uninit($%d)"):format(position)
  return { unit = "mode", key = operation(call, init).key, init = init, uninit = uninit }
end

function methods.pack_untilize(call)
  local out, width = #call.arguments, call.arguments[1].value
  local rows = out == 3 and "$2" or "1"
  local step = { header = "pack_untilize.h", needs = { format(call, "out", out), NO_MASK } }
  if width then
    step.needs[3] = as_rows(call, out, ("pack_untilize_dest_init<%d>($%d)"):format(width, out))
    step.lines = { ("pack_untilize_dest<%d>($%d, %s)"):format(width, out, rows) }
  else
    step.needs[3] = AS_TILES
    step.lines = { ("pack_as_rows($1, %s, $%d)"):format(rows, out) }
  end
  return step
end

---@param call tanto.Node
---@param name "tilize"|"untilize"
---@return tanto.Step
local function on_unpacker(call, name)
  local need =
    operation(call, name == "tilize" and "tilize_init($1, $2, $3)" or "untilize_init($1)")
  need.uninit = name == "tilize" and "tilize_uninit($1, $3)" or "untilize_uninit($1)"
  return {
    header = name .. ".h",
    needs = { format(call, "a", 1), format(call, "out", 3), NO_MASK, AS_TILES, need },
    lines = { name .. "_block($1, $2, $3)" },
  }
end

function methods.tilize_block(call)
  return on_unpacker(call, "tilize")
end

function methods.untilize_block(call)
  return on_unpacker(call, "untilize")
end

-- The packer takes its width as a template argument, and a wider row than DST only with pops between.
function methods.pack_untilize_block(call, facts)
  local width = call.arguments[2].value
  if not width or width == 0 or width > (facts.fp32_dst and 4 or 8) then
    return on_unpacker(call, "untilize")
  end
  local copy = operation(call, "copy_tile_init($1)")
  local rows = as_rows(call, 3, ("pack_untilize_init<%d>($1, $3)"):format(width))
  rows.effects = { op = copy.key }
  return {
    header = "pack_untilize.h",
    needs = { format(call, "a", 1), format(call, "out", 3), NO_MASK, rows, copy },
    lines = { ("pack_untilize_block<%d>($1, 1, $3)"):format(width) },
  }
end

function methods.print()
  return { needs = {}, lines = { "dprint_tensix_dest_reg($1)" } }
end

---@param call tanto.Node
---@param facts tanto.KernelFacts
---@return tanto.Step
local function step_of(call, facts)
  return (call.primitive.sfpu and sfpu or methods[call.primitive.name])(call, facts)
end

return step_of
