"""Word counts and the end-of-word marker, from the textbook's example to everything that a tokenizer does."""

import json
import pickle
import random
from collections import Counter
from itertools import chain, pairwise

import numpy
import pytest
import tokenizers
from pages import Page
from support import labels, sample

import tokviz
from tokviz.cli import main
from tokviz.comparison.incremental import IncrementalComparison
from tokviz.training.bpe import merge_pair
from tokviz.views.flow import Flow

pytestmark = pytest.mark.filterwarnings("ignore:Training stopped early")

WORDS = {"low": 5, "lowest": 2, "newer": 6, "wider": 3, "new": 2}
MERGES = ["e r", "er _", "n e", "ne w", "l o", "lo w", "new er_", "low _"]
SPACES = [" ", "  ", "\n", "\r\n", "\t", "\xa0", "\x85", "\u3000"]
PARTS = ["low", "er", "new", "e", "_", "</w>", "<", "é", "世", "\x1c", "<|x|>", *SPACES]


def textbook(marker="_"):
    return tokviz.train(WORDS, 19, alphabet="characters", end_of_word=marker)


def mixtures(count, length=12):
    rng = random.Random(0)
    return ["".join(rng.choices(PARTS, k=rng.randrange(length))) for _ in range(count)]


def on_mixtures(marker, alphabet, **options):
    size = 300 if alphabet == "bytes" else 60
    return tokviz.train(mixtures(200), size, alphabet=alphabet, end_of_word=marker, **options)


@pytest.mark.parametrize("marker", ["_", "</w>"])
def test_the_textbooks_example(marker):
    training = textbook(marker)
    merges = [merge.replace("_", marker) for merge in MERGES]
    assert [" ".join(merge.labels) for merge in training.merges] == merges
    assert [(merge.left + b" " + merge.right).decode() for merge in training.merges] == merges
    assert [merge.count for merge in training.merges] == [9, 9, 8, 8, 7, 7, 6, 5]
    assert [entry.label for entry in training.at(0).vocabulary] == [marker, *"deilnorstw"]
    for tok in (training.tokenizer, tokviz.from_merges(merges, end_of_word=marker)):
        assert labels(tok.tokenize("lower")) == f"low|er{marker}"
        assert [(token.start, token.end) for token in tok.tokenize(" lower\nnew")] == [
            (1, 4),
            (4, 6),
            (7, 10),
            (10, 10),
        ]
        assert tok.decode(tok.encode(" lower\n\nnew low")) == "lower new low"
        assert labels(tok.at(1).tokenize("lower")) == f"l|o|w|er|{marker}"
        (piece,) = tok.trace("lower").pieces
        assert piece.symbols == [*"lower", marker]
        assert [step.label for step in piece.steps] == ["er", f"er{marker}", "lo", "low"]
        assert tok.stages("low new").to_frame()["parts"][2] == [f"low{marker}", f"new{marker}"]
        assert tok.vocabulary[f"er{marker}"].label == f"er{marker}"
        assert not tok.vocabulary.to_frame()["unreachable"].any()


@pytest.mark.parametrize("ties", ["first-seen", "greatest"])
def test_merges_equal_a_recount_of_words_with_a_marker(ties):
    rng = random.Random(1)
    for _ in range(20):
        counts = {"".join(rng.choices("aAb0", k=rng.randint(1, 6))): rng.randint(1, 4) for _ in range(12)}
        words = [([*word, "</w>"], count) for word, count in counts.items()]
        for merge in tokviz.train(counts, 25, alphabet="characters", end_of_word="</w>", ties=ties).merges:
            pairs = Counter(pair for word, count in words for pair in [*pairwise(word)] * count)
            best = max(pairs, key=lambda pair: (pairs[pair], pair if ties == "greatest" else 0))
            assert (merge.labels, merge.count) == (best, pairs[best])
            words = [(merge_pair(word, best), count) for word, count in words]
            assert merge.tokens == sum(len(word) * count for word, count in words)


@pytest.mark.parametrize("options", [{}, {"end_of_word": "_"}, {"scheme": "wordpiece"}, {"scheme": "unigram"}])
def test_counts_train_as_that_many_documents(options):
    counts = {**WORDS, "new, low": numpy.int64(2), "a<s>b": 3}
    options = {"alphabet": "characters", "special_tokens": ["<s>"], **options}
    ours = tokviz.train(counts, 24, **options)
    theirs = tokviz.train([word for word, count in counts.items() for _ in range(count)], 24, **options)
    assert ours.steps and (ours.merges, ours.rounds) == (theirs.merges, theirs.rounds)
    assert ours.bytes == theirs.bytes


def test_huge_counts_are_not_written_out_and_named_texts_stay_texts():
    assert tokviz.train({"ab": 10**15, "cd": 1}, 257).merges[0].count == 10**15
    assert tokviz.train({"low": "xy xy", "new": ["xy"]}, 257).merges[0].labels == ("x", "y")
    with pytest.warns(UserWarning, match="give them as ints"):
        tokviz.train({"low": "5"}, 256)


@pytest.mark.parametrize("alphabet", ["characters", "bytes"])
@pytest.mark.parametrize("marker", ["_", "</w>"])
def test_any_text_keeps_its_words_and_tokenizers_agrees(marker, alphabet, tmp_path):
    tok = on_mixtures(marker, alphabet, special_tokens=["<|x|>"]).tokenizer
    tok.save(tmp_path / "tokenizer.json")
    theirs = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    copies = [tokviz.load(tmp_path), pickle.loads(pickle.dumps(tok))]
    resaved = tokviz.load(theirs)
    for text in mixtures(300, 9):
        tokens = tok.tokenize(text)
        assert tokens.ids == tok.encode(text) == theirs.encode(text).ids == resaved.encode(text)
        assert all(list(copy.tokenize(text)) == list(tokens) for copy in copies)
        decoded = tok.decode(tokens.ids)
        assert decoded == theirs.decode(tokens.ids, skip_special_tokens=False) == tok.decode_bytes(tokens.ids).decode()
        if "<|x|>" not in text:
            words = text.translate({ord(each[-1]): " " for each in [*SPACES, "\r"]}).split(" ")
            assert decoded == " ".join(filter(None, words))
        if alphabet == "characters":
            assert all(text[token.start : token.end] == token.bytes.decode().removesuffix(" ") for token in tokens)
    copies[0].save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "tokenizer.json").read_bytes()


def test_a_words_own_marker_is_another_symbol():
    tok = tokviz.train({"a_": 2, "a": 3}, 4, alphabet="characters", end_of_word="_").tokenizer
    assert labels(tok.tokenize("a_ a")) == "a|‹U+005F›|_|a_"
    assert tok.decode(tok.encode("a_a _")) == "a_a _"
    assert textbook().tokenizer.tokenize("low_new").gaps == [(3, 4)]


def test_an_edited_file_is_read_as_it_stands(tmp_path):
    path = tmp_path / "edited.json"
    textbook().tokenizer.save(path)
    spec = json.loads(path.read_text())
    spec["normalizer"]["content"] = "  "
    spec["pre_tokenizer"] = None
    path.write_text(json.dumps(spec))
    assert tokviz.load(path).encode("low new") == tokenizers.Tokenizer.from_file(str(path)).encode("low new").ids


@pytest.mark.parametrize("name", ["vocab.json", "a.tiktoken", "vocab.txt"])
def test_other_formats_refuse_the_marker(name, tmp_path):
    with pytest.raises(tokviz.TokvizError, match=r"only tokenizer\.json can hold its end-of-word marker"):
        tokviz.train(WORDS, 260, end_of_word="_").tokenizer.save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_pattern_cuts_words_further_and_cannot_be_saved(tmp_path):
    tok = tokviz.train({"ab,": 2}, 7, alphabet="characters", pattern=r"\w+|\W", end_of_word="_").tokenizer
    assert labels(tok.tokenize("ab, ab")) == "ab_|,_|ab_"
    with pytest.raises(tokviz.TokvizError, match="cut at whitespace alone"):
        tok.save(tmp_path / "tokenizer.json")


def test_reasons_put_the_marker_with_its_word():
    training = textbook()

    def reasons(text, other):
        return [each.explanation for each in tokviz.compare(text, training.tokenizer, other).differences]

    assert reasons("new low new", training.at(7)) == ["Vocabulary: trained at 7 has no token “low_”."]
    assert reasons("new low", "gpt2") == ["Vocabulary: trained has no token “new_”."]
    assert reasons("low newer", "gpt2") == []
    assert reasons("new low", training.tokenizer.using("no-split"))[0].startswith("Split:")


def test_every_difference_has_a_reason():
    ours = on_mixtures("</w>", "characters")
    others = [
        ours.at(5),
        ours.tokenizer.using("greedy-trie"),
        on_mixtures("_", "bytes").tokenizer,
        "gpt2",
        "bert",
        "t5",
    ]
    for other in map(tokviz.load, others):
        for text in mixtures(60):
            comparison = tokviz.compare(text, ours.tokenizer, other)
            assert [each for each in comparison.differences if "not known" in each.explanation] == []


def test_the_explorer_finds_the_same_tokens_block_by_block():
    text = sample("prose")[:5000]
    training = tokviz.train(text, 90, alphabet="characters", end_of_word="_")
    survey = IncrementalComparison([training.tokenizer, training.at(3)])
    survey.edit(text)
    survey.advance(60)
    whole = tokviz.compare(text, training.tokenizer, training.at(3))
    assert len(survey.chunks) > 3 and len(survey.differences) == len(whole.differences)
    assert [counts.tokens for counts in survey.counts] == [len(run.ids) for run in whole.alignment.tokenizations]
    alone = tokviz.compare(text, training.at(0), training.at(0)).alignment
    windows = pairwise([*range(0, 400, 8), len(text)])
    drawn = [Page(Flow(alone, window, forks=True).draw()).texts("token") for window in windows]
    assert list(chain(*drawn)) == [token.label for token in training.at(0).tokenize(text)]


def test_diff_quizzes_and_search():
    training = textbook()
    changed = tokviz.diff(training.at(7), training.tokenizer)
    assert changed.example == "low" and changed.to_frame()["change"].tolist() == ["example", "first merge", "added"]
    assert tokviz.diff(training.tokenizer, textbook("</w>").tokenizer).example is None
    assert tokviz.exercises.where_are_the_cuts(training.tokenizer, text="lower").check("low|er_").correct
    assert tokviz.exercises.next_merge(training.tokenizer, text="lower").parts[-1].endswith("_")
    browser = tokviz.explore_vocabulary(training.tokenizer, "r_")
    assert Page(browser._regions["found"]).texts("token") == ["er_", "newer_"]
    assert pickle.loads(pickle.dumps(training)).at(7).encode("low") == training.at(7).encode("low")


def test_the_command_line_takes_a_marker(tmp_path):
    corpus, saved = tmp_path / "words.txt", tmp_path / "out.json"
    corpus.write_text(" ".join(Counter(WORDS).elements()))
    main(["train", str(corpus), "-o", str(saved), "-n", "19", "--alphabet", "characters", "--end-of-word", "_"])
    assert labels(tokviz.load(saved).tokenize("lower")) == "low|er_"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        *(
            (lambda count=count: tokviz.train({"low": 5, "new": count}, 300), "count of 'new' must be a whole number")
            for count in (0, -1, 2.5, float("nan"), True, None, "2", 10**400)
        ),
        (lambda: tokviz.train({"": 5}, 300), "is not a word"),
        (lambda: tokviz.train({("l", "o"): 5}, 300), "is not a word"),
        (lambda: tokviz.train({}, 300), "empty"),
        (lambda: tokviz.train(WORDS, 10, alphabet="characters", end_of_word="_"), "at least 11"),
        (lambda: tokviz.train(WORDS, 30, scheme="unigram", end_of_word="_"), "is for rank-merge"),
        (lambda: tokviz.train(WORDS, 300, end_of_word="</w>", special_tokens=["</w>"]), "cannot be both"),
        *(
            (lambda marker=marker: tokviz.train(WORDS, 300, end_of_word=marker), "end_of_word")
            for marker in ("", " ", "a b", "\ud800", "_" * 17, True)
        ),
        (lambda: tokviz.from_merges(["_ a"], end_of_word="_"), "only at its end"),
        (lambda: tokviz.from_merges(["</ w>"], end_of_word="</w>"), "only at its end"),
        (lambda: tokviz.from_merges([("a", " ")], end_of_word="_"), "no whitespace"),
        (lambda: tokviz.from_merges(["e r</w>"], end_of_word="</w>"), "needs 'r</w>'"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(tokviz.TokvizError, match=message):
        call()
