import random
import re
import unicodedata

import numpy as np
import pytest
from support import labels, load, reference, texts

import tokviz
from tokviz.caching import PieceCache
from tokviz.pipeline.normalizers import UnicodeForm
from tokviz.pipeline.piece import Piece


def test_a_toy_keeps_its_scores():
    cuts = [labels(tokviz.from_tokens({"a": -1, "b": -2, "ab": score}).tokenize("ab")) for score in (-9, -2.5)]
    assert cuts == ["a|b", "ab"]
    with pytest.raises(tokviz.TokvizError, match="log-probability"):
        tokviz.from_tokens({"a": 0, "b": 1})


def test_toy_ids_run_over_characters_then_merges():
    toy = tokviz.from_merges(["b c", ("a", " "), "a bc"])
    assert [entry.bytes for entry in toy.vocabulary] == [b"b", b"c", b"a", b" ", b"bc", b"a ", b"abc"]
    assert [entry.bytes for entry in tokviz.from_tokens(["ba", "c"]).vocabulary] == [b"b", b"a", b"c", b"ba"]


@pytest.mark.parametrize("scheme", ["rank-merge", "greedy-trie", "fewest-tokens", "left-to-right"])
def test_uncovered_text_is_a_gap(scheme):
    tokens = tokviz.from_merges(["a b"]).using(scheme).tokenize("xab??ab世")
    assert (labels(tokens), tokens.gaps) == ("ab|ab", [(0, 1), (3, 5), (7, 8)])


def test_gaps_end_where_max_length_cuts_the_text_off():
    toy = tokviz.from_tokens(["a"])
    gaps = [toy.tokenize("aaxaxax", max_length=limit).gaps for limit in range(5)]
    assert gaps == [[], [], [], [(2, 3)], [(2, 3), (4, 5), (6, 7)]]
    slashed = load("gpt2").using("slashed-pattern")
    assert [slashed.trace("a\nb\nc", max_length=limit).tokens.gaps for limit in (1, 2)] == [[], [(1, 2)]]


@pytest.mark.reference
@pytest.mark.parametrize("name", ["mistral-v1.model", "mistral-v1.tokenizer.json"])
def test_decode_bytes_is_decode_but_for_broken_characters(name):
    tok = load(reference(f"vocabularies/{name}"))
    for text in ["a b\ufffd", *texts(100, tok)]:
        assert tok.decode_bytes(tok.encode(text)) == tok.decode(tok.encode(text)).encode()
    half = tok.encode("a b🦦")[:-2]
    assert tok.decode_bytes(half) == b"a b\xf0\x9f"
    assert tok.decode_bytes(half + tok.encode("c") + half) == b"a b\xf0\x9f c a b\xf0\x9f"


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_long_runs_of_marks_are_put_in_order_before_unicodedata_sees_them(form, monkeypatch):
    rng, normalize = random.Random(0), unicodedata.normalize
    marks = "\u0301\u0316\u0323\u0344\u0f73\uff9e\u093e\u05b0\u034f"
    for _ in range(50):
        text = rng.choice("aéｶ\u0f40") + "".join(rng.choices(marks, k=rng.randint(60, 200))) + "b"
        assert UnicodeForm(form).rewrite(text) == UnicodeForm(form).follow(Piece.of(text)).text == normalize(form, text)
    seen = []
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: seen.append(text) or normalize(form, text))
    UnicodeForm(form).rewrite("a" + "\u0301\u0316" * 100)
    assert max(seen, key=len) == "a" + "\u0316" * 100 + "\u0301" * 100


def test_text_removed_by_design_is_no_gap():
    assert load("bert").tokenize(" cafe\u0301 \x00 x").gaps == load("t5").tokenize("  a   b ").gaps == []


def test_token_bytes_are_free_of_markers():
    assert [token.bytes for token in load("gpt2").tokenize(" the")] == [b" the"]
    assert [token.bytes for token in load("t5").tokenize("the")] == [b" the"]
    assert load("bert").tokenize("Otters")[1] == (2015, b"s", "##s", 5, 6)


def test_offsets_go_through_sentencepieces_normalizer():
    text = "  ﬁne   Ｗater"
    assert [(token.label, text[token.start : token.end]) for token in load("t5").tokenize(text)] == [
        ("·fine", "ﬁne"),
        ("·Water", " Ｗater"),
    ]


def test_labels_hide_nothing_and_replace_nothing():
    for text in texts(200, extra=["\ud800"]):
        for token in load("gpt2").tokenize(text):
            assert token.label and not set(re.sub("‹[0-9A-F ]+›", "", token.label)) & set(
                " \n\t\r\x00\x1b\xa0\u200b\ufffd\ufeff"
            )


def test_vocabulary_lookups():
    vocabulary = load("bert").vocabulary
    assert vocabulary[np.int64(2015)] == vocabulary["##s"] != vocabulary[b"s"] == vocabulary[1055]
    assert "otter" in vocabulary and -1 not in vocabulary and None not in vocabulary


def test_using_keeps_the_vocabulary_and_the_later_switch_wins():
    gpt2 = load("gpt2")
    assert gpt2.using() is gpt2
    assert labels(gpt2.using("greedy-trie").using("rank-merge").tokenize(" gracefully")) == "·grace|fully"
    assert gpt2.using("no-split").using("greedy-trie").name == "gpt2 · no-split · greedy-trie"


def test_decoding_options():
    gpt2 = load("gpt2")
    assert gpt2.decode(np.array([64, 50256]), skip_special_tokens=True) == "a"
    assert gpt2.decode([64, -1, 99999, 65], mark_unknown=True) == "a(?)(?)b"
    assert load("t5").decode_bytes(load("t5").encode("the café")) == "the café".encode()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tok: tok.encode(b"a"), "must be a str"),
        (lambda tok: tok.encode("a", max_length=-1), "max_length"),
        (lambda tok: load("bert").encode("a", add_special_tokens=True, max_length=1), "at least 2"),
        (lambda tok: tok.decode([50257]), "no token with id 50257"),
        (lambda tok: tok.decode([-1]), "no token with id -1"),
        (lambda tok: tok.decode([1.5]), "whole numbers"),
        (lambda tok: tok.vocabulary[b"no such token"], "no token"),
        (lambda tok: tok.using("gredy-trie"), "Did you mean 'greedy-trie'"),
        (lambda tok: tok.using("greedy-trie", "fewest-tokens"), "both change the scheme"),
        (lambda tok: tok.using("unigram"), "no probabilities"),
        (lambda tok: tok.using("wordpiece"), "##"),
        (lambda tok: load("t5").using("rank-merge"), "no merges"),
        (lambda tok: tok.using("shift"), "shift=1"),
        (lambda tok: tok.using("shift=x"), "whole number"),
        (lambda tok: tokviz.from_merges(["abc"]), "a b"),
        (lambda tok: tokviz.from_merges(["ab c"]), "needs 'ab'"),
        (lambda tok: tokviz.from_tokens("abc"), "a list"),
        (lambda tok: tokviz.from_tokens(["a", ""]), "non-empty"),
        (lambda tok: tokviz.compare("a", tok), "at least two"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(tokviz.TokvizError, match=message):
        call(load("gpt2"))


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(PieceCache, "max_entries", 10)
    cache = PieceCache(len)
    assert [cache["a" * size] for size in range(300)] == list(range(300))
    assert len(cache) <= 10 and max(map(len, cache)) <= PieceCache.max_key


def test_stages_show_the_text_after_each():
    parts = load("bert").stages("Naïve [MASK]!").to_frame().set_index("stage")["parts"]
    assert parts.to_dict() == {
        "special tokens": ["Naïve·", "[MASK]", "!"],
        "normalize": ["naive·", "[MASK]", "!"],
        "split": ["naive", "[MASK]", "!"],
        "scheme": ["naive", "[MASK]", "!"],
        "framing": ["[CLS]", "naive", "[MASK]", "!", "[SEP]"],
    }
