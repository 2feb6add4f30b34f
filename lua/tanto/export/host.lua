-- Writes launch.cpp, the exported host, and names the data files that it reads.
local expect = require "tanto.util.expect"
local tolerances = require "tanto.export.formats"

local WIDTH = 100
local FIDELITIES = { lofi = "LoFi", hifi2 = "HiFi2", hifi3 = "HiFi3", hifi4 = "HiFi4" }

---@param text string
---@return string # a C++ literal
local function quoted(text)
  local escaped = text:gsub('[\0-\31"?\\\127-\255]', function(byte)
    return ("\\%03o"):format(byte:byte())
  end)
  return '"' .. escaped .. '"'
end

---Puts items between braces, on further lines if one is too short.
---@param items any[]
---@param indent integer of those lines
---@return string
local function braced(items, indent)
  local text = table.concat(items, ", ")
  if indent + #text <= WIDTH - 40 then
    return "{" .. text .. "}"
  end
  local lines, margin = {}, (" "):rep(indent)
  for _, item in ipairs(items) do
    if lines[1] and #lines[#lines] + #tostring(item) + 2 <= WIDTH - 3 then
      lines[#lines] = lines[#lines] .. ", " .. item
    else
      lines[#lines + 1] = margin .. item
    end
  end
  return "{\n" .. table.concat(lines, ",\n") .. "}"
end

---@class tanto.HostText
---@field plan tanto.Plan
---@field lines string[]
---@field grids table<string, string> the variable of each set of cores
---@field grid_lines string[]
---@field extent integer[] the columns and rows of cores that the launch needs
local Host = {}
Host.__index = Host

---@param format string
---@param ... any
function Host:add(format, ...)
  table.insert(self.lines, format == "" and "" or "  " .. format:format(...))
end

---@param list { x: integer, y: integer }[]
function Host:need(list)
  for _, at in ipairs(list) do
    self.extent = { math.max(self.extent[1], at.x + 1), math.max(self.extent[2], at.y + 1) }
  end
end

---@param set tanto.Cores
---@return string # its variable
function Host:grid(set)
  if not self.grids[set.text] then
    local ranges, count = {}, #self.grid_lines
    for i, range in ipairs(set.ranges) do
      ranges[i] = ("range(%d, %d, %d, %d)"):format(table.unpack(range))
    end
    self:need(set.list)
    self.grids[set.text] = count == 0 and "cores" or "cores_" .. count + 1
    self.grid_lines[count + 1] = ("  const Cores %s(std::vector<Range>%s);"):format(
      self.grids[set.text],
      braced(ranges, 6)
    )
  end
  return self.grids[set.text]
end

---@param buffer tanto.ExportedBuffer
function Host:buffer(buffer)
  local name, shards = buffer.variable, buffer.shards
  if buffer.grid then
    self:add(
      "auto %s = on_each_core(*device, %s, %d);",
      name,
      self:grid(buffer.grid),
      buffer.page_bytes
    )
  elseif shards and buffer.pages > 0 then
    local owners = {}
    for i, at in ipairs(shards.cores) do
      owners[i] = ("{%d, %d}"):format(at.x, at.y)
    end
    self:need(buffer.memory == "l1" and shards.cores or {})
    local form = "auto %s = sharded(*device, BufferType::%s, {%s}, {%s}, %d, %s);"
    local pages, shape = table.concat(shards.pages, ", "), table.concat(shards.shape, ", ")
    self:add(form, name, buffer.memory:upper(), pages, shape, buffer.page_bytes, braced(owners, 6))
  else
    local form = "auto %s = interleaved(*device, BufferType::%s, %d, %d);"
    self:add(form, name, buffer.memory:upper(), math.max(buffer.pages, 1), buffer.page_bytes)
  end
  if buffer.before then
    local file = ("data/%s.bin"):format(buffer.stem)
    self.plan.files[file] = buffer.before
    self:add("upload(queue, %s, folder / %s);", name, quoted(file))
  elseif buffer.after then
    self:add("spoil(queue, %s);", name)
  end
end

---@param pipe table
function Host:pipe(pipe)
  self:add("constexpr uint32_t %s = %d;", pipe.variable, pipe.handle:index())
  if #pipe.grid > 0 then
    self:add(
      "CreateCircularBuffer(program, %s, circular(%s, DataFormat::%s, %d, %d%s)%s);",
      self:grid(pipe.grid),
      pipe.variable,
      pipe.format.metal_name,
      pipe.handle:size(),
      pipe.page_bytes,
      pipe.over and ", " .. pipe.over.variable or "",
      pipe.tile
          and ("\n      .set_tile_dims(%s, Tile({%d, %d}))"):format(
            pipe.variable,
            table.unpack(pipe.tile)
          )
        or ""
    )
  end
end

---@param word tanto.Word
---@return string
local function spell(word)
  return word.form:format(word.number)
end

---@param list tanto.Word[]
---@return string
local function compile_args(list)
  local groups, run = {}, {}
  for i, word in ipairs(list) do
    if word.accessor then
      groups[#groups + 1] = ("accessor_args(%s)"):format(word.accessor.variable)
    else
      run[#run + 1] = spell(word)
      if not list[i + 1] or list[i + 1].accessor then
        groups[#groups + 1], run = braced(run, 10), {}
      end
    end
  end
  local is_one = #groups == 1
  return is_one and groups[1] or ("joined(%s)"):format(braced(groups, 10))
end

---@param device tanto.Device
---@return string[] # the defines by which a translation finds this chip's cores on another
local function coordinate_defines(device)
  local width, height = device:worker_grid_size()
  local columns, rows = {}, {}
  for x = 0, width - 1 do
    columns[x + 1] = device:worker_core_from_logical_core(x, 0)
  end
  for y = 0, height - 1 do
    rows[y + 1] = select(2, device:worker_core_from_logical_core(0, y))
  end
  return {
    ('{"NOC_X_PAIRS", x_pairs(*device, {%s})}'):format(table.concat(columns, ", ")),
    ('{"NOC_Y_PAIRS", y_pairs(*device, {%s})}'):format(table.concat(rows, ", ")),
  }
end

---Metalium gives the two kernels of a core a NoC each, unless all ask to share.
---@param kernels tanto.ExportedKernel[]
---@return boolean
local function share_a_noc(kernels)
  for _, reader in ipairs(kernels) do
    if reader.options.dynamic_noc then
      return true
    end
    for _, writer in ipairs(reader.kind == "reader" and kernels or {}) do
      if
        writer.kind == "writer"
        and writer.noc == reader.noc
        and #(reader.grid & writer.grid) > 0
      then
        return true
      end
    end
  end
  return false
end

---@param kernel tanto.ExportedKernel
---@return string[] # its configuration's fields, in Metalium's order
function Host:fields(kernel)
  local fields, named = {}, {}
  local defines = kernel.names_cores and coordinate_defines(self.plan.parts.device) or {}
  if kernel.kind == "math" then
    local options = kernel.options
    fields[1] = ".math_fidelity = MathFidelity::" .. FIDELITIES[options.fidelity or "hifi4"]
    fields[2] = (".fp32_dest_acc_en = %s"):format(kernel.fp32_dst)
    fields[3] = (".dst_full_sync_en = %s"):format(kernel.full_sync)
    local indices = {}
    for i, pipe in ipairs(options.unpack_to_dest or {}) do
      indices[i] = type(pipe) == "string" and self.plan:part(self.plan.parts.pipes[pipe]).variable
        or ("%d"):format(pipe)
    end
    fields[4] = indices[1]
      and (".unpack_to_dest_mode = straight_to_dst(%s)"):format(braced(indices, 10))
    fields[#fields + 1] = options.pack_precise and ".bfp8_pack_precise = true" or nil
    fields[#fields + 1] = options.approx and ".math_approx_mode = true" or nil
  else
    fields[1] = ".processor = DataMovementProcessor::RISCV_" .. (kernel.kind == "reader" and 1 or 0)
    fields[2] = ".noc = NOC::NOC_" .. kernel.noc
    fields[3] = share_a_noc(self.plan.kernels) and ".noc_mode = NOC_MODE::DM_DYNAMIC_NOC" or nil
  end
  for _, name in ipairs(expect.keys(kernel.defines)) do
    defines[#defines + 1] = ("{%s, %s}"):format(quoted(name), quoted(kernel.defines[name]))
  end
  for i, name in ipairs(expect.keys(kernel.named_args)) do
    named[i] = ("{%s, %s}"):format(quoted(name), spell(kernel.named_args[name]))
  end
  fields[#fields + 1] = kernel.compile_args[1]
    and ".compile_args = " .. compile_args(kernel.compile_args)
  fields[#fields + 1] = defines[1] and ".defines = " .. braced(defines, 10)
  fields[#fields + 1] = named[1] and ".named_compile_args = " .. braced(named, 10)
  return fields
end

---@param rows table[]
---@return table[][] # those whose words differ only in their numbers
local function groups_of(rows)
  local groups, by_forms = {}, {}
  for _, row in ipairs(rows) do
    local forms = {}
    for i, word in ipairs(row.words) do
      forms[i] = word.form
    end
    local key = table.concat(forms, ";")
    if not by_forms[key] and forms[1] then
      by_forms[key] = {}
      groups[#groups + 1] = by_forms[key]
    end
    table.insert(by_forms[key] or {}, row)
  end
  return groups
end

---@param word tanto.Word
---@param text string
---@param previous tanto.Word?
---@return string # with the name of its parameter, if it is the first word of one and a bare number
local function labelled(word, text, previous)
  local is_first = word.name and not (previous and previous.name == word.name)
  local is_bare = is_first and word.form == "%s" and word.name:find "^[A-Za-z0-9_]+$"
  return is_bare and ("/*%s=*/%s"):format(word.name, text) or text
end

---The numbers that differ from core to core become the columns of a table.
---@param kernel tanto.ExportedKernel
---@param rows table[]
function Host:runtime_args(kernel, rows)
  local items, columns, cells, first = {}, {}, {}, rows[1].words
  for i, word in ipairs(first) do
    local varies = false
    for _, row in ipairs(rows) do
      varies = varies or row.words[i].number ~= word.number
    end
    columns[#columns + 1] = varies and i or nil
    local text = varies and word.form:format(("row[%d]"):format(#columns + 1)) or spell(word)
    items[i] = labelled(word, text, first[i - 1])
  end
  if not columns[1] and #rows == #kernel.grid then
    local form = "SetRuntimeArgs(program, %s, %s, Words%s);"
    return self:add(form, kernel.variable, self:grid(kernel.grid), braced(items, 6))
  end
  for r, row in ipairs(rows) do
    local numbers = { row.x, row.y }
    for c, i in ipairs(columns) do
      numbers[c + 2] = row.words[i].number
    end
    cells[r] = "{" .. table.concat(numbers, ", ") .. "}"
  end
  self:add("for (const Words &row : std::vector<Words>%s) {", braced(cells, 8))
  local form = "  SetRuntimeArgs(program, %s, Core(row[0], row[1]), Words%s);"
  self:add(form, kernel.variable, braced(items, 8))
  self:add "}"
end

---@param kernel tanto.ExportedKernel
function Host:kernel(kernel)
  local groups, common = groups_of(kernel.rows), {}
  local start = (groups[1] or kernel.common[1]) and ("const auto %s = "):format(kernel.variable)
  self:add ""
  self:add(
    "%sCreateKernel(\n      program, (folder / %s).string(), %s,\n      %s{\n        %s});",
    start or "",
    quoted(kernel.file),
    self:grid(kernel.grid),
    kernel.kind == "math" and "ComputeConfig" or "DataMovementConfig",
    table.concat(self:fields(kernel), ",\n        ")
  )
  for _, rows in ipairs(groups) do
    self:runtime_args(kernel, rows)
  end
  for i, word in ipairs(kernel.common) do
    common[i] = spell(word)
  end
  if common[1] then
    self:add("SetCommonRuntimeArgs(program, %s, Words%s);", kernel.variable, braced(common, 6))
  end
end

---@param plan tanto.Plan
---@return number # that of the narrowest format that a math kernel may work in
local function tolerance_of(plan)
  local most = 0
  for _, kernel in ipairs(plan.kernels) do
    for _, pipe in ipairs(kernel.kind == "math" and plan.pipes or {}) do
      local dst = tolerances[kernel.fp32_dst and "float32" or "bfloat16"]
      most = math.max(most, dst, tolerances[pipe.format.name] or 0)
    end
  end
  return most
end

---@param buffer tanto.ExportedBuffer
function Host:check(buffer)
  local is_input = buffer.after == buffer.before
  local file = ("data/%s%s.bin"):format(buffer.stem, is_input and "" or ".expected")
  self.plan.files[file] = buffer.after
  local fields =
    { ".format = DataFormat::" .. buffer.format.metal_name, ".count = " .. buffer.size }
  if buffer.matrix then
    fields[3], fields[4] = ".height = " .. buffer.matrix.height, ".width = " .. buffer.matrix.width
  end
  if buffer.pitch ~= buffer.row_size then
    fields[#fields + 1] = (".run = %d, .pitch = %d"):format(buffer.row_size, buffer.pitch)
  end
  if buffer.tile then
    fields[#fields + 1] = (".tile_height = %d, .tile_width = %d"):format(table.unpack(buffer.tile))
  end
  self:add(
    "ok &= check(%s, download(queue, %s), folder / %s, tolerance,\n              {%s});",
    quoted(buffer.name),
    buffer.variable,
    quoted(file),
    table.concat(fields, ", ")
  )
end

local TEXT = [[
// A launch for TT-Metalium, written by tanto.export. harness.hpp explains the helpers.
#include "harness.hpp"

static bool launch(const DevicePtr &device, const Path &folder, double tolerance) {
  require_chip(*device, tt::ARCH::%s, %d, %d);
  auto &queue = device->mesh_command_queue();
  Program program = CreateProgram();
%s

%s
  return ok;
}

int main(int argc, char **argv) {
  return run_launch(argc, argv, launch, Path(__FILE__).parent_path(), /*tolerance=*/%s);
}
]]

local ARCHS = { wormhole = "WORMHOLE_B0", blackhole = "BLACKHOLE" }

---@param plan tanto.Plan
---@return string
return function(plan)
  local host = setmetatable({ plan = plan, lines = {}, grids = {}, grid_lines = {} }, Host)
  host.extent = { 1, 1 }
  for _, buffer in ipairs(plan.buffers) do
    host:buffer(buffer)
  end
  if plan.pipes[1] or plan.semaphores[1] then
    host:add ""
  end
  for _, pipe in ipairs(plan.pipes) do
    host:pipe(pipe)
  end
  for _, semaphore in ipairs(plan.semaphores) do
    local form = "[[maybe_unused]] const uint32_t %s = CreateSemaphore(program, %s, %d);"
    host:add(form, semaphore.variable, host:grid(semaphore.grid), semaphore.value)
  end
  for _, kernel in ipairs(plan.kernels) do
    host:kernel(kernel)
  end
  host:add ""
  host:add "run_program(*device, std::move(program));"
  host:add ""
  host:add "bool ok = true;"
  for _, buffer in ipairs(plan.buffers) do
    if buffer.after then
      host:check(buffer)
    end
  end
  local tolerance = tolerance_of(plan)
  return TEXT:format(
    ARCHS[plan.parts.device:arch()],
    host.extent[1],
    host.extent[2],
    table.concat(host.grid_lines, "\n"),
    table.concat(host.lines, "\n"),
    tolerance == 0 and "0" or ("1.0 / %d"):format(1 // tolerance)
  )
end
