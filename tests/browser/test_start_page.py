"""The one browser test that `make test` runs."""

from lab import choose, sentences, tokens
from playwright.sync_api import expect


def test_type_compare_and_step_on_the_start_page(lab):
    page = lab.open("00-start.ipynb")
    lab.run_all()
    widget = page.locator(".tv-live")
    box = widget.locator("textarea")
    box.fill("")
    expect(widget.locator(".tv-count")).to_have_text(["0 tokens", "0 tokens"])
    box.press_sequentially("The otters swam gracefully")
    expect(tokens(widget, 0)).to_have_text(["The", "·ot", "ters", "·sw", "am", "·grace", "fully"])
    expect(tokens(widget, 1)).to_have_text(["The", "·ot", "ters", "·sw", "am", "·graceful", "ly"])
    expect(widget.locator(".tv-reason")).to_contain_text("rank-merge first joins l and l (rank 41)")

    tokens(widget).get_by_text("fully", exact=True).hover()
    expect(widget.locator(".tv-lit")).to_have_text(["fully", "·graceful", "ly"])
    expect(widget.locator(".tv-card")).to_have_text(
        "fully id 2759, characters 21:26 bytes 66 75 6C 6C 79 from f + ully, rank 2,503"
    )

    position, won, next_step = (widget.locator(each) for each in (".tv-position", ".tv-won", "[data-move=next]"))
    expect(position).to_have_text("Start")
    expect(won).to_have_count(0)
    under_the_pointer = next_step.bounding_box()
    next_step.click()
    expect(won).to_have_text(["41", "l", "l", "ll41", "·graceful"])
    next_step.click()
    expect(sentences(widget)).to_contain_text(["Join · and g", "Take ly"])
    for step in range(3, 10):
        page.keyboard.press("ArrowRight")
        expect(position).to_have_text(f"Step {step} of 9")
        assert next_step.bounding_box() == under_the_pointer
    widget.locator(".tv-slider").fill("9")
    expect(sentences(widget)).to_contain_text(["2 tokens. Why not one token? It has no token ·gracefully"] * 2)

    tokens(widget, 0).get_by_text("ters").click()
    expect(widget.locator(".tv-reason")).to_contain_text("rank-merge and greedy-trie give the same ids here.")
    choose(widget, "View", "Tokens and their ids")
    expect(tokens(widget, 0).locator(".tv-under")).to_contain_text(["464", "30972", "1010"])
