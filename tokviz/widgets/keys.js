// Which keys a widget keeps from JupyterLab. Its switch turns off every shortcut, so it is set anew for each key.

/** @param {KeyboardEvent} event */
function keepsKey({ key, ctrlKey, metaKey, shiftKey, altKey, target }) {
  if (key === "Enter" && target.matches("textarea, input[type=text]")) return true; // running the cell would lose the text
  if (ctrlKey || metaKey || key === "Escape") return false;
  return !(key === "Enter" && (shiftKey || altKey));
}

/** @param {Event} event @param {string} text */
function typeInstead(event, text) {
  const box = /** @type {HTMLTextAreaElement} */ (event.target);
  event.preventDefault();
  box.setRangeText(text, box.selectionStart, box.selectionEnd, "end");
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {HTMLElement} root @param {AbortSignal} signal */
export function guardKeys(root, signal) {
  /** @param {KeyboardEvent} event */
  const decide = (event) => {
    if (!root.contains(event.target)) return;
    // It must be on the target itself, as JupyterLab's shortcuts match whatever has the focus.
    event.target.toggleAttribute("data-lm-suppress-shortcuts", keepsKey(event));
    // JupyterLab cancels Shift+Enter even where its shortcuts are off.
    if (event.key === "Enter" && event.shiftKey && event.target.matches("textarea")) typeInstead(event, "\n");
  };
  window.addEventListener("keydown", decide, { capture: true, signal });
}

// A text box cannot hold a carriage return, so it shows one as ␍.
/** @param {string} text */
export const toBox = (text) => text.replaceAll("\r", "␍");
/** @param {string} text */
export const fromBox = (text) => text.replaceAll("␍", "\r");

/** @param {HTMLElement} root */
export function keepCarriageReturns(root) {
  root.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text/plain");
    if (event.target.matches("textarea[data-trait=text]") && text.includes("\r")) typeInstead(event, toBox(text));
  });
}
