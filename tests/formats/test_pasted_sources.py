"""What people paste into `load`, and into a widget's picker."""

import pytest
from support import DATA, sample

import tokviz
from tokviz.formats import loading


@pytest.mark.parametrize(
    ("pasted", "meant"),
    [
        ("https://huggingface.co/owner/name", ("owner/name", None, None)),
        (" hf.co/owner/name/?library=transformers ", ("owner/name", None, None)),
        ("https://huggingface.co/owner/name/tree/main", ("owner/name", None, None)),
        ("https://huggingface.co/owner/name/tree/refs%2Fpr%2F3/a/b", ("owner/name", "refs/pr/3", "a/b")),
        ("https://huggingface.co/owner/name/blob/v1/a/tokenizer.json+greedy-trie", ("owner/name", "v1", "a")),
    ],
)
def test_a_hub_address(pasted, meant, monkeypatch):
    asked = []
    monkeypatch.setattr(loading, "download", lambda place, format: asked.append(place) or DATA / "bert/vocab.txt")
    assert tokviz.load(pasted).encode("hello") == [7592] and asked == [meant]


def test_a_rank_file_takes_its_pattern_after_a_plus(tmp_path):
    tok, text = tokviz.train(sample("code"), 400, pattern="cl100k").tokenizer, sample("numbers")
    tok.save(tmp_path / "my.tiktoken")
    assert tokviz.load(f"{tmp_path}/my.tiktoken+pattern=cl100k").encode(text) == tok.encode(text)
    greedy = tokviz.load(f"{tmp_path}/my.tiktoken+greedy-trie+pattern=cl100k")
    assert greedy.encode(text) == tok.using("greedy-trie").encode(text)
