-- The Tanto compiler: from source text to RV32IM code, a line table and the kernel's signature.
local diagnostic = require "tanto.compiler.diagnostic"
local preprocess = require "tanto.compiler.preprocess"
local parse = require "tanto.compiler.parse"
local check = require "tanto.compiler.check"
local usage = require "tanto.compiler.usage"
local lower = require "tanto.compiler.lower"
local allocate = require "tanto.compiler.allocate"
local emit = require "tanto.compiler.emit"
local types = require "tanto.compiler.types"

local compiler = {}

---@class tanto.CompileRequest
---@field path string
---@field source string
---@field kind "reader"|"writer"|"math"? nil to take it from what the kernel does
---@field params table<integer|string, integer> compile arguments, in order or by name
---@field defines table<string, string>
---@field include_folders string[]
---@field read fun(path: string): string?, boolean? nil if there is no such file; then true if it is forbidden
---@field refuse fun(path: string)? reports a forbidden file
---@field for_debugger boolean?

---@class tanto.Compiled : tanto.Image
---@field parameters tanto.Parameter[]
---@field kind string
---@field extra_bytes integer of the data, which a card would not have
---@field fp32_dst boolean
---@field file string where `kernel` is defined
---@field line integer
---@field symbols string? for a debugger

---@param request tanto.CompileRequest
---@return tanto.Compiled
local function run_passes(request)
  local kernel, names = check(parse(preprocess(request)), request)
  local used = usage(kernel, request.kind)
  local routines, unit = lower(used, request.for_debugger)
  for _, routine in ipairs(routines) do
    allocate(routine)
  end
  local compiled = emit(routines) --[[@as tanto.Compiled]]
  compiled.parameters = {}
  for i, parameter in ipairs(kernel.parameters) do
    compiled.parameters[i] = types.describe_parameter(parameter.name, parameter.type)
  end
  compiled.data, compiled.kind, compiled.fp32_dst =
    table.concat(unit.data), used.kind, used.fp32_dst
  compiled.extra_bytes = unit.extra_bytes or 0
  compiled.symbols = request.for_debugger
      and require "tanto.compiler.symbols"(routines, unit, names)
    or nil
  compiled.file, compiled.line = diagnostic.place(kernel.at)
  return compiled
end

---@param request tanto.CompileRequest
---@return tanto.Compiled?
---@return tanto.Diagnostic? # why not
function compiler.compile(request)
  return diagnostic.catch(run_passes, request)
end

return compiler
