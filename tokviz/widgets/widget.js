// Binds a widget's HTML to its model: data-trait is a control's value, data-action calls Python,
// and data-region is a part that Python draws.

import { describe, linkHover } from "../views/hover.js";
import { linkPlayers, play, showSlide } from "../views/player.js";
import { fromBox, guardKeys, keepCarriageReturns, toBox } from "./keys.js";
import { Scroller } from "./scroll.js";

/** @typedef {(action: string, value: string) => void} Act */

const PATIENCE = 3000; // milliseconds without an answer, before a widget says that it is waiting

/** @param {HTMLInputElement} box */
function caretOf(box) {
  const before = box.value.slice(0, box.selectionEnd);
  return before.length - (before.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0); // Python counts code points
}

/** @param {WidgetModel} model @param {HTMLInputElement & { rows?: number }} control @param {() => void} save */
function bindTrait(model, control, save) {
  const trait = control.dataset.trait;
  const isText = trait === "text";
  const show = () => {
    if (control.rows === 1 && isText && /\n|.{60}/.test(model.get(trait))) control.rows = 2;
    if (control.dataset.sending) return;
    control.value = isText ? toBox(model.get(trait)) : model.get(trait);
    if (control.matches(".tv-slider")) showSlide(control.closest(".tv-player"));
  };
  control.addEventListener("input", () => {
    const numeric = control.type === "range" || control.type === "number";
    // Past the limit Python only needs to know that it is past; a huge message would drop the connection.
    const text = control.dataset.limit ? control.value.slice(0, 2 * +control.dataset.limit + 2) : control.value;
    control.dataset.sending = "true";
    model.set(trait, numeric ? Math.round(+text) : isText ? fromBox(text) : text);
    delete control.dataset.sending;
    if (isText) model.set("_caret", caretOf(control));
    save();
  });
  const followCaret = () => {
    if (caretOf(control) === model.get("_caret")) return;
    model.set("_caret", caretOf(control));
    save();
  };
  if (isText && control.closest("[data-follows-caret]")) {
    control.addEventListener("keyup", (event) => event.key !== "Tab" && followCaret());
    control.addEventListener("pointerup", followCaret);
  }
  show();
  return show;
}

// A keystroke changes a word or two, and laying out all the others again would be most of its cost.
/** @param {HTMLElement} region @param {string} html */
function patch(region, html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  const [flow, wanted] = [region, template.content].map((each) => each.querySelector("[data-length] > .tv-flow"));
  if (!flow || !wanted) return region.replaceChildren(template.content);
  Object.assign(flow.parentElement.dataset, wanted.parentElement.dataset);
  Object.assign(flow.dataset, wanted.dataset);
  const [words, old] = [[...wanted.childNodes], [...flow.childNodes]];
  let same = 0;
  while (same < old.length && old[same].isEqualNode(words[same])) same++;
  for (const word of old.slice(same)) word.remove();
  flow.append(...words.slice(same));
}

/** @param {Region} region @param {string} html */
function redraw(region, html) {
  if (region.html === html) return false;
  const old = region.querySelector(".tv-player");
  const focused = region.contains(document.activeElement) && document.activeElement;
  if (region.querySelector(".tv-slider") && region.closest(".tv-player")) play(region.closest(".tv-player"), false);
  region.html = html;
  patch(region, html);
  const player = region.querySelector(".tv-player");
  if (player) {
    // The same piece stays at its step when something else changes.
    if (old?.dataset.key === player.dataset.key) player.querySelector(".tv-slider").value = old.querySelector(".tv-slider").value;
    showSlide(player);
  }
  if (focused) {
    const again = [...region.querySelectorAll("[aria-label]:enabled")].find((each) => each.ariaLabel === focused.ariaLabel);
    (again ?? player ?? region.querySelector(":enabled") ?? region.closest(".tv-live")).focus({ preventScroll: true });
  }
  return true;
}

/** @param {Reply["file"]} file */
function download({ name, text }) {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(new Blob([text])) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10000);
}

// A line that says what the widget is waiting for, or has just done.
/** @param {HTMLElement} root @param {WidgetModel} model @param {AbortSignal} signal */
function linkStatus(root, model, signal) {
  const line = Object.assign(document.createElement("div"), { className: "tv-status" });
  line.setAttribute("aria-live", "polite");
  root.prepend(line);
  const again = "run this cell again, and any cells above that it needs.";
  let stopped = false;
  const isGone = () => stopped || Boolean(root.closest(".jupyter-widgets-disconnected"));
  let timer = 0;
  /** @param {string} text */
  const say = (text, state = "") => {
    clearTimeout(timer);
    timer = 0;
    line.textContent = isGone() ? `The kernel has stopped or restarted. To go on, ${again}` : text;
    root.dataset.state = isGone() ? "gone" : state;
  };
  model.on("comm_live_update", () => setTimeout(() => say("")));
  // JupyterLab lets a widget watch its kernel. Elsewhere, only the silence tells.
  const changes = model.widget_manager?.kernel?.statusChanged;
  /** @type {KernelWatcher} */
  const watch = (_, state) => {
    stopped ||= ["restarting", "autorestarting", "terminating", "dead"].includes(state);
    if (stopped) say("");
  };
  changes?.connect(watch);
  signal.addEventListener("abort", () => changes?.disconnect(watch));
  return {
    say,
    waiting() {
      if (isGone()) say("");
      else if (root.dataset.state !== "loading")
        timer ||= setTimeout(() => say(model.whileWaiting ?? `Waiting for the kernel. If it has stopped, ${again}`, "waiting"), PATIENCE);
    },
    /** @param {string} text */
    done(text) {
      say(text);
      timer = setTimeout(() => say(""), 2500);
    },
  };
}

/** @param {HTMLElement} root @param {Act} act @param {ReturnType<typeof linkStatus>} status */
function linkActions(root, act, status) {
  root.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-action]");
    // After the first click of two, another button may have moved under the pointer.
    if (button && !(event.detail > 1 && "once" in button.dataset)) act(button.dataset.action, button.dataset.value);
  });
  /** @param {{ target: Control }} event */
  const submit = ({ target }) => {
    if (target.value.trim()) {
      if ("loads" in target.dataset) status.say(`Loading ${target.value}…`, "loading");
      act(target.dataset.action, target.value);
    }
    if (target instanceof HTMLSelectElement && target.options[0].value === "") target.value = "";
  };
  // Keys pressed on a closed menu only move through it; Enter picks.
  let browsing = false;
  root.addEventListener("pointerdown", () => (browsing = false));
  root.addEventListener("change", (event) => event.target.matches("select[data-action]") && !browsing && submit(event));
  root.addEventListener("focusout", ({ target }) => {
    if (target instanceof HTMLSelectElement && target.dataset.action && target.options[0].value === "") target.value = "";
  });
  root.addEventListener("keydown", (event) => {
    browsing = ![" ", "Enter"].includes(event.key) && !event.altKey;
    if (event.key === "Enter" && event.target.matches(":is(input, select)[data-action]") && event.target.value) {
      event.preventDefault();
      submit(event);
    }
    const shortcut = !event.target.matches("select") && event.target.closest(".tv-player")?.querySelector(`[data-key-press="${event.key}"]`);
    if (shortcut) {
      event.preventDefault();
      shortcut.click();
    }
  });
}

/** @param {{ model: WidgetModel, el: HTMLElement }} widget */
function render({ model, el }) {
  const root = Object.assign(document.createElement("div"), { className: "tv-view tv-live", tabIndex: -1 });
  root.innerHTML = model.get("_layout_html");
  el.append(root);
  const listening = new AbortController();
  const status = linkStatus(root, model, listening.signal);
  /** @type {Act} */
  const act = (action, value) => {
    root.ariaBusy = "true";
    status.waiting();
    model.send({ action, value });
  };
  const save = () => {
    status.waiting();
    model.save_changes();
  };

  const scrolling = root.querySelector("[data-scrolls]");
  const scroller = scrolling && new Scroller(scrolling, (value) => model.send({ action: "view", value }));
  // While Python has counting left to do, it is asked for a little more whenever the typing pauses.
  let counting = 0;
  /** @param {number} delay */
  const countOn = (delay) => {
    clearTimeout(counting);
    if (root.querySelector("[data-pending]")) counting = setTimeout(() => model.send({ action: "count", value: "" }), delay);
  };

  const bound = new Map();
  const draw = () => {
    const regions = model.get("_regions");
    for (const region of /** @type {NodeListOf<Region>} */ (root.querySelectorAll("[data-region]"))) {
      const html = regions[region.dataset.region] ?? "";
      if (region.html === html) continue;
      const scrolls = scrolling?.contains(region);
      const anchor = scrolls && scroller.anchor();
      redraw(region, html);
      if (scrolls) scroller.settle(anchor);
      if (region.matches("[data-reveal]") && root.ariaBusy === "true") region.scrollIntoView({ block: "nearest" });
    }
    if (document.activeElement.matches(".tv-player:focus-visible, .tv-player :focus-visible") && root.contains(document.activeElement)) {
      describe(root, [...root.querySelectorAll(".tv-open")]);
    }
    for (const control of bound.keys()) if (!root.contains(control)) bound.delete(control);
    for (const control of root.querySelectorAll("[data-trait]")) {
      if (!bound.has(control)) bound.set(control, bindTrait(model, control, save));
    }
    countOn(150);
  };
  draw();
  model.on("change:_regions", draw);
  model.on("msg:custom", async ({ action, ok, file }) => {
    if (action === "view") return scroller.answered();
    if (action === "count") return countOn(0);
    if (action) root.ariaBusy = "false";
    if (action || root.dataset.state !== "loading") status.say("");
    if (action && ok) for (const box of root.querySelectorAll("input[data-action]")) box.value = "";
    if (!file || !root.contains(document.activeElement)) return;
    // A page that is not served securely has no clipboard.
    const copied = action === "copy" && (await navigator.clipboard?.writeText(file.text).then(() => true, () => false));
    if (!copied) download(file);
    status.done(`${copied ? "Copied" : "Downloaded"} ${file.about}.`);
  });
  for (const trait of model.get("_bound")) {
    model.on(`change:${trait}`, () => {
      for (const [control, show] of bound) if (control.dataset.trait === trait) show();
    });
  }

  linkHover(root, (position, row = "") => {
    const player = root.querySelector('[data-region="player"] .tv-player');
    if (!player) return;
    player.focus({ preventScroll: true });
    act("open", `${position} ${row}`.trim());
  });
  linkPlayers(root);
  linkActions(root, act, status);
  keepCarriageReturns(root);
  guardKeys(root, listening.signal);
  // A widget is drawn before it is on the page, where nothing has a size yet.
  const watcher = new ResizeObserver(() => {
    if (!scroller || !root.clientWidth) return;
    if (!scroller.placed) Object.assign(scroller, { placed: true, followed: "" });
    scroller.settle(scroller.anchor());
    scroller.askIfNeeded();
  });
  watcher.observe(root);
  return () => {
    listening.abort();
    watcher.disconnect();
    clearTimeout(counting);
  };
}

export default { render };
