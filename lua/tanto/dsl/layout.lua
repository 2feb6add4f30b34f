-- Reads a launch's table into a layout: everything that a program is built from, with defaults
-- filled in. A layout has no arguments, so tables with the same layout can share a program.
local cores = require "tanto.util.cores"
local device = require "tanto.util.device"
local expect = require "tanto.util.expect"
local shape = require "tanto.tensor.shape"
local split = require "tanto.dsl.split"
local streams = require "tanto.dsl.streams"

local KINDS = { "reader", "math", "writer" }
-- stylua: ignore start
local KEYS = {
  "split", "grid", "pipes", "args", "reader", "math", "writer", "locals", "semaphores", "defines",
  "params", "kernel_format", "format", "frame_size", "device", "report", "result", "scratch",
}
local PIPE_KEYS = {
  "from", "to", "constant", "frame_size", "frames", "size", "format", "over", "page_bytes", "tile", "index", "grid",
}
local KERNEL_OPTIONS = { "source", "noc", "dynamic_noc", "include_folders", table.unpack(require("tanto.tables").math_options) }
local KERNEL_KEYS = { "params", "defines", "args", "grid", "format", table.unpack(KERNEL_OPTIONS) }
-- stylua: ignore end
local LOCAL_KEYS, SEMAPHORE_KEYS = { "size", "format", "grid" }, { "value", "grid" }
local PIPE_KINDS, FORMATS = { "input", "output", "intermed" }, { "tanto", "metal", "lua" }
local NONE = {}

---@class tanto.Layout
---@field device tanto.Device
---@field pipes table[]
---@field locals table[]
---@field semaphores table[]
---@field kernels table[]
---@field folder string? where relative paths are tried first

---What changes from one launch of a program to the next.
---@class tanto.Inputs
---@field split tanto.Split?
---@field grid tanto.Cores
---@field args table<string, any>
---@field over table<string, any> by pipe
---@field streams tanto.Stream[]
---@field uploads tanto.Tensor[] the constants that were put on the device for it
---@field sources table the values that decide the default format and tile
---@field tile tanto.Tile|false|nil the tile that all the sources share
---@field result any
---@field kernel_args table<integer, any> by the kernel's position in the layout
---@field shares table<tanto.Cores, tanto.Share[]> by a kernel's grid, as they are worked out
---@field report table

---Checks the named keys of a table, which may also have one listed item.
local function check_keys(entry, what, keys)
  for key in pairs(entry) do
    if key ~= 1 then
      expect.one_of(key, "a key of " .. what, keys)
    end
  end
end

---@return table<string, any>
local function named(map, what)
  for name in pairs(map == nil and NONE or expect.table(map, what)) do
    if type(name) ~= "string" then
      expect.refuse(name, "a name in " .. what, "a string")
    end
  end
  return map or NONE
end

---@return string?
local function format_of(value)
  local class = expect.class_of(value)
  return class == "tanto.Tensor" and value:dtype()
    or (class == "tanto.Global" or class == "tanto.Local") and value:data_format()
    or nil
end

---The one format of the tensors among the arguments, or false if they have several.
---@return string|false|nil
local function common_format(args, except)
  local common
  for _, value in pairs(args) do
    local format = not rawequal(value, except) and format_of(value)
    if format and common and format ~= common then
      return false
    end
    common = format or common
  end
  return common
end

local function choose_format(spec, inputs, given, what, is_output)
  if given ~= nil or spec.format ~= nil then
    given = given == nil and spec.format or given
    return format_of(given) or expect.string(given, "the format of " .. what)
  end
  local format = is_output and format_of(inputs.result)
    or common_format(inputs.sources, inputs.result)
  if format == nil then
    format = format_of(inputs.result)
  end
  local why = format == false and "the launch's tensors have different dtypes"
    or "the launch has no tensor to take one from"
  return format or expect.fail("%s needs a format, since %s", what, why)
end

---@return tanto.Tile|false|nil # false for 32x32, and nil for what has no tiles of its own
local function tile_of(value)
  local class = expect.class_of(value)
  if class == "tanto.Tensor" and value.place and value.place.layout == "tile" then
    return value.place.tile or false
  end
  return class == "tanto.Global" and shape.check_tile(value:tile(), "its tile") or nil
end

---@return tanto.Tile|false|nil # that of all the tiled ones, or false if they differ
local function common_tile(values, except)
  local common
  for _, value in pairs(values) do
    local tile = tile_of(value)
    if tile ~= nil and not rawequal(value, except) then
      if tile == false or common and shape.text(tile) ~= shape.text(common) then
        return false
      end
      common = tile
    end
  end
  return common
end

---A pipe's default tile comes from the same tensors as its default format.
---@return tanto.Tile?
local function choose_tile(spec, inputs, entry, held, what, is_output)
  if entry.tile ~= nil then
    return shape.check_tile(entry.tile, "the tile of " .. what)
  end
  local tile = tile_of(type(held) == "string" and inputs.args[held] or held)
  if tile == nil then
    tile = tile_of(entry.format or spec.format)
  end
  if tile == nil and is_output and not held then
    tile = tile_of(inputs.result)
  end
  if tile == nil and not held then
    tile = inputs.tile
  end
  return tile or nil
end

---@return tanto.Cores? # nil for a default, which is known only once the pipes are
local function grid_of(entry)
  return entry.grid ~= nil and cores.of(entry.grid) or nil
end

local function read_locals(spec, inputs)
  local locals = {}
  for i, name in ipairs(expect.keys(named(spec.locals, "locals"))) do
    local entry, what = spec.locals[name], "the local '" .. name .. "'"
    entry = math.type(entry) and { size = entry } or expect.options(entry, what, LOCAL_KEYS)
    locals[i] = {
      name = name,
      grid = grid_of(entry),
      format = choose_format(spec, inputs, entry.format, what),
      size = expect.integer(entry.size, "the size of " .. what, 1),
    }
  end
  return locals
end

local function read_semaphores(spec)
  local semaphores = {}
  for i, name in ipairs(expect.keys(named(spec.semaphores, "semaphores"))) do
    local entry, what = spec.semaphores[name], "the semaphore '" .. name .. "'"
    entry = math.type(entry) and { value = entry } or expect.options(entry, what, SEMAPHORE_KEYS)
    local value = expect.integer(entry.value or 0, "the value of " .. what, 0)
    semaphores[i] = { name = name, grid = grid_of(entry), value = value }
  end
  return semaphores
end

local function format_under(over, inputs, locals)
  for _, entry in ipairs(locals) do
    if entry.name == over then
      return entry.format
    end
  end
  return format_of(type(over) == "string" and inputs.args[over] or over)
end

local function read_pipe(spec, inputs, name, locals)
  local entry, what = spec.pipes[name], "the pipe '" .. name .. "'"
  entry = type(entry) == "string" and { entry } or expect.table(entry, what)
  check_keys(entry, what, PIPE_KEYS)
  if entry.size and entry.frames then
    expect.fail("give %s a size or a number of frames, not both", what)
  end
  local held = entry.from or entry.to or format_of(entry.constant) and entry.constant or entry.over
  local implied = (entry.from or entry.constant) and "input" or entry.to and "output" or nil
  local kind = expect.one_of(entry[1] or implied, "the kind of " .. what, PIPE_KINDS)
  local tile = choose_tile(spec, inputs, entry, held, what, kind == "output")
  local tiles = held
    and held == entry.constant
    and math.max(shape.geometry(held.dims, tile).tiles, 1)
  local frame_size = entry.frame_size or tiles or spec.frame_size or 1
  frame_size = expect.integer(frame_size, "the frame_size of " .. what, 1)
  local frames = entry.frames or (entry.over or entry.constant) and 1 or 2
  local size = expect.integer(frames, "the frames of " .. what, 1) * frame_size
  local is_sized = entry.size or entry.frames
  size = entry.size or not is_sized and tiles and math.max(tiles, frame_size) or size
  local format = entry.format or held and format_under(held, inputs, locals) or nil
  inputs.over[name] = entry.over or nil
  return {
    name = name,
    grid = grid_of(entry),
    kind = kind,
    format = choose_format(spec, inputs, format, what, kind == "output"),
    size = expect.integer(size, "the size of " .. what, 1),
    frame_size = frame_size,
    covers = entry.over and not is_sized or nil,
    has_default_size = not (is_sized or entry.over or entry.constant) or nil,
    index = entry.index,
    page_bytes = entry.page_bytes,
    tile = tile,
  }
end

local function merge(shared, own, what)
  if shared == nil or own == nil then
    return shared == nil and own or shared
  end
  local merged = {}
  for _, map in ipairs { shared, own } do
    for key, value in pairs(expect.table(map, what)) do
      merged[key] = value
    end
  end
  return merged
end

---A kernel's own list replaces the launch's, and its own names add to the launch's. Tanto's compiler
---refuses a param that a kernel lacks, unless "?NAME", or for the list "?", is given too.
local function merge_params(shared, own, format)
  if shared == nil then
    return own
  end
  own = own or NONE
  local merged = merge(shared, own, "params")
  if #own > 0 then
    table.move(NONE, 1, #shared - #own, #own + 1, merged)
  end
  for key in pairs(format == "tanto" and shared or NONE) do
    if type(key) == "string" and own[key] == nil or key == 1 and #own == 0 then
      merged[key == 1 and "?" or "?" .. key] = true
    end
  end
  return merged
end

local function read_kernel(spec, kind, entry)
  local what = "the " .. kind
  entry = type(entry) == "table" and entry or { entry }
  check_keys(entry, what, KERNEL_KEYS)
  local code = entry[1]
  if type(code) ~= "string" and type(code) ~= "function" and (code ~= nil or not entry.source) then
    expect.refuse(code, what, "a function, a path, or a table that starts with one or has a source")
  end
  local is_lua = type(code) == "function" or code and code:sub(-4):lower() == ".lua"
  local format = entry.format or is_lua and "lua" or spec.kernel_format or "tanto"
  local options = {}
  for _, name in ipairs(KERNEL_OPTIONS) do
    options[name] = entry[name]
  end
  return {
    kind = kind,
    grid = grid_of(entry),
    format = expect.one_of(format, "the format of " .. what, FORMATS),
    code = code or ("<%s>"):format(kind),
    params = merge_params(spec.params, entry.params, format),
    defines = merge(spec.defines, entry.defines, "the defines"),
    options = options,
  },
    entry.args
end

local function read_kernels(spec, inputs)
  if spec.kernel_format ~= nil then
    expect.one_of(spec.kernel_format, "kernel_format", FORMATS)
  end
  local kernels = {}
  for _, kind in ipairs(KINDS) do
    local given = spec[kind] or NONE
    local is_list = type(given) == "table" and (type(given[1]) == "table" or not next(given))
    if not is_list and type(given) == "table" and given[2] ~= nil then
      expect.fail("each of several %s kernels needs a table: { { kernel, grid = ... }, ... }", kind)
    end
    if is_list and expect.keys(given)[1] then
      expect.fail("'%s' must go inside one of the %s's kernels", expect.keys(given)[1], kind)
    end
    for _, entry in ipairs(is_list and given or { given }) do
      local at = #kernels + 1
      kernels[at], inputs.kernel_args[at] = read_kernel(spec, kind, entry)
    end
  end
  return kernels
end

local function check_names(layout, args)
  local owners = {}
  for name in pairs(args) do
    owners[name] = "args"
  end
  for _, part in ipairs { "pipes", "locals", "semaphores" } do
    for _, entry in ipairs(layout[part]) do
      if owners[entry.name] then
        expect.fail("'%s' is in both %s and %s", entry.name, owners[entry.name], part)
      end
      owners[entry.name] = part
    end
  end
end

---Work that no kernel does would leave a part of the result unwritten.
local function check_all_work_is_done(layout, work)
  local idle = work.all
  for _, kernel in ipairs(layout.kernels) do
    if kernel.grid.text == work.all.text then
      return
    end
    idle = idle - kernel.grid
  end
  if #idle > 0 then
    expect.fail("the split gives work to the cores %s, but they have no kernel", idle)
  end
end

---The arguments and the `from` tensors decide default formats. Without any, the constants do.
local function find_sources(spec, inputs)
  inputs.sources, inputs.result = inputs.args, spec.result
  for _, role in ipairs(inputs.streams[1] and { "to", "from", "constant" } or NONE) do
    local is_needed = role == "from" or common_format(inputs.sources, inputs.result) == nil
    for _, stream in ipairs(inputs.streams) do
      if stream.role == role and role == "to" then
        inputs.result = inputs.result or stream.tensor
      elseif stream.role == role and is_needed then
        inputs.sources = merge(inputs.sources, { [stream] = stream.tensor })
      end
    end
  end
end

---A launch runs where its tensors are. A constant is copied, and so may be anywhere.
---@return tanto.Device
local function find_device(spec, inputs)
  local others = { spec.result }
  local groups = { inputs.args, others }
  for _, stream in ipairs(inputs.streams) do
    others[#others + 1] = stream.role ~= "constant" and stream.tensor or nil
  end
  for _, pipe in pairs(spec.pipes or NONE) do
    others[#others + 1] = type(pipe) == "table" and pipe.over or nil
  end
  for _, kind in ipairs(KINDS) do
    local given = type(spec[kind]) == "table" and spec[kind] or NONE
    for _, kernel in ipairs(type(given[1]) == "table" and given or { given }) do
      local args = type(kernel) == "table" and kernel.args
      groups[#groups + 1] = type(args) == "table" and args or nil
    end
  end
  return device.of(table.unpack(groups)) or device.default()
end

---@param spec any
---@param folder string?
---@return tanto.Layout
---@return tanto.Inputs
local function read(spec, folder)
  expect.options(expect.table(spec, "a launch"), "a launch", KEYS)
  local inputs = {
    split = spec.split ~= nil and split.of(spec.split) or nil,
    args = named(spec.args, "args"),
    over = {},
    uploads = {},
    kernel_args = {},
    shares = {},
    report = named(spec.report, "report"),
  }
  inputs.streams = streams.find(named(spec.pipes, "pipes"), inputs.args)
  find_sources(spec, inputs)
  inputs.tile = common_tile(inputs.sources, inputs.result)
  local layout = {
    device = spec.device == nil and find_device(spec, inputs)
      or expect.instance(spec.device, "the device", "tanto.Device"),
    folder = folder,
    pipes = {},
    locals = read_locals(spec, inputs),
    semaphores = read_semaphores(spec),
    kernels = read_kernels(spec, inputs),
  }
  for i, name in ipairs(expect.keys(spec.pipes or NONE)) do
    layout.pipes[i] = read_pipe(spec, inputs, name, layout.locals)
  end
  local grid = grid_of(spec)
  if inputs.streams[1] then
    require "tanto.dsl.supply"(layout, inputs, grid)
  elseif not layout.kernels[1] then
    expect.fail "a launch needs a reader, a math or a writer kernel"
  end
  inputs.grid = grid or inputs.split and inputs.split.all or cores.of "0,0"
  for _, part in ipairs { layout.pipes, layout.locals, layout.semaphores, layout.kernels } do
    for _, entry in ipairs(part) do
      entry.grid = entry.grid or inputs.grid
    end
  end
  check_names(layout, inputs.args)
  if inputs.split then
    check_all_work_is_done(layout, inputs.split)
  end
  return layout, inputs
end

return read
