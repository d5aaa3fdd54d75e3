// A JupyterLite extension that does what cli/server.py does in JupyterLab: a saved lesson opens with its pictures.

/** @typedef {{ data?: Record<string, unknown>, metadata?: { tokviz?: object } }} Output */
/** @typedef {{ cells: { outputs?: Output[] }[], metadata?: { widgets?: object } }} Notebook */
/** @typedef {(path: string, model?: { type: string, content?: Notebook }, ...rest: unknown[]) => unknown} Save */

(() => {
  const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";

  /** @param {Notebook} notebook */
  function withoutWidgetViews(notebook) {
    if (notebook.metadata?.widgets) return notebook;
    const copy = structuredClone(notebook); // the open lesson keeps its live widgets
    for (const output of copy.cells.flatMap((cell) => cell.outputs ?? [])) {
      if (output.metadata?.tokviz) delete output.data?.[WIDGET_VIEW];
    }
    return copy;
  }

  /** @param {{ serviceManager: { contents: { save: Save } } }} app */
  function activate({ serviceManager: { contents } }) {
    const save = contents.save.bind(contents);
    contents.save = (path, model, ...rest) => {
      const isNotebook = model?.type === "notebook" && model.content?.cells;
      return save(path, isNotebook ? { ...model, content: withoutWidgetViews(model.content) } : model, ...rest);
    };
  }

  // What a bundler would write around an extension. This one imports nothing, so it needs none.
  const module = { __esModule: true, default: { id: "tokviz:saving", autoStart: true, activate } };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.tokviz = { init() {}, get: async () => () => module };
})();
