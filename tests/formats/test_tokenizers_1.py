"""tokenizers 1.0 cannot share an environment with 0.23, so it runs from a folder of its own, in another process."""

import json
import os
import subprocess
import sys

import pytest
from environments import tokenizers_1
from support import hub_file, marked, reference, texts, tokenizers_bert, tokenizers_gpt2
from tokenizers import Tokenizer, pre_tokenizers

import tokviz

PROGRAM = """
import json, sys, tokenizers, tokviz
assert tokenizers.__version__.startswith("1.")
live = tokenizers.Tokenizer.from_file(sys.argv[1])
live.save(sys.argv[2])
ours, theirs = tokviz.load(live), live.compile()
texts = json.load(sys.stdin)
print(json.dumps([[list(theirs.encode(text).ids), ours.encode(text, add_special_tokens=True)] for text in texts]))
"""


def changed(theirs, pre_tokenizer):
    theirs.pre_tokenizer = pre_tokenizer
    return theirs


def mistral():
    return Tokenizer.from_file(str(reference("vocabularies/mistral-v1.tokenizer.json")))


SOURCES = {
    "gpt2": tokenizers_gpt2,
    "bert": tokenizers_bert,
    "prefix space": lambda: changed(Tokenizer.from_str(tokenizers_gpt2().to_str()), pre_tokenizers.ByteLevel()),
    "t5": lambda: Tokenizer.from_file(hub_file("google-t5/t5-small")),
    "roberta": lambda: Tokenizer.from_file(hub_file("FacebookAI/roberta-base")),
    "qwen3": lambda: Tokenizer.from_file(str(reference("vocabularies/qwen3.tokenizer.json"))),
    "mistral": mistral,
    "metaspace first": lambda: changed(mistral(), pre_tokenizers.Metaspace("▁", "first", False)),
}


@pytest.mark.network
@pytest.mark.parametrize("name", marked(SOURCES, reference=["qwen3", "mistral", "metaspace first"]))
def test_its_live_objects_and_saved_files(name, tmp_path):
    SOURCES[name]().save(str(tmp_path / "old.json"))
    cases, env = texts(300), {**os.environ, "PYTHONPATH": str(tokenizers_1())}
    command = [sys.executable, "-c", PROGRAM, tmp_path / "old.json", tmp_path / "new.json"]
    results = json.loads(subprocess.check_output(command, input=json.dumps(cases), env=env, text=True))
    from_file = tokviz.load(tmp_path / "new.json")
    from_file.save(tmp_path / "again.json")
    again = Tokenizer.from_file(str(tmp_path / "again.json"))
    for text, (theirs, ours) in zip(cases, results, strict=True):
        assert theirs == ours == from_file.encode(text, add_special_tokens=True) == again.encode(text).ids, text
