-- The C++ that a translation may need beside the kernel's own. In the sources under helpers/, a line
-- "@name" starts each helper. A helper is printed only if its name is used, and may use only the
-- helpers that come before it in this list.

---@type { name: string, text: string }[]
local helpers = {}

for _, source in ipairs { "floats", "objects", "slots", "reductions" } do
  local pieces = require("tanto.compiler.translate.helpers." .. source)
  for name, text in pieces:gmatch "@([%w_]+)\n([^@]*[^@\n])" do
    helpers[#helpers + 1] = { name = name, text = text }
  end
end

return helpers
