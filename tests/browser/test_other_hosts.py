"""The widgets outside JupyterLab, and a saved page outside Chromium."""

import json
import os
import sys

import nbformat
import pytest
from firefox import firefox, text_of
from lab import choose, free_port, names, running, tokens
from playwright.sync_api import expect
from support import load

import tokviz

pytestmark = pytest.mark.slow

CELLS = [
    "tokviz.explore()",
    "tokviz.explore_training(tokviz.train('abab cdcd abab', 259))",
    "tokviz.explore_vocabulary(query='river')",
    "tokviz.explore_ids()",
    "tokviz.exercises.next_merge().ask()",
]


def use_every_widget(page):
    expect(page.locator(".tv-live")).to_have_count(len(CELLS), timeout=120_000)
    explorer, trainer, vocabulary, ids, quiz = page.locator(".tv-live").all()
    box = explorer.locator("textarea")
    box.fill("")
    box.press_sequentially("The herons")
    expect(tokens(explorer, 1)).to_have_text(["The", "·hero", "ns"])
    choose(explorer, "Examples", "Numbers")
    expect(tokens(explorer, 0).first).to_have_text("123")
    page.keyboard.press("Control+z")
    expect(tokens(explorer, 0)).to_have_text(["The", "·her", "ons"])
    choose(explorer, "+ Add a tokenizer", "bert")
    expect(names(explorer)).to_have_count(3)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    choose(explorer, "bert", "Copy ids")
    expect(explorer.locator(".tv-status")).to_have_text("Copied 3 ids of bert.")
    assert json.loads(page.evaluate("navigator.clipboard.readText()")) == load("bert").encode("The herons")
    tokens(explorer, 0).get_by_text("ons").click()
    expect(explorer.locator(".tv-card")).to_contain_text("id 684")
    expect(explorer.locator(".tv-open").first).to_have_text("ons")
    page.keyboard.press("ArrowRight")
    expect(explorer.locator(".tv-position")).to_contain_text("Step 1 of")
    explorer.get_by_text("Present").click()
    expect(explorer.get_by_text("Examples")).to_be_hidden()
    assert explorer.bounding_box() == {"x": 0, "y": 0, **page.viewport_size}
    explorer.get_by_text("Stop presenting").click()
    expect(explorer.get_by_text("Examples")).to_be_visible()

    trainer.get_by_text("Next step").click()
    expect(trainer.locator(".tv-reason")).to_contain_text("a and b stand together 4 times")
    vocabulary.locator("[data-action=family]").first.click()
    expect(vocabulary).to_contain_text("Built by")
    expect(ids).to_contain_text("slashed-pattern")
    quiz.get_by_text("Show answer").click()
    expect(quiz).to_contain_text("is the lowest here")


def test_notebook_7(lab):
    name = lab.write([nbformat.v4.new_code_cell(cell) for cell in ("import tokviz", *CELLS)])
    with lab.browser.new_context(viewport={"width": 1280, "height": 3000}) as context:
        page = context.new_page()
        page.goto(f"{lab.url}/notebooks/{name}?token={lab.token}")
        expect(page.locator("body")).to_have_attribute("data-notebook", "notebooks")
        page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for(state="attached", timeout=120_000)
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_text("Run All Cells", exact=True).click()
        use_every_widget(page)


@pytest.mark.parametrize("mode", ["edit", "run"])
def test_marimo(lab, tmp_path, mode):
    cells = "".join(f"@app.cell\ndef _(tokviz):\n    {cell}\n" for cell in CELLS)
    opening = "import marimo\napp = marimo.App()\n@app.cell\ndef _():\n    import tokviz\n    return (tokviz,)\n"
    (tmp_path / "app.py").write_text(opening + cells)
    (tmp_path / ".marimo.toml").write_text("[runtime]\nauto_instantiate = true\n")
    port, home = free_port(), {name: str(tmp_path) for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")}
    options = ["--headless", "--host=127.0.0.1", f"--port={port}", f"--token-password={lab.token}"]
    url, env = f"http://127.0.0.1:{port}", {**os.environ, **home, "MARIMO_SKIP_UPDATE_CHECK": "1"}
    with (
        running([sys.executable, "-m", "marimo", mode, "app.py", *options], f"{url}/health", tmp_path, env),
        lab.browser.new_context(viewport={"width": 1280, "height": 3000}) as context,
    ):
        context.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page = context.new_page()
        page.goto(f"{url}/?access_token={lab.token}")
        use_every_widget(page)


def test_the_height_of_a_long_texts_pane_does_not_follow_the_windows(lab):
    """In VS Code the window is as high as the whole notebook, and grows with its outputs."""
    page = lab.run("tokviz.explore(tokviz.sample_text())", height=800)
    height = page.locator(".tv-scrolling").bounding_box()["height"]
    page.set_viewport_size({"width": 1280, "height": 8000})
    assert 150 < height == page.locator(".tv-scrolling").bounding_box()["height"] < 400


@pytest.mark.network
def test_a_saved_page_in_firefox(tmp_path):
    tokviz.compare("The herons swam gracefully", "gpt2", "gpt2+greedy-trie", "bert").save_html(tmp_path / "page.html")
    with firefox() as browser:
        browser.get((tmp_path / "page.html").as_uri())
        assert text_of(browser, ".tv-position", "Start") and text_of(browser, ".tv-reason", "(rank 5)")
        browser.find_element("css selector", "[data-card^=fully]").click()
        assert text_of(browser, ".tv-card", "id 2759") and text_of(browser, ".tv-reason", "(rank 41)")
        browser.find_element("css selector", "[data-move=next]").click()
        assert text_of(browser, ".tv-current", "rank 41 is the lowest")
        browser.find_element("css selector", ".tv-lead .tv-name").click()
        assert text_of(browser, ".tv-menu:popover-open", "bert")
