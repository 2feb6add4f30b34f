-- Makes an op of a function that plans a launch.
local core = require "tanto.core"
local cores = require "tanto.util.cores"
local device = require "tanto.util.device"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local launch = require "tanto.dsl.launch"
local placement = require "tanto.tensor.placement"
local shape = require "tanto.tensor.shape"
local tally = require "tanto.dsl.tally"
local tensor = require "tanto.tensor"

local COMMON_OPTIONS = { "cores", "out", "layout", "memory", "shard" }
local PROVIDED = { device = true, grid = true, output = true, temporary = true }
local ARGUMENT_ERRORS = { bad_argument = true, closed = true }

local op = { COMMON_OPTIONS = COMMON_OPTIONS }
---While a stock op runs, its device. The ops that it calls are its steps, and work there too.
---@type tanto.Device?
local stock_device

---A plan's last argument: the caller's options, together with the fields below.
---@class tanto.OpOptions
---@field device tanto.Device that of its device tensors, or else the default
---@field cores tanto.Cores? those that the caller asked for
---@field grid tanto.Cores those, or else the whole device
---@field output fun(shape: integer[], dtype: string, placement: table?): tanto.Tensor
---@field temporary fun(t: tanto.Tensor): tanto.Tensor gives it back, and releases it when the op ends
---@field [string] any

---@alias tanto.OpDeclaration { name: string?, options: string[]?, upload: table|function|false|nil }

---@class tanto.OpDescription
---@field name string
---@field inputs integer
---@field options string[]

---@type table<function, tanto.OpDescription>
local descriptions = setmetatable({}, { __mode = "k" })
---What each error that `op.named` has seen said when it was raised, after its code.
---@type table<tanto.Error, string>
local complaints = setmetatable({}, { __mode = "k" })

---Calls `action`, and puts an op's name before any error about an argument. The name replaces that
---of an op which `action` called, since the user did not call that one.
---@param name string
---@param action function
---@param ... any
---@return any # the first result of `action`
function op.named(name, action, ...)
  local ok, result = pcall(action, ...)
  if ok then
    return result
  elseif expect.class_of(result) == "tanto.Error" and ARGUMENT_ERRORS[result.code] then
    complaints[result] = complaints[result] or result.message:sub(#result.code + #": " + 1)
    result.message = ("%s: %s: %s"):format(result.code, name, complaints[result])
  end
  return core.rethrow(result)
end

---@param on tanto.Device
---@param wanted any a number of cores, or a grid
---@return tanto.Cores
local function read_cores(on, wanted)
  local all = cores.of_device(on)
  if math.type(wanted) then
    return all:slice(1, expect.integer(wanted, "cores", 1, #all))
  end
  local set = cores.of(wanted)
  for _, range in ipairs(set.ranges) do
    if not all:contains(range[3], range[4]) then
      expect.fail("the cores %s are not all on the device, which has %s", set, all)
    end
  end
  if #set == 0 then
    expect.fail "an op needs at least one core"
  end
  return set
end

local function describe_tensor(dims, dtype, layout, tile)
  local tiles = tile and " of " .. shape.text(tile) or ""
  return ("%s %s in %s layout%s"):format(shape.text(dims), dtype, layout, tiles)
end

---The caller's `out`, or a new tensor placed as the caller asks.
local function make_output(on, given, dims, dtype, planned)
  dims, dtype = shape.check(dims), dtypes.check(dtype)
  planned = expect.options(planned, "the placement", placement.KEYS)
  local layout, out = placement.layout(planned, dtype), given.out
  if given.layout ~= nil and given.layout ~= layout then
    expect.refuse(given.layout, "the layout", ("'%s', which this op writes"):format(layout))
  end
  local is_placed = given.memory ~= nil or given.shard ~= nil
  if out == nil then
    local place = is_placed and given or planned
    return tensor.allocate(on, dims, dtype, {
      layout = layout,
      tile = planned.tile,
      memory = place.memory,
      shard = place.shard,
    })
  elseif is_placed then
    expect.fail "the option out has its own placement, so it cannot be given with memory or shard"
  elseif not tensor.check(out, "out").buffer then
    expect.fail "out must be on the device, but it is on the host"
  end
  local wanted = describe_tensor(dims, dtype, layout, shape.check_tile(planned.tile, "the tile"))
  local found = describe_tensor(out:shape(), out:dtype(), out.place.layout, out.place.tile)
  return found == wanted and out or expect.fail("the result is %s, but out is %s", wanted, found)
end

---One call of an op. Closing it releases the tensors that only the call needed.
---@class tanto.OpCall
---@field options tanto.OpOptions
---@field given table the options as the caller gave them
---@field temporaries tanto.Tensor[]
---@field output tanto.Tensor?
---@field result tanto.Tensor?
---@field outer string? the op that called this one
---@field outer_device tanto.Device?
---@field asked table<string, boolean> the options that the plan has looked at
local Call = {}

function Call:__close()
  tally.op, stock_device = self.outer, self.outer_device
  for _, temporary in ipairs(self.temporaries) do
    if not rawequal(temporary, self.result) then
      temporary:release()
    end
  end
end

---The provided fields are hidden from `pairs`, so that a plan can pass its options to another op.
---@param name string the op's
---@param given table
---@param inputs table as table.pack gives them
---@return tanto.OpCall
local function start_call(name, given, inputs)
  local groups, known = { inputs, given }, {}
  for i = 1, inputs.n do
    local is_list = type(inputs[i]) == "table" and tensor.is(rawget(inputs[i], 1))
    groups[#groups + 1] = is_list and inputs[i] or nil
  end
  local on = device.of(table.unpack(groups))
    or not device.stand_in and stock_device
    or device.default()
  local call = setmetatable({ temporaries = {}, asked = {}, options = known, given = given }, Call)
  call.outer, call.outer_device = tally.op, stock_device
  for option, value in pairs(given) do
    known[option] = value
  end
  known.cores = given.cores ~= nil and read_cores(on, given.cores) or nil
  local provided = { device = on, grid = known.cores or cores.of_device(on) }
  function provided.output(dims, dtype, planned)
    call.output = op.named(name, make_output, on, given, dims, dtype, planned)
    return call.output
  end
  function provided.temporary(t)
    table.insert(call.temporaries, expect.instance(t, "a temporary", "tanto.Tensor"))
    return t
  end
  setmetatable(known, { __index = provided })
  return call
end

---An op that declares no options accepts the options that its plan reads.
---@param call tanto.OpCall
---@return table
local function watch_options(call)
  return setmetatable({}, {
    __index = function(_, name)
      call.asked[name] = true
      return call.options[name]
    end,
    __pairs = function()
      for name in pairs(call.options) do
        call.asked[name] = true
      end
      return next, call.options
    end,
  })
end

local function check_all_asked(given, asked)
  asked.cores = asked.cores or asked.grid
  for _, option in ipairs { "out", "layout", "memory", "shard" } do
    asked[option] = asked[option] or asked.output
  end
  for provided in pairs(PROVIDED) do
    asked[provided] = nil
  end
  for option in pairs(given) do
    if not asked[option] then
      local near = expect.suggest(option, expect.keys(asked))
      expect.fail("this op has no option %s%s", expect.show(option), near)
    end
  end
end

---The stock ops' kernels take only full tiles.
---@param x tanto.Tensor
---@param on tanto.Device
---@return tanto.Tensor
local function in_full_tiles(x, on)
  return x.place.tile and x:to(on, { layout = "tile" }) or x
end

---An `upload` that is or gives false leaves the tensor to the plan.
local function upload_inputs(call, inputs, count, upload, conform)
  for i = 1, count do
    local input = inputs[i]
    if tensor.is(input) and tensor.check(input, "input " .. i).buffer and not conform then
      inputs[i] = in_full_tiles(input, call.options.device)
    elseif tensor.is(input) then
      local place = upload
      if type(upload) == "function" then
        place = upload(input, i, call.options)
      end
      if place ~= false and not input.buffer then
        inputs[i] = input:to(call.options.device, place)
      elseif (upload or input.is_packed) and place ~= false then
        inputs[i] = conform(input, place or {}, call.options)
      end
    end
    local is_copy = tensor.is(input) and not rawequal(inputs[i], input)
    call.temporaries[#call.temporaries + 1] = is_copy and inputs[i] or nil
  end
end

---A plan that makes its result without `options.output` may have ignored the caller's placement.
---@param result tanto.Tensor
---@param given table
local function check_placed_as_asked(result, given)
  if given.out ~= nil and not rawequal(result, given.out) then
    expect.fail "this op makes its own result, so it cannot take the option out"
  elseif not (given.layout or given.memory or given.shard) then
    return
  end
  local found = result.place or {}
  local moved = (given.memory or given.shard) and given or found
  local asked =
    { layout = given.layout or found.layout, memory = moved.memory, shard = moved.shard }
  asked.tile = asked.layout == "tile" and found.tile or nil
  local wanted = placement.text(placement.read(asked, result.format, result.dims))
  if not result.place or placement.text(found) ~= wanted then
    local place = result.place and placement.text(found) or "on the host"
    expect.fail("this op makes its own result, which is %s and not %s", place, wanted)
  end
end

---@return tanto.Tensor
local function finish(call, spec, folder)
  local result = spec
  if not tensor.is(spec) then
    expect.table(spec, "what an op's function returns")
    for _, scratch in ipairs(expect.list(spec.scratch or {}, "scratch")) do
      table.insert(call.temporaries, expect.instance(scratch, "scratch", "tanto.Tensor"))
    end
    result = spec.result
      or call.output
      or expect.fail "an op needs a tensor to return: call options.output, or give it as result"
    tensor.check(result, "an op's result")
  end
  if not rawequal(result, call.output) then
    check_placed_as_asked(result, call.given)
  end
  if not tensor.is(spec) then
    spec.result = result
    result.last_report = launch.from_folder(spec, folder)
  end
  call.result = result
  return result
end

---A plan has returned by the time that its table is read, so no traceback shows it.
---@param failure any
---@param plan function
---@param name string
local function blame_plan(failure, plan, name)
  if expect.class_of(failure) == "tanto.Error" and not failure.file then
    failure.file, failure.line = core.dsl.return_place(plan)
    local note = "%s\n  in what the plan of %s returns, at %s:%d"
    failure.message = note:format(failure.message, name, failure.file, failure.line)
  end
end

---A stock op's Lua kernel fails only because of the caller's function, so the error names that.
---@param failure any
---@param plan function
---@param inputs any[]
local function blame_input(failure, plan, inputs)
  if expect.class_of(failure) ~= "tanto.Error" or failure.file ~= core.dsl.return_place(plan) then
    return
  end
  for _, input in ipairs(inputs) do
    if type(input) == "function" then
      local own = ("%s:%d"):format(failure.file, failure.line)
      failure.file, failure.line = core.dsl.return_place(input)
      local places = { [own] = ("%s:%d"):format(failure.file, failure.line) }
      failure.message = failure.message:gsub(own:gsub("%p", "%%%0"), places)
    end
  end
end

---@param value any
---@param names string[]
---@return boolean # whether it is a table of such options, and not empty
local function are_options(value, names)
  if type(value) ~= "table" or getmetatable(value) or next(value) == nil then
    return false
  end
  local known = 0
  for _, name in ipairs(names) do
    known = known + (value[name] ~= nil and 1 or 0)
  end
  return known > 0 and known == #expect.keys(value)
end

---@param plan function its last parameter takes the options
---@param declaration tanto.OpDeclaration?
---@param conform (fun(x: tanto.Tensor, place: table, options: tanto.OpOptions): tanto.Tensor)? moves
---a device input to where `upload` says. The stock ops have none: their plans take any placement.
---@return function
function op.new(plan, declaration, conform)
  if type(plan) ~= "function" then
    expect.refuse(plan, "an op's plan", "a function")
  end
  declaration = expect.options(declaration, "an op's declaration", { "name", "options", "upload" })
  local name = expect.string(declaration.name or "the op", "an op's name")
  local names, upload = { table.unpack(COMMON_OPTIONS) }, declaration.upload
  local is_declared = declaration.options ~= nil or declaration.name ~= nil
  for _, option in ipairs(expect.list(declaration.options or {}, "an op's options")) do
    names[#names + 1] = expect.string(option, "an option's name")
    if PROVIDED[option] then
      expect.fail("an op cannot have an option '%s': tanto.op sets that field for the plan", option)
    end
  end
  local parameters, folder = core.dsl.describe(plan)
  local count = parameters - 1
  if count < 0 then
    expect.fail "an op's function needs parameters: its inputs, and then the options"
  end

  local label = declaration.name or ("%s:%d"):format(core.dsl.return_place(plan))
  local subject = declaration.name or ("the op at " .. label)

  local function checked_call(inputs)
    local given = inputs[count + 1]
    local has_too_few = inputs.n < count or inputs.n == count and are_options(inputs[count], names)
    local has_too_many = inputs.n > count + 1
      or given ~= nil and (type(given) ~= "table" or tensor.is(given))
    if has_too_few or has_too_many then
      local plural = count == 1 and "" or "s"
      local hint = declaration.name and "" or ", which its function's last parameter gets"
      local text = "this op takes %d input%s, and then a table of options%s%s"
      expect.fail(text, count, plural, hint, has_too_few and "; it was given too few" or "")
    end
    given = is_declared and expect.options(given, "the options", names) or given or {}
    return start_call(subject, given, inputs)
  end

  local function run(...)
    local inputs = table.pack(...)
    local call <close> = op.named(subject, checked_call, inputs)
    tally.op = stock_device and tally.op or label
    stock_device = not conform and call.options.device or nil
    op.named(subject, upload_inputs, call, inputs, count, upload, conform)
    inputs[count + 1] = is_declared and call.options or watch_options(call)
    local spec
    do
      local _ <close> = conform and core.dsl.watch_return(plan)
      spec = plan(table.unpack(inputs, 1, count + 1))
    end
    if not is_declared then
      op.named(subject, check_all_asked, call.given, call.asked)
    end
    local finished, result = pcall(finish, call, spec, folder)
    if not finished and conform then
      blame_plan(result, plan, name)
    elseif not finished then
      blame_input(result, plan, inputs)
    end
    return finished and result or core.rethrow(result)
  end

  -- A user's plan runs unprotected, so that the traceback of its own error shows its line.
  local call_op = conform and run or function(...)
    return op.named(subject, run, ...)
  end
  descriptions[call_op] = { name = name, inputs = count, options = names }
  return call_op
end

---@type table<function, fun(): function>
local makers = setmetatable({}, { __mode = "k" })

---Returns a function that makes the op at its first call, since a script uses few stock ops.
---@param make fun(): function
---@return function
function op.on_demand(make)
  local made
  -- So that an error in `return ops.add(a, b)` still has the script's line.
  local call_op = core.dsl.keep_caller(function(...)
    made = made or make()
    return made(...)
  end)
  makers[call_op] = make
  return call_op
end

---@param value any
---@return tanto.OpDescription? # nil unless `tanto.op` made it
function op.describe(value)
  return descriptions[makers[value] and makers[value]() or value]
end

return op
