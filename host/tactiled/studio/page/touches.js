// Thumbnails of the saved touches, and the dialog that relabels, deletes and restores one.

import { $, element, setText, toast } from "./dom.js";
import { drawFrame } from "./heatmap.js";
import { act, on, state } from "./link.js";

const pictures = new Map();
const buttons = new Map();
const dialog = $("#inspector");
let inspected;

export const ownTouches = () => state.shelf.touches.filter((touch) => touch.sensor === state.sensor);

async function drawTouch(canvas, id) {
  if (!pictures.has(id)) {
    const response = await fetch(`picture?touch=${encodeURIComponent(id)}`).catch(() => null);
    if (!response?.ok) return;
    pictures.set(id, await response.json());
  }
  drawFrame(canvas, pictures.get(id), state.scale, true);
}

// Pictures are computed from raw counts, so only those in sight are asked for, and one at a time:
// a browser has six connections, and a click must not queue behind them.
let queue = Promise.resolve();
const sight = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    sight.unobserve(target);
    queue = queue.then(() => drawTouch(target.firstChild, target.value)).catch(reportError);
  }
});

/** The same button each time for one `place` on the page, so that its picture is drawn once. */
export function thumbnail(touch, place, description) {
  const key = `${place} ${touch.id}`;
  if (!buttons.has(key)) {
    const canvas = element("canvas", { width: 92, height: 92 });
    buttons.set(key, element("button", { className: "thumb", value: touch.id }, canvas));
    sight.observe(buttons.get(key));
  }
  return Object.assign(buttons.get(key), {
    ariaLabel: description,
    title: description,
    onclick: () => inspect(touch),
    onkeydown: ({ key, target }) => {
      if (key !== "Delete" || touch.deleted) return;
      (target.nextElementSibling ?? target.previousElementSibling)?.focus();
      setDeleted(touch, true);
    },
  });
}

async function setDeleted(touch, deleted) {
  if (!(await act("edit", { touches: [touch.id], deleted }))) return;
  toast(`${deleted ? "Deleted" : "Restored"} a touch of “${touch.label}”.`, { undo: () => setDeleted(touch, !deleted) });
}

function inspect(touch) {
  inspected = touch;
  setText($("#inspector-title"), `A touch of “${touch.label}”`);
  setText($("#remove"), touch.deleted ? "Restore" : "Delete");
  $("#inspector input").value = touch.label;
  $("#inspector canvas").getContext("2d").reset();
  drawTouch($("#inspector canvas"), touch.id);
  dialog.showModal();
}

$("#close").onclick = () => dialog.close();
$("#remove").onclick = () => {
  dialog.close();
  setDeleted(inspected, !inspected.deleted);
};
$("#inspector form").onsubmit = (event) => {
  event.preventDefault();
  dialog.close();
  act("edit", { touches: [inspected.id], label: $("#inspector input").value });
};
on("scale", () => buttons.forEach((button) => sight.observe(button)));
