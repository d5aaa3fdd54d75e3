// Stepping. The slider holds the position; buttons, arrow keys and the timer all move the slider.

function showFrame(player) {
  const slider = player.querySelector(".tv-slider");
  if (!slider) return;
  const [at, last] = [+slider.value, +slider.max];
  for (const pane of player.querySelectorAll(".tv-pane")) {
    const frames = pane.querySelectorAll(".tv-frame");
    frames.forEach((frame, index) => (frame.hidden = index !== Math.min(at, frames.length - 1)));
  }
  const position = player.querySelector(".tv-position");
  const noun = position.dataset.noun;
  position.textContent = at < last ? `${noun} ${(at + 1).toLocaleString("en")} of ${last.toLocaleString("en")}` : "result";
}

function move(player, how) {
  const slider = player.querySelector(".tv-slider");
  const at = +slider.value;
  slider.value = { first: 0, back: at - 1, next: at + 1, last: slider.max }[how];
  slider.dispatchEvent(new Event("input", { bubbles: true }));
}

function play(player, on) {
  clearInterval(player.timer);
  player.timer = null;
  player.querySelector('[data-move="play"]').textContent = on ? "pause" : "play";
  if (!on) return;
  const slider = player.querySelector(".tv-slider");
  if (slider.value === slider.max) move(player, "first");
  player.timer = setInterval(() => {
    if (player.isConnected && +slider.value < +slider.max) move(player, "next");
    else play(player, false);
  }, 1200);
}

function linkPlayers(root) {
  const keys = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last" };
  root.addEventListener("input", (event) => {
    if (event.target.matches(".tv-slider")) showFrame(event.target.closest(".tv-player"));
  });
  root.addEventListener("click", (event) => {
    const how = event.target.dataset.move;
    if (!how) return;
    const player = event.target.closest(".tv-player");
    play(player, how === "play" && !player.timer);
    if (how !== "play") move(player, how);
  });
  root.addEventListener("keydown", (event) => {
    const player = event.target.closest(".tv-player");
    if (!player || !keys[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    play(player, false);
    move(player, keys[event.key]);
  });
}
