// Stepping. The slider holds the position; buttons, arrow keys and the timer all move the slider.

// data-looks lists the slides at which a mark's last class changes, as in "0:faint,3:won,4:plain".
/** @param {HTMLElement} mark @param {number} slide */
function showLook(mark, slide) {
  const changes = mark.dataset.looks.split(",").map((change) => change.split(":"));
  const [, look] = changes.findLast(([first]) => +first <= slide);
  if (!mark.className.endsWith(`tv-${look}`)) mark.className = mark.className.replace(/\S+$/, `tv-${look}`);
}

// A long piece scrolls only when its step is out of view, and opens near the token that was asked about.
/** @param {HTMLElement} scroll @param {boolean} atStart */
function scrollToStep(scroll, atStart) {
  const won = scroll.querySelector(".tv-bar.tv-won");
  const { scrollLeft, scrollWidth, clientWidth, dir, dataset } = scroll;
  if (won && (won.offsetLeft < scrollLeft + 20 || won.offsetLeft + won.offsetWidth > scrollLeft + clientWidth - 20)) {
    scroll.scrollLeft = won.offsetLeft + (won.offsetWidth - clientWidth) / 2;
  } else if (atStart && dataset.near) {
    scroll.scrollLeft = (dir === "rtl" ? -1 : 1) * (+dataset.near * scrollWidth - clientWidth / 2);
  }
}

/** @param {HTMLElement} root @param {HTMLInputElement} slider */
function showSlide(root, slider) {
  const [at, last] = [+slider.value, +slider.max];
  const { noun, total = last } = root.querySelector(".tv-position").dataset;
  const counted = `${noun} ${(at + 1).toLocaleString("en")} of ${(+total).toLocaleString("en")}`;
  slider.ariaValueText = root.querySelector(".tv-position").textContent = at < 0 ? "Start" : at < last ? counted : "Result";
  root.querySelector('[data-move="next"]').ariaDisabled = String(at === last);
  for (const pane of root.querySelectorAll(".tv-pane")) {
    const sentences = pane.querySelectorAll(".tv-sentence");
    const slide = Math.min(at + 1, sentences.length - 1);
    for (const [index, sentence] of sentences.entries()) sentence.classList.toggle("tv-current", index === slide);
    for (const mark of pane.querySelectorAll("[data-looks]")) showLook(mark, slide);
  }
  for (const scroll of root.querySelectorAll(".tv-pane .tv-scroll")) scrollToStep(scroll, at < 0);
}

// It returns what to call after each redrawing.
/** @param {HTMLElement} root @param {(action: string, value: string) => void} act */
export function linkPlayer(root, act) {
  const slider = () => root.querySelector(".tv-slider");
  /** @param {string} how */
  const move = (how) => {
    const { min, value, max } = slider();
    slider().value = String({ first: min, back: +value - 1, next: +value + 1, last: max }[how]);
    slider().dispatchEvent(new Event("input", { bubbles: true }));
  };
  let timer = 0;
  /** @param {boolean} on */
  const play = (on) => {
    clearInterval(timer);
    root.querySelector('[data-move="play"]')?.replaceChildren(on ? "Pause" : "Play");
    const played = slider();
    timer = on && setInterval(() => (played.isConnected && +played.value < +played.max ? move("next") : play(false)), 1200);
    if (on) move(played.value === played.max ? "first" : "next");
  };
  // Any other change is about to change the steps.
  root.addEventListener("input", ({ target }) => (target === slider() ? showSlide(root, slider()) : play(false)));
  root.addEventListener("click", ({ target }) => {
    const how = target.dataset.move;
    if (how || target.closest("[data-action], [data-low]")) play(how === "play" && !timer);
    if (how && how !== "play") move(how);
  });
  /** @type {Record<string, string>} A presenter's remote sends PageUp and PageDown. */
  const keys = { ArrowLeft: "back", ArrowRight: "next", PageUp: "back", PageDown: "next", Home: "first", End: "last" };
  root.addEventListener("keydown", (event) => {
    const how = event.key === " " && event.target === root ? "next" : keys[event.key];
    const hasOwnKeys = event.target.closest("textarea, select, input:not(.tv-slider), .tv-menu, .tv-tokens");
    const go = root.querySelector("[data-focus]") && { ArrowUp: "-1", ArrowDown: "1" }[event.key];
    if (hasOwnKeys || event.altKey || event.ctrlKey || event.metaKey || !slider() || !(go || how)) return;
    event.preventDefault();
    play(false);
    if (go) act("go", go);
    else move(how);
  });
  return () => slider() && showSlide(root, slider());
}
