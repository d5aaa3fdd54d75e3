// Stepping. The slider holds the position; buttons, arrow keys and the timer all move the slider.

// data-looks lists the slides at which a mark's look changes, as in "0:faint,3:won,4:plain".
/** @param {HTMLElement} mark @param {number} slide */
function showLook(mark, slide) {
  const changes = mark.dataset.looks.split(",").map((change) => change.split(":"));
  /** @param {string} look */
  const classes = (look) => look.split(" ").map((name) => `tv-${name}`);
  const wanted = classes(changes.findLast(([first]) => +first <= slide)[1]);
  for (const name of changes.flatMap(([, look]) => classes(look))) mark.classList.toggle(name, wanted.includes(name));
}

/** @param {Player} player */
export function showSlide(player) {
  const slider = player.querySelector(".tv-slider");
  if (!slider) return;
  const [at, last] = [+slider.value, +slider.max];
  for (const pane of player.querySelectorAll(".tv-pane")) {
    const sentences = pane.querySelectorAll(".tv-sentence");
    const slide = Math.min(at, sentences.length - 1);
    for (const [index, sentence] of sentences.entries()) sentence.hidden = index !== slide;
    for (const mark of pane.querySelectorAll("[data-looks]")) showLook(mark, slide);
  }
  const position = player.querySelector(".tv-position");
  const { noun, total = last } = position.dataset;
  position.textContent = at < last ? `${noun} ${(at + 1).toLocaleString("en")} of ${(+total).toLocaleString("en")}` : "result";
}

/** @param {Player} player @param {string} how */
function move(player, how) {
  const slider = player.querySelector(".tv-slider");
  if (!slider) return;
  const at = +slider.value;
  slider.value = String({ first: 0, back: at - 1, next: at + 1, last: slider.max }[how]);
  slider.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {Player} player @param {boolean} on */
export function play(player, on) {
  clearInterval(player.timer);
  player.timer = null;
  player.querySelector('[data-move="play"]')?.replaceChildren(on ? "pause" : "play");
  if (!on) return;
  const slider = player.querySelector(".tv-slider");
  if (slider.value === slider.max) move(player, "first");
  player.timer = setInterval(() => {
    if (player.isConnected && +slider.value < +slider.max) move(player, "next");
    else play(player, false);
  }, 1200);
}

/** @param {HTMLElement} root */
export function linkPlayers(root) {
  /** @type {Record<string, string>} */
  const keys = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last" };
  root.addEventListener("input", (event) => {
    if (event.target.matches(".tv-slider")) showSlide(event.target.closest(".tv-player"));
    else for (const player of root.querySelectorAll(".tv-player")) play(player, false); // its steps are about to change
  });
  root.addEventListener("click", (event) => {
    const how = event.target.dataset.move;
    if (!how) return;
    /** @type {Player} */
    const player = event.target.closest(".tv-player");
    play(player, how === "play" && !player.timer);
    if (how !== "play") move(player, how);
  });
  root.addEventListener("keydown", (event) => {
    const player = event.target.closest(".tv-player");
    if (!player || !keys[event.key] || event.target.matches("select") || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    play(player, false);
    move(player, keys[event.key]);
  });
}
