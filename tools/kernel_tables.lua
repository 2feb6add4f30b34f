-- Prints docs/kernel-language.md with its tables made afresh from the catalogue and the limits.
local limits = require "tanto.compiler.limits"
local primitives = require "tanto.util.primitives"

-- Returns the name of the page's table that lists the primitive.
local function table_of(primitive)
  local name, receivers = primitive.name, primitive.receivers or {}
  if name:find "^print" then
    return "prints"
  elseif receivers.math then
    return primitive.sfpu and "sfpu" or name:find "^pack" and "packs" or "fpu"
  elseif receivers.semaphore then
    return "semaphores"
  elseif primitive.moves_rows then
    return "blocks"
  elseif primitive.indexes or name == "size" or name == "copy" then
    return "elements"
  end
  return receivers.pipe and not receivers["local"] and "pipes" or "transfers"
end

local function spelled(type)
  return (type:gsub("|", "/"):gsub("element", "T"))
end

local function row(primitive)
  local parameters = {}
  for i, parameter in ipairs(primitive.parameters) do
    local type = spelled(parameter.type)
    parameters[i] = type == "uint32" and parameter.name or type .. " " .. parameter.name
  end
  return ("| `%s%s(%s)` | %s |"):format(
    primitive.result == "void" and "" or spelled(primitive.result) .. " ",
    primitive.name,
    table.concat(parameters, ", "),
    (primitive.effect:gsub("|", "\\|"))
  )
end

local tables = { limits = {} }
for _, primitive in ipairs(primitives.all) do
  if primitive.api == "tanto" then
    local name = table_of(primitive)
    tables[name] = tables[name] or { "| Call | Effect |", "|---|---|" }
    table.insert(tables[name], row(primitive))
  end
end
for _, limit in pairs(limits.all) do
  table.insert(
    tables.limits,
    "- " .. limit.rule:format(limit.most):gsub("^%l", string.upper) .. "."
  )
end
table.sort(tables.limits)

local page <close> = assert(io.open "docs/kernel-language.md")
local text = page:read("a"):gsub(
  "(<!%-%- make kernel%-tables: (%a+) %-%->).-<!%-%- end %-%->",
  function(mark, name)
    local lines = table.concat(tables[name], "\n")
    tables[name] = nil
    return ("%s\n%s\n<!-- end -->"):format(mark, lines)
  end
)
assert(not next(tables), "the page has no place for the table " .. tostring(next(tables)))
io.write(text)
