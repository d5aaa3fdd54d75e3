"""Ids, decoded text and offsets against the library that owns each vocabulary."""

import random
import re

import pytest
import tiktoken
from support import (
    DATA,
    corpus_files,
    hub_file,
    load,
    read,
    reference,
    rows,
    sample,
    sentencepiece_model,
    texts,
    tiktoken_gpt2,
    tokenizers_bert,
    tokenizers_gpt2,
)
from tokenizers import Tokenizer

import tokviz

HUB = [
    "openai-community/gpt2",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-cased",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "google-t5/t5-small",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
]


def same_as_tiktoken(ours, theirs, cases):
    for text in cases:
        ids = theirs.encode(text, allowed_special="all")
        assert ours.encode(text) == ids, text[:200]
        assert ours.decode(ids[:-1]) == theirs.decode(ids[:-1])
        assert ours.decode_bytes(ids[1:]) == theirs.decode_bytes(ids[1:])
        if len(text) < 1000:
            assert ours.tokenize(text).ids == ids
            assert ours.encode(text, split_special_tokens=True) == theirs.encode_ordinary(text)


def same_as_tokenizers(ours, theirs, cases):
    for text in cases:
        ids = theirs.encode(text).ids
        assert ours.encode(text, add_special_tokens=True) == ids, text[:200]
        assert ours.decode(ids) == theirs.decode(ids, skip_special_tokens=False), text[:200]
        if len(text) < 1000:
            assert ours.tokenize(text).ids == theirs.encode(text, add_special_tokens=False).ids, text
            assert ours.decode(ids[1:], skip_special_tokens=True) == theirs.decode(ids[1:]), text
            theirs.encode_special_tokens = True
            as_text = theirs.encode(text, add_special_tokens=False).ids
            theirs.encode_special_tokens = False
            assert ours.encode(text, split_special_tokens=True) == as_text, text


def same_as_sentencepiece(ours, theirs, cases):
    for text in cases:
        ids = theirs.encode(text)
        assert ours.encode(text) == ids, text[:200]
        assert ours.decode(ids) == theirs.decode(ids)
        if len(text) < 1000:
            assert ours.trace(text).ids == ids, text


def everything(tok):
    return [*texts(400, tok), *map(read, corpus_files())]


def test_bundled_gpt2():
    cases = [*texts(1500, load("gpt2")), "a\ud800b", "\ud83d\ude42", sample("code"), "ab" * 5000]
    same_as_tiktoken(load("gpt2"), tiktoken_gpt2(), cases)


def test_bundled_bert():
    same_as_tokenizers(load("bert"), tokenizers_bert(), [*texts(1500, load("bert")), "a" * 100, "a" * 101])


def test_bundled_t5():
    same_as_sentencepiece(load(DATA / "t5/spiece.model"), sentencepiece_model(), texts(1500, load("t5")))
    plain = [text for text in texts(500, load("t5")) if not re.search(r"<(/s|unk|pad|extra_id_\d+)>", text)]
    same_as_sentencepiece(load("t5"), sentencepiece_model(), plain)


@pytest.mark.network
def test_bundled_t5_has_its_special_tokens():
    ours, theirs = load("t5"), Tokenizer.from_file(hub_file("google-t5/t5-small"))
    assert len(ours.vocabulary) == theirs.get_vocab_size() == 32100
    for text in ["The <extra_id_0> swam in <extra_id_99>.</s>", "<pad>a<unk> b </s> c", "<extra_id_1><extra_id_10>"]:
        ids = theirs.encode(text).ids
        assert ours.encode(text, add_special_tokens=True) == ids
        assert ours.decode(ids, skip_special_tokens=True) == theirs.decode(ids)
    assert ours.decode(ours.encode("The <extra_id_0> swam</s>")) == "The <extra_id_0> swam </s>"


@pytest.mark.slow
def test_t5_rounds_close_calls_as_sentencepiece_does():
    rng = random.Random(0)
    words = [rng.choice("0.-axzm!") * rng.randint(1, 12) for _ in range(30_000)]
    ours, text = load("t5"), " ".join(words)
    assert ours.encode(text) == ours.tokenize(text).ids == sentencepiece_model().encode(text)
    assert ours.encode(text) != [id for word in words for id in ours.encode(word)], "no close call was met"


@pytest.mark.parametrize(("name", "theirs"), [("gpt2", tokenizers_gpt2), ("bert", tokenizers_bert)])
def test_offsets_equal_tokenizers(name, theirs):
    for text in [*texts(1500, load(name), seed=1), sample("scripts")]:
        offsets = [(token.start, token.end) for token in load(name).tokenize(text)]
        assert offsets == theirs().encode(text, add_special_tokens=False).offsets, text


@pytest.mark.reference
@pytest.mark.network
def test_published_vectors():
    listed = rows("vectors.jsonl")
    for repo in {row["tokenizer"] for row in listed if "/" in row["tokenizer"]}:
        hub_file(repo)
    for row in listed:
        assert load(row["tokenizer"]).encode(row["text"]) == row["ids"], row
        if row["tokenizer"] == "openai-community/gpt2":
            assert load("gpt2").encode(row["text"]) == row["ids"], row


@pytest.mark.reference
def test_bundled_vocabularies_on_the_corpora():
    corpora = list(map(read, corpus_files()))
    same_as_tiktoken(load("gpt2"), tiktoken_gpt2(), corpora)
    same_as_tokenizers(load("bert"), tokenizers_bert(), corpora)
    same_as_sentencepiece(load("t5"), sentencepiece_model(), corpora)


@pytest.mark.reference
@pytest.mark.parametrize("name", ["p50k_base", "cl100k_base", "o200k_base"])
def test_tiktoken_names(name):
    reference()
    same_as_tiktoken(load(name), tiktoken.get_encoding(name), everything(load(name)))


@pytest.mark.reference
def test_openais_own_file_needs_no_pattern():
    ours = tokviz.load(reference("vocabularies/cl100k_base.tiktoken"))
    same_as_tiktoken(ours, tiktoken.get_encoding("cl100k_base"), texts(300, ours))


@pytest.mark.reference
@pytest.mark.network
@pytest.mark.parametrize("repo", HUB)
def test_hub_tokenizers(repo):
    same_as_tokenizers(load(repo), Tokenizer.from_file(hub_file(repo)), everything(load(repo)))


@pytest.mark.reference
@pytest.mark.parametrize("name", ["qwen3", "mistral-v1"])
def test_tokenizer_json_files(name):
    path = reference(f"vocabularies/{name}.tokenizer.json")
    same_as_tokenizers(load(path), Tokenizer.from_file(str(path)), everything(load(path)))


@pytest.mark.reference
@pytest.mark.parametrize(
    "path",
    [
        lambda: reference("vocabularies/mistral-v1.model"),
        pytest.param(
            lambda: hub_file("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"), marks=pytest.mark.network
        ),
    ],
    ids=["mistral", "xlm-r"],
)
def test_sentencepiece_files(path):
    same_as_sentencepiece(load(path()), sentencepiece_model(path()), everything(load(path())))


@pytest.mark.parametrize("kind", ["unigram", "bpe"])
@pytest.mark.parametrize(
    "options",
    [
        {"byte_fallback": True, "user_defined_symbols": ["<s2>", "ing", "▁the"], "control_symbols": ["<mask>"]},
        {"add_dummy_prefix": False, "remove_extra_whitespaces": False, "normalization_rule_name": "identity"},
        {"split_by_whitespace": False, "normalization_rule_name": "nmt_nfkc_cf"},
        {"treat_whitespace_as_suffix": True, "split_digits": True},
    ],
    ids=["symbols", "raw", "phrases", "suffix"],
)
def test_sentencepiece_options(kind, options, tmp_path):
    from sentencepiece import SentencePieceTrainer

    prefix = tmp_path / "m"
    SentencePieceTrainer.train(
        input=DATA / "samples/prose.txt", model_prefix=prefix, vocab_size=600, model_type=kind, minloglevel=2, **options
    )
    ours = tokviz.load(tmp_path / "m.model")
    cases = [*texts(300, ours, extra=["<s2>"]), sample("prose")]
    same_as_sentencepiece(ours, sentencepiece_model(tmp_path / "m.model"), cases)


def test_live_objects():
    from transformers import PreTrainedTokenizerFast

    cases = texts(50)
    same_as_tiktoken(tokviz.load(tiktoken_gpt2()), tiktoken_gpt2(), cases)
    same_as_sentencepiece(tokviz.load(sentencepiece_model()), sentencepiece_model(), cases)
    same_as_tokenizers(tokviz.load(tokenizers_bert()), tokenizers_bert(), cases)
    wrapped = PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_str(tokenizers_bert().to_str()))
    assert [tokviz.load(wrapped).encode(text, add_special_tokens=True) for text in cases[:5]] == wrapped(
        cases[:5]
    ).input_ids


@pytest.mark.parametrize("limit", [2, 3, 6, 100])
def test_max_length_keeps_the_frame(limit):
    theirs, text = Tokenizer.from_str(tokenizers_bert().to_str()), "The otters swam gracefully"
    theirs.enable_truncation(limit)
    options = {"add_special_tokens": True, "max_length": limit}
    ours = load("bert")
    assert ours.encode(text, **options) == ours.trace(text, **options).ids == theirs.encode(text).ids
