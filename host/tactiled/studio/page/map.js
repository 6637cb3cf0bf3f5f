// The live card: the heat map, the taxel under the pointer, and the loads.

import { $, element, onResize, setText, toast } from "./dom.js";
import { PALETTE, drawFrame, placePads, shapeOf } from "./heatmap.js";
import { drawHistory, forgetForces, rememberForce } from "./history.js";
import { act, on, set, state } from "./link.js";

const FIGURES_INTERVAL_MS = 80;
const [map, history] = [$("#map"), $("#history")];
const smoothing = $("[value=bicubic]");
let cursor = null; // [pad, row, column]
let waiting = false;
let figuresShown = 0;

const total = (frame, field) => frame.pads.reduce((sum, pad) => sum + pad[field], 0);

function redraw() {
  if (!waiting) requestAnimationFrame(draw);
  waiting = true;
}

function draw(now) {
  waiting = false;
  const frame = state.link === "live" && state.frame;
  if (frame) {
    drawFrame(map, frame, state.scale, smoothing.checked);
    drawMarks(frame);
    map.dispatchEvent(new CustomEvent("drawn", { detail: frame.time }));
  }
  // Digits that change at the screen's rate cannot be read.
  if (now - figuresShown > FIGURES_INTERVAL_MS || !frame) {
    figuresShown = now;
    drawHistory(history);
    setText($("#force"), frame ? `${total(frame, "force_n").toFixed(1)} N` : "–");
    setText($("#peak"), frame ? `${Math.max(...frame.pressure).toFixed(0)} kPa` : "–");
    setText($("#area"), frame ? `${total(frame, "area_mm2").toFixed(0)} mm²` : "–");
    setText($("#probe"), frame ? describeCursor(frame) : "");
  }
}

function drawMarks(frame) {
  const context = map.getContext("2d");
  const [, rows, columns] = shapeOf(frame);
  const places = placePads(frame, map);
  const outline = (pad, row, column, strokeStyle) => {
    const { x, y, cell } = places[pad];
    Object.assign(context, { strokeStyle, lineWidth: 2 * devicePixelRatio });
    context.strokeRect(x + column * cell + 1, y + row * cell + 1, cell - 1, cell - 1);
  };
  for (const index of frame.saturated) {
    outline(Math.floor(index / rows / columns), Math.floor(index / columns) % rows, index % columns, "#5cc8e8");
  }
  if (cursor?.some((place, axis) => place >= shapeOf(frame)[axis])) cursor = null;
  if (cursor) outline(...cursor, "#fff");
}

function describeCursor(frame) {
  if (!cursor) {
    if (frame.saturated.length) return "Outlined taxels are pressed too hard to measure.";
    return `${frame.calibrated ? "Calibrated" : "Nominal"} kPa. Point at a taxel to read it.`;
  }
  const [[pads, rows, columns], [pad, row, column]] = [shapeOf(frame), cursor];
  const index = (pad * rows + row) * columns + column;
  const place = `${pads > 1 ? `${frame.pads[pad].name}, row` : "Row"} ${row}, column ${column}`;
  return `${place}: ${frame.pressure[index].toFixed(1)} kPa${frame.saturated.includes(index) ? ", saturated" : ""}`;
}

function moveCursor(place) {
  cursor = place;
  figuresShown = 0;
  redraw();
}

map.onpointermove = map.onpointerdown = ({ offsetX, offsetY }) => {
  if (!state.frame) return;
  const [, rows, columns] = shapeOf(state.frame);
  const under = placePads(state.frame, map).map(({ x, y, cell }, pad) => [
    pad,
    Math.floor((offsetY * devicePixelRatio - y) / cell),
    Math.floor((offsetX * devicePixelRatio - x) / cell),
  ]);
  moveCursor(under.find(([, row, column]) => row >= 0 && row < rows && column >= 0 && column < columns) ?? null);
};
map.onpointerleave = ({ pointerType }) => pointerType === "mouse" && moveCursor(null);
map.onblur = () => moveCursor(null);
map.onkeydown = (event) => {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!step || !state.frame) return;
  event.preventDefault();
  if (!cursor) return moveCursor([0, 0, 0]);
  const [pads, rows, columns] = shapeOf(state.frame);
  const within = (value, count) => Math.max(0, Math.min(count - 1, value));
  // Sideways, the cursor runs on into the next pad.
  const across = within(cursor[0] * columns + cursor[2] + step[1], pads * columns);
  moveCursor([Math.floor(across / columns), within(cursor[1] + step[0], rows), across % columns]);
};

export function toggleSmoothing() {
  $(`[name=smoothing]:not(:checked)`).click();
}

$(".segments").onchange = redraw;
$("#scale").onchange = ({ target }) => set("scale", Number(target.value));
$("#tare").onclick = async () => (await act("tare")) && toast("What is on the sensor now counts as rest.");
$("#ramp").getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(PALETTE.slice().reverse().buffer), 1), 0, 0);

on("scale", (scale) => {
  const ticks = [5, 4, 3, 2, 1, 0].map((fifths) => `${(scale * fifths) / 5}${fifths === 5 ? " kPa" : ""}`);
  $("#ticks").replaceChildren(...ticks.map((text) => element("span", {}, text)));
  redraw();
});
on("frame", (frame) => {
  rememberForce(frame.time, total(frame, "force_n"));
  redraw();
});
on("link sensor", () => {
  $("#tare").disabled = state.link !== "live";
  if (state.link !== "live") state.frame = undefined;
  forgetForces();
  redraw();
});
onResize(map, redraw);
onResize(history, () => drawHistory(history));
