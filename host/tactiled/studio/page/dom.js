// Text only ever enters the page as text nodes, never as HTML.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== null && child !== false));
  return node;
}

/** Leaves equal text alone, so that a screen reader does not repeat it. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function withShare(node, share) {
  node.style.setProperty("--share", `${100 * share}%`);
  return node;
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const touchCount = (count) => `${count} touch${count === 1 ? "" : "es"}`;
export const sentence = (text) => text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
export const FONT = getComputedStyle(document.documentElement).fontFamily;
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

/** Keeps a canvas at the screen's own resolution. */
export function onResize(canvas, redraw) {
  new ResizeObserver(() => {
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    redraw();
  }).observe(canvas);
}

let toastTimer;

export function toast(text, { bad = false, undo = null } = {}) {
  const box = $("#toast");
  const button = element("button", { className: "small" }, undo ? "Undo" : "Close");
  button.onclick = () => {
    box.hidden = true;
    undo?.();
  };
  box.replaceChildren(sentence(text), button);
  Object.assign(box, { className: bad ? "bad" : "", hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), bad ? 15000 : 6000);
}
