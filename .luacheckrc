std = "lua54"
max_line_length = false -- StyLua sets the width
self = false
files["spec"] = { std = "+busted" }
files["examples/**/*_spec.lua"] = { std = "+busted" }
