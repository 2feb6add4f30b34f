-- Prints statements, with DST's locks and the inits of loops.
local tree = require "tanto.compiler.tree"
local value = require "tanto.compiler.value"

---@class tanto.Printer
local Printer = require "tanto.compiler.translate.printer"

---@type table<string, fun(printer: tanto.Printer, node: tanto.Node, in_switch: boolean?)>
local rules = {}

---@param node tanto.Node
---@param in_switch boolean?
function Printer:statement(node, in_switch)
  rules[node.tag](self, node, in_switch)
end

---Releases DST if it was acquired since `outer` held it.
---@param outer table|false|nil
function Printer:release(outer)
  if self.math and self.math ~= outer then
    self:line "tile_regs_commit();"
    self:line "tile_regs_release();"
  end
end

---Prints the inside of a scope.
---@param node tanto.Node any statement
---@param in_switch boolean?
function Printer:body(node, in_switch)
  local outer, statements = self.math, node.statements or { node }
  local last
  for _, statement in ipairs(statements) do
    local checked = statement.checked
    local first = checked.tag == "declarations" and checked.statements[1] or checked
    if not first.is_dead then
      self:comments(node.statements and self.tokens[statement.first] or {})
      self:statement(statement, in_switch)
      last = checked
    end
  end
  if node.closer then
    self:comments(node.closer)
  end
  if not (last and tree.always_jumps(last)) then
    self:release(outer)
  end
  self.math = outer
end

---@param head string
---@param node tanto.Node
---@param tail string?
function Printer:braced(head, node, tail)
  self:line(head .. "{")
  self:indented(function()
    self:body(node, head:find "^switch" ~= nil)
  end)
  self:line(tail or "}")
end

function rules.block(printer, node)
  printer:braced("", node)
end

function rules.empty() end
rules.static_assert = rules.empty

function rules.discard(printer, node)
  local lines, declares = nil, nil
  if node.operand.tag == "call" then
    lines, declares = printer:as_statements(node.operand)
  end
  if not lines then
    return printer:line(printer:bare(node.operand) .. ";")
  elseif declares then
    table.insert(lines, 1, "{")
    table.insert(lines, "}")
  end
  printer:statements(lines)
end

---@param node tanto.Node
---@return boolean
local function declares_math(node)
  local first = node.variables and node.variables[1]
  local type = first and (first.checked and first.checked.type or node.specifiers.base.resolved)
  return type ~= nil and (type.kind == "math" or type.kind == "block")
end

-- The pack thread waits at once, so that math and packs can follow in any order.
function rules.variables(printer, node, in_switch)
  if not declares_math(node) then
    for line in (printer:variables(node, in_switch) .. ";"):gmatch "[^\n]+" do
      printer:line(line)
    end
  elseif node.checked.statements[1] and node.checked.statements[1].tag == "acquire" then
    printer:line "tile_regs_acquire();"
    printer:line "tile_regs_wait();"
    if node.checked.statements[1].is_tracked then
      printer:line "forget_slots();"
    end
    if node.checked.statements[1].converts then
      printer:line "converted_slots = 0;"
    end
    printer.math = node
  end
end

function rules.param(printer, node)
  for _, symbol in ipairs(node.checked.symbols) do
    local type, number = symbol.type, symbol.value
    local text = type.kind == "float"
        and ("__builtin_bit_cast(float, 0x%08Xu)"):format(value.bits(number, type))
      or type.underlying and ("%s(%d)"):format(printer:type_name(type), number)
      or tostring(number)
    printer:line(
      ("constexpr %s %s = %s;"):format(
        printer:type_name(type),
        printer.identifier(symbol.name),
        text
      )
    )
  end
end

---@param node tanto.Node?
---@return tanto.Node? # the statement that is left once params have settled its conditions
local function settled(node)
  while node and node.taken do
    node = node[node.taken]
  end
  return node
end

rules["if"] = function(printer, node)
  local branch, head = settled(node), ""
  if branch and branch.tag ~= "if" then
    local needs_scope = false
    for _, statement in ipairs(branch.statements or { branch }) do
      needs_scope = needs_scope or statement.tag == "variables"
    end
    if needs_scope then
      printer:braced("", branch)
    else
      printer:body(branch)
    end
    return
  end
  while branch do
    local is_if = branch.tag == "if"
    if head ~= "" then
      table.remove(printer.lines)
    end
    local test = is_if and ("if (%s) "):format(printer:bare(branch.condition)) or ""
    printer:braced(head .. test, is_if and branch.yes or branch)
    branch, head = is_if and settled(branch.no) or nil, "} else "
  end
end

---@param needs tanto.Need[]?
---@param part "init"|"uninit"
function Printer:moved(needs, part)
  for _, need in ipairs(needs or {}) do
    self:line(self:fill(need[part], function(position)
      local argument = need.arguments[position]
      return argument.variable and self.identifier(argument.variable.name)
        or tostring(argument.value)
    end) .. ";")
  end
end

---@param node tanto.Node
---@param start string
function Printer:loop(node, start)
  local outer, condition = self.exits, node.condition and self:bare(node.condition)
  self.exits = { ["break"] = self.math or false, continue = self.math or false }
  if node.tests_last then
    self:braced("do ", node.body, ("} while (%s);"):format(condition))
  elseif node.start then
    local step = node.step and " " .. self:bare(node.step) or ""
    self:braced(
      ("for (%s;%s;%s) "):format(start, condition and " " .. condition or "", step),
      node.body
    )
  else
    self:braced(("while (%s) "):format(condition), node.body)
  end
  self.exits = outer
end

function rules.loop(printer, node)
  local start = node.start or {}
  printer:moved(node.checked.inits, "init")
  if declares_math(start) then
    local outer = printer.math
    printer:statement(start)
    printer:loop(node, "")
    printer:release(outer)
    printer.math = outer
  else
    printer:loop(
      node,
      start.variables and printer:variables(start)
        or start.operand and printer:bare(start.operand)
        or ""
    )
  end
  printer:moved(node.checked.uninits, "uninit")
end

function rules.switch(printer, node)
  local outer = printer.exits
  printer.exits = { ["break"] = printer.math or false, continue = outer.continue }
  printer:braced(("switch (%s) "):format(printer:bare(node.operand)), node.body)
  printer.exits = outer
end

-- The ";" lets a label end its block, whatever was dropped after it.
function rules.case(printer, node)
  printer.depth = printer.depth - 1
  printer:line(node.value and ("case %s:;"):format(printer:bare(node.value)) or "default:;")
  printer.depth = printer.depth + 1
end

function rules.continue(printer, node)
  printer:release(printer.exits[node.tag])
  printer:line(node.tag .. ";")
end
rules["break"] = rules.continue

rules["return"] = function(printer, node)
  local text = node.value and printer:bare(node.value) ---@type string?
  local source = node.checked.source
  if printer.math and source and source.type.kind == "void" then
    printer:line(text .. ";")
    text = nil
  elseif printer.math and source and source.tag ~= "constant" and source.tag ~= "variable" then
    local type = printer:type_name(source.type)
    printer:line(("{ const %s returned_ = %s;"):format(type, text))
    printer:release(nil)
    return printer:line "return returned_; }"
  end
  printer:release(nil)
  printer:line(text and "return " .. text .. ";" or "return;")
end

rules["function"] = function(printer, node)
  printer.routine = node.checked
  if node.body then
    printer:braced(printer:function_head(node) .. " ", node.body)
  else
    printer:line(printer:function_head(node) .. ";")
  end
end
