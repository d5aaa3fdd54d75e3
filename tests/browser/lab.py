"""A real JupyterLab, driven through Chromium. Used by the browser tests, the benchmark and the screenshot."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from itertools import count

import nbformat
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("TOKVIZ_CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
NO_CHROMIUM = "needs Chromium: install it (apt install chromium), or set TOKVIZ_CHROMIUM to a Chrome binary"
expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-quic"], ignore_default_args=["--hide-scrollbars"]
        )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, url, folder, env):
    """A server, once it answers at that address."""
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        for _ in range(300):
            with suppress(OSError), urllib.request.urlopen(url, timeout=5):
                break
            assert server.poll() is None, (folder / "server.log").read_text()
            time.sleep(0.2)
        yield
    finally:
        server.terminate()
        server.wait(30)


@contextmanager
def serve(folder, command):
    """Run `tokviz lab` on folder/lessons, with settings of its own, and give its address and token."""
    port, token = free_port(), secrets.token_hex(16)
    places = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    env = {**os.environ, **{name: str(folder / name) for name in places}, "JUPYTER_TOKEN": token}
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}", "--expose-app-in-browser", "--LabApp.news_url="]
    options.append("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
    settings = folder / "JUPYTERLAB_SETTINGS_DIR/@jupyterlab"
    for plugin, values in {
        "apputils-extension/notification": {"fetchNews": "false"},
        "apputils-extension/themes": {"adaptive-theme": True},
        "notebook-extension/tracker": {"windowingMode": "none"},
    }.items():
        (settings / plugin).parent.mkdir(parents=True, exist_ok=True)
        (settings / f"{plugin}.jupyterlab-settings").write_text(json.dumps(values))
    with running([*command, "lab", "lessons", *options], f"http://127.0.0.1:{port}/api", folder, env):
        yield f"http://127.0.0.1:{port}", token


class Lab:
    def __init__(self, browser, folder, url, token):
        self.browser, self.folder, self.url, self.token = browser, folder / "lessons", url, token
        self.numbers, self.errors, self.page = count(), [], None

    def open(self, name, *, dark=False, width=1280, height=1000, scale=1, side_bar=False):
        """Open a notebook in a workspace of its own."""
        self.close()
        self.page = page = self.browser.new_page(
            viewport={"width": width, "height": height},
            color_scheme="dark" if dark else "light",
            device_scale_factor=scale,
        )
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        page.goto(f"{self.url}/lab/workspaces/w{next(self.numbers)}/tree/{name}?token={self.token}")
        page.wait_for_selector(".jp-Notebook .jp-Cell")
        change = "activateById('filebrowser')" if side_bar else "collapseLeft()"
        page.evaluate(f"jupyterapp.restored.then(() => jupyterapp.shell.{change})")
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        return page

    def run_all(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")
        self.page.wait_for_function(
            "jupyterapp.shell.currentWidget.sessionContext.session?.kernel?.status === 'idle'", timeout=60_000
        )
        self.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")

    def run(self, *cells, **window):
        """Open a new notebook of these cells and run it."""
        name = self.write([nbformat.v4.new_code_cell(cell) for cell in ("import tokviz", *cells)])
        page = self.open(name, **window)
        self.run_all()
        return page

    def write(self, cells):
        name = f"scratch-{next(self.numbers)}.ipynb"
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), self.folder / name)
        return name

    def close(self):
        if self.page:
            self.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
            self.page.close()
        self.page = None


@contextmanager
def lab_in(folder, command=(sys.executable, "-m", "tokviz")):
    with serve(folder, command) as (url, token), chromium() as browser:
        yield Lab(browser, folder, url, token)


def tokens(widget, row=None):
    return widget.locator("[data-region=rows] .tv-token" + ("" if row is None else f"[data-row='{row}']"))


def sentences(widget):
    return widget.locator(".tv-sentence:visible")


def names(widget):
    return widget.locator(".tv-heading .tv-name")


def choose(widget, menu, *entries):
    """Open a menu, and go through its entries. A switch is named without its sentence."""
    widget.locator(".tv-opener").get_by_text(menu, exact=True).first.click()
    for entry in entries:
        widget.locator(".tv-menu:popover-open").locator("button, summary").filter(
            has_text=re.compile(f"^{re.escape(entry)}( [A-Z].*)?$")
        ).click()
