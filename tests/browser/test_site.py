"""The built site in Chromium, served from a sub-path, with every other address blocked."""

import json
import re
from itertools import takewhile
from urllib.parse import urlencode

import lite
import pytest
from playwright.sync_api import expect
from support import ROOT, load, read

from tokviz.cli.lab import lessons

pytestmark = [pytest.mark.network, pytest.mark.reference]

SOLUTIONS = {
    "count_pairs": "return dict(__import__('collections').Counter(zip(tokens, tokens[1:])))",
    "merge": """out = []
    while tokens:
        size = 2 if tuple(tokens[:2]) == pair else 1
        out, tokens = [*out, "".join(tokens[:size])], tokens[size:]
    return out""",
    "train": """tokens, merges = list(text), []
    while len(merges) < n and (counts := count_pairs(tokens)):
        merges.append(max(counts, key=counts.get))
        tokens = merge(tokens, merges[-1])
    return merges""",
    "encode": """tokens = list(text)
    while found := [pair for pair in merges if pair in count_pairs(tokens)]:
        tokens = merge(tokens, found[0])
    return tokens""",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    lite.build(folder, "--no-outputs")
    with lite.host(folder) as server:
        yield server


@pytest.fixture
def chromium(running_lab):
    return running_lab.browser.browser_type  # a process can have only one Playwright


@pytest.fixture
def visitor(server, chromium, tmp_path):
    with lite.visit(chromium, tmp_path, server.url) as visitor:
        yield visitor
        assert visitor.elsewhere() == []


def ids_of(page, name):
    page.get_by_label(f"copy the ids of {name}", exact=True).click()
    expect(page.locator(".tv-live .tv-status")).to_contain_text(f"ids of {name}.")
    return json.loads(page.evaluate("navigator.clipboard.readText()"))


def test_the_front_page_is_the_live_explorer_and_its_address_is_a_link_to_it(visitor):
    page = visitor.front_page()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    expect(page.locator(".tv-why")).to_contain_text("rank 41")
    assert [url for url in visitor.requests if re.search("jinja|fonttools|jedi|/build/", url)] == []
    page.get_by_label("next", exact=True).click()
    expect(page.locator(".tv-position")).to_have_text("step 2 of 9")
    page.locator("textarea").fill("")
    text = "1+1 & naïve 世界 #herons"
    page.locator("textarea").press_sequentially(text)
    page.locator("textarea").click()  # after a key, a menu waits for Enter
    page.get_by_label("+ tokenizer").select_option("bert")
    assert ids_of(page, "bert") == load("bert").encode(text)
    page.get_by_placeholder("⏎").fill("openai-community/gpt2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Python in a browser cannot fetch 'openai-community/gpt2'")
    assert "o200k_base" not in page.get_by_label("+ tokenizer").inner_text()

    page.get_by_text("Copy a link").click()
    expect(page.locator("#shared")).to_contain_text("Copied")
    visitor.front_page(page.evaluate("navigator.clipboard.readText()").removeprefix(visitor.url))
    expect(page.locator("textarea")).to_have_value(text)
    expect(page.locator(".tv-pill .tv-label")).to_have_text(["gpt2", "gpt2 · greedy-trie", "bert"])
    page.get_by_label("read as").select_option("chat")
    expect(page.locator("[data-region=rows]")).to_contain_text("<|im_start|>")
    assert visitor.errors == []


def test_what_a_link_carries_stays_text(visitor):
    text = """"); import js; js.close() #'''</script><img src=x onerror="document.title='ran'">${1} {{1}}\\"""
    page = visitor.front_page("?" + urlencode({"text": text, "tokenizer": "gpt2"}))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    expect(page.locator("textarea")).to_have_value(text)
    assert ids_of(page, "gpt2") == load("gpt2").encode(text)
    page.evaluate("link => (location.hash = link)", urlencode({"tokenizer": "<img/src=x>"}))
    expect(page.locator("#notice")).to_contain_text("no bundled tokenizer '<img/src=x>'", timeout=lite.SLOW)
    assert page.locator("img").count() == 0 and page.title() != "ran"


def test_the_front_page_says_so_if_python_cannot_be_fetched(visitor):
    visitor.page.context.route("**/pyodide/**", lambda route: route.abort())
    visitor.page.goto(visitor.url)
    expect(visitor.page.locator("#notice")).to_contain_text("Check your connection")
    expect(visitor.page.locator(".tv-why")).to_contain_text("rank 41")


def test_a_lesson_runs_unchanged_and_is_there_the_next_day(server, chromium, tmp_path):
    with lite.visit(chromium, tmp_path, server.url) as visitor:
        page = visitor.lesson("00-start.ipynb")
        visitor.run_all()
        page.locator("textarea[data-trait]").fill("The herons", timeout=lite.SLOW)
        expect(page.locator("[data-region=rows]")).to_contain_text("ons")

        trainer = visitor.run_below("tokviz.explore_training(tokviz.train('abab cdcd abab', 259))")
        expect(trainer.locator(".tv-why")).to_contain_text("a and b stand together 4 times")
        trainer.get_by_label("next", exact=True).click()
        expect(trainer.locator(".tv-why")).to_contain_text("a tie")
        trainer.get_by_label("samples").select_option("code")
        expect(trainer.locator(".tv-why")).not_to_contain_text("abab")
        expect(trainer.locator(".tv-position")).to_contain_text("merge 1 of")
        expect(trainer.get_by_role("alert")).to_be_empty()

        quiz = visitor.run_below("tokviz.exercises.where_are_the_cuts(text='gracefully').ask()")
        for name in ("cut at place 6,", "check"):
            quiz.get_by_label(name).click()
            expect(quiz.locator(".tv-live")).not_to_have_attribute("aria-busy", "true")
        expect(quiz.get_by_role("status")).to_contain_text("Correct")

        visitor.run_below("from concurrent.futures import ThreadPoolExecutor")
        for code, message in {
            "tokviz.load('owner/model')": "cannot fetch 'owner/model' from the Hub",
            "tokviz.load('o200k_base')": "cannot fetch tiktoken's encodings",
            "tokviz.token_frequencies('a', 'gpt2', executor=ThreadPoolExecutor())": "cannot start threads or processes",
            "import tokviz.cli; tokviz.cli.main(['check', '--command', 'my-encoder'])": "cannot run a command",
        }.items():
            expect(visitor.run_below(code)).to_contain_text(f"Python in a browser {message}")
        found = visitor.run_below("tokviz.check('gpt2', tokviz.load('gpt2+greedy-trie').encode)")
        expect(found).to_contain_text("greedy-trie")

        visitor.run_below("tokviz.train('my own words', 260).tokenizer.save('mine.json')")
        expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)  # nobody pressed save
        assert visitor.elsewhere() == []

    with lite.visit(chromium, tmp_path, server.url) as visitor:
        page = visitor.lesson("00-start.ipynb")
        expect(visitor.notebook).to_contain_text("my own words")
        expect(visitor.notebook.locator(".tv-view").first).to_contain_text("rank 41")
        expect(visitor.notebook).not_to_contain_text(re.compile("model not found|Loading widget"))
        expect(page.locator(".jp-DirListing")).to_contain_text("mine.json")


def test_lesson_4(visitor):
    page = visitor.lesson("04-build-your-own-bpe.ipynb")
    visitor.wait_until_idle()

    def answer(step, body):
        cell = visitor.notebook.locator(".jp-CodeCell", has_text=f"def {step}(").first
        cell.scroll_into_view_if_needed()
        source = next(each for each in sources if f"def {step}(" in each)
        cell.locator(".cm-content").fill(source.replace("raise NotImplementedError", body))
        page.keyboard.press("Control+Enter")
        return cell.locator(".jp-OutputArea")

    sources = ["".join(cell["source"]) for cell in json.loads(read(lessons()[4]))["cells"] if "outputs" in cell]
    expect(answer("count_pairs", "while True: print(1)")).to_contain_text("did not finish", timeout=lite.SLOW)
    for step, body in SOLUTIONS.items():
        expect(answer(step, body)).to_contain_text("Correct", timeout=lite.SLOW)
    visitor.run_all()
    at_work = visitor.notebook.locator(".jp-CodeCell", has_text="the river is rising")
    expect(at_work.locator(".jp-OutputArea")).to_contain_text("the·river·is·rising", timeout=lite.SLOW)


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
