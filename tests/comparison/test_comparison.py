from itertools import accumulate, pairwise

import pytest
from support import hub_file, labels, load, texts

import tokviz


def spans(text, *tokenizers):
    return [text[each.start : each.end] for each in tokviz.compare(text, *tokenizers).differences]


def test_the_decisive_merge_is_named():
    (difference,) = tokviz.compare("The otters swam gracefully", "gpt2", load("gpt2").using("greedy-trie")).differences
    assert (difference.start, difference.end) == (15, 26)
    assert difference.explanation == (
        "Scheme: greedy-trie takes “·graceful”, the longest token here. rank-merge first joins “l” and “l” (rank 41) "
        "across the end of “·graceful”, so that never forms."
    )


def test_the_longer_token_is_named_where_no_merge_crosses():
    toy = tokviz.from_merges(["b c", "a b", "ab c"])
    (difference,) = tokviz.compare("abc", toy.using("greedy-trie"), toy).differences
    assert "takes “abc”" in difference.explanation and "gets to “a|bc”, and no merge joins" in difference.explanation


def test_differences_are_the_smallest_spans_between_common_cuts():
    tokenizers = [load("gpt2"), load("gpt2").using("greedy-trie", "no-split"), load("gpt2").using("fewest-tokens")]
    for text in texts(300, load("gpt2"), extra=["世界", "東京", "नदी"]):
        cuts = [{0, *accumulate(len(token.bytes) for token in tok.tokenize(text))} for tok in tokenizers]
        common, every = set.intersection(*cuts), set.union(*cuts)
        character = [at for at, each in enumerate(text) for _ in each.encode()]
        expected = [
            (character[a], character[b - 1] + 1) for a, b in pairwise(sorted(common)) if any(a < c < b for c in every)
        ]
        differences = tokviz.compare(text, *tokenizers).differences
        assert [(each.start, each.end) for each in differences] == expected, text
        assert all(each.explanation for each in differences)


def test_cuts_inside_one_character():
    early, late = (tokviz.train("世", 257, ties=rule).tokenizer for rule in ("first-seen", "lowest-ids"))
    (difference,) = tokviz.compare("a世b", early, late).differences
    assert (difference.start, difference.end) == (1, 2)
    assert list(map(labels, difference.tokens)) == ["‹E4 B8›|‹96›", "‹E4›|‹B8 96›"]
    assert spans("a世b", early, early) == []


def test_what_is_removed_by_design_is_no_difference():
    assert spans("The  river\n rose \n", "gpt2", "bert", "t5") == []
    assert spans("a cafe\u0301", "gpt2", "bert") == []
    assert spans("the otters", "gpt2", "bert") == [" otters"]


def test_lost_text_is_a_difference():
    (difference,) = tokviz.compare("ac", tokviz.from_tokens(["a"]), tokviz.from_tokens(["a", "c"])).differences
    assert "cannot cover “c”, so it is lost" in difference.explanation


@pytest.mark.network
def test_t5s_two_files_agree_where_their_ids_do():
    assert spans("a naïve otter  swam", "t5", hub_file("google-t5/t5-small")) == []


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5"])
def test_any_pair_can_be_explained(name):
    for text in texts(100, extra=["\ud800"]):
        assert spans(text, name, name) == []
        frame = tokviz.compare(text, name, "bert", "t5", load("t5").using("scores-ignored")).to_frame()
        assert all(frame["explanation"].str.len() > 20) and frame["start"].is_monotonic_increasing
