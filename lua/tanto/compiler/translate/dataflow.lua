-- What the methods of pipes, locals and semaphores are in Metal.
--
-- In a text, $0 is the receiver and $1 the first argument. With @ for $, it is put in parentheses
-- unless it is a simple operand.

local formats = require("tanto.tables").formats

---@param call tanto.Node
---@param position integer
---@return tanto.Node
local function argument(call, position)
  return position == 0 and call.receiver or call.arguments[position]
end

---A block format has no size for one element, and counts in tiles.
---@param call tanto.Node
---@param elements string
---@return string units
---@return integer bytes of each
local function in_units(call, elements)
  local element = call.receiver.type.element
  local bytes = element.bytes
  return bytes and elements or elements:gsub("%$", "@") .. " / 1024",
    bytes or formats[element.format].tile_bytes
end

---@param call tanto.Node
---@param elements string
---@return string
local function bytes(call, elements)
  local units, size = in_units(call, elements)
  return units:gsub("%$", "@") .. (size > 1 and " * " .. size or "")
end

---@param call tanto.Node
---@param object integer its position
---@param frame "read"|"write"
---@param offset integer? its position
---@return string # an L1 address
local function address(call, object, frame, offset)
  local is_pipe = argument(call, object).type.kind == "pipe"
  local start = is_pipe and ("get_%s_ptr($%d)"):format(frame, object) or "@" .. object
  return offset
      and argument(call, offset).value ~= 0
      and start .. " + " .. bytes(call, "$" .. offset)
    or start
end

---@type table<string, string|fun(call: tanto.Node, used: tanto.Usage): string, string?>
local methods = {
  read_barrier = "noc_async_read_barrier()",
  size = "@0.size",
  set_frame = "frame_tiles[$0] = $1",
  move_init = "move_count = $1",
  wait = "noc_semaphore_wait(word_at($0), $1)",
  wait_min = "noc_semaphore_wait_min(word_at($0), $1)",
  inc = "noc_semaphore_inc(core_addr($1, $2, $0), $3)",
  set_remote = "noc_semaphore_set_remote($1, core_addr($2, $3, $0))",
  set_mcast = "noc_semaphore_set_multicast($1, rectangle_addr($2, $3, $4, $5, $0), $6)",
  print = "print_tile<false>($0, $1)",
  print_back = "print_tile<true>($0, $1)",
}

for _, name in ipairs { "reserve_back", "push_back", "wait_front" } do
  methods[name] = "cb_" .. name .. "($0, frame_tiles[$0])"
end

function methods.write_barrier(_, used)
  return "noc_async_write_barrier()", used.called.inc and "noc_async_atomic_barrier()" or nil
end

function methods.pop_front(_, used)
  for name in pairs(used.called) do
    if name:find "^reduce_" then
      return "pop_frame($0)"
    end
  end
  return "cb_pop_front($0, frame_tiles[$0])"
end

---@param call tanto.Node
---@param direction "read"|"write"
---@param count string
---@return string
local function transfer(call, direction, count)
  local own = address(call, 0, direction == "read" and "write" or "read", 1)
  if call.arguments[2].type.kind == "global" then
    local offset, size = in_units(call, "$3")
    return ("%s_global<%d>(%s, $2, %s, %s)"):format(
      direction,
      size,
      own,
      offset,
      (in_units(call, count))
    )
  end
  local form = call.arguments[5] and "core_addr($5, $6, %s)" or "get_noc_addr(%s)"
  local far = form:format(address(call, 2, direction, 3))
  local from, to = direction == "read" and far or own, direction == "read" and own or far
  local may_be_empty = count ~= "$4" or (call.arguments[4].value or 0) == 0
  local name = (may_be_empty and "%s_bytes" or "noc_async_%s"):format(direction)
  return ("%s(%s, %s, %s)"):format(name, from, to, bytes(call, count))
end

for direction, frame in pairs { read = "write", write = "read" } do
  methods[direction] = function(call)
    if #call.arguments ~= 5 then
      return transfer(call, direction, "$4")
    end
    local own, far = address(call, 0, frame, 1), "page_start($2, $3) + " .. bytes(call, "$4")
    local from, to = direction == "read" and far or own, direction == "read" and own or far
    return ("%s_bytes(%s, %s, %s)"):format(direction, from, to, bytes(call, "$5"))
  end
end

function methods.move(call)
  return transfer(call, "read", "move_count")
end

for name, ending in pairs { write_mcast = "", write_mcast_with_self = "_loopback_src" } do
  methods[name] = function(call)
    local guard = (call.arguments[4].value or 0) == 0 and "if (@4 > 0) " or ""
    local form = guard
      .. "noc_async_write_multicast%s(%s, rectangle_addr($5, $6, $7, $8, %s), %s, $9)"
    return form:format(
      ending,
      address(call, 0, "write", 1),
      address(call, 2, "write", 3),
      bytes(call, "$4")
    )
  end
end

function methods.copy(call)
  return ("copy_bytes(%s, %s, %s)"):format(
    address(call, 0, "write", 1),
    address(call, 2, "read", 3),
    bytes(call, "$4")
  )
end

function methods.get(call, used)
  return used.kind == "math" and "tile_element<$T>($0, 0, $1)"
    or ("load_element<$T>(%s, $1)"):format(address(call, 0, "read"))
end

function methods.set(call)
  if call.receiver.type.kind == "semaphore" then
    return "noc_semaphore_set(word_at($0), $1)"
  end
  return ("store_element<$T>(%s, $1, $2)"):format(address(call, 0, "write"))
end

---@param call tanto.Node
---@param used tanto.Usage
---@return tanto.Step
local function step_of(call, used)
  local method = methods[call.primitive.name]
  return { needs = {}, lines = type(method) == "string" and { method } or { method(call, used) } }
end

return step_of
