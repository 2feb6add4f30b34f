-- A launch's kernels as Metalium's: their files, their configuration and their words.
local buffers = require "tanto.export.buffers"
local copy_metal = require "tanto.export.metal"
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local files = require "tanto.files"
local limits = require "tanto.compiler.limits"
local translate = require "tanto.compiler.translate"
local words = require "tanto.export.words"

local MAX_WORDS = limits.all.argument_words.most

local kernels = {}

---@alias tanto.CoreArgs { x: integer, y: integer, args: table }

---@class tanto.ExportedKernel
---@field variable string
---@field stem string
---@field title string for errors
---@field kind string
---@field grid tanto.Cores
---@field file string
---@field noc integer
---@field fp32_dst boolean
---@field full_sync boolean
---@field options table as the launch has them
---@field compile_args tanto.Word[]
---@field named_args table<string, tanto.Word>
---@field defines table<string, string>
---@field names_cores boolean? it is a translation that takes the simulator's coordinates
---@field rows { x: integer, y: integer, words: tanto.Word[] }[] by core
---@field common tanto.Word[]

---@param entry table
---@return string
local function title_of(entry)
  if type(entry.code) == "function" then
    return ("the %s kernel, a function,"):format(entry.kind)
  end
  return ("the %s kernel %s"):format(entry.kind, entry.code)
end

---Metalium builds a program's kernels for exponents of one width.
---@param pipes table[]
local function check_exponents(pipes)
  local short, long
  for _, pipe in ipairs(pipes) do
    short = short or (pipe.format == "float16" or pipe.format == "int8") and pipe
    long = long or (pipe.format == "bfloat16" or dtypes.of[pipe.format].block) and pipe
  end
  if short and long and #(short.grid & long.grid) > 0 then
    local text = "a card cannot mix %s with %s in one core's pipes, as '%s' and '%s' do"
    expect.fail(text, short.format, long.format, short.name, long.name)
  end
end

---Refuses what no card can run, before anything has run here.
---@param layout tanto.Layout
function kernels.check(layout)
  check_exponents(layout.pipes)
  for _, entry in ipairs(layout.kernels) do
    if entry.format == "lua" then
      local text = "%s is written in Lua, which a card cannot run: write it in Tanto or Metal"
      expect.fail(text, title_of(entry))
    end
    -- A translation makes all its inits.
    if entry.options.stateful and entry.format ~= "tanto" then
      expect.fail("%s has the option stateful, which cannot be exported", title_of(entry))
    elseif entry.options.ieee then
      expect.fail("%s has the option ieee, and a card has no such arithmetic", title_of(entry))
    end
    for _, pipe in ipairs(entry.format == "tanto" and layout.pipes or {}) do
      if pipe.tile and dtypes.of[pipe.format].block then
        local text =
          "%s cannot be translated, since the pipe '%s' holds small tiles of %s: write it in Metal"
        expect.fail(text, title_of(entry), pipe.name, pipe.format)
      end
    end
  end
end

---@param names string[] a Tanto kernel's parameters
---@param args table listed, named or both
---@return table<string, any>
local function by_name(names, args)
  local named, listed = {}, 0
  for _, name in ipairs(names) do
    listed = listed + (args[name] == nil and 1 or 0)
    named[name] = args[args[name] == nil and listed or name]
  end
  return named
end

---@param plan tanto.Plan
---@param kernel tanto.ExportedKernel
---@param built tanto.BuiltKernel
---@param seen tanto.CoreArgs[] with their arguments by name
---@return string[] # the globals that it finds through an accessor
local function add_accessors(plan, kernel, built, seen)
  local names = {}
  local use = not built.is_supplied and "any" or built.kind == "writer" and "fills" or "feeds"
  for _, name in ipairs(built.parameters) do
    local first
    for _, at in ipairs(seen) do
      local buffer = buffers.handle_of(at.args[name]) and plan:buffer(at.args[name], name, use)
      first = first or buffer
      if buffer and words.placement(buffer) ~= words.placement(first) then
        expect.fail("%s gets tensors of different placements as '%s'", kernel.title, name)
      end
    end
    if first and words.placement(first) then
      names[#names + 1] = name
      table.insert(kernel.compile_args, words.accessor(first))
    end
  end
  return names
end

---A card mishandles small tiles: it puts the faces of a 32x16 tile side by side, reduces 16 rows of
---a tile that has fewer, and always untilizes 32 rows.
---@param pipes table[] of the layout
---@param title string
---@param text string a translation
local function check_small_tiles(pipes, title, text)
  local function has(pattern)
    return text:find(pattern) ~= nil
  end
  local joins_rows = has "PoolType::%u+, ReduceDim::REDUCE_[CS]"
  local needs_rows = joins_rows or has "PoolType::%u+, ReduceDim::" or has "_bcast_cols"
  for _, pipe in ipairs(pipes) do
    local height, width = table.unpack(pipe.tile or { 32, 32 })
    local untilizes = height * width < 1024 and has "untilize_block"
    if height > width and needs_rows or height < 16 and joins_rows or untilizes then
      local problem = "%s has a call that a card gets wrong on the %dx%d tiles of '%s': use 32x32"
      expect.fail(problem, title, height, width, pipe.name)
    end
  end
end

---@param plan tanto.Plan
---@param kernel tanto.ExportedKernel
---@param built tanto.BuiltKernel
---@param seen tanto.CoreArgs[]
---@param request table with its path, its source and its include_folders
local function add_tanto(plan, kernel, built, seen, request)
  for _, at in ipairs(seen) do
    at.args = by_name(built.parameters, at.args)
  end
  request.kind, request.read = built.kind, files.read_source
  request.params, request.defines = built.kernel:compile_args(), built.kernel:defines()
  local options = { fp32_dst = kernel.fp32_dst, full_sync = kernel.full_sync }
  local translation, problem = translate(request, add_accessors(plan, kernel, built, seen), options)
  if not translation then
    return core.raise("compile", assert(problem).message)
  end
  check_small_tiles(plan.layout.pipes, kernel.title, translation.text)
  kernel.file = ("kernels/%s.cpp"):format(kernel.stem)
  plan.files[kernel.file] = translation.text
  kernel.fp32_dst, kernel.full_sync = translation.fp32_dst, translation.full_sync
  -- The translation's calls are right only if exactly these pipes go straight to DST.
  local direct, listed = {}, {}
  for _, name in ipairs(translation.unpack_to_dest) do
    for _, at in ipairs(seen) do
      local index = at.args[name]:index()
      direct[#direct + 1] = not listed[index] and index or nil
      listed[index] = true
    end
  end
  kernel.options = setmetatable({ unpack_to_dest = direct }, { __index = kernel.options })
  kernel.names_cores = translation.text:find("#ifndef NOC_X_PAIRS", 1, true) ~= nil
  for i, at in ipairs(seen) do
    kernel.rows[i] = { x = at.x, y = at.y, words = words.of_tanto(plan, translation, at.args) }
  end
end

---@param list tanto.Word[]
---@return string
local function spelling(list)
  local texts = {}
  for i, word in ipairs(list) do
    texts[i] = word.form:format(word.number)
  end
  return table.concat(texts, ",")
end

---@param plan tanto.Plan
---@param kernel tanto.ExportedKernel
---@param seen tanto.CoreArgs[]
---@param own any the kernel's `args`
local function add_metal_args(plan, kernel, seen, own)
  for i, at in ipairs(seen) do
    local given = at.args.common
    local is_list = type(given) == "table" and not getmetatable(given)
    local common = words.of_metal(plan, is_list and given or { given })
    if i > 1 and spelling(common) ~= spelling(kernel.common) then
      expect.fail("%s has common arguments that differ from core to core", kernel.title)
    end
    kernel.common = common
    kernel.rows[i] = { x = at.x, y = at.y, words = words.of_metal(plan, at.args, own) }
  end
end

---@param plan tanto.Plan
---@param entry table of the layout
---@param built tanto.BuiltKernel
---@param seen tanto.CoreArgs[]
---@param own any
---@return tanto.ExportedKernel
local function add_kernel(plan, entry, built, seen, own)
  local options = entry.options
  local kernel = {
    title = title_of(entry),
    kind = entry.kind,
    grid = entry.grid,
    noc = math.tointeger(options.noc) or entry.kind == "writer" and 1 or 0,
    fp32_dst = options.fp32_dst or false,
    full_sync = options.full_sync or false,
    options = options,
    compile_args = {},
    named_args = {},
    defines = {},
    rows = {},
    common = {},
  }
  kernel.variable, kernel.stem = plan:identifier(entry.kind, "_kernel")
  local request = { path = entry.code, include_folders = options.include_folders or {} }
  if options.source then
    request.source = files.as_source(options.source, entry.code)
  else
    request.source, request.path = files.find_kernel(entry.code, plan.layout.folder)
  end
  if entry.format == "tanto" then
    add_tanto(plan, kernel, built, seen, request)
  else
    add_metal_args(plan, kernel, seen, own)
    request.defines = built.kernel:defines()
    copy_metal(plan, kernel, request)
  end
  for _, row in ipairs(kernel.rows) do
    if #row.words + #kernel.common > MAX_WORDS then
      local text = "%s needs %d words of arguments on a card, which has room for %d"
      expect.fail(text, kernel.title, #row.words + #kernel.common, MAX_WORDS)
    end
  end
  return kernel
end

---@param plan tanto.Plan
---@param args table<tanto.BuiltKernel, tanto.CoreArgs[]>
function kernels.add(plan, args)
  local params = {}
  for i, entry in ipairs(plan.layout.kernels) do
    local built = plan.parts.kernels[i]
    if #entry.grid > 0 then
      local kernel = add_kernel(plan, entry, built, args[built] or {}, plan.inputs.kernel_args[i])
      table.insert(plan.kernels, kernel)
      params[kernel] = entry.format == "metal" and (entry.params or {}) or nil
    end
  end
  -- Compile arguments come last, since they can describe a buffer that only a later kernel takes.
  for _, kernel in ipairs(plan.kernels) do
    if params[kernel] then
      words.add_params(plan, kernel, params[kernel])
      words.refuse_addresses(plan, kernel)
    end
  end
end

return kernels
