import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_a_carriage_return_survives_the_box(lab):
    widget = lab.run("tokviz.explore_ids('gpt2', 'a\\r\\nb', [64, 201, 198, 65])").locator(".tv-live")
    expect(widget.locator("[data-region=verdict]")).to_contain_text("Correct")
    box = widget.get_by_label("The text")
    box.press("Control+End")
    box.press_sequentially("!")
    expect(widget.locator("[data-region=verdict]")).to_contain_text("truncated")
    box.press("Backspace")
    expect(widget.locator("[data-region=verdict]")).to_contain_text("Correct")


def test_the_suggestion_is_a_button_and_steps_are_offered_where_there_are_any(lab):
    widget = lab.run("tokviz.explore_ids('gpt2', 'one\\n\\ntwo', [505, 628, 11545])").locator(".tv-live")
    expect(widget.locator("[data-region=verdict]")).to_contain_text("button below")
    expect(widget.locator(".tv-player")).to_have_count(1)
    widget.get_by_role("button", name="Try").click()
    expect(widget.get_by_label("The ids")).to_have_value("")
    expect(widget.get_by_label("The text")).not_to_have_value("one\n\ntwo")
    widget.get_by_label("The ids").fill("5")
    expect(widget.locator("[data-region=verdict]")).to_contain_text("not known")
    expect(widget.locator(".tv-player")).to_have_count(0)


def test_another_tokenizers_example_bos_and_eos_and_ids_with_no_text(lab):
    widget = lab.run("tokviz.explore_ids('bert')").locator(".tv-live")
    expect(widget.locator("[data-region=verdict]")).to_contain_text("no-normalizer")
    widget.get_by_role("button", name="add_special_tokens").click()
    expect(widget.locator("[data-region=verdict]")).to_contain_text("missing-frame")
    widget.get_by_label("The text").fill("")
    widget.get_by_label("The ids").fill("101 101 7592 102")
    expect(widget.locator("[data-region=verdict]")).to_contain_text("double-bos")
    expect(widget.locator(".tv-token")).to_have_text(["[CLS]", "[CLS]", "hello", "[SEP]"])


def test_an_id_stands_after_its_token_in_a_right_to_left_script(lab):
    page = lab.run("tokviz.diagnose('gpt2', 'on مرحبا', [261, 25405, 26897, 148, 255, 39848, 12919])")
    entries = page.locator(".tv-entry")
    expect(entries).to_have_count(14)
    gaps = entries.evaluate_all(
        "all => all.map(each => each.lastChild.getBoundingClientRect().left"
        " - each.firstChild.getBoundingClientRect().right)"
    )
    assert min(gaps) >= 0
