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
---@field cores integer those that ran a kernel
---@field instructions integer of all kernels together
---@field seconds number on the host, not on the chip
---@field l1_bytes integer on the fullest core
---@field l1_capacity integer what a core has for programs and buffers
---@field noc_bytes integer a multicast counts once
---@field dram_read_bytes integer
---@field dram_written_bytes integer
---@field transfers integer
---@field sizes table<string, tanto.KernelSizes> the greatest of each kind of compiled kernel
---@field arch string
---@field tiles tanto.TileCounts
---@field nocs tanto.NocCounts[]
---@field banks { bank: integer, read_bytes: integer, written_bytes: integer, utilisation: number? }[]
---@field per_core tanto.CoreCounts[]
---@field warnings table[]?
---@field path string? which way an op chose
---@field cycles integer? modelled, under the setting `profile`
---@field model string? says that the figures are modelled
---@field bottleneck string?
---@field unmodelled string? why a profiled launch has no cycles
---@field kernels table[]?
---@field lines table[]?
---@field links table[]?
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

---Gives the whole report as JSON.
---@return string
function Report:to_json()
  expect.instance(self, "self", "tanto.Report")
  return json.encode(complete(self))
end

---Gives one self-contained page: the chip, a timeline, L1 and the source with its waits.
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
---@param total integer how many there were, with those that are not given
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

return report
