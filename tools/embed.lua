-- Prints a C table of the files named on the command line: see src/base/embedded.h.
local function literal(bytes)
  local escaped = bytes:gsub('[%c"\\?\x80-\xFF]', function(byte)
    return byte == "\n" and '\\n"\n"' or ("\\%03o"):format(byte:byte())
  end)
  return ('\n"%s", %d'):format(escaped, #bytes)
end

print '#include "src/base/embedded.h"\n\nconst host_embedded host_embedded_files[] = {'
for _, path in ipairs(arg) do
  local file <close> = assert(io.open(path, "rb"))
  local text = file:read "a"
  local module = path:match "^lua/(tanto/.*)"
  local bytecode = module and "," .. literal(string.dump(assert(load(text, "=" .. module)))) or ""
  print(('{"%s",%s%s},'):format(path, literal(text), bytecode))
end
print "{NULL},\n};"
