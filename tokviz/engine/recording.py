"""The walk through the stages that keeps what happened. Everything that is drawn comes from one such run."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ..core.match import GAP, Match
from ..core.memo import Memo, PieceCache, collector_paused, once_per_object
from ..core.record import Record
from ..pipeline.span import Range, Span
from .encoder import Encoder
from .framing import Frame
from .front import Front, front_within, run_front
from .piece import Piece
from .run import Run


class Section(NamedTuple):
    """A part of a long text, between two of the places that seams.py finds."""

    start: int
    end: int
    carry: float = 0  # from the text before it, for a scheme that is not independent


def record_run(
    encoder: Encoder,
    text: str,
    name: str,
    *,
    with_steps: bool = True,
    add_special_tokens: bool = False,
    specials_as_text: bool = False,
    max_length: int | None = None,
) -> Run:
    front = run_front(encoder, Span.of(text), specials_as_text)
    frame = encoder.framing.around(add_special_tokens)
    known = records_of(encoder, Memo) if with_steps else _records_without_steps(encoder)
    with collector_paused():
        pieces, room = _as_far_as(_pieces(encoder, front, known, with_steps), frame.room(max_length))
    return Run(encoder, text, name, front, pieces, frame, room, with_steps, specials_as_text)


def record_parts(encoder: Encoder, text: str, name: str, parts: Iterable[tuple[Encoder, Range]]) -> Run:
    """A run over a text whose parts are encoded apart, each with its own stages before the scheme."""
    whole = Front([], [], [], [])
    for stages, (start, end) in parts:
        for kept, more in zip(whole, run_front(stages, Span.of(text).cut(start, end)) if start < end else ()):
            kept.extend(more)  # type: ignore[attr-defined]
    return Run(encoder, text, name, whole, list(_pieces(encoder, whole, records_of(encoder, Memo), with_steps=True)))


def record_stretch(encoder: Encoder, text: str, name: str, stretch: Section, known: Memo[str, Record] | None) -> Run:
    """A run over one stretch. It has steps if it is given the `records_of` its encoder, which runs may share."""
    start, end, carry = stretch
    front = front_within(encoder, text, start, end)
    with_steps = known is not None
    pieces = _pieces(encoder, front, _records_without_steps(encoder) if known is None else known, with_steps, carry)
    before, after = encoder.framing.around(asked=False)
    frame = Frame(before if start == 0 else (), after if end == len(text) else ())
    return Run(encoder, text, name, front, list(pieces), frame, has_steps=with_steps)


def records_of(encoder: Encoder, cache: type[Memo[str, Record]], with_steps: bool = True) -> Memo[str, Record]:
    """Hands a piece to the scheme the first time that it is looked up, so that equal pieces share a record."""
    return cache(lambda piece: encoder.scheme.run(encoder.spell(piece), with_steps))


@once_per_object
def _records_without_steps(encoder: Encoder) -> Memo[str, Record]:
    """These are small enough to keep from one run to the next."""
    return records_of(encoder, PieceCache, with_steps=False)


def _pieces(
    encoder: Encoder, front: Front, known: Memo[str, Record], with_steps: bool, carry: float = 0
) -> Iterator[Piece]:
    scheme = encoder.scheme
    for part in front.parts:
        texts = part.texts
        if part.id is not None:
            records: Iterator[Record] = iter([_added_record(encoder, texts[0], part.id)])
        elif scheme.independent:
            records = map(known.__getitem__, texts)
        else:
            records = (
                known[text] if cutter is scheme else cutter.run(encoder.spell(text), with_steps)
                for text, cutter in zip(texts, scheme.in_context(texts, carry))
            )
        is_added = part.id is not None
        for span, ranges in part.located:
            yield from [
                Piece(encoder, record, span, start, end, is_added) for (start, end), record in zip(ranges, records)
            ]
        carry = 0


def _added_record(encoder: Encoder, text: str, id: int) -> Record:
    spelled = encoder.spell(text)
    whole = [Match(id, 0, len(spelled))]
    return Record(spelled, encoder.lexicon, initial=whole, matches=whole)


def _as_far_as(pieces: Iterator[Piece], room: int | None) -> tuple[list[Piece], int | None]:
    """The pieces that hold the first `room` tokens, and `room` again if the text has more than that."""
    if room is None:
        return list(pieces), None
    seen: list[Piece] = []
    needed = 0
    count = 0
    for piece in pieces:
        seen.append(piece)
        if count < room:
            needed = len(seen)
        count += sum(match.id != GAP for match in piece.record.matches)
        if count > room:
            return seen[:needed], room
    return seen, None


def carry_after(run: Run, carry: float) -> float:
    """What the stretch after this run's is given, if this one was given `carry`."""
    if run.encoder.scheme.independent:
        return 0
    for part in run.front.parts:
        carry = run.encoder.scheme.carry_after(part.texts, carry) if part.id is None else 0
    return carry


def with_steps(run: Run, end: int) -> Run:
    """The run as far as a seam, made anew if it has no steps."""
    if run.has_steps:
        return run
    front = front_within(run.encoder, run.text, 0, end, run.specials_as_text)
    pieces = islice(_pieces(run.encoder, front, records_of(run.encoder, Memo), with_steps=True), len(run.pieces))
    return replace(run, front=front, pieces=list(pieces), has_steps=True)
