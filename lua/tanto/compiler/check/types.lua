-- Turns the syntax of types into types, and defines structs and enums.
local fail = require("tanto.compiler.diagnostic").fail
local fold = require "tanto.compiler.fold"
local limits = require "tanto.compiler.limits"
local types = require "tanto.compiler.types"

---@class tanto.Checker
local Checker = require "tanto.compiler.check.checker"

local named = types.named

---@type table<string, fun(checker: tanto.Checker, node: tanto.Node): tanto.Type>
local rules = {}

---@param node tanto.Node
---@return tanto.Type
function Checker:resolve(node)
  node.resolved = rules[node.tag](self, node)
  return node.resolved
end

---@param type tanto.Type
---@param at tanto.Place
---@param role string
function Checker.check_storable(type, at, role)
  if not type.bytes or type.kind == "math" then
    fail(at, "%s cannot be of type %s", role, type.name)
  end
end

---Applies a declarator's "[n]". With a first "[]", the result is a span.
---@param type tanto.Type
---@param declarator tanto.Node
---@return tanto.Type
function Checker:with_dimensions(type, declarator)
  local dimensions = declarator.dimensions
  for i = #dimensions, 1, -1 do
    self.check_storable(type, declarator.at, "an array's element")
    local size = dimensions[i] and self:constant(self:integer(dimensions[i], "an array's length"))
    if size and size.value <= 0 then
      fail(size.at, "an array's length must be positive, not %d", size.value)
    elseif size then
      limits.check(size.at, "object_bytes", math.min(size.value, 1 << 32) * type.bytes)
    end
    local depth = (type.depth or 0) + 1
    limits.check(declarator.at, "nesting", depth)
    type = types.array(type, size and size.value or nil)
    type.depth = depth
  end
  return type
end

function rules.builtin(_, node)
  return node.type
end

function rules.auto(_, node)
  return fail(node.at, "'auto' needs a value to take its type from")
end

function rules.named(checker, node)
  local symbol = checker.scope[node.at.text]
  if not symbol or symbol.tag ~= "type" then
    fail(node.at, "the type '%s' is not defined yet", node.at.text)
  end
  return symbol.type
end

function rules.container(checker, node)
  local element = checker:resolve(node.element)
  if not element.format then
    local names = {}
    for i, format in ipairs(require("tanto.tables").formats) do
      names[i] = types.named[format.name].name
    end
    local formats = table.concat(names, ", ", 1, #names - 1) .. " and " .. names[#names]
    fail(node.element.at, "%s is not a data format: those are %s", element.name, formats)
  end
  local dealt = node.distribution
    and checker:constant(checker:integer(node.distribution, "a distribution"))
  if dealt and not types.distributions[dealt.value + 1] then
    fail(dealt.at, "%d is not a distribution: those are linear, block and cyclic", dealt.value)
  end
  local in_dram = node.in_dram and checker:constant(checker:initial(node.in_dram, named.bool))
  local distribution = dealt and dealt.value > 0 and types.distributions[dealt.value + 1] or nil
  return types.container(node.at.text, element, distribution, in_dram and in_dram.value == 0)
end

---@param bytes integer
---@param alignment integer
---@return integer
local function align(bytes, alignment)
  return bytes + -bytes % alignment
end

---@param struct tanto.Type
---@param type tanto.Type
---@param declarator tanto.Node
---@return tanto.Member
function Checker:add_member(struct, type, declarator)
  local at, members = declarator.at, struct.members --[[@as table]]
  self.check_storable(type, at, "a member")
  if members[at.text] then
    fail(at, "there is already a member '%s'", at.text)
  end
  local offset = align(struct.bytes, types.alignment(type))
  local member = { name = at.text, type = type, offset = offset, key = #members + 1 }
  member.default = declarator.value and self:constant(self:initial(declarator.value, type)).value
  members[member.key], members[at.text] = member, member
  struct.bytes = offset + type.bytes
  struct.alignment = math.max(struct.alignment, types.alignment(type))
  struct.has_defaults = struct.has_defaults or type.has_defaults or member.default ~= nil
  struct.depth = math.max(struct.depth, (type.depth or 0) + 1)
  limits.check(at, "object_bytes", struct.bytes)
  limits.check(at, "nesting", struct.depth)
  return member
end

function rules.struct(checker, node)
  local name = node.name and node.name.text or "an unnamed struct"
  local struct = { kind = "struct", name = name, members = {}, bytes = 0, alignment = 1, depth = 1 }
  checker:scoped(function()
    for _, declaration in ipairs(node.members) do
      local specifiers = declaration.specifiers
      local base = checker:resolve(specifiers.base)
      for _, declarator in ipairs(declaration.variables) do
        if
          specifiers.static
          or specifiers.constexpr
          or specifiers.typedef
          or declarator.by_reference
        then
          fail(declarator.at, "a member cannot be static, a type or a reference")
        end
        checker:add_member(struct, checker:with_dimensions(base, declarator), declarator).const =
          specifiers.const
      end
    end
  end)
  struct.bytes = math.max(1, align(struct.bytes, struct.alignment))
  if node.name then
    checker:declare(node.name, { tag = "type", type = struct })
  end
  return struct
end

---@param symbols tanto.Node[] constants
---@param type tanto.Type
---@return tanto.Node? # the first that the type cannot hold
local function first_misfit(symbols, type)
  local low, high = types.range(type)
  for _, symbol in ipairs(symbols) do
    local is_huge = symbol.value < 0 and not symbol.type.signed
    local fits = symbol.value >= low and symbol.value <= high
    if not fits or (symbol.value < 0 and is_huge == type.signed) then
      return symbol
    end
  end
  return nil
end

---@param node tanto.Node
---@param fixed tanto.Type?
---@return tanto.Node[] # with plain integer types, as they have until the enum's end
function Checker:enumerators(node, fixed)
  local symbols, last = {}, nil
  for i, item in ipairs(node.enumerators) do
    if item.value then
      last = self:constant(self:integer(item.value, "an enumerator"))
    elseif last then
      local _, high = types.range(last.type)
      last = fold.constant(last.value + 1, last.value < high and last.type or named.int64, item.at)
    else
      last = fold.constant(0, named.int32, item.at)
    end
    symbols[i] = self:declare(item.at, fold.constant(last.value, last.type, item.at))
    if fixed and first_misfit({ symbols[i] }, fixed) then
      fail(item.at, "'%s' is %d, which %s cannot hold", item.at.text, last.value, fixed.name)
    end
    symbols[i].type = fixed or last.type
  end
  return symbols
end

function rules.enum(checker, node)
  local fixed = node.underlying and checker:resolve(node.underlying)
    or node.is_scoped and named.int32
    or nil
  if fixed and (fixed.kind ~= "integer" or fixed.underlying) then
    fail(node.underlying.at, "an enum cannot be based on %s", fixed.name)
  end
  local symbols = checker:scoped(function()
    return checker:enumerators(node, fixed)
  end)
  for _, candidate in ipairs { named.int32, named.uint32, named.int64 } do
    fixed = fixed or not first_misfit(symbols, candidate) and candidate or nil
  end
  fixed = fixed or named.uint64
  local enum = {
    kind = "integer",
    name = node.name and node.name.text or "an unnamed enum",
    underlying = fixed,
    bits = fixed.bits,
    bytes = fixed.bytes,
    signed = fixed.signed,
    is_scoped = node.is_scoped,
    enumerators = {},
  }
  for _, symbol in ipairs(symbols) do
    symbol.type, enum.enumerators[symbol.name] = enum, symbol
    if not node.is_scoped then
      checker:declare(symbol.at, symbol)
    end
  end
  if node.name then
    checker:declare(node.name, { tag = "type", type = enum })
  end
  return enum
end
