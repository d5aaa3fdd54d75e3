"""A chat's tokens: the template's in grey, and each message's in a colour of its own."""

from collections import Counter
from collections.abc import Iterator

from ..chat.chat import Chat, Source
from ..labels import plural, shorten, visible
from .markup import COLOURS, Content, Html, div, fitting, left_out, span, tag, told

MAX_TOKENS = 3000
MAX_IN_KEY = 12


def _look_of(source: Source) -> str:
    if isinstance(source, int):
        return f"c{source % COLOURS} counted"
    return "text" if source == "template" else "fallback"


def _sharing_characters(chat: Chat, most: int) -> list[list[int]]:
    """The tokens' positions, with those together that cut a character between them."""
    groups: list[list[int]] = []
    for at, token in enumerate(chat[:most]):
        if at and token.start < chat[at - 1].end and b"\x80" <= token.bytes < b"\xc0":
            groups[-1].append(at)
        else:
            groups.append([at])
    return groups


def _chip(chat: Chat, group: list[int]) -> Html:
    def look(at: int) -> str:
        role = chat.lexicon.role(chat.placed[at].match.id)
        return role if role in ("special", "unknown") else _look_of(chat.sources[at])

    def about(at: int) -> str:
        return f"{chat[at].label}: position {at}, id {chat[at].id}, from {chat.describe(chat.sources[at])}"

    first, last = group[0], group[-1]
    if first == last:
        direction = "ltr" if look(first) == "special" else None  # or a right-to-left line would tear off its brackets
        return span(f"token unbroken {look(first)}", shorten(chat[first].label, 60), title=about(first), dir=direction)
    glyph = span("glyph", visible(chat.text[chat[first].start : chat[last].end]), title="\n".join(map(about, group)))
    return span("shared", glyph, span("strip", (span(f"share {look(at)}", title=about(at)) for at in group)))


def _lines(chat: Chat, most: int) -> Iterator[Html]:
    """The text's own line ends break the lines, which is how a template is laid out."""
    smuggled = set(chat.smuggled)
    line: list[Content] = []
    for group in _sharing_characters(chat, most):
        chip = _chip(chat, group)
        line += [span("flagged", chip, span("flag", "smuggled")) if group[0] in smuggled else chip, tag("wbr")]
        if chat[group[-1]].bytes.endswith(b"\n"):
            yield div("cell", line, dir="auto")
            line = []
    yield div("cell", line, dir="auto")


def _key(chat: Chat) -> Iterator[Html]:
    counts = Counter(chat.sources)
    for source in list(counts)[:MAX_IN_KEY]:
        swatch = span(f"token {_look_of(source)}", chat.describe(source))
        yield span("total", swatch, f" {plural(counts[source], 'token')}")
    if len(counts) > MAX_IN_KEY:
        yield span("total", f"and {len(counts) - MAX_IN_KEY:,} more")


def draw_chat(chat: Chat) -> Content:
    most = fitting(min(len(chat), MAX_TOKENS))
    return (
        div("", _key(chat)),
        div("rows", _lines(chat, most)),
        left_out(len(chat) - most, "tokens"),
        told(chat.explanation, "why") if chat.smuggled else None,
    )
