-- Copies a Metal kernel and the user's headers into a folder of their own. Metalium has no include
-- folders, so the headers go beside the kernel, and an #include changes where its name must.
local expect = require "tanto.util.expect"
local files = require "tanto.files"
local normalized = require "tanto.compiler.normalized"

---@return table<string, boolean> # the paths of Metalium's own headers
local function metalium_headers()
  local paths, folders, is_users = {}, "", false
  for mark, rest in
    assert(files.read_source "tanto:include/aliases.txt"):gmatch "\n([=/ ]) ([^\n]*)"
  do
    is_users = mark == "=" and rest == "upstream" or mark ~= "=" and is_users
    folders = mark == "/" and rest or folders
    for name in (mark == " " and not is_users and rest or ""):gmatch "%S+" do
      for folder in folders:gmatch "%S+" do
        paths[folder == "." and name or folder .. "/" .. name] = true
      end
    end
  end
  return paths
end

---@param path string
---@return string
local function folder_of(path)
  return path:match "^.*/" or ""
end

---@param text string
---@return string # of the same length, with spaces in place of the comments
local function without_comments(text)
  local parts, at = {}, 1
  for position in text:gmatch '()["/]' do
    local start = math.tointeger(position)
    local found = start >= at
      and (
        text:match("^//[^\n]*", start)
        or text:match("^/%*.-%*/", start)
        or text:match('^"[^"\n]*"', start)
      )
    if found then
      parts[#parts + 1] = text:sub(at, start - 1)
        .. (found:find '^"' and found or found:gsub("[^\n]", " "))
      at = start + #found
    end
  end
  return table.concat(parts) .. text:sub(at)
end

---@class tanto.MetalCopy
---@field plan tanto.Plan
---@field kernel tanto.ExportedKernel
---@field request table
---@field folder string in the project
---@field names table<string, string> of the copies, by the paths of the originals
---@field taken table<string, boolean>
---@field theirs table<string, boolean>
---@field code string[] each text, without its comments
local Copy = {}
Copy.__index = Copy

---Searches as the compiler does. What lies only under TT_METAL_HOME is not the user's.
---@param name string
---@param is_quoted boolean
---@param includer string
---@return string? text
---@return string? path
function Copy:find(name, is_quoted, includer)
  local folders = is_quoted and { folder_of(includer), folder_of(self.request.path) } or {}
  for _, folder in ipairs(not self.theirs[name] and self.request.include_folders or {}) do
    folders[#folders + 1] = folder .. "/"
  end
  for _, folder in ipairs(name:find "^/" and { "" } or folders) do
    local is_file, text = pcall(files.read_source, folder .. name)
    if is_file and text then
      return text, folder .. name
    end
  end
  if name:find "^tanto/" then
    expect.fail("%s includes %s, which TT-Metalium does not have", self.kernel.title, name)
  end
end

---@param line string what follows "#include"
---@param includer string
---@return string? # the text that includes the copy, if the file is the user's
function Copy:include(line, includer)
  local macro = line:match "^[%a_][%w_]*"
  local spelled = macro and self.request.defines[macro] or line
  local opener, name = spelled:match '^(["<])([^">]+)[">]'
  if not name then
    local text = "%s has '#include %s', and only the compiler can tell which file that is"
    expect.fail(text, self.kernel.title, line)
  end
  local text, path = self:find(name, opener == '"', includer)
  return text and ('"%s"'):format(self:add(path --[[@as string]], text, name))
end

---@param path string
---@param text string
---@param wanted string
---@return string # the name of the copy
function Copy:add(path, text, wanted)
  local key = normalized(path)
  if self.names[key] then
    return self.names[key]
  end
  local name = wanted:gsub("[^A-Za-z0-9_.-]+", "_"):sub(-100):gsub("^[._-]+", "")
  while name == "" or self.taken[name:lower()] do
    name = "other_" .. name
  end
  self.names[key], self.taken[name:lower()] = name, true
  local code, parts, copied = without_comments(text), {}, 0
  table.insert(self.code, code)
  for opener, header in code:gmatch '__has_include%s*%(%s*(["<])([^">]+)' do
    if self:find(header, opener == '"', path) then
      local complaint = "%s asks __has_include about %s, whose copy may have another name"
      expect.fail(complaint, self.kernel.title, header)
    end
  end
  -- The newline in front shifts these positions by one.
  for after, line in ("\n" .. code):gmatch "\n[ \t]*#[ \t]*include%f[^%w_][ \t]*()([^\r\n]*)" do
    local old = line:match '^%b""' or line:match "^%b<>" or line:match "^.-%f[%s\0]" or line
    local new = self:include(old, path)
    if new then
      parts[#parts + 1], copied = text:sub(copied + 1, after - 2) .. new, after - 2 + #old
    end
  end
  self.plan.files[self.folder .. name] = table.concat(parts) .. text:sub(copied + 1)
  return name
end

---@param code string
---@return string? # a call or a field in it that takes a core's coordinates
local function call_with_coordinates(code)
  for name, arguments in code:gmatch "[^%w_.>](get_noc_[%w_]*addr)%s*(%b())" do
    local second = arguments:sub(2, -2):gsub("%b()", ""):match "^[^,]*,%s*([^,]-)%s*,"
    local variable = second and second:match "^[%a_][%w_]*$"
    local is_accessor = variable
      and (
        code:find("%f[%w_]" .. variable .. "%s*=%s*TensorAccessor")
        or code:find("AddrGen[^;\n]-%f[%w_]" .. variable .. "%f[^%w_]")
      )
    if
      second
      and not is_accessor
      and (name == "get_noc_addr" or name == "get_noc_multicast_addr")
    then
      return name
    end
  end
  return code:match "%.(noc_x[%w_]*)%s*="
end

---Coordinates that are passed as plain numbers would name other cores on a card, or no core.
function Copy:check_coordinates()
  local code, kernel = table.concat(self.code, "\n"), self.kernel
  local call = not code:find "%f[%w_]my_x%f[^%w_]" and call_with_coordinates(code)
  for _, row in ipairs { { words = kernel.common }, table.unpack(kernel.rows) } do
    for _, word in ipairs(row.words) do
      call = not word.is_coordinate and call
    end
  end
  if call then
    local text = "%s uses %s, but has the coordinates only as numbers, which differ on a card: "
      .. 'put the core itself in its args, as in tanto.cores "1,0"'
    expect.fail(text, kernel.title, call)
  end
end

---@param plan tanto.Plan
---@param kernel tanto.ExportedKernel
---@param request { path: string, source: string, include_folders: string[], defines: table }
return function(plan, kernel, request)
  local copy = setmetatable({ plan = plan, kernel = kernel, request = request }, Copy)
  copy.folder, copy.theirs = ("kernels/%s/"):format(kernel.stem), metalium_headers()
  copy.names, copy.taken, copy.code = {}, {}, {}
  kernel.file = copy.folder .. copy:add(request.path, request.source, kernel.stem .. ".cpp")
  copy:check_coordinates()
  -- Metalium hands defines to a shell, so those that it would change go into the file.
  local lines = {}
  for _, name in ipairs(expect.keys(request.defines)) do
    local value = request.defines[name]:gsub("[\r\n]", " ")
    if name:find "[^%w_]" or value:find "['\"$`\\]" then
      lines[#lines + 1] = ("#define %s %s\n\n"):format(name, value)
    else
      kernel.defines[name] = value
    end
  end
  lines[#lines + 1] = lines[1] and "#line 1\n"
  plan.files[kernel.file] = table.concat(lines) .. plan.files[kernel.file]
end
