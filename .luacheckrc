std = "lua54"
max_line_length = 100
max_comment_line_length = 160
self = false
files["spec"] = { std = "+busted" }
