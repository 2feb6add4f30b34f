-- Prints expressions, with Metal's calls for Tanto's.
local demand = require "tanto.compiler.translate.demand"
local lex = require "tanto.compiler.lex"
local tree = require "tanto.compiler.tree"
local types = require "tanto.compiler.types"

---@class tanto.Printer
local Printer = require "tanto.compiler.translate.printer"

local named = types.named

---@type table<string, fun(printer: tanto.Printer, node: tanto.Node): string>
local rules = {}

local compound =
  { binary = true, choice = true, assign = true, sequence = true, unary = true, step = true }

---@param node tanto.Node
---@return string # without the parentheses around it
function Printer:bare(node)
  local text = rules[node.tag](self, node)
  return node.tag == "sequence" and node.is_parenthesized and "(" .. text .. ")" or text
end

---@param node tanto.Node
---@param always boolean? even if its author needed no parentheses
---@return string
function Printer:expression(node, always)
  local text = rules[node.tag](self, node)
  return compound[node.tag] and (always or node.is_parenthesized) and "(" .. text .. ")" or text
end

---@param node tanto.Node
---@return boolean
local function is_math(node)
  return node.checked ~= nil and node.checked.type.kind == "math"
end

---@param nodes tanto.Node[]
---@return string
function Printer:arguments(nodes)
  local texts = {}
  for _, node in ipairs(nodes) do
    texts[#texts + 1] = not is_math(node) and self:bare(node) or nil
  end
  return table.concat(texts, ", ")
end

function rules.literal(_, node)
  return node.at.text
end

function rules.string(_, node)
  return lex.spell(node.pieces)
end

function rules.name(printer, node)
  local owner = node.owner and printer.identifier(node.owner.text) .. "::" or ""
  return node.in_metal or owner .. printer.identifier(node.at.text)
end

function rules.braces(printer, node)
  local texts = {}
  for i, item in ipairs(node.items) do
    local designator = item.designator and "." .. printer.identifier(item.designator.text) .. " = "
    texts[i] = (designator or "") .. printer:bare(item.value)
  end
  return "{" .. table.concat(texts, ", ") .. "}"
end

function rules.index(printer, node)
  return ("%s[%s]"):format(printer:expression(node.base), printer:bare(node.index))
end

function rules.member(printer, node)
  return printer:expression(node.base) .. "." .. printer.identifier(node.at.text)
end

function rules.cast(printer, node)
  local is_spelled_out = node.at.text == "static_cast" or node.checked.type == named.void
  local form = node.operand.tag == "braces" and "%s%s"
    or is_spelled_out and "static_cast<%s>(%s)"
    or "%s(%s)"
  local operand = node.operand.tag == "sequence" and printer:expression(node.operand, true)
  return form:format(printer:base_type(node.type), operand or printer:bare(node.operand))
end

function rules.bit_cast(printer, node)
  return ("__builtin_bit_cast(%s, %s)"):format(
    printer:base_type(node.type),
    printer:bare(node.operand)
  )
end

-- Objects have other sizes in Metal.
function rules.sizeof(printer, node)
  local type = node.type and node.type.resolved
  return type and types.is_number(type) and ("sizeof(%s)"):format(printer:base_type(node.type))
    or node.checked.value .. "u"
end

function rules.unary(printer, node)
  return node.at.text .. printer:expression(node.operand, true)
end

function rules.step(printer, node)
  local target = printer:expression(node.target)
  return node.yields_old and target .. node.at.text or node.at.text .. target
end

-- What constants rule out may be meant for another kind of kernel, and so is left out.
function rules.binary(printer, node)
  local operator = node.at.text
  if node.checked.tag == "constant" and (operator == "&&" or operator == "||") then
    return tostring(node.checked.value ~= 0)
  end
  return ("%s %s %s"):format(
    printer:expression(node.left),
    operator,
    printer:expression(node.right)
  )
end

function rules.choice(printer, node)
  local type, condition = node.checked.type, node.condition.checked
  local is_settled = condition.tag == "constant"
  local function side(syntax)
    local from = syntax.checked.type
    if from ~= type and (is_settled or types.is_short_float(from)) then
      return ("%s(%s)"):format(printer:type_name(type), printer:bare(syntax))
    end
    return printer:expression(syntax, syntax.tag == "sequence")
  end
  if is_settled then
    return side(condition.value ~= 0 and node.yes or node.no)
  end
  return ("%s ? %s : %s"):format(printer:expression(node.condition), side(node.yes), side(node.no))
end

function rules.assign(printer, node)
  return ("%s %s %s"):format(
    printer:expression(node.target),
    node.at.text,
    printer:bare(node.value)
  )
end

function rules.sequence(printer, node)
  return printer:expression(node.left) .. ", " .. printer:expression(node.right)
end

---@param node tanto.Node checked
---@param is_inside boolean? in a function that is called, whose own variables do not count
---@return boolean
local function has_effects(node, is_inside)
  local variable = node.target and node.target.variable
  local is_own = is_inside and variable and not (variable.by_reference or variable.is_static)
  local found = node.primitive or node.tag == "print" or node.tag == "assign" and not is_own
  local callee = node.callee
  if callee and callee.has_effects == nil then
    callee.has_effects = true -- the answer for a recursive call
    callee.has_effects = not callee.body or has_effects(callee.body, true)
  end
  tree.each_child(node, function(child)
    found = found or has_effects(child, is_inside)
  end)
  return (found or callee and callee.has_effects) and true or false
end

---@param text string with $1, @1 and $out
---@param argument fun(position: integer, is_operand: boolean): string
---@return string
function Printer:fill(text, argument)
  local out = demand.of(self.routine.body).units.out
  local _, pipe = next(out and out.first and out.first.arguments or {})
  local name = "$1"
  for _, parameter in ipairs(self.routine.parameters) do
    if
      pipe
      and pipe.variable
      and parameter.name == pipe.variable.name
      and parameter.type.kind == "pipe"
    then
      name = self.identifier(parameter.name)
    end
  end
  return (
    text:gsub("%$out", name):gsub("([$@])(%d)", function(sign, position)
      return argument(tonumber(position) --[[@as integer]], sign == "@")
    end)
  )
end

---@param call tanto.Node checked
---@return string[] # its inits, itself and its uninits
local function templates(call)
  local list = {}
  for i, need in ipairs(call.inits or {}) do
    list[i] = need.init
  end
  table.move(call.metal.lines, 1, #call.metal.lines, #list + 1, list)
  for _, need in ipairs(call.uninits or {}) do
    list[#list + 1] = need.uninit
  end
  return list
end

---An argument with side effects that is not used exactly once gets a variable.
---@param node tanto.Node
---@return string[] # statements without their ";"
---@return boolean # whether they declare any
function Printer:primitive(node)
  local call, lines, texts = node.checked, {}, {}
  local list = templates(call)
  local all, is_shaky = table.concat(list, " "), false
  -- If the call takes several lines, one argument's side effects could change another argument.
  tree.each_child(call, function(argument)
    is_shaky = is_shaky or #call.metal.lines > 1 and has_effects(argument)
  end)
  for position = 0, #node.arguments do
    local syntax = node.arguments[position] or node.receiver
    if syntax and not is_math(syntax) then
      local text = self:bare(syntax)
      local operand = compound[syntax.tag] and syntax.tag ~= "sequence" and "(" .. text .. ")"
        or text
      if is_shaky or select(2, all:gsub("[$@]" .. position, "")) ~= 1 then
        if has_effects(syntax.checked) or is_shaky and syntax.checked.tag ~= "constant" then
          operand = ("argument_%d_"):format(position)
          lines[#lines + 1], text = ("const auto %s = %s"):format(operand, text), operand
        end
      end
      local parameter = call.primitive.parameters[position]
      if parameter and parameter.type == "float" and syntax.checked.type.kind == "float" then
        text = "float_bits(" .. text .. ")"
      end
      texts[position] = { [false] = text, [true] = operand }
    end
  end
  local declares = lines[1] ~= nil or all:find "const " ~= nil
  local element = call.receiver and call.receiver.type.element
  for _, template in ipairs(list) do
    lines[#lines + 1] = self:fill(
      template:gsub("%$T", element and self:type_name(element) or ""),
      function(position, is_operand)
        return texts[position][is_operand]
      end
    )
  end
  return lines, declares
end

---DPRINT evaluates nothing unless it is on, and in a math kernel only on one thread.
---@param node tanto.Node syntax
---@param lines string[] gets the variable of an operand that has side effects
---@return string # as DPRINT takes it
function Printer:printed(node, lines)
  local operand = node.checked and node or node.arguments[1]
  local type, text = operand.checked.type, self:expression(operand, true)
  if has_effects(operand.checked) then
    local name = ("printed_%d_"):format(#lines)
    lines[#lines + 1], text = ("const auto %s = %s"):format(name, text), name
  end
  if operand ~= node then
    return ('"0x" << HEX() << uint%d_t(uint%d_t(%s)) << DEC()'):format(
      math.max(32, type.bytes * 8),
      type.bytes * 8,
      text
    )
  elseif type == named.bool then
    return ('(%s ? "true" : "false")'):format(text)
  end
  -- DPRINT cannot print an `int`, and on a card int32_t is a `long`, so each number gets a cast.
  local shown = type.kind == "float" and named.float
    or type.kind == "integer" and types.promote(type)
  return shown and ("%s(%s)"):format(self:type_name(shown), text) or text
end

---@param node tanto.Node a call of a primitive, print or assert
---@return string[]? # statements without their ";"; nil for any other call
---@return boolean? # whether they declare anything
function Printer:as_statements(node)
  local call = node.checked
  if call.primitive and not call.metal then -- in a function that runs only at compile time
    return { self:type_name(call.type) .. "()" }
  elseif call.primitive then
    return self:primitive(node)
  elseif call.tag == "assert" and has_effects(call.condition) then
    return {
      "[[maybe_unused]] const bool holds_ = " .. self:bare(node.arguments[1]),
      "ASSERT(holds_)",
    },
      true
  elseif call.tag == "assert" then
    return { ("ASSERT((%s))"):format(self:bare(node.arguments[1])) }
  elseif call.tag ~= "print" then
    return nil
  end
  local parts, lines = {}, {}
  for i, argument in ipairs(node.arguments) do
    parts[i] = self:printed(argument, lines) .. " << "
  end
  local line = "DPRINT << " .. table.concat(parts, '" " << ') .. "ENDL()"
  lines[#lines + 1] = self.kind == "math" and "DPRINT_UNPACK(" .. line .. ")" or line
  return lines, #lines > 1
end

function rules.call(printer, node)
  local name, lines = node.at.text, printer:as_statements(node)
  local type = node.checked.type
  if lines and #lines == 1 and type ~= named.void then
    return lines[1]
  elseif lines then
    for i, line in ipairs(lines) do
      lines[i] = (i == #lines and type ~= named.void and "return " or "") .. printer.ended(line)
    end
    return ("[&] { %s }()"):format(table.concat(lines, " "))
  elseif name:find "^std::" then
    return ("%s<%s>(%s)"):format(name, printer:type_name(type), printer:arguments(node.arguments))
  end
  return ("%s(%s)"):format(printer.identifier(name), printer:arguments(node.arguments))
end
