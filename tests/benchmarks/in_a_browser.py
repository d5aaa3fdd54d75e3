"""The built site beside JupyterLab: what is fetched, the wait for a live explorer, and a keystroke."""

import gzip
import time
from statistics import median

import lite
from lab import lab_in
from measure import row
from painting import milliseconds
from support import REFERENCE, read

SIZES = (100, 10_000)


def first_visit(work, server, open_explorer):
    server.sent.clear()
    start = time.perf_counter()
    page = open_explorer()
    page.locator("textarea[data-trait]").wait_for(timeout=lite.SLOW)
    row(f"{work}: time to a live explorer", f"{time.perf_counter() - start:.1f} s", "", "", "none", True)
    sent = [path.read_bytes() for path in server.sent]
    plain, packed = sum(map(len, sent)), sum(min(len(each), len(gzip.compress(each, 6))) for each in sent)
    row(f"{work}: bytes fetched", f"{plain / 1e6:.1f} MB", f"with gzip: {packed / 1e6:.1f} MB", "", "none", True)
    return page


def keystroke(page, text):
    box = page.locator("textarea[data-trait]")
    box.fill(text)
    page.wait_for_timeout(1000)
    page.locator("[data-pending]").first.wait_for(state="detached", timeout=lite.SLOW)
    box.press("Control+End")
    return milliseconds(page, "rows", " otters swam")


def site(scratch):
    lite.build(scratch)
    (scratch / "lab").mkdir()
    with lite.host(scratch) as server, lab_in(scratch / "lab") as lab:
        chromium = lab.browser.browser_type
        with (
            lite.visit(chromium, scratch / "one", server.url) as one,
            lite.visit(chromium, scratch / "other", server.url) as other,
        ):

            def run_the_start_page():
                other.lesson("00-start.ipynb")
                other.run_all()
                return other.page

            pages = {
                "Front page": first_visit("Front page", server, one.front_page),
                "A lesson": first_visit("A lesson", server, run_the_start_page),
                "JupyterLab": lab.run("tokviz.explore()"),
            }
            for size in SIZES:
                text = read(REFERENCE / "corpora/shakespeare.txt")[:size]
                rounds = [[keystroke(page, text) for page in pages.values()] for _ in range(3)]
                times = dict(zip(pages, map(median, zip(*rounds))))
                peer = times.pop("JupyterLab")
                for name, ours in times.items():
                    figures = f"{ours:.0f} ms", f"JupyterLab: {peer:.0f} ms", f"{ours / peer:.2f} ×"
                    row(f"{name}: a key at {size:,} characters", *figures, "≤ 3 ×", ours <= 3 * peer)
        lab.close()
