"""The built site in Chromium, served from a sub-path, with every other address blocked."""

import json
import re
from itertools import takewhile
from urllib.parse import urlencode

import lite
import pytest
from firefox import firefox, text_of
from lab import choose, names
from playwright.sync_api import expect
from selenium.webdriver import Keys
from support import ROOT, load, read

from tokviz.cli.lab import lessons

pytestmark = [pytest.mark.network, pytest.mark.reference]


def ids_of(page, name):
    choose(page, name, "Copy ids")
    expect(page.locator(".tv-live .tv-status")).to_contain_text(f"ids of {name.partition(',')[0]}.")
    return json.loads(page.evaluate("navigator.clipboard.readText()"))


def test_the_front_page_is_the_live_explorer_and_its_address_is_a_link_to_it(visitor):
    page = visitor.front_page()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    expect(page.locator(".tv-reason")).to_contain_text("rank 41")
    assert [url for url in visitor.requests if re.search("jinja|fonttools|jedi|/build/", url)] == []
    expect(page.locator(".tv-under").first).to_have_text("464")
    expect(page.get_by_text("Both rows use")).to_be_visible()
    page.locator("textarea").fill("")
    text = "1+1 & naïve 世界 #herons"
    page.locator("textarea").press_sequentially(text)
    choose(page, "+ Add a tokenizer", "bert")
    assert ids_of(page, "bert") == load("bert").encode(text)
    expect(page.get_by_text("Both rows use")).to_be_hidden()
    choose(page, "+ Add a tokenizer")
    page.get_by_placeholder("then Enter").fill("openai-community/gpt2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Python in a browser cannot fetch 'openai-community/gpt2'")
    assert "o200k_base" not in page.locator(".tv-aside").text_content()
    choose(page, "View", "Bytes")
    page.locator(".tv-token[data-card^=heron]").click()
    expect(page.locator(".tv-reason")).to_contain_text("heron")
    page.get_by_text("Next step").dblclick()
    seen = page.locator(".tv-stage").inner_text()

    page.get_by_text("Copy a link").click()
    expect(page.locator("#shared")).to_contain_text("Copied")
    visitor.front_page(page.evaluate("navigator.clipboard.readText()").removeprefix(visitor.url))
    expect(page.locator("textarea")).to_have_value(text)
    expect(names(page)).to_have_text(["gpt2", "gpt2+greedy-trie", "bert"])
    assert page.locator(".tv-stage").inner_text() == seen and "Step 2 of" in seen
    choose(page, "View", "Tokens")
    choose(page, "View", "Read as a chat")
    expect(page.locator("[data-region=rows]")).to_contain_text("<|im_start|>")
    assert visitor.errors == []


def test_the_front_page_in_firefox(server):
    with firefox() as browser:
        browser.get(server.url)
        assert text_of(browser, ".tv-position", "Start", seconds=lite.SLOW / 1000)
        box = browser.find_element("css selector", "textarea")
        box.clear()
        box.send_keys("The herons")
        assert text_of(browser, ".tv-reason", "(rank 5)")
        browser.find_element("xpath", "//button[.='Examples']").click()
        browser.find_element("css selector", "[data-value=Japanese]").click()
        assert text_of(browser, ".tv-board", "カ")
        box.send_keys(Keys.CONTROL, "z")
        assert text_of(browser, ".tv-reason", "(rank 5)")


def test_what_a_link_carries_stays_text(visitor):
    text = """"); import js; js.close() #'''</script><img src=x onerror="document.title='ran'">${1} {{1}}\\"""
    page = visitor.front_page("?" + urlencode({"text": text, "tokenizer": "gpt2"}))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    expect(page.locator("textarea")).to_have_value(text)
    assert ids_of(page, "gpt2, rank-merge") == load("gpt2").encode(text)
    page.evaluate("link => (location.hash = link)", urlencode({"tokenizer": "<img/src=x>"}))
    expect(page.locator("#notice")).to_contain_text("no bundled tokenizer '<img/src=x>'", timeout=lite.SLOW)
    assert page.locator("img").count() == 0 and page.title() != "ran"


def test_the_front_page_says_so_if_python_cannot_be_fetched(visitor):
    visitor.page.context.route("**/pyodide/**", lambda route: route.abort())
    visitor.page.goto(visitor.url)
    expect(visitor.page.locator("#notice")).to_contain_text("Check your connection")
    expect(visitor.page.locator(".tv-reason")).to_contain_text("rank 41")
    expect(visitor.page.locator(".tv-sentence:visible")).to_have_count(2)


RUN_LESSONS = """async ({ runner, notebooks }) => {
    const { pyodideUrl, packages, wheels } = JSON.parse(document.getElementById("settings").textContent);
    const { loadPyodide } = await import(pyodideUrl);
    const pyodide = await loadPyodide({ packages: [...packages, ...wheels, "fonttools", "jinja2", "tqdm"] });
    pyodide.FS.writeFile("lesson_runner.py", runner);
    const run = pyodide.runPython("from lesson_runner import *; lambda text: run_lesson(json.loads(text))");
    return notebooks.map((notebook) => run(notebook).toJs());
}"""


def test_in_pyodide_every_cell_that_needs_no_compiled_package_shows_its_stored_output(visitor):
    visitor.page.context.route("**/front.js", lambda route: route.abort())
    visitor.page.goto(visitor.url)
    given = {"runner": read(ROOT / "tests/lesson_runner.py"), "notebooks": list(map(read, lessons()))}
    lacking = re.compile("ModuleNotFoundError: .*'(pandas|matplotlib|google)")
    same = 0
    for lesson, verdicts in zip(lessons(), visitor.page.evaluate(RUN_LESSONS, given), strict=True):
        problems = [each for each in verdicts if each != "same"]
        if problems and lacking.match(problems[0]):  # a later cell may miss its names, and then nothing can be told
            problems = takewhile(lambda each: not each.startswith("NameError"), problems)
        assert [each for each in problems if not lacking.match(each)] == [], (lesson.name, verdicts)
        same += verdicts.count("same")
    assert same >= 60
