import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=window.hacked=1><script>window.hacked=1</script> $x$"


def tokens(widget):
    return widget.locator("[data-region=rows] .tv-token")


def sentences(widget):
    return widget.locator(".tv-frame:not([hidden]) .tv-sentence")


def test_authentication_is_on(lab):
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(f"{lab.url}/api/contents")


def test_type_compare_and_step_on_the_start_page(lab):
    page = lab.open("00-start.ipynb")
    lab.run_all()
    widget = page.locator(".tv-live")
    box = widget.locator("textarea")
    box.fill("")
    expect(widget.locator(".tv-count")).to_have_text(["0 tokens", "0 tokens"])
    box.press_sequentially("The otters swam gracefully")
    common = ["The", "·ot", "ters", "·sw", "am"]
    expect(tokens(widget)).to_have_text([*common, "·grace", "fully", *common, "·graceful", "ly"])
    expect(widget.locator(".tv-why")).to_contain_text("first joins “l” and “l” (rank 41)")

    tokens(widget).get_by_text("fully", exact=True).hover()
    expect(widget.locator(".tv-lit")).to_have_text(["fully", "·graceful", "ly"])
    expect(widget.locator(".tv-details")).to_contain_text(
        "id 2759   bytes 66 75 6C 6C 79   characters 21:26   rank 2,503"
    )

    position = widget.locator(".tv-position")
    expect(position).to_have_text("step 1 of 9")
    expect(widget.locator(".tv-frame:not([hidden]) .tv-won")).to_have_text(["41", "·graceful"])
    widget.get_by_label("next", exact=True).click()
    expect(sentences(widget)).to_contain_text(["Join “·” and “g”", "Take “ly”"])
    page.keyboard.press("ArrowRight")
    expect(position).to_have_text("step 3 of 9")
    widget.locator(".tv-slider").fill("9")
    expect(sentences(widget)).to_contain_text(["“·grace|fully”", "“·graceful|ly”"])

    tokens(widget).get_by_text("ters").first.click()
    expect(widget.locator(".tv-head .tv-title")).to_have_text("“·otters”")
    widget.get_by_label("show").select_option("ids")
    expect(tokens(widget).first).to_have_text("464")


def test_tokenizers_can_be_added_switched_and_removed(lab):
    widget = lab.run("tokviz.explore('otters', 'gpt2')").locator(".tv-live")
    widget.get_by_label("+ tokenizer").select_option("bert")
    expect(widget.locator(".tv-name")).to_have_count(2)
    widget.get_by_label("+ tokenizer").select_option("t5")
    expect(sentences(widget)).to_contain_text(["Join", "Take “otter”", "The only way"])
    widget.get_by_label("switch").first.select_option("0:per-character")
    expect(widget.locator(".tv-name")).to_have_count(4)
    widget.get_by_label("remove bert").click()
    expect(widget.locator(".tv-name")).to_have_text(["gpt2 · rank-merge", "t5 · unigram", "gpt2 · per-character"])
    widget.get_by_label("or a Hub id or path").fill("gtp2")
    widget.get_by_label("or a Hub id or path").press("Enter")
    expect(widget.get_by_role("alert")).to_contain_text("Did you mean 'gpt2'")
    expect(widget.get_by_label("or a Hub id or path")).to_have_value("gtp2")


def test_awkward_text(lab):
    page = lab.run(r"tokviz.explore('a\ud800\0', 'gpt2')", dark=True)
    widget = page.locator(".tv-live")
    expect(widget.locator(".tv-count")).to_have_text("3 tokens")
    box = widget.locator("textarea")
    box.fill(HOSTILE)
    expect(tokens(widget).nth(1)).to_have_text("img")
    assert "".join(tokens(widget).all_text_contents()) == HOSTILE.replace(" ", "·")
    assert page.evaluate("window.hacked") is None
    for text in ("שלום עולם", "سبحت القضاعة"):
        box.fill(text)
        expect(widget.locator("[data-region=rows] [dir=rtl]")).to_contain_text(text[0])
        places = widget.locator("[data-region=rows] [data-low]").evaluate_all(
            "all => all.filter(each => !(each.dataset.low % 1)).map(each => each.closest('.tv-shared') ?? each)"
            ".map(each => each.getBoundingClientRect().x)"
        )
        assert len(places) > 3 and places == sorted(places, reverse=True)
    box.fill("a " * 250_001)
    expect(widget.get_by_role("alert")).to_contain_text("500,000 characters")


def test_fast_typing_in_one_widget_ends_current_and_leaves_the_other_alone(lab):
    page = lab.run("tokviz.explore('one', 'gpt2')", "tokviz.explore('word ' * 4000, 'gpt2')", height=1500)
    expect(page.locator(".tv-count").last).to_be_attached()
    expect(page.locator(".tv-live")).to_have_count(2)
    first, second = page.locator(".tv-live").all()
    second.locator("textarea").press("Control+End")
    second.locator("textarea").press_sequentially("and then the river", delay=0)
    expect(tokens(second).last).to_have_text("·river")
    expect(second.locator(".tv-total")).to_have_text("gpt2 · rank-merge: 4,004 tokens")
    expect(tokens(first)).to_have_text(["one"])
    second.get_by_label("last", exact=True).click()
    expect(first.locator(".tv-position")).to_have_text("step 1 of 2")


def test_keyboard_alone_in_a_narrow_window(lab):
    page = lab.run("tokviz.explore()", width=640, scale=2)
    widget = page.locator(".tv-live")
    widget.locator("textarea").focus()
    back = widget.get_by_label("previous piece")
    for _ in range(15):
        if not back.evaluate("button => button === document.activeElement"):
            page.keyboard.press("Tab")
    for piece in ("“·swam”", "“·otters”"):
        page.keyboard.press("Enter")
        expect(widget.locator(".tv-head .tv-title")).to_have_text(piece)
    page.keyboard.press("End")
    expect(widget.locator(".tv-position")).to_have_text("result")
    expect(widget.locator(".tv-details")).to_contain_text("id 30972")
    widget.get_by_label("+ tokenizer").focus()
    for key in ("x", "ArrowDown", "ArrowDown", "Enter"):  # in JupyterLab, x cuts the cell
        page.keyboard.press(key)
    expect(widget.locator(".tv-pill > span")).to_have_text(["gpt2", "gpt2 · greedy-trie", "bert"])
    assert widget.evaluate("root => root.scrollWidth <= root.clientWidth")
