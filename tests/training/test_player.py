"""What the training player and its tables say is what the tokenizer does."""

import random
import re

import nbformat
import pytest
import tokenizers
from pages import Page
from support import ROOT, labels, sample

import tokviz

pytestmark = pytest.mark.filterwarnings("ignore:Training stopped early")

WORDS = {"low": 5, "lowest": 2, "newer": 6, "wider": 3, "new": 2}
HEADINGS = "### Hives\nBees live in hives. ## ##s #1\n#### Honey\n### Wax"


def shown(player, region="slide"):
    assert "error" not in player._regions, player._regions["error"]
    return Page(player._regions[region])


def real_counts(training, text):
    return [len(training.at(step).encode(text)) for step in range(training.steps + 1)]


@pytest.mark.parametrize("pattern", ["gpt2", "whitespace", "cl100k", None])
@pytest.mark.parametrize("scheme", ["rank-merge", "wordpiece", "unigram"])
def test_the_counts_are_those_of_the_tokenizer_at_each_step(scheme, pattern):
    rng = random.Random(0)
    parts = ["a", "b", "ab", "aaa", "#", "##", "é", " ", " ", "<s>"]
    texts = ["".join(rng.choices(parts, k=150)) for _ in range(4)]
    for text in [*texts, f"{'ab' * 60} ab abb ba ba"]:
        size = 12 if scheme == "unigram" else 40
        training = tokviz.train(
            text, size, scheme=scheme, pattern=pattern, alphabet="characters", special_tokens=["<s>"]
        )
        counts = real_counts(training, text)
        assert training.token_counts == counts and training.to_frame()["tokens"].tolist() == counts[1:]


def test_unigram_on_the_prose_starts_with_a_rise_and_says_what_it_draws():
    prose = sample("prose")
    training = tokviz.train(prose, 400, scheme="unigram")
    assert training.token_counts[:2] == [3561, 3605] == real_counts(training, prose)[:2]
    player = tokviz.explore_training(tokviz.train(prose[:138], 30, scheme="unigram"))
    assert player.training.steps
    for step in range(player.training.steps):
        player.step = step
        said = re.search(r"(\d+) tokens\.$", shown(player).texts("reason")[0])[1]
        drawn = [each for each in shown(player).elements if "data-low" in each]
        assert int(said) == len(drawn)


def test_with_no_steps_it_says_what_to_change():
    player = tokviz.explore_training(tokviz.train(sample("prose"), 400, scheme="unigram"))
    player.text = sample("prose")[:400]
    assert "lower the vocabulary size below 125" in shown(player).text
    assert "lower the size" in player.training.stopped_early
    assert "lower the vocabulary size" in player.training._repr_html_()
    player._size = 124
    assert player.training.rounds
    player.text = "abc"
    assert "a longer text" in shown(player).text
    assert "raise the vocabulary size" in shown(tokviz.explore_training(tokviz.train("abc", 256))).text


@pytest.mark.parametrize("pattern", ["gpt2", "whitespace", "cl100k", None])
def test_wordpiece_plays_markdown_headings_and_long_texts(pattern, sweep, tmp_path):
    text = HEADINGS + " " + sample("prose")[:300]
    training = tokviz.train(text, 130, scheme="wordpiece", pattern=pattern)
    player = tokviz.explore_training(training)
    first = len(training.at(0).vocabulary)
    for step in sweep(range(0, len(training.merges), 3), 4):
        player.step = step
        assert shown(player).texts("unknown") == []
        assert f"Vocabulary: {first + player.step + 1} tokens" in shown(player).text
    training.tokenizer.save(tmp_path / "saved.json")
    theirs = tokenizers.Tokenizer.from_file(str(tmp_path / "saved.json"))
    assert theirs.encode(text).ids == training.tokenizer.encode(text)


def test_wordpiece_tells_overlaps_from_longest_match():
    text = "abab abc bc bc abc cab aaaa aaaa bcab"
    history = tokviz.train(text, 30, scheme="wordpiece")
    for step, merge in enumerate(history.merges):
        assert ("overlap" in history.explanation(step)) == (merge.labels == ("##a", "##a"))


@pytest.mark.parametrize(
    ("scheme", "menus", "split"),
    [
        ("rank-merge", ["Split", "Alphabet", "Ties", "End of word"], "gpt2"),
        ("wordpiece", ["Split", "Ties"], "BERT"),
        ("unigram", ["Split"], "SentencePiece"),
    ],
)
def test_only_the_settings_of_the_scheme_are_offered(scheme, menus, split):
    player = tokviz.explore_training(tokviz.train("abab cdcd abab", 259))
    player._scheme = scheme
    tools = shown(player, "tools")
    assert tools.texts("key") == menus
    assert [each["text"] for each in tools.elements if each.get("value") == "gpt2"] == [split]


def test_word_counts_are_played_edited_and_tried():
    training = tokviz.train(WORDS, 19, alphabet="characters", end_of_word="_")
    player = tokviz.explore_training(training)
    assert player.training is training and player.text.startswith("low 5\nlowest 2\n")
    player.step, player._tried = 1, "lower"
    assert shown(player).texts("captioned")[2] == "6 ×newer_"
    assert shown(player, "tried").texts("token") == ["l", "o", "w", "er_"]
    player.text = player.text.replace("low 5", "low 30\r\n\nlow\t20")
    assert (player.training.merges[0].labels, player.training.merges[0].count) == (("l", "o"), 52)
    player._scheme = "wordpiece"
    assert shown(player).texts("reason") and not player.training.settings.end_of_word
    player.text = "low 5\nnew"
    assert "read as prose. For word counts: Line 2 must be a word and its count" in shown(player).text
    assert not player.training.word_counts and player.training.excerpt == "low 5\nnew"
    player._act("sample", "code")
    assert "The text begins" in shown(player).text


def test_it_opens_on_the_corpus_and_keeps_the_first_decision_back():
    player = tokviz.explore_training(tokviz.train(WORDS, 19, alphabet="characters", end_of_word="_"))
    start = shown(player)
    assert start.texts("captioned") == ["5 ×low_", "2 ×lowest_", "6 ×newer_", "3 ×wider_", "2 ×new_"]
    assert start.texts("quoted") == sorted(start.texts("quoted")) and set(start.texts("gauge")) == {"?"}
    player.step = 0
    assert shown(player).texts("gauge")[0] == "9 ← merged, tie"


def test_wordpieces_score_is_what_its_note_says():
    player = tokviz.explore_training(tokviz.train({"ab": 2, "ac": 3, "dc": 1}, 6, scheme="wordpiece"))
    player.step = 0
    assert "the pair's count ÷ (left's count × right's count)" in shown(player).text
    assert shown(player).texts("gauge")[0] == "1, score 0.25 ← merged"  # d + ##c: 1 ÷ (1 × 4)


@pytest.mark.parametrize("marker", ["", "_"])
def test_a_setting_that_cannot_be_saved_is_named(marker):
    player = tokviz.explore_training(tokviz.train("low lower lowest", 260))
    player._marker = marker
    for pattern, name in player._splits().items():
        player._pattern = pattern
        player._act("download", "")
        error = player._regions.get("error", "")
        assert bool(error) == ("cannot be saved" in name) == (f"the split {pattern}. Under Settings" in error)


def test_what_was_trained_in_the_player_can_be_taken_out(tmp_path):
    player = tokviz.explore_training(tokviz.train("abab", 258))
    player.text = "xyz xyz"
    assert labels(player.training.tokenizer.tokenize("xyzab")) == "xyz|a|b"
    file = player._on_download("")
    (tmp_path / file["name"]).write_text(file["text"], encoding="utf-8")
    assert tokviz.diff(tmp_path, player.training.tokenizer).example is None


def test_a_stretch_further_on_always_holds_the_new_token():
    player = tokviz.explore_training(tokviz.train(sample("prose"), 200, alphabet="characters", end_of_word="_"))
    for step in range(0, 140, 7):
        player.step = step
        lit = [each["text"] for each in shown(player).elements if "data-low" in each and "tv-won" in each["class"]]
        assert set(lit) == {"".join(player.training.merges[player.step].labels)}


def test_lesson_5s_scores_add_up_to_its_totals():
    cells = nbformat.read(ROOT / "notebooks/05-wordpiece-and-unigram.ipynb", 4).cells
    table = next(cell for cell in cells if "scores[[" in cell.source).outputs[0].data["text/plain"]
    grace, fully, graceful, ly = map(float, re.findall(r"\d+\.\d+", table))
    claim = f"**−{graceful + ly:.2f}** against **−{grace + fully:.2f}**"
    assert any(claim in cell.source for cell in cells)
