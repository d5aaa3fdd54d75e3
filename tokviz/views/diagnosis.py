"""A diagnosis: the verdict, the two results lined up, and the step where they part."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from ..chat.chat import Chat, Source
from ..comparison.compare import differences_in
from ..diagnosis.case import ALIGNED, own_switches
from ..diagnosis.diagnose import Diagnosis, reproduction, verdict_sentences
from ..diagnosis.inspection import Inspection
from ..diagnosis.row import MASKED
from ..labels import Sentence, number, plural, quote, shorten, visible
from .export import playable
from .markup import COLOURS, Content, Html, captioned, div, flagged, left_out, note, paint, span, tag, told, within_size
from .player import player
from .static import token_rows

PER_LINE = 8


def verdict(diagnosis: Diagnosis, has_button: bool = False) -> Html:
    lacks_nothing = diagnosis.correct or diagnosis.causes == own_switches(diagnosis.case.tok)
    look = "why good" if diagnosis.has_right_ids and lacks_nothing and not diagnosis.findings else "why"
    return told(Sentence("\n".join(verdict_sentences(diagnosis, has_button))), "error" if diagnosis.error else look)


def _by_ids(diagnosis: Diagnosis, most: int) -> Iterator[Content]:
    """With no switches to explain the ids they have no offsets, so they are lined up by number."""
    blocks = diagnosis.case.segments(most)
    columns = []
    for same, right, given in blocks:
        size = 1 if same else PER_LINE
        columns += [
            (same, right[at : at + size], given[at : at + size]) for at in range(0, max(len(right), len(given)), size)
        ]

    def entry(id: int) -> Html:
        return captioned(id, diagnosis.case.role(id), shorten(diagnosis.case.label(id), 20), str(id))

    def cell(ids: list[int], same: bool) -> Html:
        return div("cell" if same else "cell differs", map(entry, ids))

    lines: list[list[tuple[bool, list[int], list[int]]]] = [[]]
    for column in columns:
        if sum(max(len(right), len(given)) for _, right, given in [*lines[-1], column]) > PER_LINE:
            lines.append([])
        lines[-1].append(column)
    for line in lines:
        above = div("name", "expected"), [cell(ids, same) for same, ids, _ in line]
        below = div("name", "given"), [cell(ids, same) for same, _, ids in line]
        yield div("line", above, below, style=f"grid-template-columns:repeat({1 + len(line)}, auto)")
    yield left_out(len(diagnosis.ids) - sum(len(given) for _, _, given in blocks), "given ids", ".ids has them all")


def evidence(diagnosis: Diagnosis) -> Content:
    if diagnosis.error or (not diagnosis.text and diagnosis.ids == diagnosis.case.compared):
        return None
    if diagnosis.is_drawn_by_switches:
        return token_rows(reproduction(diagnosis))
    text = quote(visible(diagnosis.text[:50])) if diagnosis.text else "the empty text"
    heading = note(f"On {text}, {plural(len(diagnosis.case.compared), 'id')} expected:")
    return heading, within_size(lambda most: div("rows", _by_ids(diagnosis, most)), ALIGNED)


def decisive_step(diagnosis: Diagnosis, live: bool, focus: float | None = None) -> Content:
    if not diagnosis.is_drawn_by_switches or not (differences := differences_in(reproduction(diagnosis))):
        return None
    return player(reproduction(diagnosis), differences[0].segment.low.coordinate if focus is None else focus, live=live)


def draw_diagnosis(diagnosis: Diagnosis) -> Content:
    return verdict(diagnosis), evidence(diagnosis), decisive_step(diagnosis, live=False)


def playable_diagnosis(diagnosis: Diagnosis) -> Content:
    picture = playable(reproduction(diagnosis)) if diagnosis.is_drawn_by_switches else evidence(diagnosis)
    return verdict(diagnosis), picture


# MERGED: A row of ids: each token over its id, with the masked ones in grey and the findings numbered in their places.

MAX_IDS = 600
AROUND = 20


def _shown(inspection: Inspection, most: int) -> list[int]:
    """Of a long row: both its ends, and the ids around the first place of each finding."""
    count = len(inspection.ids)
    shown = {*range(most // 2), *range(count - most // 2, count)}
    for finding in inspection.findings:
        shown.update(range(finding.start - AROUND, finding.start + AROUND))
    return sorted(at for at in shown if 0 <= at < count)


def _stack(inspection: Inspection, at: int, colour: str) -> Html:
    row = inspection.row
    below = [span("under", str(row.ids[at]))]
    look = colour
    if row.labels is not None:
        label = row.labels[at]
        look = "text masked" if label == MASKED else f"{colour} counted"
        below.append(span("under", "✓" if label == row.ids[at] else number(label).replace(",", "")))
    token = span(f"token {look}", shorten(row.encoder.lexicon.label_of[row.ids[at]]))
    return span("stack", token, below, title=f"position {at}")


def _stacks(inspection: Inspection, shown: list[int]) -> Iterator[Content]:
    row = inspection.row
    colours = dict(zip(shown, paint((row.ids[at], row.encoder.lexicon.role(row.ids[at])) for at in shown)))
    done = 0
    for findings, positions in groupby(shown, key=lambda at: inspection.findings_at.get(at, [])):
        caption = ", ".join(findings)
        for at in positions:
            if at > done:
                yield note(f"… positions {done} to {at - 1} …")
            done = at + 1
            stack = _stack(inspection, at, colours[at])
            yield span("stack differs", stack, span("under flag", caption)) if findings else stack
            caption = ""


def draw_inspection(inspection: Inspection) -> Content:
    return within_size(lambda most: _drawn(inspection, _shown(inspection, most)), MAX_IDS)


def _drawn(inspection: Inspection, shown: list[int]) -> Content:
    key = "Under each token, its id."
    if inspection.labels is not None:
        key = "Under each token, its id and its label. ✓ is the id again, and counts in the loss; −100 is masked."
    return (
        told(inspection.explanation, "why" if inspection.findings else "why good" if inspection else "why calm"),
        div("rows cell", _stacks(inspection, shown)),
        note(key),
        left_out(len(inspection.ids) - len(shown), "ids"),
    )


# MERGED: A chat's tokens: the template's in grey, and each message's in a colour of its own.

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
        line += [flagged(chip, "smuggled") if group[0] in smuggled else chip, tag("wbr")]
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
    def draw(most: int) -> Content:
        return (
            div("", _key(chat)),
            div("rows", _lines(chat, most)),
            left_out(len(chat) - most, "tokens"),
            told(chat.explanation, "why") if chat.smuggled else None,
        )

    return within_size(draw, min(len(chat), MAX_TOKENS))
