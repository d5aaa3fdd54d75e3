// Linked hover. A token carries its extent in the text as data-low and data-high.

/** @param {HTMLElement} target */
function tokensAt(target) {
  const token = target.closest?.("[data-low]");
  if (token) return [token];
  return [...(target.closest?.(".tv-shared")?.querySelectorAll("[data-low]") ?? [])];
}

/** @param {HTMLElement} root @param {HTMLElement[]} tokens */
export function describe(root, tokens) {
  const details = root.querySelector(".tv-details");
  if (details) details.textContent = tokens.map((token) => token.title.replaceAll("\n", "  |  ")).join("  |  ");
}

/** @param {HTMLElement} root @param {(position: string, row?: string) => void} open */
export function linkHover(root, open) {
  /** @param {HTMLElement[]} tokens */
  const light = (tokens) => {
    const low = Math.min(...tokens.map((token) => +token.dataset.low));
    const high = Math.max(...tokens.map((token) => +token.dataset.high));
    for (const other of root.querySelectorAll("[data-low]")) {
      other.classList.toggle("tv-lit", +other.dataset.low < high && +other.dataset.high > low);
    }
    describe(root, tokens);
  };
  root.addEventListener("mouseover", (event) => light(tokensAt(event.target)));
  root.addEventListener("mouseleave", () => light([]));
  root.addEventListener("click", (event) => {
    const [token] = tokensAt(event.target);
    const selecting = !getSelection().isCollapsed && getSelection().containsNode(event.target, true);
    if (token && !selecting) open(token.dataset.low, token.dataset.row);
  });
}
