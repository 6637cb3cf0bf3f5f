// Force over the last ten seconds.

import { FONT, colour } from "./dom.js";

const SPAN_S = 10;
const [LINE, QUIET, ACCENT] = ["--line", "--quiet", "--accent"].map(colour);
let points = [];

export function forgetForces() {
  points = [];
}

export function rememberForce(time, newtons) {
  if (time < points.at(-1)?.[0]) forgetForces();
  points.push([time, newtons]);
  while (points[0][0] < time - SPAN_S) points.shift();
}

export function drawHistory(canvas) {
  const context = canvas.getContext("2d");
  const unit = devicePixelRatio;
  const [left, top, bottom] = [44 * unit, 7 * unit, canvas.height - 18 * unit];
  const highest = Math.max(1, ...points.map(([, newtons]) => newtons));
  const decade = 10 ** Math.floor(Math.log10(highest));
  const full = [1, 2, 5, 10].find((step) => step * decade >= highest) * decade;
  const now = points.at(-1)?.[0];

  context.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(context, { font: `${11 * unit}px ${FONT}`, textAlign: "right", textBaseline: "middle" });
  for (const [y, text] of [[top, `${full} N`], [bottom, "0"]]) {
    context.fillStyle = LINE;
    context.fillRect(left, y, canvas.width, 1);
    context.fillStyle = QUIET;
    context.fillText(text, left - 6 * unit, y);
  }
  context.fillText("now", canvas.width, bottom + 11 * unit);
  context.textAlign = "left";
  context.fillText(`${SPAN_S} s ago`, left, bottom + 11 * unit);

  const x = (time) => canvas.width - ((now - time) / SPAN_S) * (canvas.width - left);
  context.beginPath();
  let drawn = -Infinity;
  for (const [time, newtons] of points) {
    if (x(time) - drawn < unit && time !== now) continue;
    drawn = x(time);
    context.lineTo(drawn, bottom - (newtons / full) * (bottom - top));
  }
  Object.assign(context, { strokeStyle: ACCENT, fillStyle: `${ACCENT}22`, lineWidth: 1.5 * unit, lineJoin: "bevel" });
  context.stroke();
  context.lineTo(canvas.width, bottom);
  context.lineTo(x(points[0]?.[0]), bottom);
  context.fill();
}
