// The model card of the Teach step: progress, the held-out score, and what was confused.

import { $, element, percent, sentence, setText, withShare } from "./dom.js";
import { act, on, state } from "./link.js";
import { taught } from "./teach.js";
import { ownTouches, thumbnail } from "./touches.js";

const LEAST_TOUCHES = 2;
export const ownReport = () => (Object.hasOwn(state.reports, state.sensor) ? state.reports[state.sensor] : null);

function obstacle() {
  const objects = [...taught()];
  if (objects.length < 2) return "Teach at least two objects, then train.";
  const thin = objects.find(([, touches]) => touches.length < LEAST_TOUCHES);
  if (thin) return `“${thin[0]}” needs more than one touch. Add some, or delete it.`;
  return state.link === "live" || state.link === "no-board" ? "" : "Training needs the daemon, for the sensor's settings.";
}

function isStale(report) {
  const labels = new Map(report.answers.map(([id, label]) => [id, label]));
  const kept = [...taught().values()].flat();
  return kept.length !== labels.size || kept.some((touch) => labels.get(touch.id) !== touch.label);
}

function matrix({ labels, answers }) {
  const row = (label) => {
    const given = answers.filter(([, truth, answer]) => truth === label && answer).map(([, , answer]) => answer);
    const cell = (other) => {
      const count = given.filter((answer) => answer === other).length;
      const className = !count ? "none" : other === label ? "right" : "";
      return withShare(element("td", { className }, String(count)), count && 0.35 + (0.65 * count) / given.length);
    };
    return element("tr", {}, element("th", { scope: "row", title: label }, label), ...labels.map(cell));
  };
  const heads = labels.map((label) => element("th", { scope: "col", title: label }, label));
  return element(
    "table",
    { className: labels.length > 5 ? "many" : "" },
    element("caption", {}, "Rows: pressed. Columns: answered."),
    element("thead", {}, element("tr", {}, element("td", {}), ...heads)),
    element("tbody", {}, ...labels.map(row)),
  );
}

function mistakes({ answers }) {
  const touches = new Map(ownTouches().map((touch) => [touch.id, touch]));
  const wrong = answers.filter(([id, label, answer]) => answer && answer !== label && touches.has(id));
  const item = ([id, label, answer]) => {
    const text = `${label}, taken for ${answer}`;
    const button = thumbnail(touches.get(id), "mistake", text);
    button.classList.add("confused");
    return element("li", {}, button, text);
  };
  return wrong.length ? [element("p", { className: "eyebrow" }, "Confused touches"), element("ul", { className: "mistakes" }, ...wrong.map(item))] : [];
}

function reportParts(report) {
  const notes = report.notes.map((text) => element("p", { className: "notice" }, text));
  if (!report.score) return [element("p", {}, "There were too few touches to hold any out for a score."), ...notes];
  const { accuracy, samples, held_out } = report.score;
  const unseen = held_out === "groups" ? "their session was" : "they were";
  const score = element(
    "div",
    {},
    element("p", { className: "score" }, percent(accuracy)),
    element("p", {}, `${Math.round(accuracy * samples)} of ${samples} touches were named correctly while ${unseen} held out of training.`),
  );
  const outcome = element("div", { className: "outcome" }, score, element("div", { className: "matrix" }, matrix(report)));
  return [outcome, ...mistakes(report), ...notes];
}

on("reports shelf sensor training", () => {
  const report = !state.training.step && ownReport();
  $("#report").replaceChildren(...(report ? reportParts(report) : []));
});

on("reports shelf sensor training link status", () => {
  const { step, done, error } = state.training;
  const [report, blocked] = [ownReport(), obstacle()];
  const stale = report && isStale(report);
  const atWork = report && state.status?.model?.path === report.model;
  $("#progress").hidden = $("#cancel").hidden = !step;
  if (done) $("#progress").value = done;
  else $("#progress").removeAttribute("value");
  Object.assign($("#train"), { hidden: Boolean(step), disabled: Boolean(blocked) });
  $("#train").classList.toggle("primary", !blocked && (!report || stale));
  setText($("#train"), report ? "Train again" : "Train");
  Object.assign($("#use"), { hidden: Boolean(step) || !report, disabled: Boolean(atWork) });
  $("#use").classList.toggle("primary", !stale && !atWork);
  setText($("#use"), atWork ? "At work" : "Put it to work");
  const idle = stale ? "The touches have changed since this model was trained." : report ? "" : "Ready to train.";
  setText($("#training"), error ? sentence(error) : step ? `${step}…` : blocked || idle);
  $("#training").className = error ? "notice bad" : "";
});

let wasTraining = false;
on("training", ({ step }) => {
  if (wasTraining && !step) $("#report").parentElement.scrollIntoView({ block: "nearest" });
  // The button that had the keyboard's focus has just been hidden.
  if (wasTraining !== Boolean(step) && document.activeElement.matches("body, #train, #cancel")) {
    $(step ? "#cancel" : ownReport() ? "#use" : "#train").focus({ preventScroll: true });
  }
  wasTraining = Boolean(step);
});

$("#train").onclick = () => act("train");
$("#cancel").onclick = () => act("cancel");
