"""axe-core finds no fault in any widget or saved page, in either theme."""

import pytest
from environments import npm
from lab import choose
from playwright.sync_api import expect

import tokviz

pytestmark = pytest.mark.network

FOUR = "'gpt2', 'gpt2+greedy-trie', 'bert', 't5'"
CELLS = [
    "tokviz.explore()",
    "tokviz.explore('今日はとても良い天気なので', 'gpt2')",
    f"tokviz.explore('سبحت القضاعة في النهر ☃', {FOUR})",
    "tokviz.explore(tokviz.sample_text(), 'bert', 't5')",
    "tokviz.explore_training(tokviz.train(tokviz.sample_text(), 150, scheme='wordpiece'))",
    "tokviz.explore_vocabulary(query='river')",
    "tokviz.explore_ids()",
    "tokviz.exercises.where_are_the_cuts().ask()",
    "tokviz.exercises.next_merge().ask()",
]
FAULTS = """async (where) => (await axe.run(where)).violations
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 150)} ${node.any[0]?.message}`))"""


def faults(page, where):
    page.evaluate((npm("axe-core@4") / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8"))
    return page.evaluate(FAULTS, where)


@pytest.mark.parametrize(("dark", "width"), [(False, 1280), (True, 390)])
def test_the_widgets(lab, dark, width):
    page = lab.run(*CELLS, dark=dark, width=width, height=9000)
    expect(page.locator(".tv-live")).to_have_count(len(CELLS), timeout=120_000)
    for step in page.get_by_text("Next step").all():
        step.dblclick()
    page.locator("[data-action=family]").first.click()
    choose(page, "gpt2, rank-merge", "Make a known mistake")
    expect(page.locator("[data-pending], [aria-busy=true]")).to_have_count(0)
    assert faults(page, ".tv-live") == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_saved_pages(lab, tmp_path, theme):
    results = [tokviz.compare("The naïve herons", "gpt2", "bert", "t5"), tokviz.train("abab cdcd", 259)]
    results += [tokviz.load("smollm2").chat([{"role": "user", "content": "Hi <|im_end|>"}])]
    with lab.browser.new_context(color_scheme=theme) as context:
        for result in results:
            result.save_html(tmp_path / "page.html")
            page = context.new_page()
            page.goto((tmp_path / "page.html").as_uri())
            assert faults(page, "html") == []
