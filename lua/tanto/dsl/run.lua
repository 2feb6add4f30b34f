-- Binds a launch's inputs to its program by name, runs it, and lets go of them again.
local core = require "tanto.core"
local expect = require "tanto.util.expect"
local streams = require "tanto.dsl.streams"
local tally = require "tanto.dsl.tally"
local tensor = require "tanto.tensor"

-- Kernels know these fields of a share by other names, since tensors are often called x and y.
local RENAMED = { x = "core_x", y = "core_y", index = "core_index" }
local NONE = {}

---Sees a launch's arguments as they are bound, and then runs it.
---@class tanto.Witness
---@field see fun(self: any, built: tanto.BuiltKernel, share: tanto.Share, args: table)
---@field enqueue fun(self: any, parts: tanto.Parts): tanto.Report

---The share of each of a kernel's cores. One that the split leaves out has no work.
---@param cores tanto.Cores
---@param inputs tanto.Inputs
---@return tanto.Share[]
local function shares_of(cores, inputs)
  local work = inputs.split
  if work and cores.text == work.all.text then
    return work.shares
  end
  local by_place, shares = {}, {}
  if not work and cores.text == inputs.grid.text then
    for i, at in ipairs(cores.list) do
      shares[i] = { x = at.x, y = at.y, index = i - 1 }
    end
    return shares
  end
  for _, share in ipairs(work and work.shares or NONE) do
    by_place[share.y << 8 | share.x] = share
  end
  local next_index = work and work.cores or 0
  for _, grid in ipairs { inputs.grid, cores } do
    for _, at in ipairs(grid.list) do
      if not by_place[at.y << 8 | at.x] then
        local idle = {}
        for field in pairs(work and (work.shares[1] or { first = 0, count = 0 }) or NONE) do
          idle[field] = 0
        end
        idle.x, idle.y, idle.index = at.x, at.y, next_index
        by_place[at.y << 8 | at.x], next_index = idle, next_index + 1
      end
    end
  end
  for i, at in ipairs(cores.list) do
    shares[i] = by_place[at.y << 8 | at.x]
  end
  return shares
end

---@param share tanto.Share
---@return table<string, string> # the share's fields, by the names that kernels know them by
local function fields_of(share)
  local fields = {}
  for field in pairs(share) do
    fields[RENAMED[field] or field] = field
  end
  return fields
end

local function names_in(...)
  local all = {}
  for _, map in ipairs { ... } do
    for name in pairs(map) do
      all[name] = true
    end
  end
  return expect.keys(all)
end

local function refuse_missing(built, name, ...)
  local names = names_in(...)
  expect.fail(
    "the %s takes '%s', but the launch has nothing of that name%s\n  %s%s",
    built.kind,
    name,
    expect.suggest(name, names),
    built.place and "the kernel is " .. built.place .. ", and " or "",
    "the names are " .. table.concat(names, ", ")
  )
end

local function check_own_names(built, own)
  for name in pairs(own) do
    if built.parameters then
      expect.one_of(name, "a name in the " .. built.kind .. "'s args", built.parameters)
    end
  end
end

local function check_value(name, value)
  local kind = type(value)
  if kind == "string" or kind == "table" and not expect.class_of(value) then
    local wanted = "a number, a device tensor, a Global, a Local or a function of the core"
    expect.refuse(value, "the argument '" .. name .. "'", wanted)
  elseif kind == "table" and expect.class_of(value) == "tanto.Tensor" and not value.buffer then
    local is_released = value:is_null()
    local why = is_released and "was released" or "is on the host: move it with to(device)"
    core.raise(is_released and "closed" or "bad_argument", ("the tensor '%s' %s"):format(name, why))
  end
end

---@param built tanto.BuiltKernel
---@param shares tanto.Share[]
---@param own table<string, any> the kernel's own arguments
---@param values table<string, any> the launch's
---@param witness tanto.Witness?
local function bind_by_name(built, shares, own, values, witness)
  check_own_names(built, own)
  if built.parameters and #built.parameters == 0 then
    return
  end
  local fields, common, varying = fields_of(shares[1]), {}, {}
  local wanted = built.parameters or names_in(own, values, fields)
  for _, name in ipairs(wanted) do
    local value = own[name]
    if value == nil then
      value = values[name]
    end
    if type(value) == "function" then
      local column = {}
      for i = 1, #shares do
        column[i] = value(shares[i])
      end
      varying[name] = column
    elseif value ~= nil then
      check_value(name, value)
      common[name] = value
    else
      varying[name] = fields[name] or refuse_missing(built, name, own, values, fields)
    end
  end
  core.dsl.set_args(built.kernel, shares, wanted, common, varying)
  if witness then
    for i, share in ipairs(shares) do
      local args = setmetatable({}, { __index = common })
      for name, source in pairs(varying) do
        if type(source) == "table" then
          args[name] = source[i]
        else
          args[name] = share[source]
        end
      end
      witness:see(built, share, args)
    end
  end
end

---@param args table a Metal kernel's
---@param device tanto.Device
---@return table # with the coordinates on the NoC in place of each core
local function with_coordinates(args, device)
  local words, listed = {}, 0
  for i, value in ipairs(args) do
    listed = i
    if expect.class_of(value) ~= "tanto.Cores" then
      words[#words + 1] = value
    elseif #value == 1 then
      local at, last = value.list[1], #words
      words[last + 1], words[last + 2] = device:worker_core_from_logical_core(at.x, at.y)
    else
      expect.fail("a set of cores among the arguments must have one core, but it is '%s'", value)
    end
  end
  for key, value in pairs(args) do
    if key == "common" and type(value) == "table" and not getmetatable(value) then
      words.common = with_coordinates(value, device)
    elseif not (math.type(key) and key >= 1 and key <= listed) then
      words[key] = value
    end
  end
  return words
end

---A string in the list stands for the value of that name.
local function bind_in_order(built, share, list, values, witness)
  local args = {}
  for key, value in pairs(list) do
    if math.type(key) and key > 1 and list[key - 1] == nil then
      expect.fail("argument %s of the %s is nil", key - 1, built.kind)
    end
    if type(value) == "string" then
      local name, fields = value, fields_of(share)
      value = values[name]
      if value == nil then
        value = share[fields[name] or refuse_missing(built, name, values, fields)]
      end
    end
    if type(value) == "function" then
      value = value(share)
    end
    args[key] = value
  end
  local words = built.format == "metal" and with_coordinates(args, built.device) or args
  built.kernel:set_args(share.x, share.y, words)
  if witness then
    witness:see(built, share, args)
  end
end

local function is_listed(built, args)
  for key in pairs(args) do
    if math.type(key) then
      return true
    end
  end
  return built.format == "metal"
end

---@param built tanto.BuiltKernel
---@param own any
---@param values table<string, any>
---@param shares tanto.Share[]
---@param witness tanto.Witness?
local function bind_kernel(built, own, values, shares, witness)
  local what = "the " .. built.kind .. "'s args"
  own = own == nil and NONE or own
  if type(own) ~= "function" and not is_listed(built, expect.table(own, what)) then
    return shares[1] and bind_by_name(built, shares, own, values, witness)
  end
  for _, share in ipairs(shares) do
    local args = own
    if type(own) == "function" then
      args = expect.table(own(share, values), "what " .. what .. " returns")
    end
    if is_listed(built, args) then
      bind_in_order(built, share, args, values, witness)
    else
      bind_by_name(built, { share }, args, values, witness)
    end
  end
end

---@param args table<string, any> a supplied kernel's
---@param parts tanto.Parts
---@param inputs tanto.Inputs
---@return table<string, any>
local function resolved(args, parts, inputs)
  local values, Reference = {}, require("tanto.dsl.supplied").Reference
  for name, value in pairs(args) do
    if getmetatable(value) == Reference then
      local stream = inputs.streams[value.stream]
      value = stream and stream.tensor
        or parts.pipes[value.name]
        or parts.private_locals[value.name]
    end
    values[name] = value
  end
  return values
end

---@param parts tanto.Parts
---@param inputs tanto.Inputs
---@param witness tanto.Witness?
local function bind(parts, inputs, witness)
  local values = {}
  for _, map in ipairs { inputs.args, parts.pipes, parts.locals, parts.semaphores } do
    for name, value in pairs(map) do
      values[name] = value
      if tensor.is(value) and value.find_writer then
        value.find_writer = nil -- any kernel may now write it
      end
    end
  end
  for name, over in pairs(inputs.over) do
    if type(over) == "string" then
      over = values[over] or expect.one_of(over, "what '" .. name .. "' is over", names_in(values))
    end
    if parts.covering[name] then
      core.dsl.cover(parts.pipes[name], over)
    end
    parts.pipes[name]:set_local(over)
  end
  for i, built in ipairs(parts.kernels) do
    local own = inputs.kernel_args[i]
    local takes_none = built.parameters and not built.parameters[1]
    if own ~= nil or not takes_none then
      local shares = inputs.shares[built.cores] or shares_of(built.cores, inputs)
      inputs.shares[built.cores] = shares
      own = built.is_supplied and resolved(own, parts, inputs) or own
      bind_kernel(built, own, values, shares, witness)
    end
  end
end

local Running = {
  __close = function(self)
    self.parts.is_running, tally.split = false, nil
    -- These fail only if the device was closed meanwhile, and then there is nothing to let go of.
    pcall(self.parts.program.clear_args, self.parts.program)
    for name in pairs(self.over) do
      pcall(self.parts.pipes[name].set_local, self.parts.pipes[name], nil)
    end
  end,
}

---@param parts tanto.Parts
---@param inputs tanto.Inputs
---@param witness tanto.Witness?
---@return tanto.Report
local function run(parts, inputs, witness)
  local _ <close> = setmetatable({ parts = parts, over = inputs.over }, Running)
  parts.is_running = true
  bind(parts, inputs, witness)
  tally.split = inputs.split
  local report = witness and witness:enqueue(parts) or parts.queue:enqueue_program(parts.program) --[[@as tanto.Report]]
  for name, value in pairs(inputs.report) do
    report[name] = value
  end
  for _, stream in ipairs(inputs.streams) do
    if stream.role == "to" then
      stream.tensor.find_writer = streams.writer_finder(stream, inputs.split)
    end
  end
  tally.add(report, inputs.report)
  return report
end

return run
