-- The page's heat map of the chip, and its map of one core's L1.
return [==[
const PITCH = 48, TILE = 32;

// Each gives a core's heat from 0 to 1, and the text for it.
function metricsOf(report) {
  const moved = (core) => core.nocs.reduce((sum, noc) => sum + noc.read_bytes + noc.written_bytes, 0);
  const mostMoved = Math.max(1, ...report.per_core.map(moved));
  const busy = (wanted) => (core) => {
    const own = report.kernels.filter((k) => sameCore(k, core) && (!wanted || k.kernel === wanted));
    const share = Math.max(0, ...own.map((kernel) => kernel.busy)) / Math.max(1, report.cycles);
    return [share, percent(share)];
  };
  const timed = report.kernels && {
    "busiest kernel": busy(),
    ...Object.fromEntries(["reader", "math", "writer"].filter((kind) => report.kernels.some((k) => k.kernel === kind))
      .map((kind) => [`${labelOf(kind)} busy`, busy(kind)])),
  };
  return {
    ...timed,
    "NoC bytes": (core) => [moved(core) / mostMoved, bytes(moved(core))],
    "L1 in use": (core) => [core.l1_bytes / report.l1_capacity, bytes(core.l1_bytes)],
  };
}

// A link that wraps round the torus is drawn to the picture's edge, and on from the other edge.
function drawLink(svg, link) {
  const { width, height } = view.launch.scenery;
  const way = link.noc === 0 ? 1 : -1, alongX = link.kind === "x";
  const step = `${alongX ? "h" : "v"}${way * PITCH}`;
  const x = (link.x + 0.5) * PITCH - (alongX ? 0 : 5 * way), y = (link.y + 0.5) * PITCH - (alongX ? 5 * way : 0);
  const again = alongX ? `M${x - way * width * PITCH} ${y}` : `M${x} ${y - way * height * PITCH}`;
  const path = add(svg, "path", undefined, {
    class: "link", d: `M${x} ${y}${step}${again}${step}`, stroke: heat(link.utilisation),
    "stroke-width": 2 + 6 * link.utilisation,
  });
  add(path, "title", `NoC ${link.noc}, along ${link.kind} from physical ${nameOf(link)}: ${percent(link.utilisation)} busy`);
}

function drawTile(svg, at, { fill, label, below, title, ...attributes }) {
  const x = (at.x + 0.5) * PITCH, y = (at.y + 0.5) * PITCH;
  const tile = add(svg, "rect", undefined, {
    x: x - TILE / 2, y: y - TILE / 2, width: TILE, height: TILE, rx: 3, fill, stroke: "#b6bdc8", ...attributes,
  });
  add(tile, "title", title);
  add(svg, "text", label, { x, y: y + (below ? -2 : 3) });
  if (below) add(svg, "text", below.replace(" ", "").replace("iB", ""), { x, y: y + 10, "font-size": 9 });
  return tile;
}

function drawChip() {
  const { report, scenery } = view.launch, svg = emptied("chip");
  const metric = metricsOf(report)[byId("metric").value];
  svg.setAttribute("viewBox", `0 0 ${scenery.width * PITCH} ${scenery.height * PITCH}`);
  const box = add(svg, "svg", undefined, { width: scenery.width * PITCH, height: scenery.height * PITCH });
  for (let y = 0; y < scenery.height; y++)
    for (let x = 0; x < scenery.width; x++)
      add(box, "circle", undefined, { cx: (x + 0.5) * PITCH, cy: (y + 0.5) * PITCH, r: 2, fill: "#b6bdc8" });
  for (const link of report.links || [])
    if ((link.kind === "x" || link.kind === "y") && byId("noc" + link.noc).checked) drawLink(box, link);
  report.banks.forEach((bank, i) => {
    const used = bank.utilisation === undefined ? "" : percent(bank.utilisation);
    drawTile(box, scenery.banks[i], {
      class: "bank", rx: 12, fill: bank.utilisation ? heat(bank.utilisation) : "#eceff3", label: "D" + i, below: used,
      title: `DRAM bank ${i}: ${bytes(bank.read_bytes)} read, ${bytes(bank.written_bytes)} written`,
    });
  });
  scenery.workers.forEach((physical, i) => {
    const at = { x: i % scenery.grid_width, y: Math.floor(i / scenery.grid_width) };
    const core = report.per_core.find((other) => sameCore(other, at)), label = `${at.x},${at.y}`;
    if (!core) return drawTile(box, physical, { fill: "#f6f7f9", label, title: `core ${nameOf(at)} is idle` });
    const [share, text] = metric(core);
    drawTile(box, physical, {
      class: "core", fill: heat(share), label, below: text,
      title: `core ${nameOf(at)}, ${byId("metric").value}: ${text}`,
      ...(sameCore(core, view.core) && { stroke: "#1c2430", "stroke-width": 2 }),
    }).addEventListener("click", () => chooseCore(core));
  });
}

function drawL1() {
  const { report, scenery } = view.launch, core = view.core;
  const map = emptied("l1-map"), table = emptied("l1"), palette = Object.values(COLOURS);
  byId("l1-title").textContent = core
    ? `L1 of core ${nameOf(core)}: ${bytes(core.l1_bytes)} of ${bytes(report.l1_capacity)}` : "L1";
  const heading = add(table, "tr");
  for (const title of ["name", "kind", "format", "address", "size"]) add(heading, "th", title);
  (core ? core.buffers : []).forEach((buffer, i) => {
    const kind = buffer.kind + (buffer.index === undefined ? "" : " " + buffer.index);
    const background = palette[i % palette.length], row = add(table, "tr"), name = add(row, "td");
    Object.assign(add(map, "div", undefined, { title: buffer.name || kind }).style, {
      background, top: buffer.borrowed ? "50%" : 0, width: (100 * buffer.bytes) / report.l1_capacity + "%",
      left: (100 * (buffer.address - scenery.l1_base)) / report.l1_capacity + "%",
    });
    add(name, "span", undefined, { class: "swatch" }).style.background = background;
    name.append(buffer.name || "");
    for (const text of [kind + (buffer.borrowed ? ", over another" : ""), buffer.format,
      "0x" + buffer.address.toString(16), bytes(buffer.bytes)]) add(row, "td", text);
  });
}
]==]
