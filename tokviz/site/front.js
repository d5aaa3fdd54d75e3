// The front page. It stands in for the notebook around the explorer, and keeps the page's address a link to what is shown.

/** @typedef {Record<string, unknown>} State */
/** @typedef {{ state: State, sent: Reply[], link: string, noLink?: string, problem?: string }} Answer */
/** @typedef {(message: object) => Promise<Answer>} Ask */

const [notice, holder, share, shared] = ["notice", "explorer", "share", "shared"].map((id) => document.getElementById(id));

/** @param {string} text */
function say(text, isError = false) {
  notice.textContent = text ?? "";
  notice.className = isError ? "tv-error" : "tv-status";
}

/** @returns {Ask} */
function startPython() {
  const { pyodideUrl, packages, wheels } = JSON.parse(document.getElementById("settings").textContent);
  /** @param {string} path */
  const absolute = (path) => new URL(path, location.href).href;
  const settings = { pyodideUrl: absolute(pyodideUrl), packages: [...packages, ...wheels.map(absolute)] };
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  return (message) =>
    new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => ("failure" in data ? reject(new Error(data.failure)) : resolve(data));
      worker.onerror = (event) => reject(new Error(event.message ?? "its script did not load"));
      worker.postMessage({ settings, message });
    });
}

// The part of a widget's model that widget.js uses.
class Model {
  whileWaiting = "Python is still working. If nothing happens, reload this page.";
  #listeners = new EventTarget();
  /** @type {State} */
  #unsaved = {};
  /** @type {{ state?: State }[]} */
  #queue = [];
  #busy = false;

  /** @param {State} state @param {Ask} ask */
  constructor(state, ask) {
    this.state = state;
    this.ask = ask;
  }

  /** @param {string} name */
  get(name) {
    return this.state[name];
  }

  /** @param {string} name @param {unknown} value */
  set(name, value) {
    this.state[name] = this.#unsaved[name] = value;
  }

  /** @param {string} type @param {(message: Reply) => void} listener */
  on(type, listener) {
    this.#listeners.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }

  // Keys that are pressed while Python is busy are drawn together.
  save_changes() {
    const waiting = this.#queue.at(-1)?.state;
    if (waiting) Object.assign(waiting, this.#unsaved);
    else this.send({ state: this.#unsaved });
    this.#unsaved = {};
  }

  /** @param {{ state?: State }} message */
  async send(message) {
    this.#queue.push(message);
    if (this.#busy) return;
    this.#busy = true;
    while (this.#queue.length) await this.ask(this.#queue.shift()).then((reply) => this.#receive(reply), failed);
    this.#busy = false;
  }

  /** @param {Answer} answer */
  #receive({ state, sent, ...rest }) {
    /** @param {string} type @param {Reply} [detail] */
    const emit = (type, detail) => this.#listeners.dispatchEvent(new CustomEvent(type, { detail }));
    Object.assign(this.state, state);
    for (const name of Object.keys(state)) emit(`change:${name}`);
    for (const message of sent) emit("msg:custom", message);
    follow(rest);
  }
}

let current = { link: "", noLink: "" };
let following = 0;

// The step is the one thing that only the page knows.
function showAddress() {
  const step = +(holder.querySelector(".tv-slider")?.value ?? -1) + 1;
  history.replaceState(null, "", location.pathname + (current.link && `#${current.link}${step ? `&step=${step}` : ""}`));
}

/** @param {{ link: string, noLink?: string }} shown */
function follow({ link, noLink }) {
  if (link !== current.link) say("");
  current = { link, noLink };
  document.getElementById("rows").hidden = String(new URLSearchParams(link).getAll("tokenizer")) !== "gpt2,gpt2 greedy-trie";
  shared.textContent = "";
  clearTimeout(following);
  following = setTimeout(showAddress, 400); // Safari allows only so many changes a minute
}

async function copyLink() {
  if (current.noLink) return current.noLink;
  showAddress();
  // A page that is not served securely has no clipboard.
  const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  return copied ? "Copied a link to what you see." : "The address of this page is the link: copy it from above.";
}

/** @param {Error} error */
function failed(error) {
  say(`Python could not run in this browser (${error.message}). Check your connection and reload, or try a newer browser.`, true);
}

async function main() {
  const query = location.hash.slice(1) || location.search.slice(1);
  if (/(^|&)(text|tokenizer)=/.test(query)) holder.replaceChildren(); // the picture is of another text
  say("Starting Python in your browser. The first visit takes a little while.");
  const ask = startPython();
  const { state, problem, link } = await ask({ open: query });
  const { default: widget } = await import("./widget.js");
  follow({ link });
  say(problem, Boolean(problem));
  holder.replaceChildren();
  widget.render({ model: new Model(state, ask), el: holder });
  const slider = holder.querySelector(".tv-slider");
  if (slider && !problem) slider.value = String((+new URLSearchParams(query).get("step") || 0) - 1);
  slider?.dispatchEvent(new Event("input", { bubbles: true }));
  holder.addEventListener("input", () => follow(current));
  share.hidden = false;
}

share.addEventListener("click", async () => (shared.textContent = await copyLink()));
addEventListener("hashchange", () => location.reload());
main().catch(failed);
