// A saved page holds a player for each place, and shows the one that was clicked.

import { linkHover } from "./hover.js";
import { linkPlayers, showSlide } from "./player.js";

const root = document.querySelector(".tv-live");
const sections = [...root.querySelectorAll("[data-spans]")];
linkHover(root, (position) => {
  /** @param {number[]} span */
  const holds = ([low, high]) => low <= +position && +position < high;
  for (const section of sections) section.hidden = !JSON.parse(section.dataset.spans).some(holds);
  const shown = sections.find((section) => !section.hidden);
  root.querySelector(".tv-unsaved")?.toggleAttribute("hidden", Boolean(shown));
  shown?.querySelector(".tv-player").focus({ preventScroll: true });
});
linkPlayers(root);
root.querySelectorAll(".tv-player").forEach(showSlide);

// A training history holds each slide as its changes from the one before: see as_changes in export.py.
const stored = root.querySelector(".tv-changes");
if (stored) {
  /** @type {(string | [number, number])[][]} */
  const history = JSON.parse(stored.textContent);
  let parts = [""];
  const slides = history.map((changes) => {
    const html = changes.map((change) => (Array.isArray(change) ? parts.slice(...change).join("") : change)).join("");
    parts = html.split(/(?=<div|<span class="tv-word")/);
    return html;
  });
  const show = () => {
    const slide = slides[+root.querySelector(".tv-slider").value];
    root.querySelector(".tv-rebuilt").innerHTML = slide ?? "";
    root.querySelector(".tv-result").hidden = slide !== undefined;
  };
  root.addEventListener("input", show);
  show();
}
