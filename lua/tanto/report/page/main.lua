-- The page's start: the choice of launch and core, and the totals.
return [==[
function chooseCore(core) {
  view.core = core;
  drawChip();
  drawL1();
  drawTimeline();
}

function drawTotals(report) {
  const timed = report.cycles !== undefined, dram = report.dram_read_bytes + report.dram_written_bytes;
  const totals = {
    "modelled cycles": timed && count(report.cycles),
    cores: count(report.cores),
    "over the NoC": bytes(report.noc_bytes),
    "DRAM read and written": bytes(dram),
    "modelled DRAM GB/s": report.cycles && (dram / report.cycles).toFixed(1),
    "tiles packed": count(report.tiles.pack),
    "L1, fullest core": bytes(report.l1_bytes),
  };
  const list = emptied("totals");
  for (const [name, value] of Object.entries(totals)) {
    if (!value) continue;
    const item = add(list, "div");
    add(item, "dt", name);
    add(item, "dd", value);
  }
  byId("verdict").textContent = timed ? report.bottleneck
    : `There are no modelled cycles: ${report.unmodelled || "the launch ran without the setting 'profile'"}.`;
  byId("warned").hidden = !report.warnings?.length;
  byId("warnings").textContent = (report.warnings || []).map((warning) => warning.message).join("\n");
}

function chooseLaunch(launch) {
  const { report } = (view.launch = launch);
  byId("timed").hidden = report.cycles === undefined;
  drawTotals(report);
  const metric = emptied("metric"), sources = emptied("sources");
  for (const name of Object.keys(metricsOf(report))) add(metric, "option", name);
  const order = (source) => THREADS.indexOf(source.kernel);
  for (const source of launch.sources.sort((a, b) => order(a) - order(b))) drawSource(sources, source);
  [view.from, view.to] = [0, Math.max(1, report.cycles || 0)];
  chooseCore(report.per_core[0]);
}

const launches = data.launches.sort((a, b) => (b.report.cycles || 0) - (a.report.cycles || 0) || a.number - b.number);
for (const { number, report } of launches)
  add(byId("launch"), "option", `launch ${number}: `
    + (report.cycles === undefined ? "not modelled" : count(report.cycles) + " modelled cycles"));
byId("launch").addEventListener("change", (event) => chooseLaunch(launches[event.target.selectedIndex]));
for (const id of ["metric", "noc0", "noc1"]) byId(id).addEventListener("change", drawChip);
byId("scale").textContent = "0 100%";
if (data.total > launches.length) byId("kept").textContent = `the ${launches.length} longest of ${data.total}`;
byId("content").hidden = byId("launch").hidden = launches.length === 0;
if (launches.length > 0) chooseLaunch(launches[0]);
else byId("verdict").textContent = "No launch has completed.";
]==]
