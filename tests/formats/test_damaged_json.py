"""Every value of some small JSON files, replaced by every other kind: the file loads and works, or is refused."""

import json

import pytest

import tokviz

WRONG = [None, -1, 2.5, 10**400, True, "", "x", "\ud800", [], [[]], ["a", "b"], {}, {"a": {}}]
VOCAB = {"a": 0, "b": 1, "ab": 2, "[UNK]": 3}
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": True}
REPLACE = {"type": "Replace", "pattern": {"String": "x"}, "content": "a"}
BERT = {
    "type": "BertNormalizer",
    "lowercase": True,
    "clean_text": True,
    "handle_chinese_chars": True,
    "strip_accents": None,
}
FILES = {
    "bpe": {
        "version": "1.0",
        "added_tokens": [{"content": "<s>", "special": True, "lstrip": False, "normalized": True}],
        "normalizer": {
            "type": "Sequence",
            "normalizers": [
                *(REPLACE, BERT, {"type": "Prepend", "prepend": "a"}),
                {"type": "Strip", "strip_left": True, "strip_right": True},
                {"type": "Precompiled", "precompiled_charsmap": ""},
            ],
        },
        "pre_tokenizer": {
            "type": "Sequence",
            "pretokenizers": [
                {"type": "Split", "pattern": {"Regex": "b"}, "behavior": "Isolated", "invert": False},
                {"type": "Digits", "individual_digits": True},
                {"type": "Punctuation", "behavior": "Isolated"},
                {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True},
            ],
        },
        "post_processor": {
            "type": "TemplateProcessing",
            "single": [{"SpecialToken": {"id": "<s>"}}, {"Sequence": {"id": "A"}}],
            "special_tokens": {"<s>": {"ids": [4]}},
        },
        "decoder": {
            "type": "Sequence",
            "decoders": [
                *(REPLACE, METASPACE, {"type": "BPEDecoder", "suffix": "</w>"}),
                {"type": "Strip", "content": " ", "start": 1, "stop": 0},
                {"type": "WordPiece", "prefix": "##", "cleanup": True},
            ],
        },
        "model": {
            **{"type": "BPE", "vocab": VOCAB, "merges": [["a", "b"], "a b"], "unk_token": "[UNK]", "fuse_unk": True},
            **{"continuing_subword_prefix": "", "end_of_word_suffix": "", "byte_fallback": True, "ignore_merges": True},
        },
    },
    "unigram": {
        "pre_tokenizer": METASPACE,
        "post_processor": {"type": "BertProcessing", "cls": ["a", 0], "sep": ["b", 1]},
        "model": {"type": "Unigram", "unk_id": 0, "vocab": [["a", -1.5], ["b", -2.0]]},
    },
    "version 2": {
        "version": "2.0",
        "piece_normalizer": {"type": "Metaspace", "replacement": "▁", "prepend": "always", "whitespace_match": "x"},
        "pre_tokenizer": {"type": "Split", "pattern": {"Regex": {"pattern": "b", "syntax": "rust"}}},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": [{"ids": [0]}, {"seq": "A", "type_id": 0}],
            "pair": [],
        },
        "model": {"type": "WordPiece", "vocab": VOCAB, "unk_token": "[UNK]", "max_input_chars_per_word": 9},
    },
    "bare": {"vocab": VOCAB, "merges": ["a b"], "special_tokens": ["[UNK]"]},
    "bare with ids": {"vocab": VOCAB, "merges": ["a b"], "special_tokens": {"<s>": 4}},
    "config": {
        **{"unk_token": {"content": "[UNK]"}, "cls_token": "a", "do_lower_case": True, "strip_accents": False},
        **{"additional_special_tokens": ["b"], "added_tokens_decoder": {"4": {"content": "<x>", "special": True}}},
    },
}


def places(value, path=()):
    yield path
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield from places(child, (*path, key))


def damaged(spec):
    yield from WRONG
    for *parents, key in filter(None, places(spec)):
        for wrong in [*WRONG, ...]:
            owner = copy = json.loads(json.dumps(spec))
            for parent in parents:
                owner = owner[parent]
            if wrong is ...:
                del owner[key]
            else:
                owner[key] = wrong
            yield copy


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_works_or_is_refused(name, sweep, tmp_path):
    (tmp_path / "vocab.txt").write_text("\n".join(VOCAB))
    path = tmp_path / ("tokenizer_config.json" if name == "config" else "x.json")
    worked, raw = [], []
    for spec in [FILES[name], *sweep(damaged(FILES[name]), 100)]:
        path.write_text(json.dumps(spec))
        try:
            tok = tokviz.load(tmp_path / "vocab.txt" if name == "config" else path)
            tok.decode(tok.encode("ab x<s>é", add_special_tokens=True))
            worked.append(spec)
            list(tok.trace("ab x<s>é").tokens)
        except tokviz.TokvizError:
            pass
        except Exception as error:
            raw.append(f"{error!r} on {spec!a}")
    assert raw == [] and worked[0] == FILES[name]


def test_a_fault_in_a_reader_is_not_blamed_on_the_file(monkeypatch, tmp_path):
    (tmp_path / "x.json").write_text(json.dumps(FILES["unigram"]))
    monkeypatch.setattr("tokviz.formats.tokenizer_json.check_lengths", None)
    with pytest.raises(TypeError):
        tokviz.load(tmp_path / "x.json")
