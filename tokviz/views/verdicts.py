"""A diagnosis: the verdict, the two results lined up, and the step where they part."""

from collections.abc import Iterator

from ..analysis.comparison import differences_in
from ..core.labels import Sentence, plural, quote, shorten, visible
from ..diagnosis.case import ALIGNED, own_frame
from ..diagnosis.diagnosis import Diagnosis, reproduction, verdict_sentences
from .export import playable
from .flags import told
from .markup import Content, Html, captioned, div, left_out, note, within_size
from .player import player
from .static import token_rows

PER_LINE = 8


def verdict(diagnosis: Diagnosis, has_button: bool = False) -> Html:
    lacks_nothing = diagnosis.correct or diagnosis.causes == own_frame(diagnosis.case.tok)
    look = "why good" if diagnosis.has_right_ids and lacks_nothing and not diagnosis.findings else "why"
    return told(Sentence("\n".join(verdict_sentences(diagnosis, has_button))), "error" if diagnosis.error else look)


def _by_ids(diagnosis: Diagnosis, most: int) -> Iterator[Content]:
    """With no switches to explain the ids they have no offsets, so they are lined up by number."""
    blocks = diagnosis.case.stretches(most)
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
