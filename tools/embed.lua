-- Prints a C table of the files named on the command line: see src/embedded.h.
print '#include "embedded.h"\n\nconst host_embedded host_embedded_files[] = {'
for _, path in ipairs(arg) do
  local file <close> = assert(io.open(path, "rb"))
  local text = file:read "a"
  local escaped = text:gsub('[%c"\\?\x80-\xFF]', function(byte)
    return byte == "\n" and '\\n"\n"' or ("\\%03o"):format(byte:byte())
  end)
  print(('{"%s",\n"%s", %d},'):format(path, escaped, #text))
end
print "{NULL},\n};"
