-- The page's listings: each kernel's source, with the time that its lines take.
return [==[
const CONTEXT_LINES = 4, LONG_FILE = 120;

// As shares of the launch, on the average core. Of a math kernel's threads, the greatest counts.
function timesOf(source) {
  const { report } = view.launch, times = new Map();
  for (const line of report.lines) {
    if (line.kernel !== source.kernel || line.file !== source.file) continue;
    const threads = times.get(line.line) || {}, whole = line.cores * Math.max(1, report.cycles);
    const own = (threads[line.thread] ||= { busy: 0, waiting: 0 });
    own.busy += line.busy / whole;
    own.waiting += line.waiting / whole;
    times.set(line.line, threads);
  }
  return times;
}

function addTime(row, threads, key, colour) {
  const share = Math.max(0, ...Object.values(threads).map((own) => own[key]));
  const title = Object.entries(threads).map(([name, own]) => `${labelOf(name)}: ${percent(own[key])}`).join(", ");
  const who = Object.keys(threads).length > 1 ? Object.keys(threads).find((name) => threads[name][key] === share) : "";
  const cell = add(row, "td", share >= 0.0005 ? `${who} ${percent(share)}` : "", { class: "time " + key, title });
  cell.style.background = `linear-gradient(to right, ${colour} ${100 * share}%, transparent 0)`;
}

function drawSource(parent, source) {
  const section = add(parent, "section"), times = timesOf(source);
  add(add(section, "h2", `${labelOf(source.kernel)}: ${source.file}`), "span",
    "modelled share of the launch, on the average core", { class: "note" });
  const table = add(add(section, "div", undefined, { class: "listing" }), "table"), heading = add(table, "tr");
  add(heading, "th", "busy", { class: "time" });
  add(heading, "th", "waiting", { class: "time" });
  const lines = (source.text || "").replace(/\r?\n$/, "").split(/\r\n|\n|\r/);
  const shown = new Set(times.keys());
  lines.forEach((_, i) => {
    const near = (number) => Math.abs(number - (i + 1)) <= CONTEXT_LINES;
    if (source.text && (lines.length <= LONG_FILE || [...times.keys()].some(near))) shown.add(i + 1);
  });
  for (const number of [...shown].sort((a, b) => a - b)) {
    const row = add(table, "tr"), threads = times.get(number) || {};
    addTime(row, threads, "busy", "#8fd6c0");
    addTime(row, threads, "waiting", "#f5b98f");
    add(row, "td", number, { class: "number" });
    add(row, "td", source.text ? lines[number - 1] : "(the source is not available)", { class: "text" });
  }
}
]==]
