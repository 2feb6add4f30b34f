-- Prints a C table of the files named on the command line: see src/base/embedded.h.
-- Paths, bytecode and texts each lie together, so that a start touches few pages of the library.
local pools = { paths = { size = 0 }, bytecode = { size = 0 }, texts = { size = 0 } }

-- Adds the bytes and a NUL to a pool, and returns their address.
local function keep(name, bytes)
  local pool = pools[name]
  local escaped = bytes:gsub('[%c"\\?\x80-\xFF]', function(byte)
    return byte == "\n" and '\\n"\n"' or ("\\%03o"):format(byte:byte())
  end)
  pool[#pool + 1], pool.size = ('"%s\\0"'):format(escaped), pool.size + #bytes + 1
  return ("pools.%s + %d"):format(name, pool.size - #bytes - 1)
end

local texts, bytecodes = {}, {}
for _, path in ipairs(arg) do
  local file <close> = assert(io.open(path, "rb"))
  texts[path] = file:read "a"
end

-- A module is followed by those that it always loads.
local function compile(path)
  local module = path:match "^lua/(tanto/.*)"
  if module and texts[path] and not bytecodes[path] then
    local bytecode = string.dump(assert(load(texts[path], "=" .. module)))
    bytecodes[path] = ("%s, %d"):format(keep("bytecode", bytecode), #bytecode)
    for line in texts[path]:gmatch "\n%a[^\n]*" do
      local stem = "lua/" .. (line:match 'require[ (]"(.-)"' or ""):gsub("%.", "/")
      compile(stem .. ".lua")
      compile(stem .. "/init.lua")
    end
  end
end
for _, name in ipairs { "init", "shell/cli", "compiler/init" } do
  compile(("lua/tanto/%s.lua"):format(name))
end

local rows = {}
for i, path in ipairs(arg) do
  compile(path)
  local row, text = "{%s, %s, %d, %s},", texts[path]
  rows[i] = row:format(keep("paths", path), keep("texts", text), #text, bytecodes[path] or "")
end

print '#include "src/base/embedded.h"'
local fields, values = {}, {}
for i, name in ipairs { "paths", "bytecode", "texts" } do
  fields[i] = ("char %s[%d];"):format(name, pools[name].size + 1)
  values[i] = table.concat(pools[name], "\n")
end
print(("static const struct {%s} pools = {"):format(table.concat(fields, " ")))
print(table.concat(values, ",\n") .. "};")
print(
  ("const host_embedded host_embedded_files[] = {\n%s\n{NULL}};"):format(table.concat(rows, "\n"))
)
