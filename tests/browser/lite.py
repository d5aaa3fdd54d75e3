"""A built site, served from a sub-path to a Chromium that reaches no other address. For tests and the benchmark."""

import json
import re
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import quote

from environments import kept, npm, run
from jupyterlite_pyodide_kernel.constants import PYODIDE_VERSION
from lab import CHROMIUM
from support import reference

from tokviz.site.packages import pack_wheel

SUB_PATH = "/staff/~lecturer/course/"
SLOW = 180_000  # milliseconds for Python to start, on a busy machine
INSECURE = "course.test"  # another name for this machine, which browsers treat as a host without HTTPS
RULES = f"MAP {INSECURE} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
ONLY_THIS_HOST = ["--disable-quic", "--no-proxy-server", f"--host-resolver-rules={RULES}"]


def real_lock():
    """The packages of Pyodide's own download, from the lock file in its npm package."""
    return json.loads((npm(f"pyodide@{PYODIDE_VERSION}") / "node_modules/pyodide/pyodide-lock.json").read_bytes())


@kept
def stand_in(pyodide, version):
    """Pyodide without its compiled packages. MarkupSafe works without its compiled part, so Jinja is there too."""
    assemble, packages = reference("pyodide/assemble"), real_lock()["packages"]
    pack_wheel("markupsafe", pyodide).rename(pyodide / packages["markupsafe"]["file_name"])
    pure = ["--platform=any", "--no-deps", "--dest", pyodide, f"fonttools=={packages['fonttools']['version']}"]
    run(sys.executable, "-m", "pip", "download", *pure)
    run(sys.executable, assemble, pyodide, "fonttools", "jinja2")


def site_in(folder):
    return folder / "www" / SUB_PATH.strip("/")


def build(folder, *options, command=(sys.executable, "-m", "tokviz")):
    """Build the site under folder/www, at the sub-path."""
    run(*command, "site", site_in(folder), "--pyodide", stand_in(PYODIDE_VERSION), *options, cwd=folder)


class PlainHost(SimpleHTTPRequestHandler):
    """With no special headers and no compression. It notes each file that it sends."""

    def copyfile(self, source, outputfile):
        self.server.sent.append(Path(source.name))
        super().copyfile(source, outputfile)

    def log_message(self, *_):
        pass


@contextmanager
def host(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PlainHost, directory=folder / "www")) as server:
        server.sent = []
        server.url = f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Visitor:
    """A browser with a profile on disk, as a student's is."""

    def __init__(self, page, url):
        self.url, self.page, self.requests, self.errors = url, page, [], []
        page.context.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))

    def new_tab(self):
        return Visitor(self.page.context.new_page(), self.url)

    def elsewhere(self):
        ping = self.url.replace(SUB_PATH, "/api/service-worker-heartbeat")  # which that worker answers itself
        return [url for url in self.requests if url.startswith("http") and not url.startswith(self.url) and url != ping]

    def front_page(self, link=""):
        self.page.goto("about:blank")
        self.page.goto(self.url + link)
        self.page.locator("textarea[data-trait]").wait_for(timeout=SLOW)
        return self.page

    def lesson(self, name):
        self.page.goto(f"{self.url}notebooks/index.html?path={quote(name)}")
        self.notebook.locator(".jp-MarkdownCell").first.wait_for(timeout=SLOW)  # an empty code cell comes first
        self.page.locator("#jupyterlite-loading-indicator").wait_for(state="hidden")
        return self.page

    def files(self):
        self.page.goto(f"{self.url}tree/")
        self.page.locator(".jp-DirListing-item").first.wait_for(timeout=SLOW)
        return self.page.locator(".jp-DirListing-content")

    @property
    def notebook(self):
        return self.page.locator(".jp-NotebookPanel")

    def choose(self, menu, entry):
        self.page.get_by_role("menuitem", name=menu, exact=True).click()
        self.page.locator(".lm-Menu-itemLabel").get_by_text(entry, exact=True).first.click()

    def wait_until_idle(self):
        self.page.locator(".jp-KernelStatus-success").wait_for(state="attached", timeout=SLOW)
        self.page.get_by_text("Python is starting").wait_for(state="detached", timeout=SLOW)

    def run_all(self):
        self.wait_until_idle()
        self.choose("Run", "Run All Cells")

    def run_below(self, code):
        """Type a new cell under the selected one, run it, and give its output."""
        self.notebook.locator('jp-button[data-command="notebook:insert-cell-below"]').first.click()
        cell = self.notebook.locator(".jp-Cell.jp-mod-active")
        cell.locator(".cm-content").fill(code)
        self.page.keyboard.press("Control+Enter")
        cell.locator(".jp-InputPrompt").get_by_text(re.compile(r"\d")).wait_for(timeout=SLOW)
        return cell.locator(".jp-OutputArea")


@contextmanager
def visit(chromium, profile, url, **window):
    window.setdefault("viewport", {"width": 1280, "height": 900})
    context = chromium.launch_persistent_context(profile, executable_path=CHROMIUM, args=ONLY_THIS_HOST, **window)
    try:
        yield Visitor(context.pages[0], url)
    finally:
        context.close()
