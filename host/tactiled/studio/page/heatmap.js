// Draws a frame on a canvas: one pad, a grid of pads, or five as a hand.

import { FONT, colour } from "./dom.js";

// Inferno (van der Walt and Smith, CC0): its lightness only rises, so it reads without colour vision.
const STOPS = ["000004", "160b39", "420a68", "6a176e", "932667", "bc3754", "dd513a", "f37819", "fca50a", "f6d746", "fcffa4"];
const SMOOTH_PIXELS = 192;
// The centre of each fingertip and the root of its finger, in a square of side 1; the thumb comes first.
const FINGERS = [[0.105, 0.6, 0.36, 0.86], [0.285, 0.22, 0.39, 0.64], [0.5, 0.13, 0.53, 0.62], [0.715, 0.2, 0.66, 0.64], [0.895, 0.42, 0.76, 0.74]];
const TIP = 0.18;
// Up to this width there is no room for a hand or for names.
const THUMBNAIL_PIXELS = 100;
const [SKIN, QUIET, PAGE] = ["--raised", "--quiet", "--card"].map(colour);

export const PALETTE = new Uint32Array(
  Uint8Array.from({ length: 1024 }, (_, index) => {
    const [place, channel] = [((index >> 2) / 255) * (STOPS.length - 1), index & 3];
    if (channel === 3) return 255;
    const level = (stop) => parseInt(STOPS[stop].substr(2 * channel, 2), 16);
    return level(Math.floor(place)) + (place % 1) * (level(Math.ceil(place)) - level(Math.floor(place)));
  }).buffer,
);

export const shapeOf = (frame) => [1, ...frame.shape].slice(-3);

/** Where each pad lies on the canvas. */
export function placePads(frame, { width, height }) {
  const [pads, rows, columns] = shapeOf(frame);
  const box = (x, y, cell) => ({ x: x - (columns * cell) / 2, y: y - (rows * cell) / 2, cell });
  if (pads === 5 && width > THUMBNAIL_PIXELS) {
    const [side, left, top] = square(width, height);
    return FINGERS.map(([x, y]) => box(left + x * side, top + y * side, (TIP * side) / Math.max(rows, columns)));
  }
  const across = Math.min(pads, Math.ceil(Math.sqrt((pads * rows) / columns)));
  const down = Math.ceil(pads / across);
  const cell = Math.min(width / across / columns, height / down / rows) * (pads === 1 ? 1 : width > THUMBNAIL_PIXELS ? 0.8 : 0.94);
  return Array.from({ length: pads }, (_, pad) =>
    box((((pad % across) + 0.5) * width) / across, ((Math.floor(pad / across) + 0.5) * height) / down, cell),
  );
}

function square(width, height) {
  const side = Math.min(width, height);
  return [side, (width - side) / 2, (height - side) / 2];
}

const scratch = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

export function drawFrame(canvas, frame, scale, smooth) {
  const context = canvas.getContext("2d");
  const [pads, rows, columns] = shapeOf(frame);
  const large = canvas.width > THUMBNAIL_PIXELS;
  context.clearRect(0, 0, canvas.width, canvas.height);
  if (pads === 5 && large) drawHand(context, canvas);
  context.imageSmoothingEnabled = smooth;
  placePads(frame, canvas).forEach(({ x, y, cell }, pad) => {
    const values = frame.pressure.slice(pad * rows * columns, (pad + 1) * rows * columns);
    const factor = smooth ? Math.ceil(Math.min(cell, SMOOTH_PIXELS / Math.max(rows, columns))) : 1;
    paint(smooth ? bicubic(values, rows, columns, factor) : values, columns * factor, scale);
    context.drawImage(scratch.canvas, x, y, columns * cell, rows * cell);
    if (!smooth && cell > 8) {
      context.fillStyle = PAGE;
      for (let row = 1; row < rows; row++) context.fillRect(x, Math.round(y + row * cell), columns * cell, 1);
      for (let column = 1; column < columns; column++) context.fillRect(Math.round(x + column * cell), y, 1, rows * cell);
    }
    if (pads > 1 && large) {
      const size = Math.max(10 * devicePixelRatio, canvas.width / 42);
      Object.assign(context, { fillStyle: QUIET, font: `${size}px ${FONT}`, textAlign: "center" });
      context.fillText(frame.pads[pad]?.name ?? "", x + (columns * cell) / 2, y + rows * cell + 1.2 * size);
    }
  });
}

function drawHand(context, { width, height }) {
  const [side, left, top] = square(width, height);
  context.setTransform(side, 0, 0, side, left, top);
  Object.assign(context, { strokeStyle: SKIN, fillStyle: SKIN, lineWidth: 0.135, lineCap: "round" });
  context.beginPath();
  for (const [x, y, rootX, rootY] of FINGERS) {
    context.moveTo(x, y);
    context.lineTo(rootX, rootY);
  }
  context.stroke();
  context.beginPath();
  context.roundRect(0.31, 0.55, 0.51, 0.44, [0.06, 0.12, 0.24, 0.16]);
  for (const [x, y] of FINGERS) context.roundRect(x - 0.1, y - 0.1, 0.2, 0.2, 0.02);
  context.fill();
  context.resetTransform();
}

function paint(values, width, scale) {
  const pixels = new Uint32Array(values.length);
  for (let index = 0; index < pixels.length; index++) {
    pixels[index] = PALETTE[Math.max(0, Math.min(255, Math.round((255 * values[index]) / scale)))];
  }
  const image = new ImageData(new Uint8ClampedArray(pixels.buffer), width);
  if (scratch.canvas.width !== width || scratch.canvas.height !== image.height) {
    Object.assign(scratch.canvas, { width, height: image.height });
  }
  scratch.putImageData(image, 0, 0);
}

/** Keys' cubic convolution with a = -0.5, edges repeated. Each pass stretches the rows and transposes. */
export function bicubic(values, rows, columns, factor) {
  return stretch(stretch(values, rows, columns, factor), columns * factor, rows, factor);
}

function stretch(values, lines, length, factor) {
  const result = new Float32Array(lines * length * factor);
  for (let target = 0; target < length * factor; target++) {
    const centre = (target + 0.5) / factor - 0.5;
    for (let tap = Math.floor(centre) - 1; tap <= Math.floor(centre) + 2; tap++) {
      const d = Math.abs(centre - tap);
      const weight = d <= 1 ? (1.5 * d - 2.5) * d * d + 1 : ((2.5 - 0.5 * d) * d - 4) * d + 2;
      const source = Math.max(0, Math.min(length - 1, tap));
      for (let line = 0; line < lines; line++) result[target * lines + line] += weight * values[line * length + source];
    }
  }
  return result;
}
