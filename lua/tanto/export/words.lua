-- The words that kernels get, as C++. What only the device knows is an expression, not a number.
local buffers = require "tanto.export.buffers"
local expect = require "tanto.util.expect"

local words = {}

---@class tanto.Word
---@field form string C++, with %s where its number goes
---@field number integer?
---@field name string? the parameter's
---@field buffer tanto.ExportedBuffer? that it points to
---@field accessor tanto.ExportedBuffer? for all the words that describe it, in place of a form
---@field is_coordinate boolean?

---@param value any a number or a boolean
---@param is_float boolean?
---@return tanto.Word
local function number(value, is_float)
  if is_float then
    value = string.unpack("I4", string.pack("f", value))
  end
  value = value == true and 1 or value or 0
  return { form = "%s", number = math.tointeger(value) & 0xFFFFFFFF }
end

---@param buffer tanto.ExportedBuffer
---@return tanto.Word
local function address(buffer)
  return { form = ("address(%s)"):format(buffer.variable), buffer = buffer }
end

---@param buffer tanto.ExportedBuffer
---@return tanto.Word
function words.accessor(buffer)
  return { form = "", accessor = buffer }
end

---@param buffer tanto.ExportedBuffer
---@return integer # the width that a translation takes: 0 if no row ends in padding
local function width_of(buffer)
  return buffer.row_size == buffer.pitch and 0 or buffer.row_size
end

---@param buffer tanto.ExportedBuffer
---@return string? # the same for buffers that one accessor serves; nil if a translation needs none
function words.placement(buffer)
  if buffer.grid or buffer.memory == "dram" and not buffer.shards and width_of(buffer) == 0 then
    return nil
  end
  return table.concat(buffer.handle:accessor_args(), ",")
end

---@param plan tanto.Plan
---@param value any a Pipe or a Semaphore
---@return tanto.Word[]
local function of_part(plan, value)
  local is_pipe = expect.class_of(value) == "tanto.Pipe"
  return { { form = plan:part(value).variable }, is_pipe and number(value:frame_size()) or nil }
end

---@param plan tanto.Plan
---@param translation tanto.Translation
---@param type table
---@param value any
---@return tanto.Word[]
local function of_parameter(plan, translation, type, value)
  if type.kind == "pipe" or type.kind == "semaphore" then
    return of_part(plan, value)
  elseif type.kind == "global" or type.kind == "local" then
    local buffer = plan:find_buffer(value)
    local list = { address(buffer) }
    if type.kind == "global" then
      list[2] = number(buffer.page_bytes)
      list[3] = words.placement(buffer) and number(width_of(buffer)) or nil
      list[#list + 1] = translation.takes_sizes and number(buffer.handle:size()) or nil
    end
    return list
  end
  value = value == true and 1 or value or 0
  if type.bits == 64 then
    return { number(value), number(value >> 32) }
  end
  return { number(value, type.kind == "float") }
end

---The words that docs/card.md#what-the-host-must-pass lists.
---@param plan tanto.Plan
---@param translation tanto.Translation
---@param args table<string, any>
---@return tanto.Word[]
function words.of_tanto(plan, translation, args)
  local list = {}
  for _, parameter in ipairs(translation.parameters) do
    for _, word in ipairs(of_parameter(plan, translation, parameter.type, args[parameter.name])) do
      word.name, list[#list + 1] = parameter.name, word
    end
  end
  return list
end

---@param plan tanto.Plan
---@param value any
---@param name string?
---@return tanto.Word[]
local function of_value(plan, value, name)
  local class = expect.class_of(value)
  if class == "tanto.Cores" then
    local at = value.list[1]
    return {
      { form = "noc_x(*device, %s)", number = at.x, is_coordinate = true },
      { form = "noc_y(*device, %s)", number = at.y, is_coordinate = true },
    }
  elseif buffers.handle_of(value) then
    local buffer = plan:buffer(value, name or "unnamed", "any")
    local shift = class == "tanto.Global" and math.floor(math.log(buffer.page_bytes, 2) + 0.5)
    return { address(buffer), shift and number(shift) or nil }
  elseif class then
    return of_part(plan, value)
  end
  return { number(value, math.type(value) == "float") }
end

---The words that docs/metal.md lists.
---@param plan tanto.Plan
---@param args any[]
---@param given any the kernel's `args`, which may name them
---@return tanto.Word[]
function words.of_metal(plan, args, given)
  local list = {}
  for i, value in ipairs(args) do
    local name = type(given) == "table" and type(given[i]) == "string" and given[i] or nil
    for _, word in ipairs(of_value(plan, value, name)) do
      word.name, list[#list + 1] = name, word
    end
  end
  return list
end

---@param plan tanto.Plan
---@param value any
---@return tanto.Word
local function of_param(plan, value)
  return type(value) == "string" and of_part(plan, plan.parts.pipes[value])[1] or number(value)
end

---Finds the buffer whose accessor arguments start at `first`. An interleaved buffer has only one
---such word, which any number may equal, so that word matches only if it was given as a list.
---@param candidates tanto.ExportedBuffer[]
---@param list tanto.Word[]
---@param first integer
---@param length integer? of the list that starts there
---@return tanto.ExportedBuffer?
---@return integer # how many words describe it
local function described_at(candidates, list, first, length)
  for _, buffer in ipairs(candidates) do
    local own = not buffer.grid and buffer.handle:accessor_args() or {}
    local matches = own[2] or own[1] and length == 1
    for i, word in ipairs(own) do
      matches = matches and list[first + i - 1] and list[first + i - 1].number == word
    end
    if matches then
      return buffer, #own
    end
  end
  return nil, 1
end

---Gives a Metal kernel its compile arguments.
---@param plan tanto.Plan
---@param kernel tanto.ExportedKernel
---@param params table
function words.add_params(plan, kernel, params)
  local list, lengths, candidates = {}, {}, {}
  for _, param in ipairs(params) do
    lengths[#list + 1] = type(param) == "table" and #param or nil
    for _, value in ipairs(type(param) == "table" and param or { param }) do
      list[#list + 1] = of_param(plan, value)
    end
  end
  for _, name in ipairs(expect.keys(params)) do
    kernel.named_args[name] = of_param(plan, params[name])
  end
  -- Buffers with the same placement have the same words. Prefer the kernel's own, for readability.
  for _, word in ipairs(kernel.rows[1] and kernel.rows[1].words or {}) do
    candidates[#candidates + 1] = word.buffer
  end
  table.move(plan.buffers, 1, #plan.buffers, #candidates + 1, candidates)
  local at = 1
  while list[at] do
    local buffer, count = described_at(candidates, list, at, lengths[at])
    table.insert(kernel.compile_args, buffer and words.accessor(buffer) or list[at])
    at = at + count
  end
end

---Refuses a number that is the address of an argument which no kernel takes by itself.
---@param plan tanto.Plan
---@param kernel tanto.ExportedKernel of Metal
function words.refuse_addresses(plan, kernel)
  local lists, numbers = { kernel.common, kernel.compile_args, kernel.named_args }, {}
  for _, row in ipairs(kernel.rows) do
    lists[#lists + 1] = row.words
  end
  for _, list in ipairs(lists) do
    for _, word in pairs(list) do
      numbers[word.number or false] = true
    end
  end
  for _, name in ipairs(expect.keys(plan.inputs.args)) do
    local handle = buffers.handle_of(plan.inputs.args[name])
    if handle and not plan:find_buffer(handle) and numbers[handle:address()] then
      local text = "%s gets the address of '%s' as a number, but on a card it lies elsewhere: "
        .. "give the kernel '%s' itself"
      expect.fail(text, kernel.title, name, name)
    end
  end
end

return words
