-- Runs the Tanto kernels of launches as their Metal translations.
local core = require "tanto.core"
local files = require "tanto.files"
local launch = require "tanto.dsl.launch"
local program = require "tanto.dsl.program"
local read_layout = require "tanto.dsl.layout"
local run = require "tanto.dsl.run"
local tanto = require "tanto"
local translate = require "tanto.compiler.translate"

local translated = {}

-- A reader and a writer for a math kernel under test. The reader pushes COUNT tiles to each pipe.
translated.READER = [[
  void kernel(global<A> xa, global<B> xb, pipe<A> a, pipe<B> b) {
    a.reserve_back(); b.reserve_back();
    a.read(0, xa, 0, COUNT * 1024); b.read(0, xb, 0, COUNT * 1024);
    read_barrier();
    a.push_back(); b.push_back();
  }
]]
translated.WRITER = [[
  void kernel(global<OUT> y, pipe<OUT> out, uint32 tiles) {
    for (uint32 i = 0; i < tiles; i++) {
      out.wait_front(); out.write(0, y, i * 1024, 1024); write_barrier(); out.pop_front();
    }
  }
]]

local function read(path)
  local found, text = pcall(files.read, (path:gsub("^tanto:", "kernels/")))
  return found and text or nil
end

local function global_of(value)
  return value.global and value:global() or value
end

local function translation_of(kernel, accessors)
  local defines = {}
  for name, value in pairs(kernel.defines or {}) do
    defines[name] = value == true and "1" or value == false and "0" or tostring(value)
  end
  local request = {
    path = kernel.code,
    source = kernel.options.source or read(kernel.code),
    kind = kernel.kind,
    params = kernel.params or {},
    defines = defines,
    include_folders = {},
    read = read,
  }
  local translation, problem = translate(request, accessors, kernel.options)
  return assert(translation, problem and problem.message)
end

local function needs_accessor(global)
  local words = global:accessor_args()
  return #words > 1 or words[1] ~= 2 -- not plain interleaved DRAM
end

-- The runtime arguments for one value, as the comment at the top of a translation lists them.
local function words_of(type, value)
  if type.kind == "global" then
    local global = global_of(value)
    local row_size = core.storage.pages_of(global).row_size
    local width = row_size % global:page_size() == 0 and 0 or row_size
    return global:address(), global:page_bytes(), needs_accessor(global) and width or nil
  elseif type.bits == 64 then
    return value & 0xFFFFFFFF, value >> 32
  end
  return type.kind == "float" and tanto.float_bits(value) or value
end

-- Returns the first value that is not nil, which may be false.
local function first_given(value, ...)
  if value == nil and select("#", ...) > 0 then
    return first_given(...)
  end
  return value
end

local function as_metal(kernel, own, inputs, edit)
  local accessors, params = {}, {}
  local parameters = translation_of(kernel, {}).parameters
  for _, parameter in ipairs(parameters) do
    if parameter.type.kind == "global" then
      local global = global_of(own[parameter.name] or inputs.args[parameter.name])
      if needs_accessor(global) then
        accessors[#accessors + 1], params[#params + 1] = parameter.name, global:accessor_args()
      end
    end
  end
  local translation = translation_of(kernel, accessors)
  kernel.options.source = edit and edit(kernel.code, translation.text) or translation.text
  kernel.code = kernel.code:gsub("^tanto:", "translated/")
  kernel.format, kernel.params, kernel.defines = "metal", params, nil
  kernel.options.fp32_dst, kernel.options.full_sync = translation.fp32_dst, translation.full_sync
  kernel.options.unpack_to_dest = translation.unpack_to_dest[1] and translation.unpack_to_dest
  return parameters[1]
    and function(share, values)
      local args = {}
      for _, parameter in ipairs(parameters) do
        local name = parameter.name
        local value = first_given(own[name], values[name], share[name:gsub("^core_", "")])
        value = type(value) == "function" and value(share) or value
        args[#args + 1], args[#args + 2], args[#args + 3] = words_of(parameter.type, value)
      end
      return args
    end
end

-- Does `action` with every op's and `tanto.launch`'s Tanto kernels translated. `edit(path, text)`
-- sees each translation, and may return another text. Given a `kind`, the others stay as they are.
function translated.with(action, edit, kind)
  local original = launch.from_folder
  local _ <close> = setmetatable({}, {
    __close = function()
      launch.from_folder = original
    end,
  })
  function launch.from_folder(spec, folder)
    local layout, inputs = read_layout(spec, folder)
    for i, kernel in ipairs(layout.kernels) do
      if kernel.format == "tanto" and kernel.kind == (kind or kernel.kind) then
        inputs.kernel_args[i] = as_metal(kernel, inputs.kernel_args[i] or {}, inputs, edit)
      end
    end
    return run(program.build(layout), inputs)
  end
  return action()
end

return translated
