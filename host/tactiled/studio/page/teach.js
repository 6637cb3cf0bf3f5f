// The Teach step: recording touches under a name, and the objects taught so far.

import { $, element, sentence, setText, touchCount } from "./dom.js";
import { act, on, state } from "./link.js";
import { ownTouches, thumbnail } from "./touches.js";

const GOOD_COUNT = 10;
const recording = () => state.teaching.sensor === state.sensor && state.teaching.label;

/** The kept touches of each label. */
export function taught() {
  const objects = new Map();
  for (const touch of ownTouches().filter((touch) => !touch.deleted)) {
    if (!objects.has(touch.label)) objects.set(touch.label, []);
    objects.get(touch.label).push(touch);
  }
  return objects;
}

export function stopRecording() {
  if (recording()) act("stop");
}

export function suggestName(name) {
  if (!recording()) $("#name").value = name;
}

function objectRow([label, touches]) {
  const more = element("button", { className: "small", ariaLabel: `Add touches of ${label}` }, "Add");
  more.onclick = () => act("teach", { label });
  const thumbnails = touches.map((touch, index) => thumbnail(touch, "shelf", `${label}, touch ${index + 1}`));
  return element(
    "section",
    { ariaLabel: label },
    element("div", {}, element("h3", {}, label), element("p", {}, touchCount(touches.length))),
    element("div", { className: "thumbs" }, ...thumbnails),
    more,
  );
}

function prompt() {
  const [label, objects] = [recording(), taught()];
  if (state.teaching.error) return `Recording stopped: ${state.teaching.error}`;
  if (label) {
    const count = objects.get(label)?.length ?? 0;
    const advice = count < GOOD_COUNT
      ? `Press it and lift it, at a new angle each time. ${count} of about ${GOOD_COUNT} saved.`
      : `${count} saved, which is a good start. Stop, and name the next object.`;
    return `Recording “${label}”. ${state.teaching.notice ?? advice}`;
  }
  if (state.link !== "live") return "Recording needs a live sensor.";
  if (!objects.size) return "Nothing has been taught yet. Name an object, choose Record, and press it on the sensor about ten times.";
  return "Choose a touch to relabel or delete it.";
}

on("shelf sensor", () => {
  const focused = document.activeElement;
  const objects = taught();
  // The newest object comes first, next to the form.
  $("#objects").replaceChildren(...[...objects].reverse().map(objectRow));
  $("#names").replaceChildren(...[...objects.keys()].map((label) => new Option(label)));
  const deleted = ownTouches().filter((touch) => touch.deleted);
  $("#bin").hidden = !deleted.length;
  setText($("#bin summary"), `Deleted: ${touchCount(deleted.length)}`);
  $("#bin div").replaceChildren(...deleted.map((touch) => thumbnail(touch, "shelf", `${touch.label}, deleted`)));
  $("#shelf-problem").hidden = !state.shelf.problems.length;
  setText($("#shelf-problem"), sentence(state.shelf.problems.join(" ")));
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
});

let wasRecording = false;
on("shelf sensor teaching link", () => {
  const label = recording();
  if (label || wasRecording) $("#name").value = label || "";
  if (wasRecording && !label && document.activeElement === $("#record")) $("#name").focus();
  wasRecording = Boolean(label);
  $("#name").readOnly = wasRecording;
  setText($("#record"), label ? "Stop" : "Record");
  $("#record").disabled = !label && state.link !== "live";
  $("#record").classList.toggle("primary", !label);
  setText($("#prompt"), prompt());
  $("#prompt").className = state.teaching.error ? "notice bad" : label ? "recording" : "";
});

$("#lesson").onsubmit = (event) => {
  event.preventDefault();
  $("#record").focus();
  if (recording()) act("stop");
  else act("teach", { label: $("#name").value });
};
