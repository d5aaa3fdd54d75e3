// Runs live.py in Pyodide, away from the page, which so stays free to scroll and type.

/** @param {{ pyodideUrl: string, packages: string[] }} settings */
async function start({ pyodideUrl, packages }) {
  const { loadPyodide } = await import(pyodideUrl);
  const pyodide = await loadPyodide({ packages });
  /** @param {Iterable<string>} names */
  const fetchPackages = (names) => pyodide.loadPackage([...names], { messageCallback() {} });
  return pyodide.pyimport("tokviz.site.live").FrontPage(fetchPackages);
}

/** @type {{ receive(message: string): Promise<string> }} */
let frontPage = null;

// The page sends its next message only when the last is answered.
self.onmessage = async ({ data: { settings, message } }) => {
  try {
    frontPage ??= await start(settings);
    postMessage(JSON.parse(await frontPage.receive(JSON.stringify(message))));
  } catch (error) {
    console.error(error);
    const lines = String(error instanceof Error ? error.message : error).split("\n"); // Python's are a whole traceback
    postMessage({ failure: lines.findLast((line) => /^\w*Error/.test(line)) ?? lines[0] });
  }
};
