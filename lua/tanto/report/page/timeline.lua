-- The page's timeline. A track's periods are triples: the end, the busy cycles, a line's index.
return [==[
const LABELS = 96, AXIS = 20;
const canvas = byId("timeline");

function shownTracks() {
  const all = byId("every").checked;
  const tracks = view.launch.scenery.tracks.filter((track) => all || sameCore(track, view.core));
  tracks.sort((a, b) => a.y - b.y || a.x - b.x || THREADS.indexOf(a.thread) - THREADS.indexOf(b.thread));
  return { tracks, row: tracks.length > 15 ? 4 : 30 };
}
const plotWidth = () => Math.max(1, canvas.clientWidth - LABELS);
const timeAt = (x) => view.from + ((x - LABELS) / plotWidth()) * (view.to - view.from);
const placeOf = (time) => LABELS + ((time - view.from) / (view.to - view.from)) * plotWidth();

// Each column of pixels is shaded by how much of its time was busy.
function drawTrack(pen, track, top, height) {
  const columns = new Float32Array(Math.ceil(plotWidth())), periods = track.periods;
  let end = 0;
  for (let i = 0; i < periods.length; i += 3) {
    const start = end, left = Math.max(0, placeOf(start) - LABELS);
    end = periods[i];
    const right = Math.min(columns.length, placeOf(end) - LABELS);
    for (let x = Math.floor(left); x < right && end > start; x++)
      columns[x] += ((Math.min(x + 1, right) - Math.max(x, left)) * periods[i + 1]) / (end - start);
  }
  pen.fillStyle = COLOURS[track.thread];
  for (let x = 0; x < Math.min(columns.length, placeOf(end) - LABELS); x++) {
    pen.globalAlpha = 0.13 + 0.87 * Math.min(1, columns[x]);
    pen.fillRect(LABELS + x, top, 1, height);
  }
  pen.globalAlpha = 1;
}

function drawTimeline() {
  if (byId("timed").hidden) return;
  const { tracks, row } = shownTracks(), height = AXIS + row * tracks.length;
  canvas.style.height = height + "px";
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  const rough = Math.max(1, (view.to - view.from) / 7), unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  pen.fillStyle = "#566070";
  for (let tick = Math.ceil(view.from / step) * step; tick <= view.to; tick += step) {
    pen.fillRect(placeOf(tick), 4, 1, AXIS - 6);
    if (placeOf(tick) + pen.measureText(count(tick)).width + 4 < canvas.clientWidth)
      pen.fillText(count(tick), placeOf(tick) + 4, 13);
  }
  tracks.forEach((track, i) => {
    const top = AXIS + row * i, roomy = row > 10;
    drawTrack(pen, track, top, roomy ? row - 4 : row);
    pen.fillStyle = "#1c2430";
    if (roomy) pen.fillText(`${nameOf(track)} ${track.name}`, 0, top + row / 2 + 2);
    else if (!sameCore(track, tracks[i - 1]) && (sameCore(track, tracks[i + 2]) || track.x % 4 === 0))
      pen.fillText(nameOf(track), 0, top + 10);
  });
  byId("range").textContent = `cycles ${count(view.from)} to ${count(view.to)}`;
}

function showRange(from, length) {
  const whole = Math.max(1, view.launch.report.cycles || 0);
  length = Math.min(whole, Math.max(length, 16));
  view.from = Math.max(0, Math.min(from, whole - length));
  view.to = view.from + length;
  drawTimeline();
}

function zoom(factor, around = (view.from + view.to) / 2) {
  if (factor < 1 && view.to - view.from <= 16) return;
  showRange(around - (around - view.from) * factor, (view.to - view.from) * factor);
}

function describeAt(x, y) {
  const { tracks, row } = shownTracks(), track = tracks[Math.floor((y - AXIS) / row)], time = timeAt(x);
  for (let i = 0, start = 0; track && i < track.periods.length; start = track.periods[i], i += 3) {
    const [end, busy, index] = track.periods.slice(i, i + 3);
    if (end <= time || end === start) continue;
    const line = view.launch.report.lines[index];
    byId("under").textContent = `${nameOf(track)} ${track.name}: ${line.call || "code"} at ${line.file}:${line.line}, `
      + `${count(end - start)} cycles, ${percent(Math.min(1, busy / (end - start)))} busy`;
    return;
  }
}

canvas.addEventListener("wheel", (event) => {
  if (event.offsetX < LABELS) return;
  event.preventDefault();
  zoom(event.deltaY < 0 ? 0.8 : 1.25, timeAt(event.offsetX));
}, { passive: false });
canvas.addEventListener("pointermove", (event) => {
  const length = view.to - view.from;
  if (event.buttons) showRange(view.from - (event.movementX / plotWidth()) * length, length);
  else describeAt(event.offsetX, event.offsetY);
});
byId("zoom-in").addEventListener("click", () => zoom(0.5));
byId("zoom-out").addEventListener("click", () => zoom(2));
byId("zoom-all").addEventListener("click", () => showRange(0, Infinity));
byId("every").addEventListener("change", drawTimeline);
addEventListener("resize", () => view.launch && drawTimeline());
]==]
