-- What many specs need.
local assert = require "luassert"
local tanto = require "tanto"

local support = {
  build = os.getenv "TANTO_BUILD" or "build",
  sanitized = (os.getenv "TANTO_SANITIZE" or "") ~= "",
  plain_formats = { "uint8", "uint16", "uint32", "int32", "float32", "bfloat16" },
}
support.program = support.build .. "/tanto-lua"

-- Returns the error that `action` raises, having checked its code and that it says each text.
function support.fails(code, action, ...)
  local ok, failure = pcall(action)
  assert(not ok, "expected the error " .. code .. ", but there was none")
  assert(failure.code == code, ("expected the error %s, but got: %s"):format(code, failure))
  for _, text in ipairs { ... } do
    assert.matches(text, failure.message, 1, true)
  end
  return failure
end

-- Runs `action` under other settings, restores the defaults, and returns the action's results.
function support.with_settings(settings, defaults, action)
  tanto.configure(settings)
  local results = table.pack(xpcall(action, debug.traceback))
  tanto.configure(defaults)
  if not results[1] then
    local failure = results[2]
    error(type(failure) == "table" and failure.code and tostring(failure) or failure, 0)
  end
  return table.unpack(results, 2, results.n)
end

function support.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

local function quote(word)
  return "'" .. tostring(word):gsub("'", "'\\''") .. "'"
end

-- Runs a command, given as a list of words. Returns its standard output and standard error as one
-- text, and its exit status.
function support.run(words)
  local quoted = {}
  for i, word in ipairs(words) do
    quoted[i] = quote(word)
  end
  local process = io.popen(table.concat(quoted, " ") .. " 2>&1 </dev/null")
  local output = process:read "a"
  local _, how, status = process:close()
  return output, how == "signal" and 128 + status or status
end

-- As support.run, but the command must succeed. Returns its output.
function support.output_of(words)
  local output, status = support.run(words)
  assert(status == 0, output)
  return output
end

-- A temporary folder for a <close> variable. `folder:write(name, text)` returns the file's path.
function support.folder()
  local folder = { path = support.run({ "mktemp", "-d" }):match "[^\n]+" }
  function folder:write(name, text)
    local path = self.path .. "/" .. name
    if name:find "/" then
      support.output_of { "mkdir", "-p", path:match "(.*)/" }
    end
    local file <close> = assert(io.open(path, "wb"))
    file:write(text)
    return path
  end
  return setmetatable(folder, {
    __close = function()
      support.run { "rm", "-rf", folder.path }
    end,
  })
end

-- Runs Lua text in a tanto-lua of its own.
function support.script(text, ...)
  local folder <close> = support.folder()
  return support.run { support.program, folder:write("script.lua", text), ... }
end

-- A new program with one grid. `rig.kernel` compiles Tanto text as "KIND.cpp".
function support.rig(cores)
  local rig = { device = tanto.default_device() }
  rig.queue, rig.program = tanto.Queue(rig.device, 0), tanto.Program(rig.device)
  rig.grid = tanto.Grid(rig.program, cores or "0,0")

  function rig.kernel(kind, source, args, params, defines)
    local kernel = tanto.Kernel(
      rig.program,
      rig.grid,
      kind,
      "tanto",
      kind .. ".cpp",
      params,
      defines,
      { source = source }
    )
    if args then
      kernel:set_args(rig.grid, args)
    end
    return kernel
  end
  function rig.pipe(kind, format, size, frame_size)
    return tanto.Pipe(rig.program, rig.grid, kind, format, size or 1, frame_size or 1)
  end
  function rig.global(format, size, bytes)
    local global = tanto.Global(rig.device, format, size, 10)
    if bytes then
      rig.queue:enqueue_write(global, bytes)
    end
    return global
  end
  function rig.run()
    return rig.queue:enqueue_program(rig.program)
  end
  return rig
end

return support
