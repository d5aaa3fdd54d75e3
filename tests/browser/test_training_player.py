import pytest
from lab import choose
from playwright.sync_api import expect
from support import labels, sample

import tokviz

pytestmark = pytest.mark.slow

WORDS = {"low": 5, "lowest": 2, "newer": 6, "wider": 3, "new": 2}


def test_the_textbooks_words_are_stepped_tried_and_downloaded(lab, tmp_path):
    page = lab.run(f"tokviz.explore_training(tokviz.train({WORDS}, 19, alphabet='characters', end_of_word='_'))")
    widget = page.locator(".tv-live")
    tried = widget.locator(".tv-tried .tv-token")
    expect(widget.get_by_label("End of word")).to_be_hidden()
    assert widget.locator("textarea").evaluate("box => box.scrollHeight <= box.clientHeight")
    widget.get_by_label("try it").press_sequentially("lower")
    widget.get_by_text("Next step").click()
    expect(tried).to_have_text(["l", "o", "w", "er", "_"])
    page.keyboard.press("End")
    expect(tried).to_have_text(["low", "er_"])
    choose(widget, "Settings")
    widget.get_by_label("end of word").fill("")
    expect(tried).to_have_text(["low", "er"])
    widget.get_by_label("end of word").press_sequentially("</w>", delay=60)
    expect(tried).to_have_text(["low", "er</w>"])
    with page.expect_download() as download:
        widget.get_by_text("download tokenizer.json").click()
    download.value.save_as(tmp_path / "tokenizer.json")
    assert labels(tokviz.load(tmp_path).tokenize("lower")) == "low|er</w>"


def test_changing_a_setting_stops_the_playing(lab):
    page = lab.run("tokviz.explore_training()")
    widget = page.locator(".tv-live")
    play, position = widget.locator("[data-move=play]"), widget.locator(".tv-position")
    changes = [
        lambda: (choose(widget, "Settings"), widget.get_by_label("ties").select_option("greatest")),
        lambda: choose(widget, "Examples", "Code"),
        lambda: (choose(widget, "Settings"), widget.get_by_label("vocabulary size").fill("300")),
    ]
    for change in changes:
        play.click()
        expect(play).to_have_text("Pause")
        change()
        expect(play).to_have_text("Play")
        expect(widget).not_to_have_attribute("aria-busy", "true")
    expect(position).to_contain_text("of 44")
    stopped_at = position.inner_text()
    page.wait_for_timeout(2600)
    assert position.inner_text() == stopped_at


@pytest.mark.parametrize("scheme", ["rank-merge", "wordpiece", "unigram"])
def test_the_whole_player_fits_a_small_laptop(lab, scheme):
    cell = f"tokviz.explore_training(tokviz.train(tokviz.sample_text(), 400, scheme='{scheme}'))"
    page = lab.run(cell, width=1280, height=800, side_bar=True)
    widget = page.locator(".tv-live")
    expect(widget.locator(".tv-reason")).to_be_visible()
    assert widget.bounding_box()["height"] <= page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]


def test_a_saved_training_counts_all_its_merges(running_lab, tmp_path):
    tokviz.train(sample("prose"), 1000).save_html(tmp_path / "training.html")
    page = running_lab.browser.new_page()
    page.goto((tmp_path / "training.html").as_uri())
    expect(page.locator(".tv-position")).to_have_text("Start")
    page.locator(".tv-slider").fill("743")
    expect(page.locator(".tv-position")).to_have_text("Merge 744 of 744")
    expect(page.locator(".tv-screen")).to_contain_text("Vocabulary: 1,000 tokens")
    page.locator(".tv-flow .tv-won").first.hover()
    expect(page.locator(".tv-card")).to_contain_text("id 999")
    page.close()
