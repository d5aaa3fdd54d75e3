"""A step diagram: one picture for all the steps of a piece, on a grid with a column for each symbol.

Each mark is drawn once, with the steps at which its look changes. player.js applies those changes. A new scheme gets
`_tries`, which draws any step's candidates.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby
from typing import NamedTuple

from ..labels import Sentence, plural, reads_right_to_left
from ..schemes.greedy_trie import Walk
from ..schemes.lexicon import GAP, Match
from ..schemes.rank_merge import MergeStep, pairs_on, with_gaps, worth
from ..schemes.scheme import Record, Step, replay
from ..schemes.unigram import Arrival, ReadBack, shown
from .markup import Html, div, paint, span, tag, when

WHOLE_PIECE = 48  # symbols, up to which a piece or a word is shown whole
CHUNK = 18  # symbols shown of anything longer


@lru_cache(maxsize=4)
def _by_end(record: Record) -> list[tuple[int, int]]:
    return sorted((step.end, order) for order, step in enumerate(record.steps))


@dataclass
class Excerpt:
    """The part of a record between two cuts of its result. What happened inside it can be told alone."""

    record: Record
    start: int
    end: int

    def __post_init__(self) -> None:
        self.initial, self.result = self.inside(self.record.initial), self.inside(self.record.matches)
        # A long piece is not searched whole: only the steps that end here, and the last, which may sum all up.
        index = _by_end(self.record)
        near = index[bisect_left(index, (self.start, 0)) : bisect_left(index, (self.end + 1, 0))]
        orders = sorted({order for _, order in [*near, *index[-1:]]})
        self.steps = [self.record.steps[order] for order in orders if self._tells(self.record.steps[order])]

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def is_whole(self) -> bool:
        return self.size == len(self.record.piece)

    def _tells(self, step: Step) -> bool:
        ends_here = self.start < step.end <= self.end or (step.start, step.end) == (self.start, self.start)
        return ends_here or (step.start <= self.start and step.end >= self.end)

    def inside(self, matches: Sequence[Match]) -> list[Match]:
        first, last = (bisect_left(matches, at, key=lambda match: match.start) for at in (self.start, self.end))
        return list(matches[first:last])

    def outcome(self) -> Sentence:
        kept = [match for match in self.result if match.id != GAP]
        result = (
            f"The result is {self.record.quoted_cut(kept)}: {plural(len(kept), 'token')}."
            if kept
            else "It has no token."
        )
        return Sentence.of([result, when(len(kept) < len(self.result), "Text with no token is lost.")])


def excerpt_around(record: Record, start: int, end: int) -> Excerpt:
    """The whole piece if it is short. Else the word in it that holds these symbols, or a few tokens around them."""
    piece = record.piece
    if len(piece) <= WHOLE_PIECE:
        return Excerpt(record, 0, len(piece))
    space = record.lexicon.write(b" ") or " "
    low = max(0, piece.rfind(space, 0, start + 1))
    high = piece.find(space, end) if space in piece[end : end + WHOLE_PIECE] else len(piece)
    if high - low > WHOLE_PIECE:
        low, high = start - start % CHUNK, end + -end % CHUNK
    first = bisect_left(record.matches, low, key=lambda match: match.start)
    last = bisect_right(record.matches, high, key=lambda match: match.end)
    tokens = record.matches[first:last]
    return (
        Excerpt(record, min(start, tokens[0].start), max(end, tokens[-1].end))
        if tokens
        else Excerpt(record, start, end)
    )


GONE = "gone"
ROOMY = 14  # symbols, up to which there is room for small print under a single one


class Mark(NamedTuple):
    row: int
    start: float  # in the piece's symbols; a half is over the cut between two
    end: float
    kind: str
    label: str
    small: str = ""


Looks = Mapping[int, str]  # a mark's classes from each of these slides on; before the first it is gone


class StepDiagram(NamedTuple):
    heights: list[int]  # of the rows, in pixels
    marks: list[tuple[Mark, Looks]]
    sentences: list[str]  # one for each step, and one for the result
    key: str = ""  # how to read it
    still: int = -1  # the slide to show where there can be only one


def _mark(mark: Mark, looks: Looks, excerpt: Excerpt, slide: int, live: bool) -> Html | None:
    looks = {0: GONE, **looks}
    look = looks[max(first for first in looks if first <= slide)]
    if look == GONE and not live:
        return None
    start, end = max(mark.start, excerpt.start) - excerpt.start, min(mark.end, excerpt.end) - excerpt.start
    label, kind = mark.label, mark.kind
    if (
        kind.startswith("bar") and end - start <= 1 and len(label) > 2
    ):  # a byte or an invisible character must fit one column
        label, kind = label.strip("‹›").removeprefix("U+"), kind + " narrow"
    if re.fullmatch("‹[0-9A-F ]+›", label):
        label = label[1:-1]
    crowded = kind == "bar low" and len(label) + 0.8 * len(mark.small) > 4 * (end - start)
    changes = None
    if live and len(looks) > 1:
        changes = ",".join(f"{first}:{each}" for first, each in sorted(looks.items()))
    return div(
        f"{kind} {look}",
        tag("bdi", "", label),
        span("small", mark.small) if mark.small and not crowded else None,
        style=f"grid-row:{mark.row};grid-column:{int(2 * start) + 1} / {int(2 * end) + 1}",
        data_looks=changes,
    )


def draw_diagram(diagram: StepDiagram, excerpt: Excerpt, live: bool) -> Html | None:
    """Live, it starts at its first step. It is as wide as there is room for, up to a comfortable size."""
    if not diagram.marks:
        return None
    slide = 0 if live else diagram.still % len(diagram.sentences)
    size = excerpt.size
    rows = " ".join(f"{height}px" for height in diagram.heights)
    style = f"grid-template-columns:repeat({2 * size}, 1fr);grid-template-rows:{rows};"
    style += f"min-width:{10 * size}px;max-width:{40 * size}px"
    direction = "rtl" if reads_right_to_left(excerpt.record.text(excerpt.start, excerpt.end)) else None
    marks = (_mark(mark, looks, excerpt, slide, live) for mark, looks in diagram.marks)
    return div("scroll", div("board" + when(size > ROOMY, " tight"), marks, style=style, dir=direction))


MAX_SYMBOLS = 130
MAX_TRIES = 6
TOKEN_ROW, SMALL_ROW = 28, 16  # pixels


def _row_height(rows: int) -> int:
    """Many rows are drawn lower, so that a diagram stays in view."""
    return max(15, min(22, 126 // max(1, rows)))


def _number_rows(excerpt: Excerpt) -> int:
    """Where symbols stand close, the numbers over them take turns in several rows."""
    return min(4, 1 + (excerpt.size - 1) // 12)


def _token_marks(record: Record, row: int, tokens: Sequence[Match]) -> dict[Mark, str]:
    """Tokens with their colours. A character's fallback bytes share one mark."""
    marks = {}
    groups = [list(group) for _, group in groupby(tokens, key=lambda token: (token.start, token.end))]
    for group, look in zip(groups, paint((group[0].id, record.lexicon.role(group[0].id)) for group in groups)):
        token = group[0]
        label = record.name(token) if len(group) == 1 else record.text(token.start, token.end)
        marks[Mark(row, token.start, token.end, "bar", label, when(len(group) > 1, f"×{len(group)}"))] = look
    return marks


def _as_changes(slides: Sequence[Mapping[Mark, str]]) -> list[tuple[Mark, Looks]]:
    """From the marks of each slide with their looks, each mark with the slides at which its look changes."""
    changes: dict[Mark, dict[int, str]] = defaultdict(dict)
    previous: Mapping[Mark, str] = {}
    for at, slide in enumerate(slides):
        for mark in [*slide, *(mark for mark in previous if mark not in slide)]:
            if slide.get(mark) != previous.get(mark):
                changes[mark][at] = slide.get(mark, GONE)
        previous = slide
    return list(changes.items())


def _rank(record: Record, rank: float | None) -> str:
    return "–" if rank is None else worth(record.lexicon, rank).partition(" ")[2].replace(",", "")


def _before_merge(excerpt: Excerpt, tokens: list[Match], step: MergeStep | None) -> dict[Mark, str]:
    """The tokens with a rank over each pair, and the two that are about to join."""
    record, lanes = excerpt.record, _number_rows(excerpt)
    slide = _token_marks(record, lanes + 1, with_gaps(tokens, excerpt.initial))
    for mark in slide:
        if step and mark.start == step.left.start:
            slide[mark] += " joins-next"
        elif step and mark.start == step.right.start:
            slide[mark] += " joins-previous"
    for pair, right in zip(pairs_on(record, tokens, step.left if step else None), tokens[1:]):
        if right.start > pair.start:
            badge = Mark(
                1 + right.start % lanes, right.start - 0.5, right.start + 0.5, "rank", _rank(record, pair.value)
            )
            slide[badge] = "won" if pair.won else "waiting"
    return slide


def _merges(excerpt: Excerpt) -> StepDiagram:
    """The tokens so far, and below them every merge, faint until it is reached."""
    record, lanes = excerpt.record, _number_rows(excerpt)
    steps = [step for step in excerpt.steps if isinstance(step, MergeStep)]
    slides = [
        _before_merge(excerpt, replay(excerpt.initial, steps[:done]), step) for done, step in enumerate([*steps, None])
    ]
    marks = _as_changes(slides)
    depths: dict[Match, int] = {}
    for turn, step in enumerate(steps):
        (token,) = step.made
        depths[token] = 1 + max(depths.get(step.left, 0), depths.get(step.right, 0))
        rank = when(excerpt.size <= ROOMY or token.length >= 8, _rank(record, step.rank))
        mark = Mark(lanes + 2 + depths[token], token.start, token.end, "bar low", record.name(token), rank)
        marks.append((mark, {0: "faint", turn: "won", turn + 1: "plain"}))
    depth = max(depths.values(), default=0)
    ending = Sentence.of([when(len(excerpt.result) > 1 and steps, "No pair left can merge."), excerpt.outcome()])
    return StepDiagram(
        [SMALL_ROW] * lanes + [TOKEN_ROW, 4] + [_row_height(depth)] * depth,
        marks,
        [*(step.explanation for step in steps), ending],
        f"Over each pair, its {'score' if record.lexicon.scores else 'rank'} (– cannot merge). Below, the merges.",
    )


def _path(excerpt: Excerpt, step: Walk) -> Iterator[Mark]:
    """The nodes of a walk down the trie: filled where a token ends, and a cross where there was no way on."""
    ends = {token.end for token in step.passed}
    for at in range(max(step.start, excerpt.start), min(step.stop, excerpt.end)):
        yield Mark(2, at, at + 1, "node", "●" if at + 1 in ends else "○")
    if step.stop < excerpt.end:
        yield Mark(2, step.stop, step.stop + 1, "node stop", "✕")


def _tried(step: Step) -> dict[Mark, str]:
    """A row for each candidate. Of many, those after the first are counted instead."""
    candidates = step.candidates
    if len(candidates) > MAX_TRIES:
        skipped = candidates[1]._replace(label=f"+{len(candidates) - MAX_TRIES + 1}")
        candidates = [candidates[0], skipped, *candidates[2 - MAX_TRIES :]]
    marks = {}
    for row, each in enumerate(candidates, 3):
        look = "missing" if each.value is None else "plain"
        marks[Mark(row, each.start, each.end, "bar low", each.label)] = "won" if each.won else look
    return marks


def _tries(excerpt: Excerpt) -> StepDiagram:
    """The tokens so far, and under the rest of the piece each candidate that the step weighed."""
    record, steps = excerpt.record, excerpt.steps
    walks = any(isinstance(step, Walk) for step in steps)
    tried = list(map(_tried, steps))
    # A walk's candidates all lie within its own token, so those of the other steps can stay in view.
    faint = dict.fromkeys(chain.from_iterable(tried), "faint") if walks else {}
    slides = []
    for done, step in enumerate(steps):
        slide = faint | _token_marks(record, 1, excerpt.inside(replay((), steps[:done]))) | tried[done]
        for at in range(max(excerpt.start, step.start), excerpt.end):
            slide[Mark(1, at, at + 1, "bar", record.text(at, at + 1))] = "plain"
        if isinstance(step, Walk):
            slide |= dict.fromkeys(_path(excerpt, step), "waiting")
        slides.append(slide)
    slides.append(faint | _token_marks(record, 1, excerpt.result))

    rows = max(map(len, tried), default=0)
    key = when(rows, "Each try, in order. Dashed ones are not in the vocabulary.")
    if walks:
        key = "The walk: ● a token ends here, ○ only a path, ✕ no way on."
    # The most telling step is one that failed, or else the one with the most to weigh.
    weights = [("won" not in marks.values(), len(marks), turn) for turn, marks in enumerate(tried) if marks]
    *_, telling = max(weights, default=(False, 0, -1))
    heights = [TOKEN_ROW, 20 if walks else 4] + [_row_height(rows)] * rows
    return StepDiagram(
        heights, _as_changes(slides), [*(step.explanation for step in steps), excerpt.outcome()], key, telling
    )


def _lanes(tokens: Iterable[Match]) -> dict[Match, int]:
    """A row for each token, so that none overlap. Single symbols come first."""
    free_from: list[int] = []
    lanes = {}
    for token in sorted(tokens, key=lambda token: (token.length > 1, token.start, token.end)):
        lane = next((lane for lane, place in enumerate(free_from) if place <= token.start), len(free_from))
        free_from[lane : lane + 1] = [token.end]
        lanes[token] = lane
    return lanes


def _lattice(excerpt: Excerpt) -> StepDiagram:
    """Every token that fits, faint until it is reached, with the best total up to each position above."""
    record = excerpt.record
    *others, last = excerpt.steps
    arrivals = [step for step in others if isinstance(step, Arrival)]
    assert isinstance(last, ReadBack)
    best_path = last.paths(excerpt.start, excerpt.end)[0].tokens
    edges = [
        (turn, edge) for turn, step in enumerate(arrivals) for edge in step.edges if edge.token.start >= excerpt.start
    ]
    lanes = _lanes(edge.token for _, edge in edges)
    top = _number_rows(excerpt)
    roomy = excerpt.size <= ROOMY

    def brief(value: float) -> str:
        return str(int(value)) if last.counting else f"{value:.{1 if value > -100 else 0}f}".replace("-", "−")

    marks: list[tuple[Mark, Looks]] = []
    for turn, edge in edges:
        token = edge.token
        kept = edge is arrivals[turn].edges[0]
        looks = {0: "faint", turn: "won" if kept else "plain chosen", turn + 1: "plain" if kept else "missing"}
        if token in best_path:
            looks[len(arrivals)] = "won"
        score = when(not last.counting and (roomy or token.length >= 6), brief(edge.score))
        kind = "bar stacked" if token.length == 1 else "bar low"
        marks.append((Mark(top + 1 + lanes[token], token.start, token.end, kind, record.name(token), score), looks))
        if kept:
            total = brief(shown(edge.total, last.counting))
            badge = Mark(1 + token.end % top, token.end - 1, token.end, "rank", total)
            marks.append((badge, {turn: "won", turn + 1: "waiting"}))
    count = 1 + max(lanes.values())
    heights = [SMALL_ROW] * top + [30 if roomy else 22] + [_row_height(count)] * (count - 1)
    ending = last.explanation if excerpt.is_whole else excerpt.outcome()
    key = "On top, the best total so far. Below, every token that fits; dashed ones lost."
    return StepDiagram(heights, marks, [*(step.explanation for step in arrivals), ending], key)


_PICTURES: dict[type[Step], Callable[[Excerpt], StepDiagram]] = {MergeStep: _merges, Arrival: _lattice}


def diagram_of(excerpt: Excerpt) -> StepDiagram:
    record = excerpt.record
    if excerpt.size > MAX_SYMBOLS:
        return StepDiagram(
            [], [], [Sentence.of([f"At {excerpt.size:,} symbols this is too long to draw.", excerpt.outcome()])]
        )
    if excerpt.steps:
        draw = next((draw for kind, draw in _PICTURES.items() if isinstance(excerpt.steps[0], kind)), _tries)
    else:
        draw = _merges if len(record.initial) > 1 else _tries
    diagram = draw(excerpt)
    notes = [diagram.key]
    if record.lexicon.byte_level and not record.lexicon.read(record.piece[excerpt.start : excerpt.end]).isascii():
        notes.append("Boxes such as C3 are single bytes.")
    if not excerpt.is_whole:
        notes.append("This is part of a longer piece.")
    return diagram._replace(key=" ".join(notes).strip())
