"""A piece of the text on its way through the stages, and the tokens that it ends up as."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from ..errors import whole_number
from ..labels import quote
from ..schemes.lexicon import GAP, Lexicon, Match
from ..schemes.scheme import Record, Step, replay

Range = tuple[int, int]


class Token(NamedTuple):
    id: int
    bytes: bytes  # the text it stands for, free of markers
    label: str  # for people to read
    start: int  # into the user's own string; tokens that share a character share its span
    end: int


class Edit(NamedTuple):
    """Replace `text[start:end]` with `new`."""

    start: int
    end: int
    new: str


@dataclass(slots=True, eq=False, repr=False)
class Piece:
    """Text that remembers where it came from. The whole text starts as one piece, which the stages rewrite and split.

    Character i came from `starts[offset + i]` to `ends[offset + i]` of the user's own string. Slices of one piece
    share its two tables, and differ only in their offset.
    """

    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    offset: int = 0
    added_id: int | None = None  # if it is a special or other added token, which no later stage touches
    record: Record = field(init=False)  # how the scheme cut it, once it has; equal pieces share one

    @classmethod
    def of(cls, text: str) -> "Piece":
        return cls(text, range(len(text)), range(1, len(text) + 1))

    @property
    def start(self) -> int:
        return self.starts[self.offset]

    @property
    def end(self) -> int:
        return self.ends[self.offset + len(self.text) - 1]

    @property
    def is_added(self) -> bool:
        return self.added_id is not None

    def slice(self, start: int, end: int, added_id: int | None = None) -> "Piece":
        return Piece(self.text[start:end], self.starts, self.ends, self.offset + start, added_id)

    def origin(self, start: int, end: int) -> Range:
        """Where `text[start:end]` came from. Inserted text came from an empty range."""
        if start < end:
            return self.starts[self.offset + start], self.ends[self.offset + end - 1]
        at = self.starts[self.offset + start] if start < len(self.text) else self.end
        return at, at

    def touching(self, window: Range) -> Range:
        """The range of this text that came from in or next to a range of the user's."""
        low, high = self.offset, self.offset + len(self.text)
        first = bisect_left(self.ends, window[0], low, high)
        last = bisect_right(self.starts, window[1], low, high)
        return first - low, last - low

    def first_from(self, position: int) -> int:
        """The first character that came from that position of the user's text, or from a later one."""
        if self.text and self.start < self.end <= position:  # what was put in at its end stays with it
            return len(self.text)
        return bisect_left(self.starts, position, self.offset, self.offset + len(self.text)) - self.offset

    def edit(self, edits: Iterable[Edit]) -> "Piece":
        edits = list(edits)
        if not edits:
            return self
        texts: list[str] = []
        starts: list[int] = []
        ends: list[int] = []

        def keep(start: int, end: int) -> None:
            texts.append(self.text[start:end])
            starts.extend(self.starts[self.offset + start : self.offset + end])
            ends.extend(self.ends[self.offset + start : self.offset + end])

        done = 0
        for start, end, new in edits:
            keep(done, start)
            first, last = self.origin(start, end)
            texts.append(new)
            starts.extend([first] * len(new))
            ends.extend([last] * len(new))
            done = end
        keep(done, len(self.text))
        return Piece("".join(texts), starts, ends)

    def spelled_as(self, spelling: str) -> "Piece":
        """`spelling` has a symbol for each character, or else for each byte."""
        if len(spelling) == len(self.text):
            return Piece(spelling, self.starts, self.ends, self.offset)
        sources = [at for at, character in enumerate(self.text, self.offset) for _ in character.encode()]
        return Piece(spelling, [self.starts[at] for at in sources], [self.ends[at] for at in sources])

    # The rest needs the record.

    @property
    def spelled(self) -> "Piece":
        """As the scheme saw it, to look up where a match came from."""
        return self.spelled_as(self.record.piece)

    @property
    def label(self) -> str:
        """Its beginning, for people to read."""
        return self.record.lexicon.show(self.text[:100].encode())

    @property
    def symbols(self) -> list[str]:
        """Labels of the bytes or characters that the scheme worked on."""
        return [self.record.text(at, at + 1) for at in range(len(self.record.piece))]

    @property
    def steps(self) -> list[Step]:
        return self.record.steps.copy()

    def after(self, steps: int) -> list[Token]:
        """The tokens as they stood after that many steps, found by replaying them."""
        record = self.record
        done = record.steps[: whole_number(steps, "steps", 0, len(record.steps))]
        return list(tokens_of(record.lexicon, [self.with_matches(replay(record.initial, done))]))

    def with_matches(self, matches: list[Match]) -> "Piece":
        piece = self.slice(0, len(self.text), self.added_id)
        piece.record = replace(self.record, matches=matches)
        return piece

    def __repr__(self) -> str:
        return f"<Piece {quote(self.label if hasattr(self, 'record') else self.text)} at {self.start}:{self.end}>"


_as_token = partial(tuple.__new__, Token)  # the same as calling Token, in half the time


def tokens_of(lexicon: Lexicon, pieces: Iterable[Piece]) -> Iterator[Token]:
    """The pieces' matches, but for the gaps, as tokens with offsets in the user's text."""
    entries = lexicon.entries
    for piece in pieces:
        source = piece if len(piece.record.piece) == len(piece.text) else piece.spelled
        starts, ends, offset = source.starts, source.ends, source.offset
        for id, start, end in piece.record.matches:
            if id != GAP:
                _, data, label = entries[id]
                yield _as_token((id, data, label, starts[offset + start], ends[offset + end - 1]))
