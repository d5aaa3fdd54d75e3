"""Pooling, lost text, languages, sweeps and streaming."""

import json
import math
import random
import unicodedata

import pytest
from support import FRAGMENTS, load, marked, read, reference, sample, texts, tiktoken_gpt2

import tokviz
from tokviz import TokvizError, corpus_stats, cost_sweep, language_cost
from tokviz.stats.boundaries import common_cut
from tokviz.stats.documents import Document

PAIR = {"English": "the river rose in the night", "German": "der Fluss stieg in der Nacht"}


def test_pooled_figures_come_from_pooled_counts():
    toy = tokviz.from_tokens(["a", "b", "c", "d", "ab"])
    frame = corpus_stats({"pool": ["aa", "a", "bb", "cd"], "none": []}, toy)
    assert (frame["tokens"].tolist(), round(frame["renyi"][0], 4)) == ([7, 0], 0.8265)


@pytest.mark.parametrize(
    ("alpha", "bits"), [(0, math.log2(3)), (1, 1.5), (2, -math.log2(3 / 8)), (math.inf, 1), (1e9, 1)]
)
def test_alpha(alpha, bits):
    frame = corpus_stats("aabc", tokviz.from_tokens(["a", "b", "c"]), alpha=alpha)
    assert frame["renyi"][0] == pytest.approx(bits / math.log2(3))


def test_lost_share_by_hand():
    toy = tokviz.from_tokens(["a", "b"])
    assert corpus_stats("ab??", toy)["lost_share"][0] == 0.5
    assert corpus_stats("hi 日本語", "t5")["lost_share"][0] == 0.5
    assert corpus_stats("an ot☃ter ", "bert")["lost_share"][0] == 0.6  # the whole word, and no space
    assert tokviz.token_frequencies(["ab", "??"], toy)["lost_share"].tolist() == [0.5, 0.5]
    assert tokviz.scheme_disagreement("an ot☃ter ", "bert").totals["lost_share"].tolist() == [0.6, 0.1, 0.1]
    by_characters = tokviz.train(sample("prose"), 400, alphabet="characters").tokenizer
    chinese = language_cost(tokviz.parallel_texts(), by_characters).set_index("language").loc["Chinese"]
    text = tokviz.parallel_texts()["Chinese"]
    assert chinese["lost_share"] == sum(each not in sample("prose") for each in text) / len(text) > 0.9


def trained(**options):
    return tokviz.train(sample("prose")[:3000], 300, **options).tokenizer


LOSERS = {
    "bert": lambda: load("bert"),
    "bert, greedy": lambda: load("bert+greedy-trie+shift=2"),
    "t5": lambda: load("t5"),
    "t5, greedy": lambda: load("t5+greedy-trie"),
    "gpt2": lambda: load("gpt2"),
    "a pattern with holes": lambda: load("gpt2").using(r"pattern=\w+"),
    "restricted": lambda: load("t5").restrict("the otters"),
    "characters": lambda: trained(alphabet="characters"),
    "no split": lambda: trained(alphabet="characters", pattern=None),
    "unigram": lambda: trained(scheme="unigram"),
    "mistral": lambda: load(reference("vocabularies/mistral-v1.model")),
}


@pytest.mark.parametrize("name", marked(LOSERS, reference=["mistral"]))
def test_lost_share_is_what_tokenize_shows(name):
    tok = LOSERS[name]()
    samples = [text for text in texts(600, extra=[" ", " a", "\n", "{"] * 5) if text]
    expected = []
    for text in samples:
        tokens = tok.tokenize(text)
        unknown = [each.token[3:] for each in tokens.placed if each.match.id == tok.encoder.lexicon.unknown]
        expected.append(len({at for start, end in (*tokens.gaps, *unknown) for at in range(start, end)}) / len(text))
    found = corpus_stats(samples, tok)["lost_share"].tolist()
    assert [text for text, ours, theirs in zip(samples, found, expected) if ours != theirs] == []


@pytest.mark.parametrize("name", ["gpt2", "gpt2+pattern=cl100k", "gpt2+no-split", "bert"])
@pytest.mark.parametrize("odd", ["", "<|endoftext|>", "\ud800"])
def test_many_rows_are_counted_as_each_is_encoded(name, odd):
    rows = [*(text for text in texts(700) if "<|" not in text), odd]
    frequencies = tokviz.token_frequencies({"rows": rows}, name)
    assert sorted(frequencies["id"].repeat(frequencies["count"])) == sorted(
        id for text in rows for id in load(name).encode(text)
    )


def test_a_language_per_folder(tmp_path):
    for name, text in {"English/part1": "a b", "English/part2": "c d", "Thai/part1": "a b c d e f"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.txt").write_text(text)
    for corpus in (tmp_path, sorted(tmp_path.iterdir()), sorted(tmp_path.glob("*/*.txt"))):
        frame = language_cost(corpus, "gpt2")
        assert (frame["language"].tolist(), frame["cost"].tolist()) == (["English", "Thai"], [1, 1.5])
    apart = [tmp_path / "English/part2.txt", tmp_path / "Thai/part1.txt"]
    assert language_cost(apart, "gpt2", relative_to="part2")["language"].tolist() == ["part2", "part1"]


def test_rows_that_cannot_be_parallel_warn():
    records = [{"lang": lang, "text": text} for lang, text in PAIR.items()]
    assert language_cost(tokviz.read_corpus(records, by="lang"), "gpt2").equals(language_cost(PAIR, "gpt2"))
    with pytest.warns(UserWarning, match="German has 2 rows and English has 1"):
        language_cost(tokviz.read_corpus([*records, records[1]], by="lang"), "gpt2")


@pytest.mark.filterwarnings("error::UserWarning")
def test_text_that_is_not_nfc_warns_where_it_skews_a_comparison():
    loose = {"English": "Vietnamese", "Vietnamese": unicodedata.normalize("NFD", "Tiếng Việt")}
    for measure in (language_cost, corpus_stats, tokviz.token_frequencies):
        with pytest.warns(UserWarning, match="NFC.*gpt2 will encode it as it stands, while t5 will normalize"):
            measure(loose, "gpt2", "t5")
        measure(loose, "bert", "t5")
        measure({name: unicodedata.normalize("NFC", text) for name, text in loose.items()}, "gpt2", "t5")
    with pytest.warns(UserWarning, match="The text of Vietnamese"):
        language_cost(loose, "gpt2")


def test_a_sweep_of_a_real_tokenizer():
    frame = cost_sweep(PAIR, "gpt2", sizes=[50257, 257, 1257])
    assert frame[["size", "steps"]][::2].to_numpy().tolist() == [[257, 0], [1257, 1000], [50257, 50000]]
    assert frame["tokens"].tolist()[:2] == [len(text.encode()) for text in PAIR.values()]
    assert frame["tokens"].tolist()[4:] == [len(tiktoken_gpt2().encode(text)) for text in PAIR.values()]
    for source, options, message in (("gpt2", {"sizes": [10]}, "from 257 to 50,257"), ("bert", {}, "no merges")):
        with pytest.raises(TokvizError, match=message):
            cost_sweep(PAIR, source, **options)


def test_a_sweep_counts_tokens_where_merges_repeat(tmp_path):
    vocab = {token: id for id, token in enumerate(["a", "b", "c", "ab", "bc", "abc", "cc"])}
    model = {"type": "BPE", "vocab": vocab, "merges": ["a b", "b c", "ab c", "a bc", "c c"]}
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": model}))
    frame = cost_sweep({"English": "abccc"}, tmp_path)
    assert frame[["size", "steps", "tokens"]].to_numpy().tolist() == [
        [3, 0, 5],
        [4, 1, 4],
        [5, 2, 4],
        [6, 4, 3],
        [7, 5, 2],
    ]


@pytest.mark.parametrize("scheme", ["rank-merge", "wordpiece", "unigram"])
def test_a_sweep_of_a_training(scheme):
    training = tokviz.train(sample("prose")[:4000], 300, scheme=scheme)
    frame = cost_sweep(PAIR, training)
    assert frame["size"].is_monotonic_increasing and frame["size"].nunique() > 1
    for row in frame.itertuples():
        then = training.at(row.steps)
        assert (row.size, row.tokens) == (len(then.vocabulary), len(then.encode(PAIR[row.language])))


STREAMED = ["gpt2", "gpt2+pattern=cl100k", "gpt2+pattern=o200k", "gpt2+pattern=whitespace", "bert"]
STREAMED.append(pytest.param("qwen3", marks=pytest.mark.reference))


def streamed(name):
    """Qwen3's normalizer and added tokens are tried under a well-known pattern too."""
    if name == "qwen3":
        return load(reference("vocabularies/qwen3.tokenizer.json")).using("pattern=cl100k")
    return load(name)


@pytest.mark.parametrize("name", STREAMED)
def test_no_place_to_cut_changes_a_token(name):
    tok = streamed(name)
    cut = common_cut([tok.encoder])
    rng = random.Random(0)
    pool = [*FRAGMENTS, *["。", "，", "’", "…", "\u037e", "\u0958", "\r\n", "\n", "世", "a", "7", "/"] * 6]
    tried = 0
    for _ in range(2500):
        text = "".join(rng.choices(pool, k=8))
        for found in cut.finditer(text):
            tried += 1
            assert tok.encode(text[: found.start()]) + tok.encode(text[found.start() :]) == tok.encode(text), text
    assert tried > 2000


@pytest.mark.parametrize("name", STREAMED)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n", "\r\n\r\n"])
def test_text_with_no_spaces_streams(name, line_end):
    text = f"河水在夜里上涨了。{line_end}" * 10_000
    passages = [each for _, each, _ in Document("", text).chunks(common_cut([streamed(name).encoder]))]
    assert "".join(passages) == text and max(map(len, passages)) < 20_000


@pytest.mark.reference
def test_the_udhrs_vietnamese_warns():
    files = [reference(f"corpora/udhr/{code}.txt") for code in ("eng", "vie")]
    assert not unicodedata.is_normalized("NFC", read(files[1]))
    with pytest.warns(UserWarning, match="text of vie is not"):
        language_cost(files, "gpt2", streamed("qwen3"), relative_to="eng")
