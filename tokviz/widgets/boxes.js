// Text boxes, and which keys a widget keeps from its notebook.

// A text box cannot hold a carriage return, so it shows one as ␍.
/** @param {string} text */
export const toBox = (text) => text.replaceAll("\r", "␍");
/** @param {string} text */
export const fromBox = (text) => text.replaceAll("␍", "\r");

/** @param {HTMLInputElement} box */
export function caretOf(box) {
  const before = box.value.slice(0, box.selectionEnd);
  return before.length - (before.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0); // Python counts code points
}

// Nothing else puts text in a box and leaves Ctrl+Z working.
/** @param {string} text */
const type = (text) => document.execCommand("insertText", false, text);

/** @param {HTMLInputElement} box @param {string} text */
export function typeOver(box, text) {
  box.focus({ preventScroll: true });
  box.select();
  type(text);
  box.setSelectionRange(0, 0);
  box.scrollTop = 0;
}

/** @param {KeyboardEvent} event @param {Element} target */
function keepsKey({ key, code, ctrlKey, metaKey, shiftKey, altKey }, target) {
  if (ctrlKey || metaKey) {
    if (key === "s" || code === "KeyS") return false;
    if (key !== "Enter") return true; // the notebook would undo, cut or select in the cell out of sight
  }
  if (key === "Escape") return Boolean(target.closest("[popover]"));
  const runsCell = key === "Enter" && (ctrlKey || metaKey || shiftKey || altKey);
  return !runsCell || target.matches("textarea, input[type=text]"); // running the cell would lose the text
}

/** @param {HTMLElement} root @param {AbortSignal} signal */
export function linkBoxes(root, signal) {
  /** @param {KeyboardEvent} event */
  const decide = (event) => {
    const target = /** @type {HTMLElement} */ (event.composedPath()[0]);
    if (!root.contains(target)) return;
    // JupyterLab's switch turns off every shortcut, so it is set anew for each key, on whatever has the focus.
    for (const each of [root, ...root.querySelectorAll("[data-lm-suppress-shortcuts]")]) each.removeAttribute("data-lm-suppress-shortcuts");
    target.toggleAttribute("data-lm-suppress-shortcuts", keepsKey(event, target));
    if (event.key === "Enter" && event.shiftKey && target.matches("textarea")) {
      event.preventDefault(); // as JupyterLab would, even where its shortcuts are off
      type("\n");
    }
  };
  window.addEventListener("keydown", decide, { capture: true, signal });
  root.addEventListener("keydown", (event) => keepsKey(event, event.target) && event.stopPropagation()); // for other hosts
  root.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text/plain");
    if (!event.target.matches("textarea[data-trait=text]") || !text.includes("\r")) return;
    event.preventDefault();
    type(toBox(text));
  });
}
