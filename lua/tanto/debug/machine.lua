-- The frames of a compiled kernel, from its registers, its memory and its compiler's symbols.
local memo = require "tanto.util.memo"
local values = require "tanto.debug.values"

local SP, S0 = 2, 8

---Says how to compute a word: start with a register's value or with 0, and add each number in turn.
---Between two additions, load the word at the address so far.
---@alias tanto.Path { register: integer?, [integer]: integer }

---A variable is at an `address`, or in `words`, or is the constant `bytes`. With none, it was not kept.
---@class tanto.Variable
---@field name string
---@field layout tanto.TypeLayout
---@field address tanto.Path?
---@field words tanto.Path[]?
---@field bytes string?
---@field from integer? the first site at which it has its value
---@field to integer? the first site at which it has lost that value
---@field line integer? it has its value after this line

---A file, a function, an inlined call or a block.
---@class tanto.Scope
---@field ranges integer[] pairs of sites: the start of a range, and the site after its end
---@field variables tanto.Variable[]
---@field scopes tanto.Scope[]
---@field name string? the name of a function
---@field is_library boolean?
---@field call { file: string, line: integer }? where it was inlined
---@field frame { top: tanto.Path, saved: table<integer, integer>, saved_by: integer? }? the caller's stack pointer, the offsets from it at which registers are saved, and the site from which they are saved

---@class tanto.Activation
---@field site integer
---@field file string
---@field line integer
---@field is_within_line boolean part of the line has run already, as at the step of a `for` loop
---@field registers table<integer, integer?>
---@field memory tanto.KernelMemory

local parsed = memo.new(8)

---@param text string
---@return tanto.Scope
local function symbols_of(text)
  local function parse()
    if text:find "^local" then
      return assert(load(text, "=symbols", "t", {}))()
    end
    return require "tanto.debug.dwarf"(text)
  end
  return parsed:get(text) or parsed:put(text, parse())
end

---@param at tanto.Activation
---@param address integer?
---@return integer?
local function word_at(at, address)
  local bytes = address and at.memory.read(address, 4)
  return bytes and ("<I4"):unpack(bytes)
end

---@param at tanto.Activation
---@param path tanto.Path
---@return integer?
local function follow(at, path)
  local word = not path.register and 0 or at.registers[path.register] ---@type integer?
  for i, offset in ipairs(path) do
    if i > 1 then
      word = word_at(at, word)
    end
    word = word and word + offset & 0xFFFFFFFF
  end
  return word
end

---@param at tanto.Activation
---@param variable tanto.Variable
---@return any
local function value_of(at, variable)
  local layout, bytes = variable.layout, variable.bytes
  if variable.name == "this" then
    layout = { kind = "reference", bytes = 4, element = layout.element }
  end
  if variable.address then
    return values.at(layout, follow(at, variable.address), at.memory)
  end
  for _, path in ipairs(variable.words or {}) do
    bytes = (bytes or "") .. ("<I4"):pack(follow(at, path) or 0)
  end
  if not bytes then
    return values.opaque "not kept"
  end
  return values.of(layout, bytes, at.memory)
end

---@param at tanto.Activation
---@param scope tanto.Scope
---@param frame tanto.Frame
---@param line integer
local function add_variables(at, scope, frame, line)
  for _, variable in ipairs(scope.variables) do
    local name, declared = variable.name, variable.line or 0
    local has_value = declared < line or declared == line and at.is_within_line
    if has_value and at.site >= (variable.from or 0) and at.site < (variable.to or math.huge) then
      local value = value_of(at, variable)
      -- A method names its object's members, and a lambda what it has captured.
      for member, field in pairs(name == "this" and not getmetatable(value) and value or {}) do
        frame.variables[member] = field
      end
      frame.variables[name] = value
      frame.names[#frame.names + 1] = scope.ranges and name
    end
  end
end

---@param scope tanto.Scope
---@param site integer
---@param chain tanto.Scope[]
---@return tanto.Scope[] chain # with those within `scope` that hold the site, outermost first
local function scopes_at(scope, site, chain)
  for _, inner in ipairs(scope.scopes) do
    for i = 1, #inner.ranges, 2 do
      if site >= inner.ranges[i] and site < inner.ranges[i + 1] then
        chain[#chain + 1] = inner
        return scopes_at(inner, site, chain)
      end
    end
  end
  return chain
end

---Adds the frames of the user's function, and of those that are inlined in it, innermost first.
---@param at tanto.Activation
---@param file tanto.Scope
---@param chain tanto.Scope[]
---@param frames tanto.Frame[]
local function add_frames(at, file, chain, frames)
  local place, last = at, #chain ---@type { file: string, line: integer }?, integer
  for first = #chain, 1, -1 do
    local scope = chain[first]
    if scope.name or first == 1 then
      if not scope.is_library and place and place.line > 0 then
        local frame = { file = place.file, line = place.line, name = scope.name }
        frame.variables, frame.names = {}, {}
        add_variables(at, file, frame, place.line)
        for i = first, at.site > chain[1].ranges[1] and last or 0 do
          add_variables(at, chain[i], frame, place.line)
        end
        frames[#frames + 1] = frame
      end
      if place ~= at or not scope.is_library then
        place, at.is_within_line = scope.call, false
      end
      last = first - 1
    end
  end
end

---Gives the activation its caller's registers. At its first instruction a function has no frame yet,
---and our own assembly, which has no symbols, keeps one as clang does.
---@param at tanto.Activation
---@param routine tanto.Scope?
local function unwind(at, routine)
  if routine and at.site == routine.ranges[1] then
    return
  end
  local frame = routine and routine.frame or { top = { register = S0, 0 }, saved = { [S0] = -8 } }
  local top = follow(at, frame.top)
  for register, offset in pairs(at.site >= (frame.saved_by or 0) and frame.saved or {}) do
    at.registers[register] = word_at(at, top and top + offset)
  end
  at.registers[SP] = top
end

---@param dump string as sim/rv32/frames.c writes it
---@param symbols string
---@param core tanto.StoppedCore
---@param objects table[]
---@return tanto.Frame[]
return function(dump, symbols, core, objects)
  local registers = {}
  for i = 0, 31 do
    registers[i] = ("<I4"):unpack(dump, 4 * i + 1)
  end
  local base, ram, position = ("<I4s4"):unpack(dump, 4 * 32 + 1)
  local function read(address, bytes)
    if address >= base then
      return address + bytes <= base + #ram and ram:sub(address - base + 1, address - base + bytes)
        or nil
    end
    local is_in_l1, found = pcall(core.remains.l1, core.remains, core.index, address, bytes)
    return is_in_l1 and found or nil
  end

  local file, frames = symbols_of(symbols), {}
  local at = { registers = registers, memory = { read = read, objects = objects } }
  while position <= #dump do
    local is_within_line
    at.site, at.line, is_within_line, at.file, position = ("<I4I4I4z"):unpack(dump, position)
    at.is_within_line = is_within_line == 1
    local chain = scopes_at(file, at.site, {})
    add_frames(at, file, chain, frames)
    unwind(at, chain[1])
  end
  return frames
end
