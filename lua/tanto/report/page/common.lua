-- What the page's scripts share.
return [==[
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const view = { launch: null, core: null, from: 0, to: 1 };
const THREADS = ["reader", "unpack", "math", "pack", "writer"];
const COLOURS = { reader: "#0072b2", unpack: "#8a63c9", math: "#009e73", pack: "#c79000", writer: "#d55e00" };

function add(parent, tag, text, attributes = {}) {
  const child = document.createElementNS(parent.namespaceURI, tag);
  if (text !== undefined) child.textContent = text;
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  return parent.appendChild(child);
}
const emptied = (id) => (byId(id).replaceChildren(), byId(id));
const count = (number) => Math.round(number).toLocaleString("en-US");
const percent = (share) => (100 * share).toFixed(share > 0 && share < 0.01 ? 1 : 0) + "%";
const nameOf = (core) => `(${core.x},${core.y})`;
const labelOf = (thread) => view.launch.scenery.tracks.find((track) => track.thread === thread)?.name ?? thread;
const sameCore = (a, b) => Boolean(a && b) && a.x === b.x && a.y === b.y;
const heat = (share) => `hsl(${55 - 55 * share} ${95 - 10 * share}% ${88 - 30 * Math.sqrt(share)}%)`;
function bytes(number) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(number, 1)) / 10));
  return +(number / 1024 ** power).toPrecision(4) + " " + ["B", "KiB", "MiB", "GiB"][power];
}
]==]
