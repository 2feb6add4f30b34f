-- What each math method is in Metal, and the state of the engines that it needs.
local fail = require("tanto.compiler.diagnostic").fail
local formats = require("tanto.tables").formats
local integers = require "tanto.compiler.translate.integers"
local pipes = require "tanto.compiler.translate.pipes"
local recipe = require "tanto.compiler.translate.recipe"
local sfpu = require "tanto.compiler.translate.sfpu"
local slots = require "tanto.compiler.translate.slots"

---A `unit` of the engines must be in the state `key`, which the `init` brings about. The units are
---the formats a, b and out; op (unpacker and FPU); sfpu; and the packer's mask and mode.
---In a text, $1 is the call's first argument, and $out any pipe that the kernel packs into.
---@class tanto.Need
---@field unit string
---@field key string
---@field init string? without one, it only records that the call uses or changes the unit
---@field uninit string? must follow before the unit does anything else
---@field effects table<string, string|false>? on other units; false leaves one unknown
---@field stays boolean? the init cannot be moved out of a loop or a function
---@field arguments tanto.Node[]? those that its texts name, once it is bound to a call

---In its lines, $S and $N are a spare slot and the next. A line that opens or closes a block ends
---with its brace.
---@class tanto.Step
---@field lines string[]
---@field needs tanto.Need[]
---@field copies "one"|"each"|nil from $S on, it keeps a copy of the one slot or of each that it may pack

---What the choice of a translation depends on, in the whole kernel.
---@class tanto.KernelFacts
---@field fp32_dst boolean on the card
---@field wraps boolean Tanto's DST has 16 bits
---@field full_sync boolean? the Tanto kernel already runs in full sync
---@field capacity integer the slots that the kernel itself may use
---@field only_bytes boolean the kernel does nothing but move uint8
---@field switches_int8 boolean some of its pipes turn on the FPU's integer mode, and some do not
---@field sets_relu boolean?
---@field notes table<string, boolean> how the result may differ from Tanto's

local join = recipe.join

local FORMAT_SETTERS = {
  a = "reconfig_data_format_srca",
  b = "reconfig_data_format_srcb",
  out = "pack_reconfig_data_format",
}
local DIMENSIONS = { rows = "ROW", row = "ROW", cols = "COL", col = "COL", scalar = "SCALAR" }

local NO_MASK = { unit = "mask", key = "none", init = "reduce_uninit()" }
local AS_TILES = { unit = "mode", key = "tiles" }

---@param unit string
---@return tanto.Need # for a call whose own lines leave the unit in an unknown state
local function changes(unit)
  return { unit = unit, key = "other" }
end

---@param call tanto.Node
---@param unit string
---@param position integer
---@return tanto.Need
local function format(call, unit, position)
  local switches = unit ~= "out" and call.facts.switches_int8
  return {
    unit = unit,
    key = pipes.key(call.arguments[position]),
    init = ("%s%s($%d)"):format(FORMAT_SETTERS[unit], switches and "<true>" or "", position),
    effects = switches and unit == "b" and { a = false } or nil, -- they share the integer mode
  }
end

---On the chip an init depends on its operands' formats too.
---@param call tanto.Node
---@param init string
---@return tanto.Need
local function operation(call, init)
  local key = init:gsub("%$(%d)", function(position)
    local argument = call.arguments[tonumber(position)]
    return argument.type.element and pipes.key(argument)
      or tostring(argument.value or argument.variable or argument)
  end)
  return { unit = "op", key = key, init = init }
end

---@param needs tanto.Need[]
---@param before string[]
---@param after tanto.Recipe
---@return tanto.Step
local function with_recipe(needs, before, after)
  local step = recipe.step(after)
  return { needs = join(needs, step.needs), lines = join(before, step.lines) }
end

---@param call tanto.Node
---@param position integer of a pipe
---@param slot string into which it was unpacked
---@return tanto.Recipe # that brings its elements to the form in which DST keeps them
local function widened(call, position, slot)
  local is_short = call.facts.fp32_dst and pipes.format(call.arguments[position]) == formats.uint16
  return is_short and integers.typecast(formats.uint16, formats.uint32, slot) or {}
end

---@param call tanto.Node of a method with two pipes
---@return boolean
local function on_integers(call)
  local a, b = pipes.format(call.arguments[1]), pipes.format(call.arguments[2])
  if a.float ~= b.float then
    fail(call.at, "%s cannot mix %s and %s: typecast one", call.primitive.name, a.name, b.name)
  end
  return not a.float
end

---@param call tanto.Node
---@param init string
---@param line string
---@param first string? the unit that the first operand goes to, if not a
---@return tanto.Step
local function on_fpu(call, init, line, first)
  local needs =
    { format(call, first or "a", 1), format(call, first and "a" or "b", 2), operation(call, init) }
  return { needs = needs, lines = { line } }
end

---By the method's name.
---@type table<string, fun(call: tanto.Node, facts: tanto.KernelFacts): tanto.Step>
local methods = {}

function methods.copy(call)
  local needs = { format(call, "a", 1), operation(call, "copy_tile_init($1)") }
  return with_recipe(needs, { "copy_tile($1, $2, $3)" }, widened(call, 1, "$3"))
end

function methods.transpose(call)
  local needs = { format(call, "a", 1), operation(call, "transpose_wh_init_short($1)") }
  return with_recipe(needs, { "transpose_wh_tile($1, $2, $3)" }, widened(call, 1, "$3"))
end

---The FPU has no arithmetic for integers, so both tiles go to DST for the SFPU.
---@param call tanto.Node
---@param name "add"|"sub"|"mul"
---@param part string? of the second tile, if it is broadcast
---@return tanto.Step
local function integer_binary(call, name, part)
  local facts, copy = call.facts, operation(call, "copy_tile_init($1)")
  local needs, first = { format(call, "a", 1), copy }, name == "mul" and "$N" or "$5"
  local list = join({ ("copy_tile($1, $3, %s)"):format(first) }, widened(call, 1, first))
  if part == "scalar" then
    local element = "first_integer<%s_t>($2, $4)"
    element = element:format(pipes.format(call.arguments[2]).name)
    table.insert(list, 1, "const uint32_t scalar_ = " .. element)
    if name ~= "mul" then
      list = join(list, integers.add_scalar("$5", name == "sub" and "-scalar_" or "scalar_"))
      return with_recipe(needs, {}, join(list, integers.cut(facts, "$5")))
    end
    list = join(list, integers.fill(facts, "$S", "scalar_"))
  elseif part then
    fail(call.at, "a card cannot broadcast a row or a column of integers: pass whole tiles")
  else
    if format(call, "a", 2).key ~= needs[1].key then
      list = join(list, { format(call, "a", 2).init, "copy_tile_init($2)" })
      needs = join(needs, { changes "a", changes "op" })
    end
    list = join(list, { "copy_tile($2, $4, $S)" }, widened(call, 2, "$S"))
  end
  if name == "mul" and call.slots.reads[1].holds ~= slots.EMPTY then
    list = join(
      list,
      integers.arithmetic("mul", facts, "$N, $S, $S"),
      recipe.zeroes(call.slots.reads, slots.UNSIGNED),
      integers.arithmetic("add", facts, "$5, $S, $5")
    )
  else
    list = join(list, integers.arithmetic(name, facts, first .. ", $S, $5"))
  end
  return with_recipe(needs, {}, join(list, integers.cut(facts, "$5")))
end

for _, name in ipairs { "add", "sub", "mul" } do
  methods[name] = function(call)
    return on_integers(call) and integer_binary(call, name)
      or on_fpu(call, name .. "_tiles_init($1, $2)", name .. "_tiles($1, $2, $3, $4, $5)")
  end
  for _, part in ipairs { "rows", "cols", "scalar" } do
    local infix = part == "scalar" and name ~= "add" and "_tiles" or ""
    local init = ("%s%s_bcast_%s_init_short($1, $2)"):format(name, infix, part)
    init = name == "sub" and part == "rows" and "init_sub_rows($1, $2)" or init
    local line = "%s_tiles_bcast<BroadcastType::%s>($1, $2, $3, $4, $5)"
    methods[name .. "_bcast_" .. part] = function(call)
      return on_integers(call) and integer_binary(call, name, part)
        or on_fpu(call, init, line:format(name, DIMENSIONS[part]))
    end
  end
end

function methods.matmul(call)
  if on_integers(call) then
    fail(call.at, "matmul takes floats, not %s", pipes.format(call.arguments[1]).name)
  end
  local step = on_fpu(call, "mm_init_short($1, $2, $6)", "matmul_tiles($1, $2, $3, $4, $5)", "b")
  if call.arguments[6].tag ~= "constant" then
    step.needs[3].stays, step.needs[3].effects = true, { op = false }
  end
  return step
end

---@param call tanto.Node
---@param kind string its pool and dimension
---@return tanto.Step
local function integer_reduction(call, kind)
  local scaler = pipes.format(call.arguments[2])
  local line = "reduce_integers<%s, %s>($S, first_integer<%s_t>($2, $4), $5, $N)"
  line = line:format(kind, call.slots.gives & slots.SIGNED ~= 0, scaler.name)
  local needs = { format(call, "a", 1), operation(call, "copy_tile_init($1)"), changes "op" }
  local list = join(widened(call, 1, "$S"), { line }, integers.cut(call.facts, "$5"))
  return with_recipe(needs, { "copy_tile($1, $3, $S)" }, list)
end

---@param call tanto.Node
---@param kind string
---@return tanto.Step
local function float_reduction(call, kind)
  local scaler = pipes.format(call.arguments[2])
  local element = scaler.block and ("block_element<%d>"):format(scaler.bits)
    or ("load_element<%s>"):format(call.arguments[2].type.element.name)
  local line = ("reduce_floats<%s, %s>($1, $2, $3, $4, $5, $S)"):format(kind, element)
  local step = on_fpu(call, ("reduce_init<%s>($1, $2, $out)"):format(kind), line)
  step.needs[3].effects = { mask = "other" }
  step.needs = join(step.needs, { changes "sfpu", changes "mask" })
  return step
end

for _, pool in ipairs { "sum", "max" } do
  for _, part in ipairs { "rows", "cols", "scalar" } do
    local kind = ("PoolType::%s, ReduceDim::REDUCE_%s"):format(pool:upper(), DIMENSIONS[part])
    methods[("reduce_%s_%s"):format(pool, part)] = function(call)
      return (on_integers(call) and integer_reduction or float_reduction)(call, kind)
    end
  end
end

---The packer converts only between floats, so the SFPU does the rest. It does so once in a section,
---however often the slot is packed.
---@param call tanto.Node
---@param slot tanto.Slot
---@param target string the slot itself, or one for a copy
---@return tanto.Recipe? # nil if the slot can be packed as it is
local function converted(call, slot, target)
  local facts, out, is_needed = call.facts, pipes.format(call.arguments[#call.arguments]), false
  local kinds = facts.only_bytes and 0 or slot.holds
  local list = recipe.by_kind(kinds, { slot }, function(kind)
    local conversion = integers.convert(call, kind, out, facts, slot.text, target)
    is_needed = is_needed or conversion ~= nil
    return join(
      conversion or integers.copy(kind, facts, slot.text, target),
      out == formats.uint16 and facts.fp32_dst and integers.typecast(formats.uint32, out, target)
        or {}
    )
  end)
  if not is_needed then
    return nil
  end
  -- An empty slot packs as zeroes of any format.
  local is_filled = kinds & slots.EMPTY ~= 0 and ("held[%s] != Held::Empty && "):format(slot.text)
  return join({ ("if (%sis_first_pack(%s)) {"):format(is_filled or "", target) }, list, { "}" })
end

---@param call tanto.Node that packs whole slots
local function note_partial_slots(call)
  for _, slot in ipairs(call.slots.reads) do
    if slot.holds & slots.PARTIAL ~= 0 then
      call.facts.notes["on a card, a reduction leaves other values in the rest of its slot."] = true
    end
  end
end

---@param call tanto.Node
---@param mask tanto.Need
---@return tanto.Step
local function pack(call, mask)
  local needs, is_constant = { format(call, "out", 2), mask, AS_TILES }, call.arguments[1].value
  local copies = call.packs_copy and (is_constant and "one" or "each") or nil
  local target = not copies and "$1" or is_constant and "$S" or "$S + @1"
  local list = converted(call, call.slots.reads[1], target)
  local step = with_recipe(needs, {}, list or {})
  table.insert(step.lines, ("pack_tile(%s, $2)"):format(list and target or "$1"))
  step.copies = copies
  return step
end

function methods.pack(call)
  note_partial_slots(call)
  return pack(call, NO_MASK)
end

for _, part in ipairs { "row", "col", "scalar" } do
  local init = "PACK((llk_pack_reduce_mask_config<false, ReduceDim::REDUCE_%s>()))"
  local mask = { unit = "mask", key = part, init = init:format(DIMENSIONS[part]) }
  methods["pack_" .. part] = function(call)
    return pack(call, mask)
  end
end

---@param call tanto.Node
---@param position integer of the output
---@param init string
---@return tanto.Need
local function as_rows(call, position, init)
  local uninit = ("pack_untilize_uninit($%d)"):format(position)
  if call.facts.sets_relu then -- which the init turns off
    init = init .. "; PACK((llk_pack_relu_config(relu_word)))"
  end
  return { unit = "mode", key = operation(call, init).key, init = init, uninit = uninit }
end

function methods.pack_untilize(call)
  local out, width = #call.arguments, call.arguments[1].value
  local rows, all = out == 3 and "$2" or "1", { text = "slot_", holds = 0 }
  for _, slot in ipairs(call.slots.reads) do
    all.holds = all.holds | slot.holds
  end
  note_partial_slots(call)
  local copies = call.packs_copy and "each" or nil
  local list = converted(call, all, copies and "$S + slot_" or "slot_")
  local first = list and copies and "$S"
  local loop = ("for (uint32_t slot_ = 0; slot_ < @1%s; slot_++) {"):format(
    out == 3 and " * @2" or ""
  )
  local needs = { format(call, "out", out), NO_MASK, AS_TILES }
  local line = ("pack_as_rows($1, %s, $%d, %s)"):format(rows, out, first or "0")
  if width then
    needs[3] = as_rows(call, out, ("pack_untilize_dest_init<%d>($%d)"):format(width, out))
    line = ("pack_untilize_dest<%d>($%d, %s%s)"):format(
      width,
      out,
      rows,
      first and ", 0, 16, 4, $S" or ""
    )
  end
  local step = with_recipe(needs, {}, list and join({ loop }, list, { "}" }) or {})
  table.insert(step.lines, line)
  step.copies = copies
  return step
end

---@param call tanto.Node of the tilize_block family
---@return tanto.Need[]
local function block_needs(call)
  local from, to = pipes.format(call.arguments[1]), pipes.format(call.arguments[3])
  if from.float ~= to.float or not from.float and from.bits ~= to.bits then
    local text = "on a card, %s cannot convert %s to %s: copy the tiles to DST, and pack them"
    fail(call.at, text, call.primitive.name, from.name, to.name)
  end
  return { format(call, "a", 1), format(call, "out", 3), NO_MASK, AS_TILES }
end

---@param call tanto.Node
---@param name "tilize"|"untilize"
---@return tanto.Step
local function on_unpacker(call, name)
  local need =
    operation(call, name == "tilize" and "tilize_init($1, $2, $3)" or "untilize_init($1)")
  need.uninit = name == "tilize" and "tilize_uninit($1, $3)" or "untilize_uninit($1)"
  return { needs = join(block_needs(call), { need }), lines = { name .. "_block($1, $2, $3)" } }
end

function methods.tilize_block(call)
  return on_unpacker(call, "tilize")
end

---The unpacker cannot untilize 32 bits, and the packer takes its width as a template argument.
function methods.untilize_block(call, facts)
  local from, width = pipes.format(call.arguments[1]), call.arguments[2].value
  if from.bits < 32 or width == 0 or not width and from.float then
    return on_unpacker(call, "untilize")
  elseif not width then
    fail(call.at, "a card untilizes %s only if the number of tiles is a constant", from.name)
  end
  local block = math.min(width, facts.capacity)
  while width % block ~= 0 do
    block = block - 1
  end
  local needs = block_needs(call)
  needs[4] = as_rows(call, 3, ("pack_untilize_dest_init<%d, %d>($3)"):format(block, width))
  needs[5] = operation(call, "copy_tile_init($1)")
  return { needs = needs, lines = { ("untilize_in_blocks<%d, %d>($1, $3)"):format(block, width) } }
end

-- For a row that is wider than DST, Metal's call would need pops between the parts of the row.
function methods.pack_untilize_block(call, facts)
  local width = call.arguments[2].value
  if not width or width == 0 or width > facts.capacity then
    return methods.untilize_block(call, facts)
  end
  local needs, copy = block_needs(call), operation(call, "copy_tile_init($1)")
  needs[4], needs[5] = as_rows(call, 3, ("pack_untilize_init<%d>($1, $3)"):format(width)), copy
  needs[4].effects = { op = copy.key }
  return { needs = needs, lines = { ("pack_untilize_block<%d>($1, 1, $3)"):format(width) } }
end

function methods.pack_relu_config()
  return { needs = {}, lines = { "set_pack_relu($1, $2)" } }
end

function methods.print()
  return { needs = {}, lines = { "dprint_tensix_dest_reg($1)" } }
end

---@param call tanto.Node with its `facts`
---@return tanto.Step
local function step_of(call)
  return (call.primitive.sfpu and sfpu or methods[call.primitive.name])(call, call.facts)
end

return step_of
