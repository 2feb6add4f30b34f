-- Makes programs that are both Tanto and C++, with no undefined behaviour under -fwrapv.
local integers =
  { "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64" }
local numbers = { "float", "double", table.unpack(integers) }
local edges = [[0 1 2 3 7 8 31 32 127 128 255 256 2047 2048 4095 32767 65535 0x7fffffff 0x80000000
  0xffffffff 2147483648 4294967296 1u 16u 5ll 9ull 0x7fffffffffffffff 0xffffffffffffffff 'a' true]]
local literals = {}
for word in edges:gmatch "%S+" do
  literals[#literals + 1] = word
end

local PRELUDE = [[
struct Record { int8 a; uint64 b; uint16 c[4]; int32 d = 5; };
constexpr double bounded(double x) { return x > -2e9 && x < 2e9 ? x : 1; }
void put_wide(Output &out, uint64 x) { put(out, uint32(x)); put(out, uint32(x >> 32)); }
]]

local Generator = {}
Generator.__index = Generator

-- A generator of its own, so that a seed means one program whatever else has drawn numbers.
function Generator:random(count)
  self.state = self.state * 6364136223846793005 + 1442695040888963407
  return (self.state >> 33) % count + 1
end

function Generator:pick(list)
  return list[self:random(#list)]
end

function Generator:name()
  self.names = self.names + 1
  return "v" .. self.names
end

-- Returns an integer variable, element or member, and its type.
function Generator:place(depth)
  local variable = self:pick(self.variables)
  local index = depth > 0 and self:integer(depth - 1) or self:random(4)
  if variable.type ~= "Record" then
    return variable.name .. (variable.is_array and ("[%s & 3]"):format(index) or ""), variable.type
  end
  local member = self:pick {
    { ".a", "int8" },
    { ".b", "uint64" },
    { ".d", "int32" },
    { ".c[%s & 3]", "uint16" },
  }
  return variable.name .. member[1]:format(index), member[2]
end

function Generator:float(depth)
  local choice = self:random(depth > 0 and 6 or 2)
  if choice == 1 then
    return self:pick { "0.5f", "0.1", "3.f", "1e10f", "16777217.0", "0x1.8p3f", "1e-3f" }
  elseif choice == 2 then
    return ("%s(%s)"):format(self:pick { "float", "double" }, self:integer(depth - 1))
  elseif choice == 3 then
    return ("(-%s(%s))"):format(self:pick { "float", "double" }, self:float(depth - 1))
  end
  local other = self:random(2) == 1 and self:float(depth - 1) or self:integer(depth - 1)
  return ("(%s %s %s)"):format(self:float(depth - 1), self:pick { "+", "-", "*" }, other)
end

function Generator:arguments(callee, depth)
  local list = {}
  for i, type in ipairs(callee.parameters) do
    list[i] = type == "float" and self:float(0) or self:integer(depth)
  end
  return table.concat(list, ", ")
end

function Generator:integer(depth)
  local choice = self:random(depth > 0 and 16 or 3)
  local function operand()
    return self:integer(depth - 1)
  end
  if choice == 1 or (choice <= 3 and self.only_constants) then
    return self:random(3) == 1 and tostring(self:random(1 << 30)) or self:pick(literals)
  elseif choice <= 3 then
    return (self:place(depth - 1))
  elseif choice == 4 then
    return ("(%s%s)"):format(self:pick { "-", "~", "!", "+" }, operand())
  elseif choice == 5 then
    return self
      :pick({ "%s(%s)", "((%s)%s)", "static_cast<%s>(%s)" })
      :format(self:pick(integers), operand())
  elseif choice == 6 then
    return ("(%s ? %s : %s)"):format(operand(), operand(), operand())
  elseif choice == 7 then
    local divisor = self:pick({ "(%s & ~1 | 2)", "(uint8(%s) + 1)", "16", "8u" }):format(operand())
    return ("(%s %s %s)"):format(operand(), self:pick { "/", "%" }, divisor)
  elseif choice == 8 then
    local form =
      self:pick { "(%s %s (%s & 31))", "(int64(%s) %s (%s & 63))", "(uint64(%s) %s (%s & 63))" }
    return form:format(operand(), self:pick { "<<", ">>" }, operand())
  elseif choice == 9 and #self.functions > 0 then
    local callee = self:pick(self.functions)
    return ("%s(%s)"):format(callee.name, self:arguments(callee, 0))
  elseif choice == 10 then
    local form =
      self:pick { "int32(bounded(%s / 3))", "int64(bounded(%s))", "(%s < %s)", "(%s >= %s)" }
    return form:format(self:float(depth - 1), self:float(depth - 1))
  elseif choice <= 12 then
    local operator = self:pick { "==", "!=", "<", "<=", ">", ">=", "&&", "||" }
    return ("(%s %s %s)"):format(operand(), operator, operand())
  end
  return ("(%s %s %s)"):format(operand(), self:pick { "+", "-", "*", "&", "|", "^" }, operand())
end

function Generator:declaration()
  local variable = { name = self:name(), type = self:pick(integers) }
  local choice = self:random(8)
  local text
  local function typed(type)
    return ("%s(%s)"):format(type, self:integer(1))
  end
  if choice == 1 then
    variable.is_array = true
    text = ("%s[4] = {%s, %s}"):format(variable.name, typed(variable.type), typed(variable.type))
  elseif choice == 2 then
    variable.type = "Record"
    text = ("%s = {%s, %s, {%s}}"):format(
      variable.name,
      typed "int8",
      typed "uint64",
      typed "uint16"
    )
  elseif choice == 3 then
    text, variable.type = self:place(1)
    text = ("&%s = %s"):format(variable.name, text)
  else
    text = ("%s = %s"):format(variable.name, self:integer(2))
  end
  table.insert(self.variables, variable)
  return ("%s %s;"):format(variable.type, text)
end

function Generator:block(depth, count, ending)
  local outer, list = #self.variables, {}
  for i = 1, count do
    list[i] = self:statement(depth)
  end
  list[#list + 1] = ending and ending()
  for i = #self.variables, outer + 1, -1 do
    self.variables[i] = nil
  end
  return "{\n" .. table.concat(list, "\n") .. "\n}"
end

function Generator:statement(depth)
  local choice = self:random(depth > 0 and 12 or 7)
  local function body(jump)
    return self:block(depth - 1, self:random(3), jump and function()
      return ("if (%s) %s;\n%s"):format(self:integer(1), jump, self:statement(0))
    end)
  end
  local counter = self:name()
  if choice <= 3 then
    return self:declaration()
  elseif choice <= 7 then
    local place, type = self:place(2)
    if choice == 4 and type ~= "bool" then
      local step = self:pick({ "%s++", "%s--", "++%s", "--%s" }):format(place)
      return ("{ auto %s = %s; %s ^= %s; }"):format(counter, step, self:place(0), counter)
    end
    return ("%s %s %s;"):format(
      place,
      self:pick { "=", "=", "+=", "-=", "*=", "^=", "|=" },
      self:integer(3)
    )
  elseif choice <= 9 then
    return ("if (%s) %s else %s"):format(self:integer(2), body(), body())
  elseif choice == 10 then
    local form = "switch (%s & 7) { case 1: %s case 5: %s break; default: %s case 2: %s }"
    return form:format(self:integer(1), body(), body "break", body(), body())
  end
  local form = self:pick {
    "for (int @ = 0; @ < 3; @++) %s",
    "{ uint8 @ = 3; while (@--) %s }",
    "{ int64 @ = 0; do %s while (++@ < 2); }",
  }
  return form:gsub("@", counter):format(body(self:pick { "break", "continue" }))
end

function Generator:add_function()
  local callee, parameters = { name = self:name(), parameters = {} }, {}
  self.variables = {}
  for i = 1, self:pick { 1, 2, 3, 14 } do
    local type, name = self:pick(i == 1 and integers or numbers), self:name()
    callee.parameters[i], parameters[i] = type, type .. " " .. name
    if type ~= "float" and type ~= "double" then
      table.insert(self.variables, { name = name, type = type })
    end
  end
  local body = self:block(1, 3, function()
    return ("return %s;"):format(self:integer(3))
  end)
  table.insert(self.functions, callee)
  local form = "constexpr %s %s(%s) %s"
  return form:format(self:pick(integers), callee.name, table.concat(parameters, ", "), body)
end

return function(seed)
  local self = setmetatable({ state = seed, names = 0, functions = {} }, Generator)
  local parts = { PRELUDE, self:add_function(), self:add_function(), self:add_function() }
  self.variables = { { name = "zero", type = "uint32" } }
  parts[#parts + 1] = "void test(Output &out, uint32 zero)"
  parts[#parts + 1] = self:block(2, 30, function()
    local puts = {}
    for i = 1, 60 do
      self.only_constants = i > 50
      puts[i] = ("put_wide(out, %s);"):format(i > 40 and self:integer(3) or self:place(0))
    end
    for _, callee in ipairs(self.functions) do
      puts[#puts + 1] = ("put_wide(out, %s(%s));"):format(callee.name, self:arguments(callee, 1))
    end
    return table.concat(puts, "\n")
  end)
  return table.concat(parts, "\n")
end
