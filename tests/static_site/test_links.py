"""Links to the front page, and the Python behind it."""

import json
import sys
from urllib.parse import quote

import pytest
from support import DATA, load, texts

from tokviz import TokvizError
from tokviz.site.live import FrontPage, Link, read_link
from tokviz.switches import SWITCHES


@pytest.mark.parametrize(
    ("query", "link"),
    [
        ("", Link()),
        ("utm_source=mail", Link()),
        ("text=", Link("")),
        ("text=1%2B1+is%202%0D%0A%26", Link("1+1 is 2\r\n&")),
        ("text=世界&tokenizer=bert", Link("世界", ("bert",))),
        ("tokenizer=t5+greedy-trie&tokenizer=t5%2Bno-split", Link(tokenizers=("t5+greedy-trie", "t5+no-split"))),
        ("tokenizer=gpt2+pattern=cl100k&as=chat", Link(tokenizers=("gpt2+pattern=cl100k",), kind="chat")),
    ],
)
def test_links_as_people_write_them(query, link):
    assert read_link(query) == link


def test_any_text_and_any_switch_in_the_menus_survive_a_link():
    for text in [*texts(300), "\ud800", "a=b&text=c#d%41"]:
        link = Link(text, ("gpt2+greedy-trie", "bert"), "chat")
        assert read_link(link.written()) == link
    for switch in SWITCHES.values():
        for name in [f"{switch.name}={value}" for value in switch.values] or [switch.name]:
            link = Link(tokenizers=(f"gpt2+{name}",))
            assert read_link(link.written()) == link


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("tokenizer=gtp2", "Did you mean 'gpt2'"),
        ("tokenizer=", "no bundled tokenizer"),
        (f"tokenizer={quote(str(DATA / 'gpt2'))}", "no bundled tokenizer"),
        ("tokenizer=openai-community/gpt2", "no bundled tokenizer"),
        ("tokenizer=gpt2+greedy", "no switch"),
        ("tokenizer=gpt2+pattern=(a*)*b", "no choice of pattern"),
        ("tokenizer=gpt2&" * 9, "up to 8 tokenizers"),
        ("text=%E4%B8", "cut off"),
        ("as=code", "no way to read"),
        ("show=all", "no way to show"),
        ("at=nan", "not a place"),
        pytest.param("text=" + "a" * 500_001, "up to 500,000", id="long"),
    ],
)
def test_a_link_only_picks_from_the_menus(query, cause):
    with pytest.raises(TokvizError, match=cause):
        read_link(query)


class Page:
    def __init__(self, query=""):
        self.fetched = set()
        self.python = FrontPage(self.fetch)
        self.first = self.send(open=query)

    async def fetch(self, names):
        self.fetched.update(names)

    def send(self, **message):
        with pytest.raises(StopIteration) as done:  # with no event loop, as the browser tests may be running one
            self.python.receive(json.dumps(message)).send(None)
        return json.loads(done.value.value)


def test_typing_is_not_sent_back_but_an_example_is():
    page = Page()
    reply = page.send(state={"text": "herons", "_caret": 6})
    assert list(reply["state"]) == ["_regions"] and read_link(reply["link"]).text == "herons"
    assert page.send(action="example", value="Numbers")["state"]["text"].startswith("1234567")
    (answer,) = page.send(action="copy", value="0")["sent"]
    assert json.loads(answer["file"]["text"]) == load("gpt2").encode("1234567 + 89 = 1234656, on 2024-02-29")


def test_the_link_follows_the_tokenizers():
    page = Page("text=a&tokenizer=bert&tokenizer=gpt2")
    page.send(action="switch", value="1 pattern=cl100k")
    link = read_link(page.send(action="remove", value="0")["link"])
    assert link == Link("a", ("gpt2", "gpt2+pattern=cl100k"), at="0")


def test_a_link_opens_on_the_word_the_pair_and_the_view_that_its_sender_saw():
    sender = Page("text=The herons swam 世界&tokenizer=gpt2&tokenizer=bert&tokenizer=t5")
    sender.send(state={"_mode": "bytes", "_layout": "forks"})
    for action, value in [("open", "11"), ("pair", "1 2"), ("open", "16.03125 0"), ("go", "-1")]:
        receiver = Page(sender.send(action=action, value=value)["link"])
        assert receiver.first["state"]["_regions"] == sender.python.explorer._regions


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([("load", "gpt2")] * 7, "up to 8 tokenizers"),
        ([("load", "gpt2+pattern=[a-z]")], "no choice of pattern"),
        ([("remove", "0"), ("remove", "1")], "needs a tokenizer"),
    ],
)
def test_the_page_makes_no_link_that_it_would_refuse(actions, cause):
    page = Page()
    *_, reply = (page.send(action=action, value=value) for action, value in actions)
    assert reply["link"] == "" and cause in reply["noLink"]


def test_packages_are_fetched_when_they_are_first_needed():
    page = Page()
    page.send(action="load", value="bert")
    assert page.fetched == set()
    page.send(state={"_kind": "chat"})
    assert page.fetched == {"jinja2"}
    page.send(action="load", value="t5")
    assert page.fetched == Page("tokenizer=t5&as=chat").fetched == {"jinja2", "protobuf", "sentencepiece"}


@pytest.mark.parametrize("query", ["tokenizer=nothing", "tokenizer=gpt2+unigram", "tokenizer=gpt2+greedy-trie=1"])
def test_a_bad_link_opens_the_usual_example_and_says_why(query):
    first = Page(query).first
    assert "could not be opened" in first["problem"] and read_link(first["link"]) == Link(at="15")


def test_a_package_that_did_not_arrive_gets_a_message(monkeypatch):
    page = Page()
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    error = page.send(action="load", value=str(DATA / "t5"))["state"]["_regions"]["error"]
    assert "could not be fetched" in error
