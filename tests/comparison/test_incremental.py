"""A long text taken in chunks gives what the whole text gives, before and after edits."""

import random

import pytest
from support import hub_file, load, marked, read, reference, sample, texts

import tokviz
from tokviz.comparison.incremental import IncrementalComparison

SETS = {
    "gpt2": lambda: ["gpt2", "gpt2+greedy-trie+add-bos+add-eos"],
    "no-split": lambda: ["gpt2+no-split", "cl100k_base+no-split", "gpt2+no-split+fewest-tokens"],
    "t5 and bert": lambda: ["t5", "bert", hub_file("google-t5/t5-small")],
    "qwen3": lambda: [reference("vocabularies/qwen3.tokenizer.json"), "o200k_base", "cl100k_base+extra-space"],
    "mistral": lambda: [reference(f"vocabularies/mistral-v1.{end}") for end in ("model", "tokenizer.json")],
    "gaps": lambda: ["gpt2+slashed-pattern+code-points", "t5+scores-ignored"],
    "pairs of quotes": lambda: [load("gpt2").using(r"""pattern="[^"]*"|\w+|\W"""), "gpt2+prefix-space"],
}


def long_texts():
    rng = random.Random(0)
    yield sample("prose")[:3000] + sample("code")[:2000] + sample("numbers")[:1000]
    yield read(reference("corpora/wagahai-ja.txt"))[2000:5000]
    yield "".join(texts(250, seed=2))
    yield "a " + "1234567890" * 200 + " " * 900 + "b" + "\n" * 500 + "-" * 700 + ' "' + "quoted words " * 150 + '" end'
    yield "".join(rng.choices(["the river", "---", "\n", "…", " ", "<|endoftext|>", "ful"], k=900))


def assert_agrees(incremental, tokenizers, text):
    incremental.edit(text)
    incremental.advance(60)
    whole = tokviz.compare(text, *tokenizers).alignment
    assert incremental.counts == [run.counts for run in whole.tokenizations]
    assert incremental.differences == [each.low.coordinate for each in whole.disputed]
    for row, run in enumerate(whole.tokenizations):
        parts = [
            incremental.around(start, end).tokenizations[row]
            for start, end in zip(incremental.boundaries, incremental.boundaries[1:])
        ]
        assert [token for part in parts for token in part] == list(run)


def assert_chunks_add_up(name, texts):
    tokenizers, rng = list(map(load, SETS[name]())), random.Random(name)
    incremental = IncrementalComparison(tokenizers)
    for text in texts:
        assert_agrees(incremental, tokenizers, text)
        at = rng.randrange(len(text))
        assert_agrees(
            incremental, tokenizers, text[:at] + rng.choice(['"', "7", " x"]) + text[at : -rng.randint(1, 300)]
        )


@pytest.mark.reference
@pytest.mark.parametrize("name", marked(SETS, network=["t5 and bert"]))
def test_chunks_add_up_to_the_whole(name):
    assert_chunks_add_up(name, long_texts())


@pytest.mark.parametrize("name", ["gpt2", "gaps", "pairs of quotes"])
def test_chunks_add_up_on_a_sample(name):
    assert_chunks_add_up(name, [sample("prose")[:1000] + "".join(texts(40, seed=2))])


@pytest.mark.parametrize("source", ["gpt2", "gpt2+no-split", "bert"])
def test_an_edit_leaves_most_chunks_as_they_were(source):
    incremental, text = IncrementalComparison([load(source)]), sample("prose")
    incremental.edit(text)
    incremental.advance(60)
    before = set(map(id, incremental.chunks))
    incremental.edit(text[:5000] + " the otters" + text[5000:])
    incremental.advance(60)
    assert len(before) > 15 and 1 <= sum(id(block) not in before for block in incremental.chunks) <= 4


@pytest.mark.reference
def test_t5s_running_total_is_carried_from_block_to_block():
    text = read(reference("corpora/shakespeare.txt"))[:40_000].replace("\n\n", " ------- ")
    incremental, tok = IncrementalComparison([load("t5")]), load("t5")
    incremental.edit(text)
    incremental.advance(60)
    stretches = list(zip(incremental.boundaries, incremental.boundaries[1:]))
    assert [id for start, end in stretches for id in incremental.around(start, end).tokenizations[0].ids] == tok.encode(
        text
    )
    assert [id for start, end in stretches for id in tok.encode(text[start:end])] != tok.encode(text)


def test_a_place_that_was_not_yet_counted_shows_the_right_tokens():
    incremental, text = IncrementalComparison([load("gpt2+no-split")]), sample("prose")
    incremental.edit(text)
    tokens = incremental.around(9000, 9500).tokenizations[0]
    assert not incremental.chunks and tokens[0].start <= 9000 and 9500 <= tokens[-1].end < 10_500
    assert set(tokens) <= set(load("gpt2+no-split").tokenize(text))
