"""What rests on another library's version. tests/installs runs this file beside old ones too."""

import pickle

import pytest
import tiktoken
from IPython.core.formatters import DisplayFormatter
from support import DATA, load, reference

import tokviz
from tokviz.cli.server import WIDGET_VIEW

WIDGETS = {
    "explorer": lambda: tokviz.explore("The herons"),
    "training": lambda: tokviz.explore_training(tokviz.train("abab cdcd", 258)),
    "vocabulary": lambda: tokviz.explore_vocabulary(tokviz.from_merges(["a b"])),
    "ids": lambda: tokviz.explore_ids("gpt2", "a", [64]),
    "quiz": lambda: tokviz.exercises.where_are_the_cuts(text="gracefully").ask(),
}


@pytest.mark.parametrize("name", WIDGETS)
def test_ipython_gets_a_widgets_view_and_its_still_picture(name):
    widget = WIDGETS[name]()
    data, metadata = DisplayFormatter().format(widget)
    assert data[WIDGET_VIEW]["model_id"] == widget.model_id and "tokviz" in metadata
    assert "tv-view" in data["text/html"] and "tv-error" not in data["text/html"] + str(widget._regions)


def test_a_widget_follows_its_browser():
    explorer = tokviz.explore("")
    explorer.set_state({"text": "The herons", "_caret": 10})
    explorer._act("count", "")  # as the browser does when the typing pauses
    assert "rank 5" in explorer._regions["player"]


def test_t5():
    t5 = pickle.loads(pickle.dumps(load("t5")))
    assert t5.encode("hello world") == [21820, 296] and t5.decode([21820, 296]) == "hello world"
    assert [(token.label, token.start, token.end) for token in t5.tokenize("  ﬁne")] == [("·fine", 2, 5)]
    assert [token.label for token in t5.using("no-prefix-space").tokenize("the  end")] == ["the", "·end"]


@pytest.mark.network
def test_a_hub_id():
    assert tokviz.load("google-bert/bert-base-cased").encode("Hello world") == [8667, 1362]


def test_a_live_object_of_transformers():
    from transformers import PreTrainedTokenizerFast

    theirs = PreTrainedTokenizerFast.from_pretrained(DATA / "smollm2", extra_special_tokens={"image_token": "<image>"})
    ours, messages = tokviz.load(theirs), [{"role": "user", "content": "12 otters <image>"}]
    assert ours.chat(messages).ids == theirs.apply_chat_template(messages, return_dict=True)["input_ids"]
    assert "image_token" not in str(ours.encoder.about.values())


@pytest.mark.reference
def test_tiktoken_knows_gpt_5():
    reference()
    assert load("gpt-5").encode("The otters") == tiktoken.get_encoding("o200k_base").encode("The otters")
