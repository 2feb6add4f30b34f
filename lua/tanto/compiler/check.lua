-- Resolves names and types. The tree that it returns has explicit conversions, folded constants
-- and no branch that a constant rules out. Each part of the language adds its rules to the checker.
local Checker = require "tanto.compiler.check.checker"
local diagnostic = require "tanto.compiler.diagnostic"
local fold = require "tanto.compiler.fold"
local limits = require "tanto.compiler.limits"
local suggest = require "tanto.compiler.suggest"
local types = require "tanto.compiler.types"
require "tanto.compiler.check.calls"
require "tanto.compiler.check.declarations"
require "tanto.compiler.check.expressions"
require "tanto.compiler.check.initializers"
require "tanto.compiler.check.statements"
require "tanto.compiler.check.types"

local fail, named = diagnostic.fail, types.named

---@param at tanto.Place
---@return table<string, tanto.Node> # INT32_MAX and its like, INFINITY, NAN, and the distributions
local function standard_constants(at)
  local scope = {}
  for _, bits in ipairs { 8, 16, 32, 64 } do
    local signed, unsigned =
      types.promote(named["int" .. bits]), types.promote(named["uint" .. bits])
    scope[("INT%d_MIN"):format(bits)] = fold.constant(-(1 << bits - 1), signed, at)
    scope[("INT%d_MAX"):format(bits)] = fold.constant((1 << bits - 1) - 1, signed, at)
    scope[("UINT%d_MAX"):format(bits)] = fold.constant((1 << bits) - 1, unsigned, at)
  end
  for name, constant in pairs(scope) do
    constant.in_metal = name
  end
  for i, name in ipairs(types.distributions) do
    scope[name] = fold.constant(i - 1, named.uint32, at)
    scope[name].in_metal = ("uint32_t(%d)"):format(i - 1)
  end
  scope.INFINITY = fold.constant(math.huge, named.float, at)
  scope.NAN = fold.constant(math.abs(0 / 0), named.float, at)
  scope.INFINITY.in_metal, scope.NAN.in_metal = "__builtin_inff()", '__builtin_nanf("")'
  return scope
end

---@param kernel tanto.Node
local function check_parameters(kernel)
  local words = 0
  for _, parameter in ipairs(kernel.parameters) do
    local type, at = parameter.type, parameter.at
    local is_value = type.kind == "integer" or type == named.float
    if not is_value and (type.kind == "math" or not types.is_object(type)) then
      fail(at, "a kernel's argument cannot be of type %s", type.name)
    elseif parameter.by_reference or parameter.default or not parameter.name then
      fail(at, "a kernel's argument needs a name, and cannot be a reference or have a default")
    end
    words = words + (types.is_wide(type) and 2 or 1)
    limits.check(at, "argument_words", words)
  end
end

---A kernel need not use the params that a launch gives to all its kernels. The launch marks such
---params with extra keys: "?" for the whole list, and "?NAME" for a named param.
---@param checker tanto.Checker
---@param at tanto.Place
local function check_all_used(checker, at)
  local given, used = checker.request.params, checker.params_in_order
  if #given > used and not given["?"] then
    local count = diagnostic.count(#given, "compile argument")
    fail(at, "the kernel is given %s in order, but has params for %d", count, used)
  end
  for name in pairs(given) do
    local is_optional = given["?" .. name] or tostring(name):sub(1, 1) == "?"
    if type(name) == "string" and not checker.params[name] and not is_optional then
      fail(at, "there is no param '%s'%s", name, suggest(name, checker.params))
    end
  end
end

---@param file tanto.Node
---@param request tanto.CompileRequest
---@return tanto.Node # the function `kernel`
---@return table<string, tanto.Node> # the file's symbols
local function check(file, request)
  local checker = setmetatable({
    request = request,
    tokens = file.tokens,
    scope = setmetatable({}, { __index = standard_constants(file.at) }),
    within = {},
    params = {},
    params_in_order = 0,
    assignments = 0,
    needed = { steps = 0 },
    hoped = { steps = 0 },
  }, Checker)
  for _, declaration in ipairs(file.declarations) do
    checker:check(declaration)
  end
  local kernel = checker.scope.kernel
  if not kernel or not kernel.body or kernel.type ~= named.void then
    fail(kernel and kernel.at or file.at, "a kernel needs a function 'void kernel(...)'")
  end
  check_parameters(kernel)
  check_all_used(checker, kernel.at)
  return kernel, checker.scope
end

return check
