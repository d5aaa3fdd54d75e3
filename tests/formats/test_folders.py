"""A model's folder against transformers' AutoTokenizer, and its tokenizer.json against tokenizers."""

import json
import shutil
import warnings

import pytest
from support import (
    DATA,
    hub_file,
    load,
    marked,
    reference,
    sentencepiece_model,
    texts,
    tokenizers_bert,
    tokenizers_gpt2,
)
from tokenizers import Tokenizer
from transformers import AutoTokenizer

import tokviz

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VOCABULARIES = {
    "gpt2": lambda: {name: DATA / "gpt2" / name for name in ("vocab.json", "merges.txt")},
    "roberta": lambda: {name: hub_file("FacebookAI/roberta-base", name) for name in ("vocab.json", "merges.txt")},
    "bert": lambda: {"vocab.txt": DATA / "bert/vocab.txt"},
    "t5": lambda: {"spiece.model": DATA / "t5/spiece.model"},
    "xlm-r": lambda: {"sentencepiece.bpe.model": hub_file("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model")},
    "llama": lambda: {"tokenizer.model": reference("vocabularies/mistral-v1.model")},
    "none": dict,
}
NEW = ["<|pad|>", "<tool>", "Otterly", "<go>", "<extra_id_7>", "<pad>", " <tool> ", "otterly"]


def folder_of(path, vocabulary, config=None, **others):
    path.mkdir(exist_ok=True)
    for name, source in VOCABULARIES[vocabulary]().items():
        shutil.copyfile(source, path / name)
    for name, content in {"tokenizer_config": config, **others}.items():
        if content is not None:
            (path / f"{name.replace('model_config', 'config')}.json").write_text(json.dumps(content))
    return path


def named(name, **config):
    return {"tokenizer_class": f"{name}Tokenizer", **config}


def listed(first_id):
    tokens = [
        {"content": "<|pad|>", "special": True},
        {"content": "<tool>", "special": True, "lstrip": True, "rstrip": True, "normalized": False},
        {"content": "Otterly", "special": False, "normalized": True, "single_word": True},
    ]
    return {"added_tokens_decoder": dict(enumerate(tokens, first_id))}


FOLDERS = {
    "added_tokens.json": ("gpt2", named("GPT2"), {"added_tokens": {"<|pad|>": 50257, "Otterly": 50258}}),
    "by model type": ("gpt2", None, {"model_config": {"model_type": "gpt2"}, "added_tokens": {"<|pad|>": 50257}}),
    "gpt2 options": (
        "gpt2",
        named("GPT2", add_bos_token=True, bos_token="<go>", add_prefix_space=True, **listed(50257)),
        {},
    ),
    "special_tokens_map": (
        "gpt2",
        named("GPT2", add_eos_token=True),
        {
            "special_tokens_map": {
                "pad_token": {"content": "<|pad|>", "lstrip": True},
                "additional_special_tokens": ["<go>"],
            }
        },
    ),
    "extra tokens": ("gpt2", named("GPT2", pad_token="<pad>", image_token="<tool>", extra_special_tokens=["<go>"]), {}),
    "qwen2": ("gpt2", named("Qwen2", **listed(50257)), {}),
    "roberta": ("roberta", named("Roberta", additional_special_tokens=["<go>"]), {}),
    "bert": ("bert", named("Bert", do_lower_case=False, bos_token="<go>", **listed(30522)), {}),
    "bert added_tokens.json": ("bert", named("DistilBert"), {"added_tokens": {"Otterly": 30522, "<go>": 30523}}),
    "t5": ("t5", named("T5"), {}),
    "t5 extended": ("t5", named("T5", extra_ids=10, **listed(32010)), {}),
    "t5 with a list": ("t5", named("T5", additional_special_tokens=["<go>"]), {}),
    "xlm-r": ("xlm-r", None, {"model_config": {"model_type": "xlm-roberta"}}),
    "llama": ("llama", named("Llama", add_bos_token=True, **listed(32000)), {"model_config": {"model_type": "llama"}}),
    "llama legacy": ("llama", named("Llama", legacy=True), {"added_tokens": {"<|pad|>": 32000}}),
    "llama no prefix": ("llama", named("Llama", add_prefix_space=False, add_eos_token=True, pad_token="<pad>"), {}),
}


LLAMAS = [case for case in FOLDERS if "llama" in case]


@pytest.mark.parametrize("case", marked(FOLDERS, network=["roberta", "xlm-r"], reference=LLAMAS))
def test_a_folder_gives_autotokenizers_ids(case, sweep, tmp_path):
    vocabulary, config, others = FOLDERS[case]
    folder = folder_of(tmp_path, vocabulary, config, **others)
    with warnings.catch_warnings(action="error"):
        ours = tokviz.load(folder)
    theirs = AutoTokenizer.from_pretrained(folder)
    assert len(ours.vocabulary) == len(theirs)
    for text in [*NEW, *sweep(texts(250, extra=NEW * 3), 25), "----", "aaaaaaa 0000000"]:
        assert ours.encode(text, add_special_tokens=True) == theirs.encode(text), text
        as_text = theirs.encode(text, add_special_tokens=False, split_special_tokens=True)
        assert ours.encode(text, split_special_tokens=True) == as_text, text
    for role in ("bos_token", "eos_token", "pad_token", "mask_token"):
        assert ours.encoder.about.get(role) == getattr(theirs, role)
    if vocabulary == "xlm-r":
        assert ours.encode("Hello World") == [35378, 6661]


@pytest.mark.parametrize(
    ("vocabulary", "id", "before"), [("gpt2", 50257, [5303]), ("bert", 30522, [7632]), ("t5", 32000, [7102])]
)
def test_added_tokens_need_no_class(vocabulary, id, before, tmp_path):
    tok = tokviz.load(folder_of(tmp_path, vocabulary, added_tokens={"<|pad|>": id}))
    assert tok.encode("hi<|pad|>") == [*before, id]
    assert tok.decode([*before, id]).replace(" ", "") == "hi<|pad|>"


def test_a_model_file_named_itself_follows_sentencepiece(tmp_path):
    folder = folder_of(tmp_path, "t5", named("T5"), added_tokens={"<go>": 32100})
    with pytest.warns(UserWarning, match="load the folder"):
        tok = tokviz.load(folder / "spiece.model")
    assert tok.encode("a</s><go>") == sentencepiece_model().encode("a</s><go>")


@pytest.mark.parametrize(
    ("vocabulary", "config", "others", "message"),
    [
        ("bert", named("BertJapanese"), {}, "BertJapaneseTokenizer"),
        ("bert", named("Esm"), {}, "EsmTokenizer"),
        ("bert", None, {"model_config": {"model_type": "esm"}}, "'esm'"),
        ("bert", named("Bert", auto_map={"AutoTokenizer": ["own.Own", None]}), {}, "in code"),
        ("gpt2", named("Whisper"), {}, "WhisperTokenizer.*pattern="),
        ("t5", named("Albert"), {}, "AlbertTokenizer.*name the .model"),
        pytest.param(
            "llama", named("Llama"), {"model_config": {"model_type": "phi3"}}, "'phi3'", marks=pytest.mark.reference
        ),
        ("t5", named("T5", extra_ids=10**9), {}, "extra_ids"),
        ("t5", named("T5", eos_token=None), {}, "eos_token"),
        ("gpt2", None, {"added_tokens": {"a": "b"}}, "added_tokens.json"),
        ("gpt2", {"pad_token": 3}, {}, "tokenizer_config.json.*special token"),
        ("gpt2", {"added_tokens_decoder": {"x": {}}}, {}, "must be ids"),
        ("gpt2", [], {}, "JSON object"),
    ],
)
def test_what_cannot_be_followed_is_refused(vocabulary, config, others, message, tmp_path):
    with pytest.raises(tokviz.TokvizError, match=message):
        tokviz.load(folder_of(tmp_path, vocabulary, config, **others))


def test_an_id_that_transformers_would_not_give_is_warned_of(tmp_path):
    folder = folder_of(tmp_path, "gpt2", named("GPT2"), added_tokens={"<go>": 60000})
    with pytest.warns(UserWarning, match="60000.*50257"):
        assert tokviz.load(folder).encode("<go>") == AutoTokenizer.from_pretrained(folder).encode("<go>") == [50257]


def with_tokenizer_json(path, name, config):
    folder = folder_of(path, "none", config)
    JSON_FILES[name]().save(str(folder / "tokenizer.json"))
    return folder


JSON_FILES = {
    "gpt2": tokenizers_gpt2,
    "bert": tokenizers_bert,
    "llama": lambda: Tokenizer.from_file(str(reference("vocabularies/mistral-v1.tokenizer.json"))),
    "xlm-r": lambda: Tokenizer.from_file(hub_file("FacebookAI/xlm-roberta-base")),
}
ANY_CLASS = {"tokenizer_class": "PreTrainedTokenizerFast"}
AGAINST_THE_FILE = {
    "do_lower_case": ("bert", named("Bert", do_lower_case=False)),
    "strip_accents": ("bert", named("Bert", strip_accents=False)),
    "tokenize_chinese_chars": ("bert", named("DistilBert", tokenize_chinese_chars=False)),
    "split_special_tokens": ("bert", named("Bert", split_special_tokens=True)),
    "split_special_tokens, any class": ("gpt2", {**ANY_CLASS, "split_special_tokens": True}),
    "add_prefix_space": ("gpt2", named("GPT2", add_prefix_space=True)),
    "llama": ("llama", named("Llama", add_prefix_space=False)),
    "xlm-r": ("xlm-r", named("XLMRoberta", add_prefix_space=False)),
}


@pytest.mark.parametrize("case", marked(AGAINST_THE_FILE, reference=["llama"], network=["xlm-r"]))
def test_a_folder_follows_its_config_and_a_named_file_follows_tokenizers(case, tmp_path):
    name, config = AGAINST_THE_FILE[case]
    folder = with_tokenizer_json(tmp_path, name, config)
    with warnings.catch_warnings(action="error"):
        whole, alone = tokviz.load(folder), tokviz.load(folder / "tokenizer.json")
    auto, file = AutoTokenizer.from_pretrained(folder), JSON_FILES[name]()
    cases = ["Hello café 世界 [MASK]<|endoftext|>", *texts(100)]
    for text in cases:
        assert whole.encode(text) == auto.encode(text, add_special_tokens=False), text
        assert alone.encode(text) == file.encode(text, add_special_tokens=False).ids, text
    assert whole.encode(cases[0]) != alone.encode(cases[0])


@pytest.mark.parametrize("config", [{}, ANY_CLASS])
def test_with_no_class_that_has_them_the_options_change_nothing(config, tmp_path):
    folder = with_tokenizer_json(tmp_path, "bert", {**config, "do_lower_case": False, "strip_accents": False})
    theirs = AutoTokenizer.from_pretrained(folder)
    assert tokviz.load(folder).encode("Café") == theirs.encode("Café", add_special_tokens=False) == [7668]


def test_the_config_adds_tokens_to_the_folder_and_not_to_a_named_file(tmp_path):
    folder = with_tokenizer_json(tmp_path, "gpt2", named("GPT2", pad_token="<go>", **listed(50257)))
    text = "hi<|pad|> <tool> <go>"
    assert tokviz.load(folder).encode(text) == AutoTokenizer.from_pretrained(folder).encode(text)
    assert tokviz.load(folder).encode(text) == [5303, 50257, 50258, 50260]
    with pytest.warns(UserWarning, match="load the folder"):
        assert tokviz.load(folder / "tokenizer.json").encode(text) == tokenizers_gpt2().encode(text).ids
    (folder / "tokenizer.json").rename(folder / "other.json")
    assert len(tokviz.load(folder / "other.json").vocabulary) == 50257


@pytest.mark.network
def test_the_file_and_the_live_object_each_keep_their_own_ids():
    text, file, live = "Steps:\n\n1. Mix", Tokenizer.from_file(hub_file(SMOL)), AutoTokenizer.from_pretrained(SMOL)
    assert load(SMOL).encode(text) == file.encode(text).ids
    assert tokviz.load(live).encode(text) == live.encode(text)
    found = tokviz.diff(SMOL, live)
    assert found.stage == "split" and found.everyday[0]
    file.pre_tokenizer = file.pre_tokenizer[1]
    assert tokviz.diff(live, file).shown_by == "structure"  # only the split at digits is missing, as lesson 9 says
    assert tokviz.load(live).encoder.about == load(SMOL).encoder.about
    assert load(SMOL).encoder.about["chat_template"] == live.chat_template


@pytest.mark.network
def test_a_live_object_keeps_split_special_tokens():
    live = AutoTokenizer.from_pretrained(SMOL, split_special_tokens=True)
    assert tokviz.load(live).encode("a<|im_end|>") == live.encode("a<|im_end|>") != load(SMOL).encode("a<|im_end|>")


def test_where_a_chat_template_may_be(tmp_path):
    def template():
        return tokviz.load(tmp_path).encoder.about["chat_template"]

    tokviz.from_merges(["a b"]).save(tmp_path)
    folder_of(tmp_path, "none", chat_template={"chat_template": "old"})
    assert template() == "old"
    folder_of(
        tmp_path, "none", {"chat_template": [{"name": "default", "template": "a"}, {"name": "rag", "template": "b"}]}
    )
    assert template() == {"default": "a", "rag": "b"}
    (tmp_path / "chat_template.jinja").write_bytes("\ufeffé\r\n".encode())
    assert template() == "é\n"
    (tmp_path / "additional_chat_templates").mkdir()
    (tmp_path / "additional_chat_templates/tools.jinja").write_text("c")
    assert template() == {"default": "é\n", "tools": "c"}
