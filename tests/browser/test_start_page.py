"""The one browser test that `make test` runs."""

from lab import sentences, tokens
from playwright.sync_api import expect


def test_type_compare_and_step_on_the_start_page(lab):
    page = lab.open("00-start.ipynb")
    lab.run_all()
    widget = page.locator(".tv-live")
    box = widget.locator("textarea")
    box.fill("")
    expect(widget.locator(".tv-count")).to_have_text(["0 tokens", "0 tokens"])
    box.press_sequentially("The otters swam gracefully")
    expect(tokens(widget)).to_have_text(["The", "·ot", "ters", "·sw", "am", "·grace", "fully", "·graceful", "ly"])
    expect(widget.locator(".tv-why")).to_contain_text("first joins l and l (rank 41)")

    tokens(widget).get_by_text("fully", exact=True).hover()
    expect(widget.locator(".tv-lit")).to_have_text(["fully", "·graceful", "ly"])
    expect(widget.locator(".tv-details")).to_contain_text(
        "id 2759   bytes 66 75 6C 6C 79   characters 21:26   rank 2,503"
    )

    position = widget.locator(".tv-position")
    expect(position).to_have_text("step 1 of 9")
    expect(widget.locator(".tv-board .tv-won")).to_have_text(["41", "ll41", "·graceful"])
    joining = widget.locator(".tv-joins-next")
    expect(joining).to_have_css("animation-name", "tv-join-next")
    page.emulate_media(reduced_motion="reduce")
    expect(joining).to_have_css("animation-name", "none")
    widget.get_by_label("next", exact=True).click()
    expect(sentences(widget)).to_contain_text(["Join · and g", "Take ly"])
    page.keyboard.press("ArrowRight")
    expect(position).to_have_text("step 3 of 9")
    widget.locator(".tv-slider").fill("9")
    expect(sentences(widget)).to_contain_text(["2 tokens. Why not one token? It has no token ·gracefully"] * 2)

    tokens(widget).get_by_text("ters").click()
    expect(widget.locator(".tv-why")).to_have_text("A and B give the same ids here.")
    widget.get_by_label("show").select_option("ids")
    expect(tokens(widget).first).to_have_text("464")
    assert widget.locator(".tv-flow").evaluate(
        "flow => (getSelection().selectAllChildren(flow), `${getSelection()}`)"
    ).split()[:3] == ["464", "30972", "1010"]
