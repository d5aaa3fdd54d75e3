"""Each scheme against a slow, obvious version of itself, and each trace against the ids."""

import random
from itertools import pairwise

import pytest
from support import labels, load, read, reference, texts

import tokviz


def all_cuts(text, tokens):
    if not text:
        yield []
    for size in range(1, len(text) + 1):
        if text[:size] in tokens:
            yield from ([text[:size], *rest] for rest in all_cuts(text[size:], tokens))


def merge_slowly(text, merges, choose):
    parts = list(text)
    while found := [(merges.index(pair), at) for at, pair in enumerate(pairwise(parts)) if pair in merges]:
        at = choose(found)[1]
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return "|".join(parts)


@pytest.mark.parametrize("seed", range(30))
def test_toys_against_brute_force(seed):
    rng, tokens, merges = random.Random(seed), ["a", "b", "c", "ab", "cc"], [("a", "b"), ("c", "c")]
    for _ in range(12):
        if (pair := (rng.choice(tokens), rng.choice(tokens))) not in merges:
            merges.append(pair)
            tokens.append("".join(pair))
    rng.shuffle(merges)
    toy = tokviz.from_merges(merges)
    for text in ("".join(rng.choices(tokens, k=3))[:11] for _ in range(20)):
        cuts = list(all_cuts(text, tokens))
        assert labels(toy.tokenize(text)) == merge_slowly(text, merges, min)
        assert labels(toy.using("left-to-right").tokenize(text)) == merge_slowly(text, merges, lambda found: found[0])
        assert labels(toy.using("greedy-trie").tokenize(text)) == "|".join(max(cuts, key=lambda c: list(map(len, c))))
        assert len(toy.using("fewest-tokens").encode(text)) == min(map(len, cuts))


def test_merges_are_ranked_as_pairs_and_ties_go_left():
    assert labels(tokviz.from_merges(["b c", "a b", "ab c"]).tokenize("abca")) == "a|bc|a"
    assert labels(tokviz.from_merges(["a a"]).tokenize("aaa")) == "aa|a"
    assert labels(tokviz.from_merges(["a b", "b c", "a b"]).tokenize("abc")) == "a|bc"


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5"])
def test_replaying_the_steps_gives_the_ids(name, sweep):
    for tok in (load(name), *(load(name).using(each) for each in sweep(load(name).offered(), 4))):
        for text in texts(25, load(name), seed=3):
            trace, ids = tok.trace(text), tok.encode(text)
            assert trace.ids == ids
            replayed = [token.id for piece in trace.pieces for token in piece.after(len(piece.steps))]
            assert replayed == ids[tok.name.endswith("bos") : len(ids) - tok.name.endswith("eos")], (tok, text)
            for step in trace.steps:
                assert step.explanation.endswith(".") and "\ufffd" not in step.explanation
                assert sum(each.won for each in step.candidates) <= 1


def test_a_merge_step_holds_every_pair_and_its_rank():
    first, second = tokviz.from_merges(["b c", "a b", "a bc"]).trace("abca").steps
    assert [(each.label, each.value, each.won) for each in first.candidates] == [
        ("a + b", 1, False),
        ("b + c", 0, True),
        ("c + a", None, False),
    ]
    assert [(each.label, each.value) for each in second.candidates] == [("a + bc", 2), ("bc + a", None)]
    assert first.explanation.endswith("rank 0 is the lowest here. Next best: “a” and “b”, rank 1.")


def test_a_walk_holds_the_tokens_passed_and_where_it_stopped():
    walk = tokviz.from_tokens(["ab", "abcde"]).trace("abcda").steps[0]
    assert ([each.label for each in walk.candidates], walk.end, walk.stop) == (["a", "ab"], 2, 4)
    assert "no token starts with “abcda”. Back up to “ab”" in walk.explanation


def test_wordpiece_lists_its_tries_and_gives_up_on_the_whole_word():
    tries = load("bert").trace("otters").steps[0].candidates
    assert [(each.label, each.won) for each in tries] == [("otters", False), ("otter", True)]
    piece = load("bert").trace("snow☃").pieces[0]
    assert (labels(piece.after(1)), labels(piece.after(2))) == ("snow", "[UNK]")


def test_unigrams_runners_up_are_the_next_best_paths():
    scores = load("t5").vocabulary.to_frame().set_index("label")["score"].dropna().to_dict()
    for word in ("gracefully", "otters", "unflappable"):
        totals = sorted((sum(map(scores.get, cut)) for cut in all_cuts("·" + word, scores)), reverse=True)
        assert [each.value for each in load("t5").trace(word).steps[-1].candidates] == pytest.approx(totals[:3])


def test_a_repeated_piece_shares_its_steps():
    first, second = load("gpt2").trace(" otters otters").pieces
    assert first.steps[0] is second.steps[0]


@pytest.mark.reference
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gpt2", (297_833, 338_025, 336_505, 335_795, 14_426)),
        ("cl100k_base", (263_198, 301_829, 300_398, 299_543, 15_425)),
        ("o200k_base", (258_630, 297_606, 295_919, 295_346, 15_193)),
    ],
)
def test_known_results_on_shakespeare(name, expected):
    path = reference("corpora/shakespeare.txt")
    totals = tokviz.scheme_disagreement(path, load(name)).totals
    assert (totals["pieces"][0], *totals["tokens"], totals["different"][1]) == expected
    assert len(load(name).using("greedy-trie").encode(read(path))) == expected[2]
