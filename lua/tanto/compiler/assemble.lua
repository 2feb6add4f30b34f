-- Encodes RV32IM instructions, resolves labels, and keeps the line table.
local diagnostic = require "tanto.compiler.diagnostic"
local limits = require "tanto.compiler.limits"

local BRANCH_REACH = 1 << 10

-- funct7 << 3 | funct3
local operations = {
  add = 0,
  sll = 1,
  slt = 2,
  sltu = 3,
  xor = 4,
  srl = 5,
  ["or"] = 6,
  ["and"] = 7,
  mul = 8,
  mulh = 9,
  mulhsu = 10,
  mulhu = 11,
  div = 12,
  divu = 13,
  rem = 14,
  remu = 15,
  sub = 0x100,
  sra = 0x105,
}
local branches = { beq = 0, bne = 1, blt = 4, bge = 5, bltu = 6, bgeu = 7 }

---@class tanto.Assembler
---@field items table[] each has a `word`, a `target` that the word still lacks, or a `label`
---@field at tanto.Place what the next instructions come from
---@field call string? the method that they stand for
---@field statement { at: tanto.Place, is_first: boolean }? the one that the next instruction starts
local Assembler = {}
Assembler.__index = Assembler
Assembler.is_branch = branches

---@param at tanto.Place
---@return tanto.Assembler
function Assembler.new(at)
  return setmetatable({ items = {}, at = at }, Assembler)
end

---@param word integer
---@param target table?
function Assembler:word(word, target)
  local statement = self.statement
  local at = statement and statement.at or self.at
  self.items[#self.items + 1] =
    { word = word, target = target, at = at, call = self.call, statement = statement }
  self.statement = nil
end

---A statement without code gets an instruction that does nothing, for a debugger to stop at.
function Assembler:end_statement()
  if self.statement then
    self:immediate("add", 0, 0, 0)
  end
end

---@param at tanto.Place
---@param is_first boolean of its line
function Assembler:begin_statement(at, is_first)
  self:end_statement()
  self.statement = { at = at, is_first = is_first }
end

---@param label table which only needs its `index`
function Assembler:point(label)
  self.items[#self.items + 1] = { label = label }
end

---@param label table
function Assembler:place(label)
  self:end_statement()
  local last = self.items[#self.items]
  if last and last.target == label and last.word == 0x6F and not last.statement then
    table.remove(self.items)
  end
  self:point(label)
end

---@param op string
---@param rd integer
---@param rs1 integer
---@param rs2 integer
function Assembler:operate(op, rd, rs1, rs2)
  local code = operations[op]
  self:word(code >> 3 << 25 | rs2 << 20 | rs1 << 15 | (code & 7) << 12 | rd << 7 | 0x33)
end

---@param op string the register form's name
---@param rd integer
---@param rs1 integer
---@param value integer of 12 bits
function Assembler:immediate(op, rd, rs1, value)
  local code = operations[op]
  self:word(code >> 3 << 25 | (value & 0xFFF) << 20 | rs1 << 15 | (code & 7) << 12 | rd << 7 | 0x13)
end

---@param value integer
---@return boolean
function Assembler.is_small(value)
  return (value + 2048) & 0xFFFFFFFF < 4096
end

---@param rd integer
---@param value integer
function Assembler:constant(rd, value)
  local upper = (value + 2048) & 0xFFFFF000
  if upper ~= 0 then
    self:word(upper | rd << 7 | 0x37)
  end
  if upper == 0 or value & 0xFFF ~= 0 then
    self:immediate("add", rd, upper == 0 and 0 or rd, value)
  end
end

---@param rd integer
---@param base integer
---@param offset integer of 12 bits
---@param type { bytes: integer?, signed: boolean? }
function Assembler:load(rd, base, offset, type)
  local width = type.bytes // 2 | (type.bytes < 4 and not type.signed and 4 or 0)
  self:word((offset & 0xFFF) << 20 | base << 15 | width << 12 | rd << 7 | 0x03)
end

---@param value integer
---@param base integer
---@param offset integer of 12 bits
---@param type { bytes: integer? }
function Assembler:store(value, base, offset, type)
  local place = (offset >> 5 & 0x7F) << 25 | base << 15 | (offset & 31) << 7
  self:word(place | value << 20 | type.bytes // 2 << 12 | 0x23)
end

---@param op string
---@param rs1 integer
---@param rs2 integer
---@param target table
function Assembler:branch(op, rs1, rs2, target)
  self:word(rs2 << 20 | rs1 << 15 | branches[op] << 12 | 0x63, target)
  self.items[#self.items].is_far = true
end

---@param link integer
---@param target table
function Assembler:jump(link, target)
  self:word(link << 7 | 0x6F, target)
end

function Assembler:ecall()
  self:word(0x73)
end

function Assembler:leave()
  self:word(0x8067)
end

---@param distance integer in instructions
local function branch_bits(distance)
  local bytes = distance * 4
  return (bytes >> 12 & 1) << 31
    | (bytes >> 5 & 0x3F) << 25
    | (bytes >> 1 & 15) << 8
    | (bytes >> 11 & 1) << 7
end

---@param distance integer in instructions
local function jump_bits(distance)
  local bytes = distance * 4
  return (bytes >> 20 & 1) << 31
    | (bytes >> 1 & 0x3FF) << 21
    | (bytes >> 11 & 1) << 20
    | bytes & 0xFF000
end

function Assembler:lay_out()
  local index = 0
  for _, item in ipairs(self.items) do
    (item.label or item).index = index
    index = index + (item.label and 0 or item.is_far and 2 or 1)
    limits.check(item.at, "instructions", index)
  end
end

---@param item table
---@return string
local function encode(item)
  local distance = item.target and item.target.index - item.index
  if item.is_far then
    return ("<I4I4"):pack(item.word ~ 1 << 12 | branch_bits(2), 0x6F | jump_bits(distance - 1))
  end
  local bits = item.word & 0x7F == 0x63 and branch_bits or jump_bits
  return ("<I4"):pack(item.word | (distance and bits(distance) or 0))
end

---@class tanto.Image
---@field code string
---@field entry integer
---@field data string? goes to the kernel's private memory
---@field lines string of rv32_line
---@field statements string of rv32_statement
---@field files string[]

---@return tanto.Image
function Assembler:finish()
  -- Branches start out far. Shortening some only brings the others' targets closer.
  self:lay_out()
  for _, item in ipairs(self.items) do
    item.is_far = item.is_far and math.abs(item.target.index - item.index) >= BRANCH_REACH
  end
  self:lay_out()

  local code, lines, statements, files, numbers, last = {}, {}, {}, {}, {}, nil
  local function number_of(name)
    if not numbers[name] then
      numbers[name], files[#files + 1] = #files, name
    end
    return numbers[name]
  end
  for _, item in ipairs(self.items) do
    if item.statement then
      local is_first = item.statement.is_first and 1 or 0
      statements[#statements + 1] = ("<I4I2I2"):pack(item.index, 0, is_first)
    end
    if item.word then
      code[#code + 1] = encode(item)
      local file, line = diagnostic.place(item.at)
      local place = ("<I4I4I4"):pack(number_of(file), line, item.call and number_of(item.call) or 0)
      if place ~= last then
        lines[#lines + 1], last = ("<I4"):pack(item.index) .. place, place
      end
    end
  end
  return {
    code = table.concat(code),
    entry = 0,
    lines = table.concat(lines),
    statements = table.concat(statements),
    files = files,
  }
end

return Assembler
