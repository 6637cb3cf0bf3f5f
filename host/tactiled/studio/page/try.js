// The Try step: the answer for one touch, and the evidence from several.

import { $, element, percent, setText, touchCount, withShare } from "./dom.js";
import { act, on, state } from "./link.js";
import { ownReport } from "./train.js";

const MOST_BARS = 6;
let answer = null;
let ending = null;
let verdict = null;
/** The answer for each touch of the present exploration, by its place in it. */
let steps = new Map();
let model;

const certainty = (share) => (share > 0.99 ? "over 99%" : percent(share));

function bars(prediction) {
  const ranked = Object.entries(prediction?.probabilities ?? {}).sort(([, one], [, other]) => other - one);
  return ranked.slice(0, MOST_BARS).flatMap(([label, share], rank) => [
    element("span", { title: label }, label),
    withShare(element("div", { className: rank === 0 && prediction.known ? "best" : "" }), share),
    element("span", {}, percent(share)),
  ]);
}

/** A heading, the answer in words, and a detail. */
function wording() {
  if (!answer) return ["Ready", "Press an object", "The answer appears here as soon as the grasp is steady."];
  const heading = answer.final ? `Touch ${answer.touch}` : "Settling";
  if (answer.known) return [heading, answer.label, `${percent(answer.confidence)} sure.`];
  if (ending?.touch === answer.touch && (ending.brief || ending.reason !== "released")) {
    return [heading, "Too short to tell", "Press again, and hold it for a moment."];
  }
  return [heading, "Not something I was taught", `The nearest is “${answer.label}”, but it is not close enough.`];
}

function evidenceWording() {
  if (!verdict) return "Where one touch leaves doubt, press the same object again and let the evidence add up.";
  if (!verdict.touches) return verdict.finished ? "No touch was counted." : "Press the same object a few times.";
  const conclusion = verdict.known ? `${verdict.label}, ${certainty(verdict.certainty)} certain` : "not something I was taught";
  return `${verdict.finished ? "Finished after" : "After"} ${touchCount(verdict.touches)}: ${conclusion}.`;
}

function show() {
  const reachable = state.link === "live" || state.link === "no-board";
  const working = reachable && state.status?.model;
  $("#no-model").hidden = Boolean(working);
  $("#answer").hidden = $("#evidence").hidden = !working;
  Object.assign($("#use-last"), { hidden: !ownReport(), disabled: !reachable });
  const cure = ownReport() ? "You have trained one that the daemon is not using." : "Teach two or more objects and train; the answers then appear here.";
  setText($("#no-model p"), reachable ? cure : "The daemon gives the answers, so they come once it is running.");
  const origin = working?.simulated ? ", taught on simulated touches" : "";
  setText($("#model"), working ? `${working.labels.length} objects${origin}. Model file: ${working.path}` : "");

  wording().forEach((text, place) => setText($(`#answer ${[".eyebrow", ".verdict", ".detail"][place]}`), text));
  $("#answer .verdict").className = `verdict ${answer?.known ? "" : "unsure"} ${answer?.final === false ? "early" : ""}`;
  $("#answer .bars").replaceChildren(...bars(answer));

  const exploring = verdict && !verdict.finished;
  setText($("#explore"), exploring ? "Next object" : "Start");
  $("#conclude").hidden = !exploring;
  setText($("#evidence .detail"), evidenceWording());
  const step = ([place, { known, label, exploration }]) => {
    const level = withShare(element("div", {}), exploration.certainty);
    const name = element("span", { title: label }, `${place}. ${known ? label : "not taught"}`);
    return element("li", {}, element("b", {}, certainty(exploration.certainty)), level, name);
  };
  $("#evidence .steps").replaceChildren(...[...steps].map(step));
  $("#evidence .bars").replaceChildren(...bars(verdict));
}

function follow(newest) {
  // A status may have been on its way while a result overtook it.
  if (newest && newest.id === verdict?.id && newest.touches < verdict.touches) return;
  if (newest?.id !== verdict?.id) steps = new Map();
  verdict = newest ?? null;
}

on("result", (result) => {
  if (result.touch === null) return;
  answer = result;
  if (result.final && result.exploration?.touches) {
    follow(result.exploration);
    if (!steps.has(verdict.touches)) steps.set(verdict.touches, result);
  }
  show();
});
on("contact", (contact) => {
  if (contact.state === "end") ending = contact;
  show();
});
on("status sensor", () => {
  const working = `${state.sensor} ${state.status?.run} ${state.status?.model?.path}`;
  if (working !== model) [model, answer, verdict, ending] = [working, null, null, null];
  follow(state.status?.exploration);
  show();
});
on("link", () => (answer = null));
on("link reports", show);

$("#explore").onclick = () => act("explore");
$("#conclude").onclick = () => act("conclude");
