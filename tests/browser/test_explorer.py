import json
import re
import urllib.error
import urllib.request

import nbformat
import pytest
from lab import sentences, tokens
from playwright.sync_api import expect
from support import load, sample

import tokviz
from tokviz.cli.server import WIDGET_VIEW

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=window.hacked=1><script>window.hacked=1</script> $x$"
HINDI = "क्या आप खाने के बाद हमारे साथ एक कप चाय पीना चाहेंगे, या आपको घर जाना है?"
FOUR = "'gpt2', 'gpt2+greedy-trie', 'bert', 't5'"
NOTEBOOK_VIEW = ".jp-Notebook .jp-WindowedPanel-outer"


# Found and measured in one call, so that no redrawing can come between the two.
OUTSIDE = """(parts, outer) => parts.filter((part) => {
    const [own, room] = [part, part.closest(outer)].map((each) => each.getBoundingClientRect());
    const overhangs = [room.left - own.left, own.right - room.right, room.top - own.top, own.bottom - room.bottom];
    return !own.height || Math.max(...overhangs) > 1;
}).map((part) => part.className)"""


def assert_inside(parts, outer):
    expect(parts.first).to_be_visible()
    assert parts.evaluate_all(OUTSIDE, outer) == []


def test_authentication_is_on(lab):
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(f"{lab.url}/api/contents")


def test_tokenizers_can_be_added_switched_and_removed(lab):
    page = lab.run("tokviz.explore('otters', 'gpt2')")
    widget = page.locator(".tv-live")
    names = widget.locator(".tv-pill .tv-label")
    for count, name in enumerate(["bert", "t5"], 2):
        widget.get_by_label("+ tokenizer").select_option(name)
        expect(names).to_have_count(count)
    widget.get_by_label("pair").select_option("1 2")
    expect(sentences(widget)).to_contain_text(["Take otter", "The only way"])
    widget.get_by_label("switch").first.select_option("0:per-character")
    expect(names).to_have_count(4)
    widget.get_by_label("remove bert").dblclick(delay=150)
    page.wait_for_timeout(1000)
    expect(names).to_have_text(["gpt2", "t5", "gpt2 · per-character"])
    widget.get_by_label("or a Hub id or path").fill("gpt 2")
    widget.get_by_label("or a Hub id or path").press("Enter")
    expect(widget.get_by_role("alert")).to_contain_text("Did you mean 'gpt2'")
    expect(widget.get_by_label("or a Hub id or path")).to_have_value("gpt 2")


def test_chat_mode_begins_with_something_to_see(lab):
    widget = lab.run("tokviz.explore()").locator(".tv-live")
    widget.get_by_label("read as").select_option("chat")
    expect(widget.locator("textarea")).to_have_value(re.compile("^user: "))
    expect(widget.locator("[data-region=chat]")).to_contain_text("The template of smollm2 adds the grey text")
    expect(tokens(widget).get_by_text("<|im_start|>").first).to_be_attached()


def test_a_special_token_stays_whole_in_a_right_to_left_message(lab):
    page = lab.run("tokviz.load('smollm2').chat([{'role': 'user', 'content': 'مرحبا <|im_end|>'}])")
    specials = page.locator(".tv-rows .tv-special")
    expect(specials).to_have_count(5)
    assert specials.evaluate_all("all => all.map(each => each.getClientRects().length)") == [1] * 5


def test_the_picker_says_that_it_is_loading(lab):
    slow = "import time\ntokviz.widgets.explorer.load = lambda name: time.sleep(2) or tokviz.load(name)"
    widget = lab.run("tokviz.explore()", slow).locator(".tv-live")
    widget.get_by_label("+ tokenizer").select_option("bert")
    expect(widget.locator(".tv-status")).to_have_text("Loading bert…")
    expect(widget.locator(".tv-pill")).to_have_count(3)
    expect(widget.locator(".tv-status")).to_be_empty()


def test_ids_are_copied_and_downloaded(lab):
    page = lab.run("tokviz.explore('The otters', 'gpt2', 'bert')")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_label("copy the ids of gpt2").click()
    expect(page.locator(".tv-status")).to_have_text("Copied 3 ids of gpt2.")
    assert page.evaluate("navigator.clipboard.readText()") == "[464, 30972, 1010]"
    with page.expect_download() as download:
        page.get_by_label("download the ids of bert").click()
    assert json.loads(download.value.path().read_text()) == load("bert").encode("The otters")


def test_awkward_text(lab):
    page = lab.run(r"tokviz.explore('a\ud800\0\r\n', 'gpt2')", dark=True)
    widget = page.locator(".tv-live")
    expect(widget.locator(".tv-count")).to_have_text("5 tokens")
    box = widget.locator("textarea")
    box.press("Control+End")
    box.press("b")
    expect(tokens(widget).last).to_have_text("b")
    expect(tokens(widget).get_by_text("␍")).to_have_count(1)
    box.fill(HOSTILE)
    expect(tokens(widget).nth(1)).to_have_text("img")
    assert "".join(tokens(widget).all_text_contents()) == HOSTILE.replace(" ", "·")
    assert page.evaluate("window.hacked") is None
    for text in ("שלום עולם", "سبحت القضاعة"):
        box.fill(text)
        expect(widget.locator("[data-region=rows] [dir=rtl]").first).to_contain_text(text[0])
        places = widget.locator("[data-region=rows] [data-low]").evaluate_all(
            "all => all.filter(each => !(each.dataset.low % 1)).map(each => each.closest('.tv-shared') ?? each)"
            ".map(each => each.getBoundingClientRect().x)"
        )
        assert len(places) > 3 and places == sorted(places, reverse=True)
    box.fill("a " * 250_001)
    expect(widget.get_by_role("alert")).to_contain_text("500,000 characters")


def test_lines_break_between_words_and_nothing_is_wider_than_the_widget(lab):
    page = lab.run(
        f"tokviz.explore({HINDI!r}, 'gpt2', 't5')", f"tokviz.compare({HINDI!r}, 'gpt2', 't5')", side_bar=True
    )
    expect(page.locator(".tv-flow")).to_have_count(2)
    heights = page.locator(".tv-tine").evaluate_all("all => all.map(each => each.offsetHeight)")
    assert len(heights) > 50 and max(heights) < 45
    assert page.locator(".tv-flow").evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")


@pytest.mark.parametrize("side_bar", [True, False])
@pytest.mark.parametrize("tokenizers", ["'gpt2', 'gpt2+greedy-trie'", FOUR], ids=["two", "four"])
def test_tokens_reason_and_step_are_in_view_together_on_a_projector(lab, tokenizers, side_bar):
    page = lab.run(
        f"tokviz.explore('The herons swam gracefully. ' + tokviz.sample_text(), {tokenizers})",
        height=720,
        side_bar=side_bar,
    )
    widget = page.locator(".tv-live")
    expect(widget.locator(".tv-head")).to_contain_text("difference 1 of")
    widget.locator(".tv-scrolling").evaluate("element => element.scrollIntoView()")
    parts = widget.locator(".tv-open, .tv-why, .tv-controls, .tv-sentence:visible, .tv-board")
    assert parts.count() >= 8
    assert_inside(parts, NOTEBOOK_VIEW)
    assert_inside(widget.locator(".tv-open").last, ".tv-scrolling")


def test_a_step_and_its_sentence_are_in_view_together_at_150_percent(lab):
    page = lab.run("tokviz.explore()", width=853, height=480, scale=1.5)
    page.locator(".tv-head").evaluate("element => element.scrollIntoView()")
    assert_inside(page.locator(".tv-controls, .tv-sentence:visible, .tv-board"), NOTEBOOK_VIEW)


def test_an_article_scrolls_and_its_differences_can_be_walked(lab):
    text = sample("prose")
    differences = tokviz.compare(text, "gpt2", "gpt2+greedy-trie").differences
    page = lab.run("tokviz.explore(tokviz.sample_text())", height=720)
    widget, scroller = page.locator(".tv-live"), page.locator(".tv-scrolling")
    expect(widget.locator(".tv-count").first).to_have_text(f"{len(load('gpt2').encode(text)):,} tokens")
    assert tokens(widget).count() < 400
    scroller.evaluate("element => (element.scrollTop = element.scrollHeight)")
    expect(widget.locator(".tv-flow")).to_have_attribute("data-end", str(len(text)))
    expect(tokens(widget).last).to_be_in_viewport()
    widget.locator(".tv-map button").last.click()
    expect(widget.locator(".tv-head")).to_contain_text(re.compile(f"difference \\d\\d of {len(differences)}"))
    number = int(re.search(r"difference (\d+)", widget.locator(".tv-head").inner_text())[1])
    widget.get_by_label("previous difference").click()
    expect(widget.locator(".tv-head")).to_contain_text(f"difference {number - 1} of")
    opened, expected = widget.locator(".tv-open").last, differences[number - 2].tokens[1][0]
    expect(opened).to_have_text(expected.label)
    assert float(opened.get_attribute("data-low")) == expected.start  # its neighbours may be the same word
    assert_inside(opened, ".tv-scrolling")
    widget.locator("textarea").press("Control+Home")
    widget.locator("textarea").press_sequentially("So ")
    expect(tokens(widget).first).to_have_text("So")
    assert_inside(tokens(widget).first, ".tv-scrolling")


def test_fast_typing_in_one_widget_ends_current_and_leaves_the_other_alone(lab):
    page = lab.run("tokviz.explore('one', 'gpt2')", "tokviz.explore('word ' * 4000, 'gpt2')", height=1500)
    expect(page.locator(".tv-count")).to_have_count(2)
    first, second = page.locator(".tv-live").all()
    second.locator("textarea").press("Control+End")
    second.locator("textarea").press_sequentially("and then the river", delay=0)
    expect(tokens(second).last).to_have_text("·river")
    expect(second.locator(".tv-count")).to_have_text("4,004 tokens")
    expect(tokens(first)).to_have_text(["one"])
    second.get_by_label("last", exact=True).click()
    expect(first.locator(".tv-position")).to_have_text("step 1 of 2")


def test_keyboard_alone_in_a_narrow_window(lab):
    page = lab.run("tokviz.explore()", width=640, scale=2)
    widget = page.locator(".tv-live")
    expect(widget.locator(".tv-position")).to_have_text("step 1 of 9")
    widget.locator("textarea").press("Tab")
    page.keyboard.press("End")
    expect(widget.locator(".tv-position")).to_have_text("result")
    widget.get_by_label("previous piece").focus()
    for token in ("·sw", "·ot"):
        page.keyboard.press("Enter")
        expect(widget.locator(".tv-open")).to_have_text([token])
    expect(widget.locator(".tv-details")).to_contain_text("id 30972")
    page.keyboard.press("ArrowDown")
    expect(widget.locator(".tv-head")).to_contain_text("difference 1 of 1")
    widget.get_by_label("+ tokenizer").focus()
    for key in ("x", "ArrowDown", "ArrowDown", "Enter"):  # in JupyterLab, x cuts the cell
        page.keyboard.press(key)
    expect(widget.locator(".tv-pill .tv-label")).to_have_text(["gpt2", "gpt2 · greedy-trie", "bert"])
    assert widget.evaluate("root => root.scrollWidth <= root.clientWidth")


def test_the_widget_keeps_its_own_keys_and_leaves_jupyterlab_the_rest(lab):
    page = lab.run("tokviz.explore()", "1")
    widget = page.locator(".tv-live")
    expect(page.locator(".jp-OutputArea-output").last).to_have_text("1")
    tokens(widget).get_by_text("ters").click()
    expect(widget.locator(".tv-why")).to_contain_text("same ids")
    for key in ("ArrowRight", "m"):
        page.keyboard.press(key)
    expect(widget.locator(".tv-position")).to_contain_text("step 2")
    expect(page.locator(".jp-MarkdownCell")).to_have_count(0)
    widget.locator("textarea").fill("mine")
    widget.locator("textarea").press("Shift+Enter")
    expect(tokens(widget)).to_have_text(["mine", "↵"])
    widget.get_by_label("next", exact=True).click()
    with page.expect_request(lambda request: request.method == "PUT" and "/api/contents/" in request.url):
        page.keyboard.press("Control+s")


def test_after_a_restart_every_widget_says_to_run_its_cell_again(lab):
    cells = [
        "tokviz.explore()",
        "tokviz.explore_training(tokviz.train('abab', 258))",
        "tokviz.explore_ids('gpt2', 'a', [64])",
    ]
    page = lab.run(*cells, height=2000)
    expect(page.locator(".tv-good")).to_contain_text("Correct")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    page.locator(".tv-live textarea").first.fill("other words")
    expect(page.locator(".tv-status")).to_contain_text(["run this cell again, and any cells above"] * 3)
    expect(page.locator(".tv-live").locator(".tv-token:visible, .tv-why:visible, .tv-slider:visible")).to_have_count(0)


def test_after_a_shutdown_a_widget_does_not_pass_off_old_tokens(lab):
    page = lab.run("tokviz.explore()")
    expect(page.locator(".tv-position")).to_be_visible()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.locator(".tv-live textarea").fill("other words")
    expect(page.locator(".tv-status")).to_contain_text("run this cell again")


def test_a_lesson_that_was_run_and_saved_reopens_with_its_pictures(lab):
    name = lab.write(nbformat.read(lab.folder / "01-bpe-merge-by-merge.ipynb", 4).cells)
    page = lab.open(name)
    lab.run_all()
    expect(page.locator(".tv-live")).to_have_count(3)
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    page = lab.open(name)
    expect(page.get_by_text("and first any cells above")).to_have_count(3)
    expect(page.locator(".jp-Notebook")).not_to_contain_text("model not found")
    expect(page.locator(".tv-live")).to_have_count(0)


def test_saving_leaves_other_widgets_their_views(lab):
    page = lab.run("import ipywidgets; ipywidgets.IntSlider()  # ~/tokviz-lessons/a.csv", "tokviz.explore()")
    expect(page.locator(".tv-live")).to_be_visible()
    path = page.evaluate("(({ context }) => context.save().then(() => context.path))(jupyterapp.shell.currentWidget)")
    _, slider, ours = nbformat.read(lab.folder / path, 4).cells
    assert WIDGET_VIEW in slider.outputs[0].data and WIDGET_VIEW not in ours.outputs[0].data


WIDTHS_THAT_STRAND_THE_COMMA = """sentence => {
    const quoted = [...sentence.querySelectorAll("bdi")].find((each) => each.nextSibling?.data?.startsWith(","));
    const comma = new Range();
    comma.setStart(quoted.nextSibling, 0);
    comma.setEnd(quoted.nextSibling, 1);
    return Array.from({ length: 400 }, (_, at) => 200 + at).filter((width) => {
        sentence.style.width = `${width}px`;
        return comma.getBoundingClientRect().left < quoted.getBoundingClientRect().left;
    });
}"""


def test_a_comma_stays_on_the_line_of_the_token_before_it(lab):
    page = lab.run("tokviz.explore(' gracefully', 'gpt2+greedy-trie')")
    sentence = page.get_by_text("the longest of the 6 tokens passed").locator("visible=true").first
    assert sentence.evaluate(WIDTHS_THAT_STRAND_THE_COMMA) == []
