"""The explorer's Python side, read back from its HTML. tests/browser has what needs a browser."""

import json
import shutil

import pytest
from pages import Page
from support import labels, load, reference, sample, texts

import tokviz
from tokviz.widgets.widget import MAX_TEXT


def region(explorer, name):
    assert "error" not in explorer._regions, explorer._regions["error"]
    return Page(explorer._regions[name])


def count_to_the_end(explorer):
    while region(explorer, "tools").texts("pending"):
        explorer._act("count", "")


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5"])
def test_it_draws_any_place_under_any_switch(name, sweep):
    tok = load(name)
    for switch in sweep(tok.offered(), 3):
        explorer = tokviz.explore("", tok, tok.using(switch))
        for text in [*texts(4, seed=switch), "a" * 200 + " " + "世" * 50]:
            explorer.text = text
            for place in range(0, len(text) + 1, 1 + len(text) // 4):
                explorer._act("open", str(place))
                assert "error" not in explorer._regions, (switch, text, place, explorer._regions["error"])


@pytest.mark.parametrize("source", ["gpt2", "gpt2+no-split", "bert", "t5"])
def test_a_view_shows_the_tokens_of_the_whole_text(source):
    tok, text = load(source), sample("prose")
    explorer = tokviz.explore(text, tok)
    explorer._act("view", "9000 300")
    shown = "|".join(region(explorer, "rows").texts("token"))
    assert labels(token for token in tok.tokenize(text) if 9000 <= token.start < 9300) in shown
    assert len(shown) < 1500
    count_to_the_end(explorer)
    assert region(explorer, "tools").texts("count") == [str(tok.tokenize(text).counts)]


def test_totals_include_gaps_at_any_length():
    explorer = tokviz.explore("flower " * 1000, tokviz.from_merges(["e r", "l o", "lo w", "w er"]))
    count_to_the_end(explorer)
    assert region(explorer, "tools").texts("count") == ["2,000 tokens, 1,001 gaps"]


def test_next_and_previous_reach_every_difference():
    text = sample("prose")
    explorer = tokviz.explore(text)
    count_to_the_end(explorer)
    differences = tokviz.compare(text, "gpt2", "gpt2+greedy-trie").differences
    explorer._act("open", str(len(text)))
    for number, difference in reversed(list(enumerate(differences, 1))):
        back = next(
            each for each in region(explorer, "player").elements if each.get("aria-label") == "previous difference"
        )
        explorer._act("open", back["data-value"])
        assert f"difference {number} of {len(differences)}" in region(explorer, "player").text
        assert difference.tokens[1][0].label in region(explorer, "player").texts("why")[0]


def test_agreement_is_drawn_once_and_rows_remain_a_choice():
    explorer = tokviz.explore("swam gracefully")
    assert region(explorer, "rows").texts("token") == ["sw", "am", "·grace", "fully", "·graceful", "ly"]
    explorer._layout = "rows"
    assert region(explorer, "rows").texts("token").count("sw") == 2
    explorer._mode = "ids"
    assert "11542 2759" in region(explorer, "rows").text


def test_equal_cuts_of_other_text_are_not_called_agreement():
    (note,) = region(tokviz.explore("The", "gpt2", "bert"), "player").texts("why")
    assert "same places" in note and "B turns The into the" in note and "same ids" not in note
    assert "same ids" in region(tokviz.explore("The"), "player").texts("why")[0]


def test_any_pair_can_be_asked_about():
    explorer = tokviz.explore("The dog snarled", "gpt2", "gpt2+greedy-trie", "bert", "t5")
    assert region(explorer, "player").texts("why")[0].startswith("Scheme: B takes arl")
    explorer._act("pair", "2 3")
    page = region(explorer, "player")
    assert page.texts("why") == ["Vocabulary: D has no token snarled."] and len(page.texts("pane")) == 2


def test_the_last_step_asks_about_the_word_that_the_split_cut():
    (*_, last) = region(tokviz.explore("it's", "gpt2"), "player").texts("sentence")
    assert "1 token. Why is it's not one token?" in last


def test_a_token_that_one_row_lacks_is_not_drawn_as_both_rows():
    unknown_space = region(tokviz.explore("a b", "bert", "bert+shortest-match"), "rows")
    assert unknown_space.texts("who") == ["A", "B"]
    dropped_newline = region(tokviz.explore("a\nb", "gpt2", "bert"), "rows")
    assert (dropped_newline.texts("who"), dropped_newline.texts("respelled")) == ([], ["↵"])


def test_the_player_holds_a_long_word_whole_with_the_totals_of_its_steps():
    word = "antidisestablishmentarianism"
    explorer = tokviz.explore("the " * 50 + word, "t5")
    explorer._act("open", "210")
    *_, before_last, last = region(explorer, "player").texts("sentence")
    total = f"{load('t5').trace(word).steps[-1].candidates[0].value:.2f}".replace("-", "−")
    assert "".join(token.label for token in load("t5").tokenize(word)) in last
    assert f"total {total}" in last and total in before_last and "Why not one token?" in last


def test_ids_come_out_whole(monkeypatch):
    text, sent = (sample("prose") * 5)[:50_000], []
    explorer = tokviz.explore(text)
    monkeypatch.setattr(explorer, "send", sent.append)
    explorer._act("remove", "0")
    explorer._act("remove", "0")
    explorer._act("download", "1")
    assert json.loads(sent[-1]["file"]["text"]) == load("gpt2+greedy-trie").encode(text)


def test_chat_mode_shows_what_the_model_is_given():
    explorer, tok = tokviz.explore("", "gpt2"), load("smollm2")
    explorer._kind = "chat"
    explorer._act("remove", "0")
    explorer.text = "system: Be brief.\nuser: Hi\nthere<|im_end|>"
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi\nthere<|im_end|>"}]
    rows = region(explorer, "rows")
    assert "|".join(rows.texts("token")) == labels(tok.chat(messages, add_generation_prompt=True))
    assert "system" in rows.texts("plain") and "Hi" not in rows.texts("plain")
    assert rows.texts("unknown") == ["<|im_end|>"] and "smuggled in by message 1" in region(explorer, "chat").text
    explorer._caret = explorer.text.index("brief") + 2
    assert region(explorer, "rows").texts("open") == ["·brief"]
    explorer._act("add", "gpt2")
    explorer._act("remove", "1")
    assert (
        "has a chat template" in explorer._regions["error"]
        and "token" not in Page(explorer._regions["tools"]).text.split("+")[0]
    )


@pytest.mark.reference
def test_in_a_chat_each_model_has_its_own_template(tmp_path):
    shutil.copy(reference("vocabularies/qwen3.tokenizer.json"), tmp_path / "tokenizer.json")
    shutil.copy(reference("chat-templates/Qwen-Qwen3-0.6B.jinja"), tmp_path / "chat_template.jinja")
    explorer = tokviz.explore("", "smollm2", "gpt2", tmp_path)
    explorer._kind = "chat"
    assert region(explorer, "tools").texts("count") == ["52 tokens", "31 tokens"]
    assert region(explorer, "player").text.count("helpful") == 1  # SmolLM2's system prompt
    assert "for want of a chat template: gpt2" in region(explorer, "chat").text
    explorer._kind = "text"
    assert len(region(explorer, "tools").texts("count")) == 3


def test_errors_appear_in_the_widget_and_clear():
    explorer = tokviz.explore()
    explorer._act("add", "gpt 2")
    explorer._act("count", "")
    assert "Did you mean" in explorer._regions["error"] and "grace" in explorer._regions["rows"]
    explorer.text = "a" * (MAX_TEXT + 1)
    assert "use encode()" in explorer._regions["error"]
    explorer.text = "a"
    assert "error" not in explorer._regions
