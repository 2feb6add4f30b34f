-- Checks that the kernel's kind allows its calls and objects, and that DST has one width and one
-- holder at a time. Only reachable code counts, so a header can have functions for other kinds.
local diagnostic = require "tanto.compiler.diagnostic"
local formats = require("tanto.tables").formats
local tree = require "tanto.compiler.tree"
local types = require "tanto.compiler.types"

local fail = diagnostic.fail

---@class tanto.Usage
---@field functions tanto.Node[] the reachable ones, `kernel` first
---@field fp32_dst boolean
---@field called table<string, boolean> the names of the primitives
---@field kind string
---@field indexes_locals boolean? whether the kernel calls `get` or `set` on a local

---@param type tanto.Type an object's
---@return boolean
local function needs_wide_dst(type)
  return formats[type.element.format].wide
end

---@param at tanto.Place
---@param what string
---@param holder tanto.Node?
local function check_dst_is_free(at, what, holder)
  if holder then
    local text = "%s needs DST, which the math object '%s' (%s:%d) holds until its scope ends"
    fail(at, text, what, holder.name, diagnostic.place(holder.at))
  end
end

---@param kernel tanto.Node
---@param kind string? nil to have it chosen by the first thing that only some kinds can do
---@return tanto.Usage
local function usage(kernel, kind)
  local result = { functions = {}, called = {}, fp32_dst = false }
  -- A function is walked at most twice: with DST free, and with it held.
  local pending, walked, holder, first_math = {}, {}, nil, nil

  local function check_variable(variable)
    local type = variable.type
    if types.is_object(type) and type.kind ~= "pipe" then
      kind = kind or type.kind == "math" and "math" or "reader"
      if (type.kind == "math") ~= (kind == "math") then
        fail(variable.at, "a %s kernel cannot use %s", kind, type.name)
      end
    end
  end

  local function reach(callee, at)
    if not callee.body then
      fail(at, "%s is declared, but never defined", callee.name)
    elseif callee == kernel and walked[kernel] then
      fail(at, "'kernel' is the entry point, and cannot be called")
    elseif not walked[callee] then
      walked[callee], result.functions[#result.functions + 1] = {}, callee
    end
    if not walked[callee][not holder] then
      walked[callee][not holder], pending[#pending + 1] = true, { callee = callee, holder = holder }
    end
  end

  local function acquire(variable)
    check_dst_is_free(variable.at, "'" .. variable.name .. "'", holder)
    holder, first_math = variable, first_math or variable
    if needs_wide_dst(variable.type) ~= needs_wide_dst(first_math.type) then
      local text =
        "%s and %s cannot be in one kernel, since one needs a 16-bit DST and the other a 32-bit DST"
      fail(variable.at, text, variable.type.name, first_math.type.name)
    end
    result.fp32_dst = result.fp32_dst or needs_wide_dst(variable.type)
  end

  local function call(node)
    local name = node.primitive.name
    local kinds = node.primitive.kinds
    result.called[name] = true
    if node.primitive.indexes and node.receiver.type.kind == "local" then
      result.indexes_locals, node.indexes_local = true, true
      local variable = node.receiver.variable or {}
      variable.is_indexed = true
    end
    kind = kind or not kinds.math and "reader" or not kinds.reader and "math" or nil
    if kind and not kinds[kind] then
      fail(node.at, "a %s kernel cannot call %s", kind, name)
    elseif node.primitive.moves_rows and not node.primitive.receivers then
      check_dst_is_free(node.at, name, holder)
    end
    for _, argument in ipairs(node.primitive.moves_rows and node.arguments or {}) do
      result.fp32_dst = result.fp32_dst
        or argument.type.kind == "pipe" and needs_wide_dst(argument.type)
    end
  end

  local function walk(node)
    local outer = holder
    tree.each_child(node, walk)
    holder = outer
    if node.tag == "acquire" or node.tag == "declare" then
      check_variable(node.variable)
    end
    if node.tag == "acquire" then
      acquire(node.variable)
    elseif node.callee then
      reach(node.callee, node.at)
    elseif node.primitive then
      call(node)
    end
  end

  reach(kernel, kernel.at)
  for _, job in ipairs(pending) do
    for _, parameter in ipairs(job.callee.parameters) do
      check_variable(parameter)
    end
    holder = job.holder
    walk(job.callee.body)
  end
  result.kind = kind or "reader"
  return result
end

return usage
