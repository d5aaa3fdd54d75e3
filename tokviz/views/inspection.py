"""A row of ids: each token over its id, with the masked ones in grey and the findings numbered in their places."""

from collections.abc import Iterator
from itertools import groupby

from ..core.labels import number, shorten
from ..inspection.inspection import Inspection
from ..inspection.row import MASKED
from .flags import told
from .markup import Content, Html, div, left_out, note, paint, span, within_size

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
    below = [span("under", str(row.given[at]))]
    look = colour
    if row.labels is not None:
        label = row.labels[at]
        look = "text masked" if label == MASKED else f"{colour} counted"
        below.append(span("under", "✓" if label == row.given[at] else number(label).replace(",", "")))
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
