-- Describes a call of Metalium's kernel API, with the inits that it needs.
local argparse = require "argparse"
local llk = require "tanto.dsl.llk"

---@param args string[]
---@return boolean
return function(args)
  local parser =
    argparse("tanto-lua llk", "Describes calls of Metalium's kernel API, or lists them all.")
  parser:argument("name", "The name of a call, such as dropout_tile."):args "*"
  parser:option("--find", "Searches by what a call does, such as 'y = 1/x' or 'transpose'.")
  local options = parser:parse(args)
  local found = options.find and llk.find(options.find) or {}
  if options.find and #found == 0 then
    require("tanto.util.expect").fail("no primitive has the effect '%s'", options.find)
  end
  for _, name in ipairs(options.name) do
    table.insert(found, llk.describe(name))
  end
  for i, description in ipairs(found) do
    print((i > 1 and "\n" or "") .. tostring(description))
  end
  for _, name in ipairs(#found == 0 and llk.names() or {}) do
    print(("%-32s %s"):format(name, llk.describe(name).effect))
  end
  return true
end
