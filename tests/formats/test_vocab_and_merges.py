import json
import pickle

import pytest
from support import DATA, read, texts, tiktoken_gpt2

import tokviz
from tokviz.schemes.lexicon import read_bytes

BYTES = {byte: bytes([byte]) for byte in range(256)}
VOCAB = BYTES | {256: b"<|end|>", 257: b"ab", 258: b" ab"}
MERGES = [(b"a", b"b"), (b" ", b"ab")]


def test_gpt2_as_a_pair_gives_tiktokens_ids():
    vocab = {id: read_bytes(token) for token, id in json.loads(read(DATA / "gpt2/vocab.json")).items()}
    merges = [tuple(map(read_bytes, line.split())) for line in read(DATA / "gpt2/merges.txt").splitlines()[1:]]
    tok = tokviz.load((vocab, merges))
    for text in texts(300, tok):
        assert tok.encode(text) == tiktoken_gpt2().encode(text, allowed_special="all")
        assert tok.decode(tok.encode(text)) == text


def test_it_is_a_tokenizer_like_any_other(tmp_path):
    tok = tokviz.load([VOCAB, MERGES])
    tok.save(tmp_path / "tokenizer.json")
    for each in (tok, pickle.loads(pickle.dumps(tok)), tokviz.load(tmp_path / "tokenizer.json")):
        assert each.encode("ab ab<|end|>") == [257, 258, 256]
    assert tok.decode([257, 256], skip_special_tokens=True) == "ab"
    assert tokviz.diagnose((VOCAB, MERGES), "ab", [257]).correct


def test_special_tokens_the_pattern_and_a_repeated_merge():
    more = VOCAB | {259: b"<|end|><|end|>", 260: "FIN é".encode()}
    assert tokviz.load((more, MERGES)).encode("<|end|>" * 3 + "FIN é") == [259, 256, 260]
    pair = BYTES | {256: b"a "}, [(b"a", b" ")]
    assert [tokviz.load(pair, pattern=each).encode("a ") for each in ("gpt2", "none")] == [[97, 32], [256]]
    again = BYTES | {256: b"ab", 257: b"bc"}, [(b"a", b"b"), (b"b", b"c"), (b"a", b"b")]
    assert tokviz.load(again).encode("abc") == [256, 99]


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ((MERGES, VOCAB), "the vocab comes first"),
        (({token: id for id, token in VOCAB.items()}, MERGES), "from id to bytes"),
        (({str(id): token for id, token in VOCAB.items()}, MERGES), "from id to bytes"),
        ((VOCAB | {256: "<|end|>"}, MERGES), "but has 256: '<|end|>'"),
        (({id: chr(id).encode() for id in range(256)}, []), r"lacks bytes\(\[128\]\)"),
        ((VOCAB | {259: b"ab"}, MERGES), "two ids, 257 and 259"),
        ((VOCAB, MERGES[:1]), "no merge builds b' ab'"),
        ((VOCAB, [*MERGES, (b"b", b"c")]), r"needs b'bc'.*merge number 3"),
        ((VOCAB, [(97, 98)]), "a pair of bytes"),
        ((BYTES | {256: b"e "}, [(b"e", b" ")]), "a merge builds 'e '.*pattern="),
        ((VOCAB, None), "must be a list"),
    ],
)
def test_refusals(pair, message):
    with pytest.raises(tokviz.TokvizError, match=message):
        tokviz.load(pair)
