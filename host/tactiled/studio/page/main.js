// The steps, the keyboard and the simulator's controls.

import { $ } from "./dom.js";
import { act, connect, on, set, state } from "./link.js";
import { toggleSmoothing } from "./map.js";
import "./see.js";
import { stopRecording, suggestName } from "./teach.js";
import "./train.js";
import "./try.js";

const STEPS = ["see", "teach", "try"];

function go(step) {
  // What is pressed on another step is not a lesson.
  if (step !== "teach") stopRecording();
  sessionStorage.setItem("step", step);
  for (const other of STEPS) {
    $(`#${other}`).hidden = other !== step;
    Object.assign($(`#${other}-tab`), { ariaSelected: String(other === step), tabIndex: other === step ? 0 : -1 });
  }
}

function focusStep(step) {
  go(step);
  $(`#${step}-tab`).focus();
}

STEPS.forEach((step, place) => {
  $(`#${step}-tab`).onclick = () => go(step);
  $(`#${step}-tab`).onkeydown = ({ key }) => {
    const move = { ArrowLeft: STEPS.length - 1, ArrowRight: 1 }[key];
    if (move) focusStep(STEPS[(place + move) % STEPS.length]);
  };
});
for (const button of document.querySelectorAll("[data-go]")) button.onclick = () => focusStep(button.dataset.go);
$("#use").onclick = $("#use-last").onclick = async () => (await act("use")) && focusStep("try");

on("studio", ({ objects }) => {
  $("#simulator").hidden = !objects.length;
  if ($("#object").length || !objects.length) return;
  $("#object").append(...objects.map((name) => new Option(name)));
  suggestName(objects[0]);
});
$("#object").onchange = ({ target }) => suggestName(target.value);
$("#press").onclick = () => state.studio.objects.length && act("press", { label: $("#object").value });

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.closest("input:not([type=radio]), select, dialog")) return;
  if (STEPS[event.key - 1]) focusStep(STEPS[event.key - 1]);
  if (event.key.toLowerCase() === "b") toggleSmoothing();
  if (event.key.toLowerCase() === "p") $("#press").click();
};

go(sessionStorage.getItem("step") ?? "see");
set("scale", Number($("#scale").value));
set("link", "connecting");
connect();
