"""The explorer's controls: its tokenizers, its examples, and the ways from one difference to another."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from ..comparison.alignment import Alignment, Item
from ..comparison.incremental import IncrementalComparison
from ..errors import TokvizError
from ..labels import plural, shorten
from ..pipeline.results import Counts
from ..switches import find_switch
from ..tokenizer import Tokenizer
from ..views.chat import draw_chat
from ..views.markup import Content, Html, div, letter, note, sentence, span, tag, when
from ..views.player import segment_at
from .widget import button, menu

LANDMARKS = 40
EXAMPLES = {
    "a difference": "The otters swam gracefully",
    "rare words": "Unbelievably, the tokenizer misspelled antidisestablishmentarianism.",
    "numbers": "1234567 + 89 = 1234656, on 2024-02-29",
    "code": "def area(radius):\n    return 3.14159 * radius ** 2\n",
    "spaces": "one two  three\tfour \n\n five\u00a0six\u200bseven",
    "accents and emoji": "A naïve café 🙂 for the family 👨‍👩‍👧",
    "Japanese": "カワウソは優雅に泳いだ。",
    "Arabic and Hebrew": "سبحت القضاعة في النهر\nהלוטרה שחתה בנהר",
    "Hindi": "ऊदबिलाव नदी में तैरते हैं",
    "special tokens": "The end.<|endoftext|> [MASK] </s>",
}


class Shelved(NamedTuple):
    tok: Tokenizer
    switches: list[str]  # those that have a meaning for it


def _short_name(tok: Tokenizer) -> str:
    return shorten(" · ".join([shorten(tok.source.rpartition("/")[2], 22), *tok.switches]), 36)


def pills(shelf: Mapping[int, Shelved], counts: Sequence[Counts] | None) -> Iterator[Content]:
    """Each tokenizer with its letter, its total, and what can be done with it. `counts` is None while counting."""
    if counts is None:
        totals = [span("count pending", "counting…", data_pending=True)] * len(shelf)
    else:
        totals = [span("count", str(each)) for each in counts]
    for row, (number, (tok, switches)) in enumerate(shelf.items()):
        offers = {f"{number}:{name}": f"{name}: {find_switch(name).symptom}" for name in switches}
        yield span(
            "pill",
            span("letter", letter(row)) if len(shelf) > 1 else None,
            span("label", _short_name(tok), title=tok.title),
            totals[row : row + 1],
            menu("+ switch", "switch", offers),
            button("⧉", "copy", number, aria_label=f"copy the ids of {tok.name}", title="copy the ids"),
            button("↓", "download", number, aria_label=f"download the ids of {tok.name}", title="download the ids"),
            button("×", "remove", number, aria_label=f"remove {tok.name}", title="remove", data_once=True),
        )


def _to_and_fro(noun: str, caption: str, before: float | None, after: float | None, with_keys: bool) -> Html:
    back, on = (
        button(
            sign,
            "open",
            place or 0,
            disabled=place is None,
            aria_label=f"{way} {noun}",
            data_key_press=key if with_keys else None,
        )
        for sign, place, way, key in (("‹", before, "previous", "ArrowUp"), ("›", after, "next", "ArrowDown"))
    )
    return span("group", back, span("key", caption), on)


def navigation(
    comparison: IncrementalComparison, alignment: Alignment, focus: float, chosen: Sequence[int]
) -> Iterator[Content]:
    """From difference to difference through the whole text, from piece to piece, and from pair to pair."""
    if not alignment.segments:
        return
    segment = segment_at(alignment, focus)
    total = comparison.difference_count
    if len(alignment.tokenizations) > 1:
        passed = comparison.differences_up_to(segment.low.coordinate)
        here = bool(alignment.pair_differences(segment)) and segment.start < comparison.boundaries[-1]
        if not comparison.done:
            caption = "counting differences…"
        else:
            caption = f"difference {passed:,} of {total:,}" if here else plural(total, "difference")
        before = comparison.difference(passed - 2 if here else passed - 1)
        yield _to_and_fro("difference", caption, before, comparison.difference(passed), with_keys=total > 0)
    starts = [float(piece.start) for piece in alignment.tokenizations[chosen[0]].pieces]
    at = bisect_right(starts, focus)
    yield _to_and_fro(
        "piece",
        "piece",
        starts[at - 2] if at > 1 else None,
        starts[at] if at < len(starts) else None,
        with_keys=total == 0,
    )
    if len(alignment.tokenizations) > 2:
        differing = {(a, b) for a, b, _ in alignment.pair_differences(segment)}
        options = (
            tag(
                "option",
                "",
                f"{letter(a)} and {letter(b)}",
                when((a, b) in differing, " differ"),
                value=f"{a} {b}",
                selected=(a, b) == tuple(chosen),
            )
            for a, b in combinations(range(len(alignment.tokenizations)), 2)
        )
        yield tag("select", "", options, data_action="pair", aria_label="pair")


def landmarks(comparison: IncrementalComparison, focus: float) -> Content:
    """A strip beside the text that shows where in it the differences are."""
    length = len(comparison.text)
    if length < 200 or len(comparison.encoders) < 2:
        return None
    found = comparison.landmarks(LANDMARKS)
    most = max((count for _, count in found), default=1)
    ticks = (
        button(
            "",
            "open",
            place,
            style=f"top:{100 * place / length:.1f}%;width:{30 + 70 * count / most:.0f}%",
            tabindex=-1,
            aria_label=f"{plural(count, 'difference')} from character {int(place):,}",
        )
        for place, count in found
    )
    return div(
        "map", ticks, div("here", style=f"top:{100 * min(1, focus / length):.1f}%"), title="where the differences are"
    )


# The explorer's chat mode: the box holds messages, and the tokens are of the text that a template makes.

EXAMPLE = "user: Do otters hold hands?\nassistant: Sea otters do.\nuser: Why?"
_HEADING = re.compile(r"(?im)^(system|developer|user|assistant|tool): ?")


def read_messages(typed: str) -> list[tuple[dict[str, str], int]]:
    """Each message, with where its content starts. A line such as `user: Hi` starts one; other text is the user's."""
    headings = list(_HEADING.finditer(typed))
    starts = [(heading[1].lower(), heading.end()) for heading in headings]
    ends = [heading.start() - 1 for heading in headings]
    if headings and headings[0].start() == 0:
        del ends[0]
    else:
        starts.insert(0, ("user", 0))
    return [
        ({"role": role, "content": typed[start:end]}, start) for (role, start), end in zip(starts, [*ends, len(typed)])
    ]


def has_template(tok: Tokenizer) -> bool:
    return bool(tok.encoder.about.get("chat_template"))


class ShownChat:
    """A typed chat, as each tokenizer's own template renders it."""

    def __init__(self, typed: str, tokenizers: Sequence[Tokenizer]) -> None:
        if not tokenizers:
            raise TokvizError("None of these tokenizers has a chat template. Add one that has, such as smollm2.")
        self.tokenizers = tokenizers
        self.messages = read_messages(typed)
        self.invites_answer = self.messages[-1][0]["role"] != "assistant"
        messages = [message for message, _ in self.messages]
        self.chats = [tok.chat(messages, add_generation_prompt=self.invites_answer) for tok in tokenizers]
        self.chat = self.chats[0]
        self.smuggled = {self.chat[at].start for at in self.chat.smuggled}
        # Only then can they be lined up and stepped through, as any text is.
        self.is_one_text = all(tok.encode(self.chat.text) == chat.ids for tok, chat in zip(tokenizers, self.chats))

    def one_by_one(self) -> Content:
        return [div("section whole-chat", div("title", chat.name), draw_chat(chat)) for chat in self.chats]

    def place_of(self, caret: int) -> int:
        """Where a place in the box lies in the rendered text."""
        index = max(0, bisect_right(self.messages, caret, key=lambda message: message[1]) - 1)
        segment = next((each for each in self.chat.rendered.segments if each.source == index), None)
        return min(segment.end, segment.start + max(0, caret - self.messages[index][1])) if segment else 0

    def look(self, item: Item) -> str | None:
        """The template's own text is grey."""
        if item.role == "special" and item.token.start in self.smuggled:
            return "unknown"
        is_the_templates = self.chat.source_of(item.token) == "template"
        return "plain" if item.role == "ordinary" and is_the_templates else None

    def summary(self, others: Sequence[Tokenizer]) -> Content:
        opening = when(self.invites_answer, ", and opens the answer")
        who = "Each model's own template" if len(self.chats) > 1 else f"The template of {self.tokenizers[0].name}"
        key = note(f"{who} adds the grey text{opening}. Start a message with system:, user: or assistant:")
        aside = note(f"Not shown, for want of a chat template: {', '.join(tok.name for tok in others)}.")
        warnings = self.chat.explanation.split("\n")[1:2] if self.is_one_text else []
        return key, aside if others else None, (div("why", sentence(each)) for each in warnings)
