// A JupyterLite extension for a lesson's page: it saves every change, leads on, and says when Python is starting.

/** @typedef {{ data?: Record<string, unknown>, metadata?: { tokviz?: object } }} Output */
/** @typedef {{ cells: { outputs?: Output[] }[], metadata?: { widgets?: object } }} Notebook */
/** @typedef {any} Jupyter One of JupyterLab's objects, whose types come only with its npm packages */

(() => {
  const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";
  const SITE = new URL("..", location.href).href;
  const LESSON = `${SITE}notebooks/index.html?path=`;
  const UNSAVED = `tokviz unsaved ${SITE} `;
  /** @type {Jupyter} */ let commands;
  /** @type {Jupyter} */ let contents;

  /** @type {(message: string, type: string) => Promise<string>} */
  const notify = (message, type) =>
    commands.execute("apputils:notify", { message, type, options: { autoClose: false } });

  /** @type {(path: string) => Promise<string | undefined>} */
  const savedAt = async (path) => (await contents.get(path, { content: false }).catch(() => {}))?.last_modified;

  /** As in cli/server.py, so that a saved lesson opens with its pictures. @param {Notebook} notebook */
  function withoutWidgetViews(notebook) {
    if (notebook.metadata?.widgets) return notebook;
    const copy = structuredClone(notebook); // the open lesson keeps its live widgets
    for (const output of copy.cells.flatMap((cell) => cell.outputs ?? [])) {
      if (output.metadata?.tokviz) delete output.data?.[WIDGET_VIEW];
    }
    return copy;
  }

  /** One tab at a time. Web Locks need HTTPS, so the lock is a transaction. @param {() => Promise<void>} job */
  async function inTurn(job) {
    /** @type {(request: IDBRequest) => Promise<Event>} */
    const answer = (request) => new Promise((onsuccess, onerror) => Object.assign(request, { onsuccess, onerror }));
    const opening = indexedDB.open("tokviz");
    opening.onupgradeneeded = () => opening.result.createObjectStore("lock");
    await answer(opening);
    const lock = opening.result.transaction("lock", "readwrite").objectStore("lock");
    opening.result.close(); // this waits for the transaction
    await answer(lock.count());
    let done = false;
    const running = job().finally(() => (done = true));
    while (!done) await answer(lock.count()); // an idle transaction would end
    return running;
  }

  /** A file for changes to a version that another tab has replaced since. @param {string} path */
  async function newCopy(path) {
    const copy = await contents.copy(path, path.split("/").slice(0, -1).join("/"));
    notify(`Two tabs changed this file, so both versions are kept. The second is ${copy.name}`, "warning");
    return copy;
  }

  /** A closing tab cannot wait for a save, so it leaves its last changes in localStorage. */
  async function saveForClosedTabs() {
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(UNSAVED))) {
      const { path, file, seen, savingUntil } = JSON.parse(localStorage[key]);
      const stored = await savedAt(path);
      const isOwn = !stored || stored === seen || stored <= savingUntil;
      await contents.save(isOwn ? path : (await newCopy(path)).path, file);
      localStorage.removeItem(key);
    }
  }

  /** A tab never replaces a version that it has not seen. @param {Jupyter} context An open notebook or text file */
  async function keepSaved(context) {
    await context.ready;
    const { model } = context;
    const content = () => (model.cells ? model.toJSON() : model.toString());
    const ignored = ["kernelspec", "language_info"]; // Python writes these as it starts: no work of the student's
    const work = () => JSON.stringify(content(), (key, value) => (ignored.includes(key) ? undefined : value));
    const write = context.save.bind(context);
    let saved = work();
    let saving = false;
    /** @type {Promise<void>} */ let waiting = null;

    async function synchronize() {
      waiting = null;
      await saveForClosedTabs().catch(console.error);
      const stored = await savedAt(context.path);
      const isBehind = stored && stored !== context.contentsModel.last_modified;
      if (work() !== saved) {
        if (isBehind) {
          const newValue = await newCopy(context.path);
          contents.fileChanged.emit({ type: "rename", oldValue: context.contentsModel, newValue }); // in this tab alone
          document.querySelector("#jp-title h1").textContent = document.title;
        }
        const next = work();
        saving = true;
        await write().finally(() => (saving = false));
        saved = next;
      } else if (isBehind) {
        await context.revert();
        saved = work();
      }
      model.dirty = work() !== saved;
    }

    context.save = () => (waiting ??= inTurn(synchronize));
    model.contentChanged.connect(context.save);
    for (const type of ["focus", "visibilitychange"]) addEventListener(type, context.save);
    context.pathChanged.connect(() => history.replaceState(null, "", LESSON + encodeURIComponent(context.path)));
    context.save();

    const key = UNSAVED + Math.random();
    addEventListener("pageshow", () => localStorage.removeItem(key)); // Back can revive a page, changes and all
    addEventListener("pagehide", () => {
      if (work() === saved) return;
      const { path, type, format, last_modified: seen } = context.contentsModel;
      const savingUntil = saving ? new Date() : undefined; // a save that is under way may still arrive
      localStorage[key] = JSON.stringify({ path, file: { type, format, content: content() }, seen, savingUntil });
    });
  }

  /** @param {Jupyter} kernel */
  async function reportStart(kernel) {
    const id = await notify("Python is starting. You can read on.", "in-progress");
    const message = "Python has not started. Check your connection, and reload the page.";
    const fail = () => commands.execute("apputils:update-notification", { id, message, type: "error" });
    // JupyterLite tells of some failures only by a rejected string, and of others not at all.
    addEventListener("unhandledrejection", ({ reason }) => typeof reason === "string" && fail());
    setTimeout(fail, 120_000);
    const code = "__import__('tokviz')"; // Python starts even if a package could not be fetched
    const reply = await kernel.requestExecute({ code, silent: true, store_history: false }).done.catch(() => {});
    if (reply?.content.status === "error") fail();
    else commands.execute("apputils:dismiss-notification", { id });
  }

  /** @param {{ context: Jupyter }} page */
  function createNew({ context }) {
    // The list of files only passes a notebook on to a new tab, but would store it first, outputs and all.
    if (document.body.dataset.notebook === "tree") context.save = async () => {};
    else keepSaved(context);
    const session = context.sessionContext;
    session.kernelChanged.connect(() => session.session?.kernel && reportStart(session.session.kernel));
  }

  /** Jupyter would open each lesson in a new tab, with one more Python. @param {MouseEvent} event */
  function followLink(event) {
    const link = /** @type {Jupyter} */ (event.target).closest("a");
    if (!link?.href.startsWith?.(LESSON)) return;
    link.target = "_self";
    event.stopPropagation();
  }

  /** @param {Jupyter} app */
  function activate(app) {
    commands = app.commands;
    contents = app.serviceManager.contents;
    const [save, linkTo] = [contents.save.bind(contents), contents.getDownloadUrl.bind(contents)];
    /** @type {(path: string, model?: { type: string, content?: Notebook }, ...rest: unknown[]) => unknown} */
    contents.save = (path, model, ...rest) => {
      const isNotebook = model?.type === "notebook" && model.content?.cells;
      return save(path, isNotebook ? { ...model, content: withoutWidgetViews(model.content) } : model, ...rest);
    };
    /** Jupyter takes a link's address from this. @param {string} path */
    contents.getDownloadUrl = async (path) =>
      path.endsWith(".ipynb") ? LESSON + encodeURIComponent(path) : linkTo(path);
    addEventListener("click", followLink, { capture: true });
    for (const kind of ["Notebook", "Editor"]) app.docRegistry.addWidgetExtension(kind, { createNew });
    const home = { href: SITE, target: "_self", textContent: "← Course" };
    app.started.then(() => Object.assign(document.getElementById("jp-NotebookLogo") ?? {}, home));
  }

  // What a bundler would write around an extension. This one imports nothing, so it needs none.
  const module = { __esModule: true, default: { id: "tokviz:lesson", autoStart: true, activate } };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.tokviz = { init() {}, get: async () => () => module };
})();
