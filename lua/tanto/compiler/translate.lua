-- The second back end: prints a Tanto kernel as C++ for TT-Metalium.
local Printer = require "tanto.compiler.translate.printer"
local check = require "tanto.compiler.check"
local diagnostic = require "tanto.compiler.diagnostic"
local entry_of = require "tanto.compiler.translate.entry"
local expect = require "tanto.util.expect"
local headers = require "tanto.compiler.translate.headers"
local helpers = require "tanto.compiler.translate.helpers"
local parse = require "tanto.compiler.parse"
local plan_of = require "tanto.compiler.translate.plan"
local preprocess = require "tanto.compiler.preprocess"
local speller = require "tanto.compiler.translate.names"
local tree = require "tanto.compiler.tree"
local usage = require "tanto.compiler.usage"
require "tanto.compiler.translate.declarations"
require "tanto.compiler.translate.expressions"
require "tanto.compiler.translate.statements"

---@class tanto.Translation
---@field text string
---@field kind string
---@field fp32_dst boolean
---@field full_sync boolean
---@field unpack_to_dest string[] the pipes that go straight to DST, by their parameters' names
---@field takes_sizes boolean whether each global's words end with its size
---@field parameters tanto.Node[] the variables of `kernel`

-- The bytes of a core's own memory, which holds its stack and all its data.
local OWN_MEMORY = { reader = 4096, writer = 4096, math = 2048 }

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

---Prints the declarations that `kernel` uses, directly or indirectly.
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

---@param used tanto.Usage
local function check_memory(used)
  local limit = OWN_MEMORY[used.kind]
  for _, definition in ipairs(used.functions) do
    tree.any(definition.body, function(node)
      local variable = node.variable
      if variable and not variable.by_reference and (variable.type.bytes or 0) >= limit then
        local text = "'%s' has %d bytes, but on a card a %s kernel has %d for all its data and "
          .. "stack: keep the data in a local or a pipe"
        diagnostic.fail(variable.at, text, variable.name, variable.type.bytes, used.kind, limit)
      end
    end)
  end
end

---@param result tanto.Translation
---@return string[]
local function settings(result)
  local text = "Set fp32_dest_acc_en to %s, dst_full_sync_en to %s, math_fidelity to HiFi4, and"
  local direct = table.concat(result.unpack_to_dest, ", ")
  return {
    text:format(result.fp32_dst, result.full_sync),
    "math_approx_mode to false.",
    direct ~= "" and ("Set unpack_to_dest_mode to UnpackToDestFp32 for: %s."):format(direct) or nil,
  }
end

---@param request tanto.CompileRequest
---@param result tanto.Translation
---@param entry tanto.Entry
---@param notes table<string, boolean>
---@return string
local function header_comment(request, result, entry, notes)
  local name = request.path:gsub("[%c\\]", "?")
  local lines =
    { ("The Tanto %s kernel %s, translated by tanto-lua."):format(result.kind, name), "" }
  for _, part in ipairs { entry.comment, result.kind == "math" and settings(result) or {} } do
    table.move(part, 1, #part, #lines + 1, lines)
  end
  for _, note in ipairs(expect.keys(notes)) do
    lines[#lines + 1] = "Note: " .. note
  end
  return (("// " .. table.concat(lines, "\n// ")):gsub(" \n", "\n"))
end

---@param printer tanto.Printer
---@param entry tanto.Entry
---@param plan tanto.KernelPlan
---@return string[] # the lines that start `kernel`
local function first_lines(printer, entry, plan)
  local lines, names = table.move(entry.lines, 1, #entry.lines, 1, {}), {}
  for i, pipe in ipairs(plan.startup or {}) do
    names[i] = printer.identifier(pipe.name)
  end
  lines[#lines + 1] = plan.full_sync
      and 'static_assert(DST_SYNC_MODE == DstSync::SyncFull, "set dst_full_sync_en");'
    or nil
  lines[#lines + 1] = names[1]
    and ("compute_kernel_hw_startup(%s);"):format(table.concat(names, ", "))
  lines[#lines + 1] = lines[1] and ""
  return lines
end

-- On a card, the next kernel counts its transfers from 0, so this kernel must leave none in flight.
local ENTRY = {
  math = "void kernel_main() { translated::kernel(); }\n",
  dataflow = "void kernel_main() {\n  translated::kernel();\n  noc_async_full_barrier();\n}\n",
}

---@param request tanto.CompileRequest
---@param accessors string[]
---@param options tanto.TranslateOptions
---@return tanto.Translation
local function run(request, accessors, options)
  local file = parse(preprocess(request))
  local used = usage(check(file, request), request.kind)
  check_memory(used)
  local plan = plan_of(used, options)
  local printer = { tokens = file.tokens, kind = used.kind, depth = 0, exits = {} }
  setmetatable(printer, Printer).identifier = speller(plan.calls)
  local entry, names = entry_of(printer, used, accessors), {}
  local code = with_helpers(used_declarations(printer, file, first_lines(printer, entry, plan)))
  note_names(code, names)
  local result = {
    kind = used.kind,
    fp32_dst = plan.fp32_dst or false,
    full_sync = plan.full_sync or false,
    unpack_to_dest = {},
    takes_sizes = used.called.size ~= nil,
    parameters = used.functions[1].parameters,
  }
  for _, parameter in ipairs(result.parameters) do
    result.unpack_to_dest[#result.unpack_to_dest + 1] = parameter.is_direct and parameter.name
      or nil
  end
  local parts = {
    header_comment(request, result, entry, plan.notes),
    headers.includes(names, used.kind),
    headers.pragmas(names, used.kind),
    "namespace translated {",
    code,
    "}  // namespace translated",
    ENTRY[used.kind] or ENTRY.dataflow,
  }
  result.text = table.concat(parts, "\n\n")
  return result
end

---@param request tanto.CompileRequest
---@param accessors string[] the globals that are found through a TensorAccessor
---@param options tanto.TranslateOptions?
---@return tanto.Translation?
---@return tanto.Diagnostic? # why not
local function translate(request, accessors, options)
  return diagnostic.catch(run, request, accessors, options or {})
end

return translate
