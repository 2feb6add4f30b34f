-- Prints types, variables and functions.
local types = require "tanto.compiler.types"

---@class tanto.Printer
local Printer = require "tanto.compiler.translate.printer"

---@param node tanto.Node
---@return string
function Printer:enum(node)
  local items = {}
  for i, item in ipairs(node.enumerators) do
    items[i] = self.identifier(item.at.text)
      .. (item.value and " = " .. self:bare(item.value) or "")
  end
  return ("enum %s%s: %s { %s }"):format(
    node.is_scoped and "class " or "",
    node.name and self.identifier(node.name.text) .. " " or "",
    self:type_name(node.resolved.underlying),
    table.concat(items, ", ")
  )
end

---@param node tanto.Node
---@return string # a struct's lines are separated by "\n"
function Printer:base_type(node)
  if node.tag == "named" and node.resolved.kind ~= "block" then
    return self.identifier(node.at.text)
  elseif node.tag == "enum" then
    return self:enum(node)
  elseif node.tag ~= "struct" then
    return self:type_name(node.resolved)
  end
  local lines = { "struct " .. (node.name and self.identifier(node.name.text) .. " {" or "{") }
  for i, member in ipairs(node.members) do
    lines[i + 1] = "  " .. self:variables(member):gsub("\n", "\n  ") .. ";"
  end
  return table.concat(lines, "\n") .. "\n}"
end

---Metal's uint32_t is a long, so `auto` might take another type than Tanto's and is spelled out.
---@param specifiers tanto.Node
---@param type tanto.Type? what `auto` became
---@return string
function Printer:specifiers(specifiers, type)
  local words = {}
  for _, word in ipairs { "typedef", "static", "constexpr", "const" } do
    words[#words + 1] = specifiers[word] and word
  end
  local is_auto = specifiers.base.tag == "auto"
  words[#words + 1] = not is_auto and self:base_type(specifiers.base)
    or type and types.is_number(type) and self:type_name(type)
    or "auto"
  return table.concat(words, " ")
end

---@param node tanto.Node
---@return string
function Printer:declarator(node)
  local text = (node.by_reference and "&" or "") .. (node.name and self.identifier(node.name) or "")
  text = node.by_reference and node.dimensions[1] ~= nil and "(" .. text .. ")" or text
  for _, size in ipairs(node.dimensions) do
    text = ("%s[%s]"):format(text, size and self:bare(size) or "")
  end
  return node.value and text .. " = " .. self:expression(node.value, node.value.tag == "sequence")
    or text
end

---@param node tanto.Node
---@param may_be_skipped boolean? a case may skip the declaration, which rules out an initializer
---@return string # without its ";"
function Printer:variables(node, may_be_skipped)
  local items, first = {}, node.variables[1] and node.variables[1].checked
  for i, item in ipairs(node.variables) do
    local variable = item.checked
    local is_zeroed = variable and not (item.value or may_be_skipped or variable.is_static)
    items[i] = " " .. self:declarator(item) .. (is_zeroed and "{}" or "")
  end
  local const = first and first.const and first.by_reference and node.specifiers.base.tag == "auto"
  return (const and not node.specifiers.const and "const " or "")
    .. self:specifiers(node.specifiers, first and first.type)
    .. table.concat(items, ",")
end

---Parameters of type `math` are dropped, since Metal has no such object.
---@param node tanto.Node
---@return string
function Printer:function_head(node)
  local parameters = {}
  for _, parameter in ipairs(node.parameters) do
    if parameter.checked.type.kind ~= "math" then
      local text = self:specifiers(parameter.specifiers) .. " " .. self:declarator(parameter)
      parameters[#parameters + 1] = text:gsub(" $", "")
    end
  end
  local result = self:specifiers(node.specifiers, node.checked.type)
  return ("%s %s(%s)"):format(result, self.identifier(node.name), table.concat(parameters, ", "))
end
