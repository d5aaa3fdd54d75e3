"""The switches that copy a wrongly configured library give that library's ids."""

import json
from dataclasses import replace

import pytest
from support import load, read, reference, sample, texts, tokenizers_gpt2
from tiktoken import Encoding, get_encoding
from tokenizers import Tokenizer, pre_tokenizers

import tokviz

JS_SPACE = r"\t\n\v\f\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"  # as ECMAScript lists them


def assert_same_and_named(tok, switch, encode):
    for text in [*texts(300, extra=["O'REILLY", "'Sam"]), sample("numbers")]:
        assert tok.using(switch).encode(text) == encode(text), text
    assert tokviz.check(tok, encode).causes == (switch,)


@pytest.mark.reference
@pytest.mark.parametrize(
    ("switch", "edits"),
    [
        ("single-digits", {"{1,3}+": ""}),
        ("cased-contractions", {"(?i:": "(?:"}),
        ("js-spaces", {r"[^\s": f"[^{JS_SPACE}", r"\s": f"[{JS_SPACE}]", r"\S": f"[^{JS_SPACE}]"}),
    ],
)
def test_patterns(switch, edits):
    tok, theirs = load(reference("vocabularies/cl100k_base.tiktoken")), get_encoding("cl100k_base")
    pattern = theirs._pat_str
    for old, new in edits.items():
        pattern = pattern.replace(old, new)
    port = Encoding(
        "port", pat_str=pattern, mergeable_ranks=theirs._mergeable_ranks, special_tokens=theirs._special_tokens
    )
    assert_same_and_named(tok, switch, lambda text: port.encode(text, allowed_special="all"))


@pytest.mark.parametrize(("switch", "split"), [("metaspace", True), ("metaspace-no-split", False)])
def test_metaspace_on_bytes(switch, split):
    port = Tokenizer.from_str(tokenizers_gpt2().to_str())
    port.pre_tokenizer = pre_tokenizers.Metaspace(split=split)
    assert_same_and_named(load("gpt2"), switch, lambda text: port.encode(text).ids)
    assert load("gpt2").using(switch).tokenize("a b").gaps == [(1, 2)]


def mistral_with(scheme):
    spec = json.loads(read(reference("vocabularies/mistral-v1.tokenizer.json"))) | {"normalizer": None}
    theirs = Tokenizer.from_str(json.dumps(spec))
    theirs.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme=scheme, split=False)
    return theirs


@pytest.mark.reference
@pytest.mark.parametrize(
    ("right", "wrong", "switch"),
    [("always", "first", "no-prefix-after-special"), ("first", "always", "prefix-after-special")],
)
def test_the_prefix_after_a_special_token(right, wrong, switch):
    port = mistral_with(wrong)
    assert_same_and_named(
        tokviz.load(mistral_with(right)), switch, lambda text: port.encode(text, add_special_tokens=False).ids
    )


@pytest.mark.reference
def test_mistrals_own_file_against_a_port_with_no_space_after_eos():
    ids = mistral_with("first").encode("one</s>two", add_special_tokens=False).ids
    found = tokviz.diagnose(reference("vocabularies/mistral-v1.tokenizer.json"), "one</s>two", ids)
    assert (found.causes, found.findings) == (("no-prefix-after-special",), ())


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5", "smollm2"])
def test_what_the_files_said_survives_every_switch(name):
    about = {"chat_template": "{{ 1 }}"}
    tok = type(load(name))(replace(load(name).encoder, about=about), name)
    assert all(tok.using(switch).encoder.about == about for switch in tok.offered())
