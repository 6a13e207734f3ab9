"use strict";
document.documentElement.classList.add("live");
const tip = document.getElementById("tip"), marker = document.getElementById("marker");
const dataOf = element => JSON.parse(element.querySelector("script").textContent);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

// A readout is what a chart says at each of its places. It finds the place
// nearest to a point, and gives a place's text and box in the SVG's units.
function spotReadout({area: [left, top, right, bottom], spots = []}) {
  const distance = (spot, x, y) => Math.hypot((spot.x ?? x) - x, (spot.y ?? y) - y);
  return {
    count: spots.length,
    perRow: 1,
    nearest: (x, y) => spots.reduce((best, spot, i) => distance(spot, x, y) < distance(spots[best], x, y) ? i : best, 0),
    describe(i) {
      const {x, y, text} = spots[i];
      if (y === undefined) return {text, box: [x, top, x, bottom]};
      return {text, box: x === undefined ? [left - 2, y, left, y] : [x - 5, y - 5, x + 5, y + 5]};
    },
  };
}

function gridReadout({area: [left, top, right, bottom], grid: {rows, columns, percents, quantity, blank}}) {
  const cells = atob(percents), width = (right - left) / columns.length, height = (bottom - top) / rows.length;
  const index = (offset, size, all) => clamp(Math.floor(offset / size), 0, all.length - 1);
  return {
    count: cells.length,
    perRow: columns.length,
    nearest: (x, y) => index(y - top, height, rows) * columns.length + index(x - left, width, columns),
    describe(i) {
      const row = Math.floor(i / columns.length), column = i % columns.length, percent = cells.charCodeAt(i);
      const x = left + column * width, y = top + row * height;
      return {text: [rows[row], columns[column], percent > 100 ? blank : `${percent}% ${quantity}`].join("\n"), box: [x, y, x + width, y + height]};
    },
  };
}

function place(element, left, top) {
  Object.assign(element.style, {left: scrollX + left + "px", top: scrollY + top + "px"});
}

// The tip stands above the place where there is room, so that a finger does not hide it.
function showTip(svg, {text, box}, pointer) {
  const frame = svg.getBoundingClientRect(), scale = frame.width / svg.viewBox.baseVal.width;
  const [left, top, right, bottom] = box.map((value, i) => value * scale + (i % 2 ? frame.top : frame.left));
  tip.textContent = text;
  tip.hidden = marker.hidden = false;
  place(marker, left - 1, top - 1);
  Object.assign(marker.style, {width: right - left + 2 + "px", height: bottom - top + 2 + "px"});
  const x = pointer?.clientX ?? left, y = pointer?.clientY ?? top, gap = 16;
  const above = y - tip.offsetHeight - gap;
  place(tip, clamp(x - tip.offsetWidth / 2, 4, document.documentElement.clientWidth - tip.offsetWidth - 4), above > 0 ? above : y + gap);
}

function hideTip() {
  tip.hidden = marker.hidden = true;
}

for (const drawing of document.querySelectorAll(".drawing")) {
  const svg = drawing.querySelector("svg"), data = dataOf(drawing);
  const readout = data.grid ? gridReadout(data) : spotReadout(data);
  if (readout.count === 0) continue;
  let current = -1;
  for (const type of ["pointermove", "pointerdown"]) {
    drawing.addEventListener(type, event => {
      const {x, y} = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
      current = readout.nearest(x, y);
      showTip(svg, readout.describe(current), event);
    });
  }
  drawing.addEventListener("keydown", event => {
    const step = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -readout.perRow, ArrowDown: readout.perRow}[event.key];
    if (!step) return hideTip();
    event.preventDefault();
    current = clamp(current + step, 0, readout.count - 1);
    showTip(svg, readout.describe(current));
  });
  // A finger leaves as soon as it is lifted, so its tip stays until the next tap.
  drawing.addEventListener("pointerleave", event => event.pointerType === "touch" || hideTip());
  drawing.addEventListener("pointercancel", hideTip);
}
document.addEventListener("pointerdown", hideTip, {capture: true});
addEventListener("resize", hideTip);

// A long table has its first rows as elements, and the others as lines of tab-separated cells.
for (const input of document.querySelectorAll(".table input")) {
  const table = input.closest(".table"), body = table.querySelector("tbody"), more = table.querySelector("button");
  const model = body.rows[0], first = body.rows.length;
  const rows = [...body.rows].map(row => [...row.cells].map(cell => cell.textContent)).concat(dataOf(table).map(line => line.split("\t")));
  let shown = first;
  const render = () => {
    const query = input.value.trim().toLowerCase(), isNamed = row => row[0].toLowerCase() === query;
    const found = rows.filter(row => row.join("\t").toLowerCase().includes(query)).sort((a, b) => isNamed(b) - isNamed(a));
    body.replaceChildren(...found.slice(0, shown).map(texts => {
      const row = model.cloneNode(true);
      texts.forEach((text, i) => {
        row.cells[i].textContent = text;
        if ("verdict" in row.cells[i].dataset) row.cells[i].dataset.verdict = text;
      });
      return row;
    }));
    more.hidden = found.length <= shown;
    const count = found.length.toLocaleString("en") + (query ? " found." : ".");
    table.querySelector("output").textContent = found.length === 0 ? "None found." : more.hidden ? (query ? "" : "All ") + count : `The first ${shown} of ${count}`;
  };
  input.addEventListener("input", () => { shown = first; render(); });
  more.addEventListener("click", () => { shown += 100; render(); });
}

async function picture(svg, format) {
  const source = new XMLSerializer().serializeToString(svg);
  if (format === "svg") return new Blob([source], {type: "image/svg+xml"});
  const image = new Image();
  await new Promise((resolve, reject) => {
    Object.assign(image, {onload: resolve, onerror: reject, src: "data:image/svg+xml," + encodeURIComponent(source)});
  });
  const {width, height} = svg.viewBox.baseVal, pixelsPerPoint = 3;
  const canvas = Object.assign(document.createElement("canvas"), {width: width * pixelsPerPoint, height: height * pixelsPerPoint});
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise(resolve => canvas.toBlob(resolve, "image/png"));
}

for (const button of document.querySelectorAll("figure button")) {
  button.addEventListener("click", async () => {
    const figure = button.closest("figure"), link = document.createElement("a");
    const svg = [...figure.querySelectorAll("svg")].find(svg => svg.clientWidth > 0);
    link.download = figure.getAttribute("aria-label").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80) + "." + button.value;
    link.href = URL.createObjectURL(await picture(svg, button.value));
    link.click();
  });
}
