import json
from base64 import b64encode
from importlib.resources import files

import pytest
from mistral_common.tokens.tokenizers.tekken import Tekkenizer
from support import sample, texts

import tokviz


def small(**changes):
    tokens = [*(bytes([byte]) for byte in range(256)), b"ab", b"abab"]
    vocab = [
        {"rank": rank, "token_bytes": b64encode(each).decode(), "token_str": None} for rank, each in enumerate(tokens)
    ]
    specials = [
        {"rank": rank, "token_str": each, "is_control": True} for rank, each in enumerate(["<unk>", "<s>", "[GO]"])
    ]
    config = {"pattern": r"\S+|\s", "default_vocab_size": 262, "default_num_special_tokens": 5, "version": "v11"}
    return {"config": config | changes, "vocab": vocab, "special_tokens": specials}


def assert_as_mistral_common(path, cases):
    ours, theirs = tokviz.load(path), Tekkenizer.from_file(path)
    assert len(ours.vocabulary) == theirs.n_words
    specials = range(theirs.num_special_tokens)
    assert [ours.decode([id]) for id in specials] == list(map(theirs.id_to_piece, specials))
    for text in cases(ours):
        ids = theirs.encode(text, bos=True, eos=False)
        assert ours.encode(text, add_special_tokens=True) == ids, text
        assert ours.decode(ids, skip_special_tokens=True) == theirs.decode(ids)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tekken_240718.json", "tekken_240911.json"])
def test_mistrals_own_files(name):
    path = files("mistral_common") / "data" / name
    assert_as_mistral_common(path, lambda tok: [*texts(400, tok, extra=["[INST]"]), sample("scripts"), sample("code")])


def test_a_file_that_lists_its_special_tokens(tmp_path):
    (tmp_path / "tekken.json").write_text(json.dumps(small()))
    assert_as_mistral_common(tmp_path / "tekken.json", lambda tok: ["abab [GO]"])
    assert tokviz.load(tmp_path).encode("abab") == [261, 261]


@pytest.mark.parametrize(
    "change", [{"default_vocab_size": 999}, {"default_num_special_tokens": 10**9}, {"pattern": None}]
)
def test_a_faulty_config_is_refused_by_name(change, tmp_path):
    (tmp_path / "x").write_text(json.dumps(small(**change)))
    with pytest.raises(tokviz.TokvizError, match=next(iter(change))):
        tokviz.load(tmp_path / "x")
