-- The second back end: prints a Tanto kernel as C++ for TT-Metalium.
local Printer = require "tanto.compiler.translate.printer"
local check = require "tanto.compiler.check"
local diagnostic = require "tanto.compiler.diagnostic"
local entry_of = require "tanto.compiler.translate.entry"
local helpers = require "tanto.compiler.translate.helpers"
local parse = require "tanto.compiler.parse"
local plan = require "tanto.compiler.translate.plan"
local preprocess = require "tanto.compiler.preprocess"
local usage = require "tanto.compiler.usage"
require "tanto.compiler.translate.declarations"
require "tanto.compiler.translate.expressions"
require "tanto.compiler.translate.statements"

---@class tanto.Translation
---@field text string
---@field kind string
---@field fp32_dst boolean
---@field takes_sizes boolean whether each global's words end with its size
---@field parameters tanto.Node[] the variables of `kernel`

-- The headers that a name in the text calls for, besides those of the steps.
local HEADERS_BY_NAME = {
  { "std::m", "<algorithm>" },
  { "memmove", "<cstring>" },
  { "conditional_t", "<type_traits>" },
  { "std::swap", "<utility>" },
  { "ASSERT", '"api/debug/assert.h"' },
  { "DPRINT", '"api/debug/dprint.h"' },
  { "dprint_tensix", '"api/debug/dprint_tensix.h"' },
  { "divide_by", '"compute_kernel_api/eltwise_binary_sfpu.h"' },
  { "divide_by", '"compute_kernel_api/eltwise_unary/fill.h"' },
}

---@param set table<string, boolean>
---@return string[]
local function sorted(set)
  local list = {}
  for key in pairs(set) do
    list[#list + 1] = key ~= "" and key or nil
  end
  table.sort(list)
  return list
end

---@param text string
---@param names table<string, boolean> added to; a call also counts as "name("
local function note_names(text, names)
  for name, call in text:gsub('"[^"\n]*"', ""):gsub("//[^\n]*", ""):gmatch "([%a_][%w_]*)(%(?)" do
    names[name], names[name .. call] = true, true
  end
end

---@param node tanto.Node at file scope
---@return string[] # the names that it declares
local function names_of(node)
  local names, base = { node.name }, node.specifiers and node.specifiers.base or {}
  for _, item in ipairs(node.variables or node.names or {}) do
    names[#names + 1] = item.name or item.text
  end
  for _, item in ipairs(base.enumerators or {}) do
    names[#names + 1] = item.at.text
  end
  names[#names + 1] = base.name and base.name.text
  return names
end

---@param printer tanto.Printer
---@param node tanto.Node
---@param start string[] the lines that start `kernel`
local function print_declaration(printer, node, start)
  printer.lines = {}
  printer:comments(printer.tokens[node.first])
  if node.name ~= "kernel" then
    return printer:statement(node)
  elseif node.body then
    printer.routine = node.checked
    printer:line "void kernel() {"
    printer:indented(function()
      for _, line in ipairs(start) do
        printer:line(line)
      end
      printer:body(node.body)
    end)
    printer:line "}"
  end
end

---Prints the declarations that `kernel` uses, at any remove.
---@param printer tanto.Printer
---@param file tanto.Node
---@param start string[]
---@return string
local function used_declarations(printer, file, start)
  local by_name, texts, pending, parts = {}, {}, { "kernel(" }, {}
  for _, node in ipairs(file.declarations) do
    for _, name in ipairs(names_of(node)) do
      local spelled = printer.identifier(name) .. (node.tag == "function" and "(" or "")
      by_name[spelled] = by_name[spelled] or {}
      table.insert(by_name[spelled], node)
    end
  end
  for _, name in ipairs(pending) do
    for _, node in ipairs(by_name[name] or {}) do
      if not texts[node] then
        local names = {}
        print_declaration(printer, node, start)
        texts[node] = table.concat(printer.lines, "\n")
        note_names(texts[node], names)
        for used in pairs(names) do
          pending[#pending + 1] = used
        end
      end
    end
    by_name[name] = nil
  end
  for _, node in ipairs(file.declarations) do
    parts[#parts + 1] = texts[node] ~= "" and texts[node] or nil
  end
  return table.concat(parts, "\n\n")
end

---@param code string
---@return string # with the helpers that it uses before it
local function with_helpers(code)
  local names, parts = {}, { code }
  note_names(code, names)
  for i = #helpers, 1, -1 do
    if names[helpers[i].name] then
      table.insert(parts, 1, helpers[i].text)
      note_names(helpers[i].text, names)
    end
  end
  return table.concat(parts, "\n\n")
end

---@param printer tanto.Printer
---@param code string
---@return string
local function includes(printer, code)
  local set = { ["<cstdint>"] = true }
  for _, rule in ipairs(HEADERS_BY_NAME) do
    set[rule[2]] = code:find(rule[1], 1, true) and true or set[rule[2]]
  end
  for _, header in ipairs(sorted(printer.headers)) do
    set['"compute_kernel_api/' .. header .. '"'] = true
  end
  set[printer.kind == "math" and '"compute_kernel_api.h"' or '"api/dataflow/dataflow_api.h"'] = true
  set['"compute_kernel_api/common.h"'] = printer.kind == "math" or nil
  local lines = sorted(set)
  table.sort(lines, function(a, b)
    return a:gsub("^<", " ") < b:gsub("^<", " ")
  end)
  -- reduce.h takes its templates' defaults from two macros, which must exist.
  local defaults = printer.headers["reduce.h"]
    and "#define REDUCE_OP PoolType::SUM\n#define REDUCE_DIM ReduceDim::REDUCE_ROW\n\n"
  local narrows = code:find "[=%w_,(] ?{[^%s}]"
    and '\n\n#pragma GCC diagnostic ignored "-Wnarrowing"'
  return (defaults or "") .. "#include " .. table.concat(lines, "\n#include ") .. (narrows or "")
end

---@param request tanto.CompileRequest
---@param used tanto.Usage
---@param entry tanto.Entry
---@param notes table<string, boolean>
---@return string
local function header_comment(request, used, entry, notes)
  local name = request.path:gsub("[%c\\]", "?")
  local lines = { ("The Tanto %s kernel %s, translated by tanto-lua."):format(used.kind, name), "" }
  table.move(entry.comment, 1, #entry.comment, #lines + 1, lines)
  lines[#lines + 1] = used.kind == "math" and ("Set fp32_dest_acc_en to %s."):format(used.fp32_dst)
    or nil
  for _, note in ipairs(sorted(notes)) do
    lines[#lines + 1] = "Note: " .. note
  end
  return (("// " .. table.concat(lines, "\n// ")):gsub(" \n", "\n"))
end

---@param request tanto.CompileRequest
---@param accessors string[]
---@return tanto.Translation
local function run(request, accessors)
  local file = parse(preprocess(request))
  local used = usage(check(file, request), request.kind)
  local entry, pipes = entry_of(used, accessors), plan(used)
  local printer = setmetatable(
    { tokens = file.tokens, kind = used.kind, depth = 0, notes = {}, headers = {}, exits = {} },
    Printer
  )
  local start = table.move(entry.lines, 1, #entry.lines, 1, {})
  if pipes then
    local names = {}
    for i, pipe in ipairs(pipes) do
      names[i] = printer.identifier(pipe.name)
    end
    start[#start + 1] = ("compute_kernel_hw_startup(%s);"):format(table.concat(names, ", "))
  end
  start[#start + 1] = start[1] and ""
  local code = with_helpers(used_declarations(printer, file, start))
  local parts = {
    header_comment(request, used, entry, printer.notes),
    includes(printer, code),
    "namespace translated {",
    code,
    "}  // namespace translated",
    "void kernel_main() { translated::kernel(); }\n",
  }
  return {
    text = table.concat(parts, "\n\n"),
    kind = used.kind,
    fp32_dst = used.fp32_dst,
    takes_sizes = used.called.size ~= nil,
    parameters = used.functions[1].parameters,
  }
end

---@param request tanto.CompileRequest
---@param accessors string[] the globals that are found through a TensorAccessor
---@return tanto.Translation?
---@return tanto.Diagnostic? # why not
local function translate(request, accessors)
  return diagnostic.catch(run, request, accessors)
end

return translate
