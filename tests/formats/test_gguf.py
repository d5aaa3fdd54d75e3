"""GGUF files against llama.cpp: its published vectors, and its own tokenizer on files written here."""

import json
import os
import pickle
import struct
import tracemalloc
from functools import cache
from importlib.resources import files

import gguf
import numpy as np
import pytest
import regex
import tiktoken
from environments import conda
from llama_cpp_judge import fields_of_json, tokenize, tokenize_each, with_separator, write_gguf
from support import DATA, read, reference, rows, sample, texts, tokenizers_bert
from tokenizers import Tokenizer

import tokviz
from tokviz.formats.gguf_header import read_header
from tokviz.formats.gguf_splits import SPLITS
from tokviz.schemes.lexicon import CHARACTERS, spell_bytes

LLAMA_CPP = "llama.cpp=9222=cpu*"
# Names that came or changed after that build, each with an older one for the same ids.
NEWER = {"domyn-edge": "qwen2", "glm4": "llama3", "glm5": "llama3", "talkie": "gpt-4o", "hy_v4": "deepseek-v3"}
NEWER |= {"mellum2": "starcoder", "pixtral": "tekken"}
AS_TIKTOKEN = ["inkling2", "granite-embed-multi-97m"]  # newer too, and like no older one
TINY = {
    "model": "gpt2",
    "pre": "gpt-2",
    "tokens": ["a", "b", "ab", "<s>"],
    "token_type": [1, 1, 1, 3],
    "merges": ["a b"],
}
MORE = [
    *"~`^|+=@\\’“。、！ſǅաაЯ€\u1680\u3040\u0800",
    "a~",
    "~a",
    "'ſ",
    "'Re",
    "ПриВет",
    "camelCase",
    "HTTPServer",
    "/\n",
]


@pytest.fixture(scope="module")
def program():
    return os.environ.get("TOKVIZ_LLAMA_TOKENIZE") or conda(LLAMA_CPP) / "bin/llama-tokenize"


def cases(count, tok=None):
    return [*texts(count, tok, extra=MORE), *sample("scripts").split("\n"), sample("code")[:1500]]


def without_marks(every):
    """Under some splits, and for BERT, that build cuts combining marks wrongly. Other judges are asked about them."""
    return [regex.sub(r"\p{M}", "", text) for text in every]


def assert_as_llama_cpp(program, path, fields, every):
    fields = with_separator(fields)
    tok = tokviz.load(write_gguf(path, fields))
    if fields.get("pre") in NEWER:
        write_gguf(path, {**fields, "pre": NEWER[fields["pre"]]})
    theirs = tokenize_each(program, path, every, len(fields["tokens"]) - 1)
    wrong = [(text, tok.encode(text), ids) for text, ids in zip(every, theirs, strict=True) if tok.encode(text) != ids]
    assert not wrong, f"{len(wrong)} differ: {sorted(wrong, key=lambda each: len(each[0]))[:4]!a}"
    assert all(tok.tokenize(text).ids == ids for text, ids in zip(every[:100], theirs))


def fields_in(name):
    header = read_header(reference(f"gguf/{name}"))
    return {key.removeprefix("tokenizer.ggml."): header[key] for key in header if key.startswith("tokenizer.ggml.")}


@pytest.mark.reference
def test_published_vectors():
    load = cache(lambda name: tokviz.load(reference(f"gguf/{name}")))
    listed = rows("gguf/vectors.jsonl")
    assert len({row["file"] for row in listed}) == 5
    for row in listed:
        assert load(row["file"]).encode(row["text"]) == row["ids"], row


@cache
def pieces_made_visible():
    """Every two bytes that meet in the test's texts can merge, so a cut in the wrong place changes the ids."""
    spelled = spell_bytes("".join(cases(700)).encode())
    pairs = sorted({spelled[at : at + 2] for at in range(len(spelled) - 1)})
    tokens = [*CHARACTERS, *pairs, "Ġotters"]  # no merge reaches the last
    return {"model": "gpt2", "tokens": tokens, "token_type": [1] * len(tokens), "merges": list(map(" ".join, pairs))}


@pytest.mark.network
@pytest.mark.parametrize("pre", [name for name in SPLITS if name not in AS_TIKTOKEN])
def test_each_split(pre, program, tmp_path):
    path, fields = tmp_path / "x.gguf", {**pieces_made_visible(), "pre": pre, "bos_token_id": 5}
    is_first_name = next(name for name, split in SPLITS.items() if split is SPLITS[pre]) == pre
    every = cases(700 if is_first_name else 60)
    if SPLITS[pre].stages in (SPLITS["gpt-4o"].stages, SPLITS["tekken"].stages):
        every = without_marks(every)
    assert_as_llama_cpp(program, path, fields, every)
    if is_first_name:
        assert tokviz.load(path).encode("a", add_special_tokens=True) == tokenize(program, path, "a")


def from_ranks(path, ranks, pre):
    """As llama.cpp's converter writes a vocabulary that has ranks and no merges."""
    tokens = sorted(ranks, key=ranks.get)
    pairs = ((token[:at], token[at:]) for token in tokens for at in range(1, len(token)))
    merges = [" ".join(map(spell_bytes, pair)) for pair in pairs if pair[0] in ranks and pair[1] in ranks]
    fields = {"model": "gpt2", "pre": pre, "tokens": list(map(spell_bytes, tokens)), "merges": merges}
    return tokviz.load(write_gguf(path, {**fields, "token_type": [1] * len(tokens), "add_bos_token": False}))


WITH_MARKS = ["hin", "tha", "ben", "tam", "arb", "vie"]


@pytest.mark.reference
@pytest.mark.parametrize("pre", ["gpt-4o", "llama4", *AS_TIKTOKEN])
def test_marks_stay_with_their_letters_as_in_tiktoken(pre, tmp_path):
    reference()
    theirs = tiktoken.get_encoding("o200k_base")
    tok = from_ranks(tmp_path / "x", theirs._mergeable_ranks, pre)
    for language in WITH_MARKS:
        text = read(reference(f"corpora/udhr/{language}.txt"))
        assert tok.encode(text) == theirs.encode(text), language
    assert len(tok.encode(read(reference("corpora/udhr/hin.txt")))) == 2387


@pytest.mark.reference
def test_marks_stay_with_their_letters_as_in_mistral_common(tmp_path):
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    theirs = Tekkenizer.from_file(files("mistral_common") / "data/tekken_240718.json")
    first = theirs.num_special_tokens
    tok = from_ranks(tmp_path / "x", theirs._model._mergeable_ranks, "tekken")
    for language in WITH_MARKS:
        text = read(reference(f"corpora/udhr/{language}.txt"))
        assert [first + id for id in tok.encode(text)] == theirs.encode(text, bos=False, eos=False), language


@pytest.mark.reference
def test_bert_drops_a_loose_accent_as_in_tokenizers():
    text = "cafe\u0301 nai\u0308ve \u0301"
    assert tokviz.load(reference("gguf/bert-bge.gguf")).encode(text) == tokenizers_bert().encode(text).ids[1:-1]


@pytest.mark.parametrize(("pre", "ids"), [("pixtral", [3, 2]), ("youtu", [2]), ("glm4", [2]), ("qwen35", [0, 1])])
def test_a_pattern_costs_a_split_none_of_its_other_settings(pre, ids, tmp_path):
    fields = {**TINY, "tokens": [*TINY["tokens"], "aa"], "token_type": [1, 1, 1, 3, 1], "merges": ["a a"]}
    path = write_gguf(tmp_path / "x", {**fields, "pre": pre, "bos_token_id": 3})
    assert tokviz.load(path, pattern=".+").encode("ab", add_special_tokens=True) == ids


@pytest.mark.reference
@pytest.mark.network
@pytest.mark.parametrize("name", ["llama-spm.gguf", "bert-bge.gguf", "deepseek-coder.gguf", "starcoder.gguf"])
def test_real_vocabularies(name, program, tmp_path):
    path = reference(f"gguf/{name}")
    tok = tokviz.load(path)
    every = cases(600, tok)
    if tok.scheme == "wordpiece":  # a documented limit
        every = without_marks(text for text in every if "▁" not in text)
    assert_as_llama_cpp(program, tmp_path / name, fields_in(name), every)
    text = "Hello<s> world [MASK]<unk>"
    assert tok.encode(text, add_special_tokens=True) == tokenize(program, path, text)
    as_text = tokenize(program, path, text, "--no-parse-special")
    assert tok.encode(text, add_special_tokens=True, split_special_tokens=True) == as_text
    assert tok.decode(tok.encode("the otters, swimming")) == "the otters, swimming"
    assert pickle.loads(pickle.dumps(tok)).encode(text) == tok.encode(text)


@pytest.mark.network
def test_a_vocabulary_that_lacks_some_bytes(program, tmp_path):
    spec = json.loads(read(DATA / "smollm2/tokenizer.json"))
    assert_as_llama_cpp(program, tmp_path / "x", fields_of_json(spec, "smollm"), ["-\x04-", ".\x04.", *cases(100)])


@pytest.mark.network
def test_tokens_that_llama_cpp_knows_by_their_text(program, tmp_path):
    markers = ["<|im_start|>", "<|im_end|>", "<|endoftext|>", "</s>", "<|fim_prefix|>", "<|start|>", "<eos>", "[PAD]"]
    fields = {**TINY, "tokens": [*CHARACTERS, "ab", *markers], "token_type": [1] * (257 + len(markers))}
    assert_as_llama_cpp(program, tmp_path / "x", fields, markers)
    tok = tokviz.load(tmp_path / "x")
    assert [len(tok.encode(marker)) for marker in markers[:2]] == [12, 1]


@pytest.mark.reference
@pytest.mark.network
def test_options_of_a_llama_vocabulary(program, tmp_path):
    fields = fields_in("llama-spm.gguf")
    fields["tokens"] += ["<|end|>", "<|user|>", "<|endoftext|>"]
    fields |= {"token_type": fields["token_type"] + [3, 4, 3], "scores": fields["scores"] + [0.0] * 3}
    text = "a<|user|> \n b<|end|> c<|endoftext|> d"
    for options, others in [({"add_space_prefix": False, "add_eos_token": True}, {}), ({}, {"general.name": "Phi-3"})]:
        path = write_gguf(tmp_path / "x", fields | options, others)
        assert tokviz.load(path).encode(text, add_special_tokens=True) == tokenize(program, path, text)


def test_the_header_reads_as_the_gguf_package_reads_it(tmp_path):
    for order in gguf.GGUFEndian:
        path = write_gguf(tmp_path / "x", TINY, {"x.floats": [0.5, 2.0], "x.flag": True}, endianess=order)
        fields = gguf.GGUFReader(path).fields
        assert read_header(path) == {key: field.contents() for key, field in fields.items() if "GGUF." not in key}


def test_roles_and_chat_templates(tmp_path):
    templates = {"tokenizer.chat_template": "{{ a }}"}
    about = tokviz.load(write_gguf(tmp_path / "x", {**TINY, "eos_token_id": 3}, templates)).encoder.about
    assert about == {"eos_token": "<s>", "chat_template": "{{ a }}"}
    about = tokviz.load(
        write_gguf(tmp_path / "x", TINY, {**templates, "tokenizer.chat_template.rag": "b"})
    ).encoder.about
    assert about == {"chat_template": {"default": "{{ a }}", "rag": "b"}}


def test_the_weights_are_never_read(tmp_path):
    path = write_gguf(tmp_path / "model.gguf", TINY, tensor=np.zeros((4, 8), np.float32))
    os.truncate(path, 2**33)
    tracemalloc.start()
    tok = tokviz.load(tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (tok.encode("abb<s>"), peak < 2**20) == ([2, 1, 3], True)


def test_an_unknown_split_is_refused_by_name_and_takes_a_pattern(tmp_path):
    path = write_gguf(tmp_path / "x", {**TINY, "pre": "otter-v2"})
    with pytest.raises(tokviz.TokvizError, match=r"'otter-v2'.*pattern="):
        tokviz.load(path)
    assert tokviz.load(path, pattern="a|b").encode("ab") == [0, 1]
    with pytest.warns(UserWarning, match="names no split"):
        assert tokviz.load(write_gguf(path, {**TINY, "pre": None})).encode("ab") == [2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "t5"}, "'t5' is not supported"),
        ({"tokens": None}, "no vocabulary"),
        ({"tokens": [1, 2]}, "list of strings"),
        ({"tokens": ["a", "b", "ab", "a"]}, "twice"),
        ({"token_type": [1]}, "each of the 4 tokens"),
        ({"merges": None}, "lacks 'merges'"),
        ({"merges": ["b a"]}, "'ba'"),
        ({"add_bos_token": True}, "bos_token"),
    ],
)
def test_a_faulty_vocabulary_is_refused(change, message, tmp_path):
    with pytest.raises(tokviz.TokvizError, match=f"x.gguf.*{message}"):
        tokviz.load(write_gguf(tmp_path / "x.gguf", TINY | change))


def test_a_cut_off_or_lying_header_is_refused(tmp_path):
    path = write_gguf(tmp_path / "x", TINY)
    data = path.read_bytes()
    data = data[: data.index(b"a b") + 3]
    for length in range(4, len(data)):
        path.write_bytes(data[:length])
        with pytest.raises(tokviz.TokvizError, match="cut off"):
            tokviz.load(path)
    count = data.index(b"ggml.tokens") + len("ggml.tokens") + 8
    for at in (16, 24, count, count + 8):  # of the entries, a key's bytes, the tokens, and a token's bytes
        path.write_bytes(data[:at] + struct.pack("<Q", 2**31) + data[at + 8 :])
        os.truncate(path, 2**33)
        with pytest.raises(tokviz.TokvizError, match="damaged"):
            tokviz.load(path)


@pytest.mark.reference
@pytest.mark.parametrize("name", ["deepseek-coder.gguf", "starcoder.gguf"])
def test_saved_as_tokenizer_json(name, tmp_path):
    tok = tokviz.load(reference(f"gguf/{name}"))
    tok.save(tmp_path)
    theirs = Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    assert all(theirs.encode(text).ids == tok.encode(text, add_special_tokens=True) for text in cases(100))
