// The state of the link: in the header, over the map, and on the See step.

import { $, element, sentence, setText } from "./dom.js";
import { shapeOf } from "./heatmap.js";
import { act, chooseSensor, on, state } from "./link.js";

const PILLS = { connecting: "Connecting", live: "Live", "no-board": "No board", "no-daemon": "No daemon", "no-studio": "Stopped" };

/** A title, an explanation and a command. */
function outage() {
  return {
    connecting: ["Connecting", "Listening for the daemon.", ""],
    "no-board": ["The board is not answering", sentence(state.status?.problem ?? "Check its USB cable."), ""],
    "no-daemon": [
      "The daemon is not running",
      `Nothing is publishing at ${state.studio.endpoint}. Start it with your board's port, and this page will find it.`,
      "tactiled --port /dev/ttyACM0",
    ],
    "no-studio": [
      "The studio has stopped",
      "What you taught is saved. Start it again, and open the new address that it prints.",
      "tactile studio",
    ],
  }[state.link];
}

function facts(status) {
  const shape = state.frame && shapeOf(state.frame);
  const count = (number) => number?.toLocaleString("en");
  return {
    Sensor: status?.sensor,
    Taxels: shape && (shape[0] > 1 ? `${shape[0]} pads of ` : "") + `${shape[1]} × ${shape[2]}`,
    Pressure: status && (status.calibrated ? "Calibrated" : "Nominal curve"),
    Port: status?.port,
    Speed: status?.connected && `${count(status.baud)} baud`,
    Firmware: status?.firmware,
    "Frame rate": status && `${Math.round(status.rate)} a second`,
    Frames: count(status?.frames),
    Lost: count(status?.lost),
    Corrupt: count(status?.corrupt),
    Resets: count(status?.resets),
    Overloads: count(status?.overloads),
  };
}

on("link status studio", () => {
  const { link } = state;
  const status = link === "live" || link === "no-board" ? state.status : undefined;
  setText($("#link"), PILLS[link]);
  $("#link").classList.toggle("on", link === "live");
  setText($("#vitals"), status?.connected ? `${Math.round(status.rate)} frames/s · ${status.lost} lost` : "");
  $("#outage").hidden = link === "live";
  outage()?.forEach((text, place) => setText($("#outage").children[place], text));
  $("#problem").hidden = !(status?.connected && status.problem);
  setText($("#problem"), sentence(status?.problem ?? ""));
  const fact = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value || "–"));
  $("#facts").replaceChildren(...Object.entries(facts(status)).map(fact));
});

on("sensors sensor", () => {
  $("#sensors").hidden = state.sensors.length < 2;
  $("#sensors").replaceChildren(...state.sensors.map((name) => new Option(name, name, false, name === state.sensor)));
});
$("#sensors").onchange = ({ target }) => {
  act("stop");
  chooseSensor(target.value);
};
