"""The built site's lessons in Chromium: running them, moving between them, and keeping a student's work."""

import json
import re
import shutil
import subprocess
import sys

import lite
import pytest
from lab import choose
from playwright.sync_api import expect
from support import ROOT, read

from tokviz.cli.lab import lessons

pytestmark = [pytest.mark.network, pytest.mark.reference]

START, COPY, FIRST = "00-start.ipynb", "00-start (copy).ipynb", "01-bpe-merge-by-merge.ipynb"
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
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


@pytest.fixture
def reader(server, chromium, tmp_path):
    """A visitor to a host without HTTPS, where a browser offers least. Its tabs start no Python, to save time."""
    url = server.url.replace("127.0.0.1", lite.INSECURE)
    with lite.visit(
        chromium,
        tmp_path,
        url,
    ) as visitor:
        visitor.page.context.route("**/comlink.worker*", lambda route: route.abort())
        visitor.page.context.on("dialog", lambda dialog: dialog.accept())  # "Leave site?"
        yield visitor


STORED = """async (site) => {
    const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const database = await result(indexedDB.open(`JupyterLite Storage - ${site}`));
    const files = await result(database.transaction("files").objectStore("files").getAll());
    database.close();
    return Object.fromEntries(files.map((file) => [file.path, JSON.stringify(file.content)]));
}"""


AFTER_ITS_TURN = """() => new Promise((done) => {
    indexedDB.open("tokviz").onsuccess = ({ target: { result } }) => {
        result.transaction("lock", "readwrite").oncomplete = () => done();
        result.close();
    };
})"""


def stored(tab):
    return tab.page.evaluate(STORED, lite.SUB_PATH)


def wait_until(tab, is_right):
    for _ in range(300):
        if is_right(stored(tab)):
            return
        tab.page.wait_for_timeout(100)
    pytest.fail(f"The browser's files did not come right: {list(stored(tab))}")


def wait_until_stored(tab, name, text):
    wait_until(tab, lambda files: text in files.get(name, ""))


def code(tab):
    return tab.page.locator(".jp-CodeCell .cm-content, .jp-FileEditor .cm-content").first


def write(tab, name, text):
    code(tab).fill(text)
    wait_until_stored(tab, name, text)


def two_tabs(one, first=START, second=START):
    other = one.new_tab()
    one.lesson(first)
    other.lesson(second)
    for tab in (one, other):  # a tab that is still opening would take up the other's first change
        tab.page.wait_for_timeout(1000)
        tab.page.evaluate(AFTER_ITS_TURN)
    return one, other


def turn_to(tab):
    tab.page.evaluate("dispatchEvent(new Event('focus'))")  # under Playwright, every tab has the focus all the time


def test_a_lesson_runs_unchanged_and_is_there_the_next_day(server, chromium, tmp_path):
    with lite.visit(chromium, tmp_path, server.url) as visitor:
        page = visitor.lesson(START)
        visitor.run_all()
        page.locator("textarea[data-trait]").fill("The herons", timeout=lite.SLOW)
        expect(page.locator("[data-region=rows]")).to_contain_text("ons")

        trainer = visitor.run_below("tokviz.explore_training(tokviz.train('abab cdcd abab', 259))")
        trainer.get_by_text("Next step").click()
        expect(trainer.locator(".tv-reason")).to_contain_text("a and b stand together 4 times")
        trainer.get_by_text("Next step").click()
        expect(trainer.locator(".tv-reason")).to_contain_text("a tie")
        choose(trainer, "Examples", "Code")
        expect(trainer.locator(".tv-reason")).not_to_contain_text("abab")
        expect(trainer.locator(".tv-position")).to_have_text("Start")
        expect(trainer.get_by_role("alert")).to_be_empty()

        quiz = visitor.run_below("tokviz.exercises.where_are_the_cuts(text='gracefully').ask()")
        for name in ("cut at place 6,", "Check"):
            quiz.get_by_role("button", name=name).click()
            expect(quiz.locator(".tv-live")).not_to_have_attribute("aria-busy", "true")
        expect(quiz.locator("[data-region=feedback]")).to_contain_text("Correct")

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
        wait_until_stored(visitor, START, "my own words")  # nobody pressed save
        assert visitor.elsewhere() == []

    with lite.visit(chromium, tmp_path, server.url) as visitor:
        visitor.lesson(START)
        expect(visitor.notebook).to_contain_text("my own words")
        expect(visitor.notebook.locator(".tv-view").first).to_contain_text("rank 41")
        expect(visitor.notebook).not_to_contain_text(re.compile("model not found|Loading widget"))
        expect(visitor.files()).to_contain_text("mine.json")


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
    expect(at_work.locator(".jp-OutputArea")).to_contain_text("|th|e·|ri|ver|·i|s·|ri|s|ing·", timeout=lite.SLOW)


def test_links_lead_from_lesson_to_lesson_and_back_to_the_front_page(reader):
    page = reader.page
    page.goto(reader.url)
    page.locator(f"a[href$='{START}']").click()
    expect(code(reader)).to_contain_text("otters", timeout=lite.SLOW)
    code(reader).fill("mine = 1")
    page.get_by_role("link", name="BPE, merge by merge", exact=True).and_(page.locator("[href*='?path=']")).click()
    expect(page.locator("#jp-title")).to_have_text(FIRST.removesuffix(".ipynb"), timeout=lite.SLOW)
    assert page.context.pages == [page]
    page.go_back()
    expect(code(reader)).to_have_text("mine = 1", timeout=lite.SLOW)
    page.go_back()
    expect(page).to_have_url(reader.url)
    page.goto(f"{reader.url}lab/index.html?path={FIRST}")
    reader.notebook.wait_for()
    page.go_back()
    expect(page).to_have_url(reader.url)
    reader.lesson(FIRST).get_by_role("link", name="Course").click()
    expect(page).to_have_url(reader.url)


def test_two_lessons_in_two_tabs_keep_apart(reader):
    one, other = two_tabs(reader, START, FIRST)
    assert other.page.evaluate("isSecureContext") is False
    write(one, START, "in_one")
    write(other, FIRST, "in_other")
    expect(other.notebook).to_have_count(1)
    assert {name: "in_one" in text for name, text in stored(one).items()} == {START: True, FIRST: False}


def test_a_tab_catches_up_when_the_student_turns_to_it(reader):
    one, other = two_tabs(reader)
    for turn in range(3):
        write(one, START, f"turn_{turn}")
        turn_to(other)
        expect(code(other)).to_have_text(f"turn_{turn}")
        one, other = other, one
    assert list(stored(one)) == [START]


@pytest.mark.parametrize("action", ["save", "reload", "close"])
def test_a_tab_that_is_behind_never_replaces_newer_work(reader, action):
    one, other = two_tabs(reader)
    write(one, START, "newer_work")
    if action == "save":
        other.page.keyboard.press("Control+s")
        other.page.keyboard.press("Enter")
    else:
        getattr(other.page, action)()
    if action != "close":
        expect(code(other)).to_have_text("newer_work", timeout=lite.SLOW)
    one.lesson(START)
    expect(code(one)).to_have_text("newer_work")
    assert list(stored(one)) == [START]


def test_changes_in_a_tab_that_is_behind_go_to_a_copy(reader):
    one, other = two_tabs(reader)
    write(one, START, "in_one")
    write(other, COPY, "in_other")
    expect(other.page.get_by_text(f"The second is {COPY}")).to_be_visible()
    expect(other.page.locator("#jp-title")).to_have_text("00-start (copy)")
    write(other, COPY, "in_other_again")
    assert "in_one" in stored(one)[START]
    write(one, START, "in_one_again")
    other.page.reload()
    expect(code(other)).to_have_text("in_other_again", timeout=lite.SLOW)
    assert sorted(stored(one)) == [COPY, START]


def test_two_tabs_that_change_at_the_same_moment_both_keep_their_work(reader):
    tabs = two_tabs(reader)
    on_signal = """text => {
        window.signal = new BroadcastChannel("go");
        signal.onmessage = () => document.execCommand("insertText", false, text);
    }"""
    for number, tab in enumerate(tabs):
        code(tab).click()
        tab.page.evaluate(on_signal, f"in_tab_{number}")
    reader.page.evaluate("new BroadcastChannel('go').postMessage('')")
    wait_until(reader, lambda files: "in_tab_0" in str(files) and "in_tab_1" in str(files))
    assert sorted(stored(reader)) == [COPY, START]


def test_closing_a_tab_right_after_typing_loses_nothing(reader):
    for turn in range(3):
        tab = reader.new_tab()
        tab.lesson(START)
        code(tab).fill("")
        tab.page.keyboard.type(f"the_last_key_is_{turn}")
        tab.page.close()
        reader.lesson(START)
        expect(code(reader)).to_have_text(f"the_last_key_is_{turn}")
    assert list(stored(reader)) == [START]


@pytest.mark.parametrize("behind", [False, True])
def test_a_tab_that_is_left_before_it_could_save_loses_nothing(reader, behind):
    one, other = two_tabs(reader)
    if behind:
        write(one, START, "newer_work")
    other.page.evaluate("() => { indexedDB.open = () => ({}); }")  # its turn to save never comes
    code(other).fill("last_words")
    other.page.goto("about:blank")
    one.lesson(START)
    wait_until_stored(one, COPY if behind else START, "last_words")
    expect(code(one)).to_have_text("newer_work" if behind else "last_words")


def test_files_can_be_uploaded_edited_and_downloaded_and_a_lesson_restored(reader):
    page = reader.lesson(START)
    write(reader, START, "my_answer")
    with page.expect_download() as download:
        reader.choose("File", "Download")
    assert "my_answer" in read(download.value.path())

    page.goto(reader.url)
    page.get_by_role("link", name="Your files").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Upload", exact=True).click()
    chooser.value.set_files({"name": "notes.txt", "mimeType": "text/plain", "buffer": b"uploaded"})
    tabs = {}
    for name in ("notes.txt", FIRST):
        with page.context.expect_page() as opened:
            page.locator(".jp-DirListing-item", has_text=name).dblclick()
        tabs[name] = lite.Visitor(opened.value, reader.url)
        expect(code(tabs[name])).to_contain_text(re.compile("uploaded|tokviz"), timeout=lite.SLOW)
    write(tabs["notes.txt"], "notes.txt", "edited")
    assert sorted(stored(reader)) == [START, "notes.txt"]

    page.locator(".jp-DirListing-item", has_text=START).click(button="right")
    page.locator(".lm-Menu-item[data-command='filebrowser:delete']").click()
    page.locator(".jp-Dialog .jp-mod-accept").click()
    wait_until(reader, lambda files: START not in files)
    reader.lesson(START)
    expect(code(reader)).to_contain_text("The otters swam")


def test_on_a_phone_a_lesson_fills_the_screen_and_holds_still_under_a_tap(server, chromium, tmp_path):
    with lite.visit(chromium, tmp_path, server.url, **PHONE) as visitor:
        page = visitor.lesson(START)
        assert visitor.notebook.bounding_box()["width"] == 390
        expect(page.get_by_role("link", name="Course")).to_be_in_viewport()
        visitor.run_all()  # which leaves another cell selected
        button = page.get_by_role("button", name="Next step")
        button.wait_for(timeout=lite.SLOW)
        for step, place in enumerate(("center", "start", "end"), 1):
            visitor.notebook.locator(".jp-MarkdownCell h1").tap()
            if step == 2:  # its card comes, and must go without taking the next tap
                page.locator(".tv-token").get_by_text("·grace", exact=True).tap()
                expect(page.locator(".tv-card")).to_contain_text("id 11542")
            button.evaluate("(button, block) => button.scrollIntoView({ block })", place)
            button.tap(trial=True)  # waits until it is at rest
            box = button.bounding_box()
            page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            expect(page.locator(".tv-position")).to_contain_text(f"Step {step} of")
            assert button.bounding_box() == box


def test_a_lesson_says_when_python_is_starting(visitor):
    page = visitor.lesson(START)
    expect(page.get_by_text("Python is starting")).to_be_visible(timeout=lite.SLOW)
    visitor.wait_until_idle()
    expect(page.get_by_text("Python has not started")).to_have_count(0)
    expect(page).to_have_title("00-start")
    visitor.choose("Kernel", "Restart Kernel…")
    page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(page.get_by_text("Python is starting")).to_be_visible(timeout=lite.SLOW)


@pytest.mark.parametrize("blocked", ["pyodide/**", "tokviz-*.whl", "*.wasm"])
def test_a_lesson_says_when_python_cannot_start(server, chromium, tmp_path, blocked):
    with lite.visit(chromium, tmp_path, server.url, service_workers="block") as visitor:
        visitor.page.context.route(f"**/{blocked}", lambda route: route.abort())
        visitor.page.clock.install()
        page = visitor.lesson(START)
        if blocked == "*.wasm":  # Pyodide waits for ever
            page.get_by_text("Python is starting").wait_for()
            page.clock.fast_forward("02:00")
        expect(page.get_by_text("Python has not started. Check your connection")).to_be_visible(timeout=60_000)
        write(visitor, START, "still_saved")


def test_a_rebuild_reaches_lessons_that_were_only_opened_and_lists_the_lecturers_own(chromium, tmp_path):
    lite.build(tmp_path)
    with lite.host(tmp_path) as server, lite.visit(chromium, tmp_path / "profile", server.url) as visitor:
        visitor.page.context.route("**/files/*", lambda route: route.continue_())  # which turns the HTTP cache off
        page = visitor.lesson(START)
        visitor.wait_until_idle()
        expect(visitor.notebook).to_contain_text("rank 41")
        page.keyboard.press("Control+s")

        names = ["100% sure? #1.ipynb", "Untitled.ipynb", "Week 2: ü & a+b.ipynb", "more/x=1.ipynb"]
        (lite.site_in(tmp_path) / "files/more").mkdir()
        for number, name in enumerate(names):
            cell = {"cell_type": "code", "source": f"own_{number}", "metadata": {}, "outputs": []}
            notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 2}
            (lite.site_in(tmp_path) / "files" / name).write_text(json.dumps(notebook), encoding="utf-8-sig")
        lite.build(tmp_path, "--no-outputs")

        visitor.lesson(START)
        expect(visitor.notebook).to_contain_text("The otters swam")
        expect(visitor.notebook).not_to_contain_text("rank 41")
        for number in range(len(names)):
            page.goto(server.url)
            page.locator("li a[href*='?path=']").nth(len(lessons()) - 1 + number).click()
            expect(code(visitor)).to_have_text(f"own_{number}", timeout=lite.SLOW)
        visitor.wait_until_idle()
        expect(visitor.run_below("6 * 7")).to_contain_text("42")


def test_links_and_work_from_the_first_release_outlast_a_rebuild_in_place(chromium, tmp_path):
    old = tmp_path / "old"
    if subprocess.run(["git", "archive", "-o", f"{old}.tar", "41c3247"], cwd=ROOT).returncode:
        pytest.skip("needs the repository's history")
    shutil.unpack_archive(f"{old}.tar", old)
    for name in ("data", "notebooks"):
        (old / name).rename(old / "tokviz" / name)
    lite.build(tmp_path, command=("env", f"PYTHONPATH={old}", sys.executable, "-m", "tokviz"))
    with lite.host(tmp_path) as server:
        link = f"{server.url}lab/index.html?path={START}"
        with lite.visit(chromium, tmp_path / "profile", server.url) as visitor:
            visitor.page.goto(link)
            visitor.page.get_by_text("Python (Pyodide) | Idle").wait_for(timeout=lite.SLOW)
            visitor.run_below("open('mine.txt', 'w').write('old_file')")
            wait_until_stored(visitor, START, "old_file")
        lite.build(tmp_path)
        with lite.visit(chromium, tmp_path / "profile", server.url) as visitor:
            visitor.page.context.route("**/lab/*", lambda route: route.continue_())  # which turns the HTTP cache off
            visitor.page.goto(link)
            expect(visitor.notebook).to_contain_text("old_file", timeout=lite.SLOW)
            expect(visitor.page.get_by_role("link", name="Course")).to_be_visible()
            visitor.wait_until_idle()
            expect(visitor.run_below("open('mine.txt').read()")).to_contain_text("old_file")
            visitor.page.goto(f"{server.url}lab/")
            expect(visitor.page.locator(".jp-DirListing")).to_contain_text("mine.txt", timeout=lite.SLOW)
