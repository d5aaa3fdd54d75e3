"""A chat's tokens: the template's in grey, and each message's in a colour of its own."""

from collections import Counter
from collections.abc import Iterator

from ..chat.chat import Chat, Source
from ..comparison.alignment import Alignment, Item
from ..labels import plural
from ..pipeline.results import Tokenization
from .flow import Flow, card
from .markup import COLOURS, Content, Html, div, fitting, left_out, span, told

MAX_CHARACTERS = 10_000
MAX_IN_KEY = 12


def _look_of(source: Source) -> str:
    if isinstance(source, int):
        return f"c{source % COLOURS} counted"
    return "plain" if source == "template" else "fallback"


def _key(chat: Chat) -> Iterator[Html]:
    counts = Counter(chat.sources)
    for source in list(counts)[:MAX_IN_KEY]:
        swatch = span(f"token {_look_of(source)}", chat.describe(source))
        yield div("heading", swatch, " ", span("count", plural(counts[source], "token")))
    if len(counts) > MAX_IN_KEY:
        yield div("heading count", f"and {len(counts) - MAX_IN_KEY:,} more")


def draw_chat(chat: Chat) -> Content:
    positions = {token: at for at, token in enumerate(chat)}
    smuggled = {chat[at] for at in chat.smuggled}

    def look(item: Item) -> str | None:
        if item.token in smuggled:
            return "special smuggled"
        return _look_of(chat.source_of(item.token)) if item.role in ("ordinary", "fallback") else None

    def with_source(tokens: Tokenization, item: Item) -> str:
        if item.role == "gap":
            return card(tokens, item)
        return f"{card(tokens, item)}\nposition {positions[item.token]}, in {chat.describe(chat.source_of(item.token))}"

    window = 0, fitting(min(len(chat.text), MAX_CHARACTERS))
    return (
        div("legend", _key(chat)),
        Flow(Alignment([chat]).near(window), window, look=look, card=with_source).draw(),
        left_out(len(chat.text) - window[1], "characters"),
        told(chat.explanation, "why") if chat.smuggled else None,
    )
