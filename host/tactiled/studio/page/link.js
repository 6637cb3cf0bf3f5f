// The page's state, and the socket that keeps it current.

import { toast } from "./dom.js";

const SILENCE_MS = 3000;

/** The newest message of each topic. `link` is "connecting", "live", "no-board", "no-daemon" or "no-studio". */
export const state = {
  link: "connecting",
  sensor: localStorage.getItem("sensor"),
  sensors: [],
  scale: 300,
  studio: { objects: [] },
  shelf: { touches: [], problems: [] },
  teaching: {},
  training: {},
  reports: {},
};

const listeners = [];
const heard = new Map();
let socket;
let opened = 0;
let owed = 0;

/** `topics` are set apart by spaces. */
export function on(topics, listener) {
  listeners.push([topics.split(" "), listener]);
}

export function set(topic, value) {
  state[topic] = value;
  for (const [topics, listener] of listeners) if (topics.includes(topic)) listener(value);
}

/** Resolves to whether it worked; a refusal is shown to the user. */
export async function act(action, details = {}) {
  try {
    const body = JSON.stringify({ do: action, sensor: state.sensor ?? "", ...details });
    const response = await fetch("act", { method: "POST", body });
    const answer = await response.json();
    if (!response.ok) toast(answer.error, { bad: true });
    else if (answer?.sensor === state.sensor) set("status", answer);
    return response.ok;
  } catch {
    toast("The studio is not running. Start it again, and open the address that it prints.", { bad: true });
    return false;
  }
}

export function chooseSensor(name) {
  localStorage.setItem("sensor", name);
  Object.assign(state, { status: undefined, frame: undefined, result: undefined });
  set("sensor", name);
  connect();
}

export function connect() {
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  const url = new URL("live", document.baseURI.replace(/^http/, "ws"));
  if (state.sensor) url.searchParams.set("sensor", state.sensor);
  socket = new WebSocket(url);
  owed = 0;
  socket.onopen = () => (opened = performance.now());
  socket.onmessage = ({ data }) => {
    const space = data.indexOf(" ");
    receive(data.slice(0, space), JSON.parse(data.slice(space + 1)));
  };
  socket.onclose = () => {
    set("link", "no-studio");
    setTimeout(connect, 2000);
  };
}

function receive(topic, message) {
  if (topic === "frame") {
    owed += 1;
    acknowledge();
  }
  if (topic === "status") heard.set(message.sensor, performance.now());
  if (topic !== "status" || message.sensor === state.sensor) set(topic, message);
  if (topic === "status") assess();
}

/** The studio sends a frame only for an acknowledgement, so a hidden or busy tab builds no queue. */
function acknowledge() {
  for (; owed && !document.hidden && socket.readyState === WebSocket.OPEN; owed -= 1) socket.send("");
}

function assess() {
  if (socket?.readyState !== WebSocket.OPEN) return;
  const now = performance.now();
  const sensors = [...heard.keys()].filter((name) => now - heard.get(name) < SILENCE_MS).sort();
  if (String(sensors) !== String(state.sensors)) set("sensors", sensors);
  // The sensor that was chosen last time gets the time of one status to show itself.
  const waited = now - opened > 1500;
  const present = sensors.includes(state.sensor) && state.status;
  if (sensors.length && !sensors.includes(state.sensor) && (waited || !state.sensor)) return chooseSensor(sensors[0]);
  const link = present ? (state.status.connected ? "live" : "no-board") : waited ? "no-daemon" : "connecting";
  if (link !== state.link) set("link", link);
}

document.addEventListener("visibilitychange", acknowledge);
setInterval(assess, 250);
