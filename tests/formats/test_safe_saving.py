"""No save and no command damages another file, or loses anything in silence."""

import itertools
import os
import shutil
import warnings
from dataclasses import replace
from pathlib import Path

import pytest
import tokenizers
from support import DATA, load, sample, tokenizers_bert
from tiktoken.load import load_tiktoken_bpe
from tokenizers.models import BPE
from transformers import AutoTokenizer

import tokviz
from tokviz.cli import main
from tokviz.formats import saving
from tokviz.tokenizer import Tokenizer


def trained(size=300, **options):
    return tokviz.train(sample("prose")[:3000], size, **options).tokenizer


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_refused(tok, path, in_the_way, **options):
    before = contents(".")
    with pytest.raises(tokviz.TokvizError, match=in_the_way):
        tok.save(path, **options)
    assert contents(".") == before


def test_another_vocabularys_merges():
    trained().save("d/vocab.json")
    assert_refused(trained(280), "d/mine.json", r"merges\.txt is in the way", format="vocab.json")
    trained(280).save("d/mine-vocab.json")
    trained(290).save("d/vocab.json")
    assert [len(tokviz.load(f"d/{name}").vocabulary) for name in ("vocab.json", "mine-vocab.json")] == [290, 280]
    trained().save("e/mine.json", format="vocab.json")
    assert_refused(trained(280), "e/vocab.json", r"merges\.txt is in the way")


def test_a_file_that_was_not_named_and_is_no_part_of_the_tokenizer():
    os.mkdir("p")
    Path("p/merges.txt").write_text("branches to merge on Friday")
    assert_refused(trained(), "p/mine.json", r"merges\.txt is in the way", format="vocab.json")
    Path("p/mine.json").write_text("{}")
    assert_refused(trained(), "p/mine.json", r"merges\.txt is in the way", format="vocab.json")
    os.mkdir("q")
    Path("q/vocab.json").write_text('{"der Otter": "the otter"}')
    assert_refused(trained(), "q/merges.txt", r"vocab\.json is in the way")


def test_a_read_only_file():
    trained().save("vocab.json")
    Path("merges.txt").chmod(0o444)
    assert_refused(trained(280), "vocab.json", r"merges\.txt: it is read-only")


@pytest.mark.parametrize("is_a_first_save", [False, True])
@pytest.mark.parametrize("calls", [1, 2])
def test_an_interrupt_among_the_renames_leaves_all_as_it_was(calls, is_a_first_save, monkeypatch):
    if not is_a_first_save:
        trained().save("vocab.json")
    before, rename, count = contents("."), os.replace, itertools.count(1)

    def interrupted(source, target):
        assert Path(source).parent == Path(target).parent  # so it has the permissions of that folder
        rename(source, target)
        if next(count) == calls:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        trained(280).save("vocab.json")
    assert contents(".") == before


@pytest.mark.parametrize("pattern", [None, "gpt2", "cl100k", "whitespace", r'[^"\\]+|.'])
def test_a_pair_of_files_comes_back_with_its_split(pattern):
    tok, text = trained(pattern=pattern), sample("prose")[:3000] + sample("numbers")[:500]
    tok.save("vocab.json")
    assert tokviz.load("vocab.json").encode(text) == tokviz.load(".").encode(text) == tok.encode(text)
    assert len(BPE.read_file("vocab.json", "merges.txt")[1]) == 300 - 256


def test_berts_roles_reach_autotokenizer():
    load("bert").save("b/")
    theirs = AutoTokenizer.from_pretrained("b")
    assert (theirs.pad_token, theirs.mask_token, theirs.cls_token) == ("[PAD]", "[MASK]", "[CLS]")
    assert theirs(["Hello world", "a"], padding=True)["input_ids"] == [[101, 7592, 2088, 102], [101, 1037, 102, 0]]


def test_truncation_and_padding_survive():
    theirs = tokenizers.Tokenizer.from_str(tokenizers_bert().to_str())
    theirs.enable_truncation(4, direction="left")
    theirs.enable_padding(length=6)
    theirs.save("in.json")
    tokviz.load("in.json").save("out.json")
    again = tokenizers.Tokenizer.from_file("out.json")
    assert (again.truncation, again.padding) == (theirs.truncation, theirs.padding)
    assert again.encode("a b c").ids == [101, 1038, 1039, 102, 0, 0]
    with pytest.warns(UserWarning, match="without the truncation, padding"):
        tokviz.load("in.json").save("w/vocab.txt")


def test_a_config_that_would_change_another_vocabulary():
    os.mkdir("f")
    shutil.copy(DATA / "bert/vocab.txt", "f")
    mine = trained(scheme="wordpiece")
    assert_refused(mine, "f/mine.txt", r"vocab\.txt is in the way")
    shutil.copy(DATA / "bert/tokenizer_config.json", "f")
    assert_refused(mine, "f/mine.txt", r"tokenizer_config\.json, it would not keep its normalizer")
    assert_refused(mine, "f/tokenizer_config.json", "keeps for a config")


def test_a_new_training_replaces_the_last():
    for size in (150, 200):
        tok = trained(size, scheme="wordpiece", special_tokens=["[CLS]", "[SEP]", "<go>"])
        tok.save("w/vocab.txt")
        with warnings.catch_warnings(action="error"):
            assert tokviz.load("w").encode("The <go>") == tok.encode("The <go>")


def test_a_file_that_would_hide_the_new_one():
    trained().save("e/")
    assert_refused(trained(280), "e/", r"tokenizer\.json is in the way", format="vocab.json")
    trained().save("r/a.tiktoken")
    assert_refused(trained(280), "r", r"a\.tiktoken is in the way", format="tiktoken")


def test_files_that_would_add_tokens_to_the_new_one():
    os.mkdir("g")
    Path("g/added_tokens.json").write_text('{"<pad>": 300}')
    assert_refused(trained(), "g", r"added_tokens\.json, it would not keep its special tokens")


def test_a_loss_that_structure_misses_is_caught_by_behaviour(monkeypatch):
    monkeypatch.setattr(saving, "differing_parts", lambda a, b: [])
    assert_refused(trained().using("extra-space"), "x.json", "cannot hold its ids for ''")


@pytest.mark.parametrize("template", ["{{ messages }}", {"default": "a", "rag": "b"}])
def test_a_chat_template_is_kept_or_its_loss_is_told(template):
    about = {"chat_template": template, "eos_token": "<|end|>"}
    tok = Tokenizer(replace(trained(special_tokens=["<|end|>"]).encoder, about=about), "chatty")
    with warnings.catch_warnings(action="error"):
        tok.save("json/")
        tok.save("pair/", format="vocab.json")
    assert tokviz.load("json").encoder.about == about
    assert tokviz.load("pair").encoder.about["chat_template"] == template
    theirs = AutoTokenizer.from_pretrained("json")
    assert (theirs.chat_template, theirs.encode("the<|end|>")) == (template, tok.encode("the<|end|>"))
    with pytest.warns(UserWarning, match="without the chat template"):
        tok.save("alone.json")
    trained(special_tokens=["<|end|>"]).save("json/")  # a config that is as tokviz wrote it goes with its tokenizer
    assert "chat_template" not in tokviz.load("json").encoder.about
    Path("json/tokenizer_config.json").write_text('{"chat_template": "{{ 1 }}"}')
    with pytest.warns(UserWarning, match="the chat template that was beside it"):
        trained(special_tokens=["<|end|>"]).save("json/")


def test_an_ending_in_capitals_chooses_the_format(monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    trained().save("X.TIKTOKEN")
    assert len(load_tiktoken_bpe("X.TIKTOKEN")) == 300


def test_a_disk_that_is_full_before_the_check(monkeypatch):
    def full(path, data):
        raise OSError(28, os.strerror(28))

    monkeypatch.setattr(Path, "write_bytes", full)
    assert_refused(trained(), "x.json", r"Could not write x\.json: No space")


@pytest.mark.parametrize(
    "command",
    [
        "show -f in.txt --html in.txt",
        "trace -f in.txt --html link.txt",
        "compare a -t tok/tokenizer.json --html tok/../tok/tokenizer.json",
        "show a -t tok+no-split --html tok/tokenizer.json",
        "diagnose a --ids-file in.txt --html in.txt",
        "diff gpt2 tok --html tok/tokenizer.json",
        "diff gpt2 tok --corpus corp --html corp/a.txt",
        "train corp -o corp/a.txt",
        "train corp -o x.json --html corp/a.txt",
        "train corp -o corp/vocab.json",
        "train data/*.json --column text -o data/a.json",
        "train data --column text -o x.json --html data/a.json",
        "check --command false --corpus in.txt --html in.txt",
        "check --command in.txt --html link.txt",
        "train in.txt -o x.json --html x.json",
        "train in.txt -o vocab.json --html merges.txt",
    ],
)
def test_a_command_never_overwrites_what_it_reads_or_has_written(command, capsys):
    os.mkdir("corp")
    for name in ("in.txt", "corp/a.txt", "corp/merges.txt"):
        Path(name).write_text("64 64")
    os.mkdir("data")
    Path("data/a.json").write_text('{"text": "a b"}')
    os.symlink("in.txt", "link.txt")
    tokviz.from_merges(["a b"]).save("tok/")
    before = contents(".")
    assert main(command.split()) == 2
    assert capsys.readouterr().err.strip().endswith(("would be overwritten.", "a file of its own."))
    assert contents(".") == before


def test_pattern_is_only_for_files_that_hold_none(capsys):
    tok = trained(pattern="cl100k")
    tok.save("mine.tiktoken")
    assert main(["compare", "12345 the", "-t", "gpt2", "-t", "bert", "-t", "mine.tiktoken", "--pattern", "cl100k"]) == 0
    printed = capsys.readouterr()
    assert ("123│45│·the" in printed.out, printed.err) == (True, "")
    assert main(["show", "it's", "--pattern", "."]) == 0
    printed = capsys.readouterr()
    assert printed.out.split("\n")[2] == " ".join(map(str, load("gpt2").encode("it's")))
    assert "changes nothing here" in printed.err
