"""The explorer's controls: its tokenizers, its examples, and the ways from one difference to another."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from ..analysis.alignment import Alignment
from ..analysis.survey import Survey
from ..core.labels import plural, shorten
from ..engine.run import Counts
from ..switches import find_switch
from ..tokenizer import Tokenizer
from ..views.markup import Content, Html, div, letter, span, tag, when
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
    variant = tok.variant
    return shorten(" · ".join([shorten(variant.source.rpartition("/")[2], 22), *variant.switches]), 36)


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
            span("label", _short_name(tok), title=tok.variant.title),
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


def navigation(survey: Survey, alignment: Alignment, focus: float, chosen: Sequence[int]) -> Iterator[Content]:
    """From difference to difference through the whole text, from piece to piece, and from pair to pair."""
    if not alignment.segments:
        return
    segment = segment_at(alignment, focus)
    total = survey.difference_count
    if len(alignment.runs) > 1:
        passed = survey.differences_up_to(segment.low.coordinate)
        here = bool(alignment.partings(segment)) and segment.start < survey.seams[-1]
        if not survey.done:
            caption = "counting differences…"
        else:
            caption = f"difference {passed:,} of {total:,}" if here else plural(total, "difference")
        before = survey.difference(passed - 2 if here else passed - 1)
        yield _to_and_fro("difference", caption, before, survey.difference(passed), with_keys=total > 0)
    starts = [float(piece.start) for piece in alignment.runs[chosen[0]].pieces]
    at = bisect_right(starts, focus)
    yield _to_and_fro(
        "piece",
        "piece",
        starts[at - 2] if at > 1 else None,
        starts[at] if at < len(starts) else None,
        with_keys=total == 0,
    )
    if len(alignment.runs) > 2:
        parted = {(a, b) for a, b, _ in alignment.partings(segment)}
        options = (
            tag(
                "option",
                "",
                f"{letter(a)} and {letter(b)}",
                when((a, b) in parted, " differ"),
                value=f"{a} {b}",
                selected=(a, b) == tuple(chosen),
            )
            for a, b in combinations(range(len(alignment.runs)), 2)
        )
        yield tag("select", "", options, data_action="pair", aria_label="pair")


def landmarks(survey: Survey, focus: float) -> Content:
    """A strip beside the text that shows where in it the differences are."""
    length = len(survey.text)
    if length < 200 or len(survey.encoders) < 2:
        return None
    found = survey.landmarks(LANDMARKS)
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
