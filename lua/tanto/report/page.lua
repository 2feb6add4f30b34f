-- One self-contained HTML page about some launches. Users' text reaches it only inside JSON, and
-- the scripts put that into the document only as text.
local json = require "tanto.report.json"

local page = {}

local SCRIPTS = { "common", "chip", "timeline", "source", "main" }

local HEAD = [[
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>Tanto launch report</title>
]]

local BODY = [[
<body>
<header><h1>Launch report</h1><select id="launch" aria-label="Launch"></select><span id="kept" class="note"></span></header>
<p id="verdict"></p>
<main id="content">
<dl id="totals"></dl>
<div class="pair">
<section>
<h2>Chip <select id="metric" aria-label="What colours the cores"></select>
<label><input type="checkbox" id="noc0" checked> NoC 0 &rarr;&darr;</label>
<label><input type="checkbox" id="noc1" checked> NoC 1 &larr;&uarr;</label></h2>
<svg id="chip" role="img" aria-label="The chip as a heat map"></svg>
<p class="note"><span id="scale"></span> Links and banks show modelled utilisation. Click a core.</p>
</section>
<div>
<section id="timed">
<h2>Modelled timeline <button id="zoom-in" aria-label="Zoom in">+</button><button id="zoom-out"
aria-label="Zoom out">&minus;</button><button id="zoom-all">Fit</button>
<label><input type="checkbox" id="every"> all cores</label><span id="range" class="note"></span></h2>
<div id="tracks"><canvas id="timeline"></canvas></div>
<p class="note" id="under">Solid is busy and pale is waiting. The wheel zooms, and dragging pans.</p>
</section>
<section><h2 id="l1-title"></h2><div id="l1-map"></div><table id="l1"></table></section>
<section id="warned"><h2>Warnings</h2><pre id="warnings"></pre></section>
</div>
</div>
<div id="sources"></div>
</main>
]]

---@param entry { report: tanto.Report, counts: tanto.Counts }
---@return { kernel: string, file: string, text: string? }[]
local function sources_of(entry)
  local sources, seen = {}, {}
  for _, line in ipairs(entry.report.lines or {}) do
    local key = line.kernel .. " " .. line.file
    if not seen[key] then
      seen[key] = true
      local text = entry.counts:source(line.kernel, line.file)
      sources[#sources + 1] = { kernel = line.kernel, file = line.file, text = text }
    end
  end
  return sources
end

---@param entries { number: integer, report: tanto.Report, counts: tanto.Counts }[]
---@param total integer
---@return string
function page.of(entries, total)
  local launches, scripts = {}, {}
  for i, entry in ipairs(entries) do
    launches[i] = {
      number = entry.number,
      report = entry.report,
      scenery = entry.counts:scenery(),
      sources = sources_of(entry),
    }
  end
  for i, name in ipairs(SCRIPTS) do
    scripts[i] = require("tanto.report.page." .. name)
  end
  return table.concat {
    HEAD,
    "<style>\n" .. require "tanto.report.page.style" .. "</style>\n</head>\n",
    BODY,
    '<script type="application/json" id="data">',
    json.encode { launches = launches, total = total },
    '</script>\n<script>\n"use strict";\n',
    table.concat(scripts),
    "</script>\n</body>\n</html>\n",
  }
end

return page
