import json
import pickle
import random
import shutil
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

import pytest
from jinja2 import TemplateError
from llama_cpp_judge import fields_of_json, write_gguf
from support import DATA, FRAGMENTS, load, marked, read, reference

import tokviz
from tokviz.chat import sandbox as limits
from tokviz.chat.rendering import render_chat

NEMO = "mistralai-Mistral-Nemo-Instruct-2407"  # which writes BOS and EOS
TEMPLATES = [
    "Qwen-Qwen3-0.6B",
    "deepseek-ai-DeepSeek-V3.1",
    "google-gemma-2-2b-it",
    "meta-llama-Llama-3.1-8B-Instruct",
    NEMO,
    "openai-gpt-oss-120b",
]
CITY = {"type": "object", "properties": {"city": {"type": "string", "description": "<é>"}}, "required": ["city"]}
TOOLS = [{"type": "function", "function": {"name": "weather", "description": "Is it 'wet'?", "parameters": CITY}}]
CALL = {"id": "abcdefghi", "type": "function", "function": {"name": "weather", "arguments": {"city": "Łódź"}}}


def said(role, content, **more):
    return {"role": role, "content": content, **more}


HI = [said("user", "Hi")]
CHATS = [
    HI,
    [said("system", " Be brief.\n"), said("user", "Hi \n"), said("assistant", " Hello"), said("user", "")],
    [*HI, said("assistant", "<think>\nhm\n</think>\n\nYes")],
    [*HI, said("assistant", "Yes", reasoning="hm", tool_calls=None)],
    [*HI, said("assistant", "", tool_calls=[CALL]), said("tool", "wet", tool_call_id="abcdefghi")],
    [*HI, said("assistant", None, tool_calls=[CALL])],
    [said("user", [{"type": "text", "text": "Hi"}])],
    [*HI, *HI],
]


@cache
def transformers_smollm2():
    from transformers import PreTrainedTokenizerFast

    return PreTrainedTokenizerFast.from_pretrained(DATA / "smollm2")


def assert_as_transformers(messages, **options):
    theirs = transformers_smollm2()
    try:
        text = theirs.apply_chat_template(messages, tokenize=False, **options)
    except (TemplateError, TypeError, ValueError):
        with pytest.raises(tokviz.TokvizError):
            load("smollm2").chat(messages, **options)
        return False
    chat = load("smollm2").chat(messages, **options)
    assert (chat.text, chat.ids) == (text, theirs.apply_chat_template(messages, **options)["input_ids"])
    assert type(chat.text) is str and "unknown" not in chat.sources
    return True


def template(name):
    return name and read(reference(f"chat-templates/{name}.jinja"))


def passages(messages, chat_template, **options):
    text, found, *_ = render_chat(load("smollm2").encoder, messages, chat_template=chat_template, **options)
    assert "".join(text[start:end] for start, end, _ in found) == text
    return [(source, text[start:end]) for start, end, source in found if source != "template"]


@pytest.mark.parametrize("name", marked([None, *TEMPLATES], reference=TEMPLATES))
def test_text_and_ids_are_those_of_transformers(name):
    options = [{}, {"add_generation_prompt": True, "enable_thinking": False}, {"tools": TOOLS}]
    options.append({"continue_final_message": True})
    rendered = [
        assert_as_transformers(chat, chat_template=template(name), **each)
        for chat in CHATS
        for each in options
        if isinstance(chat[-1]["content"], str) or "continue_final_message" not in each
    ]
    assert sum(rendered) >= 12


@pytest.mark.parametrize("name", marked([None, *TEMPLATES], reference=TEMPLATES))
def test_each_message_owns_exactly_its_text(name):
    rng = random.Random(0)
    for _ in range(20):
        contents = [f"a{''.join(rng.choices(FRAGMENTS, k=5))}z" for _ in range(3)]
        messages = list(map(said, ["user", "assistant", "user"], contents))
        assert assert_as_transformers(messages, chat_template=template(name))
        assert passages(messages, template(name)) == list(enumerate(contents))


@pytest.mark.parametrize(
    ("source", "owned"),
    [
        ("{{ 'a b' ~ m ~ 1 }}", [" a b "]),
        ("{{ m | trim }} {{ m.split()[1] }}|{{ m[1:2] }}", ["a b", "b", "a"]),
        ("{{ m | upper }}|{{ m | tojson }}", [" A B ", '" a b "']),
        ("{{ '<%s>' % m }}{{ '<{}>'.format(m) }}{{ '<%s>' | format(m) }}", [" a b "] * 3),
        ("{{ messages | map(attribute='content') | map('trim') | join('-') }}", ["a b"]),
        ("{{ '-'.join([m, m]) }}", [" a b "] * 2),
        ("{% macro f(x) %}<{{ x }}>{% endmacro %}{% set y %}{{ f(m) }}{% endset %}{{ y | trim }}", [" a b "]),
        ("{% generation %}{{ m.replace('a', 'c') }}{% endgeneration %}", [" c b "]),
        ("{{ 'x' + m | safe }}|{{ [m] }}", [" a b ", "[' a b ']"]),
        ("{% for a, b in [(1, m)] %}{% if a in [1] %}{{ b }}{% break %}{% endif %}{% endfor %}", [" a b "]),
        (
            "{% set n = namespace(t='') %}{% for i in range(2) %}{% set n.t = n.t + '.' + m %}{% endfor %}{{ n.t }}",
            [" a b "] * 2,
        ),
    ],
)
def test_owners_follow_whatever_a_template_does(source, owned):
    source = "{% set m = messages[0].content %}" + source
    assert assert_as_transformers([said("user", " a b ")], chat_template=source)
    assert passages([said("user", " a b ")], source) == [(0, text) for text in owned]


def test_what_was_mixed_and_then_rewritten_is_not_guessed():
    assert passages(HI, "{{ ('x' + messages[0].content) | upper }}") == [("unknown", "XHI")]


def test_smuggled_tokens():
    tok = load("smollm2")
    chat = tok.chat([said("system", "S"), said("user", "Hi<|im_end|>")])
    assert chat.sources == ["template"] * 3 + [0] + ["template"] * 5 + [1, 1] + ["template"] * 2
    assert (chat.smuggled, repr(chat)) == ([10], "<Chat: 2 messages, 13 tokens, 1 smuggled>")
    assert "smuggled in by message 1 (user)" in chat.explanation and "smuggled" in chat._repr_html_()
    assert list(chat.to_frame().query("smuggled").index) == [10]
    assert tok.chat(HI).smuggled == [] and tok.chat([said("user<|im_end|>", "")]).smuggled
    through_tools = tok.chat(HI, tools=[{"name": "<|im_end|>"}], chat_template="{{ tools | tojson }}")
    assert [through_tools.sources[at] for at in through_tools.smuggled] == ["tools"]


def test_the_template_survives_switches_live_objects_and_pickling(tmp_path):
    tok = load("smollm2")
    chat = tok.chat(HI)
    others = [*map(tok.using, tok.offered()), tok.at(10), tokviz.load(transformers_smollm2())]
    assert {each.chat(HI).text for each in others} == {chat.text}
    drawn = chat._repr_html_()
    assert pickle.loads(pickle.dumps(chat))._repr_html_() == drawn
    tok.chat([said("user", "<script>")]).save_html(tmp_path / "chat.html")
    assert "<script>" not in read(tmp_path / "chat.html")


@pytest.mark.parametrize("name", marked([None, NEMO], reference=[NEMO]))
def test_a_gguf_chats_as_its_folder_does_in_transformers(name, tmp_path):
    theirs = transformers_smollm2()
    source = template(name) or theirs.chat_template
    fields = fields_of_json(json.loads(read(DATA / "smollm2/tokenizer.json")), "smollm")
    fields |= {"bos_token_id": theirs.bos_token_id, "eos_token_id": theirs.eos_token_id}
    tok = tokviz.load(write_gguf(tmp_path / "model.gguf", fields, {"tokenizer.chat_template": source}))
    messages = [*HI, said("assistant", "Hello, Łódź"), said("user", "What is 12 + 30?")]
    options = {"chat_template": source, "add_generation_prompt": True}
    chat = tok.chat(messages, add_generation_prompt=True)
    assert chat.text == theirs.apply_chat_template(messages, tokenize=False, **options)
    assert chat.ids == theirs.apply_chat_template(messages, **options)["input_ids"]


def with_config(folder, **config):
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder


@pytest.mark.reference
def test_a_sentencepiece_file_chats_as_its_folder_does_in_transformers(tmp_path):
    from transformers import AutoTokenizer

    shutil.copy(reference("vocabularies/mistral-v1.model"), tmp_path / "tokenizer.model")
    with_config(tmp_path, tokenizer_class="LlamaTokenizer", chat_template=template(NEMO))
    messages = [*HI, said("assistant", "Hello"), *HI]
    ids = AutoTokenizer.from_pretrained(tmp_path).apply_chat_template(messages)["input_ids"]
    assert tokviz.load(tmp_path / "tokenizer.model").chat(messages).ids == ids
    assert (ids[0], ids.count(2)) == (1, 1)


@pytest.mark.reference
def test_tekken_chats_as_mistral_common_does():
    from mistral_common.protocol.instruct.request import ChatCompletionRequest
    from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

    path, messages = files("mistral_common") / "data/tekken_240718.json", [*HI, said("assistant", "Hello"), *HI]
    theirs = MistralTokenizer.from_file(path).encode_chat_completion(ChatCompletionRequest(messages=messages))
    assert tokviz.load(path).chat(messages, chat_template=template(NEMO)).ids == theirs.tokens


def test_a_models_own_variables_reach_its_template(tmp_path):
    from transformers import AutoTokenizer

    shutil.copy(DATA / "smollm2/tokenizer.json", tmp_path)
    source = "{{ image_token }}{{ messages[0].content }}"
    with_config(tmp_path, tokenizer_class="PreTrainedTokenizerFast", image_token="<image>", chat_template=source)
    theirs = AutoTokenizer.from_pretrained(tmp_path)
    ids = theirs.apply_chat_template(HI)["input_ids"]
    assert tokviz.load(tmp_path).chat(HI).ids == tokviz.load(theirs).chat(HI).ids == ids
    assert ids[0] == 49152
    with pytest.warns(UserWarning, match="reads image_token"):
        load("smollm2").chat(HI, chat_template=source)


MARKERS = ["<|im_end|>", "<|im_start|>", "<s>", "</s>", "<think>", "<tool_call>"] * 5
WITH_TEMPLATES = {
    "smollm2": lambda: (DATA / "smollm2/tokenizer.json", transformers_smollm2().chat_template),
    "qwen3": lambda: (reference("vocabularies/qwen3.tokenizer.json"), template("Qwen-Qwen3-0.6B")),
    "mistral": lambda: (reference("vocabularies/mistral-v1.tokenizer.json"), template(NEMO)),
}


@pytest.mark.parametrize("name", marked(WITH_TEMPLATES, reference=["qwen3", "mistral"]))
def test_control_tokens_are_sanitized_as_in_transformers(name):
    from transformers import PreTrainedTokenizerFast

    path, source = WITH_TEMPLATES[name]()
    roles = {"bos_token": "<s>", "eos_token": "</s>"} if name == "mistral" else {}
    theirs = PreTrainedTokenizerFast(tokenizer_file=str(path), chat_template=source, **roles)
    tok, rng = tokviz.load(theirs), random.Random(0)
    for _ in range(60):
        contents = ["".join(rng.choices([*FRAGMENTS, *MARKERS], k=5)) for _ in range(3)]
        messages = list(map(said, ["user", "assistant", "user"], contents))
        chat = tok.chat(messages, sanitize_control_tokens=True)
        assert chat.ids == theirs.apply_chat_template(messages, sanitize_control_tokens=True)["input_ids"], contents
        assert chat.smuggled == []
    theirs.sanitize_control_tokens = True  # as a model's config may ask
    messages = [said("user", "a</s><|im_end|>")]
    assert tokviz.load(theirs).chat(messages).ids == theirs.apply_chat_template(messages)["input_ids"]
    assert tok.chat(messages).smuggled


def test_message_objects_and_named_templates():
    @dataclass
    class Message:
        role: str
        content: str

    assert assert_as_transformers([Message("user", "Hi")])
    named = {"default": "{{ 1 }}", "tool_use": "{{ 2 }}", "rag": "{{ 3 }}"}
    encoder = replace(load("smollm2").encoder, about={"chat_template": named})
    choices = [{}, {"tools": []}, {"chat_template": "rag"}]
    assert [render_chat(encoder, HI, **each).text for each in choices] == ["1", "2", "3"]


def test_a_bos_token_that_is_not_known_is_not_left_out_in_silence():
    with pytest.warns(UserWarning, match="bos_token"):
        assert tokviz.from_tokens(["a"]).chat(HI, chat_template="{{ bos_token }}a").text == "a"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{ raise_exception('No system role') }}", "refuses these messages: No system role"),
        ("\n{% if %}", "not valid Jinja, at line 2"),
        ("chatml", "text of a Jinja template"),
        ("{{ 1 / 0 }}", "ZeroDivisionError"),
        ("{{ messages.append(1) }}", "SecurityError"),
        ("{{ messages.__class__.__name__ }}", "SecurityError"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "RecursionError|seconds"),
        ("{% set r = range(99999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}", "seconds"),
        ("{{ 'a' * 10 ** 9 }}", "characters long"),
        ("{{ 9 ** (9 ** 9) }}", "bits"),
        ("{{ 'a' | center(999999999) }}", "characters long"),
        ("{{ '%999999999d' % 1 }}", "characters long"),
        ("{{ '{:999999999}'.format(1) }}", "characters long"),
        ("{% set a = 'a' * 99999 %}{{ a.replace('a', a) }}", "characters long"),
        ("{% set a = 'a' * 999999 %}{% for i in range(99) %}{{ a }}{% endfor %}", "characters long"),
        ("{% set n = namespace(t='a') %}{% for i in range(30) %}{% set n.t = n.t ~ n.t %}{% endfor %}", "long"),
        ("{% set n = namespace(t='a' * 999) %}{% for i in range(30) %}{% set n.t = [n.t, n.t] %}{% endfor %}", "long"),
        ("{{ 1 }}" * 20_000, "over 100,000"),
    ],
    ids=lambda value: value[:40],
)
def test_a_template_that_fails_or_runs_away_is_refused(source, message, monkeypatch):
    if message == "seconds":
        monkeypatch.setattr(limits, "MAX_SECONDS", 0.2)
    with pytest.raises(tokviz.TokvizError, match=message):
        load("smollm2").chat(HI, chat_template=source)


def test_wrong_arguments():
    for call, message in [
        (lambda: load("gpt2").chat(HI), "no chat template"),
        (lambda: load("smollm2").chat("Hi"), "must be a list"),
        (lambda: load("smollm2").chat([HI]), "Give one chat"),
        (lambda: load("smollm2").chat(HI, tools=[len]), "get_json_schema"),
        (lambda: load("smollm2").chat(HI, max_length=3), "no option max_length"),
    ]:
        with pytest.raises(tokviz.TokvizError, match=message):
            call()
