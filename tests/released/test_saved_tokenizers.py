"""Each saved/ was written by the release that its folder names, with the ids that it gave. Never make them anew."""

import json
from pathlib import Path

import pytest
from support import read

import tokviz

HERE = Path(__file__).parent
EXPECTED = {
    (listing.parent / name).relative_to(HERE).as_posix(): expected
    for listing in sorted(HERE.glob("*/saved/expected.json"))
    for name, expected in json.loads(read(listing)).items()
}


@pytest.mark.filterwarnings("ignore:.*save it again")
@pytest.mark.parametrize("name", EXPECTED)
def test_a_tokenizer_saved_by_a_release_opens_whole(name, tmp_path):
    expected = EXPECTED[name]
    opened = tokviz.load(HERE / name, pattern=expected["pattern"])
    opened.save(tmp_path / name)
    for tok in (opened, tokviz.load(tmp_path / name, pattern=expected["pattern"])):
        assert len(tok.vocabulary) == expected["size"]
        for case in expected["cases"]:
            assert tok.encode(case["text"], add_special_tokens=True) == case["ids"]
            assert tok.decode(case["ids"]) == case["decoded"]
            if "labels" in case:
                assert [token.label for token in tok.tokenize(case["text"])] == case["labels"]
        if "chat" in expected:
            assert tok.chat([{"role": "user", "content": "The river"}]).ids == expected["chat"]
