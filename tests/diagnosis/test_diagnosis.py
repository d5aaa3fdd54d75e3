import re
import sys
from itertools import combinations, pairwise

import numpy as np
import pytest
import regex
from support import (
    DATA,
    load,
    sample,
    sampled,
    sentencepiece_model,
    texts,
    tiktoken_gpt2,
    tokenizers_bert,
    tokenizers_gpt2,
)
from tokenizers import Tokenizer, pre_tokenizers

import tokviz
from tokviz.diagnosis.check import check_program
from tokviz.diagnosis.pasted_ids import parse_ids
from tokviz.diagnosis.probes import PROBES
from tokviz.diagnosis.programs import from_command
from tokviz.engine.switches import Inapplicable
from tokviz.pipeline.patterns import PATTERNS

T5_MODEL = str(DATA / "t5/spiece.model")  # as sentencepiece runs it, with no special tokens


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5"])
def test_every_switch_is_named(name, sweep):
    tok = load(name)
    for switch in sweep([*tok.variant.offered(), "shift=-7"], 3):
        found = tokviz.check(tok, tok.using(switch).encode)
        assert (found.correct, found.causes, found.alternatives) == (False, (switch,), [])
        assert found.ids == tok.using(switch).encode(found.text) != found.expected
        assert len(found.text) <= 13


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5"])
def test_every_compatible_pair_is_reproduced(name, sweep):
    tok, unseen = load(name), [*PROBES, sample("prose")[:300], *texts(10)]
    for pair in sweep(combinations(tok.variant.offered(), 2), 4):
        try:
            faulty = tok.using(*pair)
        except Inapplicable:
            continue
        causes = tokviz.check(tok, faulty.encode).causes
        assert 1 <= len(causes) <= 2, pair
        assert all(tok.using(*causes).encode(text) == faulty.encode(text) for text in unseen), (pair, causes)


@pytest.mark.slow
def test_correct_encoders_are_clean():
    assert tokviz.check("gpt2", lambda text: tiktoken_gpt2().encode(text, allowed_special="all")).correct
    assert "refuses the text of special tokens" in tokviz.check("gpt2", tiktoken_gpt2().encode).explanation
    assert tokviz.check("gpt2", tokenizers_gpt2().encode).correct
    assert tokviz.check("bert", lambda text: tokenizers_bert().encode(text, add_special_tokens=False)).correct
    assert tokviz.check(T5_MODEL, lambda text: np.array(sentencepiece_model().encode(text), dtype=int)).correct


SPLIT = regex.compile(PATTERNS["gpt2"])


def homework(cut, findall=SPLIT.findall):
    """GPT-2 as a student might write it, sharing no code with tokviz."""
    ranks = tiktoken_gpt2()._mergeable_ranks

    def encode(text):
        ids = []
        for part in text.split("<|endoftext|>"):
            ids += [*(ranks[token] for piece in findall(part) for token in cut(piece.encode(), ranks)), 50256]
        return ids[:-1]

    return encode


def merging(choose):
    def cut(data, ranks):
        parts = [bytes([byte]) for byte in data]
        while found := [(ranks[a + b], at) for at, (a, b) in enumerate(pairwise(parts)) if a + b in ranks]:
            at = choose(found)[1]
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        return parts

    return cut


def longest(data, ranks):
    while data:
        size = next(size for size in range(len(data), 0, -1) if data[:size] in ranks)
        yield data[:size]
        data = data[size:]


def edited(theirs, **parts):
    copy = Tokenizer.from_str(theirs.to_str())
    for name, part in parts.items():
        setattr(copy, name, part)
    return lambda text: copy.encode(text, add_special_tokens=False).ids


ASCII = r"'s|'t|'re|'ve|'m|'ll|'d| ?[a-zA-Z]+| ?[0-9]+| ?[^\sa-zA-Z0-9]+|\s+(?!\S)|\s+"
FAULTY = [
    ("gpt2", lambda: homework(longest), {"greedy-trie"}),
    ("gpt2", lambda: homework(merging(lambda found: found[0])), {"left-to-right-tokens"}),
    ("gpt2", lambda: homework(merging(min), lambda text: [text]), {"no-split"}),
    ("gpt2", lambda: homework(merging(min), re.compile(ASCII).findall), {"ascii-classes"}),
    ("gpt2", lambda: homework(merging(min), re.compile(ASCII, re.ASCII).findall), {"ascii-classes", "ascii-spaces"}),
    ("gpt2", lambda: homework(longest, regex.compile(PATTERNS["cl100k"]).findall), {"greedy-trie", "pattern=cl100k"}),
    (
        "gpt2",
        lambda: lambda text: [id + 1 for id in tiktoken_gpt2().encode_ordinary(text)],
        {"specials-as-text", "shift=1"},
    ),
    ("gpt2", lambda: edited(tokenizers_gpt2(), pre_tokenizer=pre_tokenizers.ByteLevel()), {"prefix-space"}),
    ("bert", lambda: edited(tokenizers_bert(), normalizer=None), {"no-normalizer"}),
    ("bert", lambda: tokenizers_bert().encode, {"add-bos", "add-eos"}),
    (T5_MODEL, lambda: lambda text: sentencepiece_model().encode(text, add_eos=True), {"add-eos"}),
    ("gpt2", lambda: homework(merging(max)), set()),
    ("gpt2", lambda: lambda text: tokenizers_gpt2().encode(text.lower()), set()),
    ("gpt2", lambda: lambda text: tokenizers_gpt2().encode(text.strip()), set()),
    ("gpt2", lambda: lambda text: tokenizers_gpt2().encode(text).ids[:-1], set()),
]


@pytest.mark.parametrize(("name", "make", "causes"), sampled(FAULTY, 6))
def test_independent_faulty_encoders(name, make, causes):
    found = tokviz.check(name, encode := make())
    assert (found.correct, found.error, set(found.causes)) == (False, None, causes)
    assert causes or "cause is not known" in found.explanation
    run = found.regression_test + "test_encode_matches_the_reference()"
    exec(run, {"encode": load(name).encode})
    with pytest.raises(AssertionError):
        exec(run, {"encode": lambda text: list(getattr(encode(text), "ids", encode(text)))})


def test_three_causes_on_one_text():
    gpt2, text = load("gpt2"), sample("prose")[:1000] + " it's a café, gracefully"
    ids = gpt2.using("greedy-trie", "code-points", "add-bos").encode(text)
    assert set(tokviz.diagnose(gpt2, text, ids).causes) == {"greedy-trie", "code-points", "add-bos"}


def test_several_fits_come_with_a_text_that_parts_them():
    gpt2 = load("gpt2")
    found = tokviz.diagnose(gpt2, "one\n\ntwo", [505, 628, 11545])
    sets = [found.causes, *found.alternatives]
    assert ("no-split",) in sets and "equally well" in found.explanation
    assert len({tuple(gpt2.using(*each).encode(found.separating_text)) for each in sets}) == len(sets) > 1


@pytest.mark.parametrize(
    ("text", "ids", "stage"),
    [
        ("hello", [], "no ids at all"),
        ("hello", [500], "other text"),
        ("hello world", [31373, 99999], "no id 99999"),
        ("hello world", [258, 18798, 995], "the scheme"),
        ("hello world", [31373, 50256, 995], "special tokens"),
    ],
)
def test_no_fit_is_said_with_the_likeliest_stage(text, ids, stage):
    found = tokviz.diagnose("gpt2", text, ids)
    assert (found.correct, found.causes) == (False, ())
    assert "first difference" in found.explanation and stage in found.explanation
    assert [id for block in found.to_frame()["given"] for id in block] == ids


def spin(text):
    while True:
        pass


@pytest.mark.parametrize(
    ("encode", "report"),
    [
        (lambda text: 1 / 0, "ZeroDivisionError"),
        (sys.exit, "SystemExit"),
        (spin, "within 0.2"),
        (str.split, "not a list"),
    ],
)
def test_a_misbehaving_callable_is_reported(encode, report):
    found = tokviz.check("gpt2", encode, timeout=0.2)
    assert (found.correct, found.causes) == (False, ()) and report in found.error


@pytest.mark.parametrize(
    ("command", "report"),
    [
        ("no-such-program-here", "could not be started"),
        ("sh -c 'echo oops >&2; exit 3'", "status 3. oops"),
        ("sh -c 'sleep 60 & sleep 60'", "within 0.5 seconds"),
        ("echo rubbish", "'rubbish' is not an id"),
        ("echo 1 2", "gave 1 for"),
    ],
)
def test_a_misbehaving_command_is_reported(command, report):
    assert report in check_program(load("gpt2"), from_command(command, 0.5)).error


@pytest.mark.parametrize(
    "pasted",
    [
        *(
            "[464, 3]",
            "464,3,",
            "464 3",
            "\ufeff464\r\n3\r\n",
            "(464, 3)",
            "{464, 3}",
            "[464 3]",
            "464;3",
            '["464", "3"]',
        ),
        "tensor([[464,   3]], device='cuda:0')",
        "array([464,\n 3], dtype=int32)",
        "<tf.Tensor: shape=(2,), dtype=int32, numpy=array([464, 3], dtype=int32)>",
        "[np.int64(464), np.int64(3)]",
        "tensor(464)\ntensor(3)\n",
        "[tensor(464, device='cuda:0'), tensor(3, device='cuda:0')]",
        "tf.Tensor(464, shape=(), dtype=int32)\ntf.Tensor(3, shape=(), dtype=int32)",
        ",0\n0,464\n1,3\n",
        ",0\r\n0,464\r\n1,3\r\n",
        "     0\n0  464\n1    3",
        "0    464\n1      3\ndtype: int64",
        "0\t464\n1\t3",
        "[]int{464, 3}",
        "ids := [2]uint32{464, 3}",
        "int[] ids = new int[]{464, 3};",
        "Uint32Array(2) [ 464, 3 ]",
        '"464, 3"',
        "{'input_ids': tensor([[464, 3]]), 'attention_mask': tensor([[1, 1]])}",
    ],
)
def test_pasted_ids(pasted):
    assert parse_ids(pasted) == [464, 3]


DOUBTFUL = ['464,"30,972"', "464, 30,972", "464\n30,972", "464;30.972", "1,004", "5,464\n6,30972\n7,1", "[]int(464, 3)"]
DOUBTFUL += [",0,1\n0,464,30972\n", "0,1\n464,30972"]


@pytest.mark.parametrize(
    "pasted", ["[1, 2", "[[1], [2]]", "tensor([1, ..., 2])", "1.5", "one", "1 [2]", "1e3", *DOUBTFUL]
)
def test_doubtful_ids_are_refused(pasted):
    with pytest.raises(tokviz.TokvizError):
        parse_ids(pasted)


@pytest.mark.parametrize("pasted", ["464,301,257,13", "464,301,\n257,13", "464,301,257,\n13", "464 301 257\n13"])
def test_lists_that_only_look_like_tables_or_thousands(pasted):
    assert parse_ids(pasted) == [464, 301, 257, 13]
