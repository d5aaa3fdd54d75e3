import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_walking_through_a_family(lab):
    widget = lab.run("tokviz.explore_vocabulary(query='·the')").locator(".tv-live")
    family = widget.locator("[data-region=family]")
    widget.locator("[data-action=family][data-value='262']").click()
    family.get_by_role("button", name="id 256").click()
    expect(family).to_contain_text("id 256, bytes 20 74")
    family.get_by_label("Next page").click()
    expect(family).to_contain_text("Page 2 of")
    child = family.locator(".tv-cell button").first
    id = child.get_attribute("data-value")
    expect(child).to_contain_text(id)
    child.click()
    expect(family).to_contain_text(f"id {id}, bytes")


def test_typing_leaves_the_rest_in_place(lab):
    widget = lab.run("tokviz.explore_vocabulary('bert')").locator(".tv-live")
    found, decoded = (widget.locator(f"[data-region={name}]") for name in ("found", "decoded"))
    widget.get_by_label("next page").click()
    expect(found).to_contain_text("Page 2 of")
    widget.get_by_label("Paste ids").fill("[101, 1996, 2314, 3123, 102]")
    expect(decoded).to_contain_text("[CLS]·the·river·rose·[SEP]")
    expect(found).to_contain_text("Page 2 of")
    widget.get_by_text("Filter and sort").click()
    widget.get_by_label("Search by").select_option("id")
    widget.get_by_label("Search", exact=True).fill("2314-")
    expect(found.locator(".tv-token").first).to_have_text("river")
    widget.get_by_label("Search", exact=True).fill("2314-x")
    expect(widget.get_by_role("alert")).to_contain_text("a range such as")
    expect(widget.get_by_label("script")).to_be_visible()
    expect(decoded).to_contain_text("rose")
