-- Prints docs/kernel-language.md with its tables made afresh from the catalogue and the limits.
local limits = require "tanto.compiler.limits"
local primitives = require "tanto.util.primitives"

local function sorted(set)
  local list = {}
  for key, present in pairs(set) do
    list[#list + 1] = present and key or nil
  end
  table.sort(list)
  return list
end

local function row(primitive)
  local parameters = {}
  for i, parameter in ipairs(primitive.parameters) do
    local type = parameter.type:gsub("|", "/"):gsub("element", "T")
    parameters[i] = type == "uint32" and parameter.name or type .. " " .. parameter.name
  end
  local kinds = primitive.kinds
  return ("| `%s%s(%s)` | %s | %s |"):format(
    primitive.result == "element" and "T " or "",
    primitive.name,
    table.concat(parameters, ", "),
    not kinds.math and "reader, writer" or kinds.reader and "all" or "math",
    (primitive.effect:gsub("[|*]", "\\%0"))
  )
end

local tables = {}

function tables.methods()
  local groups, parts = {}, {}
  for _, primitive in ipairs(primitives.all) do
    if primitive.api == "tanto" then
      local receivers = primitive.receivers
      local title = receivers and "Methods of " .. table.concat(sorted(receivers), " and ")
      title = title or "Functions"
      groups[title] = groups[title] or { "| Call | Kernels | Effect |", "|---|---|---|" }
      table.insert(groups[title], row(primitive))
    end
  end
  for i, title in ipairs(sorted(groups)) do
    parts[i] = ("### %s\n\n%s"):format(title, table.concat(groups[title], "\n"))
  end
  return table.concat(parts, "\n\n")
end

function tables.limits()
  local lines = {}
  for i, name in ipairs(sorted(limits.all)) do
    local limit = limits.all[name]
    lines[i] = "- " .. limit.rule:format(limit.most):gsub("^%l", string.upper) .. "."
  end
  return table.concat(lines, "\n")
end

local page <close> = assert(io.open "docs/kernel-language.md")
io.write(
  (
    page:read("a"):gsub("<!%-%- make kernel%-tables: (%a+) %-%->.-<!%-%- end %-%->", function(name)
      return ("<!-- make kernel-tables: %s -->\n%s\n<!-- end -->"):format(name, tables[name]())
    end)
  )
)
