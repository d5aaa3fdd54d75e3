// A saved page shows one of its screens at a time: see `packed` in export.py.

import { linkScreen, redraw } from "./screen.js";

/** @typedef {{ spans: number[][], rows: number[] }} Where The places and the tokenizers that a player is for. */

const root = document.querySelector(".tv-live");
const stored = root.querySelector(".tv-screens")?.textContent;
const bytes = Uint8Array.from(atob(stored ?? ""), (each) => each.charCodeAt(0));
const lines = stored ? await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text() : "";
/** @type {[Where & number, string][]} A training's are found by their steps. */
const screens = lines.split("\n").slice(0, -1).map((line) => JSON.parse(line));
let focus = +root.querySelector("[data-focus]")?.dataset.focus;
/** @type {number[]} The row whose token was clicked, or the pair that was chosen. */
let rows = [];

/** @param {[unknown, string] | undefined} screen */
function show(screen) {
  const missing = '<div class="tv-note" data-focus>This page had no room for the steps of this place.</div>';
  redraw(root.querySelector(".tv-screen"), screen?.[1] ?? missing);
  root.querySelector("[data-focus]")?.setAttribute("data-focus", String(focus));
  update();
}

/** @param {string} action @param {string} value */
function act(action, value) {
  const numbers = value.trim().split(" ").map(Number);
  if (action === "open") focus = numbers.shift();
  if (action === "go") {
    /** @type {number[]} */
    const all = JSON.parse(root.querySelector("[data-differences]").dataset.differences);
    const next = numbers[0] > 0 ? (all.find((each) => each > focus) ?? all[0]) : (all.findLast((each) => each < focus) ?? all.at(-1));
    focus = next ?? focus;
  }
  if (action !== "go" || rows.length < 2) rows = action === "go" ? [] : numbers;
  const here = screens.filter(([where]) => where.spans.some(([low, high]) => low <= focus && focus < high));
  show(here.find(([where]) => rows.every((row) => where.rows.includes(row))));
  if (action === "go") root.querySelector(".tv-open")?.scrollIntoView({ block: "nearest" });
}

const update = linkScreen(root, act);
if (Number.isNaN(focus)) {
  // A training's result is its second screen.
  root.addEventListener("input", ({ target: { value } }) => {
    show(value === root.querySelector(".tv-slider").max ? screens[1] : screens.find(([step]) => step === +value));
  });
}
update();
