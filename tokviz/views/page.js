// A saved page holds a player for each place, and shows the one that was clicked.
const root = document.querySelector(".tv-live");
const sections = [...root.querySelectorAll("[data-spans]")];
linkHover(root, (position) => {
  const holds = (section) => JSON.parse(section.dataset.spans).some(([low, high]) => low <= position && position < high);
  for (const section of sections) section.hidden = !holds(section);
});
linkPlayers(root);
root.querySelectorAll(".tv-player").forEach(showFrame);
