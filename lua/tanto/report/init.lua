-- What a launch did. The totals are there from the start; the details are fetched when first read.
local expect = require "tanto.util.expect"
local json = require "tanto.report.json"
local summary = require "tanto.report.summary"

local report = {}

---@alias tanto.TileCounts { unpack: integer, fpu: integer, sfpu: integer, pack: integer }
---@alias tanto.NocCounts { noc: integer, read_bytes: integer, written_bytes: integer }
---@alias tanto.KernelSizes { code_bytes: integer, data_bytes: integer, stack_bytes: integer, code_capacity: integer, ram_capacity: integer }

---@class tanto.CoreCounts
---@field x integer
---@field y integer
---@field instructions integer
---@field l1_bytes integer
---@field buffers { kind: string, name: string?, index: integer?, format: string, address: integer, bytes: integer, borrowed: boolean? }[]
---@field nocs tanto.NocCounts[]
---@field tiles tanto.TileCounts

---@class tanto.Report
---@field cores integer The number of cores that ran a kernel.
---@field instructions integer The instructions that all kernels ran together.
---@field seconds number The time that the simulation took on the host. It is not the chip's time.
---@field l1_bytes integer The bytes of L1 in use on the fullest core.
---@field l1_capacity integer The bytes that a core has for pipes, locals and buffers.
---@field noc_bytes integer The bytes of all NoC transfers. A multicast counts once.
---@field dram_read_bytes integer The bytes that kernels read from DRAM.
---@field dram_written_bytes integer The bytes that kernels wrote to DRAM.
---@field transfers integer The number of NoC transfers.
---@field sizes table<string, tanto.KernelSizes> The greatest sizes of each kind of compiled kernel.
---@field arch string The name of the simulated chip.
---@field tiles tanto.TileCounts The number of tiles that went through each engine.
---@field nocs tanto.NocCounts[] The bytes on each NoC.
---@field banks { bank: integer, read_bytes: integer, written_bytes: integer, utilisation: number? }[] The traffic of each DRAM bank.
---@field per_core tanto.CoreCounts[] The counts of each core that ran a kernel.
---@field warnings table[]? The sanitizer's warnings.
---@field path string? The implementation that an op chose, if it has several.
---@field cycles integer? The launch's modelled cycles, under the setting `profile`.
---@field model string? A note that the times are modelled, not measured.
---@field bottleneck string? A sentence that names what limits the launch in the model.
---@field unmodelled string? The reason why a profiled launch has no cycles.
---@field kernels table[]? The modelled busy and waiting cycles of each kernel.
---@field lines table[]? The modelled busy and waiting cycles of each source line.
---@field links table[]? The modelled utilisation of each NoC link that was used.
local Report = {}

local DETAILS = {}
for name in
  ("arch l1_capacity transfers sizes tiles nocs banks per_core kernels lines links"):gmatch "%S+"
do
  DETAILS[name] = true
end

---@type table<tanto.Report, tanto.Counts>
local counts_of = setmetatable({}, { __mode = "k" })

---@param self tanto.Report
---@return tanto.Report
local function complete(self)
  if rawget(self, "per_core") then
    return self
  end
  for name, value in pairs(counts_of[self]:details()) do
    self[name] = value
  end
  local tiles, nocs = { unpack = 0, fpu = 0, sfpu = 0, pack = 0 }, {}
  for i = 1, 2 do
    nocs[i] = { noc = i - 1, read_bytes = 0, written_bytes = 0 }
  end
  for _, core in ipairs(self.per_core) do
    table.sort(core.buffers, function(a, b)
      return a.address < b.address or a.address == b.address and (a.index or -1) < (b.index or -1)
    end)
    for unit, count in pairs(core.tiles) do
      tiles[unit] = tiles[unit] + count
    end
    for i, noc in ipairs(core.nocs) do
      nocs[i].read_bytes = nocs[i].read_bytes + noc.read_bytes
      nocs[i].written_bytes = nocs[i].written_bytes + noc.written_bytes
    end
  end
  self.tiles, self.nocs = tiles, nocs
  return self
end

---Returns the whole report as JSON.
---@return string
function Report:to_json()
  expect.instance(self, "self", "tanto.Report")
  return json.encode(complete(self))
end

---Returns a self-contained HTML page that shows the chip, a timeline, L1 and the time of each line.
---@return string
function Report:to_html()
  expect.instance(self, "self", "tanto.Report")
  return report.page({ { number = 1, report = self } }, 1)
end

local meta = { __name = "tanto.Report", __tostring = summary.of, __tojson = Report.to_json }

function meta:__index(key)
  return Report[key] or DETAILS[key] and rawget(complete(self), key) or nil
end

function meta:__pairs()
  return next, complete(self)
end

---@param launches { number: integer, report: tanto.Report }[]
---@param total integer the number of launches, including those that were not kept
---@return string
function report.page(launches, total)
  local entries = {}
  for i, launch in ipairs(launches) do
    entries[i] = {
      number = launch.number,
      report = complete(launch.report),
      counts = counts_of[launch.report],
    }
  end
  return require("tanto.report.page").of(entries, total)
end

---@param totals table
---@param counts tanto.Counts
---@return tanto.Report
function report.new(totals, counts)
  counts_of[totals] = counts
  return setmetatable(totals, meta)
end

require("tanto.core").dsl.keep_callers(Report)

return report
