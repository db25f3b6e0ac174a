// Draws the panels of panels.py.

const TITLE = 28; // pixels above each panel
const ROW = 17; // pixels for a line of a chart's text
const GAP = 20; // pixels between columns
const NARROWEST = 215; // pixels for a column of ordinary width. With less, columns go below others.
const TIER = 376; // pixels for each tier of columns

function themeOf(element) {
  const style = getComputedStyle(element);
  const paper = style.getPropertyValue("--jp-layout-color0") || "#fff";
  return { ink: style.color, faint: "#737982", rule: "#8a8f9833", paper, font: style.fontFamily };
}

// The few strokes that every panel is made of, in the page's own colours.
function penFor(c, theme) {
  const paint = (colour) => (c.fillStyle = c.strokeStyle = theme[colour] ?? colour);
  return {
    c,
    paint,
    width(words, weight = 400) {
      c.font = `${weight} 14px ${theme.font}`;
      return c.measureText(words).width;
    },
    text(words, x, y, { size = 14, colour = "ink", align = "center", weight = 400, room, halo } = {}) {
      c.font = `${weight} ${size}px ${theme.font}`;
      c.textAlign = align;
      c.textBaseline = "middle";
      if (halo) {
        paint("paper");
        c.lineWidth = 4;
        c.setLineDash([]);
        c.strokeText(words, x, y, room);
      }
      paint(colour);
      c.fillText(words, x, y, room);
    },
    line(points, colour, width = 1, dashes = []) {
      paint(colour);
      c.lineWidth = width;
      c.lineJoin = "round";
      c.setLineDash(dashes);
      c.beginPath();
      for (const [x, y] of points) c.lineTo(x, y);
      c.stroke();
    },
  };
}

function short(value) {
  const size = Math.abs(value);
  const [unit, suffix] = size >= 1e6 ? [1e6, "M"] : size >= 1e3 ? [1e3, "k"] : [1, ""];
  const plain = size === 0 || (size >= 1e-3 && size < 1e9);
  const text = plain ? +(value / unit).toPrecision(4) + suffix : value.toExponential(0);
  return text.replace("-", "−");
}

function ticks(low, high, count, least = 0) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(least, power * [1, 2, 5, 10].find((m) => m * power >= rough * 0.8));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

// Powers of ten, as exponents; with 2 and 5 between them on a chart that is tall enough.
function logTicks(low, high, count) {
  if (count < 1.5 * (high - low)) return ticks(low, high, count, 1);
  const within = (power) => [1, 2, 5].map((m) => power + Math.log10(m));
  return ticks(low, high, Infinity, 1).flatMap(within).filter((tick) => tick <= high);
}

// Rules and labels for a chart of `values`; returns its inner box and its y scale.
function axes(pen, box, panel, values, margin) {
  const inner = { x: box.x + 46, y: box.y + 4, w: box.w - 62, h: box.h - (panel.bars ? 44 : 30) };
  const lifted = panel.log ? values.filter((v) => v > 0).map(Math.log10) : [0, ...values];
  let [low, high] = lifted.length ? [Math.min(...lifted), Math.max(...lifted)] : [0, 1];
  if (panel.log) [low, high] = [Math.floor(low), Math.max(high, Math.floor(low) + 1)];
  if (high - low < 1e-12) high = low + 1;
  const pad = (high - low) * margin;
  [low, high] = [low < 0 ? low - pad : low, high > 0 || !panel.bars ? high + pad : high];
  const place = (v) => inner.y + inner.h * (1 - (v - low) / (high - low));
  for (const tick of (panel.log ? logTicks : ticks)(low, high, Math.max(3.6, inner.h / 48))) {
    pen.line([[inner.x, place(tick)], [inner.x + inner.w, place(tick)]], "rule");
    pen.text(short(panel.log ? 10 ** tick : tick), inner.x - 7, place(tick), { align: "right" });
  }
  const Y = (v) => place(panel.log ? Math.max(low, Math.log10(Math.max(v, 0))) : v);
  return { ...inner, Y };
}

// Names the lines and levels above the chart, where no curve goes; returns the room that is left.
function legend(pen, box, panel, above) {
  const named = ["", ...(above?.lines ?? []).map(([label]) => label)];
  const entries = [
    ...panel.lines.map(([label, , , colour]) => [label, colour, 4]),
    ...panel.levels.map(([, label]) => [label, "ink", 1.5, [5, 4]]),
  ];
  let [x, rows] = [Infinity, 0];
  for (const [label, ...stroke] of entries.filter(([label]) => !named.includes(label))) {
    if (x + 19 + pen.width(label) > box.w) [x, rows] = [12, rows + 1];
    const y = box.y + ROW * rows - 12;
    pen.line([[box.x + x, y], [box.x + x + 14, y]], ...stroke);
    pen.text(label, box.x + x + 19, y, { align: "left" });
    x += 30 + pen.width(label);
  }
  if (panel.marks.length) rows += 1; // for their labels
  return { ...box, y: box.y + ROW * rows, h: box.h - ROW * rows };
}

function drawCurves(pen, box, panel, { above }) {
  const values = [...panel.lines.flatMap((line) => line[2]), ...panel.levels.map(([y]) => y)];
  const { x, y, w, h, Y } = axes(pen, legend(pen, box, panel, above), panel, values, 0.08);
  const end = Math.max(10, ...panel.lines.flatMap((l) => l[1]), ...panel.marks.map(([at]) => at));
  const X = (v) => x + (w * v) / end;
  const right = box.x + box.w;
  pen.text(panel.x_label, right, y + h + 13, { align: "right", colour: "faint" });
  for (const tick of ticks(0, end, w / 60, 1)) {
    const clear = X(tick) + pen.width(short(tick)) / 2 + 6 < right - pen.width(panel.x_label);
    if (clear) pen.text(short(tick), X(tick), y + h + 13);
  }
  let taken = Infinity; // the newest marks keep their labels when there is no room for all
  for (const [at, label] of [...panel.marks].reverse()) {
    const half = pen.width(label, 600) / 2;
    const middle = Math.max(box.x + half, Math.min(X(at), right - half, taken - half));
    const fits = middle + half <= taken + 0.5 && X(at) <= middle + half;
    pen.line([[X(at), y], [X(at), y + h]], "#e69f00", fits ? 1.8 : 0.8, [3, 3]);
    if (!fits) continue;
    pen.text(label, middle, y - 10, { weight: 600 });
    taken = middle - half - 12;
  }
  for (const [level] of panel.levels) pen.line([[x, Y(level)], [x + w, Y(level)]], "ink", 1.5, [5, 4]);
  for (const [, xs, ys, colour] of panel.lines) {
    pen.line(xs.map((v, i) => [X(v), Y(ys[i])]), colour, 2.5);
    if (!xs.length) continue;
    pen.c.beginPath();
    pen.c.arc(X(xs.at(-1)), Y(ys.at(-1)), 4, 0, 7);
    pen.c.fill();
  }
}

function drawBars(pen, box, panel) {
  const { x, y, w, h, Y } = axes(pen, box, { ...panel, bars: true }, [...panel.values, ...panel.reach], 0.2);
  pen.text(panel.x_label, x + w / 2, box.y + box.h - 11, { colour: "faint" });
  const slot = w / panel.values.length;
  const best = Math.max(...panel.values);
  const isCrowded = panel.labels.some((label) => pen.width(label, 600) + 4 > slot);
  panel.values.forEach((value, i) => {
    const [middle, width] = [x + slot * (i + 0.5), Math.min(slot * 0.76, 70)];
    pen.paint(panel.colour);
    pen.c.globalAlpha = value === best ? 1 : 0.4;
    pen.c.fillRect(middle - width / 2, Y(0), width, Y(value) - Y(0));
    pen.c.globalAlpha = 1;
    if (i % Math.ceil(20 / slot) === 0) pen.text(panel.names[i], middle, y + h + 12);
    if (isCrowded && i !== panel.values.indexOf(best)) return;
    pen.text(panel.labels[i], middle, Y(value) + (value < 0 ? 10 : -9), { weight: 600, halo: true });
  });
}

function drawShape(pen, [kind, at, colour, size, words], place) {
  const c = pen.c;
  const point = (i) => [place.x + at[i] * place.unit, place.y + at[i + 1] * place.unit];
  const [[x, y], side] = [point(0), size * place.unit];
  if (kind === "text") return side >= 7 && pen.text(words, x, y, { size: side, colour, weight: 600 });
  pen.paint(colour);
  c.beginPath();
  if (kind === "polygon") for (let i = 0; i < at.length; i += 2) c.lineTo(...point(i));
  else if (kind === "circle") c.arc(x, y, side / 2, 0, 7);
  else c.roundRect(x - side / 2, y - side / 2, side, side, side / 9);
  if (kind !== "ring" && kind !== "dashes") return c.fill();
  c.lineWidth = 3.5;
  c.setLineDash(kind === "dashes" ? [5, 3] : []);
  c.stroke();
}

function drawScene(pen, box, panel, { shades }) {
  // A colour bar goes beside the scene or below it, whichever leaves the scene larger.
  const fit = (right, below) => Math.min((box.w - right) / panel.width, (box.h - below) / panel.height);
  const beside = panel.scale && fit(52, 4) > fit(0, 28);
  const unit = beside ? fit(52, 4) : fit(0, panel.scale ? 28 : 4);
  const [w, h] = [unit * panel.width, unit * panel.height];
  const left = Math.min((box.w - w) / 2, box.w - w - (beside ? 52 : 0));
  const place = { x: box.x + left, y: box.y + (panel.scale ? 0 : (box.h - h) / 2), unit, panel };
  if (panel.image) {
    pen.c.imageSmoothingEnabled = panel.image.width > w;
    pen.c.drawImage(panel.image, place.x, place.y, w, h);
  }
  for (const shape of panel.shapes) drawShape(pen, shape, place);
  if (!panel.scale) return place;
  const along = (t) => (beside ? [place.x + w + 28, place.y + h * (1 - t)] : [place.x + w * t, place.y + h + 14]);
  const [low, high] = [along(0.25), along(0.75)];
  const gradient = pen.c.createLinearGradient(...low, ...high);
  shades.forEach((shade, i) => gradient.addColorStop(i / (shades.length - 1), shade));
  pen.line([low, high], gradient, 8);
  const [dx, dy] = beside ? [0, -13] : [24, 0];
  pen.text(panel.scale[0], low[0] - dx, low[1] - dy);
  pen.text(panel.scale[1], high[0] + dx, high[1] + dy);
  return place;
}

// The columns' numbers, in as few tiers of about equal width as leave each one readable.
function tiersOf(widths, room) {
  const needs = (tier) => tier.reduce((sum, i) => sum + widths[i] * NARROWEST + GAP, -GAP);
  const all = [...widths.keys()];
  for (let count = 1; ; count += 1) {
    const each = Math.ceil(all.length / count);
    const tiers = all.filter((i) => i % each === 0).map((i) => all.slice(i, i + each));
    if (each <= 1 || tiers.every((tier) => needs(tier) <= room)) return tiers;
  }
}

// Draws a whole frame; returns where its clickable maps landed.
function drawFrame(canvas, { columns, widths, shades }, cursor) {
  const isOnSlide = canvas.closest(".rl-deck"); // which has no room to grow downwards
  const tiers = tiersOf(widths, isOnSlide ? Infinity : canvas.clientWidth);
  canvas.style.height = `${TIER * tiers.length}px`;
  const [full, ratio] = [[canvas.clientWidth, canvas.clientHeight], devicePixelRatio];
  const zoom = isOnSlide ? Math.max(1, Math.min(full[0] / 900, full[1] / 390)) : 1;
  const [width, height] = full.map((side) => side / zoom);
  const size = full.map((side) => Math.round(side * ratio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = penFor(canvas.getContext("2d"), themeOf(canvas));
  pen.c.setTransform(ratio * zoom, 0, 0, ratio * zoom, 0, 0);
  pen.c.clearRect(0, 0, width, height);
  const maps = [];
  tiers.forEach((tier, level) => {
    const share = (width - 4 - GAP * (tier.length - 1)) / tier.reduce((sum, i) => sum + widths[i], 0);
    let x = 2;
    for (const i of tier) {
      const [w, h] = [widths[i] * share, height / tiers.length / columns[i].length];
      columns[i].forEach((panel, row) => {
        const y = (level * height) / tiers.length + row * h;
        pen.text(panel.title, x + w / 2, y + 13, { size: 16, weight: 600, room: w });
        const draw = { Scene: drawScene, Curves: drawCurves, Bars: drawBars }[panel.kind];
        const box = { x, y: y + TITLE, w, h: h - TITLE };
        const place = draw(pen, box, panel, { shades, above: columns[i][row - 1] });
        if (panel.clickable) maps.push(place);
      });
      x += w + GAP;
    }
  });
  if (maps.length && canvas.matches(":focus-visible")) {
    drawShape(pen, ["ring", cursor.map((v) => v + 0.5), "#56b4e9", 0.8], maps[0]);
  }
  return maps.map(({ x, y, unit, panel }) => ({ x: x * zoom, y: y * zoom, unit: unit * zoom, panel }));
}
