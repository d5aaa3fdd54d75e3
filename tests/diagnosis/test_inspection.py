import pickle
import random

import numpy as np
import pytest
from support import DATA, load, marked, sample, texts, tokenizer, tokenizers_bert

import tokviz

MESSAGES = [{"role": "user", "content": "Capital of France?"}, {"role": "assistant", "content": "It is Paris."}]
END = 2  # SmolLM2's <|im_end|>, which also pads
FILES = ["mistral-v1.tokenizer.json", "mistral-v1.model", "qwen3.tokenizer.json"]
NAMES = marked(["gpt2", "bert", "t5", "smollm2", *FILES], reference=FILES)


def training_row():
    tok = load("smollm2")
    ids = tok.chat(MESSAGES).ids
    prompt = len(tok.chat(MESSAGES[:1], add_generation_prompt=True))
    return ids, [-100] * prompt + ids[prompt:]


def found(ids, labels=None, name="smollm2"):
    return {finding: list(finding.places) for finding in tokenizer(name).inspect(ids, labels).findings}


def test_sound_training_rows_have_no_findings():
    ids, labels = training_row()
    for padding in range(5):
        pads, masks = [END] * padding, [-100] * padding
        assert found(ids + pads, labels + masks) == found(pads + ids, masks + labels) == {}
        assert found(ids + pads, ids + masks) == found(ids[:-1] + pads, labels[:-1] + masks) == {}
    assert found(ids + ids, labels + labels) == found(ids, [*labels[:-1], -100]) == found([]) == {}


def test_findings_in_the_labels():
    ids, labels = training_row()
    size = len(ids)
    assert found(ids, [-100] * size) == {"all-masked": [(0, size)]}
    assert found(ids, [-100 if label == END else label for label in labels]) == {"eos-masked": [(size - 2, size - 1)]}
    assert len(found(ids, [-100 if id == END else id for id in ids])["eos-masked"]) == 3
    assert found(ids[:-3], labels[:-3]) == {"answer-cut-off": [(size - 4, size - 3)]}
    assert found(ids, [*labels[1:], -100]) == {"labels-shifted": [(size - 7, size - 1)]}
    assert list(found(ids, [-100, *labels[:-1]])) == ["labels-shifted"]
    padded = {"input_ids": [*ids, END, END], "labels": [*labels, END, END], "attention_mask": [1] * size + [0, 0]}
    assert found(padded) == {"padding-in-loss": [(size, size + 2)]}
    assert list(found(padded["input_ids"], padded["labels"])) == ["padding-in-loss"]
    assert found([8774, 1, 0, 0], [8774, 1, 0, 0], "t5") == {"padding-in-loss": [(2, 4)]}


def test_labels_of_another_task_are_not_judged():
    seen = load("bert").inspect([101, 103, 2088, 102], [-100, 7592, -100, -100])
    assert seen.findings == () and "not known" in seen.explanation
    assert not seen and "labels not judged" in seen.explanation and "tv-good" not in seen._repr_html_()


def test_a_mask_that_is_reversed_or_has_the_wrong_value():
    ids, labels = training_row()
    prompt = labels.count(-100)
    assert list(found(ids, ids[:prompt] + [-100] * (len(ids) - prompt))) == ["answer-masked"]
    assert found(ids, [0] * prompt + ids[prompt:]) == {"wrong-mask": [(0, prompt)]}


def test_no_findings_comes_with_what_was_checked():
    ids, labels = training_row()
    whole, alone = load("smollm2").inspect(ids, labels), load("smollm2").inspect(ids)
    assert whole and "shifted labels" in whole.explanation and "tv-good" in whole._repr_html_()
    assert "the loss was not checked" in alone.explanation and "shifted labels" not in alone.explanation


def test_a_row_from_another_librarys_split_is_not_said_to_be_joined():
    from transformers import AutoTokenizer

    row = AutoTokenizer.from_pretrained(DATA / "smollm2")("Steps:\n\n1. Boil water")
    (finding,) = load("smollm2").inspect(row).findings
    assert "does not show why" in finding.explanation and "tokviz.diff" in finding.fix


def test_the_ids_widget_keeps_pasted_labels():
    ids, _ = training_row()
    row = {"input_ids": ids, "labels": [-100] * len(ids)}
    for pasted in (row, str(row), f"input_ids={ids}\nlabels={row['labels']}"):
        for text in ("", load("smollm2").decode(ids)):
            assert "all-masked" in tokviz.explore_ids("smollm2", text, pasted)._regions["verdict"]


def test_double_bos():
    assert found([1, *training_row()[0]]) == {"double-bos": [(0, 2)]}
    assert found([0, 0, 101, 101, 7592, 102], name="bert") == {"double-bos": [(2, 4)]}
    assert found({"input_ids": [50256, 50256, 64], "attention_mask": [0, 0, 1]}, name="gpt2") == {}


@pytest.mark.reference
def test_double_bos_in_mistrals_file():
    assert found([1, 1, 22557], name="mistral-v1.tokenizer.json") == {"double-bos": [(0, 2)]}


@pytest.mark.parametrize(("name", "special"), [("smollm2", "<|im_end|>"), ("bert", "[SEP]"), ("gpt2", "<|endoftext|>")])
def test_special_as_text(name, special):
    ids = load(name).encode(f"so {special} on", split_special_tokens=True)
    assert found(ids, name=name) == {"special-as-text": [(1, len(ids) - 1)]}


def test_non_canonical():
    gpt2 = load("gpt2")
    seen = gpt2.inspect(gpt2.encode("Answer: ") + gpt2.encode("Paris"))
    (finding,) = seen.findings
    assert (finding.name, finding.start, finding.end) == ("non-canonical", 2, 4)
    assert "“·|Paris” where the tokenizer gives “·Paris”" in finding.explanation and finding.fix in seen.explanation
    assert list(seen.to_frame()["findings"]) == ["", "", "non-canonical", "non-canonical"]
    copy = pickle.loads(pickle.dumps(seen))
    assert (copy._repr_html_(), repr(copy)) == (seen._repr_html_(), "<Inspection: 4 ids, non-canonical>")
    assert pickle.loads(pickle.dumps(finding)).advice == finding.advice


@pytest.mark.parametrize("name", NAMES)
def test_the_tokenizers_own_ids_are_canonical_wherever_they_are_cut_off(name):
    tok, rng = tokenizer(name), random.Random(0)
    for text in [*texts(300, tok), sample("scripts"), sample("code")]:
        length = rng.randint(2, 30)
        for ids in (tok.encode(text), tok.encode(text, add_special_tokens=True, max_length=length)):
            assert "non-canonical" not in tok.inspect(ids).findings, (text, ids)


@pytest.mark.parametrize("name", NAMES)
def test_another_schemes_cut_is_not_canonical(name):
    tok = tokenizer(name)
    other = tok.using("fewest-tokens" if name == "bert" else "greedy-trie")
    text = sample("prose") + sample("code")
    assert "non-canonical" in tok.inspect(other.encode(text)).findings


def test_arrays_and_the_libraries_encodings():
    from transformers import PreTrainedTokenizerFast

    tok, theirs = load("smollm2"), PreTrainedTokenizerFast.from_pretrained(DATA / "smollm2")
    ids = tok.encode("Hi there")
    forms = [np.array(ids), np.array([ids]), [ids], tuple(ids), iter(ids), tok.tokenize("Hi there")]
    forms += [theirs("Hi there"), theirs("Hi there", return_tensors="np"), theirs(["Hi there"])]
    assert [tok.inspect(form).ids for form in forms] == [ids] * len(forms)
    assert load("bert").inspect(tokenizers_bert().encode("hello")).ids == [101, 7592, 102]


@pytest.mark.parametrize(
    ("ids", "labels", "message"),
    [
        ([[1], [2]], None, "batch of 2 rows"),
        ([1, 2], [2], "2 ids, but 1 in the labels"),
        ([1, -100], None, "Labels go in labels="),
        ([10**6], None, "no token with id 1000000"),
        ([1.5], None, "whole numbers"),
        ({"ids": [1]}, None, "input_ids"),
    ],
)
def test_bad_rows_are_refused(ids, labels, message):
    with pytest.raises(tokviz.TokvizError, match=message):
        load("smollm2").inspect(ids, labels)


def test_a_finding_deep_in_a_long_row_is_drawn():
    gpt2 = load("gpt2")
    ids = gpt2.encode("a b " * 2000) + gpt2.encode("Paris" + " c" * 2000)
    html = gpt2.inspect(ids)._repr_html_()
    assert 'title="position 4001"' in html and 'title="position 2000"' not in html
