"""Shared by the tests: reference data, the owning libraries' encoders, and seeded text."""

import json
import os
import random
from functools import cache
from pathlib import Path

import pytest

import tokviz

ROOT = Path(__file__).parent.parent
DATA = ROOT / "data"
REFERENCE = Path(os.environ.get("TOKVIZ_REFERENCE", ROOT.parent / "shared" / "reference"))
os.environ["TOKENIZERS_PARALLELISM"] = "false"
if REFERENCE.is_dir():
    os.environ["TIKTOKEN_CACHE_DIR"] = str(REFERENCE / "tiktoken-cache")

load = cache(tokviz.load)
running = None  # the test; conftest.py sets it


def require(marker):
    """Keeps what needs the network or the reference files out of `make test`."""
    assert not running or running.get_closest_marker(marker), f"this test needs @pytest.mark.{marker}"


def marked(cases, **markers):
    """For `parametrize`: `marked(NAMES, network=["roberta"])` is NAMES, with that one marked."""
    assert all(case in cases for chosen in markers.values() for case in chosen)
    return [
        pytest.param(
            *(case if isinstance(case, tuple) else [case]),
            marks=[getattr(pytest.mark, marker) for marker, chosen in markers.items() if case in chosen],
        )
        for case in cases
    ]


def seeded_sample(cases, size):
    """In their order."""
    cases = list(cases)
    return [cases[at] for at in sorted(random.Random(0).sample(range(len(cases)), min(size, len(cases))))]


def sampled(cases, size):
    """For `parametrize`: all but a seeded sample are marked slow."""
    quick = seeded_sample(cases, size)
    return marked(cases, slow=[case for case in cases if case not in quick])


def reference(name="tiktoken-cache"):
    require("reference")
    if not (REFERENCE / name).exists():
        pytest.skip(f"needs {REFERENCE / name}; see CONTRIBUTING.md")
    return REFERENCE / name


def tokenizer(name):
    """A bundled one, or a file among the reference vocabularies."""
    return load(reference(f"vocabularies/{name}") if "." in name else name)


def read(path):
    return path.read_bytes().decode()


def rows(name):
    return [json.loads(line) for line in read(reference(name)).split("\n") if line]


def sample(name):
    return read(DATA / "samples" / f"{name}.txt")


def hub_file(repo, name="tokenizer.json"):
    from huggingface_hub import errors, hf_hub_download

    require("network")
    try:
        return hf_hub_download(repo, name)
    except errors.LocalEntryNotFoundError:
        pytest.skip(f"{repo} cannot be fetched from the Hub")


@cache
def tiktoken_gpt2():
    """tiktoken's encoder, built by its own code from the bundled files."""
    import tiktoken
    from tiktoken.load import data_gym_to_mergeable_bpe_ranks
    from tiktoken_ext.openai_public import r50k_pat_str

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIKTOKEN_CACHE_DIR", "")
        ranks = data_gym_to_mergeable_bpe_ranks(str(DATA / "gpt2/merges.txt"), str(DATA / "gpt2/vocab.json"))
    return tiktoken.Encoding(
        "gpt2", pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens={"<|endoftext|>": 50256}
    )


@cache
def tokenizers_gpt2():
    from tokenizers import ByteLevelBPETokenizer

    theirs = ByteLevelBPETokenizer(str(DATA / "gpt2/vocab.json"), str(DATA / "gpt2/merges.txt"))
    theirs.add_special_tokens(["<|endoftext|>"])
    return theirs._tokenizer


@cache
def tokenizers_bert():
    from tokenizers import BertWordPieceTokenizer

    return BertWordPieceTokenizer(str(DATA / "bert/vocab.txt"))._tokenizer


@cache
def sentencepiece_model(path=DATA / "t5/spiece.model"):
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_file=str(path))


FRAGMENTS = [
    *" \n\t\r\x00\x0b\x0c\x1c\x7f\x85\xa0\xad\u2003\u200b\u200d\u2028\u3000\ufeff\ufffd\ue000",
    *"'.,!?-_#$/<>▁Ġ½²ﬁİßΣςéñÅ0179٣aAsT",
    *["  ", "   ", "\r\n", "\n\n", " \n", "'s", "'LL", "n't", "...", "1234567", "aaaa", "xxxxx", "##", "000"],
    *["the", " the", " The", "ing", " otters", " gracefully", "e\u0301", "\u0301", "a\u0323\u0307", "ΟΔΟΣ"],
    *["世界", "こんにちは", "ｶﾞ", "한국어", "\u1112\u1161\u11ab", "ㄱㅏ", "привет", "مرحبا", "שלום", "नमस्ते", "สวัสดี"],
    *[
        "🙂",
        "👨‍👩‍👧",
        "🇫🇷",
        "❤️",
        "𝐀",
        "\U0002b830",
        "<|endoftext|>",
        "<s>",
        "</s>",
        "<unk>",
        "<mask>",
        "[MASK]",
        "[UNK]",
    ],
    *["<0x41>", "<|im_start|>", "<extra_id_0>"],
]


def texts(count, tok=None, seed=0, extra=()):
    """Awkward fragments and, given a tokenizer, its own tokens, joined at random."""
    rng = random.Random(seed)
    pool = [*FRAGMENTS, *extra]
    if tok:
        ids = rng.choices([entry.id for entry in tok.vocabulary], k=300)
        pool += [tok.vocabulary[id].bytes.decode(errors="ignore") for id in ids]
    return ["", " ", *("".join(rng.choices(pool, k=rng.randint(1, 10))) for _ in range(count))]


def corpus_files():
    return sorted(reference("corpora").rglob("*.txt"))


def labels(tokens):
    return "|".join(token.label for token in tokens)
