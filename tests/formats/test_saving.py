import os
from pathlib import Path

import pytest
import tiktoken
from support import hub_file, load, marked, reference, sample, texts, tiktoken_gpt2
from tiktoken.load import load_tiktoken_bpe
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, Tokenizer

import tokviz
from tokviz.pipeline.splitters import PATTERNS


def trained(size=500, **options):
    return tokviz.train(sample("prose")[:5000] + sample("numbers")[:2000], size, **options).tokenizer


def cases(tok):
    return [*texts(150, tok), sample("prose")[:2000], "x  \n 1234567 \n", "0000000 ......... -------"]


def assert_same(tok, *encoders):
    for text in cases(tok):
        assert all(encode(text) == tok.encode(text) for encode in encoders), text


TOKENIZERS = {
    "gpt2": lambda: load("gpt2"),
    "gpt2 at 100": lambda: load("gpt2").at(100),
    "gpt2 no-split": lambda: load("gpt2").using("no-split"),
    "bert": lambda: load("bert"),
    "from tiktoken": lambda: tokviz.load(tiktoken_gpt2()),
    "toy": lambda: tokviz.from_merges(["t h", ("th", "e"), (" ", "the")]),
    "cl100k pattern": lambda: trained(pattern="cl100k", special_tokens=["<|endoftext|>"]),
    "custom pattern": lambda: trained(pattern=r"\p{N}{1,2}+|[a-z]+|\s$", ties="lowest-ids"),
    "characters": lambda: trained(alphabet="characters", pattern="whitespace"),
    "no pattern": lambda: trained(pattern=None),
    "wordpiece": lambda: trained(scheme="wordpiece", special_tokens=["[CLS]", "[SEP]"]),
    "unigram": lambda: trained(scheme="unigram"),
    "t5's json": lambda: load(hub_file("google-t5/t5-small")),
    "mistral": lambda: load(reference("vocabularies/mistral-v1.tokenizer.json")),
    "minbpe": lambda: load(reference("vocabularies/minbpe-regex.model")),
    "bare": lambda: load(reference("vocabularies/characters.json")),
}


@pytest.mark.filterwarnings("ignore:.*damaged merge")
@pytest.mark.parametrize(
    "name",
    marked(
        TOKENIZERS,
        slow=["gpt2 no-split", "from tiktoken"],
        network=["t5's json"],
        reference=["mistral", "minbpe", "bare"],
    ),
)
def test_tokenizer_json(name, tmp_path):
    tok, path = TOKENIZERS[name](), tmp_path / "tokenizer.json"
    tok.save(tmp_path)
    again, theirs = tokviz.load(path), Tokenizer.from_file(str(path))
    assert_same(tok, again.encode, lambda text: theirs.encode(text, add_special_tokens=False).ids)
    assert theirs.encode("the").ids == tok.encode("the", add_special_tokens=True)


@pytest.mark.parametrize(
    ("name", "switches"),
    [
        *(
            pytest.param("gpt2", switch, marks=pytest.mark.slow)
            for switch in ("no-split", "prefix-space", "pattern=cl100k", "slashed-pattern")
        ),
        ("bert", "no-normalizer"),
        ("bert", "no-split"),
        pytest.param("t5's json", "no-split no-normalizer", marks=pytest.mark.network),
        pytest.param("t5's json", "no-prefix-space", marks=pytest.mark.network),
        pytest.param("mistral", "no-prefix-space", marks=pytest.mark.reference),
    ],
)
def test_switches_are_saved_whatever_file_the_tokenizer_came_from(name, switches, tmp_path):
    TOKENIZERS[name]().save(tmp_path / "first.json")
    tok = tokviz.load(tmp_path / "first.json").using(*switches.split())
    tok.save(tmp_path / "second.json")
    theirs = Tokenizer.from_file(str(tmp_path / "second.json"))
    assert_same(
        tok,
        tokviz.load(tmp_path / "second.json").encode,
        lambda text: theirs.encode(text, add_special_tokens=False).ids,
    )


def test_vocab_json(tmp_path):
    tok = trained(special_tokens=["<|endoftext|>"])
    tok.save(tmp_path / "new", format="vocab.json")
    theirs = ByteLevelBPETokenizer(str(tmp_path / "new/vocab.json"), str(tmp_path / "new/merges.txt"))
    theirs.add_special_tokens(["<|endoftext|>"])
    assert_same(tok, tokviz.load(tmp_path / "new").encode, lambda text: theirs.encode(text).ids)


@pytest.mark.parametrize("ties", ["first-seen", "lowest-ids"])
def test_tiktoken(ties, tmp_path, monkeypatch):
    tok, path = trained(pattern="cl100k", ties=ties), tmp_path / "mine.tiktoken"
    tok.save(path)
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    ranks = load_tiktoken_bpe(str(path))
    theirs = tiktoken.Encoding("mine", pat_str=PATTERNS["cl100k"], mergeable_ranks=ranks, special_tokens={})
    assert_same(tok, tokviz.load(path, pattern="cl100k").encode, theirs.encode)


@pytest.mark.slow
def test_gpt2_saved_as_ranks_is_openais_own_file(tmp_path):
    load("gpt2").save(tmp_path / "gpt2.tiktoken")
    assert_same(load("gpt2"), tokviz.load(tmp_path / "gpt2.tiktoken").encode)


@pytest.mark.parametrize("lowercase", [True, False])
def test_vocab_txt(lowercase, tmp_path):
    specials = ["[CLS]", "[SEP]"]
    tok = (
        load("bert")
        if lowercase
        else tokviz.train(sample("prose").lower(), 200, scheme="wordpiece", special_tokens=specials).tokenizer
    )
    tok.save(tmp_path / "vocab.txt")
    theirs = BertWordPieceTokenizer(str(tmp_path / "vocab.txt"), lowercase=lowercase)
    assert_same(tok, tokviz.load(tmp_path).encode, lambda text: theirs.encode(text, add_special_tokens=False).ids)


@pytest.mark.parametrize(
    ("make", "format", "reason"),
    [
        (lambda: load("t5"), "tokenizer.json", "SentencePiece's arithmetic"),
        (lambda: load("gpt2").using("greedy-trie"), "tokenizer.json", "greedy-trie"),
        (lambda: load("gpt2").using("add-bos"), "tokenizer.json", "BOS and EOS"),
        (lambda: load("gpt2").using("extra-space"), "tokenizer.json", "normalizer"),
        (lambda: load("bert"), "tiktoken", "byte-level"),
        (lambda: load("bert"), "vocab.json", "scheme"),
        (lambda: load("gpt2"), "vocab.txt", "WordPiece"),
        (lambda: trained(special_tokens=["<|x|>"]), "tiktoken", "special tokens"),
        (lambda: trained(alphabet="characters"), "vocab.json", "whitespace"),
        (lambda: load("gpt2"), "json", "no format"),
    ],
)
def test_a_format_that_cannot_hold_it_is_refused(make, format, reason, tmp_path):
    with pytest.raises(tokviz.TokvizError, match=reason):
        make().save(tmp_path, format=format)
    assert list(tmp_path.iterdir()) == []


def test_a_failure_leaves_existing_files_whole(tmp_path, monkeypatch):
    trained(300).save(tmp_path, format="vocab.json")
    before, write = {path: path.read_bytes() for path in tmp_path.iterdir()}, Path.write_bytes
    writes = iter([True, False])

    def fill_the_disk(path, data):
        if tmp_path in path.parents and not next(writes):
            write(path, data[:10])
            raise OSError(28, os.strerror(28))
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(tokviz.TokvizError, match="No space"):
        trained(400).save(tmp_path, format="vocab.json")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
