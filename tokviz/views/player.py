"""The reason why tokenizers differ at one place, and under it their steps. Stepping needs no kernel."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice, takewhile

from ..comparison.alignment import Alignment, Item, Segment
from ..comparison.claims import Splits
from ..comparison.compare import explain_agreement
from ..comparison.reasons import reason_for, why_not_one_token
from ..labels import Sentence, quote
from ..pipeline.piece import Piece
from ..pipeline.results import Tokenization
from .markup import Content, Html, badge, div, letter, sentence, span, tag
from .step_diagrams import WHOLE_PIECE, Excerpt, StepDiagram, diagram_of, draw_diagram, excerpt_around


def controls(last: int, value: int = 0, *, noun: str = "step", total: int | None = None, **slider: object) -> Html:
    """Buttons and a slider over slides 0 to `last`, which is the result. player.js makes them work."""
    moves = {"first": "⏮\ufe0e", "back": "◀\ufe0e", "play": "play", "next": "▶\ufe0e", "last": "⏭\ufe0e"}
    buttons = (tag("button", "", sign, data_move=move, title=move, aria_label=move) for move, sign in moves.items())
    scrubber = tag("input", "slider", type="range", min=0, max=last, value=value, aria_label=noun, **slider)
    position = span("position", aria_live="polite", data_noun=noun, data_total=total)
    return div("controls", span("group", buttons), scrubber, position)


def stepper(*contents: Content, **attributes: object) -> Html:
    """The element within which arrow keys step."""
    return div("player", contents, tabindex=0, role="group", aria_label="steps", **attributes)


@dataclass
class Place:
    """What lies at one place in the text, for some of the rows."""

    alignment: Alignment
    focus: float
    rows: Sequence[int]

    def __post_init__(self) -> None:
        self.segment = segment_at(self.alignment, self.focus)
        self.items = [self._item(row) for row in self.rows]
        self.excerpts = [self._excerpt(row, item) for row, item in zip(self.rows, self.items)]
        origins = [
            item.piece.spelled.origin(excerpt.start, excerpt.end)
            for item, excerpt in zip(self.items, self.excerpts)
            if item and item.piece and excerpt
        ]
        self.start = min((start for start, _ in origins), default=self.segment.start)
        self.end = max((end for _, end in origins), default=self.segment.end)

    def _item(self, row: int) -> Item | None:
        """The row's token at the focus or, if it has none here, the one that follows at once."""
        segments = self.alignment.segments
        at = bisect_left(segments, self.segment.low, key=lambda segment: segment.low)
        items = self.segment.rows[row] or [item for each in segments[at + 1 : at + 2] for item in each.rows[row]]
        if not self.segment.rows[row] and self.alignment.text[self.segment.start : self.segment.end] not in ("", " "):
            return None
        return next((item for item in items if item.high.coordinate > self.focus), items[-1] if items else None)

    def _excerpt(self, row: int, item: Item | None) -> Excerpt | None:
        if item is None or item.piece is None or item.piece.is_added:
            return None
        together = [each.match for each in self.segment.rows[row] if each.piece is item.piece] or [item.match]
        if together[-1].end - together[0].start > WHOLE_PIECE:
            together = [item.match]
        return excerpt_around(item.piece.record, together[0].start, together[-1].end)

    @cached_property
    def segments(self) -> list[Segment]:
        """Those that the steps shown are about, the one at the focus first."""
        everything = self.alignment.segments
        first = bisect_right(everything, self.start, key=lambda segment: segment.end)
        near = takewhile(lambda segment: segment.start < self.end, islice(everything, first, None))
        return [self.segment, *(segment for segment in near if segment is not self.segment)]

    def reason(self, a: int, b: int) -> Sentence | None:
        """For the difference at the focus or, failing that, another in the steps shown."""
        pair_differences = [
            each
            for segment in self.segments
            for each in self.alignment.pair_differences(segment)
            if (each.a, each.b) == (a, b)
        ]
        pair_differences.sort(
            key=lambda each: not each.segment.low.coordinate <= self.focus < each.segment.high.coordinate
        )
        return (
            reason_for(self.alignment, pair_differences[0]).explanation([badge(a), badge(b)])
            if pair_differences
            else None
        )

    @property
    def key(self) -> object:
        """Equal for two places that have the same player."""
        shown = [
            (item.piece, each.start, each.end) if item and each else item
            for item, each in zip(self.items, self.excerpts)
        ]
        return *shown, *why(self)

    def agreement(self, a: int, b: int) -> Sentence:
        in_order = sorted(self.segments, key=lambda segment: segment.low)
        return explain_agreement(self.alignment, a, b, in_order, [badge(a), badge(b)])


def segment_at(alignment: Alignment, focus: float) -> Segment:
    segments = alignment.segments
    at = bisect_right(segments, focus, key=lambda segment: segment.high.coordinate)
    return segments[min(at, len(segments) - 1)]


def why(place: Place) -> Iterator[Html]:
    """For each two of the place's rows: why they differ here, or how far they agree."""
    pairs = list(combinations(place.rows, 2))
    for a, b in pairs:
        if reason := place.reason(a, b):
            yield div("why", sentence(f"{badge(a)} and {badge(b)}. ") if len(pairs) > 1 else None, sentence(reason))
        elif len(pairs) == 1:
            yield div("why calm", sentence(place.agreement(a, b)))


def _no_steps(item: Item | None) -> str:
    if item is None:
        return "No token stands for this text."
    if item.role == "gap":
        return "Nothing matched this text, so it is lost."
    if item.piece is None:
        return f"{quote(item.label)} is put in around the text."
    return f"{quote(item.label)} is found as written, before any scheme runs."


def with_why_not_one(
    diagram: StepDiagram, tokens: Tokenization, piece: Piece, excerpt: Excerpt, who: str
) -> StepDiagram:
    claims = why_not_one_token(tokens, piece) if excerpt.is_whole else []
    if not claims:
        return diagram
    *steps, result = diagram.sentences
    question = "Why not one token?"
    if isinstance(claims[0], Splits):  # the result is that of one piece, and the question is about the word
        question = f"Why is {quote(''.join(claims[0].pieces))} not one token?"
    answer = Sentence.of([result, question, *(claim.sentence(who) for claim in claims)])
    return diagram._replace(sentences=[*steps, answer])


def pane(title: Content, diagram: StepDiagram, excerpt: Excerpt | None, live: bool) -> Html:
    shown = diagram.sentences if live else [diagram.sentences[diagram.still]]
    sentences = (div("sentence", title, sentence(each), hidden=at > 0) for at, each in enumerate(shown))
    width = max(300, 13 * excerpt.size) if excerpt else 300
    picture = draw_diagram(diagram, excerpt, live) if excerpt else None
    return div("pane", div("sentences", sentences), picture, div("key", diagram.key), style=f"flex-basis:{width}px")


def player(
    alignment: Alignment, focus: float, *extras: Content, rows: Sequence[int] | None = None, live: bool = True
) -> Html:
    """For these rows, or all. `extras` are controls to stand beside the reason. Not live, it shows the results."""
    if not alignment.segments:
        return Html("")
    place = Place(alignment, focus, range(len(alignment.tokenizations)) if rows is None else rows)
    several = len(alignment.tokenizations) > 1
    panes = []
    last = 0
    for row, item, excerpt in zip(place.rows, place.items, place.excerpts):
        if item and item.piece and excerpt:
            who = "It" if several else "This tokenizer"
            diagram = with_why_not_one(diagram_of(excerpt), alignment.tokenizations[row], item.piece, excerpt, who)
        else:
            diagram = StepDiagram([], [], [_no_steps(item)])
        last = max(last, len(diagram.sentences) - 1)
        panes.append(pane((span("letter", letter(row)), " ") if several else None, diagram, excerpt, live))
    head = div("head", controls(last), extras) if live else None
    key = f"{place.start}:{alignment.text[place.start : place.end][:60]}:{list(place.rows)}"
    return stepper(div("reasons", why(place)), head, div("panes", panes), data_key=key)
